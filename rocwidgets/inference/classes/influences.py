"""Each independent unit's influence on an averaged AUC, which its variance follows from.

The classes share their rows, so a unit's influences on all of them are added up before they are
squared. The difference between two classifiers' influences gives the variance of theirs.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.units import Members
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.average_curve import average_shape
from rocwidgets.inference.classes.class_curves import class_curves, sorted_curve
from rocwidgets.inference.classes.pooled import Pool
from rocwidgets.inference.classes.targets import class_weights
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Units:
    """The independent units of all rows: clusters, or else rows with their repeats."""

    of_row: Ints
    # How many independent units each stands for, which is more than 1 only for `counts`.
    copies: Floats

    @classmethod
    def of(cls, source: Source) -> Self:
        """Return the units of a source, or raise `NoInterval` if it holds only counts in bins."""
        rows = sampling.single_rows(source)
        if rows.clusters is not None:
            return cls(rows.clusters.codes, np.ones(len(rows.clusters.values)))
        of_row = np.arange(len(rows))
        if rows.times_scored is not None and rows.input_positions is not None:
            _, of_row = np.unique(rows.input_positions, return_inverse=True)
        copies = np.ones(of_row.max() + 1)
        if rows.counts is not None:
            copies[of_row] = rows.counts
        return cls(of_row, copies)

    def sums(self, values: Floats) -> Floats:
        """Return the sum of the rows' `values` in one copy of each unit."""
        return np.bincount(self.of_row, values, len(self.copies)) / self.copies

    def jackknife(self, weighted_gaps: Floats, weights: Floats) -> Floats:
        """Return each unit's influence on a mean, from each row's weight and weighted gap to it."""
        unit_weights = self.sums(weights)
        count = self.copies[unit_weights > 0].sum()
        return delong.jackknife(
            self.sums(weighted_gaps), unit_weights, weights.sum(), count, self.copies
        )


def average_influences(
    source: Source,
    name: str,
    average: str,
    classes: Sequence[Hashable],
    units: Units,
    progress: Progress | None,
) -> Floats:
    """Return the units' influences, scaled so that their squares sum to the variance."""
    if average == "micro":
        return _on_pooled_auc(source, name, classes, units, progress)
    shares = class_weights(source, classes, average)
    shares = shares / shares.sum()
    influences = np.zeros(len(units.copies))
    for label, share in with_progress(
        zip(classes, shares, strict=True), len(classes), "Interval", progress
    ):
        of_row = units.of_row
        if source.rows.target_weights is not None:
            of_row = of_row[source.rows.is_known(label)]
        sample = sampling.sample_of(source, label)
        scores = sampling.row_scores(source, name, label)
        curve = sorted_curve(Case(source, name, label))
        of_sides = delong.influences_by_class(curve, scores, sample)
        for members, of_side in zip(sample.classes, of_sides, strict=True):
            influences[_units_of(members, of_row)] += share * of_side
    if average == "weighted":
        influences += _through_class_sizes(source, name, classes, shares, units)
    return influences


def _units_of(members: Members, of_row: Ints) -> Ints:
    """Return the number that each of the members' units has among all units."""
    if members.units is None:
        return of_row[members.rows]
    numbers = np.empty(len(members.unit_weights), dtype=np.intp)
    numbers[members.units] = of_row[members.rows]
    return numbers


def _through_class_sizes(
    source: Source, name: str, classes: Sequence[Hashable], shares: Floats, units: Units
) -> Floats:
    """Return the influence that units have on a weighted AUC by making their classes larger."""
    rows = source.rows
    curves = class_curves(source, name)
    areas = np.array([curves[label].auc for label in classes])
    gaps = np.zeros(len(rows))
    labels_of_row = np.zeros(len(rows))
    for label, gap in zip(classes, areas - areas @ shares, strict=True):
        members = np.flatnonzero(rows.is_class(label) & rows.is_known(label))
        gaps[members] += gap
        labels_of_row[members] += 1
    weights = 1 if rows.merged_weights is None else rows.merged_weights
    return units.jackknife(gaps * weights, labels_of_row * weights)


def _on_pooled_auc(
    source: Source, name: str, classes: Sequence[Hashable], units: Units, progress: Progress | None
) -> Floats:
    """Return the influences on the micro AUC, to whose curve a row gives a pair for each class."""
    rows = source.rows
    pool = Pool(rows, name, classes)
    curve = average_shape(source, name, "micro")
    steps = pool.positives.distinct()
    ascending = slice(None) if pool.lower else slice(None, None, -1)
    step_scores = np.ascontiguousarray(steps[ascending])
    gap_of_step = ((1 - curve.auc) - (curve.left + curve.right) / 2)[ascending]

    # For the positive pairs and the negative ones: each row's number, and the sum of their gaps.
    pairs = np.zeros((2, len(rows)))
    gaps = np.zeros((2, len(rows)))
    parts = pool.parts()
    for part in with_progress(parts, len(parts), "Interval", progress):
        block = pool.block(part)
        of_positives = gap_of_step[step_scores.searchsorted(block.scores[block.is_positive])]
        of_negatives = delong.share_ahead(pool.positives, block.scores[block.is_negative])
        sides = (block.is_positive, of_positives), (block.is_negative, of_negatives - curve.auc)
        for side, (wanted, values) in enumerate(sides):
            counts = wanted.sum(axis=1)
            row_of_pair = np.arange(len(counts)).repeat(counts)
            pairs[side, part] = counts
            gaps[side, part] = np.bincount(row_of_pair, values, len(counts))
    weights = 1 if rows.merged_weights is None else rows.merged_weights
    of_positives, of_negatives = map(units.jackknife, gaps * weights, pairs * weights)
    return of_positives + of_negatives
