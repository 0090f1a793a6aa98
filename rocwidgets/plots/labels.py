"""Put text beside points so that no label covers another, or a point, or leaves the plot."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rocwidgets.core.arrays import Floats
from rocwidgets.plots.layers import Layer, Line, Text, broken_line
from rocwidgets.plots.spaces import Space
from rocwidgets.plots.ticks import CHARACTER_PIXELS, LINE_PIXELS, PLOT_PIXELS

_MARKER = 7 / PLOT_PIXELS
_HALF_HEIGHT = LINE_PIXELS / 2 / PLOT_PIXELS
_NEEDS_LEADER = 20 / PLOT_PIXELS
_CELLS = 72
# A label goes up to this much further from its point to keep clear of the curves.
_DETOUR = 45 / PLOT_PIXELS
_NEARBY = 250


@cache
def _offsets(side: tuple[float, float]) -> tuple[Floats, Floats, Floats]:
    """Steps from a point to the near edge of its label, and how far each feels, nearest first."""
    across, up = (part.ravel() for part in np.mgrid[-150:151:10, -280:281:8] / PLOT_PIXELS)
    wrong_side = (across * side[0] <= 0).astype(int) + (up * side[1] <= 0)
    far = np.hypot(across, up) + 0.02 * wrong_side
    order = far.argsort(kind="stable")
    return across[order], up[order], far[order]


def crowding(u: Floats, v: Floats) -> Floats:
    """A table of sums from which `beside` reads how many of these places any box covers."""
    counts, _, _ = np.histogram2d(u, v, _CELLS, [(0, 1), (0, 1)])
    return np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))


def _covered(sums: Floats, x: Floats, y: Floats, half_width: float) -> Floats:
    left, right, low, high = (
        (edge * _CELLS + 0.5).clip(0, _CELLS).astype(np.intp)
        for edge in (x - half_width, x + half_width, y - _HALF_HEIGHT, y + _HALF_HEIGHT)
    )
    return sums[right, high] - sums[left, high] - sums[right, low] + sums[left, low]


def beside(
    space: Space, u: Floats, v: Floats, texts: Sequence[str], colors: Sequence[str], curves: Floats
) -> tuple[Layer, Layer]:
    """Leader lines and labels for points given as shares of the axes. `curves` is a `crowding`."""
    across, up, far = (steps[: _NEARBY * len(u)] for steps in _offsets(space.open_side))
    # Boxes as centre and half size; the points themselves are the first obstacles.
    taken = [(x, y, _MARKER, _MARKER) for x, y in zip(u, v, strict=True)]
    placed, leaders = [], []
    for x, y, text, color in zip(u, v, texts, colors, strict=True):
        half = (len(text) * CHARACTER_PIXELS + 2) / 2 / PLOT_PIXELS
        xs, ys = x + across + np.sign(across) * half, y + up
        free = (np.abs(xs - 0.5) <= 0.5 - half) & (np.abs(ys - 0.5) <= 0.5 - _HALF_HEIGHT)
        for box_x, box_y, width, height in taken:
            free &= (np.abs(xs - box_x) >= half + width) | (
                np.abs(ys - box_y) >= _HALF_HEIGHT + height
            )
        if not text or not free.any():
            continue
        at = np.where(free, far + _DETOUR * (_covered(curves, xs, ys, half) > 0), np.inf).argmin()
        taken.append((xs[at], ys[at], half, _HALF_HEIGHT))
        placed.append((xs[at], ys[at], text, color))
        if np.hypot(across[at], up[at]) > _NEEDS_LEADER:
            leaders.append(space.from_unit([x, x + across[at]], [y, ys[at]]))
    xs, ys, texts, colors = zip(*placed, strict=True) if placed else ((), (), (), ())
    return (
        Line(*broken_line(*leaders), "muted", 0.8),
        Text(*space.from_unit(xs, ys), tuple(texts), tuple(colors)),
    )
