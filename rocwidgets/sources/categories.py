"""A column of names, such as labels or folds, as small integer codes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.support.caching import cached_property

# Up to this many values, comparing a column with each beats hashing or counting every row.
FEW_VALUES = 8


@dataclass(frozen=True, eq=False)
class Categories:
    """A column of names, as its distinct values and a code for each row."""

    values: tuple[Hashable, ...]
    # Each row's position in `values`, or -1 if its value is missing.
    codes: Ints

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows of each value."""
        if len(self.values) > FEW_VALUES:
            present = self.codes[self.codes >= 0] if self.codes.min(initial=0) < 0 else self.codes
            return np.bincount(present, minlength=len(self.values))
        return np.array([np.count_nonzero(self.codes == code) for code in range(len(self.values))])

    def among(self, values: Sequence[Hashable]) -> Bools:
        """Return True at the rows that have one of these values."""
        matches = np.zeros(len(self), dtype=bool)
        for value in values:
            matches |= self.codes == self.values.index(value)
        return matches

    def rows_of_each(self) -> list[Ints]:
        """Return the positions of each value, in a column that has no gaps."""
        return np.split(self.codes.argsort(kind="stable"), self.sizes.cumsum()[:-1])

    def arranged(self, values: Sequence[Hashable]) -> Categories:
        """Return the same rows, coded by `values`. A row with another value becomes missing."""
        if tuple(values) == self.values:
            return self
        code_of = {value: code for code, value in enumerate(values)}
        return self._recoded(values, [code_of.get(value, -1) for value in self.values])

    def renamed(self, names: Sequence[Hashable]) -> Categories:
        """Return the same rows with a name for each value. Equal names merge; None is missing."""
        if tuple(names) == self.values:
            return self
        values = sorted_values(list(set(names) - {None}))
        code_of = {value: code for code, value in enumerate(values)}
        return self._recoded(values, [code_of.get(name, -1) for name in names])

    def _recoded(self, values: Sequence[Hashable], new_codes: list[int]) -> Categories:
        # The code of a missing value, -1, takes the last entry.
        recode = np.array([*new_codes, -1], dtype=code_type(len(values)))
        return Categories(tuple(values), recode.take(self.codes))

    def __getitem__(self, rows: Ints | Bools) -> Categories:
        return Categories(self.values, self.codes[rows])

    def where(self, kept: Bools | Ints) -> Categories:
        """Return only these rows, without the values that they no longer have."""
        rows = self[kept]
        remaining = np.flatnonzero(rows.sizes)
        if len(remaining) == len(self.values):
            return rows
        recode = np.full(len(self.values) + 1, -1, dtype=code_type(len(remaining)))
        recode[remaining] = np.arange(len(remaining))
        values = tuple(self.values[code] for code in remaining.tolist())
        return Categories(values, recode.take(rows.codes))


def code_type(count: int) -> np.dtype[Any]:
    """Return the smallest signed integer type that can number `count` values."""
    return np.min_scalar_type(-count - 1)


def sorted_values(values: list[Any]) -> list[Hashable]:
    """Return `values` in order, also if their types differ."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda value: (type(value).__name__, str(value)))


def plain(value: Any) -> Any:
    """Return a NumPy scalar as a Python value, which prints and compares as users expect."""
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    return value.item() if isinstance(value, np.generic) else value
