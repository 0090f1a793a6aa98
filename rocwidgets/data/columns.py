"""Turn one column, in whatever container it came, into checked NumPy arrays."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from rocwidgets.core.arrays import Bools, Floats, Ints
from rocwidgets.core.memo import once
from rocwidgets.core.wording import plural

_LARGEST_EXACT_INTEGER = 2**53
_FEW_VALUES = 8


@dataclass(frozen=True, eq=False)
class Categories:
    """A column of names: its distinct `values`, and each row's place among them (-1: missing)."""

    values: tuple[Hashable, ...]
    codes: Ints

    def __len__(self) -> int:
        return len(self.codes)

    @once
    def sizes(self) -> Ints:
        """The number of rows of each value."""
        if len(self.values) > _FEW_VALUES:
            return np.bincount(self.codes, minlength=len(self.values))
        return np.array([np.count_nonzero(self.codes == at) for at in range(len(self.values))])

    def arranged(self, values: Sequence[Hashable]) -> Categories:
        """The same rows, coded by `values`; a row whose value is not there becomes missing."""
        if tuple(values) == self.values:
            return self
        place = {value: at for at, value in enumerate(values)}
        recode = np.array([*(place.get(value, -1) for value in self.values), -1])
        return Categories(tuple(values), recode.astype(code_type(len(values))).take(self.codes))

    def where(self, kept: Bools) -> Categories:
        """These rows only, without the values that they no longer have."""
        rows = Categories(self.values, self.codes[kept])
        return rows.arranged([v for v, size in zip(self.values, rows.sizes, strict=True) if size])


def code_type(count: int) -> np.dtype[Any]:
    """The smallest signed type that numbers `count` values."""
    return np.min_scalar_type(-count - 1)


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that prints and compares as users expect."""
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    return value.item() if isinstance(value, np.generic) else value


def rows_text(where: Bools, index: Any = None) -> str:
    """As in "2 rows (first at position 3)"."""
    count, first = int(np.count_nonzero(where)), int(where.argmax())
    named = index is not None and plain(index[first]) != first
    label = f", index {plain(index[first])!r}" if named else ""
    return f"{plural(count, 'row')} ({'first ' if count > 1 else ''}at position {first}{label})"


def as_array(column: Any, name: str) -> NDArray[Any]:
    """`column` as an array, with what is missing as NaN or None."""
    if isinstance(column, str | bytes | Mapping | AbstractSet) or not hasattr(column, "__len__"):
        raise TypeError(
            f"{name} must be a list, array or Series with one entry a row, "
            f"not {type(column).__name__}."
        )
    if np.ma.is_masked(column):
        return np.where(column.mask, np.array(None), column.data)
    if nw.dependencies.is_into_series(column) or nw.dependencies.is_into_dataframe(column):
        return nw.from_native(column, allow_series=True).to_numpy()
    try:
        array = np.asarray(column)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length. Make them all alike.") from error
    # NumPy would turn the 1 or the NaN in a list that also holds text into text.
    stringified = array.dtype.kind in "US" and not isinstance(column, np.ndarray)
    return np.asarray(column, dtype=object) if stringified else array


def as_numbers(column: Any, name: str) -> Floats:
    """A private float64 copy of `column`, in which NaN means missing."""
    array = as_array(column, name)
    if array.dtype.kind in "cmM":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}. Convert it first.")
    numbers = array.astype(np.float64) if array.dtype.kind in "biuf" else _parse(array, name)
    if array.dtype.kind in "iuO" and array.dtype.itemsize > 4:
        _refuse_rounded_integers(array, numbers, name)
    return numbers


def _parse(array: NDArray[Any], name: str) -> Floats:
    import pandas as pd

    entries = np.where(pd.isna(array), np.nan, array.astype(object))
    try:
        return entries.astype(np.float64)
    except (TypeError, ValueError):
        for position, entry in np.ndenumerate(entries):
            try:
                float(entry)
            except (TypeError, ValueError):
                raise ValueError(
                    f"{name} must hold numbers, but has {entry!r} at position {position[0]}. "
                    "Pass scores such as predict_proba gives, and leave missing ones empty."
                ) from None
        raise


def _refuse_rounded_integers(array: NDArray[Any], numbers: Floats, name: str) -> None:
    large = np.abs(numbers) >= _LARGEST_EXACT_INTEGER
    for given, held in zip(array[large].tolist(), numbers[large].tolist(), strict=True):
        if isinstance(given, int) and given != held:
            raise ValueError(
                f"{name} has integers too large to hold exactly as float64, such as {given}, so "
                "distinct scores could tie. Subtract their minimum, or pass their ranks."
            )


def as_categories(column: Any, name: str) -> Categories:
    """`column` as `Categories`, with the values sorted."""
    if isinstance(column, Categories):
        return column
    if isinstance(column, list | tuple) and column and isinstance(column[0], tuple):
        column = np.fromiter(column, dtype=object, count=len(column))
    if nw.dependencies.is_pandas_series(column) and not isinstance(column.dtype, np.dtype):
        return _factorize(column, name)
    array = as_array(column, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"{name} must have one entry a row, but has shape {array.shape}. "
            "For one-hot labels, pass .argmax(axis=1)."
        )
    return (array.dtype.kind in "biufU" and _few_values(array)) or _factorize(array, name)


def _few_values(array: NDArray[Any]) -> Categories | None:
    """Code a column by comparing it with each value, which for a few beats hashing every row."""
    found: dict[Hashable, Bools] = {}
    seen = array != array if array.dtype.kind == "f" else np.zeros(len(array), dtype=bool)
    while not seen.all():
        if len(found) == _FEW_VALUES:
            return None
        value = array[seen.argmin()]
        found[value.item()] = array == value
        seen |= found[value.item()]
    values = _sorted(list(found))
    codes = np.full(len(array), -1, dtype=np.int8)
    for code, value in enumerate(values, start=1):
        codes += found[value].view(np.int8) * np.int8(code)
    return Categories(tuple(values), codes)


def _factorize(column: Any, name: str) -> Categories:
    import pandas as pd

    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"{name} must hold plain values such as numbers or text: {error}."
        ) from None
    values = [
        plain(value) for value in (distinct if distinct.dtype.kind == "M" else distinct.tolist())
    ]
    return Categories(tuple(values), codes.astype(code_type(len(values)))).arranged(_sorted(values))


def _sorted(values: list[Any]) -> list[Hashable]:
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda value: (type(value).__name__, str(value)))


def shared_index(columns: Mapping[str, Any]) -> Any:
    """The pandas index of those `columns` that have one, which must agree; else None."""
    indexes = {
        name: column.index
        for name, column in columns.items()
        if nw.dependencies.is_pandas_series(column) or nw.dependencies.is_pandas_dataframe(column)
    }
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
