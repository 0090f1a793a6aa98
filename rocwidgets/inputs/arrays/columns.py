"""Turn one column, in whatever container it came, into checked NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any, TypeAlias, cast

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from rocwidgets.inputs.arrays.locations import Place, position_text
from rocwidgets.inputs.arrays.tensors import first_entry, is_array, plain_array, stacked, uneven
from rocwidgets.sources.categories import FEW_VALUES, Categories, code_type, plain, sorted_values
from rocwidgets.sources.problems import Question
from rocwidgets.sources.rows import RowIndex
from rocwidgets.support.arrays import Bools, Floats

LARGEST_EXACT_INTEGER = 2**53
# This many rows show whether a column is likely to have only a few values.
_FIRST_ROWS = 1_000
_NUMBER_CODES = "?" + np.typecodes["AllInteger"] + np.typecodes["Float"]
# Narwhals asks each of its plug-ins about these, which takes longer than a small AUC.
_PLAIN_CONTAINERS = np.ndarray, list, tuple, type(None)

# Called with the number of distinct values and of rows. It raises if the values are too many.
CountCheck: TypeAlias = Callable[[int, int], None]


class NotAColumn(ValueError):
    """The input has several entries a row, where one was expected."""


def _is_series(column: Any) -> bool:
    return not isinstance(column, _PLAIN_CONTAINERS) and nw.dependencies.is_into_series(column)


def _is_pandas(column: Any) -> bool:
    return not isinstance(column, _PLAIN_CONTAINERS) and (
        nw.dependencies.is_pandas_series(column) or nw.dependencies.is_pandas_dataframe(column)
    )


def is_frame(table: Any) -> bool:
    """Return whether `table` is an eager frame of any library."""
    return not isinstance(table, _PLAIN_CONTAINERS) and nw.dependencies.is_into_dataframe(table)


def as_array(column: Any, name: str) -> NDArray[Any]:
    """Return `column` as an array, with NaN or None for what is missing."""
    if _holds_plain_numbers(column):
        return cast(NDArray[Any], column)
    if isinstance(column, str | bytes | Mapping | AbstractSet) or not hasattr(column, "__len__"):
        raise TypeError(
            f"{name} must be a list, array or Series with one entry a row, "
            f"not {type(column).__name__}."
        )
    if hasattr(column, "toarray"):  # As from MultiLabelBinarizer or OneHotEncoder.
        column = column.toarray()
    if np.ma.is_masked(column):
        return np.where(column.mask, np.array(None), column.data)
    if isinstance(column, list | tuple) and _holds_arrays(column):
        return stacked(column, name)
    if _is_series(column) or is_frame(column):
        array = nw.from_native(column, allow_series=True).to_numpy()
    else:
        try:
            array = plain_array(column)
        except ValueError as error:
            raise uneven(name) from error
    if array.dtype == object and array.ndim == 1 and is_array(first_entry(array)):
        return stacked(array, name)
    # NumPy would turn the 1 or the NaN in a list that also holds text into text.
    stringified = array.dtype.kind in "US" and isinstance(column, list | tuple)
    return np.asarray(column, dtype=object) if stringified else array


def _holds_plain_numbers(column: Any) -> bool:
    """Return whether `column` is a NumPy array of numbers, and no subclass of one."""
    return type(column) is np.ndarray and column.dtype.char in _NUMBER_CODES


def _holds_arrays(column: Any) -> bool:
    """Return whether a list holds arrays or tensors. NumPy reads lists of lists faster itself."""
    entry = first_entry(column)
    return is_array(entry) and not isinstance(entry, list)


def as_numbers(column: Any, name: str, place: Place = position_text) -> Floats:
    """Return a private float64 copy of `column`, in which NaN means missing."""
    array = as_array(column, name)
    if array.dtype.kind in "cmM":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}. Convert it first.")
    if array.dtype.kind in "biuf":
        # Polars shares its memory only read-only, so a writable array is a copy already.
        is_copy = (
            array is not column
            and nw.dependencies.is_polars_series(column)
            and array.flags.writeable
        )
        numbers = array.astype(np.float64, copy=not is_copy)
    else:
        numbers = _parse_numbers(array, name, place)
    if array.dtype.kind in "iuO" and array.dtype.itemsize > 4:
        _refuse_rounded_integers(array, numbers, name)
    elif (series := as_series(column)) is not None and series.dtype.is_integer():
        # Integers with gaps came as floats, already rounded.
        integers = series.drop_nulls().to_numpy()
        _refuse_rounded_integers(integers, integers.astype(np.float64), name)
    return numbers


def as_series(column: Any) -> nw.Series[Any] | None:
    """Return `column` as a Narwhals series, or None if it is no library's series."""
    if isinstance(column, _PLAIN_CONTAINERS):
        return None
    pyarrow = nw.dependencies.get_pyarrow()
    if pyarrow and isinstance(column, pyarrow.Array | pyarrow.ChunkedArray):
        if pyarrow.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if isinstance(column, pyarrow.Array):
            column = pyarrow.chunked_array([column])
    if not _is_series(column):
        return None
    return nw.from_native(column, series_only=True)


