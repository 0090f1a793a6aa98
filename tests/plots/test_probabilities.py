"""The views and tables of probabilities show the numbers that Python gives."""

import numpy as np
import pytest
from scipy.special import expit

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.plots.views import VIEWS
from tests.studies import scored, sites

LABELS, MARGINS = scored(600, decimals=3)
RISKS = {name: expit(column - 1) for name, column in MARGINS.items()}


def drawn(view, analysis):
    return VIEWS[view](analysis, wait=True)


def rare():
    rng = np.random.default_rng(0)
    risks = expit(rng.normal(-5.6, 0.45, 30_000)).clip(max=0.019)
    return rw.Results(rng.random(30_000) < risks, risks)


@pytest.mark.parametrize("target", [0, 1])
def test_the_calibration_curve_is_the_isotonic_fit(target):
    results = rw.Results(LABELS, RISKS)
    analysis = rw.Analysis(results, target=target)
    plot = drawn("calibration", analysis)
    for name in RISKS:
        steps = results.calibration(name, target).to_frame()
        line = plot.layers[f"curve/{name}"]
        assert np.interp((steps.low + steps.high) / 2, line.x, line.y) == pytest.approx(
            steps.observed
        )
    analysis.update(**plot.pick((0.3, 0), None))
    risks = RISKS["good"] if target else 1 - RISKS["good"]
    assert analysis.operating_point.tp == ((risks >= 0.3) & (target == LABELS)).sum()
    assert drawn("calibration", analysis).layers["operating point"].x == risks[risks >= 0.3].min()


@pytest.mark.parametrize("prior", [None, 0.05])
@pytest.mark.parametrize("target", [0, 1])
@pytest.mark.parametrize("risk", [0.02, 0.1, 0.3, 0.7, 0.9])
def test_a_drag_sets_the_threshold_and_the_costs_of_that_risk(risk, target, prior):
    tenths = (10 * RISKS["good"]).round()
    results = rw.Results(LABELS, tenths / 10)
    analysis = rw.Analysis(results, target=target, prior=prior, fp_cost=3)
    analysis.update(**drawn("benefit", analysis).pick((0.5, 0), (risk * 1.0001, 0)))
    point = analysis.operating_point
    plot = drawn("benefit", analysis)
    assert point.tp + point.fp == ((tenths if target else 10 - tenths) >= round(10 * risk, 9)).sum()
    assert analysis.fp_cost / (analysis.fp_cost + analysis.fn_cost) == pytest.approx(risk)
    marker = plot.layers["operating point"]
    line = plot.layers["curve/score"]
    worth = results.net_benefit(None, target, risks=risk, prior=prior).model[0]
    assert marker.x == [risk]
    assert analysis.summary().net_benefit[0] == pytest.approx(worth)
    if not marker.off_axes:
        assert marker.y == pytest.approx([worth])
        assert np.interp(risk, line.x, line.y) == pytest.approx(worth, abs=0.005 * point.prior)


def test_a_drag_cuts_every_classifier_that_is_drawn():
    analysis = rw.Analysis(rw.Results(LABELS, RISKS | {"margin": MARGINS["good"]}), rule="youden")
    before = analysis.points["margin"].threshold
    analysis.update(**drawn("benefit", analysis).pick((0.3, 0), None))
    assert [point.threshold for point in analysis.points.values()] == [0.3, 0.3, before]


def test_the_strip_shows_who_is_best():
    results = rw.Results(LABELS, RISKS)
    layers = drawn("benefit", rw.Analysis(results)).layers
    risks = np.arange(1, 100) / 100
    benefits = {name: results.net_benefit(name, risks=risks) for name in RISKS}
    for name, other in (("good", "weak"), ("weak", "good")):
        strip = layers.get(f"best/{name}")
        spans = np.reshape(strip.x[~np.isnan(strip.y)] if strip else [], (-1, 2))
        shown = [any(low <= risk < high for low, high in spans) for risk in risks]
        assert (
            shown
            == (benefits[name].helps & (benefits[name].model > benefits[other].model)).tolist()
        )


