"""The one query that turns rows into counts, for every engine, and the passes that refine it.

Bins lie on a grid of the scores' logarithms, which needs no sample and suits any scale. The first
pass is coarse. Each further one counts the rows of the bins that are too coarse on a finer grid,
or by their scores themselves once they are few.
"""

import math
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import or_
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.by_column import as_cohorts, combinations_of
from rocwidgets.inputs.arrays.checks import as_folds
from rocwidgets.inputs.lazy.expressions import combined
from rocwidgets.inputs.lazy.survey import Checked, floats
from rocwidgets.inputs.tabular.table import describe_column
from rocwidgets.sources.bins import BinCells, Bins
from rocwidgets.support.arrays import Bools, Floats, Ints

# Fineness is the number of bins in which the score doubles. Powers of two make the grids nest.
_FIRST = 2.0**4
_FINEST = 2.0**40
_EXACT = math.inf
_BINS_A_PASS = 40_000
# With many folds or cohorts a pass takes fewer bins, so that the engine's table stays small.
_FOLD_BINS_A_PASS = 1_000_000
_LEAST_SPLIT = 8
MAX_BINS = 2_000_000
_SIZES = sys.float_info.min, sys.float_info.max


def _place(score: nw.Expr) -> nw.Expr:
    """Return a finite number that rises with the score, by 1 for each doubling."""
    size = score.abs().clip(*_SIZES).log(2) + sys.float_info.max_exp
    return size * (1 - 2 * (score < 0).cast(nw.Float64))


def _key(fineness: float) -> nw.Expr:
    if fineness == _EXACT:
        return nw.col("score")
    return (nw.col("place") * fineness).floor().cast(nw.Int64)


@dataclass(frozen=True, eq=False)
class Reduction:
    """The counting of one column of scores, which is for the class `label`."""

    checked: Checked
    column: Any
    label: Hashable

    def run(self, max_auc_error: float, on_pass: Callable[[], object]) -> Bins:
        """Count until no bin is too coarse."""
        sizes = self.checked.groups.sizes
        labels = self.checked.groups.stand_ins.labels
        positive = np.array([label == self.label for label in labels.values])[labels.codes]
        bins = self._count(_EXACT if sizes.sum() <= _BINS_A_PASS else _FIRST, None)
        self._check_same_rows(bins, sizes[positive].sum(), sizes.sum())
        on_pass()
        while (split := bins.too_coarse(max_auc_error)).any():
            if len(bins) + np.count_nonzero(split) > MAX_BINS:
                raise ValueError(
                    f"{describe_column(self.column)} needs more than {MAX_BINS:,} bins for an AUC "
                    f"within {max_auc_error:g}. Raise max_auc_error, or collect the frame."
                )
            fineness = self._next_fineness(bins, split)
            # One grid a pass: DuckDB hashes a single list of keys, but scans lists joined by "or".
            coarsest = float(bins.fineness[split].min())
            split = split & (bins.fineness == coarsest)
            within = _key(coarsest).is_in(bins.key[split].astype(np.int64).tolist())
            finer = self._count(fineness, within)
            old = bins.cells.take(split[bins.cells.bin])
            self._check_same_rows(finer, old.rows[old.positive].sum(), old.rows.sum())
            bins = bins.replacing(split, finer)
            on_pass()
        return bins.disjoint()

    def _count(self, fineness: float, within: nw.Expr | None) -> Bins:
        """Return the rows in each bin, side and fold, among the rows `within`."""
        rows = self.checked.groups.stand_ins
        parts = list(self.checked.by)
        if rows.folds is not None:
            parts.append("folds")
        weight = [] if rows.weights is None else ["weight"]
        score = nw.col(self.checked.scores[self.column])
        positive = combined(
            or_, [nw.col("y_true") == c for c in self.checked.spellings[self.label]]
        )
        frame = self.checked.frame.select(
            *parts, *weight, score=score, place=_place(score), positive=positive
        )
        counted = (
            (frame if within is None else frame.filter(within))
            .with_columns(key=_key(fineness))
            .group_by("key", "positive", *parts)
            .agg(*map(nw.sum, weight), rows=nw.len(), low=nw.min("score"), high=nw.max("score"))
            .collect()
        )
        keys, bin_of_cell = np.unique(floats(counted["key"]), return_inverse=True)
        low = np.full(len(keys), np.inf)
        high = np.full(len(keys), -np.inf)
        np.minimum.at(low, bin_of_cell, floats(counted["low"]))
        np.maximum.at(high, bin_of_cell, floats(counted["high"]))
        fold: Ints = np.zeros(len(counted), dtype=np.int8)
        if rows.folds is not None:
            fold = as_folds(counted["folds"].to_native()).arranged(rows.folds.values).codes
        cohort: Ints = np.zeros(len(counted), dtype=np.int8)
        if rows.cohorts is not None:
            columns = [as_cohorts(counted[alias].to_native()) for alias in self.checked.by]
            cohort = combinations_of(columns).arranged(rows.cohorts.values).codes
        cells = BinCells(
            bin=bin_of_cell.astype(np.int32),
            positive=counted["positive"].to_numpy().astype(bool),
            fold=fold,
            cohort=cohort,
            rows=counted["rows"].to_numpy().astype(np.int64),
            weight=floats(counted["weight" if weight else "rows"]),
            low=floats(counted["low"]),
            high=floats(counted["high"]),
        )
        return Bins(low, high, keys, np.full(len(keys), fineness), cells)

    def _next_fineness(self, bins: Bins, split: Bools) -> float:
        """Return the finest grid on which these bins cannot become more than a pass may return."""
        groups = self.checked.groups.stand_ins
        parts = math.prod(len(part.values) for part in (groups.folds, groups.cohorts) if part)
        allowed = min(_BINS_A_PASS, _FOLD_BINS_A_PASS // parts)
        allowed = max(allowed, 2 * _LEAST_SPLIT * int(np.count_nonzero(split)))
        rows = bins.total(bins.cells.rows)[split]
        fineness = float(bins.fineness[split].min())
        if rows.sum() <= allowed or fineness >= _FINEST:
            return _EXACT
        widths = np.abs(_doublings(bins.high[split]) - _doublings(bins.low[split]))
        fineness *= 2
        while fineness < _FINEST and np.minimum(rows, 2 * fineness * widths + 2).sum() <= allowed:
            fineness *= 2
        return fineness

    def _check_same_rows(self, bins: Bins, positives: int, rows: int) -> None:
        cells = bins.cells
        has_new_part = (cells.fold < 0).any() or (cells.cohort < 0).any()
        if (cells.rows[cells.positive].sum(), cells.rows.sum()) != (
            positives,
            rows,
        ) or has_new_part:
            raise ValueError(
                f"The frame gave other rows for {describe_column(self.column)} when it was read "
                "again. If it samples at random or its files are changing, write it to a file "
                "and open that."
            )


def _doublings(scores: Floats) -> Floats:
    return np.log2(np.abs(scores).clip(*_SIZES))
