"""The cost curve: which classifier is cheapest on these rows at which costs and prior."""

import math
from itertools import groupby
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.scene import Scene, Series
from rocwidgets.core.curves.path import Path
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.plots.captions import costs_words, why_no_curve
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Axis, Line, Plot, broken_line
from rocwidgets.plots.mouse import Place, strips
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.spaces import CELLS, prior_on_show
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.plots.ticks import linear_ticks
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import shortened

_STRIP = -0.045
_Y = Axis(
    "Cost ÷ cost with no classifier",
    -0.09,
    1.04,
    linear_ticks(0, 1, as_percent=True, horizontal=False),
)


def _ratio_words(power: float) -> str:
    times = f"{10 ** abs(power):,.0f}" if 2 <= abs(power) <= 4 else f"{10 ** abs(power):.2g}"
    return f"1/{times}" if power < 0 else times


def cost_plot(analysis: Analysis) -> Plot:
    """Each classifier's lowest cost against the one number in which costs and prior meet."""
    scene, shown = analysis.scene_of(MERGE, of_classifiers=True), analysis.rivals()
    prior = prior_on_show(analysis)
    per_fpr, per_fnr = analysis.costs.per_rate(prior)
    now = float(np.clip(math.log10(per_fnr) - math.log10(per_fpr), -11.9, 11.9))
    reach = 3 * (1 + math.floor(abs(now) / 3))
    step = 2 * reach // 3
    ticks = tuple((p, _ratio_words(p)) for p in range(1 - reach, reach) if p % step == 0)
    plot = Plot("Cost curve", Axis("FN cost ÷ FP cost × prior odds", -reach, reach, ticks), _Y)
    plot.scope = scope_words(analysis, across="classifiers")
    if why := why_no_curve(analysis):
        plot.say(why)
        return plot
    plot.add("now", Line([now, now], [0, _Y.high], "ink", 1), costs_words(analysis))
    for series in shown:
        line = Line(*_envelope(series, plot.x), color_of(series), 2.4, dash_of(series))
        plot.add(f"curve/{series.name}", line)
        plot.legend[series] = line
    stretches = _stretches(scene, shown, plot.x)
    for series in shown:
        spans = [
            ([low, high], [_STRIP] * 2)
            for cheapest, low, high in stretches
            if cheapest == series.name
        ]
        if spans:
            strip = Line(*broken_line(*spans), color_of(series), 9, dash_of(series))
            plot.add(f"best/{series.name}", strip)
    plot.key.append((Line([], [], "muted", 7), "lowest cost here"))
    if (point := analysis.operating_point) and analysis.show_operating_point:
        color, high = color_of(scene.series[analysis.active]), point.dcf > _Y.high
        marker = point_marker([now], [min(point.dcf, _Y.high)], color, off_axes=high)
        plot.add("operating point", marker, "threshold")
    if not analysis.scene.averaging.merged:
        plot.key.append((None, "merged rows"))
    if analysis.across_cohorts:  # The table has the cohorts' colours.
        plot.key += [(line, shortened(series.name)) for series, line in plot.legend.items()]
        plot.key.append((None, f"in {shortened(analysis.active_series.name)}"))
    handles = strips(plot.x, plot.y)
    plot.add("handles", handles)

    prior_odds = math.log10(prior / (1 - prior))

    def pick(pressed: Place, moved: Place | None) -> dict[str, Any]:
        # Short of the ends, or the axis would grow under the mouse.
        power = np.clip((moved or pressed)[0], 0.05 - reach, reach - 0.05)
        return {"fn_cost": float(f"{analysis.fp_cost * 10 ** (power - prior_odds):.2g}")}

    def describe(_: str, number: int) -> list[str]:
        power = np.asarray(handles.x)[number]
        cheapest, low, high = next(each for each in stretches if each[2] >= power - 1e-9)
        ratio = power - prior_odds
        return [
            f"{shortened(cheapest, 60)} has the lowest cost here"
            if cheapest
            else "No classifier helps",
            f"where cost ratio × prior odds is from {_ratio_words(low)} to {_ratio_words(high)}",
            f"Here, at this prior: FN cost ÷ FP cost = {_ratio_words(ratio)}",
        ]

    plot.describe, plot.pick = describe, pick
    return plot


def _cheapest(hull: JointHull | Path, axis: Axis) -> tuple[Floats, Floats, list[int]]:
    """Along the axis: the positions, the lowest normalised cost, and the corner that has it."""
    powers = axis.from_unit(np.linspace(0, 1, CELLS + 1))
    ratio = 10 ** powers[:, None]
    costs = (hull.fpr + ratio * (1 - hull.tpr)) / np.minimum(ratio, 1)
    return powers, costs.min(axis=1), costs.argmin(axis=1).tolist()


@cached(1)
def _envelope(series: Series, axis: Axis, /) -> tuple[Floats, Floats]:
    powers, costs, _ = _cheapest(series.curve.convex, axis)
    u, costs = simplified(axis.to_unit(powers), costs)
    return axis.from_unit(u), costs


@cached(2)
def _stretches(
    scene: Scene, shown: tuple[Series, ...], axis: Axis, /
) -> list[tuple[str | None, float, float]]:
    """The stretches over which one classifier is cheapest; None where a trivial rule is."""
    hull = scene.hull(shown)
    powers, _, corners = _cheapest(hull, axis)
    owners = [None, *hull.classifiers[1:-1], None]
    stretches, start = [], 0
    for cheapest, stretch in groupby(owners[corner] for corner in corners):
        end = min(start + len(list(stretch)), CELLS)
        stretches.append((cheapest, float(powers[start]), float(powers[end])))
        start = end
    return stretches
