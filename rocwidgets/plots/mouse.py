"""What a place on a curve means, and what clicking or dragging there sets."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.rules.mixing import Vertex
from rocwidgets.inference.decisions.threshold_text import threshold_words
from rocwidgets.plots.captions import rates_words, vertex_words
from rocwidgets.plots.curves import drawing
from rocwidgets.plots.decisions import hull_drawing
from rocwidgets.plots.geometry import HANDLE_SPACING, nearest
from rocwidgets.plots.layers import Handles, Layer, Place, Plot, Traits
from rocwidgets.plots.spaces import Space
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent

# Where curves run together, the active one keeps the mouse until another is this much nearer.
_ACTIVE_ADVANTAGE = 0.6 * HANDLE_SPACING
# A click this near a series' mark is on that mark, and a tooltip this near a corner is of it.
_MARK_RADIUS = 0.7 * HANDLE_SPACING
_CORNER_RADIUS = 0.5 * HANDLE_SPACING


def handles(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Lay handles with tooltips along the curves, and along the hull if it is drawn."""
    for series in scene.shown:
        plot.add(f"handles/{series.name}", drawing(series, space).handles)
    if "hull" in plot.layers:
        plot.add("hull handles", hull_drawing(scene.series, scene.shown, space).handles)
    # On top of all others, so that the dot always wins the mouse.
    if dot := plot.layers.get("operating point"):
        plot.add("point handles", Handles(dot.x, dot.y))
    plot.describe = partial(_describe, scene, space)


def picking(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Make a click or a drag on any handle set the threshold."""
    plot.pick = partial(_pick, scene, space, plot.layers.get("operating point"))


@cached(4)
def _vertices(
    series: Series, fold: Hashable, space: Space, /
) -> tuple[Path, tuple[Floats, Floats]]:
    """Return one curve of a series, and its vertices as shares of the axes."""
    space = space.of(series)
    path = series.tracks[fold].trace(space.grid)
    return path, space.to_unit(path.fpr, path.tpr)


def _describe(scene: Scene, space: Space, layer: str, index: int) -> list[str]:
    if layer == "hull handles":
        return _describe_hull(scene, space, index)
    if layer == "point handles" and scene.operating_point:
        return describe_point(scene, scene.operating_point)
    return _describe_curve(scene, space, scene.series[layer.removeprefix("handles/")], index)


def _describe_curve(scene: Scene, space: Space, series: Series, index: int) -> list[str]:
    line = drawing(series, space)
    fold = list(series.tracks)[line.pieces[index]]
    path, places = _vertices(series, fold, space)
    vertex, _ = nearest(*places, space.shares(*line.handles.place(index)))
    name = series.name if fold is None else f"{series.name}, fold {fold}"
    threshold = path.threshold(vertex)
    if threshold is None:
        threshold_line = "Mean over folds: no single threshold"
    else:
        threshold_line = f"Threshold: {threshold_words(series.curve, threshold)}"
    rates = rates_words(path.fpr[vertex], path.tpr[vertex], scene.chosen_rule)
    return [name, threshold_line, f"{rates}, FNR {percent(1 - path.tpr[vertex])}"]


def describe_point(scene: Scene, point: OperatingPoint) -> list[str]:
    """Return the lines of a tooltip for a point of the active classifier."""
    if point == scene.operating_point:
        threshold = scene.decision().threshold_words
    else:
        threshold = threshold_words(scene.case.curve, point.threshold)
    rates = rates_words(point.fpr, point.tpr, scene.chosen_rule)
    return [scene.active_series.name, f"Threshold: {threshold}", rates]


def _describe_hull(scene: Scene, space: Space, index: int) -> list[str]:
    hull = scene.series.hull(scene.shown)
    place = space.shares(*hull_drawing(scene.series, scene.shown, space).handles.place(index))

    def rule_words(vertex: Vertex) -> str:
        words = vertex_words(scene.series[vertex.classifier].curve, vertex)
        is_trivial = vertex.fpr == vertex.tpr
        return words if is_trivial else f"{vertex.classifier} at {words}"

    corner, distance = nearest(*space.to_unit(hull.fpr, hull.tpr), place)
    if distance < _CORNER_RADIUS:
        vertex = hull.vertices[corner]
        return ["Corner of the hull", rule_words(vertex), rates_words(vertex.fpr, vertex.tpr)]
    fine = Path(hull.fpr, hull.tpr).subdivided(space.grid)
    step, _ = nearest(*space.to_unit(fine.fpr, fine.tpr), place)
    # Along the left edge, the FPR does not tell one place from another.
    mix = hull.mix(fpr=fine.fpr[step]) if fine.fpr[step] else hull.mix(tpr=fine.tpr[step])
    shares = zip(mix.shares, mix.rules, strict=True)
    return [
        "Edge of the hull: mix two rules at random",
        *(f"{percent(share)} of rows: {rule_words(vertex)}" for share, vertex in shares),
        rates_words(mix.fpr, mix.tpr),
    ]


def _pick(
    scene: Scene, space: Space, dot: Layer | None, pressed: Place, moved: Place | None
) -> Traits:
    """Return what the mouse sets. A click takes the series under it, and a drag moves the dot."""
    is_click = moved is None
    on_dot = dot is not None and np.allclose(np.ravel([dot.x, dot.y]), pressed, rtol=1e-12, atol=0)
    if not scene.shown or (on_dot and is_click):
        return {}
    series = scene.active_series
    # Cohorts share their threshold, so any of their curves can be dragged.
    if not on_dot and (is_click or scene.across_cohorts):
        series = _series_at(scene, space, pressed)
    place = space.shares(*(moved or pressed))
    mark = scene.points.get(series.name) if is_click and scene.show_best else None
    if mark:
        _, distance = nearest(*space.of(series).to_unit([mark.fpr], [mark.tpr]), place)
        if distance < _MARK_RADIUS:
            return series.activating_traits
    path, places = _vertices(scene.merged_series[series.name], None, space)
    vertex, _ = nearest(*places, place)
    return series.activating_traits | {"threshold": path.threshold(vertex)}


def _series_at(scene: Scene, space: Space, place: Place) -> Series:
    """Return the series whose curve is nearest to `place`."""

    def distance_to(series: Series) -> float:
        on_curve = drawing(series, space).handles
        _, distance = nearest(*space.shares(on_curve.x, on_curve.y), space.shares(*place))
        return distance - _ACTIVE_ADVANTAGE if series is scene.active_series else distance

    return min(scene.shown, key=distance_to)
