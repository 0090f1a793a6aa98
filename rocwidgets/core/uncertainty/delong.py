"""DeLong's variance of an AUC, and of the difference between two.

A row's placement is the share of the other class that it is ranked rightly against. The AUC is
the mean placement of either class, and its variance follows from their spread.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.units import Members, Sample
from rocwidgets.support.arrays import Floats
from rocwidgets.support.parallel import map_on_cores


def variance_of_curve(curve: RankedCurve, freedom: Sequence[float]) -> float:
    """The variance for independent rows, of which each class has one more than its `freedom`."""
    positives, negatives, auc = curve.positives.total, curve.negatives.total, curve.auc
    before, tied = curve.overlap
    hits = np.concatenate([[0.0], curve.positives.steps()[1]])
    ahead = curve.negatives.weight(before)
    through = ahead if tied is before else curve.negatives.weight(tied)
    of_positives = _squares((ahead + through) / (2 * negatives), 1 - auc, np.diff(hits))
    # All negatives between two positive scores share a placement, as do those that tie with one.
    between = np.append(ahead, negatives)
    between[1:] -= through
    hits /= positives
    of_negatives = _squares(hits, auc, between)
    if tied is not before:
        of_negatives += _squares((hits[:-1] + hits[1:]) / 2, auc, through - ahead)
    return of_positives / positives / freedom[0] + of_negatives / negatives / freedom[1]


def _squares(values: Floats, mean: float, weights: Floats) -> float:
    gaps = values - mean
    return float(np.einsum("i,i,i", gaps, gaps, weights))


def share_ahead(ranking: Ranking, scores: Floats) -> Floats:
    """For each of `scores`, the share of `ranking` that is flagged first, ties as half."""
    ordered, order = ranking.in_order(scores)
    before, tied = ranking.interleave(ordered)
    shares = np.empty(len(scores))
    shares[order] = (ranking.weight(before) + ranking.weight(tied)) / (2 * ranking.total)
    return shares


def influences(curve: RankedCurve, scores: Floats, sample: Sample) -> Floats:
    """Each unit's pull on the AUC, scaled so that the squares add up to its variance.

    `scores` are those of `curve`, row by row. The difference between two classifiers' influences
    gives the variance of the difference between their areas.
    """

    def pulls(members: Members) -> Floats:
        positive = members is sample.positives
        ahead = share_ahead(curve.negatives if positive else curve.positives, scores[members.rows])
        gaps = (1 - curve.auc) - ahead if positive else ahead - curve.auc
        # The jackknife: what leaving the unit out does to the mean placement. With equal units
        # this is DeLong's own formula; with unequal ones it makes up for a heavy unit's leverage.
        rest = np.maximum(members.total - members.unit_weights, members.total * 1e-15)
        copies = 1 if members.copies is None else members.copies
        return members.by_unit(gaps) / rest * np.sqrt(copies * (1 - 1 / members.count))

    of_positives, of_negatives = map_on_cores(pulls, sample.classes, len(scores))
    if sample.shared is not None:
        of_positives[sample.shared[0]] += of_negatives[sample.shared[1]]
        of_negatives[sample.shared[1]] = 0
    return np.concatenate([of_positives, of_negatives])


def deviation(pulls: Floats) -> float:
    """The standard deviation that `influences`, or a difference between two, stand for."""
    return float(np.sqrt(np.einsum("i,i", pulls, pulls)))
