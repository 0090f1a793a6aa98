"""The views that have the score on their x axis: distributions, and rates against threshold."""

from dataclasses import asdict, replace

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
from rocwidgets.plots.score_axis import INSIDE, ScoreAxis, score_axis
from rocwidgets.plots.score_bars import ScoreBars, beside_bars, score_bars
from rocwidgets.plots.spaces import CELLS
from rocwidgets.plots.style import color_of
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import count_text, percent, shortened

# Shares of the x axis at which the counts of the outcomes stand.
_LEFT_COUNTS = 0.17
_RIGHT_COUNTS = 0.83


def cut_at(plot: Plot, scene: Scene) -> float | None:
    """Return where the threshold stands on the x axis, or None if it is not shown."""
    point = _shown_point(scene)
    return None if point is None else _position(plot.x, _threshold_of(point))


def _shown_point(scene: Scene) -> OperatingPoint | None:
    return scene.operating_point if scene.show_operating_point else None


def _threshold_of(point: OperatingPoint) -> float:
    """Return a point's threshold, with an infinite one for the NaN that flags nothing."""
    if not np.isnan(point.threshold):
        return point.threshold
    return -np.inf if point.direction == "lower" else np.inf


def _position(axis: Axis, threshold: float) -> float:
    position = axis.place(threshold) if isinstance(axis, ScoreAxis) else threshold
    return float(np.clip(position, *axis.from_unit(INSIDE)))


def _add_threshold_line(plot: Plot, x: float, heights: Range) -> None:
    hint = "The score from which a row is flagged. Click or drag to move it."
    plot.add("threshold", Line([x, x], heights, "ink", 2), "threshold", hint)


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
    # A control or a caption names the class, and a saved figure has its whole scope as a title.
    if words := scope_words(scene, across="classes", uses_prior=True):
        plot.explain(None, words, "What this figure is counted on", glossary=True)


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
    bars = score_bars(curve, axis)
    # Steps of a quarter keep the axis still while the scores change a little.
    top = np.ceil(4 * bars.above.max()) / 4
    bottom = np.floor(4 * bars.below.min()) / 4
    room = 0.11 * (top - bottom)
    plot = Plot(title, axis, replace(y, low=bottom - room, high=top + room))

    other = curve.origin.other
    negative_class = "all other classes" if other is None else f"class {shortened(other)}"
    positive_class = f"class {shortened(scene.target)}"
    if follow_up := scene.source.outline.follow_up:
        positive_class = follow_up.event_by(scene.target)
        negative_class = "no event by then"
    color = color_of(scene.active_series)
    positives = Area(bars.x, bars.above, color, 0.9)
    negatives = Area(bars.x, bars.below, "muted", 0.9)
    plot.add("positives", positives, positive_class, "The positives' scores, above the line")
    plot.add("negatives", negatives, negative_class, "The negatives' scores, below the line")

    def position_of(point: OperatingPoint) -> float:
        return _position(axis, beside_bars(curve, axis, _threshold_of(point)))

    point = _shown_point(scene)
    if point is not None:
        # A veil over what is not flagged shades the outcomes without sending the bars again.
        plot.add("passed", Area(*_veil(bars, point, bottom, top), "paper", 0.62))
        plot.add("outcomes", _outcome_counts(point, axis, top + room / 2, bottom - room / 2))
        faint = Area([], [], "muted", 0.15)
        plot.explain(faint, "not flagged", "The rows in faint bars are not flagged")
    if scene.show_zones and scene.zones:
        ends = [position_of(scene.zones.rule_out), position_of(scene.zones.rule_in)]
        shade_undecided(plot, scene.zones, ends, [bottom, top])
    if point is not None:
        _add_threshold_line(plot, position_of(point), (bottom, top))
    _add_mouse(plot, axis, scene)
    _add_scope(plot, scene)
    return plot


def _outcome_counts(point: OperatingPoint, axis: Axis, above: float, below: float) -> Text:
    left, right = axis.from_unit([_LEFT_COUNTS, _RIGHT_COUNTS]).tolist()
    flagged, passed = (left, right) if point.direction == "lower" else (right, left)
    counts = {"tp": point.tp, "fn": point.fn, "fp": point.fp, "tn": point.tn}
    texts = tuple(f"{MEASURES[key].label} {count_text(count)}" for key, count in counts.items())
    return Text([flagged, passed, flagged, passed], [above, above, below, below], texts, ("ink",))


def _veil(
    bars: ScoreBars, point: OperatingPoint, bottom: float, top: float
) -> tuple[list[float], list[float]]:
    """Return a polygon over the rows that are not flagged.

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
    above, below = flagged_in_cut_bar.clip(min=0) * bars.full_heights[cut_bar]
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
    styles = {
        "precision": ("ink", 1.6, "dotted"),
        "fnr": (color, 1.6, "dashed"),
        "fpr": ("muted", 2.4, "solid"),
        "tpr": (color, 2.4, "solid"),
    }
    for key, (ink, width, dash) in styles.items():
        measure = MEASURES[key]
        meaning = measure.noun
        if measure.follows_prior and scene.prior is not None:
            meaning += f" at prevalence {percent(scene.prior)}"
        plot.add(key, Line(*lines[key], ink, width, dash), meaning, measure.help)
    point = _shown_point(scene)
    if point is not None:
        x = _position(axis, _threshold_of(point))
        _add_threshold_line(plot, x, (y.low, y.high))
        # Tied scores make a step at the threshold itself, so the line alone would not tell.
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
