"""The overlays that bear on the choice of a classifier and a threshold, in any space."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, UnreachableLimit
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import Evaluation
from rocwidgets.plots.curves import Drawing, drawing, mean_path
from rocwidgets.plots.geometry import drawn
from rocwidgets.plots.labels import Box, crowding, label_boxes, labels_beside, marker_boxes
from rocwidgets.plots.layers import Line, Plot, Points, Text
from rocwidgets.plots.spaces import Space, in_sight, within_axes
from rocwidgets.plots.style import CROWD, color_of
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import shortened

# More labels would fill the plot, so then only the chosen threshold has one.
_MOST_LABELS = 24


def convex_curves(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the convex hull of each curve."""
    if scene.show_convex_curves and scene.selected:
        for series in scene.shown:
            plot.add(f"convex/{series.name}", _convex_curve(series, space))
        plot.key.append((Line([], [], "muted", 1), "convex curves"))


@cached(2)
def _convex_curve(series: Series, space: Space, /) -> Line:
    x, y = drawn([track.convex for track in series.tracks.values()], space.of(series))
    return Line(x, y, color_of(series), 1, opacity=0.85)


@cached(6)
def hull_drawing(all_series: SeriesSet, shown: tuple[Series, ...], space: Space, /) -> Drawing:
    """Return the drawing of the convex hull over the series that are `shown`."""
    joint = all_series.hull(shown)
    return Drawing.of([Path(joint.fpr, joint.tpr)], space)


