"""What a `Results` draws its curves from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.weights import as_exact_multiples
from rocwidgets.sources.categories import code_type, plain
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows, Scores, Splits
from rocwidgets.support.arrays import Bools, Floats, Ints, picked
from rocwidgets.support.caching import PicklesWithoutCaches, cached, cached_property
from rocwidgets.support.parallel import map_on_cores
from rocwidgets.text.formatting import listing


@dataclass(frozen=True, eq=False)
class Outline:
    """What is known of the data without sorting it."""

    classes: tuple[Hashable, ...]
    # The weight of each class: 0 where it has a column of scores but no rows.
    class_weights: Floats
    pos_label: Hashable
    # What each classifier's scores are. Their values are the rows' only in a `RowSource`.
    scores: Mapping[str, Scores]
    folds: tuple[Hashable, ...]
    size: int
    dropped: int = 0
    # What intervals must allow for: "clustered", "weighted", "repeated", or "plain" where the
    # weights of a curve count independent rows. All but the last need `Source.rows`.
    sampling: str = "plain"
    # How many of the dropped rows each column lacked.
    missing: Mapping[str, int] = field(default_factory=dict)
    # Where a row may have several labels, the weight of all rows; else None.
    multilabel_weight: float | None = None
    # Where the targets have weights of their own, that of all rows for each class; else None.
    known_weights: Floats | None = None

    def total_weight(self, target: Hashable) -> float:
        """Return the weight of the positives and the negatives of `target`."""
        if self.known_weights is not None:
            return float(self.known_weights[self.classes.index(target)])
        return self.multilabel_weight or float(self.class_weights.sum())

    @cached_property
    def weight_of(self) -> dict[Hashable, float]:
        """The weight of each class that has rows."""
        weights = zip(self.classes, self.class_weights.tolist(), strict=True)
        return {label: weight for label, weight in weights if weight}

    @cached_property
    def targets(self) -> tuple[Hashable, ...]:
        """The classes that have rows, and scores from every classifier."""
        present = tuple(self.weight_of)
        if self.multilabel_weight:
            return tuple(
                label
                for label, positives in self.weight_of.items()
                if positives < self.total_weight(label) * (1 - 1e-12)
            )
        if len(present) == 2:
            return present
        scored = [set(scores.classes) for scores in self.scores.values()]
        return tuple(label for label in present if all(label in classes for classes in scored))

    @property
    def with_curves(self) -> tuple[Hashable, ...]:
        """The `targets` that have both positives and negatives here, as all do outside a cohort."""
        return self.targets

    @property
    def first_target(self) -> Hashable:
        """The class that an explorer opens on: `pos_label`, or else the rarest."""
        if self.pos_label is not None:
            return self.pos_label
        return min(self.targets, key=self.weight_of.__getitem__)

    def check_classifier(self, classifier: Any) -> str:
        """The name of `classifier`, which may be None where there is only one."""
        if classifier is None and len(self.scores) == 1:
            return next(iter(self.scores))
        if classifier is None or str(classifier) not in self.scores:
            problem = "Name a classifier" if classifier is None else f"No classifier {classifier!r}"
            raise ValueError(f"{problem}: choose from {listing(self.scores)}.")
        return str(classifier)

    def check_target(self, target: Any) -> Hashable:
        """`target` as the labels spell it; None means `pos_label`."""
        target = self.pos_label if target is None else plain(target)
        if target in self.targets:
            return self.targets[self.targets.index(target)]
        choose = f"choose from {listing(self.targets)}."
        if target is None:
            raise ValueError(f"Name a target, or give Results a pos_label: {choose}")
        if target not in self.classes:
            raise ValueError(f"The target {target!r} is not a class: {choose}")
        lack = "no column of scores" if target in self.weight_of else "no rows"
        lack = "no negatives" if self.multilabel_weight and target in self.weight_of else lack
        raise UndefinedCurve(f"The class {target!r} has {lack}, and so no curve: {choose}")

    def other_than(self, target: Hashable) -> Hashable:
        """The second class, where there are two."""
        others = [label for label in self.weight_of if label != target]
        return others[0] if len(others) == 1 and not self.multilabel_weight else None


class Source(ABC, PicklesWithoutCaches):
    """Scores that can be sorted into curves."""

    def __init__(self) -> None:
        # Unlike `id`, it is never used again, and a pickle keeps it.
        self.rows_id = uuid4().int

    @property
    @abstractmethod
    def outline(self) -> Outline:
        """The classes, classifiers and folds."""

    @property
    @abstractmethod
    def rows(self) -> Rows:
        """The single rows, for the work that needs them."""

    @property
    @abstractmethod
    def provenance(self) -> Provenance:
        """Where the rows came from. A cohort has that of the whole."""

    @abstractmethod
    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        """The curve of all rows."""

    @abstractmethod
    def of_folds(self, classifier: str, target: Hashable, folds: list[int]) -> RankedCurve:
        """The curve of the folds with these numbers. One of its classes may be empty."""

    @abstractmethod
    def fold_sizes(self, target: Hashable, /) -> tuple[Ints, Ints]:
        """The number of positive and of negative rows in each fold."""

    @abstractmethod
    def only_zero_and_one(self, classifier: str) -> bool:
        """Whether the scores look like predicted labels."""

    def for_target(self, target: Hashable) -> Source:
        """Return the source of the rows that count for `target`, with that target's weights."""
        return self

    @property
    def all_targets(self) -> Source:
        """The source that `for_target` took this one from, or else itself."""
        return self

    def reversible(self, classifier: str) -> bool:
        """Whether the second class's curve is the first one's read from the other end."""
        return False

    @property
    def binned(self) -> bool:
        """Whether distinct scores were pooled, so that curves have only some of their points."""
        return False

    def extreme_curves(self, classifier: str, target: Hashable) -> tuple[RankedCurve, RankedCurve]:
        """The lowest and the highest curve that the rows can have. Only their rates count."""
        return (self.merged(classifier, target),) * 2

    def class_rows(self, target: Hashable) -> list[int] | None:
        """The numbers of positive and of negative rows, where they are known without `rows`."""
        return None

    def remarks(self) -> tuple[str, ...]:
        """What a reader should know of the source, though nothing is amiss."""
        return ()

    @property
    def rounds(self) -> list[list[int]]:
        """The folds' numbers, in rounds within which no row is scored twice."""
        return [list(range(len(self.outline.folds)))]

    @property
    def test_to_train(self) -> float:
        """The size of a fold over that of the rows that its model was trained on."""
        return 1 / max(len(self.outline.folds) - 1, 1)


