"""What a table's values show. A sample may rule a doubt out, and all rows decide the rest."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.arrays.scores import adding_to_one
from rocwidgets.inputs.tabular.cells import mostly_numbers
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, InputTable
from rocwidgets.sources.categories import Categories
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached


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
class Evidence:
    """A table, with a `sample` of its rows. For lazy frames there is a subclass."""

    table: InputTable
    sample: InputTable

    @classmethod
    def of(cls, table: InputTable) -> Evidence:
        """Return the evidence of a table in memory."""
        if len(table) <= SAMPLE_ROWS:
            return cls(table, table)
        rows = np.random.default_rng(0).choice(len(table), SAMPLE_ROWS, replace=False)
        return cls(table, table.take(np.sort(rows)))

    @property
    def columns(self) -> list[Any]:
        """The columns' names."""
        return self.sample.columns

    @property
    def frame(self) -> Any:
        """All rows, for expressions."""
        return self.table.wrapped

    def column(self, name: Any) -> nw.Expr:
        """Return a column by its position, so that no engine reads the name as a pattern."""
        return nw.nth(self.columns.index(name))

    def holds(self, test: Callable[[Evidence], bool]) -> bool:
        """Return whether `test` holds of all rows. It must then hold of any part of them too."""
        return test(Evidence(self.sample, self.sample)) and test(self)

    @cached(64)
    def sampled_values(self, name: Any, /) -> tuple[Hashable, ...]:
        """Return the distinct values of a column in the sample; none if they are nested."""
        if self.sample.series(name).dtype.is_nested():
            return ()
        try:
            return self.sample.categories(name, as_categories).values
        except (TypeError, ValueError):
            return ()

    def has_few_values(self, name: Any, most: int) -> bool:
        """Return whether the sample has some values in a column, and no more than `most`."""
        cells = self.sample.series(name)
        # Measurements are ruled out first, since their values take long to list.
        if cells.dtype.is_numeric() and len(np.unique(cells.to_numpy())) > most + 1:
            return False
        return 0 < len(self.sampled_values(name)) <= most

    def sampled_numbers(self, name: Any) -> Floats | None:
        """Return the numbers of a column in the sample, or None if it holds something else."""
        numbers = mostly_numbers(self.sample.series(name))
        return None if numbers is None else numbers[~np.isnan(numbers)]

    def number_table(self, names: Sequence[Any]) -> Floats:
        """Return these columns side by side, with NaN for whatever is no number."""
        gaps = np.full(len(self.table), np.nan)
        columns = (mostly_numbers(self.table.series(name)) for name in names)
        return np.column_stack([gaps if numbers is None else numbers for numbers in columns])

    def sum_to_one(self, names: Sequence[Any]) -> bool:
        """Return whether these columns sum to 1 or to 100, but for a few faulty rows."""
        if len(names) < 2:
            return False
        rows = Evidence(self.sample, self.sample).number_table(names)
        rows = rows[~np.isnan(rows).any(axis=1)]
        return len(rows) > 0 and any(adding_to_one(rows / top).mean() > 0.9 for top in (1, 100))

    def values(self, name: Any, /) -> tuple[Hashable, ...]:
        """Return all distinct values of a column."""
        return self.table.categories(name, as_categories).values

    def labels(self, name: Any) -> tuple[Hashable, ...]:
        """Return the classes that a column would give as the label, or refuse too many."""
        return self.table.classes(name)

    def grouped(self, *names: Any) -> Any:
        """Return a frame with the number of "rows" for each combination of values."""
        keys = {f"key{position}": self.column(name) for position, name in enumerate(names)}
        groups = self.frame.select(**keys).drop_nulls().group_by(*keys).agg(rows=nw.len())
        return groups.select(*keys, "rows")

    def tally(self, *names: Any) -> dict[tuple[Any, ...], int]:
        """Return how many rows have each combination of values, where none is missing."""
        return {row[:-1]: row[-1] for row in self.grouped(*names).lazy().collect().iter_rows()}

    def ranges(self, label: Any, score: Any, /) -> dict[Hashable, tuple[float, float]]:
        """Return the lowest and the highest score for each label."""
        numbers = self.number_table([score])[:, 0]
        labels = self.table.categories(label, as_labels)
        codes = np.where(np.isnan(numbers), -1, labels.codes)
        parts = {value: numbers[codes == code] for code, value in enumerate(labels.values)}
        return {value: (part.min(), part.max()) for value, part in parts.items() if len(part)}

    def has_gaps(self, name: Any) -> bool:
        """Return whether any cell of a column is missing."""
        return bool(self.table.categories(name, as_categories).codes.min(initial=0) < 0)

    def whole_cases(self, identifier: Any) -> InputTable:
        """Return rows in memory among which no value of `identifier` lacks one of its own."""
        return self.table

    def group_sizes(self, identifier: Any, ids: Categories) -> GroupSizes:
        """Return the sizes of the groups, given their `ids` among the `whole_cases`."""
        return GroupSizes(len(ids.values), len(ids), int(ids.sizes.max()))
