"""DeLong's variance of an AUC, and of the difference between two.

A row's placement is the share of the other class that it is ranked rightly against. The AUC is
the mean placement of either class, and its variance follows from their spread.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.staircase import Staircase
from rocwidgets.core.uncertainty.units import Members, Sample
from rocwidgets.support.arrays import Floats
from rocwidgets.support.parallel import map_on_cores


def variance_of_curve(curve: RankedCurve | Staircase, freedom: Sequence[float]) -> float:
    """Return the AUC's variance for independent rows.

    `freedom` has the degrees of freedom of the positives and of the negatives: their rows less 1.
    """
    steps = curve if isinstance(curve, Staircase) else Staircase.of(curve)
    left = steps.left
    right = steps.right
    has_ties = left is not right
    misplaced = (left + right) / 2 if has_ties else left
    of_positives = _sum_of_squares(misplaced, 1 - steps.auc, steps.rises)
    # All negatives between two positive scores share a placement, as do those that tie with one.
    between = np.append(left, 1)
    between[1:] -= right
    tpr = np.append(0, steps.tpr)
    of_negatives = _sum_of_squares(tpr, steps.auc, between)
    if has_ties:
        of_negatives += _sum_of_squares((tpr[:-1] + tpr[1:]) / 2, steps.auc, right - left)
    return of_positives / freedom[0] + of_negatives / freedom[1]


def deviation_of_weighted_rows(curve: RankedCurve) -> float:
    """Return the `deviation` of the `influences` where each row is a unit, with no further sort."""
    positives = curve.positives
    negatives = curve.negatives
    before, tied = curve.overlap
    misplaced = (negatives.share(before) + negatives.share(tied)) / 2
    if positives.has_ties:
        misplaced = misplaced.repeat(positives.step_rows())
    # All negatives between two positive scores share a placement, as do those that tie with one.
    shared = np.append(0, positives.steps()[1] / positives.total)
    ends = before
    if tied is not before:
        doubled = shared.repeat(2)
        shared = (doubled[:-1] + doubled[1:]) / 2
        ends = np.column_stack([before, tied]).ravel()
    negative_gaps = (shared - curve.auc).repeat(np.diff(ends, prepend=0, append=len(negatives)))

    def of_class(ranking: Ranking, gaps: Floats) -> float:
        assert ranking.cumulative is not None
        weights = np.diff(ranking.cumulative)
        gaps *= weights
        return deviation(jackknife(gaps, weights, ranking.total, len(ranking), 1))

    of_positives = of_class(positives, (1 - curve.auc) - misplaced)
    return math.hypot(of_positives, of_class(negatives, negative_gaps))


def _sum_of_squares(values: Floats, mean: float, weights: Floats) -> float:
    gaps = values - mean
    return float(np.einsum("i,i,i", gaps, gaps, weights))


def share_ahead(ranking: Ranking, scores: Floats) -> Floats:
    """Return the share of `ranking` that is flagged before each of `scores`, ties as half."""
    ordered, order = ranking.in_order(scores)
    before, tied = ranking.interleave(ordered)
    shares = np.empty(len(scores))
    shares[order] = (ranking.weight(before) + ranking.weight(tied)) / (2 * ranking.total)
    return shares


def influences(curve: RankedCurve, scores: Floats, sample: Sample) -> Floats:
    """Return each unit's influence on the AUC, scaled so that the squares sum to its variance.

    `scores` are those of `curve`, row by row. The difference between two classifiers' influences
    gives the variance of the difference between their areas.
    """
    of_positives, of_negatives = influences_by_class(curve, scores, sample)
    if sample.shared is not None:
        # A cluster that has both classes is one unit, whose two influences add up.
        among_positives, among_negatives = sample.shared
        of_positives[among_positives] += of_negatives[among_negatives]
        of_negatives[among_negatives] = 0
    return np.concatenate([of_positives, of_negatives])


def influences_by_class(curve: RankedCurve, scores: Floats, sample: Sample) -> list[Floats]:
    """Return the `influences` that the units have as positives, and those as negatives."""

    def of_class(members: Members) -> Floats:
        # How far each row's placement is from the mean placement.
        if members is sample.positives:
            gaps = (1 - curve.auc) - share_ahead(curve.negatives, scores[members.rows])
        else:
            gaps = share_ahead(curve.positives, scores[members.rows]) - curve.auc
        copies = 1 if members.copies is None else members.copies
        unit_gaps = members.by_unit(gaps)
        return jackknife(unit_gaps, members.unit_weights, members.total, members.count, copies)

    return map_on_cores(of_class, sample.classes, len(scores))


def jackknife(
    gaps: Floats, weights: Floats, total: float, count: float, copies: Floats | float
) -> Floats:
    """Return what leaving each unit out does to a mean, scaled as `influences` are.

    The mean is over `count` units of weight `total`, and `gaps` has each one's weighted distance
    from it. With equal units this is DeLong's own formula; with unequal ones it makes up for a
    heavy unit's leverage.
    """
    rest = np.maximum(total - weights, total * 1e-15)
    return gaps / rest * np.sqrt(copies * (1 - 1 / count))


def deviation(unit_influences: Floats) -> float:
    """Return the standard deviation that `influences`, or a difference between two, stand for."""
    return float(np.sqrt(np.einsum("i,i", unit_influences, unit_influences)))
