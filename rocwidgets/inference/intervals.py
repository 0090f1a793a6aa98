"""Intervals of the AUC, of the rates at a threshold and of the curve."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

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
from rocwidgets.inference.classes.class_curves import area_of, sorted_curve, staircase_of
from rocwidgets.inference.sampling import LEVEL, NEGATIVES, POSITIVES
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


class AucSpread(NamedTuple):
    """How far chance moves an AUC.

    Attributes
    ----------
    sd
        DeLong's standard deviation.
    sd_floor
        The smallest standard deviation that is credible with these weights.
    degrees_of_freedom
        Those of the variance, and what they would be if all units weighed the same.
    notes
        What a reader should know of an interval that rests on it.
    """

    sd: float
    sd_floor: float
    degrees_of_freedom: tuple[float, float]
    notes: tuple[str, ...]


def auc_interval_or_reason(case: Case) -> Interval | str:
    """Return the default interval of the AUC, or a sentence that says why there is none."""
    if case.lacks:
        return f"There are {case.lacks}, and so there is no AUC."
    try:
        interval = delong_interval(case, LEVEL, "delong")
    except NoInterval as reason:
        return str(reason)
    if interval.high < 0.5:
        advice = inverted_note(case.source, case.classifier, case.target)
        interval = replace(interval, notes=(*interval.notes, advice))
    return interval.no_width or interval


def delong_interval(case: Case, level: float, method: str, retraining: bool = True) -> Interval:
    """Return the interval of the AUC by "delong", or by "delong-wald", which is pROC's."""
    source = case.source
    spread = auc_spread(source, case)
    curve = area_of(case)
    auc = curve.auc
    inflation = sampling.inflation(source, retraining and method == "delong")
    notes = spread.notes
    is_separated = auc in (0, 1)
    why_no_width = None
    if not spread.sd:
        cause = "The classes do not overlap" if is_separated else "All rows rank alike"
        why_no_width = f"{cause}, so the AUC has zero variance and there is no honest interval."

    if method == "delong-wald":
        name = "DeLong (Wald)"
        low, high = wald_limits(auc, spread.sd, level)
    elif is_separated:
        name = "Wilson on disjoint pairs"
        # Pairs that share no row are independent, and none of them is out of order.
        pairs = min(sampling.unit_counts(source, case.target).effective) / inflation
        low, high = wilson_limits(auc, pairs, level)
        why_no_width = None
        notes = (*notes, SEPARATED)
    else:
        name = "DeLong (logit)"
        sd = max(spread.sd * widening(spread.degrees_of_freedom, level), spread.sd_floor)
        factor = math.sqrt(inflation)
        # Near 0 and 1 the logit scale alone would stretch the far limit by more than `factor`.
        widest = logit_limits(auc, sd * factor, level)
        low, high = stretched(auc, logit_limits(auc, sd, level), factor, widest)

    name = sampling.method_name(source, name, inflation)
    if source.binned and curve.auc_error:
        low = max(low - curve.auc_error, 0.0)
        high = min(high + curve.auc_error, 1.0)
        name += ", widened for bins"
    if why_no_width:
        notes = (*notes, why_no_width)
    return Interval(auc, low, high, level, name, notes, why_no_width)


@cached(lambda source: len(source.outline.scores) * len(source.outline.classes))
def auc_spread(source: Source, case: Case, /) -> AucSpread:
    """Return the spread of the AUC of `case`, which is cached on its `source`."""
    target = case.target
    sampling.check_enough(source, target)
    sd_floor = 0.0
    if sampling.is_independent(source):
        curve = staircase_of(case)
        rows_less_one = [rows - 1 for rows in sampling.row_counts(source, target).actual]
        sd = math.sqrt(delong.variance_of_curve(curve, rows_less_one))
        degrees_of_freedom = (math.inf, math.inf)
    else:
        ranked = sorted_curve(case)
        curve = staircase_of(case, ranked)
        sample = sampling.sample_of(source, target)
        if source.rows.are_units and source.rows.sample_weight is not None:
            sd = delong.deviation_of_weighted_rows(ranked)
        else:
            scores = sampling.row_scores(source, case.classifier, target)
            sd = delong.deviation(delong.influences(ranked, scores, sample))
        degrees_of_freedom = sample.freedom
        if source.rows.sample_weight is not None:
            # Few errors may all have fallen on light rows by luck. Half the variance that they
            # would give on any rows guards against that, and spares weights that were planned.
            effective_rows = sampling.row_counts(source, target).effective
            sd_floor = math.sqrt(delong.variance_of_curve(curve, effective_rows) / 2)
    notes = sampling.notes_on(source, target)
    if sd > NO_DEVIATION and 0 < curve.auc < 1:
        return AucSpread(sd, sd_floor, degrees_of_freedom, notes)
    return AucSpread(0.0, 0.0, degrees_of_freedom, notes)


