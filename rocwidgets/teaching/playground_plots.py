"""The playground's views: the usual three with the theory beneath, and the distributions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from rocwidgets.analysis import Analysis
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.plots import decisions, mouse
from rocwidgets.plots.by_threshold import cut_at
from rocwidgets.plots.layers import Area, Axis, Handles, Layer, Line, Plot, Text
from rocwidgets.plots.mouse import Place
from rocwidgets.plots.spaces import Space, with_cells
from rocwidgets.plots.style import COLORS
from rocwidgets.plots.views import DET, PR, ROC, VIEWS, CurvePlot, average_precision, min_dcf
from rocwidgets.support.arrays import Floats
from rocwidgets.teaching.state import Simulation
from rocwidgets.text.formatting import percent, plural

Pick = Callable[[Place, Place | None], dict[str, Any]]

POSITIVE, NEGATIVE = COLORS[0], "muted"
_SCORE = Axis("Score", -7.5, 7.5, tuple((at, str(at)) for at in range(-6, 7, 2)), grid=False)
_HEIGHT = Axis("Examples", 0, 1.42, ((0, ""),), grid=False)
# The tallest bar and the words above it, where the taller theoretical peak is 1.
_TALLEST, _WORDS = 1.22, 1.33
# The rows of two layers. As marks of their own they would cost a message each at every move.
OUTCOMES = {
    "TP": (POSITIVE, 0.5),
    "FN": (COLORS[4], 0.7),
    "FP": (COLORS[1], 0.7),
    "TN": (NEGATIVE, 0.35),
}
LINES = {"positives": POSITIVE, "negatives": NEGATIVE, "threshold": "ink"}
# These plots are half as large as the explorer's.
_CELLS = 300
_DET_TICKS = ndtri([1e-6, 1e-4, 0.01, 0.1, 0.5, 0.9, 0.99])


@lru_cache(maxsize=8)
def everywhere(x: Axis, y: Axis, across: int = 15) -> Handles:
    """Handles all over a plot. Unlike those along a curve, they are sent only once."""
    u, v = np.meshgrid(*[np.linspace(0.02, 0.98, across)] * 2)
    return Handles(x.from_unit(u.ravel()), y.from_unit(v.ravel()))


@lru_cache(maxsize=16)
def compact(axis: Axis, view: str = "") -> Axis:
    """The axis for a small figure."""
    roundest = tuple(tick for tick in axis.ticks if np.isclose(_DET_TICKS, tick[0]).any())
    ticks = roundest if view == "det" and len(roundest) > 1 else axis.ticks
    return replace(axis, label=axis.short_label or axis.label, ticks=ticks)


def curve_figures(simulation: Simulation) -> tuple[str, str, str]:
    """The number that sums up each of ROC, DET and precision-recall."""
    curve = simulation.case.curve
    return (
        f"AUC {curve.auc:.3f}, in theory {simulation.model.auc:.3f}",
        f"Equal error {percent(curve.eer)}",
        f"Average precision {curve.average_precision(simulation.prior):.3f}",
    )


def _rules_choice(plot: Plot, simulation: Analysis, space: Space) -> None:
    """Where the rule would cut, while the threshold is set by hand."""
    point = simulation.rule_points.get(simulation.active)
    if point and simulation.show_best and simulation.threshold is not None:
        marks = decisions.markers(space, {simulation.active_series: point}, "diamond", 10)
        plot.add("best", marks, f"rule: {simulation.chosen_rule.label.lower()}")


def _pick(usual: Pick, diamond: Layer, pressed: Place, moved: Place | None) -> dict[str, Any]:
    """A click on the diamond returns to the rule."""
    if moved is None and np.allclose(np.ravel([diamond.x, diamond.y]), pressed, 1e-12, 0):
        return {"threshold": None}
    return usual(pressed, moved)


def curve_plot(simulation: Simulation, view: str) -> Plot:
    """The explorer's "roc", "det" or "pr" view, made small and to be grabbed anywhere."""
    marked = simulation.operating_point is not None and simulation.show_operating_point
    # On DET the line of equal cost is bent, beside the line that should be seen to be straight.
    usual = {"roc": ROC, "det": DET.without(decisions.performance_line), "pr": PR}[view]
    overlays = usual.without(mouse.handles, min_dcf, average_precision).overlays
    # One diamond is enough, and each more would slow the sliders.
    swap = [_rules_choice] if view == "roc" else []
    overlays = [new for it in overlays for new in (swap if it is decisions.thresholds else [it])]
    small = CurvePlot(lambda analysis: with_cells(usual.space(analysis), _CELLS), overlays)
    plot = replace(VIEWS[view], draw=small)(simulation)
    x, y = plot.x, plot.y = compact(plot.x, view), compact(plot.y, view)
    plot.key = [*plot.key, (plot.legend[simulation.active_series], simulation.active)]
    if "remark" in plot.layers:
        plot.say("The sample's curve", "", "lies off these axes.")
    if marked:  # This key serves all three views.
        plot.key.append((decisions.point_marker([], [], "ink", off_axes=True), "off the axes"))
    plot.add("handles", everywhere(x, y))
    if (best := plot.layers.get("best")) and np.size(best.x) and plot.pick:
        # A click reports the handle's place, not the mouse's.
        plot.add("best handle", Handles(best.x, best.y))
        plot.pick = partial(_pick, plot.pick, best)
    return plot


