"""The table of results that is taken away, as a frame or a file."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rocwidgets.core.calibration.net_benefit import avoided_of, risk_of
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.inference import sampling
from rocwidgets.inference.case import CELLS, Case
from rocwidgets.inference.decisions.decision import BY_HAND, Decision
from rocwidgets.inference.decisions.rate_rows import RATES, rate_row
from rocwidgets.inference.measures import MEASURES, OF_LLRS, OF_PROBABILITIES, RATIOS, Evaluation
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.folds import left_out_note, why_no_average
from rocwidgets.sources.kinds import LLR, PROBABILITY
from rocwidgets.text.formatting import listing
from rocwidgets.text.table import Cell, Table

# Two columns have papers' names, and not their keys in `MEASURES`.
_COLUMN_OF = {"tpr": "sensitivity", "precision": "ppv"}
_HELD_OUT = "held_out_"

_OF_CURVES = ("auc", "eer", "average_precision")
_OF_RISKS = (*OF_PROBABILITIES, "discrimination", "uncertainty")
_OF_POINTS = (
    *(*RATES, "fpr", *RATIOS, *CELLS),
    *("expected_cost", "dcf", "flagged", "youden", "f1", "mcc", "hter"),
)
_HELD_OUT_RATES = tuple(_HELD_OUT + key for key in RATES)
_AT_A_THRESHOLD = (*_OF_POINTS, "fnr", "accuracy", "f_beta", "net_benefit")
_NEED_A_THRESHOLD = ("threshold", *_AT_A_THRESHOLD, *_HELD_OUT_RATES)
_CHOICES = (*_OF_CURVES, *_NEED_A_THRESHOLD, *_OF_RISKS, *OF_LLRS)

# pandas shows a wide frame's first and last ten columns, so those are what papers quote.
_FIRST_COLUMNS = (
    *("cohort", "classifier", "target", "auc", "auc_low", "auc_high", "threshold"),
    *("sensitivity", "specificity", "ppv", "npv", "positives", "negatives", "prevalence"),
)
_HELD_OUT_COLUMNS = tuple(_HELD_OUT + _COLUMN_OF.get(key, key) for key in RATES)
_LAST_COLUMNS = ("chose_threshold", "notes", "description")


def _column_of(key: str) -> str:
    prefix = _HELD_OUT if key.startswith(_HELD_OUT) else ""
    key = key.removeprefix(prefix)
    return prefix + _COLUMN_OF.get(key, key)


def check_measures(measures: Iterable[str] | None, *, decided: bool) -> tuple[str, ...] | None:
    """Return the keys of the `measures` that a user named, or None for the usual ones."""
    if measures is None:
        return None
    known = {_column_of(key): key for key in _CHOICES}
    single = isinstance(measures, str) or not isinstance(measures, Iterable)
    keys = []
    for name in [measures] if single else measures:
        if not isinstance(name, str) or _column_of(name) not in known:
            raise ValueError(f"There is no measure {name!r}: choose from {listing(known, 99)}.")
        key = known[_column_of(name)]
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
    """Which columns the table has.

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
        keys = self._usual_keys(decision, case) if self.measures is None else self.measures
        if self.decided:
            _add_rates(row, decision, case, keys)
        evaluation = Evaluation(case, LowestCost(decision.rule.costs), self.partial)
        for key in keys:
            if key not in _NEED_A_THRESHOLD:
                self._add_measure(row, key, evaluation)
        if self.measures is None:
            self._add_the_rest(row, decision, case)
        elif decision.rule.costs.prior is not None:
            row.add(prior=decision.rule.costs.prior)
        return row

    def frame(self, rows: Sequence[SummaryRow]) -> Any:
        """Return the rows as a pandas frame, with what papers quote first."""
        for row in rows:
            row.add(notes=" ".join(dict.fromkeys(row.notes)))
        frame = Table({}, {number: row.cells for number, row in enumerate(rows)}).to_frame()
        first: Sequence[str] = _FIRST_COLUMNS
        last: Sequence[str] = (*_HELD_OUT_COLUMNS, *_LAST_COLUMNS)
        if self.measures is not None:
            first = ["cohort", "classifier", "target", "threshold"]
            for column in map(_column_of, self.measures):
                first += [column, f"{column}_low", f"{column}_high"]
            last = _LAST_COLUMNS
        middle = [column for column in frame if column not in (*first, *last)]
        return frame[[name for name in dict.fromkeys([*first, *middle, *last]) if name in frame]]

    def _usual_keys(self, decision: Decision, case: Case) -> tuple[str, ...]:
        kind = kind_in_use(case, self.likelihood_ratios)
        keys = [*_OF_CURVES]
        if self.partial:
            keys.append("partial_auc")
        keys += {PROBABILITY: _OF_RISKS, LLR: OF_LLRS}.get(kind, ())
        if self.decided:
            keys += [*_OF_POINTS, *_HELD_OUT_RATES]
            if decision.rule.beta != 1:
                keys.append("f_beta")
            if kind == PROBABILITY:
                keys.append("net_benefit")
        return tuple(keys)

    def _add_measure(self, row: SummaryRow, key: str, evaluation: Evaluation) -> None:
        if key in _OF_RISKS and kind_in_use(evaluation.case, self.likelihood_ratios) != PROBABILITY:
            row.add(**{key: math.nan})
            row.notes.append("Calibration is not measured, as the scores are not probabilities.")
            return
        try:
            row.cells[key] = MEASURES[key].cell(evaluation)
        except NoRows as reason:
            row.add(**{key: math.nan})
            row.notes.append(f"Calibration is not measured. {reason}")
        row.notes += row.cells[key].notes

    def _add_the_rest(self, row: SummaryRow, decision: Decision, case: Case) -> None:
        """Add what no one names as a measure: the folds, and the settings."""
        source = case.source
        curve = case.curve
        if decision.has_cohorts:
            row.add(prevalence=curve.prevalence)
        if source.binned:
            row.add(auc_error=curve.auc_error)
        if source.outline.folds:
            reason = why_no_average(source, case.target)
            mean, sd = (math.nan, math.nan) if reason else case.folds.auc
            row.add(fold_auc_mean=mean, fold_auc_sd=sd)
            if note := reason or left_out_note(source, case.target):
                row.notes.append(note)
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


