"""From the arguments of `Results` and `Cohorts` to decisions, and to their `summary`."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, Protocol

from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, make_rule
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.summary import Summary, SummaryRow, check_measures
from rocwidgets.results.description import Description
from rocwidgets.sources.progress import with_progress
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import listing

Cut = float | OperatingPoint
# What a lone column of scores is called, which says nothing of whose they are.
_UNNAMED = "score"


class HasCases(Protocol):
    """What `Results` and `Cohorts` have in common."""

    @property
    def classifiers(self) -> tuple[str, ...]: ...

    @property
    def targets(self) -> tuple[Hashable, ...]: ...

    @property
    def pos_label(self) -> Hashable: ...

    @property
    def description(self) -> Description: ...

    def _cases(self, classifier: str | None, target: Hashable) -> dict[Hashable, Case]: ...


def stated(**arguments: Any) -> dict[str, Any]:
    """Return the arguments that were given: those that are not None."""
    return {name: value for name, value in arguments.items() if value is not None}


def given_decision(
    results: HasCases,
    cut: Cut,
    classifier: str | None,
    target: Hashable,
    costs: Mapping[str, float] | None = None,
) -> Decision:
    """Return the decision at a threshold or a point. What is not stated, a point supplies."""
    if not isinstance(cut, OperatingPoint):
        cases = results._cases(classifier, target)
        first = next(iter(cases.values()))
        # NaN flags nothing where some cohort has an infinite score.
        curves = [case.curve for case in cases.values()]
        curve = next((each for each in curves if math.isnan(each.flag_nothing)), first.curve)
        return Decision(cases, LowestCost(Costs(**costs or {})), first, curve.check_threshold(cut))
    if classifier is None:
        classifier = _namesake(results.classifiers, cut)
    cases = results._cases(classifier, cut.target if target is None else target)
    first = next(iter(cases.values()))
    first.recount(cut)  # It refuses a point that flags the other end of the scores.
    rule = LowestCost(replace(cut.costs, **costs or {}))
    return Decision(cases, rule, first, cut.threshold, cut.origin)


def _namesake(names: Sequence[str], point: OperatingPoint) -> str:
    if point.classifier in names:
        return str(point.classifier)
    if len(names) == 1 and _UNNAMED in (point.classifier, *names):
        return names[0]
    raise ValueError(
        f"The point cuts the scores of {point.classifier!r}, and these results have "
        f"{listing(names)}. Name the classifier that has the same scores: at(point, name), or "
        "threshold={name: point}."
    )


def summarise(
    results: HasCases,
    target: Hashable,
    threshold: Cut | Mapping[str, Cut] | None,
    choosing: Mapping[str, Any],
    costs: Mapping[str, float],
    measures: Iterable[str] | None,
    tuning_rows: Callable[[], Source],
) -> Any:
    """Return the frame of `summary`.

    `choosing` has what was stated of the rule, its options and `tune_on`, and `costs` what was
    stated of the costs and the prior. `tuning_rows` is called only if a rule has to choose.
    """
    if threshold is not None and choosing:
        raise TypeError(f"Give either threshold, or a rule: leave out {' and '.join(choosing)}.")
    decided = threshold is not None or bool(choosing) or "fp_cost" in costs or "fn_cost" in costs
    summary = Summary(decided, check_measures(measures, decided=decided))
    targets = results.targets if target is None and results.pos_label is None else [target]
    if threshold is not None:
        decisions = _given_decisions(results, threshold, target, targets, costs)
    else:
        rule = make_rule(
            choosing.get("rule", "cost"),
            choosing.get("limit"),
            Costs(**costs),
            choosing.get("confidence"),
            choosing.get("beta"),
        ).for_all(len(results.classifiers))
        decisions = []
        for classifier, label in product(results.classifiers, targets):
            cases = results._cases(classifier, label)
            tuning = next(iter(cases.values()))
            if decided:
                tuning = Case(tuning_rows(), tuning.classifier, tuning.target)
                tuning.curve.defined()
            decisions.append(Decision(cases, rule, tuning))
    places = [(decision, cohort) for cohort in decisions[0].cases for decision in decisions]
    return summary.frame(described_rows(summary, places, results.description))


def _given_decisions(
    results: HasCases,
    threshold: Cut | Mapping[str, Cut],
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
    return [
        given_decision(results, cut, classifier, label, costs)
        for classifier, cut in threshold.items()
        for label in ([target] if isinstance(cut, OperatingPoint) else targets)
    ]


def described_rows(
    summary: Summary, places: Sequence[tuple[Decision, Hashable]], description: Description
) -> list[SummaryRow]:
    """Return the row of each decision and cohort, with what was counted and the notes on that."""
    description = description.for_sharing()
    rows = []
    for decision, cohort in with_progress(places, len(places), "Summarising", None):
        row = summary.row(decision, cohort)
        counted = description.parts.get(cohort_name(cohort), description)
        row.notes += counted.notes
        counted = replace(counted, notes=()).with_target(decision.target)
        row.add(description=" ".join(counted.paragraphs))
        rows.append(row)
    return rows
