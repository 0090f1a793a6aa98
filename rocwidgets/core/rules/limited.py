"""The rules that do their best within a limit."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Confusion, Costs
from rocwidgets.core.curves.shares import as_meant, check_share, complement
from rocwidgets.core.rules import search
from rocwidgets.core.rules.rule import Rule, UnreachableLimit
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import plural
from rocwidgets.text.limits import limit_text, percent_beside

_COMPLEMENTS = {"fpr": "specificity", "specificity": "fpr", "tpr": "fnr"}


@dataclass(frozen=True)
class Limited(Rule):
    """A rule that does its best within a limit on one measure."""

    limit: float = math.nan

    options: ClassVar[tuple[str, ...]] = ("limit",)
    limited: ClassVar[str]
    at_most: ClassVar[bool] = True
    best_words = "highest TPR"

    @property
    def needs_rows(self) -> bool:
        """Whether `on_rows` must be filled in."""
        return self.confidence is not None

    @property
    def limit_in_force(self) -> float:
        """The share that the curve is held to."""
        if isinstance(self.on_rows, str):
            raise UnreachableLimit(self.on_rows)
        assert self.on_rows is not None or not self.needs_rows, "Choose through an Evaluation."
        return self.limit if self.on_rows is None else self.on_rows

    def limit_on(self, measure: str) -> float | None:
        if measure == self.limited:
            return self.limit
        return complement(self.limit) if measure == _COMPLEMENTS.get(self.limited) else None

    def is_met(self, outcome: Confusion) -> bool:
        """Whether a point of its rows is within `limit_in_force`."""
        value, limit = self.value_of(self.limited, outcome), self.limit_in_force
        return value <= limit if self.at_most else value >= limit

    @property
    def in_words(self) -> str:
        """As in "FPR at most 5%"."""
        words = f"{self.label} {limit_text(self.limit)}"
        if self.confidence is not None:
            words += f" with {limit_text(self.confidence)} confidence"
        if self.classifiers > 1:
            words += f" for {self._all_at_once}"
        return words


class ErrorLimit(Limited):
    """A limit on the errors among the positives (`side` 0) or negatives, which can be made sure."""

    options = ("limit", "confidence")
    side: ClassVar[int]

    @property
    def error_limit(self) -> float:
        """The highest share of its class that may be errors."""
        return self.limit if self.at_most else complement(self.limit)

    @property
    def confidence_of_each(self) -> float:
        """The confidence that each classifier needs, however alike they are (Bonferroni)."""
        assert self.confidence is not None
        return 1 - (1 - self.confidence) / self.classifiers


class MaxFPR(ErrorLimit):
    """The highest TPR with an FPR of at most the limit."""

    key, label, merit, more_is_better, default_limit = "max_fpr", "FPR at most", "tpr", True, 0.05
    limited, side = "fpr", 1

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        return 1 - tpr * (fpr <= self.limit_in_force)

    def choose(self, curve: RankedCurve) -> float:
        return search.max_fpr(curve, self.limit_in_force)


class MinTPR(ErrorLimit):
    """The lowest FPR with a TPR of at least the limit."""

    key, label, merit, default_limit = "min_tpr", "TPR at least", "fpr", 0.9
    limited, at_most, side = "tpr", False, 0
    best_words = "lowest FPR"

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        first = (tpr >= self.limit_in_force).argmax(axis=1, keepdims=True)
        return 1 - tpr * (fpr <= np.take_along_axis(fpr, first, axis=1))

    def floors(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        met = tpr >= self.limit_in_force
        within = fpr[:, :-1] <= np.take_along_axis(fpr, met.argmax(axis=1, keepdims=True), axis=1)
        # Where the limit is first met decides every other loss.
        return np.where(met[:, 1:] & ~met[:, :-1], -np.inf, 1 - tpr[:, 1:] * within)

    def choose(self, curve: RankedCurve) -> float:
        return search.min_tpr(curve, self.limit_in_force)


class MinSpecificity(ErrorLimit):
    """The highest TPR with a specificity of at least the limit."""

    key = "min_specificity"
    label = "Specificity at least"
    merit = "tpr"
    more_is_better = True
    default_limit = 0.9
    limited = "specificity"
    at_most = False
    side = 1

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        limit = self.limit_in_force
        # The margin for rounding never stretches to a specificity of 0.
        lowest = max(limit - search.ROUNDING, limit / 2)
        return 1 - tpr * (1 - fpr >= lowest)

    def choose(self, curve: RankedCurve) -> float:
        return search.min_specificity(curve, self.limit_in_force)


class MinPrecision(Limited):
    """The highest TPR with a precision, at the prior, of at least the limit."""

    key, label, merit, more_is_better = "min_precision", "Precision at least", "tpr", True
    default_limit, promise, limited, at_most = 0.9, "precision", "precision", False

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        prior = self.costs.prior_or(prevalence)
        # The margin keeps a precision that is exactly the limit from rounding to below it.
        most_fpr_per_tpr = prior / (1 - prior) * (1 - self.limit) * (1 + search.TIE_TOLERANCE)
        return 1 - tpr * (fpr * self.limit <= tpr * most_fpr_per_tpr)

    def choose(self, curve: RankedCurve) -> float:
        if (threshold := search.min_precision(curve, self.limit, self.costs.prior)) is not None:
            return threshold
        # The hull's first edge is its steepest, so no point has a higher precision.
        reach = curve.hull.point(curve.hull.thresholds[1], self.costs).precision
        raise UnreachableLimit(
            f"No threshold reaches a precision of {limit_text(self.limit)}: the highest is "
            f"{percent_beside(reach, self.limit)}. Lower the limit."
        )


class MaxFlagged(Limited):
    """The highest TPR with at most so many rows flagged, or such a share of them at the prior."""

    key, label, merit, more_is_better = "max_flagged", "Flag at most", "tpr", True
    default_limit, promise, limited = 0.1, "flagged", "flagged"

    @classmethod
    def check_limit(cls, name: str, limit: object) -> float:
        """Return a share as a float, and a number of rows as an int.

        Stored settings spell one row as 1.0, so only `make_rule` refuses that float.
        """
        if isinstance(limit, Real) and not isinstance(limit, bool):
            number = float(as_meant(float(limit)))
            if 0 <= number < 1:
                return check_share(name, limit)
            if number >= 1 and number.is_integer():
                return int(number)
        raise ValueError(
            f"{name} must be a whole number of rows, or a share under 1 such as 0.05 for 5%, "
            f"not {limit!r}."
        )

    @property
    def needs_rows(self) -> bool:
        return self.limit >= 1

    @property
    def _prior(self) -> float | None:
        """A count is of the rows that there are, whatever the prior."""
        return None if self.needs_rows else self.costs.prior

    @property
    def in_words(self) -> str:
        count = f"{self.label} {plural(int(self.limit), 'row')}"
        return count if self.needs_rows else super().in_words

    def limit_on(self, measure: str) -> float | None:
        return None if self.needs_rows else super().limit_on(measure)

    def _within(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Any:
        prior = prevalence if self._prior is None else self._prior
        return prior * tpr + (1 - prior) * fpr <= self.limit_in_force * (1 + search.TIE_TOLERANCE)

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        return np.asarray(1 - tpr * self._within(fpr, tpr, prevalence))

    def floors(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        return np.asarray(1 - tpr[:, 1:] * self._within(fpr, tpr, prevalence)[:, :-1])

    def is_met(self, outcome: Confusion) -> bool:
        return replace(outcome, costs=Costs(prior=self._prior)).flagged <= self.limit_in_force

    def choose(self, curve: RankedCurve) -> float:
        return search.loosest_within(curve, curve.positives, self.limit_in_force, self._prior)
