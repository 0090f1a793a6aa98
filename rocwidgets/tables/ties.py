"""Why a rule stops far from its limit, or flags nothing. Most often, many rows have one score."""

from rocwidgets.analysis import Scene
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.rules.limited import Limited, MaxFlagged, MinTPR
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.measures import MEASURES
from rocwidgets.tables.outcome import is_weighted
from rocwidgets.text.formatting import FLAG_NOTHING, count_text
from rocwidgets.text.limits import percent_beside

# A limit is far from reached if more than this share of what it allows goes unused.
_FAR = 0.2


def tie_words(scene: Scene) -> str | None:
    """Return why the rule's threshold stays far from its limit, or flags nothing, if it does."""
    decision = scene.decision()
    if scene.problem or decision.by_hand or not isinstance(decision.rule, Limited):
        return None
    case = decision.tuning
    rule = fitted(decision.rule, case)
    assert isinstance(rule, Limited)
    curve = case.curve
    chosen = decision.on(case).point
    score = _score_at_limit(curve, rule, chosen)
    if score is None:
        return None

    without_tie = curve.point(curve.stricter(score), rule.costs)
    with_tie = curve.point(score, rule.costs)
    within = with_tie if isinstance(rule, MinTPR) else without_tie
    flags_nothing = chosen.in_words == FLAG_NOTHING
    is_far = flags_nothing or _is_far(rule, within)
    rows = _tied_rows(case, without_tie, with_tie)
    threshold = decision.text_for(score)
    measure = _measure_words(rule, case)
    before = _value_words(rule, case, without_tie)
    after = _value_words(rule, case, with_tie)
    if rows and is_far and rule.is_met(within):
        return (
            f"{rows} tie at {threshold}{_where(decision)}. A tie is never split, so {measure} "
            f"jumps from {before} to {after}, past the limit."
        )
    if flags_nothing:
        return (
            f"No positive{_where(decision)} can be flagged within the limit. At the first, "
            f"{threshold}, {measure} is {after}."
        )
    return None


def _score_at_limit(curve: RankedCurve, rule: Limited, chosen: OperatingPoint) -> float | None:
    """Return the score of the positive at which the limit is crossed, or None if it never is."""
    positives = curve.positives
    if not isinstance(rule, MinTPR):
        rows = positives.rows_flagged(chosen.threshold) if chosen.hits else 0
    elif rule.limit_in_force > 0:
        rows = positives.rows_within(rule.limit_in_force, reaching=False)
    else:
        return None
    return float(positives.score_after(rows)) if rows < len(positives) else None


def _is_far(rule: Limited, point: OperatingPoint) -> bool:
    limit = rule.limit_in_force
    allowed = limit if rule.at_most else 1 - limit
    return abs(rule.limited_value(point) - limit) > _FAR * allowed


def _tied_rows(case: Case, without_tie: OperatingPoint, with_tie: OperatingPoint) -> str | None:
    """Return a sentence's subject for the rows between two points, or None unless they tie."""
    curve = case.curve
    if curve.coarse:  # The rows of one bin need not have one score.
        return None
    if not is_weighted(case):
        count = with_tie.tp + with_tie.fp - without_tie.tp - without_tie.fp
        return f"{count_text(count)} rows" if count > 1 else None
    score = with_tie.threshold
    entries = sum(
        ranking.rows_flagged(score) - ranking.rows_flagged(score, ties=False)
        for ranking in case.rankings
    )
    return "Several rows" if entries > 1 else None


def _counts_rows(rule: Limited, case: Case) -> bool:
    return isinstance(rule, MaxFlagged) and rule.needs_rows and not is_weighted(case)


def _measure_words(rule: Limited, case: Case) -> str:
    return (
        "the number flagged" if _counts_rows(rule, case) else f"the {MEASURES[rule.limited].noun}"
    )


def _value_words(rule: Limited, case: Case, point: OperatingPoint) -> str:
    if _counts_rows(rule, case):
        return count_text(point.tp + point.fp)
    return percent_beside(rule.limited_value(point), rule.limit_on(rule.limited))


def _where(decision: Decision) -> str:
    return f" in {decision.short_tuning_words}" if decision.has_cohorts else ""
