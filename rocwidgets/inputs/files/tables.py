"""Open a table of predictions: CSV, TSV, xlsx, Parquet, JSON, SPSS or Stata."""

from typing import Any

import numpy as np

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.delimited import read_delimited
from rocwidgets.inputs.files.json_tables import is_json, read_json
from rocwidgets.inputs.files.layout import FIRST_ROWS, Layout
from rocwidgets.inputs.files.numbers import typed
from rocwidgets.inputs.files.other_formats import refuse_other_formats
from rocwidgets.inputs.files.spss_stata import LabelledTable, program_of, read_labelled
from rocwidgets.inputs.files.stacked import refuse_second_table
from rocwidgets.inputs.files.workbook import is_workbook, read_workbook
from rocwidgets.inputs.tabular.table import Table
from rocwidgets.support.arrays import Ints
from rocwidgets.support.extras import require


def read_table(
    source: Any,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> Table:
    """The table in a file, for `Results.from_frame`. Bytes are held to the limits on uploads.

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
        frame, layout, marks = read_workbook(content, decimal, sheet, header)
    elif sheet is not None:
        raise ValueError(f"{content.name} is not an xlsx workbook, so it has no sheets.")
    elif content.head(4) == b"PAR1":
        return _read_parquet(content)
    elif program := program_of(content):
        frame, value_labels = read_labelled(content, program)
        return LabelledTable(
            frame, content.name, range(1, len(frame) + 1), value_labels=value_labels
        )
    elif is_json(content := content.as_utf8(encoding)):
        frame, layout = read_json(content)
        return cleaned(frame, layout, content.name, {decimal} if decimal else set())
    else:
        frame, layout, marks = read_delimited(content, decimal, header)
    table = cleaned(frame, layout, content.name, marks)
    refuse_second_table(table)
    return table


def cleaned(frame: Any, layout: Layout, name: str, marks: set[str] | None) -> Table:
    """Name the columns, drop what is empty, and, given the decimal `marks`, parse the numbers."""
    pl = require("polars")
    frame, row_numbers = without_empty_rows(frame, layout.start + 1)
    columns = []
    for at, (column, title) in enumerate(zip(frame, layout.names, strict=True)):
        if not title and column.null_count() == len(column):
            continue
        column = column.alias(title or f"Unnamed column {at + 1}")
        if column.dtype == pl.String and marks is not None:
            # Orange writes "?" for a missing value of any type.
            column = typed(column.replace("?", None) if layout.declared else column, marks)
        columns.append(column)
    if layout.sheet is not None:
        name = f"{name}, sheet {layout.sheet!r}"
    return Table(pl.DataFrame(columns), name, row_numbers, layout.declared)


def without_empty_rows(frame: Any, first_number: int) -> tuple[Any, range | Ints]:
    """The rows that have something in them, and their numbers in the file."""
    pl = require("polars")
    numbers = range(first_number, first_number + len(frame))
    if any(column.dtype != pl.String and not column.null_count() for column in frame):
        return frame, numbers
    blank = [
        ~pl.col(name).str.contains(r"\S").fill_null(False)
        if kind == pl.String
        else pl.col(name).is_null()
        for name, kind in frame.schema.items()
    ]
    kept = ~frame.select(pl.all_horizontal(blank)).to_series()
    if kept.all():
        return frame, numbers
    return frame.filter(kept), np.flatnonzero(kept.to_numpy()) + first_number


def _read_parquet(content: Content) -> Table:
    pl = require("polars")
    try:
        lazy = pl.scan_parquet(content.source, glob=False)
        if content.uploaded:
            lazy = _within_limits(lazy, content, pl)
        frame = lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise content.unreadable("Parquet", error) from error
    return Table(frame, content.name, range(1, len(frame) + 1))


def _within_limits(lazy: Any, content: Content, pl: Any) -> Any:
    """An upload without its lists and images, which can unpack to any size."""
    content.check_names(lazy.collect_schema().names())
    lazy = lazy.select(~(pl.selectors.nested() | pl.selectors.binary()))
    rows = lazy.select(pl.len()).collect().item()
    content.check_cells(rows * len(lazy.collect_schema()))
    first = lazy.select(pl.selectors.string()).head(FIRST_ROWS).collect()
    content.check_unpacked(rows * sum(text.str.len_bytes().mean() or 0 for text in first))
    return lazy