def _parse_numbers(array: NDArray[Any], name: str, place: Place) -> Floats:
    """Convert text and objects to numbers, or point to the first entry that is none."""
    import pandas as pd

    entries = np.where(pd.isna(array), np.nan, array.astype(object))
    entries[entries == ""] = np.nan
    try:
        return entries.astype(np.float64)
    except (TypeError, ValueError):
        for position, entry in np.ndenumerate(entries):
            try:
                float(entry)
            except (TypeError, ValueError):
                raise Question(
                    f"{name} must hold numbers, but has {entry!r} at {place(position[0])}. "
                    "Write it as a number, without a unit or a currency sign. A score may also be "
                    "a limit such as '<0.01'. Ratings in words need numbers or ordered "
                    "categories, and predicted labels are not scores."
                ) from None
        raise


def _refuse_rounded_integers(array: NDArray[Any], numbers: Floats, name: str) -> None:
    large = np.abs(numbers) >= LARGEST_EXACT_INTEGER
    for given, rounded in zip(array[large].tolist(), numbers[large].tolist(), strict=True):
        if isinstance(given, int) and given != rounded:
            raise rounded_integers(name, given)


def rounded_integers(name: str, example: int) -> ValueError:
    """Return the error for integers that float64 cannot tell apart."""
    return ValueError(
        f"{name} has integers too large to hold exactly as float64, such as {example}, so "
        "distinct scores could tie. Subtract their minimum, or pass their ranks."
    )


def _allow_any_count(distinct: int, rows: int) -> None:
    """Accept any number of distinct values."""


def as_categories(column: Any, name: str, check: CountCheck = _allow_any_count) -> Categories:
    """Return `column` as `Categories`, with the values sorted.

    `check` sees the number of distinct values before any work is done for each of them.
    """
    categories = column if isinstance(column, Categories) else _categories(column, name, check)
    check(len(categories.values), len(categories))
    return categories


