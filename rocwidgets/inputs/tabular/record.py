"""Record what became of a table's rows and columns, for `results.description`."""

from collections.abc import Hashable
from dataclasses import replace
from enum import Enum
from typing import Any

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.tabular.arguments import Arguments, as_list
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.sources.categories import plain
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


def record_reading(
    checked: Provenance, evidence: Evidence, roles: Roles, arguments: Arguments, rows_kept: int
) -> Provenance:
    """Complete what the checks recorded. Of the rows that were read, `where` kept `rows_kept`."""
    models = 1 if roles.model is None else len(evidence.values(roles.model))
    left_out = [LeftOut(rows * models, reason) for rows, reason in checked.left_out]
    if rows_kept < checked.rows_read:
        conditions = " or ".join(_unwanted(name, kept) for name, kept in arguments.where.items())
        left_out.insert(0, LeftOut(checked.rows_read - rows_kept, f"where {conditions}"))

    unused = [name for name in roles.spare(evidence.columns) if name not in arguments.where]
    columns = roles.columns
    if arguments.where:
        columns["where"] = tuple(arguments.where)
    return replace(
        checked,
        left_out=tuple(left_out),
        roles=columns,
        unused={name: _few_values(evidence, name, rows_kept) for name in unused},
        notes=(*checked.notes, *_notes(evidence, roles)),
    )


def _unwanted(name: Any, kept: Any) -> str:
    values = [plain(value) for value in as_list(kept)]
    if len(values) == 1:
        return f"{name!r} is not {values[0]!r}"
    return f"{name!r} is none of {listing(values, _FEW_VALUES)}"


def _few_values(evidence: Evidence, name: Any, rows: int) -> tuple[Hashable, ...]:
    if not evidence.has_few_values(name, _FEW_VALUES):
        return ()
    if rows > _MOST_ROWS_LISTED or rows > len(evidence.table):
        return (*evidence.sampled_values(name), Unseen.OTHERS)
    values = evidence.table.categories(name, as_categories).values
    return values if len(values) <= _FEW_VALUES else ()


def _notes(evidence: Evidence, roles: Roles) -> list[str]:
    notes = []
    suggested = [
        f"{role} {listing(columns, 4)}"
        for role, columns in roles.columns.items()
        if role not in roles.named and role != "predicted"
    ]
    if suggested:
        notes.append(f"Taken without being named: {'; '.join(suggested)}.")
    for score, predicted in roles.predicted.items():
        notes.append(
            f"Column {score!r} held the probability of the class in {predicted!r}, and was "
            "converted to that of the target."
        )
    for column in (*roles.scores, roles.weight, roles.counts):
        if column is not None:
            notes += evidence.sample.notes_on_numbers(column)
    return notes
