"""How much memory a workbook would take, known before it is loaded.

fastexcel holds a sheet as a full grid, with a copy of a shared text in each cell that shows it,
and a failed allocation ends the process. The size that a sheet states is optional, and may be
wrong, so the cells themselves are looked at.
"""

import zipfile
from typing import Any

from rocwidgets.inputs.files.content import Content
from rocwidgets.support.extras import require

# A file opened by its path may be as large as it is, but not far larger than it looks.
_SMALL_SHEET_BYTES = 20_000_000
_MOST_CELLS = 100_000_000
_TAG = r"<(?:\w+:)?"
# A cell that is not empty, up to its value if that is a whole number.
_CELL = rf"{_TAG}c(?:\s[^>]*[^/>])?>\s*(?:{_TAG}v>\d+)?"


def unpacked_size(content: Content) -> int:
    """The bytes of all the parts of a workbook."""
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
    lengths = _found(shared, rf"(?s){_TAG}si(?:/>|>.*?si>)", pl).str.len_bytes().cast(pl.Int64)
    grid = 0
    for sheet in (text for text in xml.values() if "sheetData" in text):
        cells = _found(sheet, _CELL, pl)
        grid += _grid(sheet, cells, pl)
        used = cells.filter(cells.str.contains(r"""\st=["']s["']""")).str.extract(r">(\d+)$")
        used = used.cast(pl.Int64, strict=False)
        unpacked += lengths.gather(used.filter(used < len(lengths))).sum()
    content.check_cells(grid)
    content.check_unpacked(unpacked)
    if grid > _MOST_CELLS:
        raise ValueError(
            f"{content.name} spans {grid:,} cells, nearly all empty. Delete the stray cells far "
            "from the table, or save it as CSV."
        )


def _found(text: str, pattern: str, pl: Any) -> Any:
    return pl.Series(pl.Series([text]).str.extract_all(pattern)[0])


def _grid(sheet: str, cells: Any, pl: Any) -> int:
    """The most cells that the rectangle from A1 to the last row and column can have."""
    places = cells.str.extract_groups(r"""\sr=["']([A-Za-z]{1,3})(\d{1,9})["']""").struct.unnest()
    letters, rows = places.drop_nulls()
    width = max(map(_column_number, letters.unique()), default=0)
    height = rows.cast(pl.Int64).max() or 0
    if len(rows) < len(cells):
        # A cell or row that does not state its place follows the one before it.
        lines = pl.Series(sheet.split("row>"))
        stated = lines.str.extract(r"""row\s[^>]*?\br=["'](\d{1,9})""").cast(pl.Int64)
        counts = lines.str.count_matches(rf"{_TAG}c[\s/>]")
        width += counts.max()
        height = max(height, stated.max() or 0) + (stated.is_null() & (counts > 0)).sum()
    return int(width * height)


def _column_number(letters: str) -> int:
    digits = enumerate(reversed(letters.upper()))
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in digits)
