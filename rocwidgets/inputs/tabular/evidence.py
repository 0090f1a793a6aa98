"""What a table's values show. A sample may rule a doubt out, and all rows decide the rest."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.core.arrays import Floats
from rocwidgets.core.caching import cached, cached_property
from rocwidgets.inputs.columns import as_categories
from rocwidgets.inputs.labels import as_labels
from rocwidgets.inputs.scores import adding_to_one
from rocwidgets.inputs.tabular.cells import mostly_numbers
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, Table
from rocwidgets.sources.categories import sorted_values

# Of a lazy frame's cases, no more rows than this are fetched.
_MOST_ROWS_FETCHED = 200_000
_GLANCE = 100


@dataclass(frozen=True, eq=False)
class Evidence:
    """A `Table` or a lazy frame, with a `sample` of its rows."""

    whole: Table | nw.LazyFrame[Any]
    sample: Table

    @classmethod
    def of(cls, table: Table) -> Evidence:
        """Return the evidence of a table in memory."""
        if len(table) <= SAMPLE_ROWS:
            return cls(table, table)
        return cls(table, replace(table, frame=table.sample().to_native()))

    @property
    def columns(self) -> list[Any]:
        """The columns' names."""
        return self.sample.columns

    @property
    def frame(self) -> Any:
        """All rows, for expressions."""
        return self.whole.wrapped if isinstance(self.whole, Table) else self.whole

    @cached_property
    def of_sample(self) -> Evidence:
        """The evidence of the sample alone."""
        return Evidence(self.sample, self.sample)

    def holds(self, test: Callable[[Evidence], bool]) -> bool:
        """Return whether `test` holds of all rows. It must then hold of any part of them too."""
        return test(self.of_sample) and (self.whole is self.sample or test(self))

    def column(self, name: Any) -> nw.Expr:
        """Return the expression for a column."""
        return column(self.sample.wrapped, name)

    @cached(64)
    def sampled_values(self, name: Any, /) -> tuple[Hashable, ...]:
        """Return the distinct values of a column in the sample; none if they are nested."""
        try:
            return self.sample.categories(name, as_categories).values
        except (TypeError, ValueError):
            return ()

    def has_few_values(self, name: Any, most: int) -> bool:
        """Return whether the sample has some values in a column, and no more than `most`."""
        cells = self.sample.series(name)
        # A glance rules out measurements, whose values take long to list.
        if cells.dtype.is_numeric() and len(np.unique(cells.to_numpy()[:_GLANCE])) > most + 1:
            return False
        return 0 < len(self.sampled_values(name)) <= most

    def sampled_numbers(self, name: Any) -> Floats | None:
        """Return the numbers of a column in the sample, or None if it holds something else."""
        numbers = mostly_numbers(self.sample.series(name))
        return None if numbers is None else numbers[~np.isnan(numbers)]

    def sum_to_one(self, names: Sequence[Any]) -> bool:
        """Return whether these columns sum to 1 or to 100, but for a few faulty rows."""
        if len(names) < 2:
            return False
        columns = [mostly_numbers(self.sample.series(name)) for name in names]
        if any(numbers is None for numbers in columns):
            return False
        rows = np.array(columns).T
        rows = rows[~np.isnan(rows).any(axis=1)]
        return len(rows) > 0 and any(adding_to_one(rows / top).mean() > 0.9 for top in (1, 100))

    @cached(16)
    def values(self, name: Any, /) -> tuple[Hashable, ...]:
        """Return all distinct values of a column."""
        if isinstance(self.whole, Table):
            return self.whole.categories(name, as_categories).values
        values = [value for (value,) in self.tally(name) if value == value and str(value).strip()]
        return tuple(sorted_values(values))

    def labels(self, name: Any) -> tuple[Hashable, ...]:
        """Return the classes that a column would give as the label, or refuse too many."""
        if isinstance(self.whole, Table):
            return self.whole.categories(name, as_labels).values
        self.sample.categories(name, as_labels)  # It refuses before the engine is put to work.
        return self.values(name)

    def grouped(self, *names: Any) -> Any:
        """Return a frame with the number of "rows" for each combination of values."""
        keys = {f"key{position}": self.column(name) for position, name in enumerate(names)}
        groups = self.frame.select(**keys).drop_nulls().group_by(*keys).agg(rows=nw.len())
        return groups.select(*keys, "rows")

    def tally(self, *names: Any) -> dict[tuple[Any, ...], int]:
        """Return how many rows have each combination of values, where none is missing."""
        return {row[:-1]: row[-1] for row in collected(self.grouped(*names)).iter_rows()}

    def ranges(self, label: Any, score: Any) -> dict[Hashable, tuple[float, float]]:
        """Return the lowest and the highest score for each label."""
        if not isinstance(self.whole, Table):
            number = self.column(score).cast(nw.Float64).fill_nan(None)
            groups = self.whole.select(label=self.column(label), number=number).drop_nulls()
            ends = groups.group_by("label").agg(low=nw.min("number"), high=nw.max("number"))
            return {
                row["label"]: (row["low"], row["high"]) for row in ends.collect().rows(named=True)
            }
        numbers = mostly_numbers(self.whole.series(score))
        if numbers is None:
            return {}
        labels = self.whole.categories(label, as_labels)
        codes = np.where(np.isnan(numbers), -1, labels.codes)
        parts = {value: numbers[codes == code] for code, value in enumerate(labels.values)}
        return {value: (part.min(), part.max()) for value, part in parts.items() if len(part)}

    def has_gaps(self, name: Any) -> bool:
        """Return whether any cell of a column is missing."""
        if isinstance(self.whole, Table):
            return bool(self.whole.categories(name, as_categories).codes.min(initial=0) < 0)
        missing = is_missing(self.column(name), self.whole.collect_schema()[name])
        return len(self.whole.filter(missing).head(1).collect()) > 0

    def whole_cases(self, identifier: Any) -> Table:
        """Return rows among which no case lacks one: all of them, or a lazy frame's first cases."""
        if isinstance(self.whole, Table):
            return self.whole
        in_sample = self.column(identifier).is_in(list(self.sampled_values(identifier)))
        return Table(self.whole.filter(in_sample).head(_MOST_ROWS_FETCHED).collect().to_native())


def column(frame: Any, name: Any) -> nw.Expr:
    """Return the column called `name`, by position, so that no engine reads it as a pattern."""
    names = frame.columns if isinstance(frame, nw.DataFrame) else frame.collect_schema().names()
    return nw.nth(names.index(name))


def is_missing(cells: nw.Expr, dtype: nw.dtypes.DType) -> nw.Expr:
    """Return True where a cell is null, NaN or blank."""
    if dtype.is_float():
        return cells.is_null() | cells.is_nan()
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        return cells.is_null() | (cells.cast(nw.String).str.strip_chars() == "")
    return cells.is_null()


def combined(join: Callable[[nw.Expr, nw.Expr], nw.Expr], terms: list[nw.Expr]) -> nw.Expr:
    """Join `terms` in a shallow tree. Dask's horizontal functions would align rows by index."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return join(combined(join, terms[:half]), combined(join, terms[half:]))


def collected(frame: Any) -> nw.DataFrame[Any]:
    """Return `frame` in memory."""
    return frame.collect() if isinstance(frame, nw.LazyFrame) else frame
