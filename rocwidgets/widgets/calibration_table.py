"""The table of calibration measures, and with cohorts that of a recalibration."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.core.calibration.maps import METHODS
from rocwidgets.plots.risks import with_risks
from rocwidgets.tables import probabilities
from rocwidgets.widgets.markup import table_html
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part


class CalibrationTable(Part):
    """Brier score, intercept and slope; with cohorts, also after a map fitted on `tune_on`.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> "Brier" in rw.CalibrationTable(analysis).values.value
    True
    """

    css_class = "rw-calibration"

    def build(self) -> Sequence[w.Widget]:
        options = [("Off", ""), *((method.title(), method) for method in METHODS)]
        menu = self.make(w.Dropdown, description="Recalibrate", options=options)
        self.method = self.bind_optional(menu, "recalibration")
        self.values = self.make(w.HTML)
        self.recalibrated = self.make(w.HTML)
        self._method_row = self.row(self.method)
        return self.values, self._method_row, self.recalibrated

    def refresh(self) -> None:
        scene = self.scene
        can_recalibrate = len(scene.sources) > 1 and scene.active is not None
        show(self._method_row, can_recalibrate)
        values = ""
        recalibrated = ""
        try:
            if with_risks(scene):
                answers = self.request(probabilities.CALIBRATIONS)
                values = table_html(probabilities.calibration_table(scene, answers))
            if can_recalibrate and scene.recalibration:
                answers = self.request(probabilities.RECALIBRATION)
                recalibrated = table_html(probabilities.recalibration_table(scene, answers))
        finally:  # An error must leave no old numbers behind.
            self.values.value = values
            self.recalibrated.value = recalibrated
