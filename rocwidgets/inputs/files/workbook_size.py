"""Work out how much memory a workbook would take, before it is loaded.

fastexcel holds a sheet as a full grid, with a copy of a shared text in each cell that shows it,
and a failed allocation ends the process. The size that a sheet states is optional, and may be
wrong, so the cells themselves are looked at.
"""

from __future__ import annotations

import zipfile
from typing import TYPE_CHECKING, cast

from rocwidgets.inputs.files.content import Content
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import polars

# A file opened by its path may be as large as it is, but not far larger than it looks.
_SMALL_SHEET_BYTES = 20_000_000
_MOST_CELLS = 100_000_000
_TAG = r"<(?:\w+:)?"
# A cell that is not empty, up to its value if that is a whole number.
_CELL = rf"{_TAG}c(?:\s[^>]*[^/>])?>\s*(?:{_TAG}v>\d+)?"
_SHARED_TEXT = rf"(?s){_TAG}si(?:/>|>.*?si>)"
_SHOWS_SHARED_TEXT = r"""\st=["']s["']"""
# The letters and the digits of a reference such as B12.
_CELL_REFERENCE = r"""\sr=["']([A-Za-z]{1,3})(\d{1,9})["']"""
_ROW_NUMBER = r"""row\s[^>]*?\br=["'](\d{1,9})"""


def unpacked_size(content: Content) -> int:
    """Return the number of bytes in all the parts of a workbook."""
    with content.open() as stream, zipfile.ZipFile(stream) as archive:
        return sum(part.file_size for part in archive.infolist())


def check_size(content: Content) -> None:
    """Refuse a workbook that is small only until it is loaded."""
    pl = require("polars")
    unpacked = unpacked_size(content)
    if not content.uploaded and unpacked > _SMALL_SHEET_BYTES:
        return
    with content.open() as stream, zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        xml = {part.filename: archive.read(part).decode(errors="replace") for part in parts}
    shared = "".join(text for name, text in xml.items() if "sharedstrings" in name.lower())
    text_lengths = _matches(shared, _SHARED_TEXT).str.len_bytes().cast(pl.Int64)
    grid = 0
    for sheet in (text for text in xml.values() if "sheetData" in text):
        cells = _matches(sheet, _CELL)
        grid += _grid_size(sheet, cells)
        # The value of such a cell is the number of its shared text.
        values = cells.filter(cells.str.contains(_SHOWS_SHARED_TEXT)).str.extract(r">(\d+)$")
        shown = values.cast(pl.Int64, strict=False)
        unpacked += int(text_lengths.gather(shown.filter(shown < len(text_lengths))).sum())
    content.check_cells(grid)
    content.check_unpacked(unpacked)
    if grid > _MOST_CELLS:
        raise ValueError(
            f"{content.name} spans {grid:,} cells, nearly all empty. Delete the stray cells far "
            "from the table, or save it as CSV."
        )


def _matches(text: str, pattern: str) -> polars.Series:
    pl = require("polars")
    return pl.Series(pl.Series([text]).str.extract_all(pattern)[0])


def _grid_size(sheet: str, cells: polars.Series) -> int:
    """Return the most cells that the rectangle from A1 to the last row and column can have."""
    pl = require("polars")
    letters, digits = cells.str.extract_groups(_CELL_REFERENCE).struct.unnest().drop_nulls()
    width = max(map(_column_number, letters.unique()), default=0)
    height = _largest(digits.cast(pl.Int64))
    if len(digits) < len(cells):
        # A cell or row that does not state its place follows the one before it.
        rows = pl.Series(sheet.split("row>"))
        row_numbers = rows.str.extract(_ROW_NUMBER).cast(pl.Int64)
        cell_counts = rows.str.count_matches(rf"{_TAG}c[\s/>]")
        unnumbered_rows = (row_numbers.is_null() & (cell_counts > 0)).sum()
        width += _largest(cell_counts)
        height = max(height, _largest(row_numbers)) + unnumbered_rows
    return width * height


def _largest(integers: polars.Series) -> int:
    return cast(int | None, integers.max()) or 0


def _column_number(letters: str) -> int:
    """Return 1 for "A", 27 for "AA", and so on."""
    digits = enumerate(reversed(letters.upper()))
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in digits)
