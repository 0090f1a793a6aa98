"""The views by name. To add a view or an overlay, write a function and list it here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.plots import curves, decisions, mouse, references
from rocwidgets.plots.benefit import benefit_plot
from rocwidgets.plots.by_threshold import rates_plot, scores_plot
from rocwidgets.plots.calibration import CALIBRATION_FIGURES, CHANCE_BAND, calibration_with_figures
from rocwidgets.plots.captions import costs_words, why_no_curve
from rocwidgets.plots.classes import CLASS_AREAS, classes_plot
from rocwidgets.plots.cohort_forest import COHORT_INTERVALS, cohorts_plot
from rocwidgets.plots.cost import cost_plot
from rocwidgets.plots.layers import Plot
from rocwidgets.plots.risks import any_risks
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.spaces import PRSpace, Space, det_space, pr_space, roc_space
from rocwidgets.text.formatting import percent, shortened

Overlay = Callable[[Plot, Analysis, Space], None]

# From back to front.
_LINES: Sequence[Overlay] = (
    curves.partial_range,
    references.grey_zone,
    curves.bands,
    curves.chance,
    decisions.hull,
    decisions.convex_curves,
    decisions.performance_line,
    curves.error_bars,
    curves.theory,
    references.binormal,
    curves.curves,
)
_MARKS: Sequence[Overlay] = (
    decisions.default_thresholds,
    decisions.own_best,
    decisions.thresholds,
    decisions.operating_point,
    references.marked_points,
    mouse.handles,
    mouse.picking,
)


def min_dcf(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The active classifier's lowest normalised cost, in the key."""
    if not why_no_curve(analysis) and not analysis.across_cohorts:
        lowest = MEASURES["min_dcf"].cell(Evaluation(analysis.case, analysis.chosen_rule)).text
        whose = (
            f" of {shortened(analysis.active_series.name, 16)}" if len(analysis.shown()) > 1 else ""
        )
        plot.key.append((None, f"minDCF{whose} {lowest} ({costs_words(analysis)})"))


def average_precision(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The active classifier's average precision, in the key."""
    if not why_no_curve(analysis):
        found = jobs.AVERAGE_PRECISION.answer(analysis)
        area = found if isinstance(found, Pending) else MEASURES["average_precision"].format(found)
        prior = "" if analysis.prior is None else f" at prior {percent(analysis.prior)}"
        merged = "" if analysis.scene.averaging.merged else ", merged rows"
        whose = shortened(analysis.active_series.name, 16)
        plot.key.append((None, f"average precision of {whose}{prior}{merged}: {area}"))


@dataclass(frozen=True)
class CurvePlot:
    """The curves in one space, under and over other overlays."""

    space: Callable[[Analysis], Space]
    overlays: Sequence[Overlay]

    def __call__(self, analysis: Analysis) -> Plot:
        space = self.space(analysis)
        plot = Plot(space.title, space.x, space.y)
        # Outside precision, a prior moves only the thresholds and the line of equal cost.
        marks = analysis.show_operating_point or analysis.show_best or analysis.show_own_best
        uses_prior = isinstance(space, PRSpace) or marks or decisions.draws_equal_cost(analysis)
        plot.scope = scope_words(analysis, uses_prior=uses_prior, follows_folds=True)
        for overlay in self.overlays:
            overlay(plot, analysis, space)
        return plot

    def without(self, *overlays: Overlay) -> Self:
        """The same, with fewer overlays."""
        return replace(self, overlays=[it for it in self.overlays if it not in overlays])


@dataclass(frozen=True)
class View:
    """A plot, the label of its tab, and the slow work whose answers it reads."""

    label: str
    draw: Callable[[Analysis], Plot]
    needs: Sequence[jobs.Job[Any]] = ()
    # What a legend says of each series, by the keys of `MEASURES`.
    measures: Sequence[str] = ()
    # Whether the data calls for its tab.
    applies: Callable[[Analysis], bool] = lambda _: True

    def __call__(self, analysis: Analysis, *, wait: bool = False) -> Plot:
        """Request that work, perhaps `wait` for it, and draw."""
        for job in self.needs:
            job.request(analysis, wait=wait)
        return self.draw(analysis)


_PR_LINES = curves.chance, decisions.hull, decisions.convex_curves, curves.theory, curves.curves
ROC = CurvePlot(roc_space, (curves.areas, curves.perfect, *_LINES, *_MARKS))
DET = CurvePlot(det_space, (curves.few_errors, *_LINES, decisions.equal_errors, *_MARKS, min_dcf))
PR = CurvePlot(pr_space, (*_PR_LINES, *_MARKS, average_precision))
VIEWS = {
    "roc": View("ROC", ROC, [jobs.BANDS, references.BINORMAL_FITS], ["auc"]),
    "det": View("DET", DET, [jobs.BANDS, references.BINORMAL_FITS], ["eer", "min_dcf"]),
    "cohorts": View(
        "Cohorts", cohorts_plot, [COHORT_INTERVALS], applies=lambda it: it.cohorts is not None
    ),
    "pr": View("Precision", PR, [jobs.AVERAGE_PRECISION], ["average_precision"]),
    "scores": View("Scores", scores_plot),
    "rates": View("Rates", rates_plot),
    "cost": View("Cost", cost_plot),
    "calibration": View(
        "Calibration",
        calibration_with_figures,
        [CHANCE_BAND, CALIBRATION_FIGURES],
        ["brier", "calibration_slope"],
        applies=any_risks,
    ),
    "benefit": View("Net benefit", benefit_plot, applies=any_risks),
    "classes": View(
        "Classes", classes_plot, [CLASS_AREAS], applies=lambda it: len(it.results.targets) > 2
    ),
}
