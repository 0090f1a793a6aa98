"""The smooth curve that is a straight line on probit axes, fitted to a real one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from rocwidgets.core.curves.binormal import Binormal
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached


@dataclass(frozen=True)
class BinormalFit:
    """The curve TPR = Φ(`a` + `b` Φ⁻¹(FPR)), where Φ is the normal distribution function.

    >>> fit = rw.Results([0, 0, 1, 0, 1, 0, 1, 1], range(8)).curve().binormal()
    >>> round(fit.a, 2), round(fit.b, 2), round(fit.auc, 2)
    (1.35, 2.0, 0.73)
    """

    a: float
    b: float

    @property
    def auc(self) -> float:
        """The area under it."""
        return Binormal(self.a / self.b, 1 / self.b).auc

    def tpr_at(self, fpr: ArrayLike) -> Floats:
        """Its height at each FPR."""
        return np.asarray(ndtr(self.a + self.b * ndtri(fpr)))


@cached(1)
def fit_binormal(curve: RankedCurve, /) -> BinormalFit:
    """pROC's fit: least squares of probit(FPR) on probit(TPR), where both are finite."""
    if curve.coarse:
        tpr, fpr = ndtri(curve.tpr), ndtri(curve.fpr)
        # A point of pooled rows stands for those of all the rows around it.
        weights = np.gradient(curve.tp + curve.fp)
    else:
        (tpr, fpr), weights = _probits(curve), None
    finite = np.isfinite(tpr) & np.isfinite(fpr)
    tpr, fpr, weights = tpr[finite], fpr[finite], None if weights is None else weights[finite]
    if not len(tpr) or tpr.min() == tpr.max() or fpr.min() == fpr.max():
        raise ValueError(
            "A binormal fit needs two thresholds that differ in both TPR and FPR, with no rate of "
            "0 or 1. These classes overlap too little, or have too few distinct scores."
        )
    mean_tpr, mean_fpr = (float(np.average(each, weights=weights)) for each in (tpr, fpr))
    tpr -= mean_tpr
    weighted = tpr if weights is None else tpr * (weights / weights.sum())
    b = float(np.einsum("i,i", weighted, tpr) / np.einsum("i,i", weighted, fpr))
    return BinormalFit(mean_tpr - b * mean_fpr, b)


def _probits(curve: RankedCurve) -> tuple[Floats, Floats]:
    """Of TPR and FPR at each distinct score, in no order, without building the whole curve."""
    positives, negatives = curve.positives, curve.negatives
    hits, alarms = (np.append(0, ranking.steps()[1]) for ranking in (positives, negatives))
    before, tied = curve.overlap
    # The distinct negative scores that are flagged before each positive one, and so between two.
    passed = alarms.searchsorted(negatives.weight(before))
    between = np.diff(passed, prepend=0, append=len(alarms) - 1)
    tpr, fpr, untied = ndtri(hits / hits[-1]), ndtri(alarms / alarms[-1]), before == tied
    return np.append(tpr.repeat(between), tpr[1:][untied]), np.append(fpr[1:], fpr[passed[untied]])
