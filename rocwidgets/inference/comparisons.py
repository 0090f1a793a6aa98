"""Paired tests of classifiers' measures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.point import Confusion, Costs
from rocwidgets.core.rules.registry import EqualError, LowestCost, Rule
from rocwidgets.core.uncertainty import delong, resampling
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.core.uncertainty.intervals import NoInterval, wald_limits
from rocwidgets.core.uncertainty.resampled import Resamples
from rocwidgets.core.uncertainty.units import widening
from rocwidgets.inference import bootstrap, sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import NO_DEVIATION
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing

METHODS = ("delong", "bootstrap")
# Thresholds are in each classifier's own units, so their difference means nothing.
_COMPARABLE = tuple(key for key in bootstrap.OF_RESAMPLES if key != "threshold")
_NO_VARIANCE = (
    "The difference has zero variance, as when both rank the rows alike or both separate the "
    "classes."
)
_LEVEL = 0.95
_FEWEST_RESAMPLES = 20
_MOST_RESAMPLES = 1_000
# Resamples times rows times classifiers: a second or two of work.
_SCORES_TO_RESAMPLE = 5 * 10**7
# The standard deviation of a difference, and its limits if they are not those of a normal.
_Spread: TypeAlias = tuple[float, tuple[float, float] | None]


def compare_all(
    cases: Sequence[Case],
    method: str | None,
    level: float,
    n_resamples: int,
    rng: Any,
    progress: Progress | None,
    retraining: bool = True,
    statistic: str = "auc",
    costs: Costs = Evaluation.rule.costs,
    part: PartialArea = Evaluation.partial,
) -> tuple[Comparison, ...]:
    """Compare each pair of `cases`, which share their rows, with Holm's adjusted p-values."""
    bootstrap.check_statistic(statistic, _COMPARABLE)
    if method is None:
        method = "delong" if statistic == "auc" else "bootstrap"
    if method not in METHODS:
        raise ValueError(f"method must be one of {listing(METHODS)}, not {method!r}.")
    if method == "delong" and statistic != "auc":
        raise ValueError(f"DeLong's test is of the AUC. For {statistic!r}, leave method out.")
    asked = [Evaluation(case, LowestCost(costs), part) for case in cases]
    names = [case.classifier for case in cases]
    if len(set(names)) < len(names):
        raise ValueError(f"Name each classifier once, not {listing(names)}.")
    if len(names) < 2:
        return ()
    source, target = cases[0].source, cases[0].target
    inflation = sampling.inflation(source, retraining)
    if method == "bootstrap":
        bootstrap.check_resamples(n_resamples, level)
        used = bootstrap.method_name(source, retraining)
    else:
        used = sampling.method_name(source, "DeLong", inflation)
    values = {each.case.classifier: MEASURES[statistic].compute(each) for each in asked}
    name = MEASURES[statistic].noun
    if statistic == "tpr_at_fpr":
        name = name.format(fpr=f"{100 * part.last_fpr:g}")
    pairs = [
        Comparison(a, b, values[a] - values[b], level, f"paired {used}", measure=name)
        for a, b in combinations(names, 2)
    ]
    pairs = _with_reasons(pairs, cases[0])
    if all(pair.reason for pair in pairs):
        return tuple(pairs)
    if method == "bootstrap":
        drawn = bootstrap.resampled(asked, [statistic], n_resamples, rng, progress)[:, 0]
        spreads = _by_bootstrap(drawn, level, bootstrap.stretch(cases[0], level, retraining))
    else:
        spreads = _by_delong(cases, math.sqrt(inflation), progress)
    notes = sampling.notes_on(source, target)
    return with_holm([_tested(pair, *s, notes) for pair, s in zip(pairs, spreads, strict=True)])


def compare_merits(
    evaluations: Sequence[Evaluation], progress: Progress | None = None
) -> tuple[Comparison, ...]:
    """Compare each pair of classifiers, on the same rows, by the measure that their rule ranks.

    The rule chooses each threshold again in every resample, so the test allows for the luck of
    that choice. It is seeded, and the p-values are adjusted by Holm's method.
    """
    case, rule = evaluations[0].case, evaluations[0].rule
    method = f"paired {bootstrap.method_name(case.source, retraining=True)}"
    measure = rule.best_words.removeprefix("lowest ").removeprefix("highest ")
    sign = -1 if rule.more_is_better else 1
    pairs = [
        Comparison(
            a.case.classifier,
            b.case.classifier,
            sign * (a.loss - b.loss),
            _LEVEL,
            method,
            measure=measure,
        )
        for a, b in combinations(evaluations, 2)
    ]
    pairs = _with_reasons(pairs, case)
    if all(pair.reason for pair in pairs):
        return tuple(pairs)
    # Only a standard deviation is needed, and Student's t allows for having few resamples.
    affordable = _SCORES_TO_RESAMPLE // (case.curve.size * len(evaluations))
    n_resamples = min(max(affordable, _FEWEST_RESAMPLES), _MOST_RESAMPLES)
    statistic = "eer" if isinstance(rule, EqualError) else _resampled_merits
    merits = bootstrap.resampled(evaluations, [statistic], n_resamples, 0, progress)[:, 0]
    wider = bootstrap.stretch(case, _LEVEL, retraining=True)
    notes = sampling.notes_on(case.source, case.target)
    correction = max(map(_merit_of_one_case, evaluations)) / 2
    tested = [
        _t_tested(pair, wider * float(np.std(a - b, ddof=1)), n_resamples - 1, correction, notes)
        for pair, (a, b) in zip(pairs, combinations(merits, 2), strict=True)
    ]
    return with_holm(tested)


