"""Tests between estimates from different rows. Each estimate is treated as a binomial share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, rel_entr, stdtr, stdtrit

from rocwidgets.core.uncertainty.intervals import Interval, normal_quantile, wilson_limits
from rocwidgets.support.arrays import Floats


def trials_behind(interval: Interval) -> float:
    """Return how many independent trials would give a Wilson interval that reaches as far."""
    far = max(interval.low, interval.high, key=lambda limit: abs(limit - interval.estimate))
    return normal_quantile(interval.level) ** 2 * far * (1 - far) / (far - interval.estimate) ** 2


def trials_of_area(area: float, positives: Floats, negatives: Floats) -> Floats:
    """Return the trials at which a share varies as an AUC does (Hanley and McNeil, symmetric)."""
    shared = ((1 - area) / (2 - area) + area / (1 + area)) / 2
    return positives * negatives / (1 + (positives + negatives - 2) * shared)


class WelchTest(NamedTuple):
    """A t statistic, its two-sided p-value, and half the width of the difference's interval."""

    t: float
    p_value: float
    margin: float


def welch(
    difference: float, variances: Floats, sizes: Floats, correlation: float, level: float
) -> WelchTest:
    """Return Welch's test of a difference between two estimates with these `variances`."""
    sd = np.sqrt(variances.sum() - 2 * correlation * np.sqrt(variances.prod()))
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    t = difference / sd
    margin = stdtrit(freedom, (1 + level) / 2) * sd
    return WelchTest(float(t), float(2 * stdtr(freedom, -abs(t))), float(margin))


@dataclass(frozen=True, eq=False)
class Shares:
    """Several shares. Clusters that they have in common give them a `correlation`."""

    values: Floats
    trials: Floats
    correlation: Floats

    def homogeneity(self) -> tuple[float, float]:
        """Return Pearson's statistic for all being one share, and its p-value.

        Rare outcomes in small samples give it a long tail, so the chi-squared distribution is
        stretched to the statistic's own variance.
        """
        if np.ptp(self.values) == 0:
            return 0.0, 1.0
        common = np.average(self.values, weights=self.trials)
        freedom = len(self.values) - 1
        variances = common * (1 - common) / self.trials
        covariance = self.correlation * np.sqrt(np.outer(variances, variances))
        gaps = self.values - common
        statistic = float((gaps**2 / variances).sum())
        # With correlations the statistic is a weighted sum of squares (Rao and Scott).
        part = self.trials / self.trials.sum()
        centring = (np.eye(len(part)) - part) / np.sqrt(variances)[:, None]
        spread = centring @ covariance @ centring.T
        kurtosis = (1 / (common * (1 - common)) - 6) / self.trials
        mean = max(np.trace(spread), 1e-12 * freedom)
        variance = 2 * (spread**2).sum() + max((kurtosis * np.diag(spread) ** 2).sum(), 0)
        scale = max(variance / (2 * mean), 1e-12)
        return statistic, float(chdtrc(mean / scale, statistic / scale))

    def z_of_pairs(self) -> Floats:
        """Return a matrix of z for each share against each other, the smaller of two statistics.

        Pearson's is too large where a small sample has a rare outcome, and the likelihood ratio
        where it has none.
        """
        share = self.values[:, None]
        trials = self.trials[:, None]
        common = ((share * trials + share.T * trials.T) / (trials + trials.T)).clip(0, 1)
        divergence = trials * (rel_entr(share, common) + rel_entr(1 - share, 1 - common))
        uncorrelated = 1 - 2 * self.correlation * np.sqrt(trials * trials.T) / (trials + trials.T)
        variance = (common * (1 - common) * (1 / trials + 1 / trials.T)).clip(1e-300)
        squares = np.minimum(
            2 * (divergence + divergence.T).clip(0), (share - share.T) ** 2 / variance
        )
        return np.asarray(np.sign(share - share.T) * np.sqrt(squares / uncorrelated.clip(1e-12)))

    def lowest_differences(self, level: float) -> Floats:
        """Return a matrix of the lower limits of each share minus each other (Newcombe)."""
        low, high = wilson_limits(self.values, self.trials, level)
        down = (self.values - low)[:, None]
        up = high - self.values
        margin = np.sqrt((down**2 + up**2 - 2 * self.correlation * down * up).clip(0))
        return np.asarray(self.values[:, None] - self.values - margin)
