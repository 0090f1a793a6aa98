"""One measure in every cohort, at the one threshold."""

import math

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.cohort_names import cohort_name
from rocwidgets.core.formatting import plural, shortened
from rocwidgets.core.table import Cell
from rocwidgets.core.uncertainty.intervals import Interval
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.forest import Entry, forest_plot
from rocwidgets.plots.layers import Plot, remark_plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of

_TITLE = "Cohorts"


def cohorts_plot(analysis: Analysis) -> Plot:
    """A forest plot of `cohort_measure` for the active classifier. A click shows a cohort."""
    if analysis.problem:
        return remark_plot(
            _TITLE, "There is no threshold." if analysis.active else analysis.problem
        )
    if analysis.cohorts is None:
        return remark_plot(_TITLE, "These results have no cohorts.")
    measure, found = MEASURES[analysis.cohort_measure], jobs.COHORT_ESTIMATES.answer(analysis)
    at_threshold, entries = measure.key != "auc", []
    series = analysis.scene_of(MERGE).series
    for key, case in analysis.cohort_cases:
        asked, name = analysis.evaluate(case), cohort_name(key)
        cell, limits = measure.cell(asked), None if isinstance(found, Pending) else found[key]
        if math.isnan(cell.value):
            cell = Cell(math.nan, aside=case.lacks or "nothing is flagged")
        elif at_threshold and isinstance(limits, Interval):
            cell = measure.with_interval(limits, asked)
        positives, negatives = real_rows(case.source, case.target)
        flagged = asked.point.flagged * (positives + negatives)
        behind = {
            "tpr": positives,
            "fpr": negatives,
            "precision": flagged,
            "auc": min(positives, negatives),
        }
        rough = behind.get(measure.key, positives + negatives) < FEW_UNITS
        chose = at_threshold and analysis.threshold is None and key == analysis.tune_on
        about = f"{plural(positives, 'positive')}, {plural(negatives, 'negative')}"
        color = color_of(series[name] if analysis.across_cohorts else analysis.active_series)
        entries.append(
            Entry(
                name + " †" * chose,
                cell,
                color,
                {"cohort": key},
                about,
                rough,
                key == analysis.cohort,
            )
        )
    plot = forest_plot(_TITLE, measure.label, entries, as_percent=at_threshold)
    plot.subtitle = shortened(analysis.active)
    plot.scope = scope_words(analysis, across="cohorts", uses_prior=measure.follows_prior)
    if plot.scope:
        plot.key.append((None, plot.scope))
    if at_threshold:
        plot.key.append((None, f"at {analysis.threshold_words()}"))
        if analysis.threshold is None:
            chose = "chosen on all rows" if analysis.tune_on is None else "† chose the threshold"
            plot.key.append((None, chose))
        if isinstance(found, Pending):
            plot.key.append((None, f"intervals: {found}"))
    return plot
