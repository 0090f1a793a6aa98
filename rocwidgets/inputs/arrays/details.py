"""Check the argument `details`, and keep its columns without copying them where that is safe."""

from collections.abc import Hashable, Mapping
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import as_series, is_frame
from rocwidgets.inputs.arrays.tensors import is_array, plain_array
from rocwidgets.sources.details import ColumnDetails
from rocwidgets.text.formatting import plural


def detail_columns(details: Any) -> dict[Hashable, Any]:
    """Return the columns of a frame, of a mapping or of one array, by name."""
    if details is None or details is False:
        return {}
    if is_frame(details):
        frame = nw.from_native(details, eager_only=True)
        return {name: frame.get_column(name).to_native() for name in frame.columns}
    if isinstance(details, Mapping):
        return dict(details)
    series = as_series(details)
    name = None if series is None else series.name
    return {name or "details": details}


def details_by_argument(details: Any) -> dict[str, Any]:
    """Return the columns of `details` under the names that messages give them."""
    return {f"details[{name!r}]": column for name, column in detail_columns(details).items()}


def as_details(details: Any, row_count: int) -> ColumnDetails | None:
    """Return the `details` of arrays, each column of which must have `row_count` entries."""
    columns = detail_columns(details)
    for name, column in columns.items():
        if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__len__"):
            raise TypeError(
                "Beside arrays, details must hold the data itself: a frame, one column or "
                f"{{name: column}}, and not {type(column).__name__}. Results.from_frame takes the "
                "names of columns."
            )
        if isinstance(column, set | frozenset):
            raise TypeError(
                f"details[{name!r}] is a set, which has no order. Pass a list with one entry for "
                "each row."
            )
        if hasattr(column, "toarray"):
            raise TypeError(f"details[{name!r}] is a sparse matrix. Pass its toarray() instead.")
        if len(column) != row_count:
            raise ValueError(
                f"details[{name!r}] has {plural(len(column), 'row')}, but the labels have "
                f"{row_count:,}. Pass one entry for each row, in the same order."
            )
    return kept_details(columns)


def kept_details(columns: Mapping[Hashable, Any]) -> ColumnDetails | None:
    """Return these columns in a form that no later change to the user's data reaches."""
    if not columns:
        return None
    return ColumnDetails({name: _unchangeable(column) for name, column in columns.items()})


def _unchangeable(column: Any) -> Any:
    if isinstance(column, list | tuple):
        return np.fromiter(column, dtype=object, count=len(column))
    if nw.dependencies.is_pandas_series(column):
        # With copy-on-write, as from pandas 3, this shares the data. Without it, this copies.
        return column.reset_index(drop=True)
    if (series := as_series(column)) is not None:
        return series.alias(series.name).to_native()
    if is_array(column):
        return np.array(plain_array(column))
    return np.fromiter(column, dtype=object, count=len(column))
