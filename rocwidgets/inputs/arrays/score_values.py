"""Scores that are not yet plain numbers: ratings, and readings beyond a limit."""

import re
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from rocwidgets.inputs.arrays.columns import as_array, as_categories, as_numbers, as_series
from rocwidgets.inputs.arrays.locations import Place, position_text
from rocwidgets.inputs.arrays.tensors import first_entry
from rocwidgets.sources.problems import Question
from rocwidgets.support.arrays import Floats

# The comma of "1,000" could mark decimals or thousands, so that is no limit.
_LIMIT = re.compile(
    r"\s*(<=?|>=?|≤|≥)\s*(?![1-9]\d{0,2},\d{3}\s*$)([-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
)


def as_scores(column: Any, name: str, place: Place = position_text) -> Floats:
    """A private float64 copy of scores, in which NaN means missing."""
    if (ranks := rating_ranks(column)) is not None:
        return ranks
    series = None if isinstance(column, np.ndarray | list) else as_series(column)
    if series is not None and series.dtype.is_numeric():
        return as_numbers(column, name, place)
    array = as_array(column, name)
    if array.dtype.kind not in "OU" or array.ndim != 1:
        return as_numbers(array, name, place)
    if isinstance(first_entry(array), tuple):
        return as_numbers(array.tolist(), name, place)
    try:
        return as_numbers(array, name, place)
    except Question:
        return _with_limits(array.astype(object), name, place)


def rating_ranks(column: Any) -> Floats | None:
    """Each row's place among ordered categories, from 0; None for any other column."""
    if isinstance(column, np.ndarray | list):
        return None
    if hasattr(column, "ordered"):  # A pandas Categorical, outside a Series.
        column = nw.dependencies.get_pandas().Series(column)
    series = nw.from_native(column, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series) or not nw.is_ordered_categorical(series):
        return None
    if isinstance(series.dtype, nw.Enum):
        levels: list[Any] = list(series.dtype.categories)
    else:
        levels = series.to_arrow().dictionary.to_pylist()
    if all(isinstance(level, int | float) for level in levels) and levels == sorted(levels):
        return None  # Rising numbers keep their own units.
    codes = as_categories(column, "the ratings").arranged(levels).codes
    return np.where(codes < 0, np.nan, codes)


def limit_in(cell: Any) -> tuple[str, float] | None:
    """The sign and the number of a reading such as "<0.01"."""
    found = _LIMIT.fullmatch(cell) if isinstance(cell, str) else None
    return (found[1], float(found[2].replace(",", "."))) if found else None


def _with_limits(cells: NDArray[Any], name: str, place: Place) -> Floats:
    """Readings below a limit tie just under all measured values, and those above just over."""
    import pandas as pd

    codes, distinct = pd.factorize(cells)
    limits = {at: found for at, cell in enumerate(distinct) if (found := limit_in(cell))}
    numbers = as_numbers(np.where(np.isin(codes, list(limits)), np.nan, cells), name, place)
    measured = numbers.copy()
    for side, signs, word in ((-1, ("<", "<=", "≤"), "below"), (1, (">", ">=", "≥"), "above")):
        own = {at: limit for at, limit in limits.items() if limit[0] in signs}
        for at, (sign, limit) in own.items():
            beyond = (side * measured > side * limit) | ((measured == limit) & (sign != signs[0]))
            beyond |= (side * numbers > side * limit) & np.isnan(measured)
            if beyond.any():
                row = int(beyond.argmax())
                raise Question(
                    f"{name} has {distinct[at]!r} but also {cells[row]!r} at {place(row)}, and "
                    f"their order is not known. Write every value that is {word} {limit:g} as "
                    f"{distinct[at]!r}, so that they tie."
                )
        if own:
            end = side * max(side * limit for _, limit in own.values())
            numbers[np.isin(codes, list(own))] = np.nextafter(end, side * np.inf)
    return numbers
