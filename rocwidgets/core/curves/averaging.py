"""Averages of several folds' curves, and their spread."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtrit

from rocwidgets.core.curves import polyline
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import FINE, SMALL, Grid, Path
from rocwidgets.core.curves.stack import Stack
from rocwidgets.support.arrays import Floats, ends_of_runs, frozen
from rocwidgets.support.caching import cached_property
from rocwidgets.text.table import data_frame

# The work of a whole average is rows times folds. Up to this much, its hull is exact.
WHOLE_AVERAGE = 500_000
# So many answers at a time stay in the processor's cache.
_ANSWERS_AT_ONCE = 2**15


def mean_and_sd(samples: Any) -> tuple[Floats, Floats]:
    """Mean and standard deviation (n - 1) of equally shaped samples, in one sample's memory."""
    count, total, mean, squares = 0, np.float64(0), np.float64(0), np.float64(0)
    for count, sample in enumerate(samples, start=1):
        # A plain sum keeps the mean of monotone curves monotone; Welford's update would not.
        total = total + sample
        step = sample - mean
        mean = total / count
        squares = squares + step * (sample - mean)
    sd = np.sqrt(np.maximum(squares, 0) / (count - 1)) if count > 1 else mean * np.nan
    return frozen(np.asarray(mean)), frozen(np.asarray(sd))


@dataclass(frozen=True, eq=False)
class VerticalAverage:
    """The folds' mean TPR at each FPR. `auc` is the mean of their areas.

    >>> results = rw.Results([1, 0, 1, 0], [0.9, 0.1, 0.3, 0.7], folds=[1, 1, 2, 2])
    >>> results.vertical_average(fpr=[0.5]).tpr
    array([0.5])
    """

    fpr: Floats
    tpr: Floats
    tpr_sd: Floats
    auc: float
    auc_sd: float

    def to_frame(self) -> Any:
        """A pandas frame with a row for each point."""
        return data_frame(self, "fpr", "tpr", "tpr_sd")


@dataclass(frozen=True, eq=False)
class ThresholdAverage:
    """The folds' mean position at each threshold. `auc` is the mean of their areas.

    >>> results = rw.Results([1, 0, 1, 0], [0.9, 0.1, 0.3, 0.7], folds=[1, 1, 2, 2])
    >>> results.threshold_average(thresholds=[0.5]).fpr
    array([0.5])
    """

    thresholds: Floats
    fpr: Floats
    tpr: Floats
    fpr_sd: Floats
    tpr_sd: Floats
    auc: float
    auc_sd: float

    def to_frame(self) -> Any:
        """A pandas frame with a row for each point."""
        return data_frame(self, "thresholds", "fpr", "tpr", "fpr_sd", "tpr_sd")


