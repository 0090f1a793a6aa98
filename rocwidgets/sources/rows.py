"""The checked, private copy of the rows that a `Results` is made of."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rocwidgets.core.arrays import Bools, Floats, Ints
from rocwidgets.core.caching import PicklesWithoutCaches, cached_property
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.provenance import Provenance


@dataclass(frozen=True, eq=False)
class Scores:
    """One classifier's checked scores: `values[:, k]` is for `classes[k]`."""

    values: Floats
    classes: tuple[Hashable, ...]
    lower: bool = False
    method: str | None = None
    estimator: str | None = None
    # Where an estimator with a threshold of its own cuts for each class; None if folds differ.
    thresholds: Mapping[Hashable, float | None] = field(default_factory=dict)
    # The kind that the user stated, if any. `kind_of` has the last word.
    kind: str | None = None

    def towards(self, target: Hashable) -> tuple[Floats, bool]:
        """The scores for `target`, and whether the low ones point to it."""
        if target in self.classes:
            return self.values[:, self.classes.index(target)], self.lower
        return self.values[:, 0], not self.lower


@dataclass(frozen=True, eq=False)
class Splits:
    """How cross-validation made the rows. It may stand for `folds`.

    `source` is the position in the user's data of each scored row, which repeats where a row was
    scored more than once. `repeat_of_fold` numbers each fold's round of disjoint test sets.
    """

    folds: Categories
    source: Ints
    repeat_of_fold: dict[Hashable, int]
    test_to_train: float
    index: Any = None
    passed: int | None = None


@dataclass(frozen=True, eq=False)
class Unpaired:
    """Nothing shows that the classifiers' rows are the same cases, for this `reason`.

    Classifiers whose rows do line up have the same value in `groups`.
    """

    groups: Mapping[str, Hashable]
    reason: str

    def between(self, a: str, b: str) -> str | None:
        """The reason, if it applies to these two classifiers."""
        return None if self.groups[a] == self.groups[b] else self.reason


@dataclass(frozen=True, eq=False)
class Rows(PicklesWithoutCaches):
    """Columns of equal length, with nothing missing and no row of weight zero."""

    labels: Categories
    scores: dict[str, Scores]
    pos_label: Hashable
    # Where a row may have several labels: a column for each of `labels.values`.
    members: Bools | None = None
    folds: Categories | None = None
    sample_weight: Floats | None = None
    counts: Floats | None = None
    clusters: Categories | None = None
    # Each row's position in the user's data; None where that is its position here.
    source: Ints | None = None
    index: Any = None
    # How many rows the user's data had; None where `source` is.
    passed: int | None = None
    # The `by` columns of a table.
    cohorts: Categories | None = None
    splits: Splits | None = None
    dropped: int = 0
    missing: Mapping[str, int] = field(default_factory=dict)
    unpaired: Unpaired | None = None
    provenance: Provenance = field(default_factory=Provenance)

    def __len__(self) -> int:
        return len(self.labels)

    def not_lined_up(self, unpaired: Unpaired) -> Rows:
        """The same rows, of which it is not known that the classifiers' are the same cases."""
        if self.dropped:
            raise ValueError(f"dropna cannot drop a case for every classifier. {unpaired.reason}")
        return replace(self, unpaired=unpaired)

    def is_class(self, label: Hashable) -> Bools:
        """True at the rows that have this label."""
        at = self.labels.values.index(label)
        return self.labels.codes == at if self.members is None else self.members[:, at]

    def class_weights(self, weights: Floats | None) -> Floats:
        """The sum of `weights`, or else the number of rows, for each class."""
        if self.members is not None:
            return (np.ones(len(self)) if weights is None else weights) @ self.members
        if weights is None:
            return self.labels.sizes.astype(np.float64)
        return np.bincount(self.labels.codes, weights, len(self.labels.values)).astype(np.float64)

    @cached_property
    def times_scored(self) -> Ints | None:
        """How often each row's original was scored; None if each was scored once."""
        if self.splits is None or self.source is None:
            return None
        times = np.bincount(self.source)
        return times[self.source] if times.max() > 1 else None

    @cached_property
    def repeats(self) -> int:
        """How often every original was scored, or 1 where that differs between them."""
        times = self.times_scored
        return int(times[0]) if times is not None and times.min() == times.max() else 1

    @property
    def sampling(self) -> str:
        """The strongest way in which the rows are not independent and of equal weight."""
        if self.clusters is not None:
            return "clustered"
        if self.sample_weight is not None:
            return "weighted"
        return "plain" if self.times_scored is None else "repeated"

    @cached_property
    def weights(self) -> Floats | None:
        """The weight of each row within its fold."""
        if self.sample_weight is None or self.counts is None:
            return self.counts if self.sample_weight is None else self.sample_weight
        return self.sample_weight * self.counts

    @cached_property
    def merged_weights(self) -> Floats | None:
        """The weight of each row among all, so that every original counts `repeats` times."""
        if self.times_scored is None or self.repeats > 1:
            return self.weights
        return (1.0 if self.weights is None else self.weights) / self.times_scored

    def where(self, wanted: Bools) -> Rows:
        """Only the rows at which `wanted` is True."""
        kept = np.flatnonzero(wanted)
        return replace(
            self,
            labels=self.labels[kept],
            members=None if self.members is None else self.members[kept],
            scores={name: replace(s, values=s.values[kept]) for name, s in self.scores.items()},
            folds=None if self.folds is None else self.folds.where(kept),
            sample_weight=None if self.sample_weight is None else self.sample_weight[kept],
            counts=None if self.counts is None else self.counts[kept],
            clusters=None if self.clusters is None else self.clusters.where(kept),
            cohorts=None if self.cohorts is None else self.cohorts.where(kept),
            source=kept if self.source is None else self.source[kept],
            passed=len(self) if self.source is None else self.passed,
        )

    def names_of(self, members: Bools, *, on_a_tie: bool) -> Any:
        """The user's own index of the `members`, or else their positions, each once.

        A row that was scored several times is a member if it is one in most of them, and
        `on_a_tie` if in half.
        """
        if self.source is None:
            positions = np.flatnonzero(members)
        else:
            votes = np.bincount(self.source, np.where(members, 1, -1))
            scored = np.bincount(self.source) > 0
            positions = np.flatnonzero(scored & (votes >= 0 if on_a_tie else votes > 0))
        return positions if self.index is None else self.index[positions]
