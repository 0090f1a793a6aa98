"""What the user chose, kept by column name so that it outlasts any one table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple

from rocwidgets.inputs.tabular.table import InputTable

# The arguments of `from_frame` that name one column, or with False none.
ROLES = (
    "label",
    "time",
    "fold",
    "clusters",
    "by",
    "model",
    "id",
    "counts",
    "weight",
    "value",
    "predicted",
)

# The arguments that a box stands for, and the value of each when it is ticked.
SWITCHES: dict[str, bool | str] = {"dropna": True, "logits": True, "kind": "score"}

Side = Literal["positive", "negative", "left out"]


class RepeatedFolds(NamedTuple):
    """An answer for the fold: the folds start again under each value of `repeat`."""

    repeat: Hashable
    fold: Hashable


@dataclass(frozen=True)
class _NoColumn:
    """None of these `columns` has the role. That says nothing of other columns."""

    columns: frozenset[Hashable]


@dataclass
class Choices:
    """Only what the user chose is here. The rest is the reader's to suggest, or to ask.

    Nothing is forgotten when another table lacks a column: the choice waits for its return.
    """

    # Each role's answers, the latest last. A table takes the latest that fits it.
    _roles: dict[str, list[Hashable]] = field(default_factory=dict)
    # "higher", "lower" or `risk_by` a horizon for a column of scores, and "" for one that is none.
    directions: dict[Hashable, str] = field(default_factory=dict)
    # The values of a column whose rows are kept.
    kept: dict[Hashable, list[Hashable]] = field(default_factory=dict)
    # The horizons as they were typed, for each column of follow-up times.
    horizons: dict[Hashable, str] = field(default_factory=dict)
    # The label that means censored, for each column of labels.
    censored: dict[Hashable, Hashable] = field(default_factory=dict)
    # How each label counts, for each column of labels.
    _sides: dict[Hashable, dict[Hashable, Side]] = field(default_factory=dict)
    # The columns for which a box such as "dropna" was ticked.
    _ticked: dict[str, frozenset[Hashable]] = field(default_factory=dict)

    def set_role(self, role: str, column: Hashable, table: InputTable) -> None:
        """Give a column this role and no other. False says that `table` has no such column."""
        if column is False:
            column = _NoColumn(frozenset(table.columns))
        # What was said of this table before must not come back when its successor goes.
        earlier = [each for each in self._roles.get(role, []) if not _fits(each, table)]
        if not isinstance(column, _NoColumn):
            for answers in self._roles.values():
                answers[:] = [each for each in answers if each != column]
        self._roles[role] = [*earlier, column]

    def roles_in(self, table: InputTable) -> dict[str, Hashable]:
        """Return the column chosen for each role in `table`, or False for none."""
        roles = {}
        for role in ROLES:
            if fitting := [each for each in self._roles.get(role, []) if _fits(each, table)]:
                roles[role] = False if isinstance(fitting[-1], _NoColumn) else fitting[-1]
        return roles

    def filters_in(self, table: InputTable) -> dict[Hashable, list[Hashable]]:
        """Return the values to keep for those columns of `table` that have some."""
        return {name: self.kept[name] for name in table.columns if self.kept.get(name)}

    def sides_in(self, column: Hashable, labels: Sequence[Hashable]) -> dict[Hashable, Side]:
        """Return how each of the `labels` counts, as far as the user said."""
        sides = self._sides.get(column, {})
        return {label: sides[label] for label in labels if label in sides}

    def set_side(self, column: Hashable, label: Hashable, side: Side) -> None:
        """Count a label as positive or negative, or leave its rows out."""
        self._sides.setdefault(column, {})[label] = side

    def set_target(self, column: Hashable, target: Hashable, labels: Sequence[Hashable]) -> None:
        """Make `target` the only positive one among the `labels`."""
        for label, side in self.sides_in(column, labels).items():
            if side == "positive":
                del self._sides[column][label]
        self.set_side(column, target, "positive")

    def tick(self, argument: str, ticked: bool, scores: Sequence[Hashable]) -> None:
        """Turn a switch such as "logits" on or off for these columns of scores."""
        columns = self._ticked.get(argument, frozenset())
        self._ticked[argument] = columns.union(scores) if ticked else columns.difference(scores)

    def switches_for(self, scores: Sequence[Hashable]) -> dict[str, Any]:
        """Return the switches that were turned on for any of these columns, as arguments."""
        ticked = [name for name, columns in self._ticked.items() if columns & set(scores)]
        return {name: SWITCHES[name] for name in ticked}

    def columns_in_use(self) -> list[Hashable]:
        """Return every column that a choice rests on, in whatever table."""
        columns: list[Hashable] = []
        for answer in chain.from_iterable(self._roles.values()):
            columns += answer if isinstance(answer, RepeatedFolds) else [answer]
        columns += [name for name, direction in self.directions.items() if direction]
        columns += [name for name, values in self.kept.items() if values]
        columns += list(self._sides)
        return [name for name in dict.fromkeys(columns) if not isinstance(name, _NoColumn)]


def _fits(answer: Hashable, table: InputTable) -> bool:
    if isinstance(answer, _NoColumn):
        return answer.columns.issuperset(table.columns)
    if isinstance(answer, RepeatedFolds):
        return set(answer) <= set(table.columns)
    return answer in table.columns
