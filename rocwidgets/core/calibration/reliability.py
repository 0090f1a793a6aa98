"""Scores read as probabilities. On a curve that flags low scores, the risk is 1 minus the score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import Floats, blocks
from rocwidgets.support.caching import cached

Loss = Callable[[Floats], Floats]

# A sum of probabilities, even in single precision, may pass 0 or 1 by this much.
ROUNDING = 1e-6


def as_risks(curve: RankedCurve, scores: ArrayLike) -> Floats:
    """The probabilities of the target that these scores stand for."""
    values = np.asarray(scores, dtype=np.float64)
    return 1 - values if curve.lower else values


def as_thresholds(curve: RankedCurve, risks: ArrayLike) -> Floats:
    """The thresholds that flag the rows with at least these risks."""
    # Unrounded, 1 - 0.9 would fall just short of a score of 0.1.
    return as_risks(curve, risks).round(15) if curve.lower else as_risks(curve, risks)


def log_odds(lower: bool, scores: Floats) -> Floats:
    """The log odds of the target, by probabilities of it or, with `lower`, of the others."""
    odds = logit(np.clip(scores, 0, 1))
    return np.asarray(-odds if lower else odds)


def risk_reached_by(curve: RankedCurve, ranking: Ranking, share: float) -> float:
    """The risk that this `share` of one of the curve's classes reaches."""
    return float(as_risks(curve, ranking.score_after(ranking.rows_within([share])))[0])


def row_shares(ranking: Ranking) -> Floats | None:
    """Each row's share of its class, first flagged first; None where they are equal."""
    return None if ranking.cumulative is None else np.diff(ranking.cumulative) / ranking.total


def _mean(curve: RankedCurve, of_positives: Loss, of_negatives: Loss) -> float:
    """The weighted mean over all rows of a function of the score."""
    means = []
    for ranking, function in ((curve.positives, of_positives), (curve.negatives, of_negatives)):
        scores, shares = ranking.ordered, row_shares(ranking)
        parts = ((function(scores[block]), block) for block in blocks(len(scores)))
        if shares is None:
            means.append(sum(values.sum() for values, _ in parts) / len(scores))
        else:
            # A weight that was lost in its class's sum must not turn an infinity into NaN.
            means.append(sum(values @ shares[block].clip(1e-300) for values, block in parts))
    return float(curve.prevalence * means[0] + (1 - curve.prevalence) * means[1])


@cached(1)
def brier(curve: RankedCurve) -> float:
    """The mean squared difference between the risk and the outcome."""
    losses: list[Loss] = [lambda score: np.square(1 - score), np.square]
    return _mean(curve, *losses[:: -1 if curve.lower else 1])


@cached(1)
def log_loss(curve: RankedCurve) -> float:
    """The mean surprise at the outcomes in nats: infinite if one was called impossible."""
    chances: list[Loss] = [
        lambda score: np.log(score.clip(0, 1)),
        lambda score: np.log1p(-score.clip(0, 1)),
    ]
    with np.errstate(divide="ignore"):
        return abs(_mean(curve, *chances[:: -1 if curve.lower else 1]))


@cached(1)
def mean_risk(curve: RankedCurve) -> float:
    """The share of targets that the probabilities expect."""
    return _mean(curve, *[lambda scores: as_risks(curve, scores)] * 2)


@dataclass(frozen=True, eq=False)
class Pools:
    """The isotonic fit: the rows of each edge of the hull, from the lowest risk to the highest."""

    # The scores at each pool's two ends.
    loosest: Floats
    strictest: Floats
    # Each pool's share of the positives and of the negatives.
    positives: Floats
    negatives: Floats

    def shares(self, prior: float) -> Floats:
        """Each pool's share of all rows, where that of the target is `prior`."""
        return prior * self.positives + (1 - prior) * self.negatives

    def rates(self, prior: float) -> Floats:
        """The target's share of each pool."""
        return prior * self.positives / self.shares(prior)

    def knots(self, prior: float) -> tuple[Floats, Floats]:
        """Scores and rates: the fit is level within a pool, and straight between pools."""
        return np.column_stack([self.loosest, self.strictest]).ravel(), self.rates(prior).repeat(2)


@cached(1)
def pools(curve: RankedCurve) -> Pools:
    """The isotonic fit of any scores."""
    hull = curve.convex
    assert hull.thresholds is not None
    following = []
    for ranking in (curve.positives, curve.negatives):
        flagged = np.append(0, ranking.rows_flagged(hull.thresholds[1:-1]))
        following.append(np.where(flagged < len(ranking), ranking.score_after(flagged), np.nan))
    strictest = (np.fmin if curve.lower else np.fmax)(*following)
    columns = hull.thresholds[1:], strictest, np.diff(hull.tpr), np.diff(hull.fpr)
    return Pools(*(column[::-1] for column in columns))


def isotonic_line(curve: RankedCurve) -> tuple[Floats, Floats]:
    """The calibration curve, as ascending risks and the rates that were observed at them."""
    scores, rates = pools(curve).knots(curve.prevalence)
    return as_risks(curve, scores), rates


def best_brier(curve: RankedCurve) -> float:
    """The Brier score after the best recalibration that keeps the order of the scores."""
    rates = pools(curve).rates(curve.prevalence)
    return float(pools(curve).shares(curve.prevalence) @ (rates * (1 - rates)))
