"""Bootstrap intervals of a curve's measures."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import TypeAlias

import numpy as np

from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.core.uncertainty import resampling
from rocwidgets.core.uncertainty.intervals import Interval, Limits, logit_limits
from rocwidgets.core.uncertainty.resampled import Cells
from rocwidgets.core.uncertainty.units import widening
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import rate_intervals
from rocwidgets.inference.measures import MEASURES, Evaluation, Statistic
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing

Seed: TypeAlias = int | np.random.Generator | None
# The seed of the figures on screen, so `rng=0` gives the same ones in Python.
SEED = 0
# The measures that can be resampled, with the function that does so.
OF_RESAMPLES = {key: measure.resample for key, measure in MEASURES.items() if measure.resample}
NO_SPREAD = "The resamples show zero variance, so the interval has no width. That is not certainty."
# Limits that are this close differ only by rounding, unless they are scores.
_ROUNDING = 1e-14


def bootstrap(
    evaluation: Evaluation,
    statistics: Sequence[str],
    level: float,
    n_resamples: int,
    rng: Seed,
    progress: Progress | None,
    retraining: bool = True,
) -> dict[str, Interval]:
    """Return percentile intervals of several measures by key, from one pass of resamples."""
    keys = [statistics] if isinstance(statistics, str) else list(statistics)
    for key in keys:
        check_measure("statistic", key, tuple(OF_RESAMPLES))
    check_resamples(n_resamples, level)
    case = evaluation.case
    sampling.check_enough(case.source, case.target)
    estimates = {key: MEASURES[key].compute(evaluation) for key in keys}
    functions = [OF_RESAMPLES[key] for key in keys]
    [values_by_key] = resampled(
        [evaluation], functions, n_resamples, rng, progress, choosing="threshold" in keys
    )

    notes = sampling.notes_on(case.source, case.target)
    method = method_name(case.source, retraining)
    factor = widening_factor(case, level, retraining)
    intervals = {}
    for key, values in zip(keys, values_by_key, strict=True):
        estimate = estimates[key]
        if key == "threshold":
            low, high = resampling.threshold_limits(values, level, factor, case.curve.lower)
        else:
            low, high = resampling.percentile_limits(values, level, factor, min(values.min(), 0))
        if key == "min_dcf":
            high = max(high, _highest_min_dcf(evaluation, values, level, retraining))
        elif key in ("partial_auc", "average_precision"):
            bounds = evaluation.partial.bounds if key == "partial_auc" else (0, 1)
            low = _corrected_lower_limit(low, estimate, values, bounds, level, factor)
        tolerance = 0 if key == "threshold" else _ROUNDING
        if math.isclose(low, high, rel_tol=0, abs_tol=tolerance):
            all_notes = (*notes, NO_SPREAD)
            intervals[key] = Interval(estimate, low, high, level, method, all_notes, NO_SPREAD)
        else:
            intervals[key] = Interval(estimate, low, high, level, method, notes)
    return intervals


def _corrected_lower_limit(
    low: float, estimate: float, values: Floats, bounds: Limits, level: float, factor: float
) -> float:
    """Return the lower limit of a measure that rests on the few highest negatives.

    A sample that lacks them looks both good and sure, so percentiles put the limit too high.
    """
    lowest, highest = bounds
    span = highest - lowest
    sd = factor * float(values.std())
    logit_low, _ = logit_limits((estimate - lowest) / span, sd / span, level)
    optimism = max(float(values.mean()) - estimate, 0)
    return max(min(low, lowest + span * logit_low) - 2 * optimism, lowest)


def _highest_min_dcf(
    evaluation: Evaluation, values: Floats, level: float, retraining: bool
) -> float:
    """Return the upper limit of minDCF, which percentiles put too low.

    A minimum is optimistic, in the sample and again in each resample, and no resample holds the
    costly errors that the sample missed. Wilson's limits allow for those.
    """
    point = LowestCost(evaluation.rule.costs).point(evaluation.curve)
    rates = rate_intervals(evaluation.case, point, level, retraining)
    cost_per_fpr, cost_per_fnr = point.costs.per_rate(evaluation.curve.prevalence)
    margin = math.hypot(
        cost_per_fpr * (rates.fpr.high - point.fpr), cost_per_fnr * (rates.fnr.high - point.fnr)
    )
    optimism = max(point.dcf - float(values.mean()), 0)
    return min(point.dcf + 2 * optimism + margin / min(cost_per_fpr, cost_per_fnr), 1.0)


def method_name(source: Source, retraining: bool) -> str:
    """Return what the bootstrap is called on this data."""
    is_clustered = source.outline.sampling == "clustered"
    method = "cluster bootstrap" if is_clustered else "stratified bootstrap"
    return sampling.method_name(source, method, sampling.inflation(source, retraining))


def widening_factor(case: Case, level: float, retraining: bool) -> float:
    """Return how much wider limits must be than resamples show, for retraining and heavy units."""
    factor = math.sqrt(sampling.inflation(case.source, retraining))
    if sampling.is_independent(case.source):
        return factor
    return factor * widening(sampling.sample_of(case.source, case.target).freedom, level)


def check_resamples(n_resamples: object, level: float) -> None:
    """Refuse so few resamples that none is expected beyond a limit."""
    fewest = round(2 / (1 - level))
    if not isinstance(n_resamples, Integral) or int(n_resamples) < fewest:
        raise ValueError(
            f"n_resamples must be a whole number of at least {fewest:,} at this level, "
            f"not {n_resamples!r}. The usual number is 2000."
        )


def check_measure(argument: str, key: object, choices: Sequence[str]) -> None:
    """Refuse a measure that is none of `choices`, with an error that names the `argument`."""
    if key not in choices:
        raise ValueError(f"{argument} must be one of {listing(choices)}, not {key!r}.")


def resampled(
    evaluations: Sequence[Evaluation],
    statistics: Sequence[Statistic],
    n_resamples: int,
    rng: Seed,
    progress: Progress | None,
    *,
    choosing: bool = False,
) -> Floats:
    """Return an array of values by classifier, statistic and resample.

    The classifiers share each resample. Pass `choosing` if a statistic has the rule choose a
    threshold, which may then have to fall among the negatives.
    """
    source = evaluations[0].case.source
    target = evaluations[0].case.target
    pool_negatives = evaluations[0].rule.at_a_positive or not choosing
    cells = [Cells(evaluation.curve, pool_negatives) for evaluation in evaluations]
    generator = np.random.default_rng(rng)
    if len(evaluations) == 1 and sampling.is_independent(source) and not source.binned:
        # The curve holds each row's own score, so it is all that is needed.
        sampler = resampling.of_curve(cells[0], generator)
    else:
        names = [evaluation.case.classifier for evaluation in evaluations]
        scores = [sampling.row_scores(source, name, target) for name in names]
        sample = sampling.sample_of(source, target)
        sampler = resampling.of_units(list(zip(cells, scores, strict=True)), sample, generator)

    def values_of_batch(size: int) -> list[list[Floats]]:
        return [
            [statistic(resamples, evaluation) for statistic in statistics]
            for resamples, evaluation in zip(sampler.draw(size), evaluations, strict=True)
        ]

    sizes = sampler.batches(n_resamples)
    tracked = with_progress(sizes, len(sizes), "Resampling", progress)
    return np.concatenate([values_of_batch(size) for size in tracked], axis=-1)
