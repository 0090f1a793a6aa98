"""The table that papers print: each series' size, AUC, threshold and rates, with intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.scene import Series
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.rate_rows import RateRow, rate_row
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import real_rows
from rocwidgets.tables.outcome import is_weighted
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import percent, shortened, some
from rocwidgets.text.table import Cell, Table

RATES = {"tpr": "Sensitivity", "specificity": "Specificity", "precision": "PPV", "npv": "NPV"}
# The key of the column with each rate's held-out value.
HELD_OUT = {key: f"held_out_{key}" for key in RATES}
_MARK = "†"


@dataclass(frozen=True)
class _Line:
    """One row of the table: a case under a decision, with its rates."""

    name: str
    case: Case
    decision: Decision
    rates: RateRow

    @classmethod
    def of(cls, name: str, case: Case, decision: Decision) -> "_Line":
        rates = rate_row(decision, case, tuple(RATES), intervals=True, held_out=True)
        return cls(name, case, decision, rates)


def listed(analysis: Analysis) -> list[Series]:
    """Return the selected classifiers' series, with the cohorts that have no curve."""
    every = analysis.scene.series.values()
    return [series for series in every if series.case.classifier in analysis.selected]


def interval_table(analysis: Analysis) -> Table:
    """Return a row for each series, with notes that make it readable without the screen.

    A threshold that was chosen on all cohorts together is held out on all together, which then
    get a row of their own.
    """
    lines = []
    for series in listed(analysis):
        lines.append(_Line.of(series.name, series.case, analysis.decision(series.case.classifier)))
    for decision in dict.fromkeys([line.decision for line in lines]):
        pooled = decision.tuning not in decision.cases.values()
        if pooled and not decision.by_hand and not decision.problem:
            name = (
                "All cohorts" if analysis.across_cohorts else f"{decision.classifier} (all cohorts)"
            )
            lines.append(_Line.of(name, decision.tuning, decision))
    labels = {
        "name": "Cohort" if analysis.across_cohorts else "Classifier",
        "positives": "Positives",
        "negatives": "Negatives",
        "auc": "AUC",
        "threshold": "Threshold",
    }
    for key, label in RATES.items():
        labels[key] = label
        if any(line.rates.held_out for line in lines):
            labels[HELD_OUT[key]] = f"Held-out {label if label.isupper() else label.lower()}"
    headings = {key: Cell(key, label) for key, label in labels.items()}
    rows = {line.case: _cells(analysis, line) for line in lines}
    return Table(headings, rows, _notes(analysis, lines, rows))


def _cells(analysis: Analysis, line: _Line) -> dict[str, Cell]:
    case = line.case
    positives, negatives = real_rows(case.source, case.target)
    marked = analysis.across_cohorts and line.decision.singles_out(case)
    cells = {
        "name": Cell(line.name, line.name, _MARK if marked else ""),
        "positives": Cell(positives, f"{positives:,}"),
        "negatives": Cell(negatives, f"{negatives:,}"),
        "auc": MEASURES["auc"].cell(Evaluation(case)),
        **line.rates.cells,
    }
    if origin := cells["threshold"].aside:
        cells["threshold"] = replace(cells["threshold"], aside=f"({origin})")
    for key, column in HELD_OUT.items():
        cells[column] = line.rates.held_out.get(key, Cell(math.nan, "–"))
    return cells


def subject_notes(analysis: Analysis) -> list[str]:
    """Return whose figures a table with a row for each series holds."""
    notes = [f"The positive class is {analysis.target}."]
    if analysis.across_cohorts:
        notes.append(f"The classifier is {analysis.active}.")
    elif analysis.cohorts is not None:
        notes.append(f"The cohort is {cohort_name(analysis.cohort)}.")
    if any(map(is_weighted, analysis.cases)):
        notes.append("All figures but the numbers of rows are weighted.")
    if any(case.source.outline.folds for case in analysis.cases):
        notes.append("The folds are merged.")
    return notes


def counted_paragraphs(analysis: Analysis) -> tuple[str, ...]:
    """Return what was counted, with the results' notes, in the form that may be passed on."""
    description = analysis.results.description.with_target(analysis.target).for_sharing()
    paragraphs: tuple[str, ...] = description.paragraphs
    return paragraphs


def _notes(
    analysis: Analysis, lines: Sequence[_Line], rows: Mapping[Case, Mapping[str, Cell]]
) -> list[str]:
    notes = subject_notes(analysis)
    notes += _said_once(lines, [[_how_chosen(line.decision)] for line in lines])
    if any(row["name"].aside for row in rows.values()):
        notes.append(f"{_MARK} marks the rows that chose it.")
    notes += _said_once(lines, [_caveats(line, rows[line.case]) for line in lines])
    if analysis.prior is not None:
        notes.append(f"PPV and NPV are at a prior of {percent(analysis.prior)}.")
    areas = [row["auc"] for row in rows.values()]
    if methods := [cell.hint for cell in areas if not math.isnan(cell.more["low"])]:
        notes.append(f"95% intervals of the AUC: {'; '.join(dict.fromkeys(methods))}.")
    notes += _said_once(lines, [_interval_methods(line) for line in lines])
    notes += dict.fromkeys(line.decision.held_out_words for line in lines if line.rates.held_out)
    return notes


def _how_chosen(decision: Decision) -> str:
    if decision.by_hand or decision.has_cohorts:
        return decision.in_words
    # Each row's caveat goes on to say where it was chosen.
    return f"The threshold follows the rule {decision.rule_words}."


def _caveats(line: _Line, cells: Mapping[str, Cell]) -> list[str]:
    caveats = [*line.rates.caveats, *cells["auc"].notes]
    if line.case.curve.lower:
        caveats.append("Scores at or below the threshold are flagged.")
    if standing := line.decision.limit_standing():
        caveats.append(standing[0])
    return caveats


def _interval_methods(line: _Line) -> list[str]:
    method = line.rates.interval_method
    return [f"95% intervals of the rates: {method}."] if method else []


def _said_once(lines: Sequence[_Line], remarks: Sequence[Sequence[str]]) -> list[str]:
    """Return each line's remarks once, after whom they concern unless that is everybody."""
    concerned: dict[str, list[str]] = {}
    for line, own in zip(lines, remarks, strict=True):
        for remark in dict.fromkeys(own):
            concerned.setdefault(remark, []).append(shortened(line.name, 40))
    return [
        remark if len(names) == len(lines) else f"{some(names)}: {remark}"
        for remark, names in concerned.items()
    ]
