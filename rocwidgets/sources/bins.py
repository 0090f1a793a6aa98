"""One column of scores as counts in bins, and what the counts leave unknown."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from rocwidgets.core.curves.weights import as_exact_multiples
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.support.caching import PicklesWithoutCaches, cached_property

# A bin of several scores holds at most this share of a class...
LARGEST_SHARE = 1e-3
# ...and at most this much of what lies between it and the nearer end of that class.
SHARE_OF_TAIL = 0.02
# Up to this many distinct scores each get a bin.
FEW_SCORES = 5_000


@dataclass(frozen=True, eq=False)
class BinCells:
    """A table of counts, with a cell for each bin, truth, fold and cohort that has rows."""

    bin: Ints
    # Whether the cell's rows are of the class that the column of scores is for.
    positive: Bools
    fold: Ints
    cohort: Ints
    # The number of its rows, their weight, and their lowest and highest score.
    rows: Ints
    weight: Floats
    low: Floats
    high: Floats

    def take(self, kept: Bools | Ints) -> BinCells:
        """Return only these cells."""
        return BinCells(*(column[kept] for column in self._columns()))

    def followed_by(self, other: BinCells) -> BinCells:
        """Return these cells and then those of `other`."""
        pairs = zip(self._columns(), other._columns(), strict=True)
        return BinCells(*map(np.concatenate, pairs))

    def _columns(self) -> list[np.ndarray]:
        return [getattr(self, column.name) for column in fields(self)]


@dataclass(frozen=True, eq=False)
class Bins(PicklesWithoutCaches):
    """The bins of one column of scores, in ascending order, and the counts in them."""

    # The lowest and the highest score in each bin.
    low: Floats
    high: Floats
    # What the query engine calls each bin, on the grid of that bin's fineness.
    key: Floats
    fineness: Floats
    cells: BinCells
    # For one cohort's counts, the same bins with the counts of all cohorts. Arrays that do not
    # depend on the counts are kept there, once.
    whole: Bins | None = None

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def mixed(self) -> Bools:
        """True for a bin of several distinct scores, whose order is lost."""
        if self.whole is not None:
            return self.whole.mixed
        return self.low < self.high

    @cached_property
    def edges(self) -> Floats:
        """`low` and `high` together, ascending."""
        if self.whole is not None:
            return self.whole.edges
        return np.column_stack([self.low, self.high]).ravel()

    def total(self, values: Floats | Ints, cells: Bools | slice = slice(None)) -> Floats:
        """Return the sum in each bin of `values`, which has one for each cell, over `cells`."""
        return np.bincount(self.cells.bin[cells], values[cells], len(self)).astype(np.float64)

    def replacing(self, removed: Bools, finer: Bins) -> Bins:
        """Return these bins, with the `finer` ones in place of those that are `removed`."""
        kept = ~removed
        low = np.concatenate([self.low[kept], finer.low])
        high = np.concatenate([self.high[kept], finer.high])
        key = np.concatenate([self.key[kept], finer.key])
        fineness = np.concatenate([self.fineness[kept], finer.fineness])

        # Number each cell's bin as in these arrays, and then as in ascending order.
        kept_cells = self.cells.take(kept[self.cells.bin])
        number_among_kept = kept.cumsum() - 1
        unsorted_bin = np.concatenate(
            [number_among_kept[kept_cells.bin], finer.cells.bin + kept.sum()]
        )
        order = low.argsort(kind="stable")
        sorted_bin = order.argsort().astype(np.int32)[unsorted_bin]
        cells = replace(kept_cells.followed_by(finer.cells), bin=sorted_bin)
        return Bins(low[order], high[order], key[order], fineness[order], cells)

    def disjoint(self) -> Bins:
        """Join bins that overlap, as they may if an engine's logarithm is off by a bit."""
        starts = np.append(True, self.low[1:] > np.maximum.accumulate(self.high)[:-1])
        if starts.all():
            return self
        high = np.maximum.reduceat(self.high, np.flatnonzero(starts))
        cells = replace(self.cells, bin=(starts.cumsum() - 1)[self.cells.bin])
        return Bins(self.low[starts], high, self.key[starts], self.fineness[starts], cells)

    def auc_errors(self, positives: Floats, negatives: Floats) -> Floats:
        """Return how far each bin can move the AUC of a curve with these weights in the bins.

        The pairs within a mixed bin count as ties, and could all be right or all wrong.
        """
        if not (positives.any() and negatives.any()):
            return np.zeros(len(self))
        share_of_pairs = (positives / positives.sum()) * (negatives / negatives.sum())
        return np.where(self.mixed, share_of_pairs / 2, 0.0)

    @cached_property
    def _cells_by_fold(self) -> list[Ints]:
        return _positions_of_each(self.cells.fold)

    def of_each_cohort(self) -> Iterator[Bins]:
        """Yield each cohort's counts in these same bins, so that a threshold snaps alike in all."""
        for positions in _positions_of_each(self.cells.cohort):
            cells = self.cells.take(positions)
            cells = replace(cells, fold=_renumbered(cells.fold), cohort=np.zeros_like(cells.cohort))
            yield replace(self, cells=cells, whole=self)

    def of_cohorts(self, codes: Ints) -> Bins:
        """Return the bins of these cohorts' rows alone.

        The edges are taken from those rows too, so that no threshold is another row's score.
        """
        cells = self.cells.take(np.isin(self.cells.cohort, codes))
        used, bin_of_cell = np.unique(cells.bin, return_inverse=True)
        low = np.full(len(used), np.inf)
        high = np.full(len(used), -np.inf)
        np.minimum.at(low, bin_of_cell, cells.low)
        np.maximum.at(high, bin_of_cell, cells.high)
        cells = replace(
            cells, bin=bin_of_cell, fold=_renumbered(cells.fold), cohort=_renumbered(cells.cohort)
        )
        return Bins(low, high, self.key[used], self.fineness[used], cells)

    def weights(self, folds: list[int] | None = None) -> tuple[Floats, Floats]:
        """Return each bin's weight of positives, and of negatives, in these folds or in all."""
        cells = self.cells
        chosen: Ints | slice = slice(None)
        if folds is not None:
            chosen = np.concatenate([self._cells_by_fold[fold] for fold in folds])
        # Sum 2k is that of the negatives in bin k, and sum 2k + 1 that of its positives.
        slots = 2 * cells.bin[chosen] + cells.positive[chosen]
        sums = np.bincount(slots, cells.weight[chosen], 2 * len(self)).astype(float)
        sums, _ = as_exact_multiples(sums)
        return sums[1::2], sums[::2]

    def errors_of_each_curve(self) -> Iterator[Floats]:
        """Yield the `auc_errors` of all rows, and then of each fold, each cohort and its folds."""
        yield self.auc_errors(*self.weights())
        if len(self._cells_by_fold) > 1:
            for fold in range(len(self._cells_by_fold)):
                yield self.auc_errors(*self.weights([fold]))
        if self.cells.cohort.any():
            for cohort in self.of_each_cohort():
                yield from cohort.errors_of_each_curve()

    def too_coarse(self, max_auc_error: float) -> Bools:
        """Return True for the bins that must be split."""
        split = np.zeros(len(self), dtype=bool)
        split[[0, -1]] = True  # So that the range of the scores is exact.
        for positive, weights in zip((True, False), self.weights(), strict=True):
            share = weights / weights.sum()
            tail = np.minimum(share.cumsum(), share[::-1].cumsum()[::-1]) - share
            several_rows = self.total(self.cells.rows, self.cells.positive == positive) > 1
            split |= several_rows & (share > np.minimum(LARGEST_SHARE, SHARE_OF_TAIL * tail))
        for errors in self.errors_of_each_curve():
            if errors.sum() > max_auc_error:
                # The errors of the bins that stay add up to at most half of what is allowed.
                split |= errors > max_auc_error / (2 * np.count_nonzero(errors))
        split &= self.mixed
        if len(self) <= FEW_SCORES and not split.any():
            return self.mixed
        return split


def _positions_of_each(codes: Ints) -> list[Ints]:
    """Return the positions at which `codes` is 0, those at which it is 1, and so on."""
    order = codes.argsort(kind="stable").astype(np.int32)
    return np.split(order, np.bincount(codes).cumsum()[:-1])


def _renumbered(codes: Ints) -> Ints:
    """Return codes that run from 0 without gaps, in the same order."""
    return np.unique(codes, return_inverse=True)[1].astype(codes.dtype)
