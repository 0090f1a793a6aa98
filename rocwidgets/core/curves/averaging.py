"""Averages of several folds' curves, and their spread."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtrit

from rocwidgets.core.curves import polyline
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import FINE, SMALL, Grid, Path
from rocwidgets.core.curves.stack import Stack
from rocwidgets.support.arrays import FloatOrArray, Floats, ends_of_runs, frozen
from rocwidgets.support.caching import cached_property
from rocwidgets.text.table import data_frame

if TYPE_CHECKING:
    import pandas

# The work of a whole average is rows times folds. Up to this much, its hull is exact.
WHOLE_AVERAGE = 500_000
# So many numbers at a time stay in the processor's cache.
_NUMBERS_AT_ONCE = 2**15


def mean_and_sd(samples: Iterable[FloatOrArray]) -> tuple[Floats, Floats]:
    """Return the mean and SD (n - 1) of equally shaped samples, holding one at a time."""
    count = 0
    total = mean = squares = np.float64(0)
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
    """The folds' mean TPR at each FPR.

    Attributes
    ----------
    fpr : numpy.ndarray
        The false positive rates at which the folds are read.
    tpr : numpy.ndarray
        The mean true positive rate at each.
    tpr_sd : numpy.ndarray
        Its standard deviation over the folds.
    auc : float
        The mean of the folds' areas.
    auc_sd : float
        Their standard deviation.

    Examples
    --------
    >>> results = rw.Results([1, 0, 1, 0], [0.9, 0.1, 0.3, 0.7], folds=[1, 1, 2, 2])
    >>> average = results.vertical_average(fpr=[0.5])
    >>> average.tpr
    array([0.5])
    """

    fpr: Floats
    tpr: Floats
    tpr_sd: Floats
    auc: float
    auc_sd: float

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each point."""
        return data_frame(self, "fpr", "tpr", "tpr_sd")


