"""Check the columns that name each row's cohort, and that separate results are comparable."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import compress
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import as_categories, is_frame, shared_index
from rocwidgets.inputs.arrays.locations import rows_text
from rocwidgets.inputs.tabular.table import Identifiers
from rocwidgets.sources.categories import Categories, code_type
from rocwidgets.sources.cohort_rows import MAX_COHORTS
from rocwidgets.sources.follow_up import FollowUp
from rocwidgets.sources.outline import Outline
from rocwidgets.sources.rows import RowIndex, Rows
from rocwidgets.sources.scores import check_same_ranks
from rocwidgets.support.arrays import Ints
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import listing, plural


def check_cohort_count(cohorts: int, rows: int, name: str = "by") -> None:
    """Refuse a column with so many values that they cannot be cohorts."""
    if cohorts > MAX_COHORTS:
        raise ValueError(
            f"{name} has {cohorts:,} distinct values in {rows:,} rows, and the limit is "
            f"{MAX_COHORTS} cohorts. Is it an ID, or a measurement such as an age or a time? Cut "
            "a measurement into bands first. Patients or speakers are clusters, not cohorts."
        )


def check_cohort_names(keys: Iterable[Hashable]) -> None:
    """Refuse cohorts that a table or a legend could not tell apart, such as 1 and "1"."""
    seen: dict[str, Hashable] = {}
    for key in keys:
        first = seen.setdefault(cohort_name(key), key)
        if first is not key:
            raise ValueError(
                f"The cohorts {first!r} and {key!r} are written alike. Give them one type if they "
                "are the same, or else other names."
            )


def _key(value: Hashable, whole_days: bool) -> Hashable:
    """Return a cohort's key: None for blank text, and a date where NumPy made it a time."""
    if isinstance(value, str):
        return value if value.strip() else None
    return value.date() if whole_days and isinstance(value, datetime) else value


def as_cohorts(column: Any, name: str = "by") -> Categories:
    """Return one column as cohorts: sorted, or in the order that its categories declare."""
    cohorts = as_categories(column, name, partial(check_cohort_count, name=name))
    series = nw.from_native(column, series_only=True, pass_through=True)
    whole_days = isinstance(series, nw.Series) and series.dtype == nw.Date
    cohorts = cohorts.renamed([_key(value, whole_days) for value in cohorts.values])
    order = _declared_order(column)
    if set(cohorts.values) <= set(order):
        return cohorts.arranged(sorted(cohorts.values, key=order.index))
    return cohorts


def _declared_order(column: Any) -> list[Hashable]:
    """Return the categories of a pandas categorical or a Polars enum, and otherwise none."""
    dtype = getattr(column, "dtype", None)
    categories: Any = getattr(dtype, "categories", None)
    return categories.to_list() if hasattr(categories, "to_list") else []


