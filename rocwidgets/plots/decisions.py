"""The overlays that bear on the choice of a classifier and a threshold, in any space."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.scene import Scene, Series
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, UnreachableLimit
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import Evaluation
from rocwidgets.plots.curves import CROWD, Drawing, drawing, mean_path
from rocwidgets.plots.geometry import drawn
from rocwidgets.plots.labels import Box, beside, boxes, crowding
from rocwidgets.plots.layers import Line, Plot, Points, Text
from rocwidgets.plots.spaces import Space, in_sight
from rocwidgets.plots.style import color_of
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import shortened

# More labels would fill the plot, so then only the chosen threshold has one.
_MOST_LABELS = 24


def convex_curves(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The convex hull of each curve."""
    if analysis.show_convex_curves and analysis.selected:
        for series in analysis.shown():
            plot.add(f"convex/{series.name}", _convex_curve(series, space))
        plot.key.append((Line([], [], "muted", 1), "convex curves"))


@cached(2)
def _convex_curve(series: Series, space: Space, /) -> Line:
    line = drawn([track.convex for track in series.tracks.values()], space.of(series))
    return Line(*line, color_of(series), 1, opacity=0.85)


@cached(6)
def hull_drawing(scene: Scene, shown: tuple[Series, ...], space: Space, /) -> Drawing:
    """The hull over these series."""
    joint = scene.hull(shown)
    return Drawing.of([Path(joint.fpr, joint.tpr)], space)


