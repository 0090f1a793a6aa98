"""Open a table of predictions: CSV, TSV, xlsx, Parquet, JSON, SPSS or Stata."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.delimited import read_delimited
from rocwidgets.inputs.files.json_tables import is_json, read_json
from rocwidgets.inputs.files.layout import FIRST_ROWS, RawTable
from rocwidgets.inputs.files.numbers import typed
from rocwidgets.inputs.files.other_formats import refuse_other_formats
from rocwidgets.inputs.files.spss_stata import program_of, read_labelled
from rocwidgets.inputs.files.stacked import refuse_second_table
from rocwidgets.inputs.files.workbook import is_workbook, read_workbook
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.support.arrays import Ints
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import polars


def read_table(
    source: Any,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> InputTable:
    """Return the table in a file, for `Results.from_frame`. Bytes count as an upload.

    >>> table = read_table(b"My study\\n\\nlabel,score\\nyes,12.5%\\nno,3%\\n", name="study.csv")
    >>> table.columns, table["score"].to_list()
    (['label', 'score'], [0.125, 0.03])
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if header is not None and not isinstance(header, bool):
        raise ValueError(f"header must be True or False, not {header!r}. Titles are skipped.")
    content = Content.of(source, name)
    refuse_other_formats(content)
    if is_workbook(content):
        raw = read_workbook(content, decimal, sheet, header)
    elif sheet is not None:
        raise ValueError(f"{content.name} is not an xlsx workbook, so it has no sheets.")
    elif content.starts_with(b"PAR1"):
        return _read_parquet(content)
    elif program := program_of(content):
        return read_labelled(content, program)
    else:
        content = content.as_utf8(encoding)
        if is_json(content):
            return cleaned(read_json(content, decimal), content.name)
        raw = read_delimited(content, decimal, header)
    table = cleaned(raw, content.name)
    refuse_second_table(table)
    return table


def cleaned(raw: RawTable, name: str, *, as_text: bool = False) -> InputTable:
    """Name the columns, drop what is empty, and parse the numbers unless `as_text`."""
    pl = require("polars")
    layout = raw.layout
    frame, row_numbers = without_empty_rows(raw.frame, layout.start + 1)
    columns = []
    for number, (column, title) in enumerate(zip(frame, layout.names, strict=True), start=1):
        if not title and column.null_count() == len(column):
            continue
        column = column.alias(title or f"Unnamed column {number}")
        if column.dtype == pl.String and not as_text:
            if layout.declared:
                # Orange writes "?" for a missing value of any type.
                column = column.replace("?", None)
            column = typed(column, raw.decimal_marks)
        columns.append(column)
    if layout.sheet is not None:
        name = f"{name}, sheet {layout.sheet!r}"
    return InputTable(pl.DataFrame(columns), name, row_numbers, layout.declared)


def without_empty_rows(
    frame: polars.DataFrame, first_number: int
) -> tuple[polars.DataFrame, range | Ints]:
    """Return the rows that have something in them, and their numbers in the file."""
    pl = require("polars")
    numbers = range(first_number, first_number + len(frame))
    # One full column of numbers proves that no row is empty.
    if any(column.dtype != pl.String and not column.null_count() for column in frame):
        return frame, numbers
    filled = []
    for name, dtype in frame.schema.items():
        if dtype == pl.String:
            filled.append(pl.col(name).str.contains(r"\S").fill_null(False))
        else:
            filled.append(pl.col(name).is_not_null())
    kept = frame.select(pl.any_horizontal(filled)).to_series()
    if kept.all():
        return frame, numbers
    return frame.filter(kept), np.flatnonzero(kept.to_numpy()) + first_number


def _read_parquet(content: Content) -> InputTable:
    pl = require("polars")
    try:
        lazy = pl.scan_parquet(content.source, glob=False)
        if content.uploaded:
            lazy = _within_limits(lazy, content)
        frame = lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise content.unreadable("Parquet", error) from error
    return InputTable(frame, content.name, range(1, len(frame) + 1))


def _within_limits(lazy: polars.LazyFrame, content: Content) -> polars.LazyFrame:
    """Check an upload's size, and drop its lists and images, which can unpack to any size."""
    pl = require("polars")
    content.check_names(lazy.collect_schema().names())
    lazy = lazy.select(~(pl.selectors.nested() | pl.selectors.binary()))
    rows = lazy.select(pl.len()).collect().item()
    content.check_cells(rows * len(lazy.collect_schema()))
    texts = lazy.select(pl.selectors.string()).head(FIRST_ROWS).collect()
    mean_lengths: list[Any] = [text.str.len_bytes().mean() or 0 for text in texts]
    content.check_unpacked(rows * sum(mean_lengths))
    return lazy