class RowSource(Source):
    """Rows in memory. Sorting them is the only O(n log n) step of the package."""

    def __init__(self, rows: Rows) -> None:
        super().__init__()
        self._rows = rows

    @property
    def rows(self) -> Rows:
        return self._rows

    @property
    def provenance(self) -> Provenance:
        return self._rows.provenance

    @property
    def outline(self) -> Outline:
        return self._outline

    @cached_property
    def _outline(self) -> Outline:
        rows = self.rows
        total = len(rows) if rows.weights is None else float(rows.weights.sum())
        return Outline(
            rows.labels.values,
            rows.class_weights(rows.weights),
            rows.pos_label,
            rows.scores,
            () if rows.folds is None else rows.folds.values,
            len(rows),
            rows.dropped,
            rows.sampling,
            rows.missing,
            None if rows.members is None else total,
            rows.known_weights(rows.weights),
        )

    def for_target(self, target: Hashable) -> RowSource:
        return self._by_target.get(target, self)

    @cached_property
    def _by_target(self) -> dict[Hashable, RowSource]:
        if self.outline.known_weights is None:
            return {}
        return {target: TargetRows(self, target) for target in self.outline.classes}

    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        if (own := self.for_target(target)) is not self:
            return own.merged(classifier, target)
        scores, lower = self.rows.scores[classifier].towards(target)
        weights, correction = self._summable(self.rows.merged_weights)
        curve = sort_curve(scores, self.rows.is_class(target), weights, lower)
        return replace(curve, repeats=self.rows.repeats, correction=correction)

    def of_folds(self, classifier: str, target: Hashable, folds: list[int]) -> RankedCurve:
        if (own := self.for_target(target)) is not self:
            return own.of_folds(classifier, target, folds)
        scores, lower = self.rows.scores[classifier].towards(target)
        groups, (weights, correction) = self._rows_by_fold(target), self._fold_weights

        def rank(side: int) -> Ranking:
            rows = np.concatenate([groups[2 * fold + side] for fold in folds], dtype=np.intp)
            return Ranking.sort(scores[rows], None if weights is None else weights[rows], lower)

        return RankedCurve(rank(1), rank(0), correction=correction)

    @cached_property
    def _fold_weights(self) -> tuple[Floats | None, float]:
        return self._summable(self.rows.weights)

    def _summable(self, weights: Floats | None) -> tuple[Floats | None, float]:
        if weights is None or self.rows.sample_weight is None or not len(weights):
            return weights, 1.0
        return as_exact_multiples(weights)

    @cached(2)
    def fold_sizes(self, target: Hashable, /) -> tuple[Ints, Ints]:
        if (own := self.for_target(target)) is not self:
            return own.fold_sizes(target)
        folds = self.rows.folds
        assert folds is not None
        of_target = folds.codes.compress(self.rows.is_class(target))
        positives = np.bincount(of_target, minlength=len(folds.values))
        return positives, folds.sizes - positives

    def only_zero_and_one(self, classifier: str) -> bool:
        scores = self.rows.scores[classifier].values
        binary = all(((part == 0) | (part == 1)).all() for part in (scores[:100], scores))
        return binary and scores.min() < scores.max()

    def reversible(self, classifier: str) -> bool:
        one_column = len(self.rows.scores[classifier].classes) == 1
        return one_column and self.rows.merged_weights is None

    @property
    def _splits(self) -> Splits | None:
        return self.rows.splits

    @property
    def rounds(self) -> list[list[int]]:
        if (splits := self._splits) is None:
            return super().rounds
        rounds: dict[int, list[int]] = {}
        for number, fold in enumerate(self.outline.folds):
            rounds.setdefault(splits.repeat_of_fold[fold], []).append(number)
        return list(rounds.values())

    @property
    def test_to_train(self) -> float:
        splits = self._splits
        return super().test_to_train if splits is None else splits.test_to_train

    @cached(1)
    def _rows_by_fold(self, target: Hashable, /) -> list[Ints]:
        """The negative and then the positive rows of each fold in turn."""
        folds = self.rows.folds
        assert folds is not None
        codes = folds.codes.astype(code_type(2 * len(folds.values)))
        groups = 2 * codes + self.rows.is_class(target)
        # A stable sort of small integers is a radix sort, and keeps each group's rows in order.
        order = groups.argsort(kind="stable").astype(code_type(len(folds)))
        sizes = np.column_stack(self.fold_sizes(target)[::-1])
        return np.split(order, sizes.cumsum()[:-1])


