"""A data frame or a file's table: where its rows came from, and what its values show."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.checks import as_folds
from rocwidgets.inputs.arrays.columns import as_array, as_categories
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.arrays.locations import position_text
from rocwidgets.inputs.arrays.name_matching import tidy
from rocwidgets.inputs.arrays.scores import adding_to_one
from rocwidgets.inputs.tabular.cells import has_duplicates, mostly_numbers
from rocwidgets.sources.categories import Categories
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached, cached_property

SAMPLE_ROWS = 1_000


class GroupSizes(NamedTuple):
    """How an identifier divides the cases."""

    groups: int
    cases: int
    largest: int

    @property
    def are_small(self) -> bool:
        """Whether no group holds over 10 rows or 5% of them, whichever is more."""
        return self.largest <= max(10, 0.05 * self.cases)


@dataclass(frozen=True, eq=False)
class InputTable:
    """Named columns, as `Results.from_frame` takes them.

    Its `sample` may rule a doubt out quickly, and all rows decide the rest. For a lazy frame there
    is a subclass, which has only the first rows in memory and asks its engine about the others.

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
        """Return `frame` as an `InputTable`, if it is not one."""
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

    @property
    def all_rows(self) -> Any:
        """The frame to which expressions are applied."""
        return self.wrapped

    def column(self, name: Any) -> nw.Expr:
        """Return an expression for a column, by position lest its name be read as a pattern."""
        return nw.nth(self.columns.index(name))

    def _take(self, rows: Ints) -> InputTable:
        return replace(self, frame=self.wrapped[rows].to_native(), part_of=None)

    def filter(self, condition: nw.Expr) -> InputTable:
        """Return the rows that meet a condition, which keep their places."""
        rows = np.flatnonzero(self.wrapped.select(kept=condition)["kept"].to_numpy())
        return replace(self._take(rows), part_of=(self, rows))

    @cached(1)
    def like_first_row(self, column: Any, /) -> InputTable:
        """Return the rows that have the same value in a column as the first row."""
        codes = self.categories(column, as_categories).codes
        return self._take(np.flatnonzero(codes == codes[0]))

    @property
    def sample(self) -> InputTable:
        """Some of the rows, or all of a small table."""
        return self if len(self) <= SAMPLE_ROWS else self._random_rows

    @cached_property
    def _random_rows(self) -> InputTable:
        rows = np.random.default_rng(0).choice(len(self), SAMPLE_ROWS, replace=False)
        return self._take(np.sort(rows))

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

    def values(self, column: Any, /) -> tuple[Hashable, ...]:
        """Return the distinct values of a column; none if they cannot be categories."""
        return self._distinct(column, as_categories)

    def folds(self, column: Any, /) -> tuple[Hashable, ...]:
        """Return the `values` of a fold column; none for row IDs, which take long to list."""
        return self._distinct(column, as_folds)

    @cached(64)
    def _distinct(
        self, column: Any, code: Callable[[Any, str], Categories], /
    ) -> tuple[Hashable, ...]:
        if self.series(column).dtype.is_nested():
            return ()
        try:
            return self.categories(column, code).values
        except (TypeError, ValueError):
            return ()

    def has_few_values(self, column: Any, most: int) -> bool:
        """Return whether the sample has some values in a column, and no more than `most`."""
        cells = self.sample.series(column)
        # Measurements are ruled out first, since their values take long to list.
        if cells.dtype.is_numeric() and len(np.unique(cells.to_numpy())) > most + 1:
            return False
        return 0 < len(self.sample.values(column)) <= most

    def has_gaps(self, column: Any) -> bool:
        """Return whether any cell of a column is missing."""
        return bool(self.categories(column, as_categories).codes.min(initial=0) < 0)

    @cached(16)
    def has_duplicates(self, column: Any, /) -> bool:
        """Return whether two cells of a column are equal."""
        cells = self.series(column)
        # Identifiers that repeat mostly show it early.
        return any(map(has_duplicates, (cells.head(10 * SAMPLE_ROWS), cells)))

    def numbers(self, column: Any) -> Floats | None:
        """Return the numbers in a column, or None if it holds something else."""
        numbers = mostly_numbers(self.series(column))
        return None if numbers is None else numbers[~np.isnan(numbers)]

    def number_table(self, columns: Sequence[Any]) -> Floats:
        """Return these columns side by side, with NaN for whatever is no number."""
        gaps = np.full(len(self), np.nan)
        parts = (mostly_numbers(self.series(name)) for name in columns)
        return np.column_stack([gaps if numbers is None else numbers for numbers in parts])

    def sum_to_one(self, columns: Sequence[Any]) -> bool:
        """Return whether these columns sum to 1 or to 100, but for a few faulty rows."""
        if len(columns) < 2:
            return False
        rows = self.sample.number_table(columns)
        rows = rows[~np.isnan(rows).any(axis=1)]
        return len(rows) > 0 and any(adding_to_one(rows / top).mean() > 0.9 for top in (1, 100))

    def ranges(self, label: Any, score: Any, /) -> dict[Hashable, tuple[float, float]]:
        """Return the lowest and the highest score for each label."""
        numbers = self.number_table([score])[:, 0]
        labels = self.categories(label, as_labels)
        codes = np.where(np.isnan(numbers), -1, labels.codes)
        parts = {value: numbers[codes == code] for code, value in enumerate(labels.values)}
        return {value: (part.min(), part.max()) for value, part in parts.items() if len(part)}

    def grouped(self, *columns: Any) -> Any:
        """Return a frame with the number of "rows" for each combination of values."""
        keys = {f"key{position}": self.column(name) for position, name in enumerate(columns)}
        groups = self.all_rows.select(**keys).drop_nulls().group_by(*keys).agg(rows=nw.len())
        return groups.select(*keys, "rows")

    def tally(self, *columns: Any) -> dict[tuple[Any, ...], int]:
        """Return how many rows have each combination of values, where none is missing."""
        return {row[:-1]: row[-1] for row in self.grouped(*columns).lazy().collect().iter_rows()}

    def whole_cases(self, identifier: Any, /) -> InputTable:
        """Return rows in memory among which no value of `identifier` lacks one of its own."""
        return self

    def group_sizes(self, identifier: Any) -> GroupSizes:
        """Return how an identifier divides the rows."""
        ids = self.identifiers(identifier)
        return GroupSizes(len(ids.values), len(ids), int(ids.sizes.max()))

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
