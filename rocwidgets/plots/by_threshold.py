"""The views that have the score on their x axis: distributions, and rates against threshold."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import OperatingPoint, precision_of
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Area, Axis, Line, Plot, Points, Text
from rocwidgets.plots.mouse import Place, describe_point, strips
from rocwidgets.plots.references import shade_undecided
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.score_axis import ScoreAxis, class_shares, grades, score_axis
from rocwidgets.plots.spaces import CELLS, rate_axis
from rocwidgets.plots.style import color_of
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.formatting import count_text, percent, shortened

# Shares of the x axis that keep clear of the frame.
_INSIDE = 0.004, 0.996
_OUTCOMES = ("tp", "fn", "fp", "tn")


def cut_at(plot: Plot, analysis: Analysis) -> float | None:
    """Where the threshold stands on the x axis; None if it is not shown."""
    point = analysis.operating_point
    if point is None or not analysis.show_operating_point:
        return None
    return _position(plot, point)


def _threshold_of(point: OperatingPoint) -> float:
    nothing = -np.inf if point.direction == "lower" else np.inf
    return nothing if np.isnan(point.threshold) else point.threshold


def _position(plot: Plot, point: OperatingPoint) -> float:
    axis, threshold = plot.x, _threshold_of(point)
    position = axis.place(threshold) if isinstance(axis, ScoreAxis) else threshold
    return float(np.clip(position, *axis.from_unit(_INSIDE)))


def _add_line(plot: Plot, cut: float, heights: tuple[float, float]) -> None:
    plot.add("threshold", Line([cut, cut], heights, "ink", 2), "threshold")


def _add_mouse(plot: Plot, axis: ScoreAxis, analysis: Analysis) -> None:
    """Let the mouse set the threshold, and say whose it is."""
    curve = analysis.case.curve
    handles = strips(plot.x, plot.y)
    plot.add("handles", handles)

    def threshold_at(position: float) -> float:
        return curve.stricter(float(axis.cuts(position)), ties=True)

    def describe(_: str, number: int) -> list[str]:
        threshold = threshold_at(np.asarray(handles.x)[number])
        return describe_point(analysis, curve.point(threshold, analysis.costs))

    def pick(pressed: Place, moved: Place | None) -> dict[str, Any]:
        return {"threshold": threshold_at((moved or pressed)[0])}

    plot.describe, plot.pick = describe, pick
    plot.scope = scope_words(analysis, across="nothing", uses_prior=True)
    if plot.scope:
        plot.key.append((None, plot.scope))


def _empty(why: str, title: str, x_label: str, y: Axis) -> Plot:
    plot = Plot(title, Axis(x_label, 0, 1, ()), y)
    plot.say(why)
    return plot


def scores_plot(analysis: Analysis, linear: Axis | None = None) -> Plot:
    """The target's scores above the line and the others' below, cut into the four outcomes.

    A `linear` axis stands in for the one that suits the scores.
    """
    title, y = "Score distributions", Axis("Share of each class", -1, 1, ((0, ""),))
    if why := why_no_curve(analysis):
        return _empty(why, title, "Score", y)
    curve, color = analysis.case.curve, color_of(analysis.active_series)
    axis = ScoreAxis(**vars(linear)) if linear else score_axis(curve, "Score")
    axis = replace(axis, grid=False)
    bars = _bars(curve, axis)
    x, above, below = bars.outlines
    # Steps of a quarter keep the axis still while the scores change a little.
    top, bottom = np.ceil(4 * above.max()) / 4, np.floor(4 * below.min()) / 4
    room = 0.11 * (top - bottom)
    plot = Plot(title, axis, replace(y, low=bottom - room, high=top + room))
    other = curve.origin.other
    others = "all other classes" if other is None else f"class {shortened(other)}"
    plot.add("positives", Area(x, above, color, 0.9), f"class {shortened(analysis.target)}")
    plot.add("negatives", Area(x, below, "muted", 0.9), others)
    if (cut := cut_at(plot, analysis)) is not None:
        point = analysis.operating_point
        # A veil over what is passed shades the outcomes without sending the bars again.
        plot.add("passed", Area(*_veil(bars, point, bottom, top), "paper", 0.62))
        texts = tuple(f"{cell.upper()} {count_text(getattr(point, cell))}" for cell in _OUTCOMES)
        sides = axis.from_unit([0.17, 0.83] if curve.lower else [0.83, 0.17]).tolist()
        heights = [top + room / 2] * 2 + [bottom - room / 2] * 2
        plot.add("outcomes", Text(sides * 2, heights, texts, ("ink",)))
        plot.key.append((None, "strong: flagged; faint: passed"))
    if analysis.show_zones and (zones := analysis.zones):
        ends = [_position(plot, point) for point in (zones.rule_out, zones.rule_in)]
        shade_undecided(plot, zones, ends, [bottom, top])
    if cut is not None:
        _add_line(plot, cut, (bottom, top))
    _add_mouse(plot, axis, analysis)
    return plot


@dataclass(frozen=True, eq=False)
class _Bars:
    """Each class's `shares` between `edges`. Scores beyond the axis fall into the outer bars."""

    edges: Floats
    # The scores at the inner edges.
    cuts: Floats
    shares: Floats

    @cached_property
    def outlines(self) -> tuple[Floats, Floats, Floats]:
        """x, and the heights of the positives and of the negatives, which hang below the line."""
        above, below = (np.pad(share.repeat(2), 1) / self.shares.max() for share in self.shares)
        return self.edges.repeat(2), above, -below


