"""What the operating point does: its counts, its rates, and how sure they are."""

import math
from dataclasses import replace

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.curves.curve import UndefinedCurve
from rocwidgets.core.rules.limited import MaxFlagged
from rocwidgets.core.rules.registry import UnreachableLimit
from rocwidgets.inference.case import CELLS, Case
from rocwidgets.inference.decisions.holdout import why_no_holdout
from rocwidgets.inference.decisions.rate_rows import RateRow, held_out_cells, rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import real_rows
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import count_text, percent, shortened
from rocwidgets.text.table import Cell, Table

RATES = ("tpr", "fnr", "fpr", "specificity", "precision", "npv", "accuracy", "f1", "expected_cost")

# Beside longer values, as of rare events, only abbreviations fit.
_ROOMY = 6


def whose(analysis: Analysis) -> str:
    """The classifier, and the cohort, that the matrix is of."""
    if analysis.cohorts is None:
        return shortened(analysis.active)
    return f"{shortened(analysis.active, 14)} in {shortened(cohort_name(analysis.cohort), 18)}"


def is_weighted(case: Case) -> bool:
    """Whether its counts are sums of weights rather than numbers of rows."""
    curve = case.curve
    total = (curve.positives.total + curve.negatives.total) * curve.correction / curve.repeats
    rows = sum(real_rows(case.source, case.target))
    return case.source.outline.sampling == "weighted" or not math.isclose(total, rows)


def total_flagged(analysis: Analysis) -> str | None:
    """What is spent of a budget for all cohorts, of which the matrix shows only one."""
    rule = analysis.chosen_rule
    if analysis.cohorts is None or analysis.tune_on is not None or not isinstance(rule, MaxFlagged):
        return None
    case = analysis.tuning_case()
    point = analysis.decision().on(case).point
    if rule.needs_rows and not is_weighted(case):
        return f"In all, it flags {count_text(point.tp + point.fp)}."
    return f"In all, it flags {percent(point.flagged)}{' by weight' * is_weighted(case)}."


def count_table(analysis: Analysis) -> Table:
    """The confusion matrix."""
    point = analysis.operating_point
    counts = rate_row(analysis.decision(), analysis.case, CELLS).cells
    other = "Others" if point.origin.other is None else point.origin.other
    rows = {}
    for truth, cells in ((point.target, ("tp", "fn")), (other, ("fp", "tn"))):
        flagged, passed = (replace(counts[key], caption=key.upper()) for key in cells)
        name = Cell(truth, shortened(truth, 12))
        rows[cells] = {"truth": name, "flagged": flagged, "passed": passed}
    return Table({key: Cell(key, key.capitalize()) for key in ("truth", "flagged", "passed")}, rows)


def rate_table(analysis: Analysis) -> Table:
    """A row for each of `RATES`. A star marks what depends on a prior that was set."""
    point = analysis.operating_point
    decision = analysis.decision()
    rates = rate_row(decision, analysis.case, RATES)
    crowded = max(len(rates.cells[key].text) for key in RATES) > _ROOMY
    rows = {}
    for key in RATES:
        measure = MEASURES[key]
        star = "*" if measure.follows_prior and analysis.prior is not None else ""
        name = Cell(key, measure.heading(short=crowded).text + star)
        rows[key] = {"rate": name, "value": rates.cells[key]}
    notes = list(rates.caveats)
    if total := total_flagged(analysis):
        notes.append(total)
    if analysis.source.outline.folds:
        each = f", mean of {point.repeats} repeats" if point.repeats > 1 else ""
        notes.append(f"Counted on the merged rows{each}.")
    if analysis.prior is not None:
        notes.append(f"* At a prior of {percent(point.prior)}.")
    return Table({"rate": Cell("rate"), "value": Cell("value")}, rows, notes)


def _name(key: str) -> str:
    return MEASURES[key].abbreviation or MEASURES[key].label.lower()


def held_out_cell(analysis: Analysis) -> Cell | None:
    """Return how the rule does on rows that had no say in it, with the explanation as the hint.

    There is none where the rows cannot be held out, or where the cohort on show had no say.
    Without figures the text is a few words, so that the line keeps its height.
    """
    decision = analysis.decision()
    if why_no_holdout(decision.tuning.source, decision.target):
        return None
    if decision.by_hand:
        if decision.has_cohorts:
            return None
        return Cell(None, "only for a threshold that follows a rule", caption="Held out")
    if not decision.had_say(analysis.case):
        return None
    caption = "Held out"
    if decision.tuning != analysis.case:
        rows = "all cohorts" if analysis.tune_on is None else decision.tuning_words
        caption += f", {shortened(rows)}"
    try:
        outcome = jobs.HELD_OUT.answer(analysis)
    except (UnreachableLimit, UndefinedCurve) as reason:
        return Cell(None, "not possible with so few rows", hint=str(reason), caption=caption)
    if isinstance(outcome, Pending):
        return Cell(None, str(outcome), hint=decision.held_out_words, caption=caption)
    cells = held_out_cells(decision.rule, outcome, ("tpr", "fpr", decision.rule.promise))
    figures = ", ".join(f"{_name(key)} {cell.text}" for key, cell in cells.items())
    return Cell(outcome, figures, hint=decision.held_out_words, caption=caption)


def interval_words(analysis: Analysis) -> list[str]:
    """Return what the intervals of the main rates allow for, and then the intervals."""
    decision = analysis.decision()
    basis = "with the threshold as given"
    if decision.had_say(analysis.case):
        basis = "allowing for the choice of threshold"
    heading = f"95% intervals, {basis}:"
    row = jobs.RATE_INTERVALS.answer(analysis)
    if isinstance(row, Pending):
        return [heading, str(row)]
    if not row.interval_method:
        return ["No intervals.", " ".join(why_no_intervals(analysis, row))]
    ends = [
        f"{_name(key)} {cell.aside.strip('()')}"
        for key, cell in row.cells.items()
        if key != "threshold" and cell.aside
    ]
    return [heading, ", ".join(ends)]


def why_no_intervals(analysis: Analysis, row: RateRow) -> list[str]:
    """Return those caveats of a row with intervals that it would not have without them."""
    of_rates = rate_row(analysis.decision(), analysis.case, ()).caveats
    return [caveat for caveat in row.caveats if caveat not in of_rates]
