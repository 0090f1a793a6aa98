"""The rules that do their best within a limit."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import ClassVar

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Confusion, Costs
from rocwidgets.core.curves.shares import as_meant, check_share, complement
from rocwidgets.core.rules import search
from rocwidgets.core.rules.rule import Rule, UnreachableLimit
from rocwidgets.support.arrays import Bools, FloatOrArray, Floats
from rocwidgets.text.formatting import plural
from rocwidgets.text.limits import limit_text, percent_beside

# Each class's index in a pair of (positives, negatives).
_POSITIVES = 0
_NEGATIVES = 1
# A limit on one of these measures is also one on the other, which is 1 minus it.
_COMPLEMENTS = {"fpr": "specificity", "specificity": "fpr", "tpr": "fnr"}


@dataclass(frozen=True)
class Limited(Rule):
    """The base of the rules that do their best within a limit on one measure.

    Besides what `Rule` requires, a subclass sets `limited` and `default_limit`, and its `choose`
    keeps to `limit_in_force`. Its `label` is followed by the limit, as in "FPR at most 5%".
    Classifiers are ranked by their TPR, unless it says otherwise.
    """

    limit: float = math.nan

    # The limited measure, which `value_of` can read.
    limited: ClassVar[str]
    # Whether the limit is an upper bound.
    at_most: ClassVar[bool] = True

    options: ClassVar[tuple[str, ...]] = ("limit",)
    merit = "tpr"
    more_is_better = True
    best_words = "highest TPR"

    @property
    def needs_rows(self) -> bool:
        """Whether the limit depends on the rows, so that `on_rows` must be filled in."""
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
        if measure == _COMPLEMENTS.get(self.limited):
            return complement(self.limit)
        return None

    def limited_value(self, outcome: Confusion) -> float:
        """Return the measure of `outcome` that is held to `limit_in_force`."""
        return self.value_of(self.limited, outcome)

    def is_met(self, outcome: Confusion) -> bool:
        """Return whether `outcome` is within `limit_in_force`."""
        value = self.limited_value(outcome)
        return value <= self.limit_in_force if self.at_most else value >= self.limit_in_force

    @property
    def in_words(self) -> str:
        """The rule with its limit, as in "FPR at most 5%"."""
        words = f"{self.label} {limit_text(self.limit)}"
        if self.confidence is not None:
            words += f" with {limit_text(self.confidence)} confidence"
        if self.classifiers > 1:
            words += f" for {self._all_at_once}"
        return words


def _miss_rate_if(allowed: Bools, tpr: Floats) -> Floats:
    """Return a loss of 1 - TPR where a point is `allowed`, and elsewhere the worst loss, 1."""
    # Multiplying by the mask is quicker than np.where.
    return 1 - tpr * allowed


class ErrorLimit(Limited):
    """The base of the rules that limit the errors in one class, and so can take a confidence."""

    options = ("limit", "confidence")
    # The class whose errors are limited: 0 for the positives, 1 for the negatives.
    side: ClassVar[int]

    @property
    def error_limit(self) -> float:
        """The highest share of the class that may be errors."""
        return self.limit if self.at_most else complement(self.limit)

    @property
    def confidence_of_each(self) -> float:
        """The confidence that each classifier needs, however alike they are (Bonferroni)."""
        assert self.confidence is not None
        return 1 - (1 - self.confidence) / self.classifiers


class MaxFPR(ErrorLimit):
    """The rule that chooses the highest TPR with an FPR of at most the limit."""

    key = "max_fpr"
    label = "FPR at most"
    limited = "fpr"
    default_limit = 0.05
    side = _NEGATIVES
    at_a_positive = True

    def choose(self, curve: RankedCurve) -> float:
        return search.max_fpr(curve, self.limit_in_force)

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        return _miss_rate_if(fpr <= self.limit_in_force, tpr)


class MinTPR(ErrorLimit):
    """The rule that chooses the lowest FPR with a TPR of at least the limit."""

    key = "min_tpr"
    label = "Sensitivity (TPR) at least"
    limited = "tpr"
    at_most = False
    default_limit = 0.9
    side = _POSITIVES
    merit = "fpr"
    more_is_better = False
    best_words = "lowest FPR"
    at_a_positive = True

    def choose(self, curve: RankedCurve) -> float:
        return search.min_tpr(curve, self.limit_in_force)

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        needed_fpr = _first_where(tpr >= self.limit_in_force, fpr)
        return _miss_rate_if(fpr <= needed_fpr, tpr)

    def floors(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        is_met = tpr >= self.limit_in_force
        floors = _miss_rate_if(fpr[:, :-1] <= _first_where(is_met, fpr), tpr[:, 1:])
        # Where the limit is first met decides every other loss, so that gap is always searched.
        becomes_met = is_met[:, 1:] & ~is_met[:, :-1]
        return np.where(becomes_met, -np.inf, floors)


def _first_where(condition: Bools, values: Floats) -> Floats:
    """Return, as a column, each row's first value at which `condition` is true."""
    return np.take_along_axis(values, condition.argmax(axis=1, keepdims=True), axis=1)


