"""How sure the rates at a threshold are, and the height of the curve at an FPR."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.intervals import Interval, limits_text, stretched, wilson_limits
from rocwidgets.core.uncertainty.units import Members
from rocwidgets.support.arrays import Floats, frozen
from rocwidgets.text.formatting import html_table
from rocwidgets.text.table import data_frame

# Even steps on a linear axis, and on a probit axis down to one in ten million.
BAND_FPR = frozen(np.union1d(np.linspace(0, 1, 51), ndtr(np.linspace(-5.2, 3.7, 100))))
# A threshold that rows chose does worse on new ones, so a success rate's lower limit lies so many
# times as far from its estimate. Its upper limit moves a little, as a rule may force the one error
# at which Wilson's limit is too tight. benchmarks/chosen_thresholds.py measures the coverage.
_STRETCH_BELOW = 1.4
_STRETCH_ABOVE = 1.1


@dataclass(frozen=True, repr=False)
class RateIntervals:
    """Intervals of the rates at one threshold.

    `precision` and `lr_positive` are None where nothing is flagged, `npv` and `lr_negative` where
    everything is, and `odds_ratio` in both cases. An empty cell can make a ratio 0 or infinite.

    >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> results.rate_intervals(results.curve().at(0.8)).fpr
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

    def _repr_html_(self) -> str:
        rates = ((name, at) for name, at in vars(self).items() if at is not None)
        return html_table(
            [name, *limits_text(at.estimate, at.low, at.high, at.level), at.method]
            for name, at in rates
        )

    def __repr__(self) -> str:
        shown = {name: rate for name, rate in vars(self).items() if rate is not None}
        lines = [f"{name:<12}{repr(rate).splitlines()[0]}" for name, rate in shown.items()]
        notes = dict.fromkeys(note for rate in shown.values() for note in rate.notes)
        return "\n".join([*lines, *notes])


@dataclass(frozen=True, eq=False)
class Band:
    """Limits of the TPR at each FPR. Each holds by itself, not all of them at once.

    >>> rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).band(fpr=[0.5]).high
    array([1.])
    """

    fpr: Floats
    tpr: Floats
    low: Floats
    high: Floats
    level: float
    method: str
    notes: tuple[str, ...] = ()

    def to_frame(self) -> Any:
        """A pandas frame with a row for each FPR."""
        return data_frame(self, "fpr", "tpr", "low", "high")


class Dependence:
    """What weights and clusters do to one class's rate, at any threshold in O(log n).

    The rate's variance is the sum over units of (flagged share - rate * whole share) squared.
    Both terms of that square that depend on the threshold are summed along the ranking.
    """

    def __init__(self, ranking: Ranking, scores: Floats, members: Members, rows: float) -> None:
        """`scores` are those of `members`; `rows` is their effective number, clusters apart."""
        self._ranking, self._members, self._rows = ranking, members, rows
        _, order = ranking.in_order(scores)
        weights = np.ones(len(order)) if members.weights is None else members.weights
        shares = weights[order] / members.total
        whole = members.by_row(members.unit_weights)[order] / members.total
        copies = 1 if members.copies is None else members.by_row(members.copies)[order]
        earlier = 0 if members.units is None else _earlier_in_unit(shares, members.units[order])
        self._squares = np.append(0, np.cumsum(copies * shares * (2 * earlier + shares)))
        self._products = np.append(0, np.cumsum(copies * shares * whole))

    def effective_rows(self, thresholds: ArrayLike, level: float) -> Floats:
        """How many independent rows would give as sure a rate (Korn and Graubard)."""
        flagged, units = self._ranking.rows_flagged(thresholds), self._members.effective_count
        rate = self._ranking.weight(flagged) / self._ranking.total
        variance = self._squares[flagged] - 2 * rate * self._products[flagged] + rate**2 / units
        rows = rate * (1 - rate) / np.maximum(variance, 1e-300)
        # A variance from few clusters is itself unsure.
        quantiles = stdtrit(np.maximum([self._rows - 1, units - 1], 1e-2), (1 + level) / 2)
        rows = np.minimum(rows, self._rows) * (quantiles[0] / quantiles[1]) ** 2
        # Without an error nothing shows how alike a cluster's rows are, so each counts as one.
        return np.where(rate * (1 - rate) > 0, np.maximum(rows, 1), units)