def combinations_of(columns: Sequence[Categories]) -> Categories:
    """Return each row's values in these columns as a tuple, which is missing if any part is."""
    if len(columns) == 1:
        return columns[0]
    keys: list[tuple[Hashable, ...]] = [()]
    codes = np.zeros(len(columns[0]), dtype=np.int32)
    for column in columns:
        # Number each pair of a combination so far and a value of this column.
        width = len(column.values)
        known = (codes >= 0) & (column.codes >= 0)
        pairs = codes[known] * width + column.codes[known]
        occurs = np.bincount(pairs) > 0
        check_cohort_count(int(occurs.sum()), len(codes), "The combination of the by columns")
        keys = [
            (*keys[pair // width], column.values[pair % width]) for pair in np.flatnonzero(occurs)
        ]
        codes[known] = (occurs.cumsum() - 1)[pairs]
        codes[~known] = -1
    return Categories(tuple(keys), codes.astype(code_type(len(keys))))


def _columns_in(values: Any) -> list[Any]:
    """Return the columns of a frame, a matrix or a list of columns, or else the one column."""
    if nw.dependencies.is_pandas_dataframe(values):
        return [column for _, column in values.items()]
    if is_frame(values):
        return [column.to_native() for column in nw.from_native(values).iter_columns()]
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return list(values.T)
    if isinstance(values, list | tuple) and values:
        first = values[0]
        if hasattr(first, "__len__") and not isinstance(first, str | bytes | tuple):
            return list(values)
    return [values]


def column_names(values: Any) -> list[Hashable]:
    """Return the name of each column in `values`, or None for one that has no name."""
    return [getattr(column, "name", None) for column in _columns_in(values)]


def cohort_of_each_row(rows: Rows, values: Any) -> Categories:
    """Return the cohort of each of `rows`.

    `values` has an entry for each row that was passed in, also for those that were left out.
    """
    if isinstance(values, str):
        raise TypeError(
            f"by needs a value for each row, such as frame[{values!r}]: results keep no other "
            f"columns. Or use rw.Cohorts.from_frame(frame, by={values!r})."
        )
    given = _columns_in(values)
    columns = [as_cohorts(column) for column in given]
    by_index = shared_index({f"by[{number}]": column for number, column in enumerate(given)})
    size, positions = _alignment(rows, by_index)
    for column in columns:
        if len(column) != size:
            raise ValueError(
                f"by has {plural(len(column), 'value')}, but {size:,} rows were passed in. Give "
                "one for each of them, in the same order, also for rows that were left out."
            )
    column = combinations_of(columns)
    return column if positions is None else column[positions]


def _alignment(rows: Rows, by_index: RowIndex) -> tuple[int, Ints | None]:
    """Return how many values `by` must have, and which is each row's. None means in order."""
    size = rows.input_size or len(rows)
    row_index = _pandas_index(rows)
    if by_index is None or row_index is None or by_index.equals(row_index):
        return size, rows.input_positions
    if rows.input_positions is not None:
        # Values for just the rows that are here, such as one cohort's, are proven by their index.
        present, among_present = np.unique(rows.input_positions, return_inverse=True)
        if by_index.equals(row_index[present]):
            return len(present), among_present
    if len(by_index) == size:
        raise ValueError(
            "by has another index than the rows that were passed in, so pairing them by "
            "position could mismatch rows. Align it with .reindex(), or pass .to_numpy() if "
            "the order is already right."
        )
    return size, rows.input_positions


def _pandas_index(rows: Rows) -> RowIndex:
    """Return the pandas index of the rows that were passed in, or None if they had none."""
    index = rows.index
    if isinstance(index, Identifiers):
        # The column that names the cases has kept the index of its frame.
        index = index.columns[0]
    if nw.dependencies.is_pandas_series(index):
        index = index.index
    return index if nw.dependencies.is_pandas_index(index) else None


def without_missing(rows: Rows, column: Categories, dropna: bool) -> tuple[Rows, Categories]:
    """Return the rows that have a cohort, and `column` with only the cohorts that have rows."""
    column = column.arranged([*compress(column.values, column.sizes)])
    if column.codes.min() >= 0:
        return rows, column
    missing = column.codes < 0
    missing_in_input = (
        missing if rows.input_positions is None else np.bincount(rows.input_positions, missing) > 0
    )
    if missing.all():
        raise ValueError("by is missing in every row.")
    if not dropna:
        raise ValueError(
            f"by is missing in {rows_text(missing_in_input, rows.index)}. Give those rows a "
            "cohort of their own, or pass dropna=True to leave them out."
        )
    count = int(missing_in_input.sum())
    kept = replace(
        rows.where(~missing), dropped=rows.dropped + count, missing={**rows.missing, "by": count}
    )
    return kept, column


def check_comparable(outlines: Mapping[Hashable, Outline]) -> None:
    """Refuse cohorts in which one threshold would not mean one thing."""
    _check_same_follow_up(outlines)
    _check_same_names(outlines)
    for name in next(iter(outlines.values())).scores:
        scores = {key: outline.scores[name] for key, outline in outlines.items()}
        _check_same_meaning(name, "direction=", {key: scores[key].lower for key in scores})
        _check_same_meaning(name, "kind of score", {key: scores[key].method for key in scores})
        _check_same_meaning(name, "kind=", {key: scores[key].from_logits for key in scores})
        check_same_ranks(name, {repr(key): scores[key].grades for key in scores})
    if not shared_targets(list(outlines.values())):
        raise ValueError("No class has scores in every cohort. Pass the same columns for each.")


def _check_same_follow_up(outlines: Mapping[Hashable, Outline]) -> None:
    """Refuse cohorts that are not all judged at the same horizons, for the same event."""

    def arguments(follow_up: FollowUp | None) -> str:
        if follow_up is None:
            return "no follow-up times"
        horizons = ", ".join(map(follow_up.name, follow_up.horizons))
        return (
            f"horizon {horizons}, the event {listing(follow_up.events)} and the label "
            f"{follow_up.censored!r} for censored"
        )

    def meaning(follow_up: FollowUp | None) -> Hashable:
        if follow_up is None:
            return None
        return follow_up.horizons, follow_up.unit, frozenset(follow_up.events), follow_up.censored

    (first_key, first), *remaining = outlines.items()
    for key, other in remaining:
        if meaning(other.follow_up) != meaning(first.follow_up):
            raise ValueError(
                f"The cohorts differ in their follow-up: {first_key!r} has "
                f"{arguments(first.follow_up)}, and {key!r} has {arguments(other.follow_up)}. Open "
                "both with times in one unit, and the same horizon, pos_label and censored."
            )


def _check_same_names(outlines: Mapping[Hashable, Outline]) -> None:
    """Refuse cohorts that differ in their classifiers, their classes or their default target."""
    (first_key, first), *remaining = outlines.items()
    for key, other in remaining:
        facts = {
            "classifiers": (first.scores, other.scores, "Name them alike, as in {name: scores}."),
            "classes": (first.classes, other.classes, "Spell them alike, or list all in classes=."),
            "pos_label": ([first.pos_label], [other.pos_label], "Give both the same."),
        }
        for fact, (in_first, in_other, advice) in facts.items():
            if set(in_first) != set(in_other):
                raise ValueError(
                    f"The cohorts differ in their {fact}: {first_key!r} has {listing(in_first)}, "
                    f"and {key!r} has {listing(in_other)}. {advice}"
                )


def _check_same_meaning(name: str, setting: str, values: Mapping[Hashable, Hashable]) -> None:
    """Refuse cohorts whose `values` of a setting differ. None is not known, and fits any."""
    cohort_with = {value: key for key, value in values.items() if value is not None}
    if len(cohort_with) > 1:
        first, second, *_ = cohort_with.values()
        raise ValueError(
            f"The scores of {name!r} mean different things in {first!r} and {second!r}, so one "
            f"threshold cannot serve both. Give both the same {setting}."
        )


def shared_targets(outlines: Sequence[Outline]) -> tuple[Hashable, ...]:
    """Return the targets for which every cohort has the same column of scores."""

    def has_same_column(label: Hashable, name: str) -> bool:
        columns = [outline.scores[name].classes for outline in outlines]
        if all(label in classes for classes in columns):
            return True
        # It is the second of two classes, and every cohort reverses the same column for it.
        return len(set(columns)) == 1 and all(label in outline.targets for outline in outlines)

    targets = {label for outline in outlines for label in outline.targets}
    first = outlines[0]
    return tuple(
        label
        for label in first.classes
        if label in targets and all(has_same_column(label, name) for name in first.scores)
    )
