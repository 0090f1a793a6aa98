"""Parse text as exact numbers, with decimal commas, percent signs and marks for missing values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rocwidgets.inputs.tabular.table import SAMPLE_ROWS
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import polars

# These mean "missing" only among numbers. Among text they are names like any other.
MISSING_MARKS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", ".")
LIMIT_SIGNS = "<>≤≥= "
NUMBER = r"(?i)^[-+−]?(?:(?:\d[\d.,'’\s]*|[.,]\d+)(?:e[-+−]?\d+)?\s*%?|inf|infinity)$"

# A negative number as accountants write it: (1.5) or 1.5-.
_ACCOUNTING_NEGATIVE = r"^\s*(?:\((\d[\d.,]*[.,]\d+)\)|(\d[\d.,]*[.,]\d+)-)\s*$"
# A number with each decimal mark. The other mark, a space or an apostrophe may group thousands.
_WRITTEN_WITH = {
    ".": r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)(?:\.\d*)?(?:[eE][-+]?\d+)?$",
    ",": r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d*)?(?:[eE][-+]?\d+)?$",
}


def decimal_marks(cells: polars.Series) -> set[str]:
    """Return the decimal marks that these cells prove. "0,5" proves one, but "1,234" does not."""
    bare = _without_percent(cells)
    fits_point = bare.str.contains(_WRITTEN_WITH["."])
    fits_comma = bare.str.contains(_WRITTEN_WITH[","])
    marks = set()
    if (fits_point & ~fits_comma).any():
        marks.add(".")
    if (fits_comma & ~fits_point).any():
        marks.add(",")
    return marks


def marks_in(rows: Iterable[Iterable[str]]) -> set[str]:
    """Return the `decimal_marks` of the first rows of a file."""
    pl = require("polars")
    cells = [cell for row in rows for cell in row if "," in cell or "." in cell]
    return decimal_marks(pl.Series(cells, dtype=pl.String))


def typed(column: polars.Series, file_marks: set[str]) -> polars.Series:
    """Return a column of text as booleans, integers or floats, if that is what it holds.

    If only most cells are numbers it stays text, in which just the other cells fail to parse.
    """
    sample = column.drop_nulls().head(SAMPLE_ROWS).str.strip_chars().str.to_lowercase()
    sample = sample.filter(~sample.is_in([*MISSING_MARKS, "none"]))
    if sample.str.contains(_ACCOUNTING_NEGATIVE).any() and sample.str.contains(NUMBER).any():
        column = column.str.replace(_ACCOUNTING_NEGATIVE, "-${1}${2}")
        sample = sample.str.replace(_ACCOUNTING_NEGATIVE, "-${1}${2}")

    # An empty sample passes this test too, and then the later rows decide.
    if sample.is_in(["true", "false"]).all():
        words = column.str.strip_chars().str.to_lowercase().replace(MISSING_MARKS, None)
        if words.null_count() == len(words):
            return column
        if words.drop_nulls().is_in(["true", "false"]).all():
            return words == "true"
        if len(sample):
            return column
    else:
        numeric = sample.str.strip_chars_start(LIMIT_SIGNS).str.contains(NUMBER)
        if 2 * numeric.sum() <= len(sample):
            return column
    return _as_numbers(column.str.strip_chars(), file_marks)


def _as_numbers(text: polars.Series, file_marks: set[str]) -> polars.Series:
    """Return integers or floats if every cell is a number or missing, and otherwise text."""
    numbers = _parsed_directly(text, file_marks)
    if numbers is not None:
        return _as_integers_if_whole(numbers, text.set(numbers.is_null(), None))

    gaps = list(MISSING_MARKS)
    # Beside whole numbers only, "None" is more likely a grade than a gap.
    if text.str.contains(r"\d[.,]\d").any():
        gaps.append("none")
    given = text.set(text.str.to_lowercase().is_in(gaps).fill_null(False), None)
    plain = _plainly_written(given, file_marks)
    numbers = plain.cast(float, strict=False)
    if numbers.null_count() == len(numbers):
        return text
    if numbers.null_count() > given.null_count():
        return plain.zip_with(numbers.is_not_null(), given)
    return _as_integers_if_whole(numbers, plain)


def _parsed_directly(text: polars.Series, file_marks: set[str]) -> polars.Series | None:
    """Return the floats if no pattern need be matched for them, as in most files, or else None."""
    decimal_commas = file_marks == {","}
    if decimal_commas and text.str.contains(".", literal=True).any():
        return None  # Those points group thousands.
    with_points = text.str.replace(",", ".", literal=True) if decimal_commas else text
    numbers = with_points.cast(float, strict=False).fill_nan(None)
    unparsed = text.filter(numbers.is_null()).drop_nulls().str.to_lowercase()
    return numbers if numbers.count() and unparsed.is_in(MISSING_MARKS).all() else None


def _as_integers_if_whole(numbers: polars.Series, text: polars.Series) -> polars.Series:
    """Return `numbers`, or integers if their `text` is written so."""
    if (numbers != numbers.floor()).any() or text.str.contains(r"[^-+\d]").any():
        return numbers
    integers = text.cast(int, strict=False)
    # Codes such as 007, and integers too long to hold, are kept as written.
    if integers.null_count() > text.null_count() or has_codes(text):
        return text
    return integers


def has_codes(text: polars.Series) -> bool:
    """Return whether any cell is a whole number with leading zeros."""
    return bool(text.str.contains(r"^0\d+$").any())


def _without_percent(text: polars.Series) -> polars.Series:
    """Return the cells without a percent sign or spaces around them, and with a plain minus."""
    return text.str.strip_chars().str.strip_suffix("%").str.strip_chars().str.replace_all("−", "-")


def _plainly_written(text: polars.Series, file_marks: set[str]) -> polars.Series:
    """Return the cells as Python writes numbers. Staying in text keeps the parsing exact."""
    bare = _without_percent(text)
    marks = decimal_marks(bare) or file_marks
    if len(marks) == 1:
        (mark,) = marks
        grouping = r"[,'’\s]" if mark == "." else r"[.'’\s]"
        fits = bare.str.contains(_WRITTEN_WITH[mark]).fill_null(False)
        bare = bare.str.replace_all(grouping, "").zip_with(fits, bare)
    else:
        ambiguous = bare.filter(bare.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$"))
        if len(ambiguous):
            raise Question(
                f"Column {text.name!r} has {ambiguous[0]!r}, where the comma could mark decimals "
                "or thousands.",
                Remedy("decimal", "if it marks decimals", "','"),
                Remedy("decimal", "if it marks thousands", "'.'"),
            )
    if marks != {"."}:
        bare = bare.str.replace(",", ".", literal=True)

    percent = text.str.ends_with("%").fill_null(False)
    if not percent.any():
        return bare
    if (bare.filter(~percent).cast(float, strict=False).abs() > 1).any():
        return text  # Beside 12.5%, a plain 30 could be 30% or 3000%.
    return (bare + "e-2").zip_with(percent, bare)
