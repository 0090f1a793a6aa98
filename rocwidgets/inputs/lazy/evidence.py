"""What the values of a lazy frame show. Its first rows are the sample, and its engine decides."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.lazy.expressions import is_missing
from rocwidgets.inputs.tabular.evidence import Evidence, GroupSizes
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.categories import Categories, sorted_values
from rocwidgets.support.caching import cached

_MOST_ROWS_FETCHED = 200_000


@dataclass(frozen=True, eq=False)
class LazyEvidence(Evidence):
    """The evidence of `lazy_frame`, of which `table` holds only the first rows."""

    lazy_frame: nw.LazyFrame[Any]

    @property
    def frame(self) -> nw.LazyFrame[Any]:
        return self.lazy_frame

    def _is_missing(self, cells: nw.Expr, name: Any) -> nw.Expr:
        return is_missing(cells, self.lazy_frame.collect_schema()[name])

    @cached(16)
    def values(self, name: Any, /) -> tuple[Hashable, ...]:
        values = [value for (value,) in self.tally(name) if value == value and str(value).strip()]
        return tuple(sorted_values(values))

    def labels(self, name: Any) -> tuple[Hashable, ...]:
        self.sample.categories(name, as_labels)  # It refuses too many before the engine works.
        return self.values(name)

    @cached(4)
    def ranges(self, label: Any, score: Any, /) -> dict[Hashable, tuple[float, float]]:
        number = self.column(score).cast(nw.Float64).fill_nan(None)
        rows = self.frame.select(label=self.column(label), number=number).drop_nulls()
        ends = rows.group_by("label").agg(low=nw.min("number"), high=nw.max("number")).collect()
        return {row["label"]: (row["low"], row["high"]) for row in ends.rows(named=True)}

    def has_gaps(self, name: Any) -> bool:
        gaps = self.frame.filter(self._is_missing(self.column(name), name))
        return len(gaps.head(1).collect()) > 0

    def whole_cases(self, identifier: Any) -> InputTable:
        in_sample = self.column(identifier).is_in(list(self.sampled_values(identifier)))
        return InputTable(
            self.frame.filter(in_sample).head(_MOST_ROWS_FETCHED).collect().to_native()
        )

    def group_sizes(self, identifier: Any, ids: Categories) -> GroupSizes:
        sizes = self.grouped(identifier).filter(~self._is_missing(nw.col("key0"), identifier))
        totals = sizes.select(groups=nw.len(), cases=nw.sum("rows"), largest=nw.max("rows"))
        return GroupSizes(*map(int, totals.collect().row(0)))
