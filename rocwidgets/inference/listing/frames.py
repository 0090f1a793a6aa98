"""Rows as a pandas frame on the user's index, with their truth, scores and details."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwidgets.inputs.tabular.table import Identifiers
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.details import entries_at, pandas_entries
from rocwidgets.sources.pooling import CohortIndex
from rocwidgets.sources.rows import Rows
from rocwidgets.support.arrays import Floats, Ints

if TYPE_CHECKING:
    import pandas

TRUTH = "truth"


def case_frame(
    rows: Rows,
    numbers: Ints,
    target: Hashable,
    scores: Mapping[str, Any],
    detail_names: Sequence[Hashable] | None = None,
) -> pandas.DataFrame:
    """Return these rows: the truth, then `scores`, what else was counted, and the details.

    `scores` has an entry for each of `numbers`. The user's columns keep their names, so a column
    of ours that has the same name gets an underscore at its end.
    """
    import pandas as pd

    positions = positions_of(rows, numbers)
    details = pd.DataFrame(index=pd.RangeIndex(len(numbers)))
    users_names: tuple[Hashable, ...] = ()
    if rows.details is not None:
        users_names = rows.details.columns
        details = rows.details.take(positions, detail_names)
    counted = _counted(rows, numbers, users_names)
    ours = [(TRUTH, _truth(rows, numbers, target)), *scores.items(), *counted]
    columns: dict[Hashable, Any] = {}
    for name, values in ours:
        columns[unused_name(name, {*users_names, *columns})] = values
    frame = pd.concat([pd.DataFrame(columns), details], axis="columns")
    return frame.set_axis(names_at(rows, positions))


def score_columns(
    rows: Rows, numbers: Ints, target: Hashable, classifiers: Iterable[str]
) -> dict[str, Any]:
    """Return the scores for `target` of those `classifiers` that are known to share these rows."""
    import pandas as pd

    first = next(iter(rows.scores))
    columns = {}
    for name in classifiers:
        if rows.unpaired and rows.unpaired.between(first, name):
            continue
        scores = rows.scores[name]
        columns[name] = scores.towards(target)[0][numbers]
        if scores.grades:
            codes = columns[name].astype(np.intp)
            columns[name] = pd.Categorical.from_codes(codes, scores.grades, ordered=True)
    return columns


def positions_of(rows: Rows, numbers: Ints) -> Ints:
    """Return where these rows stand in the user's data."""
    positions = numbers if rows.input_positions is None else rows.input_positions[numbers]
    return positions.astype(np.intp)


def names_at(rows: Rows, positions: Ints) -> pandas.Index:
    """Return the user's names of the rows at these positions, or else the positions."""
    import pandas as pd

    if rows.index is None:
        return pd.Index(positions)
    if isinstance(rows.index, pd.RangeIndex | pd.MultiIndex):
        return rows.index[positions]
    if isinstance(rows.index, pd.Index):
        names = pandas_entries(rows.index.array, positions)
        return pd.Index(names, dtype=rows.index.dtype, name=rows.index.name, tupleize_cols=False)
    if isinstance(rows.index, Identifiers) and len(rows.index.columns) == 1:
        [column] = rows.index.columns
        return pd.Index(entries_at(column, positions), name=getattr(column, "name", None) or None)
    # Pooled cohorts can name their rows only in ascending order.
    ascending, places = np.unique(positions, return_inverse=True)
    return pd.Index(rows.index[ascending])[places]


def unused_name(name: str, taken: Collection[Hashable]) -> str:
    """Return `name`, with as many underscores after it as keep it from the `taken` ones."""
    while name in taken:
        name += "_"
    return name


def _truth(rows: Rows, numbers: Ints, target: Hashable) -> Any:
    """Return each row's class, or else 1 where it has the label, or the event by the horizon."""
    if rows.members is None:
        return _values(rows.labels if rows.given_labels is None else rows.given_labels, numbers)
    return rows.members[numbers, rows.labels.values.index(target)].astype(np.int64)


def _counted(rows: Rows, numbers: Ints, details: Collection[Hashable]) -> list[tuple[str, Any]]:
    """Return the other columns that had a role, unless the index or the `details` have them."""
    roles = rows.provenance.roles
    shown = {*details, *roles.get("id", ())}
    columns: list[tuple[str, Any]] = []

    def add(name: str, role: str, column: Floats | Categories | None) -> None:
        if column is None or (roles.get(role) and shown.issuperset(roles[role])):
            return
        if not isinstance(column, Categories):
            columns.append((name, column[numbers]))
        elif len(column.values) > 1:
            columns.append((name, _values(column, numbers)))

    if rows.timeline is not None:
        add("time", "time", rows.timeline.times)
        add("status", "label", rows.timeline.status)
    add("value", "value", rows.value)
    add("count", "counts", rows.counts)
    add("weight", "weight", rows.sample_weight)
    if not isinstance(rows.index, CohortIndex):  # Pooling numbers the clusters anew.
        add("cluster", "clusters", rows.clusters)
    add("fold", "fold", rows.folds)
    add("cohort", "by", rows.cohorts)
    return columns


def _values(column: Categories, numbers: Ints) -> pandas.Series:
    """Return a column's values in these rows, without going through all its distinct ones."""
    import pandas as pd

    codes, places = np.unique(column.codes[numbers], return_inverse=True)
    values = [column.values[code] for code in codes.tolist()]
    # A bare object stands in for a missing identifier.
    known = [None if type(value) is object else value for value in values]
    return pd.Series(known).take(places).reset_index(drop=True)
