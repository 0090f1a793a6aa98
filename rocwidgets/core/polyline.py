"""Read parts of a curve's polyline without building all of it. Methods of `Curve`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.arrays import Floats, Ints, ends_of_runs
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
    alarms, hits = curve.negatives.rows_around(ends), curve.positives.rows_around(ends)
    starts = _loosest(curve, hits[0], alarms[0])
    thresholds, fp, tp = (
        np.column_stack(pair)[:: 1 if curve.lower else -1].ravel()
        for pair in ((starts, ends), alarms, hits)
    )
    thresholds[0] = curve.flag_nothing
    steps = Path(curve.negatives.share(fp), curve.positives.share(tp), thresholds)
    return steps[np.flatnonzero(ends_of_runs(thresholds))]


def tpr_at(curve: Curve, fpr: ArrayLike, *, top: bool = True) -> Floats:
    """The height of the polyline at each FPR: the `top` of a vertical run, or its foot.

    >>> rw.Results([0, 0, 1, 1], [1, 3, 2, 4]).curve().tpr_at([0.25, 0.5])
    array([0.5, 1. ])
    """
    rates = np.asarray(fpr, dtype=np.float64)
    step = curve.negatives.score_after(curve.negatives.rows_within(rates, reaching=top))
    left, right = map(curve.negatives.share, curve.negatives.rows_around(step))
    low, high = map(curve.positives.share, curve.positives.rows_around(step))
    share = np.divide(rates - left, right - left, out=np.ones_like(rates), where=right > left)
    height = np.where(share == 1, high, low + (high - low) * share)
    return np.where(rates == 1, 1.0, height) if top else np.where(rates == 0, 0.0, height)


def score_before(curve: Curve, thresholds: ArrayLike, *, ties: bool) -> Floats:
    """The loosest score that each threshold flags; NaN where it flags none."""
    both = curve.positives, curve.negatives
    return _loosest(curve, *(ranking.rows_flagged(thresholds, ties=ties) for ranking in both))


def _loosest(curve: Curve, hits: Ints, alarms: Ints) -> Floats:
    scores = [
        np.where(rows > 0, ranking.ordered[rows - 1], np.nan)
        for ranking, rows in ((curve.positives, hits), (curve.negatives, alarms))
    ]
    return (np.fmax if curve.lower else np.fmin)(*scores)
