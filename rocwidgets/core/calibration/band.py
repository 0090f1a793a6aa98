"""What chance would make of the calibration curve, if the probabilities were right."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from rocwidgets.core.calibration.reliability import as_risks, row_shares
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.support.arrays import Floats

_DRAWS = 400
# The isotonic fit of n rows has about the cube root of n pools. Each gets several cells.
_CELLS_A_POOL = 6


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """Groups of neighbouring risks, ascending: the lowest and the mean, and the share of rows."""

    starts: Floats
    risks: Floats
    shares: Floats


def cells_of(curve: RankedCurve) -> RiskGroups:
    """Cells that are narrow both in rows and in risk, and never part equal risks."""
    count = round(_CELLS_A_POOL * curve.size ** (1 / 3))
    classes = (curve.positives, curve.prevalence), (curve.negatives, 1 - curve.prevalence)
    ascending = [as_risks(curve, ranking.ordered[::-1]) for ranking, _ in classes]
    evenly = as_risks(curve, np.linspace(curve.score_range[0], curve.score_range[1], count))
    by_rank = [risks[:: len(risks) // count + 1] for risks in ascending]
    starts = np.unique(np.concatenate([evenly, *by_rank]))
    shares, sums = np.zeros((2, len(starts)))
    for risks, (ranking, share) in zip(ascending, classes, strict=True):
        edges = np.append(risks.searchsorted(starts), len(risks))
        filled, weights = edges[1:] > edges[:-1], row_shares(ranking)
        shares -= share * np.diff(ranking.share(len(risks) - edges))
        weighted = risks / len(risks) if weights is None else risks * weights[::-1]
        sums[filled] += share * np.add.reduceat(weighted, edges[:-1][filled])
    kept = shares > 0
    return RiskGroups(starts[kept], (sums[kept] / shares[kept]).clip(0, 1), shares[kept])


@dataclass(frozen=True, eq=False)
class ChanceBand:
    """At each of `risks`, a calibrated model's curve is from `low` to `high` with odds `level`."""

    risks: Floats
    low: Floats
    high: Floats
    level: float


def chance_band(cells: RiskGroups, row_weights: tuple[Floats, Floats], level: float) -> ChanceBand:
    """Draw outcomes from the risks, and fit each draw.

    `row_weights` are the shares of all rows that one independent positive, and one independent
    negative, stand for in each cell.
    """
    rng, lightest = np.random.default_rng(0), np.minimum(*row_weights)
    # Rounding up or down at random keeps the mean number of rows.
    rows = (cells.shares / lightest).round(6) + rng.random((_DRAWS, len(lightest)))
    trials = rows.astype(np.int64)
    targets = rng.binomial(trials, cells.risks)
    # A heavier class is one of which only some rows were sampled.
    positives, negatives = (
        weight * (rng.binomial(drawn, lightest / weight) if (weight > lightest).any() else drawn)
        for drawn, weight in zip((targets, trials - targets), row_weights, strict=True)
    )
    rates = np.empty(trials.shape)
    for fitted, hits, weights in zip(rates, positives, positives + negatives, strict=True):
        if (seen := weights > 0).any():
            fit = isotonic_regression(hits[seen] / weights[seen], weights=weights[seen]).x
            fitted[:] = fit if seen.all() else np.interp(cells.risks, cells.risks[seen], fit)
        else:
            fitted[:] = rng.random() < cells.risks
    rates.sort(axis=0)
    # One more draw falls below the k-th of n with probability k / (n + 1).
    outside = max(int((1 - level) / 2 * (_DRAWS + 1)) - 1, 0)
    return ChanceBand(cells.risks, rates[outside].copy(), rates[-1 - outside].copy(), level)


Cells = RiskGroups
