"""Find the threshold that a rule asks for, without building the whole curve."""

from bisect import bisect_right

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.formulas import flagged_of
from rocwidgets.core.curves.point import precision_of
from rocwidgets.core.curves.polyline import BRANCHES
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Bools, Floats

TIE_TOLERANCE = 1e-12
# Sums of rates that are equal may differ by this much.
ROUNDING = 4 * float(np.finfo(float).eps)


def among_lowest(costs: Floats, slack: float | Floats = 0) -> Bools:
    """True where a cost equals the lowest, but for rounding and an absolute `slack`."""
    return costs <= costs.min(axis=-1, keepdims=True) * (1 + TIE_TOLERANCE) + slack


def max_fpr(curve: RankedCurve, limit: float) -> float:
    """The strictest threshold with the highest TPR whose FPR is at most `limit`."""
    positives, negatives = curve.positives, curve.negatives
    allowed = negatives.rows_within(limit)
    hits = len(positives)
    if allowed < len(negatives):
        hits = int(positives.rows_flagged(negatives.score_after(allowed), ties=False))
    return float(positives.ordered[hits - 1]) if hits else curve.flag_nothing


def min_tpr(curve: RankedCurve, limit: float) -> float:
    """The threshold with the lowest FPR whose TPR is at least `limit`, and then the best TPR."""
    needed = curve.positives.score_after(curve.positives.rows_within(limit, reaching=False))
    return max_fpr(curve, float(curve.negatives.rate(needed)) if limit else 0.0)


def min_specificity(curve: RankedCurve, limit: float) -> float:
    """Return the strictest threshold with the highest TPR whose specificity is at least `limit`."""
    negatives = curve.negatives
    # 1 - limit rounds: start just above it, and step down until the reported specificity is met.
    rows = int(negatives.rows_within(1 - limit + ROUNDING))
    while (negatives.total - negatives.weight(rows)) / negatives.total < limit:
        rows -= 1
    return max_fpr(curve, float(negatives.share(rows)))


def share_flagged(curve: RankedCurve, threshold: float, prior: float | None = None) -> float:
    """The share of all rows that `threshold` flags, at `prior`."""
    fp, tp = curve.negatives.flagged(threshold), curve.positives.flagged(threshold)
    return float(flagged_of(fp, tp, curve.negatives.total, curve.positives.total, prior))


def loosest_within(
    curve: RankedCurve, side: Ranking, limit: float, prior: float | None = None
) -> float:
    """The loosest score of one class that flags at most the share `limit` of all rows."""
    scores = side.ordered
    rows = bisect_right(
        range(len(side)), limit, key=lambda at: share_flagged(curve, float(scores[at]), prior)
    )
    return float(scores[rows - 1]) if rows else curve.flag_nothing


def min_precision(curve: RankedCurve, limit: float, prior: float | None) -> float | None:
    """The strictest threshold with the highest TPR whose precision is at least `limit`."""
    positives, negatives = curve.positives, curve.negatives
    totals = negatives.total, positives.total
    # Precision is not monotone, so search stretches of the positives, the loosest first.
    stretches = [(0, len(positives) - 1)]
    while stretches:
        first, last = stretches.pop()
        rows = np.append(np.arange(first, last, (last - first) // BRANCHES + 1), last)
        thresholds = positives.ordered[rows]
        fp, tp = negatives.flagged(thresholds), positives.flagged(thresholds)
        met = np.flatnonzero(precision_of(fp, tp, *totals, prior) >= limit)
        if len(met) and (first == last or met[-1] == len(rows) - 1):
            return float(thresholds[met[-1]])
        # No threshold in a stretch beats the hits at its end with the false alarms at its start.
        hopeful = precision_of(fp[:-1], tp[1:], *totals, prior) >= limit
        hopeful &= (np.diff(rows) > 1) & (thresholds[:-1] != thresholds[1:])
        if len(met):
            stretches = [(rows[met[-1]], rows[met[-1]])]
            hopeful[: met[-1]] = False
        stretches += [(rows[at] + 1, rows[at + 1] - 1) for at in np.flatnonzero(hopeful)]
    return None
