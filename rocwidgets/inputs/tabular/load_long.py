"""Line up the rows of a long table, in which a column names the model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rocwidgets.core.arrays import Floats, Ints
from rocwidgets.core.formatting import listing, plural
from rocwidgets.inputs.columns import as_categories
from rocwidgets.inputs.locations import rows_text
from rocwidgets.inputs.scores import check_classifier_count
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import Table, describe_column
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import Cure, Question

_CURES = (
    Cure("id", "to name the case, which each model must score once"),
    Cure("model", "if the rows are all of one classifier", "False"),
)
UNPROVEN_ORDER = (
    "The rows could not be paired, as the table names no cases and its sorted labels cannot "
    "confirm their order. Pass id= with the column that names the case."
)


class Pairing(NamedTuple):
    """Each model's rows, case by case, and whether they are proven to be the same cases."""

    rows: Mapping[str, Ints | None]
    is_proven: bool


def pair_rows(table: Table, roles: Roles, shared: Mapping[str, Any]) -> Pairing:
    """Pair the rows by case. `shared` has the columns that must be alike for all models."""
    if roles.model is None:
        return Pairing({"": None}, is_proven=True)
    rows = _rows_by_model(table, roles.model)
    if len(rows) == 1:
        return Pairing(rows, is_proven=True)
    cases = _case_of_each_row(table, roles, shared, rows)
    if cases is not None:
        rows = _ordered_by_case(table, roles, rows, cases)
    _check_agreement(table, roles, shared, rows)
    return Pairing(rows, is_proven=cases is not None or _labels_prove_order(shared, rows))


def _rows_by_model(table: Table, column: Any) -> dict[str, Ints]:
    """Return the positions of each model's rows, with the models in the order that they come."""

    def as_models(cells: Any, name: str) -> Categories:
        return as_categories(cells, name, lambda count, _: check_classifier_count(count, name))

    models = table.categories(column, as_models)
    _refuse_gaps(table, column, models)
    rows = np.split(models.codes.argsort(kind="stable"), np.cumsum(models.sizes)[:-1])
    by_first_row = sorted(zip(models.values, rows, strict=True), key=lambda pair: pair[1][0])
    return {str(model): own for model, own in by_first_row}


def _refuse_gaps(table: Table, column: Any, values: Categories) -> None:
    if (missing := values.codes < 0).any():
        raise Question(
            f"Column {column!r} is missing in {rows_text(missing, place=table.place)}, so the rows "
            "cannot be paired between models. Fill it in, or drop those rows."
        )


def _case_of_each_row(
    table: Table, roles: Roles, shared: Mapping[str, Any], rows: Mapping[str, Ints]
) -> Ints | None:
    """Return a number that is the same for a case under every model, if anything names cases."""
    if roles.id is not None:
        identifiers = table.identifiers(roles.id)
        _refuse_gaps(table, roles.id, identifiers)
        cases = identifiers.codes
    elif table.index is not None and table.index.has_duplicates:
        cases = table.index.factorize(use_na_sentinel=False)[0]
    else:
        return None

    def are_ambiguous() -> bool:
        return bool(np.bincount(cases[next(iter(rows.values()))]).max() > 1)

    # Cases may be numbered within each fold or cohort, or come again in a repeat.
    for argument in ("folds", "cohorts"):
        if argument in shared and are_ambiguous():
            cases = _crossed(cases, shared[argument].codes + 1)
    if roles.clusters is not None and roles.id is not None and are_ambiguous():
        # No test depends on how the rows of one class are paired within a cluster.
        cases = _crossed(cases, shared["y_true"].codes + 1)
        cases = _crossed(cases, _occurrences(cases, rows))
    return cases


def _crossed(cases: Ints, parts: Ints) -> Ints:
    """Return a number for each combination of a case and a part."""
    pairs = cases.astype(np.int64) * (int(parts.max()) + 1) + parts
    return np.unique(pairs, return_inverse=True)[1]


def _occurrences(cases: Ints, rows: Mapping[str, Ints]) -> Ints:
    """Return 0 for the first row of each case under a model, 1 for the second, and so on."""
    occurrences = np.zeros(len(cases), dtype=np.int64)
    for own in rows.values():
        by_case = own[cases[own].argsort(kind="stable")]
        occurrences[by_case] = np.arange(len(own)) - np.searchsorted(cases[by_case], cases[by_case])
    return occurrences


def _ordered_by_case(
    table: Table, roles: Roles, rows: Mapping[str, Ints], cases: Ints
) -> dict[str, Ints]:
    going_by = "the index" if roles.id is None else describe_column(roles.id)
    order = cases[next(iter(rows.values()))]
    ordered = {}
    for model, own in rows.items():
        times = np.bincount(cases[own], minlength=int(cases.max()) + 1)
        for fault, is_faulty in {"repeats": times > 1, "lacks": times == 0}.items():
            if is_faulty.any():
                example = table.place(int((cases == is_faulty.argmax()).argmax()))
                raise Question(
                    f"Going by {going_by}, the model {model!r} {fault} "
                    f"{plural(int(is_faulty.sum()), 'case')}, such as the one at {example}. "
                    "Models are compared on the same cases.",
                    Cure("id", "if another column names the case"),
                    Cure("where", "to keep one model", f"{{{roles.model!r}: ...}}"),
                    column=roles.model,
                    values=list(rows),
                )
        row_of_case = np.empty(len(times), dtype=np.intp)
        row_of_case[cases[own]] = own
        ordered[model] = row_of_case[order]
    return ordered


def _check_agreement(
    table: Table, roles: Roles, shared: Mapping[str, Categories | Floats], rows: Mapping[str, Ints]
) -> None:
    (first_model, first), *others = rows.items()
    for model, own in others:
        if len(own) != len(first):
            raise Question(
                f"In column {roles.model!r}, {first_model!r} has {plural(len(first), 'row')} and "
                f"{model!r} has {len(own):,}.",
                *_CURES,
            )
        for argument, column in shared.items():
            cells = (
                column.codes if isinstance(column, Categories) else np.nan_to_num(column, nan=-1)
            )
            if (differs := cells[own] != cells[first]).any():
                example = int(differs.argmax())
                raise Question(
                    f"Column {listing(roles.shared[argument])} differs between {first_model!r} "
                    f"and {model!r} in {plural(int(differs.sum()), 'row')}, as at "
                    f"{table.place(int(first[example]))} and {table.place(int(own[example]))}.",
                    *_CURES,
                )


def _labels_prove_order(shared: Mapping[str, Any], rows: Mapping[str, Ints]) -> bool:
    """Labels that agree row by row show that the order is the same, unless they are sorted."""
    labels = shared["y_true"]
    runs = 1 + np.count_nonzero(np.diff(labels.codes[next(iter(rows.values()))]))
    parts = [len(shared[name].values) for name in ("folds", "cohorts") if name in shared]
    return bool(runs > len(labels.values) * np.prod(parts))
