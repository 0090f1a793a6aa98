"""More about a decision than the first screen has room for: quoted measures, and zones."""

from dataclasses import replace

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.digits import threshold_text
from rocwidgets.core.formatting import percent
from rocwidgets.core.limit_text import percent_beside
from rocwidgets.core.table import Cell, Table
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.intervals import rate_intervals_are_instant
from rocwidgets.inference.measures import MEASURES, RATIOS
from rocwidgets.inference.zones import zone_table
from rocwidgets.tables.outcome import where_chosen, whose
from rocwidgets.tables.scope import scope_note

_QUOTED = (*RATIOS, "youden", "mcc", "hter", "flagged")

RATIO_INTERVALS = replace(
    jobs.RATE_INTERVALS,
    passes=lambda it: (not rate_intervals_are_instant(it.source)) if it.operating_point else None,
)


def quoted_table(analysis: Analysis) -> Table:
    """The measures that papers quote, at the operating point."""
    if analysis.operating_point is None:
        return Table({}, {})
    asked = analysis.evaluation(analysis.active_series)
    row = {"name": Cell(analysis.active, whose(analysis))}
    row |= {key: MEASURES[key].cell(asked) for key in _QUOTED}
    try:
        found = RATIO_INTERVALS.answer(analysis)
        remark = f"95% intervals: {found}" if isinstance(found, Pending) else ""
        for key in RATIOS:
            if interval := getattr(found, key, None):
                # The method is said once, as the row is sent at every move of the mouse.
                row[key] = replace(MEASURES[key].with_interval(interval, asked), hint="")
                remark = f"95% intervals by {interval.method}, with the threshold as given."
    except NoInterval as reason:
        remark = str(reason)
    notes = [
        *scope_note(analysis, across="classifiers"),
        "LR+ and LR− are the likelihood ratios of a flag and of a pass.",
        remark,
    ]
    if analysis.prior is not None:
        notes.append(f"MCC and Flagged are at a prior of {percent(analysis.prior)}.")
    headings = {key: MEASURES[key].heading() for key in _QUOTED}
    return Table({"name": Cell("name", "At the threshold")} | headings, {None: row}, notes)


def zones_table(analysis: Analysis) -> Table:
    """The active classifier's three zones."""
    if (zones := analysis.zones) is None:
        return Table({}, {}, [analysis.problem or ""])
    ends, (first, *others) = (
        (zones.rule_out, zones.rule_in),
        (case.curve for _, case in analysis.cohort_cases),
    )
    table = zone_table(zones, *(threshold_text(first, it.threshold, *others) for it in ends))
    basis = f"Of {whose(analysis)}"
    tpr = percent_beside(zones.rule_out.tpr, analysis.zone_tpr)
    specificity = percent_beside(zones.rule_in.specificity, analysis.zone_specificity)
    reached = f"{basis}: sensitivity {tpr} to rule out, and specificity {specificity} to rule in."
    notes = [*scope_note(analysis, across="classifiers"), *table.notes, reached]
    if analysis.cohorts is not None:
        notes.append(where_chosen(analysis))
    if analysis.prior is not None:
        notes.append(f"Shares are at a prior of {percent(analysis.prior)}.")
    return replace(table, notes=notes)
