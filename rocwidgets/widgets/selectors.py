"""The controls that choose what is drawn: the target, the treatment of folds, and overlays."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.analysis.averaging import AVERAGINGS
from rocwidgets.analysis.class_series import target_names
from rocwidgets.plots.decisions import draws_equal_cost
from rocwidgets.sources.folds import MAX_FOLDS, left_out_note
from rocwidgets.widgets.marking import MarkControls
from rocwidgets.widgets.markup import note
from rocwidgets.widgets.panel import set_options, show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.tooltips import set_enabled

# The labels of the traits, under the question that each helps to answer.
_OVERLAYS = {
    "Where is the threshold?": {
        "show_operating_point": "Active threshold",
        "show_best": "Other thresholds",
        "show_best_labels": "Their values",
        "show_default_threshold": "Default threshold",
        "show_zones": "Grey zone",
        "show_own_best": "Each cohort's own",
    },
    "Which curve is best?": {
        "show_performance_line": "Line of equal cost",
        "show_area": "Area under ROC",
        "show_hull": "Joint convex hull",
        "show_convex_curves": "Each curve's hull",
        "sort_by_value": "Sort by value",
    },
    "How sure is a curve?": {
        "show_band": "95% bands",
        "show_binormal": "Binormal fit",
        "show_few_errors": "Unreliable (DET)",
    },
    "Compared with what?": {
        "show_chance": "Random guess",
        "show_perfect": "Perfect classifier",
        "show_eer": "Equal error (DET)",
    },
}
_OF_ONE_CLASS = ("show_performance_line", "show_hull", "show_few_errors", "show_eer")
_TARGET_HELP = "The class that counts as positive, against all other classes"
_HORIZON_HELP = "The time by which an event counts as positive"


class TargetSelector(Part):
    """A menu of the class that counts as positive, against all the others, or of the horizon.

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
        scene = self.scene
        targets = scene.results.targets
        names = target_names(targets, scene.source.outline.follow_up)
        set_options(self.dropdown, [(name, target) for target, name in names.items()])
        self.dropdown.description = "Horizon" if scene.has_horizons else "Target class"
        only_one = f"These results can be judged for this {scene.target_noun} only"
        tooltip = _HORIZON_HELP if scene.has_horizons else _TARGET_HELP
        set_enabled(self.dropdown, tooltip, unless=only_one if len(targets) == 1 else None)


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
            w.ToggleButtons,
            description="Folds",
            options=options,
            tooltips=tooltips,
            tooltip="How the folds of the cross-validation are drawn",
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
        if len(folds) > MAX_FOLDS:
            remark = f"More than {MAX_FOLDS:,} folds cannot be averaged."
        elif folds and scene.classes is not None and scene.classes.is_banded:
            remark = scene.why_no_average
        elif folds and not scene.can_average:
            remark = "No fold has both classes, so the folds cannot be averaged."
        elif not scene.averaging.merged:
            remark = left_out_note(scene.source, scene.target)
        self.explanation.value = note(scene.averaging.estimates, remark)


class OverlayControls(Part):
    """A checkbox for each thing that can be drawn over the curves, grouped by question.

    >>> controls = rw.OverlayControls(rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9])))
    """

    css_class = "rw-overlays"

    def build(self) -> Sequence[w.Widget]:
        # Where this trait is None, the rule decides whether the line is drawn.
        control_values = {"show_performance_line": lambda: draws_equal_cost(self.scene)}
        self.boxes: dict[str, w.Checkbox] = {}
        groups = []
        for question, labels in _OVERLAYS.items():
            for trait, label in labels.items():
                self.boxes[trait] = self.checkbox(trait, label, control_values.get(trait))
            heading = self.make(w.HTML, "rw-question", value=question)
            boxes = [self.boxes[trait] for trait in labels]
            groups.append(self.row(heading, *boxes, css_class="rw-options"))
        menu = self.make(
            w.Dropdown,
            description="Bars on averaged folds",
            options=[("95% interval", "interval"), ("One SD", "sd"), ("None", "")],
            tooltip="What the bars on a vertical or threshold average stand for",
        )
        self._bars = self.bind_optional(menu, "error_bars")
        self.marking = self.part(MarkControls)
        thresholds, best_curve, certainty, references = groups
        return thresholds, best_curve, certainty, self._bars, references, self.marking

    def refresh(self) -> None:
        show(self.boxes["show_own_best"], self.scene.cohorts is not None)
        show(self._bars, self.scene.averaging.is_mean)
        needs_one = f"This is drawn for one {self.scene.target_noun} at a time: see “Curves for”"
        for trait in _OF_ONE_CLASS:
            unless = needs_one if self.scene.across_classes else None
            set_enabled(self.boxes[trait], self.help_of(trait), unless=unless)
