"""Write a threshold in few digits, or as its grade, without changing what it flags."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.handoff.origin import grade_at
from rocwidgets.support.arrays import Ints
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import FLAG_EVERYTHING, FLAG_NOTHING

_FEWEST_DIGITS = 3
# Whole numbers keep their digits, up to as many as a float holds.
_MOST_WHOLE_DIGITS = 15
# A threshold this short that is not a score was typed by someone, who expects to see it again.
_MOST_TYPED_DIGITS = 8


def threshold_words(curve: RankedCurve, threshold: float, *others: RankedCurve) -> str:
    """Return `threshold_text`, or "flag nothing" or "flag everything" for a trivial threshold."""
    # With this sign, higher is stricter in both directions.
    sign = -1 if curve.lower else 1
    extremes = [sign * end for each in (curve, *others) if each.size for end in each.score_range]
    if not extremes:
        return _in_full(threshold)
    if not sign * threshold <= max(extremes):  # NaN flags nothing too.
        return FLAG_NOTHING
    if sign * threshold <= min(extremes):
        return FLAG_EVERYTHING
    return threshold_text(curve, threshold, *others)


def threshold_text(curve: RankedCurve, threshold: float, *others: RankedCurve) -> str:
    """Return the name of the grade at `threshold`, or for plain scores `threshold_digits`."""
    grade = grade_at(common_grades(curve, *others), threshold, lower=curve.lower)
    return threshold_digits(curve, threshold, *others) if grade is None else grade


def common_grades(curve: RankedCurve, *others: RankedCurve) -> tuple[str, ...]:
    """Return the names of the scores, if all these curves have the same ordered grades."""
    grades = curve.origin.grades
    return grades if all(other.origin.grades == grades for other in others) else ()


@cached(4)
def threshold_digits(curve: RankedCurve, threshold: float, /, *others: RankedCurve) -> str:
    """Return `threshold` in few digits that flag the same rows of `curve` and of `others`."""
    curves = [_with_bin_edges_as_scores(each) for each in (curve, *others)]
    exact = Decimal(repr(float(threshold)))
    all_digits = len(exact.normalize().as_tuple().digits)
    is_short = all_digits <= _FEWEST_DIGITS + 1
    was_typed = all_digits <= _MOST_TYPED_DIGITS and not _is_a_score(threshold, curves)
    if is_short or was_typed or any(each.coarse for each in curves):
        return _in_full(threshold)

    towards_looser = ROUND_CEILING if curve.lower else ROUND_FLOOR
    whole_digits = min(exact.adjusted() + 1, _MOST_WHOLE_DIGITS)
    for digits in range(max(_FEWEST_DIGITS, whole_digits), all_digits):
        nearest = float(Context(digits, ROUND_HALF_EVEN).create_decimal(exact))
        looser = float(Context(digits, towards_looser).create_decimal(exact))
        rows, rows_at_nearest, rows_at_looser = _rows_flagged([threshold, nearest, looser], curves)
        if rows_at_nearest == rows:
            return _in_full(nearest)
        if rows_at_looser == rows:
            return _in_full(looser)
    return _in_full(threshold)


def _with_bin_edges_as_scores(curve: RankedCurve) -> RankedCurve:
    """Return a curve whose scores are those that rounding must not cross."""
    return curve if curve.bin_edges is None else RankedCurve(curve.bin_edges, curve.bin_edges)


def _is_a_score(threshold: float, curves: Sequence[RankedCurve]) -> bool:
    return any(curve.stricter(threshold, ties=True) == threshold for curve in curves)


def _rows_flagged(thresholds: list[float], curves: Sequence[RankedCurve]) -> Ints:
    """Return how many rows each threshold flags in all `curves` together."""
    rankings = [ranking for curve in curves for ranking in (curve.positives, curve.negatives)]
    return np.asarray(np.sum([ranking.rows_flagged(thresholds) for ranking in rankings], axis=0))


def _in_full(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
