"""The user's other columns, which only describe the cases and never change a number."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np

from rocwidgets.support.arrays import Ints
from rocwidgets.support.caching import PicklesWithoutCaches, cached_property

if TYPE_CHECKING:
    import pandas

# So many entries are quicker to cut out one by one, as for a page of cases.
_FEW_POSITIONS = 100


class Details(ABC):
    """Columns with an entry for each row of the user's data, counted or not."""

    @property
    @abstractmethod
    def columns(self) -> tuple[Hashable, ...]:
        """The columns' names."""

    @abstractmethod
    def column_at(self, name: Hashable, positions: Ints) -> pandas.Series:
        """Return one column's entries at these positions in the user's data, numbered from 0."""

    def take(self, positions: Ints, columns: Sequence[Hashable] | None = None) -> pandas.DataFrame:
        """Return the rows at these positions, in this order, with these columns or else all."""
        import pandas as pd

        names = self.columns if columns is None else columns
        entries = {name: self.column_at(name, positions) for name in names}
        return pd.DataFrame(entries, index=pd.RangeIndex(len(positions)))


@dataclass(frozen=True, eq=False)
class ColumnDetails(Details):
    """Details as series of any library, or as arrays, which the user can no longer change."""

    by_name: Mapping[Hashable, Any]

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(self.by_name)

    def column_at(self, name: Hashable, positions: Ints) -> pandas.Series:
        return entries_at(self.by_name[name], positions)


def entries_at(column: Any, positions: Ints) -> pandas.Series:
    """Return some entries of an array, or of any library's series, numbered from 0."""
    import pandas as pd

    if isinstance(column, pd.Series):
        return pd.Series(pandas_entries(column.array, positions), dtype=column.dtype)
    if isinstance(column, np.ndarray):
        entries = column[positions]
        # An entry may be an array itself, such as an image.
        return pd.Series(entries if entries.ndim == 1 else list(entries)).infer_objects()
    if nw.dependencies.is_pyarrow_chunked_array(column):
        series = nw.from_native(_arrow_entries(column, positions), series_only=True)
    else:
        series = nw.from_native(column, series_only=True)[positions]
    if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
        return pd.Series(series.to_numpy())
    # NumPy would round integers that have gaps, and drop time zones.
    return pd.Series(series.to_list(), dtype=object if series.null_count() else None)


def pandas_entries(array: Any, positions: Ints) -> Any:
    """Return some entries of the `array` of a pandas column or index, however long that is."""
    import pandas as pd

    if not isinstance(array, pd.arrays.ArrowExtensionArray):
        return array.take(positions)
    return array.dtype.__from_arrow__(_arrow_entries(array.__arrow_array__(), positions))


def _arrow_entries(column: Any, positions: Ints) -> Any:
    """Return some entries of a chunked array. Arrow's own `take` would first join all its text."""
    if column.num_chunks < 2 or not 0 < len(positions) <= _FEW_POSITIONS:
        return column.take(positions)
    chunks = [
        chunk for position in positions.tolist() for chunk in column.slice(position, 1).chunks
    ]
    return nw.dependencies.get_pyarrow().chunked_array(chunks, column.type)


@dataclass(frozen=True, eq=False)
class LongTableDetails(Details, PicklesWithoutCaches):
    """The details of a table that has a row for each model and case.

    A case is known by the first model's row. A column that differs between a case's rows, such
    as each model's answer, becomes a column for each model.
    """

    table: ColumnDetails
    # The positions of each model's rows, case by case. Those of the first model are in order.
    rows_of_model: Mapping[str, Ints]

    @cached_property
    def _origins(self) -> dict[Hashable, tuple[Hashable, Ints]]:
        """For each of `columns`, the table's column and the rows of it that are read."""
        first_rows, *other_rows = self.rows_of_model.values()
        origins: dict[Hashable, tuple[Hashable, Ints]] = {}
        for name, column in self.table.by_name.items():
            first_entries = entries_at(column, first_rows)
            if all(first_entries.equals(entries_at(column, rows)) for rows in other_rows):
                origins[name] = (name, first_rows)
            else:
                for model, rows in self.rows_of_model.items():
                    origins[f"{name} ({model})"] = (name, rows)
        return origins

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(self._origins)

    def column_at(self, name: Hashable, positions: Ints) -> pandas.Series:
        cases = next(iter(self.rows_of_model.values())).searchsorted(positions)
        name_in_table, rows = self._origins[name]
        return self.table.column_at(name_in_table, rows[cases])


@dataclass(frozen=True, eq=False)
class PooledDetails(Details):
    """The details of several cohorts, as if their inputs stood one after another."""

    # None for a cohort that has no details.
    parts: Sequence[Details | None]
    # The position of each cohort's first row.
    starts: Ints

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(name for part in self.parts if part for name in part.columns))

    def column_at(self, name: Hashable, positions: Ints) -> pandas.Series:
        import pandas as pd

        part_of_row = self.starts.searchsorted(positions, side="right") - 1
        pieces = []
        for number in np.unique(part_of_row):
            part = self.parts[number]
            if part is not None and name in part.columns:
                places = np.flatnonzero(part_of_row == number)
                entries = part.column_at(name, positions[places] - self.starts[number])
                pieces.append(entries.set_axis(places))
        joined = pd.concat(pieces) if pieces else pd.Series(dtype=object)
        if len(joined) < len(positions) and joined.dtype.kind in "iu":
            joined = joined.astype(object)  # As floats beside the gaps, they would be rounded.
        return joined.reindex(pd.RangeIndex(len(positions)))
