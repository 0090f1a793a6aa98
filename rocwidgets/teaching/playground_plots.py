"""The playground's views, which are the usual three with their theory, and the distributions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from rocwidgets.analysis import Scene, scene_of
from rocwidgets.analysis.jobs import Answers
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.plots import decisions, mouse
from rocwidgets.plots.by_threshold import cut_at
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Handles,
    Layer,
    Line,
    Place,
    Plot,
    Text,
    Traits,
    strips,
)
from rocwidgets.plots.spaces import Space, with_cells
from rocwidgets.plots.style import COLORS
from rocwidgets.plots.ticks import percent_label
from rocwidgets.plots.views import (
    DET,
    PR,
    ROC,
    VIEWS,
    CurvePlot,
    Overlay,
    average_precision,
    min_dcf,
)
from rocwidgets.support.arrays import Floats
from rocwidgets.teaching.state import Simulation
from rocwidgets.text.formatting import percent, plural

Pick = Callable[[Place, Place | None], Traits]

POSITIVE = COLORS[0]
NEGATIVE = "muted"
_SCORE = Axis(
    "Score", -7.5, 7.5, tuple((score, str(score)) for score in range(-6, 7, 2)), grid=False
)
_HEIGHT = Axis("Examples", 0, 1.42, ((0, ""),), grid=False)
# The tallest bar and the words above it, where the taller theoretical peak is 1.
_TALLEST_BAR = 1.22
_WORDS_HEIGHT = 1.33
# The rows of two layers. As marks of their own they would cost a message each at every move.
OUTCOMES = {
    "TP": (POSITIVE, 0.5),
    "FN": (COLORS[4], 0.7),
    "FP": (COLORS[1], 0.7),
    "TN": (NEGATIVE, 0.35),
}
_OUTCOME_HINTS = {
    "TP": "True positives: positives that are flagged",
    "FN": "False negatives: positives that are not flagged",
    "FP": "False positives: negatives that are flagged",
    "TN": "True negatives: negatives that are not flagged",
}
LINES = {"positives": POSITIVE, "negatives": NEGATIVE, "threshold": "ink"}
# These plots are half as large as the explorer's.
_CELLS = 300
# It must be seen from the back of a room, and from behind the threshold's dot.
_DIAMOND_SIZE = 20
_DIAMOND_COLOR = "ink"
_DET_TICKS = ndtri([1e-6, 1e-4, 0.01, 0.1, 0.5, 0.9, 0.99])
_QUARTERS = tuple((share, percent_label(share)) for share in (0, 0.25, 0.5, 0.75, 1))


@lru_cache(maxsize=8)
def everywhere(x: Axis, y: Axis, across: int = 15) -> Handles:
    """Return handles all over a plot. Unlike those along a curve, they are sent only once."""
    shares = np.linspace(0.02, 0.98, across)
    x_shares, y_shares = np.meshgrid(shares, shares)
    return Handles(x.from_unit(x_shares.ravel()), y.from_unit(y_shares.ravel()))


@lru_cache(maxsize=16)
def _compact(axis: Axis, view: str) -> Axis:
    """Return the axis for a small figure, with a short label and fewer ticks."""
    ticks = axis.ticks
    roundest = tuple(tick for tick in ticks if np.isclose(_DET_TICKS, tick[0]).any())
    if view == "det" and len(roundest) > 1:
        ticks = roundest
    elif {_QUARTERS[0], _QUARTERS[-1]} <= set(ticks):
        ticks = _QUARTERS
    return replace(axis, label=axis.short_label or axis.label, ticks=ticks)


def make_small(plot: Plot, view: str = "") -> None:
    """Give a plot short labels, and no caption: the controls beside it say what it shows."""
    plot.x = _compact(plot.x, view)
    plot.y = _compact(plot.y, view)
    plot.scope = ""
    plot.subtitle = ""


def auc_summary(simulation: Simulation) -> dict[str, str]:
    """Return the sample's AUC beside the true one in words, under the key of that measure."""
    auc = scene_of(simulation).case.curve.auc
    return {"auc": f"AUC {auc:.3f}, in theory {simulation.model.auc:.3f}"}


def curve_summaries(scene: Scene) -> dict[str, str]:
    """Return the words that sum up DET and precision-recall, by the keys of their measures."""
    curve = scene.case.curve
    return {
        "eer": f"Equal error {percent(curve.eer)}",
        "average_precision": f"Average precision {curve.average_precision(scene.prior):.3f}",
    }


