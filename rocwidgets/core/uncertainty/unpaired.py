"""Tests between estimates from different rows. Each counts as a share of so many trials."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, rel_entr, stdtr, stdtrit

from rocwidgets.core.uncertainty.intervals import Interval, normal_quantile, wilson_limits
from rocwidgets.support.arrays import Floats


def trials_behind(found: Interval) -> float:
    """How many independent trials would give a Wilson interval that reaches as far."""
    far = max(found.low, found.high, key=lambda limit: abs(limit - found.estimate))
    return normal_quantile(found.level) ** 2 * far * (1 - far) / (far - found.estimate) ** 2


def trials_of_area(area: float, positives: Floats, negatives: Floats) -> Floats:
    """The trials at which a share varies as an AUC does (Hanley and McNeil, made symmetric)."""
    shared = ((1 - area) / (2 - area) + area / (1 + area)) / 2
    return positives * negatives / (1 + (positives + negatives - 2) * shared)


def welch(
    difference: float, variances: Floats, sizes: Floats, correlation: float, level: float
) -> tuple[float, float, float]:
    """The t statistic of a difference, its two-sided p-value, and half its interval's width."""
    sd = np.sqrt(variances.sum() - 2 * correlation * np.sqrt(variances.prod()))
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    t = difference / sd
    reach = stdtrit(freedom, (1 + level) / 2) * sd
    return float(t), float(2 * stdtr(freedom, -abs(t))), float(reach)


@dataclass(frozen=True, eq=False)
class Shares:
    """Several shares. Clusters that they have in common give them a `correlation`."""

    values: Floats
    trials: Floats
    correlation: Floats

    def homogeneity(self) -> tuple[float, float]:
        """Pearson's statistic for all being one share, and its p-value.

        Rare outcomes in small samples give it a long tail, so the chi-squared distribution is
        stretched to the statistic's own variance.
        """
        if np.ptp(self.values) == 0:
            return 0.0, 1.0
        common, freedom = np.average(self.values, weights=self.trials), len(self.values) - 1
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
        """For each row's share against each column's, the smaller of two statistics.

        Pearson's is too large where a small sample has a rare outcome, and the likelihood ratio
        where it has none.
        """
        share, trials = self.values[:, None], self.trials[:, None]
        common = ((share * trials + share.T * trials.T) / (trials + trials.T)).clip(0, 1)
        half = trials * (rel_entr(share, common) + rel_entr(1 - share, 1 - common))
        left = 1 - 2 * self.correlation * np.sqrt(trials * trials.T) / (trials + trials.T)
        variance = (common * (1 - common) * (1 / trials + 1 / trials.T)).clip(1e-300)
        squares = np.minimum(2 * (half + half.T).clip(0), (share - share.T) ** 2 / variance)
        return np.asarray(np.sign(share - share.T) * np.sqrt(squares / left.clip(1e-12)))

    def lowest_differences(self, level: float) -> Floats:
        """The lower limit of each row's share minus each column's (Newcombe)."""
        low, high = wilson_limits(self.values, self.trials, level)
        down, up = (self.values - low)[:, None], high - self.values
        reach = np.sqrt((down**2 + up**2 - 2 * self.correlation * down * up).clip(0))
        return np.asarray(self.values[:, None] - self.values - reach)
