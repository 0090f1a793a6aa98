"""How messages refer to the user's columns and rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from rocwidgets.sources.categories import plain
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.text.formatting import plural

# Says where the user finds the row at a position, as in "row 7 of a.csv".
Place: TypeAlias = Callable[[int], str]


def position_text(position: int, index: Any = None) -> str:
    """As in "position 3", with the user's own index where that differs."""
    name = position if index is None else plain(index[position])
    same = isinstance(name, int) and name == position
    return f"position {position}" + ("" if same else f", index {name!r}")


def place_among(place: Place, rows: Ints | None) -> Place:
    """`place` for a selection of the rows, or for all of them."""
    return place if rows is None else lambda position: place(int(rows[position]))


def rows_text(where: Bools, index: Any = None, place: Place | None = None) -> str:
    """As in "2 rows (first at position 3)"."""
    count, first = int(np.count_nonzero(where)), int(where.argmax())
    at = position_text(first, index) if place is None else place(first)
    return f"{plural(count, 'row')} ({'first ' if count > 1 else ''}at {at})"


@dataclass(frozen=True)
class Naming:
    """The user's words for the arguments of `Results`, where they came out of a table.

    `columns` and `places` are keyed by what an argument is otherwise called, such as "y_true".
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    place: Place | None = None
    places: Mapping[str, Place] = field(default_factory=dict)
    index: Any = None

    def of(self, argument: str) -> str:
        """What to call `argument`."""
        return self.columns.get(argument, argument)

    def rows(self, argument: str, where: Bools) -> str:
        """Count the rows of `argument` at which `where` is True, and point to the first."""
        return rows_text(where, self.index, self.places.get(argument, self.place))