def rate_intervals_are_instant(source: Source) -> bool:
    """Tell whether `rate_intervals` never reads the rows. With weights or clusters it sorts."""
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

    With `chosen_here`, they allow for these rows having helped to choose the threshold.
    """
    point = case.recount(point)
    sampling.check_folds(case.source, case.target)
    # One fold has one model, which none of its rows trained.
    inflation = sampling.inflation(case.source, retraining and point.origin.fold is None)
    wilson = _WilsonIntervals(case, point, level, inflation, chosen_here)
    positives, negatives = _effective_class_sizes(case, point, level)

    tpr = wilson.of_rate(point.tpr, positives)
    fnr = wilson.of_rate(point.fnr, positives)
    fpr = wilson.of_rate(point.fpr, negatives)
    specificity = wilson.of_rate(point.specificity, negatives)
    precision = wilson.of_predictive_value(
        point.precision, (point.tp, point.fp), (tpr, fpr), flagged=True
    )
    npv = wilson.of_predictive_value(
        point.npv, (point.tn, point.fn), (specificity, fnr), flagged=False
    )
    if chosen_here:
        tpr = rates.allowing_for_choice(tpr)
        specificity = rates.allowing_for_choice(specificity)
        fpr = rates.allowing_for_choice(fpr, of_errors=True)
        fnr = rates.allowing_for_choice(fnr, of_errors=True)
        if precision is not None:
            precision = rates.allowing_for_choice(precision)
        if npv is not None:
            npv = rates.allowing_for_choice(npv)
    method = wilson.ratio_method
    lr_positive = rates.ratio(tpr, fpr, method)
    lr_negative = rates.ratio(fnr, specificity, method)
    odds_ratio = rates.ratio(rates.odds(tpr, fnr), rates.odds(fpr, specificity), method)
    return RateIntervals(
        tpr, fpr, fnr, specificity, precision, npv, lr_positive, lr_negative, odds_ratio
    )


def _effective_class_sizes(case: Case, point: OperatingPoint, level: float) -> list[float]:
    """Return as how many independent rows each class counts at the point's threshold."""
    if rate_intervals_are_instant(case.source):
        return [point.positives / point.repeats, point.negatives / point.repeats]
    if point.origin.fold is not None:
        raise NoInterval("With weights or clusters, intervals need a point of the merged curve.")
    sizes = [0.0, 0.0]
    for side, weight in enumerate([point.positives, point.negatives]):
        if weight:
            dependence = dependence_of(case.source, case, side)
            sizes[side] = float(dependence.effective_rows(point.threshold, level))
    return sizes


@dataclass(frozen=True)
class _WilsonIntervals:
    """What the intervals of one point's rates have in common."""

    case: Case
    point: OperatingPoint
    level: float
    inflation: float
    chosen_here: bool

    @property
    def ratio_method(self) -> str:
        """The name of the method for what is computed from two rates."""
        return self._method_name("ratio of Wilson limits")

    @property
    def _notes(self) -> tuple[str, ...]:
        return (_CHOSEN_THRESHOLD if self.chosen_here else _FIXED_THRESHOLD,)

    def _method_name(self, method: str) -> str:
        name = sampling.method_name(self.case.source, method, self.inflation)
        if not self.chosen_here:
            return name
        conjunction = " and" if self.inflation > 1 else ", allowing for"
        return f"{name}{conjunction} the choice of threshold"

    def of_rate(self, rate: float, rows: float) -> Interval:
        """Return the interval of a rate among so many independent rows."""
        low = high = math.nan
        if rows:
            low, high = wilson_limits(rate, rows / self.inflation, self.level)
        return Interval(rate, low, high, self.level, self._method_name("Wilson"), self._notes)

    def of_predictive_value(
        self,
        value: float,
        counts: tuple[float, float],
        class_rates: tuple[Interval, Interval],
        *,
        flagged: bool,
    ) -> Interval | None:
        """Return the interval of the precision or the NPV, or None where there is none.

        `counts` and `class_rates` are of the rows that were decided rightly, and then wrongly.
        Those rows are `flagged` for the precision, and are not for the NPV.
        """
        right, wrong = counts
        if not right and not wrong:
            return None
        prior_is_set = self.point.costs.prior is not None
        if rate_intervals_are_instant(self.case.source) and not prior_is_set:
            return self.of_rate(right / (right + wrong), right + wrong)
        if self.case.lacks:
            return None
        # The share of the class for which this decision is right.
        prior = self.point.prior if flagged else 1 - self.point.prior
        low, high = rates.precision_limits(*class_rates, prior)
        interval = Interval(value, low, high, self.level, self.ratio_method, self._notes)
        if prior_is_set:
            return replace(interval, notes=(*self._notes, _FIXED_PRIOR))
        most_trials = _trials_among_decided(self.case, self.point, flagged) / self.inflation
        return _at_sampled_prevalence(self.case, interval, most_trials)


