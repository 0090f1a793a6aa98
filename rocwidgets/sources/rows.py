"""The checked, private copy of the user's rows."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from rocwidgets.sources.categories import Categories
from rocwidgets.sources.details import Details
from rocwidgets.sources.follow_up import FollowUp, Timeline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.scores import Scores
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.support.caching import PicklesWithoutCaches, cached_property

# The user's names for the rows: a pandas index, or anything else that an array of positions
# can index. None if the rows are known only by their positions.
RowIndex: TypeAlias = Any


@dataclass(frozen=True, eq=False)
class Splits:
    """How cross-validation made the rows. `checked_rows` takes it in place of `folds`."""

    folds: Categories
    # Each scored row's position in the user's data. It recurs if a row was scored several times.
    input_positions: Ints
    # The repetition that each fold belongs to. Within one, no row is scored twice.
    repeat_of_fold: dict[Hashable, int]
    # The size of a fold, divided by the number of rows that its model was trained on.
    test_to_train: float
    # The names and the number of the rows in the user's data.
    index: RowIndex = None
    input_size: int | None = None


@dataclass(frozen=True, eq=False)
class Unpaired:
    """A record that the classifiers' rows are not known to be the same cases."""

    # Classifiers whose rows do line up have the same value here.
    groups: Mapping[str, Hashable]
    reason: str

    def between(self, a: str, b: str) -> str | None:
        """Return why these two classifiers cannot be paired, or None if they can."""
        return None if self.groups[a] == self.groups[b] else self.reason


