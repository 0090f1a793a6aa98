"""Measures of scores that are natural-log likelihood ratios."""

import math

import numpy as np
from scipy.special import xlogy

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.caching import cached


@cached(1)
def cllr(curve: RankedCurve) -> float:
    """Return the cost in bits of reading the scores as natural-log likelihood ratios."""
    sign = _sign_of_ratios(curve, "cllr")
    nats = _mean_surprise(curve.positives, -sign) + _mean_surprise(curve.negatives, sign)
    return nats / (2 * math.log(2))


def _mean_surprise(ranking: Ranking, sign: int) -> float:
    surprise = np.logaddexp(0, sign * ranking.ordered)
    weights = None if ranking.cumulative is None else np.diff(ranking.cumulative)
    return float(np.average(surprise, weights=weights))


def min_cllr(curve: RankedCurve) -> float:
    """Return `cllr` after the best calibration that keeps the order of the scores."""
    # The slope of each edge of the hull is the calibrated likelihood ratio of its rows.
    run = np.diff(curve.hull.fpr)
    rise = np.diff(curve.hull.tpr)
    nats = xlogy(run + rise, run + rise) - xlogy(run, run) - xlogy(rise, rise)
    return float(nats.sum() / (2 * math.log(2)))


def actual_dcf(curve: RankedCurve, costs: Costs) -> float:
    """Return the cost at Bayes' threshold for log likelihood ratios, scaled as `min_dcf` is."""
    per_fpr, per_fnr = costs.per_rate(curve.prevalence)
    threshold = _sign_of_ratios(curve, "actual_dcf") * math.log(per_fpr / per_fnr)
    return curve.point(threshold, costs).dcf


def _sign_of_ratios(curve: RankedCurve, measure: str) -> int:
    """Return the sign that makes the scores favour the target, or refuse pooled scores."""
    if curve.coarse:
        raise ValueError(
            f"{measure} needs each row's own score, and this curve has pooled them. "
            "Use the full curve of rows that are in memory."
        )
    return -1 if curve.lower else 1
