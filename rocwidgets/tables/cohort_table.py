"""The table of one classifier's cohorts or classes, and whether the cohorts differ."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.class_series import ClassSet, class_auc_cells
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series
from rocwidgets.core.uncertainty.audit import listed_pairs
from rocwidgets.inference.decisions.rate_rows import profit_keys
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import FEW_UNITS
from rocwidgets.plots.curves import is_rough
from rocwidgets.plots.scope import Across
from rocwidgets.sources.follow_up import ESTIMATES
from rocwidgets.support.caching import cached
from rocwidgets.tables.comparisons import Section, pair_table
from rocwidgets.tables.follow_up import follow_up_of, is_estimated
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import (
    auc_heading,
    cells_at_threshold,
    name_cell,
    name_label,
    notes_on_rows,
    sorted_by_auc,
)
from rocwidgets.text.formatting import percent, plural, some
from rocwidgets.text.table import Cell, Table

_RATES = ("tpr", "fpr")
# Of a cohort in a table that has the whole width of the screen, and in its notes.
LONGEST_NAME = 36


def cohort_table(scene: Scene) -> Table:
    """Return each cohort's or class's size, prevalence and AUC, and its rates at its threshold.

    The rows are sorted by AUC, if at all, which no drag of the threshold can change. Classes that
    are too many to draw have no thresholds here, and their table is one object until it changes.
    """
    if scene.classes is None or not scene.classes.is_banded:
        rows = {series: _row(scene, series) for series in scene.series.values()}
        return _table(scene, rows, at_threshold=True)
    kept = _kept_tables(scene.classes)
    if scene.sort_by_value not in kept:
        kept[scene.sort_by_value] = _table(scene, _banded_rows(scene.classes), at_threshold=False)
    return kept[scene.sort_by_value]


@cached(1)
def _kept_tables(classes: ClassSet) -> dict[bool, Table]:
    """Return where `cohort_table` keeps the tables of many classes, sorted and not."""
    return {}


def _cohort_keys(scene: Scene) -> tuple[str, ...]:
    """Return the measures that each cohort has at the threshold."""
    return (*_RATES, *profit_keys(scene.case))


def cohort_scope_note(scene: Scene) -> list[str]:
    """Return the `scope_note` of `cohort_table`, which lists every class however many there are."""
    is_banded = scene.classes is not None and scene.classes.is_banded
    across: Across = "classes" if is_banded else "series"
    return scope_note(scene, across=across, uses_prior=not is_banded, follows_folds=True)


def _headings(scene: Scene, *, at_threshold: bool) -> dict[str, Cell]:
    if scene.across_cohorts:
        name = "A group of rows that is counted by itself"
        size = Cell("rows", "Rows", hint="The number of rows in the cohort")
        prevalence = "The share of the cohort that is of the target class"
    else:
        name = f"Each {scene.target_noun} has a curve and a threshold of its own"
        size = Cell("rows", "Positives", hint=f"The number of rows of the {scene.target_noun}")
        prevalence = "The share of the rows that are positive"
        if scene.has_horizons:
            size = Cell("rows", "Events", hint="The number of events observed by the horizon")
            prevalence = "The estimated share of the patients who have the event by the horizon"
    headings = {
        "name": Cell("name", name_label(scene), _order_words(scene), hint=name),
        "rows": size,
        "prevalence": Cell("prevalence", "Prevalence", hint=prevalence),
        "auc": auc_heading(scene),
    }
    if at_threshold:
        keys = ("threshold", *_RATES) if scene.across_classes else _cohort_keys(scene)
        headings |= {key: MEASURES[key].heading() for key in keys}
    return headings


def _order_words(scene: Scene) -> str:
    """Return how many classes there are and how they are sorted, as their list may scroll."""
    if not scene.across_classes or scene.has_horizons:
        return ""
    return (
        f"({len(scene.series):,}, worst first)"
        if scene.sort_by_value
        else f"({len(scene.series):,})"
    )


def _table(scene: Scene, rows: Mapping[Series, Mapping[str, Cell]], *, at_threshold: bool) -> Table:
    large_enough = {series: row for series, row in rows.items() if not is_rough(series)}
    notes = notes_on_rows(scene, large_enough)
    too_small = [series for series in rows if series not in large_enough]
    if too_small:
        names = some([series.short_name(LONGEST_NAME) for series in too_small])
        if scene.across_cohorts:
            notes.append(f"{names}: too few to tell, with under {FEW_UNITS} rows of a class.")
        else:
            whose = plural(len(too_small), scene.target_noun)
            notes.append(
                f"The AUC is rough for {whose} with fewer than {FEW_UNITS} positives or "
                f"negatives: {names}."
            )
    if any(map(is_estimated, (series.case for series in rows))):
        notes.append(ESTIMATES)
    return sorted_by_auc(scene, Table(_headings(scene, at_threshold=at_threshold), rows, notes))


def _row(scene: Scene, series: Series) -> dict[str, Cell]:
    decision = scene.decision_of(series)
    measures = _cohort_keys(scene) if series.among_cohorts else _RATES
    cells = cells_at_threshold(series, decision, measures, "")
    chosen_here = series.among_cohorts and decision.singles_out(series.case)
    row = {
        "name": replace(cells["name"], badge="chosen here" if chosen_here else ""),
        **_size_cells(series, series.curve.prevalence),
        "auc": cells["auc"],
    }
    keys = measures if series.among_cohorts else ("threshold", *_RATES)
    return row | {key: cells[key] for key in keys if key in cells}


def _banded_rows(classes: ClassSet) -> dict[Series, dict[str, Cell]]:
    """Return the rows of many classes, which sorts none of them by itself."""
    outline = classes.source.outline
    aucs = class_auc_cells(classes.source, classes.classifier)
    rows = {}
    for series in classes.values():
        auc = aucs[series.key]
        total = outline.total_weight(series.key)
        prevalence = outline.weight_of.get(series.key, 0) / total if total else math.nan
        name = name_cell(series, has_curve=not math.isnan(auc.value))
        rows[series] = {"name": name, **_size_cells(series, prevalence), "auc": auc}
    return rows


def _size_cells(series: Series, prevalence: float) -> dict[str, Cell]:
    """Return the rows of a cohort or the positives of a class, and the prevalence."""
    positives, negatives = series.real_rows
    size = positives + negatives if series.among_cohorts else positives
    follow_up = follow_up_of(series.case)
    if follow_up is not None and series.among_cohorts:
        size = follow_up.outcomes[series.case.target].patients  # The censored count too.
    return {"rows": Cell(size, f"{size:,}"), "prevalence": Cell(prevalence, percent(prevalence))}


def audit_findings(scene: Scene, answers: Answers) -> tuple[list[str], Table, list[str]]:
    """Return for a report one finding for each measure, the pairs that differ, and the notes.

    It reads the answer of `jobs.COHORT_AUDIT`.
    """
    audit = answers[jobs.COHORT_AUDIT]
    notes = _audit_notes(scene, answers)
    if isinstance(audit, Pending):
        return [], Table({}, {}), notes
    findings = []
    headings = {"measure": Cell("measure", "Pairs that differ in")}
    rows: dict[Hashable, dict[str, Cell]] = {}
    for key, (test, gap) in audit.items():
        pairs, remark = listed_pairs(test)
        gap_words = "" if key == "auc" else gap.in_words
        findings.append(" ".join(filter(None, [test.in_words, gap_words, remark])))
        if not pairs:
            continue
        table = pair_table(scene, pairs, whole_names=True)
        unit = " (% points)" if pairs[0].as_points else ""
        headings |= {**table.headings, "gap": Cell("gap", "Difference", "95% interval")}
        for place, (pair, row) in enumerate(table.rows.items()):
            title = test.measure + unit if place == 0 else ""
            rows[key, pair] = {"measure": Cell(key, title), **row}
    return findings, Table(headings, rows), notes


def audit_sections(scene: Scene, answers: Answers) -> tuple[list[Section], list[str]]:
    """Return `audit_findings` for the narrow panel, with all the overall tests first."""
    audit = answers[jobs.COHORT_AUDIT]
    notes = _audit_notes(scene, answers)
    if isinstance(audit, Pending):
        return [], notes
    tests = [test for test, _ in audit.values()]
    sections = [Section(sentences=[test.in_words for test in tests])]
    for test in tests:
        pairs, remark = listed_pairs(test)
        if pairs or remark:
            table = pair_table(scene, pairs) if pairs else None
            title = f"Pairs that differ in {test.measure}"
            sections.append(Section(title, table, [remark] if remark else []))
    gaps = [gap.in_words for key, (_, gap) in audit.items() if key != "auc"]
    return [*sections, Section("Gaps between any two cohorts", sentences=gaps)], notes


def _audit_notes(scene: Scene, answers: Answers) -> list[str]:
    audit = answers[jobs.COHORT_AUDIT]
    if isinstance(audit, Pending):
        return [scene.problem or f"Comparing: {audit}"]
    notes = [
        *scope_note(scene, across="cohorts", uses_prior=True),
        f"Rates are at the threshold {scene.decision().threshold_words}.",
        "The p-values of pairs are Holm-corrected; their intervals are not.",
    ]
    notes += [note for test, _ in audit.values() for note in test.notes]
    return list(dict.fromkeys(notes))
