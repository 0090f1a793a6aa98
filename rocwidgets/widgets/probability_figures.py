"""The figures for scores that are probabilities, and the menu that recalibrates them."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.core.calibration.maps import METHODS
from rocwidgets.plots.recalibration import RECALIBRATION, can_recalibrate, judged_map_or_reason
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import note
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part


def recalibration_menu(part: Part, *css_classes: str) -> w.Dropdown:
    """Return a menu of `part` for the trait `recalibration`."""
    menu = part.make(
        w.Dropdown,
        *css_classes,
        description="Recalibrate",
        options=[("Off", ""), *((method.title(), method) for method in METHODS)],
        tooltip="Fit new probabilities on the cohort under “Threshold chosen on”, and show the "
        "other cohorts before and after",
    )
    return part.bind_optional(menu, "recalibration")


class RecalibratingFigure(PlotFigure):
    """A figure with the menu "Recalibrate" in its corner, where there are cohorts."""

    def build(self) -> Sequence[w.Widget]:
        self.method = recalibration_menu(self, "rw-corner", "rw-recalibrate")
        self._status = self.make(w.HTML, "rw-status")
        return *super().build(), self.method, self._status

    def refresh(self) -> None:
        super().refresh()
        show(self.method, can_recalibrate(self.scene))
        self._status.value = note(self._why_not_recalibrated())

    def _why_not_recalibrated(self) -> str | None:
        """Return why a method that was picked has changed nothing so far, or None."""
        scene = self.scene
        if scene.recalibration is None or not can_recalibrate(scene):
            return None
        judged = judged_map_or_reason(scene, self.request(RECALIBRATION))
        return judged if isinstance(judged, str) else None


class CalibrationFigure(RecalibratingFigure):
    """Observed against predicted shares of positives. Click or drag to set the threshold.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> rw.CalibrationFigure(analysis).marks["curve/score"].y
    array([0. , 0. , 0.5, 0.5, 1. , 1. ])
    """

    view = "calibration"


class BenefitFigure(RecalibratingFigure):
    """Net benefit against the risk threshold. Drag to set the FN cost and the thresholds.

    >>> figure = rw.BenefitFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "benefit"
