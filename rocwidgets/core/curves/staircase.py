"""The exact shape of a ROC curve without its scores, and the vertical mean of several."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import SMALL, Grid, Path
from rocwidgets.core.curves.point import precision_of
from rocwidgets.core.curves.sorting import sorted_with_order
from rocwidgets.support.arrays import Floats, ends_of_runs, frozen
from rocwidgets.support.caching import cached_property


@dataclass(frozen=True, eq=False)
class Staircase:
    """A ROC curve as the steps on which it rises. Between them it is flat.

    Its size follows the positives alone, so the curves of all classes fit in memory together.
    Step i rises to `tpr[i]` while the FPR goes from `left[i]` to `right[i]`. Only ties make a
    step slope, and without any the two are the same array.
    """

    left: Floats
    right: Floats
    tpr: Floats
    auc: float
    # The weighted share of the positives.
    prevalence: float
    # For scores that were counted in bins, the most by which `auc` can differ from the exact one.
    auc_error: float = 0.0

    @classmethod
    def of(cls, curve: RankedCurve) -> Staircase:
        """Return the shape of `curve`, with a step for each distinct score of its positives."""
        before, tied = curve.overlap
        left = curve.negatives.share(before)
        right = left if tied is before else curve.negatives.share(tied)
        tpr = curve.positives.steps()[1] / curve.positives.total
        return cls(left, right, tpr, curve.auc, curve.prevalence, curve.auc_error)

    @property
    def rises(self) -> Floats:
        """The height of each step."""
        return np.diff(self.tpr, prepend=0)

    def average_precision(self, prior: float | None = None) -> float:
        """Return the step sum under the precision-recall curve, at the prevalence `prior`."""
        prior = self.prevalence if prior is None else prior
        return float((precision_of(self.right, self.tpr, 1, 1, prior) * self.rises).sum())

    @cached_property
    def path(self) -> Path:
        """The whole polyline."""
        # Vertical steps at one FPR are one line.
        is_corner = np.append(self.left[:-1] < self.right[1:], True)
        tops = self.tpr.compress(is_corner)
        left = self.left.compress(is_corner)
        right = left if self.left is self.right else self.right.compress(is_corner)
        return _polyline(left, right, tops[:-1], tops)

    @cached_property
    def convex(self) -> Path:
        """The corners of its convex hull."""
        return Path(np.r_[0, self.right, 1], np.r_[0, self.tpr, 1]).convex

    def trace(self, grid: Grid) -> Path:
        """Return exact points of the curve, between which it strays by no more than a cell."""
        last = len(self.tpr) - 1
        if last < SMALL:
            return self.path
        # The line of an FPR may cross the flat run before a step, which starts at the previous one.
        at_fpr = self.right.searchsorted(grid.fpr)
        steps = np.concatenate([[0, last], self.tpr.searchsorted(grid.tpr), at_fpr, at_fpr - 1])
        steps = np.unique(steps.clip(0, last))
        feet = self.tpr[steps[1:] - 1]
        return _polyline(self.left[steps], self.right[steps], feet, self.tpr[steps])


def _polyline(left: Floats, right: Floats, feet: Floats, tops: Floats) -> Path:
    """Return the line through both ends of some steps. `feet` lacks the first one's, which is 0."""
    fpr = np.zeros(2 * len(tops) + 2)
    tpr = np.zeros_like(fpr)
    fpr[1:-1:2] = left
    tpr[3:-1:2] = feet
    fpr[2:-1:2] = right
    tpr[2:-1:2] = tops
    fpr[-1] = tpr[-1] = 1
    distinct = ends_of_runs(fpr) | ends_of_runs(tpr)
    fpr = fpr[distinct]
    tpr = tpr[distinct]
    return Path(frozen(fpr), frozen(tpr))


class _Ramp(NamedTuple):
    """A continuous, rising polyline, which is flat beyond its ends."""

    fpr: Floats
    height: Floats

    def at(self, fpr: Floats) -> Floats:
        """Return the height at each of `fpr`."""
        return np.interp(fpr, self.fpr, self.height)


