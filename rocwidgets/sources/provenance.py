"""The record of where rows came from, and of what was not counted."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self


class LeftOut(NamedTuple):
    """Rows that were read but not counted.

    Attributes
    ----------
    rows : int
        How many there are.
    reason : str
        Why they were left out, in words that follow "12 rows".

    Examples
    --------
    >>> results = rw.Results([0, 1, 1, -1], [0.2, 0.6, 0.9, 0.5], ignore=[-1])
    >>> left_out = results.description.left_out[0]
    >>> left_out.rows, left_out.reason
    (1, 'labelled -1')
    """

    rows: int
    reason: str


@dataclass(frozen=True)
class Provenance:
    """Where rows came from, and what became of the rows and columns that were read."""

    # Completes "Read 100 rows from ...". It is shared in reports, so it names no folder.
    origin: str = "arrays"
    rows_read: int = 0
    # Without the rows that `dropna` dropped, which the outline counts.
    left_out: tuple[LeftOut, ...] = ()
    # The columns of each role, under the name of its argument.
    roles: Mapping[str, tuple[Hashable, ...]] = field(default_factory=dict)
    # Each column without a role, and its values where they are few.
    unused: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    # What was taken as evident or converted, in whole sentences.
    notes: tuple[str, ...] = ()
    # For a class that `pos_label` made of several labels, those labels.
    joined_labels: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    # Whether the rows were read as verification trials.
    of_trials: bool = False

    def leaving_out(self, rows: int, reason: str) -> Self:
        """Return a copy that also records these rows as left out, if there are any."""
        if not rows:
            return self
        return replace(self, left_out=(*self.left_out, LeftOut(rows, reason)))
