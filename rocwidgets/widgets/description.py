"""The line that says what was counted."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.results import Cohorts, Results
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.part import Part


class DescriptionLine(Part):
    """One line on what was counted. A click unfolds `results.description`, with the notes.

    >>> line = rw.DescriptionLine(rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9])))
    >>> "3 cases, 2 positive" in line.readout.value
    True
    """

    css_class = "rw-description"

    def build(self) -> Sequence[w.Widget]:
        self.readout = self.make(w.HTML)
        self._described: Results | Cohorts | None = None
        return [self.readout]

    def refresh(self) -> None:
        scene = self.scene
        # Describing may pass over the rows, which a gesture must not.
        if self._described is not scene.results:
            self._description = scene.results.description
            self._described = scene.results
        description = self._description.with_target(scene.target)
        headline = tag("summary", text(description.headline), title=description.headline)
        paragraphs = "".join(tag("p", text(paragraph)) for paragraph in description.paragraphs)
        self.readout.value = tag("details", headline + tag("div", paragraphs))
