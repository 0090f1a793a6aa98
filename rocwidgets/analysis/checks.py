"""What each trait of an `Analysis` accepts."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from rocwidgets.analysis.averaging import AVERAGINGS
from rocwidgets.analysis.json_values import FLAG_NOTHING, INFINITIES, among
from rocwidgets.analysis.transaction import RefusedValue
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.origin import Tuning
from rocwidgets.core.curves.point import Costs, OperatingPoint, check_number
from rocwidgets.core.curves.shares import check_share
from rocwidgets.core.rules.registry import RULES, check_beta, check_confidence, make_rule
from rocwidgets.inference.case import Case
from rocwidgets.results import Cohorts, Results, source_of
from rocwidgets.results.cohorts import cases_of
from rocwidgets.results.deciding import given_decision
from rocwidgets.text.formatting import listing

# From the analysis, the name of the trait and a value to the value that is kept.
Check = Callable[[Any, str, Any], Any]


def results(_: Any, name: str, value: Any) -> Results | Cohorts:
    if not isinstance(value, Results | Cohorts):
        raise ValueError(
            f"{name} must be Results or Cohorts, not {type(value).__name__}. "
            "Make them with rw.Results(y_true, y_score), or rw.Cohorts({name: results})."
        )
    return value


def cohort(analysis: Any, name: str, value: Any) -> Hashable:
    keys = list(analysis.cohorts or ())
    if value is None and not keys:
        return None
    value = among(keys, value)
    if value not in keys:
        cure = f"choose from {listing(keys)}" if keys else "use rw.Cohorts or results.by(...) first"
        raise ValueError(f"There is no cohort {value!r} for {name}: {cure}.")
    return keys[keys.index(value)]


def tune_on(analysis: Any, name: str, value: Any) -> Hashable:
    if value is None:
        analysis.tuning_source(None)  # It refuses rows that cannot be pooled.
        return None
    return cohort(analysis, name, value)


def target(analysis: Any, _: str, value: Any) -> Hashable:
    value = among(analysis.results.targets, value)
    if analysis.cohorts is None:
        return source_of(analysis.results).outline.check_target(value)
    return next(
        iter(cases_of(analysis.cohorts, analysis.results.classifiers[0], value).values())
    ).target


def selected(analysis: Any, _: str, value: Any) -> tuple[str, ...]:
    names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    chosen = {analysis.source.outline.check_classifier(name) for name in names}
    return tuple(name for name in analysis.results.classifiers if name in chosen)


def active(analysis: Any, _: str, value: Any) -> str | None:
    if value is None and not analysis.selected:
        return None
    return str(analysis.source.outline.check_classifier(value))


def averaging(analysis: Any, name: str, value: Any) -> str:
    mode = one_of(*AVERAGINGS)(analysis, name, value)
    if not AVERAGINGS[mode].merged and (reason := analysis.why_no_average()):
        raise ValueError(reason)
    return str(mode)


def threshold(analysis: Any, _: str, value: Any) -> float | OperatingPoint | None:
    """Return a number, or a point that the analysis takes apart into threshold and origin."""
    if value is None:
        return None
    if analysis.active is None:
        raise ValueError("A threshold belongs to a classifier: select one first.")
    if not isinstance(value, OperatingPoint):
        return _threshold_on(analysis.case.curve, value)
    decision = given_decision(analysis.results, value, None, None)
    if (decision.classifier, decision.target) != (analysis.active, analysis.target):
        raise ValueError(
            f"The point belongs to another classifier or target. Set active="
            f"{decision.classifier!r} and target={decision.target!r} with it."
        )
    return decision.on(analysis.case).point


def _threshold_on(curve: RankedCurve, value: Any) -> float:
    if isinstance(value, str) and value in (FLAG_NOTHING, *INFINITIES):
        return curve.flag_nothing if value == FLAG_NOTHING else float(value)
    return curve.check_threshold(value)


def kept_thresholds(analysis: Any, name: str, value: Any) -> dict[tuple[str, Hashable], float]:
    if isinstance(value, Mapping):
        value = [(*case, threshold) for case, threshold in value.items()]
    if not isinstance(value, list) or any(len(entry) != 3 for entry in value):
        raise ValueError(f"{name} must be a list of [classifier, target, threshold].")
    kept = {}
    for classifier, label, threshold in value:
        case = _case(analysis, classifier, label)
        kept[case.classifier, case.target] = _threshold_on(case.curve, threshold)
    return kept


def kept_origins(
    analysis: Any, name: str, value: Any
) -> dict[tuple[str, Hashable], tuple[float, Tuning]]:
    if isinstance(value, Mapping):
        value = [(*case, *origin) for case, origin in value.items()]
    if not isinstance(value, list) or any(len(entry) != 4 for entry in value):
        raise ValueError(f"{name} must be as `settings` gave it. To give a point, use threshold=.")
    kept = {}
    for classifier, label, threshold, stored in value:
        case = _case(analysis, classifier, label)
        tuning = stored if isinstance(stored, Tuning) else Tuning.from_dict(stored)
        kept[case.classifier, case.target] = _threshold_on(case.curve, threshold), tuning
    return kept


def _case(analysis: Any, classifier: Any, label: Any) -> Case:
    name = analysis.source.outline.check_classifier(classifier)
    return Case(analysis.source, name, target(analysis, "target", label))


def cost(_: Any, name: str, value: Any) -> float:
    return check_number(name, value, 0, math.inf)


def prior(_: Any, name: str, value: Any) -> float | None:
    return None if value is None else check_number(name, value, 0, 1)


def limit(analysis: Any, name: str, value: Any) -> float | None:
    rule = RULES[analysis.rule]
    return rule.default_limit if value is None else rule.check_limit(name, value)


def confidence(_: Any, name: str, value: Any) -> float | None:
    return None if value is None else check_confidence(name, value)


def beta(_: Any, name: str, value: Any) -> float:
    return check_beta(name, value)


def refuse_slips(analysis: Any, traits: Mapping[str, Any]) -> None:
    """Refuse `traits` that were just set, and that stored settings may hold but no call means.

    They are an option that the rule ignores or may misread, and a cohort that cannot choose.
    """
    if traits.get("tune_on") is not None and (lack := analysis.tuning_case().lacks):
        raise RefusedValue(
            f"The cohort {analysis.tune_on!r} has {lack}, so no rule can choose on it. "
            "Pick another."
        )
    options = {name: traits.get(name) for name in ("limit", "confidence", "beta")}
    if options["beta"] == 1 or "rule" not in traits:
        options["beta"] = None
    # What is set by itself may be meant for the next rule, unless it bears on a limit in force.
    if "rule" in traits or "limit" in RULES[analysis.rule].options:
        try:
            make_rule(analysis.rule, costs=Costs(), **options)
        except ValueError as error:
            raise RefusedValue(str(error)) from None


def share(_: Any, name: str, value: Any) -> float:
    return check_share(name, value)


def flag(_: Any, name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def flag_or_none(analysis: Any, name: str, value: Any) -> bool | None:
    return None if value is None else flag(analysis, name, value)


def one_of(*choices: str | None) -> Check:
    def check(_: Any, name: str, value: Any) -> Any:
        if not isinstance(value, str | None) or value not in choices:
            raise ValueError(f"{name} must be one of {listing(choices)}, not {value!r}.")
        return value

    return check


def rate_range(*, ends: bool) -> Check:
    def check(_: Any, name: str, value: Any) -> tuple[float, float] | None:
        if value is None:
            return None
        if np.shape(value) != (2,):
            raise ValueError(f"{name} must be (low, high) or None, not {value!r}.")
        low, high = (check_share(f"Each end of {name}", end, ends=ends) for end in value)
        if not high - low > 1e-9 * high + 1e-15:
            raise ValueError(f"{name} must be (low, high) with low clearly below high: {value!r}.")
        return low, high

    return check


def derived(_: Any, name: str, value: Any) -> None:
    raise ValueError(f"{name} is read-only. Set threshold or rule instead.")
