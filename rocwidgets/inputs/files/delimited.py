"""CSV and TSV: the layout comes from the first rows, and Polars reads the rest."""

import csv
import io
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from statistics import median_high
from typing import Any

from rocwidgets.inputs.files.content import OTHER_ENCODING, Content
from rocwidgets.inputs.files.layout import FIRST_ROWS, Header, Layout, find_layout, is_number
from rocwidgets.inputs.files.numbers import has_codes, marks_in
from rocwidgets.sources import progress
from rocwidgets.sources.problems import Question
from rocwidgets.support.extras import require

PROGRESS_BYTES = 100_000_000
_SEPARATORS = "\t;|,"


def read_delimited(
    content: Content, decimal: str | None, header: Header, *, as_text: bool = False
) -> tuple[Any, Layout, set[str]]:
    """The rows under the header, their layout, and the decimal marks that the file uses."""
    pl = require("polars")
    head = content.first_lines()
    if "\0" in head:
        cause = f"{content.name} is not text in the encoding utf-8, nor a table of a known format."
        raise Question(cause, OTHER_ENCODING)
    end_of_line = "\n" if "\n" in head else "\r"
    content.check_lines(end_of_line.encode())
    try:
        separator = _separator(head)
        rows, lines = _first_rows(head, separator)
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
        skip_lines=[0, *lines][layout.start],
        eol_char=end_of_line,
    )
    text, named = [pl.String] * width, len(layout.names)
    quick = text if as_text else [_plain_type(body, at, marks, pl) for at in range(width)]
    # A later cell may not be a plain number, and a later row may have more cells.
    for types in [quick] if quick == text else [quick, text]:
        with suppress(pl.exceptions.PolarsError):
            frame = read(types=types)
            if all(column.null_count() == len(column) for column in frame[:, named:]):
                return frame[:, :named], layout, marks
    try:
        _refuse_long_rows(content, separator, layout)
        return read(types=text, truncate_ragged_lines=True)[:, :named], layout, marks
    except (csv.Error, pl.exceptions.PolarsError) as error:
        raise content.unreadable("CSV (is a quotation mark left open?)", error) from error


def scan(
    content: Content,
    types: list[Any],
    *,
    line_bytes: float,
    first_width: int,
    separator: str,
    skip_lines: int = 0,
    eol_char: str = "\n",
    **options: Any,
) -> Any:
    """Read columns of these types, a row for each line, and show progress in a large file."""
    pl = require("polars")
    source, padded = content.source, first_width != len(types)
    if padded:
        # Polars takes the number of columns from the first line, so give it one of empty cells.
        lines = content.head(-1).removeprefix(BOM_UTF8).split(eol_char.encode(), skip_lines)[-1]
        source, skip_lines = (separator * (len(types) - 1) + eol_char).encode() + lines, 0
    lazy = pl.scan_csv(
        source,
        has_header=False,
        schema={f"column {at + 1}": kind for at, kind in enumerate(types)},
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


def _with_progress(lazy: Any, rows: int, what: str) -> Any:
    with progress.progress_bar(what, rows) as bar:

        def counted(batch: Any) -> Any:
            bar.update(len(batch))
            return batch

        return lazy.map_batches(counted, streamable=True).collect(engine="streaming")


def _first_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows, lines = [], []
    for row in islice(reader, FIRST_ROWS):
        rows.append(row)
        lines.append(reader.line_num)
    return rows, lines


def _separator(head: str) -> str:
    """The separator that leaves the most in whole numbers: "1;0,5" is not split at its comma."""

    def fit(separator: str) -> int:
        rows = [row for row in _first_rows(head, separator)[0] if any(map(str.strip, row))]
        if not rows or median_high(map(len, rows)) < 2:
            return -1
        return sum(len(cell.strip()) for row in rows[-10:] for cell in row if is_number(cell))

    fits = {separator: fit(separator) for separator in _SEPARATORS if separator in head}
    return max(fits, key=fits.__getitem__) if max(fits.values(), default=-1) >= 0 else " "


def _has_row_names(layout: Layout, body: list[list[str]]) -> bool:
    """R's write.table names each row, and leaves that column out of the header."""
    one_more = all(len(row) == len(layout.names) + 1 and row[-1].strip() for row in body)
    return one_more and len({row[0] for row in body}) == len(body)


def _plain_type(body: list[list[str]], at: int, marks: set[str], pl: Any) -> Any:
    """The type that Polars can parse this column as, going by its first cells."""
    cells = pl.Series([row[at] for row in body if at < len(row) and row[at]], dtype=pl.String)
    if len(cells) and not has_codes(cells):
        if not cells.cast(pl.Int64, strict=False).null_count():
            return pl.Int64
        if cells.str.to_lowercase().is_in(["true", "false"]).all():
            return pl.Boolean
        plain = marks != {","} and cells.str.contains(r"[.eE]").any()
        if plain and not cells.cast(pl.Float64, strict=False).null_count():
            return pl.Float64
    return pl.String


def _refuse_long_rows(content: Content, separator: str, layout: Layout) -> None:
    """Polars does not say which row is too long, so look for it."""
    text = content.decode(content.head(-1), "utf-8-sig")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    for number, row in enumerate(islice(rows, layout.start, None), layout.start + 1):
        if any(map(str.strip, row[len(layout.names) :])):
            raise ValueError(
                f"Row {number} of {content.name} has {len(row)} cells, but the header has "
                f"{len(layout.names)}. Put quotation marks around cells that contain "
                f"{separator!r}, such as numbers with a decimal comma."
            )
