"""Find the table among a file's first rows: its header, and any title or row of units."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from statistics import median_high
from typing import TYPE_CHECKING, Any, NamedTuple

from rocwidgets.inputs.arrays.name_matching import tidy
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.numbers import LIMIT_SIGNS, MISSING_MARKS, NUMBER
from rocwidgets.inputs.files.orange import roles_in_flags, roles_in_names
from rocwidgets.inputs.tabular.names import LABEL
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars

# Whether a row names the columns, None if that is not known, or a pattern for one of the names.
Header = bool | re.Pattern[str] | None

FIRST_ROWS = 100
# The header is sought no further than this many successive rows with numbers.
_ROWS_THAT_START_DATA = 3
_LONGEST_UNIT = 40
_NUMBER = re.compile(NUMBER)
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|(?!#)(x ?)?[^\s<>≤≥]*[/%^°µμ²³][^\s]*|[kmnpcdf]?(g|l|m|s|mol|iu|u|v|hz|pa)"
    r"|mmhg|bpm|y|yrs?|years?|months?|weeks?|d|days?|h|hours?|min|sec|points?|units?|ratio"
)


@dataclass(frozen=True)
class Layout:
    """Where a file's table starts, and what its columns are called."""

    # A column without a name has "".
    names: list[str]
    # The number of rows before the data.
    start: int
    # The roles that the file itself gives its columns, as arguments of `from_frame`.
    declared: dict[str, Any] = field(default_factory=dict)
    # The sheet that was read, in a workbook that has several.
    sheet: str | None = None


class RawTable(NamedTuple):
    """The rows under a file's header, before their columns are named and their text is parsed."""

    frame: polars.DataFrame
    layout: Layout
    # The decimal marks that the file is known to use.
    decimal_marks: set[str]


def is_number(cell: str) -> bool:
    """Return whether a cell looks like a number, in any of the ways that people write one."""
    return _NUMBER.match(cell.strip()) is not None


def is_word(cell: str) -> bool:
    """Return whether a cell is neither a number, nor a limit such as <0.01, nor a gap."""
    bare = cell.lstrip(LIMIT_SIGNS)
    return not is_number(bare) and cell.lower() not in (*MISSING_MARKS, "none", "-", "–")


def is_numeric(column: list[str]) -> bool:
    """Return whether most cells are numbers, limits or gaps."""
    return 2 * sum(map(is_word, column)) < len(column)


class _TopRows:
    """A file's first rows, and which of them could belong to a table."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self.cells = [[tidy(cell) for cell in row] for row in rows]
        counts = {index: sum(map(bool, row)) for index, row in enumerate(self.cells) if any(row)}
        # The indexes of the rows that are not blank, and for each the next such row.
        self.filled = list(counts)
        self.next_filled = dict(pairwise(self.filled))
        # Those that fill over half the usual number of cells, as a title seldom does.
        usual = median_high(counts.values()) if counts else 0
        self.wide = [index for index, count in counts.items() if count >= 2 and 2 * count > usual]


def find_layout(rows: Sequence[Sequence[str]], content: Content, header: Header) -> Layout:
    """Return the layout of a table that starts with these rows."""
    content.check_columns(max(map(len, rows), default=0))
    top = _TopRows(rows)
    if not top.filled:
        raise ValueError(f"{content.name} is empty.")
    if not top.wide:
        raise ValueError(
            f"{content.name} has only one column, and a table needs labels and scores, separated "
            "by commas, semicolons or tabs."
        )
    if header is False:
        return _without_header(top)
    if isinstance(header, re.Pattern):
        matching = (index for index in top.wide if any(map(header.search, top.cells[index])))
        header_row = next(matching, top.wide[0])
        layout = Layout(top.cells[header_row], header_row + 1)
    else:
        layout = _with_orange_header(top) or _with_plain_header(top, content, header is None)
    _check_names(layout.names, content)
    return layout


def _without_header(top: _TopRows) -> Layout:
    width = median_high(len(top.cells[index]) for index in top.wide)
    # A first case with empty cells is still a case, but a line of just words may be a title.
    cases = (
        index
        for index in top.filled
        if len(top.cells[index]) >= width and not top.cells[index][0].startswith("#")
    )
    names = [f"column {number}" for number in range(1, width + 1)]
    return Layout(names, next(cases, top.wide[0]))


def _with_orange_header(top: _TopRows) -> Layout | None:
    """Return the layout under Orange's three rows of names, types and flags, if they are there."""
    for names_row in top.wide:
        types_row = top.next_filled.get(names_row)
        if types_row is None or types_row not in top.next_filled:
            continue
        flags_row = top.next_filled[types_row]
        names = top.cells[names_row]
        if declared := roles_in_flags(names, top.cells[types_row], top.cells[flags_row]):
            return Layout(names, flags_row + 1, declared)
    return None


