"""The overlays that bear on the choice of a classifier and a threshold, in any space."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.limited import Limited
from rocwidgets.core.rules.mixing import Vertex
from rocwidgets.core.rules.registry import LowestCost, UnreachableLimit
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.plots.captions import cut_words
from rocwidgets.plots.curves import Drawing, crowding_of, mean_path
from rocwidgets.plots.geometry import drawn
from rocwidgets.plots.labels import (
    Label,
    Obstacles,
    add_labels,
    label_texts,
    labels_beside,
    leader_lines,
    marks_of,
    rule_place,
)
from rocwidgets.plots.layers import Line, Place, Plot, Points
from rocwidgets.plots.marked import marked_labels
from rocwidgets.plots.spaces import Space, in_sight, within_axes
from rocwidgets.plots.style import color_of, is_faint
from rocwidgets.support.caching import cached

# More labels would bury the curves, so then only the active threshold has one.
_MOST_LABELS = 9

_Decisions = tuple[tuple[Series, Decision], ...]


def convex_curves(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the convex hull of each curve."""
    if scene.show_convex_curves and scene.selected:
        for series in scene.shown:
            plot.add(f"convex/{series.name}", _convex_curve(series, space))
        hint = "The best that each classifier can do by mixing two of its thresholds"
        plot.explain(Line([], [], "muted", 1), "convex curves", hint)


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
    if scene.show_hull and scene.shown and scene.across_classifiers:
        line = hull_drawing(scene.series, scene.shown, space)
        hint = "The best that the curves can do together, by mixing their thresholds"
        plot.add("hull", Line(line.x, line.y, "ink", 7, opacity=0.22), "convex hull", hint)


def draws_equal_cost(scene: Scene) -> bool:
    """Return whether the line of equal cost is drawn, by default where costs choose."""
    if scene.show_performance_line is not None:
        return scene.show_performance_line
    chosen_here = scene.active is not None and scene.case == scene.tuning_case
    chosen_by_cost = scene.threshold is None and isinstance(scene.chosen_rule, LowestCost)
    return chosen_here and chosen_by_cost


