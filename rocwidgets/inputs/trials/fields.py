"""Split a file of trials into fields, and read those as labels or scores."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwidgets.inputs.arrays.columns import as_numbers
from rocwidgets.inputs.arrays.locations import Place
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.delimited import scan
from rocwidgets.inputs.files.layout import is_number
from rocwidgets.inputs.files.numbers import typed
from rocwidgets.inputs.files.tables import without_empty_rows
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, InputTable
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars

# A verifier tells the first from the second, and a countermeasure the third from the fourth.
KINDS = ("genuine", "impostor", "bonafide", "spoof")
GENUINE, IMPOSTOR, BONAFIDE, SPOOF = range(4)
KIND_OF_WORD = {
    **dict.fromkeys(("target", "tgt", "genuine", "true", "1", "+1"), GENUINE),
    **dict.fromkeys(("nontarget", "non-target", "imp", "impostor", "false", "0", "-1"), IMPOSTOR),
    **dict.fromkeys(("bonafide", "bona-fide", "bona_fide"), BONAFIDE),
    "spoof": SPOOF,
}
# NumPy's savetxt writes 1 as 1.000000000000000000e+00.
_ZEROS = re.compile(r"\.0+(e\+00)?$")


@dataclass(frozen=True, eq=False)
class Trials:
    """The trials of one file, with their scores, their kinds or both."""

    # What messages call the file, and where they find a trial in it.
    name: str
    place: Place
    # The columns that identify a trial, by role. "model" is what was enrolled, and "test" is
    # what it is compared with.
    ids: dict[str, polars.Series]
    # An array of floats, or None in a key.
    scores: Any = None
    # An array of positions in `KINDS`, or None in a file without labels.
    kinds: Any = None
    # The other columns, such as "gender" or "attack".
    details: dict[str, polars.Series] = field(default_factory=dict)
    # The header's names for the "label" and the "scores", if the file has a header.
    columns: dict[str, str] = field(default_factory=dict)
    # The paths that were read, where `name` is not one.
    files: tuple[str, ...] = ()
    # True for a countermeasure's scores, False for a verifier's, None if the file does not say.
    of_countermeasure: bool | None = None

    @classmethod
    def of(cls, table: InputTable, ids: dict[str, polars.Series], **columns: Any) -> Trials:
        """Return the trials in the rows of `table`."""
        return cls(str(table.name), table.place, ids, **columns)


def split_lines(content: Content, *, whole_lines: bool = False) -> InputTable:
    """Return the lines as a table of text, split at spaces unless `whole_lines`."""
    pl = require("polars")
    content = replace(content, source=_single_spaced(content.head(-1)))
    lines = [line for line in content.first_lines().splitlines() if line]
    if not lines:
        raise ValueError(f"{content.name} is empty.")
    width = 1 if whole_lines else lines[0].count(" ") + 1
    try:
        # No tab is left, and the spare column catches lines that are too long.
        frame = scan(
            content,
            [pl.String] * (width + 1),
            line_bytes=1 + sum(map(len, lines)) / len(lines),
            separator="\t" if whole_lines else " ",
            quote_char=None,
            truncate_ragged_lines=True,
            first_width=width,
        )
    except pl.exceptions.PolarsError as error:
        content.decode(content.head(-1), "utf-8")  # If that is the cause, its error is clearer.
        raise content.unreadable("a list of trials", error) from error
    numbers: range | Ints = range(1, len(frame) + 1)
    if frame.to_series().null_count():
        frame, numbers = without_empty_rows(frame, 1)
    table = InputTable(frame[:, :width], content.name, numbers)
    uneven = frame.to_series(width).is_not_null() | frame.to_series(width - 1).is_null()
    if uneven.any():
        raise ValueError(
            f"Each trial needs the same fields, but {first_row(table)}, and "
            f"{table.place(uneven.arg_true()[0])} has another number of them. Remove any title, "
            "and any spaces within names."
        )
    return table


def _single_spaced(data: bytes) -> bytes:
    """Return the text with one space between fields and comments blanked. No line moves."""
    data = data.removeprefix(BOM_UTF8).replace(b"\t", b" ")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    if (blank[1:] & blank[:-1]).any():  # One quick look spares most files three slow ones.
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n")
    data = data.strip(b" ")
    return re.sub(rb"(?m)^#.*", b"", data) if b"#" in data else data


def first_row(table: InputTable) -> str:
    """Return a clause that quotes the first line, for a message."""
    return f"{table.place(0)} is {listing(table.frame.row(0))}"


def sample_of(column: polars.Series) -> polars.Series:
    """Return some cells from all along a column, since files are often sorted by label."""
    return column.gather_every(1 + len(column) // SAMPLE_ROWS)


def is_numeric(column: polars.Series) -> bool:
    """Return whether most cells are numbers."""
    cells = sample_of(column).to_list()
    return 2 * sum(map(is_number, cells)) > len(cells)


def has_fractions(column: polars.Series) -> bool:
    """Return whether a column holds numbers that could be neither identifiers nor labels."""
    return is_numeric(column) and column.str.contains(r"[.,]").any() and not is_label(column)


def meanings(values: polars.Series) -> dict[str, int]:
    """Return the kind of trial that each of `values` means, for those that are labels."""
    spelled = {value: _ZEROS.sub("", value.lower()) for value in values}
    return {value: KIND_OF_WORD[word] for value, word in spelled.items() if word in KIND_OF_WORD}


def is_label(column: polars.Series) -> bool:
    """Return whether a column holds labels: mostly if they are words, and only if numbers."""
    cells = sample_of(column)
    known = meanings(cells.unique())
    if not is_numeric(column):
        return bool(2 * cells.is_in(list(known)).sum() > len(cells))
    if len(known) < cells.n_unique():
        return False
    # Numbered identifiers may be 0 or 1 nearly throughout, so look at every row.
    distinct = column.unique()
    return len(meanings(distinct)) == len(distinct)


def kinds_in(table: InputTable, column: polars.Series) -> Ints:
    """Return a column of labels as positions in `KINDS`."""
    kinds = np.full(len(column), -1, dtype=np.int8)
    for value, kind in meanings(column.drop_nulls().unique().head(SAMPLE_ROWS)).items():
        # The same as assigning `kind` through the mask, but several times faster.
        kinds += column.eq_missing(value).to_numpy() * np.int8(kind + 1)
    if kinds.min() < 0:
        row = int(kinds.argmin())
        raise ValueError(
            f"The label at {table.place(row)} is {column[row]!r}. Trials are labelled target and "
            "nontarget, 1 and 0, 1 and -1, or bonafide and spoof."
        )
    return kinds


def kinds_by_identity(
    claimed: polars.Series, real: polars.Series, spoofed: polars.Series | None = None
) -> Ints:
    """Return the kind of each trial. It is genuine if the identities agree, unless `spoofed`."""
    _refuse_two_spellings(claimed, real)
    kinds = np.where((claimed == real).to_numpy(), np.int8(GENUINE), np.int8(IMPOSTOR))
    if spoofed is not None:
        kinds[spoofed.to_numpy()] = SPOOF
    return kinds


def _refuse_two_spellings(claimed: polars.Series, real: polars.Series) -> None:
    """Refuse "Ann" as only a claimed or only a real identity, where the other column has "ann"."""
    claimed = claimed.drop_nulls().unique().sort()
    real = real.drop_nulls().unique().sort()
    for names, other_names in ((claimed, real), (real, claimed)):
        unmatched = names.filter(~names.is_in(other_names.implode()))
        other_spellings = _plain_spelling(other_names)
        alike = unmatched.filter(_plain_spelling(unmatched).is_in(other_spellings.implode()))
        if len(alike):
            other = other_names.filter(other_spellings == _plain_spelling(alike)[0])[0]
            raise ValueError(
                f"The identities {alike[0]!r} and {other!r} are nearly the same, so genuine trials "
                "could count as impostors. Spell each identity in one way, or give two people "
                "names that differ more."
            )


def _plain_spelling(names: polars.Series) -> polars.Series:
    return names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(" .,;")


def scores_in(table: InputTable, column: polars.Series) -> Floats:
    """Return a column of text as scores."""
    numbers = column.cast(float, strict=False)
    if numbers.null_count():
        numbers = typed(column.alias("score"), set())
    return as_numbers(numbers, "The field of scores", table.place)
