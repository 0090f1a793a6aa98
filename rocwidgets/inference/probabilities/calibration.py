"""Whether probabilities can be believed. Each figure is computed when it is first read."""

import math
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from rocwidgets.core.calibration import logistic
from rocwidgets.core.calibration import reliability as calibration
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.uncertainty.intervals import Interval, NoInterval, check_level, limits_text
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.calibration_errors import band_of, fit_interval
from rocwidgets.inference.probabilities.score_kinds import probability_curve
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import html_table
from rocwidgets.text.table import data_frame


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
    if _why_no_fit(curve, of_slope):
        return logistic.Fit(math.nan, math.nan, math.nan)
    sides = logistic.sides_of(curve, partial(calibration.log_odds, curve.lower), curve.prevalence)
    return logistic.fit_line(sides) if of_slope else logistic.fit_intercept(sides)


@cached(lambda source: 4 * len(source.outline.scores))
def _interval(
    source: Source, name: str, target: Hashable, level: float, retraining: bool, of_slope: bool, /
) -> Interval:
    case = Case(source, name, target)
    fit = _fit(case.curve, of_slope)
    try:
        if reason := _why_no_fit(case.curve, of_slope):
            raise NoInterval(reason)
        if math.isnan(fit.intercept):
            raise NoInterval("The probabilities are too close to 0 or 1 for a line to be fitted.")
        return fit_interval(case, fit, level, retraining, of_slope)
    except NoInterval as lack:
        estimate = fit.slope if of_slope else fit.intercept
        return Interval(estimate, math.nan, math.nan, level, "no interval", (str(lack),))


class Calibration:
    """How well one classifier's probabilities of one target agree with the outcomes.

    `brier` is `miscalibration - discrimination + uncertainty`. What is undefined is NaN, and
    `notes` says why.

    >>> found = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).calibration()
    >>> round(found.brier, 4), round(found.miscalibration, 4), found.discrimination
    (0.1581, 0.0331, 0.125)
    """

    def __init__(self, case: Case, level: float = 0.95, retraining: bool = True) -> None:
        self._case, self._curve = case, probability_curve(case)
        self._level, self._retraining = check_level(level), retraining

    @property
    def brier(self) -> float:
        """The mean squared difference between probability and outcome: 0 is perfect."""
        return calibration.brier(self._curve)

    @property
    def miscalibration(self) -> float:
        """The part of `brier` that the isotonic fit removes. Chance alone leaves a little."""
        return max(self.brier - calibration.best_brier(self._curve), 0.0)

    @property
    def discrimination(self) -> float:
        """How much lower the isotonic fit's Brier score is than `uncertainty`."""
        return max(self.uncertainty - calibration.best_brier(self._curve), 0.0)

    @property
    def uncertainty(self) -> float:
        """The Brier score of giving every row the prevalence."""
        return self._curve.prevalence * (1 - self._curve.prevalence)

    @property
    def log_loss(self) -> float:
        """The mean negative natural log of the probability that each outcome was given."""
        return calibration.log_loss(self._curve)

    @property
    def observed_to_expected(self) -> float:
        """The targets over the sum of the probabilities: above 1, the risks are too low."""
        expected = calibration.mean_risk(self._curve)
        return self._curve.prevalence / expected if expected else math.inf

    @property
    def intercept(self) -> float:
        """What must be added to the log odds, with the slope fixed at 1. Ideally 0."""
        return _fit(self._curve, False).intercept

    @property
    def slope(self) -> float:
        """What the log odds must be multiplied by. Ideally 1; under it, they are too extreme."""
        return _fit(self._curve, True).slope

    def _with_limits(self, *, of_slope: bool) -> Interval:
        case, options = self._case, (self._level, self._retraining, of_slope)
        return _interval(case.source, case.classifier, case.target, *options)

    @property
    def intercept_interval(self) -> Interval:
        """`intercept` with its limits."""
        return self._with_limits(of_slope=False)

    @property
    def slope_interval(self) -> Interval:
        """`slope` with its limits."""
        return self._with_limits(of_slope=True)

    @property
    def notes(self) -> tuple[str, ...]:
        """Why a figure is undefined or infinite, and what else a reader should know."""
        notes = [*self.intercept_interval.notes, *self.slope_interval.notes]
        if math.isinf(self.log_loss):
            notes.append("The log loss is infinite: an outcome that had probability 0 occurred.")
        return tuple(dict.fromkeys(notes))

    def to_frame(self) -> Any:
        """The calibration curve as a pandas frame, with a row for each of its steps.

        Of the rows with probabilities from `low` to `high`, which are a `share` of all, the part
        `observed` are targets.
        """
        pools, prevalence = calibration.pools(self._curve), self._curve.prevalence
        low, high = calibration.as_risks(self._curve, np.array([pools.loosest, pools.strictest]))
        rates = {"observed": pools.rates(prevalence), "share": pools.shares(prevalence)}
        return require("pandas").DataFrame({"low": low, "high": high, **rates})

    def band(self) -> Any:
        """A pandas frame of the `low` and `high` between which chance keeps the curve of a
        calibrated model at each `risk`, at the level of the intervals. It is pointwise."""
        frame = data_frame(band_of(self._case, self._level), "risks", "low", "high")
        return frame.rename(columns={"risks": "risk"})

    def _lines(self) -> list[tuple[str, str]]:
        def with_limits(found: Interval) -> str:
            estimate, limits = limits_text(found.estimate, found.low, found.high, found.level)
            if math.isnan(found.low):
                return "undefined" if math.isnan(found.estimate) else estimate
            return f"{estimate} ({limits}; {found.method})"

        split = (
            f"miscalibration {self.miscalibration:.3g} - discrimination "
            f"{self.discrimination:.3g} + uncertainty {self.uncertainty:.3g}"
        )
        return [
            ("Brier score", f"{self.brier:.3g} = {split}"),
            ("Log loss", f"{self.log_loss:.3g}"),
            ("Observed to expected", f"{self.observed_to_expected:.3g}"),
            ("Intercept", with_limits(self.intercept_interval)),
            ("Slope", with_limits(self.slope_interval)),
            *(("Note", note) for note in self.notes),
        ]

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {words}" for label, words in self._lines())

    def _repr_html_(self) -> str:
        return html_table(self._lines())
