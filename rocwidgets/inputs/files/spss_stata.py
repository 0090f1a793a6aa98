"""Read the data files of SPSS and Stata, through pyreadstat."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rocwidgets.inputs.arrays.columns import LARGEST_EXACT_INTEGER
from rocwidgets.inputs.arrays.name_matching import tidy
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_UNPACKED_BYTES, MAX_UPLOAD_CELLS
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import polars

# Before version 13, Stata's files start with their release, byte order and type.
_STARTS = {
    "SPSS": re.compile(rb"\$FL[23]"),
    "Stata": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
}

_MOST_CODES_LISTED = 7

# The label of each code, by column.
ValueLabels = dict[str, dict[Any, str]]


@dataclass(frozen=True, eq=False)
class LabelledTable(InputTable):
    """A table whose codes are numbers as scores, and their labels as classes or cohorts."""

    value_labels: ValueLabels = field(default_factory=dict)

    def categories(self, column: Hashable, code: Callable[[Any, str], Categories]) -> Categories:
        """Return a column of names, with each code as its value label."""
        categories = super().categories(column, code)
        if labels := self.value_labels.get(str(column)):
            names = [labels.get(value, str(value)) for value in categories.values]
            return categories.renamed(names)
        return categories

    def notes_on_numbers(self, column: Hashable) -> tuple[str, ...]:
        """Say what the codes mean: one of them may be no grade, such as 9 for "not known"."""
        labels = self.value_labels.get(str(column))
        if not labels:
            return ()
        meanings = [f"{code} is {labels[code]!r}" for code in sorted(labels)]
        if len(meanings) > _MOST_CODES_LISTED:
            meanings = [*meanings[:3], "…", *meanings[-3:]]
        return (f"Column {column!r} is counted by its codes: {', '.join(meanings)}.",)


def program_of(content: Content) -> str | None:
    """Return "SPSS" or "Stata" if the file starts as that program's do."""
    return next((name for name, start in _STARTS.items() if start.match(content.head(16))), None)


def read_labelled(content: Content, program: str) -> LabelledTable:
    """Return the file's table, with the value labels of its columns of codes.

    Values that the file declares missing, such as 999 or .a, are missing.
    """
    pl = require("polars")
    pyreadstat = require("pyreadstat")
    library_reader = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta

    def read(**options: Any) -> tuple[Any, Any]:
        try:
            with content.open() as stream:
                return library_reader(stream, output_format="polars", **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise content.unreadable(f"a file of {program}", error) from error

    _check_whole(content)
    frame, metadata = _read_within_limits(read, content) if content.uploaded else read()
    columns = []
    value_labels = {}
    for column in frame:
        column = _whole_numbers_as_integers(column)
        labels = _labels_in_use(column, metadata.variable_value_labels.get(column.name, {}))
        if labels and _is_measurement(column, labels):
            # A code such as 999 for "not measured" must not pass for a measured value.
            coded = {code: f"{label} (code {code:g})" for code, label in labels.items()}
            words = column.replace_strict(coded, default=None, return_dtype=pl.String)
            column = words.fill_null(column.cast(pl.String))
        elif labels:
            value_labels[column.name] = labels
        columns.append(column)
    row_numbers = range(1, len(frame) + 1)
    return LabelledTable(
        pl.DataFrame(columns), content.name, row_numbers, value_labels=value_labels
    )


def _check_whole(content: Content) -> None:
    """Refuse a Stata file without its end, where its value labels are: it would open as codes."""
    if not content.starts_with(b"<stata_dta>"):
        return
    with content.open() as stream:
        stream.seek(max(0, content.size - 64))
        if b"</stata_dta>" not in stream.read():
            raise content.unreadable("a file of Stata", EOFError("its end is missing"))


def _read_within_limits(read: Callable[..., tuple[Any, Any]], content: Content) -> tuple[Any, Any]:
    """Read an upload. SPSS compresses its rows, and need not say how many there are."""
    _, metadata = read(metadataonly=True)
    content.check_names(metadata.column_names)
    # Stata's long texts (strL) have no width: many rows can share one, of any length.
    widths = {name: width for name, width in metadata.variable_storage_width.items() if width}
    row_bytes = sum(widths.values())
    if not row_bytes:
        raise ValueError(f"{content.name} has no column of numbers.")

    def check(rows: int) -> None:
        content.check_cells(rows * len(widths))
        content.check_unpacked(rows * row_bytes)

    check(metadata.number_rows or 0)
    most_rows = min(MAX_UPLOAD_CELLS // len(widths), MAX_UNPACKED_BYTES // row_bytes)
    frame, metadata = read(usecols=list(widths), row_limit=most_rows + 1)
    check(len(frame))
    return frame, metadata


def _whole_numbers_as_integers(column: polars.Series) -> polars.Series:
    """Return whole numbers as integers. SPSS stores even labels and identifiers as floats."""
    if not column.dtype.is_float():
        return column
    whole = (column == column.floor()) & (column.abs() < LARGEST_EXACT_INTEGER)
    return column.cast(int) if whole.all() else column


def _labels_in_use(column: polars.Series, labels: Mapping[Any, str]) -> dict[Any, str]:
    """Return the label of each code that occurs. Two codes never get the same one."""
    if not labels:
        return {}
    codes = column.drop_nulls().unique().to_list()
    in_use = {code: tidy(labels[code]) for code in codes if labels.get(code, "").strip()}
    uses = Counter(in_use.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({code})" for code, label in in_use.items()
    }


def _is_measurement(column: polars.Series, labels: Mapping[Any, str]) -> bool:
    """Return whether a column has fractions that no label explains."""
    if not column.dtype.is_float():
        return False
    unlabelled = column.filter(~column.is_in(list(labels)))
    return bool((unlabelled != unlabelled.floor()).any())
