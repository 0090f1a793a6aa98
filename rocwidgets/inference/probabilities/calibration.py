"""`Calibration`, which tells users whether their probabilities can be believed."""

import math
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.core.calibration import reliability
from rocwidgets.core.uncertainty.intervals import Interval, check_level, limits_text
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.probabilities import calibration_measures
from rocwidgets.inference.probabilities.calibration_errors import band_of
from rocwidgets.inference.probabilities.score_kinds import probability_curve
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import html_table

if TYPE_CHECKING:
    import pandas


class Calibration:
    """How well one classifier's probabilities of one target agree with the outcomes.

    `Results.calibration` returns it. Each figure is computed when it is first read. `brier` is
    `miscalibration - discrimination + uncertainty`. What is undefined is NaN, and `notes` says why.

    >>> calibration = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).calibration()
    >>> round(calibration.brier, 4), round(calibration.miscalibration, 4)
    (0.1581, 0.0331)
    >>> calibration.discrimination
    0.125
    """

    def __init__(self, case: Case, level: float = LEVEL, retraining: bool = True) -> None:
        self._case = case
        self._curve = probability_curve(case)
        self._level = check_level(level)
        self._retraining = retraining

    @property
    def brier(self) -> float:
        """The mean squared difference between probability and outcome, where 0 is perfect."""
        return calibration_measures.brier(self._case)

    @property
    def miscalibration(self) -> float:
        """The part of `brier` that the isotonic fit removes. Chance alone leaves a little."""
        return calibration_measures.miscalibration(self._case)

    @property
    def discrimination(self) -> float:
        """How much lower the isotonic fit's Brier score is than `uncertainty`."""
        return calibration_measures.discrimination(self._case)

    @property
    def uncertainty(self) -> float:
        """The Brier score of giving every row the prevalence."""
        return calibration_measures.uncertainty(self._case)

    @property
    def log_loss(self) -> float:
        """The mean negative natural log of the probability that each outcome was given."""
        return calibration_measures.log_loss(self._case)

    @property
    def observed_to_expected(self) -> float:
        """The positives over the sum of the probabilities. Above 1, the risks are too low."""
        return calibration_measures.observed_to_expected(self._case)

    @property
    def intercept(self) -> float:
        """What must be added to the log odds, with the slope fixed at 1. Ideally it is 0."""
        return calibration_measures.intercept(self._case)

    @property
    def slope(self) -> float:
        """What the log odds must be multiplied by. Under the ideal of 1, they are too extreme."""
        return calibration_measures.slope(self._case)

    @property
    def intercept_interval(self) -> Interval:
        """The calibration intercept with its confidence limits."""
        return calibration_measures.intercept_interval(self._case, self._level, self._retraining)

    @property
    def slope_interval(self) -> Interval:
        """The calibration slope with its confidence limits."""
        return calibration_measures.slope_interval(self._case, self._level, self._retraining)

    @property
    def notes(self) -> tuple[str, ...]:
        """Why a figure is undefined or infinite, and what else a reader should know."""
        notes = [*self.intercept_interval.notes, *self.slope_interval.notes]
        if math.isinf(self.log_loss):
            notes.append("The log loss is infinite: an outcome that had probability 0 occurred.")
        return tuple(dict.fromkeys(notes))

    def to_frame(self) -> "pandas.DataFrame":
        """Return the calibration curve, with a row for each of its steps.

        A step holds the rows with probabilities from `low` to `high`. They are a `share` of all
        rows, and `observed` is the fraction of them that are positives.
        """
        steps = reliability.pools(self._curve)
        prevalence = self._curve.prevalence
        low, high = reliability.as_risks(self._curve, np.array([steps.loosest, steps.strictest]))
        frame: pandas.DataFrame = require("pandas").DataFrame(
            {
                "low": low,
                "high": high,
                "observed": steps.rates(prevalence),
                "share": steps.shares(prevalence),
            }
        )
        return frame

    def band(self) -> "pandas.DataFrame":
        """Return the range within which chance keeps the curve of a calibrated model.

        Each row has a `risk` with its limits `low` and `high`. The band is pointwise, and at the
        level of the intervals.
        """
        band = band_of(self._case, self._level)
        frame: pandas.DataFrame = require("pandas").DataFrame(
            {"risk": band.risks, "low": band.low, "high": band.high}
        )
        return frame

    def _lines(self) -> list[tuple[str, str]]:
        """Return the label and the text of each line that is displayed."""
        brier_parts = (
            f"{MEASURES['miscalibration'].noun} {self.miscalibration:.3g} - "
            f"{MEASURES['discrimination'].noun} {self.discrimination:.3g} + "
            f"{MEASURES['uncertainty'].noun} {self.uncertainty:.3g}"
        )
        texts = {
            "brier": f"{self.brier:.3g} = {brier_parts}",
            "log_loss": f"{self.log_loss:.3g}",
            "observed_to_expected": f"{self.observed_to_expected:.3g}",
            "calibration_intercept": _interval_text(self.intercept_interval),
            "calibration_slope": _interval_text(self.slope_interval),
        }
        figures = [(MEASURES[key].paper_label, text) for key, text in texts.items()]
        return figures + [("Note", note) for note in self.notes]

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self._lines())

    def _repr_html_(self) -> str:
        return html_table(self._lines())


def _interval_text(interval: Interval) -> str:
    estimate, limits = limits_text(interval.estimate, interval.low, interval.high, interval.level)
    if math.isnan(interval.low):
        return "undefined" if math.isnan(interval.estimate) else estimate
    return f"{estimate} ({limits}; {interval.method})"
