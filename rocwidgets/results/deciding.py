"""Turns the thresholds and rules that users pass into decisions, and those into a summary."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, Rule, make_rule
from rocwidgets.core.uncertainty.intervals import check_level
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.points import OperatingPoints, never_flags
from rocwidgets.inference.cohorts.differences import AcrossCohorts
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import KEY_OF_COLUMN
from rocwidgets.inference.summary import Summary, SummaryRow, check_measures
from rocwidgets.results.description import Description
from rocwidgets.sources.problems import warn
from rocwidgets.sources.progress import with_progress
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import pandas as pd

# What a lone column of scores is called, which says nothing of whose they are.
_UNNAMED_CLASSIFIER = "score"
# The columns that a summary has where each class has its own point.
_F1_AVERAGES = ("micro_f1", "macro_f1")

# What users pass for one classifier, and for any number of them.
Threshold: TypeAlias = float | OperatingPoint | OperatingPoints
Thresholds: TypeAlias = Threshold | Mapping[str, Threshold]


class HasCases(Protocol):
    """What this file needs of `Results` or `Cohorts`."""

    @property
    def classifiers(self) -> tuple[str, ...]: ...

    @property
    def targets(self) -> tuple[Hashable, ...]: ...

    @property
    def pos_label(self) -> Hashable: ...

    @property
    def description(self) -> Description: ...

    def _cases(self, classifier: str | None, target: Hashable) -> dict[Hashable, Case]: ...


def given_decision(
    results: HasCases,
    threshold: Threshold,
    classifier: str | None,
    target: Hashable,
    costs: Mapping[str, float] | None = None,
) -> Decision:
    """Return the decision at a number or a point. A point supplies whatever is not given."""
    if isinstance(threshold, OperatingPoints):
        if target is None:
            raise ValueError("There is a point for each class here. Name one with target=.")
        threshold = _point_for(threshold, target)
    if isinstance(threshold, OperatingPoint):
        return _decision_at_point(results, threshold, classifier, target, costs or {})
    if isinstance(threshold, Mapping):
        raise ValueError(
            "The threshold must be a number or a point, not a dict. For a point for each class, "
            "pass rw.OperatingPoints(points)."
        )
    cases = results._cases(classifier, target)
    rule = LowestCost(Costs(**(costs or {})))
    checked_threshold = _curve_to_check_on(cases).check_threshold(threshold)
    return Decision(cases, rule, _first(cases), checked_threshold)


def _decision_at_point(
    results: HasCases,
    point: OperatingPoint,
    classifier: str | None,
    target: Hashable,
    costs: Mapping[str, float],
) -> Decision:
    if classifier is None:
        classifier = _classifier_of(point, results.classifiers)
    if target is None:
        target = point.target
    return _applied_to(results._cases(classifier, target), point, costs)


def _applied_to(
    cases: Mapping[Hashable, Case], point: OperatingPoint, costs: Mapping[str, float]
) -> Decision:
    _first(cases).recount(point)  # It refuses a point that flags the other end of the scores.
    rule = LowestCost(replace(point.costs, **costs))
    return Decision(cases, rule, _first(cases), point.threshold, point.origin)


def points_at(
    results: HasCases,
    threshold: Threshold,
    classifier: str | None,
    target: Hashable,
    costs: Mapping[str, float],
) -> dict[Hashable, Any]:
    """Return what `threshold` does in each cohort: a point, or one for each class if it has those.

    Results without cohorts are the one cohort None.
    """
    if not isinstance(threshold, OperatingPoints) or target is not None:
        decision = given_decision(results, threshold, classifier, target, costs)
        return {cohort: decision.on(case).point for cohort, case in decision.cases.items()}
    points: dict[Hashable, list[OperatingPoint]] = {}
    for decision in _decision_for_each(results, threshold, classifier, costs):
        for cohort, case in decision.cases.items():
            points.setdefault(cohort, []).append(decision.on(case).point)
    columns = decision.tuning.source.outline.scores[decision.classifier].classes
    return {cohort: OperatingPoints(own, columns) for cohort, own in points.items()}


def _point_for(points: OperatingPoints, target: Hashable) -> OperatingPoint:
    for point in points.values():
        if point.target == target:
            return point
    raise ValueError(f"There is no point for the target {target!r}: choose from {listing(points)}.")


def _decision_for_each(
    results: HasCases, points: OperatingPoints, classifier: str | None, costs: Mapping[str, float]
) -> Iterator[Decision]:
    """Yield the decision of each point, and of each class with rows that has none.

    Those flag nothing, as in `predict`, so that their rows count as misses. A class without rows
    here is counted too, since its threshold may flag others.
    """
    if classifier is None:
        classifier = _classifier_of(next(iter(points.values())), results.classifiers)
    any_cases = results._cases(classifier, results.targets[0])
    name = _first(any_cases).classifier
    outlines = [case.source.outline for case in any_cases.values()]
    if _are_horizons(results):
        raise ValueError("Horizons are not classes. Give each horizon's point by itself.")
    columns = outlines[0].scores[name].classes
    scored = tuple(dict.fromkeys([*columns, *results.targets]))
    if strays := [target for target in points if target not in scored]:
        raise ValueError(
            f"There are points for {listing(strays)}, but in these results {name!r} has scores "
            f"for {listing(scored)}. Open both results with the same classes=."
        )

    def cases_for(target: Hashable) -> dict[Hashable, Case]:
        return {cohort: Case(case.source, name, target) for cohort, case in any_cases.items()}

    # A stored label may only resemble the one here, which is the spelling to use.
    point_of = {scored[scored.index(target)]: point for target, point in points.items()}
    with_rows = {target for outline in outlines for target in outline.weight_of}
    missed = [target for target in columns if target in with_rows and target not in point_of]
    if missed and len(columns) > 1:
        warn(f"There is no threshold for {listing(missed)}, so their rows count as misses.")
    for target in columns if len(columns) > 1 else point_of:
        if target in point_of:
            yield _applied_to(cases_for(target), point_of[target], costs)
        elif target in with_rows:
            cases = cases_for(target)
            nothing = _curve_to_check_on(cases).flag_nothing
            yield Decision(cases, LowestCost(Costs(**costs)), _first(cases), nothing)


def _first(cases: Mapping[Hashable, Case]) -> Case:
    return next(iter(cases.values()))


def _curve_to_check_on(cases: Mapping[Hashable, Case]) -> RankedCurve:
    """Return a curve that accepts NaN as a threshold if any does, as with an infinite score."""
    for case in cases.values():
        if math.isnan(case.curve.flag_nothing):
            return case.curve
    return _first(cases).curve


def _classifier_of(point: OperatingPoint, names: Sequence[str]) -> str:
    """Return which of the classifiers with these `names` has the scores that `point` cuts."""
    if point.classifier in names:
        return str(point.classifier)
    if len(names) == 1 and _UNNAMED_CLASSIFIER in (point.classifier, names[0]):
        return names[0]
    raise ValueError(
        f"The point cuts the scores of {point.classifier!r}, and these results have "
        f"{listing(names)}. Name the classifier that has the same scores: at(point, name), or "
        "threshold={name: point}."
    )


def across_cohorts(
    cohorts: HasCases,
    measure: str,
    threshold: float | OperatingPoint | None,
    classifier: str | None,
    target: Hashable,
    level: float,
) -> AcrossCohorts:
    """Return a measure in each cohort, ready to compare. Every measure but the AUC is a rate."""
    # The names of columns in `summary`, such as "sensitivity", are accepted too.
    measure = KEY_OF_COLUMN.get(measure, measure)
    if measure not in COHORT_MEASURES:
        raise ValueError(f"measure must be one of {listing(COHORT_MEASURES)}, not {measure!r}.")
    if measure == "auc":
        if threshold is not None:
            rates = listing([key for key in COHORT_MEASURES if key != "auc"])
            raise TypeError(f"The AUC needs no threshold. Pass a measure that does: {rates}.")
        return AcrossCohorts(cohorts._cases(classifier, target), level=check_level(level))
    if threshold is None:
        raise TypeError(f"measure={measure!r} needs a threshold: a number or a point.")
    decision = given_decision(cohorts, threshold, classifier, target)
    return decision.across(measure, check_level(level))


def summarise(
    results: HasCases,
    target: Hashable,
    threshold: Thresholds | None,
    rule_options: Mapping[str, Any],
    costs: Mapping[str, float],
    measures: Iterable[str] | None,
    tuning_source: Callable[[], Source],
) -> pd.DataFrame:
    """Return the frame of `summary`.

    `rule_options` has what was given of the rule, its options and `tune_on`, and `costs` what was
    given of the costs and the prior. `tuning_source` is called only if a rule has to choose, as
    it may raise a question.
    """
    if threshold is not None and rule_options:
        raise TypeError(
            f"Give either threshold, or a rule: leave out {' and '.join(rule_options)}."
        )
    has_rule = bool(rule_options) or "fp_cost" in costs or "fn_cost" in costs
    decided = threshold is not None or has_rule
    every_class = target is None and results.pos_label is None
    if threshold is None:
        many_classes = every_class and len(results.targets) > 2
        has_each = has_rule and many_classes and not _are_horizons(results)
    else:
        has_each = target is None and _has_point_for_each(threshold)
    measures, f1_averages = _without_f1_averages(measures, has_each)
    summary = Summary(decided, check_measures(measures, decided=decided))
    targets = results.targets if every_class else [target]

    if threshold is not None:
        decisions = _given_decisions(results, threshold, target, targets, costs)
    else:
        rule = make_rule(
            rule_options.get("rule", "cost"),
            rule_options.get("limit"),
            Costs(**costs),
            rule_options.get("confidence"),
            rule_options.get("beta"),
        ).for_all(len(results.classifiers))
        decisions = _rule_decisions(results, rule, targets, tuning_source if has_rule else None)

    cohorts = decisions[0].cases
    row_keys = [(decision, cohort) for cohort in cohorts for decision in decisions]
    rows = described_rows(summary, row_keys, results.description)
    if f1_averages:
        _add_f1_averages(rows, row_keys, f1_averages)
    if has_each:
        for row, (decision, cohort) in zip(rows, row_keys, strict=True):
            if (point := decision.point_on(decision.cases[cohort])) and never_flags(point):
                row.notes.append("This class has no threshold, so its rows count as misses.")
    return summary.frame(rows)


def _are_horizons(results: HasCases) -> bool:
    cases = results._cases(results.classifiers[0], results.targets[0])
    return _first(cases).source.outline.follow_up is not None


def _has_point_for_each(threshold: Thresholds | None) -> bool:
    """Tell whether every classifier that `threshold` is for has a point for each class."""
    if isinstance(threshold, OperatingPoints):
        return True
    return isinstance(threshold, Mapping) and all(
        isinstance(given, OperatingPoints) for given in threshold.values()
    )


def _without_f1_averages(
    measures: Iterable[str] | None, has_each: bool
) -> tuple[Iterable[str] | None, Sequence[str]]:
    """Return the measures of single classes, and the averages of F1 that the table has too."""
    if measures is None:
        return None, _F1_AVERAGES if has_each else ()
    is_single_name = isinstance(measures, str) or not isinstance(measures, Iterable)
    names: list[Any] = [measures] if is_single_name else list(measures)
    averages = [name for name in _F1_AVERAGES if name in names]
    if averages and not has_each:
        raise ValueError(
            f"{averages[0]!r} needs a threshold for each class: pass threshold=choose_each(rule), "
            "and no target."
        )
    return [name for name in names if name not in averages], averages


def _add_f1_averages(
    rows: Sequence[SummaryRow], row_keys: Sequence[tuple[Decision, Hashable]], names: Sequence[str]
) -> None:
    """Give each row the averages of F1 that its classifier has in its cohort."""
    points: dict[tuple[str, Hashable], list[OperatingPoint | None]] = {}
    for decision, cohort in row_keys:
        point = decision.point_on(decision.cases[cohort])
        points.setdefault((decision.classifier, cohort), []).append(point)
    # Where a class cannot meet the rule's limit, it has no point, and the classes no average.
    averages = {key: dict.fromkeys(names, math.nan) for key in points}
    for key, own in points.items():
        if None not in own:
            joined = OperatingPoints(filter(None, own))
            averages[key] = {name: getattr(joined, name) for name in names}
    for row, (decision, cohort) in zip(rows, row_keys, strict=True):
        row.add(**averages[decision.classifier, cohort])


def _rule_decisions(
    results: HasCases,
    rule: Rule,
    targets: Sequence[Hashable],
    tuning_source: Callable[[], Source] | None,
) -> list[Decision]:
    """Return what `rule` decides for each classifier and target.

    A summary that shows no threshold has no `tuning_source`, and reads only the rule's prior.
    """
    decisions = []
    for classifier, target in product(results.classifiers, targets):
        cases = results._cases(classifier, target)
        tuning_case = _first(cases)
        if tuning_source is not None:
            tuning_case = Case(tuning_source(), tuning_case.classifier, tuning_case.target)
            tuning_case.curve.defined()  # It refuses rows that lack a class.
            rule.check_usable(tuning_case.curve)
        decisions.append(Decision(cases, rule, tuning_case))
    return decisions


def _given_decisions(
    results: HasCases,
    threshold: Thresholds,
    target: Hashable,
    targets: Sequence[Hashable],
    costs: Mapping[str, float],
) -> list[Decision]:
    """Apply a number to all classifiers, a point to its own, or either to each one that is named.

    A number is applied for each of `targets`, and points for `target` or else their own.
    """

    def decisions_at(given: Threshold, classifier: str | None) -> list[Decision]:
        if isinstance(given, OperatingPoints) and target is None:
            return list(_decision_for_each(results, given, classifier, costs))
        labels = [target] if isinstance(given, OperatingPoint) else targets
        return [given_decision(results, given, classifier, label, costs) for label in labels]

    if isinstance(threshold, OperatingPoint | OperatingPoints):
        return decisions_at(threshold, None)
    if not isinstance(threshold, Mapping):
        threshold = dict.fromkeys(results.classifiers, threshold)
    if not threshold:
        raise ValueError("threshold is empty. Give a number, a point, or {classifier: either}.")
    if all(key in results.targets and key not in results.classifiers for key in threshold):
        raise ValueError(
            f"The keys of threshold must be classifiers, and {listing(threshold)} are classes. "
            "For a point for each class, pass rw.OperatingPoints(points)."
        )
    return [
        decision
        for classifier, given in threshold.items()
        for decision in decisions_at(given, str(classifier))
    ]


def described_rows(
    summary: Summary, row_keys: Sequence[tuple[Decision, Hashable]], description: Description
) -> list[SummaryRow]:
    """Return the row of each decision and cohort, with what was counted and the notes on that."""
    description = description.for_sharing()
    rows = []
    for decision, cohort in with_progress(row_keys, len(row_keys), "Summarising", None):
        row = summary.row(decision, cohort)
        counted = description.parts.get(cohort_name(cohort), description)
        row.notes += counted.notes
        counted = replace(counted, notes=()).with_target(decision.target)
        row.add(description=" ".join(counted.paragraphs))
        rows.append(row)
    return rows
