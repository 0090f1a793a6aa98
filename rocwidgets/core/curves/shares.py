"""Read a limit, a range or a risk as it was meant: 1 - 0.8 is 0.2, not 0.19999999999999996."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.point import check_number
from rocwidgets.support.arrays import Floats

_ONE_ROUNDING = float(np.finfo(float).eps)
# The denominators of round shares, and how far arithmetic may have moved such a share. The
# tolerances are so narrow that the rate of a curve, passed back as a limit, stays what it is.
_ROUND_SHARES = (
    (10**6, 1e-13),  # Six decimals, also after the many additions of np.arange.
    (10**9, _ONE_ROUNDING),  # Nine decimals, as in 1 - 0.9999999.
    (720_720, _ONE_ROUNDING),  # Thirds, sevenths and all other fractions up to sixteenths.
)


def as_meant(shares: ArrayLike) -> Floats:
    """Return `shares`, with each that is a rounding error from a round share replaced by it.

    A tiny share never becomes 0.

    >>> as_meant([1 - 0.8, 0.1 + 0.2, 1e-20]).tolist()
    [0.2, 0.3, 1e-20]
    """
    meant = np.asarray(shares, dtype=np.float64)
    for denominator, tolerance in _ROUND_SHARES:
        nearest = np.rint(meant.clip(0, 1) * denominator) / denominator
        meant = np.where((np.abs(meant - nearest) <= tolerance) & (nearest > 0), nearest, meant)
    return meant


def complement(share: float) -> float:
    """Return 1 - `share`, which is a round share if `share` is one."""
    return float(as_meant(1 - share))


def check_share(name: str, value: object, *, ends: bool = True) -> float:
    """Return the share that `value` means, or refuse it. With `ends`, 0 and 1 are allowed."""
    if isinstance(value, np.float32 | np.float16):
        value = float(str(value))  # Its own short digits: np.float32(0.7) is 0.699999988.
    if isinstance(value, Real) and not isinstance(value, int):
        value = float(as_meant(float(value)))
    return check_number(name, value, 0, 1, ends=ends)