@dataclass(frozen=True, eq=False)
class ThresholdAverage:
    """The folds' mean FPR and TPR at each threshold.

    Attributes
    ----------
    thresholds : numpy.ndarray
        The thresholds at which the folds are read.
    fpr : numpy.ndarray
        The mean false positive rate at each.
    tpr : numpy.ndarray
        The mean true positive rate at each.
    fpr_sd : numpy.ndarray
        The standard deviation of the FPR over the folds.
    tpr_sd : numpy.ndarray
        The standard deviation of the TPR over the folds.
    auc : float
        The mean of the folds' areas.
    auc_sd : float
        Their standard deviation.

    Examples
    --------
    >>> results = rw.Results([1, 0, 1, 0], [0.9, 0.1, 0.3, 0.7], folds=[1, 1, 2, 2])
    >>> average = results.threshold_average(thresholds=[0.5])
    >>> average.fpr
    array([0.5])
    """

    thresholds: Floats
    fpr: Floats
    tpr: Floats
    fpr_sd: Floats
    tpr_sd: Floats
    auc: float
    auc_sd: float

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each point."""
        return data_frame(self, "thresholds", "fpr", "tpr", "fpr_sd", "tpr_sd")


@dataclass(frozen=True, eq=False)
class Folds:
    """The curves of the folds that have both classes, by fold name.

    `merged` is the curve of all rows, and `test_to_train` the size of a fold over that of the
    rows that its model was trained on. The curves' rankings lie in the two stacks.
    """

    curves: dict[Hashable, RankedCurve]
    merged: RankedCurve
    test_to_train: float
    positives: Stack
    negatives: Stack

    @classmethod
    def of(
        cls, curves: dict[Hashable, RankedCurve], merged: RankedCurve, test_to_train: float
    ) -> Folds:
        """Stack the folds' curves, which take the origin of `merged`."""
        positives = Stack.of([curve.positives for curve in curves.values()])
        negatives = Stack.of([curve.negatives for curve in curves.values()])
        stacked = {}
        rankings = zip(positives.rankings, negatives.rankings, strict=True)
        for fold, (fold_positives, fold_negatives) in zip(curves, rankings, strict=True):
            stacked[fold] = replace(
                curves[fold],
                positives=fold_positives,
                negatives=fold_negatives,
                origin=merged.origin,
                keeps_overlap=False,
            )
        return cls(stacked, merged, test_to_train, positives, negatives)

    def reversed(self, merged: RankedCurve) -> Folds:
        """Return the other class's folds on the same unweighted scores, given `merged`."""
        curves = {fold: curve.reversed(merged.origin) for fold, curve in self.curves.items()}
        positives = self.negatives.reversed()
        negatives = self.positives.reversed()
        return Folds(curves, merged, self.test_to_train, positives, negatives)

    def _by_fold(self, compute: Callable[[Stack, Stack], Floats], width: int) -> Iterator[Floats]:
        """Yield each fold's row of `compute(positives, negatives)`, which has `width` numbers."""
        batch_size = _NUMBERS_AT_ONCE // (width + 1) + 1
        for first in range(0, len(self.curves), batch_size):
            batch = slice(first, first + batch_size)
            yield from compute(self.positives[batch], self.negatives[batch])

    def _heights(self, fpr: Floats, *, top: bool = True) -> Iterator[Floats]:
        return self._by_fold(partial(polyline.tpr_at, fpr=fpr, top=top), len(fpr))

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
        """Return half the width of the t interval of a mean over folds, in standard deviations.

        Folds share training rows, so the variance has Nadeau and Bengio's correction.
        """
        count = len(self.curves)
        return float(stdtrit(count - 1, (1 + level) / 2) * np.sqrt(1 / count + self.test_to_train))

    def vertical(self, fpr: Floats | None = None) -> VerticalAverage:
        """Return the mean of the folds' highest TPR at each `fpr`, or else the whole polyline."""
        if fpr is None:
            steps = [
                curve.negatives.steps()[1] / curve.negatives.total for curve in self.curves.values()
            ]
            return self._vertical_runs(np.unique(np.concatenate([[0.0], *steps])))
        tpr, sd = mean_and_sd(self._heights(fpr))
        return VerticalAverage(frozen(fpr), tpr, sd, *self.auc)

    def _vertical_runs(self, fpr: Floats) -> VerticalAverage:
        """Return the vertical average with the foot and the top of the run at each of `fpr`."""
        runs = zip(self._heights(fpr, top=False), self._heights(fpr), strict=True)
        tpr, sd = mean_and_sd(np.column_stack(run).ravel() for run in runs)
        fpr = fpr.repeat(2)
        distinct = ends_of_runs(fpr) | ends_of_runs(tpr)
        fpr, tpr, sd = (frozen(array[distinct]) for array in (fpr, tpr, sd))
        return VerticalAverage(fpr, tpr, sd, *self.auc)

    def by_threshold(self, thresholds: Floats | None = None) -> ThresholdAverage:
        """Return the threshold average at `thresholds`, or at every score."""
        if thresholds is None:
            scores = [
                ranking.values
                for curve in self.curves.values()
                for ranking in (curve.positives, curve.negatives)
            ]
            thresholds = self.merged.as_thresholds(np.unique(np.concatenate(scores)))
        count = len(thresholds)
        fpr, fpr_sd = mean_and_sd(
            self._by_fold(lambda _, negatives: negatives.rate(thresholds), count)
        )
        tpr, tpr_sd = mean_and_sd(
            self._by_fold(lambda positives, _: positives.rate(thresholds), count)
        )
        return ThresholdAverage(frozen(thresholds), fpr, tpr, fpr_sd, tpr_sd, *self.auc)


@dataclass(frozen=True, eq=False)
class _MeanTrack(ABC):
    """An average of folds that is `Traceable`, and so can be drawn as any curve is."""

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
        """Return all of a small average, or a large one's height on each FPR line of `grid`."""
        if len(self.folds.merged.negatives) <= SMALL:
            return self._whole()
        mean = _rising(self.folds.vertical(np.union1d(grid.fpr, [0, 1])))
        return Path(np.append(0, mean.fpr), np.append(0, mean.tpr))

    def _whole(self) -> Path:
        return _rising(self.folds.vertical())


class ThresholdTrack(_MeanTrack):
    """The threshold average, evaluated only where it is drawn."""

    def trace(self, grid: Grid) -> Path:
        """Return the average at the merged curve's thresholds, and at more in wide gaps."""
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
    """Return the average as a path in which rounding never makes the TPR fall."""
    return Path(mean.fpr, np.maximum.accumulate(mean.tpr))


def _scores_between(curve: RankedCurve, strict: Floats, loose: Floats) -> Floats:
    """Return a middle score of each class from inside each stretch of thresholds."""
    middles = []
    for ranking in (curve.positives, curve.negatives):
        first = ranking.rows_flagged(strict)
        end = ranking.rows_flagged(loose, ties=False)
        middles.append(ranking.ordered[((first + end) // 2)[first < end]])
    return np.concatenate(middles)
