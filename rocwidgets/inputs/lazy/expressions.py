"""Expressions that mean the same in every engine."""

from collections.abc import Callable
from typing import Any

import narwhals as nw


def column(frame: nw.LazyFrame[Any], name: Any) -> nw.Expr:
    """Return the column called `name`, by position, so that no engine reads it as a pattern."""
    return nw.nth(frame.collect_schema().names().index(name))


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
