"""Rows in the order of their scores, from which any page is read in constant time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.sorting import sorted_with_order
from rocwidgets.sources.rows import Rows
from rocwidgets.support.arrays import Bools, Floats, Ints, row_type

CONFIDENT = "confident"
NEAREST = "nearest"
ORDERS = (CONFIDENT, NEAREST)


@dataclass(frozen=True, eq=False)
class Listing:
    """Some of `rows`, sorted by one classifier's scores. Tied rows are in the data's order.

    Attributes
    ----------
    rows
        The rows that `numbers` point into.
    numbers
        The listed rows, the lowest score first.
    scores
        Their scores, which ascend.
    surest_is_highest
        Whether the classifier is most confident of the row with the highest score.
    """

    rows: Rows
    numbers: Ints
    scores: Floats
    surest_is_highest: bool

    @classmethod
    def sort(cls, rows: Rows, wanted: Bools, scores: Floats, *, lower: bool) -> Self:
        """List the `wanted` rows as if all were flagged. `scores` has an entry for every row."""
        numbers = np.flatnonzero(wanted).astype(row_type(len(rows)))
        if rows.input_positions is not None:
            # Cross-validation leaves its rows fold by fold. Others are in order, which is quick.
            numbers = numbers[rows.input_positions[numbers].argsort(kind="stable")]
        ascending, order = sorted_with_order(scores[numbers])
        _sort_within_ties(ascending, order)
        return cls(rows, numbers.take(order), ascending, surest_is_highest=not lower)

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, threshold: float, *, flagged: bool) -> Self:
        """Return the rows that `threshold` flags, or else the others. Nothing is copied."""
        lower = not self.surest_is_highest
        flagged_count = int(Ranking(self.scores, lower=lower).rows_flagged(threshold))
        boundary = flagged_count if lower else len(self) - flagged_count
        is_upper_part = flagged != lower
        part = slice(boundary, None) if is_upper_part else slice(boundary)
        return replace(
            self,
            numbers=self.numbers[part],
            scores=self.scores[part],
            surest_is_highest=is_upper_part,
        )

    def where(self, kept: Bools) -> Self:
        """Return the listed rows at which `kept`, which has an entry for each of them, is True."""
        return replace(self, numbers=self.numbers[kept], scores=self.scores[kept])

    def page(self, order: str, part: slice = slice(None)) -> Ints:
        """Return the numbers of a `part` of the rows, counted in one of the `ORDERS`."""
        if order not in ORDERS:
            raise ValueError(f"order must be {CONFIDENT!r} or {NEAREST!r}, not {order!r}.")
        is_descending = self.surest_is_highest == (order == CONFIDENT)
        if not is_descending:
            return self.numbers[part]
        places = len(self) - 1 - np.arange(*part.indices(len(self)))
        # Read from the top, a run of ties would come backwards. So each run is mirrored.
        scores = self.scores[places]
        first_tied = self.scores.searchsorted(scores, "left")
        last_tied = self.scores.searchsorted(scores, "right") - 1
        return self.numbers.take(first_tied + last_tied - places)


def _sort_within_ties(ascending: Floats, order: Ints) -> None:
    """Sort, in place, each run of `order` whose scores are equal."""
    starts_run = ascending[1:] != ascending[:-1]
    if (starts_run | (order[1:] > order[:-1])).all():
        return
    # With its run's offset added, no entry can leave that run when all are sorted at once.
    offsets = np.zeros(len(order), dtype=np.int64)
    starts_run.cumsum(out=offsets[1:])
    offsets *= len(order)
    order += offsets
    order.sort()
    order -= offsets
