"""The figure of true against likeliest class, with its menu."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.panel import toggle_class


class ConfusionFigure(PlotFigure):
    """True against likeliest class as a heat map, or among many classes the most confused pairs.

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
        return self.unit, *super().build()

    def refresh(self) -> None:
        super().refresh()
        self.add_class("rw-heat-map")
        toggle_class(self, "rw-slanted", self.plot.x.slanted)
