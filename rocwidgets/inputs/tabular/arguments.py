"""The arguments of `from_frame`, checked against the columns of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.name_matching import folded, words
from rocwidgets.inputs.tabular.roles import Roles, ScoreColumns
from rocwidgets.sources.categories import plain
from rocwidgets.text.formatting import listing

_ROLES = (
    "label",
    "scores",
    "predicted",
    "fold",
    "model",
    "id",
    "clusters",
    "weight",
    "counts",
    "by",
)


@dataclass(frozen=True)
class Arguments:
    """The `roles` that were named, the rows to keep, and the `options` that go on to `Results`."""

    roles: Roles
    # The column of `predicted=` where it does not say which score it belongs to.
    predicted: Any
    where: Mapping[Any, list[Any]]
    options: Mapping[str, Any]

    @classmethod
    def of(
        cls, columns: Sequence[Any], declared: Mapping[str, Any], keywords: Mapping[str, Any]
    ) -> Arguments:
        """Sort `keywords`, for a table with these `columns` whose file `declared` some roles."""
        options = {name: value for name, value in keywords.items() if name not in _ROLES}
        where = options.pop("where", None) or {}
        if not isinstance(where, Mapping):
            raise TypeError("where must map columns to the values to keep: {column: [value, ...]}.")
        where = {
            find_column(columns, name, "where"): list(map(plain, as_list(kept)))
            for name, kept in where.items()
        }

        given = dict(declared)
        given |= {role: keywords[role] for role in _ROLES if keywords.get(role) is not None}
        _check_multilabel(given, bool(options.get("multilabel")))
        fields: dict[str, Any] = {}
        for role, value in given.items():
            if value is not False:
                fields |= _fields_for(role, value, columns)
        predicted = fields.pop("predicted column", None)
        named = frozenset([*given, "repeat"] if "fold" in given else given)
        roles = Roles(**fields, named=named)
        if roles.label in roles.scores:
            raise ValueError(f"Column {roles.label!r} is given as both the label and a score.")
        if twice := set(roles.by) & {roles.label, roles.model, *roles.scores}:
            raise ValueError(
                f"Column {listing(twice)} has another role, and cannot name cohorts too."
            )
        return cls(roles, predicted, where, options)

    def states_kind(self, classifier: str) -> bool:
        """Return whether an argument says what the scores of `classifier` are."""
        kind = self.options.get("kind")
        stated = kind.get(classifier) if isinstance(kind, Mapping) else kind
        return stated is not None or bool(self.options.get("logits"))


def _check_multilabel(given: Mapping[str, Any], multilabel: bool) -> None:
    several_labels = isinstance(given.get("label"), list | tuple)
    if several_labels and not multilabel:
        raise TypeError("label names one column. For several labels a row, pass multilabel=True.")
    if multilabel and not (several_labels and len(given["label"]) > 1 and "scores" in given):
        raise TypeError("With multilabel=True, pass label=[columns] and scores=[their columns].")
    if multilabel and given.get("model", False) is not False:
        raise TypeError("multilabel=True takes no long table. Keep one model's rows with where=.")


def _fields_for(role: str, value: Any, columns: Sequence[Any]) -> dict[str, Any]:
    """Return the fields of `Roles` that one argument sets."""

    def find(names: Any) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(find_column(columns, name, role) for name in as_list(names)))

    if role == "scores" and isinstance(value, Mapping):
        classifiers = {}
        for name, own in value.items():
            if not isinstance(own, Mapping):
                classifiers[str(name)] = ScoreColumns(find(own))
            elif len(find(own.values())) == len(own):
                classifiers[str(name)] = ScoreColumns(find(own.values()), tuple(own))
            else:
                raise ValueError(
                    f"scores gives two classes of {name!r} one column. Give each its own."
                )
        scores = find(name for each in classifiers.values() for name in each.columns)
        return {"scores": scores, "classifiers": classifiers}
    if role == "predicted" and isinstance(value, Mapping):
        return {role: {find(score)[0]: find(column)[0] for score, column in value.items()}}
    if role == "predicted":
        return {"predicted column": find_column(columns, value, role)}
    is_list = isinstance(value, list | tuple)
    if role == "fold" and is_list and len(find(value)) == 2:
        return dict(zip(("repeat", "fold"), find(value), strict=True))
    if role in ("scores", "by") or (role == "label" and is_list):
        return {role: find(value)}
    return {role: find_column(columns, value, role)}


def as_list(values: Any) -> list[Any]:
    """Return one value or several as a list."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def find_column(columns: Sequence[Any], name: Any, role: str) -> Any:
    """Return the column called `name`, or else the only one that differs just in case or spaces."""
    if not isinstance(name, str | int | np.integer):
        raise TypeError(f"{role} must be the name of a column, not {type(name).__name__}.")
    if name in columns:
        return name
    for simplified in (folded, words):
        alike = [column for column in columns if simplified(column) == simplified(name)]
        if len(alike) == 1:
            return alike[0]
    raise ValueError(
        f"There is no column {name!r} for {role}=. The columns are {listing(columns)}."
    )
