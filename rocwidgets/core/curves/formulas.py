"""Measures of a decision, for one point or for arrays of them."""

import numpy as np

from rocwidgets.support.arrays import FloatOrArray


def quotient(top: FloatOrArray, bottom: FloatOrArray) -> FloatOrArray:
    """Return `top / bottom`, which is NaN for 0 / 0 and else infinite where `bottom` is 0."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(top, bottom)


def flagged_of(
    fp: FloatOrArray, tp: FloatOrArray, negatives: float, positives: float, prior: float | None
) -> FloatOrArray:
    """Return the share of all rows that are flagged, at `prior`."""
    if prior is None:
        return quotient(tp + fp, positives + negatives)
    return quotient(fp, negatives) * (1 - prior) + quotient(tp, positives) * prior


def f_beta_of(
    fpr: FloatOrArray, tpr: FloatOrArray, prior: FloatOrArray, beta: float
) -> FloatOrArray:
    """Return the harmonic mean of precision and recall, where recall weighs `beta` squared."""
    return (1 + beta**2) * prior * tpr / (prior * (beta**2 + tpr) + (1 - prior) * fpr)


def mcc_of(fpr: FloatOrArray, tpr: FloatOrArray, prior: FloatOrArray) -> FloatOrArray:
    """Return Matthews' correlation of decision and truth, or 0 if all decisions are alike."""
    flagged = prior * tpr + (1 - prior) * fpr
    passed = prior * (1 - tpr) + (1 - prior) * (1 - fpr)
    spread = np.maximum(flagged * passed, np.finfo(float).tiny)
    return (tpr - fpr) * np.sqrt(prior * (1 - prior) / spread)