@cached(1)
def _bars(curve: RankedCurve, axis: ScoreAxis, /) -> _Bars:
    low, high = axis.from_unit(_INSIDE)
    edges = np.linspace(low, high, int(np.clip(2.5 * curve.size ** (1 / 3), 12, 70)) + 1)
    if (scores := grades(curve)) is not None:
        sides = np.ravel(scores[:, None] + np.diff(scores).min() * np.array([-0.4, 0.4]))
        edges = np.array([low, *sides, high]) if low < sides[0] and sides[-1] < high else edges
    cuts = axis.cuts(edges[1:-1])
    return _Bars(edges, cuts, np.array(class_shares(curve, cuts)))


def _veil(
    bars: _Bars, point: OperatingPoint, bottom: float, top: float
) -> tuple[list[float], list[float]]:
    """A polygon over the rows that are passed.

    Rows may lie anywhere in the bar that the threshold cuts, so that bar is parted by their count.
    """
    edges, shares = bars.edges, bars.shares
    if point.direction == "lower":
        cut = int(bars.cuts.searchsorted(_threshold_of(point), "left"))
        end, passed_side, flagged_side = edges[[-1, cut + 1, cut]]
        beyond = shares[:, :cut]
    else:
        cut = int(bars.cuts.searchsorted(_threshold_of(point), "right"))
        end, passed_side, flagged_side = edges[[0, cut, cut + 1]]
        beyond = shares[:, cut + 1 :]
    flagged = np.nan_to_num([point.tpr, point.fpr]) - beyond.sum(axis=1)
    above, below = flagged.clip(min=0) / shares.max()
    x = [end, flagged_side, flagged_side, passed_side, passed_side, flagged_side, flagged_side, end]
    return x, [top, top, above, above, -below, -below, bottom, bottom]


def rates_plot(analysis: Analysis) -> Plot:
    """How the rates of the active classifier change with the threshold."""
    title, y = "Rates against threshold", rate_axis("Rate", (0, 1), horizontal=False)
    if why := why_no_curve(analysis):
        return _empty(why, title, "Threshold", y)
    curve, color = analysis.case.curve, color_of(analysis.active_series)
    axis = score_axis(curve, "Threshold")
    plot = Plot(title, axis, y)
    lines = _rate_lines(curve, axis, analysis.prior)
    prior = "" if analysis.prior is None else f" at prior {percent(analysis.prior)}"
    plot.add("precision", Line(*lines["precision"], "ink", 1.6, "dotted"), f"precision{prior}")
    plot.add("fnr", Line(*lines["fnr"], color, 1.6, "dashed"), "FNR")
    plot.add("fpr", Line(*lines["fpr"], "muted", 2.4), "FPR")
    plot.add("tpr", Line(*lines["tpr"], color, 2.4), "TPR")
    if (cut := cut_at(plot, analysis)) is not None:
        _add_line(plot, cut, (y.low, y.high))
        # Tied scores make a step at the threshold itself, so the line alone would not tell.
        rates = [analysis.operating_point.tpr, analysis.operating_point.fpr]
        plot.add("operating point", Points([cut, cut], rates, (color, "muted"), size=9))
    _add_mouse(plot, axis, analysis)
    return plot


@cached(1)
def _rate_lines(
    curve: RankedCurve, axis: ScoreAxis, prior: float | None, /
) -> dict[str, tuple[Floats, Floats]]:
    u = np.linspace(0, 1, 2 * CELLS)
    path = curve.path(axis.cuts(axis.from_unit(u)))
    precision = precision_of(path.fpr, path.tpr, 1, 1, prior or curve.prevalence)
    rates = {"tpr": path.tpr, "fpr": path.fpr, "fnr": 1 - path.tpr, "precision": precision}
    lines = {name: simplified(u[rate == rate], rate[rate == rate]) for name, rate in rates.items()}
    return {name: (axis.from_unit(u), rate) for name, (u, rate) in lines.items()}
