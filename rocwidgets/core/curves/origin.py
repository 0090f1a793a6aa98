"""Where a curve's scores came from, and what chose a point's threshold."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.caching import cached
from rocwidgets.text.stored_values import Entries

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
                digest.update((np.append(scores, ranking.rate(scores)) + 0).astype("<f4").tobytes())
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Tuning:
    """The rule that chose a threshold, with its options, and the rows on which it chose."""

    rule: str
    limit: float | None
    confidence: float | None
    # For how many classifiers at once the confidence holds.
    classifiers: int
    beta: float
    fp_cost: float
    fn_cost: float
    prior: float | None
    # The rows that chose, or their weights.
    positives: float
    negatives: float
    cross_validated: bool
    fingerprint: str

    def is_of(self, curve: RankedClasses) -> bool:
        """Return whether `curve` has the very scores and labels on which the rule chose."""
        return fingerprint_of(curve) == self.fingerprint

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as JSON values. Their names are part of a stored format."""
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, object]) -> Self:
        """Return the tuning that `to_dict` stored."""
        entries = Entries({"chosen_by": stored}).section("chosen_by")
        return cls(
            rule=entries.text("rule"),
            limit=entries.optional_number("limit"),
            confidence=entries.optional_number("confidence", 1),
            classifiers=entries.count("classifiers"),
            beta=entries.positive("beta"),
            fp_cost=entries.positive("fp_cost"),
            fn_cost=entries.positive("fn_cost"),
            prior=entries.optional_number("prior", 1),
            positives=entries.number("positives"),
            negatives=entries.number("negatives"),
            cross_validated=entries.flag("cross_validated"),
            fingerprint=entries.text("fingerprint"),
        )


@dataclass(frozen=True)
class Origin:
    """Where a curve's scores came from. `other` is the second class, where there are two."""

    classifier: str | None = None
    target: Hashable = None
    other: Hashable = None
    response_method: str | None = None
    default_threshold: float | None = None
    fold: Hashable = None
    # The class of the estimator, where that is known.
    estimator: str | None = None
    # Whether scores that came as numbers could be an estimator's probabilities.
    from_0_to_1: bool = False
    # Whether the rows have folds, and so were scored by several fits.
    cross_validated: bool = False
    # Tells the rows that were counted from any others. A stored point does not keep it.
    rows_id: int = field(default=0, compare=False, repr=False)
    # For a point, the `rows_id` of the rows on which a rule chose its threshold; else 0.
    chosen_on: int = field(default=0, compare=False, repr=False)
    # For a point, what chose its threshold; None if it was given. A stored point keeps it.
    tuning: Tuning | None = field(default=None, compare=False, repr=False)
