"""The table of results that `summary` returns and that is saved as a file."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rocwidgets.core.calibration.net_benefit import avoided_of, risk_of
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.core.rules.rule import why_no_profit
from rocwidgets.inference import sampling
from rocwidgets.inference.case import CELLS, Case
from rocwidgets.inference.decisions.decision import BY_HAND, Decision
from rocwidgets.inference.decisions.rate_rows import RATES, profit_keys, rate_row
from rocwidgets.inference.measures import (
    MEASURES,
    OF_LLRS,
    RATIOS,
    Evaluation,
    MeasureGroup,
    keys_in,
)
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.folds import left_out_note, why_no_average
from rocwidgets.sources.scores import LLR, PROBABILITY
from rocwidgets.text.formatting import listing
from rocwidgets.text.table import Cell, Table

if TYPE_CHECKING:
    import pandas

_HELD_OUT = "held_out_"
_USUAL_HELD_OUT = tuple(_HELD_OUT + key for key in RATES)
_HELD_OUT_RATES = (*_USUAL_HELD_OUT, _HELD_OUT + "profit")

# The measures that the table has unless the user names some.
_USUAL_OF_CURVES = ("auc", "eer", "average_precision")
_USUAL_AT_A_THRESHOLD = (
    *RATES,
    "fpr",
    *RATIOS,
    *CELLS,
    "expected_cost",
    "dcf",
    "flagged",
    "youden",
    "f1",
    "mcc",
    "hter",
)
_OF_PROBABILITIES = keys_in(MeasureGroup.CALIBRATION, MeasureGroup.BRIER_PARTS)

# The measures that the user can name, in the order in which an error lists them.
_NEED_A_THRESHOLD = (
    "threshold",
    *_USUAL_AT_A_THRESHOLD,
    *keys_in(MeasureGroup.THRESHOLD),
    *_HELD_OUT_RATES,
)
_CHOICES = (*keys_in(MeasureGroup.CURVE), *_NEED_A_THRESHOLD, *_OF_PROBABILITIES, *OF_LLRS)


def _column_of(key: str) -> str:
    """Return the column of a measure or of its held-out value. Any other name stays as it is."""
    if key in _HELD_OUT_RATES:
        return _HELD_OUT + _column_of(key.removeprefix(_HELD_OUT))
    return MEASURES[key].column if key in MEASURES else key


# pandas shows a wide frame's first and last ten columns, so those are what papers quote.
_NAME_COLUMNS = ("cohort", "classifier", "target")
_FIRST_COLUMNS = (
    *_NAME_COLUMNS,
    "auc",
    "auc_low",
    "auc_high",
    "threshold",
    "profit",
    *map(_column_of, RATES),
    "positives",
    "negatives",
    "censored",
    "prevalence",
)
_HELD_OUT_COLUMNS = tuple(map(_column_of, _HELD_OUT_RATES))
_LAST_COLUMNS = ("chose_threshold", "notes", "description")


def check_measures(measures: Iterable[str] | None, *, decided: bool) -> tuple[str, ...] | None:
    """Return the keys of the `measures` that a user named, or None for the usual ones.

    A measure may be named by its key or by its column. Unless the table is `decided`, that is,
    has thresholds, the measures that need one are refused.
    """
    if measures is None:
        return None
    key_of_column = {_column_of(key): key for key in _CHOICES}
    is_single_name = isinstance(measures, str) or not isinstance(measures, Iterable)
    names = [measures] if is_single_name else measures
    keys = []
    for name in names:
        if not isinstance(name, str) or _column_of(name) not in key_of_column:
            choices = listing(key_of_column, len(key_of_column))
            raise ValueError(f"There is no measure {name!r}: choose from {choices}.")
        key = key_of_column[_column_of(name)]
        if key in _NEED_A_THRESHOLD and not decided:
            raise ValueError(f"{name!r} needs a threshold: pass threshold=, or rule= to choose it.")
        keys.append(key)
    return tuple(dict.fromkeys(keys))


@dataclass
class SummaryRow:
    """The cells of one row by column, and the sentences of its `notes`."""

    cells: dict[str, Cell]
    notes: list[str]

    def add(self, **values: object) -> None:
        """Add columns of plain values."""
        self.cells |= {column: Cell(value) for column, value in values.items()}


@dataclass(frozen=True)
class Summary:
    """A choice of the table's columns, which makes its rows and its frame.

    Attributes
    ----------
    decided
        Whether it has the decisions' thresholds, and what they do.
    measures
        The keys from `check_measures`. Only these are computed; None stands for the usual ones.
    likelihood_ratios
        Whether all scores are read as log-likelihood ratios.
    partial
        The range of a partial AUC, if one is wanted.
    """

    decided: bool
    measures: tuple[str, ...] | None = None
    likelihood_ratios: bool = False
    partial: PartialArea = PartialArea()

    def row(self, decision: Decision, cohort: Hashable) -> SummaryRow:
        """Return the row of one decision in one of its cohorts."""
        case = decision.cases[cohort]
        row = SummaryRow({}, [])
        if decision.has_cohorts:
            row.add(cohort=cohort)
        positives, negatives = sampling.real_rows(case.source, case.target)
        row.add(classifier=case.classifier, target=case.target)
        row.add(positives=positives, negatives=negatives)
        if (follow_up := case.source.outline.follow_up) is not None:
            # These were observed, even where nothing can be estimated from them.
            outcomes = follow_up.outcomes[case.target]
            row.add(positives=outcomes.events, negatives=outcomes.competing + outcomes.followed)
            row.add(censored=outcomes.censored)
            row.notes += follow_up.caveats(case.target)
        keys = self._usual_keys(decision, case) if self.measures is None else self.measures
        if self.decided:
            _add_rates(row, decision, case, keys)
            _add_held_out_rates(row, decision, case, keys)
        evaluation = Evaluation(case, LowestCost(decision.rule.costs), self.partial)
        for key in keys:
            if key not in _NEED_A_THRESHOLD:
                self._add_measure(row, key, evaluation)
        if self.measures is None:
            self._add_folds_and_settings(row, decision, case)
        elif decision.rule.costs.prior is not None:
            row.add(prior=decision.rule.costs.prior)
        return row

    def frame(self, rows: Sequence[SummaryRow]) -> "pandas.DataFrame":
        """Return the rows as a pandas frame, with what papers quote first."""
        for row in rows:
            row.add(notes=" ".join(dict.fromkeys(row.notes)))
        table = Table({}, {number: row.cells for number, row in enumerate(rows)})
        frame: pandas.DataFrame = table.to_frame()
        if self.measures is None:
            first = list(_FIRST_COLUMNS)
            last = [*_HELD_OUT_COLUMNS, *_LAST_COLUMNS]
        else:
            first = [*_NAME_COLUMNS, "threshold"]
            for column in map(_column_of, self.measures):
                first += [column, f"{column}_low", f"{column}_high"]
            last = list(_LAST_COLUMNS)
        middle = [column for column in frame.columns if column not in (*first, *last)]
        order = dict.fromkeys([*first, *middle, *last])
        return frame[[column for column in order if column in frame]]

    def _usual_keys(self, decision: Decision, case: Case) -> tuple[str, ...]:
        kind = kind_in_use(case, self.likelihood_ratios)
        keys = list(_USUAL_OF_CURVES)
        if self.partial:
            keys.append("partial_auc")
        if kind == PROBABILITY:
            keys += _OF_PROBABILITIES
        elif kind == LLR:
            keys += OF_LLRS
        if self.decided:
            keys += [*_USUAL_AT_A_THRESHOLD, *_USUAL_HELD_OUT]
            if profit_keys(case):
                keys += ["profit", _HELD_OUT + "profit"]
            merit = decision.rule.merit
            if merit == "f_beta" and decision.rule.beta == 1:
                merit = "f1"
            if merit not in keys:
                keys.append(merit)
            if kind == PROBABILITY:
                keys.append("net_benefit")
        return tuple(keys)

    def _add_measure(self, row: SummaryRow, key: str, evaluation: Evaluation) -> None:
        """Add a measure that needs no threshold, or NaN and the reason why there is no value."""
        column = _column_of(key)
        kind = kind_in_use(evaluation.case, self.likelihood_ratios)
        if key in _OF_PROBABILITIES and kind != PROBABILITY:
            row.cells[column] = Cell(math.nan)
            row.notes.append("Calibration is not measured, as the scores are not probabilities.")
            return
        try:
            row.cells[column] = MEASURES[key].cell(evaluation)
        except NoRows as reason:
            row.cells[column] = Cell(math.nan)
            row.notes.append(f"Calibration is not measured. {reason}")
        row.notes += row.cells[column].notes

    def _add_folds_and_settings(self, row: SummaryRow, decision: Decision, case: Case) -> None:
        """Add the usual columns that cannot be named as measures."""
        curve = case.curve
        if decision.has_cohorts:
            row.add(prevalence=curve.prevalence)
        if case.source.binned:
            row.add(auc_error=curve.auc_error)
        if case.source.outline.folds:
            _add_fold_aucs(row, case)
        row.add(
            kind=kind_in_use(case, self.likelihood_ratios),
            prior=decision.rule.costs.prior_or(curve.prevalence),
            direction="lower" if curve.lower else "higher",
        )
        if self.decided:
            _add_rule(row, decision)
        if "net_benefit" in row.cells and (point := decision.point_on(case)):
            risk = risk_of(point.costs)
            avoided = float(avoided_of(point.tpr, point.fpr, risk, point.prior))
            row.add(risk=risk, interventions_avoided=avoided)


def _add_fold_aucs(row: SummaryRow, case: Case) -> None:
    if reason := why_no_average(case.source, case.target):
        row.add(fold_auc_mean=math.nan, fold_auc_sd=math.nan)
        row.notes.append(reason)
        return
    mean, sd = case.folds.auc
    row.add(fold_auc_mean=mean, fold_auc_sd=sd)
    if note := left_out_note(case.source, case.target):
        row.notes.append(note)


def _add_rule(row: SummaryRow, decision: Decision) -> None:
    rule = decision.rule
    row.add(rule=BY_HAND if decision.by_hand else rule.key, limit=None)
    row.add(fp_cost=rule.costs.fp_cost, fn_cost=rule.costs.fn_cost)
    if not decision.by_hand:
        row.add(**{option: getattr(rule, option) for option in rule.options})


def _add_rates(row: SummaryRow, decision: Decision, case: Case, keys: Sequence[str]) -> None:
    """Add the threshold, and those of `keys` that are counted at it on the case's own rows."""
    of_point = [key for key in keys_in(MeasureGroup.THRESHOLD) if key != "threshold"]
    wanted = [key for key in keys if key in of_point]
    rates = rate_row(decision, case, wanted, intervals=True, once=True)
    row.cells |= {_column_of(key): cell for key, cell in rates.cells.items()}
    row.add(chose_threshold=decision.had_say(case))
    row.notes += rates.caveats
    if "profit" in wanted and not profit_keys(case):
        row.notes.append(why_no_profit(case.target))


def _add_held_out_rates(
    row: SummaryRow, decision: Decision, case: Case, keys: Sequence[str]
) -> None:
    wanted = [key.removeprefix(_HELD_OUT) for key in keys if key in _HELD_OUT_RATES]
    if not wanted or decision.by_hand:
        return
    row.cells |= {_column_of(_HELD_OUT + key): Cell(math.nan) for key in wanted}
    if case == decision.tuning:
        rates = rate_row(decision, case, wanted, held_out=True)
        row.cells |= {_column_of(_HELD_OUT + key): cell for key, cell in rates.held_out.items()}
        row.notes += rates.caveats
    elif decision.tuning not in decision.cases.values():
        # All cohorts chose together, and the table has no row for them.
        rates = rate_row(decision, decision.tuning, wanted, held_out=True)
        figures = [f"{_column_of(key)} {cell.text}" for key, cell in rates.held_out.items()]
        if figures:
            row.notes.append(f"Held out, in all cohorts together: {', '.join(figures)}.")
