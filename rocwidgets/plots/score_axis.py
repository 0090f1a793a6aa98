"""An axis for scores: linear, or logarithmic or logit where they would pile up on a linear one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, expit, logit

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.plots.layers import Axis
from rocwidgets.plots.ticks import linear_ticks, round_numbers, spaced
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached

# A few far outliers would squeeze everything else into one bar.
_TAIL = 0.001
_HUGE = 1e300
# Shares of the scores' span: room at each end, and the step out to scores of exactly 0 or 1.
_ROOM, _GAP = 0.04, 0.09
# Another scale must spread the rows over this many times as many bars as the linear one.
_GAIN = 1.7
_MOST_GRADES = 30
# Log-odds end at 37 beside 1, but run to -745 beside 0: that tail is shortened from here on.
_KNEE, _SOFTNESS = -40.0, 10.0


def _short_logit(scores: Floats) -> Floats:
    odds = logit(scores)
    beyond = np.maximum(_KNEE - odds, 0)
    return np.maximum(odds, _KNEE) - _SOFTNESS * np.log1p(beyond / _SOFTNESS)


def _short_expit(positions: Floats) -> Floats:
    beyond = np.maximum(_KNEE - positions, 0)
    return expit(np.maximum(positions, _KNEE) - _SOFTNESS * np.expm1(beyond / _SOFTNESS))


@dataclass(frozen=True)
class _Scale:
    """It takes the scores within `domain`, whose ends it sends to infinity."""

    name: str
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    domain: tuple[float, float]
    # Scores that may get a tick, the roundest first.
    round_scores: tuple[float, ...] = ()


_POWERS = 1, 2, 3, 4, 6, 9, 12, 15, 20, 5, 7, 8, 10, 11, 13, 14, 50, 100, 200, 300
_ODDS = [score for power in _POWERS for score in (float(f"1e-{power}"), 1 - 10.0**-power)]
_FILLERS = 0.2, 0.8, 0.05, 0.95, 0.02, 0.005, 0.002
_LINEAR = _Scale("", np.asarray, np.asarray, (-_HUGE, _HUGE))
_LOGIT = _Scale("logit", _short_logit, _short_expit, (0, 1), (0.5, *_ODDS, *_FILLERS))
_DECADES = sorted(range(-300, 301), key=abs)
_LOG = _Scale(
    "log", np.log, np.exp, (0, _HUGE), tuple(float(f"{m}e{p}") for m in (1, 3) for p in _DECADES)
)


@dataclass(frozen=True)
class ScoreAxis(Axis):
    """Scores at or beyond the ends of the scale's domain stand at the positions `ends`."""

    scale: _Scale = _LINEAR
    ends: tuple[float, float] = (-np.inf, np.inf)
    lower: bool = False

    def place(self, scores: ArrayLike) -> Floats:
        """Where scores stand."""
        scores = np.asarray(scores, dtype=np.float64)
        if self.scale is _LINEAR:
            return scores
        least, most = self.scale.domain
        with np.errstate(divide="ignore"):
            within = self.scale.forward(scores.clip(least, most)).clip(*self.ends)
        return np.select([scores < least, scores > most], [-np.inf, np.inf], within)

    def cuts(self, positions: ArrayLike) -> Floats:
        """The thresholds that flag what stands at and beyond these positions."""
        positions = np.asarray(positions, dtype=np.float64)
        if self.scale is _LINEAR:
            return positions
        least, most = self.scale.domain
        with np.errstate(over="ignore"):
            cuts = self.scale.inverse(positions)
        # Rounding to an end of the domain would flag the rows there too soon.
        if self.lower:
            cuts = cuts.clip(max=np.nextafter(most, least))
        else:
            cuts = cuts.clip(min=np.nextafter(least, most))
        return np.select(
            [positions < self.ends[0], positions > self.ends[1]], [-np.inf, np.inf], cuts
        )


@cached(1)
def grades(curve: RankedCurve, /) -> Floats | None:
    """The distinct scores, if they are few and far enough apart to have a bar each."""
    found: set[float] = set()
    for values in (curve.positives.values, curve.negatives.values):
        at = 0
        while at < len(values) and len(found) <= _MOST_GRADES:
            found.add(float(values[at]))
            at = int(values.searchsorted(values[at], "right"))
    scores = np.array(sorted(found))
    if not 1 < len(scores) <= _MOST_GRADES or np.abs(scores).max() > _HUGE:
        return None
    apart = np.diff(scores).min() * _MOST_GRADES >= np.ptp(scores)
    return scores if apart and _is_wide(scores[0], scores[-1]) else None


