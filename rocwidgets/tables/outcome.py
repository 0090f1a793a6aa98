"""What the operating point does: its counts, its rates, and how sure they are."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.acting_costs import costs_act
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.curves.curve import UndefinedCurve
from rocwidgets.core.rules.limited import MaxFlagged
from rocwidgets.core.rules.registry import UnreachableLimit
from rocwidgets.inference.case import CELLS, Case
from rocwidgets.inference.decisions.holdout import why_no_holdout
from rocwidgets.inference.decisions.rate_rows import (
    RateRow,
    follow_up_caveats,
    held_out_cells,
    profit_keys,
    rate_row,
)
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.profits import large_case_note
from rocwidgets.inference.sampling import real_rows
from rocwidgets.text.formatting import count_text, percent
from rocwidgets.text.money import profit_text
from rocwidgets.text.short_names import short_cohort_name, short_name
from rocwidgets.text.table import Cell, Table

RATES = ("tpr", "fnr", "fpr", "specificity", "precision", "npv", "accuracy", "f1", "expected_cost")


def whose(scene: Scene) -> str:
    """Return the classifier, and the cohort, that the matrix is of."""
    classifiers = scene.results.classifiers
    if scene.cohorts is None:
        return short_name(scene.classifier, classifiers, 32)
    classifier = short_name(scene.classifier, classifiers, 14)
    return f"{classifier} in {short_cohort_name(scene.cohort, scene.sources, 18)}"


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
    positive_class = point.target
    negative_class = "Negatives" if point.origin.other is None else point.origin.other
    if scene.source.outline.follow_up is not None:
        positive_class = "Event"
        negative_class = "No event"
    rows = {}
    for truth, keys in ((positive_class, ("tp", "fn")), (negative_class, ("fp", "tn"))):
        flagged, passed = (replace(counts[key], caption=MEASURES[key].label) for key in keys)
        label = short_name(str(truth), [str(positive_class), str(negative_class)], 12)
        name = Cell(truth, label, hint="" if label == str(truth) else str(truth))
        rows[keys] = {"truth": name, "flagged": flagged, "passed": passed}
    labels = {"truth": "True class", "flagged": "Flagged", "passed": "Not flagged"}
    headings = {key: Cell(key, label) for key, label in labels.items()}
    return Table(headings, rows)


def profit_cell(scene: Scene) -> Cell | None:
    """Return the profit at the operating point, with a note if one case carries much of it."""
    point = scene.decision().on(scene.case).point
    if point.profit is None:
        return None
    measure = MEASURES["profit"]
    note = large_case_note(scene.case, point)
    notes = (note,) if note else ()
    amount = profit_text(point.profit, point.profit_rows)
    return Cell(point.profit, amount, caption=measure.label, hint=measure.help, notes=notes)


def term_cell(scene: Scene, key: str) -> Cell:
    """Return a measure's name without its tooltip, starred if a prior that was set changes it."""
    measure = MEASURES[key]
    star = "*" if measure.follows_prior and scene.prior is not None else ""
    return Cell(key, measure.label + star)


def prior_note(prior: float) -> str:
    """Return the note that explains the stars of `term_cell`."""
    return f"* At a prevalence of {percent(prior)}."


def _those_that_apply(scene: Scene, keys: Sequence[str]) -> list[str]:
    """Return these keys, less the cost where none can be set and the profit without values."""
    applies = {"expected_cost": costs_act(scene), "profit": bool(profit_keys(scene.case))}
    return [key for key in keys if applies.get(key, True)]


def rate_table(scene: Scene) -> Table:
    """Return a row for each of `RATES` that applies."""
    keys = _those_that_apply(scene, RATES)
    decision = scene.decision()
    point = decision.on(scene.case).point
    rates = rate_row(decision, scene.case, keys)
    rows = {key: {"rate": term_cell(scene, key), "value": rates.cells[key]} for key in keys}
    notes = [*rates.caveats, *follow_up_caveats(scene.case)]
    if total := total_flagged(scene):
        notes.append(total)
    if scene.source.outline.folds:
        notes.append(merged_rows_note(point.repeats))
    if scene.prior is not None:
        notes.append(prior_note(scene.prior))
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
        rows = "all cohorts"
        if scene.tune_on is not None:
            rows = short_cohort_name(scene.tune_on, scene.sources)
        caption += f", {rows}"
    try:
        outcome = answers[jobs.HELD_OUT]
    except (UnreachableLimit, UndefinedCurve) as reason:
        return Cell(None, "not possible with so few rows", hint=str(reason), caption=caption)
    if isinstance(outcome, Pending):
        return Cell(None, str(outcome), hint=decision.held_out_words, caption=caption)
    keys = _those_that_apply(scene, ("tpr", "fpr", decision.rule.held_out_measure, "profit"))
    cells = held_out_cells(decision.rule, outcome, keys)
    figures = ", ".join(f"{_short_name(key)} {cell.text}" for key, cell in cells.items())
    return Cell(outcome, figures, hint=decision.held_out_words, caption=caption)


def intervals_name(scene: Scene) -> str:
    """Return what the intervals at the threshold are, and what they allow for."""
    if scene.decision().had_say(scene.case):
        return "95% intervals, allowing for the choice of threshold"
    return "95% intervals, with the threshold as given"


def interval_words(scene: Scene, answers: Answers) -> list[str]:
    """Return what the intervals of the main rates allow for, and then the intervals.

    It reads the answer of `jobs.RATE_INTERVALS`.
    """
    heading = f"{intervals_name(scene)}:"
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
