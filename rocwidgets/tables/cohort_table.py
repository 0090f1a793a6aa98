"""The table of one classifier's cohorts, all at the one threshold."""

from dataclasses import replace

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.curves import is_rough
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import auc_heading, described, remarks_on
from rocwidgets.text.formatting import percent, shortened, some
from rocwidgets.text.table import Cell, Table

_RATES = ("tpr", "fpr")


def cohort_table(analysis: Analysis) -> Table:
    """Each cohort's size, prevalence and AUC, and its rates at the threshold."""
    decision = analysis.decision()
    rows = {}
    for series in analysis.scene.series.values():
        size, known = sum(real_rows(series.case.source, analysis.target)), described(series)
        badge = "chosen here" if decision.singles_out(series.case) else ""
        name = replace(known["name"], badge=badge)
        share = series.curve.prevalence
        row = {
            "name": name,
            "rows": Cell(size, f"{size:,}"),
            "prevalence": Cell(share, percent(share)),
        }
        rows[series] = row | {"auc": known["auc"]}
        if not analysis.problem:
            rates = rate_row(decision, series.case, _RATES).cells
            rows[series] |= {key: rates[key] for key in _RATES}
    headings = {
        "name": Cell("name", "Cohort"),
        "rows": Cell("rows", "Rows"),
        "prevalence": Cell("prevalence", "Targets", hint="The target's share of the rows"),
        "auc": auc_heading(analysis),
        **{key: MEASURES[key].heading() for key in _RATES},
    }
    notes = remarks_on(analysis, {it: row for it, row in rows.items() if not is_rough(it)})
    if rough := [shortened(series.name) for series in rows if is_rough(series)]:
        notes.append(f"Too few to tell, with under {FEW_UNITS} rows of a class: {some(rough)}.")
    return Table(headings, rows, notes)


def audit_words(analysis: Analysis) -> tuple[list[str], list[str]]:
    """Whether the cohorts differ in AUC and at the threshold, and the notes on that."""
    if isinstance(found := jobs.COHORT_AUDIT.answer(analysis), Pending):
        return [], [analysis.problem or f"Comparing: {found}"]
    areas, _ = found["auc"]
    rates = [pair for measure, pair in found.items() if measure != "auc"]
    findings = areas.findings + [f"{gap.in_words} {test.in_words}" for test, gap in rates]
    basis = f"Rates are at {analysis.decision().threshold_words}. Pairs are Holm-corrected."
    scope = scope_note(analysis, across="cohorts", uses_prior=True)
    notes = [*scope, basis, *(said for test, _ in found.values() for said in test.notes)]
    return findings, list(dict.fromkeys(notes))
