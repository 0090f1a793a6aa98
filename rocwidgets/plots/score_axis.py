"""An axis for scores: linear, or logarithmic or logit where they would pile up on a linear one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, expit, logit

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.plots.layers import Axis, Range
from rocwidgets.plots.ticks import Ticks, linear_ticks, round_numbers, spaced
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.short_names import short_name

# Shares of the axis that keep clear of the frame.
INSIDE = 0.004, 0.996
# The share of a class that may lie beyond each end. A few far outliers would otherwise squeeze
# everything else into one bar.
_TAIL = 0.001
_HUGE = 1e300
# Shares of the scores' span: room at each end, and the step out to scores of exactly 0 or 1.
_ROOM = 0.04
_GAP = 0.09
# Another scale must spread the rows over `_GAIN` times as many of `_TRIAL_BARS` as the linear one.
_GAIN = 1.7
_TRIAL_BARS = 40
_MOST_GRADES = 30
_LONGEST_GRADE = 10
_FEWEST_ROUND_TICKS = 3
# Log-odds end at 37 beside 1, but run to -745 beside 0. That tail is shortened from the knee on.
_KNEE = -40.0
_SOFTNESS = 10.0


def _short_logit(scores: Floats) -> Floats:
    log_odds = logit(scores)
    beyond = np.maximum(_KNEE - log_odds, 0)
    return np.maximum(log_odds, _KNEE) - _SOFTNESS * np.log1p(beyond / _SOFTNESS)


def _short_expit(positions: Floats) -> Floats:
    beyond = np.maximum(_KNEE - positions, 0)
    return expit(np.maximum(positions, _KNEE) - _SOFTNESS * np.expm1(beyond / _SOFTNESS))


@dataclass(frozen=True)
class _Scale:
    """A map from the scores within `domain` to positions. It sends the ends to infinity."""

    name: str
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    domain: Range
    # Scores that may get a tick, the roundest first.
    round_scores: tuple[float, ...] = ()


_POWERS = 1, 2, 3, 4, 6, 9, 12, 15, 20, 5, 7, 8, 10, 11, 13, 14, 50, 100, 200, 300
_ROUND_PROBABILITIES = (
    0.5,
    *(score for power in _POWERS for score in (float(f"1e-{power}"), 1 - 10.0**-power)),
    *(0.2, 0.8, 0.05, 0.95, 0.02, 0.005, 0.002),
)
_ROUND_MAGNITUDES = tuple(
    float(f"{digit}e{power}") for digit in (1, 3) for power in sorted(range(-300, 301), key=abs)
)
_LINEAR = _Scale("", np.asarray, np.asarray, (-_HUGE, _HUGE))
_LOGIT = _Scale("logit", _short_logit, _short_expit, (0, 1), _ROUND_PROBABILITIES)
_LOG = _Scale("log", np.log, np.exp, (0, _HUGE), _ROUND_MAGNITUDES)


@dataclass(frozen=True)
class ScoreAxis(Axis):
    """An axis that places scores by a `scale`."""

    scale: _Scale = _LINEAR
    # The positions of scores at the ends of the scale's domain, such as exactly 0 and 1.
    ends: Range = (-np.inf, np.inf)
    # Whether low scores are the ones that are flagged.
    lower: bool = False

    @property
    def is_linear(self) -> bool:
        """Whether positions are the scores themselves."""
        return self.scale is _LINEAR

    def place(self, scores: ArrayLike) -> Floats:
        """Return the positions of `scores`."""
        scores = np.asarray(scores, dtype=np.float64)
        if self.is_linear:
            return scores
        least, most = self.scale.domain
        with np.errstate(divide="ignore"):
            within = self.scale.forward(scores.clip(least, most)).clip(*self.ends)
        return np.select([scores < least, scores > most], [-np.inf, np.inf], within)

    def cuts(self, positions: ArrayLike) -> Floats:
        """Return the thresholds that flag the scores at and beyond these positions."""
        positions = np.asarray(positions, dtype=np.float64)
        if self.is_linear:
            return positions
        least, most = self.scale.domain
        with np.errstate(over="ignore"):
            cuts = self.scale.inverse(positions)
        # Rounding to an end of the domain would flag the rows there too soon.
        if self.lower:
            cuts = cuts.clip(max=np.nextafter(most, least))
        else:
            cuts = cuts.clip(min=np.nextafter(least, most))
        first, last = self.ends
        return np.select([positions < first, positions > last], [-np.inf, np.inf], cuts)


@cached(1)
def grades(curve: RankedCurve, /) -> Floats | None:
    """Return the distinct scores, if they are few and far enough apart to have a bar each."""
    distinct: set[float] = set()
    for values in (curve.positives.values, curve.negatives.values):
        index = 0
        while index < len(values) and len(distinct) <= _MOST_GRADES:
            distinct.add(float(values[index]))
            index = int(values.searchsorted(values[index], "right"))
    scores = np.array(sorted(distinct))
    if not 1 < len(scores) <= _MOST_GRADES or np.abs(scores).max() > _HUGE:
        return None
    apart = np.diff(scores).min() * _MOST_GRADES >= np.ptp(scores)
    return scores if apart and is_wide(scores[0], scores[-1]) else None


def _span(curve: RankedCurve, scale: _Scale) -> Range:
    """Return the positions between which nearly all of each class lies."""
    least, most = scale.domain
    ends: list[float] = []
    for values in (curve.positives.values, curve.negatives.values):
        inner = values[values.searchsorted(least, "right") : values.searchsorted(most)]
        if len(inner):
            outliers = int(_TAIL * len(inner))
            ends += scale.forward(inner[[outliers, -1 - outliers]]).tolist()
    return min(ends, default=0.0), max(ends, default=0.0)


def is_wide(low: float, high: float) -> bool:
    """Return whether floats have enough digits to draw an axis from `low` to `high`."""
    return high - low > 1e-9 * abs(high) + 1 / _HUGE


def _linear_axis(curve: RankedCurve) -> ScoreAxis:
    low, high = _span(curve, _LINEAR)
    scores = grades(curve)
    if scores is not None:
        low, high = scores[[0, -1]].tolist()
        # The bars of the outer grades reach nearly half a step beyond them.
        room = max(_ROOM * (high - low), 0.6 * float(np.diff(scores).min()))
    elif is_wide(low, high):
        room = _ROOM * (high - low)
    else:
        room = abs(high) / 2 or 0.5
    low -= room
    high += room
    if curve.origin.grades:
        ticks = _grade_ticks(curve.origin.grades, low, high)
    else:
        ticks = linear_ticks(low, high, as_percent=False, horizontal=True)
    return ScoreAxis("", low, high, ticks, lower=curve.lower)


def _grade_ticks(names: tuple[str, ...], low: float, high: float) -> Ticks:
    """Return the names of as many ordered grades as have room. Grade k stands at k."""
    ticks = [
        (rank, short_name(name, names, _LONGEST_GRADE))
        for rank, name in enumerate(names)
        if low <= rank <= high
    ]
    return spaced(ticks, high - low, horizontal=True)


def _tick_label(score: float) -> str:
    if 0 < 1 - score < 5e-5:
        shortfall = float(f"{1 - score:.0e}")
        return f"1−{_tick_label(shortfall)}"
    if score == 0 or 1e-3 <= score < 1e5:
        return f"{score:g}"
    return np.format_float_scientific(score, 5, trim="-", exp_digits=1).replace("+", "")


def _nonlinear_axis(curve: RankedCurve, scale: _Scale) -> ScoreAxis | None:
    """Return an axis on `scale`, or None if that scale cannot show these scores."""
    lowest, highest = curve.score_range
    least, most = scale.domain
    if lowest < least or highest > most:
        return None
    span = _span(curve, scale)
    if not is_wide(*span):
        return None
    first, last = span
    width = last - first
    ends = [-np.inf, np.inf]
    if lowest == least:
        first -= _GAP * width
        ends[0] = first
    if highest == most:
        last += _GAP * width
        ends[1] = last
    room = _ROOM * width
    axis = ScoreAxis(
        "", first - room, last + room, (), scale=scale, ends=(ends[0], ends[1]), lower=curve.lower
    )
    return replace(axis, ticks=_nonlinear_ticks(curve, axis, span))


def _nonlinear_ticks(curve: RankedCurve, axis: ScoreAxis, span: Range) -> Ticks:
    scale = axis.scale
    round_scores = np.array(scale.round_scores)
    places = axis.place(round_scores)
    on_axis = (places > max(axis.low, axis.ends[0])) & (places < min(axis.high, axis.ends[1]))
    scores = [score for score in curve.score_range if score in scale.domain]
    scores += round_scores[on_axis].tolist()
    if np.count_nonzero(on_axis) < _FEWEST_ROUND_TICKS:
        start, stop = scale.inverse(np.array(span)).tolist()
        scores += round_numbers(start, stop, 5)
    ticks = zip(axis.place(scores).round(12).tolist(), map(_tick_label, scores), strict=True)
    return spaced(ticks, axis.high - axis.low, horizontal=True)


def class_shares(curve: RankedCurve, cuts: Floats) -> list[Floats]:
    """Return the positives' and the negatives' shares below, between and above ascending cuts."""
    flagged_below_all, flagged_above_all = (0, 1) if curve.lower else (1, 0)
    return [
        np.abs(np.diff(ranking.rate(cuts), prepend=flagged_below_all, append=flagged_above_all))
        for ranking in (curve.positives, curve.negatives)
    ]


def _bars_filled(curve: RankedCurve, axis: ScoreAxis, domain: Range) -> float:
    """Return over how many bars a class is spread in effect: the exponential of the entropy.

    Only the rows strictly within `domain` count.
    """
    least, most = domain
    if curve.lower:
        most = np.nextafter(most, least)
    else:
        least = np.nextafter(least, most)
    edges = axis.from_unit(np.arange(1, _TRIAL_BARS) / _TRIAL_BARS)
    cuts = np.array([least, *axis.cuts(edges).clip(least, most), most])
    within = [shares[1:-1] for shares in class_shares(curve, cuts)]
    entropies = [entr(shares / shares.sum()).sum() for shares in within if shares.any()]
    return float(np.exp(np.mean(entropies or [0])))


@cached(2)
def score_axis(curve: RankedCurve, label: str, /) -> ScoreAxis:
    """Return the axis that suits a curve's scores. Its label names a scale that is not linear."""
    linear = replace(_linear_axis(curve), label=label)
    nonlinear = _nonlinear_axis(curve, _LOGIT) or _nonlinear_axis(curve, _LOG)
    if nonlinear is None or curve.origin.grades or grades(curve) is not None:
        return linear
    # Rows at exactly 0 or 1 pile up on any scale, so the gain is also judged without them.
    gain = max(
        _bars_filled(curve, nonlinear, domain) / _bars_filled(curve, linear, domain)
        for domain in (_LINEAR.domain, nonlinear.scale.domain)
    )
    if gain < _GAIN:
        return linear
    return replace(nonlinear, label=f"{label} ({nonlinear.scale.name} scale)")