def _rule_diamond(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark where the rule would cut, while the threshold is set by hand."""
    point = scene.rule_points.get(scene.classifier)
    if point and scene.show_best and scene.threshold is not None:
        diamond = decisions.markers(space, {scene.active_series: point}, "diamond", _DIAMOND_SIZE)
        rule = scene.chosen_rule
        # The box for beta is hidden while the threshold is set by hand.
        name = rule.label if rule.beta == 1 else f"{rule.label}, β {rule.beta:g}"
        plot.add(
            "best",
            replace(diamond, colors=(_DIAMOND_COLOR,)),
            f"rule: {name}",
            "Where the rule would put the threshold. Click the diamond to follow the rule.",
        )


def _pick_with_diamond(usual: Pick, diamond: Layer, pressed: Place, moved: Place | None) -> Traits:
    """Return to the rule after a click on the diamond, and otherwise pick as `usual` does."""
    on_diamond = np.allclose(np.ravel([diamond.x, diamond.y]), pressed, rtol=1e-12, atol=0)
    if on_diamond and moved is None:
        return {"threshold": None}
    return usual(pressed, moved)


@cache
def _small_curve_plot(view: str) -> CurvePlot:
    """Return what draws a view with fewer overlays and on a coarser grid than the explorer."""
    # On DET the line of equal cost is bent, beside the line that should be seen to be straight.
    usual = {"roc": ROC, "det": DET.without(decisions.performance_line), "pr": PR}[view]
    overlays: list[Overlay] = []
    for overlay in usual.without(mouse.handles, min_dcf, average_precision).overlays:
        if overlay is not decisions.thresholds:
            overlays.append(overlay)
        elif view == "roc":  # One diamond is enough, and each more would slow the sliders.
            overlays.append(_rule_diamond)
    return CurvePlot(lambda scene: with_cells(usual.space(scene), _CELLS), overlays)


def curve_plot(simulation: Simulation, view: str) -> Plot:
    """Return the explorer's "roc", "det" or "pr" view, made small and to be grabbed anywhere."""
    scene = scene_of(simulation)
    plot = replace(VIEWS[view], draw=_small_curve_plot(view))(simulation)
    make_small(plot, view)
    sample_line = plot.legend[scene.active_series]
    plot.explain(sample_line, scene.classifier, "The curve of the examples that were drawn")
    if "remark" in plot.layers:
        plot.say("The sample's curve", "", "lies off these axes.")
    if view == "pr":
        plot.title = "Precision-recall"
    has_dot = scene.operating_point is not None and scene.show_operating_point
    if has_dot and not simulation.probabilities:
        # This entry serves DET and precision-recall too.
        hollow_dot = decisions.point_marker([], [], "ink", off_axes=True)
        plot.explain(hollow_dot, "off the axes", "The threshold's point lies beyond this edge")
    plot.add("handles", everywhere(plot.x, plot.y))
    diamond = plot.layers.get("best")
    if diamond and np.size(diamond.x) and plot.pick:
        # A click reports the handle's place, not the mouse's.
        plot.add("best handle", Handles(diamond.x, diamond.y))
        plot.pick = partial(_pick_with_diamond, plot.pick, diamond)
    return plot


def _bars(ranking: Ranking, edges: Floats) -> Floats:
    """Return the rows for each unit of score. A row on an edge counts on the flagged side."""
    below = ranking.values.searchsorted(edges, "right" if ranking.lower else "left")
    return np.diff(below) / np.diff(edges)


def _outline(edges: Floats, heights: Floats, in_front: Floats) -> tuple[Floats, Floats]:
    """Return the outline of the part of a histogram that shows above the bars `in_front`."""
    # The browser's time goes by the vertex, so the empty bars at both ends get none.
    filled = np.flatnonzero(heights)
    if not len(filled):
        return np.empty(0), np.empty(0)
    first = filled[0]
    end = filled[-1] + 1
    x = edges[first : end + 1].repeat(2)[1:-1]
    top = heights[first:end].repeat(2)
    bottom = in_front[first:end].repeat(2)
    return np.concatenate([x, x[::-1]]), np.concatenate([top, bottom[::-1]])


def _rows(pieces: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """Return (x, y) pieces as the equally long rows of one layer. A short one starts with a gap."""
    length = max(2, *(len(x) for x, _ in pieces))
    xs = np.zeros((len(pieces), length))
    ys = np.full((len(pieces), length), np.nan)
    ys[:, -1] = 0  # bqplot logs an error for a row that does not end in a point.
    for row, (x, y) in enumerate(pieces):
        xs[row, length - len(x) :] = x
        ys[row, length - len(y) :] = y
    return xs, ys


@cache
def _sides(lower: bool) -> Text:
    words = ("← flagged", "not flagged →") if lower else ("← not flagged", "flagged →")
    return Text(_SCORE.from_unit([0.2, 0.8]), [_WORDS_HEIGHT] * 2, words, ("ink",))


def _bar_edges(size: float) -> Floats:
    """Return the edges of the bars for a sample of this size, reaching just beyond the axis."""
    if size >= 400:
        width = 0.25
    elif size >= 60:
        width = 0.5
    else:
        width = 1.0
    return np.arange(_SCORE.low - width, _SCORE.high + 1.5 * width, width)


def _outcome_outlines(
    curve: RankedCurve, threshold: float, edges: Floats, unit: float
) -> list[tuple[Floats, Floats]]:
    """Return the outline of the bars of each of `OUTCOMES`, with `unit` rows as the height 1."""
    cut = float(np.clip(threshold, _SCORE.low, _SCORE.high))
    # The nearest edge moves to the threshold, so that each bar holds one outcome.
    cut_index = int(np.abs(edges - cut).argmin())
    edges = edges.copy()
    edges[cut_index] = cut
    above_cut = np.arange(len(edges) - 1) >= cut_index
    flagged = ~above_cut if curve.lower else above_cut
    positives = _bars(curve.positives, edges) / unit
    negatives = _bars(curve.negatives, edges) / unit

    def outline(
        bars: Floats, other_class: Floats, side: NDArray[np.bool_]
    ) -> tuple[Floats, Floats]:
        # The shorter bar stands in front, so that neither class is ever hidden.
        in_front = np.where(other_class < bars, other_class, 0)
        return _outline(edges, np.where(side, bars, 0), in_front)

    outlines = {
        "TP": outline(positives, negatives, flagged),
        "FN": outline(positives, negatives, ~flagged),
        "FP": outline(negatives, positives, flagged),
        "TN": outline(negatives, positives, ~flagged),
    }
    return [outlines[outcome] for outcome in OUTCOMES]


def _pick_threshold(pressed: Place, moved: Place | None) -> Traits:
    # Not snapped to a score, so that it glides across the gap between separated classes.
    score, _ = moved or pressed
    return {"threshold": round(score, 2) + 0.0}  # Adding 0.0 turns -0.0 into 0.0.


def distributions_plot(simulation: Simulation) -> Plot:
    """Return both classes' scores on one scale of counts, cut by the threshold into four outcomes.

    The layers "outcomes" and "lines" have a row for each of `OUTCOMES` and `LINES`.
    """
    scene = scene_of(simulation)
    curve = scene.case.curve
    classes = curve.positives, curve.negatives
    positives = plural(len(curve.positives), "positive")
    negatives = plural(len(curve.negatives), "negative")
    plot = Plot("Scores", _SCORE, _HEIGHT, f"{positives}, {negatives}")

    edges = _bar_edges(curve.size)
    bells = [
        (scores, density * len(ranking))
        for (scores, density), ranking in zip(simulation.model.densities(), classes, strict=True)
    ]
    tallest_bell = max(bell.max() for _, bell in bells)
    tallest_bar = max(_bars(ranking, edges).max() for ranking in classes)
    unit = max(tallest_bell, tallest_bar / _TALLEST_BAR)

    point = scene.operating_point
    threshold = point.threshold if point else curve.flag_nothing
    outlines = _outcome_outlines(curve, threshold, edges, unit)
    lines = [(scores, bell / unit) for scores, bell in bells]
    cut = cut_at(plot, scene)
    if cut is not None:
        lines.append((np.full(2, cut), np.array([0, _HEIGHT.high])))
    plot.add("outcomes", Area(*_rows(outlines), "muted"))
    plot.add("lines", Line(*_rows(lines), "muted"))
    for name in ("positives", "negatives"):
        hint = f"The distribution that the {name}' scores are drawn from"
        plot.explain(Line([], [], LINES[name]), name, hint)
    for outcome, style in OUTCOMES.items():
        plot.explain(Area([], [], *style), outcome, _OUTCOME_HINTS[outcome])
    plot.add("sides", _sides(curve.lower))
    plot.add("handles", strips(_SCORE, _HEIGHT, 101, 2))
    plot.pick = _pick_threshold
    return plot
