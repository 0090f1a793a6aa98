"""Small pieces of HTML. Whatever a user named goes through `text`."""

from collections.abc import Sequence
from html import escape

from rocwidgets.text.table import Table

# These classes keep the notebook from typesetting what stands between two dollar signs.
NO_MATH = ("tex2jax_ignore", "mathjax_ignore")
_MOST_NOTES = 3
# So many columns of figures fit beside the names in a narrow panel.
_MOST_NARROW_COLUMNS = 2


def text(value: object) -> str:
    """Return HTML that shows `value` as it was typed, whatever markup it holds."""
    return escape(str(value))


def tag(name: str, inner: str, css_class: str = "", title: str = "") -> str:
    """Return an element around `inner`, which must be safe HTML already."""
    classes = f' class="{css_class}"' if css_class else ""
    tooltip = f' title="{text(title)}"' if title else ""
    return f"<{name}{classes}{tooltip}>{inner}</{name}>"


def note(*sentences: str | None, css_class: str = "rw-note") -> str:
    """Return these plain sentences in small print, or nothing if there are none."""
    paragraph = " ".join(sentence for sentence in sentences if sentence)
    return tag("div", text(paragraph), css_class) if paragraph else ""


def first_notes(notes: Sequence[str]) -> Sequence[str]:
    """Return as many notes as the first screen has room for, and say where the others are."""
    more = len(notes) - _MOST_NOTES
    if more <= 1:
        return notes
    return [*notes[:_MOST_NOTES], f"The CSV file under Save has {more} more notes."]


def table_html(table: Table) -> str:
    """Return a table for a panel, above its notes."""
    return tag("div", table.to_html() if table.rows else "", "rw-table") + note(*table.notes)


def narrow_table_html(table: Table) -> str:
    """Return a table of series and measures in a form that fits a narrow panel."""
    measure_count = len(table.headings) - 1
    if min(measure_count, len(table.rows)) > _MOST_NARROW_COLUMNS:
        stacked = "".join(part.to_html() for part in table.split_by_column())
        return tag("div", stacked, "rw-table rw-stacked") + note(*table.notes)
    return table_html(table.transposed() if measure_count > len(table.rows) else table)
