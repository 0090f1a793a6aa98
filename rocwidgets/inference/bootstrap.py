"""Bootstrap intervals of a curve's measures."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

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

# The measures that can be resampled, with the function that does so.
OF_RESAMPLES = {key: measure.resample for key, measure in MEASURES.items() if measure.resample}
NO_SPREAD = "The resamples show zero variance, so the interval has no width. That is not certainty."


def bootstrap(
    asked: Evaluation,
    statistics: Sequence[str],
    level: float,
    n_resamples: int,
    rng: Any,
    progress: Progress | None,
    retraining: bool = True,
) -> dict[str, Interval]:
    """Percentile intervals of several measures, from one pass of resamples."""
    statistics = [statistics] if isinstance(statistics, str) else list(statistics)
    for statistic in statistics:
        check_statistic(statistic, tuple(OF_RESAMPLES))
    check_resamples(n_resamples, level)
    case = asked.case
    source, target, curve = case.source, case.target, case.curve
    sampling.check_enough(source, target)
    estimates = {statistic: MEASURES[statistic].compute(asked) for statistic in statistics}
    [values] = resampled([asked], statistics, n_resamples, rng, progress)

    intervals, notes = {}, sampling.notes_on(source, target)
    method, wider = method_name(source, retraining), stretch(case, level, retraining)
    for statistic, column in zip(statistics, values, strict=True):
        if statistic == "threshold":
            low, high = resampling.threshold_limits(column, level, wider, curve.lower)
        else:
            low, high = resampling.percentile_limits(column, level, wider, min(column.min(), 0))
        if statistic == "min_dcf":
            high = max(high, _highest_min_dcf(asked, column, level, retraining))
        elif statistic in ("partial_auc", "average_precision"):
            bounds = asked.partial.bounds if statistic == "partial_auc" else (0, 1)
            low = _lowered(low, estimates[statistic], column, bounds, level, wider)
        rounding = 0 if statistic == "threshold" else 1e-14
        flat = (NO_SPREAD,) if math.isclose(low, high, rel_tol=0, abs_tol=rounding) else ()
        intervals[statistic] = Interval(
            estimates[statistic], low, high, level, method, notes + flat, *flat
        )
    return intervals


def _lowered(
    low: float, estimate: float, drawn: Floats, bounds: Limits, level: float, wider: float
) -> float:
    """The lower limit of a measure that rests on the few highest negatives.

    A sample that lacks them looks both good and sure, so percentiles put the limit too high.
    """
    lowest, span = bounds[0], bounds[1] - bounds[0]
    share = logit_limits((estimate - lowest) / span, wider * float(drawn.std()) / span, level)[0]
    optimism = max(float(drawn.mean()) - estimate, 0)
    return max(min(low, lowest + span * share) - 2 * optimism, lowest)


def _highest_min_dcf(asked: Evaluation, drawn: Floats, level: float, retraining: bool) -> float:
    """The upper limit of minDCF, which percentiles put too low.

    A minimum is optimistic, in the sample and again in each resample, and no resample holds the
    costly errors that the sample missed. Wilson's limits allow for those.
    """
    point = LowestCost(asked.rule.costs).point(asked.curve)
    rates = rate_intervals(asked.case, point, level, retraining)
    per_fpr, per_fnr = point.costs.per_rate(asked.curve.prevalence)
    reach = math.hypot(
        per_fpr * (rates.fpr.high - point.fpr), per_fnr * (rates.fnr.high - point.fnr)
    )
    optimism = max(point.dcf - float(drawn.mean()), 0)
    return min(point.dcf + 2 * optimism + reach / min(per_fpr, per_fnr), 1.0)


def method_name(source: Source, retraining: bool) -> str:
    """What the bootstrap is called on this data."""
    method = (
        "cluster bootstrap" if source.outline.sampling == "clustered" else "stratified bootstrap"
    )
    return sampling.method_name(source, method, sampling.inflation(source, retraining))


def stretch(case: Case, level: float, retraining: bool) -> float:
    """How much wider limits must be than the resamples show, for retraining and heavy units."""
    wider = math.sqrt(sampling.inflation(case.source, retraining))
    if sampling.is_independent(case.source):
        return wider
    return wider * widening(sampling.sample_of(case.source, case.target).freedom, level)


def check_resamples(n_resamples: Any, level: float) -> None:
    """Refuse so few resamples that none is expected beyond a limit."""
    fewest = round(2 / (1 - level))
    if not isinstance(n_resamples, Integral) or int(n_resamples) < fewest:
        raise ValueError(
            f"n_resamples must be a whole number of at least {fewest:,} at this level, "
            f"not {n_resamples!r}. The usual number is 2000."
        )


def check_statistic(statistic: Any, choices: Sequence[str]) -> None:
    """Refuse a name that is none of `choices`."""
    if statistic not in choices:
        raise ValueError(f"statistic must be one of {listing(choices)}, not {statistic!r}.")


def resampled(
    asked: Sequence[Evaluation],
    statistics: Sequence[str | Statistic],
    n_resamples: int,
    rng: Any,
    progress: Progress | None,
) -> Floats:
    """Values by classifier, statistic and resample. The classifiers share each resample."""
    source, target = asked[0].case.source, asked[0].case.target
    functions = [OF_RESAMPLES[each] if isinstance(each, str) else each for each in statistics]
    may_choose = any(each == "threshold" or callable(each) for each in statistics)
    pooled = asked[0].rule.at_a_positive or not may_choose
    cells, generator = [Cells(each.curve, pooled) for each in asked], np.random.default_rng(rng)
    if len(asked) == 1 and sampling.is_independent(source) and not source.binned:
        # The curve holds each row's own score, so it is all that is needed.
        sampler = resampling.of_curve(cells[0], generator)
    else:
        scores = [sampling.row_scores(source, each.case.classifier, target) for each in asked]
        sample = sampling.sample_of(source, target)
        sampler = resampling.of_units([*zip(cells, scores, strict=True)], sample, generator)
    batches = sampler.batches(n_resamples)
    values = [
        [
            [function(resamples, each) for function in functions]
            for resamples, each in zip(sampler.draw(batch), asked, strict=True)
        ]
        for batch in with_progress(batches, len(batches), "Resampling", progress)
    ]
    return np.concatenate(values, axis=-1)
