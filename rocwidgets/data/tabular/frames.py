"""Read `Results` out of a data frame."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import narwhals as nw

from rocwidgets.core.arrays import Ints
from rocwidgets.data.checks import as_folds, as_labels, checked_rows
from rocwidgets.data.columns import as_categories, as_numbers
from rocwidgets.data.lazy.opening import binned_source
from rocwidgets.data.naming import Naming, place_among
from rocwidgets.data.rows import Unpaired
from rocwidgets.data.scores import Response, describe
from rocwidgets.data.source import RowSource
from rocwidgets.data.tabular.arguments import (
    classifiers_of,
    column_names,
    only_scored_class,
    shared_columns,
)
from rocwidgets.data.tabular.class_columns import ScoreColumns
from rocwidgets.data.tabular.pairing import UNPROVEN_ORDER, paired_rows
from rocwidgets.data.tabular.roles import FRAME_CALL, choose_roles, find_column
from rocwidgets.data.tabular.table import Identifiers, Table, describe_column

if TYPE_CHECKING:
    from rocwidgets.data.results import Results


def from_frame(
    cls: type[Results],
    frame: Any,
    *,
    label: Any = None,
    scores: Any = None,
    fold: Any = None,
    weight: Any = None,
    model: Any = None,
    id: Any = None,
    counts: Any = None,
    clusters: Any = None,
    sample_weight: Any = None,
    folds: Any = None,
    pos_label: Hashable = None,
    classes: Sequence[Hashable] | None = None,
    direction: str | Mapping[str, str] = "higher",
    dropna: bool = False,
    max_auc_error: float = 1e-4,
) -> Results:
    """Take results from the columns of a pandas, Polars or Arrow table, or of a lazy frame.

    A lazy frame (DuckDB, Polars or Dask) is never loaded: its engine counts the rows in bins of
    scores. Every point is exact, and each curve's `auc_error` bounds the error of its area.

    A column that is not named is taken only where it is evident. Pass False to have none.

    Parameters
    ----------
    label
        The column of true labels.
    scores
        A column, or several: each is a classifier, except that "model:class" columns are one
        model's class probabilities. Or {name: column}, {name: {class: column}}, or
        {name: [columns in the order of `classes`]}.
    fold, weight, counts, clusters
        The columns for those options of `Results`. `folds` and `sample_weight` are other names
        for the first two.
    model
        In a long table, the column that names the classifier.
    id
        The column that names each case. It pairs the rows of a long table, and `rows` gives it.
    pos_label, classes, direction, dropna
        As for `Results`.
    max_auc_error
        For a lazy frame, the most that binning may change the AUC of any curve.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"ill": [0, 1, 0, 1], "svm": [0.1, 0.4, 0.5, 0.8]})
    >>> rw.Results.from_frame(frame, label="ill", scores="svm").curve().auc
    0.75
    """
    wrapped = nw.from_native(frame, pass_through=True)
    lazy = isinstance(wrapped, nw.LazyFrame)
    columns = wrapped.collect_schema().names() if lazy else Table.of(frame).columns
    stated = _stated_classifiers(scores, columns)
    given = {
        "label": label,
        "scores": [c for held in stated.values() for c in held.columns] or _as_list(scores),
        "fold": _either("fold", fold, "folds", folds),
        "weight": _either("weight", weight, "sample_weight", sample_weight),
        "model": model,
        "id": id,
        "counts": counts,
        "clusters": clusters,
    }
    options: dict[str, Any] = {"classes": classes, "direction": direction, "dropna": dropna}
    if lazy:
        return cls._of(
            binned_source(wrapped, given, stated, max_auc_error, pos_label=pos_label, **options)
        )
    table = Table.of(frame)
    if not len(table):
        raise ValueError(f"{table.name or 'The table'} has no rows.")
    given = {role: table.declared.get(role) if v is None else v for role, v in given.items()}
    call = f"rw.read({table.name!r}" if table.name else FRAME_CALL
    sample = table.sample()
    roles = choose_roles(sample, given, call)
    if roles.id is not None and roles.model is None and given["clusters"] is None:
        ids = nw.from_native(table[roles.id], series_only=True)
        # Rows of one case are not independent.
        roles = replace(roles, clusters=roles.id) if ids.n_unique() < len(ids) else roles

    sources = shared_columns(roles)
    shared = {argument: _extract(table, argument, column) for argument, column in sources.items()}
    labels = shared["y_true"].values
    classifiers = stated or classifiers_of(sample, roles.scores, labels)
    rows: Mapping[str, Ints | None] = {"": None}
    id_column, paired = roles.id, True
    if roles.model is not None:
        by_column = {sources[argument]: values for argument, values in shared.items()}
        rows, id_column, paired = paired_rows(table, roles, by_column)
    first = next(iter(rows.values()))

    responses, places, held_by, model_of = {}, {}, {}, {}
    for title, held in classifiers.items():
        values = {column: _score_column(table, column) for column in held.columns}
        for model_name, own in rows.items():
            name = model_name if model_name and len(classifiers) == 1 else f"{model_name} {title}"
            name = name.strip() if own is not None else title
            responses[name] = Response({c: _at(v, own) for c, v in values.items()}, held.classes)
            places[describe(name)] = place_among(table.place, own)
            held_by[name], model_of[name] = held, model_name
    names = column_names(sources, held_by)
    index = _index(table, id_column, first)
    checked = checked_rows(
        y_score=responses,
        **{argument: _at(values, first) for argument, values in shared.items()},
        pos_label=only_scored_class(classifiers, labels) if pos_label is None else pos_label,
        **options,
        naming=Naming(names, place_among(table.place, first), places, index),
    )
    if not paired:
        checked = checked.not_lined_up(Unpaired(model_of, UNPROVEN_ORDER))
    return cls._of(RowSource(checked))


def _either(name: str, value: Any, other_name: str, other: Any) -> Any:
    if value is not None and other is not None:
        raise TypeError(f"{name} and {other_name} mean the same. Pass only one.")
    return other if value is None else value


def _as_list(scores: Any) -> list[Any] | None:
    if scores is None:
        return None
    return [scores] if isinstance(scores, str | int) else list(dict.fromkeys(scores))


def _stated_classifiers(scores: Any, columns: Sequence[Any]) -> dict[str, ScoreColumns]:
    """The classifiers, where `scores` is a mapping that spells them out."""
    stated = {}
    for name, own in scores.items() if isinstance(scores, Mapping) else ():
        by_class = isinstance(own, Mapping)
        wanted = _as_list(own.values() if by_class else own) or [own]
        found = tuple(find_column(columns, column, "scores") for column in wanted)
        if by_class and len(found) < len(own):
            raise ValueError(f"scores gives two classes of {name!r} one column. Give each its own.")
        stated[str(name)] = ScoreColumns(found, tuple(own) if by_class else None)
    return stated


def _extract(table: Table, argument: str, column: Any) -> Any:
    coders: dict[str, Any] = {"y_true": as_labels, "folds": as_folds, "clusters": as_categories}
    if argument in coders:
        return table.categories(column, coders[argument])
    return as_numbers(table[column], describe_column(column), table.place)


def _score_column(table: Table, column: Any) -> Any:
    series = nw.from_native(table[column], series_only=True)
    if series.dtype.is_float():
        # Nothing can be wrong with it, and `Results` makes the copy: from Polars, the only one.
        return table[column] if series.implementation.is_polars() else series.to_numpy()
    return _extract(table, "y_score", column)


def _at(column: Any, rows: Ints | None) -> Any:
    return column if rows is None else column[rows]


def _index(table: Table, id_column: Any, rows: Ints | None) -> Any:
    """What `Results.rows` calls each row."""
    if id_column is not None:
        ids = nw.from_native(table[id_column], series_only=True)
        ids = ids if rows is None else ids[rows]
        return Identifiers([ids.to_native() if table.index is None else ids.to_native().copy()])
    if table.index is None:
        return rows
    return _at(table.index, rows).copy(deep=True)
