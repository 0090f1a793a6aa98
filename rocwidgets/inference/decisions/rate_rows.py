"""One row of counts and rates at a threshold, as the screen and every export show it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from rocwidgets.core.curves.curve import UndefinedCurve
from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.rules.registry import Rule, UnreachableLimit
from rocwidgets.core.uncertainty.intervals import Interval, NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.estimates import flagged_interval
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import MEASURES, Evaluation, with_dash
from rocwidgets.inference.number_formats import UNDEFINED
from rocwidgets.inference.profits import profit_interval, profit_notes
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.values import has_values
from rocwidgets.text.table import Cell

# The rates that papers quote.
RATES = ("tpr", "specificity", "precision", "npv")

_MISSING = Cell(math.nan, UNDEFINED)
_NO_LIMITS = {"low": math.nan, "high": math.nan}
_MOVED = "The threshold cuts one of this cohort's bins, and moved to its end."


@dataclass(frozen=True)
class RateRow:
    """What a threshold does to one set of rows.

    Attributes
    ----------
    cells
        The "threshold", and then each measure by its key in `MEASURES`.
    held_out
        The same measures on rows that did not help to choose the threshold. It is empty unless they
        were asked for, and these are the rows that chose it.
    caveats
        Who chose the threshold, and why any figure is missing.
    interval_method
        How the intervals were found; empty where there are none.
    """

    cells: Mapping[str, Cell]
    held_out: Mapping[str, Cell] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    interval_method: str = ""


def profit_keys(*cases: Case) -> tuple[str, ...]:
    """Return the key of the profit if any of `cases` has values, and else no key."""
    has_profit = any(has_values(case.source, case.target) for case in cases)
    return ("profit",) if has_profit else ()


def follow_up_caveats(case: Case) -> list[str]:
    """Return what a reader of the case's counts must know of censoring, if there is follow-up."""
    follow_up = case.source.outline.follow_up
    return [] if follow_up is None else follow_up.caveats(case.target)


def rate_row(
    decision: Decision,
    case: Case,
    keys: Sequence[str] = RATES,
    *,
    intervals: bool = False,
    held_out: bool = False,
    once: bool = False,
    progress: Progress | None = None,
) -> RateRow:
    """Return the measures `keys` of `case` at the decision's threshold.

    It is instant, unless it is asked for `intervals` or for `held_out` figures. With `once`, no
    copy of the rows is kept to make the intervals at other thresholds quick.
    """
    if decision.problem:
        cells = {"threshold": Cell(math.nan, "none"), **dict.fromkeys(keys, _MISSING)}
        return RateRow(_with_limits(cells) if intervals else cells, caveats=(decision.problem,))
    row = _apparent(decision, case, keys)
    if intervals:
        row = _add_intervals(row, decision, case, once)
    if held_out and case == decision.tuning and not decision.by_hand:
        row = _add_held_out(row, decision, keys, progress)
    return row


def _apparent(decision: Decision, case: Case, keys: Sequence[str]) -> RateRow:
    """Return the row as counted on the case's own rows, without intervals."""
    evaluation = decision.on(case)
    threshold = evaluation.point.threshold
    aside = ""
    if decision.by_hand:
        aside = "by hand" if decision.origin.tuning is None else "given"
    # In a frame the threshold stays a number, so a grade's name gets a column of its own.
    grade = {"grade": decision.threshold_words} if decision.grades else {}
    cells = {"threshold": Cell(threshold, decision.threshold_words, aside, more=grade)}
    cells |= {key: MEASURES[key].cell(evaluation) for key in keys}
    caveats = [decision.caveat(case), decision.overlap_note(case)]
    if not decision.by_hand:
        caveats.append(decision.rule.confidence_note)
    moved = threshold != decision.threshold and not math.isnan(decision.threshold)
    if moved and decision.has_cohorts:
        caveats.append(_MOVED)
    if "profit" in keys:
        caveats += profit_notes(case, evaluation.point)
    return RateRow(cells, caveats=tuple(filter(None, caveats)))


def _with_limits(cells: Mapping[str, Cell]) -> dict[str, Cell]:
    """Return the cells with empty limits where they can have any, so that all rows are alike."""
    return {
        key: replace(cell, more=_NO_LIMITS) if MEASURES[key].has_rate_interval else cell
        for key, cell in cells.items()
    }


def _add_intervals(row: RateRow, decision: Decision, case: Case, once: bool) -> RateRow:
    cells = _with_limits(row.cells)
    keys = [key for key in cells if MEASURES[key].has_rate_interval]
    if not keys:
        return row
    evaluation = decision.on(case)
    try:
        rates = decision.rate_intervals(case)
        intervals = {key: getattr(rates, key) for key in keys if hasattr(rates, key)}
        if "flagged" in keys:
            intervals["flagged"] = flagged_interval(case, evaluation.point, LEVEL, once=once)
        if "profit" in keys and evaluation.point.profit is not None:
            intervals["profit"] = profit_interval(
                case, evaluation.point, LEVEL, chosen_here=decision.had_say(case)
            )
    except NoInterval as reason:
        return replace(row, cells=cells, caveats=(*row.caveats, str(reason)))
    methods = []
    for key, interval in intervals.items():
        if interval is not None and not math.isnan(interval.low):
            cells[key] = _interval_cell(key, interval, evaluation)
            whose = "of the profit: " if key == "profit" else ""
            methods.append(whose + interval.method)
    return replace(row, cells=cells, interval_method="; ".join(dict.fromkeys(methods)))


def _interval_cell(key: str, interval: Interval, evaluation: Evaluation) -> Cell:
    cell = MEASURES[key].with_interval(interval, evaluation)
    # The row's caveats say once what each interval would repeat.
    return replace(with_dash(cell), notes=())


def _add_held_out(
    row: RateRow, decision: Decision, keys: Sequence[str], progress: Progress | None
) -> RateRow:
    try:
        outcome = decision.held_out(progress)
    except (UnreachableLimit, UndefinedCurve) as reason:
        return replace(row, caveats=(*row.caveats, f"No held-out figures. {reason}"))
    return replace(row, held_out=held_out_cells(decision.rule, outcome, keys))


def held_out_cells(rule: Rule, outcome: Confusion, keys: Sequence[str]) -> dict[str, Cell]:
    """Return the cells of those of `keys` that counts alone determine."""
    cells = {}
    for key in keys:
        if getattr(outcome, key, None) is not None:
            value = outcome.f_beta(rule.beta) if key == "f_beta" else getattr(outcome, key)
            cells[key] = Cell(value, MEASURES[key].under(rule, value))
    return cells