def _earlier_in_unit(shares: Floats, units: Any) -> Floats:
    """For each row, the sum of the shares of the rows before it in its unit."""
    order = units.argsort(kind="stable")
    running = np.append(0, shares[order].cumsum())
    sizes = np.bincount(units)
    earlier = np.empty(len(shares))
    earlier[order] = running[:-1] - running[sizes.cumsum() - sizes].repeat(sizes)
    return earlier


def allowing_for_choice(rate: Interval, *, of_errors: bool = False) -> Interval:
    """Return the interval of a success rate, or an error rate, on rows that chose the threshold."""
    below, above = _STRETCH_BELOW, _STRETCH_ABOVE
    if of_errors:
        below, above = above, below
    low = stretched(rate.estimate, (rate.low, rate.high), below, (0.0, 1.0))[0]
    high = stretched(rate.estimate, (rate.low, rate.high), above, (0.0, 1.0))[1]
    return replace(rate, low=low, high=high)


def precision_limits(tpr: Interval, fpr: Interval, prior: float) -> tuple[float, float]:
    """Limits of the precision at a known prior, from those of the ratio of the two rates."""
    prior_odds = prior / (1 - prior)
    lowest = prior_odds * _lowest_ratio(tpr, fpr)
    return lowest / (1 + lowest), prior_odds / (prior_odds + _lowest_ratio(fpr, tpr))


def ratio(top: Interval, bottom: Interval, method: str) -> Interval | None:
    """The ratio of two independent estimates; None if one is NaN, or both are 0 or infinite."""
    if top.estimate == bottom.estimate in (0, math.inf) or math.isnan(
        top.estimate + bottom.estimate
    ):
        return None
    estimate, high = _over(top.estimate, bottom.estimate), _over(1, _lowest_ratio(bottom, top))
    return replace(top, estimate=estimate, low=_lowest_ratio(top, bottom), high=high, method=method)


def odds(rate: Interval, complement: Interval) -> Interval:
    """The odds of a rate."""
    estimate, high = _over(rate.estimate, complement.estimate), _over(rate.high, complement.low)
    return replace(rate, estimate=estimate, low=rate.low / complement.high, high=high)


def _over(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf


def _lowest_ratio(top: Interval, bottom: Interval) -> float:
    """The lower limit of a ratio, recovered from the limits of its parts (Donner and Zou)."""
    if not top.low or math.inf in (top.estimate, bottom.high):
        return float(top.low / bottom.high)
    product = top.estimate * bottom.estimate
    above = top.low * (2 * top.estimate - top.low)
    below = bottom.high * (2 * bottom.estimate - bottom.high)
    return float(above / (product + max(product**2 - above * below, 0) ** 0.5))


def thresholds_at(curve: RankedCurve, fpr: Floats) -> Floats:
    """The score of the negative at which the curve passes each FPR."""
    return curve.negatives.score_after(curve.negatives.rows_within(fpr))


def band_limits(
    curve: RankedCurve, fpr: Floats, positives: Any, negatives: Any, level: float
) -> tuple[Floats, Floats]:
    """Limits of the TPR at each FPR, given each class's effective number of rows there.

    Two errors add as squares: that of counting positives at a known threshold, and that of
    placing the threshold, which flags a binomial number of the negatives in the sample.
    """
    from scipy.stats import binom

    tpr, trials = curve.tpr_at(fpr), np.maximum(np.rint(negatives), 1)
    fewest, most = (binom.ppf((1 + side * level) / 2, trials, fpr) / trials for side in (-1, 1))
    foot, top = curve.tpr_at(np.minimum(fewest, fpr), top=False), curve.tpr_at(most.clip(fpr, 1))
    low, high = wilson_limits(tpr, positives, level)
    low, high = tpr - np.hypot(tpr - low, tpr - foot), tpr + np.hypot(high - tpr, top - tpr)
    return frozen(np.where(fpr == 1, 1, low.clip(0, 1))), frozen(high.clip(0, 1))
