"""The role of each column: all that loading needs to know of a table."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.support.caching import cached_property
from rocwidgets.text.formatting import listing

_SHARED = {
    "label": "y_true",
    "fold": "folds",
    "weight": "sample_weight",
    "counts": "counts",
    "clusters": "clusters",
    "by": "cohorts",
}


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
    # For a score that is the probability of the predicted class: the column of that class.
    predicted: Mapping[Any, Any] = field(default_factory=dict)
    # The column under which the names of the folds start again.
    repeat: Any = None
    fold: Any = None
    model: Any = None
    id: Any = None
    clusters: Any = None
    weight: Any = None
    counts: Any = None
    by: tuple[Any, ...] = ()
    # The `scores`, grouped into classifiers.
    classifiers: Mapping[str, ScoreColumns] = field(default_factory=dict)
    # Whether the rows that share an `id` are one case, scored in several folds.
    cases_are_repeated: bool = False
    # The roles that an argument or the file itself gave, or turned off.
    named: frozenset[str] = frozenset()

    @property
    def multilabel(self) -> bool:
        """Whether there is a column for each of several labels."""
        return isinstance(self.label, tuple)

    @property
    def first_label(self) -> Any:
        """The column of labels, or the first of several."""
        return self.label[0] if self.multilabel else self.label

    @cached_property
    def columns(self) -> dict[str, tuple[Any, ...]]:
        """The columns of each role that has any, under the name of its argument."""
        columns = {
            "label": self.label if self.multilabel else (self.label,),
            "scores": self.scores,
            "predicted": tuple(self.predicted.values()),
            "fold": (self.repeat, self.fold),
            "model": (self.model,),
            "id": (self.id,),
            "clusters": (self.clusters,),
            "weight": (self.weight,),
            "counts": (self.counts,),
            "by": self.by,
        }
        return {
            role: filled
            for role, names in columns.items()
            if (filled := tuple(name for name in names if name is not None))
        }

    @property
    def shared(self) -> dict[str, tuple[Any, ...]]:
        """The columns that all classifiers share, by the argument of `Results` that each is for."""
        columns = self.columns
        return {argument: columns[role] for role, argument in _SHARED.items() if role in columns}

    def names_in_messages(self, classifiers: Mapping[str, ScoreColumns]) -> dict[str, str]:
        """Return what messages call the `shared` columns, and the scores of these classifiers."""
        scores = {scores_argument(name): each.columns for name, each in classifiers.items()}
        names = {}
        for argument, columns in (self.shared | scores).items():
            noun = "column" if len(columns) == 1 else "the set of columns"
            names[argument] = f"{noun} {listing(columns, 4)}"
        return names

    @cached_property
    def taken(self) -> set[Any]:
        """The columns that have a role."""
        return {name for names in self.columns.values() for name in names}

    def is_off(self, role: str) -> bool:
        """Return whether an argument said that no column has this role."""
        return role in self.named and getattr(self, role) is None
