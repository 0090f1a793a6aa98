"""One cohort's AUC, or its rates at a threshold that it shares with other cohorts."""

import math
from dataclasses import replace

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.intervals import Interval, NoInterval, wilson_limits
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import (
    auc_interval_or_reason,
    rate_intervals,
    rate_intervals_are_instant,
)
from rocwidgets.inference.measures import MEASURES
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.scores import Scores
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.caching import cached

# The keys of the measures that cohorts can be compared on.
COHORT_MEASURES = tuple(key for key, measure in MEASURES.items() if measure.compares_cohorts)


def value_of(case: Case, measure: str, threshold: float, costs: Costs) -> float:
    """Return one of `COHORT_MEASURES`, or NaN where the cohort does not have it."""
    if measure == "auc":
        return math.nan if case.lacks else case.curve.auc
    return float(getattr(case.curve.point(threshold, costs), measure))


def interval_or_reason(case: Case, measure: str, threshold: float, costs: Costs) -> Interval | str:
    """Return the 95% interval of one of `COHORT_MEASURES`, or why it has none."""
    if measure == "auc":
        return auc_interval_or_reason(case)
    try:
        point = case.curve.point(threshold, costs)
        if measure == "flagged":
            interval = flagged_interval(case, point, sampling.LEVEL)
        else:
            interval = getattr(rate_intervals(case, point, sampling.LEVEL), measure)
    except NoInterval as reason:
        return str(reason)
    if interval is not None and not math.isnan(interval.low + interval.high):
        return interval
    return f"There are {case.lacks}." if case.lacks else "No row is flagged."


def flagged_interval(
    case: Case, point: OperatingPoint, level: float, *, once: bool = False
) -> Interval:
    """Return the interval of the share of all rows that are flagged, for a `point` of this case.

    If it is asked only `once`, nothing more is kept to make other thresholds instant.
    """
    if not case.curve.size:
        raise NoInterval(f"The truth for {case.target!r} is known in none of these rows.")
    source = case.source
    share = value_of(case, "flagged", point.threshold, point.costs)
    prior = point.costs.prior
    if prior is not None:
        # The share is a weighted sum of two independent rates, whose margins add as squares.
        rates = rate_intervals(case, point, level)
        parts = (prior, rates.tpr), (1 - prior, rates.fpr)
        down = math.hypot(*(weight * (rate.estimate - rate.low) for weight, rate in parts))
        up = math.hypot(*(weight * (rate.high - rate.estimate) for weight, rate in parts))
        return replace(rates.tpr, estimate=share, low=max(share - down, 0), high=min(share + up, 1))
    if not rate_intervals_are_instant(source):
        everyone = _as_one_class(case) if once else _kept_as_one_class(source, case)
        return rate_intervals(everyone, everyone.curve.point(point.threshold, Costs()), level).tpr
    sampling.check_folds(source, case.target)
    inflation = sampling.inflation(source, retraining=True)
    rows = (point.positives + point.negatives) / point.repeats
    method = sampling.method_name(source, "Wilson", inflation)
    return Interval(share, *wilson_limits(share, rows / inflation, level), level, method)


@cached(1)
def _kept_as_one_class(_: Source, case: Case, /) -> Case:
    return _as_one_class(case)


def _as_one_class(case: Case) -> Case:
    """Return the same rows, all as positives, so that their TPR is the share flagged."""
    rows = sampling.single_rows(case.source)
    scores, lower = rows.scores[case.classifier].towards(case.target)
    all_positive = replace(
        rows,
        labels=Categories((True, False), np.zeros(len(rows), dtype=np.int8)),
        members=None,
        timeline=None,
        scores={case.classifier: Scores(scores[:, None], (True,), lower)},
    )
    return Case(RowSource(all_positive), case.classifier, True)


def row_influences(case: Case, measure: str, threshold: float) -> Floats:
    """Return each row's influence on the measure, up to a common factor."""
    rows = case.source.rows
    scores = sampling.row_scores(case.source, case.classifier, case.target)
    is_positive = rows.is_class(case.target)
    if measure == "auc":
        influences = _auc_influences(case.curve, scores, is_positive)
    else:
        # A rate is the mean of an outcome among the rows in its denominator.
        is_flagged = case.curve.point(threshold, Costs()).predict(scores)
        denominators = {"tpr": is_positive, "fpr": ~is_positive, "precision": is_flagged}
        outcomes = is_positive if measure == "precision" else is_flagged
        residuals = outcomes - value_of(case, measure, threshold, Costs())
        influences = np.where(denominators.get(measure, True), residuals, 0.0)
    return influences if rows.merged_weights is None else influences * rows.merged_weights


def _auc_influences(curve: RankedCurve, scores: Floats, is_positive: Bools) -> Floats:
    """Return how far each row's placement in the other class is from the AUC, per class weight."""
    positive_placements = 1 - delong.share_ahead(curve.negatives, scores[is_positive])
    negative_placements = delong.share_ahead(curve.positives, scores[~is_positive])
    influences = np.empty(len(scores))
    influences[is_positive] = (positive_placements - curve.auc) / curve.positives.total
    influences[~is_positive] = (negative_placements - curve.auc) / curve.negatives.total
    return influences
