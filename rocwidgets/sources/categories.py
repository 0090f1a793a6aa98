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
    """A column of names: its distinct `values`, and each row's place among them (-1: missing)."""

    values: tuple[Hashable, ...]
    codes: Ints

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows of each value."""
        if len(self.values) > FEW_VALUES:
            present = self.codes[self.codes >= 0] if self.codes.min(initial=0) < 0 else self.codes
            return np.bincount(present, minlength=len(self.values))
        return np.array([np.count_nonzero(self.codes == at) for at in range(len(self.values))])

    def among(self, values: Sequence[Hashable]) -> Bools:
        """True at the rows that have one of these values."""
        found = np.zeros(len(self), dtype=bool)
        for value in values:
            found |= self.codes == self.values.index(value)
        return found

    def arranged(self, values: Sequence[Hashable]) -> Categories:
        """The same rows, coded by `values`; a row whose value is not there becomes missing."""
        if tuple(values) == self.values:
            return self
        place = {value: at for at, value in enumerate(values)}
        return self._recoded(values, [place.get(value, -1) for value in self.values])

    def renamed(self, names: Sequence[Hashable]) -> Categories:
        """The same rows with a new name for each value. Equal names merge, and None is missing."""
        if tuple(names) == self.values:
            return self
        values = sorted_values(list(set(names) - {None}))
        place = {value: at for at, value in enumerate(values)}
        return self._recoded(values, [place.get(name, -1) for name in names])

    def _recoded(self, values: Sequence[Hashable], new_codes: list[int]) -> Categories:
        recode = np.array([*new_codes, -1], dtype=code_type(len(values)))
        return Categories(tuple(values), recode.take(self.codes))

    def __getitem__(self, rows: Ints | Bools) -> Categories:
        return Categories(self.values, self.codes[rows])

    def where(self, kept: Bools | Ints) -> Categories:
        """These rows only, without the values that they no longer have."""
        rows = self[kept]
        left = np.flatnonzero(rows.sizes)
        if len(left) == len(self.values):
            return rows
        recode = np.full(len(self.values) + 1, -1, dtype=code_type(len(left)))
        recode[left] = np.arange(len(left))
        return Categories(tuple(self.values[at] for at in left.tolist()), recode.take(rows.codes))


def code_type(count: int) -> np.dtype[Any]:
    """The smallest signed type that numbers `count` values."""
    return np.min_scalar_type(-count - 1)


def sorted_values(values: list[Any]) -> list[Hashable]:
    """`values` in order, also where their types differ."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda value: (type(value).__name__, str(value)))


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that prints and compares as users expect."""
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    return value.item() if isinstance(value, np.generic) else value
