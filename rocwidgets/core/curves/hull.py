"""Convex hulls in ROC space."""

import numpy as np
from scipy.optimize import isotonic_regression

from rocwidgets.core.curves.weights import near_one
from rocwidgets.support.arrays import Floats, Ints, ends_of_runs

# Weighted counts and averaged rates are rounded, so their collinear points miss by this much.
_ROUNDING = 4 * np.finfo(float).eps


def upper_hull(x: Floats, y: Floats) -> Ints:
    """Which points are corners of the upper hull, the first and last point included.

    Neither `x` nor `y` may decrease. The hull's slopes are the isotonic fit of the steps' slopes.
    """
    x, y = np.ldexp(x, near_one(x[-1])), np.ldexp(y, near_one(y[-1]))
    tops = np.flatnonzero(ends_of_runs(x))
    run, rise = (np.diff(axis if len(tops) == len(axis) else axis[tops]) for axis in (x, y))
    rise /= run
    corners = tops[isotonic_regression(rise, weights=run, increasing=False).blocks]
    if y[tops[0]] > y[0]:
        corners = np.concatenate([[0], corners])
    return corners[_without_collinear(x[corners].tolist(), y[corners].tolist())]


def _without_collinear(x: list[float], y: list[float]) -> list[int]:
    kept: list[int] = []
    for new in range(len(x)):
        while len(kept) >= 2:
            old, middle = kept[-2:]
            run, rise = x[new] - x[old], y[new] - y[old]
            height = (y[middle] - y[old]) * run - (x[middle] - x[old]) * rise
            if height > _ROUNDING * (y[new] * run + x[new] * rise):
                break
            kept.pop()
        kept.append(new)
    return kept
