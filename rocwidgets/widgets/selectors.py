"""The controls that choose what is drawn: the target, the treatment of folds, and overlays."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.analysis.averaging import AVERAGINGS
from rocwidgets.plots.decisions import draws_equal_cost
from rocwidgets.sources.folds import left_out_note
from rocwidgets.widgets.marking import MarkControls
from rocwidgets.widgets.markup import note
from rocwidgets.widgets.panel import set_options, show
from rocwidgets.widgets.part import Part

_OVERLAYS = {
    "show_operating_point": "Threshold",
    "show_best": "The others' thresholds",
    "show_own_best": "Each cohort's own choice",
    "show_best_labels": "Labels of thresholds",
    "show_performance_line": "Line of equal cost",
    "show_default_threshold": "Default threshold",
    "show_hull": "Convex hull",
    "show_convex_curves": "Convex curves",
    "show_area": "Area under ROC",
    "show_chance": "Random classifier",
    "show_perfect": "Perfect classifier",
    "show_eer": "Equal error on DET",
    "show_few_errors": "Few errors on DET",
    "show_binormal": "Binormal fit",
    "show_zones": "Grey zone",
    "show_band": "Confidence bands",
    "show_rate_intervals": "Intervals of the rates",
}


class TargetSelector(Part):
    """A menu of the class that counts as positive, against all the others.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9]))
    >>> rw.TargetSelector(analysis).dropdown.value = 0
    >>> analysis.target
    0
    """

    css_class = "rw-target"

    def build(self) -> Sequence[w.Widget]:
        self.dropdown = self.bind(self.make(w.Dropdown, description="Target class"), "target")
        return [self.dropdown]

    def refresh(self) -> None:
        targets = self.scene.results.targets
        # The classes 1 and "1" can be told apart only by their quotes.
        look_distinct = len(set(map(str, targets))) == len(targets)
        spell = str if look_distinct else repr
        set_options(self.dropdown, [(spell(target), target) for target in targets])
        self.dropdown.disabled = len(targets) == 1


class AveragingSelector(Part):
    """Buttons for how folds are treated, with what that estimates. It hides without folds.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 0, 1], [1, 2, 4, 3], folds=[1, 1, 2, 2]))
    >>> rw.AveragingSelector(analysis).buttons.value = "vertical"
    >>> analysis.averaging
    'vertical'
    """

    css_class = "rw-averaging"

    def build(self) -> Sequence[w.Widget]:
        options = [(mode.label, key) for key, mode in AVERAGINGS.items()]
        tooltips = [mode.estimates for mode in AVERAGINGS.values()]
        buttons = self.make(
            w.ToggleButtons, description="Folds", options=options, tooltips=tooltips
        )
        self.buttons = self.bind(buttons, "averaging")
        self.explanation = self.make(w.HTML)
        return self.buttons, self.explanation

    def refresh(self) -> None:
        scene = self.scene
        folds = scene.source.outline.folds
        show(self, bool(folds))
        self.buttons.disabled = not scene.can_average
        remark = None
        if folds and not scene.can_average:
            remark = "These folds cannot be averaged."
        elif not scene.averaging.merged:
            remark = left_out_note(scene.source, scene.target)
        self.explanation.value = note(scene.averaging.estimates, remark)


class OverlayControls(Part):
    """A checkbox for each thing that can be drawn over the curves.

    >>> controls = rw.OverlayControls(rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9])))
    """

    css_class = "rw-overlays"

    def build(self) -> Sequence[w.Widget]:
        # Where this trait is None, the rule decides whether the line is drawn.
        control_values = {"show_performance_line": lambda: draws_equal_cost(self.scene)}
        self.boxes = {
            trait: self.checkbox(trait, label, control_values.get(trait))
            for trait, label in _OVERLAYS.items()
        }
        options = [("95% interval", "interval"), ("One SD", "sd"), ("None", "")]
        menu = self.make(w.Dropdown, description="Fold bars", options=options)
        self._bars = self.bind_optional(menu, "error_bars")
        self.marking = self.part(MarkControls)
        return self.row(*self.boxes.values(), self._bars, css_class="rw-options"), self.marking

    def refresh(self) -> None:
        show(self.boxes["show_own_best"], self.scene.cohorts is not None)
        show(self._bars, self.scene.can_average)
