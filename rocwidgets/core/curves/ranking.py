"""The sorted scores of one class: the one structure from which everything is counted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.counting import Counting, SearchSide
from rocwidgets.core.curves.sorting import sorted_in_place, sorted_with_order
from rocwidgets.core.curves.weights import summable
from rocwidgets.support.arrays import Floats, Ints, blocks, ends_of_runs, frozen, row_type
from rocwidgets.support.caching import PicklesWithoutCaches, cached_property
from rocwidgets.support.parallel import map_on_cores


@dataclass(frozen=True, eq=False)
class Ranking(Counting, PicklesWithoutCaches):
    """Rows in the order in which a loosening threshold flags them.

    `values` always ascend; with `lower` the first of them is flagged first, otherwise the last.
    `cumulative[k]` is the weight of the first k rows flagged, or None if each row weighs 1.
    """

    values: Floats
    cumulative: Floats | None = None
    lower: bool = False

    @classmethod
    def sort(cls, scores: Floats, weights: Floats | None = None, lower: bool = False) -> Ranking:
        """Rank `scores`, which this takes over and may sort in place. Weights are positive."""
        if weights is None:
            return cls(frozen(sorted_in_place(scores)), None, lower)
        if len(weights) and weights.min() == weights.max():
            # Equal weights need not follow their rows, which allows the quicker sort.
            cumulative = np.arange(len(scores) + 1, dtype=np.float64)
            cumulative *= summable(weights[0], len(scores))
            return cls(frozen(sorted_in_place(scores)), frozen(cumulative), lower)
        values, order = sorted_with_order(scores)
        cumulative = np.zeros(len(order) + 1)
        ascending = weights.take(order)
        first_flagged_first = ascending if lower else ascending[::-1]
        first_flagged_first.cumsum(out=cumulative[1:])
        return cls(frozen(values), frozen(cumulative), lower)

    @classmethod
    def of_steps(cls, thresholds: Floats, flagged: Floats, lower: bool) -> Ranking:
        """Return a ranking with a row at each threshold (strictest first) that flags more."""
        grows = np.diff(flagged, prepend=0) > 0
        values = thresholds[grows] if lower else thresholds[grows][::-1].copy()
        return cls(frozen(values), frozen(np.concatenate([[0.0], flagged[grows]])), lower)

    def reversed(self) -> Ranking:
        """Return the same unweighted rows, flagged from the other end. It shares the sort."""
        assert self.cumulative is None
        return Ranking(self.values, None, not self.lower)

    def sharing(self, other: Ranking) -> Ranking:
        """Return this ranking on `other`'s array of scores if they are equal, to save memory."""
        same = np.array_equal(self.values, other.values)
        return replace(self, values=other.values) if same else self

    def __len__(self) -> int:
        return len(self.values)

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def total(self) -> float:
        return float(len(self.values) if self.cumulative is None else self.cumulative[-1])

    @property
    def least_rate(self) -> float:
        """About the rate of a single row, below which a curve has nothing to show."""
        return 1 / max(len(self), self.total)

    @property
    def ordered(self) -> Floats:
        """The scores, first flagged first."""
        return self.values if self.lower else self.values[::-1]

    def in_order(self, scores: Floats) -> tuple[Floats, Ints]:
        """Return `scores` in the order in which they are flagged, and the index that each had."""
        values, order = sorted_with_order(scores)
        return (values, order) if self.lower else (values[::-1], order[::-1])

    def weight(self, rows: ArrayLike) -> Floats:
        if self.cumulative is None:
            return np.asarray(rows, dtype=np.float64)
        return self.cumulative.take(np.asarray(rows))

    def share(self, rows: ArrayLike) -> Floats:
        # Without weights, the rows need no copy as floats.
        return np.divide(rows if self.cumulative is None else self.weight(rows), self.total)

    def _rows_weighing(self, weight: Floats) -> Ints:
        if self.cumulative is None:
            return np.minimum(weight, self.total).astype(np.intp)
        return self.cumulative.searchsorted(weight, "right") - 1

    def _search(self, scores: Floats, side: SearchSide) -> Ints:
        return self.values.searchsorted(scores, side)

    def _score_at(self, places: ArrayLike) -> Floats:
        if not len(self.values):
            return np.full(np.shape(places), np.nan)
        return self.values.take(np.asarray(places), mode="clip")

    @cached_property
    def has_ties(self) -> bool:
        """Whether two rows have the same score."""
        return bool(np.count_nonzero(self.values[1:] == self.values[:-1]))

    def _rows_of_steps(self) -> Ints:
        """Return 0, and then the number of rows that each distinct score flags."""
        changes = np.ones(len(self) + 1, dtype=bool)
        np.not_equal(self.values[1:], self.values[:-1], out=changes[1:-1])
        return np.flatnonzero(changes if self.lower else changes[::-1])

    def steps(self) -> tuple[Floats, Floats]:
        """Return the distinct scores, strictest first, and the weight that each flags."""
        if self.has_ties:
            rows = self._rows_of_steps()[1:]
            return self.ordered[rows - 1], self.weight(rows)
        if self.cumulative is None:
            return self.ordered, np.arange(1.0, len(self) + 1)
        return self.ordered, self.cumulative[1:]

    def distinct(self) -> Floats:
        """Return the distinct scores, strictest first."""
        values = self.values[ends_of_runs(self.values)] if self.has_ties else self.values
        return values if self.lower else values[::-1]

    def step_rows(self) -> Ints:
        """Return the number of rows that have each distinct score."""
        return np.diff(self._rows_of_steps())

    def step_weights(self) -> Floats:
        """Return the weight of the rows that have each distinct score."""
        if self.cumulative is None:
            return self.step_rows().astype(np.float64)
        return np.diff(self.weight(self._rows_of_steps()) if self.has_ties else self.cumulative)

    def interleave(self, scores: Floats) -> tuple[Ints, Ints]:
        """Return how many rows are flagged before each score (strictest first), and with it.

        This equals `rows_around`, but is quicker because `scores` are sorted.
        Where nothing ties, both results are one array.
        """
        below, up_to = _ranks(self.values, scores if self.lower else scores[::-1])
        if self.lower:
            return below, up_to
        # High scores are flagged first, so the rows before a score are those above it.
        above = len(self) - up_to[::-1]
        return above, (above if below is up_to else len(self) - below[::-1])


def _ranks(values: Floats, keys: Floats) -> tuple[Ints, Ints]:
    """Return how many `values` are below each key, and how many at most it. Both inputs ascend."""
    below: Ints = np.empty(len(keys), dtype=row_type(len(values)))

    def rank_block(block: slice) -> Ints:
        """Fill a block of `below`, and return the keys in it that equal a value."""
        block_keys = keys[block]
        # The block's first and last key bound its search, which then stays in the cache.
        first = values.searchsorted(block_keys[0])
        last = values.searchsorted(block_keys[-1])
        ranks = values[first:last].searchsorted(block_keys) + first
        below[block] = ranks
        return (values.take(ranks, mode="clip") == block_keys).nonzero()[0] + block.start

    tied = np.concatenate(map_on_cores(rank_block, blocks(len(keys)), len(keys)))
    if not len(tied):
        return below, below
    up_to = below.copy()
    up_to[tied] = values.searchsorted(keys[tied], "right")
    return below, up_to
