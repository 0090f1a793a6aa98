"""Before and after a recalibration, in every output, against scikit-learn."""

from contextlib import closing

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.analysis.jobs import request_answers
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.export.report.figures import report_figures
from rocwidgets.plots.recalibration import RECALIBRATION
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables.probabilities import recalibration_table
from tests.reports import Page
from tests.widgets.screen import is_hidden, words

JUDGES = ("north", "south")
STAGES = ("before", "after")


def _site(seed, shift):
    """Labels, and probabilities that are too extreme."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(shift, 1.3, 800)
    return rng.random(800) < expit(log_odds), expit(1.7 * log_odds + 0.3)


SITES = {"dev": _site(0, -0.5), "north": _site(1, -2.5), "south": _site(2, -1.5)}


def analysis_of(scores_of=lambda risks: risks, **settings):
    cohorts = {
        site: rw.Results(labels, {"model": scores_of(risks), "other": risks**2})
        for site, (labels, risks) in SITES.items()
    }
    return rw.Analysis(rw.Cohorts(cohorts), **{"recalibration": "logistic", **settings})


def probabilities(site, stage, method="logistic"):
    labels, risks = SITES["dev"]
    given = SITES[site][1]
    if stage == "before":
        return given
    if method == "isotonic":
        return IsotonicRegression(out_of_bounds="clip").fit(risks, labels).predict(given)
    line = LogisticRegression(C=1e12, tol=1e-10).fit(logit(risks)[:, None], labels)
    return line.predict_proba(logit(given)[:, None])[:, 1]


def brier_text(site, stage):
    return f"{brier_score_loss(SITES[site][0], probabilities(site, stage)):#.3g}"


def table_of(analysis):
    answers = request_answers(analysis, [RECALIBRATION], wait=True)
    return recalibration_table(scene_of(analysis), answers)


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_the_table_has_each_judging_cohort_before_and_after(method):
    table = table_of(analysis_of(recalibration=method))
    assert list(table.rows) == [(site, stage) for site in JUDGES for stage in STAGES]
    assert "cllr" not in table.headings
    for (site, stage), row in table.rows.items():
        labels = SITES[site][0]
        risks = probabilities(site, stage, method)
        assert row["name"].text == f"{site} ({stage})"
        assert row["brier"].value == pytest.approx(brier_score_loss(labels, risks), rel=1e-6)
        assert row["observed_to_expected"].value == pytest.approx(labels.sum() / risks.sum())
        if method == "logistic":
            assert row["log_loss"].value == pytest.approx(log_loss(labels, risks), rel=1e-6)


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("site", JUDGES)
def test_both_views_draw_each_judging_cohort_before_and_after(site, stage):
    analysis = analysis_of()
    labels = SITES[site][0]
    risks = probabilities(site, stage)
    name = f"curve/{site} ({stage})"

    line = VIEWS["calibration"](analysis, wait=True).layers[name]
    observed = IsotonicRegression().fit_transform(risks, labels)
    assert np.abs(np.interp(risks, line.x, line.y) - observed).mean() < 0.002

    line = VIEWS["benefit"](analysis, wait=True).layers[name]
    for risk in (0.05, 0.1, 0.2, 0.3):
        flagged = risks >= risk
        benefit = (flagged & labels).mean() - (flagged & ~labels).mean() * risk / (1 - risk)
        assert np.interp(risk, line.x, line.y) == pytest.approx(benefit, abs=0.001)


@pytest.mark.parametrize("across", ["cohorts", "classifiers"])
def test_no_output_gives_the_brier_score_of_the_cohort_that_fitted(across):
    analysis = analysis_of(across=across, cohort="dev")
    before, after = (brier_text("north", stage) for stage in STAGES)
    key = [text for _, text in VIEWS["calibration"](analysis, wait=True).key]
    assert f"north: Brier {before} before, {after} after" in key
    _, [legend] = plots_and_legends(analysis, ["calibration"])
    with closing(rw.CalibrationTable(analysis)) as part:
        assert is_hidden(part.values, part)
        on_screen = words(part.recalibrated.value)
    assert f"north Before After Brier {before} {after}" in on_screen
    saved = " ".join(text for _, text in legend)
    assert f"north (before): Brier {before}" in saved
    assert f"north (after): Brier {after}" in saved
    paper = rw.paper_table(analysis, of="recalibration").to_frame()
    assert paper["Brier"].tolist()[:2] == [before, after]
    reported = Page.of(analysis).tables[-1]
    assert [row[:2] for row in reported[1:3]] == [
        ["north (before)", before],
        ["north (after)", after],
    ]
    for output in (" ".join(key), on_screen, saved, str(paper), str(reported)):
        assert brier_text("dev", "before") not in output


def test_a_drag_keeps_the_recalibration_and_cuts_the_scores_as_given():
    analysis = analysis_of()
    analysis.update(**VIEWS["benefit"](analysis, wait=True).pick((0.2, 0), None))
    assert (analysis.threshold, analysis.fn_cost) == (0.2, 4)
    plot = VIEWS["benefit"](analysis, wait=True)
    before = plot.layers["curve/north (before)"]
    [height] = plot.layers["operating point"].y
    assert height == pytest.approx(np.interp(0.2, before.x, before.y), abs=0.001)


def test_scores_that_are_no_probabilities_have_only_an_after():
    analysis = analysis_of(logit, selected="model")
    assert list(table_of(analysis).rows) == [(site, "after") for site in JUDGES]
    for view in ("calibration", "benefit"):
        plot = VIEWS[view](analysis, wait=True)
        assert {series.name for series in plot.legend} == {"north (after)", "south (after)"}
        analysis.update(**plot.pick((0.2, 0), None))
        assert analysis.threshold is None


def test_the_tab_with_the_menu_is_offered_where_only_a_map_could_give_probabilities():
    sites = {site: rw.Results(labels, logit(risks)) for site, (labels, risks) in SITES.items()}
    analysis = rw.Analysis(rw.Cohorts(sites))
    assert VIEWS["calibration"].applies(scene_of(analysis))
    assert not VIEWS["benefit"].applies(scene_of(analysis))
    analysis.recalibration = "isotonic"
    assert VIEWS["benefit"].applies(scene_of(analysis))


def test_detection_costs_are_given_when_asked_for():
    analysis = analysis_of(logit, likelihood_ratios=True, prior=0.1)
    rows = table_of(analysis).rows
    fitted = analysis.results.recalibration("model", tune_on="dev")
    summary = fitted.summary(prior=0.1).set_index("cohort")
    for site in JUDGES:
        labels, risks = SITES[site]
        bits = np.where(labels, -np.log2(risks), -np.log2(1 - risks))
        cllr = (bits[labels].mean() + bits[~labels].mean()) / 2
        assert rows[site, "before"]["cllr"].value == pytest.approx(cllr)
        for key in ("brier", "actual_dcf", "cllr"):
            assert rows[site, "after"][key].value == summary.loc[site, key]


@pytest.mark.parametrize("method", [None, "logistic"])
def test_of_a_crowd_of_cohorts_the_report_names_the_one_that_is_drawn_strong(method):
    cohorts = rw.Cohorts({f"site {seed}": rw.Results(*_site(seed, -1)) for seed in range(16)})
    analysis = rw.Analysis(cohorts, cohort="site 3", recalibration=method)
    expected = ["site 3 (before)", "site 3 (after)"] if method else ["site 3"]
    for figure in report_figures(analysis, ["calibration", "benefit"], None):
        names = [words.partition(":")[0] for _, words in figure.legend]
        assert names[: len(expected) + 1] == [*expected, "faint lines"]
