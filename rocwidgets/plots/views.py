"""The views by name. A view is a function that returns a `Plot`, and an entry in `VIEWS`.

The function takes the `Scene`, which holds the settings and the series, and the `Answers` of any
slow work that the entry `needs`. This one draws each series' lift:

>>> from rocwidgets.plots.layers import Line, linear_axis, rate_axis
>>> from rocwidgets.plots.style import color_of
>>> def lift_plot(scene, answers):
...     x = rate_axis("Flagged", (0, 1), horizontal=True)
...     y = linear_axis("Lift", (0, 5), horizontal=False)
...     plot = Plot("Lift", x, y)
...     for series in scene.shown_merged:
...         curve = series.curve
...         tpr, fpr = curve.tpr[1:], curve.fpr[1:]
...         flagged = curve.prevalence * tpr + (1 - curve.prevalence) * fpr
...         plot.add_curve(series, Line(flagged, tpr / flagged, color_of(series)))
...     return plot
>>> view = View("Lift", lift_plot)
>>> view(rw.Analysis(rw.Results([0, 0, 1, 1], [1, 3, 2, 4]))).layers["curve/score"].y[:2]
array([2., 1.])

Listed in `VIEWS` as "lift", it becomes a tab of the explorer and a view of `rw.plot`. A view is
drawn anew at every change, so on large data it should draw few vertices and cache them on the
series, as `cost.py` does.

ROC, DET and precision-recall are each a `CurvePlot`: a list of overlays in one space. To draw
something more on them, write an `Overlay` and list it below.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from rocwidgets.analysis import Analysis, Scene, jobs, lock_of, scene_of
from rocwidgets.analysis.class_jobs import AVERAGE_CURVES, AVERAGE_PRECISIONS, CONFUSION
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.jobs import Answers, Job, request_answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.plots import curves, decisions, mouse, references
from rocwidgets.plots.benefit import benefit_plot
from rocwidgets.plots.by_threshold import rates_plot, scores_plot
from rocwidgets.plots.calibration import (
    CALIBRATION_FIGURES,
    CHANCE_BAND,
    calibration_plot,
    calibration_with_figures,
)
from rocwidgets.plots.captions import costs_words, key_name, why_no_curve
from rocwidgets.plots.class_averages import average_precisions, averages, class_band
from rocwidgets.plots.classes import CLASS_AREAS, classes_label, classes_plot
from rocwidgets.plots.cohort_forest import COHORT_INTERVALS, cohorts_plot
from rocwidgets.plots.confusion import confusion_plot, has_confusion_view
from rocwidgets.plots.cost import cost_plot
from rocwidgets.plots.gains import gains_plot
from rocwidgets.plots.layers import Plot
from rocwidgets.plots.limits import limit_line
from rocwidgets.plots.marked import marked_points
from rocwidgets.plots.pooled import curve_scene
from rocwidgets.plots.recalibration import RECALIBRATION
from rocwidgets.plots.risks import has_benefit_view, has_calibration_view
from rocwidgets.plots.scope import scope_words, set_priors_words
from rocwidgets.plots.spaces import PRSpace, Space, det_space, fitted_det_space, pr_space, roc_space
from rocwidgets.text.formatting import percent

_POOLED = "all cohorts pooled"

Draw: TypeAlias = Callable[[Scene, Answers], Plot]
# A function that adds layers to a plot of curves. It is written once for all spaces.
Overlay: TypeAlias = Callable[[Plot, Scene, Space, Answers], None]


@dataclass(frozen=True)
class View:
    """A function that draws a plot, and what the explorer and the exports need to know of it."""

    # The label of its tab.
    label: str
    draw: Draw
    # The slow work whose answers `draw` reads.
    needs: Sequence[Job[Any]] = ()
    # What an exported legend says of each series, by the keys of `MEASURES`.
    measures: Sequence[str] = ()
    # What draws it for a saved figure, where `draw` would repeat those measures in the key.
    draw_exported: Draw | None = None
    # How to read it, for the report.
    guide: str = ""
    # Whether the data calls for its tab.
    applies: Callable[[Scene], bool] = lambda scene: True
    # What gives the label of its tab in place of `label`, where that depends on the data.
    label_from: Callable[[Scene], str] | None = None

    @property
    def exported(self) -> Draw:
        """What draws it for a saved figure."""
        return self.draw_exported or self.draw

    def __call__(self, analysis: Analysis, *, wait: bool = False) -> Plot:
        """Request the slow work, perhaps `wait` for it, and draw `analysis` as it is now."""
        with lock_of(analysis):
            answers = request_answers(analysis, self.needs, wait=wait)
            return self.draw(scene_of(analysis), answers)


@dataclass(frozen=True)
class CurvePlot:
    """A `Draw` function that applies `overlays`, from back to front, in one space."""

    space: Callable[[Scene], Space]
    overlays: Sequence[Overlay]

    def __call__(self, scene: Scene, answers: Answers) -> Plot:
        pooled = curve_scene(scene)
        if pooled is scene:
            return self._draw(scene, answers)
        # The job behind the average precision works on the cohort's own rows.
        plot = self.without(average_precision)._draw(pooled, answers)
        _say_pooled(plot)
        if scene.show_band or scene.show_binormal:
            plot.note("no band or fit", "These are made only for a cohort that has both classes")
        return plot

    def _draw(self, scene: Scene, answers: Answers) -> Plot:
        space = self.space(scene)
        plot = Plot(space.title, space.x, space.y)
        # Outside precision, a prior moves only the thresholds and the line of equal cost.
        has_marks = scene.show_operating_point or scene.show_best or scene.show_own_best
        uses_prior = isinstance(space, PRSpace) or has_marks or decisions.draws_equal_cost(scene)
        plot.scope = scope_words(scene, uses_prior=uses_prior, follows_folds=True)
        for overlay in self.overlays:
            overlay(plot, scene, space, answers)
        # The key reads from front to back, and ends with the notes.
        samples = [(layer, words) for layer, words in plot.key if layer is not None]
        notes = [(layer, words) for layer, words in plot.key if layer is None]
        plot.key = [*reversed(samples), *notes]
        return plot

    def without(self, *unwanted: Overlay) -> Self:
        """Return the same plot with fewer overlays."""
        overlays = [overlay for overlay in self.overlays if overlay not in unwanted]
        return replace(self, overlays=overlays)


def _say_pooled(plot: Plot) -> None:
    """Say in the scope and in the key that the curves are those of all cohorts together."""
    plot.scope = " · ".join(filter(None, [plot.scope, _POOLED]))
    hint = "No cohort has both positives and negatives, so the curve is that of all rows together"
    sample = next(iter(plot.legend.values())) if len(plot.legend) == 1 else None
    plot.explain(sample, _POOLED, hint, glossary=True)
    plot.key.insert(0, plot.key.pop())


def _note_measure(plot: Plot, scene: Scene, name: str, value: object, hint: str) -> None:
    """Note a measure of the active series in the key."""
    whose = f" of {key_name(scene.active_series)}" if len(scene.shown) > 1 else ""
    plot.note(f"{name}{whose}: {value}", hint)


def min_dcf(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Note the active classifier's lowest normalised cost, for data that reports such costs."""
    if why_no_curve(scene) or not scene.across_classifiers or not reports_detection_costs(scene):
        return
    measure = MEASURES["min_dcf"]
    lowest = measure.cell(Evaluation(scene.case, scene.chosen_rule)).text
    _note_measure(plot, scene, measure.label, lowest, f"{measure.help}. At {costs_words(scene)}")