def test_rare_events_fill_both_views():
    analysis = rw.Analysis(rare())
    calibration = drawn("calibration", analysis)
    benefit = drawn("benefit", analysis)
    assert max(calibration.x.high, calibration.y.high, benefit.x.high) < 0.021
    assert benefit.y.high == pytest.approx(1.17 * analysis.prevalence)


def test_grades_are_marked_one_by_one():
    risks = np.repeat([0.1, 0.5, 0.9], 4)
    results = rw.Results([0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1], risks)
    grades = drawn("calibration", rw.Analysis(results)).layers["grades/score"]
    assert [*grades.x, *grades.y] == pytest.approx([0.1, 0.5, 0.9, 0.25, 0.5, 0.75])


@pytest.mark.parametrize("view", ["calibration", "benefit"])
def test_only_probabilities_are_drawn(view):
    results = rw.Results(LABELS, {"margin": MARGINS["weak"], "risk": RISKS["good"]})
    analysis = rw.Analysis(results, active="margin")
    plot = drawn(view, analysis)
    assert [series.name for series in plot.legend] == ["risk"]
    assert "operating point" not in plot.layers
    analysis.likelihood_ratios = True
    assert not VIEWS[view].applies(scene_of(analysis))


@pytest.mark.parametrize("view", ["calibration", "benefit"])
@pytest.mark.parametrize("cohort", ["town", "well"])
def test_each_cohort_with_both_classes_is_drawn(view, cohort):
    _, labels, scores, site = sites()
    cohorts = rw.Results(labels, expit(scores["good"])).by(site)
    analysis = rw.Analysis(cohorts, cohort=cohort)
    plot = drawn(view, analysis)
    assert {series.cohort for series in plot.legend} == set(cohorts) - {"well"}
    if view == "benefit":
        analysis.update(**plot.pick((0.4, 0), None))
        assert {point.threshold for point in analysis.cohort_points.values()} == {0.4}


def test_a_risk_threshold_beyond_the_axis_is_named_and_gives_no_numbers():
    rng = np.random.default_rng(0)
    risks = rng.beta(1.5, 20, 3000)
    analysis = rw.Analysis(rw.Results(rng.random(3000) < risks, risks))
    plot = drawn("benefit", analysis)
    assert plot.x.high < 0.5
    assert plot.layers["risk label"].text == ("50.0% (FN cost 1) →",)
    assert "risk threshold off the axis" in [words for _, words in plot.key]
    assert not any("avoided" in words for _, words in plot.key)


def test_the_key_and_the_line_give_what_a_risk_drag_set():
    risks = RISKS["good"]
    analysis = rw.Analysis(rw.Results(LABELS, risks))
    analysis.update(**drawn("benefit", analysis).pick((0.2, 0), None))
    plot = drawn("benefit", analysis)
    flagged = risks >= 0.2
    benefit = np.mean(flagged * np.where(LABELS, 1, -1 / 4))
    avoided = 100 * np.mean(~flagged * np.where(LABELS, -4, 1))
    assert plot.layers["risk label"].text == ("20.0% (FN cost 4)",)
    assert [words for sample, words in plot.key if sample is None] == [
        f"net benefit at 20.0%: {benefit:.3g}",
        f"{avoided:.0f} interventions avoided per 100",
    ]


def test_the_tooltip_ranks_classifiers_but_no_cohort():
    def last_lines(analysis):
        plot = drawn("benefit", analysis)
        return {plot.describe("handles", index)[-1].partition(",")[0] for index in range(40)}

    results = rw.Results(LABELS, RISKS)
    assert "Highest: good" in last_lines(rw.Analysis(results))
    cohorts = results.by(np.where(np.arange(600) < 300, "east", "west"))
    assert last_lines(rw.Analysis(cohorts, cohort="west")) == {
        "west is above treat all and none",
        "west is not above treat all and none",
    }
