"""The difference between two rates on the same rows, of which only those that moved tell."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betainc, stdtrit

from rocwidgets.core.uncertainty.delong import deviation, jackknife
from rocwidgets.core.uncertainty.intervals import Limits, normal_quantile, wilson_limits
from rocwidgets.core.uncertainty.units import Members
from rocwidgets.support.arrays import Floats

# Halving a range of 2 so often leaves less than a float's last digit.
_HALVINGS = 60


@dataclass(frozen=True)
class PairedRates:
    """Of `size` independent rows, how many only the new decision flags, and only the old one.

    The counts need not be whole: weighted or clustered rows count as fewer independent ones.
    """

    gained: float
    lost: float
    size: float

    @classmethod
    def of_units(cls, members: Members, moves: Floats, effective_rows: float, level: float) -> Self:
        """Return the independent rows whose difference would vary as the jackknife finds.

        `moves` is 1, 0 or -1 for each of the members' rows. `effective_rows` is Kish's number of
        rows, which they are never taken to exceed.
        """
        gained = members.over_units(members.by_unit(np.maximum(moves, 0))) / members.total
        lost = members.over_units(members.by_unit(np.maximum(-moves, 0))) / members.total
        difference = gained - lost
        variance_of_a_row = gained + lost - difference**2
        if not moves.min() < moves.max():
            # Nothing shows how alike a cluster's rows are, so each cluster counts as one row.
            size = members.effective_count
        else:
            gaps = members.by_unit(moves - difference)
            copies = 1 if members.copies is None else members.copies
            influences = jackknife(gaps, members.unit_weights, members.total, members.count, copies)
            variance = deviation(influences) ** 2
            size = effective_rows
            if variance * effective_rows > variance_of_a_row:
                size = variance_of_a_row / variance
            # A variance from few clusters is itself unsure.
            freedom = np.maximum([effective_rows - 1, members.effective_count - 1], 1)
            of_rows, of_units = stdtrit(freedom, (1 + level) / 2)
            size *= float(of_rows / of_units) ** 2
        return cls(gained * size, lost * size, size)

    def shrunk(self, factor: float) -> Self:
        """Return the same shares of fewer rows, whose variance is `factor` times as large."""
        return type(self)(self.gained / factor, self.lost / factor, self.size / factor)

    @property
    def difference(self) -> float:
        """The new rate minus the old one."""
        return (self.gained - self.lost) / self.size

    @property
    def p_value(self) -> float:
        """McNemar's exact test: how often a fair coin splits the rows that moved so unevenly."""
        fewer, more = sorted((self.gained, self.lost))
        if fewer == more:
            return 1.0
        return min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0)

    def z(self, difference: float = 0) -> float:
        """Return Tango's score statistic for this true difference. At 0 it is McNemar's."""
        excess = self.gained - self.lost - self.size * difference
        # The likeliest share of lost rows, given the difference, is the root of a quadratic.
        linear = (2 * self.size - self.gained + self.lost) * difference - self.gained - self.lost
        constant = -self.lost * difference * (1 - difference)
        discriminant = max(linear**2 - 8 * self.size * constant, 0)
        lost_share = (math.sqrt(discriminant) - linear) / (4 * self.size)
        variance = self.size * (2 * lost_share + difference * (1 - difference))
        if variance <= 0:
            return math.copysign(math.inf, excess) if excess else 0.0
        return excess / math.sqrt(variance)

    def limits(self, level: float) -> Limits:
        """Return Tango's score interval, which reaches 0 unless the exact test rejects that."""
        low = self._last_accepted(-1, level)
        high = self._last_accepted(1, level)
        if self.p_value >= 1 - level:
            return min(low, 0.0), max(high, 0.0)
        return low, high

    def one_way_limits(self, direction: int, level: float) -> Limits:
        """Return Wilson's limits for rows that can only be gained (1) or lost (-1), or neither."""
        moved_share = min((self.gained + self.lost) / self.size, 1.0)
        ends = [direction * float(end) for end in wilson_limits(moved_share, self.size, level)]
        return min(ends) + 0.0, max(ends) + 0.0  # Adding 0 turns -0.0 into 0.0.

    def _last_accepted(self, end: float, level: float) -> float:
        """Return the difference nearest to `end` that the score test does not reject."""
        quantile = normal_quantile(level)
        accepted = self.difference
        rejected = end
        for _ in range(_HALVINGS):
            middle = (accepted + rejected) / 2
            if abs(self.z(middle)) <= quantile:
                accepted = middle
            else:
                rejected = middle
        return accepted
