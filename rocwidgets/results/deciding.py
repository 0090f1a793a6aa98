"""Turns the thresholds and rules that users pass into decisions, and those into a summary."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any, Protocol

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, Rule, make_rule
from rocwidgets.core.uncertainty.intervals import check_level
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.differences import AcrossCohorts
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import KEY_OF_COLUMN
from rocwidgets.inference.summary import Summary, SummaryRow, check_measures
from rocwidgets.results.description import Description
from rocwidgets.sources.progress import with_progress
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import pandas as pd

# What a lone column of scores is called, which says nothing of whose they are.
_UNNAMED_CLASSIFIER = "score"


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
    threshold: float | OperatingPoint,
    classifier: str | None,
    target: Hashable,
    costs: Mapping[str, float] | None = None,
) -> Decision:
    """Return the decision at a number or a point. A point supplies whatever is not given."""
    if isinstance(threshold, OperatingPoint):
        return _decision_at_point(results, threshold, classifier, target, costs or {})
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
    cases = results._cases(classifier, target)
    _first(cases).recount(point)  # It refuses a point that flags the other end of the scores.
    rule = LowestCost(replace(point.costs, **costs))
    return Decision(cases, rule, _first(cases), point.threshold, point.origin)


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
    threshold: float | OperatingPoint | Mapping[str, float | OperatingPoint] | None,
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
    summary = Summary(decided, check_measures(measures, decided=decided))
    every_class = target is None and results.pos_label is None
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
    return summary.frame(described_rows(summary, row_keys, results.description))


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
        decisions.append(Decision(cases, rule, tuning_case))
    return decisions


def _given_decisions(
    results: HasCases,
    threshold: float | OperatingPoint | Mapping[str, float | OperatingPoint],
    target: Hashable,
    targets: Sequence[Hashable],
    costs: Mapping[str, float],
) -> list[Decision]:
    """Apply a number to all classifiers, a point to its own, or either to each one that is named.

    A number is applied for each of `targets`, and a point for `target` or else its own.
    """
    if isinstance(threshold, OperatingPoint):
        return [given_decision(results, threshold, None, target, costs)]
    if not isinstance(threshold, Mapping):
        threshold = dict.fromkeys(results.classifiers, threshold)
    if not threshold:
        raise ValueError("threshold is empty. Give a number, a point, or {classifier: either}.")
    decisions = []
    for classifier, number_or_point in threshold.items():
        labels = [target] if isinstance(number_or_point, OperatingPoint) else targets
        for label in labels:
            decisions.append(given_decision(results, number_or_point, classifier, label, costs))
    return decisions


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
