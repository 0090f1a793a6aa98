"""What one cohort shows at a threshold that it shares with others."""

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
from rocwidgets.sources.rows import Scores
from rocwidgets.sources.source import RowSource, Source
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.caching import cached

# The keys of the measures that cohorts can be compared on.
COHORT_MEASURES = tuple(key for key, measure in MEASURES.items() if measure.compares_cohorts)


def value_of(case: Case, measure: str, threshold: float, costs: Costs) -> float:
    """One of `COHORT_MEASURES`; NaN where the cohort does not have it."""
    if measure == "auc":
        return math.nan if case.lacks else case.curve.auc
    return float(getattr(case.curve.point(threshold, costs), measure))


def estimate(
    case: Case,
    measure: str,
    threshold: float,
    costs: Costs,
    level: float = 0.95,
) -> Interval | str:
    """One of `COHORT_MEASURES` with its interval (95% for the AUC), or why it has none."""
    if measure == "auc":
        return auc_interval_or_reason(case)
    try:
        point = case.curve.point(threshold, costs)
        if measure == "flagged":
            found = flagged_interval(case, point, level)
        else:
            found = getattr(rate_intervals(case, point, level), measure)
    except NoInterval as reason:
        return str(reason)
    if found is not None and not math.isnan(found.low + found.high):
        return found
    return f"There are {case.lacks}." if case.lacks else "No row is flagged."


def flagged_interval(
    case: Case, point: OperatingPoint, level: float, *, once: bool = False
) -> Interval:
    """Return the interval of the share of all rows that are flagged, for a `point` of this case.

    If it is asked only `once`, nothing more is kept to make other thresholds instant.
    """
    if not case.curve.size:
        raise NoInterval(f"The truth for {case.target!r} is known in none of these rows.")
    source, share = case.source, value_of(case, "flagged", point.threshold, point.costs)
    if (prior := point.costs.prior) is not None:
        found = rate_intervals(case, point, level)
        parts = (prior, found.tpr), (1 - prior, found.fpr)
        down = math.hypot(*(weight * (rate.estimate - rate.low) for weight, rate in parts))
        up = math.hypot(*(weight * (rate.high - rate.estimate) for weight, rate in parts))
        return replace(found.tpr, estimate=share, low=max(share - down, 0), high=min(share + up, 1))
    if not rate_intervals_are_instant(source):
        everyone = _as_one_class(case) if once else _kept_as_one_class(source, case)
        return rate_intervals(everyone, everyone.curve.point(point.threshold, Costs()), level).tpr
    sampling.check_folds(source, case.target)
    inflation = sampling.inflation(source, True)
    rows = (point.positives + point.negatives) / point.repeats
    method = sampling.method_name(source, "Wilson", inflation)
    return Interval(share, *wilson_limits(share, rows / inflation, level), level, method)


@cached(1)
def _kept_as_one_class(_: Source, case: Case, /) -> Case:
    return _as_one_class(case)


def _as_one_class(case: Case) -> Case:
    """The same rows, all as positives: their TPR is the share flagged."""
    rows = sampling.single_rows(case.source)
    scores, lower = rows.scores[case.classifier].towards(case.target)
    alike = replace(
        rows,
        labels=Categories((True, False), np.zeros(len(rows), dtype=np.int8)),
        members=None,
        scores={case.classifier: Scores(scores[:, None], (True,), lower)},
    )
    return Case(RowSource(alike), case.classifier, True)


def row_influences(case: Case, measure: str, threshold: float) -> Floats:
    """How far each row pulls the measure from its value, up to a common factor."""
    rows, curve = case.source.rows, case.curve
    scores = sampling.row_scores(case.source, case.classifier, case.target)
    positive = rows.is_class(case.target)
    if measure == "auc":
        pulls = _placement_gaps(curve, scores, positive)
    else:
        flagged = curve.point(threshold, Costs()).predict(scores)
        among = {"tpr": positive, "fpr": ~positive, "precision": flagged}.get(measure, True)
        outcome = positive if measure == "precision" else flagged
        pulls = among * (outcome - value_of(case, measure, threshold, Costs()))
    return pulls if rows.merged_weights is None else pulls * rows.merged_weights


def _placement_gaps(curve: RankedCurve, scores: Floats, positive: Bools) -> Floats:
    gaps = np.empty(len(scores))
    behind = 1 - delong.share_ahead(curve.negatives, scores[positive])
    ahead = delong.share_ahead(curve.positives, scores[~positive])
    gaps[positive] = (behind - curve.auc) / curve.positives.total
    gaps[~positive] = (ahead - curve.auc) / curve.negatives.total
    return gaps
