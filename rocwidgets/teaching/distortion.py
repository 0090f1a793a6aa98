"""Probabilities from the playground's scores, and two ways to get them wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from rocwidgets.core.curves.binormal import Binormal
from rocwidgets.support.arrays import Floats

# Equal probabilities would be ties, and change the ROC curve. So the map is never quite flat, and
# beyond these log odds it rises too slowly to round to 0 or 1.
_FLATTEST = 0.05
_SUREST = 10.0


def log_odds(scores: Floats, model: Binormal, prevalence: float) -> Floats:
    """Return log odds that keep the order in which `scores` are flagged.

    They are the true ones where the spreads are equal and the positives are flagged first.
    """
    slope = max(abs(model.separation) / ((1 + model.spread**2) / 2), _FLATTEST)
    return np.asarray(logit(prevalence) + (-slope if model.lower else slope) * scores)


@dataclass(frozen=True)
class Distortion:
    """A stretch of log odds by `sharpness` about those of the prevalence, and a shift by `bias`."""

    bias: float
    sharpness: float
    prevalence: float

    def probabilities(self, log_odds: Floats) -> Floats:
        """Return what is predicted where these log odds would be right."""
        centre = logit(self.prevalence)
        distorted = centre + self.bias + self.sharpness * (log_odds - centre)
        clipped = distorted.clip(-_SUREST, _SUREST)
        damped_excess = np.sign(distorted) * np.log1p(np.abs(distorted - clipped))
        return np.asarray(expit(clipped + damped_excess))
