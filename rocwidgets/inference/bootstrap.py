"""Bootstrap intervals of a curve's measures."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import TypeAlias

import numpy as np

from rocwidgets.core.rules.registry import HighestProfit, LowestCost
from rocwidgets.core.uncertainty import resampling
from rocwidgets.core.uncertainty.intervals import Interval, Limits, logit_limits
from rocwidgets.core.uncertainty.resampled import Cells
from rocwidgets.core.uncertainty.units import widening
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import rate_intervals
from rocwidgets.inference.measures import MEASURES, Evaluation, Statistic
from rocwidgets.inference.profits import profit_notes, profit_spread
from rocwidgets.inference.separation import ks_interval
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
    """Return percentile intervals of several measures by key.

    They share one pass of resamples. Those that read the rows' values share another.
    """
    keys = [statistics] if isinstance(statistics, str) else list(statistics)
    for key in keys:
        check_measure("statistic", key, tuple(OF_RESAMPLES))
    check_resamples(n_resamples, level)
    sampling.check_enough(evaluation.case.source, evaluation.case.target)
    reading_values = ("profit", "threshold") if evaluation.rule.needs_values else ("profit",)
    intervals: dict[str, Interval] = {}
    for with_values in (True, False):
        if of_pass := [key for key in keys if (key in reading_values) == with_values]:
            intervals |= _one_pass(
                evaluation, of_pass, level, n_resamples, rng, progress, retraining, with_values
            )
    return {key: intervals[key] for key in keys}


def _one_pass(
    evaluation: Evaluation,
    keys: Sequence[str],
    level: float,
    n_resamples: int,
    rng: Seed,
    progress: Progress | None,
    retraining: bool,
    with_values: bool,
) -> dict[str, Interval]:
    """Return the intervals of these measures, from the same resamples."""
    case = evaluation.case
    estimates = {key: MEASURES[key].compute(evaluation) for key in keys}
    functions = [OF_RESAMPLES[key] for key in keys]
    choosing = "threshold" in keys or "profit" in keys
    [values_by_key] = resampled(
        [evaluation],
        functions,
        n_resamples,
        rng,
        progress,
        choosing=choosing,
        with_values=with_values,
    )

    method = method_name(case.source, retraining, with_values=with_values)
    factor = widening_factor(case, level, retraining)
    intervals = {}
    for key, values in zip(keys, values_by_key, strict=True):
        estimate = estimates[key]
        notes = sampling.notes_on(case.source, case.target)
        if key == "threshold":
            low, high = resampling.threshold_limits(values, level, factor, case.curve.lower)
        elif key == "profit":
            low, high = _profit_limits(evaluation, values, level, factor)
            at_rule = f"The profit is at the threshold of the rule {evaluation.rule.key!r}."
            notes = (*notes, at_rule, *profit_notes(case, evaluation.point))
        else:
            low, high = resampling.percentile_limits(values, level, factor, min(values.min(), 0))
        if key == "min_dcf":
            high = max(high, _highest_min_dcf(evaluation, values, level, retraining))
        elif key == "ks":
            # A maximum is optimistic, in the sample and again in each resample.
            low = min(low, ks_interval(case, level, retraining).low)
        elif key in ("partial_auc", "average_precision"):
            bounds = evaluation.partial.bounds if key == "partial_auc" else (0, 1)
            low = _corrected_lower_limit(low, estimate, values, bounds, level, factor)
        tolerance = 0 if key == "threshold" else _ROUNDING
        if math.isclose(low, high, rel_tol=0, abs_tol=tolerance):
            all_notes = (*notes, NO_SPREAD)
            intervals[key] = Interval(estimate, low, high, level, method, all_notes, NO_SPREAD)
        else:
            intervals[key] = Interval(
                estimate, low, high, level, method, notes, is_money=key == "profit"
            )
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


def _profit_limits(evaluation: Evaluation, profits: Floats, level: float, factor: float) -> Limits:
    """Return the limits of a profit, which percentiles would put too close.

    No resample holds the large amounts that the sample missed.
    """
    point = evaluation.point
    assert point.profit is not None
    spread = profit_spread(evaluation.case, point, inflation=1)
    spread = spread._replace(sd=factor * float(profits.std()))
    return spread.limits(point.profit, level, chosen_here=True)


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


def method_name(source: Source, retraining: bool, *, with_values: bool = False) -> str:
    """Return what the bootstrap is called on this data."""
    method = "bootstrap" if with_values else "stratified bootstrap"
    if source.outline.sampling == "clustered":
        method = "cluster bootstrap"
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
    with_values: bool = False,
) -> Floats:
    """Return an array of values by classifier, statistic and resample.

    The classifiers share each resample. Pass `choosing` if a statistic has the rule choose a
    threshold, which may then have to fall among the negatives. Pass `with_values` if a statistic
    or that rule reads the rows' values.
    """
    source = evaluations[0].case.source
    target = evaluations[0].case.target
    pool_negatives = evaluations[0].rule.at_a_positive or not choosing
    cells = [Cells(evaluation.curve, pool_negatives) for evaluation in evaluations]
    generator = np.random.default_rng(rng)
    values = _values_times_cases(evaluations[0].case) if with_values else None
    is_plain = sampling.is_independent(source) and not source.binned
    if len(evaluations) == 1 and is_plain and values is None:
        # The curve holds each row's own score, so it is all that is needed.
        sampler = resampling.of_curve(cells[0], generator)
    else:
        names = [evaluation.case.classifier for evaluation in evaluations]
        scores = [sampling.row_scores(source, name, target) for name in names]
        sample = sampling.sample_of(source, target)
        classifiers = list(zip(cells, scores, strict=True))
        sampler = resampling.of_units(classifiers, sample, generator, values)

    def values_of_batch(size: int) -> list[list[Floats]]:
        return [
            [statistic(resamples, evaluation) for statistic in statistics]
            for resamples, evaluation in zip(sampler.draw(size), evaluations, strict=True)
        ]

    sizes = sampler.batches(n_resamples)
    tracked = with_progress(sizes, len(sizes), "Resampling", progress)
    return np.concatenate([values_of_batch(size) for size in tracked], axis=-1)


def _values_times_cases(case: Case) -> Floats:
    """Return the numbers whose mean is the profit of as many cases as there are."""
    HighestProfit().check_usable(case.curve)
    values = case.source.rows.value
    assert values is not None
    return values * sum(sampling.real_rows(case.source, case.target))
