"""Scores and Rates on scores that pile up, are skewed or are tied."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from scipy.special import expit

import rocwidgets as rw
from rocwidgets.plots.views import VIEWS

rng = np.random.default_rng(0)
ILL = np.arange(600) < 200
NORMAL = rng.normal(size=600) + 1.5 * ILL
# As naive Bayes gives on an easy class: nine rows in ten are exactly 0 or 1.
MOSTLY_CERTAIN = np.where(np.arange(600) % 10, ILL, expit(200 * NORMAL - 450))
SCORES = {
    "normal": (NORMAL, "Score"),
    "probabilities": (expit(NORMAL - 1), "Score"),
    "ages": (60 + 10 * NORMAL, "Score"),
    "grades": (NORMAL.round().clip(-1, 3) + 2, "Score"),
    "votes": ((expit(3 * NORMAL - 3) * 10).round() / 10, "Score"),
    "whole ages": ((60 + 10 * NORMAL).round(), "Score"),
    "counts": (np.exp(2 * NORMAL + 2).round(), "Score (log scale)"),
    "mostly 0 or 1": (MOSTLY_CERTAIN, "Score (logit scale)"),
    "saturated": (expit(40 * NORMAL - 30), "Score (logit scale)"),
    "down to zero": (expit(40 * NORMAL**3 - 90), "Score (logit scale)"),
    "rare": (expit(2 * NORMAL - 9), "Score (logit scale)"),
    "laboratory": (np.exp(2 * NORMAL + 3), "Score (log scale)"),
    "with zeros": (np.exp(2 * NORMAL + 3) * (NORMAL > -1), "Score (log scale)"),
}
every_kind = pytest.mark.parametrize("kind", SCORES)
both_ways = pytest.mark.parametrize("direction", ["higher", "lower"])


def analysis_of(kind, direction="higher"):
    return rw.Analysis(rw.Results(ILL, SCORES[kind][0], direction=direction))


def unveiled_share(plot, layer):
    """Return the share of the bars' heights that the veil leaves strong, from many places."""
    bars = plot.layers[layer]
    veil = plot.layers["passed"]
    middles = (bars.x[:-2:2] + bars.x[2::2]) / 2
    heights = bars.y[1:-1:2]
    y = heights[:, None] * (np.arange(1000) + 0.5) / 1000
    places = np.column_stack([middles.repeat(1000), y.ravel()])
    veiled = Path(np.column_stack([veil.x, veil.y])).contains_points(places).reshape(y.shape)
    return np.average(1 - veiled.mean(axis=1), weights=heights * np.diff(bars.x[::2]))


@every_kind
def test_the_scale_suits_the_scores_and_its_ticks_are_true(kind):
    axis = VIEWS["scores"](analysis_of(kind)).x
    assert axis.label == SCORES[kind][1]
    assert len(axis.ticks) >= 3
    for position, label in axis.ticks:
        score = 1 - float(label[2:]) if label.startswith("1−") else float(label)
        assert axis.place(score) == pytest.approx(position)
        assert axis.low <= position <= axis.high


@every_kind
@both_ways
def test_the_strong_part_of_the_bars_is_the_rows_that_are_flagged(kind, direction):
    analysis = analysis_of(kind, direction)
    quantiles = np.quantile(SCORES[kind][0], np.linspace(0, 1, 7), method="nearest")
    for threshold in [*quantiles, 0.999999999, 1e-300, -np.inf, np.inf]:
        analysis.threshold = threshold
        plot = VIEWS["scores"](analysis)
        point = analysis.operating_point
        shares = [unveiled_share(plot, layer) for layer in ("positives", "negatives")]
        assert shares == pytest.approx([point.tpr, point.fpr], abs=1e-3)


@every_kind
@both_ways
def test_a_click_flags_the_rows_that_stand_beyond_it(kind, direction):
    analysis = analysis_of(kind, direction)
    plot = VIEWS["rates"](analysis)
    places = plot.x.place(SCORES[kind][0])
    for x in plot.x.from_unit(np.linspace(0, 1, 24)):
        analysis.update(**plot.pick((x, 0), None))
        beyond = places <= x if direction == "lower" else places >= x
        point = analysis.operating_point
        # Doubles are coarse just under 1, so there a click may miss by a few rows.
        assert point.tp + point.fp == pytest.approx(beyond.sum(), abs=4 if 30 < x < 38 else 0)
        line = plot.layers["tpr"]
        assert np.interp(x, line.x, line.y) == pytest.approx(point.tpr, abs=0.03)


