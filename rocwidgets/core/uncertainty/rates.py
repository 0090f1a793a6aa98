"""How sure the rates at a threshold are, and the height of the curve at an FPR."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.intervals import Interval, stretched, wilson_limits
from rocwidgets.core.uncertainty.units import Members
from rocwidgets.support.arrays import FloatOrArray, Floats, Ints, frozen
from rocwidgets.text.formatting import html_table, limits_text
from rocwidgets.text.table import data_frame

if TYPE_CHECKING:
    import pandas

# Even steps on a linear axis, and on a probit axis down to one in ten million.
BAND_FPR = frozen(np.union1d(np.linspace(0, 1, 51), ndtr(np.linspace(-5.2, 3.7, 100))))
# A threshold that rows chose does worse on new ones, so a success rate's lower limit lies so many
# times as far from its estimate. Its upper limit moves a little, as a rule may force the one error
# at which Wilson's limit is too tight. benchmarks/chosen_thresholds.py measures the coverage.
_STRETCH_BELOW = 1.4
_STRETCH_ABOVE = 1.1


@dataclass(frozen=True, repr=False)
class RateIntervals:
    """The confidence intervals of the rates at one threshold.

    An empty cell of the confusion matrix can make a ratio 0 or infinite.

    Attributes
    ----------
    tpr : Interval
        The true positive rate, or sensitivity.
    fpr : Interval
        The false positive rate.
    fnr : Interval
        The false negative rate.
    specificity : Interval
        The true negative rate.
    precision : Interval or None
        The positive predictive value, or None if nothing is flagged.
    npv : Interval or None
        The negative predictive value, or None if everything is flagged.
    lr_positive : Interval or None
        The positive likelihood ratio, or None if nothing is flagged.
    lr_negative : Interval or None
        The negative likelihood ratio, or None if everything is flagged.
    odds_ratio : Interval or None
        The diagnostic odds ratio, or None if nothing or everything is flagged.

    Examples
    --------
    >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> intervals = results.rate_intervals(results.curve().at(0.8))
    >>> intervals.fpr
    0.000 (95% interval 0.000 to 0.658; Wilson)
    The threshold is taken as given: one tuned on these rows does worse on new ones.
    """

    tpr: Interval
    fpr: Interval
    fnr: Interval
    specificity: Interval
    precision: Interval | None
    npv: Interval | None
    lr_positive: Interval | None
    lr_negative: Interval | None
    odds_ratio: Interval | None

    def _existing(self) -> dict[str, Interval]:
        intervals = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: rate for name, rate in intervals.items() if rate is not None}

    def _repr_html_(self) -> str:
        return html_table(
            [name, *limits_text(rate.estimate, rate.low, rate.high, rate.level), rate.method]
            for name, rate in self._existing().items()
        )

    def __repr__(self) -> str:
        shown = self._existing()
        lines = [f"{name:<12}{repr(rate).splitlines()[0]}" for name, rate in shown.items()]
        notes = dict.fromkeys(note for rate in shown.values() for note in rate.notes)
        return "\n".join([*lines, *notes])


@dataclass(frozen=True, eq=False)
class Band:
    """A pointwise confidence band. The limits at each FPR hold by themselves, not all at once.

    Attributes
    ----------
    fpr : numpy.ndarray
        The false positive rates at which the curve is read.
    tpr : numpy.ndarray
        The true positive rate at each.
    low : numpy.ndarray
        The lower limit of each TPR.
    high : numpy.ndarray
        The upper limit of each TPR.
    level : float
        The confidence level, such as 0.95.
    method : str
        The name of the method that was used.
    notes : tuple of str
        What a reader should know about this band.

    Examples
    --------
    >>> band = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).band(fpr=[0.5])
    >>> band.high
    array([1.])
    """

    fpr: Floats
    tpr: Floats
    low: Floats
    high: Floats
    level: float
    method: str
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each FPR."""
        return data_frame(self, "fpr", "tpr", "low", "high")


class Dependence:
    """What weights and clusters do to one class's rate, at any threshold in O(log n).

    The rate's variance is the sum over units of (flagged share - rate * whole share) squared.
    Both terms of that square that depend on the threshold are summed along the ranking.
    """

    def __init__(self, ranking: Ranking, scores: Floats, members: Members, rows: float) -> None:
        """Take the `scores` of `members`, and their effective number of `rows` if unclustered."""
        self._ranking = ranking
        self._members = members
        self._rows = rows
        _, order = ranking.in_order(scores)
        weights = np.ones(len(order)) if members.weights is None else members.weights
        shares = weights[order] / members.total
        whole = members.by_row(members.unit_weights)[order] / members.total
        copies = 1 if members.copies is None else members.by_row(members.copies)[order]
        earlier = 0 if members.units is None else _earlier_in_unit(shares, members.units[order])
        self._squares = np.append(0, np.cumsum(copies * shares * (2 * earlier + shares)))
        self._products = np.append(0, np.cumsum(copies * shares * whole))

    def squared_shares(self, threshold: float, *, flagged: bool) -> float:
        """Return the sum over units of their squared shares that are `flagged`, or that are not."""
        rows = self._ranking.rows_flagged(threshold)
        if flagged:
            return float(self._squares[rows])
        all_squares = 1 / self._members.effective_count
        return max(float(all_squares - 2 * self._products[rows] + self._squares[rows]), 0)

    def effective_rows(self, thresholds: ArrayLike, level: float) -> Floats:
        """Return how many independent rows would give as sure a rate (Korn and Graubard)."""
        flagged = self._ranking.rows_flagged(thresholds)
        units = self._members.effective_count
        rate = self._ranking.weight(flagged) / self._ranking.total
        variance = self._squares[flagged] - 2 * rate * self._products[flagged] + rate**2 / units
        rows = rate * (1 - rate) / np.maximum(variance, 1e-300)
        # A variance from few clusters is itself unsure.
        quantiles = stdtrit(np.maximum([self._rows - 1, units - 1], 1e-2), (1 + level) / 2)
        rows = np.minimum(rows, self._rows) * (quantiles[0] / quantiles[1]) ** 2
        # Without an error nothing shows how alike a cluster's rows are, so each counts as one.
        return np.where(rate * (1 - rate) > 0, np.maximum(rows, 1), units)


