"""How many rows a study needs to show that a classifier is better than chance."""

import math
from dataclasses import dataclass

from scipy.special import ndtri

from rocwidgets.core.curves.point import check_number


@dataclass(frozen=True, repr=False)
class SampleSize:
    """The number of rows that a study needs of each class.

    As in pROC, the numbers are not rounded. Recruit the next whole number.

    Attributes
    ----------
    positives : float
        The rows needed of the target.
    negatives : float
        The rows needed of the other class.

    Examples
    --------
    >>> size = rw.sample_size(0.8, alpha=0.01)
    >>> round(size.positives, 2)
    19.24
    """

    positives: float
    negatives: float

    def __repr__(self) -> str:
        return (
            f"{math.ceil(self.positives):,} positives and {math.ceil(self.negatives):,} negatives"
        )


def sample_size(
    auc: float, *, power: float = 0.8, alpha: float = 0.05, negatives_per_positive: float = 1
) -> SampleSize:
    """Return the rows needed to tell an AUC from 0.5, two-sided, as pROC's `power.roc.test`.

    Parameters
    ----------
    auc : float
        The AUC that the classifier is expected to have, above 0.5.
    power : float, default 0.8
        The chance that the study finds the difference.
    alpha : float, default 0.05
        The test's significance level.
    negatives_per_positive : float, default 1
        How many negatives the study has for each positive.

    Returns
    -------
    SampleSize
        With `positives` and `negatives`, which are independent rows.

    Raises
    ------
    ValueError
        If a number is out of range, or `power` is not above `alpha`.

    Examples
    --------
    >>> rw.sample_size(0.73, power=0.9, negatives_per_positive=1.7)
    25 positives and 42 negatives
    """
    auc = check_number("auc", auc, 0.5, 1)
    alpha = check_number("alpha", alpha, 0, 1)
    power = check_number("power", power, 0, 1)
    ratio = check_number("negatives_per_positive", negatives_per_positive, 0, math.inf)
    if power <= alpha:
        raise ValueError(f"power must be above alpha ({alpha:g}), such as 0.8, not {power:g}.")
    margin = -ndtri(alpha / 2) * _deviation(0.5, ratio) + ndtri(power) * _deviation(auc, ratio)
    positives = float(margin / (auc - 0.5)) ** 2
    return SampleSize(positives, positives * ratio)


def _deviation(auc: float, negatives_per_positive: float) -> float:
    """Return an AUC's SD times the root of the positives, with Obuchowski's rounded constants."""
    squared = (1.414 * ndtri(auc)) ** 2
    spread = 5 * squared + 8 + (squared + 8) / negatives_per_positive
    return math.sqrt(0.0099 * math.exp(-squared / 2) * spread)
