"""Put text beside points so that no label covers another, or a point, or leaves the plot.

Here `u` and `v` are shares of the x and the y axis, from 0 to 1, and so are all sizes.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rocwidgets.plots.layers import Line, Text, broken_line
from rocwidgets.plots.spaces import Space
from rocwidgets.plots.ticks import CHARACTER_PIXELS, LINE_PIXELS, PLOT_PIXELS
from rocwidgets.support.arrays import Bools, Floats

_HALF_MARKER = 7 / PLOT_PIXELS
_HALF_HEIGHT = LINE_PIXELS / 2 / PLOT_PIXELS
# A label that is further than this from its point is joined to it by a leader line.
_NEEDS_LEADER = 20 / PLOT_PIXELS
# A label goes up to this much further from its point to keep clear of the curves.
_DETOUR = 45 / PLOT_PIXELS
# And this much further to be on the side of its point that is usually open.
_WRONG_SIDE = 0.02
# The side of the grid in which `crowding` counts.
_CELLS = 72
_OFFSETS_PER_LABEL = 250


class Box(NamedTuple):
    """The room that a label or a marker takes around its centre."""

    u: float
    v: float
    half_width: float
    half_height: float


class _Offsets(NamedTuple):
    """Steps from a point to the near edge of its label. Those of least `penalty` come first."""

    across: Floats
    up: Floats
    penalty: Floats


@cache
def _offsets(open_side: tuple[float, float]) -> _Offsets:
    across, up = np.mgrid[-150:151:10, -280:281:8].reshape(2, -1) / PLOT_PIXELS
    wrong_sides = np.count_nonzero([across * open_side[0] <= 0, up * open_side[1] <= 0], axis=0)
    penalty = np.hypot(across, up) + _WRONG_SIDE * wrong_sides
    order = penalty.argsort(kind="stable")
    return _Offsets(across[order], up[order], penalty[order])


def crowding(u: Floats, v: Floats) -> Floats:
    """Return a summed-area table, which tells at once how many of these places a box covers."""
    counts, _, _ = np.histogram2d(u, v, _CELLS, [(0, 1), (0, 1)])
    return np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))


def _covers_curve(sums: Floats, u: Floats, v: Floats, half_width: float) -> Bools:
    """Return which of the labels with these centres cover a place that `crowding` counted."""
    left, right, low, high = (
        (edge * _CELLS + 0.5).clip(0, _CELLS).astype(np.intp)
        for edge in (u - half_width, u + half_width, v - _HALF_HEIGHT, v + _HALF_HEIGHT)
    )
    return sums[right, high] - sums[left, high] - sums[right, low] + sums[left, low] > 0


def _is_free(u: Floats, v: Floats, half_width: float, taken: Sequence[Box]) -> Bools:
    """Return which of the labels with these centres lie within the plot and clear of `taken`."""
    inside = (np.abs(u - 0.5) <= 0.5 - half_width) & (np.abs(v - 0.5) <= 0.5 - _HALF_HEIGHT)
    box_u, box_v, box_half_width, box_half_height = np.array(taken).T[:, :, None]
    beside_box = np.abs(u - box_u) >= half_width + box_half_width
    above_or_below_box = np.abs(v - box_v) >= _HALF_HEIGHT + box_half_height
    return inside & (beside_box | above_or_below_box).all(axis=0)


def _half_width(text: str) -> float:
    return (len(text) * CHARACTER_PIXELS + 2) / 2 / PLOT_PIXELS


def marker_boxes(u: Floats, v: Floats) -> list[Box]:
    """Return the room that markers take at these places."""
    return [Box(x, y, _HALF_MARKER, _HALF_MARKER) for x, y in zip(u, v, strict=True)]


def label_boxes(u: Floats, v: Floats, texts: Sequence[str]) -> list[Box]:
    """Return the room that these labels take at these places."""
    labels = zip(u, v, texts, strict=True)
    return [Box(x, y, _half_width(text), _HALF_HEIGHT) for x, y, text in labels]


def labels_beside(
    space: Space,
    u: Floats,
    v: Floats,
    texts: Sequence[str],
    colors: Sequence[str],
    curves: Floats,
    avoid: Sequence[Box] = (),
) -> tuple[Line, Text]:
    """Return leader lines and labels for the points at `u` and `v`.

    `curves` is the `crowding` of the curves. A label for which there is no room is left out.
    """
    tried = _OFFSETS_PER_LABEL * (len(u) + len(avoid) // 2)
    across, up, penalty = (steps[:tried] for steps in _offsets(space.open_side))
    taken = [*marker_boxes(u, v), *avoid]
    placed: dict[int, Box] = {}
    leaders = []
    for index, (point_u, point_v, text) in enumerate(zip(u, v, texts, strict=True)):
        half_width = _half_width(text)
        centres_u = point_u + across + np.sign(across) * half_width
        centres_v = point_v + up
        free = _is_free(centres_u, centres_v, half_width, taken)
        if not text or not free.any():
            continue
        detours = np.where(_covers_curve(curves, centres_u, centres_v, half_width), _DETOUR, 0)
        best = np.where(free, penalty + detours, np.inf).argmin()
        box = Box(centres_u[best], centres_v[best], half_width, _HALF_HEIGHT)
        placed[index] = box
        taken.append(box)
        if np.hypot(across[best], up[best]) > _NEEDS_LEADER:
            leaders.append(space.from_unit([point_u, point_u + across[best]], [point_v, box.v]))
    x, y = space.from_unit([box.u for box in placed.values()], [box.v for box in placed.values()])
    placed_texts = tuple(texts[index] for index in placed)
    placed_colors = tuple(colors[index] for index in placed)
    return Line(*broken_line(*leaders), "muted", 0.8), Text(x, y, placed_texts, placed_colors)