def vertical_mean(curves: Sequence[Staircase], weights: Floats) -> Staircase:
    """Return the weighted mean of the curves' TPR at every FPR. Its area is the mean of theirs.

    Reading each curve at the bends of all would take classes times rows. So the vertical steps
    are sorted together instead, and only the sloping ones are interpolated.
    """
    auc = float(np.average([curve.auc for curve in curves], weights=weights))
    prevalence = float(np.average([curve.prevalence for curve in curves], weights=weights))
    auc_error = float(np.average([curve.auc_error for curve in curves], weights=weights))
    shares = (weights / weights.sum()).tolist()
    parts = [_split(curve, share) for curve, share in zip(curves, shares, strict=True)]
    ramps = [part.ramp for part in parts if part.ramp is not None]
    fpr, order = sorted_with_order(np.concatenate([part.fpr for part in parts]))
    tpr = np.concatenate([part.jumps for part in parts]).take(order).cumsum()
    is_top = ends_of_runs(fpr)
    left = right = fpr.compress(is_top)
    tpr = tpr.compress(is_top)
    if ramps:
        left, right, tpr = _with_ramp(left, tpr, _sum_of(ramps))
    # Rounding must neither make the curve fall nor leave it short of 1.
    tpr = np.maximum.accumulate(tpr)
    return Staircase(left, right, tpr / tpr[-1], auc, prevalence, auc_error)


class _Parts(NamedTuple):
    """A curve as the sum of vertical `jumps` at each of `fpr`, and of its sloping steps."""

    fpr: Floats
    jumps: Floats
    ramp: _Ramp | None


def _split(curve: Staircase, share: float) -> _Parts:
    """Return the parts of `curve`, scaled to this `share` of its height."""
    if curve.left is curve.right:
        # Positives with no negative between them make one jump.
        is_top = ends_of_runs(curve.left)
        jumps = share * np.diff(curve.tpr.compress(is_top), prepend=0)
        return _Parts(curve.left.compress(is_top), jumps, None)
    rises = share * curve.rises
    slopes = curve.left < curve.right
    ramp = None
    if slopes.any():
        ends = np.column_stack([curve.left[slopes], curve.right[slopes]]).ravel()
        heights = np.append(0, rises[slopes].cumsum().repeat(2)[:-1])
        distinct = ends_of_runs(ends)
        ramp = _Ramp(ends[distinct], heights[distinct])
    return _Parts(curve.left[~slopes], rises[~slopes], ramp)


def _sum_of(ramps: Sequence[_Ramp]) -> _Ramp:
    """Add up ramps by halves, so that each bend is read only a few times."""
    if len(ramps) == 1:
        return ramps[0]
    first = _sum_of(ramps[: len(ramps) // 2])
    second = _sum_of(ramps[len(ramps) // 2 :])
    fpr = np.union1d(first.fpr, second.fpr)
    return _Ramp(fpr, first.at(fpr) + second.at(fpr))


def _with_ramp(fpr: Floats, tops: Floats, ramp: _Ramp) -> tuple[Floats, Floats, Floats]:
    """Return `left`, `right` and `tpr` of the sum of `ramp` and of jumps to `tops` at `fpr`."""
    bends = np.union1d(fpr, ramp.fpr)
    heights = np.append(0, tops)
    sloped = ramp.at(bends)
    feet = sloped + heights[fpr.searchsorted(bends, "left")]
    heads = sloped + heights[fpr.searchsorted(bends, "right")]
    # Each bend has a step that slopes up to it, and then a vertical one.
    right = bends.repeat(2)
    left = np.append(bends[0], right[:-1])
    tpr = np.column_stack([feet, heads]).ravel()
    rising = np.diff(tpr, prepend=0) > 0
    return left[rising], right[rising], tpr[rising]
