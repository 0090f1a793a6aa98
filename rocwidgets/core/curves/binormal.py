"""Two normal score distributions: their exact curve, and samples from them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from rocwidgets.core.curves.path import Path
from rocwidgets.support.arrays import Floats, frozen
from rocwidgets.support.caching import PicklesWithoutCaches, cached

# The standard normal deviates at which curves and densities are drawn.
_DEVIATES = np.linspace(-4.5, 4.5, 73)


@dataclass(frozen=True)
class Binormal(PicklesWithoutCaches):
    """Two normal distributions of scores, whose means lie `separation` apart around 0.

    Attributes
    ----------
    separation : float
        The mean of the positives minus that of the negatives.
    spread : float
        The standard deviation of the positives. That of the negatives is 1.
    lower : bool, default False
        Whether low scores are flagged.

    Examples
    --------
    >>> model = rw.Binormal(separation=2, spread=1)
    >>> round(model.auc, 3)
    0.921
    """

    separation: float
    spread: float
    lower: bool = False

    @property
    def classes(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The mean and SD of the positives, then of the negatives."""
        return (self.separation / 2, self.spread), (-self.separation / 2, 1.0)

    @property
    def _lead(self) -> float:
        """How far the positives' mean lies ahead, in the direction that is flagged."""
        return -self.separation if self.lower else self.separation

    @property
    def auc(self) -> float:
        """How often a positive outranks a negative."""
        return float(ndtr(self._lead / math.hypot(1, self.spread)))

    def densities(self) -> list[tuple[Floats, Floats]]:
        """Return scores and the density at each, for the positives and then the negatives."""
        bell = np.exp(-(_DEVIATES**2) / 2) / math.sqrt(math.tau)
        return [(mean + sd * _DEVIATES, bell / sd) for mean, sd in self.classes]

    def sample(self, positives: int, negatives: int, seed: int) -> Floats:
        """Return random scores, first the positives' and then the negatives'.

        Each class has its own stream of deviates, so with one seed other parameters move the
        same draws, and a larger sample extends a smaller one.
        """
        streams = np.random.default_rng(seed).spawn(2)
        classes = zip(streams, self.classes, (positives, negatives), strict=True)
        return np.concatenate([rng.normal(mean, sd, count) for rng, (mean, sd), count in classes])


@cached(1)
def binormal_path(model: Binormal, /) -> Path:
    """Return points of the model's ROC curve, close together wherever either rate changes."""
    fpr_deviates = np.union1d(_DEVIATES, model.spread * _DEVIATES - model._lead)
    tpr_deviates = (fpr_deviates + model._lead) / model.spread
    return Path(frozen(ndtr(fpr_deviates)), frozen(ndtr(tpr_deviates)))
