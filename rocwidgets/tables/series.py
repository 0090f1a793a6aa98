"""Tables with a row for each series: the one on the first screen, legends, and more measures."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.class_jobs import MACRO_AUCS
from rocwidgets.analysis.class_series import MOST_IN_COLOR
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.jobs import Answers, answer_now
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series
from rocwidgets.core.rules.registry import UnreachableLimit
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.rate_rows import profit_keys, rate_row
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.plots.captions import costs_words, series_noun, series_prevalence_words
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.layers import Line
from rocwidgets.plots.pooled import curve_scene
from rocwidgets.plots.scope import partial_area_words
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.support.caching import cached
from rocwidgets.tables.class_averages import macro_column, macro_heading
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import area_text, percent, some
from rocwidgets.text.table import Cell, Table

_NAME = {"name": Cell("name", "Classifier")}
# The measures that have a mean and an SD over folds.
_OF_FOLDS = ("auc", "eer")


def name_cell(series: Series, *, has_curve: bool) -> Cell:
    """Return a series' name after a sample of its line. Without a curve, that room stays empty."""
    in_crowd = series.stands_for == "target" and len(series.names_in_set) > MOST_IN_COLOR
    # In a crowd of classes, only the worst few have a place of their own and a strong line.
    opacity = 0.35 if in_crowd and not series.place else 1
    line = Line([], [], color_of(series), 3, dash_of(series), opacity if has_curve else 0)
    return Cell(series.name, series.name, swatch=glyph(line, 26))


@cached(1)
def fixed_cells(series: Series) -> dict[str, Cell]:
    """Return the cells that no setting changes, which are a series' name, AUC and EER."""
    cells = {"name": name_cell(series, has_curve=not series.case.lacks)}
    if series.case.lacks:
        return cells | dict.fromkeys(_OF_FOLDS, Cell(math.nan, "–", series.case.lacks))
    for key in _OF_FOLDS:
        measure = MEASURES[key]
        if series.averaging.merged:
            cells[key] = measure.cell(Evaluation(series.case))
        else:
            mean, sd = getattr(series.case.folds, key)
            write = area_text if key == "auc" else percent
            spread = "" if math.isnan(sd) else f"± {write(sd)}"
            cells[key] = Cell(mean, write(mean), spread, more={"sd": sd})
    return cells


@cached(1)
def cells_at_threshold(
    series: Series, decision: Decision, keys: tuple[str, ...], badge: str, /
) -> dict[str, Cell]:
    """Return the series' whole row. The last of the measures `keys` carries the `badge`."""
    if decision.problem:
        reason = "not chosen" if decision.why_rows_cannot_choose else "out of reach"
        return fixed_cells(series) | {"threshold": Cell(math.nan, aside=reason)}
    cells = dict(rate_row(decision, series.case, keys).cells)
    if decision.on(series.case).point.in_words:
        # "flag nothing by hand" would widen the column, and so move the figures in mid-drag.
        cells["threshold"] = replace(cells["threshold"], aside="")
    if not decision.by_hand:
        cells[keys[-1]] = replace(cells[keys[-1]], badge=badge)
    return fixed_cells(series) | cells


def _measures_at_threshold(scene: Scene) -> tuple[str, ...]:
    """Return the keys of the columns after the threshold. The last is what the rule ranks by."""
    merit = scene.chosen_rule.merit
    # What a threshold does in another cohort is the point of comparing classifiers there.
    rates = () if scene.cohorts is None else ("tpr", "fpr")
    others = [key for key in (*rates, *profit_keys(scene.case)) if key != merit]
    return (*others, merit)


def classifier_table(scene: Scene, answers: Answers | None = None) -> Table:
    """Return every series' AUC, and each selected one's threshold and what that achieves.

    Among several classes it reads `answers` for that of `MACRO_AUCS`, and else waits for it.
    """
    keys = _measures_at_threshold(scene)
    verdict = scene.verdict
    # The verdict is of the rows that choose, so "here" would be false of any others.
    ranked_here = bool(verdict.badge) and scene.case == scene.tuning_case
    badges = dict.fromkeys(verdict.best, verdict.badge) if ranked_here else {}
    rows = {series: fixed_cells(series) for series in scene.series.values()}
    # Where a pooled curve is drawn for a classifier, its row has that curve's sample.
    drawn = curve_scene(scene).series
    for series in scene.series.values():
        if series.case.classifier not in scene.selected:
            continue
        decision = scene.decision(series.case.classifier)
        cells = cells_at_threshold(series, decision, keys, badges.get(series.name, ""))
        rows[series] = cells | {"name": fixed_cells(drawn.get(series.name, series))["name"]}
    headings = _NAME | {"auc": auc_heading(scene)}
    macro_aucs, macro_notes = macro_column(scene, answers or answer_now(scene, MACRO_AUCS))
    if macro_aucs:
        headings["macro_auc"] = macro_heading(scene)
        rows = {
            series: row | {"macro_auc": macro_aucs[series.name]} for series, row in rows.items()
        }
    elif scene.cohorts is None:
        headings["eer"] = MEASURES["eer"].heading()
    headings["threshold"] = MEASURES["threshold"].heading()
    for key in keys:
        # Beside other columns, the rates' whole names would not fit.
        is_crowded = len(keys) > (1 if key == "fpr" else 3)
        headings[key] = MEASURES[key].heading(short=is_crowded)
    return sorted_by_auc(scene, Table(headings, rows, [*notes_on_rows(scene, rows), *macro_notes]))


