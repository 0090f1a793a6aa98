"""More about a decision than the first screen has room for: quoted measures, and zones."""

from dataclasses import replace

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.rules.registry import MinTPR
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.decisions.threshold_text import threshold_text
from rocwidgets.inference.decisions.zones import zone_table
from rocwidgets.inference.measures import MEASURES, RATIOS
from rocwidgets.tables.outcome import whose, why_no_intervals
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import percent
from rocwidgets.text.limits import percent_beside
from rocwidgets.text.table import Cell, Table

_QUOTED = (*RATIOS, "youden", "mcc", "hter", "flagged")


def quoted_table(analysis: Analysis) -> Table:
    """The measures that papers quote, at the operating point."""
    if analysis.operating_point is None:
        return Table({}, {})
    rates = rate_row(analysis.decision(), analysis.case, _QUOTED)
    row = {"name": Cell(analysis.active, whose(analysis))}
    row |= {key: rates.cells[key] for key in _QUOTED}
    notes = [
        *scope_note(analysis, across="classifiers"),
        "LR+ and LR− are the likelihood ratios of a flag and of a pass.",
        *rates.caveats,
    ]
    ratios = jobs.RATIO_INTERVALS.answer(analysis)
    if isinstance(ratios, Pending):
        # The dots keep the room that the intervals will take.
        row |= {key: replace(row[key], aside="(…)") for key in RATIOS}
        notes.append(f"95% intervals: {ratios}")
    elif ratios.interval_method:
        # The method is said once, as the row is sent at every move of the mouse.
        row |= {key: replace(ratios.cells[key], hint="") for key in RATIOS}
        notes.append(f"95% intervals by {ratios.interval_method}.")
    else:
        notes += why_no_intervals(analysis, ratios)
    if analysis.prior is not None:
        notes.append(f"MCC and Flagged are at a prior of {percent(analysis.prior)}.")
    headings = {key: MEASURES[key].heading() for key in _QUOTED}
    return Table({"name": Cell("name", "At the threshold")} | headings, {None: row}, notes)


def _zones_caveat(analysis: Analysis) -> str | None:
    """Return on which rows the cut-offs were chosen, which no hand-set threshold changes."""
    decision = analysis.decision()
    rule_out = replace(decision, rule=MinTPR(decision.rule.costs, analysis.zone_tpr), given=None)
    return rule_out.caveat(analysis.case)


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
    if caveat := _zones_caveat(analysis):
        notes.append(caveat)
    if analysis.prior is not None:
        notes.append(f"Shares are at a prior of {percent(analysis.prior)}.")
    return replace(table, notes=notes)
