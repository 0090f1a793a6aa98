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


class Details(ABC):
    """Columns with an entry for each row of the user's data, counted or not."""

    @property
    @abstractmethod
    def columns(self) -> tuple[Hashable, ...]:
        """The columns' names."""

    @abstractmethod
    def take(self, positions: Ints) -> pandas.DataFrame:
        """Return the rows at these positions in the user's data, in this order, numbered from 0."""


@dataclass(frozen=True, eq=False)
class ColumnDetails(Details):
    """Details as series of any library, or as arrays, which the user can no longer change."""

    by_name: Mapping[Hashable, Any]

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(self.by_name)

    def take(self, positions: Ints) -> pandas.DataFrame:
        import pandas as pd

        columns = {name: _entries(column, positions) for name, column in self.by_name.items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(positions)))


def _entries(column: Any, positions: Ints) -> pandas.Series:
    import pandas as pd

    if isinstance(column, pd.Series):
        return column.iloc[positions].reset_index(drop=True)
    if isinstance(column, np.ndarray):
        entries = column[positions]
        # An entry may be an array itself, such as an image.
        return pd.Series(entries if entries.ndim == 1 else list(entries))
    series = nw.from_native(column, series_only=True)[positions]
    if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
        return pd.Series(series.to_numpy())
    # NumPy would round integers that have gaps, and drop time zones.
    return pd.Series(series.to_list(), dtype=object if series.null_count() else None)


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
            first_entries = _entries(column, first_rows)
            if all(first_entries.equals(_entries(column, rows)) for rows in other_rows):
                origins[name] = (name, first_rows)
            else:
                for model, rows in self.rows_of_model.items():
                    origins[f"{name} ({model})"] = (name, rows)
        return origins

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(self._origins)

    def take(self, positions: Ints) -> pandas.DataFrame:
        import pandas as pd

        cases = next(iter(self.rows_of_model.values())).searchsorted(positions)
        columns = {
            title: _entries(self.table.by_name[name], rows[cases])
            for title, (name, rows) in self._origins.items()
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(len(positions)))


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

    def take(self, positions: Ints) -> pandas.DataFrame:
        import pandas as pd

        part_of_row = self.starts.searchsorted(positions, side="right") - 1
        frames = []
        for number in np.unique(part_of_row):
            places = np.flatnonzero(part_of_row == number)
            if part := self.parts[number]:
                frames.append(part.take(positions[places] - self.starts[number]).set_axis(places))
        joined = pd.concat(frames) if frames else pd.DataFrame()
        return joined.reindex(index=pd.RangeIndex(len(positions)), columns=list(self.columns))