def sorted_by_auc(scene: Scene, table: Table) -> Table:
    """Return a table of series in the order of the first screen. Classes have the worst first."""
    lists_horizons = scene.across_classes and scene.has_horizons
    if not scene.sort_by_value or lists_horizons:
        return table
    return table.sorted_by("auc", highest_first=not scene.across_classes)


def auc_heading(scene: Scene) -> Cell:
    """Return the head of the column of AUCs, which says what stands beside each."""
    heading = MEASURES["auc"].heading()
    beside = "(95% interval)" if scene.averaging.merged else "of folds (± SD)"
    return replace(heading, text=f"{heading.text} {beside}")


def notes_on_rows(scene: Scene, rows: Mapping[Series, Mapping[str, Cell]]) -> list[str]:
    """Return the notes on the data and on the rows' AUCs."""
    notes = [(series.short_name(), row["auc"].notes) for series, row in rows.items()]
    return [*scene.results.notes, *notes_with_names(notes, len(scene.series))]


def notes_with_names(notes_of_rows: Iterable[tuple[str, Iterable[str]]], total: int) -> list[str]:
    """Return each note once, after the names of its rows unless all `total` rows have it."""
    names_of_note: dict[str, list[str]] = {}
    for name, notes in notes_of_rows:
        for note in dict.fromkeys(notes):
            names_of_note.setdefault(note, []).append(name)
    return [
        note if len(names) == total else f"{some(names)}: {note}"
        for note, names in names_of_note.items()
    ]


def name_label(scene: Scene) -> str:
    """Return the label of the column of the series' names."""
    return series_noun(scene).capitalize()


def legend_table(scene: Scene, drawn: Sequence[Series], keys: Sequence[str]) -> Table:
    """Return these measures of the series that are `drawn`, as they stand in the other tables."""
    rows = {series: _legend_row(scene, series, keys) for series in drawn}
    headings = _NAME | {key: MEASURES[key].heading(short=True) for key in keys}
    notes = []
    for key in keys:
        if not scene.averaging.merged:
            basis = "mean ± SD of the folds" if key in _OF_FOLDS else "of the merged rows"
            notes.append(f"{headings[key].text}: {basis}")
        elif key in ("auc", "gini"):
            notes.append("in brackets: 95% interval")
        if MEASURES[key].follows_prior:
            basis = series_prevalence_words(scene)
            if key == "min_dcf":
                basis = costs_words(scene, basis)
            notes.append(f"{headings[key].text} at {basis}")
    return Table(headings, rows, notes if rows else ())


def _legend_row(scene: Scene, series: Series, keys: Sequence[str]) -> dict[str, Cell]:
    fixed = fixed_cells(series)
    evaluation = Evaluation(series.case, scene.rule_of(series.case.target))
    row = {key: fixed.get(key) or MEASURES[key].cell(evaluation) for key in ("name", *keys)}
    if series.among_cohorts and scene.decision().singles_out(series.case):
        row["name"] = Cell(series.name, f"{series.name} (chose the threshold)")
    return row


def _table_of_cases(scene: Scene, cells: Mapping[Case, Mapping[str, Cell]], note: str) -> Table:
    """Return a row for each series that is shown, from the `cells` of its case."""
    rows = {
        series: {"name": fixed_cells(series)["name"], **cells[series.case]}
        for series in scene.shown
    }
    headings = {"name": Cell("name", name_label(scene))}
    notes_of_cells: list[str] = []
    for row in cells.values():
        for key, cell in row.items():
            headings[key] = MEASURES[key].heading()
            notes_of_cells += cell.notes
    if "partial_auc" in headings:
        headings["partial_auc"] = Cell("partial_auc", partial_area_words(scene.partial_area))
    scope = scope_note(scene, uses_prior=True)
    table = Table(headings, rows, (*scope, note, *dict.fromkeys(notes_of_cells)))
    first_measure = list(headings)[1:2]
    return table.sorted_by(*first_measure) if scene.sort_by_value and first_measure else table


def measure_table(scene: Scene, answers: Answers) -> Table:
    """Return the measures that the first screen has no room for.

    It reads the answer of `jobs.FURTHER_MEASURES`.
    """
    cells = answers[jobs.FURTHER_MEASURES]
    if isinstance(cells, Pending):
        return Table({}, {}, [f"Measuring: {cells}"])
    note = ""
    if reports_detection_costs(scene):
        note = f"DCF is at {costs_words(scene, series_prevalence_words(scene))}."
    return _table_of_cases(scene, cells, note)


def bootstrap_table(scene: Scene, answers: Answers) -> Table:
    """Return bootstrap intervals of the measures, and of the rule's threshold.

    It reads the answer of `jobs.BOOTSTRAP`.
    """
    try:
        cells = answers[jobs.BOOTSTRAP]
    except (NoInterval, UnreachableLimit) as reason:
        return Table({}, {}, [f"No bootstrap intervals: {reason}"])
    if isinstance(cells, Pending):
        return Table({}, {}, [f"Resampling: {cells}"])
    method = next((row["auc"].hint for row in cells.values()), "bootstrap")
    note = f"95% intervals by {method}. The threshold is the rule's own choice there."
    return _table_of_cases(scene, cells, note)
