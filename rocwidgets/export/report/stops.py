"""Where the report's slider stops.

The explorer's own stops are observed scores, one row apart on small data. In a file that is passed
on, they would list each row's score and class. These are round numbers, several rows apart.
"""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import count, pairwise

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import fine_grid
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.sampling import is_independent
from rocwidgets.support.arrays import Floats

# The fewest rows between two stops.
FEWEST_ROWS = 5
_GRID = fine_grid(75)
# Every cohort is counted at every stop, so many cohorts share these points among fewer stops.
_MOST_POINTS = 4_000
_MOST_STOPS = 300
_FEWEST_STOPS = 30
# A scale of so few grades keeps all of them, however rare.
_GRADES = 12


def slider_stops(decision: Decision) -> tuple[list[float], int]:
    """Return thresholds from the lowest to the highest, and the index of the decision's own.

    At one end is NaN, which flags nothing.
    """
    cases = list(decision.cases.values())
    curves = [case.curve for case in cases]
    chosen = decision.on(decision.tuning).point.threshold
    most = int(np.clip(_MOST_POINTS // len(cases), _FEWEST_STOPS, _MOST_STOPS))
    guide = next((case for case in (decision.tuning, *cases) if not case.lacks), None)
    lower = curves[0].lower
    loosest_of_each = [curve.flag_everything for curve in curves]
    loosest = max(loosest_of_each) if lower else min(loosest_of_each)

    def flagged(threshold: float) -> tuple[int, ...]:
        sides = (side for curve in curves for side in (curve.positives, curve.negatives))
        return tuple(int(side.rows_flagged(threshold)) for side in sides)

    inner = _inner_stops(guide, most) if guide else []
    # Of thresholds that flag the same rows, the last is kept.
    candidates = [math.nan, *inner, loosest, chosen]
    by_rows = {flagged(threshold): threshold for threshold in candidates}
    order = sorted(by_rows, key=sum, reverse=not lower)
    return [by_rows[rows] for rows in order], order.index(flagged(chosen))


def _inner_stops(case: Case, most: int) -> list[float]:
    """Return up to `most` stops from the strictest to the loosest, densest in the tails."""
    curve = case.curve
    traced = curve.trace(_GRID).thresholds
    assert traced is not None
    scores = traced[1:]
    if len(scores) <= _GRADES and _rows_flagged(case, scores)[-1] >= 2 * len(scores):
        return [float(grade) for grade in scores]
    scores = scores[:: math.ceil(len(scores) / most)]
    if not curve.coarse:  # Bins can be counted only at their own edges.
        scores = np.array([_roundest(curve, *pair) for pair in pairwise(scores.tolist())])
    total = _rows_flagged(case, np.array([curve.flag_everything]))[0]
    stops = []
    rows_at_last_stop = 0.0
    for threshold, rows in zip(scores.tolist(), _rows_flagged(case, scores), strict=True):
        if rows_at_last_stop + FEWEST_ROWS <= rows <= total - FEWEST_ROWS:
            stops.append(threshold)
            rows_at_last_stop = rows
    return stops


def _rows_flagged(case: Case, thresholds: Floats) -> Floats:
    """Return how many real rows each threshold flags. A heavy row still counts as one."""
    curve = case.curve
    both = curve.positives, curve.negatives
    if is_independent(case.source):
        return np.asarray(sum(side.flagged(thresholds) for side in both) * curve.correction)
    return np.asarray(sum(side.rows_flagged(thresholds) for side in both) / curve.repeats)


def _roundest(curve: RankedCurve, strict: float, loose: float) -> float:
    """Return the number of fewest digits from `strict` up to, but not including, `loose`."""
    if not math.isfinite(strict):
        return strict
    exact = Decimal(repr(strict))
    toward_loose = ROUND_CEILING if curve.lower else ROUND_FLOOR
    for place in count(exact.adjusted() + 1, -1):
        rounded = float(exact.quantize(Decimal(1).scaleb(place), toward_loose))
        is_stricter = rounded < loose if curve.lower else rounded > loose
        if is_stricter:
            break
    return rounded + 0.0  # This turns -0.0 into 0.0.
