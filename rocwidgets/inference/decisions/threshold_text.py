"""Write a threshold in few digits without changing what it flags."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.support.caching import cached

_FEWEST = 3
# A threshold this short that is not a score was typed by someone, who expects to see it again.
_TYPED = 8


@cached(4)
def threshold_text(curve: RankedCurve, threshold: float, /, *others: RankedCurve) -> str:
    """`threshold` in few digits, but enough of them to flag the same rows, of `others` too."""
    curves = [
        each if each.bin_edges is None else RankedCurve(each.bin_edges, each.bin_edges)
        for each in (curve, *others)
    ]
    exact = Decimal(repr(float(threshold)))
    length = len(exact.normalize().as_tuple().digits)
    typed = length <= _TYPED and all(
        it.stricter(threshold, ties=True) != threshold for it in curves
    )
    if any(it.coarse for it in curves) or typed or length <= _FEWEST + 1:
        return _plain(threshold)
    outward = ROUND_CEILING if curve.lower else ROUND_FLOOR
    for digits in range(max(_FEWEST, min(exact.adjusted() + 1, 15)), length):
        near = [float(Context(digits, r).create_decimal(exact)) for r in (ROUND_HALF_EVEN, outward)]
        cuts = np.array([*near, threshold])
        rows = np.sum(
            [r.rows_flagged(cuts) for it in curves for r in (it.positives, it.negatives)], 0
        )
        if (same := rows[:2] == rows[2]).any():
            return _plain(near[same.argmax()])
    return _plain(threshold)


def _plain(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def threshold_words(curve: RankedCurve, threshold: float, *others: RankedCurve) -> str:
    """A threshold with enough digits to give the same counts, or what it does if it is trivial."""
    sign = -1 if curve.lower else 1
    ends = [sign * end for each in (curve, *others) if each.size for end in each.score_range]
    if not ends:
        return _plain(threshold)
    loosest, *_, strictest = sorted(ends)
    if not sign * threshold <= strictest:
        return "flag nothing"
    return (
        "flag everything"
        if sign * threshold <= loosest
        else threshold_text(curve, threshold, *others)
    )