def _bars(ranking: Ranking, edges: Floats) -> Floats:
    """Rows for each unit of score. One on an edge falls on the side that a threshold flags."""
    below = ranking.values.searchsorted(edges, "right" if ranking.lower else "left")
    return np.diff(below) / np.diff(edges)


def _outline(edges: Floats, heights: Floats, in_front: Floats) -> tuple[Floats, Floats]:
    """The part of a histogram that shows above the bars `in_front`."""
    # The browser's time goes by the vertex, so the empty bars at both ends get none.
    shown = np.flatnonzero(heights)
    first, end = (shown[0], shown[-1] + 1) if len(shown) else (0, 0)
    x = edges[first : end + 1].repeat(2)[1:-1]
    top, bottom = heights[first:end].repeat(2), in_front[first:end].repeat(2)
    return np.concatenate([x, x[::-1]]), np.concatenate([top, bottom[::-1]])


def _rows(pieces: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """(x, y) pieces as the equally long rows of one layer. A short one starts with a gap."""
    length = max(2, *(len(x) for x, _ in pieces))
    xs, ys = np.zeros((len(pieces), length)), np.full((len(pieces), length), np.nan)
    ys[:, -1] = 0  # bqplot logs an error for a row that does not end in a point.
    for row, (x, y) in enumerate(pieces):
        xs[row, length - len(x) :], ys[row, length - len(y) :] = x, y
    return xs, ys


@cache
def _sides(lower: bool) -> Text:
    words = ("← flagged", "passed →") if lower else ("← passed", "flagged →")
    return Text(_SCORE.from_unit([0.14, 0.86]), [_WORDS] * 2, words, ("ink",))


def distributions_plot(simulation: Simulation) -> Plot:
    """Both classes' scores on one scale of counts, cut by the threshold into four outcomes.

    The layers "outcomes" and "lines" have a row for each of `OUTCOMES` and `LINES`.
    """
    curve, point = simulation.case.curve, simulation.operating_point
    classes = curve.positives, curve.negatives
    sizes = f"{plural(len(classes[0]), 'positive')}, {plural(len(classes[1]), 'negative')}"
    plot = Plot("Scores", _SCORE, _HEIGHT, sizes)
    width = 0.25 if curve.size >= 400 else 0.5 if curve.size >= 60 else 1.0
    edges = np.arange(_SCORE.low - width, _SCORE.high + 1.5 * width, width)
    bells = [
        (scores, density * len(ranking))
        for (scores, density), ranking in zip(simulation.model.densities(), classes, strict=True)
    ]
    tallest = max(_bars(ranking, edges).max() for ranking in classes)
    unit = max(*(bell.max() for _, bell in bells), tallest / _TALLEST)

    threshold = point.threshold if point else curve.flag_nothing
    cut = float(np.clip(threshold, _SCORE.low, _SCORE.high))
    # The nearest edge moves to the threshold, so that each bar holds one outcome.
    at_cut = int(np.abs(edges - cut).argmin())
    edges[at_cut] = cut
    bars = [_bars(ranking, edges) / unit for ranking in classes]
    above = np.arange(len(edges) - 1) >= at_cut
    outlines = []
    for cell in OUTCOMES:
        own, other = bars if cell in ("TP", "FN") else bars[::-1]
        on_its_side = above == (("P" in cell) != curve.lower)
        # The shorter bar stands in front, so that neither class is ever hidden.
        outlines += [_outline(edges, own * on_its_side, np.where(other < own, other, 0))]
    lines = [(scores, bell / unit) for scores, bell in bells]
    if (at := cut_at(plot, simulation)) is not None:
        lines += [(np.full(2, at), np.array([0, _HEIGHT.high]))]
    plot.add("outcomes", Area(*_rows(outlines), "muted"))
    plot.add("lines", Line(*_rows(lines), "muted"))
    plot.key += [(Line([], [], LINES[name]), name) for name in ("positives", "negatives")]
    plot.key += [(Area([], [], *style), cell) for cell, style in OUTCOMES.items()]
    plot.add("sides", _sides(curve.lower))
    plot.add("handles", mouse.strips(_SCORE, _HEIGHT, 101, 2))
    # Not snapped to a score, so that it glides across the gap between separated classes.
    plot.pick = lambda pressed, moved: {"threshold": round((moved or pressed)[0], 2) + 0.0}
    return plot
