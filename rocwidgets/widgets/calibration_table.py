"""The table of calibration measures, and with cohorts those before and after a recalibration."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.plots.recalibration import RECALIBRATION, can_recalibrate
from rocwidgets.plots.risks import with_risks
from rocwidgets.tables import probabilities
from rocwidgets.tables.order import in_screen_order
from rocwidgets.text.table import Table
from rocwidgets.widgets.markup import narrow_table_html, note, table_html
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.probability_figures import recalibration_menu


class CalibrationTable(Part):
    """Brier score, intercept and slope; with cohorts, before and after a map fitted on `tune_on`.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change.
    with_menu : bool, default True
        Whether it has the menu "Recalibrate". Pass False beside a figure that has one.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> "Brier" in rw.CalibrationTable(analysis).values.value
    True
    """

    css_class = "rw-calibration"

    def __init__(self, analysis: Analysis, *, with_menu: bool = True, **traits: Any) -> None:
        self._with_menu = with_menu
        super().__init__(analysis, **traits)

    def build(self) -> Sequence[w.Widget]:
        self.recalibrated = self.make(w.HTML, "rw-stages")
        self.values = self.make(w.HTML)
        if not self._with_menu:
            return self.recalibrated, self.values
        self.method = recalibration_menu(self)
        self._method_row = self.row(self.method)
        return self._method_row, self.recalibrated, self.values

    def refresh(self) -> None:
        scene = self.scene
        if self._with_menu:
            show(self._method_row, can_recalibrate(scene))
        stages = Table({}, {})
        values = ""
        try:
            if scene.recalibration and can_recalibrate(scene):
                stages = probabilities.recalibration_table(scene, self.request(RECALIBRATION))
            if with_risks(scene):
                answers = self.request(probabilities.CALIBRATIONS)
                table = probabilities.calibration_table(scene, answers)
                values = narrow_table_html(in_screen_order(scene, table))
        finally:  # An error must leave no old numbers behind.
            tables = map(table_html, probabilities.side_by_side(scene, stages))
            self.recalibrated.value = "".join(tables) + note(*stages.notes)
            self.values.value = values
            # Beside those, the figures of the cohort that fitted would pass for "before".
            show(self.values, not stages.rows)