class TargetRows(RowSource):
    """The rows that count for one target, where each target has weights of its own.

    It shares the identity, the classes and the folds of the source of all targets.
    """

    def __init__(self, all_targets: RowSource, target: Hashable) -> None:
        self._all_targets = all_targets
        self._target = target
        self.rows_id = all_targets.rows_id

    @property
    def all_targets(self) -> RowSource:
        return self._all_targets

    def for_target(self, target: Hashable) -> RowSource:
        return self if target == self._target else self._all_targets.for_target(target)

    @property
    def rows(self) -> Rows:
        return _rows_for_target(self._all_targets, self._target)

    @property
    def provenance(self) -> Provenance:
        return self._all_targets.provenance

    @cached_property
    def _outline(self) -> Outline:
        return replace(self._all_targets.outline, size=len(self.rows))

    @property
    def _splits(self) -> Splits | None:
        return self._all_targets._splits

    @property
    def test_to_train(self) -> float:
        return self._all_targets.test_to_train


# Copies for all targets would double the memory. Work goes through them one after another.
@cached(2)
def _rows_for_target(source: RowSource, target: Hashable, /) -> Rows:
    return source.rows.for_target(target)


def sort_curve(scores: Floats, positive: Bools, weights: Floats | None, lower: bool) -> RankedCurve:
    """Sort each class's scores on their own, which is several times cheaper than one argsort."""

    def rank(members: Bools) -> Ranking:
        kept = None if weights is None else picked(weights, members)
        return Ranking.sort(picked(scores, members), kept, lower)

    positives, negatives = map_on_cores(rank, [positive, ~positive], len(scores))
    return RankedCurve(positives, negatives)
