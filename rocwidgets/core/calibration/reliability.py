"""Scores read as probabilities. On a curve that flags low scores, the risk is 1 minus the score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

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
    """Return the probabilities of the target that these scores stand for."""
    values = np.asarray(scores, dtype=np.float64)
    return 1 - values if curve.lower else values


def as_thresholds(curve: RankedCurve, risks: ArrayLike) -> Floats:
    """Return the thresholds that flag the rows with at least these risks."""
    # Unrounded, 1 - 0.9 would fall just short of a score of 0.1.
    return as_risks(curve, risks).round(15) if curve.lower else as_risks(curve, risks)


def log_odds(lower: bool, scores: Floats) -> Floats:
    """Return the target's log odds, from probabilities of it or, with `lower`, of the rest."""
    odds = logit(np.clip(scores, 0, 1))
    return np.asarray(-odds if lower else odds)


def risk_reached_by(curve: RankedCurve, ranking: Ranking, share: float) -> float:
    """Return the risk that this `share` of one of the curve's classes reaches."""
    return float(as_risks(curve, ranking.score_after(ranking.rows_within([share])))[0])


def row_shares(ranking: Ranking) -> Floats | None:
    """Return each row's share of its class, first flagged first, or None without weights."""
    return None if ranking.cumulative is None else np.diff(ranking.cumulative) / ranking.total


def _mean(curve: RankedCurve, of_positives: Loss, of_negatives: Loss) -> float:
    """Return the weighted mean over all rows of each class's function of the score."""
    positives = _class_mean(curve.positives, of_positives)
    negatives = _class_mean(curve.negatives, of_negatives)
    return float(curve.prevalence * positives + (1 - curve.prevalence) * negatives)


def _class_mean(ranking: Ranking, loss: Loss) -> float:
    scores = ranking.ordered
    shares = row_shares(ranking)
    if shares is None:
        return sum(loss(scores[block]).sum() for block in blocks(len(scores))) / len(scores)
    # A weight that was lost in its class's sum must not turn an infinity into NaN.
    return sum(loss(scores[block]) @ shares[block].clip(1e-300) for block in blocks(len(scores)))


def _mean_by_outcome(curve: RankedCurve, if_event: Loss, if_no_event: Loss) -> float:
    """Return the mean loss, where the event is that whose probability the scores give."""
    if curve.lower:
        return _mean(curve, if_no_event, if_event)
    return _mean(curve, if_event, if_no_event)


@cached(1)
def brier(curve: RankedCurve) -> float:
    """Return the mean squared difference between the risk and the outcome."""
    return _mean_by_outcome(curve, lambda scores: np.square(1 - scores), np.square)


@cached(1)
def log_loss(curve: RankedCurve) -> float:
    """Return the log loss in nats, which is infinite if an outcome was called impossible."""
    with np.errstate(divide="ignore"):
        log_likelihood = _mean_by_outcome(
            curve,
            lambda scores: np.log(scores.clip(0, 1)),
            lambda scores: np.log1p(-scores.clip(0, 1)),
        )
    # Negating would give -0.0 for a perfect model.
    return abs(log_likelihood)


@cached(1)
def mean_risk(curve: RankedCurve) -> float:
    """Return the prevalence that the probabilities predict."""
    risks_of = partial(as_risks, curve)
    return _mean(curve, risks_of, risks_of)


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
        """Return each pool's share of all rows, at the prevalence `prior`."""
        return prior * self.positives + (1 - prior) * self.negatives

    def rates(self, prior: float) -> Floats:
        """Return the share of positives in each pool, at the prevalence `prior`."""
        return prior * self.positives / self.shares(prior)

    def knots(self, prior: float) -> tuple[Floats, Floats]:
        """Return the scores and rates of the fit's corners. It is level within each pool."""
        return np.column_stack([self.loosest, self.strictest]).ravel(), self.rates(prior).repeat(2)


@cached(1)
def pools(curve: RankedCurve) -> Pools:
    """Return the isotonic fit of any scores."""
    hull = curve.convex
    assert hull.thresholds is not None
    # A pool starts at the strictest score, of either class, that the last corner left unflagged.
    following = []
    for ranking in (curve.positives, curve.negatives):
        flagged = np.append(0, ranking.rows_flagged(hull.thresholds[1:-1]))
        following.append(np.where(flagged < len(ranking), ranking.score_after(flagged), np.nan))
    strictest = np.fmin(*following) if curve.lower else np.fmax(*following)
    # The hull runs from the highest risk to the lowest.
    return Pools(
        loosest=hull.thresholds[1:][::-1],
        strictest=strictest[::-1],
        positives=np.diff(hull.tpr)[::-1],
        negatives=np.diff(hull.fpr)[::-1],
    )


def isotonic_line(curve: RankedCurve) -> tuple[Floats, Floats]:
    """Return the calibration curve, as ascending risks and the rates observed at them."""
    scores, rates = pools(curve).knots(curve.prevalence)
    return as_risks(curve, scores), rates


def best_brier(curve: RankedCurve) -> float:
    """Return the Brier score after the best recalibration that keeps the order of the scores."""
    rates = pools(curve).rates(curve.prevalence)
    return float(pools(curve).shares(curve.prevalence) @ (rates * (1 - rates)))