def _add_rule(row: SummaryRow, decision: Decision) -> None:
    rule = decision.rule
    row.add(rule=BY_HAND if decision.by_hand else rule.key, limit=None)
    row.add(fp_cost=rule.costs.fp_cost, fn_cost=rule.costs.fn_cost)
    if not decision.by_hand:
        row.add(**{option: getattr(rule, option) for option in rule.options})


def _add_rates(row: SummaryRow, decision: Decision, case: Case, keys: Sequence[str]) -> None:
    held_out = [key.removeprefix(_HELD_OUT) for key in keys if key in _HELD_OUT_RATES]
    apparent = [key for key in keys if key in _AT_A_THRESHOLD]
    rates = rate_row(decision, case, apparent, intervals=True, once=True)
    row.cells |= {_column_of(key): cell for key, cell in rates.cells.items()}
    row.add(chose_threshold=decision.had_say(case))
    row.notes += rates.caveats
    if not held_out or decision.by_hand:
        return
    row.add(**{_column_of(_HELD_OUT + key): math.nan for key in held_out})
    if case == decision.tuning:
        rates = rate_row(decision, case, held_out, held_out=True)
        row.cells |= {_column_of(_HELD_OUT + key): cell for key, cell in rates.held_out.items()}
        row.notes += rates.caveats
    elif decision.tuning not in decision.cases.values():
        # All cohorts chose together, and they have no row.
        rates = rate_row(decision, decision.tuning, held_out, held_out=True)
        figures = [f"{_column_of(key)} {cell.text}" for key, cell in rates.held_out.items()]
        if figures:
            row.notes.append(f"Held out, in all cohorts together: {', '.join(figures)}.")
