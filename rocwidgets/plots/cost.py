"""The cost curve: which classifier is cheapest on these rows at which costs and prior.

A position on the x axis is the `power` of ten of FN cost over FP cost, times the prior's odds.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.core.curves.path import Path
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.plots.captions import costs_words, why_no_curve
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Axis, Line, Plot, Traits, broken_line
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.spaces import CELLS, prior_on_show
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.plots.ticks import linear_ticks
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached

# The height of the strip that is coloured by the cheapest classifier.
_STRIP = -0.045
_HIGHEST_POWER = 11.9
# The mouse stays this far short of the ends, or the axis would grow under it.
_END_MARGIN = 0.05
_COST_AXIS = Axis(
    "Cost ÷ cost with no classifier",
    -0.09,
    1.04,
    linear_ticks(0, 1, as_percent=True, horizontal=False),
)


class _CostStretch(NamedTuple):
    """A stretch of the x axis over which one classifier is `cheapest`, or None a trivial rule."""

    cheapest: str | None
    low: float
    high: float


def cost_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw each classifier's lowest cost against the one number in which costs and prior meet."""
    reason = why_no_curve(scene)
    # Without a curve, the prior may be 0 or 1, which is at no power.
    power = 0 if reason else _power_in_use(scene)
    plot = Plot("Cost curve", _ratio_axis(power), _COST_AXIS)
    plot.scope = scope_words(scene, across="classifiers")
    if reason:
        plot.say(reason)
        return plot
    now = Line([power, power], [0, plot.y.high], "ink", 1)
    hint = f"The costs and the prevalence in use. {_mouse_words(scene)}."
    plot.add("now", now, costs_words(scene), hint)
    classifiers = scene.selected_classifiers
    for series in classifiers:
        x, y = _envelope(series, plot.x)
        plot.add_curve(series, Line(x, y, color_of(series), 2.4, dash_of(series)))
    stretches = _stretches(scene.classifier_series, classifiers, plot.x)
    _add_strip(plot, classifiers, stretches)
    point = scene.operating_point
    if point and scene.show_operating_point:
        color = color_of(scene.classifier_series[scene.classifier])
        height = min(point.dcf, plot.y.high)
        marker = point_marker([power], [height], color, off_axes=point.dcf > plot.y.high)
        plot.add("operating point", marker, "threshold", "The cost at the threshold in use")
    if not scene.averaging.merged:
        hint = "Costs are counted on the rows of all folds together"
        plot.explain(None, "costs on merged rows", hint, glossary=True)
    if not scene.across_classifiers:  # The table's colours stand for other things.
        for series, line in plot.legend.items():
            plot.explain(line, series.short_name(), series.name)
            plot.in_full[series.short_name()] = series.name
    if scene.across_cohorts:
        cohort = scene.active_series
        hint = f"Costs are counted in the cohort {cohort.name}"
        plot.explain(None, f"in {cohort.short_name()}", hint, glossary=True)
    _add_mouse(plot, scene, stretches)
    return plot


def _power_in_use(scene: Scene) -> float:
    per_fpr, per_fnr = scene.costs.per_rate(prior_on_show(scene))
    power = math.log10(per_fnr) - math.log10(per_fpr)
    return float(np.clip(power, -_HIGHEST_POWER, _HIGHEST_POWER))


def _ratio_axis(power: float) -> Axis:
    """Return an axis that shows `power`. It grows by three powers of ten at a time."""
    reach = 3 * (1 + math.floor(abs(power) / 3))
    step = 2 * reach // 3
    powers = [tick for tick in range(1 - reach, reach) if tick % step == 0]
    ticks = tuple((tick, _ratio_words(tick)) for tick in powers)
    return Axis("FN cost ÷ FP cost × prior odds", -reach, reach, ticks)


def _ratio_words(power: float) -> str:
    ratio = 10 ** abs(power)
    times = f"{ratio:,.0f}" if 2 <= abs(power) <= 4 else f"{ratio:.2g}"
    return f"1/{times}" if power < 0 else times


def _add_strip(plot: Plot, classifiers: Sequence[Series], stretches: list[_CostStretch]) -> None:
    for series in classifiers:
        pieces = [
            ([stretch.low, stretch.high], [_STRIP, _STRIP])
            for stretch in stretches
            if stretch.cheapest == series.name
        ]
        if pieces:
            strip = Line(*broken_line(*pieces), color_of(series), 9, dash_of(series))
            plot.add(f"best/{series.name}", strip)
    hint = "The strip has the colour of the classifier with the lowest cost on these rows"
    plot.explain(Line([], [], "muted", 7), "lowest cost here", hint)


def _mouse_sets_cost(scene: Scene) -> bool:
    """Return whether the rule reads the costs. A change that nothing shows would go unnoticed."""
    return isinstance(scene.chosen_rule, LowestCost)


def _mouse_words(scene: Scene) -> str:
    if _mouse_sets_cost(scene):
        return "Click or drag to set the FN cost"
    return f"To set the FN cost here, choose the rule “{LowestCost.label}”"


def _add_mouse(plot: Plot, scene: Scene, stretches: list[_CostStretch]) -> None:
    prior = prior_on_show(scene)
    prior_power = math.log10(prior / (1 - prior))
    reach = plot.x.high - _END_MARGIN

    def tooltip_at(power: float) -> list[str]:
        cheapest, low, high = next(stretch for stretch in stretches if stretch.high >= power - 1e-9)
        verdict = "No classifier helps"
        if cheapest:
            verdict = f"{scene.classifier_series[cheapest].short_name(60)} has the lowest cost here"
        return [
            verdict,
            f"where cost ratio × prior odds is from {_ratio_words(low)} to {_ratio_words(high)}",
            f"At this prevalence: FN cost ÷ FP cost = {_ratio_words(power - prior_power)}",
            _mouse_words(scene),
        ]

    def traits_at(power: float) -> Traits:
        if not _mouse_sets_cost(scene):
            return {}
        cost_ratio = 10 ** (np.clip(power, -reach, reach) - prior_power)
        return {"fn_cost": float(f"{scene.fp_cost * cost_ratio:.2g}")}

    plot.follow_mouse_along_x(tooltip_at, traits_at)


def _corner_costs(hull: JointHull | Path, axis: Axis) -> tuple[Floats, Floats]:
    """Return positions along `axis`, and for each a row of the corners' normalised costs."""
    powers = axis.from_unit(np.linspace(0, 1, CELLS + 1))
    ratio = 10 ** powers[:, None]
    return powers, (hull.fpr + ratio * (1 - hull.tpr)) / np.minimum(ratio, 1)


@cached(1)
def _envelope(series: Series, axis: Axis, /) -> tuple[Floats, Floats]:
    """Return the line of a series' lowest cost."""
    powers, costs = _corner_costs(series.curve.convex, axis)
    u, lowest = simplified(axis.to_unit(powers), costs.min(axis=1))
    return axis.from_unit(u), lowest


@cached(2)
def _stretches(
    all_series: SeriesSet, shown: tuple[Series, ...], axis: Axis, /
) -> list[_CostStretch]:
    hull = all_series.hull(shown)
    powers, costs = _corner_costs(hull, axis)
    # The first and the last corner are the trivial rules.
    owners = [None, *hull.classifiers[1:-1], None]
    stretches = []
    start = 0
    for cheapest, run in groupby(owners[corner] for corner in costs.argmin(axis=1).tolist()):
        end = min(start + len(list(run)), CELLS)
        stretches.append(_CostStretch(cheapest, float(powers[start]), float(powers[end])))
        start = end
    return stretches
