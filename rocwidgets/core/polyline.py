"""Read parts of a curve's polyline without building all of it. Methods of `Curve`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.arrays import Floats
from rocwidgets.core.path import SMALL, Grid, Path

if TYPE_CHECKING:
    from rocwidgets.core.curve import Curve


def trace(curve: Curve, grid: Grid) -> Path:
    """Both ends of every step that crosses a line of `grid`.

    :meta private:
    """
    if curve.size <= SMALL:
        return Path(curve.fpr, curve.tpr, curve.thresholds)
    crossing = [
        ranking.score_after(ranking.rows_within(lines))
        for ranking, lines in ((curve.negatives, grid.fpr), (curve.positives, grid.tpr))
    ]
    ends = np.unique(np.concatenate([*crossing, curve.score_range]))
    starts = score_before(curve, ends, ties=False)
    scores = np.union1d(ends, starts[~np.isnan(starts)])
    return curve.path(curve.as_thresholds(scores))


def tpr_at(curve: Curve, fpr: ArrayLike, *, top: bool = True) -> Floats:
    """The height of the polyline at each FPR: the `top` of a vertical run, or its foot.

    >>> rw.Results([0, 0, 1, 1], [1, 3, 2, 4]).curve().tpr_at([0.25, 0.5])
    array([0.5, 1. ])
    """
    rates = np.asarray(fpr, dtype=np.float64)
    step = curve.negatives.score_after(curve.negatives.rows_within(rates, reaching=top))
    left, right = (curve.negatives.rate(step, ties=ties) for ties in (False, True))
    low, high = (curve.positives.rate(step, ties=ties) for ties in (False, True))
    share = np.divide(rates - left, right - left, out=np.ones_like(rates), where=right > left)
    height = np.where(share == 1, high, low + (high - low) * share)
    return np.where(rates == 1, 1.0, height) if top else np.where(rates == 0, 0.0, height)


def score_before(curve: Curve, thresholds: ArrayLike, *, ties: bool) -> Floats:
    """The loosest score that each threshold flags; NaN where it flags none."""
    scores = []
    for ranking in (curve.positives, curve.negatives):
        rows = ranking.rows_flagged(thresholds, ties=ties)
        scores.append(np.where(rows > 0, ranking.ordered[rows - 1], np.nan))
    return (np.fmax if curve.lower else np.fmin)(*scores)
