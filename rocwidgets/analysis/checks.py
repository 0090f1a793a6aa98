"""What each trait of an `Analysis` accepts.

A check takes a context, the trait's name and whatever was passed. It returns the value to keep,
or raises a ValueError. Those whose answer depends on other traits take the `Scene` as context.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from rocwidgets.analysis.averaging import AVERAGINGS
from rocwidgets.analysis.json_values import choice_from_json, threshold_from_json
from rocwidgets.analysis.marked_points import MarkedPoints, check_marked_points
from rocwidgets.analysis.scene import KeptOrigins, KeptThresholds, RateRange, Scene
from rocwidgets.analysis.transaction import Check, RefusedValue
from rocwidgets.core.curves.point import Costs, OperatingPoint, check_number
from rocwidgets.core.curves.shares import check_share
from rocwidgets.core.rules.registry import RULES, check_beta, check_confidence, make_rule
from rocwidgets.core.rules.rule import why_no_profit
from rocwidgets.handoff.origin import Tuning
from rocwidgets.inference.case import Case
from rocwidgets.results import Cohorts, Results, cases_of, source_of
from rocwidgets.results.deciding import given_decision
from rocwidgets.sources.values import has_values
from rocwidgets.text.formatting import listing

Choice = TypeVar("Choice", bound=str | None)

# The ends of a range must differ by more than rounding, or an axis could not tell them apart.
_LEAST_RELATIVE_WIDTH = 1e-9
_LEAST_WIDTH = 1e-15


# Checks of a value by itself.


def results(_owner: object, name: str, value: object) -> Results | Cohorts:
    """Accept `Results` or `Cohorts`."""
    if not isinstance(value, Results | Cohorts):
        raise ValueError(
            f"{name} must be Results or Cohorts, not {type(value).__name__}. "
            "Make them with rw.Results(y_true, y_score), or rw.Cohorts({name: results})."
        )
    return value


def cost(_owner: object, name: str, value: object) -> float:
    """Accept a finite number above 0."""
    return check_number(name, value, 0, math.inf)


def prior(_owner: object, name: str, value: object) -> float | None:
    """Accept a number strictly between 0 and 1, or None."""
    return None if value is None else check_number(name, value, 0, 1)


def confidence(_owner: object, name: str, value: object) -> float | None:
    """Accept the confidence with which a limit is to hold, or None."""
    return None if value is None else check_confidence(name, value)


def beta(_owner: object, name: str, value: object) -> float:
    """Accept the beta of an F-score."""
    return check_beta(name, value)


def share(_owner: object, name: str, value: object) -> float:
    """Accept a number from 0 to 1."""
    return check_share(name, value)


def flag(_owner: object, name: str, value: object) -> bool:
    """Accept True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def flag_or_none(owner: object, name: str, value: object) -> bool | None:
    """Accept True, False or None."""
    return None if value is None else flag(owner, name, value)


def one_of(*choices: Choice) -> Check[Choice]:
    """Return the check that accepts just these choices."""

    def check(_owner: object, name: str, value: object) -> Choice:
        if not isinstance(value, str | None) or value not in choices:
            raise ValueError(f"{name} must be one of {listing(choices)}, not {value!r}.")
        return choices[choices.index(value)]

    return check


def rate_range(*, ends: bool) -> Check[RateRange | None]:
    """Return the check that accepts (low, high) or None. With `ends`, they may be 0 and 1."""

    def check(_owner: object, name: str, value: Any) -> RateRange | None:
        if value is None:
            return None
        if np.shape(value) != (2,):
            raise ValueError(f"{name} must be (low, high) or None, not {value!r}.")
        low, high = (check_share(f"Each end of {name}", end, ends=ends) for end in value)
        if high - low <= _LEAST_RELATIVE_WIDTH * high + _LEAST_WIDTH:
            raise ValueError(f"{name} must be (low, high) with low clearly below high: {value!r}.")
        return low, high

    return check


# Checks of a value against the other traits.


def cohort(scene: Scene, name: str, value: object) -> Hashable:
    """Accept the key of a cohort, or None where there are no cohorts."""
    keys = list(scene.cohorts or ())
    if value is None and not keys:
        return None
    key = choice_from_json(keys, value)
    if key not in keys:
        advice = "use rw.Cohorts or results.by(...) first"
        if keys:
            advice = f"choose from {listing(keys)}"
        raise ValueError(f"There is no cohort {key!r} for {name}: {advice}.")
    return keys[keys.index(key)]


def tune_on(scene: Scene, name: str, value: object) -> Hashable:
    """Accept the key of a cohort, or None for all rows."""
    if value is None:
        scene.tuning_source(None)  # This refuses rows that cannot be pooled.
        return None
    return cohort(scene, name, value)


def target(scene: Scene, _name: str, value: object) -> Hashable:
    """Accept a class that has scores, and return it as the labels spell it."""
    label = choice_from_json(scene.results.targets, value)
    if isinstance(scene.results, Results):
        return source_of(scene.results).outline.check_target(label)
    cases = cases_of(scene.results, scene.results.classifiers[0], label)
    return next(iter(cases.values())).target


def selected(scene: Scene, _name: str, value: object) -> tuple[str, ...]:
    """Accept one classifier or several, and return their names in the order of the results."""
    names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    chosen = {scene.source.outline.check_classifier(name) for name in names}
    return tuple(name for name in scene.results.classifiers if name in chosen)


