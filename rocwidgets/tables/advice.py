"""What to know about the operating point: why it is trivial, and how to keep it."""

from decimal import ROUND_CEILING, Context

from rocwidgets.analysis import Analysis
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.text.formatting import percent, shortened


def keeping_words(analysis: Analysis) -> str | None:
    """Return how a threshold that is kept differs from settings that are restored."""
    if analysis.problem:
        return None
    kept = "A saved threshold stays as it is on new rows."
    if analysis.decision().by_hand:
        return f"{kept} So does this one under “Copy as Python”, as it follows no rule."
    return (
        f"{kept} “Copy as Python” restores the rule, which chooses again on the rows it is given."
    )


def trivial_words(analysis: Analysis) -> str | None:
    """Why the lowest cost is to flag nothing or everything, and what to try."""
    if analysis.threshold is not None or not isinstance(analysis.chosen_rule, LowestCost):
        return None
    curve, costs = analysis.tuning_case().curve, analysis.costs
    if not (what := analysis.chosen_rule.point(curve).in_words):
        return None
    hull, nothing = curve.hull, what == "flag nothing"
    if len(hull.thresholds) == 2:
        return f"It is cheapest to {what}: no threshold does better than a random guess."
    per_fpr, per_fnr = costs.per_rate(curve.prevalence)
    # The hull's edge at that end is the first step that a higher cost would pay for.
    if nothing:
        control, even = "FN cost", costs.fn_cost * per_fpr * hull.fpr[1] / (per_fnr * hull.tpr[1])
        why = "the false alarms of any threshold cost more than its hits save"
    else:
        control, even = (
            "FP cost",
            costs.fp_cost * per_fnr * hull.fnr[-2] / (per_fpr * (1 - hull.fpr[-2])),
        )
        why = "the misses of any threshold cost more than it saves"
    enough = Context(2, ROUND_CEILING).create_decimal(float(even) * (1 + 1e-9))
    share = (
        f"{shortened(analysis.target, 16)} at {percent(costs.prior_or(curve.prevalence))} of rows"
    )
    return (
        f"With class {share}, {why}. Raise {control} to {enough:f} or more, "
        "or pick another Rule, such as Youden's index."
    )