def _earlier_in_unit(shares: Floats, units: Ints) -> Floats:
    """Return, for each row, the sum of the shares of the rows before it in its unit."""
    order = units.argsort(kind="stable")
    running = np.append(0, shares[order].cumsum())
    sizes = np.bincount(units)
    earlier = np.empty(len(shares))
    earlier[order] = running[:-1] - running[sizes.cumsum() - sizes].repeat(sizes)
    return earlier


def allowing_for_choice(rate: Interval, *, of_errors: bool = False) -> Interval:
    """Return the interval of a success rate, or an error rate, on rows that chose the threshold."""
    below = _STRETCH_ABOVE if of_errors else _STRETCH_BELOW
    above = _STRETCH_BELOW if of_errors else _STRETCH_ABOVE
    low, _ = stretched(rate.estimate, (rate.low, rate.high), below, (0.0, 1.0))
    _, high = stretched(rate.estimate, (rate.low, rate.high), above, (0.0, 1.0))
    return replace(rate, low=low, high=high)


def precision_limits(tpr: Interval, fpr: Interval, prior: float) -> tuple[float, float]:
    """Return the precision's limits at a known prior, from those of the ratio of the rates."""
    prior_odds = prior / (1 - prior)
    lowest = prior_odds * _lowest_ratio(tpr, fpr)
    return lowest / (1 + lowest), prior_odds / (prior_odds + _lowest_ratio(fpr, tpr))


def ratio(top: Interval, bottom: Interval, method: str) -> Interval | None:
    """Return the interval of the ratio of two independent estimates.

    The result is None if an estimate is NaN, or if both are 0 or both infinite.
    """
    is_indeterminate = top.estimate == bottom.estimate and top.estimate in (0, math.inf)
    if is_indeterminate or math.isnan(top.estimate) or math.isnan(bottom.estimate):
        return None
    return replace(
        top,
        estimate=_divide_or_inf(top.estimate, bottom.estimate),
        low=_lowest_ratio(top, bottom),
        high=_divide_or_inf(1, _lowest_ratio(bottom, top)),
        method=method,
    )


def odds(rate: Interval, complement: Interval) -> Interval:
    """Return the interval of the odds of a rate, given that of its `complement` too."""
    estimate = _divide_or_inf(rate.estimate, complement.estimate)
    high = _divide_or_inf(rate.high, complement.low)
    return replace(rate, estimate=estimate, low=rate.low / complement.high, high=high)


def _divide_or_inf(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf


def _lowest_ratio(top: Interval, bottom: Interval) -> float:
    """Return the lower limit of a ratio, from the limits of its parts (Donner and Zou)."""
    if not top.low or math.inf in (top.estimate, bottom.high):
        return float(top.low / bottom.high)
    product = top.estimate * bottom.estimate
    above = top.low * (2 * top.estimate - top.low)
    below = bottom.high * (2 * bottom.estimate - bottom.high)
    return float(above / (product + max(product**2 - above * below, 0) ** 0.5))


def thresholds_at(curve: RankedCurve, fpr: Floats) -> Floats:
    """Return the score of the negative at which the curve passes each FPR."""
    return curve.negatives.score_after(curve.negatives.rows_within(fpr))


def band_limits(
    curve: RankedCurve, fpr: Floats, positives: FloatOrArray, negatives: FloatOrArray, level: float
) -> tuple[Floats, Floats]:
    """Return the TPR's limits at each FPR, given each class's effective number of rows there.

    Two errors add as squares: that of counting positives at a known threshold, and that of
    placing the threshold, which flags a binomial number of the negatives in the sample.
    """
    from scipy.stats import binom  # Here, since scipy.stats is slow to import.

    tpr = curve.tpr_at(fpr)
    trials = np.maximum(np.rint(negatives), 1)
    lowest_fpr = binom.ppf((1 - level) / 2, trials, fpr) / trials
    highest_fpr = binom.ppf((1 + level) / 2, trials, fpr) / trials
    placing_low = curve.tpr_at(np.minimum(lowest_fpr, fpr), top=False)
    placing_high = curve.tpr_at(highest_fpr.clip(fpr, 1))
    counting_low, counting_high = wilson_limits(tpr, positives, level)
    low = tpr - np.hypot(tpr - counting_low, tpr - placing_low)
    high = tpr + np.hypot(counting_high - tpr, placing_high - tpr)
    return frozen(np.where(fpr == 1, 1, low.clip(0, 1))), frozen(high.clip(0, 1))