@dataclass(frozen=True, eq=False)
class Rows(PicklesWithoutCaches):
    """Columns of equal length, with nothing missing and no row of weight zero."""

    # The true class of each row. In multilabel data it only names the labels: see `members`.
    labels: Categories
    # The scores of each classifier, by its name.
    scores: dict[str, Scores]
    # The default target, or None if the user must name one.
    pos_label: Hashable
    # Each row's own label, if `pos_label` has joined several into one class.
    given_labels: Categories | None = None
    # In multilabel data, whether each row has each of `labels.values`.
    members: Bools | None = None
    # Beside `members`, each row's weight for each target, which is 0 if that truth is not known.
    # Booleans only leave rows out. Floats are sampling weights too, on top of `sample_weight`.
    target_weights: Bools | Floats | None = None
    # With follow-up, each row's time and status. The labels are then the horizons, `members` says
    # who had the event by each, and `target_weights` are the censoring weights.
    timeline: Timeline | None = None

    # The optional arguments of `Results` with these names.
    folds: Categories | None = None
    sample_weight: Floats | None = None
    counts: Floats | None = None
    clusters: Categories | None = None
    value: Floats | None = None

    # Each row's position in the user's data, or None if that is its position here.
    input_positions: Ints | None = None
    # The names of the rows in the user's data.
    index: RowIndex = None
    # The number of rows in the user's data, or None if it is the number here.
    input_size: int | None = None
    # The other columns of the user's data. Like `index`, they go by `input_positions`.
    details: Details | None = None

    # Each row's cohort, from the `by` columns of a table.
    cohorts: Categories | None = None
    splits: Splits | None = None
    # The number of rows that `dropna` dropped, and how many had no value in each column.
    dropped: int = 0
    missing: Mapping[str, int] = field(default_factory=dict)
    unpaired: Unpaired | None = None
    provenance: Provenance = field(default_factory=Provenance)

    def __len__(self) -> int:
        return len(self.labels)

    def marked_unpaired(self, unpaired: Unpaired) -> Rows:
        """Return the same rows, with a record that the classifiers' may be different cases."""
        if self.dropped:
            raise ValueError(f"dropna cannot drop a case for every classifier. {unpaired.reason}")
        return replace(self, unpaired=unpaired)

    def with_censoring_estimated(self) -> Rows:
        """Return the rows with the censoring weights that they give, within any `cohorts`."""
        if self.timeline is None:
            return self
        row_weights = self.merged_weights
        reach = None
        if self.cohorts is None:
            weights = self.timeline.weights(row_weights)
        else:
            weights = np.empty((len(self), len(self.timeline.horizons)), order="F")
            reach = np.empty(len(self))
            for rows in filter(len, self.cohorts.rows_of_each()):
                cohort = self.timeline[rows]
                weights[rows] = cohort.weights(None if row_weights is None else row_weights[rows])
                reach[rows] = cohort.reach
        timeline = replace(self.timeline, cohort_reach=reach)
        return replace(self, target_weights=weights, timeline=timeline)

    @property
    def follow_up(self) -> FollowUp | None:
        """What was observed of these patients by each horizon, or None without follow-up."""
        return None if self.timeline is None else self.timeline.summary(self.cases_per_row)

    def is_class(self, label: Hashable) -> Bools:
        """Return True at the rows that have this label."""
        code = self.labels.values.index(label)
        return self.labels.codes == code if self.members is None else self.members[:, code]

    def weights_of_target(self, target: Hashable) -> Bools | Floats:
        """Return the column of `target_weights` for `target`, or else True for every row."""
        if self.target_weights is None:
            return np.ones(len(self), dtype=bool)
        return self.target_weights[:, self.labels.values.index(target)]

    def is_known(self, target: Hashable) -> Bools:
        """Return True at the rows that count for `target`."""
        return self.weights_of_target(target).astype(bool, copy=False)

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
            weights = self.weights_of_target(target).astype(np.float64, copy=False)
            sample_weight = weights if sample_weight is None else weights * sample_weight
        reason = f"whose truth for {target!r} is not known"
        one_target = replace(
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
        return replace(one_target.where(known), folds=folds)

    def class_weights(self, weights: Floats | None) -> Floats:
        """Return the sum of `weights`, or else the number of rows, for each class."""
        if self.members is not None:
            if self.target_weights is None:
                return self._column_sums(self.members, weights)
            return self._column_sums(self.members * self.target_weights, weights)
        if weights is None:
            return self.labels.sizes.astype(np.float64)
        return np.bincount(self.labels.codes, weights, len(self.labels.values)).astype(np.float64)

    def known_weights(self, weights: Floats | None) -> Floats | None:
        """Return the weight of all rows for each target, or None if the targets share theirs."""
        if self.target_weights is None:
            return None
        return self._column_sums(self.target_weights, weights)

    def multilabel_weight(self, weights: Floats | None) -> float | None:
        """Return the weight of all rows if a row may have several labels, and otherwise None."""
        if self.members is None:
            return None
        return len(self) if weights is None else float(weights.sum())

    def _column_sums(self, matrix: Bools | Floats, weights: Floats | None) -> Floats:
        return (np.ones(len(self)) if weights is None else weights) @ matrix

    @cached_property
    def times_scored(self) -> Ints | None:
        """How often cross-validation scored each row's case, or None if it scored each once."""
        if self.splits is None or self.input_positions is None:
            return None
        times = np.bincount(self.input_positions)
        return times[self.input_positions] if times.max(initial=0) > 1 else None

    @cached_property
    def repeats(self) -> int:
        """How often every case was scored, or 1 if that differs between cases."""
        times = self.times_scored
        if times is None or times.min() != times.max():
            return 1
        return int(times[0])

    @property
    def cases_per_row(self) -> Floats | None:
        """How many cases each row stands for, or None where each is one."""
        if self.times_scored is None:
            return self.counts
        return (1.0 if self.counts is None else self.counts) / self.times_scored

    @property
    def are_units(self) -> bool:
        """Whether each row is one independent case, whatever it weighs."""
        return self.clusters is None and self.cases_per_row is None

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
        """The weight of each row within its fold, or None if each counts once."""
        if self.sample_weight is None:
            return self.counts
        if self.counts is None:
            return self.sample_weight
        return self.sample_weight * self.counts

    @cached_property
    def merged_weights(self) -> Floats | None:
        """The weight of each row among all folds, so that every case counts `repeats` times."""
        if self.times_scored is None or self.repeats > 1:
            return self.weights
        return (1.0 if self.weights is None else self.weights) / self.times_scored

    def where(self, wanted: Bools) -> Rows:
        """Return only the rows at which `wanted` is True."""
        kept = np.flatnonzero(wanted)
        return replace(
            self,
            labels=self.labels[kept],
            given_labels=None if self.given_labels is None else self.given_labels[kept],
            members=None if self.members is None else self.members[kept],
            target_weights=None if self.target_weights is None else self.target_weights[kept],
            timeline=None if self.timeline is None else self.timeline[kept],
            scores={
                name: replace(scores, values=scores.values[kept])
                for name, scores in self.scores.items()
            },
            folds=None if self.folds is None else self.folds.where(kept),
            sample_weight=None if self.sample_weight is None else self.sample_weight[kept],
            counts=None if self.counts is None else self.counts[kept],
            clusters=None if self.clusters is None else self.clusters.where(kept),
            value=None if self.value is None else self.value[kept],
            cohorts=None if self.cohorts is None else self.cohorts.where(kept),
            input_positions=kept if self.input_positions is None else self.input_positions[kept],
            input_size=len(self) if self.input_positions is None else self.input_size,
        )

    def names_of(self, selected: Bools, *, on_a_tie: bool) -> RowIndex:
        """Return the user's names of the `selected` rows, or else their positions, each once.

        A case that was scored several times is included if most of its rows are selected. If
        exactly half are, `on_a_tie` decides.
        """
        if self.input_positions is None:
            positions = np.flatnonzero(selected)
        else:
            votes = np.bincount(self.input_positions, np.where(selected, 1, -1))
            elected = votes >= 0 if on_a_tie else votes > 0
            scored = np.bincount(self.input_positions) > 0
            positions = np.flatnonzero(scored & elected)
        return positions if self.index is None else self.index[positions]
