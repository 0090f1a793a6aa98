"""The table of `Recalibration.summary`, which judges a fitted map on other rows."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from rocwidgets.core.curves.point import Costs
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.recalibration import FittedMap, Judgement
from rocwidgets.text.formatting import percent
from rocwidgets.text.table import Cell, Table

if TYPE_CHECKING:
    import pandas as pd


def recalibration_summary(
    fitted: FittedMap, cases: Mapping[Hashable, Case], costs: Costs, *, at_set_prior: bool
) -> pd.DataFrame:
    """Return a row for the case of each cohort. Results without cohorts are the one cohort None.

    `at_set_prior` says that the map was fitted for a prevalence that the user gave.
    """
    rows = {
        cohort: _row(fitted, cohort, case, costs, at_set_prior) for cohort, case in cases.items()
    }
    return Table({}, rows).to_frame()


def _row(
    fitted: FittedMap, cohort: Hashable, case: Case, costs: Costs, at_set_prior: bool
) -> dict[str, Cell]:
    row = {}
    if cohort is not None:
        row["cohort"] = Cell(cohort)
    row["classifier"] = Cell(case.classifier)
    row["target"] = Cell(case.target)

    # One cohort that fitted the map does not stop the others. Without cohorts, it is refused.
    if cohort is not None and fitted.has_seen(case):
        notes = ["These rows fitted the map, and so cannot judge it."]
    elif case.lacks:
        notes = [f"These rows have {case.lacks}."]
    else:
        measures = Judgement.of(fitted, case).at(costs)
        row |= measures
        notes = [note for cell in measures.values() for note in cell.notes]
        notes += fitted.map.notes
        if at_set_prior:
            notes.append(_note_on_prior(fitted.map.prior, case.curve.prevalence))

    row["fp_cost"] = Cell(costs.fp_cost)
    row["fn_cost"] = Cell(costs.fn_cost)
    row["prior"] = Cell(costs.prior_or(case.curve.prevalence))
    row["notes"] = Cell(" ".join(dict.fromkeys(notes)))
    return row


def _note_on_prior(prior: float, prevalence: float) -> str:
    return (
        f"The probabilities hold at a prior of {percent(prior)}, but their calibration is "
        f"measured where {percent(prevalence)} are targets. The DCFs and Cllr are not affected."
    )