@dataclass(frozen=True, eq=False)
class Folds:
    """The curves of the folds that have both classes, by fold name.

    `merged` is the curve of all rows, and `test_to_train` the size of a fold over that of the
    rows that its model was trained on. The curves' rankings lie in the two stacks.
    """

    curves: dict[Any, RankedCurve]
    merged: RankedCurve
    test_to_train: float
    positives: Stack
    negatives: Stack

    @classmethod
    def of(cls, curves: dict[Any, RankedCurve], merged: RankedCurve, test_to_train: float) -> Folds:
        """Stack the folds' curves, which take the origin of `merged`."""
        positives = Stack.of([curve.positives for curve in curves.values()])
        negatives = Stack.of([curve.negatives for curve in curves.values()])
        each = zip(curves.items(), positives.rankings, negatives.rankings, strict=True)
        stacked = {
            fold: replace(
                curve, positives=hits, negatives=alarms, origin=merged.origin, keeps_overlap=False
            )
            for (fold, curve), hits, alarms in each
        }
        return cls(stacked, merged, test_to_train, positives, negatives)

    def reversed(self, merged: RankedCurve) -> Folds:
        """The other class's folds on the same unweighted scores, beside its `merged` curve."""
        curves = {fold: curve.reversed(merged.origin) for fold, curve in self.curves.items()}
        stacks = self.negatives.reversed(), self.positives.reversed()
        return Folds(curves, merged, self.test_to_train, *stacks)

    def _each(self, ask: Callable[[Stack, Stack], Floats], answers: int) -> Iterator[Floats]:
        """Each fold's row of so many `answers`, asked of the positives and negatives of several."""
        at_once = _ANSWERS_AT_ONCE // (answers + 1) + 1
        for first in range(0, len(self.curves), at_once):
            some = slice(first, first + at_once)
            yield from ask(self.positives[some], self.negatives[some])

    def _heights(self, fpr: Floats, *, top: bool = True) -> Iterator[Floats]:
        return self._each(lambda hits, alarms: polyline.tpr_at(hits, alarms, fpr, top), len(fpr))

    @cached_property
    def auc(self) -> tuple[float, float]:
        """The mean and standard deviation of the folds' areas."""
        mean, sd = mean_and_sd(curve.auc for curve in self.curves.values())
        return float(mean), float(sd)

    @cached_property
    def eer(self) -> tuple[float, float]:
        """The mean and standard deviation of the folds' equal error rates."""
        thresholds = polyline.equal_error_step(self.positives, self.negatives)
        steps = map(Path, self.negatives.rate(thresholds), self.positives.rate(thresholds))
        mean, sd = mean_and_sd(map(polyline.equal_error_rate, steps))
        return float(mean), float(sd)

    def interval_in_sds(self, level: float = 0.95) -> float:
        """Half the width of the t interval of a mean over folds, in standard deviations.

        Folds share training rows, so the variance has Nadeau and Bengio's correction.
        """
        count = len(self.curves)
        return float(stdtrit(count - 1, (1 + level) / 2) * np.sqrt(1 / count + self.test_to_train))

    def vertical(self, fpr: Floats | None = None) -> VerticalAverage:
        """The vertical average: the top of each run at `fpr`, or the whole polyline."""
        if fpr is None:
            steps = [c.negatives.steps()[1] / c.negatives.total for c in self.curves.values()]
            return self._vertical_runs(np.unique(np.concatenate([[0.0], *steps])))
        tpr, sd = mean_and_sd(self._heights(fpr))
        return VerticalAverage(frozen(fpr), tpr, sd, *self.auc)

    def _vertical_runs(self, fpr: Floats) -> VerticalAverage:
        """The vertical average with the foot and the top of the run at each of `fpr`."""
        runs = zip(self._heights(fpr, top=False), self._heights(fpr), strict=True)
        tpr, sd = mean_and_sd(np.column_stack(run).ravel() for run in runs)
        fpr = fpr.repeat(2)
        distinct = ends_of_runs(fpr) | ends_of_runs(tpr)
        fpr, tpr, sd = (frozen(array[distinct]) for array in (fpr, tpr, sd))
        return VerticalAverage(fpr, tpr, sd, *self.auc)

    def by_threshold(self, thresholds: Floats | None = None) -> ThresholdAverage:
        """The threshold average at `thresholds`, or at every score."""
        if thresholds is None:
            scores = [r.values for c in self.curves.values() for r in (c.positives, c.negatives)]
            thresholds = self.merged.as_thresholds(np.unique(np.concatenate(scores)))
        count = len(thresholds)
        fpr, fpr_sd = mean_and_sd(self._each(lambda _, alarms: alarms.rate(thresholds), count))
        tpr, tpr_sd = mean_and_sd(self._each(lambda hits, _: hits.rate(thresholds), count))
        return ThresholdAverage(frozen(thresholds), fpr, tpr, fpr_sd, tpr_sd, *self.auc)


@dataclass(frozen=True, eq=False)
class _MeanTrack(ABC):
    folds: Folds

    @abstractmethod
    def trace(self, grid: Grid) -> Path: ...

    @abstractmethod
    def _whole(self) -> Path: ...

    @cached_property
    def convex(self) -> Path:
        """The corners of its hull; of a large average, chosen among its points on a fine grid."""
        cheap = self.folds.merged.size * len(self.folds.curves) <= WHOLE_AVERAGE
        return (self._whole() if cheap else self.trace(FINE)).convex


class VerticalTrack(_MeanTrack):
    """The vertical average, evaluated only where it is drawn."""

    def trace(self, grid: Grid) -> Path:
        """All of a small average, and of a large one its height on each FPR line of `grid`."""
        if len(self.folds.merged.negatives) <= SMALL:
            return self._whole()
        mean = _rising(self.folds.vertical(np.union1d(grid.fpr, [0, 1])))
        return Path(np.append(0, mean.fpr), np.append(0, mean.tpr))

    def _whole(self) -> Path:
        return _rising(self.folds.vertical())


class ThresholdTrack(_MeanTrack):
    """The threshold average, evaluated only where it is drawn."""

    def trace(self, grid: Grid) -> Path:
        """The merged curve's thresholds, and more where folds of unequal size leave gaps."""
        merged = self.folds.merged
        thresholds = merged.trace(grid).thresholds
        assert thresholds is not None
        while True:
            mean = self.folds.by_threshold(thresholds)
            wide = np.flatnonzero(
                (np.diff(grid.fpr.searchsorted(mean.fpr)) > 1)
                & (np.diff(grid.tpr.searchsorted(mean.tpr)) > 1)
            )
            between = _scores_between(merged, thresholds[wide], thresholds[wide + 1])
            if not len(between):
                return Path(mean.fpr, mean.tpr, thresholds)
            thresholds = merged.as_thresholds(np.union1d(thresholds[1:], between))

    def _whole(self) -> Path:
        mean = self.folds.by_threshold()
        return Path(mean.fpr, mean.tpr, mean.thresholds)


def _rising(mean: VerticalAverage) -> Path:
    return Path(mean.fpr, np.maximum.accumulate(mean.tpr))


def _scores_between(curve: RankedCurve, strict: Floats, loose: Floats) -> Floats:
    """A middle score of each class from inside each stretch of thresholds."""
    middles = []
    for ranking in (curve.positives, curve.negatives):
        first, end = ranking.rows_flagged(strict), ranking.rows_flagged(loose, ties=False)
        middles.append(ranking.ordered[((first + end) // 2)[first < end]])
    return np.concatenate(middles)
