"""The tables of calibration: of the scores as they are, and before and after a recalibration."""

import math
from collections.abc import Hashable, Mapping, Sequence

from rocwidgets.analysis import Scene
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.jobs import Answers, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, OF_LLRS, OF_PROBABILITIES
from rocwidgets.inference.number_formats import UNDEFINED
from rocwidgets.inference.probabilities.recalibration import calibration_cells
from rocwidgets.inference.probabilities.score_kinds import has_risks
from rocwidgets.plots.captions import costs_words
from rocwidgets.plots.recalibration import BEFORE, JudgedMap, judged_map_or_reason, stage_name
from rocwidgets.plots.risks import with_risks
from rocwidgets.sources.kinds import kind_of
from rocwidgets.sources.progress import Progress
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import fixed_cells, name_label
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.short_names import short_cohort_name
from rocwidgets.text.table import Cell, Table

# A page has no room for all of `OF_PROBABILITIES` beside the detection costs.
_WITH_DETECTION_COSTS = ("brier", "observed_to_expected", "calibration_slope", *OF_LLRS)
_INTERVALS_NOTE = "In brackets: 95% intervals."


def _calibration_cells(
    cases: Sequence[Case], likelihood_ratios: bool, progress: Progress
) -> dict[Case, dict[str, Cell]]:
    return {
        case: calibration_cells(case)
        for case, _ in in_steps(cases, progress)
        if has_risks(case, likelihood_ratios)
    }


CALIBRATIONS = Job(
    inputs=lambda scene: (scene.cases, scene.likelihood_ratios),
    work=_calibration_cells,
    passes=lambda scene: len(scene.cases),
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
    basis = f"The scores are {' and '.join(dict.fromkeys(kinds))}. {_INTERVALS_NOTE}"
    return _table(name_label(scene), OF_PROBABILITIES, rows, *scope_note(scene), basis)


def recalibration_table(scene: Scene, answers: Answers) -> Table:
    """Return the active classifier before and after a map from `tune_on`, in the other cohorts.

    Its rows are keyed by (cohort, stage). It reads the answer of `RECALIBRATION`.
    """
    judged = judged_map_or_reason(scene, answers)
    if isinstance(judged, str):
        return Table({}, {}, [judged])
    keys = _WITH_DETECTION_COSTS if reports_detection_costs(scene) else OF_PROBABILITIES
    undefined = dict.fromkeys(keys, Cell(math.nan, UNDEFINED))
    rows: dict[Hashable, dict[str, Cell]] = {}
    for cohort, stages in judged.by_cohort.items():
        for stage, judgement in stages.items():
            if cells := judgement.at(scene.costs):
                name = Cell(cohort, stage_name(cohort, stage))
                rows[cohort, stage] = {"name": name} | undefined | cells
    return _table("Cohort", keys, rows, *_recalibration_notes(scene, judged))


def _recalibration_notes(scene: Scene, judged: JudgedMap) -> list[str]:
    score_map = judged.fitted.map
    notes = [
        *scope_note(scene, across="cohorts"),
        f"The {scene.recalibration} recalibration was fitted on {cohort_name(scene.tune_on)}, "
        f"which cannot judge it: {score_map}.",
        *score_map.notes,
        _INTERVALS_NOTE,
    ]
    if not all(stages[BEFORE].probabilities for stages in judged.by_cohort.values()):
        notes.append("Before it, the scores are not probabilities.")
    if reports_detection_costs(scene):
        notes.append(f"DCF is at {costs_words(scene)}.")
    left_out = [key for key in scene.sources if key not in (*judged.by_cohort, scene.tune_on)]
    if left_out:
        names = ", ".join(map(cohort_name, left_out))
        notes.append(f"Left out, as they lack a class or share rows with that cohort: {names}.")
    return notes


def side_by_side(scene: Scene, table: Table) -> list[Table]:
    """Split a `recalibration_table` into one for each cohort, with columns Before and After.

    The cohort on show comes first, as in the figures.
    """
    rows_by_cohort: dict[Hashable, dict[str, dict[str, Cell]]] = {}
    for (cohort, stage), row in table.rows.items():
        name = Cell(stage, stage.capitalize())
        rows_by_cohort.setdefault(cohort, {})[stage] = {**row, "name": name}
    tables = []
    for cohort in sorted(rows_by_cohort, key=lambda cohort: cohort != scene.cohort):
        turned = Table(table.headings, rows_by_cohort[cohort]).transposed()
        name = Cell(cohort, short_cohort_name(cohort, scene.sources), hint=cohort_name(cohort))
        tables.append(Table({**turned.headings, "name": name}, turned.rows))
    return tables
