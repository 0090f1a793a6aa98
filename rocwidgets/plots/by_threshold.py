"""The views that have the score on their x axis: distributions, and rates against threshold."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import OperatingPoint, precision_of
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Area, Axis, Line, Plot, Points, Range, Text, Traits, rate_axis
from rocwidgets.plots.mouse import describe_point
from rocwidgets.plots.references import shade_undecided
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.score_axis import ScoreAxis, class_shares, grades, score_axis
from rocwidgets.plots.spaces import CELLS
from rocwidgets.plots.style import color_of
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import count_text, percent, shortened

# Shares of the x axis that keep clear of the frame.
_INSIDE = 0.004, 0.996
# Shares of the x axis at which the counts of the outcomes stand.
_LEFT_COUNTS = 0.17
_RIGHT_COUNTS = 0.83
_FEWEST_BARS = 12
_MOST_BARS = 70


def cut_at(plot: Plot, scene: Scene) -> float | None:
    """Return where the threshold stands on the x axis, or None if it is not shown."""
    point = _shown_point(scene)
    return None if point is None else _position(plot.x, point)


def _shown_point(scene: Scene) -> OperatingPoint | None:
    return scene.operating_point if scene.show_operating_point else None


def _threshold_of(point: OperatingPoint) -> float:
    """Return a point's threshold, with an infinite one for the NaN that flags nothing."""
    if not np.isnan(point.threshold):
        return point.threshold
    return -np.inf if point.direction == "lower" else np.inf


def _position(axis: Axis, point: OperatingPoint) -> float:
    threshold = _threshold_of(point)
    position = axis.place(threshold) if isinstance(axis, ScoreAxis) else threshold
    return float(np.clip(position, *axis.from_unit(_INSIDE)))


def _add_threshold_line(plot: Plot, point: OperatingPoint, heights: Range) -> None:
    x = _position(plot.x, point)
    plot.add("threshold", Line([x, x], heights, "ink", 2), "threshold")


def _add_mouse(plot: Plot, axis: ScoreAxis, scene: Scene) -> None:
    curve = scene.case.curve

    def threshold_at(position: float) -> float:
        return curve.stricter(float(axis.cuts(position)), ties=True)

    def tooltip_at(position: float) -> list[str]:
        return describe_point(scene, curve.point(threshold_at(position), scene.costs))

    def traits_at(position: float) -> Traits:
        return {"threshold": threshold_at(position)}

    plot.follow_mouse_along_x(tooltip_at, traits_at)


def _add_scope(plot: Plot, scene: Scene) -> None:
    plot.scope = scope_words(scene, across="nothing", uses_prior=True)
    if plot.scope:
        plot.note(plot.scope)


def _empty_plot(reason: str, title: str, x_label: str, y: Axis) -> Plot:
    plot = Plot(title, Axis(x_label, 0, 1, ()), y)
    plot.say(reason)
    return plot


def scores_plot(scene: Scene, answers: Answers, linear: Axis | None = None) -> Plot:
    """Draw the positives' scores above a line and the negatives' below, cut into four outcomes.

    A `linear` axis stands in for the one that suits the scores.
    """
    title = "Score distributions"
    y = Axis("Share of each class", -1, 1, ((0, ""),))
    if reason := why_no_curve(scene):
        return _empty_plot(reason, title, "Score", y)
    curve = scene.case.curve
    axis = ScoreAxis(**asdict(linear)) if linear else score_axis(curve, "Score")
    axis = replace(axis, grid=False)
    bars = _histogram(curve, axis)
    # Steps of a quarter keep the axis still while the scores change a little.
    top = np.ceil(4 * bars.above.max()) / 4
    bottom = np.floor(4 * bars.below.min()) / 4
    room = 0.11 * (top - bottom)
    plot = Plot(title, axis, replace(y, low=bottom - room, high=top + room))

    other = curve.origin.other
    negative_class = "all other classes" if other is None else f"class {shortened(other)}"
    positive_class = f"class {shortened(scene.target)}"
    color = color_of(scene.active_series)
    plot.add("positives", Area(bars.x, bars.above, color, 0.9), positive_class)
    plot.add("negatives", Area(bars.x, bars.below, "muted", 0.9), negative_class)
    point = _shown_point(scene)
    if point is not None:
        # A veil over what is passed shades the outcomes without sending the bars again.
        plot.add("passed", Area(*_veil(bars, point, bottom, top), "paper", 0.62))
        plot.add("outcomes", _outcome_counts(point, axis, top + room / 2, bottom - room / 2))
        plot.note("strong: flagged; faint: passed")
    if scene.show_zones and scene.zones:
        ends = [_position(axis, scene.zones.rule_out), _position(axis, scene.zones.rule_in)]
        shade_undecided(plot, scene.zones, ends, [bottom, top])
    if point is not None:
        _add_threshold_line(plot, point, (bottom, top))
    _add_mouse(plot, axis, scene)
    _add_scope(plot, scene)
    return plot


def _outcome_counts(point: OperatingPoint, axis: Axis, above: float, below: float) -> Text:
    left, right = axis.from_unit([_LEFT_COUNTS, _RIGHT_COUNTS]).tolist()
    flagged, passed = (left, right) if point.direction == "lower" else (right, left)
    counts = {"tp": point.tp, "fn": point.fn, "fp": point.fp, "tn": point.tn}
    texts = tuple(f"{MEASURES[key].label} {count_text(count)}" for key, count in counts.items())
    return Text([flagged, passed, flagged, passed], [above, above, below, below], texts, ("ink",))


