"""The measures of many resamples of one curve at once. Each array has a row for each resample."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.earnings import best_columns
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.rules.optimal import EqualError, LowestCost
from rocwidgets.core.rules.rule import Rule
from rocwidgets.core.rules.search import ROUNDING, among_lowest
from rocwidgets.support.arrays import Bools, FloatOrArray, Floats, Ints, ends_of_runs
from rocwidgets.support.caching import cached_property

Weights: TypeAlias = Floats | Ints


class _Choices(NamedTuple):
    """The thresholds that a resample can choose, and how many cells of each class they flag."""

    thresholds: Floats
    positive_cells: Ints
    negative_cells: Ints


class _Step(NamedTuple):
    """One step of each resample's curve, with the FPR (left, right) and TPR at its two ends."""

    number: Ints
    left: Floats
    right: Floats
    foot: Floats
    top: Floats


@dataclass(frozen=True, eq=False)
class Cells:
    """A curve's rows in cells that a statistic cannot tell apart, each named by its last score.

    With `pooled`, the negatives between two positive scores share a cell. That changes no area,
    rate or precision, but a threshold can then no longer fall among them.
    """

    curve: RankedCurve
    pooled: bool = True

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """For the positives and the negatives, the rows up to the end of each cell."""
        positives, negatives = self.rankings
        if self.pooled:
            # A cell of negatives ends wherever a positive's score comes between them.
            before, tied = self.curve.overlap
            is_end = np.zeros(len(negatives) + 1, dtype=bool)
            is_end[before] = True
            is_end[tied] = True
            is_end[-1] = True
            last = is_end[1:]
        else:
            last = ends_of_runs(negatives.ordered)
        return np.flatnonzero(ends_of_runs(positives.ordered)) + 1, np.flatnonzero(last) + 1

    @property
    def rankings(self) -> tuple[Ranking, Ranking]:
        """The positives, then the negatives."""
        return self.curve.positives, self.curve.negatives

    @cached_property
    def scores(self) -> list[Floats]:
        """Each class's cells' scores, strictest first."""
        return [
            ranking.ordered[ends - 1]
            for ranking, ends in zip(self.rankings, self.ends, strict=True)
        ]

    @cached_property
    def overlap(self) -> tuple[Ints, Ints]:
        """The curve's `overlap`, counted in cells."""
        before, tied = self.curve.overlap
        cells = self.ends[1].searchsorted(before, "right")
        return cells, cells if tied is before else self.ends[1].searchsorted(tied, "right")

    @cached_property
    def tops(self) -> Ints:
        """How many cells of negatives are flagged with the first 0, 1, 2 ... of positives."""
        return np.append(0, self.overlap[1])

    def of_rows(self, side: int, scores: Floats) -> Ints:
        """Return the cell of each of the `scores` of the positives (side 0) or negatives (1)."""
        _, order = self.rankings[side].in_order(scores)
        cells = np.empty(len(scores), dtype=np.intp)
        cells[order] = np.arange(len(self.ends[side])).repeat(np.diff(self.ends[side], prepend=0))
        return cells

    @cached_property
    def points(self) -> _Choices:
        """The points that a resample can choose."""
        scores = np.unique(self.scores[0]) if self.pooled else np.union1d(*self.scores)
        thresholds = self.curve.as_thresholds(scores)
        return _Choices(thresholds, *self.flagged(thresholds))

    def flagged(self, thresholds: Floats) -> tuple[Ints, Ints]:
        """Return how many cells of the positives and of the negatives each threshold flags."""
        positives, negatives = (
            ends.searchsorted(ranking.rows_flagged(thresholds), "right")
            for ranking, ends in zip(self.rankings, self.ends, strict=True)
        )
        return positives, negatives


def _cumulative(weights: Weights) -> Weights:
    """Return the weight of the first 0, 1, 2 ... cells."""
    sums = np.zeros((len(weights), weights.shape[1] + 1), weights.dtype)
    weights.cumsum(axis=1, out=sums[:, 1:])
    return sums


def _shares(flagged: Weights, totals: Weights) -> Floats:
    return np.divide(flagged, totals, dtype=np.float64)


