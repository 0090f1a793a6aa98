"""One page of cases as HTML. Whatever the rows hold is shown as text."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from rocwidgets.tables.cases import value_text
from rocwidgets.text.formatting import plural, shortened
from rocwidgets.widgets.markup import tag, text

# A column with longer entries gets a line of its own under each case's figures.
_LONGEST_IN_COLUMN = 28
# No more is sent of a folded entry, and of one that has been unfolded.
_LONGEST_FOLDED = 400
_LONGEST_UNFOLDED = 50_000
_LONGEST_HEADING = 18
# A time with its zone still fits.
_LONGEST_NAME = 26


@dataclass(frozen=True)
class CasePage:
    """Some rows of a listing.

    Attributes
    ----------
    frame
        The rows, on the user's index.
    positions
        Their positions in the user's data, which are the keys of their links.
    writers
        How to write the entries of those columns that `value_text` does not suit.
    """

    frame: pd.DataFrame
    positions: Sequence[int]
    writers: Mapping[Hashable, Callable[[float], str]]

    def is_amount(self, name: Hashable) -> bool:
        """Return whether a column holds numbers, other than the truth and the scores."""
        is_truth = name == self.frame.columns[0]
        return not is_truth and name not in self.writers and self.frame[name].dtype.kind in "iuf"

    def texts(self) -> dict[Hashable, list[str]]:
        """Return the entries of each column as text."""
        return {
            name: list(map(self.writers.get(name, value_text), column.tolist()))
            for name, column in self.frame.items()
        }


def long_columns(texts: Mapping[Hashable, Sequence[str]]) -> set[Hashable]:
    """Return the columns whose entries are too long to stand side by side."""
    return {
        name
        for name, entries in texts.items()
        if any(len(entry) > _LONGEST_IN_COLUMN for entry in entries)
    }


def page_html(
    page: CasePage,
    texts: Mapping[Hashable, Sequence[str]],
    long: Collection[Hashable],
    picked: int | None,
    page_key: str,
) -> str:
    """Return the table. The case at the position `picked` is marked, and its text is whole.

    The browser scrolls back to the top whenever `page_key` changes.
    """
    short_names = [name for name in texts if name not in long]
    long_names = [name for name in texts if name in long]
    index_name = ", ".join(str(name) for name in page.frame.index.names if name is not None)
    alignments = {name: " class=rw-amount" if page.is_amount(name) else "" for name in short_names}
    headings = f"<th>{_heading(index_name or 'case')}"
    headings += "".join(f"<th{alignments[name]}>{_heading(name)}" for name in short_names)
    bodies = []
    for place, (label, position) in enumerate(zip(page.frame.index, page.positions, strict=True)):
        is_picked = position == picked
        name = _name_html(label, is_picked=is_picked)
        figures = "".join(
            f"<td{alignments[column]}>{text(texts[column][place])}" for column in short_names
        )
        lines = "".join(
            _line_html(column, texts[column][place], is_picked=is_picked) for column in long_names
        )
        below = f"<tr><td colspan={len(short_names) + 1}>{lines}" if lines else ""
        mark = " class=rw-picked" if is_picked else ""
        bodies.append(f"<tbody data-link={position}{mark}><tr><td>{name}{figures}{below}")
    table = f'<table data-page="{page_key}"><thead><tr>{headings}{"".join(bodies)}</table>'
    # Half of a surrogate pair, as scraped text may hold, could not be sent.
    return table.encode("utf-8", errors="replace").decode()


def name_text(label: object) -> str:
    """Return the user's name for a case as text."""
    parts = label if isinstance(label, tuple) else (label,)
    return ", ".join(map(value_text, parts))


def _heading(name: Hashable) -> str:
    whole = str(name)
    short = shortened(whole, _LONGEST_HEADING)
    return text(whole) if short == whole else tag("span", text(short), title=whole)


def _name_html(label: object, *, is_picked: bool) -> str:
    whole = name_text(label)[:_LONGEST_FOLDED]
    short = shortened(whole, _LONGEST_NAME)
    tooltip = "" if short == whole else f' title="{text(whole)}"'
    return f"<button aria-pressed={str(is_picked).lower()}{tooltip}>{text(short)}</button>"


def _line_html(column: Hashable, entry: str, *, is_picked: bool) -> str:
    if not entry:
        return ""
    most = _LONGEST_UNFOLDED if is_picked else _LONGEST_FOLDED
    words = text(entry[:most])
    if len(entry) > most:
        words += tag("small", f" … and {plural(len(entry) - most, 'more character')}")
    return tag("p", f"{tag('small', text(shortened(column)))} {tag('bdi', words)}")
