"""Step 3: take the rows of a table, by the roles of its columns alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.by_column import as_cohorts, combinations_of
from rocwidgets.inputs.arrays.checks import checked_rows
from rocwidgets.inputs.arrays.columns import as_categories, as_numbers
from rocwidgets.inputs.arrays.follow_up import as_times
from rocwidgets.inputs.arrays.labels import as_labels, positive_class
from rocwidgets.inputs.arrays.locations import Naming, place_among
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.arrays.score_values import as_scores
from rocwidgets.inputs.arrays.scores import Response, scores_argument, shared_grades
from rocwidgets.inputs.tabular.cells import within
from rocwidgets.inputs.tabular.details import table_details
from rocwidgets.inputs.tabular.folds import fold_column, repeated_splits
from rocwidgets.inputs.tabular.load_long import UNPROVEN_ORDER, pair_rows
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import Identifiers, InputTable, describe_column
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.sources.rows import Rows, Unpaired
from rocwidgets.support.arrays import Ints
from rocwidgets.text.formatting import listing


def load_rows(
    table: InputTable, roles: Roles, options: Mapping[str, Any], details: Any = None
) -> Rows:
    """Return the checked rows of `table`. The `options` are keywords of `Results`.

    `details` is as for `Results.from_frame`.
    """
    shared = _shared_columns(table, roles)
    pairing = pair_rows(table, roles, shared)
    first_rows = next(iter(pairing.rows.values()))
    shared = {argument: _select(column, first_rows) for argument, column in shared.items()}
    if roles.cases_are_repeated:
        cases = _select(table.identifiers(roles.id), first_rows)
        shared["folds"] = repeated_splits(shared["folds"], cases.codes)
    if roles.clusters is not None and "clusters" not in roles.named:
        shared["clusters"] = _alone_where_missing(shared["clusters"])

    responses = {}
    places = {}
    columns_of = {}
    model_of = {}
    for title, scores in roles.classifiers.items():
        for model, rows in pairing.rows.items():
            name = model if model and len(roles.classifiers) == 1 else f"{model} {title}".strip()
            values = {column: _scores(table, column, rows) for column in scores.columns}
            grades = shared_grades(table.series(column).to_native() for column in scores.columns)
            responses[name] = Response(values, scores.classes, grades=grades)
            places[scores_argument(name)] = place_among(table.place, rows)
            columns_of[name] = scores
            model_of[name] = model
    naming = Naming(
        roles.names_in_messages(columns_of), place_among(table.place, first_rows), places
    )
    checked = checked_rows(y_score=responses, **shared, **options, naming=naming)
    if not pairing.is_proven:
        checked = checked.marked_unpaired(Unpaired(model_of, UNPROVEN_ORDER))
    checked = replace(checked, details=table_details(table, roles, details, pairing.rows))
    return _placed(checked, table, first_rows, roles.id)


def _shared_columns(table: InputTable, roles: Roles) -> dict[str, Any]:
    """Return the columns that all classifiers share, as arguments of `checked_rows`."""

    def numbers(column: Any) -> Any:
        return as_numbers(table[column], describe_column(column), table.place)

    shared: dict[str, Any] = {}
    if roles.multilabel:
        import pandas as pd

        shared["y_true"] = pd.DataFrame({column: numbers(column) for column in roles.label})
    else:
        shared["y_true"] = table.categories(roles.label, as_labels)
    if roles.fold:
        shared["folds"] = fold_column(table, roles.fold)
    if roles.weight is not None:
        shared["sample_weight"] = numbers(roles.weight)
    if roles.counts is not None:
        shared["counts"] = numbers(roles.counts)
    if roles.time is not None:
        shared["time"] = as_times(table[roles.time], describe_column(roles.time), table.place)
    if roles.value is not None:
        shared["value"] = numbers(roles.value)
    if roles.clusters is not None and "clusters" in roles.named:
        shared["clusters"] = table.categories(roles.clusters, as_categories)
    elif roles.clusters is not None:
        shared["clusters"] = table.identifiers(roles.clusters)
    if roles.by:
        shared["cohorts"] = combinations_of([table.categories(n, as_cohorts) for n in roles.by])
    return shared


def _alone_where_missing(clusters: Categories) -> Categories:
    """Give each row without an identifier a cluster of its own: a suggestion must cost no rows."""
    missing = np.flatnonzero(clusters.codes < 0)
    codes = clusters.codes.astype(np.int64)
    codes[missing] = len(clusters.values) + np.arange(len(missing))
    # These names equal no other, not even one in another cohort.
    return Categories((*clusters.values, *(object() for _ in missing)), codes)


def _scores(table: InputTable, column: Any, rows: Ints | None) -> Any:
    series = _select(table.series(column), rows)
    if series.dtype.is_float():
        # Nothing can be wrong with it, and `Results` makes the copy: from Polars, the only one.
        return series.to_native() if series.implementation.is_polars() else series.to_numpy()
    return as_scores(series.to_native(), describe_column(column), place_among(table.place, rows))


def _select(column: Any, rows: Ints | None) -> Any:
    return column if rows is None else column[rows]


def _placed(checked: Rows, table: InputTable, first_rows: Ints | None, id_column: Any) -> Rows:
    """Give the rows their positions and names in the table that was passed in."""
    whole, kept = table.part_of or (table, None)
    positions = checked.input_positions
    for outer in (first_rows, kept):
        if outer is not None:
            positions = _select(outer, positions)
    index = None
    if id_column is not None:
        # A pandas column could be changed later.
        index = Identifiers([whole[id_column] if whole.index is None else whole[id_column].copy()])
    elif whole.index is not None:
        index = whole.index.copy(deep=True)
    return replace(checked, input_positions=positions, index=index, input_size=len(whole))


def with_confidences_converted(reading: Reading) -> Any:
    """Return the frame, with the target's probability in place of each confidence."""
    pairs = reading.roles.predicted.items()
    return reading.table.all_rows.with_columns(_of_target(reading, *pair) for pair in pairs)


def _of_target(reading: Reading, score: Any, predicted: Any) -> nw.Expr:
    table = reading.table
    labels = reading.counted_labels
    known = LabelNames(labels)
    # Hugging Face writes "LABEL_1" for the class 1.
    label_of = {
        cell: known.find(str(cell).removeprefix("LABEL_")) for (cell,) in table.tally(predicted)
    }
    ends = np.ravel(list(table.ranges(predicted, score).values()))
    scale = 100 if ends.max(initial=0) >= 50 else 1
    if len(labels) > 2 or None in label_of.values() or not within(ends, 0, scale + 1e-9):
        raise Question(
            f"Column {score!r} cannot be converted to the target's probability. That takes "
            f"probabilities of two classes, which {predicted!r} spells as the labels do "
            f"({listing(labels, 4)}). Export a probability for each class.",
            Remedy("predicted", "to take the scores as they are", "False"),
            column=score,
        )
    target = reading.positives or (positive_class(None, labels),)
    confidence = table.column(score).cast(nw.Float64)
    rest = (scale - confidence).round(15 if scale == 1 else 13)  # Or 1 - 0.56 would be under 0.44.
    probability: nw.Expr = nw.lit(None, nw.Float64)
    for cell, label in label_of.items():
        of_target = confidence if label in target else rest
        probability = (
            nw.when(table.column(predicted) == cell).then(of_target).otherwise(probability)
        )
    return (probability / scale).alias(score)
