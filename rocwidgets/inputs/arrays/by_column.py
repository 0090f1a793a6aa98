"""Check the column that names each row's cohort, and that separate results are comparable."""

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
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Outline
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
        if (first := seen.setdefault(cohort_name(key), key)) is not key:
            raise ValueError(
                f"The cohorts {first!r} and {key!r} are written alike. Give them one type if they "
                "are the same, or else other names."
            )


def _key(value: Hashable, whole_days: bool) -> Hashable:
    """Blank text is missing, and NumPy has made dates into times."""
    if isinstance(value, str):
        return value if value.strip() else None
    return value.date() if whole_days and isinstance(value, datetime) else value


def as_cohorts(column: Any, name: str = "by") -> Categories:
    """One column as cohorts: sorted, or in the order that its categories declare."""
    found = as_categories(column, name, partial(check_cohort_count, name=name))
    dtype = getattr(nw.from_native(column, series_only=True, pass_through=True), "dtype", None)
    whole_days = isinstance(dtype, nw.Date)
    found = found.renamed([_key(value, whole_days) for value in found.values])
    # Both pandas' categories and Polars' enums have this attribute.
    declared = getattr(getattr(column, "dtype", None), "categories", None)
    order: list[Hashable] = getattr(declared, "to_list", list)()
    if set(found.values) <= set(order):
        return found.arranged(sorted(found.values, key=order.index))
    return found


def combinations_of(columns: Sequence[Categories]) -> Categories:
    """Each combination of values that occurs, as a tuple. One missing part makes it missing."""
    if len(columns) == 1:
        return columns[0]
    keys: list[tuple[Hashable, ...]] = [()]
    codes = np.zeros(len(columns[0]), dtype=np.int32)
    for column in columns:
        width, known = len(column.values), (codes >= 0) & (column.codes >= 0)
        pairs = codes[known] * width + column.codes[known]
        occurs = np.bincount(pairs) > 0
        check_cohort_count(int(occurs.sum()), len(codes), "The combination of the by columns")
        keys = [(*keys[at // width], column.values[at % width]) for at in np.flatnonzero(occurs)]
        codes[known], codes[~known] = (occurs.cumsum() - 1)[pairs], -1
    return Categories(tuple(keys), codes.astype(code_type(len(keys))))


def _columns_in(values: Any) -> list[Any]:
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
    """`values`, which has an entry for each row that was passed in, for the rows that were kept."""
    if isinstance(values, str):
        raise TypeError(
            f"by needs a value for each row, such as frame[{values!r}]: results keep no other "
            f"columns. Or use rw.Cohorts.from_frame(frame, by={values!r})."
        )
    given = _columns_in(values)
    columns = [as_cohorts(column) for column in given]
    index = shared_index({f"by[{at}]": column for at, column in enumerate(given)})
    size, places, own = rows.passed or len(rows), rows.source, _pandas_index(rows)
    if index is not None and own is not None and not index.equals(own):
        if places is not None:
            # Values for just the rows that are here, as a cohort's own, are proven by their index.
            here, among_them = np.unique(places, return_inverse=True)
            if index.equals(own[here]):
                size, places, own = len(here), among_them, index
        if len(index) == size and not index.equals(own):
            raise ValueError(
                "by has another index than the rows that were passed in, so pairing them by "
                "position could mismatch rows. Align it with .reindex(), or pass .to_numpy() if "
                "the order is already right."
            )
    for column in columns:
        if len(column) != size:
            raise ValueError(
                f"by has {plural(len(column), 'value')}, but {size:,} rows were passed in. Give "
                "one for each of them, in the same order, also for rows that were left out."
            )
    column = combinations_of(columns)
    return column if places is None else column[places]


def _pandas_index(rows: Rows) -> Any:
    # The column that names the cases has kept the index of its frame.
    own = rows.index.columns[0] if isinstance(rows.index, Identifiers) else rows.index
    own = own.index if nw.dependencies.is_pandas_series(own) else own
    return own if nw.dependencies.is_pandas_index(own) else None


def without_missing(rows: Rows, column: Categories, dropna: bool) -> tuple[Rows, Categories]:
    """The rows that have a cohort, and `column` with only the cohorts that have rows."""
    column = column.arranged([*compress(column.values, column.sizes)])
    if column.codes.min() >= 0:
        return rows, column
    missing = column.codes < 0
    passed = missing if rows.source is None else np.bincount(rows.source, missing) > 0
    if missing.all():
        raise ValueError("by is missing in every row.")
    if not dropna:
        raise ValueError(
            f"by is missing in {rows_text(passed, rows.index)}. Give those rows a cohort of "
            "their own, or pass dropna=True to leave them out."
        )
    count = int(passed.sum())
    counted = {"dropped": rows.dropped + count, "missing": {**rows.missing, "by": count}}
    return replace(rows.where(~missing), **counted), column  # type: ignore[arg-type]


def check_comparable(outlines: Mapping[Hashable, Outline]) -> None:
    """Refuse cohorts in which one threshold would not mean one thing."""
    (a, first), *others = outlines.items()
    for b, other in others:
        facts = {
            "classifiers": (first.scores, other.scores, "Name them alike, as in {name: scores}."),
            "classes": (first.classes, other.classes, "Spell them alike, or list all in classes=."),
            "pos_label": ([first.pos_label], [other.pos_label], "Give both the same."),
        }
        for fact, (own, theirs, cure) in facts.items():
            if set(own) != set(theirs):
                raise ValueError(
                    f"The cohorts differ in their {fact}: {a!r} has {listing(own)}, and {b!r} "
                    f"has {listing(theirs)}. {cure}"
                )
    for name in first.scores:
        for fact, cure in {
            "lower": "direction=",
            "method": "kind of score",
            "from_logits": "kind=",
        }.items():
            found = {getattr(each.scores[name], fact): key for key, each in outlines.items()}
            if len(keys := [key for value, key in found.items() if value is not None]) > 1:
                raise ValueError(
                    f"The scores of {name!r} mean different things in {keys[0]!r} and "
                    f"{keys[1]!r}, so one threshold cannot serve both. Give both the same {cure}."
                )
    if not shared_targets(list(outlines.values())):
        raise ValueError("No class has scores in every cohort. Pass the same columns for each.")


def shared_targets(outlines: Sequence[Outline]) -> tuple[Hashable, ...]:
    """The targets for which every cohort has the same column of scores."""

    def alike(label: Hashable, name: str) -> bool:
        columns = [outline.scores[name].classes for outline in outlines]
        if all(label in own for own in columns):
            return True
        return len(set(columns)) == 1 and all(label in each.targets for each in outlines)

    some = {label for outline in outlines for label in outline.targets}
    labels, names = outlines[0].classes, outlines[0].scores
    return tuple(c for c in labels if c in some and all(alike(c, name) for name in names))
