"""What a place on a curve means, and what clicking or dragging there sets."""

from collections.abc import Hashable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.scene import Series
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.rules.mixing import Vertex
from rocwidgets.inference.decisions.threshold_text import threshold_words
from rocwidgets.plots.captions import rates_words, vertex_words
from rocwidgets.plots.curves import drawing
from rocwidgets.plots.decisions import hull_drawing
from rocwidgets.plots.geometry import HANDLE_SPACING, nearest
from rocwidgets.plots.layers import Axis, Handles, Layer, Plot
from rocwidgets.plots.spaces import Space
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent

Place = tuple[float, float]


def handles(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Lay handles with tooltips along the curves, and along the hull if it is drawn."""
    for series in analysis.shown():
        plot.add(f"handles/{series.name}", drawing(series, space).handles)
    if "hull" in plot.layers:
        plot.add("hull handles", hull_drawing(analysis.scene, analysis.shown(), space).handles)
    # On top of all others, so that the dot always wins the mouse.
    if marker := plot.layers.get("operating point"):
        plot.add("point handles", Handles(marker.x, marker.y))
    plot.describe = partial(_describe, analysis, space)


def picking(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Make a click or a drag on any handle set the threshold."""
    plot.pick = partial(_pick, analysis, space, plot.layers.get("operating point"))


def _place_of(space: Space, handles: Handles, number: int) -> Place:
    u, v = space.shares(handles.x, handles.y)
    return u[number], v[number]


@cached(4)
def _vertices(
    series: Series, fold: Hashable, space: Space, /
) -> tuple[Path, tuple[Floats, Floats]]:
    space = space.of(series)
    path = series.tracks[fold].trace(space.grid)
    return path, space.to_unit(path.fpr, path.tpr)


def _describe(analysis: Analysis, space: Space, layer: str, number: int) -> list[str]:
    if layer == "hull handles":
        return _describe_hull(analysis, space, number)
    if layer == "point handles":
        return describe_point(analysis, analysis.operating_point)
    name = layer.removeprefix("handles/")
    series = analysis.scene.series[name]
    line = drawing(series, space)
    fold = list(series.tracks)[line.pieces[number]]
    path, places = _vertices(series, fold, space)
    at, _ = nearest(*places, _place_of(space, line.handles, number))
    threshold = path.threshold(at)
    return [
        name if fold is None else f"{name}, fold {fold}",
        "Mean over folds: no single threshold"
        if threshold is None
        else f"Threshold: {threshold_words(series.curve, threshold)}",
        f"{rates_words(path.fpr[at], path.tpr[at], analysis.chosen_rule)}, "
        f"FNR {percent(1 - path.tpr[at])}",
    ]


def describe_point(analysis: Analysis, point: OperatingPoint) -> list[str]:
    """The lines of a tooltip for a point of the active classifier."""
    words = threshold_words(analysis.case.curve, point.threshold)
    name = analysis.active_series.name
    words = analysis.decision().threshold_words if point == analysis.operating_point else words
    return [name, f"Threshold: {words}", rates_words(point.fpr, point.tpr, analysis.chosen_rule)]


def _describe_hull(analysis: Analysis, space: Space, number: int) -> list[str]:
    scene, hull = analysis.scene, analysis.scene.hull(analysis.shown())
    place = _place_of(space, hull_drawing(scene, analysis.shown(), space).handles, number)

    def rule(vertex: Vertex) -> str:
        words = vertex_words(scene.series[vertex.classifier].curve, vertex)
        return words if vertex.fpr == vertex.tpr else f"{vertex.classifier} at {words}"

    corner, distance = nearest(*space.to_unit(hull.fpr, hull.tpr), place)
    if distance < HANDLE_SPACING / 2:
        vertex = hull.vertices[corner]
        return ["Corner of the hull", rule(vertex), rates_words(vertex.fpr, vertex.tpr)]
    fine = Path(hull.fpr, hull.tpr).subdivided(space.grid)
    at, _ = nearest(*space.to_unit(fine.fpr, fine.tpr), place)
    mix = hull.mix(fpr=fine.fpr[at]) if fine.fpr[at] else hull.mix(tpr=fine.tpr[at])
    shares = zip(mix.shares, mix.rules, strict=True)
    return [
        "Edge of the hull: mix two rules at random",
        *(f"{percent(share)} of rows: {rule(vertex)}" for share, vertex in shares),
        rates_words(mix.fpr, mix.tpr),
    ]


def _pick(
    analysis: Analysis, space: Space, marker: Layer | None, pressed: Place, moved: Place | None
) -> dict[str, Any]:
    """A click takes the series under it, and a drag moves the threshold that is on show."""
    on_point = marker is not None and np.allclose(np.ravel([marker.x, marker.y]), pressed, 1e-12, 0)
    if not analysis.shown() or (on_point and moved is None):
        return {}
    series, place = analysis.active_series, space.shares(*(moved or pressed))

    def distance(other: Series) -> float:
        on_curve = drawing(other, space).handles
        _, away = nearest(*space.shares(on_curve.x, on_curve.y), space.shares(*pressed))
        # Where curves run together, the one whose threshold is on show keeps the mouse.
        return away - 0.6 * HANDLE_SPACING * (other is analysis.active_series)

    # Cohorts share their threshold, so any of their curves can be dragged.
    if not on_point and (moved is None or analysis.across_cohorts):
        series = min(analysis.shown(), key=distance)
    traits = {"cohort": series.cohort} if series.among_cohorts else {"active": series.name}
    if moved is None and analysis.show_best and (marked := analysis.points.get(series.name)):
        away = nearest(*space.of(series).to_unit([marked.fpr], [marked.tpr]), place)[1]
        if away < 0.7 * HANDLE_SPACING:
            return traits
    path, places = _vertices(analysis.scene_of(MERGE).series[series.name], None, space)
    return traits | {"threshold": path.threshold(nearest(*places, place)[0])}


@lru_cache(maxsize=8)
def strips(x: Axis, y: Axis, columns: int = 40, rows: int = 7) -> Handles:
    """Handles all over a plot in which only x matters."""
    u, v = np.meshgrid(np.linspace(0, 1, columns), (np.arange(rows) + 0.5) / rows)
    return Handles(x.from_unit(u.ravel()), y.from_unit(v.ravel()), tall=True)
