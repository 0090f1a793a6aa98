"""Record what became of a table's rows and columns, for `results.description`."""

from collections.abc import Hashable
from dataclasses import replace
from enum import Enum
from typing import Any

from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.provenance import LeftOut, Provenance
from rocwidgets.text.formatting import listing

_FEW_VALUES = 6
# In a larger table, listing the values of every unused column would take longer than the curves.
_MOST_ROWS_LISTED = 50_000


class Unseen(Enum):
    """Ends a list of values that were taken from a sample of the rows."""

    OTHERS = "perhaps others"

    def __repr__(self) -> str:
        return self.value


def record_reading(checked: Provenance, reading: Reading, rows_kept: int) -> Provenance:
    """Complete what the checks recorded. Of the rows that were read, `where` kept `rows_kept`."""
    table = reading.table
    roles = reading.roles
    where = reading.where
    conditions = [
        f"{name!r} is {'not' if len(kept) == 1 else 'none of'} {listing(kept, _FEW_VALUES)}"
        for name, kept in where.items()
    ]
    filtered = LeftOut(checked.rows_read - rows_kept, f"where {' or '.join(conditions)}")
    models = 1 if roles.model is None else len(table.values(roles.model))
    left_out = [filtered, *(LeftOut(rows * models, reason) for rows, reason in checked.left_out)]
    return replace(
        checked,
        left_out=tuple(each for each in left_out if each.rows),
        roles={**roles.columns, "where": tuple(where)} if where else roles.columns,
        unused={name: _few_values(table, name, rows_kept) for name in reading.spare},
        notes=(*checked.notes, *_notes(reading)),
    )


def _few_values(table: InputTable, name: Any, rows: int) -> tuple[Hashable, ...]:
    if not table.has_few_values(name, _FEW_VALUES):
        return ()
    if rows > min(_MOST_ROWS_LISTED, len(table)):
        return (*table.sample.values(name), Unseen.OTHERS)
    # A sample that has all rows spares a lazy frame's engine the work.
    return (table.sample if rows == len(table.sample) else table).values(name)


def _notes(reading: Reading) -> list[str]:
    roles = reading.roles
    suggested = [
        f"{role} {listing(columns, 4)}"
        for role, columns in roles.columns.items()
        if role not in roles.named
    ]
    notes = [f"Taken without being named: {'; '.join(suggested)}."] if suggested else []
    for score, predicted in roles.predicted.items():
        notes.append(
            f"Column {score!r} held the probability of the class in {predicted!r}, and was "
            "converted to that of the target."
        )
    for column in (*roles.scores, roles.weight, roles.counts, roles.value, roles.time):
        notes += reading.table.notes_on_numbers(column)
    return notes
