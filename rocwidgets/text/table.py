"""Reported numbers as a value, with one rendering each to HTML, a frame and a legend."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any

from rocwidgets.support.extras import require
from rocwidgets.text.formatting import html_table

if TYPE_CHECKING:
    import pandas

_SINGULAR_HEADINGS = {"risks": "risk", "thresholds": "threshold", "classifiers": "classifier"}


@dataclass(frozen=True)
class Cell:
    """A value and how it is written. `aside` follows in small print, and `hint` shows on hover."""

    value: Any
    text: str = ""
    aside: str = ""
    hint: str = ""
    badge: str = ""
    # Further values that a frame gives columns of their own, by suffix: "low" and "high", say.
    more: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # A sample of the line that the row stands for, as SVG.
    swatch: str = ""
    caption: str = ""

    def __html__(self) -> str:
        words = escape(self.text)
        if self.aside:
            words += f" <small>{escape(self.aside)}</small>"
        if self.badge:
            words += f' <b class="rw-badge">{escape(self.badge)}</b>'
        if self.caption:
            words = f"<small>{escape(self.caption)}</small> {words}"
        tooltip = f' title="{escape(self.hint)}"' if self.hint else ""
        if self.swatch:
            return f'<span class="rw-name"{tooltip}>{self.swatch}<span>{words}</span></span>'
        return f"<span{tooltip}>{words}</span>" if tooltip else words


@dataclass(frozen=True)
class Table:
    """Rows of cells by column key. `headings` has the columns' order, labels and hints."""

    headings: Mapping[str, Cell]
    rows: Mapping[Any, Mapping[str, Cell]]
    notes: Sequence[str] = ()

    def to_html(self, part: slice = slice(None)) -> str:
        """Return a `part` of the rows as HTML, without the notes.

        Only a part that starts at the top has the headings.
        """
        rows = list(self.rows.values())[part]
        cells = ([row.get(key, "") for key in self.headings] for row in rows)
        has_headings = any(heading.text for heading in self.headings.values())
        if has_headings and part.start is None:
            return html_table(cells, self.headings.values())
        return html_table(cells)

    def transposed(self) -> Table:
        """Return the table with a row for each column. The first column gives the new headings."""
        if not self.rows:
            return self
        first, *others = self.headings
        old_rows = {str(place): row for place, row in enumerate(self.rows.values())}
        headings = {first: Cell(first)} | {place: row[first] for place, row in old_rows.items()}
        rows = {}
        for key in others:
            cells = {place: row[key] for place, row in old_rows.items() if key in row}
            rows[key] = {first: self.headings[key]} | cells
        return Table(headings, rows, self.notes)

    def split_by_column(self) -> list[Table]:
        """Return a table for each column after the first, whose heading stands over the names."""
        first, *others = self.headings
        return [Table({first: self.headings[key], key: Cell(key)}, self.rows) for key in others]

    def sorted_by(self, column: str, *, highest_first: bool = True) -> Table:
        """Return the table in the order of a column's values, with the rows that have none last."""

        def rank(row_key: Hashable) -> float:
            cell = self.rows[row_key].get(column)
            if cell is None or math.isnan(cell.value):
                return math.inf
            return float(-cell.value if highest_first else cell.value)

        return replace(self, rows={key: self.rows[key] for key in sorted(self.rows, key=rank)})

    def to_frame(self) -> pandas.DataFrame:
        """Return the unrounded values as a pandas frame."""
        records = [_record_of(row) for row in self.rows.values()]
        # The fullest record decides the order of the columns.
        fullest_first = sorted(records, key=len, reverse=True)
        columns = dict.fromkeys(name for record in fullest_first for name in record)
        return require("pandas").DataFrame(records, columns=list(columns))

    def to_legend(self) -> dict[Hashable, str]:
        """Return a line of text for each row, with its name and then its figures."""
        lines = {}
        for row_key, row in self.rows.items():
            (_, name), *other_cells = row.items()
            figures = [
                f"{self.headings[column].text} {cell.text} {cell.aside}".strip()
                for column, cell in other_cells
            ]
            lines[row_key] = f"{name.text}: {', '.join(figures)}" if figures else name.text
        return lines


def _record_of(row: Mapping[str, Cell]) -> dict[str, object]:
    """Return a row's values by column name, each followed by its cell's further values."""
    record = {}
    for key, cell in row.items():
        record[key] = cell.value
        for suffix, value in cell.more.items():
            record[f"{key}_{suffix}"] = value
    return record


def data_frame(source: object, *columns: str) -> pandas.DataFrame:
    """Return a pandas frame of these array attributes of `source`, headed in the singular."""
    return require("pandas").DataFrame(
        {_SINGULAR_HEADINGS.get(name, name): getattr(source, name) for name in columns}
    )


def frame_of_records(records: Iterable[object], *columns: str) -> pandas.DataFrame:
    """Return a pandas frame with a row for each of `records`, and these attributes as columns."""
    rows = [[getattr(record, name) for name in columns] for record in records]
    return require("pandas").DataFrame(rows, columns=list(columns))