@dataclass(eq=False)
class Resamples:
    """The weight that each resample gives to each cell of the positives and of the negatives.

    A step of a curve is the edge that one cell of the positives adds. It is vertical unless
    negatives tie with it, and steps are joined by horizontal lines.
    """

    cells: Cells
    positives: Weights
    negatives: Weights
    # What each cell of the positives and of the negatives earns, if values were drawn too.
    earnings: tuple[Weights, Weights] | None = None

    @cached_property
    def _tp(self) -> Weights:
        return _cumulative(self.positives)

    @cached_property
    def _fp(self) -> Weights:
        return _cumulative(self.negatives)

    @cached_property
    def _rates(self) -> tuple[Floats, Floats]:
        """FPR and TPR at the origin and at the top of each step."""
        fp = self._fp.take(self.cells.tops, axis=1)
        return _shares(fp, self._fp[:, -1:]), _shares(self._tp, self._tp[:, -1:])

    @cached_property
    def prevalence(self) -> FloatOrArray:
        """The share of the target in each resample, as a column."""
        return _shares(self._tp[:, -1:], self._tp[:, -1:] + self._fp[:, -1:])

    @cached_property
    def _ahead(self) -> Floats:
        """The share of the negatives that is flagged before the middle of each step."""
        before, tied = self.cells.overlap
        ahead = self._fp.take(before, axis=1)
        if tied is before:
            return _shares(ahead, self._fp[:, -1:])
        return _shares(ahead + self._fp.take(tied, axis=1), 2 * self._fp[:, -1:])

    def _step(self, passed: Bools) -> _Step:
        """Return each curve's first step whose top is not `passed`, or else its last step."""
        fpr, tpr = self._rates
        last_step = fpr.shape[1] - 2
        step = np.where(passed[:, -1], last_step, passed[:, 1:].argmin(axis=1))
        resamples = np.arange(len(step))
        left = self._fp[resamples, self.cells.overlap[0][step]] / self._fp[:, -1]
        right = fpr[resamples, step + 1]
        return _Step(step, left, right, foot=tpr[resamples, step], top=tpr[resamples, step + 1])

    def _mean(self, of_steps: Floats) -> Floats:
        """Return the mean over the positives."""
        sums = np.einsum("ij,ij->i", of_steps, self.positives)
        return np.asarray(sums / self.positives.sum(axis=1))

    def auc(self) -> Floats:
        """Return the area under each curve."""
        return np.maximum(1 - self._mean(self._ahead), 0.0)

    def eer(self) -> Floats:
        """Return the rate at which each polyline crosses FPR = FNR."""
        _, left, right, foot, top = self._step(np.add(*self._rates) < 1)
        return 1 - foot - (top - foot) * _along(1, left + foot, right + top)

    def tpr_at(self, fpr: float) -> Floats:
        """Return the height of each polyline at `fpr`, at the top of a vertical run."""
        _, left, right, foot, top = self._step(self._rates[0] <= fpr)
        return foot + (top - foot) * _along(fpr, left, right)

    def area_left(self, foot: float | Floats, top: float | Floats) -> Floats:
        """Return the area between the TPR axis and each curve, from one height to another."""
        strips = _cumulative(self._ahead * self.positives)

        def below(height: float | Floats) -> Floats:
            step, left, right, low, high = self._step(self._rates[1] < np.reshape(height, (-1, 1)))
            part = (height - low) * (left + (right - left) * _along(height, low, high) / 2)
            return np.asarray(strips[np.arange(len(step)), step] / self._tp[:, -1] + part)

        return below(top) - below(foot)

    def average_precision(self, prior: float | None) -> Floats:
        """Return the step sum under each precision-recall curve."""
        fpr, tpr = (rates[:, 1:] for rates in self._rates)
        share = self.prevalence if prior is None else prior
        flagged = fpr * ((1 - share) / share)
        flagged += tpr
        # A cell that was not drawn adds nothing, even where nothing is flagged yet.
        return self._mean(tpr / np.maximum(flagged, np.finfo(float).tiny, out=flagged))

    def ks(self) -> Floats:
        """Return the largest gap between TPR and FPR on each curve."""
        fpr, tpr = self._rates
        fpr_before = _shares(self._fp.take(self.cells.overlap[0], axis=1), self._fp[:, -1:])
        return np.maximum((tpr - fpr).max(axis=1), (fpr_before - tpr[:, :-1]).max(axis=1))

    @cached_property
    def _running_earnings(self) -> list[Weights]:
        assert self.earnings is not None
        return [_cumulative(of_class) for of_class in self.earnings]

    def chosen_profit(self, rule: Rule) -> Floats:
        """Return each resample's profit at the threshold that `rule` chooses on it."""
        positives, negatives = self.cells.flagged(self.thresholds(rule))
        of_positives, of_negatives = self._running_earnings
        resamples = np.arange(len(positives))
        return np.asarray(of_positives[resamples, positives] + of_negatives[resamples, negatives])

    def min_dcf(self, costs: Costs) -> Floats:
        """Return the lowest expected cost over that of the cheaper trivial rule."""
        lowest = LowestCost(costs).losses(*self._rates, self.prevalence).min(axis=1, keepdims=True)
        return np.ravel(lowest / np.minimum(*costs.per_rate(self.prevalence)))

    def thresholds(self, rule: Rule) -> Floats:
        """Return the thresholds that `rule` chooses. Where it cannot be met, they flag nothing."""
        thresholds, positives, negatives = self.cells.points
        if rule.needs_values:
            of_positives, of_negatives = self._running_earnings
            profits = of_positives.take(positives, axis=1) + of_negatives.take(negatives, axis=1)
            return thresholds[best_columns(np.asarray(profits))]
        tried = self._around_equal_error() if isinstance(rule, EqualError) else slice(None)
        fpr, tpr = self._rates if self.cells.pooled else self._rates_at(tried)
        losses = rule.losses(fpr, tpr, self.prevalence)
        if losses is None:
            return np.array([rule.threshold_or(thresholds[0], curve) for curve in self.curves()])
        return np.asarray(thresholds[tried][among_lowest(losses, ROUNDING).argmax(axis=1)])

    def chosen_rates(self, rule: Rule) -> tuple[Floats, Floats]:
        """Return each resample's FPR and TPR at the threshold that `rule` chooses on it."""
        positives, negatives = self.cells.flagged(self.thresholds(rule))
        resamples = np.arange(len(positives))
        fpr = _shares(self._fp[resamples, negatives], self._fp[:, -1])
        return fpr, _shares(self._tp[resamples, positives], self._tp[:, -1])

    def _rates_at(self, points: slice) -> tuple[Floats, Floats]:
        """Return FPR and TPR at some of `Cells.points`."""
        _, positives, negatives = self.cells.points
        fpr = _shares(self._fp.take(negatives[points], axis=1), self._fp[:, -1:])
        return fpr, _shares(self._tp.take(positives[points], axis=1), self._tp[:, -1:])

    def _around_equal_error(self) -> slice:
        """Return the points among which every resample's FPR catches up with its FNR."""
        stride = math.isqrt(len(self.cells.points.thresholds))
        sums = np.add(*self._rates_at(slice(None, None, stride)))
        # How many of these points lie before the crossing in every resample, and in any.
        behind = np.count_nonzero((sums < 1).all(axis=0))
        caught_up = np.count_nonzero((sums < 1).any(axis=0))
        # Rows that were not drawn repeat a point, and its first threshold is the real one.
        earlier = np.count_nonzero((sums < sums[:, behind - 1, None]).all(axis=0))
        return slice(max(int(earlier) - 1, 0) * stride, int(caught_up) * stride + 1)

    def curves(self) -> Iterator[RankedCurve]:
        """Yield each resample as a curve of its own, which is far slower."""
        whole = self.cells.curve
        for flagged in zip(self._tp, self._fp, strict=True):
            positives, negatives = (
                Ranking.of_steps(scores, sums[1:].astype(np.float64), whole.lower)
                for scores, sums in zip(self.cells.scores, flagged, strict=True)
            )
            yield replace(whole, positives=positives, negatives=negatives, earnings=None)


def _along(value: float | Floats, start: Floats, end: Floats) -> Floats:
    """Return how far `value` lies from `start` to `end`, from 0 to 1."""
    reached = (value >= end).astype(np.float64)
    return np.divide(value - start, end - start, out=reached, where=end > start).clip(0, 1)
