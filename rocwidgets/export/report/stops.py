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

FEWEST_ROWS = 5
_GRID = fine_grid(75)
# Every cohort is counted at every stop, so many cohorts share these points among fewer stops.
_MOST_STOPS, _FEWEST_STOPS, _MOST_POINTS = 300, 30, 4_000
# A scale of so few grades keeps all of them, however rare.
_GRADES = 12


def slider_stops(decision: Decision) -> tuple[list[float], int]:
    """Thresholds from the lowest to the highest, and which of them is the decision's own.

    At one end is NaN, which flags nothing.
    """
    cases = list(decision.cases.values())
    curves = [case.curve for case in cases]
    own = decision.on(decision.tuning).point
    most = int(np.clip(_MOST_POINTS // len(cases), _FEWEST_STOPS, _MOST_STOPS))
    guide = next((case for case in (decision.tuning, *cases) if not case.lacks), None)
    lower = curves[0].lower
    loosest = (max if lower else min)(curve.flag_everything for curve in curves)

    def flagged(threshold: float) -> tuple[int, ...]:
        sides = (side for curve in curves for side in (curve.positives, curve.negatives))
        return tuple(int(side.rows_flagged(threshold)) for side in sides)

    # Of thresholds that flag the same rows, the last is kept.
    every = [math.nan, *(_inner_stops(guide, most) if guide else []), loosest, own.threshold]
    by_rows = {flagged(threshold): threshold for threshold in every}
    order = sorted(by_rows, key=sum, reverse=not lower)
    return [by_rows[rows] for rows in order], order.index(flagged(own.threshold))


def _inner_stops(case: Case, most: int) -> list[float]:
    """From the strictest to the loosest, densest in the tails."""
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
    stops, before = [], 0.0
    for threshold, rows in zip(scores.tolist(), _rows_flagged(case, scores), strict=True):
        if before + FEWEST_ROWS <= rows <= total - FEWEST_ROWS:
            stops.append(threshold)
            before = rows
    return stops


def _rows_flagged(case: Case, thresholds: Floats) -> Floats:
    """How many real rows each threshold flags. A heavy weight does not make one row several."""
    curve = case.curve
    both = curve.positives, curve.negatives
    if is_independent(case.source):
        return np.asarray(sum(side.flagged(thresholds) for side in both) * curve.correction)
    return np.asarray(sum(side.rows_flagged(thresholds) for side in both) / curve.repeats)


def _roundest(curve: RankedCurve, strict: float, loose: float) -> float:
    """The number of fewest digits from `strict` up to, but not including, `loose`."""
    if not math.isfinite(strict):
        return strict
    exact, outward = Decimal(repr(strict)), ROUND_CEILING if curve.lower else ROUND_FLOOR
    for place in count(exact.adjusted() + 1, -1):
        near = float(exact.quantize(Decimal(1).scaleb(place), outward)) + 0.0
        if near < loose if curve.lower else near > loose:
            break
    return near