def _merit_at(rule: Rule, fpr: float, tpr: float, prevalence: float) -> float:
    others = 1 - prevalence
    outcome = Confusion(tpr * prevalence, fpr * others, prevalence, others, rule.costs)
    return rule.value_of(rule.merit, outcome)


def _resampled_merits(resamples: Resamples, evaluation: Evaluation) -> Floats:
    """Return the rule's measure in each resample, at the threshold that it chooses there."""
    rates = zip(*resamples.chosen_rates(evaluation.rule), resamples.prevalence.ravel(), strict=True)
    return np.array([_merit_at(evaluation.rule, *each) for each in rates])


def _merit_of_one_case(evaluation: Evaluation) -> float:
    """Return the most by which the rule's measure moves if one case is decided otherwise."""
    case, rule, point = evaluation.case, evaluation.rule, evaluation.point
    positives, negatives = sampling.row_counts(case.source, case.target)[1]
    # Each rate steps towards one half, and so stays a rate.
    tpr = point.tpr + math.copysign(min(1 / positives, 0.5), 0.5 - point.tpr)
    fpr = point.fpr + math.copysign(min(1 / negatives, 0.5), 0.5 - point.fpr)
    merit = rule.value_of(rule.merit, point)
    steps = (point.fpr, tpr), (fpr, point.tpr)
    return max(abs(_merit_at(rule, *rates, case.curve.prevalence) - merit) for rates in steps)


def _t_tested(
    pair: Comparison, sd: float, freedom: int, correction: float, notes: tuple[str, ...]
) -> Comparison:
    """Return the pair with a t-test, whose continuity `correction` matters where errors are few."""
    reach = correction + sd * float(stdtrit(freedom, (1 + pair.level) / 2))
    tested = _tested(pair, sd, (pair.difference - reach, pair.difference + reach), notes)
    if tested.reason is not None:
        return tested
    gap = max(abs(pair.difference) - correction, 0)
    z = math.copysign(gap / sd, pair.difference)
    return replace(tested, z=z, p_value=float(2 * stdtr(freedom, -abs(z))))


def _with_reasons(pairs: list[Comparison], case: Case) -> list[Comparison]:
    """Return the pairs, each with the reason why these rows cannot test it, if there is one."""
    try:
        sampling.check_enough(case.source, case.target)
        unpaired = sampling.single_rows(case.source).unpaired
    except NoInterval as reason:
        return [replace(pair, reason=str(reason)) for pair in pairs]
    if unpaired is None:
        return pairs
    return [replace(pair, reason=unpaired.between(pair.a, pair.b)) for pair in pairs]


def _tested(
    pair: Comparison, sd: float, limits: tuple[float, float] | None, notes: tuple[str, ...]
) -> Comparison:
    if pair.reason is not None:
        return pair
    if sd <= NO_DEVIATION:
        return replace(pair, reason=_NO_VARIANCE)
    z = pair.difference / sd
    low, high = limits or wald_limits(pair.difference, sd, pair.level, lowest=-1)
    return replace(pair, low=low, high=high, z=z, p_value=float(2 * ndtr(-abs(z))), notes=notes)


def _by_delong(cases: Sequence[Case], wider: float, progress: Progress | None) -> Iterator[_Spread]:
    sample, pairs = sampling.sample_of(cases[0].source, cases[0].target), [*combinations(cases, 2)]
    if cases[0].source.outline.sampling == "clustered":
        # With weights alone, the jackknife already errs on the safe side.
        wider *= widening(sample.freedom, 0.95)
    pulls = cache(lambda case: delong.influences(case.curve, _row_scores(case), sample))
    for a, b in with_progress(pairs, len(pairs), "Comparing", progress):
        yield wider * delong.deviation(pulls(a) - pulls(b)), None


def _row_scores(case: Case) -> Floats:
    return sampling.row_scores(case.source, case.classifier, case.target)


def _by_bootstrap(drawn: Floats, level: float, wider: float) -> Iterator[_Spread]:
    for a, b in combinations(drawn, 2):
        sd = wider * float(np.std(a - b, ddof=1))
        yield sd, resampling.percentile_limits(a - b, level, wider, -1)
