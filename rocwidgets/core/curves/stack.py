"""The rankings of many folds, which answer a question together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.counting import Counting, Side
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Floats, Ints, frozen
from rocwidgets.support.caching import cached_property


@dataclass(frozen=True, eq=False)
class Stack(Counting):
    """Rankings, none empty, laid end to end. Each answer has a row for each of them.

    A question is one row for all of them, or a row for each.
    """

    values: Floats
    cumulative: Floats | None
    lower: bool
    # Columns: where each ranking starts in `values` and in `cumulative`, and its length.
    starts: Ints
    zeros: Ints
    lengths: Ints

    @classmethod
    def of(cls, rankings: Sequence[Ranking]) -> Stack:
        """A copy of `rankings`, of which all have weights or none."""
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

    def __getitem__(self, some: slice) -> Stack:
        if len(self.lengths[some]) == len(self.lengths):
            return self
        return replace(
            self, starts=self.starts[some], zeros=self.zeros[some], lengths=self.lengths[some]
        )

    def reversed(self) -> Stack:
        """The same unweighted rows, flagged from the other end."""
        assert self.cumulative is None
        return replace(self, lower=not self.lower)

    @cached_property
    def _each_values(self) -> list[Floats]:
        return _pieces(self.values, self.starts, self.lengths)

    @property
    def rankings(self) -> list[Ranking]:
        """Each by itself, in the stack's memory."""
        if self.cumulative is None:
            return [Ranking(values, None, self.lower) for values in self._each_values]
        each = self._each_values, _pieces(self.cumulative, self.zeros, self.lengths + 1)
        return [Ranking(values, sums, self.lower) for values, sums in zip(*each, strict=True)]

    @property
    def size(self) -> Ints:
        return self.lengths

    @property
    def total(self) -> Floats:
        return self.weight(self.lengths)

    def weight(self, rows: ArrayLike) -> Floats:
        if self.cumulative is None:
            return np.asarray(rows, dtype=np.float64)
        return self.cumulative.take(np.add(self.zeros, rows))

    def _rows_weighing(self, weight: Floats) -> Ints:
        if self.cumulative is None:
            return np.minimum(weight, self.total).astype(np.intp)
        sums = _pieces(self.cumulative, self.zeros, self.lengths + 1)
        return _search_each(sums, weight, "right") - 1

    def _search(self, scores: Floats, side: Side) -> Ints:
        return _search_each(self._each_values, scores, side)

    def _score_at(self, places: ArrayLike) -> Floats:
        return self.values.take(self.starts + np.clip(places, 0, self.lengths - 1))


def _pieces(array: Floats, starts: Ints, lengths: Ints) -> list[Floats]:
    bounds = np.hstack([starts, starts + lengths]).tolist()
    return [array[start:end] for start, end in bounds]


def _search_each(ascending: list[Floats], keys: Floats, side: Side) -> Ints:
    rows = keys if keys.ndim == 2 else [keys] * len(ascending)
    return np.array([it.searchsorted(row, side) for it, row in zip(ascending, rows, strict=True)])
