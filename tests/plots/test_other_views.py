"""Scores, rates, costs and classes against brute force, and data that is hard to draw."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.plots.layers import Points
from rocwidgets.plots.views import VIEWS
from tests import oracles
from tests.oracles import assert_close
from tests.plots.measuring import key_of, stray
from tests.studies import AVERAGINGS, scored, study, study_samples

every_mode = pytest.mark.parametrize("averaging", AVERAGINGS)


@every_mode
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_score_distributions(averaging, direction):
    labels, scores = scored(decimals=9)
    results = study(decimals=9, direction=direction)
    analysis = rw.Analysis(results, averaging=averaging, threshold=0.5)
    plot = VIEWS["scores"](analysis)
    above, below, veil, texts = map(
        plot.layers.get, ("positives", "negatives", "passed", "outcomes")
    )
    shares = np.array(
        [
            np.histogram(scores["good"][labels == c], above.x[::2])[0] / sum(labels == c)
            for c in (1, 0)
        ]
    )
    assert_close([above.y[1:-1:2], -below.y[1:-1:2]], shares / shares.max())
    assert plot.layers["threshold"].x == [0.5, 0.5]
    assert (veil.x[0] < 0.5) == (direction == "higher")
    for x, y, text in zip(texts.x, texts.y, texts.text, strict=True):
        cell, count = text.lower().split()
        assert int(count) == getattr(analysis.operating_point, cell)
        assert (y > 0) == (cell in ("tp", "fn"))
        assert ((x > 0.5) == (direction == "higher")) == (cell in ("tp", "fp"))


@every_mode
def test_rates_against_threshold(averaging):
    plot = VIEWS["rates"](rw.Analysis(study(), averaging=averaging, prior=0.1))
    sample = study_samples()["good"]
    for cut in np.arange(-1.05, 2.5, 0.3):
        point = sample.at(cut)
        exact = {
            "tpr": point.tpr,
            "fpr": point.fpr,
            "fnr": 1 - point.tpr,
            "precision": point.precision(0.1),
        }
        for name, rate in exact.items():
            assert_close(np.interp(cut, plot.layers[name].x, plot.layers[name].y), rate, 2e-3)
    assert "at prevalence 10.0%" in key_of(plot)
    assert "folds merged" in key_of(plot)


@every_mode
def test_cost_curves(averaging):
    plot = VIEWS["cost"](rw.Analysis(study(), averaging=averaging, fn_cost=6))
    for name, sample in study_samples().items():
        line = plot.layers[f"curve/{name}"]
        (fpr, tpr) = np.array(oracles.rates(sample.points()), float)
        for power in np.linspace(-3, 3, 25):
            lowest = (fpr + 10**power * (1 - tpr)).min() / min(1, 10**power)
            assert_close(np.interp(power, line.x, line.y), lowest, 3e-3)
    assert_close(plot.layers["now"].x[0], math.log10(6 * 0.4 / 0.6))
    cheapest = study_samples()["good"].cheapest(1, 6)[0]
    assert_close(plot.layers["operating point"].y[0], float(cheapest) / 0.6)


def test_the_cost_curve_shows_who_is_cheapest_where():
    scores = {"strict": [9, 1, 5, 4], "loose": [5, 4, 9, 1]}
    plot = VIEWS["cost"](rw.Analysis(rw.Results([1, 1, 0, 0], scores)))
    assert_close([plot.layers[f"best/{name}"].x for name in scores], [[-3, 0], [0, 3]], 0.02)
    assert plot.describe("handles", 3)[0] == "strict has the lowest cost here"
    assert plot.describe("handles", 36)[0] == "loose has the lowest cost here"


@pytest.mark.parametrize("count", [3, 10, 100])
def test_every_class_is_ranked_with_its_interval_and_can_be_picked(count):
    rng = np.random.default_rng(0)
    labels = np.arange(30 * count) % count
    scores = rng.normal(size=(len(labels), count)) + 4 * np.eye(count)[labels]
    analysis = rw.Analysis(rw.Results(labels, scores, classes=range(count)))
    plot = VIEWS["classes"](analysis, wait=True)
    areas = analysis.results.class_auc()
    bars = plot.layers["intervals"]
    handles = plot.layers["handles"]
    for row, label in enumerate(sorted(areas, key=areas.get)):
        interval = analysis.results.auc_interval_or_reason(target=label)
        assert bars.x[bars.y == -row].tolist() == [interval.low, interval.high]
        [index, *_] = np.flatnonzero(np.isclose(handles.y, -row))
        assert plot.pick((handles.x[index], handles.y[index]), None) == {"target": label}
        assert plot.describe("handles", index)[0] == str(label)
    assert plot.x.low > 0.7


def test_pr_and_det_give_their_measures_with_prior_and_costs():
    analysis = rw.Analysis(study(), prior=0.01, fn_cost=10, active="weak")
    sample = study_samples()["weak"]
    area = sample.average_precision(0.01)
    dcf = sample.cheapest(1, 10, 0.01)[0] / 0.1
    assert f"of weak: {area:.4f} | at prevalence 1.0%" in key_of(VIEWS["pr"](analysis))
    analysis.likelihood_ratios = True
    hint = VIEWS["det"](analysis).hints[f"minDCF of weak: {dcf:.3f}"]
    assert hint.endswith("prevalence 1.0%, FP:FN cost 1:10")


def assert_drawable(plot):
    for axis in (plot.x, plot.y):
        assert -math.inf < axis.low < axis.high < math.inf
        assert all(axis.low - 1e-9 <= tick <= axis.high + 1e-9 for tick, _ in axis.ticks)
    for name, layer in plot.layers.items():
        assert np.shape(layer.x) == np.shape(layer.y), name
        assert np.isfinite(layer.x).all(), name
        assert not (np.isnan if isinstance(layer, Points) else np.isinf)(layer.y).any(), name
        for index in range(0, len(layer.x), 7) if "handles" in name else ():
            assert "nan" not in " ".join(plot.describe(name, index))


OVERLAYS = ("hull", "convex_curves", "area", "perfect", "default_threshold")
ALL_ON = {f"show_{name}": True for name in OVERLAYS}


@settings(max_examples=40)
@given(oracles.samples(folds=2), st.sampled_from(AVERAGINGS), st.sampled_from(["cost", "min_tpr"]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_data_can_be_drawn(sample, averaging, rule):
    analysis = rw.Analysis(sample.results(), averaging=averaging, rule=rule, **ALL_ON)
    for view in VIEWS.values():
        assert_drawable(view(analysis))


@pytest.mark.parametrize("view", VIEWS)
def test_an_empty_selection_says_so(view):
    plot = VIEWS[view](rw.Analysis(study(), selected=[], averaging="vertical", **ALL_ON))
    assert_drawable(plot)
    assert plot.layers["remark"].text == ("No classifier is selected.",)
    assert "these scores" not in key_of(plot)


def test_constant_scores():
    analysis = rw.Analysis(rw.Results([1, 0, 0, 0, 0], [0.3] * 5), prior=0.01)
    plots = {name: view(analysis) for name, view in VIEWS.items()}
    for name, plot in plots.items():
        assert_drawable(plot)
        if name in ("roc", "det", "pr"):
            assert stray(plot, name, "curve/score", [([0, 1], [0, 1])], 0.01) < 1
    assert plots["roc"].layers["label"].text == ("flag nothing",)
    assert plots["scores"].x.low < 0.3 < plots["scores"].x.high


def test_infinite_scores():
    scores = [math.inf, math.inf, 2, -1, -math.inf, -math.inf, -math.inf]
    analysis = rw.Analysis(rw.Results([1, 0, 1, 0, 1, 0, 0], scores), threshold=math.nan)
    plots = {name: view(analysis) for name, view in VIEWS.items()}
    for plot in plots.values():
        assert_drawable(plot)
    exact = [0, 1 / 4, 1 / 4, 1 / 2, 1], [0, 1 / 3, 2 / 3, 2 / 3, 1]
    assert stray(plots["roc"], "roc", "curve/score", [exact], None) < 1
    bars = plots["scores"].layers["positives"].y[1:-1:2]
    assert bars[0] > 0
    assert bars.sum() == pytest.approx(3 * bars[0])


@every_mode
def test_det_of_separated_classes_says_why_it_is_empty(averaging):
    results = rw.Results([1, 1, 0, 0, 0], [0.9, 0.7, 0.4, 0.2, 0.1], folds=[0, 1, 0, 1, 1])
    plot = VIEWS["det"](rw.Analysis(results, averaging=averaging))
    assert_drawable(plot)
    assert "perfectly separated" in plot.layers["remark"].text[0]


def test_twenty_classifiers_differ_and_keep_their_look_in_every_view():
    analysis = rw.Analysis(study(names=[f"model {n}" for n in range(20)]))

    def looks(view):
        lines = VIEWS[view](analysis).legend
        return {series.name: (line.color, line.dash) for series, line in lines.items()}

    everyone = looks("roc")
    assert len(set(everyone.values())) == 20
    analysis.selected = ["model 3", "model 17"]
    for view in ("roc", "det", "pr", "cost"):
        assert looks(view) == {name: everyone[name] for name in analysis.selected}


def test_the_key_lists_only_what_is_drawn_and_names_what_is_not():
    labels = np.arange(60) % 2
    scores = {"perfect": labels * 2.0, "fair": np.random.default_rng(0).normal(size=60) + labels}
    analysis = rw.Analysis(rw.Results(labels, scores, folds=np.arange(60) // 20))
    assert "perfect: perfect, so off the axes" in key_of(VIEWS["det"](analysis))
    assert all("equal cost" not in key_of(VIEWS[view](analysis)) for view in ("roc", "det"))


@pytest.mark.parametrize("seed", range(5))
def test_on_merged_folds_the_line_of_equal_cost_touches_the_tables_winner(seed):
    analysis = rw.Analysis(study(names="abcdef", seed=seed), selected=list("abc"))
    _, touched = VIEWS["roc"](analysis).hints["equal cost"].split("It touches ")
    assert touched in analysis.winners