def _with_plain_header(top: _TopRows, content: Content, ask_if_unsure: bool) -> Layout:
    """Return the layout under one row of names, and perhaps one of units."""
    header_row = _header_row(top)
    start = header_row + 1
    below = top.next_filled.get(header_row)
    if below is not None and _holds_units(top, header_row, below):
        start = below + 1
    body = [top.cells[index] for index in top.filled if index >= start]
    names = top.cells[header_row]
    if names[0] == "#" and body and all(len(row) == len(names) - 1 for row in body):
        names = names[1:]  # NumPy's savetxt writes its header as a comment.
    if ask_if_unsure and _may_be_data(names, body):
        raise Question(
            f"{content.name} seems to have no header: row {header_row + 1} is {listing(names, 6)}.",
            Remedy("header", "if that row is a case", "False"),
            Remedy("header", "if it names the columns", "True"),
        )
    return Layout(names, start, roles_in_names(names))


def _header_row(top: _TopRows) -> int:
    """Return the last row of names before the numbers begin. A title may have several cells too."""
    header_row = top.wide[0]
    rows_with_numbers = 0
    for index in top.wide:
        row = top.cells[index]
        if any(map(is_number, row)):
            rows_with_numbers += 1
            if rows_with_numbers == _ROWS_THAT_START_DATA:
                break
            continue
        rows_with_numbers = 0
        if row == top.cells[header_row] or not _names_columns(top, index):
            continue
        follows_header = top.next_filled[header_row] == index
        if not (follows_header and _holds_units(top, header_row, index)):
            header_row = index
    return header_row


def _columns(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return what each column holds, without the gaps."""
    columns = zip_longest(*rows, fillvalue="")
    return [[cell for cell in column if cell.lower() not in MISSING_MARKS] for column in columns]


def _holds_units(top: _TopRows, header_row: int, index: int) -> bool:
    """Return whether the row at `index` gives the units of the columns that `header_row` names."""
    row = top.cells[index]
    names = top.cells[header_row]
    if any(map(is_number, row)):
        return False
    if all(re.fullmatch("[-–]*", cell) for cell in row):
        return True
    columns = list(zip(names, row, _columns(top.cells[index + 1 :]), strict=False))
    each_has_a_name = len(names) >= len(row) and all(name for name, unit, _ in columns if unit)
    recurs_below = any(is_word(unit) and unit in column for _, unit, column in columns)
    if not each_has_a_name or recurs_below:
        return False
    over_numbers = [unit for _, unit, column in columns if is_word(unit) and is_numeric(column)]
    known_units = [unit for unit in over_numbers if _UNIT.fullmatch(unit[:_LONGEST_UNIT])]
    if 2 * len(known_units) > len(over_numbers):
        return True
    # Labels have no unit. A header leaves out only the name of an index, whose values differ.
    return bool(over_numbers) and any(
        name and unit in ("", "-", "–") and len(set(column)) < len(column)
        for name, unit, column in columns
    )


def _may_be_data(names: list[str], body: list[list[str]]) -> bool:
    """Return whether the supposed header could be the first case instead.

    A header shows itself by a word above numbers, or by the usual name of the labels.
    """
    has_fraction = any(is_number(cell) and re.search(r"[.,]\d*[1-9]", cell) for cell in names)
    if has_fraction:
        return True
    numbered = names == ["", *map(str, range(len(names) - 1))]  # As pandas saves an array.
    if not body or numbered:
        return False
    columns = list(zip(names, _columns(body), strict=False))
    if any(is_word(name) and is_numeric(column) for name, column in columns):
        return False
    if any(name in column for name, column in columns if is_word(name)):
        return True
    all_words = all(is_word(name) for name in names if name)
    return not all_words and not any(map(LABEL.matches, names))


def _names_columns(top: _TopRows, index: int) -> bool:
    """Return whether the row at `index` holds names, and is not a case that lacks its score.

    Names stand above numbers, and do not recur in their columns.
    """
    row = top.cells[index]
    if any(cell and cell.lower() in MISSING_MARKS for cell in row):
        return False

    def beside_names(rows: list[list[str]]) -> list[tuple[str, str]]:
        pairs = (pair for other in rows for pair in zip(row, other, strict=False))
        return [(name, cell) for name, cell in pairs if name]

    above = [top.cells[other] for other in top.wide if other < index]
    # If the rows above are cases, a later header would drop them unseen.
    may_follow_cases = any(is_number(cell) for other in above[1:] for cell in other)
    if may_follow_cases and any(name == cell for name, cell in beside_names(above)):
        return False
    below = [top.cells[other] for other in top.wide if other > index and top.cells[other] != row]
    pairs = beside_names(below)
    over_numbers = any(is_number(cell) for _, cell in pairs)
    return over_numbers and all(name != cell for name, cell in pairs)


def _check_names(names: list[str], content: Content) -> None:
    content.check_names(names)
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(
            f"{content.name} has more than one column called {listing(twice)}. Rename one."
        )