def _span(curve: RankedCurve, scale: _Scale) -> tuple[float, float]:
    """The positions between which nearly all of each class lies."""
    ends: list[float] = []
    for values in (curve.positives.values, curve.negatives.values):
        least, most = scale.domain
        inner = values[values.searchsorted(least, "right") : values.searchsorted(most)]
        outliers = int(_TAIL * len(inner))
        ends += scale.forward(inner[[outliers, -1 - outliers]]).tolist() if len(inner) else []
    return min(ends, default=0.0), max(ends, default=0.0)


def _is_wide(low: float, high: float) -> bool:
    return high - low > 1e-9 * abs(high) + 1 / _HUGE


def _linear_axis(curve: RankedCurve) -> ScoreAxis:
    low, high = _span(curve, _LINEAR)
    room = _ROOM * (high - low) if _is_wide(low, high) else abs(high) / 2 or 0.5
    if (scores := grades(curve)) is not None:
        low, high = scores[[0, -1]].tolist()
        room = max(_ROOM * (high - low), 0.6 * float(np.diff(scores).min()))
    low, high = low - room, high + room
    ticks = linear_ticks(low, high, as_percent=False, horizontal=True)
    return ScoreAxis("", low, high, ticks, lower=curve.lower)


def _tick_label(score: float) -> str:
    if 0 < 1 - score < 5e-5:
        return f"1−{_tick_label(float(f'{1 - score:.0e}'))}"
    if score == 0 or 1e-3 <= score < 1e5:
        return f"{score:g}"
    return np.format_float_scientific(score, 5, trim="-", exp_digits=1).replace("+", "")


def _bent_axis(curve: RankedCurve, scale: _Scale) -> ScoreAxis | None:
    """None if the scale cannot show these scores."""
    (lowest, highest), (least, most) = curve.score_range, scale.domain
    if lowest < least or highest > most or not _is_wide(*(span := _span(curve, scale))):
        return None
    width = span[1] - span[0]
    first = span[0] - _GAP * width * (lowest == least)
    last = span[1] + _GAP * width * (highest == most)
    low, high = first - _ROOM * width, last + _ROOM * width
    ends = first if lowest == least else -np.inf, last if highest == most else np.inf
    axis = ScoreAxis("", low, high, (), scale=scale, ends=ends, lower=curve.lower)
    scores = [it for it in (lowest, highest) if it in scale.domain]
    round_scores = np.array(scale.round_scores)
    places = axis.place(round_scores)
    within = (places > max(low, ends[0])) & (places < min(high, ends[1]))
    inner = round_scores[within]
    scores += inner.tolist()
    if len(inner) < 3:
        start, stop = scale.inverse(np.array(span)).tolist()
        scores += round_numbers(start, stop, 5)
    ticks = zip(axis.place(scores).round(12).tolist(), map(_tick_label, scores), strict=True)
    return replace(axis, ticks=spaced(ticks, high - low, horizontal=True))


def class_shares(curve: RankedCurve, cuts: Floats) -> list[Floats]:
    """Each class's share below, between and above ascending cuts: positives, then negatives."""
    ends = (0, 1) if curve.lower else (1, 0)
    return [
        np.abs(np.diff(ranking.rate(cuts), prepend=ends[0], append=ends[1]))
        for ranking in (curve.positives, curve.negatives)
    ]


def _bars_filled(curve: RankedCurve, axis: ScoreAxis) -> float:
    """Over how many of 40 bars a class is spread, in effect: the exponential of the entropy."""
    shares = class_shares(curve, axis.cuts(axis.from_unit(np.arange(1, 40) / 40)))
    return float(np.exp(entr(shares).sum(axis=1).mean()))


@cached(2)
def score_axis(curve: RankedCurve, label: str, /) -> ScoreAxis:
    """The axis that suits a classifier's scores. Its label names a scale that is not linear."""
    linear = _linear_axis(curve)
    bent = _bent_axis(curve, _LOGIT) or _bent_axis(curve, _LOG)
    graded = grades(curve) is not None
    if bent is None or graded or _bars_filled(curve, bent) < _GAIN * _bars_filled(curve, linear):
        return replace(linear, label=label)
    return replace(bent, label=f"{label} ({bent.scale.name} scale)")
