"""The gains chart: captured positives, lift or profit against the share of the rows flagged."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series
from rocwidgets.core.curves.formulas import flagged_of
from rocwidgets.core.curves.gains import shares_flagged
from rocwidgets.core.curves.path import FINE
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.inference.decisions.threshold_text import threshold_words
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.captions import key_name, note_banded, why_no_curve
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Axis, Line, Plot, Points, Traits, linear_axis, rate_axis
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of, dash_of, faded_in_crowd
from rocwidgets.plots.ticks import round_numbers, spaced
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent
from rocwidgets.text.money import money_text, short_money_text

# What the menu calls each value of the trait `gains_measure`.
GAINS_MEASURES = {"captured": "Captured", "lift": "Lift", "profit": "Profit"}

_TITLES = {"captured": "Cumulative gains", "lift": "Lift", "profit": "Profit"}
_FLAGGED = rate_axis("Share flagged", (0, 1), horizontal=True)
_CAPTURED = rate_axis("Positives captured", (0, 1), horizontal=False)
# Room above the highest line, for the dot.
_HEADROOM = 0.05
_MOST_TICKS = 8
_SHARES = np.linspace(0, 1, 201)[1:]


class _Outline(NamedTuple):
    """The vertices of a line."""

    x: Floats
    y: Floats


def gains_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw each series' `gains_measure` on its merged rows, beside chance and a perfect model."""
    measure = scene.gains_measure
    plot = Plot(_TITLES[measure], _FLAGGED, _CAPTURED)
    plot.scope = scope_words(scene, uses_prior=True)
    if reason := why_no_curve(scene):
        plot.say(reason)
        return plot
    active = scene.merged_series[scene.active_series.name]
    if measure == "profit" and active.curve.earnings is None:
        plot.y = Axis("Profit", 0, 1, ())
        plot.say("These rows have no values", "for this target class.")
        return plot

    if measure == "profit" and scene.prior is not None:
        plot.x = replace(plot.x, label="Share flagged, at the data's prevalence")
    outlines = {
        series: _outline(series, measure, _costs_of_shares(scene, series.case.target).prior)
        for series in scene.shown_merged
        if measure != "profit" or series.curve.earnings is not None
    }
    plot.y = _y_axis(measure, list(outlines.values()))
    _add_references(plot, scene, outlines[active])
    for series, (x, y) in outlines.items():
        width = 2.6 if series is active else 1.8
        line = Line(x, y, color_of(series), width, dash_of(series))
        plot.add_curve(series, faded_in_crowd(scene, series, line))
    _add_ks(plot, scene, active)
    _add_thresholds(plot, scene, list(outlines), active)
    _add_mouse(plot, scene, active)
    note_banded(plot, scene)
    if not scene.averaging.merged:
        hint = "Gains are counted on the rows of all folds together"
        plot.explain(None, "on merged rows", hint, glossary=True)
    return plot


def _costs_of_shares(scene: Scene, target: Hashable) -> Costs:
    """Return the costs with the prior of the x axis. A profit is that of the data's own rows."""
    return Costs() if scene.gains_measure == "profit" else scene.costs_of(target)


@cached(1)
def _stops(series: Series, prior: float | None, /) -> tuple[Floats, Floats]:
    """Return as many thresholds as a figure can tell apart, and the share that each flags."""
    curve = series.curve
    thresholds = curve.trace(FINE).thresholds
    assert thresholds is not None
    if curve.earnings is not None:
        thresholds = np.append(thresholds, curve.earnings.best_threshold)
    shares, first = np.unique(shares_flagged(curve, thresholds, prior), return_index=True)
    return thresholds[first], shares


@cached(4)
def _outline(series: Series, measure: str, prior: float | None, /) -> _Outline:
    """Return the line of one of `GAINS_MEASURES`, or of the "negatives" that are flagged."""
    curve = series.curve
    thresholds, x = _stops(series, prior)
    if measure == "profit":
        assert curve.earnings is not None
        y = curve.earnings.at(thresholds)
    else:
        y = (curve.negatives if measure == "negatives" else curve.positives).rate(thresholds)
    if measure == "lift":
        # Between two thresholds the captured share runs straight, and so the lift bends.
        shares = np.union1d(x[1:], _SHARES)
        y = np.interp(shares, x, y) / shares
        x = shares
    height = float(np.ptp(y)) or 1.0
    x, scaled = simplified(x, y / height)
    return _Outline(x, scaled * height)


def _y_axis(measure: str, outlines: Sequence[_Outline]) -> Axis:
    if measure == "captured":
        return _CAPTURED
    highest = max(float(outline.y.max()) for outline in outlines)
    lowest = 0.0 if measure == "lift" else min(float(outline.y.min()) for outline in outlines)
    if highest > 0:
        # Flagging everything may lose so much that the peak would be flat beside it.
        lowest = max(lowest, -highest)
    highest += _HEADROOM * (highest - lowest) or 1.0
    axis = linear_axis(GAINS_MEASURES[measure], (lowest, highest), horizontal=False)
    places = round_numbers(lowest, highest, _MOST_TICKS)
    if measure == "lift":
        places.insert(0, 1)  # It is that of a random guess, and so comes before 0.
    ticks = [(place, short_money_text(place)) for place in places]
    return replace(axis, ticks=spaced(ticks, highest - lowest, horizontal=False))


