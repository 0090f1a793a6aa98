"""A source that holds only the counts of a lazy frame, in bins of scores."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from typing import NamedTuple, NoReturn, TypeAlias

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.sources.bins import Bins
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.cohort_rows import Cohort, CohortOutline
from rocwidgets.sources.outline import Outline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.support.caching import cached_property

# The bins of each column of scores, by classifier and then by the column's class.
BinsByColumn: TypeAlias = Mapping[str, Mapping[Hashable, Bins]]


class NoRows(ValueError):
    """The work needs single rows, and only counts were kept."""


@dataclass(frozen=True, eq=False)
class Groups:
    """A lazy frame's rows, grouped by everything but their scores, such as label and fold."""

    # One row for each group, on which the usual checks were run.
    stand_ins: Rows
    # Each group's number of rows in the frame, and their weight.
    sizes: Ints
    weights: Floats
    # Each group's sum of the argument `counts`, or else its number of rows.
    counts: Floats
    # The number of rows that `dropna` dropped.
    dropped: int

    def where(self, wanted: Bools) -> Groups:
        """Return only the groups at which `wanted` is True."""
        return Groups(
            stand_ins=self.stand_ins.where(wanted),
            sizes=self.sizes[wanted],
            weights=self.weights[wanted],
            counts=self.counts[wanted],
            dropped=0,
        )


class _TargetCounts(NamedTuple):
    """The weight of one target's positives and negatives in each bin."""

    bins: Bins
    positives: Floats
    negatives: Floats
    # Whether low scores point to the target.
    lower: bool


