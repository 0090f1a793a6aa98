"""How thresholds, rows and rates convert into each other, for one ranking or a stack of them."""

from abc import ABC, abstractmethod
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.support.arrays import Floats, Ints

Side = Literal["left", "right"]


class Counting(ABC):
    """Ascending scores. With `lower` the first of them is flagged first, otherwise the last."""

    lower: bool

    @property
    @abstractmethod
    def size(self) -> Any:
        """The number of rows."""

    @property
    @abstractmethod
    def total(self) -> Any:
        """The weight of all rows."""

    @abstractmethod
    def weight(self, rows: ArrayLike) -> Floats:
        """The weight of the first so many rows."""

    @abstractmethod
    def _rows_weighing(self, weight: Floats) -> Ints:
        """The most rows that weigh no more than this."""

    @abstractmethod
    def _search(self, scores: Floats, side: Side) -> Ints:
        """`searchsorted` in the ascending scores."""

    @abstractmethod
    def _score_at(self, places: ArrayLike) -> Floats:
        """The ascending scores at these places, or at the nearer end."""

    def rows_flagged(self, thresholds: ArrayLike, *, ties: bool = True) -> Ints:
        """How many rows each threshold flags; without `ties`, leaving out those equal to it."""
        cuts = np.asarray(thresholds, dtype=np.float64)
        if not self.lower:
            return np.subtract(self.size, self._search(cuts, "left" if ties else "right"))
        # NaN means "flag nothing", but sorts above every score.
        return self._search(cuts, "right" if ties else "left") * ~np.isnan(cuts)

    def rows_around(self, scores: Floats) -> tuple[Ints, Ints]:
        """`rows_flagged` without and with ties, mostly for the price of one. No score is NaN."""
        below = self._search(scores, "left")
        up_to = below + (self._score_at(below) == scores)
        repeated = (self._score_at(up_to) == scores) & (up_to < self.size)
        if repeated.any():
            up_to = self._search(scores, "right")
        return (below, up_to) if self.lower else (self.size - up_to, self.size - below)

    def share(self, rows: ArrayLike) -> Floats:
        """The share of the class that the first so many rows weigh."""
        return np.divide(self.weight(rows), self.total)

    def flagged(self, thresholds: ArrayLike, *, ties: bool = True) -> Floats:
        """The weight that each threshold flags."""
        return self.weight(self.rows_flagged(thresholds, ties=ties))

    def rate(self, thresholds: ArrayLike) -> Floats:
        """The share of the class that each threshold flags."""
        return self.share(self.rows_flagged(thresholds))

    def rows_within(self, rates: ArrayLike, *, reaching: bool = True) -> Ints:
        """The most rows whose share is at most each rate; without `reaching`, under it (or 0)."""
        limit = np.asarray(rates, dtype=np.float64)
        if not reaching:
            limit = np.maximum(np.nextafter(limit, -1), 0)
        # Multiplying rounds otherwise than the division that makes a reported rate:
        # start just above, and step down until the reported rate is within the limit.
        rows = self._rows_weighing(limit * (self.total * (1 + 1e-15)))
        while (over := self.share(rows) > limit).any():
            rows = rows - over
        return rows

    def score_after(self, rows: ArrayLike) -> Floats:
        """The score flagged next after so many rows, or the last score if none is left."""
        return self._score_at(rows if self.lower else np.subtract(self.size - 1, rows))
