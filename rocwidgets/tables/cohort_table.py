"""The table of one classifier's cohorts, all at the one threshold."""

from dataclasses import replace

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.curves import is_rough
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import auc_heading, fixed_cells, notes_on_rows
from rocwidgets.text.formatting import percent, shortened, some
from rocwidgets.text.table import Cell, Table

_RATES = ("tpr", "fpr")


def cohort_table(scene: Scene) -> Table:
    """Return each cohort's size, prevalence and AUC, and its rates at the threshold."""
    rows = {series: _row(scene, series) for series in scene.series.values()}
    headings = {
        "name": Cell("name", "Cohort"),
        "rows": Cell("rows", "Rows"),
        "prevalence": Cell("prevalence", "Targets", hint="The target's share of the rows"),
        "auc": auc_heading(scene),
        **{key: MEASURES[key].heading() for key in _RATES},
    }
    large_enough = {series: row for series, row in rows.items() if not is_rough(series)}
    notes = notes_on_rows(scene, large_enough)
    too_small = [shortened(series.name) for series in rows if series not in large_enough]
    if too_small:
        notes.append(f"Too few to tell, with under {FEW_UNITS} rows of a class: {some(too_small)}.")
    return Table(headings, rows, notes)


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


def audit_words(scene: Scene, answers: Answers) -> tuple[list[str], list[str]]:
    """Return whether the cohorts differ in AUC and at the threshold, and the notes on that.

    It reads the answer of `jobs.COHORT_AUDIT`.
    """
    audit = answers[jobs.COHORT_AUDIT]
    if isinstance(audit, Pending):
        return [], [scene.problem or f"Comparing: {audit}"]
    findings = []
    notes = [
        *scope_note(scene, across="cohorts", uses_prior=True),
        f"Rates are at {scene.decision().threshold_words}. Pairs are Holm-corrected.",
    ]
    for key, (test, gap) in audit.items():
        if key == "auc":
            findings += test.findings
        else:
            findings.append(f"{gap.in_words} {test.in_words}")
        notes += test.notes
    return findings, list(dict.fromkeys(notes))
