"""What chance would make of the calibration curve, if the probabilities were right."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from rocwidgets.core.calibration.reliability import as_risks, row_shares
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.support.arrays import Floats, Ints

# How many sets of outcomes are simulated.
_DRAWS = 400
# The isotonic fit of n rows has about the cube root of n pools. Each gets several groups.
_GROUPS_PER_POOL = 6


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """Groups of rows with neighbouring risks, in ascending order."""

    # Each group's lowest risk, its mean risk, and its share of all rows.
    starts: Floats
    risks: Floats
    shares: Floats


def cells_of(curve: RankedCurve) -> RiskGroups:
    """Return groups that are narrow both in rows and in risk, and never part equal risks."""
    count = round(_GROUPS_PER_POOL * curve.size ** (1 / 3))
    classes = (curve.positives, curve.prevalence), (curve.negatives, 1 - curve.prevalence)
    ascending = [as_risks(curve, ranking.ordered[::-1]) for ranking, _ in classes]
    evenly = as_risks(curve, np.linspace(curve.score_range[0], curve.score_range[1], count))
    by_rank = [risks[:: len(risks) // count + 1] for risks in ascending]
    starts = np.unique(np.concatenate([evenly, *by_rank]))
    shares, sums = np.zeros((2, len(starts)))
    for risks, (ranking, share) in zip(ascending, classes, strict=True):
        edges = np.append(risks.searchsorted(starts), len(risks))
        filled = edges[1:] > edges[:-1]
        weights = row_shares(ranking)
        # The rows beyond an edge fall as the edges rise, hence the minus.
        shares -= share * np.diff(ranking.share(len(risks) - edges))
        weighted = risks / len(risks) if weights is None else risks * weights[::-1]
        sums[filled] += share * np.add.reduceat(weighted, edges[:-1][filled])
    kept = shares > 0
    return RiskGroups(starts[kept], (sums[kept] / shares[kept]).clip(0, 1), shares[kept])


@dataclass(frozen=True, eq=False)
class ChanceBand:
    """The limits within which chance keeps a calibrated model's curve, at each of `risks`.

    At any one risk, the curve lies from `low` to `high` with the probability `level`.
    """

    risks: Floats
    low: Floats
    high: Floats
    level: float


def chance_band(groups: RiskGroups, row_weights: tuple[Floats, Floats], level: float) -> ChanceBand:
    """Return the band, by drawing outcomes from the risks and fitting each draw.

    `row_weights` are the shares of all rows that one independent positive, and one independent
    negative, stand for in each group.
    """
    rng = np.random.default_rng(0)
    positive_weight, negative_weight = row_weights
    lightest = np.minimum(positive_weight, negative_weight)
    # Rounding up or down at random keeps the mean number of rows.
    rows = (groups.shares / lightest).round(6) + rng.random((_DRAWS, len(lightest)))
    trials = rows.astype(np.int64)
    events = rng.binomial(trials, groups.risks)

    def sampled_weight(counts: Ints, weight: Floats) -> Floats:
        # A heavier class is one of which only some rows were sampled.
        if (weight > lightest).any():
            counts = rng.binomial(counts, lightest / weight)
        return weight * counts

    positives = sampled_weight(events, positive_weight)
    totals = positives + sampled_weight(trials - events, negative_weight)
    rates = np.empty(trials.shape)
    for draw in range(_DRAWS):
        if (totals[draw] > 0).any():
            rates[draw] = _isotonic_rates(groups.risks, positives[draw], totals[draw])
        else:
            # A draw without any row gets a single outcome.
            rates[draw] = rng.random() < groups.risks
    rates.sort(axis=0)
    # One more draw falls below the k-th of n with probability k / (n + 1).
    outside = max(int((1 - level) / 2 * (_DRAWS + 1)) - 1, 0)
    return ChanceBand(groups.risks, rates[outside].copy(), rates[-1 - outside].copy(), level)


def _isotonic_rates(risks: Floats, positives: Floats, totals: Floats) -> Floats:
    """Return the isotonic fit of the groups' rates, interpolated over groups without rows."""
    has_rows = totals > 0
    fit = isotonic_regression(positives[has_rows] / totals[has_rows], weights=totals[has_rows]).x
    return fit if has_rows.all() else np.interp(risks, risks[has_rows], fit)
