"""The tables of calibration: of the scores as they are, and after a map from another cohort."""

from collections.abc import Hashable, Mapping, Sequence

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.jobs import MANY_PASSES, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, OF_LLRS, OF_PROBABILITIES, Evaluation
from rocwidgets.inference.probabilities.recalibration import FittedMap, Judgement
from rocwidgets.inference.probabilities.score_kinds import has_risks
from rocwidgets.plots.captions import costs_words
from rocwidgets.plots.risks import with_risks
from rocwidgets.sources.kinds import kind_of
from rocwidgets.sources.progress import Progress
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import described
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.table import Cell, Table

# The screen has no room for all that `Recalibration.summary` gives.
_JUDGED = ("brier", "observed_to_expected", "calibration_slope", *OF_LLRS)


def _measured(at: Snapshot, progress: Progress) -> dict[Case, dict[str, Cell]]:
    return {
        case: {key: MEASURES[key].cell(Evaluation(case)) for key in OF_PROBABILITIES}
        for case, _ in in_steps(at.cases, progress)
        if has_risks(case, at.likelihood_ratios)
    }


def _judged(at: Snapshot, progress: Progress) -> tuple[FittedMap, dict[Hashable, Judgement]]:
    cases = dict(at.cohort_cases)
    fitted = FittedMap.of(cases[at.tune_on], at.recalibration, None)
    others = [key for key, case in cases.items() if not (case.lacks or fitted.has_seen(case))]
    return fitted, {key: Judgement.of(fitted, cases[key]) for key, _ in in_steps(others, progress)}


def _recalibrates(analysis: Analysis) -> bool:
    return analysis.recalibration is not None and analysis.tune_on is not None


CALIBRATIONS = Job(("cases", "likelihood_ratios"), _measured, lambda it: len(it.cases))
RECALIBRATION = Job(
    ("cohort_cases", "tune_on", "recalibration"),
    _judged,
    lambda analysis: MANY_PASSES if _recalibrates(analysis) else None,
)


def _table(
    first: str, keys: Sequence[str], rows: Mapping[Hashable, Mapping[str, Cell]], *notes: str
) -> Table:
    headings = {"name": Cell("name", first)} | {key: MEASURES[key].heading() for key in keys}
    remarks = (note for row in rows.values() for key in keys for note in row[key].notes)
    return Table(headings, rows, (*notes, *dict.fromkeys(remarks)))


def calibration_table(analysis: Analysis) -> Table:
    """The calibration of each series on show that gives probabilities."""
    if isinstance(found := CALIBRATIONS.answer(analysis), Pending):
        return Table({}, {}, [f"Calibration: {found}"])
    series = with_risks(analysis)
    rows: dict[Hashable, dict[str, Cell]] = {
        it: {"name": described(it)["name"], **found[it.case]} for it in series
    }
    kinds = dict.fromkeys(str(kind_of(it.case.source, it.case.classifier)) for it in series)
    basis = f"The scores are {' and '.join(kinds)}. In brackets: 95% intervals."
    first = "Cohort" if analysis.across_cohorts else "Classifier"
    return _table(first, OF_PROBABILITIES, rows, *scope_note(analysis), basis)


def recalibration_table(analysis: Analysis) -> Table:
    """How a map from the cohort that chooses does in the others, for the active classifier."""
    if not _recalibrates(analysis):
        return Table(
            {}, {}, ["Under “Chosen on”, pick the cohort that fits the map. The others judge it."]
        )
    try:
        found = RECALIBRATION.answer(analysis)
    except ValueError as reason:
        return Table({}, {}, [f"No recalibration: {reason}"])
    if isinstance(found, Pending):
        return Table({}, {}, [f"Recalibrating: {found}"])
    fitted, judged = found
    rows: dict[Hashable, dict[str, Cell]] = {
        key: {"name": Cell(key, cohort_name(key)), **it.at(analysis.costs)}
        for key, it in judged.items()
    }
    notes = [
        *scope_note(analysis, across="cohorts"),
        f"{analysis.active} after the map from {cohort_name(analysis.tune_on)}, which cannot "
        f"judge it: {fitted.map}. DCF is at {costs_words(analysis)}.",
        *fitted.map.notes,
    ]
    if left_out := [key for key in analysis.sources if key not in (*judged, analysis.tune_on)]:
        names = ", ".join(map(cohort_name, left_out))
        notes.append(f"Left out, as they lack a class or share rows with that cohort: {names}.")
    return _table("Recalibrated", _JUDGED, rows, *notes)
