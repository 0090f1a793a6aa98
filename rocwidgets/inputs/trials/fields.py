"""The fields of a file of trials: split at spaces, and taken as labels or scores."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.columns import as_numbers
from rocwidgets.inputs.arrays.locations import Place
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.delimited import scan
from rocwidgets.inputs.files.layout import is_number
from rocwidgets.inputs.files.numbers import typed
from rocwidgets.inputs.files.tables import without_empty_rows
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, Table
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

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
    """A file's trials. It has their scores, or their `kinds` as positions in `KINDS`, or both.

    `ids` name a trial, by role: "model" is what was enrolled, and "test" what it is compared with.
    `details` are the other columns, such as "gender" or "attack". `columns` has the header's names
    for the "label" and the "scores", where the file has a header.
    """

    name: str
    place: Place
    ids: dict[str, Any]
    scores: Any = None
    kinds: Any = None
    details: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    # The paths that were read, where `name` is not one.
    files: tuple[str, ...] = ()
    # True for a countermeasure's scores, False for a verifier's, None if the file does not say.
    of_countermeasure: bool | None = None

    @classmethod
    def of(cls, table: Table, ids: dict[str, Any], **columns: Any) -> Trials:
        """The trials in the rows of `table`."""
        return cls(str(table.name), table.place, ids, **columns)


def split_lines(content: Content, *, whole_lines: bool = False) -> Table:
    """The lines split at spaces, as text."""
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
    numbers: Any = range(1, len(frame) + 1)
    if frame.to_series().null_count():
        frame, numbers = without_empty_rows(frame, 1)
    table = Table(frame[:, :width], content.name, numbers)
    uneven = frame.to_series(width).is_not_null() | frame.to_series(width - 1).is_null()
    if uneven.any():
        raise ValueError(
            f"Each trial needs the same fields, but {first_row(table)}, and "
            f"{table.place(uneven.arg_max())} has another number of them. Remove any title, and "
            "any spaces within names."
        )
    return table


def _single_spaced(data: bytes) -> bytes:
    """One space between fields, and comments blanked, with every line still in its place."""
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\t", b" ")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    if (blank[1:] & blank[:-1]).any():  # One quick look spares most files three slow ones.
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n")
    data = data.strip(b" ")
    return re.sub(rb"(?m)^#.*", b"", data) if b"#" in data else data


def first_row(table: Table) -> str:
    """The first line, for a message."""
    return f"{table.place(0)} is {listing(table.frame.row(0))}"


def glance(column: Any) -> Any:
    """Some cells from all along a column: files are often sorted by label."""
    return column.gather_every(1 + len(column) // SAMPLE_ROWS)


def is_numeric(column: Any) -> bool:
    """Whether most cells are numbers."""
    cells = glance(column).to_list()
    return 2 * sum(map(is_number, cells)) > len(cells)


def has_fractions(column: Any) -> bool:
    """Whether a column holds numbers that could be neither identifiers nor labels."""
    return is_numeric(column) and column.str.contains(r"[.,]").any() and not is_label(column)


def meanings(values: Any) -> dict[str, int]:
    """Which of `values` are labels, and the kind of trial that each means."""
    spelled = {value: _ZEROS.sub("", value.lower()) for value in values}
    return {value: KIND_OF_WORD[word] for value, word in spelled.items() if word in KIND_OF_WORD}


def is_label(column: Any) -> bool:
    """Whether a column holds labels: mostly, if they are words, and only, if they are numbers."""
    cells = glance(column)
    known = meanings(cells.unique())
    if not is_numeric(column):
        return bool(2 * cells.is_in(list(known)).sum() > len(cells))
    # Numbered identifiers may be 0 or 1 nearly throughout.
    return len(known) == cells.n_unique() and bool(
        len(meanings(distinct := column.unique())) == len(distinct)
    )


def kinds_in(table: Table, column: Any) -> Any:
    """A column of labels as positions in `KINDS`."""
    kinds = np.full(len(column), -1, dtype=np.int8)
    for value, kind in meanings(column.drop_nulls().unique().head(SAMPLE_ROWS)).items():
        kinds += column.eq_missing(value).to_numpy() * np.int8(kind + 1)
    if kinds.min() < 0:
        at = int(kinds.argmin())
        raise ValueError(
            f"The label at {table.place(at)} is {column[at]!r}. Trials are labelled target and "
            "nontarget, 1 and 0, 1 and -1, or bonafide and spoof."
        )
    return kinds


def kinds_by_identity(claimed: Any, real: Any, spoofed: Any = None) -> Any:
    """A trial is genuine where the two identities are the same, unless it is `spoofed`."""
    _refuse_two_spellings(claimed, real)
    kinds = np.where((claimed == real).to_numpy(), np.int8(GENUINE), np.int8(IMPOSTOR))
    if spoofed is not None:
        kinds[spoofed.to_numpy()] = SPOOF
    return kinds


def _refuse_two_spellings(claimed: Any, real: Any) -> None:
    """Refuse "Ann" as only a claimed or only a real identity, where the other column has "ann"."""
    identities = [column.drop_nulls().unique().sort() for column in (claimed, real)]
    for own, others in (identities, identities[::-1]):
        unmatched = own.filter(~own.is_in(others.implode()))
        alike = unmatched.filter(
            _plain_spelling(unmatched).is_in(_plain_spelling(others).implode())
        )
        if len(alike):
            other = others.filter(_plain_spelling(others) == _plain_spelling(alike)[0])[0]
            raise ValueError(
                f"The identities {alike[0]!r} and {other!r} are nearly the same, so genuine trials "
                "could count as impostors. Spell each identity in one way, or give two people "
                "names that differ more."
            )


def _plain_spelling(names: Any) -> Any:
    return names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(" .,;")


def scores_in(table: Table, column: Any) -> Any:
    """A column of text as scores."""
    numbers = column.cast(float, strict=False)
    if numbers.null_count():
        numbers = typed(column.alias("score"), set())
    return as_numbers(numbers, "The field of scores", table.place)
