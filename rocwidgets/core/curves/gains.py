"""The gains table, which cuts a ranking into bins of equal shares of the rows, such as deciles."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves import polyline
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.formulas import flagged_of, quotient
from rocwidgets.core.curves.point import precision_of
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Floats, Ints

MOST_BINS = 100_000
# Each round of a search settles so many bits of the number of rows.
_BITS_A_ROUND = 4
# A share that a prior or weights have rounded up by no more than this is still within its bin.
_MARGIN = 1 + 1e-13


def check_bins(bins: object) -> int:
    """Return the number of bins as an int, or refuse it."""
    if not isinstance(bins, Integral) or isinstance(bins, bool) or not 1 <= int(bins) <= MOST_BINS:
        raise ValueError(
            f"bins must be a whole number from 1 to {MOST_BINS:,}, such as 10 for deciles, "
            f"not {bins!r}."
        )
    return int(bins)


def shares_flagged(curve: RankedCurve, thresholds: ArrayLike, prior: float | None) -> Floats:
    """Return the share of all rows that each threshold flags, at `prior`."""
    fp = curve.negatives.flagged(thresholds)
    tp = curve.positives.flagged(thresholds)
    return np.asarray(flagged_of(fp, tp, curve.negatives.total, curve.positives.total, prior))


def thresholds_within(curve: RankedCurve, shares: Floats, prior: float | None) -> Floats:
    """Return the loosest threshold that flags no more than each share, or NaN if none does."""

    def rows_within(ranking: Ranking) -> Ints:
        """Return how many of a class's rows have such a score, by ever finer searches."""
        rows = np.zeros(len(shares), dtype=np.intp)
        for bit in reversed(range(0, len(ranking).bit_length(), _BITS_A_ROUND)):
            tried = rows[:, None] + (np.arange(1, 2**_BITS_A_ROUND) << bit)
            flagged = shares_flagged(curve, ranking.score_after(tried - 1), prior)
            is_within = (flagged <= shares[:, None] * _MARGIN) & (tried <= len(ranking))
            rows += is_within.sum(axis=1) << bit
        return rows

    positives = curve.positives
    negatives = curve.negatives
    if curve.lacks:
        # An empty ranking has no score to look up, so the other one stands for both.
        positives = negatives = max(positives, negatives, key=len)
    return polyline.loosest(positives, negatives, rows_within(positives), rows_within(negatives))


def gains_columns(curve: RankedCurve, bins: int, prior: float | None) -> dict[str, Floats | Ints]:
    """Return the columns of `Results.gains`. A bin that ties leave without rows is left out."""
    numbers = np.arange(1, bins + 1)
    thresholds = np.full(bins, np.nan)
    if curve.size:
        thresholds = thresholds_within(curve, numbers / bins, prior)
        thresholds[-1] = curve.flag_everything
    rows_flagged = curve.positives.rows_flagged(thresholds)
    rows_flagged += curve.negatives.rows_flagged(thresholds)
    has_rows = np.diff(rows_flagged, prepend=0) > 0
    thresholds = thresholds[has_rows]

    tp = curve.positives.flagged(thresholds)
    fp = curve.negatives.flagged(thresholds)
    positives = curve.positives.total
    negatives = curve.negatives.total
    tp_in_bin = np.diff(tp, prepend=0)
    fp_in_bin = np.diff(fp, prepend=0)
    to_counts = curve.correction / curve.repeats
    flagged = shares_flagged(curve, thresholds, prior)
    captured = quotient(tp, positives)
    columns = {
        "bin": numbers[has_rows],
        "threshold": thresholds,
        "rows": (tp_in_bin + fp_in_bin) * to_counts,
        "positives": tp_in_bin * to_counts,
        "rate": precision_of(fp_in_bin, tp_in_bin, negatives, positives, prior),
        "flagged": flagged,
        "captured": captured,
        "lift": quotient(captured, flagged),
        "passed_rate": precision_of(negatives - fp, positives - tp, negatives, positives, prior),
    }
    if curve.earnings is not None:
        columns["profit"] = curve.earnings.at(thresholds)
    return columns
