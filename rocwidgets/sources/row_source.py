"""A source of single rows in memory."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.weights import as_exact_multiples
from rocwidgets.sources.categories import code_type
from rocwidgets.sources.outline import Outline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows, Splits
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats, Ints, picked
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.support.parallel import map_on_cores


class RowSource(Source):
    """A source of rows in memory. Sorting them is the only O(n log n) step of the package."""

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
        return Outline(
            classes=rows.labels.values,
            class_weights=rows.class_weights(rows.weights),
            pos_label=rows.pos_label,
            scores=rows.scores,
            folds=() if rows.folds is None else rows.folds.values,
            size=len(rows),
            dropped=rows.dropped,
            sampling=rows.sampling,
            missing=rows.missing,
            multilabel_weight=rows.multilabel_weight(rows.weights),
            known_weights=rows.known_weights(rows.weights),
            follow_up=rows.follow_up,
        )

    def for_target(self, target: Hashable) -> RowSource:
        return self._source_of_target.get(target, self)

    @cached_property
    def _source_of_target(self) -> dict[Hashable, RowSource]:
        """A source for each target, or none if the targets share their rows and weights."""
        if self.outline.known_weights is None:
            return {}
        return {target: TargetRows(self, target) for target in self.outline.classes}

    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        target_source = self.for_target(target)
        if target_source is not self:
            return target_source.merged(classifier, target)
        scores, lower = self.rows.scores[classifier].towards(target)
        weights, correction = self._exactly_summable(self.rows.merged_weights)
        curve = sort_curve(scores, self.rows.is_class(target), weights, lower)
        return replace(curve, repeats=self.rows.repeats, correction=correction)

    def of_folds(self, classifier: str, target: Hashable, folds: list[int]) -> RankedCurve:
        target_source = self.for_target(target)
        if target_source is not self:
            return target_source.of_folds(classifier, target, folds)
        scores, lower = self.rows.scores[classifier].towards(target)
        positive_rows, negative_rows = self._rows_by_fold(target)
        weights, correction = self._fold_weights

        def rank(rows_by_fold: list[Ints]) -> Ranking:
            rows = np.concatenate([rows_by_fold[fold] for fold in folds], dtype=np.intp)
            return Ranking.sort(scores[rows], None if weights is None else weights[rows], lower)

        return RankedCurve(rank(positive_rows), rank(negative_rows), correction=correction)

    @cached_property
    def _fold_weights(self) -> tuple[Floats | None, float]:
        return self._exactly_summable(self.rows.weights)

    def _exactly_summable(self, weights: Floats | None) -> tuple[Floats | None, float]:
        """Return weights whose sums do not round, and the `correction` of a curve of them."""
        if weights is None or self.rows.sample_weight is None or not len(weights):
            return weights, 1.0
        return as_exact_multiples(weights)

    @cached(2)
    def fold_sizes(self, target: Hashable, /) -> tuple[Ints, Ints]:
        target_source = self.for_target(target)
        if target_source is not self:
            return target_source.fold_sizes(target)
        folds = self.rows.folds
        assert folds is not None
        folds_of_positives = folds.codes.compress(self.rows.is_class(target))
        positives = np.bincount(folds_of_positives, minlength=len(folds.values))
        return positives, folds.sizes - positives

    def only_zero_and_one(self, classifier: str) -> bool:
        scores = self.rows.scores[classifier].values
        # The first rows settle the matter for nearly all scores.
        if not (is_zero_or_one(scores[:100]) and is_zero_or_one(scores)):
            return False
        return bool(scores.min() < scores.max())

    def reversible(self, classifier: str) -> bool:
        one_column = len(self.rows.scores[classifier].classes) == 1
        return one_column and self.rows.merged_weights is None

    @property
    def _splits(self) -> Splits | None:
        return self.rows.splits

    @property
    def rounds(self) -> list[list[int]]:
        splits = self._splits
        if splits is None:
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
    def _rows_by_fold(self, target: Hashable, /) -> tuple[list[Ints], list[Ints]]:
        """Return the positions of each fold's positives, and those of each fold's negatives."""
        folds = self.rows.folds
        assert folds is not None
        # Group 2k holds the negatives of fold k, and group 2k + 1 its positives.
        codes = folds.codes.astype(code_type(2 * len(folds.values)))
        group_of_row = 2 * codes + self.rows.is_class(target)
        # A stable sort of small integers is a radix sort, and keeps each group's rows in order.
        order = group_of_row.argsort(kind="stable").astype(code_type(len(folds)))
        positives, negatives = self.fold_sizes(target)
        group_ends = np.column_stack([negatives, positives]).cumsum()
        groups = np.split(order, group_ends[:-1])
        return groups[1::2], groups[::2]


class TargetRows(RowSource):
    """The rows that count for one target, where each target has weights of its own.

    It shares the identity, the classes and the folds of the source of all targets.
    """

    def __init__(self, all_targets: RowSource, target: Hashable) -> None:
        Source.__init__(self)  # It keeps no rows of its own.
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


def is_zero_or_one(values: Floats) -> bool:
    """Return whether every value is 0 or 1."""
    return bool(((values == 0) | (values == 1)).all())


def sort_curve(scores: Floats, positive: Bools, weights: Floats | None, lower: bool) -> RankedCurve:
    """Return the curve of these rows.

    Each class is sorted on its own, which is several times cheaper than one `argsort`.
    """

    def rank(in_class: Bools) -> Ranking:
        class_weights = None if weights is None else picked(weights, in_class)
        return Ranking.sort(picked(scores, in_class), class_weights, lower)

    positives, negatives = map_on_cores(rank, [positive, ~positive], len(scores))
    return RankedCurve(positives, negatives)
