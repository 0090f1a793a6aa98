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

    Attributes
    ----------
    a : float
        The intercept on probit axes.
    b : float
        The slope on probit axes.

    Examples
    --------
    >>> fit = rw.Results([0, 0, 1, 0, 1, 0, 1, 1], range(8)).curve().binormal()
    >>> round(fit.a, 2), round(fit.b, 2), round(fit.auc, 2)
    (1.35, 2.0, 0.73)
    """

    a: float
    b: float

    @property
    def auc(self) -> float:
        """The area under the fitted curve."""
        return Binormal(self.a / self.b, 1 / self.b).auc

    def tpr_at(self, fpr: ArrayLike) -> Floats:
        """Return the TPR of the fitted curve at each FPR.

        Parameters
        ----------
        fpr : float or array-like
            False positive rates, from 0 to 1.
        """
        return np.asarray(ndtr(self.a + self.b * ndtri(fpr)))


@cached(1)
def fit_binormal(curve: RankedCurve, /) -> BinormalFit:
    """Return pROC's fit: least squares of probit(FPR) on probit(TPR), where both are finite."""
    # Here `tpr` and `fpr` are on the probit scale.
    if curve.coarse:
        tpr = ndtri(curve.tpr)
        fpr = ndtri(curve.fpr)
        # A point of pooled rows stands for those of all the rows around it.
        weights = np.gradient(curve.tp + curve.fp)
    else:
        tpr, fpr = _probits(curve)
        weights = None
    finite = np.isfinite(tpr) & np.isfinite(fpr)
    tpr = tpr[finite]
    fpr = fpr[finite]
    if weights is not None:
        weights = weights[finite]
    if not len(tpr) or tpr.min() == tpr.max() or fpr.min() == fpr.max():
        raise ValueError(
            "A binormal fit needs two thresholds that differ in both TPR and FPR, with no rate of "
            "0 or 1. These classes overlap too little, or have too few distinct scores."
        )
    mean_tpr = float(np.average(tpr, weights=weights))
    mean_fpr = float(np.average(fpr, weights=weights))
    tpr -= mean_tpr
    weighted = tpr if weights is None else tpr * (weights / weights.sum())
    b = float(np.einsum("i,i", weighted, tpr) / np.einsum("i,i", weighted, fpr))
    return BinormalFit(mean_tpr - b * mean_fpr, b)


def _probits(curve: RankedCurve) -> tuple[Floats, Floats]:
    """Return the probits of TPR and FPR at each distinct score, in no order.

    Each class's probits are computed once, and the whole curve is never built.
    """
    tp = np.append(0, curve.positives.steps()[1])
    fp = np.append(0, curve.negatives.steps()[1])
    tpr = ndtri(tp / tp[-1])
    fpr = ndtri(fp / fp[-1])
    before, tied = curve.overlap
    # How many distinct negative scores are flagged before each positive one, and between two.
    passed = fp.searchsorted(curve.negatives.weight(before))
    between = np.diff(passed, prepend=0, append=len(fp) - 1)
    # First the points at the negatives' scores, then those at scores of positives alone.
    untied = before == tied
    all_tpr = np.append(tpr.repeat(between), tpr[1:][untied])
    all_fpr = np.append(fpr[1:], fpr[passed[untied]])
    return all_tpr, all_fpr
