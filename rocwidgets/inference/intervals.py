"""Intervals of the AUC, of the rates at a threshold and of the curve."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from rocwidgets.core.curves.point import OperatingPoint, check_number
from rocwidgets.core.uncertainty import delong, rates
from rocwidgets.core.uncertainty.intervals import (
    Interval,
    NoInterval,
    logit_limits,
    stretched,
    wald_limits,
    wilson_limits,
)
from rocwidgets.core.uncertainty.rates import Band, Dependence, RateIntervals
from rocwidgets.core.uncertainty.units import widening
from rocwidgets.core.uncertainty.unpaired import trials_behind
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inputs.arrays.notes import inverted_note
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, frozen
from rocwidgets.support.caching import cached

METHODS = ("delong", "delong-wald", "bootstrap")
# A standard deviation below this is the rounding error of weights.
NO_DEVIATION = 1e-15
_FIXED_THRESHOLD = (
    "The threshold is taken as given: one tuned on these rows does worse on new ones."
)
_CHOSEN_THRESHOLD = (
    "These rows helped to choose the threshold, which flatters the estimate. The limits allow for "
    "that."
)
_FIXED_PRIOR = "The prior is taken as known."
SEPARATED = (
    "The classes do not overlap, so DeLong's formula has zero variance. The interval is that of "
    "no error in as many pairs as the smaller class can form."
)
_NO_OVERLAP, _ALL_ALIKE = (
    f"{cause}, so the AUC has zero variance and there is no honest interval."
    for cause in ("The classes do not overlap", "All rows rank alike")
)


def auc_interval_or_reason(case: Case) -> Interval | str:
    """The default interval of the AUC, or a sentence that says why there is none."""
    if case.lacks:
        return f"There are {case.lacks}, and so there is no AUC."
    try:
        interval = delong_interval(case, 0.95, "delong")
    except NoInterval as reason:
        return str(reason)
    if interval.high < 0.5:
        advice = inverted_note(case.source, case.classifier, case.target)
        interval = replace(interval, notes=(*interval.notes, advice))
    return interval.no_width or interval


def delong_interval(case: Case, level: float, method: str, retraining: bool = True) -> Interval:
    """The interval of the AUC by "delong" or "delong-wald", which is pROC's and adds nothing."""
    source, auc = case.source, case.curve.auc
    inflation = sampling.inflation(source, retraining and method == "delong")
    sd, least_sd, freedom, notes = _deviations(source, case)
    no_width = None if sd else _NO_OVERLAP if auc in (0, 1) else _ALL_ALIKE
    if method == "delong-wald":
        used, (low, high) = "DeLong (Wald)", wald_limits(auc, sd, level)
    elif auc in (0, 1):
        # Pairs that share no row are independent, and none of them is out of order.
        pairs = min(sampling.unit_counts(source, case.target).effective) / inflation
        used, (low, high) = "Wilson on disjoint pairs", wilson_limits(auc, pairs, level)
        no_width, notes = None, (*notes, SEPARATED)
    else:
        sd, wider = max(sd * widening(freedom, level), least_sd), math.sqrt(inflation)
        # Near 0 and 1 the logit scale alone would stretch the far limit by more than `wider`.
        as_given, widest = (logit_limits(auc, sd * times, level) for times in (1, wider))
        used, (low, high) = "DeLong (logit)", stretched(auc, as_given, wider, widest)
    used = sampling.method_name(source, used, inflation)
    if source.binned and (error := case.curve.auc_error):
        low, high, used = max(low - error, 0.0), min(high + error, 1.0), f"{used}, widened for bins"
    return Interval(
        auc, low, high, level, used, (*notes, no_width) if no_width else notes, no_width
    )


@cached(lambda source: len(source.outline.scores) * len(source.outline.classes))
def _deviations(
    source: Source, case: Case, /
) -> tuple[float, float, tuple[float, float], tuple[str, ...]]:
    """The AUC's SD, the least that its weights make credible, its freedom, and the notes."""
    target, curve, least = case.target, case.curve, 0.0
    sampling.check_enough(source, target)
    if sampling.is_independent(source):
        rows = [side.total - 1 for side in (curve.positives, curve.negatives)]
        sd, freedom = math.sqrt(delong.variance_of_curve(curve, rows)), (math.inf, math.inf)
    else:
        scores = sampling.row_scores(source, case.classifier, target)
        sample = sampling.sample_of(source, target)
        sd, freedom = delong.deviation(delong.influences(curve, scores, sample)), sample.freedom
        if source.rows.sample_weight is not None:
            # Few errors may all have fallen on light rows by luck. Half the variance that they
            # would give on any rows guards against that, and spares weights that were planned.
            least = (
                delong.variance_of_curve(curve, sampling.row_counts(source, target).effective) / 2
            )
    varies = sd > NO_DEVIATION and 0 < curve.auc < 1
    return sd * varies, math.sqrt(least) * varies, freedom, sampling.notes_on(source, target)


def rate_intervals_are_instant(source: Source) -> bool:
    """Whether `rate_intervals` never reads the rows: with weights or clusters it sorts them."""
    return source.outline.sampling in ("plain", "repeated")


