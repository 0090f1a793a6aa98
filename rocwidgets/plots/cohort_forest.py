"""One measure in every cohort, at the one threshold."""

import math
from collections.abc import Hashable

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.forest import Entry, forest_plot
from rocwidgets.plots.layers import Plot, remark_plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import plural, shortened
from rocwidgets.text.table import Cell

_TITLE = "Cohorts"


def _cells(
    decision: Decision, key: str, progress: Progress, *, intervals: bool
) -> dict[Hashable, Cell]:
    """Return one measure in each cohort. The AUC always comes with its interval."""
    cells = {}
    for (cohort, case), _ in jobs.in_steps(list(decision.cases.items()), progress):
        if key == "auc":
            cells[cohort] = MEASURES[key].cell(Evaluation(case))
        else:
            cells[cohort] = rate_row(decision, case, [key], intervals=intervals).cells[key]
    return cells


def _with_intervals(settings: Snapshot, progress: Progress) -> dict[Hashable, Cell]:
    return _cells(settings.active_decision, settings.cohort_measure, progress, intervals=True)


def _passes(analysis: Analysis) -> float | None:
    if not analysis.cohort_points:
        return None
    decision = analysis.decision()
    return sum(not decision.intervals_are_instant(case) for case in decision.cases.values())


COHORT_INTERVALS = jobs.Job(("active_decision", "cohort_measure"), _with_intervals, _passes)


def cohorts_plot(analysis: Analysis) -> Plot:
    """Draw `cohort_measure` of the active classifier as a forest plot. A click shows a cohort."""
    if analysis.problem:
        reason = "There is no threshold." if analysis.active else analysis.problem
        return remark_plot(_TITLE, reason)
    if analysis.cohorts is None:
        return remark_plot(_TITLE, "These results have no cohorts.")
    decision = analysis.decision()
    measure = MEASURES[analysis.cohort_measure]
    at_threshold = measure.key != "auc"
    answer = COHORT_INTERVALS.answer(analysis)
    if isinstance(answer, Pending):
        cells = _cells(decision, measure.key, lambda _: None, intervals=False)
    else:
        cells = answer
    entries = [_entry(analysis, cohort, cell) for cohort, cell in cells.items()]
    plot = forest_plot(_TITLE, measure.label, entries, as_percent=at_threshold)
    plot.subtitle = shortened(analysis.active)
    plot.scope = scope_words(analysis, across="cohorts", uses_prior=measure.follows_prior)
    if plot.scope:
        plot.key.append((None, plot.scope))
    if at_threshold:
        plot.key.append((None, f"at {decision.threshold_words}"))
        if len(decision.chosen_on) == len(decision.cases):
            plot.key.append((None, "chosen on all rows"))
        elif decision.chosen_on:
            plot.key.append((None, "† chose the threshold"))
        if isinstance(answer, Pending):
            plot.key.append((None, f"intervals: {answer}"))
    return plot


def _entry(analysis: Analysis, cohort: Hashable, cell: Cell) -> Entry:
    decision = analysis.decision()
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
    series = analysis.active_series
    if analysis.across_cohorts:
        series = analysis.scene_of(MERGE).series[name]
    if analysis.cohort_measure != "auc" and decision.singles_out(case):
        name += " †"
    return Entry(
        name,
        cell,
        color_of(series),
        {"cohort": cohort},
        f"{plural(positives, 'positive')}, {plural(negatives, 'negative')}",
        rough=rows_behind.get(analysis.cohort_measure, positives + negatives) < FEW_UNITS,
        on_show=cohort == analysis.cohort,
    )
