"""A lazy frame as a table. Its first rows are the sample, and its engine decides the rest."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import narwhals as nw

from rocwidgets.inputs.lazy.expressions import is_missing
from rocwidgets.inputs.lazy.sample import first_rows
from rocwidgets.inputs.tabular.table import GroupSizes, InputTable
from rocwidgets.sources.categories import sorted_values
from rocwidgets.support.caching import cached, cached_property

_MOST_ROWS_FETCHED = 200_000


@dataclass(frozen=True, eq=False)
class LazyTable(InputTable):
    """The table of `lazy_frame`, of which `frame` holds only the first rows."""

    lazy_frame: nw.LazyFrame[Any] = field(kw_only=True)

    @classmethod
    def of(cls, frame: nw.LazyFrame[Any]) -> LazyTable:
        return cls(first_rows(frame).to_native(), lazy_frame=frame)

    @property
    def all_rows(self) -> nw.LazyFrame[Any]:
        return self.lazy_frame

    @cached_property
    def sample(self) -> InputTable:
        return InputTable(self.frame)

    def filter(self, condition: nw.Expr) -> LazyTable:
        return self.of(self.lazy_frame.filter(condition))

    def _is_missing(self, cells: nw.Expr, column: Any) -> nw.Expr:
        return is_missing(cells, self.lazy_frame.collect_schema()[column])

    @cached(16)
    def values(self, column: Any, /) -> tuple[Hashable, ...]:
        values = [value for (value,) in self.tally(column) if value == value and str(value).strip()]
        return tuple(sorted_values(values))

    def folds(self, column: Any, /) -> tuple[Hashable, ...]:
        return self.values(column)

    def classes(self, column: Any) -> tuple[Hashable, ...]:
        self.sample.classes(column)  # It refuses too many before the engine works.
        return self.values(column)

    @cached(4)
    def ranges(self, label: Any, score: Any, /) -> dict[Hashable, tuple[float, float]]:
        number = self.column(score).cast(nw.Float64).fill_nan(None)
        rows = self.lazy_frame.select(label=self.column(label), number=number).drop_nulls()
        ends = rows.group_by("label").agg(low=nw.min("number"), high=nw.max("number")).collect()
        return {row["label"]: (row["low"], row["high"]) for row in ends.rows(named=True)}

    def has_gaps(self, column: Any) -> bool:
        gaps = self.lazy_frame.filter(self._is_missing(self.column(column), column))
        return len(gaps.head(1).collect()) > 0

    @cached(16)
    def whole_cases(self, identifier: Any, /) -> InputTable:
        in_sample = self.column(identifier).is_in(list(self.sample.values(identifier)))
        rows = self.lazy_frame.filter(in_sample).head(_MOST_ROWS_FETCHED)
        return InputTable(rows.collect().to_native())

    def group_sizes(self, identifier: Any) -> GroupSizes:
        sizes = self.grouped(identifier).filter(~self._is_missing(nw.col("key0"), identifier))
        totals = sizes.select(groups=nw.len(), cases=nw.sum("rows"), largest=nw.max("rows"))
        return GroupSizes(*map(int, totals.collect().row(0)))