def hull(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The best that the selected classifiers can do together."""
    if analysis.show_hull and analysis.shown() and not analysis.across_cohorts:
        line = hull_drawing(analysis.scene, analysis.shown(), space)
        plot.add("hull", Line(line.x, line.y, "ink", 7, opacity=0.22), "convex hull")


def draws_equal_cost(analysis: Analysis) -> bool:
    """Whether the line of equal cost is wanted: by default, where costs choose the threshold."""
    here = analysis.active is not None and analysis.case == analysis.tuning_case()
    by_cost = here and analysis.threshold is None and isinstance(analysis.chosen_rule, LowestCost)
    return by_cost if analysis.show_performance_line is None else analysis.show_performance_line


def performance_line(plot: Plot, analysis: Analysis, space: Space) -> None:
    """All the rates that cost as much as the cheapest point of the merged rows."""
    if analysis.shown() and draws_equal_cost(analysis) and not analysis.across_cohorts:
        merged = analysis.scene_of(MERGE), analysis.shown(MERGE)
        plot.add("performance line", *_performance_line(*merged, analysis.costs, space))


@cached(4)
def _performance_line(
    scene: Scene, shown: tuple[Series, ...], costs: Costs, space: Space, /
) -> tuple[Line, str | None]:
    prevalence = shown[0].curve.prevalence
    touch = scene.hull(shown).cheapest(costs, prevalence)
    per_fpr, per_fnr = costs.per_rate(prevalence)
    cost = costs.expected(touch.fpr, 1 - touch.tpr, prevalence)
    # No hull costs more than a trivial rule, so the line meets the left and the top edge.
    ends = Path(np.array([0, min(1, cost / per_fpr)]), np.array([max(0, 1 - cost / per_fnr), 1]))
    trivial, line = touch.fpr == touch.tpr, Drawing.of([ends], space)
    named = f", touching {shortened(touch.classifier)}" if len(shown) > 1 and not trivial else ""
    meaning = f"equal cost{named}" if cost and line.seen else None
    return Line(line.x, line.y, "ink", 1, opacity=0.7), meaning


def _seen(
    space: Space, rates: Mapping[Series, Path | OperatingPoint]
) -> tuple[list[Series], Floats, Floats]:
    fpr, tpr = np.reshape([(at.fpr, at.tpr) for at in rates.values()], (-1, 2)).T
    u, v = space.to_unit(fpr, tpr)
    for at, series in enumerate(rates):
        if series.among_cohorts and (own := space.of(series)) is not space:
            u[at], v[at] = own.to_unit(fpr[at], tpr[at])
    seen = in_sight(u, v)
    return [*compress(rates, seen)], *space.from_unit(u[seen], v[seen])


def markers(
    space: Space, rates: Mapping[Series, Path | OperatingPoint], marker: str, size: float = 8
) -> Points:
    """A mark in each series' colour at its rates, where those are in sight."""
    seen, x, y = _seen(space, rates)
    return Points(x, y, tuple(map(color_of, seen)), marker, size)


def thresholds(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The table's points, each with its threshold beside it."""
    scene, shown = analysis.scene, analysis.shown()
    dotted = analysis.show_operating_point and shown and analysis.active_series in shown
    chosen = analysis.operating_point if dotted else None
    others = [
        it for it in shown if analysis.show_best and not (chosen and it is analysis.active_series)
    ]
    decisions = tuple((series, analysis.decision(series.case.classifier)) for series in others)
    taken: list[Box] = []
    if others and analysis.across_cohorts:
        marks = markers(space, _points(decisions), "circle", 9 if len(others) < CROWD else 6)
        plot.add("best", marks, "the same threshold in other cohorts" if marks.colors else None)
        taken = boxes(*space.shares(marks.x, marks.y))
    elif others:
        # These labels keep clear of the rule's point, and so stay still while the dot is dragged.
        spared = analysis.rule_points.get(analysis.active) if chosen else None
        marks, leaders, labels, taken = _marked(scene, shown, decisions, spared, space)
        if analysis.show_best_labels:
            plot.layers |= {"best leaders": leaders, "best labels": labels}
        meaning = "others' thresholds" if chosen else "thresholds"
        plot.add("best", marks, meaning if marks.colors else None)
    if chosen and analysis.show_best_labels:
        series, place = (
            analysis.active_series,
            within_axes(*space.to_unit([chosen.fpr], [chosen.tpr])),
        )
        text, curves = (
            analysis.decision().threshold_words,
            crowding_of(scene, shown, space),
        )
        leader, label = beside(space, *place, [text], [color_of(series)], curves, taken)
        if not label.text:  # It is labelled even where it must cover another label.
            leader, label = beside(space, *place, [text], [color_of(series)], curves)
        plot.layers |= {"leader": leader, "label": label}


@cached(4)
def _marked(
    scene: Scene,
    shown: tuple[Series, ...],
    decisions: tuple[tuple[Series, Decision], ...],
    spared: OperatingPoint | None,
    space: Space,
    /,
) -> tuple[Points, Line, Text, list[Box]]:
    """Marks for the points in sight, their labels with leader lines, and the room they take."""
    seen, x, y = _seen(space, _points(decisions))
    marks = Points(x, y, tuple(map(color_of, seen)), "diamond", 10)
    seen = seen if len(seen) <= _MOST_LABELS else []
    u, v = (along[: len(seen)] for along in space.shares(x, y))
    texts = [dict(decisions)[series].threshold_words for series in seen]
    avoid = boxes(*space.to_unit([spared.fpr], [spared.tpr])) if spared else []
    curves = crowding_of(scene, shown, space)
    leaders, labels = beside(space, u, v, texts, marks.colors[: len(seen)], curves, avoid)
    taken = boxes(u, v) + boxes(*space.shares(labels.x, labels.y), labels.text)
    return marks, leaders, labels, taken


def _points(decisions: Iterable[tuple[Series, Decision]]) -> dict[Series, OperatingPoint]:
    points = {series: decision.point_on(series.case) for series, decision in decisions}
    return {series: point for series, point in points.items() if point}


@cached(6)
def crowding_of(scene: Scene, shown: tuple[Series, ...], space: Space, /) -> Floats:
    handles = [drawing(series, space).handles for series in shown]
    x, y = np.concatenate([h.x for h in handles]), np.concatenate([h.y for h in handles])
    return crowding(*space.shares(x, y))


def own_best(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Where the rule would cut each series on the rows of its own cohort."""
    if analysis.show_own_best and analysis.cohorts:
        rates = {}
        for series in analysis.shown():
            with suppress(UnreachableLimit):
                rates[series] = Evaluation(series.case, analysis.chosen_rule).point
        plot.add("own best", markers(space, rates, "diamond", 10), "each cohort's own choice")


def default_thresholds(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Where each classifier's own `predict` would cut."""
    if not analysis.show_default_threshold or not analysis.selected:
        return
    defaults = (
        (series, 0.0 if analysis.likelihood_ratios else series.curve.origin.default_threshold)
        for series in analysis.shown()
    )
    cuts = {series: cut for series, cut in defaults if cut is not None}
    if not cuts:
        plot.key.append((None, "these scores have no default threshold"))
        return
    rates = {series: _rates_at(series, cut) for series, cut in cuts.items()}
    values = " or ".join(f"{cut:g}" for cut in dict.fromkeys(cuts.values()))
    plot.add("default", markers(space, rates, "triangle-up"), f"default threshold {values}")


@cached(1)
def _rates_at(series: Series, threshold: float, /) -> Path:
    return series.averaging.rates_at(series.case, threshold)


def equal_errors(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Where each curve has as many false alarms as misses."""
    if analysis.show_eer and analysis.selected and not analysis.across_cohorts:
        rates = {series: _equal_error(series, space) for series in analysis.shown()}
        mode, marks = analysis.scene.averaging, markers(space, rates, "square")
        of = "" if mode.merged else " of the mean curve" if mode.is_mean else " of merged rows"
        plot.add("eer", marks, f"equal error{of}" if marks.colors else None)


@cached(1)
def _equal_error(series: Series, space: Space, /) -> Path:
    line = (
        mean_path(series, space) if series.averaging.is_mean else series.curve.equal_error_segment
    )
    rate = np.interp([1], line.fpr + line.tpr, line.fpr)
    return Path(rate, 1 - rate)


def point_marker(x: ArrayLike, y: ArrayLike, color: str, *, off_axes: bool = False) -> Points:
    """The operating point, as it looks in every view."""
    return Points(x, y, (color,), "circle", 13, "ink", off_axes)


def within_axes(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    # Flagging nothing has no precision, and `fmin` puts that NaN at the top.
    return u.clip(0, 1), np.fmin(v, 1).clip(0)


def operating_point(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The chosen threshold. Beyond the axes it waits, hollow, at their edge."""
    point = analysis.operating_point
    if point is None or not analysis.show_operating_point or analysis.case.lacks:
        return
    u, v = space.to_unit([point.fpr], [point.tpr])
    color, off_axes = color_of(analysis.active_series), not in_sight(u, v)[0]
    marker = point_marker(*space.from_unit(*within_axes(u, v)), color, off_axes=off_axes)
    merged = "" if analysis.scene.averaging.merged else " on merged rows"
    plot.add("operating point", marker, "threshold" + (" off the axes" if off_axes else merged))
