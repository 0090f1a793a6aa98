"""Intervals of the Gini coefficient and the KS distance, which follow from other intervals."""

import math
from dataclasses import replace

from scipy.special import kolmogi

from rocwidgets.core.uncertainty.intervals import Interval, NoInterval
from rocwidgets.inference import intervals, sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.sampling import LEVEL


def gini_interval(case: Case) -> Interval:
    """Return the interval of the AUC, on the scale of the Gini coefficient."""
    of_auc = intervals.auc_interval_or_reason(case)
    if isinstance(of_auc, str):
        raise NoInterval(of_auc)
    return replace(
        of_auc, estimate=case.curve.gini, low=2 * of_auc.low - 1, high=2 * of_auc.high - 1
    )


def ks_interval(case: Case, level: float = LEVEL, retraining: bool = True) -> Interval:
    """Return the interval of the KS distance, from those of the two rates at its threshold.

    The largest gap is partly luck, so the rates are taken as those of a chosen threshold.
    """
    sampling.check_enough(case.source, case.target)
    point = case.curve.ks_point
    rates = intervals.rate_intervals(case, point, level, retraining, chosen_here=True)
    # The margins of two independent rates add as squares (Newcombe).
    below = math.hypot(point.tpr - rates.tpr.low, rates.fpr.high - point.fpr)
    above = math.hypot(rates.tpr.high - point.tpr, point.fpr - rates.fpr.low)
    if point.youden < 0:
        # The FPR leads, and so it is the side towards 0 that needs the wider margin.
        below = above = max(below, above)
    ks = case.curve.ks
    # Even identical classes have a gap, so the limit is 0 unless the KS test finds a difference.
    sizes = sampling.row_counts(case.source, case.target).effective
    variance = sampling.inflation(case.source, retraining) * sum(1 / size for size in sizes)
    is_significant = ks > kolmogi(1 - level) * math.sqrt(variance)
    low = max(ks - below, 0.0) if is_significant else 0.0
    notes = sampling.notes_on(case.source, case.target)
    return Interval(ks, low, min(ks + above, 1.0), level, rates.tpr.method, notes)
