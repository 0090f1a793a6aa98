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


@cache
def _offsets(side: tuple[float, float]) -> tuple[Floats, Floats]:
    """Steps from a point to the near edge of its label: short ones to `side` come first."""
    across, up = (part.ravel() for part in np.mgrid[-150:151:10, -280:281:8] / PLOT_PIXELS)
    wrong_side = (across * side[0] <= 0).astype(int) + (up * side[1] <= 0)
    order = (np.hypot(across, up) + 0.035 * wrong_side).argsort(kind="stable")
    return across[order], up[order]


def beside(
    space: Space, u: Floats, v: Floats, texts: Sequence[str], colors: Sequence[str]
) -> tuple[Layer, Layer]:
    """Leader lines and labels for points given as shares of the axes."""
    across, up = _offsets(space.open_side)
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
        if not free.any():
            continue
        at = free.argmax()
        taken.append((xs[at], ys[at], half, _HALF_HEIGHT))
        placed.append((xs[at], ys[at], text, color))
        if np.hypot(across[at], up[at]) > _NEEDS_LEADER:
            leaders.append(space.from_unit([x, x + across[at]], [y, ys[at]]))
    xs, ys, texts, colors = zip(*placed, strict=True) if placed else ((), (), (), ())
    return (
        Line(*broken_line(*leaders), "muted", 0.8),
        Text(*space.from_unit(xs, ys), tuple(texts), tuple(colors)),
    )
