"""The role of each column, which is all that loading needs, and the arguments that name them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.name_matching import folded, words
from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.support.caching import cached_property
from rocwidgets.text.formatting import listing

# The roles that all classifiers share, and the argument of `Results` that each is for.
_SHARED = {
    "label": "y_true",
    "fold": "folds",
    "clusters": "clusters",
    "weight": "sample_weight",
    "counts": "counts",
    "value": "value",
    "time": "time",
    "by": "cohorts",
}
ROLES = (
    "label",
    "time",
    "scores",
    "predicted",
    "fold",
    "model",
    "id",
    "clusters",
    "weight",
    "counts",
    "value",
    "by",
)


@dataclass(frozen=True)
class ScoreColumns:
    """One classifier's columns, and the class of each where that is known."""

    columns: tuple[Any, ...]
    classes: tuple[Hashable, ...] | None = None


@dataclass(frozen=True)
class Roles:
    """The column for each role. It is None or empty where there is none, or none is evident."""

    # A tuple of columns where each row may have several labels.
    label: Any = None
    scores: tuple[Any, ...] = ()
    # For a score that is the probability of the predicted class: the column of that class. The
    # key is None until it is known which score that is.
    predicted: Mapping[Any, Any] = field(default_factory=dict)
    # Two columns where the names of the folds start again in each repeat.
    fold: tuple[Any, ...] = ()
    model: Any = None
    id: Any = None
    clusters: Any = None
    weight: Any = None
    counts: Any = None
    value: Any = None
    time: Any = None
    by: tuple[Any, ...] = ()
    # The `scores`, grouped into classifiers.
    classifiers: Mapping[str, ScoreColumns] = field(default_factory=dict)
    # Whether the rows that share an `id` are one case, scored in several folds.
    cases_are_repeated: bool = False
    # The fields that an argument or the file itself gave, or turned off.
    named: frozenset[str] = frozenset()

    @property
    def multilabel(self) -> bool:
        """Whether there is a column for each of several labels."""
        return isinstance(self.label, tuple)

    @cached_property
    def columns(self) -> dict[str, tuple[Any, ...]]:
        """The columns of each role that has any."""
        columns = {role: as_tuple(getattr(self, role)) for role in ROLES}
        columns["predicted"] = tuple(self.predicted.values())
        return {role: names for role, names in columns.items() if names not in ((), (None,))}

    @cached_property
    def taken(self) -> set[Any]:
        """The columns that have a role."""
        return set().union(*self.columns.values())

    @property
    def shared(self) -> dict[str, tuple[Any, ...]]:
        """The columns that all classifiers share, by the argument of `Results` that each is for."""
        return {_SHARED[role]: names for role, names in self.columns.items() if role in _SHARED}

    def is_open(self, role: str) -> bool:
        """Return whether a role has no column, and no argument has settled it."""
        return role not in self.named and role not in self.columns

    def is_off(self, role: str) -> bool:
        """Return whether an argument said that no column has this role."""
        return role in self.named and role not in self.columns

    def names_in_messages(self, classifiers: Mapping[str, ScoreColumns]) -> dict[str, str]:
        """Return what messages call the `shared` columns, and the scores of these classifiers."""
        scores = {scores_argument(name): each.columns for name, each in classifiers.items()}
        return {
            argument: f"{'the set of columns' if columns[1:] else 'column'} {listing(columns, 4)}"
            for argument, columns in (self.shared | scores).items()
        }


def named_roles(columns: Sequence[Any], given: Mapping[str, Any], multilabel: bool) -> Roles:
    """Return the roles that the `given` arguments name among `columns`."""
    fields: dict[str, Any] = {}
    for role, value in given.items():
        find = partial(find_column, columns, role)
        if value is False:
            continue
        if role == "scores" and isinstance(value, Mapping):
            fields["classifiers"] = {
                str(name): _stated_classifier(columns, name, each) for name, each in value.items()
            }
            value = [name for each in fields["classifiers"].values() for name in each.columns]
        if role == "predicted" and isinstance(value, Mapping):
            fields[role] = {find(score): find(column) for score, column in value.items()}
        elif role == "predicted":
            fields[role] = {None: find(value)}
        elif role in ("scores", "fold", "by") or (role == "label" and type(value) in (list, tuple)):
            fields[role] = tuple(dict.fromkeys(map(find, as_tuple(value))))
        else:
            fields[role] = find(value)
    roles = Roles(**fields, named=frozenset([*given, *fields]))

    if roles.multilabel and not multilabel:
        raise TypeError("label names one column. For several labels a row, pass multilabel=True.")
    if multilabel and not (roles.multilabel and len(roles.label) > 1 and roles.scores):
        raise TypeError("With multilabel=True, pass label=[columns] and scores=[their columns].")
    if multilabel and roles.model is not None:
        raise TypeError("multilabel=True takes no long table. Keep one model's rows with where=.")
    if roles.label in roles.scores:
        raise ValueError(f"Column {roles.label!r} is given as both the label and a score.")
    if roles.time is not None and roles.time in (roles.label, *roles.scores):
        raise ValueError(f"Column {roles.time!r} has another role, and cannot be the time too.")
    if twice := set(roles.by) & {roles.label, roles.model, *roles.scores}:
        raise ValueError(f"Column {listing(twice)} has another role, and cannot name cohorts too.")
    return roles


def _stated_classifier(columns: Sequence[Any], name: Any, stated: Any) -> ScoreColumns:
    """Return an entry of `scores={...}`: one column, a list, or a column for each class."""
    find = partial(find_column, columns, "scores")
    if not isinstance(stated, Mapping):
        return ScoreColumns(tuple(map(find, as_tuple(stated))))
    scores = tuple(map(find, stated.values()))
    if len(set(scores)) < len(scores):
        raise ValueError(f"scores gives two classes of {name!r} one column. Give each its own.")
    return ScoreColumns(scores, tuple(stated))


def as_tuple(values: Any) -> tuple[Any, ...]:
    """Return one value or several as a tuple."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(values) if several else (values,)


def find_column(columns: Sequence[Any], role: str, name: Any) -> Any:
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
