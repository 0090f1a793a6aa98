"""The figures of calibration, and with cohorts those of a recalibration."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.core.calibration.maps import METHODS
from rocwidgets.plots.risks import with_risks
from rocwidgets.tables import probabilities
from rocwidgets.widgets.markup import table_html
from rocwidgets.widgets.part import Part, show


class CalibrationTable(Part):
    """Brier score, intercept and slope; with cohorts, also after a map fitted on `tune_on`.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> "Brier" in rw.CalibrationTable(analysis).values.value
    True
    """

    css_class = "rw-calibration"

    def build(self) -> Sequence[Any]:
        options = [("Off", ""), *((method.title(), method) for method in METHODS)]
        self.method = self.bind(
            self.make(w.Dropdown, description="Recalibrate", options=options),
            "recalibration",
            lambda: self.analysis.recalibration or "",
            lambda method: method or None,
        )
        self.values, self.recalibrated = self.make(w.HTML), self.make(w.HTML)
        self._choice = self.row(self.method)
        return self.values, self._choice, self.recalibrated

    def refresh(self) -> None:
        analysis, values, recalibrated = self.analysis, "", ""
        has_others = len(analysis.sources) > 1 and analysis.active is not None
        show(self._choice, has_others)
        try:
            if with_risks(analysis):
                probabilities.CALIBRATIONS.request(analysis)
                values = table_html(probabilities.calibration_table(analysis))
            if has_others and analysis.recalibration:
                probabilities.RECALIBRATION.request(analysis)
                recalibrated = table_html(probabilities.recalibration_table(analysis))
        finally:  # An error must leave no old numbers behind.
            self.values.value, self.recalibrated.value = values, recalibrated
