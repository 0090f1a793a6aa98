"""Sections under headings, of which one is unfolded at a time."""

from collections.abc import Mapping, Sequence
from functools import partial

import ipywidgets as w

from rocwidgets.widgets.panel import Panel, show, toggle_class


class Accordion:
    """The headings and bodies of a panel's sections. The first one starts unfolded.

    ipywidgets' own accordion can neither hide a section nor take the panel's look.
    """

    def __init__(self, panel: Panel, sections: Mapping[str, Sequence[w.Widget]]) -> None:
        self._boxes: dict[str, w.Box] = {}
        for heading, widgets in sections.items():
            button = panel.button(partial(self.unfold, heading), description=heading)
            self._boxes[heading] = panel.make(w.VBox, "rw-section", children=[button, *widgets])
        self.unfold(next(iter(sections)))

    @property
    def boxes(self) -> list[w.Box]:
        """A box for each section, to put in the panel."""
        return list(self._boxes.values())

    def unfold(self, heading: str) -> None:
        """Unfold one section, and fold the others."""
        for other, box in self._boxes.items():
            toggle_class(box, "rw-folded", other != heading)

    def offer(self, heading: str, offered: bool) -> None:
        """Show or hide a whole section."""
        show(self._boxes[heading], offered)
