"""Measures of a decision, for one point or for arrays of them."""

from typing import Any

import numpy as np


def quotient(top: Any, bottom: Any) -> Any:
    """`top / bottom`, which is NaN for 0 / 0 and else infinite where `bottom` is 0."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(top, bottom)


def flagged_of(fp: Any, tp: Any, negatives: float, positives: float, prior: float | None) -> Any:
    """The share of all rows that are flagged, at `prior`."""
    if prior is None:
        return quotient(tp + fp, positives + negatives)
    return quotient(fp, negatives) * (1 - prior) + quotient(tp, positives) * prior


def f_beta_of(fpr: Any, tpr: Any, prior: Any, beta: float) -> Any:
    """The harmonic mean of precision and recall in which recall counts `beta` squared times."""
    return (1 + beta**2) * prior * tpr / (prior * (beta**2 + tpr) + (1 - prior) * fpr)


def mcc_of(fpr: Any, tpr: Any, prior: Any) -> Any:
    """The correlation of decision and truth; 0 where all rows are decided alike."""
    flagged = prior * tpr + (1 - prior) * fpr
    passed = prior * (1 - tpr) + (1 - prior) * (1 - fpr)
    spread = np.maximum(flagged * passed, np.finfo(float).tiny)
    return (tpr - fpr) * np.sqrt(prior * (1 - prior) / spread)
