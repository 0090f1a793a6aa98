"""The playground's views: the usual three with the theory beneath, and the distributions."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from rocwidgets.analysis.teaching import Simulation
from rocwidgets.core.arrays import Floats
from rocwidgets.core.binormal import Binormal
from rocwidgets.core.ranking import Ranking
from rocwidgets.core.wording import percent, plural
from rocwidgets.plots import decisions, mouse
from rocwidgets.plots.layers import Area, Axis, Handles, Line, Plot, Text
from rocwidgets.plots.spaces import Space
from rocwidgets.plots.style import COLORS
from rocwidgets.plots.views import CURVE_VIEWS, average_precision, min_dcf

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
# On DET the line of equal cost is bent, beside the line that should be seen to be straight.
_LEFT_OUT = {
    "roc": (mouse.handles,),
    "det": (mouse.handles, decisions.performance_line, min_dcf),
    "pr": (mouse.handles, average_precision),
}
# These plots are smaller than the explorer's.
_SHORT_LABELS = {
    "False positive rate (1 − specificity)": "False positive rate",
    "True positive rate (sensitivity)": "True positive rate",
    "Recall (true positive rate)": "Recall (TPR)",
}
_DET_TICKS = {"0.0001%", "0.01%", "1%", "10%", "50%", "90%", "99%"}


@lru_cache(maxsize=8)
def everywhere(x: Axis, y: Axis, across: int = 15) -> Handles:
    """Handles all over a plot. Unlike those along a curve, they are sent only once."""
    u, v = np.meshgrid(*[np.linspace(0.02, 0.98, across)] * 2)
    return Handles(x.from_unit(u.ravel()), y.from_unit(v.ravel()))


@lru_cache(maxsize=8)
def _theory(model: Binormal, space: Space) -> Line:
    path = model.path
    return Line(*space.place(path.fpr, path.tpr), COLORS[2], 6, opacity=0.45)


@lru_cache(maxsize=16)
def _compact(axis: Axis, view: str) -> Axis:
    roundest = tuple(tick for tick in axis.ticks if tick[1] in _DET_TICKS)
    ticks = roundest if view == "det" and len(roundest) > 1 else axis.ticks
    return replace(axis, label=_SHORT_LABELS.get(axis.label, axis.label), ticks=ticks)


def curve_figures(simulation: Simulation) -> tuple[str, str, str]:
    """The number that sums up each of ROC, DET and precision-recall."""
    curve = simulation.curve()
    return (
        f"AUC {curve.auc:.3f}, in theory {simulation.model.auc:.3f}",
        f"Equal error {percent(curve.eer)}",
        f"Average precision {curve.average_precision_at(simulation.prior):.3f}",
    )


def curve_plot(simulation: Simulation, view: str) -> Plot:
    """The explorer's "roc", "det" or "pr" view, with the theoretical curve under the sample's."""
    name, point = simulation.active, simulation.operating_point
    without = list(_LEFT_OUT[view])
    covering = point is not None and simulation.show_operating_point
    if covering and point.threshold == simulation.best_points[name].threshold:
        without.append(decisions.best_points)  # The threshold's marker would cover it.
    usual = CURVE_VIEWS[view](simulation, without)
    x, y = _compact(usual.x, view), _compact(usual.y, view)
    plot = Plot(usual.title, x, y, pick=usual.pick)
    meanings = {id(layer): words for layer, words in usual.key}
    for layer_name, layer in usual.layers.items():
        if layer_name == f"curve/{name}":
            theory = _theory(simulation.model, CURVE_VIEWS[view].space(simulation))
            plot.add("theory", theory, "theory")
            plot.add(layer_name, layer, "sample")
        elif layer_name != "remark":
            plot.add(layer_name, layer, meanings.get(id(layer)))
    if "remark" in usual.layers:
        plot.say("The sample's curve", "", "lies off these axes.")
    plot.add("handles", everywhere(x, y))
    return plot


def _bars(ranking: Ranking, edges: Floats) -> Floats:
    """The count in each bar. Scores beyond the axis fall into the outer bars."""
    below = ranking.values.searchsorted(edges[1:-1])
    return np.diff(below, prepend=0, append=len(ranking)).astype(np.float64)


def _outline(
    edges: Floats, heights: Floats, in_front: Floats, low: float, high: float
) -> tuple[Floats, Floats]:
    """The part of a histogram between two scores that shows above the bars `in_front`."""
    edges = edges.clip(low, high)
    # The browser's time goes by the vertex, so the empty bars at both ends get none.
    shown = np.flatnonzero((heights > 0) & (edges[:-1] < edges[1:]))
    first, end = (shown[0], shown[-1] + 1) if len(shown) else (0, 0)
    x = edges[first : end + 1].repeat(2)[1:-1]
    top, bottom = heights[first:end].repeat(2), in_front[first:end].repeat(2)
    return np.concatenate([x, x[::-1]]), np.concatenate([top, bottom[::-1]])


def _rows(pieces: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """(x, y) pieces as the equally long rows of one layer. A short one ends in a gap."""
    shape = len(pieces), max(2, *(len(x) for x, _ in pieces))
    xs, ys = np.zeros(shape), np.full(shape, np.nan)
    for row, (x, y) in enumerate(pieces):
        xs[row, : len(x)], ys[row, : len(y)] = x, y
    return xs, ys


@cache
def _sides(lower: bool) -> Text:
    words = ("← flagged", "passed →") if lower else ("← passed", "flagged →")
    return Text(_SCORE.from_unit([0.11, 0.89]), [_WORDS] * 2, words, ("ink",))


def distributions_plot(simulation: Simulation) -> Plot:
    """Both classes' scores on one scale of counts, cut by the threshold into four outcomes.

    The layers "outcomes" and "lines" have a row for each of `OUTCOMES` and `LINES`.
    """
    curve, point = simulation.curve(), simulation.operating_point
    classes = curve.positives, curve.negatives
    sizes = f"{plural(len(classes[0]), 'positive')}, {plural(len(classes[1]), 'negative')}"
    plot = Plot(f"Scores: {sizes}", _SCORE, _HEIGHT)
    width = 0.25 if curve.size >= 400 else 0.5 if curve.size >= 60 else 1.0
    edges = np.arange(_SCORE.low, _SCORE.high + width / 2, width)
    bars = [_bars(ranking, edges) for ranking in classes]
    bells = [
        (scores, density * len(ranking) * width)
        for (scores, density), ranking in zip(simulation.model.densities(), classes, strict=True)
    ]
    unit = max(*(bell.max() for _, bell in bells), np.max(bars) / _TALLEST)

    threshold = point.threshold if point else curve.flag_nothing
    cut = float(np.clip(threshold, _SCORE.low, _SCORE.high))
    sides = (_SCORE.low, cut), (cut, _SCORE.high)
    flagged, passed = sides if curve.lower else sides[::-1]
    outlines = []
    for cell in OUTCOMES:
        own, other = (bar / unit for bar in (bars if cell in ("TP", "FN") else bars[::-1]))
        if point and not getattr(point, cell.lower()):
            own = np.zeros_like(own)  # The threshold may cut a bar whose rows all lie on one side.
        # The shorter bar stands in front, so that neither class is ever hidden.
        in_front = np.where(other < own, other, 0)
        outlines += [_outline(edges, own, in_front, *(flagged if "P" in cell else passed))]
    lines = [(scores, bell / unit) for scores, bell in bells]
    if point and simulation.show_operating_point:
        at = np.clip(cut, *_SCORE.from_unit([0.004, 0.996]))
        lines += [(np.full(2, at), np.array([0, _HEIGHT.high]))]
    plot.add("outcomes", Area(*_rows(outlines), "muted"))
    plot.add("lines", Line(*_rows(lines), "muted"))
    plot.key += [(Line([], [], LINES[name]), name) for name in ("positives", "negatives")]
    plot.key += [(Area([], [], *style), cell) for cell, style in OUTCOMES.items()]
    plot.add("sides", _sides(curve.lower))
    plot.add("handles", mouse.strips(_SCORE, _HEIGHT))
    # Not snapped to a score, so that it glides across the gap between separated classes.
    plot.pick = lambda pressed, moved: {"threshold": round((moved or pressed)[0], 2) + 0.0}
    return plot
