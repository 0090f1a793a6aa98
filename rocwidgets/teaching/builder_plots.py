"""The curve builder's views of the curve so far, and of the pairs that give its area."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocwidgets.analysis import scene_of
from rocwidgets.analysis.jobs import Answers
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.plots import curves, decisions
from rocwidgets.plots.geometry import nearest
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Handles,
    Line,
    Place,
    Plot,
    Points,
    Text,
    Traits,
    broken_line,
    rectangle,
)
from rocwidgets.plots.spaces import ROCSpace
from rocwidgets.plots.style import COLORS
from rocwidgets.plots.ticks import CHARACTER_PIXELS, LINE_PIXELS, PLOT_PIXELS
from rocwidgets.teaching.playground_plots import NEGATIVE, POSITIVE, everywhere
from rocwidgets.teaching.score_texts import score_texts
from rocwidgets.teaching.sweep import Sweep
from rocwidgets.text.formatting import plural


class _PairStyle(NamedTuple):
    """How one kind of pair is drawn and explained."""

    layer: str
    color: str
    opacity: float
    sign: str
    meaning: str
    hint: str


_SPACE = ROCSpace()
_RIGHT_COLOR = COLORS[2]
_WRONG_COLOR = COLORS[1]
_TIE_COLOR = COLORS[3]
# The kinds of pair. The first three are the sign of the positive's lead over the negative.
_RIGHT = 1
_TIED = 0
_WRONG = -1
_OPEN = 2
_PAIR_STYLES = {
    _RIGHT: _PairStyle(
        "right", _RIGHT_COLOR, 0.42, "✓", "ranked rightly", "The positive is flagged first"
    ),
    _TIED: _PairStyle(
        "tied", _TIE_COLOR, 0.42, "½", "tied", "Both have the same score, which counts half"
    ),
    _WRONG: _PairStyle(
        "wrong", _WRONG_COLOR, 0.42, "✗", "ranked wrongly", "The negative is flagged first"
    ),
    _OPEN: _PairStyle("open", "muted", 0.14, " ", "open", "Neither is flagged yet"),
}
_STEP_HINTS = {
    "up": "Flagging a positive raises the sensitivity",
    "right": "Flagging a negative raises the false positive rate",
    "diagonal": "A positive and a negative with the same score are flagged together",
}
_MOST_SIGNS_ACROSS = 16
_CELL_MARGIN = 0.003
_LABEL_GAP_PIXELS = 6


def _lattice(curve: RankedCurve) -> Line:
    """Return a grid with a column for each negative and a row for each positive."""
    verticals = [([x, x], [0, 1]) for x in np.linspace(0, 1, len(curve.negatives) + 1)]
    horizontals = [([0, 1], [y, y]) for y in np.linspace(0, 1, len(curve.positives) + 1)]
    return Line(*broken_line(*verticals, *horizontals), "muted", 1, opacity=0.3)


def growth_plot(sweep: Sweep) -> Plot:
    """Return the ROC curve as far as the threshold has come, on a lattice of single examples."""
    scene = scene_of(sweep)
    curve = scene.case.curve
    fpr = curve.fpr[: sweep.step + 1]
    tpr = curve.tpr[: sweep.step + 1]
    x_axis = replace(_SPACE.x, grid=False)
    y_axis = replace(_SPACE.y, grid=False)
    plot = Plot("ROC curve", x_axis, y_axis, f"step {sweep.step} of {sweep.last_step}")
    plot.add("lattice", _lattice(curve))
    plot.add("area", Area([*fpr, fpr[-1]], [*tpr, 0], _RIGHT_COLOR, 0.16))
    curves.chance(plot, scene, _SPACE, Answers())

    def add_steps(name: str, is_such_step: NDArray[np.bool_], color: str, meaning: str) -> None:
        starts = np.flatnonzero(is_such_step)
        segments = [(fpr[start : start + 2], tpr[start : start + 2]) for start in starts]
        plot.add(name, Line(*broken_line(*segments), color, 4), meaning, _STEP_HINTS[name])

    def pick_step(pressed: Place, moved: Place | None) -> Traits:
        return {"step": nearest(curve.fpr, curve.tpr, moved or pressed)[0]}

    goes_up = np.diff(tpr) > 0
    goes_right = np.diff(fpr) > 0
    add_steps("up", goes_up & ~goes_right, POSITIVE, "positive: up")
    add_steps("right", goes_right & ~goes_up, NEGATIVE, "negative: right")
    add_steps("diagonal", goes_up & goes_right, _TIE_COLOR, "tie: diagonal")
    plot.add("corners", Points(fpr, tpr, ("ink",), size=6))
    decisions.operating_point(plot, scene, _SPACE, Answers())
    plot.add("handles", everywhere(x_axis, y_axis, 21))
    plot.pick = pick_step
    return plot


def _pair_kinds(curve: RankedCurve, step: int) -> NDArray[np.int_]:
    """Return the kind of each pair at this step, with positives down and negatives across."""
    positives = curve.positives.ordered[:, None]
    negatives = curve.negatives.ordered
    positive_leads = positives < negatives if curve.lower else positives > negatives
    row, column = np.indices(positive_leads.shape)
    is_open = (row >= curve.tp[step]) & (column >= curve.fp[step])
    return np.select(
        [is_open, positives == negatives, positive_leads], [_OPEN, _TIED, _RIGHT], default=_WRONG
    )


def _pair_tally(kinds: NDArray[np.int_], auc: float) -> str:
    """Return how many pairs are settled or, once all are, the sum that gives the AUC."""
    settled = np.count_nonzero(kinds != _OPEN)
    if settled < kinds.size:
        return f"{settled} of {kinds.size} settled"
    right = np.count_nonzero(kinds == _RIGHT)
    tied = np.count_nonzero(kinds == _TIED)
    numerator = f"({right} + {tied} × ½)" if tied else f"{right}"
    return f"AUC = {numerator} ÷ {kinds.size} = {auc:.3f}"


def _examples_axis(label: str, scores: Sequence[str], pixels_each: int) -> Axis:
    """Return an axis with a cell for each example, labelled where there is room."""
    stride = math.ceil(len(scores) * pixels_each / PLOT_PIXELS)
    ticks = tuple(((index + 0.5) / len(scores), score) for index, score in enumerate(scores))
    return replace(_SPACE.x, label=label, ticks=ticks[::stride], grid=False)


def pairs_plot(sweep: Sweep) -> Plot:
    """Return every positive against every negative. Pairs ranked rightly fill the curve's area.

    A pair stays blank until one of its two is flagged, so the grid gives away no step to come.
    """
    curve = scene_of(sweep).case.curve
    texts = score_texts(sweep.scores)
    positives = [texts[score] for score in curve.positives.ordered]
    negatives = [texts[score] for score in curve.negatives.ordered]
    kinds = _pair_kinds(curve, sweep.step).ravel()
    label_width = max(map(len, negatives)) * CHARACTER_PIXELS + _LABEL_GAP_PIXELS
    plot = Plot(
        "Pairs",
        _examples_axis("Negatives' scores", negatives, label_width),
        _examples_axis("Positives' scores", positives, LINE_PIXELS),
        _pair_tally(kinds, curve.auc),
    )

    rows = len(positives)
    columns = len(negatives)
    row, column = np.indices((rows, columns)).reshape(2, -1)
    centre_x = (column + 0.5) / columns
    centre_y = (row + 0.5) / rows
    half_width = 0.5 / columns - _CELL_MARGIN
    half_height = 0.5 / rows - _CELL_MARGIN
    for kind, style in _PAIR_STYLES.items():
        cells = [
            rectangle(x - half_width, x + half_width, y - half_height, y + half_height)
            for x, y in zip(centre_x[kinds == kind], centre_y[kinds == kind], strict=True)
        ]
        area = Area(*broken_line(*cells), style.color, style.opacity)
        plot.add(style.layer, area, f"{len(cells)} {style.meaning}" if cells else None, style.hint)
    if max(rows, columns) <= _MOST_SIGNS_ACROSS:
        shift = np.where(kinds == _TIED, 0.2, 0)  # The curve runs through the middle of a tie.
        signs = tuple(_PAIR_STYLES[kind].sign for kind in kinds.tolist())
        sign_x = centre_x + shift / columns
        sign_y = centre_y - shift / rows
        plot.add("signs", Text(sign_x, sign_y, signs, ("ink",)))
    so_far = slice(sweep.step + 1)
    plot.add("curve", Line(curve.fpr[so_far], curve.tpr[so_far], "ink", 2.4))
    plot.add("handles", Handles(centre_x, centre_y))

    def describe_pair(_layer: str, pair: int) -> list[str]:
        style = _PAIR_STYLES[int(kinds[pair])]
        return [
            f"Positive {positives[row[pair]]}, negative {negatives[column[pair]]}",
            f"{style.meaning.capitalize()}. {style.hint}.",
        ]

    plot.describe = describe_pair
    return plot


def step_words(sweep: Sweep) -> str:
    """Return sentences on what the last step did to the curve, and why."""
    curve = scene_of(sweep).case.curve
    step = sweep.step
    if step == 0:
        return "Nothing is flagged yet, so the curve starts at (0, 0)."
    new_positives = round(curve.tp[step] - curve.tp[step - 1])
    new_negatives = round(curve.fp[step] - curve.fp[step - 1])
    positives = plural(new_positives, "positive")
    negatives = plural(new_negatives, "negative")
    up = f"up {new_positives}/{len(curve.positives)}"
    right = f"right {new_negatives}/{len(curve.negatives)}"
    if new_positives and new_negatives:
        event = f"{positives} and {negatives} tie: the curve goes diagonally, {up} and {right}"
    elif new_positives:
        event = f"{positives}: the curve goes {up}"
    else:
        event = f"{negatives}: the curve goes {right}"
    score = score_texts(sweep.scores)[curve.thresholds[step]]
    end = " Everything is flagged: it ends at (1, 1)." if step == sweep.last_step else ""
    return f"At {score}, {event}.{end}"
