"""Refuse a file in which a second table stands under the first."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.inputs.arrays.name_matching import tidy
from rocwidgets.inputs.files.layout import is_numeric, is_word
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, InputTable
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars

# A title may stand between the empty row and the second header.
_ROWS_AFTER_GAP = 3


def refuse_second_table(table: InputTable) -> None:
    """Raise a ValueError at a row of names: words in all columns of numbers, and no case.

    It is no case if it repeats one of the header's names, or comes after an empty row.
    """
    pl = require("polars")
    frame = table.frame
    numeric = [column for column in frame if _is_mostly_numbers(column)]
    if not numeric:
        return
    first = numeric[0]
    not_numbers = first.is_not_null() & first.cast(pl.Float64, strict=False).is_null()
    for position in not_numbers.arg_true().head(SAMPLE_ROWS):
        if not all(is_word(column[position] or "") for column in numeric):
            continue
        cells = [cell for cell in frame.row(position) if cell is not None]
        if not all(isinstance(cell, str) for cell in cells):
            continue
        row = [tidy(cell) for cell in cells]
        numbers = table.row_numbers[max(0, position - _ROWS_AFTER_GAP) : position + 1]
        after_gap = (np.diff(numbers) > 1).any() and position + 1 < len(frame)
        if after_gap or not set(row).isdisjoint(frame.columns):
            raise ValueError(
                f"A second table starts at {table.place(position)}: {listing(row, 4)}. Keep one "
                "table in a file or sheet. If these are more cases of the first, delete that row."
            )


def _is_mostly_numbers(column: polars.Series) -> bool:
    if column.dtype != require("polars").String:
        return False
    return is_numeric(column.drop_nulls().head(SAMPLE_ROWS).to_list())