def _add_references(plot: Plot, scene: Scene, active: _Outline) -> None:
    """Add the lines of a random and of a perfect ranking of the rows on show."""
    measure = scene.gains_measure
    if scene.show_chance:
        start = 1 if measure == "lift" else 0
        chance = Line([0, 1], [start, active.y[-1]], "muted", 1.2, "dashed")
        hint = "What flagging rows at random would give"
        plot.add("chance", chance, "random guess", hint, glossary=True)
    if measure == "profit":
        plot.add("zero", Line([0, 1], [0, 0], "muted", 1))
        return
    prior = scene.costs.prior_or(scene.case.curve.prevalence)
    x = np.array([0, prior, 1])
    y = np.array([0.0, 1, 1])
    if measure == "lift":
        x = np.append(0, np.geomspace(prior, 1, 100))
        y = 1 / np.maximum(x, prior)
    hint = "A model that ranks every positive first"
    # Cohorts and classes each have their own prevalence.
    whose = "" if scene.across_classifiers else f" for {key_name(scene.active_series)}"
    plot.add("perfect", Line(x, y, "muted", 1.4, "dotted"), f"perfect model{whose}", hint)


def _add_ks(plot: Plot, scene: Scene, active: Series) -> None:
    """Mark the KS distance, which is the widest gap between the two classes' captured shares."""
    if scene.gains_measure != "captured":
        return
    negatives = Line(*_outline(active, "negatives", scene.prior), "muted", 1)
    plot.add("negatives", negatives, "negatives", "The share of the negatives that is flagged")
    point = active.curve.ks_point
    x = float(flagged_of(point.fpr, point.tpr, 1, 1, scene.costs.prior_or(point.prior)))
    ks = MEASURES["ks"]
    whose = f"{key_name(active)}: " if len(scene.shown) > 1 else ""
    words = f"{whose}{ks.label} {ks.format(active.curve.ks)}"
    gap = Line([x, x], [point.fpr, point.tpr], color_of(active), 4, opacity=0.45)
    plot.add("ks", gap, words, ks.help)


def _lift(point: OperatingPoint) -> float:
    """Return a point's lift. Flagging nothing has none, and stands at 0."""
    return point.tpr / point.flagged if point.flagged else 0.0


def places_of(scene: Scene, points: Iterable[OperatingPoint]) -> tuple[Floats, Floats]:
    """Return the x and the y of these points on the chart. A point without a profit is at 0."""
    places = []
    for point in points:
        heights = {"captured": point.tpr, "lift": _lift(point), "profit": point.profit or 0.0}
        flagged = replace(point, costs=_costs_of_shares(scene, point.target)).flagged
        places.append((flagged, heights[scene.gains_measure]))
    x, y = np.transpose(places)
    return x, y


def _add_thresholds(plot: Plot, scene: Scene, drawn: Sequence[Series], active: Series) -> None:
    """Add the dot of the active series' threshold, and smaller marks for the others."""
    points = {series: scene.points[series.name] for series in drawn if series.name in scene.points}
    dot = points.pop(active, None)
    if scene.show_best and points:
        x, y = places_of(scene, points.values())
        shape = "diamond" if scene.across_classifiers else "circle"
        plot.add("best", Points(x, y, tuple(map(color_of, points)), shape, 9))
    if scene.show_operating_point and dot is not None:
        x, y = places_of(scene, [dot])
        in_sight = y.clip(plot.y.low, plot.y.high)
        marker = point_marker(x, in_sight, color_of(active), off_axes=bool(in_sight != y))
        hint = "Where the threshold cuts the curve. Drag it, or click a curve"
        words = "threshold off the axes" if marker.off_axes else "threshold"
        plot.add("operating point", marker, words, hint, glossary=not marker.off_axes)


def _add_mouse(plot: Plot, scene: Scene, active: Series) -> None:
    costs = _costs_of_shares(scene, scene.target)
    thresholds, shares = _stops(active, costs.prior)

    def threshold_at(share: float) -> float:
        return float(thresholds[np.abs(shares - share).argmin()])

    def tooltip_at(share: float) -> list[str]:
        point = active.curve.point(threshold_at(share), costs)
        gains = f"Flagged {percent(point.flagged)}, captured {percent(point.tpr)}"
        if point.flagged:
            gains += f", lift {_lift(point):.2f}"
        lines = [active.name, f"Threshold: {threshold_words(active.curve, point.threshold)}", gains]
        if point.profit is not None:
            lines.append(f"Profit {money_text(point.profit)}")
        return lines

    def traits_at(share: float) -> Traits:
        return {"threshold": threshold_at(share)}

    plot.follow_mouse_along_x(tooltip_at, traits_at)
