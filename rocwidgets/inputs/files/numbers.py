"""Columns of text as exact numbers, with decimal commas, percent signs and missing marks."""

from collections.abc import Iterable
from typing import Any

from rocwidgets.inputs.tabular.table import SAMPLE_ROWS
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.support.extras import require

# These mean "missing" only among numbers. Among text they are names like any other.
MISSING_MARKS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", ".")
LIMIT_SIGNS = "<>≤≥= "
NUMBER = r"(?i)^[-+−]?(?:(?:\d[\d.,'’\s]*|[.,]\d+)(?:e[-+−]?\d+)?\s*%?|inf|infinity)$"

# A negative number as accountants write it: (1.5) or 1.5-.
_ACCOUNTED = r"^\s*(?:\((\d[\d.,]*[.,]\d+)\)|(\d[\d.,]*[.,]\d+)-)\s*$"
_WRITTEN_WITH = {
    ".": r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)(?:\.\d*)?(?:[eE][-+]?\d+)?$",
    ",": r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d*)?(?:[eE][-+]?\d+)?$",
}


def decimal_marks(cells: Any) -> set[str]:
    """The decimal marks that these cells prove: "0,5" does, but "1,234" does not."""
    bare = _bare(cells)
    point, comma = (bare.str.contains(_WRITTEN_WITH[mark]) for mark in ".,")
    return {mark for mark, only in {".": point & ~comma, ",": comma & ~point}.items() if only.any()}


def marks_in(rows: Iterable[Iterable[str]]) -> set[str]:
    """`decimal_marks` of the first rows of a file."""
    pl = require("polars")
    cells = [cell for row in rows for cell in row if "," in cell or "." in cell]
    return decimal_marks(pl.Series(cells, dtype=pl.String))


def typed(column: Any, file_marks: set[str]) -> Any:
    """A text column as booleans, integers or floats, if that is what it holds.

    Where only most cells are numbers it stays text, in which just the others fail to parse.
    """
    pl = require("polars")
    glance = column.drop_nulls().head(SAMPLE_ROWS).str.strip_chars().str.to_lowercase()
    glance = glance.filter(~glance.is_in([*MISSING_MARKS, "none"]))
    if glance.str.contains(_ACCOUNTED).any() and glance.str.contains(NUMBER).any():
        column = column.str.replace(_ACCOUNTED, "-${1}${2}")
        glance = glance.str.replace(_ACCOUNTED, "-${1}${2}")
    logical = glance.is_in(["true", "false"]).all()
    numeric = glance.str.strip_chars_start(LIMIT_SIGNS).str.contains(NUMBER)
    if not logical and 2 * numeric.sum() <= len(glance):
        return column
    text = column.str.strip_chars()
    if logical:
        lower = text.str.to_lowercase().replace(MISSING_MARKS, None)
        if lower.null_count() == len(lower):
            return column
        if lower.drop_nulls().is_in(["true", "false"]).all():
            return lower == "true"
        if len(glance):
            return column
    return _numbers(text, file_marks, pl)


def _numbers(text: Any, file_marks: set[str], pl: Any) -> Any:
    commas = file_marks == {","}
    # Beside decimal commas a point groups thousands. Without one, no pattern need be matched.
    grouped = commas and text.str.contains(".", literal=True).any()
    pointed = text.str.replace(",", ".", literal=True) if commas else text
    numbers = pointed.cast(pl.Float64, strict=False).fill_nan(None)
    unread = text.filter(numbers.is_null()).drop_nulls().str.to_lowercase()
    if unread.is_in(MISSING_MARKS).all() and numbers.count() and not grouped:
        text = text.set(numbers.is_null(), None)
    else:
        lower = text.str.to_lowercase()
        # Beside whole numbers, "None" is more likely a grade than a gap.
        none = ["none"] if text.str.contains(r"\d[.,]\d").any() else []
        given = text.set(lower.is_in([*MISSING_MARKS, *none]).fill_null(False), None)
        plain = _plainly_written(given, file_marks, pl)
        numbers = plain.cast(pl.Float64, strict=False)
        if numbers.null_count() == len(numbers):
            return text
        if numbers.null_count() > given.null_count():
            return plain.zip_with(numbers.is_not_null(), given)
        text = plain
    if (numbers != numbers.floor()).any() or text.str.contains(r"[^-+\d]").any():
        return numbers
    whole = text.cast(pl.Int64, strict=False)
    # Codes such as 007, and integers too long to hold, are kept as written.
    return text if whole.null_count() > text.null_count() or has_codes(text) else whole


def has_codes(text: Any) -> bool:
    """Whether any cell is a whole number with leading zeros."""
    return bool(text.str.contains(r"^0\d+$").any())


def _bare(text: Any) -> Any:
    return text.str.strip_chars().str.strip_suffix("%").str.strip_chars().str.replace_all("−", "-")


def _plainly_written(text: Any, file_marks: set[str], pl: Any) -> Any:
    """The cells as Python writes numbers. Staying in text keeps the parsing exact."""
    bare = _bare(text)
    marks = decimal_marks(bare) or file_marks
    if len(marks) == 1:
        (mark,) = marks
        grouping = r"[,'’\s]" if mark == "." else r"[.'’\s]"
        fits = bare.str.contains(_WRITTEN_WITH[mark]).fill_null(False)
        bare = bare.str.replace_all(grouping, "").zip_with(fits, bare)
        bare = bare.str.replace(",", ".", literal=True) if mark == "," else bare
    else:
        either = bare.filter(bare.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$"))
        if len(either):
            raise Question(
                f"Column {text.name!r} has {either[0]!r}, where the comma could mark decimals or "
                "thousands.",
                Cure("decimal", "if it marks decimals", "','"),
                Cure("decimal", "if it marks thousands", "'.'"),
            )
        bare = bare.str.replace(",", ".", literal=True)
    percent = text.str.ends_with("%").fill_null(False)
    if not percent.any():
        return bare
    if (bare.filter(~percent).cast(pl.Float64, strict=False).abs() > 1).any():
        return text  # Beside 12.5%, a plain 30 could be 30% or 3000%.
    return (bare + "e-2").zip_with(percent, bare)