@cached(2)
def _has_weighted_units_of_one_class(source: Source, target: Hashable, /) -> bool:
    """Tell whether there are sampling weights, and no unit has rows of both classes."""
    if source.rows.sample_weight is None:
        return False
    return sampling.sample_of(source, target).shared is None


def _trials_among_decided(case: Case, point: OperatingPoint, flagged: bool) -> float:
    """Return for how many rows the weighted share of positives counts, on one side of `point`.

    Weights that depend on the score tie the prevalence to the rates, which only this allows for.
    It is infinite where it tells nothing.
    """
    source = case.source
    share = point.precision if flagged else 1 - point.npv
    if not (0 < share < 1 and _has_weighted_units_of_one_class(source, case.target)):
        return math.inf
    class_rates = (point.tpr, point.fpr) if flagged else (point.fnr, point.specificity)
    log_odds_variance = sum(
        dependence_of(source, case, side).squared_shares(point.threshold, flagged=flagged) / rate**2
        for side, rate in enumerate(class_rates)
    )
    return 1 / (share * (1 - share) * log_odds_variance) if log_odds_variance else math.inf


def _at_sampled_prevalence(case: Case, interval: Interval, most_trials: float) -> Interval:
    """Widen a predictive value's interval, since the rows only estimate the prevalence."""
    value = interval.estimate
    class_sizes = sampling.unit_counts(case.source, case.target).effective
    log_odds_variance = sum(1 / size for size in class_sizes)
    trials = 1 / (1 / trials_behind(interval) + value * (1 - value) * log_odds_variance)
    low, high = wilson_limits(value, min(trials, most_trials), interval.level)
    return replace(interval, low=low, high=high)


@cached(4)
def dependence_of(source: Source, case: Case, side: int, /) -> Dependence:
    """Return how weights and clusters bear on the rates of the `POSITIVES` or `NEGATIVES`."""
    members = sampling.sample_of(source, case.target).classes[side]
    scores = sampling.row_scores(source, case.classifier, case.target)[members.rows]
    effective_rows = sampling.row_counts(source, case.target).effective[side]
    return Dependence(case.rankings[side], scores, members, effective_rows)


def band(
    case: Case, fpr: Floats | None, level: float, progress: Progress | None, retraining: bool = True
) -> Band:
    """Return pointwise limits of the merged curve's TPR at each of `fpr`, or on the usual grid."""
    source = case.source
    curve = case.curve
    grid = rates.BAND_FPR if fpr is None else frozen(fpr)
    sampling.check_enough(source, case.target)
    inflation = sampling.inflation(source, retraining)
    # Each class's size is one number, or one for each FPR.
    sizes: list[Any] = []
    for side in with_progress((POSITIVES, NEGATIVES), 2, "Confidence band", progress):
        if rate_intervals_are_instant(source):
            sizes.append(sampling.row_counts(source, case.target).actual[side] / inflation)
        else:
            dependence = dependence_of(source, case, side)
            rows = dependence.effective_rows(rates.thresholds_at(curve, grid), level)
            sizes.append(rows / inflation)
    positives, negatives = sizes
    # Bins hide the true curve, which lies between the worst and the best order within them.
    extremes = source.extreme_curves(case.classifier, case.target) if curve.coarse else [curve]
    limits = [rates.band_limits(extreme, grid, positives, negatives, level) for extreme in extremes]
    low, _ = limits[0]
    _, high = limits[-1]
    method = sampling.method_name(source, "pointwise, Wilson and order statistics", inflation)
    return Band(grid, frozen(curve.tpr_at(grid)), low, high, level, method)


def reliable_rates(source: Source, target: Hashable, errors: float = 30) -> tuple[float, float]:
    """Return the FPR and the FNR below which a curve rests on fewer than `errors` real rows."""
    errors = check_number("errors", errors, 0, math.inf)
    positives, negatives = sampling.real_rows(source, target)
    return errors / max(negatives, errors), errors / max(positives, errors)