class BinSource(Source):
    """The counts of a lazy frame.

    The frame is not kept, so that results outlive their connection and can be pickled.
    """

    def __init__(self, groups: Groups, bins: BinsByColumn, provenance: Provenance) -> None:
        super().__init__()
        self._groups = groups
        self._bins = bins
        self._provenance = provenance
        labels = groups.stand_ins.labels
        class_weights = np.bincount(labels.codes, groups.weights, len(labels.values))
        self._outline = replace(
            RowSource(groups.stand_ins).outline,
            class_weights=class_weights.astype(np.float64),
            size=int(groups.sizes.sum()),
            dropped=groups.dropped,
        )

    @property
    def outline(self) -> Outline:
        return self._outline

    @property
    def provenance(self) -> Provenance:
        return self._provenance

    @property
    def rows(self) -> NoReturn:
        raise NoRows(
            "This needs single rows, and results from a lazy frame hold only counts. "
            "Collect the frame, or a sample of it, and open that instead."
        )

    def cohorts(self) -> dict[Hashable, Source]:
        """Return a source for each cohort in the frame's `by` columns."""
        column = self._groups.stand_ins.cohorts
        assert column is not None
        bins_of_cohorts = {
            name: {label: list(bins.of_each_cohort()) for label, bins in columns.items()}
            for name, columns in self._bins.items()
        }
        sources: dict[Hashable, Source] = {}
        for code, key in enumerate(column.values):
            bins = {
                name: {label: cohorts[code] for label, cohorts in columns.items()}
                for name, columns in bins_of_cohorts.items()
            }
            sources[key] = CohortBins(self, column, self._groups.where(column.codes == code), bins)
        return sources

    def where(self, wanted: Bools, provenance: Provenance) -> BinSource:
        """Return the counts of the `wanted` groups of rows, which must be whole cohorts."""
        column = self._groups.stand_ins.cohorts
        assert column is not None
        codes = np.unique(column.codes[wanted])
        kept_bins = {
            name: {label: bins.of_cohorts(codes) for label, bins in columns.items()}
            for name, columns in self._bins.items()
        }
        return BinSource(self._groups.where(wanted), kept_bins, provenance)

    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        return self._curve(classifier, target, None)

    def of_folds(self, classifier: str, target: Hashable, folds: list[int]) -> RankedCurve:
        return self._curve(classifier, target, folds)

    def _counts(self, classifier: str, target: Hashable, folds: list[int] | None) -> _TargetCounts:
        scores = self.outline.scores[classifier]
        if target in scores.classes:
            bins = self._bins[classifier][target]
            positives, negatives = bins.weights(folds)
            return _TargetCounts(bins, positives, negatives, scores.lower)
        # Of two classes only the other has a column, which is read from its other end.
        bins = self._bins[classifier][scores.classes[0]]
        negatives, positives = bins.weights(folds)
        return _TargetCounts(bins, positives, negatives, not scores.lower)

    def _curve(self, classifier: str, target: Hashable, folds: list[int] | None) -> RankedCurve:
        bins, positive_weights, negative_weights, lower = self._counts(classifier, target, folds)
        order = _strictest_first(lower)
        # A bin's loosest score flags all of it and nothing looser, in every class and fold.
        thresholds = (bins.high if lower else bins.low)[order]
        positives = Ranking.of_steps(thresholds, positive_weights[order].cumsum(), lower)
        negatives = Ranking.of_steps(thresholds, negative_weights[order].cumsum(), lower)
        if not bins.mixed.any():
            return RankedCurve(positives, negatives)
        return RankedCurve(
            positives,
            negatives,
            bin_edges=Ranking(bins.edges, lower=lower),
            coarse=True,
            pooled_range=(float(bins.low[0]), float(bins.high[-1])),
            auc_error=float(bins.auc_errors(positive_weights, negative_weights).sum()),
        )

    @property
    def binned(self) -> bool:
        return bool(self._columns_with_mixed_bins)

    @cached_property
    def _columns_with_mixed_bins(self) -> list[Bins]:
        return [
            bins for columns in self._bins.values() for bins in columns.values() if bins.mixed.any()
        ]

    def extreme_curves(self, classifier: str, target: Hashable) -> tuple[RankedCurve, RankedCurve]:
        counts = self._counts(classifier, target, None)
        order = _strictest_first(counts.lower)
        mixed = counts.bins.mixed[order]
        true_positives = counts.positives[order].cumsum()
        false_positives = counts.negatives[order].cumsum()
        ranks = np.arange(len(mixed), dtype=np.float64)
        negatives = Ranking.of_steps(ranks, false_positives, True)
        # Within a mixed bin, the positives come all after the negatives or all before them.
        last = Ranking.of_steps(np.where(mixed, ranks + 0.5, ranks), true_positives, True)
        first = Ranking.of_steps(np.where(mixed, ranks - 0.5, ranks), true_positives, True)
        return RankedCurve(last, negatives), RankedCurve(first, negatives)

    def fold_sizes(self, target: Hashable, /) -> tuple[Ints, Ints]:
        folds = self._groups.stand_ins.folds
        assert folds is not None
        sizes = self._groups.sizes
        positive = self._groups.stand_ins.is_class(target)
        positives = np.bincount(folds.codes, np.where(positive, sizes, 0))
        negatives = np.bincount(folds.codes, np.where(positive, 0, sizes))
        return positives.astype(np.int64), negatives.astype(np.int64)

    def class_rows(self, target: Hashable) -> list[int]:
        counts = self._groups.counts
        positive = self._groups.stand_ins.is_class(target)
        return [round(counts[positive].sum()), round(counts[~positive].sum())]

    def only_zero_and_one(self, classifier: str) -> bool:
        scores: set[float] = set()
        for bins in self._bins[classifier].values():
            # Any third value shows in the first three bins.
            scores.update(bins.low[:3].tolist(), bins.high[:3].tolist())
        return scores == {0, 1}

    def remarks(self) -> tuple[str, ...]:
        if not self.binned:
            return ()
        bound = max(
            errors.sum()
            for bins in self._columns_with_mixed_bins
            for errors in bins.errors_of_each_curve()
        )
        rounded_up = Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(bound)))
        accuracy = f"within {rounded_up:f} of the exact one" if bound else "exact too"
        return (
            f"The scores of {self.outline.size:,} rows are counted in bins. Thresholds snap to "
            f"the bins, their counts are exact, and each AUC is {accuracy}.",
        )


def _strictest_first(lower: bool) -> slice:
    """Return the slice that puts ascending bins in the order in which they are flagged."""
    return slice(None) if lower else slice(None, None, -1)


class CohortBins(Cohort, BinSource):
    """One cohort's counts, in the bins of the `whole`."""

    def __init__(
        self, whole: Source, column: Categories, groups: Groups, bins: BinsByColumn
    ) -> None:
        super().__init__(groups, bins, whole.provenance)
        self.whole = whole
        self.column = column
        self._outline = CohortOutline.within(
            whole.outline,
            class_weights=self._outline.class_weights,
            folds=self._outline.folds,
            size=self._outline.size,
        )
