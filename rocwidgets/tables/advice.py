"""What to know about the operating point: its prevalence, why it is trivial, how to keep it."""

from decimal import ROUND_CEILING, Context

from rocwidgets.analysis import Scene
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import FLAG_NOTHING, percent
from rocwidgets.text.short_names import short_cohort_name
from rocwidgets.text.table import Cell


def keeping_words(scene: Scene) -> str | None:
    """Return how a threshold that is kept differs from settings that are restored."""
    if scene.problem:
        return None
    kept = "A saved threshold stays as it is on new rows."
    if scene.decision().by_hand:
        return f"{kept} So does this one under “Copy as Python”, as it follows no rule."
    return (
        f"{kept} “Copy as Python” restores the rule, which chooses again on the rows it is given."
    )


def whose_prevalence(scene: Scene) -> Cell:
    """Return whose prevalence is shown while no prior is set, which is that of the matrix."""
    if scene.cohorts is None:
        return Cell(None, "from the data", hint="The target class's share of the rows")
    cohort = cohort_name(scene.cohort)
    hint = f"That of {cohort}, as in the matrix: each cohort is at its own prevalence."
    if scene.case != scene.tuning_case:
        chooser = scene.decision().tuning_words
        hint += f" The rule chooses on {chooser}, at {percent(scene.prevalence)}."
    return Cell(scene.cohort, f"in {short_cohort_name(scene.cohort, scene.sources, 16)}", hint=hint)


def trivial_words(scene: Scene) -> str | None:
    """Return why the lowest cost is to flag nothing or everything, and what to try, if it is."""
    if scene.threshold is not None or not isinstance(scene.chosen_rule, LowestCost):
        return None
    curve = scene.tuning_case.curve
    trivial_rule = scene.chosen_rule.point(curve).in_words
    if not trivial_rule:
        return None
    hull = curve.hull
    if len(hull.thresholds) == 2:
        return f"It is cheapest to {trivial_rule}: no threshold does better than a random guess."
    costs = scene.costs
    per_fpr, per_fnr = costs.per_rate(curve.prevalence)
    # The hull's edge at that end is the first step that a higher cost would pay for.
    if trivial_rule == FLAG_NOTHING:
        control = "FN cost"
        break_even = costs.fn_cost * per_fpr * hull.fpr[1] / (per_fnr * hull.tpr[1])
        reason = "the false positives of any threshold cost more than it saves"
    else:
        control = "FP cost"
        break_even = costs.fp_cost * per_fnr * hull.fnr[-2] / (per_fpr * (1 - hull.fpr[-2]))
        reason = "the false negatives of any threshold cost more than it saves"
    # Two digits, and strictly above the cost at which the trivial rule still ties.
    enough = Context(2, ROUND_CEILING).create_decimal(float(break_even) * (1 + 1e-9))
    prior = percent(costs.prior_or(curve.prevalence))
    return (
        f"At a prevalence of {prior}, {reason}. "
        f"Raise {control} to {enough:f} or more, or pick another Rule, such as Youden's index."
    )