class MinSpecificity(ErrorLimit):
    """The rule that chooses the highest TPR with a specificity of at least the limit."""

    key = "min_specificity"
    label = "Specificity at least"
    limited = "specificity"
    at_most = False
    default_limit = 0.9
    side = _NEGATIVES
    at_a_positive = True

    def choose(self, curve: RankedCurve) -> float:
        return search.min_specificity(curve, self.limit_in_force)

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        limit = self.limit_in_force
        # The margin for rounding never stretches to a specificity of 0.
        lowest = max(limit - search.ROUNDING, min(limit, search.ROUNDING))
        return _miss_rate_if(1 - fpr >= lowest, tpr)


class MinPrecision(Limited):
    """The rule that chooses the highest TPR whose precision, at the prior, meets the limit."""

    key = "min_precision"
    label = "Precision (PPV) at least"
    limited = "precision"
    at_most = False
    default_limit = 0.9
    held_out_measure = "precision"
    at_a_positive = True

    def choose(self, curve: RankedCurve) -> float:
        threshold = search.min_precision(curve, self.limit, self.costs.prior)
        if threshold is not None:
            return threshold
        # The hull's first edge is its steepest, so no point has a higher precision.
        highest = curve.hull.point(curve.hull.thresholds[1], self.costs).precision
        raise UnreachableLimit(
            f"No threshold reaches a precision of {limit_text(self.limit)}: the highest is "
            f"{percent_beside(highest, self.limit)}. Lower the limit."
        )

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        prior = self.costs.prior_or(prevalence)
        # This is "precision >= limit", multiplied out so that it never divides by 0. The margin
        # keeps a precision that is exactly the limit from rounding to below it.
        tpr_factor = prior / (1 - prior) * (1 - self.limit) * (1 + search.TIE_TOLERANCE)
        return _miss_rate_if(fpr * self.limit <= tpr * tpr_factor, tpr)


class MaxFlagged(Limited):
    """The rule that chooses the highest TPR with at most so many rows flagged.

    A limit under 1 is a share of the rows, at the prior.
    """

    key = "max_flagged"
    label = "Flag at most"
    limited = "flagged"
    default_limit = 0.1
    held_out_measure = "flagged"
    at_a_positive = True

    def choose(self, curve: RankedCurve) -> float:
        return search.loosest_within(curve, curve.positives, self.limit_in_force, self._prior)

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
        """The prior of the limit. A number of rows has none, as it counts the rows at hand."""
        return None if self.needs_rows else self.costs.prior

    @property
    def in_words(self) -> str:
        if self.needs_rows:
            return f"{self.label} {plural(int(self.limit), 'row')}"
        return super().in_words

    def limit_on(self, measure: str) -> float | None:
        return None if self.needs_rows else super().limit_on(measure)

    def limited_value(self, outcome: Confusion) -> float:
        return replace(outcome, costs=Costs(prior=self._prior)).flagged

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        return _miss_rate_if(self._is_within(fpr, tpr, prevalence), tpr)

    def floors(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        # A higher TPR can break this limit, so it is the stricter point that must be within it.
        return _miss_rate_if(self._is_within(fpr, tpr, prevalence)[:, :-1], tpr[:, 1:])

    def _is_within(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Bools:
        prior = prevalence if self._prior is None else self._prior
        flagged = prior * tpr + (1 - prior) * fpr
        return flagged <= self.limit_in_force * (1 + search.TIE_TOLERANCE)
