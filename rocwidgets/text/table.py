"""Reported numbers as a value, with one rendering each to HTML, a frame and a legend."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from rocwidgets.support.extras import require
from rocwidgets.text.formatting import html_table

_HEADINGS = {"thresholds": "threshold", "classifiers": "classifier"}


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
        words = escape(self.text) + (f" <small>{escape(self.aside)}</small>" if self.aside else "")
        words += f' <b class="rw-badge">{escape(self.badge)}</b>' if self.badge else ""
        words = f"<small>{escape(self.caption)}</small> {words}" if self.caption else words
        if self.swatch:
            return f'<span class="rw-name">{self.swatch}<span>{words}</span></span>'
        return f'<span title="{escape(self.hint)}">{words}</span>' if self.hint else words


@dataclass(frozen=True)
class Table:
    """Rows of cells by column key. `headings` has the columns' order, labels and hints."""

    headings: Mapping[str, Cell]
    rows: Mapping[Any, Mapping[str, Cell]]
    notes: Sequence[str] = ()

    def to_html(self, part: slice = slice(None)) -> str:
        """The texts, without the notes. Only a `part` that starts at the top has the headings."""
        rows = ([row.get(key, "") for key in self.headings] for row in [*self.rows.values()][part])
        headed = part.start is None and any(heading.text for heading in self.headings.values())
        return html_table(rows, self.headings.values() if headed else None)

    def to_frame(self) -> Any:
        """The unrounded values, as a pandas frame."""
        records = [
            {
                f"{key}{suffix and '_'}{suffix}": value
                for key, cell in row.items()
                for suffix, value in {"": cell.value, **cell.more}.items()
            }
            for row in self.rows.values()
        ]
        fullest = sorted(records, key=len, reverse=True)
        columns = dict.fromkeys(name for record in fullest for name in record)
        return require("pandas").DataFrame(records, columns=list(columns))

    def to_legend(self) -> dict[Hashable, str]:
        """A line for each row: its name, then its figures."""
        lines = {}
        for key, row in self.rows.items():
            (_, name), *figures = row.items()
            said = [f"{self.headings[k].text} {c.text} {c.aside}".strip() for k, c in figures]
            lines[key] = f"{name.text}: {', '.join(said)}" if said else name.text
        return lines


def data_frame(source: object, *columns: str) -> Any:
    """A pandas frame of these attributes of `source`, with headings in the singular."""
    return require("pandas").DataFrame(
        {_HEADINGS.get(name, name): getattr(source, name) for name in columns}
    )
