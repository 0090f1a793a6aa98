"""How far chance moves the calibration curve and line, given how the rows were sampled."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, stdtrit

from rocwidgets.core.calibration.band import ChanceBand, RiskGroups, cells_of, chance_band
from rocwidgets.core.calibration.logistic import Fit
from rocwidgets.core.calibration.reliability import as_risks, isotonic_line, log_odds
from rocwidgets.core.uncertainty.intervals import Interval, NoInterval, normal_quantile
from rocwidgets.core.uncertainty.units import Members, Sample
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached

# A class's weights are smoothed by a Gaussian, whose SD fits so often into all risk groups.
_SMOOTHING_STEPS = 20
# Where a class has no rows, its overall weight takes over. Elsewhere it has this small a part.
_OVERALL_PART = 1e-3


class _ScoredRows(NamedTuple):
    """A case's independent units, and each row's score and outcome of 0 or 1."""

    sample: Sample
    scores: Floats
    outcomes: Floats


def _scored_rows(case: Case) -> _ScoredRows:
    sample = sampling.sample_of(case.source, case.target)
    scores = sampling.row_scores(case.source, case.classifier, case.target)
    outcomes = np.zeros(len(scores))
    outcomes[sample.positives.rows] = 1
    return _ScoredRows(sample, scores, outcomes)


def _independent_rows(case: Case) -> int | None:
    """Return the number of rows if they are independent and weigh the same, and else None."""
    source = case.source
    if not sampling.is_independent(source):
        rows = sampling.single_rows(source)
        if rows.clusters is not None or rows.times_scored is not None:
            return None
        if rows.sample_weight is not None and np.ptp(rows.sample_weight):
            return None
    return sum(sampling.real_rows(source, case.target))


def _total_weight(sample: Sample) -> float:
    return sample.positives.total + sample.negatives.total


def _by_unit(sample: Sample, values: Floats) -> Floats:
    """Return each unit's weighted sum of the rows' `values`, over the weight of all rows."""
    of_classes = [members.by_unit(values[members.rows]) for members in sample.classes]
    return sampling.join_classes(sample, *of_classes) / _total_weight(sample)


def fit_interval(case: Case, fit: Fit, level: float, retraining: bool, of_slope: bool) -> Interval:
    """Return the interval of the slope of a free line, or of the intercept of one of slope 1."""
    source = case.source
    sampling.check_enough(source, case.target)
    rows = _independent_rows(case)
    if rows is not None:
        method = "Wald"
        variance = fit.variance / rows
        quantile = normal_quantile(level)
    else:
        method = "jackknife"
        variance, degrees_of_freedom = _jackknife(case, fit, of_slope)
        quantile = float(stdtrit(degrees_of_freedom, (1 + level) / 2))
    inflation = sampling.inflation(source, retraining)
    estimate = fit.slope if of_slope else fit.intercept
    margin = quantile * math.sqrt(variance * inflation)
    name = sampling.method_name(source, method, inflation)
    notes = sampling.notes_on(source, case.target)
    return Interval(estimate, estimate - margin, estimate + margin, level, name, notes)


def _jackknife(case: Case, fit: Fit, of_slope: bool) -> tuple[float, float]:
    """Return the variance from leaving out each unit, and its degrees of freedom.

    One Newton step stands for each refit: the unit's gradient over the others' information.
    """
    sample, scores, outcomes = _scored_rows(case)
    copies = sampling.unit_copies(sample)
    logits = log_odds(case.curve.lower, scores)
    probabilities = expit(fit.intercept + fit.slope * logits)
    residuals = outcomes - probabilities
    row_variances = probabilities * (1 - probabilities)

    def total(of_units: Floats) -> float:
        return float((of_units * copies).sum())

    def of_others(of_units: Floats) -> Floats:
        return total(of_units) - of_units

    gradient = _by_unit(sample, residuals)
    leverage = _by_unit(sample, row_variances)
    information = of_others(leverage)
    with np.errstate(divide="ignore", invalid="ignore"):
        if of_slope:
            # The intercept is refitted too, which centres the logits on the other units' mean.
            mean = np.divide(total(_by_unit(sample, row_variances * logits)), total(leverage))
            centred = logits - mean
            others_mean = of_others(_by_unit(sample, row_variances * centred)) / information
            gradient = _by_unit(sample, residuals * centred) - others_mean * gradient
            leverage = _by_unit(sample, row_variances * centred * centred)
            information = of_others(leverage) - others_mean**2 * information
        variance = total((gradient / information) ** 2)
    if not math.isfinite(variance):
        raise NoInterval("One row or cluster decides the fit alone, so it has no interval.")
    # Satterthwaite's: a few units that hold most of the information make the variance unsure.
    units = 1 / total((leverage / total(leverage)) ** 2)
    parameters = 2 if of_slope else 1
    return variance * max(1 - 1 / units, 0.5), max(units - parameters, 1)


def band_of(case: Case, level: float) -> ChanceBand:
    """Return where the calibration curve would lie if the probabilities were right."""
    return _band(case.source, case, level)


@cached(8)
def _band(_: Source, case: Case, level: float, /) -> ChanceBand:
    groups = cells_of(case.curve)
    return chance_band(groups, _row_weights(case, groups), level)


def _row_weights(case: Case, groups: RiskGroups) -> tuple[Floats, Floats]:
    """Return the weight of one independent positive, and of one negative, in each risk group."""
    group_count = len(groups.risks)
    rows = _independent_rows(case)
    if rows is not None:
        equal_weights = np.full(group_count, 1 / rows)
        return equal_weights, equal_weights
    sample, scores, outcomes = _scored_rows(case)
    risks = as_risks(case.curve, scores)
    group_of_row = (groups.starts.searchsorted(risks, "right") - 1).clip(0)
    # Each class has its own weights, as where only some of the negatives were sampled.
    of_positives, of_negatives = (
        _typical_weight(members, group_of_row, group_count, _total_weight(sample))
        for members in sample.classes
    )
    residuals = outcomes - np.interp(risks, *isotonic_line(case.curve))
    effect = _design_effect(sample, residuals)
    return effect * of_positives, effect * of_negatives


def _typical_weight(members: Members, group_of_row: Ints, group_count: int, total: float) -> Floats:
    """Return the weighted mean of one class's weights around each group, as shares of `total`."""
    weights = (np.ones(len(members.rows)) if members.weights is None else members.weights) / total
    with_copies = weights if members.copies is None else weights * members.by_row(members.copies)

    def smoothed_sums(values: Floats) -> Floats:
        sums = np.bincount(group_of_row[members.rows], values, group_count)
        overall = _OVERALL_PART * values.sum() / group_count
        return np.asarray(gaussian_filter1d(sums, group_count / _SMOOTHING_STEPS) + overall)

    return smoothed_sums(with_copies * weights) / smoothed_sums(with_copies)


def _design_effect(sample: Sample, residuals: Floats) -> float:
    """Return how many times the variance of a mean is that of independent rows, and at least 1."""
    variance_of_units = float(
        (sampling.unit_copies(sample) * _by_unit(sample, residuals) ** 2).sum()
    )
    variance_of_rows = 0.0
    for members in sample.classes:
        weights = (1.0 if members.weights is None else members.weights) / _total_weight(sample)
        copies = 1.0 if members.copies is None else members.by_row(members.copies)
        variance_of_rows += float((copies * (weights * residuals[members.rows]) ** 2).sum())
    return max(variance_of_units / variance_of_rows, 1) if variance_of_rows else 1.0
