"""The curve builder's views: the curve so far, and the grid of pairs that gives its area."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.plots import curves, decisions
from rocwidgets.plots.geometry import nearest
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Handles,
    Line,
    Plot,
    Points,
    Text,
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

_SPACE = ROCSpace()
_RIGHT, _WRONG, _TIE = COLORS[2], COLORS[1], COLORS[3]
_OPEN = 2
# By the sign of the positive's lead over the negative, once that is settled.
_VERDICTS = {
    1: ("right", _RIGHT, "✓", "ranked rightly"),
    0: ("tied", _TIE, "½", "tied: counts half"),
    -1: ("wrong", _WRONG, "✗", "ranked wrongly"),
    _OPEN: ("open", "muted", " ", "open until one is flagged"),
}
_MOST_SIGNS_ACROSS = 16


def growth_plot(sweep: Sweep) -> Plot:
    """The ROC curve as far as the threshold has come, on a lattice of single examples."""
    curve, step = sweep.case.curve, sweep.step
    fpr, tpr = curve.fpr[: step + 1], curve.tpr[: step + 1]
    x, y = replace(_SPACE.x, grid=False), replace(_SPACE.y, grid=False)
    plot = Plot("ROC curve", x, y, f"step {step} of {sweep.last_step}")
    lattice = broken_line(
        *(([at, at], [0, 1]) for at in np.linspace(0, 1, len(curve.negatives) + 1)),
        *(([0, 1], [at, at]) for at in np.linspace(0, 1, len(curve.positives) + 1)),
    )
    plot.add("lattice", Line(*lattice, "muted", 1, opacity=0.3))
    plot.add("area", Area([*fpr, fpr[-1]], [*tpr, 0], _RIGHT, 0.16))
    curves.chance(plot, sweep, _SPACE)
    up, right = np.diff(tpr) > 0, np.diff(fpr) > 0
    moves = {
        "up": (up & ~right, POSITIVE, "positive: up"),
        "right": (right & ~up, NEGATIVE, "negative: right"),
        "diagonal": (up & right, _TIE, "tie: diagonal"),
    }
    for name, (made, color, meaning) in moves.items():
        pieces = ((fpr[at : at + 2], tpr[at : at + 2]) for at in np.flatnonzero(made))
        plot.add(name, Line(*broken_line(*pieces), color, 4), meaning)
    plot.add("corners", Points(fpr, tpr, ("ink",), size=6))
    decisions.operating_point(plot, sweep, _SPACE)
    plot.add("handles", everywhere(x, y, 21))
    plot.pick = lambda pressed, moved: {"step": nearest(curve.fpr, curve.tpr, moved or pressed)[0]}
    return plot


def _leads(curve: RankedCurve) -> NDArray[np.int_]:
    """For each positive (rows) and negative: 1 if it is flagged first, 0 if tied, else -1."""
    positive, negative = curve.positives.ordered[:, None], curve.negatives.ordered
    higher = (positive > negative).astype(int) - (positive < negative)
    return -higher if curve.lower else higher


def _examples_axis(label: str, scores: Sequence[str], pixels_each: int) -> Axis:
    """A cell for each example, as wide as a step of the curve, labelled where there is room."""
    every = math.ceil(len(scores) * pixels_each / PLOT_PIXELS)
    ticks = tuple(((at + 0.5) / len(scores), score) for at, score in enumerate(scores))
    return replace(_SPACE.x, label=label, ticks=ticks[::every], grid=False)


def pairs_plot(sweep: Sweep) -> Plot:
    """Every positive against every negative. Those ranked rightly fill the area under the curve.

    A pair stays blank until one of its two is flagged, so the grid gives away no step to come.
    """
    curve, step, texts = sweep.case.curve, sweep.step, score_texts(sweep.scores)
    leads = _leads(curve)
    rows, columns = leads.shape
    row, column = np.indices(leads.shape).reshape(2, -1)
    settled = (row < curve.tp[step]) | (column < curve.fp[step])
    lead = np.where(settled, leads.ravel(), _OPEN)
    positives, negatives = (
        [texts[score] for score in ranking.ordered]
        for ranking in (curve.positives, curve.negatives)
    )
    right, tied = (lead == 1).sum(), (lead == 0).sum()
    counted = f"({right} + {tied} × ½)" if tied else right
    plot = Plot(
        "Pairs",
        _examples_axis(
            "Negatives' scores", negatives, max(map(len, negatives)) * CHARACTER_PIXELS + 6
        ),
        _examples_axis("Positives' scores", positives, LINE_PIXELS),
        f"AUC = {counted} ÷ {lead.size} = {curve.auc:.3f}"
        if settled.all()
        else f"{settled.sum()} of {lead.size} settled",
    )
    x, y = (column + 0.5) / columns, (row + 0.5) / rows
    wide, high = 0.5 / columns - 0.003, 0.5 / rows - 0.003
    for sign, (name, color, _, meaning) in _VERDICTS.items():
        centres = np.column_stack([x, y])[lead == sign]
        cells = [rectangle(u - wide, u + wide, v - high, v + high) for u, v in centres]
        area = Area(*broken_line(*cells), color, 0.14 if sign == _OPEN else 0.42)
        plot.add(name, area, f"{len(cells)} {meaning}" if cells else None)
    if max(rows, columns) <= _MOST_SIGNS_ACROSS:
        aside = 0.2 * (lead == 0)  # The curve runs through the middle of a tie.
        signs = tuple(_VERDICTS[sign][2] for sign in lead.tolist())
        plot.add("signs", Text(x + aside / columns, y - aside / rows, signs, ("ink",)))
    plot.add("curve", Line(curve.fpr[: step + 1], curve.tpr[: step + 1], "ink", 2.4))
    plot.add("handles", Handles(x, y))
    plot.describe = lambda _, at: [
        f"Positive {positives[row[at]]}, negative {negatives[column[at]]}",
        _VERDICTS[int(lead[at])][3].capitalize(),
    ]
    return plot


def step_words(sweep: Sweep) -> str:
    """What the last step did to the curve, and why."""
    curve, step = sweep.case.curve, sweep.step
    if not step:
        return "Nothing is flagged yet, so the curve starts at (0, 0)."
    up, right = (round(counts[step] - counts[step - 1]) for counts in (curve.tp, curve.fp))
    rise, run = f"up {up}/{len(curve.positives)}", f"right {right}/{len(curve.negatives)}"
    if up and right:
        what = f"{plural(up, 'positive')} and {plural(right, 'negative')} tie"
        move = f"diagonally, {rise} and {run}"
    else:
        what, move = (plural(up, "positive"), rise) if up else (plural(right, "negative"), run)
    end = " Everything is flagged: it ends at (1, 1)." if step == sweep.last_step else ""
    score = score_texts(sweep.scores)[curve.thresholds[step]]
    return f"At {score}, {what}: the curve goes {move}.{end}"
