"""Read `Results` out of a data frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.core.arrays import Ints
from rocwidgets.inputs.checks import as_folds, checked_rows
from rocwidgets.inputs.cohorts import as_cohorts, combinations_of
from rocwidgets.inputs.columns import as_categories, as_numbers
from rocwidgets.inputs.labels import as_labels
from rocwidgets.inputs.lazy.opening import binned_source
from rocwidgets.inputs.locations import Naming, place_among
from rocwidgets.inputs.name_matching import words
from rocwidgets.inputs.score_values import as_scores
from rocwidgets.inputs.scores import Response, describe
from rocwidgets.inputs.tabular.arguments import column_names, only_scored_class, shared_columns
from rocwidgets.inputs.tabular.class_columns import ScoreColumns
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.guessing import Roles, find_column
from rocwidgets.inputs.tabular.pairing import UNPROVEN_ORDER, paired_rows
from rocwidgets.inputs.tabular.request import Request, as_list
from rocwidgets.inputs.tabular.table import Identifiers, Table, describe_column
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.rows import Rows, Unpaired
from rocwidgets.sources.source import RowSource, Source


def frame_source(frame: Any, max_auc_error: float, **arguments: Any) -> Source:
    """The rows of a table and the columns taken, for the `arguments` of `Results.from_frame`."""
    wrapped = nw.from_native(frame, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        request = Request.of(wrapped.collect_schema().names(), {}, **arguments)
        return binned_source(wrapped, request, max_auc_error)
    table = Table.of(frame)
    if not len(table):
        raise ValueError(f"{table.name or 'The table'} has no rows.")
    request = Request.of(table.columns, table.declared, **arguments)
    evidence = Evidence.of(table)
    if request.where:
        wanted = evidence.frame.select(wanted=request.wanted(evidence))["wanted"].to_numpy()
        if not wanted.any():
            raise ValueError(f"No row has all of {request.where!r}.")
        table = table.take(np.flatnonzero(wanted))
        evidence = Evidence.of(table)
    if request.options["multilabel"]:
        return _multilabel(table, evidence, request)
    if isinstance(request.given["label"], list | tuple):
        raise TypeError("label names one column. For several labels a row, pass multilabel=True.")
    roles = request.roles(evidence)
    converted = request.confidences(evidence, roles)
    if converted:
        turned = [each.of_target(evidence, request.pos_label) for each in converted]
        table = replace(table, frame=evidence.frame.with_columns(turned).to_native())
    rows = _rows(table, evidence, roles, request)
    return RowSource(replace(rows, provenance=request.taken(roles, converted, rows.provenance)))


def _rows(table: Table, evidence: Evidence, roles: Roles, request: Request) -> Rows:
    sources = shared_columns(roles)
    guessed = roles.clusters is not None and request.given["clusters"] is None
    shared = {
        argument: table.cases(column)
        if guessed and argument == "clusters"
        else _extract(table, argument, column)
        for argument, column in sources.items()
    }
    labels = shared["y_true"].values
    classifiers = request.classifiers(evidence, roles, labels)
    rows: Mapping[str, Ints | None] = {"": None}
    id_column, paired = roles.id, True
    if roles.model is not None:
        by_column = {sources[argument]: values for argument, values in shared.items()}
        rows, id_column, paired = paired_rows(table, roles, by_column)
    first = next(iter(rows.values()))
    if guessed:
        shared["clusters"] = _alone_where_missing(shared["clusters"])

    responses, places, held_by, model_of = {}, {}, {}, {}
    for title, held in classifiers.items():
        for model_name, own in rows.items():
            name = model_name if model_name and len(classifiers) == 1 else f"{model_name} {title}"
            name = name.strip() if own is not None else title
            values = {column: _scores(table, column, own) for column in held.columns}
            responses[name] = Response(values, held.classes)
            places[describe(name)] = place_among(table.place, own)
            held_by[name], model_of[name] = held, model_name
    names = column_names(sources, held_by)
    pos_label = request.pos_label
    checked = checked_rows(
        y_score=responses,
        **{argument: _at(values, first) for argument, values in shared.items()},
        pos_label=only_scored_class(classifiers, labels) if pos_label is None else pos_label,
        **request.options,
        naming=Naming(names, place_among(table.place, first), places),
    )
    if not paired:
        checked = checked.not_lined_up(Unpaired(model_of, UNPROVEN_ORDER))
    return _placed(checked, table, first, id_column)


def _multilabel(table: Table, evidence: Evidence, request: Request) -> Source:
    """`label` names a column for each label, and `scores` their scores in the same order."""
    import pandas as pd

    names = [find_column(table.columns, n, "label") for n in as_list(request.given["label"]) or ()]
    if len(names) < 2 or request.given["scores"] is None:
        raise TypeError("With multilabel=True, pass label=[columns] and scores=[their columns].")
    first = replace(request, given={**request.given, "label": names[0], "model": False})
    others = Table(evidence.frame.drop(names[1:]).to_native())
    roles = first.roles(Evidence.of(others))
    sources = shared_columns(replace(roles, label=None))
    shared = {argument: _extract(table, argument, column) for argument, column in sources.items()}
    truth = pd.DataFrame({name: _extract(table, "label", name) for name in names})
    classifiers = request.stated or {"score": _by_label(roles.scores, names)}
    responses = {
        name: Response(
            {column: _scores(table, column, None) for column in held.columns}, held.classes
        )
        for name, held in classifiers.items()
    }
    naming = Naming(column_names({**sources, "y_true": names}, classifiers), table.place)
    checked = checked_rows(
        truth, responses, **shared, pos_label=request.pos_label, **request.options, naming=naming
    )
    provenance = request.taken(replace(roles, label=names), (), checked.provenance)
    return RowSource(_placed(replace(checked, provenance=provenance), table, None, roles.id))


def _by_label(scores: tuple[Any, ...], labels: list[Any]) -> ScoreColumns:
    """The scores in the order of the labels, unless each is named after one, as "p_cat" is."""
    within = [[name for name in labels if {*words(name)} <= {*words(s)}] for s in scores]
    own = [max(found, key=lambda name: len(words(name))) for found in within if found]
    if len(scores) == len(own) == len(labels) == len(set(own)):
        scores = tuple(scores[own.index(name)] for name in labels)
    return ScoreColumns(scores)


def _placed(checked: Rows, table: Table, first: Ints | None, id_column: Any) -> Rows:
    """The rows with their positions and names in the table that was passed in."""
    whole, kept = table.part_of or (table, None)
    source = _among(kept, _among(first, checked.source))
    provenance = replace(checked.provenance, origin=whole.name or "a table", rows_read=len(whole))
    provenance = provenance.leaving_out(len(whole) - len(table), "that were filtered out")
    index = _index(whole, id_column)
    return replace(checked, source=source, index=index, passed=len(whole), provenance=provenance)


def _extract(table: Table, argument: str, column: Any) -> Any:
    coders: dict[str, Any] = {"y_true": as_labels, "folds": as_folds, "clusters": as_categories}
    if argument == "cohorts":
        return combinations_of([table.categories(name, as_cohorts) for name in column])
    if argument in coders:
        return table.categories(column, coders[argument])
    return as_numbers(table[column], describe_column(column), table.place)


def _alone_where_missing(clusters: Categories) -> Categories:
    """A guess must not cost rows, so one without an identifier is a case of its own."""
    missing = np.flatnonzero(clusters.codes < 0)
    if not len(missing):
        return clusters
    codes = clusters.codes.astype(np.int64)
    codes[missing] = len(clusters.values) + np.arange(len(missing))
    return Categories(tuple(range(len(clusters.values) + len(missing))), codes)


def _scores(table: Table, column: Any, rows: Ints | None) -> Any:
    series = nw.from_native(table[column], series_only=True)
    series = series if rows is None else series[rows]
    if series.dtype.is_float():
        # Nothing can be wrong with it, and `Results` makes the copy: from Polars, the only one.
        return series.to_native() if series.implementation.is_polars() else series.to_numpy()
    return as_scores(series.to_native(), describe_column(column), place_among(table.place, rows))


def _at(column: Any, rows: Ints | None) -> Any:
    return column if rows is None else column[rows]


def _among(positions: Ints | None, rows: Ints | None) -> Any:
    """Some of the `positions`. None stands for all."""
    return rows if positions is None else _at(positions, rows)


def _index(table: Table, id_column: Any) -> Any:
    """What `Results.rows` calls each row."""
    if id_column is not None:
        return Identifiers([table[id_column] if table.index is None else table[id_column].copy()])
    return None if table.index is None else table.index.copy(deep=True)
