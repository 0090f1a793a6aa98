"""How far chance moves the calibration curve and line, given how the rows were sampled."""

import math
from collections.abc import Hashable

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
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached


def _independent_rows(case: Case) -> int | None:
    """The number of rows, if they are independent and weigh the same."""
    source = case.source
    if not sampling.is_independent(source):
        rows = sampling.single_rows(source)
        if rows.clusters is not None or rows.times_scored is not None:
            return None
        if rows.sample_weight is not None and np.ptp(rows.sample_weight):
            return None
    return sum(sampling.real_rows(source, case.target))


def _by_unit(sample: Sample, values: Floats) -> Floats:
    """Each unit's weighted sum of the rows' `values`, over the weight of all rows."""
    first, second = (members.by_unit(values[members.rows]) for members in sample.classes)
    if sample.shared is not None:
        first[sample.shared[0]] += second[sample.shared[1]]
        second = np.delete(second, sample.shared[1])
    return np.concatenate([first, second]) / sum(members.total for members in sample.classes)


def _copies(sample: Sample) -> Floats | float:
    """How many independent units each one of `_by_unit` stands for."""
    first, second = (members.copies for members in sample.classes)
    return 1.0 if first is None or second is None else np.concatenate([first, second])


def _rows_of(case: Case) -> tuple[Sample, Floats, Floats]:
    """The units, and each row's score and outcome."""
    sample = sampling.sample_of(case.source, case.target)
    scores = sampling.row_scores(case.source, case.classifier, case.target)
    outcomes = np.zeros(len(scores))
    outcomes[sample.positives.rows] = 1
    return sample, scores, outcomes


def _jackknife(case: Case, fit: Fit, of_slope: bool) -> tuple[float, float]:
    """A variance from leaving out each unit, by one Newton step, and its degrees of freedom."""
    sample, scores, outcomes = _rows_of(case)
    x, copies = log_odds(case.curve.lower, scores), _copies(sample)
    fitted = expit(fit.intercept + fit.slope * x)
    residuals, spread = outcomes - fitted, fitted * (1 - fitted)

    def own_and_others(values: Floats) -> tuple[Floats, Floats]:
        own = _by_unit(sample, values)
        return own, (own * copies).sum() - own

    pull, (leverage, information) = _by_unit(sample, residuals), own_and_others(spread)
    with np.errstate(divide="ignore", invalid="ignore"):
        if of_slope:
            x = x - (_by_unit(sample, spread * x) * copies).sum() / (leverage * copies).sum()
            others_mean = own_and_others(spread * x)[1] / information
            pull = _by_unit(sample, residuals * x) - others_mean * pull
            leverage, squares = own_and_others(spread * x * x)
            information = squares - others_mean**2 * information
        variance = float((copies * (pull / information) ** 2).sum())
    if not math.isfinite(variance):
        raise NoInterval("One row or cluster decides the fit alone, so it has no interval.")
    # Satterthwaite's: a few units that hold most of the information make the variance unsure.
    leverage /= (leverage * copies).sum()
    units = 1 / float((copies * leverage**2).sum())
    return variance * max(1 - 1 / units, 0.5), max(units - 1 - of_slope, 1)


def fit_interval(case: Case, fit: Fit, level: float, retraining: bool, of_slope: bool) -> Interval:
    """The interval of the slope of a free line, or of the intercept of a line of slope 1."""
    source, estimate = case.source, fit.slope if of_slope else fit.intercept
    sampling.check_enough(source, case.target)
    if (rows := _independent_rows(case)) is not None:
        method, variance, quantile = "Wald", fit.variance / rows, normal_quantile(level)
    else:
        method, (variance, freedom) = "jackknife", _jackknife(case, fit, of_slope)
        quantile = float(stdtrit(freedom, (1 + level) / 2))
    inflation = sampling.inflation(source, retraining)
    reach = quantile * math.sqrt(variance * inflation)
    name, notes = (
        sampling.method_name(source, method, inflation),
        sampling.notes_on(source, case.target),
    )
    return Interval(estimate, estimate - reach, estimate + reach, level, name, notes)


def _typical_weight(members: Members, cell_of_row: Floats, cells: int, total: float) -> Floats:
    """Around each cell, the share of all rows that a class's row holds, as its weight sees it."""
    weights = (np.ones(len(members.rows)) if members.weights is None else members.weights) / total
    counted = weights if members.copies is None else weights * members.by_row(members.copies)
    squares, sums = (
        # Where the class has no rows, its overall figure takes over.
        gaussian_filter1d(np.bincount(cell_of_row[members.rows], values, cells), cells / 20)
        + 1e-3 * values.sum() / cells
        for values in (counted * weights, counted)
    )
    return np.asarray(squares / sums)


def _row_weights(case: Case, cells: RiskGroups) -> tuple[Floats, Floats]:
    """In each cell, the share of all rows that one independent row of each class stands for."""
    if (rows := _independent_rows(case)) is not None:
        return (np.full(len(cells.risks), 1 / rows),) * 2
    sample, scores, outcomes = _rows_of(case)
    risks, total = as_risks(case.curve, scores), sum(members.total for members in sample.classes)
    cell_of_row = (cells.starts.searchsorted(risks, "right") - 1).clip(0)
    # Each class has its own weights, as where only some of the negatives were sampled.
    positive, negative = (
        _typical_weight(members, cell_of_row, len(cells.risks), total) for members in sample.classes
    )
    residuals = outcomes - np.interp(risks, *isotonic_line(case.curve))
    effect = _design_effect(sample, residuals, total)
    return effect * positive, effect * negative


def _design_effect(sample: Sample, residuals: Floats, total: float) -> float:
    """How many times the variance of a mean is that of independent rows, if it is larger."""
    together, apart = float((_copies(sample) * _by_unit(sample, residuals) ** 2).sum()), 0.0
    for members in sample.classes:
        weights = (1.0 if members.weights is None else members.weights) / total
        copies = 1.0 if members.copies is None else members.by_row(members.copies)
        apart += float((copies * (weights * residuals[members.rows]) ** 2).sum())
    return max(together / apart, 1) if apart else 1.0


def band_of(case: Case, level: float) -> ChanceBand:
    """Where the calibration curve of these rows would lie if their probabilities were right."""
    return _band(case.source, case.classifier, case.target, level)


@cached(8)
def _band(source: Source, name: str, target: Hashable, level: float, /) -> ChanceBand:
    case = Case(source, name, target)
    cells = cells_of(case.curve)
    return chance_band(cells, _row_weights(case, cells), level)
