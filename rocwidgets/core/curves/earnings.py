"""The profit at every threshold, as running sums down the rankings of the two classes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.sorting import members_sorted
from rocwidgets.support.arrays import Bools, Floats, Ints, blocks, frozen
from rocwidgets.support.caching import PicklesWithoutCaches, cached, cached_property

# Profits are equal if they differ by no more than this share of the sums that led to them.
_TIE_TOLERANCE = 1e-12
# The search for the best profit first tries one score in so many, and then all of those where the
# profit may come within the margin of the best, as a share of the largest profit or loss.
_STRIDE = 512
_MARGIN = 1e-9


@dataclass(frozen=True, eq=False)
class ClassEarnings(PicklesWithoutCaches):
    """What the rows of one class earn, in the order in which they are flagged.

    `running` is the class's ranking with amounts in place of weights, so its `flagged` gives a
    profit. `times` says for how many cases each row stands, and is None if each is one.
    """

    running: Ranking
    times: Floats | None = None

    @classmethod
    def sort(
        cls, scores: Floats, members: Bools, amounts: Floats, times: Floats | None, lower: bool
    ) -> ClassEarnings:
        """Rank the `members`, of which each earns its entry of `amounts` so many `times`."""
        values, order = members_sorted(scores, members)
        sums = np.zeros(len(order) + 1)
        # Block by block, so that the amounts are summed while they are in the cache.
        first_flagged_first = order if lower else order[::-1]
        for block in blocks(len(order)):
            in_order = amounts.take(first_flagged_first[block])
            if times is not None:
                in_order *= times.take(first_flagged_first[block])
            in_order[0] += sums[block.start]
            in_order.cumsum(out=sums[1:][block])
        running = Ranking(frozen(values), frozen(sums), lower)
        return cls(running, None if times is None else times.take(first_flagged_first))

    @property
    def sums(self) -> Floats:
        """The profit of the first 0, 1, 2 ... rows."""
        assert self.running.cumulative is not None
        return self.running.cumulative

    def highest_sums(self, thresholds: Floats) -> Floats:
        """Return the most that the class earns from each threshold to the next, or to the end."""
        rows = self.running.rows_flagged(thresholds)
        at_next = self.sums[np.append(rows[1:], len(self.running))]
        return np.maximum(np.maximum.reduceat(self.sums, rows), at_next)

    def largest_sum(self, threshold: float) -> float:
        """Return the largest size that the running sum has on its way to `threshold`."""
        sums = self.sums[: self.running.rows_flagged(threshold) + 1]
        return float(max(sums.max(), -sums.min()))

    def largest_case(self, threshold: float, sign: float) -> float:
        """Return the largest gain of a flagged case or, if `sign` is -1, the largest loss."""
        rows, amounts = self._records(sign)
        flagged = int(rows.searchsorted(self.running.rows_flagged(threshold)))
        return float(amounts[flagged - 1]) if flagged else 0.0

    @cached(2)
    def _records(self, sign: float, /) -> tuple[Ints, Floats]:
        """Return the rows whose cases gain, or lose, more than any before them, and how much."""
        largest_so_far = np.diff(self.sums, prepend=0)
        largest_so_far[1:] *= sign if self.times is None else sign / self.times
        np.maximum.accumulate(largest_so_far, out=largest_so_far)
        rows = np.flatnonzero(largest_so_far[1:] > largest_so_far[:-1])
        return rows, largest_so_far[rows + 1]


@dataclass(frozen=True, eq=False)
class Earnings(PicklesWithoutCaches):
    """What flagging earns on one curve. It depends on neither the costs nor the prior."""

    positives: ClassEarnings
    negatives: ClassEarnings
    # With sampling weights, the number of rows to which the profit is scaled.
    scaled_to: int | None = None

    @property
    def classes(self) -> tuple[ClassEarnings, ClassEarnings]:
        """The positives, then the negatives."""
        return self.positives, self.negatives

    def at(self, thresholds: ArrayLike) -> Floats:
        """Return the profit at each threshold."""
        positives, negatives = (side.running.flagged(thresholds) for side in self.classes)
        return positives + negatives

    @cached_property
    def best_threshold(self) -> float:
        """The strictest threshold of the highest profit, or NaN if none beats flagging nothing."""
        thresholds = self._candidates()
        profits = self.at(thresholds)
        best = profits.argmax()
        slack = _TIE_TOLERANCE * sum(side.largest_sum(thresholds[best]) for side in self.classes)
        return float(thresholds[np.argmax(profits >= profits[best] - slack)])

    def _candidates(self) -> Floats:
        """Return NaN, and then the scores near which the profit can peak, the strictest first."""
        rankings = [side.running for side in self.classes]
        cuts = self._as_thresholds([ranking.values[::_STRIDE] for ranking in rankings])
        profits = self.at(cuts)
        # No threshold between two cuts earns more than each class does at its best there.
        ceilings = self.positives.highest_sums(cuts) + self.negatives.highest_sums(cuts)
        promising = np.flatnonzero(ceilings >= profits.max() - _MARGIN * np.abs(profits).max())
        scores = []
        for ranking in rankings:
            rows = np.append(ranking.rows_flagged(cuts), len(ranking))
            first = max(rows[promising[0]] - 1, 0)
            scores.append(ranking.ordered[first : rows[promising[-1] + 1]])
        return self._as_thresholds(scores)

    def _as_thresholds(self, scores: list[Floats]) -> Floats:
        """Return NaN, which flags nothing, and then the distinct scores from the strictest."""
        ascending = np.unique(np.concatenate(scores))
        return np.append(np.nan, ascending if self.positives.running.lower else ascending[::-1])

    def share_of_largest_case(self, threshold: float) -> float:
        """Return the largest share of the profit, or of a loss, that one flagged case carries."""
        profit = float(self.at(threshold))
        if not profit:
            return 0.0
        sign = math.copysign(1, profit)
        return max(side.largest_case(threshold, sign) for side in self.classes) / abs(profit)


def best_columns(profits: Floats) -> Ints:
    """Return the first column of the highest profit in each row. Column 0 flags nothing.

    It serves resamples and random splits, where a tie that rounding hides does no harm. So it
    spares the look at the running sums by which `Earnings.best_threshold` finds every tie.
    """
    highest = profits.max(axis=1, keepdims=True)
    return np.asarray((profits >= highest * (1 - _TIE_TOLERANCE)).argmax(axis=1))
