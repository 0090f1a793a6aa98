"""The table that papers print: each series' size, AUC, threshold and rates, with intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rocwidgets.analysis import Scene
from rocwidgets.analysis.class_jobs import AVERAGE_AUCS
from rocwidgets.analysis.jobs import answer_now
from rocwidgets.analysis.series import Series
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.rate_rows import RATES, RateRow, profit_keys, rate_row
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import real_rows
from rocwidgets.plots.captions import series_prevalence_words
from rocwidgets.sources.follow_up import ESTIMATES
from rocwidgets.tables.class_averages import averages_table, averages_words
from rocwidgets.tables.follow_up import follow_up_of, is_estimated
from rocwidgets.tables.outcome import is_weighted
from rocwidgets.tables.scope import banded_note
from rocwidgets.tables.series import name_label, notes_with_names
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import percent
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell, Table

# The key of the column with each rate's held-out value.
HELD_OUT = {key: f"held_out_{key}" for key in ("profit", *RATES)}
_MARK = "†"


@dataclass(frozen=True)
class _PaperRow:
    """One row of the table: a case under a decision, with its rates."""

    name: str
    case: Case
    decision: Decision
    rates: RateRow

    @classmethod
    def of(cls, name: str, case: Case, decision: Decision) -> "_PaperRow":
        keys = (*profit_keys(case), *RATES)
        rates = rate_row(decision, case, keys, intervals=True, held_out=True)
        return cls(name, case, decision, rates)


def listed_series(scene: Scene) -> list[Series]:
    """Return the selected classifiers' series, with the cohorts that have no curve.

    Of classes that are too many to draw, only those that are drawn are listed.
    """
    if scene.classes is not None and scene.classes.is_banded:
        return list(scene.shown)
    all_series = scene.series.values()
    return [series for series in all_series if series.case.classifier in scene.selected]


def interval_table(scene: Scene) -> Table:
    """Return a row for each series, with notes that make it readable without the screen.

    A threshold that was chosen on all cohorts together is held out on all together, which then
    get a row of their own.
    """
    rows = [
        _PaperRow.of(series.name, series.case, scene.decision_of(series))
        for series in listed_series(scene)
    ]
    for decision in dict.fromkeys([row.decision for row in rows]):
        chosen_on_all = decision.tuning not in decision.cases.values()
        if chosen_on_all and not decision.by_hand and not decision.problem:
            whose = decision.target if scene.across_classes else decision.classifier
            name = "All cohorts" if scene.across_cohorts else f"{whose} (all cohorts)"
            rows.append(_PaperRow.of(name, decision.tuning, decision))
    headings = _headings(scene, held_out=any(row.rates.held_out for row in rows))
    cells = {row.case: _cells(scene, row) for row in rows}
    return Table(headings, cells, _notes(scene, rows, cells))


def _headings(scene: Scene, *, held_out: bool) -> dict[str, Cell]:
    labels = {"name": name_label(scene), "positives": "Positives", "negatives": "Negatives"}
    if follow_up := follow_up_of(scene.case):
        labels["positives"] = "Events observed"
        labels["negatives"] = "Negatives" if follow_up.competing else "Event-free"
        labels["censored"] = "Censored"
    for key in ("auc", "threshold", *profit_keys(*scene.cases), *RATES):
        label = MEASURES[key].paper_label
        labels[key] = label
        if held_out and key in HELD_OUT:
            labels[HELD_OUT[key]] = f"Held-out {label if label.isupper() else label.lower()}"
    return {key: Cell(key, label) for key, label in labels.items()}


def _cells(scene: Scene, row: _PaperRow) -> dict[str, Cell]:
    case = row.case
    positives, negatives = real_rows(case.source, case.target)
    marked = scene.across_cohorts and row.decision.singles_out(case)
    cells = {
        "name": Cell(row.name, row.name, _MARK if marked else ""),
        "positives": Cell(positives, f"{positives:,}"),
        "negatives": Cell(negatives, f"{negatives:,}"),
    }
    if follow_up := follow_up_of(case):
        outcomes = follow_up.outcomes[case.target]
        observed = {
            "positives": outcomes.events,
            "negatives": outcomes.competing + outcomes.followed,
            "censored": outcomes.censored,
        }
        cells |= {key: Cell(count, f"{count:,}") for key, count in observed.items()}
    # Among several classes, only one has a profit.
    cells |= dict.fromkeys(profit_keys(*scene.cases), Cell(math.nan, "–"))
    cells |= {"auc": MEASURES["auc"].cell(Evaluation(case)), **row.rates.cells}
    if origin := cells["threshold"].aside:
        cells["threshold"] = replace(cells["threshold"], aside=f"({origin})")
    for key, column in HELD_OUT.items():
        if key in cells:
            cells[column] = row.rates.held_out.get(key, Cell(math.nan, "–"))
    return cells


def subject_notes(scene: Scene) -> list[str]:
    """Return whose figures a table with a row for each series holds."""
    notes = [_positive_class_words(scene)]
    notes += banded_note(scene)
    if not scene.across_classifiers:
        notes.append(f"The classifier is {scene.active}.")
    if scene.cohorts is not None and not scene.across_cohorts:
        notes.append(f"The cohort is {cohort_name(scene.cohort)}.")
    if any(map(is_estimated, scene.cases)):
        notes.append(ESTIMATES)
    if any(map(_has_sample_weight, scene.cases)):
        notes.append("All figures but the numbers of rows are weighted.")
    if any(case.source.outline.folds for case in scene.cases):
        notes.append("The folds are merged.")
    return notes


def _positive_class_words(scene: Scene) -> str:
    if scene.across_classes:
        if scene.has_horizons:
            return "The positive class is the event by each horizon."
        return f"Each {scene.target_noun} in turn is the positive class."
    article = "the " if scene.has_horizons else ""
    return f"The positive class is {article}{scene.source.outline.positive_name(scene.target)}."


def _has_sample_weight(case: Case) -> bool:
    """Return whether the user gave weights, beyond any that allow for censoring."""
    if follow_up_of(case):
        return case.source.all_targets.rows.sample_weight is not None
    return is_weighted(case)


def counted_paragraphs(scene: Scene) -> tuple[str, ...]:
    """Return what was counted, with the results' notes, in the form that may be passed on."""
    description = scene.results.description
    if not scene.across_classes:
        description = description.with_target(scene.target)
    return description.for_sharing().paragraphs


