"""How messages refer to the user's columns and rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from rocwidgets.sources.categories import plain
from rocwidgets.sources.rows import RowIndex
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.text.formatting import plural

# Says where the user finds the row at a position, as in "row 7 of a.csv".
Place: TypeAlias = Callable[[int], str]


def position_text(position: int, index: RowIndex = None) -> str:
    """Return text such as "position 3", with the user's own index if that differs."""
    name = position if index is None else plain(index[position])
    if isinstance(name, int) and name == position:
        return f"position {position}"
    return f"position {position}, index {name!r}"


def place_among(place: Place, rows: Ints | None) -> Place:
    """Return `place` for positions among these `rows`. None stands for all rows."""
    return place if rows is None else lambda position: place(int(rows[position]))


def rows_text(where: Bools, index: RowIndex = None, place: Place | None = None) -> str:
    """Return text such as "2 rows (first at position 3)" for the rows where `where` is True."""
    count = int(np.count_nonzero(where))
    first = int(where.argmax())
    location = position_text(first, index) if place is None else place(first)
    preposition = "first at" if count > 1 else "at"
    return f"{plural(count, 'row')} ({preposition} {location})"


@dataclass(frozen=True)
class Naming:
    """The user's words for the arguments of `Results`, where they came out of a table.

    `columns` and `places` are keyed by what an argument is otherwise called, such as "y_true".
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    # Where a row is found. An entry in `places` overrides it for one argument.
    place: Place | None = None
    places: Mapping[str, Place] = field(default_factory=dict)
    index: RowIndex = None

    def of(self, argument: str) -> str:
        """Return what the user calls `argument`."""
        return self.columns.get(argument, argument)

    def count(self, argument: str, where: Bools) -> int:
        """Return how many of the user's rows of `argument` stand where `where` is True."""
        return int(np.count_nonzero(where))

    def rows(self, argument: str, where: Bools) -> str:
        """Count the rows of `argument` at which `where` is True, and point to the first."""
        return rows_text(where, self.index, self.places.get(argument, self.place))
