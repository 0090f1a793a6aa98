"""Paired tests of classifiers on their merit, which is the measure by which a rule ranks them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from rocwidgets.core.rules.registry import EqualError, Rule
from rocwidgets.core.uncertainty.comparison import Comparison, holm_adjusted
from rocwidgets.inference import bootstrap, sampling
from rocwidgets.inference.comparisons import NO_VARIANCE, why_untestable
from rocwidgets.inference.decisions import merit_variance
from rocwidgets.inference.intervals import NO_DEVIATION
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.profits import continuity_corrections
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats

_FEWEST_RESAMPLES = 20
_MOST_RESAMPLES = 1_000
# Resamples times rows times classifiers: a second or two of work.
_SCORES_TO_RESAMPLE = 5 * 10**7


def compare_merits(
    evaluations: Sequence[Evaluation],
    progress: Progress | None = None,
    *,
    involving: str | None = None,
) -> tuple[Comparison, ...]:
    """Compare each pair of classifiers, on the same rows, by the measure that their rule ranks.

    The test allows for the luck of choosing each threshold on these rows. Small data gets a seeded
    bootstrap, and large data the delta method. With `involving`, only that classifier's pairs are
    returned. Holm's adjustment is still for all pairs, since it may have been picked as the best.
    """
    case = evaluations[0].case
    rule = evaluations[0].rule
    n_resamples = _resamples_for(evaluations)
    method = f"paired {_method_name(case.source, rule, n_resamples)}"
    measure = MEASURES["eer" if isinstance(rule, EqualError) else rule.merit].noun
    names = list(combinations([evaluation.case.classifier for evaluation in evaluations], 2))
    sign = -1 if rule.more_is_better else 1
    differences = [sign * (a.loss - b.loss) for a, b in combinations(evaluations, 2)]
    wanted = {
        index: Comparison(
            a, b, differences[index], LEVEL, method, measure=measure, is_money=rule.needs_values
        )
        for index, (a, b) in enumerate(names)
        if involving in (None, a, b)
    }
    reasons = why_untestable(names, case)
    if all(reasons[index] for index in wanted):
        return tuple(replace(pair, reason=reasons[index]) for index, pair in wanted.items())

    sds, degrees_of_freedom = _standard_deviations(evaluations, n_resamples, progress)
    for index in np.flatnonzero(sds <= NO_DEVIATION):
        reasons[index] = reasons[index] or NO_VARIANCE
    sds[[reason is not None for reason in reasons]] = math.nan
    # The continuity correction matters where errors are few.
    correction = _continuity_correction(evaluations)
    margins = correction + sds * stdtrit(degrees_of_freedom, (1 + LEVEL) / 2)
    t_values = np.maximum(np.abs(differences) - correction, 0) / sds
    p_values = 2 * stdtr(degrees_of_freedom, -t_values)
    adjusted = holm_adjusted(p_values)
    notes = sampling.notes_on(case.source, case.target)

    def tested(index: int, pair: Comparison) -> Comparison:
        if reasons[index] is not None:
            return replace(pair, reason=reasons[index])
        return replace(
            pair,
            low=pair.difference - float(margins[index]),
            high=pair.difference + float(margins[index]),
            z=math.copysign(t_values[index], pair.difference),
            p_value=float(p_values[index]),
            p_adjusted=float(adjusted[index]),
            notes=notes,
        )

    return tuple(tested(index, pair) for index, pair in wanted.items())


def _resamples_for(evaluations: Sequence[Evaluation]) -> int | None:
    """Return how many resamples to draw, or None where the delta method takes their place."""
    affordable = _SCORES_TO_RESAMPLE // (evaluations[0].curve.size * len(evaluations))
    if affordable >= _MOST_RESAMPLES:
        return _MOST_RESAMPLES
    if all(map(merit_variance.suits_delta_method, evaluations)):
        return None
    # Only a standard deviation is needed, and Student's t allows for having few resamples.
    return max(affordable, _FEWEST_RESAMPLES)


def _method_name(source: Source, rule: Rule, n_resamples: int | None) -> str:
    if n_resamples is not None:
        return bootstrap.method_name(source, retraining=True, with_values=rule.needs_values)
    return sampling.method_name(source, "delta method", sampling.inflation(source, retraining=True))


def _standard_deviations(
    evaluations: Sequence[Evaluation], n_resamples: int | None, progress: Progress | None
) -> tuple[Floats, int]:
    """Return the SD of each pair's difference, and the degrees of freedom of those SDs."""
    case = evaluations[0].case
    if n_resamples is None:
        sds = merit_variance.sds_by_delta_method(evaluations)
        degrees_of_freedom = sum(sampling.unit_counts(case.source, case.target).actual) - 2
    else:
        sds = merit_variance.sds_by_bootstrap(evaluations, n_resamples, progress)
        degrees_of_freedom = n_resamples - 1
    return sds * bootstrap.widening_factor(case, LEVEL, retraining=True), degrees_of_freedom


def _continuity_correction(evaluations: Sequence[Evaluation]) -> float | Floats:
    if evaluations[0].rule.needs_values:
        return continuity_corrections(evaluations)
    return max(map(_merit_of_one_row, evaluations)) / 2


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
