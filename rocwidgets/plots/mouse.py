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
# A press this near a series' mark is on that mark, and a tooltip this near a corner is of it.
_MARK_RADIUS = 0.7 * HANDLE_SPACING
_CORNER_RADIUS = 0.5 * HANDLE_SPACING


def handles(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Lay handles with tooltips along the curves and the hull, and on the thresholds' marks."""
    for series in scene.shown:
        plot.add(series.layer_name("handles"), drawing(series, space).handles)
    if "hull" in plot.layers:
        plot.add("hull handles", hull_drawing(scene.series, scene.shown, space).handles)
    # The marks come last, so that they win the mouse. With folds they may lie off the curves.
    diamond_handles = None
    if (diamonds := plot.layers.get("best")) and not scene.across_cohorts:
        diamond_handles = _handles_on(diamonds)
        plot.add("best handles", diamond_handles)
    if dot := plot.layers.get("operating point"):
        plot.add("point handles", Handles(dot.x, dot.y))
    plot.describe = partial(_describe, scene, space, diamond_handles)


@cached(1)
def _handles_on(marks: Layer, /) -> Handles:
    return Handles(marks.x, marks.y)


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


def _describe(
    scene: Scene, space: Space, diamonds: Handles | None, name: str, index: int
) -> list[str]:
    if name == "hull handles":
        return _describe_hull(scene, space, index)
    if name == "point handles":
        return _describe_mark(scene, scene.active_series)
    if name == "best handles" and diamonds:
        series, _ = _nearest_mark(scene, space, diamonds.place(index))
        return _describe_mark(scene, series)
    series = next(series for series in scene.shown if series.layer_name("handles") == name)
    return _describe_curve(scene, space, series, index)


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


def _describe_mark(scene: Scene, series: Series) -> list[str]:
    point = scene.points[series.name]
    threshold = scene.decision_of(series).threshold_words
    rates = rates_words(point.fpr, point.tpr, scene.chosen_rule)
    return [series.name, f"Threshold: {threshold}", rates]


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
    """Return the traits that make the pressed series active, with its threshold at the mouse.

    A click on a threshold's mark leaves that threshold where it is.
    """
    if not scene.shown:
        return {}
    marked = _marked_at(scene, space, dot, pressed)
    if marked is not None and moved is None:
        return marked.activating_traits
    series = marked or _series_at(scene, space, pressed)
    path, places = _vertices(scene.merged_series[series.name], None, space)
    vertex, _ = nearest(*places, space.shares(*(moved or pressed)))
    return series.activating_traits | {"threshold": path.threshold(vertex)}


def _marked_at(scene: Scene, space: Space, dot: Layer | None, place: Place) -> Series | None:
    """Return the series whose threshold is marked at `place`, if there is one."""
    # The dot may stand at the edge of the axes, far from its rates.
    if dot is not None and np.allclose(np.ravel([dot.x, dot.y]), place, rtol=1e-12, atol=0):
        return scene.active_series
    if not scene.show_best or not scene.points:
        return None
    series, distance = _nearest_mark(scene, space, place)
    return series if distance < _MARK_RADIUS else None


def _nearest_mark(scene: Scene, space: Space, place: Place) -> tuple[Series, float]:
    """Return the series whose threshold is nearest to `place`, and how far away that is."""
    distances = {}
    for name, point in scene.points.items():
        series = scene.series[name]
        mark = space.of(series).to_unit([point.fpr], [point.tpr])
        _, distances[series] = nearest(*mark, space.shares(*place))
    return min(distances.items(), key=lambda item: item[1])


def _series_at(scene: Scene, space: Space, place: Place) -> Series:
    """Return the series whose curve is nearest to `place`."""

    def distance_to(series: Series) -> float:
        on_curve = drawing(series, space).handles
        _, distance = nearest(*space.shares(on_curve.x, on_curve.y), space.shares(*place))
        return distance - _ACTIVE_ADVANTAGE if series is scene.active_series else distance

    return min(scene.shown, key=distance_to)
