"""Weights whose sums do not round, so that scaling them changes no rate and no choice."""

import math
from fractions import Fraction

import numpy as np

from rocwidgets.support.arrays import Floats

# So many weights are tried first, which rules out most columns that have no common unit.
_GLANCE = 40
# Ratios that differ by no more than this share are equal.
_TOLERANCE = 1e-12
_LARGEST_DENOMINATOR = 1_000
# With more units in all, making room for their sums would show in the counts.
_MOST_UNITS = 2**24


def summable(weight: float, times: int) -> float:
    """Return `weight` without its last bits, so that no multiple up to `times` is rounded."""
    step = math.ulp(weight) * 2 ** times.bit_length()
    return round(weight / step) * step or weight


def as_exact_multiples(weights: Floats) -> tuple[Floats, float]:
    """Return weights such as 0.1 and 0.3 as whole multiples of one `summable` unit, if possible.

    Three rows in ten are then a rate of 0.3 whatever they weigh, and meet a limit of 0.3.
    The second result is the factor, within rounding of 1, that makes their sums true counts again.
    """
    glance = weights[:: len(weights) // _GLANCE + 1]
    smallest = float(glance.min(initial=math.inf, where=glance > 0))
    common = _common_unit(glance, smallest)
    if common is not None:
        unit_of_glance, _ = common
        common = _common_unit(weights, unit_of_glance)
    if common is None:
        return weights, 1.0
    unit, ratios = common
    shortened = summable(unit, 2 * round(ratios.sum()))
    return ratios.round() * shortened, unit / shortened


def _common_unit(weights: Floats, unit: float) -> tuple[float, Floats] | None:
    """Return a fraction of `unit` of which all `weights` are multiples, and those multiples.

    The result is None if there is no such fraction, or only a tiny one.
    """
    while unit < math.inf and weights.sum() / _MOST_UNITS <= unit:
        ratios = weights / unit
        is_fractional = np.abs(ratios - ratios.round()) > _TOLERANCE * ratios
        if not is_fractional.any():
            return unit, ratios
        ratio = float(ratios[is_fractional.argmax()])
        fraction = Fraction(ratio).limit_denominator(_LARGEST_DENOMINATOR)
        if not math.isclose(fraction, ratio, rel_tol=_TOLERANCE):
            return None
        unit /= fraction.denominator
    return None


def near_one(total: float) -> int:
    """Return the exponent of 2 that scales `total` to near 1, so that no product overflows."""
    return -math.frexp(total)[1]
