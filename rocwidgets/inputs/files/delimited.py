"""Read CSV and TSV. The layout comes from the first rows, and Polars reads the rest."""

from __future__ import annotations

import csv
import io
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from statistics import median_high
from typing import TYPE_CHECKING, Any

from rocwidgets.inputs.files.content import OTHER_ENCODING, Content
from rocwidgets.inputs.files.layout import (
    FIRST_ROWS,
    Header,
    Layout,
    RawTable,
    find_layout,
    is_number,
)
from rocwidgets.inputs.files.numbers import has_codes, marks_in
from rocwidgets.sources import progress
from rocwidgets.sources.problems import Question
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import polars

# Reading a file of this size or more shows a progress bar.
PROGRESS_BYTES = 100_000_000
_SEPARATORS = "\t;|,"
# A separator is judged on the last of the first rows, which lie below any title.
_ROWS_TO_JUDGE_SEPARATOR = 10


def read_delimited(
    content: Content, decimal: str | None, header: Header, *, as_text: bool = False
) -> RawTable:
    """Return the rows under the header. Columns of plain numbers are parsed, unless `as_text`."""
    pl = require("polars")
    head = content.first_lines()
    if "\0" in head:
        cause = f"{content.name} is not text in the encoding utf-8, nor a table of a known format."
        raise Question(cause, OTHER_ENCODING)
    end_of_line = "\n" if "\n" in head else "\r"
    content.check_lines(end_of_line.encode())
    try:
        separator = _separator(head)
        rows, last_lines = _first_rows(head, separator)
    except csv.Error as error:
        raise content.unreadable("CSV", error) from error
    layout = find_layout(rows, content, header)
    body = [row for row in rows[layout.start :] if any(cell.strip() for cell in row)]
    if not body:
        raise ValueError(f"{content.name} has a header but no rows.")
    if separator != "," and _has_row_names(layout, body):
        layout = replace(layout, names=["", *layout.names])
    marks = {decimal} if decimal else marks_in(body)
    width = max(len(layout.names), *map(len, body))
    if content.uploaded:
        cells = width * content.head(-1).count(end_of_line.encode())
        # Plain text is limited by its size, unless most of its cells are not even written.
        if content.gzipped or cells > content.size:
            content.check_cells(cells)
    read = partial(
        scan,
        content,
        line_bytes=len(head) / len(head.splitlines()),
        first_width=len(rows[layout.start]),
        separator=separator,
        skip_lines=last_lines[layout.start - 1] if layout.start else 0,
        eol_char=end_of_line,
    )
    named = len(layout.names)
    all_text = [pl.String] * width
    guessed = all_text if as_text else [_plain_type(body, column, marks) for column in range(width)]
    # The guess fails if a later cell is no plain number, and both if a later row has more cells.
    attempts = [all_text] if guessed == all_text else [guessed, all_text]
    for types in attempts:
        with suppress(pl.exceptions.PolarsError):
            frame = read(types=types)
            if all(column.null_count() == len(column) for column in frame[:, named:]):
                return RawTable(frame[:, :named], layout, marks)
    try:
        _refuse_long_rows(content, separator, layout)
        frame = read(types=all_text, truncate_ragged_lines=True)
    except (csv.Error, pl.exceptions.PolarsError) as error:
        raise content.unreadable("CSV (is a quotation mark left open?)", error) from error
    return RawTable(frame[:, :named], layout, marks)


def scan(
    content: Content,
    types: list[type[polars.DataType]],
    *,
    line_bytes: float,
    first_width: int,
    separator: str,
    skip_lines: int = 0,
    eol_char: str = "\n",
    **options: Any,
) -> polars.DataFrame:
    """Read columns of these types, a row for each line, and show progress in a large file.

    `line_bytes` is the usual length of a line, and `first_width` the first one's number of cells.
    """
    pl = require("polars")
    source = content.source
    padded = first_width != len(types)
    if padded:
        # Polars takes the number of columns from the first line, so give it one of empty cells.
        empty_line = separator * (len(types) - 1) + eol_char
        data = content.head(-1).removeprefix(BOM_UTF8)
        source = empty_line.encode() + data.split(eol_char.encode(), skip_lines)[-1]
        skip_lines = 0
    lazy: polars.LazyFrame = pl.scan_csv(
        source,
        has_header=False,
        schema={f"column {number}": dtype for number, dtype in enumerate(types, start=1)},
        glob=False,
        separator=separator,
        skip_lines=skip_lines,
        eol_char=eol_char,
        **options,
    )
    if content.size < PROGRESS_BYTES:
        frame = lazy.collect()
    else:
        frame = _with_progress(lazy, int(content.size / line_bytes), f"Reading {content.name}")
    return frame[1:] if padded else frame


def _with_progress(lazy: polars.LazyFrame, rows: int, what: str) -> polars.DataFrame:
    with progress.progress_bar(what, rows) as bar:

        def counted(batch: polars.DataFrame) -> polars.DataFrame:
            bar.update(len(batch))
            return batch

        return lazy.map_batches(counted, streamable=True).collect(engine="streaming")


def _first_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of the line on which each ends."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows = []
    lines = []
    for row in islice(reader, FIRST_ROWS):
        rows.append(row)
        lines.append(reader.line_num)
    return rows, lines


def _separator(head: str) -> str:
    """Return the separator that keeps most numbers whole. "1;0,5" is not split at its comma."""
    characters_in_numbers = {}
    for separator in _SEPARATORS:
        if separator not in head:
            continue
        rows, _ = _first_rows(head, separator)
        rows = [row for row in rows if any(map(str.strip, row))]
        if rows and median_high(map(len, rows)) >= 2:
            cells = [cell for row in rows[-_ROWS_TO_JUDGE_SEPARATOR:] for cell in row]
            numbers = filter(is_number, cells)
            characters_in_numbers[separator] = sum(len(number.strip()) for number in numbers)
    return max(characters_in_numbers, key=lambda key: characters_in_numbers[key], default=" ")


def _has_row_names(layout: Layout, body: list[list[str]]) -> bool:
    """Return whether each row starts with a name that the header omits, as in R's write.table."""
    one_more = all(len(row) == len(layout.names) + 1 and row[-1].strip() for row in body)
    return one_more and len({row[0] for row in body}) == len(body)


def _plain_type(body: list[list[str]], column: int, marks: set[str]) -> type[polars.DataType]:
    """Return the type that Polars can parse a column as, going by its first cells."""
    pl = require("polars")
    filled = [row[column] for row in body if column < len(row) and row[column]]
    cells = pl.Series(filled, dtype=pl.String)
    if len(cells) and not has_codes(cells):
        if not cells.cast(pl.Int64, strict=False).null_count():
            return pl.Int64
        if cells.str.to_lowercase().is_in(["true", "false"]).all():
            return pl.Boolean
        has_decimal_points = marks != {","} and cells.str.contains(r"[.eE]").any()
        if has_decimal_points and not cells.cast(pl.Float64, strict=False).null_count():
            return pl.Float64
    return pl.String


def _refuse_long_rows(content: Content, separator: str, layout: Layout) -> None:
    """Refuse a row with more cells than the header, which Polars would not point to."""
    text = content.decode(content.head(-1), "utf-8-sig")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    for number, row in enumerate(islice(rows, layout.start, None), layout.start + 1):
        if any(map(str.strip, row[len(layout.names) :])):
            raise ValueError(
                f"Row {number} of {content.name} has {len(row)} cells, but the header has "
                f"{len(layout.names)}. Put quotation marks around cells that contain "
                f"{separator!r}, such as numbers with a decimal comma."
            )
