"""The rankings of many folds, which are all counted in one call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.counting import Counting, SearchSide
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Floats, Ints, frozen
from rocwidgets.support.caching import cached_property


@dataclass(frozen=True, eq=False)
class Stack(Counting):
    """Several rankings, none of them empty, whose arrays are laid end to end.

    The methods of `Counting` return a row for each ranking. They take either one row for all
    rankings, or a row for each.
    """

    values: Floats
    cumulative: Floats | None
    lower: bool
    # Columns: where each ranking starts in `values` and in `cumulative`, and its length.
    starts: Ints
    cumulative_starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, rankings: Sequence[Ranking]) -> Stack:
        """Return a stack of copies of `rankings`, of which all have weights or none has."""
        lengths = np.array([len(ranking) for ranking in rankings])
        starts = lengths.cumsum() - lengths
        sums = [ranking.cumulative for ranking in rankings if ranking.cumulative is not None]
        return cls(
            frozen(np.concatenate([ranking.values for ranking in rankings])),
            frozen(np.concatenate(sums)) if sums else None,
            rankings[0].lower,
            starts[:, None],
            (starts + np.arange(len(rankings)))[:, None],
            lengths[:, None],
        )

    def __getitem__(self, part: slice) -> Stack:
        if len(self.lengths[part]) == len(self.lengths):
            return self
        return replace(
            self,
            starts=self.starts[part],
            cumulative_starts=self.cumulative_starts[part],
            lengths=self.lengths[part],
        )

    def reversed(self) -> Stack:
        """Return the same unweighted rows, flagged from the other end."""
        assert self.cumulative is None
        return replace(self, lower=not self.lower)

    @cached_property
    def _values_by_ranking(self) -> list[Floats]:
        return _pieces(self.values, self.starts, self.lengths)

    @property
    def rankings(self) -> list[Ranking]:
        """The separate rankings, which share the stack's memory."""
        if self.cumulative is None:
            return [Ranking(values, None, self.lower) for values in self._values_by_ranking]
        pairs = zip(
            self._values_by_ranking, self._cumulative_by_ranking(self.cumulative), strict=True
        )
        return [Ranking(values, cumulative, self.lower) for values, cumulative in pairs]

    def _cumulative_by_ranking(self, cumulative: Floats) -> list[Floats]:
        # Each starts with a 0, and so is one longer than its scores.
        return _pieces(cumulative, self.cumulative_starts, self.lengths + 1)

    @property
    def size(self) -> Ints:
        return self.lengths

    @property
    def total(self) -> Floats:
        return self.weight(self.lengths)

    def weight(self, rows: ArrayLike) -> Floats:
        if self.cumulative is None:
            return np.asarray(rows, dtype=np.float64)
        return self.cumulative.take(np.add(self.cumulative_starts, rows))

    def _rows_weighing(self, weight: Floats) -> Ints:
        if self.cumulative is None:
            return np.minimum(weight, self.total).astype(np.intp)
        return _search_each(self._cumulative_by_ranking(self.cumulative), weight, "right") - 1

    def _search(self, scores: Floats, side: SearchSide) -> Ints:
        return _search_each(self._values_by_ranking, scores, side)

    def _score_at(self, places: ArrayLike) -> Floats:
        return self.values.take(self.starts + np.clip(places, 0, self.lengths - 1))


def _pieces(array: Floats, starts: Ints, lengths: Ints) -> list[Floats]:
    bounds = np.hstack([starts, starts + lengths]).tolist()
    return [array[start:end] for start, end in bounds]


def _search_each(ascending: list[Floats], keys: Floats, side: SearchSide) -> Ints:
    rows = keys if keys.ndim == 2 else [keys] * len(ascending)
    pairs = zip(ascending, rows, strict=True)
    return np.array([array.searchsorted(row, side) for array, row in pairs])
