"""A data frame or a file's table, with what is known of where its rows came from."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import as_array
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.arrays.locations import position_text
from rocwidgets.inputs.arrays.name_matching import tidy
from rocwidgets.sources.categories import Categories
from rocwidgets.support.arrays import Ints
from rocwidgets.support.caching import cached, cached_property

SAMPLE_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class InputTable:
    """Named columns, as `Results.from_frame` takes them.

    >>> import pandas as pd
    >>> table = InputTable.of(pd.DataFrame({"label": ["b", "a"], "score": [0.1, 0.9]}))
    >>> table.columns
    ['label', 'score']
    """

    # A pandas, Polars or Arrow frame.
    frame: Any
    # For a file: its name, and the number that a spreadsheet shows for each row.
    name: str | None = None
    row_numbers: range | Ints = range(0)
    # The roles that the file itself states, as arguments of `from_frame`.
    declared: Mapping[str, Any] = field(default_factory=dict)
    # For some of a table's rows: that table, and their positions in it.
    part_of: tuple[InputTable, Ints] | None = None

    @classmethod
    def of(cls, frame: Any) -> InputTable:
        """`frame` as a `InputTable`, if it is not one."""
        if isinstance(frame, InputTable):
            return frame
        wrapped = nw.from_native(frame, eager_only=True, pass_through=True)
        if not isinstance(wrapped, nw.DataFrame):
            raise TypeError(
                f"Expected a pandas, Polars or Arrow table, not {type(frame).__name__}. "
                "Open a file with rw.read, or pass arrays to rw.Results."
            )
        return cls(wrapped.to_native())

    @cached_property
    def wrapped(self) -> nw.DataFrame[Any]:
        """The frame, behind the interface that all libraries share."""
        return nw.from_native(self.frame, eager_only=True)

    @cached_property
    def columns(self) -> list[Any]:
        """The columns' names."""
        return self.wrapped.columns

    @property
    def index(self) -> Any:
        """A pandas frame's own index; else None."""
        return self.frame.index if nw.dependencies.is_pandas_dataframe(self.frame) else None

    @property
    def index_repeats(self) -> bool:
        """Whether a pandas index repeats, as it does after `pd.concat`."""
        return self.index is not None and self.index.has_duplicates

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: Hashable) -> Any:
        return self.series(column).to_native()

    def series(self, column: Any) -> nw.Series[Any]:
        """Return a column, behind the interface that all libraries share."""
        return self.wrapped.get_column(column)

    def take(self, rows: Ints) -> InputTable:
        """Return only these rows, which keep their places."""
        return replace(self, frame=self.wrapped[rows].to_native(), part_of=(self, rows))

    def place(self, position: int) -> str:
        """Say where the user finds the row at `position`."""
        if self.part_of is not None:
            whole, rows = self.part_of
            return whole.place(int(rows[position]))
        if self.name is None:
            return position_text(position, self.index)
        return f"row {self.row_numbers[position]} of {self.name}"

    @cached(8)
    def categories(self, column: Hashable, code: Callable[[Any, str], Categories]) -> Categories:
        """Return a column of names, by way of `code`. Blank text is missing; a file's is tidied."""
        categories = code(self[column], describe_column(column))
        return categories.renamed([self._cleaned(value) for value in categories.values])

    def _cleaned(self, value: Hashable) -> Hashable:
        if not isinstance(value, str):
            return value
        if not value.strip():
            return None
        return tidy(value) if self.name else value

    @cached(4)
    def identifiers(self, column: Hashable, /) -> Categories:
        """Return a column of identifiers in the order that they come: they are too many to sort."""
        import pandas as pd

        cells = self[column]
        codes, distinct = pd.factorize(
            cells if isinstance(cells, pd.Series) else as_array(cells, "id")
        )
        identifiers = Categories(tuple(distinct.tolist()), codes)
        if "" in identifiers.values:
            return identifiers.arranged([name for name in identifiers.values if name != ""])
        return identifiers

    def classes(self, column: Hashable) -> tuple[Hashable, ...]:
        """Return the classes that `column` would give as the label, or refuse too many."""
        return self.categories(column, as_labels).values

    def notes_on_numbers(self, column: Hashable) -> tuple[str, ...]:
        """Return what a reader should know when `column` is taken as numbers."""
        return ()


def describe_column(column: Hashable) -> str:
    """Return how messages refer to a column."""
    return f"column {column!r}"


@dataclass(frozen=True, eq=False)
class Identifiers:
    """Columns that name each row. They stand for an index, and become objects only on request."""

    columns: list[Any]

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, positions: Any) -> Any:
        wanted = np.atleast_1d(positions)
        parts = [nw.from_native(c, series_only=True)[wanted].to_numpy() for c in self.columns]
        names = parts[0]
        for part in parts[1:]:
            names = names + " " + part
        return names if np.ndim(positions) else names[0]
