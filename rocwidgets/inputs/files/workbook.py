"""Excel workbooks, through fastexcel."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.layout import FIRST_ROWS, Layout, find_layout, is_number
from rocwidgets.inputs.files.numbers import marks_in
from rocwidgets.inputs.files.other_formats import refuse_other_formats
from rocwidgets.inputs.files.workbook_size import check_size, unpacked_size
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing


def is_workbook(content: Content) -> bool:
    """Whether the file starts as an xlsx does."""
    return content.head(4) == b"PK\x03\x04"


def sheet_names(content: Content) -> list[str]:
    """The sheets of a workbook, none of which is loaded; none for any other file."""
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
def _opened(content: Content) -> Iterator[Any]:
    fastexcel = require("fastexcel")
    try:
        if content.uploaded:
            content.check_unpacked(unpacked_size(content))
        yield fastexcel.read_excel(content.head(-1))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise content.unreadable("xlsx", error) from error


def read_workbook(
    content: Content, decimal: str | None, sheet: str | None, header: bool | None
) -> tuple[Any, Layout, set[str]]:
    """The rows under the header as text, their layout, and the decimal marks in use."""
    with _opened(content) as book:
        check_size(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(
                f"{content.name} has no sheet {sheet!r}, only {listing(book.sheet_names)}."
            )
        sheet = _only_table(book, content.name) if sheet is None else sheet
        text = _cells(book, sheet, "string")
        content.check_columns(text.width)
        numbers = _cells(book, sheet, "float")
    frame = text.with_columns(_exact(*pair) for pair in zip(text, numbers, strict=True))
    rows = _first_rows(frame)
    layout = find_layout(rows, content, header)
    if len(book.sheet_names) > 1:
        layout = replace(layout, sheet=sheet)
    return frame[layout.start :], layout, {decimal} if decimal else marks_in(rows[layout.start :])


def _cells(book: Any, sheet: str, kind: str, rows: int | None = None) -> Any:
    # With skip_rows given, empty rows at the top are kept, so rows have their numbers in Excel.
    return book.load_sheet(
        sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind
    ).to_polars()


def _first_rows(frame: Any) -> list[tuple[str, ...]]:
    return list(frame.head(FIRST_ROWS).fill_null("").rows())


def _exact(text: Any, numbers: Any) -> Any:
    """fastexcel rounds a number that it gives as text, so write those again in full."""
    rounded = text.cast(float, strict=False) != numbers
    return numbers.cast(str).zip_with(rounded.fill_null(False), text)


def _only_table(book: Any, name: str) -> str:
    """The one sheet that has rows of numbers; the others may be notes or blank."""
    if len(book.sheet_names) == 1:
        return str(book.sheet_names[0])
    tables = []
    for sheet in book.sheet_names:
        rows = _first_rows(_cells(book, sheet, "string", FIRST_ROWS))
        if sum(sum(map(bool, row)) > 1 and any(map(is_number, row)) for row in rows) > 1:
            tables.append(sheet)
    if len(tables) != 1:
        raise Question(
            f"{name} has the sheets {listing(book.sheet_names)}.", Cure("sheet", "to name one")
        )
    return str(tables[0])
