"""Line up the rows of a long table, in which a column names the model."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.follow_up import Times
from rocwidgets.inputs.arrays.locations import rows_text
from rocwidgets.inputs.arrays.scores import check_classifier_count
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import InputTable, describe_column
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.text.formatting import listing

UNPROVEN_ORDER = (
    "The rows could not be paired, as the table names no cases and its sorted labels cannot "
    "confirm their order. Pass id= with the column that names the case."
)


class Pairing(NamedTuple):
    """Each model's rows, case by case, and whether they are proven to be the same cases."""

    rows: Mapping[str, Ints | None]
    is_proven: bool = True


def pair_rows(table: InputTable, roles: Roles, shared: Mapping[str, Any]) -> Pairing:
    """Pair the rows by case. `shared` has the columns that must be alike for all models."""
    if roles.model is None:
        return Pairing({"": None})
    models = _without_gaps(table, roles.model, table.categories(roles.model, as_categories))
    check_classifier_count(len(models.values), describe_column(roles.model))
    positions = sorted(models.rows_of_each(), key=lambda rows: rows[0])
    names = [str(models.values[models.codes[rows[0]]]) for rows in positions]
    if len(names) == 1:
        return Pairing({names[0]: None})

    def question(other: int, difference: str) -> Question:
        return Question(
            f"The models {names[0]!r} and {names[other]!r} differ in {difference}.",
            Remedy("id", "to name the case, which each model must score once"),
            Remedy("where", "to keep one model", f"{{{roles.model!r}: ...}}"),
            Remedy("model", "if the rows are all of one classifier", "False"),
            column=roles.model,
            values=names,
        )

    sizes = list(map(len, positions))
    for other, size in enumerate(sizes):
        if size != sizes[0]:
            raise question(other, f"their numbers of rows ({sizes[0]:,} and {size:,})")
    # A row for each model, and a column for each case.
    rows = np.stack(positions)

    labels = shared["y_true"]
    # Cases may be numbered within each fold or cohort, or come again in a repeat.
    parts = [shared[argument] for argument in ("folds", "cohorts") if argument in shared]
    columns = {
        f"column {listing(roles.shared[argument])}": _as_numbers(cells)
        for argument, cells in shared.items()
    }
    cases = _case_of_each_row(table, roles)
    if cases is None:
        # Labels that agree row by row show that the order is the same, unless they are sorted.
        runs = 1 + int(np.count_nonzero(np.diff(labels.codes[rows[0]])))
        is_proven = runs > len(labels.values) * math.prod(len(part.values) for part in parts)
    else:
        keys = np.array([labels.codes, *(part.codes for part in parts), cases])
        rows = np.stack([of_model[np.lexsort(keys[:, of_model])] for of_model in rows])
        each_case_once = bool(np.diff(keys[1:, rows[0]]).any(axis=0).all())
        # No test depends on how the rows of one class are paired within a cluster.
        is_proven = each_case_once or roles.clusters is not None
        columns = {"the index" if roles.id is None else describe_column(roles.id): cases, **columns}

    for name, cells in columns.items():
        paired = np.nan_to_num(cells[rows], nan=-1)
        for other, case in np.argwhere(paired != paired[0]):
            places = map(table.place, rows[[0, other], case].tolist())
            raise question(other, f"{name}, as at {' and '.join(places)}")
    return Pairing(dict(zip(names, rows[:, rows[0].argsort()], strict=True)), is_proven)


def _as_numbers(cells: Categories | Times | Floats) -> Ints | Floats:
    if isinstance(cells, Categories):
        return cells.codes
    return cells.values if isinstance(cells, Times) else cells


def _without_gaps(table: InputTable, column: Any, values: Categories) -> Categories:
    if (missing := values.codes < 0).any():
        raise Question(
            f"Column {column!r} is missing in {rows_text(missing, place=table.place)}, so the rows "
            "cannot be paired between models. Fill it in, or drop those rows."
        )
    return values


def _case_of_each_row(table: InputTable, roles: Roles) -> Ints | None:
    if roles.id is not None:
        return _without_gaps(table, roles.id, table.identifiers(roles.id)).codes
    if table.index_repeats:
        return np.asarray(table.index.factorize(use_na_sentinel=False)[0])
    return None
