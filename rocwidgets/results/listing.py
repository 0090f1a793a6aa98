"""Turns the points that users pass into lists of cases, and into what changes between two."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.uncertainty.intervals import check_level
from rocwidgets.inference.case import Case, check_cell
from rocwidgets.inference.changes import Changes, changes_between
from rocwidgets.inference.listing.cells import MatrixCell
from rocwidgets.results.arguments import check_point
from rocwidgets.results.deciding import HasCases, given_decision

if TYPE_CHECKING:
    import pandas as pd


def cases_at(results: HasCases, point: OperatingPoint, cell: str, order: str) -> pd.DataFrame:
    """Return the frame of `Results.cases`."""
    case = _case_of(results, "point", point)
    classifiers = dict.fromkeys([case.classifier, *results.classifiers])
    matrix_cell = MatrixCell(case, case.recount(point), check_cell(cell))
    return matrix_cell.whole_frame(order, list(classifiers))


def changes_at(
    results: HasCases, old: OperatingPoint, new: OperatingPoint, level: float, retraining: bool
) -> Changes:
    """Return the answer of `Results.changes`."""
    old_case = _case_of(results, "old", old)
    new_case = _case_of(results, "new", new)
    return changes_between(old_case, old, new_case, new, check_level(level), retraining)


def _case_of(results: HasCases, argument: str, point: object) -> Case:
    return given_decision(results, check_point(argument, point), None, None).cases[None]
