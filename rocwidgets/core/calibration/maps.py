"""Maps from any scores to the probability of the target."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from rocwidgets.core.calibration import logistic
from rocwidgets.core.calibration.reliability import ROUNDING, log_odds, pools
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import plural

# Stands for an infinite score between two pools, where a line must be drawn.
_HUGE = 1e300


@dataclass(frozen=True, eq=False)
class ScoreMap(ABC):
    """A map from scores to probabilities of the target, which hold at the prevalence `prior`."""

    prior: float
    notes: tuple[str, ...]

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats:
        """Return the probability of the target at each score."""

    @abstractmethod
    def llr(self, scores: Floats) -> Floats:
        """Return the natural log of each score's likelihood ratio, positives over negatives."""


@dataclass(frozen=True, eq=False)
class LogisticMap(ScoreMap):
    """A map whose log odds are a line in the score or, with `of_log_odds`, in its log odds."""

    intercept: float
    slope: float
    of_log_odds: bool
    lower: bool

    def _log_odds(self, scores: Floats) -> Floats:
        if self.of_log_odds and ((scores < -ROUNDING) | (scores > 1 + ROUNDING)).any():
            raise ValueError(
                f"The map was fitted on probabilities, but these scores run from {scores.min():g} "
                f"to {scores.max():g}. Pass scores of the same kind, or fit it on results that "
                "were opened with kind='score'."
            )
        x = log_odds(self.lower, scores) if self.of_log_odds else scores
        if not self.slope:
            # Multiplying would turn an infinite score into NaN.
            return self.intercept + np.zeros_like(x)
        return self.intercept + self.slope * x

    def probabilities(self, scores: Floats) -> Floats:
        odds = self._log_odds(scores)
        # Finite odds are no certainty, so they round towards the inside.
        inside = expit(odds).clip(math.ulp(0), math.nextafter(1, 0))
        return np.where(np.isfinite(odds), inside, odds > 0)

    def llr(self, scores: Floats) -> Floats:
        return np.asarray(self._log_odds(scores) - logit(self.prior))

    def __str__(self) -> str:
        x = "old log odds" if self.of_log_odds else "score"
        sign = "-" if self.slope < 0 else "+"
        return f"log odds = {self.intercept:.4g} {sign} {abs(self.slope):.4g} × {x}"


@dataclass(frozen=True, eq=False)
class IsotonicMap(ScoreMap):
    """A map of straight lines through `rates` at ascending `scores`, and level beyond them."""

    scores: Floats
    rates: Floats

    def probabilities(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores.clip(-_HUGE, _HUGE), self.scores, self.rates))

    def llr(self, scores: Floats) -> Floats:
        return np.asarray(logit(self.probabilities(scores)) - logit(self.prior))

    def __str__(self) -> str:
        steps = plural(len(self.rates) // 2, "step")
        return f"{steps} from {self.rates.min():.3g} to {self.rates.max():.3g}"


def isotonic_map(curve: RankedCurve, prior: float, are_probabilities: bool) -> ScoreMap:
    """Return the best map that keeps the order of the scores."""
    scores, rates = pools(curve).knots(prior)
    if curve.lower:
        scores = scores[::-1]
        rates = rates[::-1]
    notes: tuple[str, ...] = ()
    if rates.min() == 0 or rates.max() == 1:
        notes = (
            "The outer steps give probabilities of exactly 0 or 1, so a single error there makes "
            "the log loss and Cllr infinite. A logistic map has no such steps.",
        )
    return IsotonicMap(prior, notes, scores.clip(-_HUGE, _HUGE), rates)


def logistic_map(curve: RankedCurve, prior: float, are_probabilities: bool) -> ScoreMap:
    """Return the most likely line, in the log odds of probabilities or else in the scores."""
    lowest, highest = curve.score_range
    if np.isinf([lowest, highest]).any():
        raise ValueError("No line fits scores that are infinite. Use the isotonic method.")
    of_log_odds = are_probabilities and 0 < lowest <= highest < 1
    notes = []
    if are_probabilities and not of_log_odds:
        notes.append(
            "Some probabilities are 0 or 1, so the line is in them, not in their log odds."
        )
    if lowest == highest:
        return LogisticMap(prior, tuple(notes), float(logit(prior)), 0.0, of_log_odds, curve.lower)
    x_of = partial(log_odds, curve.lower) if of_log_odds else np.asarray
    positives, negatives = logistic.sides_of(curve, x_of, prior)
    if logistic.separated(curve):
        positives = replace(positives, outcome=1 - 1 / (len(curve.positives) + 2))
        negatives = replace(negatives, outcome=1 / (len(curve.negatives) + 2))
        notes.append(
            "The classes do not overlap, so Platt's softened labels keep the slope finite."
        )
    fit = logistic.fit_line([positives, negatives])
    if math.isnan(fit.slope):
        raise ValueError(
            "The scores span too many orders of size for a line. Use the isotonic method."
        )
    return LogisticMap(prior, tuple(notes), fit.intercept, fit.slope, of_log_odds, curve.lower)


METHODS = {"logistic": logistic_map, "isotonic": isotonic_map}
