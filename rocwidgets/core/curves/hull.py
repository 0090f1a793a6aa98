"""Convex hulls in ROC space."""

import numpy as np
from scipy.optimize import isotonic_regression

from rocwidgets.core.curves.weights import near_one
from rocwidgets.support.arrays import Floats, Ints, ends_of_runs

# Weighted counts and averaged rates are rounded, so their collinear points miss by this much.
_ROUNDING = 4 * np.finfo(float).eps


def upper_hull(x: Floats, y: Floats) -> Ints:
    """Return the indices of the upper hull's corners, the first and last point included.

    Neither `x` nor `y` may decrease. The hull's slopes are the isotonic fit of the steps' slopes.
    """
    x = np.ldexp(x, near_one(x[-1]))
    y = np.ldexp(y, near_one(y[-1]))
    # Of a vertical run only the top can be a corner, and every other step has a finite slope.
    tops = np.flatnonzero(ends_of_runs(x))
    has_vertical_runs = len(tops) < len(x)
    widths = np.diff(x[tops] if has_vertical_runs else x)
    slopes = np.diff(y[tops] if has_vertical_runs else y)
    slopes /= widths
    corners = tops[isotonic_regression(slopes, weights=widths, increasing=False).blocks]
    if y[tops[0]] > y[0]:
        corners = np.concatenate([[0], corners])
    return corners[_without_collinear(x[corners].tolist(), y[corners].tolist())]


def _without_collinear(x: list[float], y: list[float]) -> list[int]:
    """Return the indices of the points that lie above their neighbours' chord, beyond rounding."""
    kept: list[int] = []
    for new in range(len(x)):
        while len(kept) >= 2:
            old, middle = kept[-2:]
            run = x[new] - x[old]
            rise = y[new] - y[old]
            height = (y[middle] - y[old]) * run - (x[middle] - x[old]) * rise
            if height > _ROUNDING * (y[new] * run + x[new] * rise):
                break
            kept.pop()
        kept.append(new)
    return kept