def _categories(column: Any, name: str, check: CountCheck) -> Categories:
    if isinstance(column, list | tuple) and column and isinstance(column[0], tuple):
        # Each tuple is one value, and not a row of a matrix.
        column = np.fromiter(column, dtype=object, count=len(column))
    if _is_series(column) and nw.dependencies.is_pandas_series(column):
        is_extension_type = not isinstance(column.dtype, np.dtype)
        if is_extension_type and column.dtype.type is not list:
            return _factorize(column, name, check)
    elif (series := as_series(column)) is not None and _numpy_would_change(series):
        return _few_in_series(series) or _many_in_series(series, check)
    array = as_array(column, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise NotAColumn(f"{name} must have one entry a row, but has shape {array.shape}.")
    few = _few_in_array(array) if array.dtype.kind in "biufU" else None
    return few or _factorize(array, name, check)


def _numpy_would_change(series: nw.Series[Any]) -> bool:
    """Return whether NumPy would make an object of each row, or floats of integers with gaps."""
    if series.dtype.is_integer() or series.dtype == nw.Boolean:
        return series.null_count() > 0
    return series.dtype in (nw.String, nw.Categorical, nw.Enum)


def _few_in_series(series: nw.Series[Any]) -> Categories | None:
    """Code a series by comparing it with each value. Return None unless it has only a few."""
    values = series.head(_FIRST_ROWS).drop_nulls().unique().to_list()
    if len(values) > FEW_VALUES:
        return None
    nulls = series.null_count()
    masks = {}
    for value in values:
        matches = series == value
        masks[value] = (matches.fill_null(False) if nulls else matches).to_numpy()
    coded = sum(np.count_nonzero(mask) for mask in masks.values())
    if coded + nulls < len(series):
        return None  # Further values follow the first rows.
    return _from_masks(masks, len(series))


def _many_in_series(series: nw.Series[Any], check: CountCheck) -> Categories:
    if series.dtype in (nw.Categorical, nw.Enum):
        series = series.cast(nw.String)
    distinct = series.drop_nulls().unique()
    check(len(distinct), len(series))
    values = distinct.sort().to_list()
    codes = series.replace_strict(values, range(len(values)), return_dtype=nw.Int32).fill_null(-1)
    return Categories(tuple(values), codes.to_numpy().astype(code_type(len(values))))


def _few_in_array(array: NDArray[Any]) -> Categories | None:
    """Code an array by comparing it with each value. Return None unless it has only a few."""
    is_long_integer_array = array.dtype.kind == "i" and len(array) > _FIRST_ROWS
    if is_long_integer_array and 0 <= np.bitwise_or.reduce(array) <= np.iinfo(np.int8).max:
        array = array.astype(np.int8)  # All values fit, and bytes compare faster.
    masks: dict[Hashable, Bools] = {}
    coded = np.isnan(array) if array.dtype.kind == "f" else np.zeros(len(array), dtype=bool)
    while not coded.all():
        if len(masks) == FEW_VALUES:
            return None
        value = array[coded.argmin()]
        mask = array == value
        masks[value.item()] = mask
        coded |= mask
    return _from_masks(masks, len(array))


def _from_masks(masks: Mapping[Hashable, Bools], rows: int) -> Categories:
    """Return the column in which each value stands where its mask is True."""
    values = sorted_values(list(masks))
    codes = np.full(rows, -1, dtype=np.int8)
    for code, value in enumerate(values):
        # The same as `codes[mask] = code`, but several times faster.
        codes += masks[value].view(np.int8) * np.int8(code + 1)
    return Categories(tuple(values), codes)


def _factorize(column: Any, name: str, check: CountCheck) -> Categories:
    import pandas as pd

    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"{name} must hold plain values such as numbers or text: {error}."
        ) from None
    check(len(distinct), len(codes))
    # `tolist` would turn times into integers.
    entries = distinct if distinct.dtype.kind == "M" else distinct.tolist()
    values = [plain(value) for value in entries]
    unsorted = Categories(tuple(values), codes.astype(code_type(len(values))))
    return unsorted.arranged(sorted_values(values))


def shared_index(columns: Mapping[str, Any]) -> RowIndex:
    """Return the pandas index of those `columns` that have one, or None. They must agree."""
    indexes = {name: column.index for name, column in columns.items() if _is_pandas(column)}
    if not indexes:
        return None
    first, index = next(iter(indexes.items()))
    for name, other in indexes.items():
        if len(other) == len(index) and not index.equals(other):
            raise ValueError(
                f"{first} and {name} have different indexes, so pairing them by position could "
                "mismatch rows. Align them with .reindex(), or pass .to_numpy() if the order "
                "is already right."
            )
    return index.copy(deep=True)