def rate_intervals(
    case: Case,
    point: OperatingPoint,
    level: float,
    retraining: bool = True,
    *,
    chosen_here: bool = False,
) -> RateIntervals:
    """Return Wilson intervals of the rates that the threshold of `point` has on the case's rows.

    With `chosen_here`, they allow for the say that these rows had in the threshold.
    """
    source, point = case.source, case.recount(point)
    sampling.check_folds(source, case.target)
    # One fold has one model, which none of its rows trained.
    inflation = sampling.inflation(source, retraining and point.origin.fold is None)
    notes = (_CHOSEN_THRESHOLD if chosen_here else _FIXED_THRESHOLD,)
    method = _rate_method(source, "Wilson", inflation, chosen_here)
    ratio = _rate_method(source, "ratio of Wilson limits", inflation, chosen_here)
    instant = rate_intervals_are_instant(source)
    sizes = [point.positives / point.repeats, point.negatives / point.repeats]
    if not instant:
        if point.origin.fold is not None:
            raise NoInterval(
                "With weights or clusters, intervals need a point of the merged curve."
            )
        sizes = [
            size and float(dependence_of(source, case, side).effective_rows(point.threshold, level))
            for side, size in enumerate(sizes)
        ]

    def wilson(rate: float, size: float) -> Interval:
        low, high = wilson_limits(rate, size / inflation, level) if size else (math.nan, math.nan)
        return Interval(rate, low, high, level, method, notes)

    def predictive(
        right: float, wrong: float, value: float, of_rates: tuple[Interval, Interval], prior: float
    ) -> Interval | None:
        if not right and not wrong:
            return None
        if instant and point.costs.prior is None:
            return wilson(right / (right + wrong), right + wrong)
        if case.lacks:
            return None
        limits = rates.precision_limits(*of_rates, prior)
        found = Interval(value, *limits, level, ratio, notes)
        if point.costs.prior is None:
            return _at_sampled_prevalence(case, found)
        return replace(found, notes=(*notes, _FIXED_PRIOR))

    tpr, fpr = wilson(point.tpr, sizes[0]), wilson(point.fpr, sizes[1])
    fnr, specificity = wilson(point.fnr, sizes[0]), wilson(point.specificity, sizes[1])
    precision = predictive(point.tp, point.fp, point.precision, (tpr, fpr), point.prior)
    npv = predictive(point.tn, point.fn, point.npv, (specificity, fnr), 1 - point.prior)
    if chosen_here:
        tpr, specificity = (rates.allowing_for_choice(rate) for rate in (tpr, specificity))
        fpr, fnr = (rates.allowing_for_choice(rate, of_errors=True) for rate in (fpr, fnr))
        precision, npv = (rate and rates.allowing_for_choice(rate) for rate in (precision, npv))
    parts = (tpr, fpr), (fnr, specificity), (rates.odds(tpr, fnr), rates.odds(fpr, specificity))
    ratios = [rates.ratio(top, bottom, ratio) for top, bottom in parts]
    return RateIntervals(tpr, fpr, fnr, specificity, precision, npv, *ratios)


def _rate_method(source: Source, method: str, inflation: float, chosen_here: bool) -> str:
    """Return `method`, with all that it allowed for."""
    name = sampling.method_name(source, method, inflation)
    if not chosen_here:
        return name
    joint = " and" if inflation > 1 else ", allowing for"
    return f"{name}{joint} the choice of threshold"


def _at_sampled_prevalence(case: Case, found: Interval) -> Interval:
    """A predictive value's interval at a known prevalence, widened as the rows only estimate it."""
    share = found.estimate
    of_log_odds = sum(
        1 / units for units in sampling.unit_counts(case.source, case.target).effective
    )
    trials = 1 / (1 / trials_behind(found) + share * (1 - share) * of_log_odds)
    low, high = wilson_limits(share, trials, found.level)
    return replace(found, low=low, high=high)


@cached(4)
def dependence_of(source: Source, case: Case, side: int, /) -> Dependence:
    """For the positives (side 0) or the negatives (side 1)."""
    name, target, curve = case.classifier, case.target, case.curve
    members = sampling.sample_of(source, target).classes[side]
    scores = sampling.row_scores(source, name, target)[members.rows]
    rows = sampling.row_counts(source, target).effective[side]
    return Dependence((curve.positives, curve.negatives)[side], scores, members, rows)


def band(
    case: Case, fpr: Floats | None, level: float, progress: Progress | None, retraining: bool = True
) -> Band:
    """Pointwise limits of the merged curve's TPR at each of `fpr`."""
    source, name, target, curve = case.source, case.classifier, case.target, case.curve
    at = rates.BAND_FPR if fpr is None else frozen(fpr)
    sampling.check_enough(source, target)
    sizes: list[Any] = []
    for side in with_progress((0, 1), 2, "Confidence band", progress):
        if rate_intervals_are_instant(source):
            sizes.append(sampling.row_counts(source, target).actual[side])
        else:
            dependence = dependence_of(source, case, side)
            sizes.append(dependence.effective_rows(rates.thresholds_at(curve, at), level))
    extremes = source.extreme_curves(name, target) if curve.coarse else [curve]
    inflation = sampling.inflation(source, retraining)
    positives, negatives = (size / inflation for size in sizes)
    limits = [rates.band_limits(each, at, positives, negatives, level) for each in extremes]
    low, high = limits[0][0], limits[-1][1]
    method = sampling.method_name(source, "pointwise, Wilson and order statistics", inflation)
    return Band(at, frozen(curve.tpr_at(at)), low, high, level, method)


def reliable_rates(source: Source, target: Hashable, errors: float = 30) -> tuple[float, float]:
    """The FPR and the FNR below which a curve rests on fewer than `errors` real rows."""
    errors = check_number("errors", errors, 0, math.inf)
    positives, negatives = sampling.real_rows(source, target)
    return min(errors / negatives, 1.0), min(errors / positives, 1.0)
