"""The playground's views: the usual three with the theory beneath, and the distributions."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from rocwidgets.analysis.teaching import Simulation
from rocwidgets.core.arrays import Floats
from rocwidgets.core.binormal import Binormal
from rocwidgets.core.ranking import Ranking
from rocwidgets.core.wording import percent, plural
from rocwidgets.plots.layers import Area, Axis, Handles, Line, Plot, Text
from rocwidgets.plots.mouse import strips
from rocwidgets.plots.spaces import Space, det_space, pr_space, roc_space
from rocwidgets.plots.style import COLORS
from rocwidgets.plots.views import VIEWS

POSITIVE, NEGATIVE = COLORS[0], "muted"
_SCORE = Axis("Score", -7.5, 7.5, tuple((at, str(at)) for at in range(-6, 7, 2)), grid=False)
_HEIGHT = Axis("Examples", 0, 1.42, ((0, ""),), grid=False)
# The tallest bar and the words above it, where the taller theoretical peak is 1.
_TALLEST, _WORDS = 1.22, 1.33
# From back to front: errors lie on top, as they are the smaller part.
_OUTCOMES = {
    "tn": (NEGATIVE, 0.35, "rightly passed (TN)"),
    "tp": (POSITIVE, 0.4, "hit (TP)"),
    "fn": (COLORS[4], 0.7, "miss (FN)"),
    "fp": (COLORS[1], 0.7, "false alarm (FP)"),
}
_SPACES = {"roc": roc_space, "det": det_space, "pr": pr_space}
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
    return Line(*space.place(path.fpr, path.tpr), COLORS[2], 6, opacity=0.38)


def _compact(axis: Axis, view: str) -> Axis:
    roundest = tuple(tick for tick in axis.ticks if tick[1] in _DET_TICKS)
    ticks = roundest if view == "det" and len(roundest) > 1 else axis.ticks
    return replace(axis, label=_SHORT_LABELS.get(axis.label, axis.label), ticks=ticks)


def _title(simulation: Simulation, view: str) -> str:
    curve = simulation.curve()
    if view == "roc":
        return f"ROC: AUC {curve.auc:.3f}, in theory {simulation.model.auc:.3f}"
    if view == "det":
        return f"DET: equal error {percent(curve.eer)}"
    return f"Precision-recall: average {curve.average_precision_at(simulation.prior):.3f}"


def curve_plot(simulation: Simulation, view: str) -> Plot:
    """The explorer's "roc", "det" or "pr" view, with the theoretical curve under the sample's."""
    usual, name = VIEWS[view](simulation), simulation.active
    x, y = _compact(usual.x, view), _compact(usual.y, view)
    plot = Plot(_title(simulation, view), x, y, pick=usual.pick)
    left_out = {"best labels", "best leaders", "remark", f"handles/{name}", "hull handles"}
    if view == "det":
        left_out.add("performance line")  # It is bent here, beside the line that is straight.
    if (
        simulation.show_operating_point
        and simulation.operating_point is simulation.best_points[name]
    ):
        left_out.add("best")  # The threshold's marker would cover it.
    meanings = {id(layer): words for layer, words in usual.key}
    for layer_name, layer in usual.layers.items():
        if layer_name == f"curve/{name}":
            plot.add("theory", _theory(simulation.model, _SPACES[view](simulation)), "theory")
            plot.add(layer_name, layer, "sample")
        elif layer_name not in left_out:
            plot.add(layer_name, layer, meanings.get(id(layer)))
    if "remark" in usual.layers:
        plot.say("The sample's curve", "lies off these axes.")
    plot.add("handles", everywhere(x, y))
    return plot


def _bars(ranking: Ranking, edges: Floats) -> Floats:
    """The count in each bar. Scores beyond the axis fall into the outer bars."""
    below = ranking.values.searchsorted(edges[1:-1])
    return np.diff(below, prepend=0, append=len(ranking)).astype(np.float64)


def _outline(edges: Floats, heights: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    """The part of a histogram between two scores."""
    inside = np.flatnonzero((edges[1:] > low) & (edges[:-1] < high))
    x = edges[np.append(inside, inside[-1:] + 1)].clip(low, high).repeat(2)
    return (x, np.pad(heights[inside].repeat(2), 1)) if len(x) else (np.full(2, low), np.zeros(2))


def distributions_plot(simulation: Simulation) -> Plot:
    """Both classes' scores on one scale of counts, cut by the threshold into four outcomes."""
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
    for cell, (color, opacity, meaning) in _OUTCOMES.items():
        heights = bars[cell in ("fp", "tn")] / unit
        outline = _outline(edges, heights, *(flagged if cell in ("tp", "fp") else passed))
        plot.add(cell, Area(*outline, color, opacity), meaning)
    for name, (scores, bell), color in zip(
        ("positives", "negatives"), bells, (POSITIVE, NEGATIVE), strict=True
    ):
        plot.add(name, Line(scores, bell / unit, color, 2), name)
    if point and simulation.show_operating_point:
        _add_threshold(plot, cut, curve.lower)
    plot.add("handles", strips(plot))
    # Not snapped to a score, so that it glides across the gap between separated classes.
    plot.pick = lambda pressed, moved: {"threshold": round((moved or pressed)[0], 2)}
    return plot


def _add_threshold(plot: Plot, cut: float, lower: bool) -> None:
    line = float(np.clip(cut, *_SCORE.from_unit([0.004, 0.996])))
    plot.add("threshold", Line([line, line], [0, _HEIGHT.high], "ink", 2))
    left, right = ("flagged", "passed") if lower else ("passed", "flagged")
    reach = 1.6
    words = {cut - reach: f"← {left}", cut + reach: f"{right} →"}
    fits = {at: word for at, word in words.items() if abs(at) < _SCORE.high - 0.8 * reach}
    plot.add("sides", Text(list(fits), [_WORDS] * len(fits), tuple(fits.values()), ("ink",)))
