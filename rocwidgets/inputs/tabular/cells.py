"""What kind of values a column holds."""

from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.score_values import limit_in
from rocwidgets.inputs.arrays.tensors import is_array, plain_array
from rocwidgets.support.arrays import Floats


def mostly_numbers(column: nw.Series[Any]) -> Floats | None:
    """Return the column as numbers, if most of it is: one bad cell must not hide a classifier."""
    if column.dtype.is_numeric():
        # Arrow refuses to round large integers, which get a clearer message later.
        real = column if column.dtype.is_integer() else column.cast(nw.Float64)
        return np.asarray(real.to_numpy(), dtype=np.float64)
    if column.dtype not in (nw.String, nw.Object) or holds_vectors(column):
        return None
    cells = [str(plain_array(cell) if is_array(cell) else cell) for cell in column.to_list()]
    parsed = {cell: _number(cell) for cell in set(cells)}
    numbers = np.array([parsed[cell] for cell in cells])
    filled = len(cells) - column.null_count()
    return numbers if 2 * np.count_nonzero(~np.isnan(numbers)) > filled else None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return (limit_in(text) or ("", np.nan))[1]


def holds_vectors(column: nw.Series[Any]) -> bool:
    """Return whether each row has several numbers, such as the probabilities of all classes."""
    if column.dtype not in (nw.Object, nw.List, nw.Array):
        return False
    return any(_is_vector(cell) for cell in column.drop_nulls().head(1).to_list())


def _is_vector(cell: Any) -> bool:
    return is_array(cell) and (
        len(cell) > 1 if isinstance(cell, list) else plain_array(cell).size > 1
    )


def has_duplicates(column: nw.Series[Any]) -> bool:
    """Return whether two cells may be equal."""
    if column.implementation.is_polars() and column.dtype == nw.String:
        column = nw.from_native(column.to_native().hash(), series_only=True)
    if column.dtype.is_integer() and not column.null_count():
        return not np.diff(np.sort(column.to_numpy())).all()  # Sorting is quicker than counting.
    return column.n_unique() < len(column)


def fractional(numbers: Floats | None) -> bool:
    """Return whether any of these is not a whole number."""
    return numbers is not None and bool(np.any(np.floor(numbers) < numbers))


def within(numbers: Floats | None, low: float, high: float) -> bool:
    """Return whether these are numbers, and none lies outside this range."""
    return numbers is not None and not np.any((numbers < low) | (numbers > high))