def hull(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the convex hull, which is the best that the selected classifiers can do together."""
    if scene.show_hull and scene.shown and not scene.across_cohorts:
        line = hull_drawing(scene.series, scene.shown, space)
        plot.add("hull", Line(line.x, line.y, "ink", 7, opacity=0.22), "convex hull")


def draws_equal_cost(scene: Scene) -> bool:
    """Return whether the line of equal cost is drawn, by default where costs choose."""
    if scene.show_performance_line is not None:
        return scene.show_performance_line
    chosen_here = scene.active is not None and scene.case == scene.tuning_case
    chosen_by_cost = scene.threshold is None and isinstance(scene.chosen_rule, LowestCost)
    return chosen_here and chosen_by_cost


def performance_line(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the line of all the rates that cost as much as the cheapest point that is drawn."""
    if scene.shown and draws_equal_cost(scene) and not scene.across_cohorts:
        line, meaning = _equal_cost(scene.series, scene.shown, scene.costs, space)
        plot.add("performance line", line, meaning)


@cached(4)
def _equal_cost(
    all_series: SeriesSet, shown: tuple[Series, ...], costs: Costs, space: Space, /
) -> tuple[Line, str | None]:
    """Return the line of equal cost, and its words for the key if it can be seen."""
    prevalence = shown[0].curve.prevalence
    cheapest = all_series.hull(shown).cheapest(costs, prevalence)
    per_fpr, per_fnr = costs.per_rate(prevalence)
    cost = costs.expected(cheapest.fpr, 1 - cheapest.tpr, prevalence)
    # No hull costs more than a trivial rule, so the line meets the left and the top edge.
    ends = Path(np.array([0, min(1, cost / per_fpr)]), np.array([max(0, 1 - cost / per_fnr), 1]))
    segment = Drawing.of([ends], space)
    line = Line(segment.x, segment.y, "ink", 1, opacity=0.7)
    if not cost or not segment.visible:
        return line, None
    is_trivial = cheapest.fpr == cheapest.tpr
    if len(shown) == 1 or is_trivial:
        return line, "equal cost"
    return line, f"equal cost, touching {shortened(cheapest.classifier)}"


def markers(
    space: Space, rates: Mapping[Series, Path | OperatingPoint], marker: str, size: float = 8
) -> Points:
    """Return a mark in each series' colour at its rates, where those are in sight."""
    return _markers_in_sight(space, rates, marker, size)[0]


def _markers_in_sight(
    space: Space, rates: Mapping[Series, Path | OperatingPoint], marker: str, size: float
) -> tuple[Points, list[Series]]:
    """Return `markers`, and the series that have one."""
    fpr, tpr = np.reshape([(point.fpr, point.tpr) for point in rates.values()], (-1, 2)).T
    u, v = space.to_unit(fpr, tpr)
    for index, series in enumerate(rates):
        # A cohort's precision is at its own prevalence.
        if series.among_cohorts and space.of(series) is not space:
            u[index], v[index] = space.of(series).to_unit(fpr[index], tpr[index])
    visible = in_sight(u, v)
    marked = list(compress(rates, visible))
    x, y = space.from_unit(u[visible], v[visible])
    return Points(x, y, tuple(map(color_of, marked)), marker, size), marked


def thresholds(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark the table's points, and write their thresholds beside them and the operating point."""
    has_dot = scene.show_operating_point and scene.shown and scene.active_series in scene.shown
    dot = scene.operating_point if has_dot else None
    others = list(scene.shown) if scene.show_best else []
    if dot and others:
        others.remove(scene.active_series)
    decisions = tuple((series, scene.decision(series.case.classifier)) for series in others)
    taken: list[Box] = []
    if others and scene.across_cohorts:
        marks = markers(space, _points(decisions), "circle", 9 if len(others) < CROWD else 6)
        plot.add("best", marks, "the same threshold in other cohorts" if marks.colors else None)
        taken = marker_boxes(*space.shares(marks.x, marks.y))
    elif others:
        # These labels keep clear of the rule's point, and so stay still while the dot is dragged.
        rule_point = scene.rule_points.get(scene.classifier) if dot else None
        labelled = _labelled_marks(scene.series, scene.shown, decisions, rule_point, space)
        if scene.show_best_labels:
            plot.add("best leaders", labelled.leaders)
            plot.add("best labels", labelled.labels)
        meaning = "others' thresholds" if dot else "thresholds"
        plot.add("best", labelled.marks, meaning if labelled.marks.colors else None)
        taken = labelled.boxes
    if dot and scene.show_best_labels:
        _label_dot(plot, scene, space, dot, taken)


def _label_dot(
    plot: Plot, scene: Scene, space: Space, dot: OperatingPoint, taken: list[Box]
) -> None:
    u, v = within_axes(*space.to_unit([dot.fpr], [dot.tpr]))
    texts = [scene.decision().threshold_words]
    colors = [color_of(scene.active_series)]
    curves = crowding_of(scene.series, scene.shown, space)
    leader, label = labels_beside(space, u, v, texts, colors, curves, taken)
    if not label.text:  # It is labelled even where it must cover another label.
        leader, label = labels_beside(space, u, v, texts, colors, curves)
    plot.add("leader", leader)
    plot.add("label", label)


class _LabelledMarks(NamedTuple):
    """Marks, their labels with leader lines, and the room that both take."""

    marks: Points
    leaders: Line
    labels: Text
    boxes: list[Box]


@cached(4)
def _labelled_marks(
    all_series: SeriesSet,
    shown: tuple[Series, ...],
    decisions: tuple[tuple[Series, Decision], ...],
    keep_clear_of: OperatingPoint | None,
    space: Space,
    /,
) -> _LabelledMarks:
    marks, marked = _markers_in_sight(space, _points(decisions), "diamond", 10)
    count = len(marked) if len(marked) <= _MOST_LABELS else 0
    u, v = (shares[:count] for shares in space.shares(marks.x, marks.y))
    decision_of = dict(decisions)
    texts = [decision_of[series].threshold_words for series in marked[:count]]
    avoid = []
    if keep_clear_of:
        avoid = marker_boxes(*space.to_unit([keep_clear_of.fpr], [keep_clear_of.tpr]))
    curves = crowding_of(all_series, shown, space)
    leaders, labels = labels_beside(space, u, v, texts, marks.colors, curves, avoid)
    boxes = marker_boxes(u, v) + label_boxes(*space.shares(labels.x, labels.y), labels.text)
    return _LabelledMarks(marks, leaders, labels, boxes)


def _points(decisions: Iterable[tuple[Series, Decision]]) -> dict[Series, OperatingPoint]:
    points = {series: decision.point_on(series.case) for series, decision in decisions}
    return {series: point for series, point in points.items() if point}


@cached(6)
def crowding_of(all_series: SeriesSet, shown: tuple[Series, ...], space: Space, /) -> Floats:
    """Return the `crowding` of the curves that are `shown`. It is cached on `all_series`."""
    all_handles = [drawing(series, space).handles for series in shown]
    x = np.concatenate([handles.x for handles in all_handles])
    y = np.concatenate([handles.y for handles in all_handles])
    return crowding(*space.shares(x, y))


def own_best(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark where the rule would cut each series on the rows of its own cohort."""
    if scene.show_own_best and scene.cohorts:
        points = {}
        for series in scene.shown:
            with suppress(UnreachableLimit):
                points[series] = Evaluation(series.case, scene.chosen_rule).point
        plot.add("own best", markers(space, points, "diamond", 10), "each cohort's own choice")


def default_thresholds(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark where each classifier's own `predict` would cut."""
    if not scene.show_default_threshold or not scene.selected:
        return
    defaults = {}
    for series in scene.shown:
        default = 0.0 if scene.likelihood_ratios else series.curve.origin.default_threshold
        if default is not None:
            defaults[series] = default
    if not defaults:
        plot.note("these scores have no default threshold")
        return
    rates = {series: _rates_at(series, default) for series, default in defaults.items()}
    values = " or ".join(f"{default:g}" for default in dict.fromkeys(defaults.values()))
    plot.add("default", markers(space, rates, "triangle-up"), f"default threshold {values}")


@cached(1)
def _rates_at(series: Series, threshold: float, /) -> Path:
    return series.averaging.rates_at(series.case, threshold)


def equal_errors(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark where each curve's false positive rate equals its false negative rate."""
    if not scene.show_eer or not scene.selected or scene.across_cohorts:
        return
    rates = {series: _equal_error(series, space) for series in scene.shown}
    marks = markers(space, rates, "square")
    if scene.averaging.merged:
        meaning = "equal error"
    elif scene.averaging.is_mean:
        meaning = "equal error of the mean curve"
    else:
        meaning = "equal error of merged rows"
    plot.add("eer", marks, meaning if marks.colors else None)


@cached(1)
def _equal_error(series: Series, space: Space, /) -> Path:
    if series.averaging.is_mean:
        path = mean_path(series, space)
    else:
        path = series.curve.equal_error_segment
    rate = np.interp([1], path.fpr + path.tpr, path.fpr)
    return Path(rate, 1 - rate)


def point_marker(x: ArrayLike, y: ArrayLike, color: str, *, off_axes: bool = False) -> Points:
    """Return the dot of the operating point, as it looks in every view."""
    return Points(x, y, (color,), "circle", 13, "ink", off_axes)


def operating_point(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the dot of the chosen threshold. Beyond the axes it stands, hollow, at their edge."""
    point = scene.operating_point
    if point is None or not scene.show_operating_point or scene.case.lacks:
        return
    u, v = space.to_unit([point.fpr], [point.tpr])
    off_axes = not in_sight(u, v)[0]
    x, y = space.from_unit(*within_axes(u, v))
    meaning = "threshold"
    if off_axes:
        meaning += " off the axes"
    elif not scene.averaging.merged:
        meaning += " on merged rows"
    marker = point_marker(x, y, color_of(scene.active_series), off_axes=off_axes)
    plot.add("operating point", marker, meaning)
