"""What the operating point does: its counts, its rates, and how sure they are."""

import math
from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.jobs import Answers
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

# Beside values of more characters, as of rare events, only abbreviations fit.
_LONGEST_ROOMY_VALUE = 6


def whose(scene: Scene) -> str:
    """Return the classifier, and the cohort, that the matrix is of."""
    if scene.cohorts is None:
        return shortened(scene.classifier)
    return f"{shortened(scene.classifier, 14)} in {shortened(cohort_name(scene.cohort), 18)}"


def is_weighted(case: Case) -> bool:
    """Return whether a case's counts are sums of weights rather than numbers of rows."""
    curve = case.curve
    total = (curve.positives.total + curve.negatives.total) * curve.correction / curve.repeats
    rows = sum(real_rows(case.source, case.target))
    return case.source.outline.sampling == "weighted" or not math.isclose(total, rows)


def total_flagged(scene: Scene) -> str | None:
    """Return what is spent of a budget for all cohorts, of which the matrix shows only one."""
    rule = scene.chosen_rule
    if scene.cohorts is None or scene.tune_on is not None or not isinstance(rule, MaxFlagged):
        return None
    case = scene.tuning_case
    point = scene.decision().on(case).point
    if rule.needs_rows and not is_weighted(case):
        return f"In all, it flags {count_text(point.tp + point.fp)}."
    basis = " by weight" if is_weighted(case) else ""
    return f"In all, it flags {percent(point.flagged)}{basis}."


def count_table(scene: Scene) -> Table:
    """Return the confusion matrix at the operating point."""
    decision = scene.decision()
    point = decision.on(scene.case).point
    counts = rate_row(decision, scene.case, CELLS).cells
    negative_class = "Others" if point.origin.other is None else point.origin.other
    rows = {}
    for truth, keys in ((point.target, ("tp", "fn")), (negative_class, ("fp", "tn"))):
        flagged, passed = (replace(counts[key], caption=MEASURES[key].label) for key in keys)
        name = Cell(truth, shortened(truth, 12))
        rows[keys] = {"truth": name, "flagged": flagged, "passed": passed}
    headings = {key: Cell(key, key.capitalize()) for key in ("truth", "flagged", "passed")}
    return Table(headings, rows)


def rate_table(scene: Scene) -> Table:
    """Return a row for each of `RATES`. A star marks what depends on a prior that was set."""
    decision = scene.decision()
    point = decision.on(scene.case).point
    rates = rate_row(decision, scene.case, RATES)
    crowded = max(len(rates.cells[key].text) for key in RATES) > _LONGEST_ROOMY_VALUE
    rows = {}
    for key in RATES:
        measure = MEASURES[key]
        star = "*" if measure.follows_prior and scene.prior is not None else ""
        name = Cell(key, measure.heading(short=crowded).text + star)
        rows[key] = {"rate": name, "value": rates.cells[key]}
    notes = list(rates.caveats)
    if total := total_flagged(scene):
        notes.append(total)
    if scene.source.outline.folds:
        notes.append(merged_rows_note(point.repeats))
    if scene.prior is not None:
        notes.append(f"* At a prior of {percent(point.prior)}.")
    return Table({"rate": Cell("rate"), "value": Cell("value")}, rows, notes)


def merged_rows_note(repeats: int) -> str:
    """Return the note under rates that were counted over folds."""
    if repeats > 1:
        return f"Counted on the merged rows, mean of {repeats} repeats."
    return "Counted on the merged rows."


def _short_name(key: str) -> str:
    return MEASURES[key].abbreviation or MEASURES[key].label.lower()


def held_out_cell(scene: Scene, answers: Answers) -> Cell | None:
    """Return how the rule does on rows that had no say in it, with the explanation as the hint.

    There is none where the rows cannot be held out, or where the cohort on show had no say.
    Without figures the text is a few words, so that the line keeps its height. It reads the
    answer of `jobs.HELD_OUT`.
    """
    decision = scene.decision()
    if why_no_holdout(decision.tuning.source, decision.target):
        return None
    if decision.by_hand:
        if decision.has_cohorts:
            return None
        return Cell(None, "only for a threshold that follows a rule", caption="Held out")
    if not decision.had_say(scene.case):
        return None
    caption = "Held out"
    if decision.tuning != scene.case:
        rows = "all cohorts" if scene.tune_on is None else decision.tuning_words
        caption += f", {shortened(rows)}"
    try:
        outcome = answers[jobs.HELD_OUT]
    except (UnreachableLimit, UndefinedCurve) as reason:
        return Cell(None, "not possible with so few rows", hint=str(reason), caption=caption)
    if isinstance(outcome, Pending):
        return Cell(None, str(outcome), hint=decision.held_out_words, caption=caption)
    cells = held_out_cells(decision.rule, outcome, ("tpr", "fpr", decision.rule.held_out_measure))
    figures = ", ".join(f"{_short_name(key)} {cell.text}" for key, cell in cells.items())
    return Cell(outcome, figures, hint=decision.held_out_words, caption=caption)


def interval_words(scene: Scene, answers: Answers) -> list[str]:
    """Return what the intervals of the main rates allow for, and then the intervals.

    It reads the answer of `jobs.RATE_INTERVALS`.
    """
    decision = scene.decision()
    basis = "with the threshold as given"
    if decision.had_say(scene.case):
        basis = "allowing for the choice of threshold"
    heading = f"95% intervals, {basis}:"
    row = answers[jobs.RATE_INTERVALS]
    if isinstance(row, Pending):
        return [heading, str(row)]
    if not row.interval_method:
        return ["No intervals.", " ".join(why_no_intervals(scene, row))]
    ends = [
        f"{_short_name(key)} {cell.aside.strip('()')}"
        for key, cell in row.cells.items()
        if key != "threshold" and cell.aside
    ]
    return [heading, ", ".join(ends)]


def why_no_intervals(scene: Scene, row: RateRow) -> list[str]:
    """Return those caveats of a row with intervals that it would not have without them."""
    of_rates = rate_row(scene.decision(), scene.case, ()).caveats
    return [caveat for caveat in row.caveats if caveat not in of_rates]