def _notes(
    scene: Scene, rows: Sequence[_PaperRow], cells: Mapping[Case, Mapping[str, Cell]]
) -> list[str]:
    notes = subject_notes(scene)
    averages = averages_table(scene, answer_now(scene, AVERAGE_AUCS))
    if averages.rows:
        notes += [averages_words(averages), *averages.notes]
    notes += _notes_once(rows, [[_how_chosen(row.decision)] for row in rows])
    if any(cells[row.case]["name"].aside for row in rows):
        notes.append(f"{_MARK} marks the rows that chose it.")
    notes += _notes_once(rows, [_caveats(row, cells[row.case]) for row in rows])
    ppv, npv = (MEASURES[key].paper_label for key in ("precision", "npv"))
    if scene.across_classes:
        notes.append(f"{ppv} and {npv} are at {series_prevalence_words(scene)}.")
    elif scene.prior is not None:
        notes.append(f"{ppv} and {npv} are at a prevalence of {percent(scene.prior)}.")
    areas = [cells[row.case]["auc"] for row in rows]
    if methods := [cell.hint for cell in areas if not math.isnan(cell.more["low"])]:
        notes.append(f"95% intervals of the AUC: {'; '.join(dict.fromkeys(methods))}.")
    notes += _notes_once(rows, [_interval_methods(row) for row in rows])
    notes += dict.fromkeys(row.decision.held_out_words for row in rows if row.rates.held_out)
    return notes


def _how_chosen(decision: Decision) -> str:
    if decision.by_hand or decision.has_cohorts:
        return decision.in_words
    # Each row's caveat goes on to say where it was chosen.
    return f"The threshold follows the rule {decision.rule_words}."


def _caveats(row: _PaperRow, cells: Mapping[str, Cell]) -> list[str]:
    caveats = [*row.rates.caveats, *cells["auc"].notes]
    follow_up = follow_up_of(row.case)
    if follow_up and (shortage := follow_up.shortage(row.case.target)):
        caveats.append(shortage)
    if row.case.curve.lower:
        caveats.append("Scores at or below the threshold are flagged.")
    if standing := row.decision.limit_standing():
        caveats.append(standing[0])
    return caveats


def _interval_methods(row: _PaperRow) -> list[str]:
    method = row.rates.interval_method
    return [f"95% intervals of the rates: {method}."] if method else []


def _notes_once(rows: Sequence[_PaperRow], notes: Sequence[Sequence[str]]) -> list[str]:
    """Return each row's notes once, after whom they concern unless that is everybody."""
    whole_names = [row.name for row in rows]
    names = [short_name(name, whole_names, 40) for name in whole_names]
    return notes_with_names(zip(names, notes, strict=True), len(rows))
