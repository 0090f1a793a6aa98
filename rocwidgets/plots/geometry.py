"""Polylines as shares of the axes: thin them, and lay handles along them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.path import Path
from rocwidgets.plots.layers import broken_line
from rocwidgets.plots.spaces import CELLS, Space, in_sight
from rocwidgets.support.arrays import Floats, Ints

# How far thinning may move a line, in cells of the grid.
_TOLERANCE = 0.45
# So few are drawn faster than they are thinned further.
_FEW_VERTICES = 120
# Handles are this far apart: about ten pixels, so that they touch.
HANDLE_SPACING = 1 / 36


def _corners(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Drop the vertices within level and upright runs, which are most of a staircase's."""
    run, rise = np.abs(u[1:] - u[:-1]), np.abs(v[1:] - v[:-1])
    level, upright = (rise == 0) & (run > 0), (run == 0) & (rise > 0)
    kept = np.ones(len(u), dtype=bool)
    kept[1:-1] = ~(level[1:] & level[:-1] | upright[1:] & upright[:-1])
    return u.compress(kept), v.compress(kept)


def simplified(u: Floats, v: Floats, cells: int = CELLS) -> tuple[Floats, Floats]:
    """Drop the vertices that move a line by less than a third of a pixel, keeping its gaps.

    Each round tries every other vertex, and each segment carries the error it has gathered.
    """
    u, v = _corners(u, v)
    error = np.zeros(max(len(u) - 1, 0))
    for attempt in range(14):
        if len(u) < _FEW_VERTICES:
            break
        first = 1 + attempt % 2
        before, middle, after = (
            slice(first - 1, -2, 2),
            slice(first, -1, 2),
            slice(first + 1, None, 2),
        )
        run, rise = u[after] - u[before], v[after] - v[before]
        across, up = u[middle] - u[before], v[middle] - v[before]
        along = ((across * run + up * rise) / (run * run + rise * rise + 1e-300)).clip(0, 1)
        across -= along * run
        up -= along * rise
        inherited = np.maximum(error[first - 1 : -1 : 2], error[first::2])
        gathered = np.sqrt(across * across + up * up) + inherited
        dropped = np.flatnonzero(gathered < _TOLERANCE / cells)
        if len(dropped) * 20 < len(u) and attempt:
            break
        kept = np.ones(len(u), dtype=bool)
        kept[first + 2 * dropped] = False
        error[first + 2 * dropped - 1] = gathered[dropped]
        u, v, error = u.compress(kept), v.compress(kept), error.compress(kept[:-1])
    return u, v


def _placed(path: Path, space: Space) -> tuple[Floats, Floats]:
    u, v = space.to_unit(path.fpr, path.tpr)
    # Flagging nothing has no precision, but all along the first step it is that of its end.
    start = np.isnan(v).argmin()
    v[:start] = v[start]
    return u, v


def drawn(paths: Iterable[Path], space: Space) -> tuple[Floats, Floats]:
    """Paths as one broken line in `space`, bent where the space bends them."""
    pieces = []
    for path in paths:
        piece = _placed(path, space)
        bent = space.bends(*piece)
        pieces.append(_placed(path.subdivided(space.grid, bent), space) if bent.any() else piece)
    return space.from_unit(*simplified(*broken_line(*pieces), space.cells))


def evenly_along(u: Floats, v: Floats, spacing: float) -> tuple[Floats, Floats, Ints]:
    """Places in sight along a broken line, one to a cell, and the piece that each is on."""
    gaps = np.isnan(v)
    piece, u, v = np.cumsum(gaps)[~gaps], u[~gaps], v[~gaps]
    if not len(u):
        return u, v, piece
    lengths = np.hypot(np.diff(u), np.diff(v)) * (np.diff(piece) == 0)
    travelled = np.concatenate([[0], np.cumsum(lengths)])
    stops = np.append(np.arange(0, travelled[-1], spacing), travelled[-1])
    piece = piece[travelled.searchsorted(stops, "right") - 1]
    u, v = np.interp(stops, travelled, u), np.interp(stops, travelled, v)
    cells = np.floor(u / spacing * 1.5) * 1000 + np.floor(v / spacing * 1.5)
    seen = np.flatnonzero(in_sight(u, v))
    kept = np.sort(seen[np.unique(cells[seen], return_index=True)[1]])
    return u[kept], v[kept], piece[kept]


def nearest(u: Floats, v: Floats, to: tuple[ArrayLike, ArrayLike]) -> tuple[int, float]:
    """Which of the places is closest to another, and how far it is."""
    distances = np.nan_to_num(np.hypot(np.subtract(u, to[0]), np.subtract(v, to[1])), nan=np.inf)
    return (int(distances.argmin()), float(distances.min())) if len(u) else (0, np.inf)
