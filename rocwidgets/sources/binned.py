"""Curves from counts in bins."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from typing import NoReturn

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.sources.bins import Bins
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.cohort_rows import Cohort, CohortOutline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Outline, RowSource, Source
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.support.caching import cached_property


class NoRows(ValueError):
    """The work needs single rows, and only counts were kept."""


@dataclass(frozen=True, eq=False)
class Groups:
    """A lazy frame's rows, in the groups that no check can tell apart."""

    # One row for each group, with the number of rows and the weight that it stands for.
    stand_ins: Rows
    sizes: Ints
    weights: Floats
    # Its rows, where a counted row is as many.
    counts: Floats
    dropped: int


class BinSource(Source):
    """The counts of a lazy frame: for each classifier, the bins of each of its columns."""

    def __init__(
        self, groups: Groups, bins: Mapping[str, Mapping[Hashable, Bins]], provenance: Provenance
    ) -> None:
        super().__init__()
        self._provenance = provenance
        # The frame is not kept: results outlive their connection, and can be pickled.
        self._groups, self._sizes, self._bins = groups.stand_ins, groups.sizes, bins
        labels = self._groups.labels
        weights = np.bincount(labels.codes, groups.weights, len(labels.values))
        self._outline = replace(
            RowSource(self._groups).outline,
            class_weights=weights.astype(np.float64),
            size=int(groups.sizes.sum()),
            dropped=groups.dropped,
        )
        self._counted = groups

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
            "Collect the frame, or a sample of it, and pass that to Results.from_frame."
        )

    def cohorts(self) -> dict[Hashable, Source]:
        """The counts of each cohort that the frame named."""
        groups, column = self._counted, self._groups.cohorts
        assert column is not None
        each = {
            name: {label: list(bins.of_each_cohort()) for label, bins in columns.items()}
            for name, columns in self._bins.items()
        }
        found: dict[Hashable, Source] = {}
        for code, key in enumerate(column.values):
            kept = column.codes == code
            sums = groups.sizes[kept], groups.weights[kept], groups.counts[kept]
            own = Groups(groups.stand_ins.where(kept), *sums, dropped=0)
            bins = {
                name: {c: b[code] for c, b in columns.items()} for name, columns in each.items()
            }
            found[key] = CohortBins(self, column, own, bins)
        return found

    def where(self, wanted: Bools, provenance: Provenance) -> "BinSource":
        """Return the counts of the `wanted` groups of rows, which must be whole cohorts."""
        groups, column = self._counted, self._groups.cohorts
        assert column is not None
        sums = groups.sizes[wanted], groups.weights[wanted], groups.counts[wanted]
        codes = np.unique(column.codes[wanted])
        bins = {
            name: {label: each.of_cohorts(codes) for label, each in columns.items()}
            for name, columns in self._bins.items()
        }
        return BinSource(Groups(groups.stand_ins.where(wanted), *sums, dropped=0), bins, provenance)

    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        return self._curve(classifier, target, None)

    def of_folds(self, classifier: str, target: Hashable, folds: list[int]) -> RankedCurve:
        return self._curve(classifier, target, folds)

    def _counts(
        self, classifier: str, target: Hashable, folds: list[int] | None
    ) -> tuple[Bins, tuple[Floats, ...], bool]:
        """The bins, the weights of positives and negatives in them, and whether low is flagged."""
        scores = self._groups.scores[classifier]
        own, lower = target in scores.classes, scores.towards(target)[1]
        bins = self._bins[classifier][target if own else scores.classes[0]]
        return bins, bins.weights(folds)[:: 1 if own else -1], lower

    def _curve(self, classifier: str, target: Hashable, folds: list[int] | None) -> RankedCurve:
        bins, sides, lower = self._counts(classifier, target, folds)
        # A bin's loosest score flags all of it and nothing looser, in every class and fold.
        thresholds, step = (bins.high, 1) if lower else (bins.low[::-1], -1)
        positives, negatives = (
            Ranking.of_steps(thresholds, weights[::step].cumsum(), lower) for weights in sides
        )
        if not bins.mixed.any():
            return RankedCurve(positives, negatives)
        return RankedCurve(
            positives,
            negatives,
            bin_edges=Ranking(bins.edges, lower=lower),
            coarse=True,
            pooled_range=(float(bins.low[0]), float(bins.high[-1])),
            auc_error=float(bins.auc_errors(*sides).sum()),
        )

    @property
    def binned(self) -> bool:
        return bool(self._pooled)

    @cached_property
    def _pooled(self) -> list[Bins]:
        return [b for columns in self._bins.values() for b in columns.values() if b.mixed.any()]

    def extreme_curves(self, classifier: str, target: Hashable) -> tuple[RankedCurve, RankedCurve]:
        bins, sides, lower = self._counts(classifier, target, None)
        hits, alarms, mixed = (column[:: 1 if lower else -1] for column in (*sides, bins.mixed))
        places = np.arange(len(bins), dtype=np.float64)
        negatives = Ranking.of_steps(places, alarms.cumsum(), True)
        # Within a mixed bin, the positives come all after the negatives or all before them.
        lowest, highest = (
            RankedCurve(
                Ranking.of_steps(np.where(mixed, places + lag, places), hits.cumsum(), True),
                negatives,
            )
            for lag in (0.5, -0.5)
        )
        return lowest, highest

    def fold_sizes(self, target: Hashable, /) -> tuple[Ints, Ints]:
        folds, positive = self._groups.folds, self._groups.is_class(target)
        assert folds is not None
        positives, negatives = (
            np.bincount(folds.codes, self._sizes * side).astype(np.int64)
            for side in (positive, ~positive)
        )
        return positives, negatives

    def class_rows(self, target: Hashable) -> list[int]:
        positive = self._groups.is_class(target)
        return [round(self._counted.counts[side].sum()) for side in (positive, ~positive)]

    def only_zero_and_one(self, classifier: str) -> bool:
        columns = self._bins[classifier].values()
        ends = [end for bins in columns for end in (bins.low[:3], bins.high[:3])]
        return set(np.concatenate(ends).tolist()) == {0, 1}

    def remarks(self) -> tuple[str, ...]:
        if not self.binned:
            return ()
        bound = max(errors.sum() for bins in self._pooled for errors in bins.errors_of_each_curve())
        rounded_up = Context(2, ROUND_CEILING).create_decimal(repr(float(bound)))
        areas = f"within {rounded_up:f} of the exact one" if bound else "exact too"
        return (
            f"The scores of {self.outline.size:,} rows are counted in bins. Thresholds snap to "
            f"the bins, their counts are exact, and each AUC is {areas}.",
        )


class CohortBins(Cohort, BinSource):
    """One cohort's counts, in the bins of the `whole`."""

    def __init__(
        self,
        whole: Source,
        column: Categories,
        groups: Groups,
        bins: Mapping[str, Mapping[Hashable, Bins]],
    ) -> None:
        super().__init__(groups, bins, whole.provenance)
        own = {name: getattr(self._outline, name) for name in ("class_weights", "folds", "size")}
        self._outline = CohortOutline.within(whole.outline, **own)
        self.whole, self.column = whole, column
