"""A list of cases as a CSV file that is safe to open in a spreadsheet."""

import csv
from numbers import Number

import pandas as pd

from rocwidgets.export.paper import spreadsheet_text
from rocwidgets.tables.cases import value_text

# A spreadsheet holds hardly more, and the page must hold the whole file in its memory.
MOST_ROWS = 1_000_000


def case_csv(frame: pd.DataFrame) -> bytes:
    """Return `frame` with its index, unrounded, and with no text that could run as a formula."""
    columns = [
        ("case" if name is None else name, pd.Series(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
    ]
    columns += frame.reset_index(drop=True).items()
    safe = pd.DataFrame({place: _safe_column(column) for place, (_, column) in enumerate(columns)})
    headings = [spreadsheet_text(str(name)) for name, _ in columns]
    # Within quotes, a semicolon starts no new cell where that is the spreadsheet's separator.
    table = safe.to_csv(index=False, header=headings, quoting=csv.QUOTE_NONNUMERIC)
    # Excel needs the byte-order mark to read accents.
    return str(table).encode("utf-8-sig", errors="replace")


def _safe_column(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biufM":
        return column
    return pd.Series([_safe_entry(entry) for entry in column], dtype=object)


def _safe_entry(entry: object) -> object:
    if isinstance(entry, Number):
        return entry
    return spreadsheet_text(str(entry) if isinstance(entry, list | dict) else value_text(entry))
