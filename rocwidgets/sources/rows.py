"""The checked, private copy of the rows that a `Results` is made of."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rocwidgets.sources.categories import Categories
from rocwidgets.sources.provenance import Provenance
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.support.caching import PicklesWithoutCaches, cached_property

# What logits can be turned into.
PROBABILITIES = "probabilities"
LOG_ODDS = "log odds"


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
    # Where they came as logits, what they are now: `PROBABILITIES` or `LOG_ODDS`.
    from_logits: str | None = None

    def towards(self, target: Hashable) -> tuple[Floats, bool]:
        """The scores for `target`, and whether the low ones point to it."""
        if target in self.classes:
            return self.values[:, self.classes.index(target)], self.lower
        return self.values[:, 0], not self.lower

    def for_target(self, target: Hashable) -> Scores:
        """Return only the column of `target`, without copying it."""
        column, lower = self.towards(target)
        return replace(self, values=column[:, None], classes=(target,), lower=lower)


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
    # Beside `members`, each row's weight for each target: 0 where that truth is not known.
    # Booleans only leave rows out. Floats are sampling weights too, on top of `sample_weight`.
    target_weights: Bools | Floats | None = None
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

    def own_weights(self, target: Hashable) -> Bools | Floats:
        """Return the column of `target_weights` for `target`, or else True for every row."""
        if self.target_weights is None:
            return np.ones(len(self), dtype=bool)
        return self.target_weights[:, self.labels.values.index(target)]

    def is_known(self, target: Hashable) -> Bools:
        """Return True at the rows that count for `target`."""
        return self.own_weights(target).astype(bool, copy=False)

    @property
    def without_known_target(self) -> Bools:
        """True at the rows that count for no target."""
        if self.target_weights is None:
            return np.zeros(len(self), dtype=bool)
        return np.asarray(~self.target_weights.any(axis=1))

    @property
    def _targets_are_weighted(self) -> bool:
        return self.target_weights is not None and self.target_weights.dtype != bool

    def for_target(self, target: Hashable) -> Rows:
        """Return the rows that count for `target`, with its truth, scores and weights alone."""
        known = self.is_known(target)
        sample_weight = self.sample_weight
        if self._targets_are_weighted:
            own = self.own_weights(target).astype(np.float64, copy=False)
            sample_weight = own if sample_weight is None else own * sample_weight
        reason = f"whose truth for {target!r} is not known"
        columns = replace(
            self,
            labels=Categories((target,), self.labels.codes),
            members=self.is_class(target)[:, None],
            target_weights=None,
            scores={name: scores.for_target(target) for name, scores in self.scores.items()},
            sample_weight=sample_weight,
            provenance=self.provenance.leaving_out(len(self) - int(known.sum()), reason),
        )
        # A fold keeps its number for every target, even if none of its rows is left.
        folds = None if self.folds is None else self.folds[known]
        return replace(columns.where(known), folds=folds)

    def known_weights(self, weights: Floats | None) -> Floats | None:
        """Return the weight of all rows for each target, or None if the targets share theirs."""
        if self.target_weights is None:
            return None
        return (np.ones(len(self)) if weights is None else weights) @ self.target_weights

    def class_weights(self, weights: Floats | None) -> Floats:
        """The sum of `weights`, or else the number of rows, for each class."""
        if self.members is not None:
            own = (
                self.members if self.target_weights is None else self.members * self.target_weights
            )
            return (np.ones(len(self)) if weights is None else weights) @ own
        if weights is None:
            return self.labels.sizes.astype(np.float64)
        return np.bincount(self.labels.codes, weights, len(self.labels.values)).astype(np.float64)

    @cached_property
    def times_scored(self) -> Ints | None:
        """How often each row's original was scored; None if each was scored once."""
        if self.splits is None or self.source is None:
            return None
        times = np.bincount(self.source)
        return times[self.source] if times.max(initial=0) > 1 else None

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
        if self.sample_weight is not None or self._targets_are_weighted:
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
            target_weights=None if self.target_weights is None else self.target_weights[kept],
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
