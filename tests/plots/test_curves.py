"""Curves and overlays against brute force, in each space and each averaging mode."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import t as student

import rocwidgets as rw
from rocwidgets.plots.views import VIEWS
from tests import oracles
from tests.oracles import assert_close, large_results, rates
from tests.plots.measuring import PIXELS, brute_tracks, key_of, mapped, pixels, stray, texts_of
from tests.studies import AVERAGINGS, study, study_samples

SPACES = ("roc", "det", "pr")
PRIOR = Fraction(1, 4)
FN_COST = 2
WIDE = {"det_fpr_range": (0.002, 0.99), "det_fnr_range": (0.002, 0.99)}
every_mode = pytest.mark.parametrize("averaging", AVERAGINGS)
every_space = pytest.mark.parametrize("view", SPACES)


@cache
def tracks(averaging):
    return {name: brute_tracks(sample, averaging) for name, sample in study_samples().items()}


def draw(view, averaging="merge", **traits):
    traits = {"prior": float(PRIOR), "fn_cost": FN_COST, **WIDE, **traits}
    return VIEWS[view](rw.Analysis(study(), averaging=averaging, **traits))


def cost(point):
    return (1 - PRIOR) * point.fpr + FN_COST * PRIOR * (1 - point.tpr)


def assert_traces(plot, view, layer, polylines):
    assert stray(plot, view, layer, polylines, float(PRIOR)) < 1


def assert_marks(plot, view, layer, points):
    marks = plot.layers[layer]
    places = np.array(mapped(view, *rates(points), float(PRIOR)))
    assert_close([marks.x, marks.y], places[:, np.isfinite(places).all(axis=0)], 1e-9)


@every_mode
@every_space
def test_curves_and_hulls(view, averaging):
    plot = draw(view, averaging, show_hull=True, show_convex_curves=True)
    everything = []
    for name, curves in tracks(averaging).items():
        assert_traces(plot, view, f"curve/{name}", map(rates, curves))
        assert_traces(plot, view, f"convex/{name}", [rates(oracles.hull(c)) for c in curves])
        assert plot.layers[f"convex/{name}"].width < plot.layers["hull"].width
        everything += [point for curve in curves for point in curve]
    assert_traces(plot, view, "hull", [rates(oracles.hull(everything))])
    assert_traces(plot, view, "chance", [([0, 1], [0, 1])])


@every_mode
@every_space
def test_best_points_and_the_line_that_touches_what_is_drawn(view, averaging):
    plot = draw(view, averaging)
    best = [min(points, key=lambda p: (cost(p), p.fpr)) for [points] in tracks("merge").values()]
    assert_marks(plot, view, "operating point", best[:1])
    assert_marks(plot, view, "best", best[1:])
    labels = [*plot.layers["label"].text, *texts_of(plot, "best")]
    assert labels == [f"≥ {point.threshold:g}" for point in best]
    if view != "pr":
        drawn = [point for curves in tracks(averaging).values() for c in curves for point in c]
        lowest = min(map(cost, drawn))
        line = [0, lowest / (1 - PRIOR)], [1 - lowest / (FN_COST * PRIOR), 1]
        assert_traces(plot, view, "performance line", [line])
        assert plot.hints["equal cost"].endswith("It touches good")


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    averaging=st.sampled_from(AVERAGINGS),
    fn_cost=st.floats(0.02, 50),
    prior=st.none() | st.floats(0.01, 0.99),
)
def test_the_line_of_equal_cost_touches_the_curves_and_never_cuts_them(
    seed, averaging, fn_cost, prior
):
    rng = np.random.default_rng(seed)
    truth = np.arange(90) % 10 < 4
    scores = {name: (rng.normal(size=90) + rng.uniform(0, 2) * truth).round(1) for name in "ab"}
    results = rw.Results(truth, scores, folds=np.arange(90) // 30)
    traits = {"averaging": averaging, "fn_cost": fn_cost, "prior": prior, "show_hull": True}
    layers = VIEWS["roc"](rw.Analysis(results, **traits)).layers
    prevalence = prior or 0.4
    weights = np.array([1 - prevalence, fn_cost * prevalence])

    def costs_along(name):
        return weights @ [layers[name].x, 1 - layers[name].y] / np.hypot(*weights)

    line = costs_along("performance line")
    assert_close(line, np.full(len(line), costs_along("hull").min()), 1e-9)
    lowest = min(np.nanmin(costs_along(f"curve/{name}")) for name in scores)
    assert lowest == pytest.approx(line[0], abs=1 / PIXELS)


@every_mode
@every_space
def test_the_operating_point_is_on_the_merged_rows(view, averaging):
    plot = draw(view, averaging, active="weak", threshold=0.45)
    assert_marks(plot, view, "operating point", [study_samples()["weak"].at(0.45)])
    assert ("on merged rows" in key_of(plot)) == (averaging != "merge")


@every_mode
def test_equal_errors_lie_on_what_is_drawn(averaging):
    curves = tracks("merge" if averaging == "none" else averaging).values()
    errors = [oracles.eer(points) for [points] in curves]
    points = [oracles.Point(None, 0, 0, rate, 1 - rate) for rate in errors]
    assert_marks(draw("det", averaging), "det", "eer", points)


@pytest.mark.parametrize("averaging", ["merge", "vertical", "threshold"])
def test_the_shaded_area_is_that_under_the_curve(averaging):
    plot = draw("roc", averaging, show_area=True, show_perfect=True)
    for name, [points] in tracks(averaging).items():
        x = plot.layers[f"area/{name}"].x
        y = plot.layers[f"area/{name}"].y
        enclosed = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        assert_close(enclosed, np.trapezoid(*np.array(rates(points), dtype=float)[::-1]), 1e-3)
    assert_traces(plot, "roc", "perfect", [([0, 0, 1], [0, 1, 1])])


@pytest.mark.parametrize("kind", ["sd", "interval"])
@pytest.mark.parametrize("averaging", ["vertical", "threshold"])
def test_bars_are_the_spread_of_the_folds(averaging, kind):
    plot = draw("roc", averaging, error_bars=kind)
    sample = study_samples()["good"]
    reach = 1 if kind == "sd" else student.ppf(0.975, 2) * np.sqrt(1 / 3 + 1 / 2)
    layer = plot.layers["bars/good"]
    folds = sample.folds()
    # Each bar is followed by its two caps, and each of the three by a gap.
    bars = np.column_stack([layer.x[::9], layer.y[::9], layer.x[1::9], layer.y[1::9]])

    def ends(values):
        values = np.array(values, dtype=float)
        return (values.mean() + reach * values.std(ddof=1) * np.array([-1, 1])).clip(0, 1)

    expected = []
    if averaging == "vertical":
        for fpr in bars[:, 0]:
            low, high = ends([oracles.heights(f.points(), Fraction(fpr))[1] for f in folds])
            expected.append([fpr, low, fpr, high])
    else:
        for threshold in sample.thresholds():
            fpr, tpr = np.array(rates([fold.at(threshold) for fold in folds]), dtype=float)
            (left, right) = ends(fpr)
            (low, high) = ends(tpr)
            expected += [[fpr.mean(), low, fpr.mean(), high], [left, tpr.mean(), right, tpr.mean()]]
    assert len(bars) >= 4
    assert np.abs(bars[:, None] - expected).max(axis=2).min(axis=1).max() < 1e-9
    assert (bars[:, 0] != bars[:, 2]).any() == (averaging == "threshold")
    assert ("one SD" if kind == "sd" else "95% interval") in key_of(plot)


def test_the_default_threshold_is_marked_only_where_there_is_one():
    scores = {"chances": [0.1, 0.6, 0.4, 0.9, 0.2], "margins": [-3, 2, 1, 4, 0]}
    analysis = rw.Analysis(rw.Results([0, 0, 1, 1, 0], scores), show_default_threshold=True)
    marks = VIEWS["roc"](analysis).layers["default"]
    assert_close([marks.x, marks.y], [["1/3"], ["1/2"]])
    analysis.selected = ["margins"]
    assert "default" not in VIEWS["roc"](analysis).layers


def test_the_partial_range_and_the_thin_part_of_det_are_shaded():
    for name, shaded in (("partial_fpr", "x"), ("partial_tpr", "y")):
        layer = draw("roc", **{name: (0.1, 0.3)}).layers["partial"]
        assert_close(np.unique(getattr(layer, shaded).round(12)), [0.1, 0.3])
    layer = draw("det").layers["few errors"]
    assert_close([layer.x[4], layer.y[4]], mapped("det", 30 / 72, 1 - 30 / 48, None))


def test_bands_are_pointwise_and_those_of_python():
    analysis = rw.Analysis(study(), show_band=True, selected=["good"])
    plot = VIEWS["roc"](analysis, wait=True)
    band = analysis.results.band("good")
    layer = plot.layers["band/good"]
    enclosed = abs(layer.x @ np.roll(layer.y, 1) - layer.y @ np.roll(layer.x, 1)) / 2
    assert_close(enclosed, np.trapezoid(band.high - band.low, band.fpr), 2e-3)
    assert "pointwise" in key_of(plot)


def test_a_classifier_without_a_band_does_not_take_the_others_bands():
    scores = {"perfect": [1, 2, 3, 4, 5, 6] * 5, "fair": [1, 5, 3, 2, 4, 6] * 5}
    analysis = rw.Analysis(rw.Results([0, 0, 0, 1, 1, 1] * 5, scores), show_band=True)
    assert "band/fair" in VIEWS["roc"](analysis, wait=True).layers


LARGE = {
    "plain": lambda: large_results(0, 100_000, folds=(0.7, 0.2, 0.1)),
    "tied": lambda: large_results(1, 20_000, decimals=0, lower=True, folds=(0.5, 0.5)),
    "weighted": lambda: large_results(2, 8_000, decimals=3, weighted=True, folds=(0.5, 0.5)),
    "steps": lambda: large_results(3, 1_500, folds=(0.5, 0.5)),
}
ZOOMS = [
    ("roc", {}),
    ("roc", {"roc_fpr_range": (0, 0.05), "roc_tpr_range": (0, 0.3)}),
    ("det", {}),
    ("det", {"det_fpr_range": (1e-6, 0.999), "det_fnr_range": (1e-6, 0.999)}),
    ("det", {"det_fpr_range": (0.2, 0.4), "det_fnr_range": (0.25, 0.45)}),
    ("pr", {}),
    ("pr", {"prior": 0.001}),
]


@pytest.mark.parametrize(("view", "zoom"), ZOOMS)
@pytest.mark.parametrize("averaging", ["merge", "vertical", "threshold"])
@pytest.mark.parametrize("data", LARGE)
def test_a_large_curve_is_within_a_pixel_in_about_a_thousand_vertices(data, averaging, view, zoom):
    analysis = rw.Analysis(large(data), averaging=averaging, **zoom)
    exact = getattr(large(data), "curve" if averaging == "merge" else f"{averaging}_average")()
    plot = VIEWS[view](analysis)
    assert len(plot.layers["curve/score"].x) <= 1_200
    assert stray(plot, view, "curve/score", [(exact.fpr, exact.tpr)], analysis.prior_in_use) < 1.1


@cache
def large(data):
    return LARGE[data]()


def test_zooming_reveals_the_exact_steps():
    curve = large("plain").curve()
    fpr = curve.fpr[40_000:40_060]
    tpr = curve.tpr[40_000:40_060]
    zoom = {"roc_fpr_range": fpr[[0, -1]], "roc_tpr_range": tpr[[0, -1]]}
    plot = VIEWS["roc"](rw.Analysis(large("plain"), **zoom))
    line = plot.layers["curve/score"]
    drawn = pixels(plot, line.x, line.y)
    exact = pixels(plot, fpr, tpr)
    corners = exact[1:-1][(np.diff(exact, 2, axis=0).round(3) != 0).all(axis=1)]
    assert len(corners) > 10
    assert np.abs(corners[:, None] - drawn).max(axis=2).min(axis=1).max() < 0.5
