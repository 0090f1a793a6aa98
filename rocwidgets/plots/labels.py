"""Put text beside points so that no label covers another, or a point, or leaves the plot."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rocwidgets.plots.layers import Line, Text, broken_line
from rocwidgets.plots.spaces import Space
from rocwidgets.plots.ticks import CHARACTER_PIXELS, LINE_PIXELS, PLOT_PIXELS
from rocwidgets.support.arrays import Floats

# A centre and half a size.
Box = tuple[float, float, float, float]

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


def _half_width(text: str) -> float:
    return (len(text) * CHARACTER_PIXELS + 2) / 2 / PLOT_PIXELS


def boxes(u: Floats, v: Floats, texts: Sequence[str] = ()) -> list[Box]:
    """The room that labels take at these places; without `texts`, that markers take."""
    sizes = [(_half_width(text), _HALF_HEIGHT) for text in texts] or [(_MARKER, _MARKER)] * len(u)
    return [(x, y, *size) for x, y, size in zip(u, v, sizes, strict=True)]


def beside(
    space: Space,
    u: Floats,
    v: Floats,
    texts: Sequence[str],
    colors: Sequence[str],
    curves: Floats,
    avoid: Sequence[Box] = (),
) -> tuple[Line, Text]:
    """Leader lines and labels for points given as shares of the axes. `curves` is a `crowding`."""
    across, up, far = (
        steps[: _NEARBY * (len(u) + len(avoid) // 2)] for steps in _offsets(space.open_side)
    )
    taken = [*boxes(u, v), *avoid]
    placed, leaders = [], []
    for x, y, text, color in zip(u, v, texts, colors, strict=True):
        half = _half_width(text)
        xs, ys = x + across + np.sign(across) * half, y + up
        free = (np.abs(xs - 0.5) <= 0.5 - half) & (np.abs(ys - 0.5) <= 0.5 - _HALF_HEIGHT)
        box_x, box_y, width, height = np.array(taken).T[:, :, None]
        clear = (np.abs(xs - box_x) >= half + width) | (np.abs(ys - box_y) >= _HALF_HEIGHT + height)
        free &= clear.all(axis=0)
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
