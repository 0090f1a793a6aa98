"""How thresholds, rows and rates convert into each other, for one ranking or a stack of them."""

from abc import ABC, abstractmethod
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.support.arrays import Floats, Ints

SearchSide = Literal["left", "right"]


class Counting(ABC):
    """The base of `Ranking` and `Stack`, which counts flagged rows by binary search.

    The scores ascend. With `lower` the first of them is flagged first, otherwise the last.
    "The first so many rows" always means those that a loosening threshold flags first.
    """

    lower: bool

    @property
    @abstractmethod
    def size(self) -> Any:
        """The number of rows, as an int for one ranking and as a column for a stack."""

    @property
    @abstractmethod
    def total(self) -> Any:
        """The weight of all rows, as a float for one ranking and as a column for a stack."""

    @abstractmethod
    def weight(self, rows: ArrayLike) -> Floats:
        """Return the weight of the first so many rows."""

    @abstractmethod
    def _rows_weighing(self, weight: Floats) -> Ints:
        """Return the most rows that weigh no more than this."""

    @abstractmethod
    def _search(self, scores: Floats, side: SearchSide) -> Ints:
        """Return what `searchsorted` gives in the ascending scores."""

    @abstractmethod
    def _score_at(self, places: ArrayLike) -> Floats:
        """Return the ascending scores at these places, or at the nearer end."""

    def rows_flagged(self, thresholds: ArrayLike, *, ties: bool = True) -> Ints:
        """Return how many rows each threshold flags, counting equal scores only with `ties`."""
        cuts = np.asarray(thresholds, dtype=np.float64)
        if not self.lower:
            return np.subtract(self.size, self._search(cuts, "left" if ties else "right"))
        # NaN means "flag nothing", but sorts above every score: the mask sets its count to 0.
        return self._search(cuts, "right" if ties else "left") * ~np.isnan(cuts)

    def rows_around(self, scores: Floats) -> tuple[Ints, Ints]:
        """Return `rows_flagged` without and with ties, mostly in one search. No score is NaN."""
        below = self._search(scores, "left")
        up_to = below + (self._score_at(below) == scores)
        repeated = (self._score_at(up_to) == scores) & (up_to < self.size)
        if repeated.any():
            up_to = self._search(scores, "right")
        return (below, up_to) if self.lower else (self.size - up_to, self.size - below)

    def share(self, rows: ArrayLike) -> Floats:
        """Return the share of the class that the first so many rows weigh."""
        return np.divide(self.weight(rows), self.total)

    def flagged(self, thresholds: ArrayLike, *, ties: bool = True) -> Floats:
        """Return the weight that each threshold flags."""
        return self.weight(self.rows_flagged(thresholds, ties=ties))

    def rate(self, thresholds: ArrayLike) -> Floats:
        """Return the share of the class that each threshold flags."""
        return self.share(self.rows_flagged(thresholds))

    def rows_within(self, rates: ArrayLike, *, reaching: bool = True) -> Ints:
        """Return the most rows whose share is at most each rate, or without `reaching` under it."""
        limit = np.asarray(rates, dtype=np.float64)
        if not reaching:
            limit = np.maximum(np.nextafter(limit, -1), 0)
        # Multiplying rounds otherwise than the division that makes a reported rate:
        # start just above, and step down until the reported rate is within the limit.
        rows = self._rows_weighing(limit * (self.total * (1 + 1e-15)))
        while True:
            is_over = self.share(rows) > limit
            if not is_over.any():
                return rows
            rows = np.where(is_over, rows - 1, rows)

    def score_after(self, rows: ArrayLike) -> Floats:
        """Return the score flagged next after so many rows, or the last score if none is left."""
        return self._score_at(rows if self.lower else np.subtract(self.size - 1, rows))
