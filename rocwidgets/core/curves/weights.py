"""Weights whose sums do not round, so that scaling them changes no rate and no choice."""

import math
from fractions import Fraction

import numpy as np

from rocwidgets.support.arrays import Floats

_GLANCE = 40
_LARGEST_DENOMINATOR = 1_000
# With more units in all, making room for their sums would show in the counts.
_MOST_UNITS = 2**24


def summable(weight: float, times: int) -> float:
    """`weight` without its last bits, so that no multiple up to `times` is rounded."""
    step = math.ulp(weight) * 2 ** times.bit_length()
    return round(weight / step) * step or weight


def as_exact_multiples(weights: Floats) -> tuple[Floats, float]:
    """`weights` such as 0.1 and 0.3 as whole multiples of one `summable` unit; others as given.

    Three rows in ten are then a rate of 0.3 whatever they weigh, and meet a limit of 0.3.
    The second result is the factor, within rounding of 1, that makes their sums true counts again.
    """
    unit = math.inf
    for sample in (weights[:: len(weights) // _GLANCE + 1], weights):
        unit = unit if unit < math.inf else float(sample.min(initial=unit, where=sample > 0))
        while unit < math.inf and sample.sum() / _MOST_UNITS <= unit:
            ratios = sample / unit
            apart = np.abs(ratios - ratios.round()) > 1e-12 * ratios
            if not apart.any():
                break
            ratio = float(ratios[apart.argmax()])
            fraction = Fraction(ratio).limit_denominator(_LARGEST_DENOMINATOR)
            if not math.isclose(fraction, ratio, rel_tol=1e-12):
                return weights, 1.0
            unit /= fraction.denominator
        else:
            return weights, 1.0
    shortened = summable(unit, 2 * round(ratios.sum()))
    return ratios.round() * shortened, unit / shortened


def near_one(total: float) -> int:
    """The power of two that brings `total` near 1, where products neither overflow nor vanish."""
    return -math.frexp(total)[1]
