"""Links in a part's HTML, and the way from a count to its cases.

A table that follows the mouse is one piece of HTML, so that a move is one message. Its counts are
therefore no widgets. `links.js` types the key of a clicked link into a hidden box instead.
"""

from collections.abc import Callable
from dataclasses import dataclass

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.listed_cases import FIRST_CELL, CellChoice
from rocwidgets.text.table import Cell
from rocwidgets.widgets.part import Part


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
    return _has_panels(analysis) or analysis.cell is not None


def cell_on_show(analysis: Analysis) -> CellChoice | None:
    """Return the cell whose cases are listed, or None while an explorer shows none."""
    if not _has_panels(analysis):
        return analysis.cell
    return (analysis.cell or FIRST_CELL) if getattr(analysis, "panel", None) == "cases" else None


def open_cases(analysis: Analysis, cell: CellChoice) -> None:
    """List the cases of `cell`, and in an explorer open their panel."""
    if _has_panels(analysis):
        analysis.update(cell=cell, panel="cases")
    else:
        analysis.cell = cell


def start_listing(analysis: Analysis) -> None:
    """Let the counts of an analysis without panels be clicked, as it now has a `CaseTable`."""
    if not can_list_cases(analysis):
        analysis.cell = FIRST_CELL
