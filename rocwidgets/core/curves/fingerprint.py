"""A digest of a curve's rows, by which a stored point recognises the rows that chose it."""

import hashlib
from typing import Protocol

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.caching import cached

_QUANTILES = 256


class RankedClasses(Protocol):
    """The sorted scores of both classes, as a curve has them."""

    @property
    def positives(self) -> Ranking: ...

    @property
    def negatives(self) -> Ranking: ...


@cached(1)
def fingerprint_of(curve: RankedClasses, /) -> str:
    """Return a digest by which these rows are known again, in any order and in any process.

    It reads each class's size, a few hundred of its quantiles and the rates there, so its time
    does not grow with the rows. Stored points hold it: it must never change.
    """
    digest = hashlib.sha256()
    for ranking in (curve.positives, curve.negatives):
        size = len(ranking)
        digest.update(size.to_bytes(8, "little"))
        if size:
            scores = ranking.values[np.arange(_QUANTILES + 1) * (size - 1) // _QUANTILES]
            # Single precision forgives the last digits, which a text file or another machine
            # may change. Adding 0 turns -0.0 into 0.0.
            with np.errstate(over="ignore", under="ignore"):
                numbers = np.append(scores, ranking.rate(scores)) + 0
                digest.update(numbers.astype("<f4").tobytes())
    return digest.hexdigest()[:16]
