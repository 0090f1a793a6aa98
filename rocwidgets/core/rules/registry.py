"""The rules that choose an operating point. To add one, write a class and list it in `RULES`."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.formulas import f_beta_of, mcc_of
from rocwidgets.core.curves.origin import Tuning
from rocwidgets.core.curves.point import Confusion, Costs, check_number
from rocwidgets.core.curves.shares import as_meant
from rocwidgets.core.rules import search
from rocwidgets.core.rules.limited import MaxFlagged, MaxFPR, MinPrecision, MinSpecificity, MinTPR
from rocwidgets.core.rules.rule import Rule, UnreachableLimit
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing

__all__ = [
    "RULES",
    "EqualError",
    "LowestCost",
    "MaxFPR",
    "MinTPR",
    "Rule",
    "UnreachableLimit",
    "make_rule",
    "rule_of",
]


class LowestCost(Rule):
    """The lowest expected cost; among equals, the strictest."""

    key, label = "cost", "Lowest cost"

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        return np.asarray(self.costs.expected(fpr, 1 - tpr, prevalence))

    def choose(self, curve: RankedCurve) -> float:
        # Not `losses`: 1 - TPR has too few digits to tell the ties of tiny costs.
        cost = self.costs.expected(curve.hull.fpr, curve.hull.fnr, curve.prevalence)
        return float(curve.hull.thresholds[search.among_lowest(cost).argmax()])


class EqualError(Rule):
    """The real point at which FPR and FNR are closest."""

    key, label, merit, at_a_positive = "eer", "Equal error", "fpr", False
    best_words = "lowest EER"

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        return np.abs(fpr + tpr - 1)

    def floors(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        ahead = fpr + tpr - 1
        return np.maximum(ahead[:, :-1], -ahead[:, 1:]).clip(0)

    def choose(self, curve: RankedCurve) -> float:
        segment = curve.equal_error_segment
        assert segment.thresholds is not None
        gaps = self.losses(segment.fpr, segment.tpr, None)
        return float(segment.thresholds[search.among_lowest(gaps, search.ROUNDING).argmax()])

    def loss(self, curve: RankedCurve) -> float:
        return curve.eer


class Highest(Rule):
    """The highest value of a measure; among equals, the strictest.

    The measure rises with TPR, and the points that do no better than any given value form a convex
    set in ROC space. So no point beats the corners of the hull.
    """

    more_is_better = True

    @abstractmethod
    def merits(self, fpr: Floats, tpr: Floats, prior: Any) -> Any:
        """The measure at these rates."""

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats:
        return np.maximum(1 - self.merits(fpr, tpr, self.costs.prior_or(prevalence)), 0.0)

    def choose(self, curve: RankedCurve) -> float:
        hull = curve.convex
        assert hull.thresholds is not None
        merits = self.merits(hull.fpr, hull.tpr, self.costs.prior_or(curve.prevalence))
        best = merits >= merits.max() * (1 - search.TIE_TOLERANCE)
        return float(hull.thresholds[best.argmax()])


class Youden(Highest):
    """Sensitivity + specificity - 1, whose level lines are straight."""

    key, label, merit, promise = "youden", "Youden's index", "youden", "youden"
    best_words = "highest Youden's J"

    def merits(self, fpr: Floats, tpr: Floats, prior: Any) -> Any:
        return tpr - fpr


class FScore(Highest):
    """F1 or F-beta at the prior: a ratio of linear terms, whose level lines are straight."""

    key, label, merit, promise, options = "f1", "Highest F-score", "f_beta", "f_beta", ("beta",)
    best_words = "highest F-score"

    def merits(self, fpr: Floats, tpr: Floats, prior: Any) -> Any:
        return f_beta_of(fpr, tpr, prior, self.beta)

    def value_of(self, measure: str, outcome: Confusion) -> float:
        if measure == self.merit:
            return outcome.f_beta(self.beta)
        return super().value_of(measure, outcome)


class MCC(Highest):
    """Matthews' correlation at the prior, whose level lines are arcs of ellipses."""

    key, label, merit, promise = "mcc", "Highest MCC", "mcc", "mcc"
    best_words = "highest MCC"

    def merits(self, fpr: Floats, tpr: Floats, prior: Any) -> Any:
        return mcc_of(fpr, tpr, prior)


RULES: dict[str, type[Rule]] = {
    rule.key: rule
    for rule in (
        LowestCost,
        EqualError,
        Youden,
        FScore,
        MCC,
        MaxFPR,
        MinTPR,
        MinSpecificity,
        MinPrecision,
        MaxFlagged,
    )
}


def make_rule(
    key: str,
    limit: float | None,
    costs: Costs,
    confidence: float | None = None,
    beta: float | None = None,
) -> Rule:
    """The rule that a public string stands for. Without a `limit` it takes its default."""
    if not isinstance(key, str) or key not in RULES:
        raise ValueError(f"rule must be one of {listing(RULES)}, not {key!r}.")
    rule = RULES[key]
    for option, value in {"limit": limit, "confidence": confidence, "beta": beta}.items():
        if value is not None and option not in rule.options:
            takers = [key for key, rule in RULES.items() if option in rule.options]
            raise ValueError(
                f"{option} needs a rule that takes one: pass one of {listing(takers)}."
            )
    # 0.99 flags nearly all rows and 1 flags one, so the float between them could mean either.
    if rule is MaxFlagged and isinstance(limit, float | np.floating) and as_meant(limit) == 1:
        raise ValueError(
            "For 'max_flagged', limit=1.0 could mean one row or all rows. Pass the integer 1 for "
            "one row, or a share under 1 such as 0.99."
        )
    return rule(
        costs,
        rule.default_limit if limit is None else rule.check_limit("limit", limit),
        confidence=None if confidence is None else check_confidence("confidence", confidence),
        beta=1.0 if beta is None else check_beta("beta", beta),
    )


def rule_of(tuning: Tuning) -> Rule | None:
    """Return the rule that chose a threshold; None if it is one of a later version."""
    if tuning.rule not in RULES:
        return None
    kind = RULES[tuning.rule]
    limit = None if tuning.limit is None else kind.check_limit("limit", tuning.limit)
    costs = Costs(tuning.fp_cost, tuning.fn_cost, tuning.prior)
    beta = tuning.beta if "beta" in kind.options else None
    return make_rule(tuning.rule, limit, costs, tuning.confidence, beta).for_all(tuning.classifiers)


def check_confidence(name: str, value: object) -> float:
    """Refuse a risk, such as 0.05, that was given for a confidence: it would loosen the limit."""
    if (confidence := check_number(name, value, 0, 1)) >= 0.5:
        return confidence
    raise ValueError(f"{name} is the chance that the limit holds, such as 0.95, not {value!r}.")


def check_beta(name: str, value: object) -> float:
    """How many times recall matters as much as precision."""
    return check_number(name, value, 0, math.inf)
