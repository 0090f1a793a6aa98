"""How many errors a sample may show, if their true rate is to be within a limit."""

import math
from bisect import bisect_left
from functools import lru_cache

from scipy.special import betaincc

# A chance that equals the risk must not round to above it.
_ROUNDING = 1 + 1e-12


@lru_cache(1024)
def errors_allowed(rows: int, limit: float, confidence: float) -> int:
    """The largest k with BinomialCDF(k; rows, limit) <= 1 - confidence; -1 if there is none."""
    risk = (1 - confidence) * _ROUNDING
    return bisect_left(range(rows), True, key=lambda k: betaincc(k + 1, rows - k, limit) > risk) - 1


def rows_needed(limit: float, confidence: float) -> int:
    """The fewest rows that show the limit, if none of them is an error. `limit` is not 0."""
    if limit == 1:
        return 1
    return math.ceil(math.log((1 - confidence) * _ROUNDING) / math.log1p(-limit))
