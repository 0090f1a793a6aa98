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
class Cells:
    """A cell for each bin, side, fold and cohort with rows. `own` is the column's class's side."""

    bin: Ints
    own: Bools
    fold: Ints
    cohort: Ints
    rows: Ints
    weight: Floats

    def take(self, kept: Bools | Ints) -> Cells:
        """These cells only."""
        return Cells(*(getattr(self, each.name)[kept] for each in fields(self)))


@dataclass(frozen=True, eq=False)
class Bins(PicklesWithoutCaches):
    """Bins in ascending order. `low` and `high` are the extreme scores seen in each.

    `key` is what the engine calls the bin, on the grid of that `fineness`.
    """

    low: Floats
    high: Floats
    key: Floats
    fineness: Floats
    cells: Cells

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def mixed(self) -> Bools:
        """True for a bin of several distinct scores, whose order is lost."""
        return self.low < self.high

    @cached_property
    def edges(self) -> Floats:
        """`low` and `high` together, ascending."""
        return np.column_stack([self.low, self.high]).ravel()

    def total(self, values: Floats | Ints, cells: Bools | slice = slice(None)) -> Floats:
        """The sum in each bin of the `values` of these cells."""
        return np.bincount(self.cells.bin[cells], values[cells], len(self)).astype(np.float64)

    def replacing(self, gone: Bools, finer: Bins) -> Bins:
        """These bins, with `finer` ones in place of those that are `gone`."""
        kept = self.cells.take(~gone[self.cells.bin])
        low, high, key, fineness = (
            np.concatenate([getattr(self, name)[~gone], getattr(finer, name)])
            for name in ("low", "high", "key", "fineness")
        )
        cells = [
            np.concatenate([getattr(kept, each.name), getattr(finer.cells, each.name)])
            for each in fields(Cells)[1:]
        ]
        before = (~gone).cumsum() - 1
        bin = np.concatenate([before[kept.bin], finer.cells.bin + before[-1] + 1])
        order = low.argsort(kind="stable")
        cells_in_order = Cells(order.argsort().astype(np.int32)[bin], *cells)
        return Bins(low[order], high[order], key[order], fineness[order], cells_in_order)

    def disjoint(self) -> Bins:
        """Join bins that overlap, as they may where an engine's logarithm wobbles by a bit."""
        starts = np.append(True, self.low[1:] > np.maximum.accumulate(self.high)[:-1])
        if starts.all():
            return self
        high = np.maximum.reduceat(self.high, np.flatnonzero(starts))
        cells = replace(self.cells, bin=(starts.cumsum() - 1)[self.cells.bin])
        return Bins(self.low[starts], high, self.key[starts], self.fineness[starts], cells)

    def auc_errors(self, own: Floats, others: Floats) -> Floats:
        """How far each bin can move the AUC of a curve with these weights in the bins.

        The pairs within a mixed bin count as ties, and could all be right or all wrong.
        """
        if not (own.any() and others.any()):
            return np.zeros(len(self))
        return (own / own.sum()) * (others / others.sum()) * self.mixed / 2

    @cached_property
    def _cells_by_fold(self) -> dict[int, Ints]:
        return _places_of_each(self.cells.fold)

    def of_each_cohort(self) -> Iterator[Bins]:
        """The same bins for each cohort, so that a threshold snaps alike in all of them."""
        for places in _places_of_each(self.cells.cohort).values():
            cells = self.cells.take(places)
            folds = np.unique(cells.fold, return_inverse=True)[1].astype(cells.fold.dtype)
            own = replace(
                self, cells=replace(cells, fold=folds, cohort=np.zeros_like(cells.cohort))
            )
            vars(own).update(mixed=self.mixed, edges=self.edges)
            yield own

    def of_cohorts(self, codes: Ints) -> Bins:
        """Return the bins that have rows of these cohorts, and count only those rows."""
        cells = self.cells.take(np.isin(self.cells.cohort, codes))
        used, bin = np.unique(cells.bin, return_inverse=True)
        fold = np.unique(cells.fold, return_inverse=True)[1]
        cohort = np.unique(cells.cohort, return_inverse=True)[1]
        cells = replace(cells, bin=bin, fold=fold, cohort=cohort)
        return Bins(self.low[used], self.high[used], self.key[used], self.fineness[used], cells)

    def weights(self, folds: list[int] | None = None) -> tuple[Floats, Floats]:
        """The weight in each bin of the column's class and of the others, in these folds or all."""
        cells = self.cells
        if folds is not None:
            cells = cells.take(np.concatenate([self._cells_by_fold[fold] for fold in folds]))
        both = np.bincount(2 * cells.bin + cells.own, cells.weight, 2 * len(self)).astype(float)
        both, _ = as_exact_multiples(both)
        return both[1::2], both[::2]

    def errors_of_each_curve(self) -> Iterator[Floats]:
        """`auc_errors` of all rows, and then of each fold, each cohort and its folds."""
        yield self.auc_errors(*self.weights())
        if len(self._cells_by_fold) > 1:
            for fold in self._cells_by_fold:
                yield self.auc_errors(*self.weights([fold]))
        if self.cells.cohort.any():
            for cohort in self.of_each_cohort():
                yield from cohort.errors_of_each_curve()

    def too_coarse(self, max_auc_error: float) -> Bools:
        """True for the bins that must be split."""
        split = np.zeros(len(self), dtype=bool)
        split[[0, -1]] = True  # So that the range of the scores is exact.
        for own, weights in zip((True, False), self.weights(), strict=True):
            share = weights / weights.sum()
            tail = np.minimum(share.cumsum(), share[::-1].cumsum()[::-1]) - share
            several = self.total(self.cells.rows, self.cells.own == own) > 1
            split |= several & (share > np.minimum(LARGEST_SHARE, SHARE_OF_TAIL * tail))
        for errors in self.errors_of_each_curve():
            if errors.sum() > max_auc_error:
                # Those that stay add up to at most half of what is allowed.
                split |= errors > max_auc_error / (2 * np.count_nonzero(errors))
        split &= self.mixed
        return self.mixed if len(self) <= FEW_SCORES and not split.any() else split


def _places_of_each(codes: Ints) -> dict[int, Ints]:
    order = codes.argsort(kind="stable").astype(np.int32)
    return dict(enumerate(np.split(order, np.bincount(codes).cumsum()[:-1])))
