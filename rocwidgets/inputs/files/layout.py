"""Find the table among a file's first rows: its header, and any title or row of units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import median_high
from typing import Any

from rocwidgets.inputs.arrays.name_matching import tidy
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.numbers import LIMIT_SIGNS, MISSING_MARKS, NUMBER
from rocwidgets.inputs.files.orange import roles_in_flags, roles_in_names
from rocwidgets.inputs.tabular.names import is_label_name
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing

# Whether a row names the columns, None if that is not known, or a pattern for one of the names.
Header = bool | re.Pattern[str] | None

FIRST_ROWS = 100
_NUMBER = re.compile(NUMBER)
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|(?!#)(x ?)?[^\s<>≤≥]*[/%^°µμ²³][^\s]*|[kmnpcdf]?(g|l|m|s|mol|iu|u|v|hz|pa)"
    r"|mmhg|bpm|y|yrs?|years?|months?|weeks?|d|days?|h|hours?|min|sec|points?|units?|ratio"
)


@dataclass(frozen=True)
class Layout:
    """The columns' names ("" where there is none), and how many rows come before the data."""

    names: list[str]
    start: int
    declared: dict[str, Any] = field(default_factory=dict)
    # The sheet that was read, in a workbook that has several.
    sheet: str | None = None


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, in any of the ways people write one."""
    return _NUMBER.match(cell.strip()) is not None


def find_layout(rows: Sequence[Sequence[str]], content: Content, header: Header) -> Layout:
    """Return the layout of a table that starts with these rows."""
    name = content.name
    content.check_columns(max(map(len, rows), default=0))
    cells = [[tidy(cell) for cell in row] for row in rows]
    filled = {at: count for at, row in enumerate(cells) if (count := sum(map(bool, row)))}
    if not filled:
        raise ValueError(f"{name} is empty.")
    usual = median_high(filled.values())
    wide = [at for at, count in filled.items() if count >= 2 and 2 * count > usual]
    if not wide:
        raise ValueError(
            f"{name} has only one column, and a table needs labels and scores, separated by "
            "commas, semicolons or tabs."
        )
    if header is False:
        return _without_header(cells, filled, wide)
    if isinstance(header, re.Pattern):
        at = next((row for row in wide if any(map(header.search, cells[row]))), wide[0])
        return Layout(_checked(cells[at], content), at + 1)
    below = dict(zip(filled, list(filled)[1:], strict=False))
    for at in wide:
        if below.get(at) in below:
            last = below[below[at]]
            if declared := roles_in_flags(cells[at], cells[below[at]], cells[last]):
                return Layout(_checked(cells[at], content), last + 1, declared)
    at = _header(cells, wide, below)
    last = below[at] if at in below and _holds_units(cells, at, below[at]) else at
    body = [cells[row] for row in filled if row > last]
    names = cells[at]
    if names[0] == "#" and body and all(len(row) == len(names) - 1 for row in body):
        names = names[1:]  # NumPy's savetxt writes its header as a comment.
    if header is None and _may_be_data(names, body):
        raise Question(
            f"{name} seems to have no header: row {at + 1} is {listing(names, 6)}.",
            Cure("header", "if that row is a case", "False"),
            Cure("header", "if it names the columns", "True"),
        )
    return Layout(_checked(names, content), last + 1, roles_in_names(names))


def _without_header(cells: list[list[str]], filled: dict[int, int], wide: list[int]) -> Layout:
    width = median_high(len(cells[at]) for at in wide)
    # A first case with empty cells is still a case, but a line of just words may be a title.
    cases = (at for at in filled if len(cells[at]) >= width and not cells[at][0].startswith("#"))
    return Layout([f"column {at + 1}" for at in range(width)], next(cases, wide[0]))


def _header(cells: list[list[str]], wide: list[int], below: dict[int, int]) -> int:
    """The last row of names before the numbers begin; a title may have several cells too."""
    header, with_numbers = wide[0], 0
    for at in wide:
        row = cells[at]
        with_numbers = with_numbers + 1 if any(map(is_number, row)) else 0
        if with_numbers == 3:
            break
        if with_numbers or row == cells[header] or not _names_columns(cells, at, wide):
            continue
        if below[header] != at or not _holds_units(cells, header, at):
            header = at
    return header


def _columns(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """What each column holds, without the gaps."""
    columns = zip_longest(*rows, fillvalue="")
    return [[cell for cell in column if cell.lower() not in MISSING_MARKS] for column in columns]


def is_numeric(column: list[str]) -> bool:
    """Whether most cells are numbers, limits or gaps."""
    return 2 * sum(map(is_word, column)) < len(column)


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number, nor a limit such as <0.01, nor a gap."""
    bare = cell.lstrip(LIMIT_SIGNS)
    return not is_number(bare) and cell.lower() not in (*MISSING_MARKS, "none", "-", "–")


def _holds_units(cells: list[list[str]], header: int, at: int) -> bool:
    """Whether row `at` says in what the columns that `header` names are measured."""
    row, names = cells[at], cells[header]
    if any(is_number(cell) for cell in row):
        return False
    if all(re.fullmatch("[-–]*", cell) for cell in row):
        return True
    columns = list(zip(names, row, _columns(cells[at + 1 :]), strict=False))
    named = len(names) >= len(row) and all(name for name, unit, _ in columns if unit)
    if not named or any(is_word(unit) and unit in column for _, unit, column in columns):
        return False
    over_numbers = [unit for _, unit, column in columns if is_word(unit) and is_numeric(column)]
    if 2 * sum(bool(_UNIT.fullmatch(unit[:40])) for unit in over_numbers) > len(over_numbers):
        return True
    # Labels have no unit. A header leaves out only the name of an index, whose values differ.
    return bool(over_numbers) and any(
        name and unit in ("", "-", "–") and len(set(column)) < len(column)
        for name, unit, column in columns
    )


def _may_be_data(names: list[str], body: list[list[str]]) -> bool:
    """A header shows itself by a word above numbers, or as the usual name of the labels."""
    if any(is_number(cell) and re.search(r"[.,]\d*[1-9]", cell) for cell in names):
        return True
    numbered = names == ["", *map(str, range(len(names) - 1))]  # As pandas saves an array.
    if not body or numbered:
        return False
    columns = list(zip(names, _columns(body), strict=False))
    if any(is_word(name) and is_numeric(column) for name, column in columns):
        return False
    if any(name in column for name, column in columns if is_word(name)):
        return True
    return not all(map(is_word, filter(None, names))) and not any(map(is_label_name, names))


def _names_columns(cells: list[list[str]], at: int, wide: list[int]) -> bool:
    """Unlike a row of data that lacks its score, names stand above numbers and do not recur."""
    row = cells[at]
    if any(cell and cell.lower() in MISSING_MARKS for cell in row):
        return False
    above = [cells[other] for other in wide if other < at]
    if any(is_number(cell) for other in above[1:] for cell in other):
        # The rows above may be cases, which a later header would drop unseen.
        repeats = (a == b for other in above for a, b in zip(row, other, strict=False) if a)
        if any(repeats):
            return False
    pairs = [
        pair
        for other in wide
        if other > at and cells[other] != row
        for pair in zip(row, cells[other], strict=False)
        if pair[0]
    ]
    return any(is_number(b) for _, b in pairs) and all(a != b for a, b in pairs)


def _checked(names: list[str], content: Content) -> list[str]:
    content.check_names(names)
    if twice := [each for each, count in Counter(names).items() if each and count > 1]:
        raise ValueError(
            f"{content.name} has more than one column called {listing(twice)}. Rename one."
        )
    return names