def performance_line(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the line of all the rates that cost as much as the cheapest point that is drawn."""
    if not scene.shown or not draws_equal_cost(scene) or not scene.across_classifiers:
        return
    line, cheapest = _equal_cost(scene.series, scene.shown, scene.costs, space)
    hint = "All points on this line cost the same, and no point of a curve costs less"
    is_trivial = cheapest.fpr == cheapest.tpr
    if len(scene.shown) > 1 and not is_trivial:
        hint += f". It touches {cheapest.classifier}"
    is_perfect = (cheapest.fpr, cheapest.tpr) == (0, 1)
    meaning = "equal cost" if line.visible and not is_perfect else None
    plot.add("performance line", Line(line.x, line.y, "ink", 1, opacity=0.7), meaning, hint)


@cached(4)
def _equal_cost(
    all_series: SeriesSet, shown: tuple[Series, ...], costs: Costs, space: Space, /
) -> tuple[Drawing, Vertex]:
    """Return the line of equal cost, and the corner of the hull that it touches."""
    prevalence = shown[0].curve.prevalence
    cheapest = all_series.hull(shown).cheapest(costs, prevalence)
    per_fpr, per_fnr = costs.per_rate(prevalence)
    cost = costs.expected(cheapest.fpr, 1 - cheapest.tpr, prevalence)
    # No hull costs more than a trivial rule, so the line meets the left and the top edge.
    ends = Path(np.array([0, min(1, cost / per_fpr)]), np.array([max(0, 1 - cost / per_fnr), 1]))
    return Drawing.of([ends], space), cheapest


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
        # The precision of a cohort or a class is at its own prevalence.
        if not series.among_classifiers and space.of(series) is not space:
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
    decisions = tuple((series, scene.decision_of(series)) for series in others)
    labels = marked_labels(scene, space)
    if others and not scene.across_classifiers:
        _mark_with_dots(plot, scene, space, decisions)
    elif others:
        labels += _mark_classifiers(plot, scene, space, decisions, beside_dot=dot is not None)
    if dot and scene.show_best_labels:
        _label_dot(plot, scene, space, dot, labels)


def _explain_thresholds(plot: Plot, scene: Scene, marks: Points, words: str, hint: str) -> None:
    """Add marks of thresholds to the key, and say so if they need not lie on what is drawn."""
    if not marks.colors:
        return
    # Where there is a dot, its entry says it for all marks.
    has_dot = scene.show_operating_point and scene.operating_point is not None
    is_said_at_dot = has_dot and marks is not plot.layers.get("operating point")
    if scene.averaging.merged or is_said_at_dot:
        # Elsewhere a saved figure has the value of a threshold beside its mark.
        is_unlabelled = scene.across_classes and not has_dot
        plot.explain(marks, words, hint, glossary=not marks.off_axes and not is_unlabelled)
    else:
        hint = "Counted on all folds' rows together, as in the table, so it may lie off the curve"
        plot.explain(marks, f"{words}, on merged rows", hint)


def _mark_with_dots(plot: Plot, scene: Scene, space: Space, decisions: _Decisions) -> None:
    """Add a dot at the threshold of each of the other cohorts or classes."""
    marks = markers(space, _points(decisions), "circle", 9)
    if any(is_faint(scene, series) for series, _ in decisions):
        marks = replace(marks, size=6, opacity=0.5)
    plot.add("best", marks)
    if scene.across_cohorts:
        words = "same in other cohorts"
        hint = "What the same threshold does in each of the other cohorts"
    else:
        words = f"each {scene.target_noun}'s threshold"
        by_rule = not any(decision.by_hand for _, decision in decisions)
        if by_rule and not scene.show_operating_point:  # Nothing else then says what chose them.
            rule = scene.chosen_rule
            words += f" ({rule.in_words if isinstance(rule, Limited) else rule.label})"
        hint = f"Each {scene.target_noun} has its own threshold. Click one to pick it, or drag it"
    _explain_thresholds(plot, scene, marks, words, hint)


def _mark_classifiers(
    plot: Plot, scene: Scene, space: Space, decisions: _Decisions, *, beside_dot: bool
) -> tuple[Label, ...]:
    """Add a diamond at each of these thresholds, and return the labels that they got."""
    obstacles = marks_of(plot, space).with_labels(marked_labels(scene, space))
    dot_place = rule_place(scene, space) if beside_dot else None
    marks, labels = _labelled_marks(
        scene.series, scene.shown, decisions, obstacles, dot_place, space
    )
    if scene.show_best_labels:
        add_labels(plot, "best", space, labels)
    plot.add("best", marks)
    words = "other classifiers" if beside_dot else "thresholds"
    hint = "Each classifier's own threshold. Click one to make its classifier active"
    _explain_thresholds(plot, scene, marks, words, hint)
    return labels


def _label_dot(
    plot: Plot, scene: Scene, space: Space, dot: OperatingPoint, others: tuple[Label, ...]
) -> None:
    x, y = space.from_unit(*within_axes(*space.to_unit([dot.fpr], [dot.tpr])))
    marker = point_marker(x, y, color_of(scene.active_series))
    texts = [cut_words(scene.decision())]
    curves = crowding_of(scene.series, scene.shown, space)
    obstacles = marks_of(plot, space).with_labels(others)
    labels = labels_beside(space, marker, texts, curves, obstacles)
    if not labels:  # It is labelled even where it must cover another label.
        labels = labels_beside(space, marker, texts, curves, Obstacles())
    plot.add("leader", leader_lines(space, labels))
    plot.add("label", label_texts(space, labels, labels[0].align if labels else "start"))


@cached(4)
def _labelled_marks(
    all_series: SeriesSet,
    shown: tuple[Series, ...],
    decisions: _Decisions,
    obstacles: Obstacles,
    dot_place: Place | None,
    space: Space,
    /,
) -> tuple[Points, tuple[Label, ...]]:
    marks, marked = _markers_in_sight(space, _points(decisions), "diamond", 10)
    if len(marked) > _MOST_LABELS:
        return marks, ()
    decision_of = dict(decisions)
    texts = [cut_words(decision_of[series]) for series in marked]
    curves = crowding_of(all_series, shown, space)
    return marks, labels_beside(space, marks, texts, curves, obstacles, dot_place)


def _points(decisions: Iterable[tuple[Series, Decision]]) -> dict[Series, OperatingPoint]:
    points = {series: decision.point_on(series.case) for series, decision in decisions}
    return {series: point for series, point in points.items() if point}


def own_best(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark where the rule would cut each series on the rows of its own cohort."""
    if scene.show_own_best and scene.cohorts:
        points = {}
        for series in scene.shown:
            with suppress(UnreachableLimit):
                points[series] = Evaluation(series.case, scene.rule_of(series.case.target)).point
        hint = "Where the rule would put the threshold on that cohort's rows alone"
        plot.add("own best", markers(space, points, "cross", 10), "cohort's own choice", hint)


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
        plot.note("no default threshold", "Only probabilities, margins and LLRs have one")
        return
    rates = {series: _rates_at(series, default) for series, default in defaults.items()}
    values = " or ".join(f"{default:g}" for default in dict.fromkeys(defaults.values()))
    marks = markers(space, rates, "triangle-down")
    hint = "Where the classifier's own predictions cut its scores"
    plot.add("default", marks, f"default threshold {values}", hint)


@cached(1)
def _rates_at(series: Series, threshold: float, /) -> Path:
    return series.averaging.rates_at(series.case, threshold)


def equal_errors(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Mark where each curve's false positive rate equals its false negative rate."""
    if not scene.show_eer or not scene.selected or not scene.across_classifiers:
        return
    rates = {series: _equal_error(series, space) for series in scene.shown}
    marks = markers(space, rates, "square")
    if scene.averaging.merged:
        meaning = "equal error"
    elif scene.averaging.is_mean:
        meaning = "equal error of the mean curve"
    else:
        meaning = "equal error of merged rows"
    plot.add("eer", marks, meaning if marks.colors else None, MEASURES["eer"].help)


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
    marker = point_marker(x, y, color_of(scene.active_series), off_axes=off_axes)
    plot.add("operating point", marker)
    if off_axes:
        hint = "The point lies beyond this edge. On DET, a rate of 0% or 100% always does"
        _explain_thresholds(plot, scene, marker, "threshold off the axes", hint)
    else:
        hint = "Where the threshold cuts the curve. Drag it, or click a curve"
        _explain_thresholds(plot, scene, marker, "threshold", hint)
