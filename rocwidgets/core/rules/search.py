"""Find the threshold that a rule asks for, without building the whole curve."""

from bisect import bisect_right

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.gains import shares_flagged
from rocwidgets.core.curves.point import precision_of
from rocwidgets.core.curves.polyline import BRANCHES
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Bools, Floats

# Losses that differ by no more than this share are equally good.
TIE_TOLERANCE = 1e-12
# Sums of rates that are equal may differ by this much.
ROUNDING = 4 * float(np.finfo(float).eps)


def among_lowest(costs: Floats, slack: float | Floats = 0) -> Bools:
    """Return True where a cost equals the lowest, but for rounding and an absolute `slack`."""
    lowest = costs.min(axis=-1, keepdims=True)
    return costs <= lowest * (1 + np.copysign(TIE_TOLERANCE, lowest)) + slack


def max_fpr(curve: RankedCurve, limit: float) -> float:
    """Return the strictest threshold with the highest TPR whose FPR is at most `limit`."""
    allowed_negatives = curve.negatives.rows_within(limit)
    flagged_positives = len(curve.positives)
    if allowed_negatives < len(curve.negatives):
        first_too_many = curve.negatives.score_after(allowed_negatives)
        flagged_positives = int(curve.positives.rows_flagged(first_too_many, ties=False))
    if not flagged_positives:
        return curve.flag_nothing
    return float(curve.positives.ordered[flagged_positives - 1])


def min_tpr(curve: RankedCurve, limit: float) -> float:
    """Return the threshold with the lowest FPR whose TPR is at least `limit`, then the best TPR."""
    if not limit:
        return max_fpr(curve, 0.0)
    too_few_positives = curve.positives.rows_within(limit, reaching=False)
    strictest_that_meets = curve.positives.score_after(too_few_positives)
    return max_fpr(curve, float(curve.negatives.rate(strictest_that_meets)))


def min_specificity(curve: RankedCurve, limit: float) -> float:
    """Return the strictest threshold with the highest TPR whose specificity is at least `limit`."""
    negatives = curve.negatives
    # 1 - limit rounds: start just above it, and step down until the reported specificity is met.
    rows = int(negatives.rows_within(1 - limit + ROUNDING))
    while (negatives.total - negatives.weight(rows)) / negatives.total < limit:
        rows -= 1
    return max_fpr(curve, float(negatives.share(rows)))


def share_flagged(curve: RankedCurve, threshold: float, prior: float | None = None) -> float:
    """Return the share of all rows that `threshold` flags, at `prior`."""
    return float(shares_flagged(curve, threshold, prior))


def loosest_within(
    curve: RankedCurve, ranking: Ranking, limit: float, prior: float | None = None
) -> float:
    """Return the loosest score of one class that flags at most the share `limit` of all rows."""
    scores = ranking.ordered
    rows = bisect_right(scores, limit, key=lambda score: share_flagged(curve, float(score), prior))
    return float(scores[rows - 1]) if rows else curve.flag_nothing


def min_precision(curve: RankedCurve, limit: float, prior: float | None) -> float | None:
    """Return the strictest threshold with the highest TPR whose precision is at least `limit`."""
    positives = curve.positives
    negatives = curve.negatives

    def meets_limit(fp: Floats, tp: Floats) -> Bools:
        return precision_of(fp, tp, negatives.total, positives.total, prior) >= limit

    # Precision is not monotone, so search stretches of the positives, the loosest first.
    stretches = [(0, len(positives) - 1)]
    while stretches:
        first, last = stretches.pop()
        rows = np.append(np.arange(first, last, (last - first) // BRANCHES + 1), last)
        thresholds = positives.ordered[rows]
        fp = negatives.flagged(thresholds)
        tp = positives.flagged(thresholds)
        met = np.flatnonzero(meets_limit(fp, tp))
        if len(met) and (first == last or met[-1] == len(rows) - 1):
            return float(thresholds[met[-1]])
        # No threshold in a gap beats the TP at its end with the FP at its start.
        is_promising = meets_limit(fp[:-1], tp[1:])
        is_promising &= (np.diff(rows) > 1) & (thresholds[:-1] != thresholds[1:])
        if len(met):
            # Only a looser threshold can beat the loosest one that met the limit.
            stretches = [(rows[met[-1]], rows[met[-1]])]
            is_promising[: met[-1]] = False
        stretches += [(rows[gap] + 1, rows[gap + 1] - 1) for gap in np.flatnonzero(is_promising)]
    return None
