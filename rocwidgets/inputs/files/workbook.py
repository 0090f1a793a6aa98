"""Read Excel workbooks, through fastexcel."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.layout import FIRST_ROWS, RawTable, find_layout, is_number
from rocwidgets.inputs.files.numbers import marks_in
from rocwidgets.inputs.files.other_formats import refuse_other_formats
from rocwidgets.inputs.files.workbook_size import check_size, unpacked_size
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars
    from fastexcel import DType, ExcelReader


def is_workbook(content: Content) -> bool:
    """Return whether the file starts as an xlsx does."""
    return content.starts_with(b"PK\x03\x04")


def sheet_names(content: Content) -> list[str]:
    """Return the names of a workbook's sheets, without loading any. Other files have none."""
    refuse_other_formats(content)  # NumPy's npz starts as a workbook does.
    if not is_workbook(content):
        return []
    with _opened(content) as book:
        return list(book.sheet_names)


def only_table(content: Content) -> str:
    """Return the one sheet that holds a table, or ask which to take."""
    with _opened(content) as book:
        check_size(content)
        return _only_table(book, content.name)


@contextmanager
def _opened(content: Content) -> Iterator[ExcelReader]:
    fastexcel = require("fastexcel")
    try:
        if content.uploaded:
            content.check_unpacked(unpacked_size(content))
        yield fastexcel.read_excel(content.head(-1))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise content.unreadable("xlsx", error) from error


def read_workbook(
    content: Content, decimal: str | None, sheet: str | None, header: bool | None
) -> RawTable:
    """Return the rows under the header of one sheet, as text."""
    with _opened(content) as book:
        check_size(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(
                f"{content.name} has no sheet {sheet!r}, only {listing(book.sheet_names)}."
            )
        if sheet is None:
            sheet = _only_table(book, content.name)
        text = _cells(book, sheet, "string")
        content.check_columns(text.width)
        numbers = _cells(book, sheet, "float")
    frame = text.with_columns(_exact(*pair) for pair in zip(text, numbers, strict=True))
    rows = _first_rows(frame)
    layout = find_layout(rows, content, header)
    if len(book.sheet_names) > 1:
        layout = replace(layout, sheet=sheet)
    marks = {decimal} if decimal else marks_in(rows[layout.start :])
    return RawTable(frame[layout.start :], layout, marks)


def _cells(book: ExcelReader, sheet: str, kind: DType, rows: int | None = None) -> polars.DataFrame:
    # With skip_rows given, empty rows at the top are kept, so rows have their numbers in Excel.
    return book.load_sheet(
        sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind
    ).to_polars()


def _first_rows(frame: polars.DataFrame) -> list[tuple[str, ...]]:
    return list(frame.head(FIRST_ROWS).fill_null("").rows())


def _exact(text: polars.Series, numbers: polars.Series) -> polars.Series:
    """Return `text` with its numbers written in full, since fastexcel rounds them in text."""
    rounded = text.cast(float, strict=False) != numbers
    return numbers.cast(str).zip_with(rounded.fill_null(False), text)


def _only_table(book: ExcelReader, name: str) -> str:
    """Return the one sheet that has rows of numbers. The rest may be notes or blank."""
    if len(book.sheet_names) == 1:
        return str(book.sheet_names[0])
    tables = []
    for sheet in book.sheet_names:
        rows = _first_rows(_cells(book, sheet, "string", FIRST_ROWS))
        cases = [row for row in rows if sum(map(bool, row)) > 1 and any(map(is_number, row))]
        if len(cases) > 1:
            tables.append(sheet)
    if len(tables) != 1:
        raise Question(
            f"{name} has the sheets {listing(book.sheet_names)}.", Remedy("sheet", "to name one")
        )
    return str(tables[0])
