"""The bars of a histogram of scores, which follow the scores' steps where they have any."""

from dataclasses import dataclass

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.plots.score_axis import INSIDE, ScoreAxis, class_shares, grades, is_wide
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached

_FEWEST_BARS = 12
_MOST_BARS = 70
# Half the width of a grade's bar, as a share of the least distance between grades.
_HALF_GRADE = 0.4
# How many scores of each class are looked at to find their steps.
_PROBES = 200
# Scores that are closer than this share of their span differ by rounding alone.
_ROUNDING = 1e-7
# How far a score may be off the lattice, as 0.33 is off a third: in steps, and along the axis.
_STEP_TOLERANCE = 0.1
_AXIS_TOLERANCE = 0.01


@dataclass(frozen=True)
class _Lattice:
    """Scores that are whole steps apart, such as integers, halves or rounded probabilities."""

    origin: float
    step: float

    def nearest(self, scores: Floats) -> Floats:
        """Return the points of the lattice that are nearest to `scores`."""
        return self.origin + self.step * np.round((scores - self.origin) / self.step)


@cached(1)
def _lattice(curve: RankedCurve, axis: ScoreAxis, /) -> _Lattice | None:
    """Return the lattice of the scores that are on the axis, judged by a few of them."""
    least, most = axis.cuts([axis.low, axis.high])
    probes = []
    for values in (curve.positives.values, curve.negatives.values):
        on_axis = values[values.searchsorted(least, "right") : values.searchsorted(most)]
        if len(on_axis):
            spread = on_axis[np.linspace(0, len(on_axis) - 1, _PROBES).astype(int)]
            next_higher = on_axis.take(on_axis.searchsorted(spread, "right"), mode="clip")
            probes += [*spread, *next_higher]
    scores = np.unique(probes)
    if len(scores) < 2 or not is_wide(scores[0], scores[-1]):
        return None
    span = np.ptp(scores)
    gaps = np.diff(scores)
    # The whole span gives the step more exactly than one gap does.
    step = span / np.round(span / gaps[gaps > _ROUNDING * span].min(initial=span))
    lattice = _Lattice(float(scores[0]), float(step))
    rounded = lattice.nearest(scores).clip(scores[0], scores[-1])
    fits = np.abs(scores - rounded).max() <= _STEP_TOLERANCE * step
    # Scores of 1e-30 and 1e-9 both round to 0, but lie far apart on a logarithmic axis.
    shifts = axis.to_unit(axis.place(scores)) - axis.to_unit(axis.place(rounded))
    return lattice if fits and np.abs(shifts).max() <= _AXIS_TOLERANCE else None


@dataclass(frozen=True, eq=False)
class ScoreBars:
    """Both classes' bars. Scores beyond the axis fall into the outer ones."""

    # The positions of all edges, and the scores at the inner ones.
    edges: Floats
    cuts: Floats
    # The positives' share in each bar, and in a second row the negatives'.
    shares: Floats
    # For each bar, the height at which it would hold a whole class.
    full_heights: Floats
    # The outlines, where the tallest bar is 1. The negatives hang below the line.
    x: Floats
    above: Floats
    below: Floats


@cached(1)
def score_bars(curve: RankedCurve, axis: ScoreAxis, /) -> ScoreBars:
    """Return the histogram of a curve's scores. A bar's area is its share of the class."""
    edges = _edges(curve, axis)
    cuts = axis.cuts(edges[1:-1])
    shares = np.array(class_shares(curve, cuts))
    widths = np.diff(axis.to_unit(edges))
    # The frame cuts the outer bars short, which must not make them taller.
    least_width = np.median(widths) if axis.is_linear else 1 / (_MOST_BARS + 1)
    widths[[0, -1]] = widths[[0, -1]].clip(min=least_width)
    full_heights = 1 / widths / (shares / widths).max()
    positives, negatives = (np.pad(row.repeat(2), 1) for row in shares * full_heights)
    return ScoreBars(edges, cuts, shares, full_heights, edges.repeat(2), positives, -negatives)


def _edges(curve: RankedCurve, axis: ScoreAxis) -> Floats:
    """Return the edges of a bar for each grade, with gaps between, or else of about equal bars."""
    low, high = axis.from_unit(INSIDE)
    scores = grades(curve)
    if scores is not None:
        half_bar = _HALF_GRADE * np.diff(scores).min()
        sides = np.ravel(scores[:, None] + [-half_bar, half_bar])
        if low < sides[0] and sides[-1] < high:
            return np.array([low, *sides, high])
    count = int(np.clip(2.5 * curve.size ** (1 / 3), _FEWEST_BARS, _MOST_BARS))
    lattice = _lattice(curve, axis)
    if lattice is None:
        return np.linspace(low, high, count + 1)
    inner = axis.place(_cuts_between_steps(curve, axis, lattice, count))
    return np.array([low, *np.unique(inner[(low < inner) & (inner < high)]), high])


def _cuts_between_steps(
    curve: RankedCurve, axis: ScoreAxis, lattice: _Lattice, count: int
) -> Floats:
    """Return the scores that part about `count` bars, each of which is whole steps wide.

    Equal bars would hold now three steps and now four, and so draw spikes in flat data.
    """
    half_step = lattice.step / 2
    width = (axis.high - axis.low) / count
    start = axis.low
    if axis.is_linear:
        width = lattice.step * max(1, round(width / lattice.step))
        start += (lattice.origin - axis.low) % width
    first_scores = axis.cuts(np.arange(start, axis.high + width, width))
    lowest, highest = curve.score_range
    cuts = np.append(lattice.nearest(first_scores) - half_step, [-np.inf, np.inf])
    return cuts.clip(lowest - half_step, highest + half_step)


def beside_bars(curve: RankedCurve, axis: ScoreAxis, threshold: float) -> float:
    """Return a threshold that flags the same rows, and whose line cuts no grade's bar in two."""
    if not np.isfinite(threshold):
        return threshold
    scores = grades(curve)
    if scores is not None:
        half_step = np.diff(scores).min() / 2
        nearest = scores[np.abs(scores - threshold).argmin()]
    elif lattice := _lattice(curve, axis):
        half_step = lattice.step / 2
        nearest = lattice.nearest(np.array(threshold))
    else:
        return threshold
    if abs(threshold - nearest) >= half_step:
        return threshold
    is_flagged = abs(curve.stricter(threshold, ties=True) - nearest) < half_step
    cut_is_above = is_flagged == curve.lower
    return float(nearest + half_step if cut_is_above else nearest - half_step)
