"""The profit at every threshold, as running sums down the rankings of the two classes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Floats, Ints, frozen
from rocwidgets.support.caching import PicklesWithoutCaches, cached, cached_property

# Profits are equal if they differ by no more than this share of the sums that led to them.
_TIE_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class ClassEarnings(PicklesWithoutCaches):
    """What the rows of one class earn, in the order in which they are flagged.

    `running` is the class's ranking with amounts in place of weights, so its `flagged` gives a
    profit. `amounts` has what each row earns as a single case, however often it is counted.
    """

    running: Ranking
    amounts: Floats

    @classmethod
    def along(
        cls, ranking: Ranking, scores: Floats, amounts: Floats, times: Floats | None
    ) -> ClassEarnings:
        """Put the `amounts` of the ranking's rows in its order. Each row counts so many `times`."""
        _, order = ranking.in_order(scores)
        amounts = amounts.take(order)
        sums = np.zeros(len(order) + 1)
        np.cumsum(amounts if times is None else amounts * times.take(order), out=sums[1:])
        return cls(Ranking(ranking.values, frozen(sums), ranking.lower), frozen(amounts))

    def at_sorted(self, scores: Floats) -> Floats:
        """Return the profit at each of `scores`, which run from the strictest to the loosest."""
        if not len(scores) or not len(self.running):
            return np.zeros(len(scores))
        return self.running.weight(self.running.interleave(scores)[1])

    def largest_sum(self, threshold: float) -> float:
        """Return the largest size that the running sum has on its way to `threshold`."""
        assert self.running.cumulative is not None
        sums = self.running.cumulative[: self.running.rows_flagged(threshold) + 1]
        return float(max(sums.max(), -sums.min()))

    def largest_case(self, threshold: float, sign: float) -> float:
        """Return the largest gain of a flagged case or, if `sign` is -1, the largest loss."""
        records = self._records(sign)
        flagged = int(records.searchsorted(self.running.rows_flagged(threshold)))
        return sign * float(self.amounts[records[flagged - 1]]) if flagged else 0.0

    @cached(2)
    def _records(self, sign: float, /) -> Ints:
        """Return the rows that gain, or lose, more than any row before them."""
        largest_so_far = np.maximum.accumulate(np.append(0.0, sign * self.amounts))
        return np.flatnonzero(largest_so_far[1:] > largest_so_far[:-1])


@dataclass(frozen=True, eq=False)
class Earnings(PicklesWithoutCaches):
    """What flagging earns on one curve. It depends on neither the costs nor the prior."""

    positives: ClassEarnings
    negatives: ClassEarnings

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
        # The profit rises only at the score of a row that earns something.
        candidates = [side.running.ordered[side.amounts > 0] for side in self.classes]
        profits = np.concatenate(
            [
                self.positives.at_sorted(scores) + self.negatives.at_sorted(scores)
                for scores in candidates
            ]
        )
        if not len(profits):
            return math.nan
        thresholds = np.concatenate(candidates)
        best = profits.argmax()
        slack = _TIE_TOLERANCE * sum(side.largest_sum(thresholds[best]) for side in self.classes)
        if profits[best] <= slack:
            return math.nan
        equally_good = thresholds[profits >= profits[best] - slack]
        return float(equally_good.min() if self.positives.running.lower else equally_good.max())

    def share_of_largest_case(self, threshold: float) -> float:
        """Return the largest share of the profit, or of a loss, that one flagged case carries."""
        profit = float(self.at(threshold))
        if not profit:
            return 0.0
        sign = math.copysign(1, profit)
        return max(side.largest_case(threshold, sign) for side in self.classes) / abs(profit)


def best_columns(profits: Floats) -> Ints:
    """Return the first column of the highest profit in each row. Column 0 flags nothing."""
    highest = profits.max(axis=1, keepdims=True)
    return np.asarray((profits >= highest * (1 - _TIE_TOLERANCE)).argmax(axis=1))
