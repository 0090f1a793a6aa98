"""The measures of calibration, each as a function of a case whose scores are probabilities."""

import math
from functools import partial

from rocwidgets.core.calibration import logistic, reliability
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.uncertainty.intervals import Interval, NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.calibration_errors import fit_interval
from rocwidgets.inference.probabilities.score_kinds import probability_curve
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached


def brier(case: Case) -> float:
    """Return the mean squared difference between probability and outcome."""
    return reliability.brier(probability_curve(case))


def miscalibration(case: Case) -> float:
    """Return the part of the Brier score that the isotonic fit removes."""
    return max(brier(case) - reliability.best_brier(probability_curve(case)), 0.0)


def discrimination(case: Case) -> float:
    """Return how much lower the isotonic fit's Brier score is than the `uncertainty`."""
    return max(uncertainty(case) - reliability.best_brier(probability_curve(case)), 0.0)


def uncertainty(case: Case) -> float:
    """Return the Brier score of giving every row the prevalence."""
    prevalence = probability_curve(case).prevalence
    return prevalence * (1 - prevalence)


def log_loss(case: Case) -> float:
    """Return the mean negative natural log of the probability that each outcome was given."""
    return reliability.log_loss(probability_curve(case))


def observed_to_expected(case: Case) -> float:
    """Return the number of positives over the sum of the probabilities."""
    curve = probability_curve(case)
    expected = reliability.mean_risk(curve)
    return curve.prevalence / expected if expected else math.inf


def intercept(case: Case) -> float:
    """Return what must be added to the log odds, with the slope fixed at 1."""
    return _fit(probability_curve(case), False).intercept


def slope(case: Case) -> float:
    """Return what the log odds must be multiplied by."""
    return _fit(probability_curve(case), True).slope


def intercept_interval(case: Case, level: float = LEVEL, retraining: bool = True) -> Interval:
    """Return the `intercept` with its limits, which are NaN if a note says that it has none."""
    return _interval(case.source, case, level, retraining, False)


def slope_interval(case: Case, level: float = LEVEL, retraining: bool = True) -> Interval:
    """Return the `slope` with its limits, which are NaN if a note says that it has none."""
    return _interval(case.source, case, level, retraining, True)


def _why_no_fit(curve: RankedCurve, of_slope: bool) -> str | None:
    lowest, highest = curve.score_range
    if lowest <= 0 or highest >= 1:
        return (
            "There is no intercept or slope: some probabilities are exactly 0 or 1, whose log "
            "odds are infinite."
        )
    if of_slope and lowest == highest:
        return "There is no slope: every row has the same probability."
    if of_slope and logistic.separated(curve):
        return "There is no slope: the classes do not overlap, so no line is steep enough."
    return None


@cached(2)
def _fit(curve: RankedCurve, of_slope: bool, /) -> logistic.Fit:
    """Fit a logistic line to the log odds: a free one for the slope, or else one of slope 1."""
    if _why_no_fit(curve, of_slope):
        return logistic.Fit(math.nan, math.nan, math.nan)
    sides = logistic.sides_of(curve, partial(reliability.log_odds, curve.lower), curve.prevalence)
    return logistic.fit_line(sides) if of_slope else logistic.fit_intercept(sides)


@cached(lambda source: 4 * len(source.outline.scores))
def _interval(_: Source, case: Case, level: float, retraining: bool, of_slope: bool, /) -> Interval:
    curve = probability_curve(case)
    fit = _fit(curve, of_slope)
    try:
        if reason := _why_no_fit(curve, of_slope):
            raise NoInterval(reason)
        if math.isnan(fit.intercept):
            raise NoInterval("The probabilities are too close to 0 or 1 for a line to be fitted.")
        return fit_interval(case, fit, level, retraining, of_slope)
    except NoInterval as problem:
        estimate = fit.slope if of_slope else fit.intercept
        return Interval(estimate, math.nan, math.nan, level, "no interval", (str(problem),))