ODD = [0, 5e-324, 1e-300, 1e-9, 0.3, 0.5, 1 - 1e-15, 1 - 2**-53, 1, 7, 1e12, 1e308, np.inf, -1]


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
@given(st.lists(st.sampled_from(ODD), min_size=2, max_size=9), st.sampled_from(["higher", "lower"]))
def test_any_scores_give_a_finite_picture(scores, direction):
    analysis = rw.Analysis(rw.Results(np.arange(len(scores)) % 2, scores, direction=direction))
    for view in ("scores", "rates"):
        plot = VIEWS[view](analysis)
        assert plot.x.low < plot.x.high
        assert all(-1e-9 <= plot.x.to_unit(tick) <= 1 + 1e-9 for tick, _ in plot.x.ticks)
        assert all(np.isfinite([layer.x, layer.y]).all() for layer in plot.layers.values())


def test_each_grade_has_a_bar_of_its_own():
    bars = VIEWS["scores"](analysis_of("grades")).layers["negatives"]
    middles = (bars.x[:-2:2] + bars.x[2::2]) / 2
    heights = bars.y[1:-1:2]
    assert middles[heights != 0] == pytest.approx([1, 2, 3, 4, 5])


@both_ways
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("step", [1, 0.5, 0.1, 0.001, 1 / 3, 5])
@pytest.mark.parametrize(("first", "count"), [(500, 140), (0, 101), (-20, 47), (3, 997)])
def test_flat_scores_in_steps_have_flat_bars(first, count, step, dtype, direction):
    scores = np.tile(np.arange(first, first + count) * step, 20).astype(dtype)
    labels = np.arange(len(scores)) < 5 * count
    plot = VIEWS["scores"](rw.Analysis(rw.Results(labels, scores, direction=direction)))
    for layer in ("positives", "negatives"):
        heights = np.trim_zeros(np.abs(plot.layers[layer].y))
        assert heights == pytest.approx(1, abs=0.01)


@both_ways
@pytest.mark.parametrize("kind", ["grades", "votes", "whole ages"])
def test_no_line_cuts_the_bar_of_one_score(kind, direction):
    # So many rows give each age a bar of its own.
    sign = -1 if direction == "lower" else 1
    scores = sign * np.tile(SCORES[kind][0], 40)
    analysis = rw.Analysis(rw.Results(np.tile(ILL, 40), scores, direction=direction))
    analysis.update(show_zones=True, zone_tpr=0.95, zone_specificity=0.95)
    distinct = np.unique(scores)
    step = np.diff(distinct).min()
    for threshold in np.median(scores) + step * np.array([-0.2, 0, 0.2]):
        analysis.threshold = threshold
        plot = VIEWS["scores"](analysis)
        line = plot.layers["threshold"].x[0]
        point = analysis.operating_point
        assert np.sum(sign * scores > sign * line) == point.tp + point.fp
        for x in (line, *plot.layers["zone"].x):
            assert np.abs(distinct - x).min() >= 0.499 * step


def test_naive_bayes_on_digit_0_gets_the_logit_scale():
    digits = pytest.importorskip("sklearn.datasets").load_digits()
    model = pytest.importorskip("sklearn.naive_bayes").GaussianNB()
    model.fit(digits.data[::2], digits.target[::2])
    scores = model.predict_proba(digits.data[1::2])[:, 0]
    analysis = rw.Analysis(rw.Results(digits.target[1::2] == 0, scores))
    plot = VIEWS["scores"](analysis)
    assert plot.x.label == "Score (logit scale)"
    # These scores all round to 0 or 1, and yet are no whole numbers.
    assert len(np.unique(plot.layers["negatives"].y)) > 5


@pytest.mark.parametrize("view", ["scores", "rates"])
@pytest.mark.parametrize("count", [5, 35])
def test_ordered_grades_are_named_on_the_axis_and_in_tooltips(view, count):
    names = [letter + digit for letter in "ABCDEFG" for digit in "12345"][:count]
    grades = pd.Series(pd.Categorical.from_codes(np.arange(600) % count, names, ordered=True))
    plot = VIEWS[view](rw.Analysis(rw.Results(ILL, grades)))
    assert len(plot.x.ticks) >= 5
    assert all(label == names[rank] for rank, label in plot.x.ticks)
    assert plot.describe("handles", 20)[1].split()[-1] in names
