"""The tables of calibration: of the scores as they are, and after a map from another cohort."""

from collections.abc import Hashable, Mapping, Sequence

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import MANY_PASSES, Answers, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, OF_LLRS, OF_PROBABILITIES, Evaluation
from rocwidgets.inference.probabilities.recalibration import FittedMap, Judgement
from rocwidgets.inference.probabilities.score_kinds import has_risks
from rocwidgets.plots.captions import costs_words
from rocwidgets.plots.risks import with_risks
from rocwidgets.sources.kinds import kind_of
from rocwidgets.sources.progress import Progress
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import fixed_cells, name_label
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.table import Cell, Table

# The screen has no room for all that `Recalibration.summary` gives.
_JUDGED = ("brier", "observed_to_expected", "calibration_slope", *OF_LLRS)


def _calibration_cells(
    cases: Sequence[Case], likelihood_ratios: bool, progress: Progress
) -> dict[Case, dict[str, Cell]]:
    return {
        case: {key: MEASURES[key].cell(Evaluation(case)) for key in OF_PROBABILITIES}
        for case, _ in in_steps(cases, progress)
        if has_risks(case, likelihood_ratios)
    }


def _fit_and_judge(
    cohort_cases: Sequence[tuple[Hashable, Case]],
    tune_on: Hashable,
    method: str,
    progress: Progress,
) -> tuple[FittedMap, dict[Hashable, Judgement]]:
    """Return the map that is fitted on one cohort, and how it does on each that can judge it."""
    cases = dict(cohort_cases)
    fitted = FittedMap.of(cases[tune_on], method, None)
    judges = [cohort for cohort, case in cases.items() if not (case.lacks or fitted.has_seen(case))]
    judgements = {
        cohort: Judgement.of(fitted, cases[cohort]) for cohort, _ in in_steps(judges, progress)
    }
    return fitted, judgements


def recalibrates(scene: Scene) -> bool:
    """Return whether there is a method of recalibration, and a cohort to fit its map on."""
    return scene.recalibration is not None and scene.tune_on is not None


CALIBRATIONS = Job(
    inputs=lambda scene: (scene.cases, scene.likelihood_ratios),
    work=_calibration_cells,
    passes=lambda scene: len(scene.cases),
)
RECALIBRATION = Job(
    inputs=lambda scene: (scene.cohort_cases, scene.tune_on, scene.recalibration),
    work=_fit_and_judge,
    passes=lambda scene: MANY_PASSES if recalibrates(scene) else None,
)


def _table(
    first: str, keys: Sequence[str], rows: Mapping[Hashable, Mapping[str, Cell]], *notes: str
) -> Table:
    """Return these measures after a column of names that is called `first`."""
    headings = {"name": Cell("name", first)} | {key: MEASURES[key].heading() for key in keys}
    notes_of_cells = (note for row in rows.values() for key in keys for note in row[key].notes)
    return Table(headings, rows, (*notes, *dict.fromkeys(notes_of_cells)))


def calibration_table(scene: Scene, answers: Answers) -> Table:
    """Return the calibration of each series on show that gives probabilities.

    It reads the answer of `CALIBRATIONS`.
    """
    cells = answers[CALIBRATIONS]
    if isinstance(cells, Pending):
        return Table({}, {}, [f"Calibration: {cells}"])
    rows: dict[Hashable, dict[str, Cell]] = {}
    kinds = []
    for series in with_risks(scene):
        rows[series] = {"name": fixed_cells(series)["name"], **cells[series.case]}
        kinds.append(str(kind_of(series.case.source, series.case.classifier)))
    basis = f"The scores are {' and '.join(dict.fromkeys(kinds))}. In brackets: 95% intervals."
    return _table(name_label(scene), OF_PROBABILITIES, rows, *scope_note(scene), basis)


def recalibration_table(scene: Scene, answers: Answers) -> Table:
    """Return how the active classifier does in other cohorts after a map from `tune_on`.

    It reads the answer of `RECALIBRATION`.
    """
    if not recalibrates(scene):
        advice = "Under “Chosen on”, pick the cohort that fits the map. The others judge it."
        return Table({}, {}, [advice])
    try:
        answer = answers[RECALIBRATION]
    except ValueError as reason:
        return Table({}, {}, [f"No recalibration: {reason}"])
    if isinstance(answer, Pending):
        return Table({}, {}, [f"Recalibrating: {answer}"])
    fitted, judgements = answer
    rows: dict[Hashable, dict[str, Cell]] = {
        cohort: {"name": Cell(cohort, cohort_name(cohort)), **judgement.at(scene.costs)}
        for cohort, judgement in judgements.items()
    }
    notes = [
        *scope_note(scene, across="cohorts"),
        f"{scene.active} after the map from {cohort_name(scene.tune_on)}, which cannot "
        f"judge it: {fitted.map}. DCF is at {costs_words(scene)}.",
        *fitted.map.notes,
    ]
    left_out = [cohort for cohort in scene.sources if cohort not in (*judgements, scene.tune_on)]
    if left_out:
        names = ", ".join(map(cohort_name, left_out))
        notes.append(f"Left out, as they lack a class or share rows with that cohort: {names}.")
    return _table("Recalibrated", _JUDGED, rows, *notes)
