"""Paired tests of classifiers on their merit, which is the measure by which a rule ranks them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from scipy.special import stdtr, stdtrit

from rocwidgets.core.rules.registry import EqualError
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.inference import bootstrap, sampling
from rocwidgets.inference.comparisons import NO_VARIANCE, with_reasons
from rocwidgets.inference.decisions import merit_variance
from rocwidgets.inference.intervals import NO_DEVIATION
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Floats

_FEWEST_RESAMPLES = 20
_MOST_RESAMPLES = 1_000
# Resamples times rows times classifiers: a second or two of work.
_SCORES_TO_RESAMPLE = 5 * 10**7


def compare_merits(
    evaluations: Sequence[Evaluation], progress: Progress | None = None
) -> tuple[Comparison, ...]:
    """Compare each pair of classifiers, on the same rows, by the measure that their rule ranks.

    The test allows for the luck of choosing each threshold on these rows. Small data gets a seeded
    bootstrap, and large data the delta method. The p-values are adjusted by Holm's method.
    """
    case = evaluations[0].case
    # Only a standard deviation is needed, and Student's t allows for having few resamples.
    affordable = _SCORES_TO_RESAMPLE // (case.curve.size * len(evaluations))
    n_resamples = min(max(affordable, _FEWEST_RESAMPLES), _MOST_RESAMPLES)
    by_delta_method = affordable < _MOST_RESAMPLES and all(
        map(merit_variance.suits_delta_method, evaluations)
    )
    if by_delta_method:
        inflation = sampling.inflation(case.source, retraining=True)
        method = sampling.method_name(case.source, "delta method", inflation)
    else:
        method = bootstrap.method_name(case.source, retraining=True)

    pairs = with_reasons(_untested_pairs(evaluations, f"paired {method}"), case)
    if all(pair.reason for pair in pairs):
        return tuple(pairs)
    if by_delta_method:
        sds = merit_variance.sds_by_delta_method(evaluations)
        degrees_of_freedom = sum(sampling.unit_counts(case.source, case.target).actual) - 2
    else:
        sds = merit_variance.sds_by_bootstrap(evaluations, n_resamples, progress)
        degrees_of_freedom = n_resamples - 1
    return with_holm(_t_tested(pairs, sds, degrees_of_freedom, evaluations))


def _untested_pairs(evaluations: Sequence[Evaluation], method: str) -> list[Comparison]:
    rule = evaluations[0].rule
    measure = MEASURES["eer" if isinstance(rule, EqualError) else rule.merit].noun
    sign = -1 if rule.more_is_better else 1
    return [
        Comparison(
            a.case.classifier,
            b.case.classifier,
            sign * (a.loss - b.loss),
            LEVEL,
            method,
            measure=measure,
        )
        for a, b in combinations(evaluations, 2)
    ]


def _t_tested(
    pairs: Sequence[Comparison],
    sds: Floats,
    degrees_of_freedom: int,
    evaluations: Sequence[Evaluation],
) -> list[Comparison]:
    """Return the pairs with t-tests, whose continuity correction matters where errors are few."""
    case = evaluations[0].case
    sds = sds * bootstrap.widening_factor(case, LEVEL, retraining=True)
    notes = sampling.notes_on(case.source, case.target)
    correction = max(map(_merit_of_one_row, evaluations)) / 2
    quantile = float(stdtrit(degrees_of_freedom, (1 + LEVEL) / 2))

    def tested(pair: Comparison, sd: float) -> Comparison:
        if pair.reason is not None:
            return pair
        if sd <= NO_DEVIATION:
            return replace(pair, reason=NO_VARIANCE)
        margin = correction + sd * quantile
        t = max(abs(pair.difference) - correction, 0) / sd
        return replace(
            pair,
            low=pair.difference - margin,
            high=pair.difference + margin,
            z=math.copysign(t, pair.difference),
            p_value=float(2 * stdtr(degrees_of_freedom, -t)),
            notes=notes,
        )

    return [tested(pair, sd) for pair, sd in zip(pairs, sds.tolist(), strict=True)]


def _merit_of_one_row(evaluation: Evaluation) -> float:
    """Return the most by which the merit moves if one row is decided otherwise."""
    case = evaluation.case
    rule = evaluation.rule
    point = evaluation.point
    positives, negatives = sampling.row_counts(case.source, case.target).effective
    # Each rate steps towards one half, and so stays a rate.
    tpr = point.tpr + math.copysign(min(1 / positives, 0.5), 0.5 - point.tpr)
    fpr = point.fpr + math.copysign(min(1 / negatives, 0.5), 0.5 - point.fpr)
    merit = rule.value_of(rule.merit, point)
    return max(
        abs(merit_variance.merit_at(rule, point.fpr, tpr, case.curve.prevalence) - merit),
        abs(merit_variance.merit_at(rule, fpr, point.tpr, case.curve.prevalence) - merit),
    )
