"""More about a decision than the first screen has room for: quoted measures, and zones."""

from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.rules.registry import MinTPR
from rocwidgets.inference.decisions.rate_rows import RATES, rate_row
from rocwidgets.inference.decisions.threshold_text import threshold_text
from rocwidgets.inference.decisions.zones import zone_table
from rocwidgets.inference.measures import RATIOS
from rocwidgets.tables.outcome import intervals_name, prior_note, term_cell, whose, why_no_intervals
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import percent
from rocwidgets.text.limits import percent_beside
from rocwidgets.text.table import Cell, Table

_WITH_INTERVALS = (*RATES, *RATIOS)
QUOTED = (*_WITH_INTERVALS, "youden", "mcc", "hter", "flagged")


def quoted_table(scene: Scene, answers: Answers) -> Table:
    """Return one row of the measures that papers quote, at the operating point.

    It reads the answer of `jobs.QUOTED_INTERVALS`.
    """
    if scene.operating_point is None:
        return Table({}, {}, [scene.problem or ""])
    keys = [key for key in QUOTED if key != "hter" or reports_detection_costs(scene)]
    rates = rate_row(scene.decision(), scene.case, keys)
    row = {"name": Cell(scene.active, whose(scene))}
    row |= {key: rates.cells[key] for key in keys}
    notes = [*scope_note(scene, across="classifiers"), *rates.caveats]
    intervals = answers[jobs.QUOTED_INTERVALS]
    if isinstance(intervals, Pending):
        # The dots keep the room that the intervals will take.
        row |= {key: replace(row[key], aside="(…)") for key in _WITH_INTERVALS}
        notes.append(f"95% intervals: {intervals}")
    elif intervals.interval_method:
        # The method is said once, as the row is sent at every move of the mouse.
        row |= {key: replace(intervals.cells[key], hint="") for key in _WITH_INTERVALS}
        row["name"] = replace(row["name"], hint=f"Intervals by {intervals.interval_method}")
        notes.append(f"{intervals_name(scene)}.")
    else:
        notes += why_no_intervals(scene, intervals)
    if scene.prior is not None:
        notes.append(prior_note(scene.prior))
    headings = {key: term_cell(scene, key) for key in keys}
    return Table({"name": Cell("name")} | headings, {None: row}, notes)


def _zones_caveat(scene: Scene) -> str | None:
    """Return on which rows the cut-offs were chosen, which no hand-set threshold changes."""
    decision = scene.decision()
    rule_out = replace(decision, rule=MinTPR(decision.rule.costs, scene.zone_tpr), given=None)
    return rule_out.caveat(scene.case)


def zones_table(scene: Scene) -> Table:
    """Return the active classifier's three zones, which are ruled out, undecided and ruled in."""
    zones = scene.zones
    if zones is None:
        return Table({}, {}, [scene.problem or ""])
    # Each cut-off is written in enough digits to flag the same rows in every cohort.
    first, *others = (case.curve for _, case in scene.cohort_cases)
    rule_out = threshold_text(first, zones.rule_out.threshold, *others)
    rule_in = threshold_text(first, zones.rule_in.threshold, *others)
    table = zone_table(zones, rule_out, rule_in)
    basis = f"Of {whose(scene)}"
    tpr = percent_beside(zones.rule_out.tpr, scene.zone_tpr)
    specificity = percent_beside(zones.rule_in.specificity, scene.zone_specificity)
    reached = f"{basis}: sensitivity {tpr} to rule out, and specificity {specificity} to rule in."
    notes = [*scope_note(scene, across="classifiers"), *table.notes, reached]
    if caveat := _zones_caveat(scene):
        notes.append(caveat)
    if scene.prior is not None:
        notes.append(f"Shares are at a prior of {percent(scene.prior)}.")
    return replace(table, notes=notes)
