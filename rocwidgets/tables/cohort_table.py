"""The table of one classifier's cohorts, all at the one threshold, and whether they differ."""

from collections.abc import Hashable
from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series
from rocwidgets.core.uncertainty.audit import listed_pairs
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.curves import is_rough
from rocwidgets.tables.comparisons import Section, pair_table
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import auc_heading, fixed_cells, notes_on_rows
from rocwidgets.text.formatting import percent, some
from rocwidgets.text.table import Cell, Table

_RATES = ("tpr", "fpr")
# Of a cohort in a table that has the whole width of the screen, and in its notes.
LONGEST_NAME = 36


def cohort_table(scene: Scene) -> Table:
    """Return each cohort's size, prevalence and AUC, and its rates at the threshold.

    The rows are sorted by AUC, if at all, which no drag of the threshold can change.
    """
    rows = {series: _row(scene, series) for series in scene.series.values()}
    headings = {
        "name": Cell("name", "Cohort", hint="A group of rows that is counted by itself"),
        "rows": Cell("rows", "Rows", hint="The number of rows in the cohort"),
        "prevalence": Cell(
            "prevalence", "Prevalence", hint="The share of the cohort that is of the target class"
        ),
        "auc": auc_heading(scene),
        **{key: MEASURES[key].heading() for key in _RATES},
    }
    large_enough = {series: row for series, row in rows.items() if not is_rough(series)}
    notes = notes_on_rows(scene, large_enough)
    too_small = [series for series in rows if series not in large_enough]
    if too_small:
        names = some([series.short_name(LONGEST_NAME) for series in too_small])
        notes.append(f"{names}: too few to tell, with under {FEW_UNITS} rows of a class.")
    table = Table(headings, rows, notes)
    return table.sorted_by("auc") if scene.sort_by_value else table


def _row(scene: Scene, series: Series) -> dict[str, Cell]:
    decision = scene.decision()
    fixed = fixed_cells(series)
    badge = "chosen here" if decision.singles_out(series.case) else ""
    size = sum(real_rows(series.case.source, scene.target))
    prevalence = series.curve.prevalence
    row = {
        "name": replace(fixed["name"], badge=badge),
        "rows": Cell(size, f"{size:,}"),
        "prevalence": Cell(prevalence, percent(prevalence)),
        "auc": fixed["auc"],
    }
    if not scene.problem:
        rates = rate_row(decision, series.case, _RATES).cells
        row |= {key: rates[key] for key in _RATES}
    return row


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
