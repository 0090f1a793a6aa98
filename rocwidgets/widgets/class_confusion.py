"""The figure of true against likeliest class, with its menu."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.analysis.class_jobs import CONFUSION
from rocwidgets.plots.confusion import confusion_plot, needs_small_print
from rocwidgets.plots.layers import Plot, Traits
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.links import cell_on_show, open_cases
from rocwidgets.widgets.panel import toggle_class


class ConfusionFigure(PlotFigure):
    """True against likeliest class as a heat map, or among many classes the most confused pairs.

    A click on a cell lists its cases, in an explorer or a `CaseTable`.

    >>> scores = [[0.8, 0.1, 0.1], [0.5, 0.2, 0.3], [0.2, 0.2, 0.6]]
    >>> figure = rw.ConfusionFigure(rw.Analysis(rw.Results(["a", "b", "c"], scores)))
    >>> figure.unit.label = "Shares"
    >>> figure.analysis.confusion_shares
    True
    """

    view = "confusion"

    def build(self) -> Sequence[w.Widget]:
        menu = self.make(
            w.Dropdown,
            "rw-corner",
            description="Cells",
            options=[("Counts", False), ("Shares", True)],
            tooltip="Count the rows, or give each cell as a share of its true class",
        )
        self.unit = self.bind(menu, "confusion_shares")
        self.add_class("rw-heat-map")
        return self.unit, *super().build()

    def draw(self) -> Plot:
        return confusion_plot(self.scene, self.request(CONFUSION), cell_on_show(self.analysis))

    def _set_picked(self, traits: Traits) -> None:
        open_cases(self.analysis, traits["cell"])

    def refresh(self) -> None:
        super().refresh()
        toggle_class(self, "rw-slanted", self.plot.x.slanted)
        toggle_class(self, "rw-small-print", needs_small_print(self.plot))
