"""The measures at a threshold that papers quote, with their intervals."""

from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.decisions.rate_rows import RATES, profit_keys, rate_row
from rocwidgets.inference.measures import RATIOS
from rocwidgets.tables.outcome import intervals_name, prior_note, term_cell, whose, why_no_intervals
from rocwidgets.tables.scope import scope_note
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
    keys[:0] = profit_keys(scene.case)
    with_intervals = (*profit_keys(scene.case), *_WITH_INTERVALS)
    rates = rate_row(scene.decision(), scene.case, keys)
    row = {"name": Cell(scene.active, whose(scene))}
    row |= {key: rates.cells[key] for key in keys}
    notes = [*scope_note(scene, across="classifiers"), *rates.caveats]
    intervals = answers[jobs.QUOTED_INTERVALS]
    if isinstance(intervals, Pending):
        # The dots keep the room that the intervals will take.
        row |= {key: replace(row[key], aside="(…)") for key in with_intervals}
        notes.append(f"95% intervals: {intervals}")
    elif intervals.interval_method:
        # The method is said once, as the row is sent at every move of the mouse.
        found = [key for key in with_intervals if key in intervals.cells]
        row |= {key: replace(intervals.cells[key], hint="") for key in found}
        row["name"] = replace(row["name"], hint=f"Intervals by {intervals.interval_method}")
        notes.append(f"{intervals_name(scene)}.")
    else:
        notes += why_no_intervals(scene, intervals)
    if scene.prior is not None:
        notes.append(prior_note(scene.prior))
    headings = {key: term_cell(scene, key) for key in keys}
    return Table({"name": Cell("name")} | headings, {None: row}, notes)
