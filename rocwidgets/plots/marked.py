"""The overlay of the points that the user has marked, such as readers or published tests."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.marked_points import place_of
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.plots.curves import crowding_of
from rocwidgets.plots.labels import Label, Obstacles, add_labels, labels_beside, rule_place
from rocwidgets.plots.layers import Place, Plot, Points
from rocwidgets.plots.spaces import Space, in_sight, within_axes
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import plural
from rocwidgets.text.short_names import short_name

_LONGEST_NAME = 18


class _Marked(NamedTuple):
    """The triangles that are in sight, their labels, and the names of the other points."""

    triangles: Points
    labels: tuple[Label, ...]
    off_axes: list[str]


def marked_points(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add a triangle with its name for each marked point."""
    if not scene.marked_points or not scene.shown:
        return
    triangles, labels, off_axes = _marked(scene, space)
    add_labels(plot, "marked", space, labels)
    meaning = "marked points" if triangles.colors else None
    hint = "Results from elsewhere, such as a reader's, to set against the curves"
    plot.add("marked", triangles, meaning, hint, glossary=True)
    if off_axes:
        whose = off_axes[0] if len(off_axes) == 1 else f"{len(off_axes)} marked points"
        plot.note(f"off the axes: {whose}", f"Beyond these axes: {', '.join(off_axes)}")
    if unnamed := len(triangles.colors) - len(labels):
        plot.note(f"no room for {plural(unnamed, 'name')}", "Zoom in to part the marked points")


def marked_labels(scene: Scene, space: Space) -> tuple[Label, ...]:
    """Return the names at the triangles, which other labels must keep clear of."""
    return _marked(scene, space).labels if scene.marked_points and scene.shown else ()


def _marked(scene: Scene, space: Space) -> _Marked:
    places = tuple((name, place_of(rates)) for name, rates in scene.marked_points.items())
    # The names avoid only the marks that a drag leaves in place, and so stay still themselves.
    others = scene.points if scene.across_classifiers else {}
    rates = tuple((point.fpr, point.tpr) for name, point in others.items() if name != scene.active)
    return _placed(scene.series, scene.shown, places, rates, rule_place(scene, space), space)


@cached(4)
def _placed(
    all_series: SeriesSet,
    shown: tuple[Series, ...],
    places: tuple[tuple[str, Place], ...],
    rates_to_avoid: tuple[Place, ...],
    dot_place: Place | None,
    space: Space,
    /,
) -> _Marked:
    whole_names = [name for name, _ in places]
    names = [short_name(name, whole_names, _LONGEST_NAME) for name in whole_names]
    u, v = space.to_unit(*np.transpose([rates for _, rates in places]))
    visible = in_sight(u, v)
    texts = list(compress(names, visible))
    x, y = space.from_unit(u[visible], v[visible])
    triangles = Points(x, y, ("ink",) * len(texts), "triangle-up", 10)
    places_to_avoid = space.to_unit(*np.reshape(rates_to_avoid, (-1, 2)).T)
    obstacles = Obstacles().with_marks(*within_axes(*places_to_avoid))
    curves = crowding_of(all_series, shown, space)
    labels = labels_beside(space, triangles, texts, curves, obstacles, dot_place)
    return _Marked(triangles, labels, list(compress(names, ~visible)))
