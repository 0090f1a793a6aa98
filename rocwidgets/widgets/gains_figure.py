"""The gains chart, with the menu of what it draws."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.inference.decisions.rate_rows import profit_keys
from rocwidgets.plots.gains import GAINS_MEASURES
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.panel import set_options


class GainsFigure(PlotFigure):
    """Captured positives, lift or profit against the share flagged. Drag to set the threshold.

    >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> figure = rw.GainsFigure(rw.Analysis(results, gains_measure="lift"))
    """

    view = "gains"

    def build(self) -> Sequence[w.Widget]:
        menu = self.make(
            w.Dropdown,
            "rw-corner",
            description="Measure",
            options=self._options(),
            tooltip="What is drawn against the share of the rows that are flagged",
        )
        self.measure = self.bind(menu, "gains_measure")
        return *super().build(), self.measure

    def _options(self) -> list[tuple[str, str]]:
        """Return the menu's entries, with the profit only if there are values or it is picked."""
        offered = {"captured", "lift", *profit_keys(self.scene.case), self.scene.gains_measure}
        return [(label, key) for key, label in GAINS_MEASURES.items() if key in offered]

    def refresh(self) -> None:
        set_options(self.measure, self._options())
        self.measure.value = self.scene.gains_measure
        super().refresh()
