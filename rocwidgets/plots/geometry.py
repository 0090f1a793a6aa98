"""Thin polylines, and lay handles along them.

Here `u` and `v` are shares of the x and the y axis, from 0 to 1.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.path import Path
from rocwidgets.plots.layers import broken_line
from rocwidgets.plots.spaces import CELLS, Space, in_sight
from rocwidgets.support.arrays import Floats, Ints

# How far thinning may move a line, in cells of the grid.
_TOLERANCE = 0.45
# So few vertices are drawn faster than they are thinned further.
_FEW_VERTICES = 120
_MOST_ROUNDS = 14
# Thinning stops once a round would drop fewer than one vertex in so many.
_LEAST_YIELD = 20
# Keeps a segment of no length from dividing by zero.
_TINY = 1e-300
# Handles are this far apart: about ten pixels, so that they touch.
HANDLE_SPACING = 1 / 36
# Where lines run together, one handle is kept in each cell of a grid this much finer.
_CELLS_PER_SPACING = 1.5


def _corners(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Drop the vertices within level and upright runs, which are most of a staircase's."""
    run = np.abs(u[1:] - u[:-1])
    rise = np.abs(v[1:] - v[:-1])
    level = (rise == 0) & (run > 0)
    upright = (run == 0) & (rise > 0)
    kept = np.ones(len(u), dtype=bool)
    kept[1:-1] = ~((level[1:] & level[:-1]) | (upright[1:] & upright[:-1]))
    return u.compress(kept), v.compress(kept)


def _distances_from_chords(u: Floats, v: Floats, first: int) -> Floats:
    """Return how far every other vertex, from `first`, is from the chord between its neighbours."""
    before = slice(first - 1, -2, 2)
    middle = slice(first, -1, 2)
    after = slice(first + 1, None, 2)
    run = u[after] - u[before]
    rise = v[after] - v[before]
    across = u[middle] - u[before]
    up = v[middle] - v[before]
    along = ((across * run + up * rise) / (run * run + rise * rise + _TINY)).clip(0, 1)
    across -= along * run
    up -= along * rise
    return np.sqrt(across * across + up * up)


def simplified(u: Floats, v: Floats, cells: int = CELLS) -> tuple[Floats, Floats]:
    """Drop the vertices that move a line by less than a third of a pixel, keeping its gaps.

    Each round tries every other vertex, and each segment carries the error it has gathered.
    """
    u, v = _corners(u, v)
    error = np.zeros(max(len(u) - 1, 0))
    for round_number in range(_MOST_ROUNDS):
        if len(u) < _FEW_VERTICES:
            break
        first = 1 + round_number % 2
        inherited = np.maximum(error[first - 1 : -1 : 2], error[first::2])
        gathered = _distances_from_chords(u, v, first) + inherited
        dropped = np.flatnonzero(gathered < _TOLERANCE / cells)
        if round_number > 0 and len(dropped) * _LEAST_YIELD < len(u):
            break
        kept = np.ones(len(u), dtype=bool)
        kept[first + 2 * dropped] = False
        error[first + 2 * dropped - 1] = gathered[dropped]
        u = u.compress(kept)
        v = v.compress(kept)
        error = error.compress(kept[:-1])
    return u, v


def _to_unit(path: Path, space: Space) -> tuple[Floats, Floats]:
    u, v = space.to_unit(path.fpr, path.tpr)
    # Flagging nothing has no precision, but all along the first step it is that of its end.
    start = np.isnan(v).argmin()
    v[:start] = v[start]
    return u, v


def drawn(paths: Iterable[Path], space: Space) -> tuple[Floats, Floats]:
    """Return the x and y of `paths` as one broken line, bent where `space` bends them."""
    pieces = []
    for path in paths:
        piece = _to_unit(path, space)
        bent = space.bends(*piece)
        if bent.any():
            piece = _to_unit(path.subdivided(space.grid, bent), space)
        pieces.append(piece)
    return space.from_unit(*simplified(*broken_line(*pieces), space.cells))


class PlacesOnLine(NamedTuple):
    """Places on a broken line, and the index of the piece that each is on."""

    u: Floats
    v: Floats
    pieces: Ints


def evenly_along(u: Floats, v: Floats, spacing: float) -> PlacesOnLine:
    """Return places that are `spacing` apart along the visible part of a broken line."""
    gaps = np.isnan(v)
    pieces = np.cumsum(gaps)[~gaps]
    u = u[~gaps]
    v = v[~gaps]
    if not len(u):
        return PlacesOnLine(u, v, pieces)
    lengths = np.where(np.diff(pieces) == 0, np.hypot(np.diff(u), np.diff(v)), 0)
    travelled = np.concatenate([[0], np.cumsum(lengths)])
    stops = np.append(np.arange(0, travelled[-1], spacing), travelled[-1])
    pieces = pieces[travelled.searchsorted(stops, "right") - 1]
    u = np.interp(stops, travelled, u)
    v = np.interp(stops, travelled, v)
    column = np.floor(u / spacing * _CELLS_PER_SPACING)
    row = np.floor(v / spacing * _CELLS_PER_SPACING)
    cells = column * 1000 + row  # There are far fewer than 1000 rows.
    visible = np.flatnonzero(in_sight(u, v))
    _, first_in_cell = np.unique(cells[visible], return_index=True)
    kept = np.sort(visible[first_in_cell])
    return PlacesOnLine(u[kept], v[kept], pieces[kept])


def nearest(u: Floats, v: Floats, to: tuple[ArrayLike, ArrayLike]) -> tuple[int, float]:
    """Return the index of the place that is closest `to` another, and its distance."""
    if not len(u):
        return 0, np.inf
    distances = np.nan_to_num(np.hypot(np.subtract(u, to[0]), np.subtract(v, to[1])), nan=np.inf)
    return int(distances.argmin()), float(distances.min())