def active(scene: Scene, _name: str, value: object) -> str | None:
    """Accept a classifier, or None where none is selected."""
    if value is None and not scene.selected:
        return None
    return scene.source.outline.check_classifier(value)


def averaging(scene: Scene, name: str, value: object) -> str:
    """Accept a way to treat folds that these folds allow."""
    key = one_of(*AVERAGINGS)(scene, name, value)
    if not AVERAGINGS[key].merged and not scene.can_average:
        raise ValueError(scene.why_no_average)
    return key


def limit(scene: Scene, name: str, value: object) -> float | None:
    """Accept a limit for the rule. None stands for the rule's default."""
    rule = RULES[scene.rule]
    return rule.default_limit if value is None else rule.check_limit(name, value)


def threshold(scene: Scene, _name: str, value: object) -> float | OperatingPoint | None:
    """Accept a number, None, or a point, which the analysis splits into threshold and origin."""
    if value is None:
        return None
    if scene.active is None:
        raise ValueError("A threshold belongs to a classifier: select one first.")
    if not isinstance(value, OperatingPoint):
        return threshold_from_json(scene.case.curve, value)
    decision = given_decision(scene.results, value, None, None)
    if (decision.classifier, decision.target) != (scene.active, scene.target):
        raise ValueError(
            f"The point belongs to another classifier or target. Set active="
            f"{decision.classifier!r} and target={decision.target!r} with it."
        )
    return decision.on(scene.case).point


def kept_priors(scene: Scene, name: str, value: object) -> dict[Hashable, float]:
    """Accept a prior for each of some targets, as the trait holds them or as they are stored."""
    priors = _by_target(scene, name, value, "prior")
    return {label: check_number(f"Each of {name}", given, 0, 1) for label, given in priors.items()}


def kept_points(scene: Scene, name: str, value: object) -> dict[Hashable, MarkedPoints]:
    """Accept marked points for some targets, as the trait holds them or as they are stored."""
    points = _by_target(scene, name, value, "points")
    return {label: check_marked_points(scene, name, given) for label, given in points.items()}


def _by_target(scene: Scene, name: str, value: object, what: str) -> dict[Hashable, object]:
    """Return a mapping, or a list of pairs, with its keys as the labels spell them."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if not isinstance(value, list) or not all(_is_pair(entry) for entry in value):
        raise ValueError(f"{name} must be a list of [target, {what}].")
    return {target(scene, "target", label): given for label, given in value}


def _is_pair(entry: object) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2


def kept_thresholds(scene: Scene, name: str, value: object) -> KeptThresholds:
    """Accept hand-set thresholds, as the trait holds them or as they are stored."""
    if isinstance(value, Mapping):
        value = [(*key, given) for key, given in value.items()]
    if not isinstance(value, list) or any(len(entry) != 3 for entry in value):
        raise ValueError(f"{name} must be a list of [classifier, target, threshold].")
    thresholds = {}
    for classifier, label, given in value:
        case = _check_case(scene, classifier, label)
        thresholds[case.classifier, case.target] = threshold_from_json(case.curve, given)
    return thresholds


def kept_origins(scene: Scene, name: str, value: object) -> KeptOrigins:
    """Accept the origins of thresholds, as the trait holds them or as they are stored."""
    if isinstance(value, Mapping):
        value = [(*key, *origin) for key, origin in value.items()]
    if not isinstance(value, list) or any(len(entry) != 4 for entry in value):
        raise ValueError(f"{name} must be as `settings` gave it. To give a point, use threshold=.")
    origins = {}
    for classifier, label, given, stored in value:
        case = _check_case(scene, classifier, label)
        tuning = stored if isinstance(stored, Tuning) else Tuning.from_dict(stored)
        origins[case.classifier, case.target] = threshold_from_json(case.curve, given), tuning
    return origins


def _check_case(scene: Scene, classifier: object, label: object) -> Case:
    name = scene.source.outline.check_classifier(classifier)
    return Case(scene.source, name, target(scene, "target", label))


# Checks of a whole call. Stored settings may hold what these refuse, but no call means it.


def refuse_tuning_on_one_class(scene: Scene) -> None:
    """Refuse a `tune_on` whose cohort lacks positives or negatives."""
    if lack := scene.tuning_case.lacks:
        raise RefusedValue(
            f"The cohort {scene.tune_on!r} has {lack}, so no rule can choose on it. Pick another."
        )


def refuse_rule_without_values(scene: Scene) -> None:
    """Refuse a rule that needs values, where the rows that choose have none for any target."""
    source = scene.tuning_case.source
    if RULES[scene.rule].needs_values and not has_values(source, source.outline.pos_label):
        raise RefusedValue(why_no_profit(scene.target))


def refuse_unused_options(rule: str, traits: Mapping[str, Any]) -> None:
    """Refuse an option among `traits`, which were just set, that `rule` ignores or may misread."""
    sets_rule = "rule" in traits
    # An option that is set by itself may be meant for the next rule, unless a limit is in force.
    if not sets_rule and "limit" not in RULES[rule].options:
        return
    sets_beta = sets_rule and traits.get("beta") != 1
    try:
        make_rule(
            rule,
            limit=traits.get("limit"),
            costs=Costs(),
            confidence=traits.get("confidence"),
            beta=traits.get("beta") if sets_beta else None,
        )
    except ValueError as error:
        raise RefusedValue(str(error)) from None
