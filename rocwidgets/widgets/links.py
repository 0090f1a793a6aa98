"""Links in a part's HTML, and the way from a count to its cases.

A table that follows the mouse is one piece of HTML, so that a move is one message. Its counts are
therefore no widgets. `links.js` types the key of a clicked link into a hidden box instead.
"""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.listed_cases import CellChoice
from rocwidgets.text.table import Cell
from rocwidgets.widgets.part import Part

# How many `CaseTable`s of the user's own follow each analysis, beside any panel of an explorer.
_own_tables: WeakKeyDictionary[Analysis, int] = WeakKeyDictionary()


def link_box(part: Part, follow: Callable[[str], None]) -> w.Text:
    """Return the box that calls `follow` with a clicked link's key. Make it a child of `part`."""
    box = part.make(w.Text, "rw-links", "rw-hidden", continuous_update=False)
    part.on_change(box, lambda message: follow(message.partition(" ")[0]))
    return box


@dataclass(frozen=True)
class LinkedCell(Cell):
    """A cell that can be clicked. Its `key` is a word of the package's own, never the user's."""

    key: str = ""
    is_open: bool = False

    def __html__(self) -> str:
        state = " aria-current=true" if self.is_open else ""
        return f"<button data-link={self.key}{state}>{super().__html__()}</button>"


def _has_panels(analysis: Analysis) -> bool:
    return bool(analysis.has_trait("panel"))


def can_list_cases(analysis: Analysis) -> bool:
    """Return whether a click on a count would show: in an explorer, or in a `CaseTable`."""
    return _has_panels(analysis) or _own_tables.get(analysis, 0) > 0


def cell_on_show(analysis: Analysis) -> CellChoice | None:
    """Return the cell whose cases are listed, or None while none are."""
    is_open = getattr(analysis, "panel", None) == "cases" or _own_tables.get(analysis, 0) > 0
    return analysis.cell if is_open else None


def open_cases(analysis: Analysis, cell: CellChoice) -> None:
    """List the cases of `cell`, and in an explorer open their panel."""
    if _has_panels(analysis):
        analysis.update(cell=cell, panel="cases")
    else:
        analysis.cell = cell


def note_case_table(analysis: Analysis, change: int) -> None:
    """Note that the user has made (1) or closed (-1) a `CaseTable`, and let the counts know."""
    _own_tables[analysis] = _own_tables.get(analysis, 0) + change
    analysis.redraw()
