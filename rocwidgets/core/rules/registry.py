"""The list of all rules, and the check of their options. `Rule` says how to add one."""

import math

import numpy as np

from rocwidgets.core.curves.point import Costs, check_number
from rocwidgets.core.curves.shares import as_meant
from rocwidgets.core.rules.limited import MaxFlagged, MaxFPR, MinPrecision, MinSpecificity, MinTPR
from rocwidgets.core.rules.optimal import MCC, EqualError, FScore, HighestProfit, LowestCost, Youden
from rocwidgets.core.rules.rule import Rule, UnreachableLimit
from rocwidgets.handoff.origin import Tuning
from rocwidgets.text.formatting import listing

__all__ = [
    "RULES",
    "RULES_OF_RATES",
    "EqualError",
    "HighestProfit",
    "LowestCost",
    "MaxFPR",
    "MinTPR",
    "Rule",
    "UnreachableLimit",
    "make_rule",
    "rule_of",
]

# The menu shows them in this order.
RULES: dict[str, type[Rule]] = {
    rule.key: rule
    for rule in (
        LowestCost,
        HighestProfit,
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
# The rules that work on any results, as they need no values.
RULES_OF_RATES = {key: rule for key, rule in RULES.items() if not rule.needs_values}


def make_rule(
    key: str,
    limit: float | None,
    costs: Costs,
    confidence: float | None = None,
    beta: float | None = None,
) -> Rule:
    """Return the rule of this `key`, with its options checked. None means an option's default."""
    if not isinstance(key, str) or key not in RULES:
        raise ValueError(f"rule must be one of {listing(RULES)}, not {key!r}.")
    rule_class = RULES[key]
    for option, value in {"limit": limit, "confidence": confidence, "beta": beta}.items():
        if value is not None and option not in rule_class.options:
            keys_with_option = [rule.key for rule in RULES.values() if option in rule.options]
            raise ValueError(
                f"{option} needs a rule that takes one: pass one of {listing(keys_with_option)}."
            )
    # 0.99 flags nearly all rows and 1 flags one, so the float between them could mean either.
    if rule_class is MaxFlagged and isinstance(limit, float | np.floating) and as_meant(limit) == 1:
        raise ValueError(
            "For 'max_flagged', limit=1.0 could mean one row or all rows. Pass the integer 1 for "
            "one row, or a share under 1 such as 0.99."
        )
    return rule_class(
        costs,
        rule_class.default_limit if limit is None else rule_class.check_limit("limit", limit),
        confidence=None if confidence is None else check_confidence("confidence", confidence),
        beta=1.0 if beta is None else check_beta("beta", beta),
    )


def rule_of(tuning: Tuning) -> Rule | None:
    """Return the rule that chose a threshold, or None if only a later version has that rule."""
    if tuning.rule not in RULES:
        return None
    rule_class = RULES[tuning.rule]
    try:
        limit = None if tuning.limit is None else rule_class.check_limit("limit", tuning.limit)
        costs = Costs(tuning.fp_cost, tuning.fn_cost, tuning.prior)
        beta = tuning.beta if "beta" in rule_class.options else None
        rule = make_rule(tuning.rule, limit, costs, tuning.confidence, beta)
    except ValueError as error:
        # Only a point that was edited in storage can have such options.
        raise ValueError(
            f"In the stored point, 'chosen_by' does not suit the rule {tuning.rule!r}: {error}"
        ) from None
    return rule.for_all(tuning.classifiers)


def check_confidence(name: str, value: object) -> float:
    """Return a confidence as a float. A risk such as 0.05 would loosen a limit, and is refused."""
    confidence = check_number(name, value, 0, 1)
    if confidence < 0.5:
        raise ValueError(f"{name} is the chance that the limit holds, such as 0.95, not {value!r}.")
    return confidence


def check_beta(name: str, value: object) -> float:
    """Return the beta of an F-score as a float, or refuse it."""
    return check_number(name, value, 0, math.inf)
