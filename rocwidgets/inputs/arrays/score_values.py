"""Convert scores that are not yet plain numbers: ratings, and readings beyond a limit."""

import re
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from rocwidgets.inputs.arrays.columns import as_array, as_categories, as_numbers, as_series
from rocwidgets.inputs.arrays.locations import Place, position_text
from rocwidgets.inputs.arrays.tensors import first_entry
from rocwidgets.sources.problems import Question
from rocwidgets.support.arrays import Floats

_LIMIT = re.compile(
    r"""
    \s* (?P<sign> <=? | >=? | ≤ | ≥ ) \s*
    (?! [1-9]\d{0,2} , \d{3} \s* $ )  # The comma of "1,000" could mark decimals or thousands.
    (?P<number> [-+]? (?: \d+ [.,]? \d* | \.\d+ ) (?: [eE] [-+]? \d+ )? ) \s*
    """,
    re.VERBOSE,
)


class _LimitSide(NamedTuple):
    """The readings that lie below a limit, or those that lie above one."""

    word: str
    # -1 for below and 1 for above. Values times this are larger the further out they are.
    direction: int
    strict_sign: str
    inclusive_signs: tuple[str, ...]


_SIDES = (_LimitSide("below", -1, "<", ("<=", "≤")), _LimitSide("above", 1, ">", (">=", "≥")))


def as_scores(column: Any, name: str, place: Place = position_text) -> Floats:
    """Return a private float64 copy of a column of scores, in which NaN means missing."""
    if levels := _rating_levels(column):
        return _rating_ranks(column, levels)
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


def grades_of(column: Any) -> tuple[str, ...]:
    """Return the names of the ranks that `as_scores` gives, which only ordered categories have."""
    return tuple(map(str, _rating_levels(column)))


def _rating_levels(column: Any) -> list[Any]:
    """Return the ordered categories that are to be numbered from 0. Other columns have none."""
    if isinstance(column, np.ndarray | list):
        return []
    if hasattr(column, "ordered"):  # A pandas Categorical, outside a Series.
        column = nw.dependencies.get_pandas().Series(column)
    series = nw.from_native(column, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series) or not nw.is_ordered_categorical(series):
        return []
    if isinstance(series.dtype, nw.Enum):
        levels: list[Any] = list(series.dtype.categories)
    else:
        levels = series.to_arrow().dictionary.to_pylist()
    if all(isinstance(level, int | float) for level in levels) and levels == sorted(levels):
        return []  # Rising numbers keep their own units.
    return levels


def _rating_ranks(column: Any, levels: list[Any]) -> Floats:
    codes = as_categories(column, "the ratings").arranged(levels).codes
    return np.where(codes < 0, np.nan, codes)


def limit_in(cell: Any) -> tuple[str, float] | None:
    """Return the sign and the number of a reading such as "<0.01", or None for other cells."""
    match = _LIMIT.fullmatch(cell) if isinstance(cell, str) else None
    if match is None:
        return None
    return match["sign"], float(match["number"].replace(",", "."))


def _with_limits(cells: NDArray[Any], name: str, place: Place) -> Floats:
    """Return numbers for cells of which some are readings beyond a limit.

    All readings below a limit tie just under the lowest limit, and those above just over the
    highest. A value whose order with such a reading is not known is refused.
    """
    import pandas as pd

    codes, distinct = pd.factorize(cells)
    limits = {code: reading for code, cell in enumerate(distinct) if (reading := limit_in(cell))}
    numbers = as_numbers(np.where(np.isin(codes, list(limits)), np.nan, cells), name, place)
    measured = numbers.copy()
    for side in _SIDES:
        signs = (side.strict_sign, *side.inclusive_signs)
        on_this_side = {
            code: (sign, limit) for code, (sign, limit) in limits.items() if sign in signs
        }
        if not on_this_side:
            continue
        for code, (sign, limit) in on_this_side.items():
            # By now `numbers` may hold the readings of the other side too.
            ambiguous = side.direction * numbers > side.direction * limit
            if sign in side.inclusive_signs:
                ambiguous |= measured == limit
            if ambiguous.any():
                row = int(ambiguous.argmax())
                raise Question(
                    f"{name} has {distinct[code]!r} but also {cells[row]!r} at {place(row)}, and "
                    f"their order is not known. Write every value that is {side.word} {limit:g} "
                    f"as {distinct[code]!r}, so that they tie."
                )
        outermost = max if side.direction > 0 else min
        end = outermost(limit for _, limit in on_this_side.values())
        numbers[np.isin(codes, list(on_this_side))] = np.nextafter(end, side.direction * np.inf)
    return numbers