@dataclass(frozen=True, eq=False)
class _ScoreHistogram:
    """Both classes' bars. Scores beyond the axis fall into the outer ones."""

    # The positions of all edges, and the scores at the inner ones.
    edges: Floats
    cuts: Floats
    # The positives' share in each bar, and in a second row the negatives'.
    shares: Floats
    # The outlines, where the tallest bar is 1. The negatives hang below the line.
    x: Floats
    above: Floats
    below: Floats


@cached(1)
def _histogram(curve: RankedCurve, axis: ScoreAxis, /) -> _ScoreHistogram:
    edges = _bar_edges(curve, axis)
    cuts = axis.cuts(edges[1:-1])
    shares = np.array(class_shares(curve, cuts))
    positives, negatives = (np.pad(row.repeat(2), 1) / shares.max() for row in shares)
    return _ScoreHistogram(edges, cuts, shares, edges.repeat(2), positives, -negatives)


def _bar_edges(curve: RankedCurve, axis: ScoreAxis) -> Floats:
    """Return the edges of a bar for each grade, with gaps between, or else of equal bars."""
    low, high = axis.from_unit(_INSIDE)
    scores = grades(curve)
    if scores is not None:
        sides = np.ravel(scores[:, None] + np.diff(scores).min() * np.array([-0.4, 0.4]))
        if low < sides[0] and sides[-1] < high:
            return np.array([low, *sides, high])
    bars = int(np.clip(2.5 * curve.size ** (1 / 3), _FEWEST_BARS, _MOST_BARS))
    return np.linspace(low, high, bars + 1)


def _veil(
    bars: _ScoreHistogram, point: OperatingPoint, bottom: float, top: float
) -> tuple[list[float], list[float]]:
    """Return a polygon over the rows that are passed.

    Rows may lie anywhere in the bar that the threshold cuts, so that bar is parted by their count.
    """
    if point.direction == "lower":
        cut_bar = int(bars.cuts.searchsorted(_threshold_of(point), "left"))
        end, passed_side, flagged_side = bars.edges[[-1, cut_bar + 1, cut_bar]]
        wholly_flagged = bars.shares[:, :cut_bar]
    else:
        cut_bar = int(bars.cuts.searchsorted(_threshold_of(point), "right"))
        end, passed_side, flagged_side = bars.edges[[0, cut_bar, cut_bar + 1]]
        wholly_flagged = bars.shares[:, cut_bar + 1 :]
    flagged_in_cut_bar = np.nan_to_num([point.tpr, point.fpr]) - wholly_flagged.sum(axis=1)
    above, below = flagged_in_cut_bar.clip(min=0) / bars.shares.max()
    x = [end, flagged_side, flagged_side, passed_side, passed_side, flagged_side, flagged_side, end]
    return x, [top, top, above, above, -below, -below, bottom, bottom]


def rates_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw how the rates of the active classifier change with the threshold."""
    title = "Rates against threshold"
    y = rate_axis("Rate", (0, 1), horizontal=False)
    if reason := why_no_curve(scene):
        return _empty_plot(reason, title, "Threshold", y)
    curve = scene.case.curve
    color = color_of(scene.active_series)
    axis = score_axis(curve, "Threshold")
    plot = Plot(title, axis, y)
    lines = _rate_lines(curve, axis, scene.prior)
    precision = MEASURES["precision"].noun
    if scene.prior is not None:
        precision += f" at prior {percent(scene.prior)}"
    plot.add("precision", Line(*lines["precision"], "ink", 1.6, "dotted"), precision)
    plot.add("fnr", Line(*lines["fnr"], color, 1.6, "dashed"), MEASURES["fnr"].abbreviation)
    plot.add("fpr", Line(*lines["fpr"], "muted", 2.4), MEASURES["fpr"].abbreviation)
    plot.add("tpr", Line(*lines["tpr"], color, 2.4), MEASURES["tpr"].abbreviation)
    point = _shown_point(scene)
    if point is not None:
        _add_threshold_line(plot, point, (y.low, y.high))
        # Tied scores make a step at the threshold itself, so the line alone would not tell.
        x = _position(axis, point)
        marks = Points([x, x], [point.tpr, point.fpr], (color, "muted"), size=9)
        plot.add("operating point", marks)
    _add_mouse(plot, axis, scene)
    _add_scope(plot, scene)
    return plot


@cached(1)
def _rate_lines(
    curve: RankedCurve, axis: ScoreAxis, prior: float | None, /
) -> dict[str, tuple[Floats, Floats]]:
    shares = np.linspace(0, 1, 2 * CELLS)
    path = curve.path(axis.cuts(axis.from_unit(shares)))
    precision = precision_of(path.fpr, path.tpr, 1, 1, prior or curve.prevalence)
    all_rates = {"tpr": path.tpr, "fpr": path.fpr, "fnr": 1 - path.tpr, "precision": precision}
    lines = {}
    for name, rates in all_rates.items():
        defined = ~np.isnan(rates)
        u, y = simplified(shares[defined], rates[defined])
        lines[name] = axis.from_unit(u), y
    return lines
