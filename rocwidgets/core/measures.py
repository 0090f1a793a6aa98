"""Partial areas, and measures of scores that are log likelihood ratios. Methods of `Curve`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy.special import xlogy

from rocwidgets.core.point import Costs, check_number
from rocwidgets.core.ranking import Ranking

if TYPE_CHECKING:
    from rocwidgets.core.curve import Curve

Range: TypeAlias = tuple[float, float]


def partial_auc(
    curve: Curve, fpr: Range | None = None, standardized: bool = False, *, tpr: Range | None = None
) -> float:
    """The area under the curve over a range of FPR, or right of it over a range of TPR.

    The default is `fpr=(0, 0.1)`. The curve is interpolated at the ends of the range.
    `standardized` rescales the area so that chance is 0.5 and perfect is 1 (McClish).

    >>> curve = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
    >>> curve.partial_auc(fpr=(0, 0.5)), curve.partial_auc(tpr=(0.5, 1))
    (0.25, 0.25)
    """
    if fpr is not None and tpr is not None:
        raise TypeError("Give a range of fpr or of tpr, not both.")
    if tpr is None:
        start, end = _check_range("fpr", (0, 0.1) if fpr is None else fpr)
        foot, top = curve.tpr_at([start, end]).tolist()
        area = end * top - start * foot - _area_left(curve, foot, top)
        chance = (end**2 - start**2) / 2
    else:
        start, end = _check_range("tpr", tpr)
        area = end - start - _area_left(curve, start, end)
        chance = (end - start) * (1 - (start + end) / 2)
    area = min(max(area, 0.0), end - start)
    return (1 + (area - chance) / (end - start - chance)) / 2 if standardized else area


def _check_range(name: str, ends: Any) -> Range:
    if np.shape(ends) == (2,):
        start, end = (check_number(f"Each end of {name}", e, 0, 1, ends=True) for e in ends)
        if start < end:
            return start, end
    raise ValueError(f"{name} must be a range (low, high), such as (0, 0.1), not {ends!r}.")


def _area_left(curve: Curve, foot: float, top: float) -> float:
    """The area between the TPR axis and the curve, from one height to another."""
    heights = np.concatenate([[0.0], curve.positives.steps()[1]]) / curve.positives.total
    first, end = max(heights.searchsorted(foot) - 1, 0), heights.searchsorted(top)
    heights = heights[first : end + 1]
    left, right = (curve.negatives.weight(rows[first:end]) for rows in curve.overlap)
    inside, rise = heights.clip(foot, top), np.diff(heights)
    middle = (inside[:-1] + inside[1:]) / 2 - heights[:-1]
    along = np.divide(middle, rise, out=np.zeros_like(rise), where=rise > 0)
    return float((np.diff(inside) * (left + (right - left) * along)).sum() / curve.negatives.total)


def cllr(curve: Curve) -> float:
    """The cost in bits of reading the scores as natural-log likelihood ratios.

    0 is perfect, and scores that are all 0 cost 1. Where low scores point to the target, the
    ratio is the negated score.

    >>> rw.Results([0, 1], [0.0, 0.0]).curve().cllr
    1.0
    """
    sign = _sign_of_ratios(curve, "cllr")
    nats = _mean_surprise(curve.positives, -sign) + _mean_surprise(curve.negatives, sign)
    return nats / (2 * math.log(2))


def _mean_surprise(ranking: Ranking, sign: int) -> float:
    surprise = np.logaddexp(0, sign * ranking.ordered)
    weights = None if ranking.cumulative is None else np.diff(ranking.cumulative)
    return float(np.average(surprise, weights=weights))


def min_cllr(curve: Curve) -> float:
    """`cllr` after the best calibration that keeps the order of the scores.

    >>> rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve().min_cllr
    0.5
    """
    # The slope of each edge of the hull is the calibrated likelihood ratio of its rows.
    run, rise = np.diff(curve.hull.fpr), np.diff(curve.hull.tpr)
    nats = xlogy(run + rise, run + rise) - xlogy(run, run) - xlogy(rise, rise)
    return float(nats.sum() / (2 * math.log(2)))


def actual_dcf(curve: Curve, *, fp_cost: float = 1, fn_cost: float = 1, prior: float) -> float:
    """The cost of Bayes' threshold on natural-log likelihood ratios, scaled as `min_dcf` is.

    It exceeds `min_dcf` by what poor calibration loses, and can be above 1.

    >>> curve = rw.Results([0, 0, 1, 1], [-2.0, 0.5, 1.0, 3.0]).curve()
    >>> curve.actual_dcf(prior=0.5), curve.min_dcf(prior=0.5)
    (0.5, 0.0)
    """
    costs = Costs(fp_cost, fn_cost, prior)
    per_fpr, per_fnr = costs.per_rate(curve.prevalence)
    threshold = _sign_of_ratios(curve, "actual_dcf") * math.log(per_fpr / per_fnr)
    return curve.point(threshold, costs).dcf


def _sign_of_ratios(curve: Curve, measure: str) -> int:
    if curve.coarse:
        raise ValueError(
            f"{measure} needs each row's own score, and this curve has pooled them. "
            "Use the full curve of rows that are in memory."
        )
    return -1 if curve.lower else 1
