"""One measure in every cohort, at the one threshold."""

import math
from collections.abc import Hashable

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.forest import ForestRow, forest_plot, sorted_rows
from rocwidgets.plots.layers import Plot, remark_plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import plural
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell

_TITLE = "Cohorts"
_FLATTERED = "Rows that chose the threshold look better at it than new rows will"


def _cells(
    decision: Decision, key: str, progress: Progress, *, intervals: bool = True
) -> dict[Hashable, Cell]:
    """Return one measure in each cohort. The AUC always comes with its interval."""
    cells = {}
    for (cohort, case), _ in in_steps(list(decision.cases.items()), progress):
        if key == "auc":
            cells[cohort] = MEASURES[key].cell(Evaluation(case))
        else:
            cells[cohort] = rate_row(decision, case, [key], intervals=intervals).cells[key]
    return cells


def _passes(scene: Scene) -> float | None:
    if not scene.cohort_points:
        return None
    decision = scene.decision()
    slow_cases = [
        case for case in decision.cases.values() if not decision.intervals_are_instant(case)
    ]
    return len(slow_cases)


COHORT_INTERVALS = Job(
    inputs=lambda scene: (scene.decision(), scene.cohort_measure), work=_cells, passes=_passes
)


def cohorts_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw `cohort_measure` of the active classifier as a forest plot. A click shows a cohort."""
    if scene.problem:
        reason = "There is no threshold." if scene.active else scene.problem
        return remark_plot(_TITLE, reason)
    if scene.cohorts is None:
        return remark_plot(_TITLE, "These results have no cohorts.")
    decision = scene.decision()
    measure = MEASURES[scene.cohort_measure]
    at_threshold = measure.key != "auc"
    answer = answers[COHORT_INTERVALS]
    if isinstance(answer, Pending):
        cells = _cells(decision, measure.key, lambda _: None, intervals=False)
    else:
        cells = answer
    rows = [_row(scene, cohort, cell) for cohort, cell in cells.items()]
    if scene.sort_by_value:
        rows = sorted_rows(rows, highest_first=True)
    plot = forest_plot(_TITLE, measure.label, rows, as_percent=at_threshold)
    plot.subtitle = short_name(scene.classifier, scene.results.classifiers)
    plot.scope = scope_words(scene, across="cohorts", uses_prior=measure.follows_prior)
    if plot.scope:
        plot.note(plot.scope)
    if at_threshold:
        plot.note(f"threshold {decision.threshold_words}", "Every cohort is cut at this threshold")
        if len(decision.chosen_on) == len(decision.cases):
            plot.note("chosen on all rows", _FLATTERED)
        elif decision.chosen_on:
            plot.note("† chose the threshold", _FLATTERED)
        if isinstance(answer, Pending):
            plot.note(f"intervals: {answer}")
    return plot


def _row(scene: Scene, cohort: Hashable, cell: Cell) -> ForestRow:
    decision = scene.decision()
    case = decision.cases[cohort]
    if math.isnan(cell.value):
        cell = Cell(math.nan, aside=case.lacks or "nothing is flagged")
    positives, negatives = real_rows(case.source, case.target)
    rows_behind = {
        "tpr": positives,
        "fpr": negatives,
        "precision": decision.on(case).point.flagged * (positives + negatives),
        "auc": min(positives, negatives),
    }
    name = cohort_name(cohort)
    series = scene.active_series
    if scene.across_cohorts:
        series = scene.merged_series[name]
    chose_threshold = scene.cohort_measure != "auc" and decision.singles_out(case)
    return ForestRow(
        name=name,
        cell=cell,
        color=color_of(series),
        traits={"cohort": cohort},
        size_words=f"{plural(positives, 'positive')}, {plural(negatives, 'negative')}",
        rough=rows_behind.get(scene.cohort_measure, positives + negatives) < FEW_UNITS,
        highlighted=cohort == scene.cohort,
        footnote="†" if chose_threshold else "",
    )
