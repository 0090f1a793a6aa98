"""Read JSON records, JSON columns and JSON Lines.

Python's own parser is used because it reads the NaN and Infinity that Python writes.
"""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.layout import Layout, RawTable
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars

# More than a bracket, since a CSV may start with a name such as "[CRP]".
_START = re.compile(rb"""(\xef\xbb\xbf)?\s*(//.*\n\s*)?(\[\s*[]{[]|\{\s*["}])""")
_NOT_SPACE = re.compile(r"\S")
# While it is parsed, an object takes the memory of about so many values.
_OBJECT_CELLS = 3

Columns = dict[str, list[Any]]


def is_json(content: Content) -> bool:
    """Return whether the text starts as a table in JSON does."""
    return _START.match(content.head()) is not None


def read_json(content: Content, decimal: str | None) -> RawTable:
    """Return the file's table. Only columns that JSON holds as floats or vectors are parsed."""
    pl = require("polars")
    data = content.head(-1)
    if content.uploaded:
        # Each value follows one of these signs, so the count is known before any is parsed.
        content.check_cells(data.count(b",") + data.count(b"[") + _OBJECT_CELLS * data.count(b"{"))
    try:
        documents = _documents(content.decode(data, "utf-8-sig"))
        columns = _columns(documents[0] if len(documents) == 1 else documents, content)
        columns = _unnested(columns, content)
        series = [_as_series(values) for values in columns.values()]
    except (json.JSONDecodeError, RecursionError, UnicodeError) as error:
        raise content.unreadable("JSON", error) from error
    frame = pl.DataFrame({f"column {number}": column for number, column in enumerate(series)})
    return RawTable(frame, Layout(list(columns), start=0), {decimal} if decimal else set())


def _documents(text: str) -> list[Any]:
    """Return the values that follow one another: one in JSON, and one a line in JSON Lines."""
    decoder = json.JSONDecoder()
    documents = []
    position = 0
    while start := _NOT_SPACE.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        documents.append(document)
    return documents


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {dict}


def _columns(document: Any, content: Content) -> Columns:
    """Return the table in a list of records, or in an object of columns."""
    if _is_records(document):
        return _from_records(document, content)
    if isinstance(document, dict):
        # Single values beside the table, such as a model's name, describe the whole of it.
        lists = {name: value for name, value in document.items() if isinstance(value, list)}
        tables = [name for name, value in lists.items() if _is_records(value)]
        if len(tables) > 1:
            raise ValueError(
                f"{content.name} holds several tables: {listing(tables, 5)}. Save one to a file."
            )
        if len(lists) == 1 and tables:
            return _from_records(lists[tables[0]], content)
        is_split_form_of_pandas = {"columns", "data"} <= set(lists)
        if len(lists) > 1 and not is_split_form_of_pandas:
            return _of_equal_length(lists, content)
        if set(map(type, document.values())) == {dict}:
            return _from_objects(document, content)
    raise ValueError(
        f'{content.name} is JSON, but neither records, as in [{{"label": 1, "score": 0.9}}, ...], '
        'nor columns, as in {"label": [1, ...], "score": [0.9, ...]}. Save it in one of these '
        "forms; in pandas, use to_json(orient='records')."
    )


def _from_records(records: list[dict[str, Any]], content: Content) -> Columns:
    names = list(dict.fromkeys(name for record in records for name in record))
    content.check_names(names)
    # Records need not share their keys, so the table may be far larger than the file.
    content.check_cells(len(names) * len(records))
    return {name: [record.get(name) for record in records] for name in names}


def _of_equal_length(columns: Columns, content: Content) -> Columns:
    shortest = min(columns, key=lambda name: len(columns[name]))
    longest = max(columns, key=lambda name: len(columns[name]))
    if len(columns[shortest]) != len(columns[longest]):
        raise ValueError(
            f"In {content.name}, {longest!r} has {len(columns[longest]):,} values and {shortest!r} "
            f"has {len(columns[shortest]):,}. Keep only lists with one value for each case."
        )
    return columns


def _from_objects(document: dict[str, dict[str, Any]], content: Content) -> Columns:
    """Return {column: {case: value}} or {case: {column: value}}, whichever has fewer columns."""
    cases = list(dict.fromkeys(case for column in document.values() for case in column))
    if len(cases) < len(document):
        return _from_records(list(document.values()), content)
    content.check_cells(len(cases) * len(document))
    return {name: [column.get(case) for case in cases] for name, column in document.items()}


def _unnested(columns: Columns, content: Content) -> Columns:
    """Return `columns` with the fields of each object as columns, such as "scores.svm"."""
    flat: Columns = {}
    for name, values in columns.items():
        parts = {name: values}
        if set(map(type, values)) - {type(None)} == {dict}:
            fields = _from_records([value or {} for value in values], content)
            parts = _unnested({f"{name}.{key}": part for key, part in fields.items()}, content)
        if twice := flat.keys() & parts.keys():
            raise ValueError(
                f"{content.name} has more than one column called {listing(twice)}. Rename one."
            )
        flat |= parts
        content.check_cells(len(flat) * len(values))
    content.check_names(list(flat))
    return flat


def _as_series(values: list[Any]) -> polars.Series:
    """Return a column of one type. Mixed values become text, which is then read as in a CSV."""
    pl = require("polars")
    types = set(map(type, values)) - {type(None)}
    if types == {float}:
        return pl.Series(values, dtype=pl.Float64).fill_nan(None)
    if types == {list} and all(_is_vector(value) for value in values):
        return pl.Series(values, dtype=pl.List(pl.Float64), strict=False)
    return pl.Series([_as_text(value) for value in values], dtype=pl.String)


def _is_vector(value: list[Any] | None) -> bool:
    return value is not None and set(map(type, value)) <= {int, float}


def _as_text(value: Any) -> str | None:
    if value is None or value != value:  # pandas leaves NaN for missing text.
        return None
    if isinstance(value, list | dict):
        return json.dumps(value)
    return str(value)
