"""How many errors a sample may show, if their true rate is to be within a limit."""

import math
from bisect import bisect_left
from functools import lru_cache

from scipy.special import betaincc

# A chance that equals the risk must not round to above it.
_ROUNDING = 1 + 1e-12


@lru_cache(1024)
def errors_allowed(rows: int, limit: float, confidence: float) -> int:
    """Return the largest k with BinomialCDF(k; rows, limit) <= 1 - confidence, or else -1."""
    risk = (1 - confidence) * _ROUNDING

    def is_too_likely(errors: int) -> bool:
        return betaincc(errors + 1, rows - errors, limit) > risk

    return bisect_left(range(rows), True, key=is_too_likely) - 1


def rows_needed(limit: float, confidence: float) -> int:
    """Return the fewest rows that show a limit above 0 to hold, if none of them is an error."""
    if limit == 1:
        return 1
    return math.ceil(math.log((1 - confidence) * _ROUNDING) / math.log1p(-limit))