def average_precision(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Note the active classifier's average precision in the key."""
    if why_no_curve(scene):
        return
    measure = MEASURES["average_precision"]
    name = measure.noun if scene.averaging.merged else f"merged {measure.noun}"
    answer = answers[jobs.AVERAGE_PRECISION]
    value = answer if isinstance(answer, Pending) else measure.format(answer)
    _note_measure(plot, scene, name, value, measure.help)
    hint = "Precision is what it would be at this prevalence, not at the data's own"
    if scene.across_classes:
        if priors := set_priors_words(scene):
            plot.note(f"at prevalence {priors}", hint)
    elif scene.prior is not None:
        plot.note(f"at prevalence {percent(scene.prior)}", hint)


# The overlays, from back to front. ROC and DET share `_LINES`, and all three share `_MARKS`.
_LINES: Sequence[Overlay] = (
    class_band,
    curves.partial_range,
    references.grey_zone,
    curves.bands,
    curves.chance,
    decisions.hull,
    decisions.convex_curves,
    decisions.performance_line,
    limit_line,
    curves.error_bars,
    curves.theory,
    references.binormal,
    curves.curves,
    averages,
)
_PR_LINES = (
    class_band,
    curves.chance,
    decisions.hull,
    decisions.convex_curves,
    limit_line,
    curves.theory,
    curves.curves,
    averages,
)
_MARKS: Sequence[Overlay] = (
    decisions.default_thresholds,
    decisions.own_best,
    decisions.thresholds,
    decisions.operating_point,
    marked_points,
    mouse.handles,
    mouse.picking,
)
ROC = CurvePlot(roc_space, (curves.areas, curves.perfect, *_LINES, *_MARKS))
DET = CurvePlot(det_space, (curves.few_errors, *_LINES, decisions.equal_errors, *_MARKS, min_dcf))
PR = CurvePlot(pr_space, (*_PR_LINES, *_MARKS, average_precision, average_precisions))

VIEWS = {
    "roc": View(
        "ROC",
        ROC,
        needs=[jobs.BANDS, references.BINORMAL_FITS, AVERAGE_CURVES],
        measures=["auc"],
        guide="Each threshold's sensitivity against its false positive rate. Top left is best.",
    ),
    "det": View(
        "DET",
        DET,
        needs=[jobs.BANDS, references.BINORMAL_FITS, AVERAGE_CURVES],
        measures=["eer", "min_dcf"],
        draw_exported=replace(DET.without(min_dcf), space=fitted_det_space),
        guide="Miss rate against false positive rate, on stretched axes. Bottom left is best.",
    ),
    "cohorts": View(
        "Cohorts",
        cohorts_plot,
        needs=[COHORT_INTERVALS],
        guide="Each cohort's result, with the range that its data leaves open.",
        applies=lambda scene: scene.cohorts is not None,
    ),
    "pr": View(
        "Precision",
        PR,
        needs=[jobs.AVERAGE_PRECISION, AVERAGE_CURVES, AVERAGE_PRECISIONS],
        measures=["average_precision"],
        draw_exported=PR.without(average_precision),
        guide="Each threshold's precision against its sensitivity. Top right is best.",
    ),
    "confusion": View(
        "Confusion",
        confusion_plot,
        needs=[CONFUSION],
        guide="Which classes are taken for which, when each row is given its likeliest class.",
        applies=has_confusion_view,
    ),
    "scores": View(
        "Scores",
        scores_plot,
        guide="Each class's scores, and where the threshold cuts them. Less overlap is better.",
    ),
    "rates": View("Rates", rates_plot, guide="How each rate changes as the threshold moves."),
    "cost": View(
        "Cost",
        cost_plot,
        guide="The lowest cost for each mix of costs and prevalence. Lower is better.",
    ),
    "gains": View(
        "Gains",
        gains_plot,
        measures=["gini"],
        guide="What is gained by flagging the most suspect cases first. Higher is better.",
    ),
    "calibration": View(
        "Calibration",
        calibration_with_figures,
        needs=[CHANCE_BAND, CALIBRATION_FIGURES, RECALIBRATION],
        measures=["brier", "calibration_slope"],
        draw_exported=calibration_plot,
        guide="Whether a predicted 20% comes true 20% of the time. The diagonal is best.",
        applies=has_calibration_view,
    ),
    "benefit": View(
        MEASURES["net_benefit"].label,
        benefit_plot,
        needs=[RECALIBRATION],
        guide="True positives per case, less the weighted false positives. Higher is better.",
        applies=has_benefit_view,
    ),
    "classes": View(
        "Classes",
        classes_plot,
        needs=[CLASS_AREAS],
        guide="The AUC of each, with the range that its data leaves open. Right is best.",
        applies=lambda scene: scene.has_several_targets,
        label_from=classes_label,
    ),
}
