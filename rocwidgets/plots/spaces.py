"""ROC, DET and precision-recall: one plot in three spaces. A space maps (FPR, TPR) to (x, y).

Here `u` and `v` are shares of the x and the y axis, from 0 to 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from rocwidgets.analysis import Scene
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.core.curves.path import Grid
from rocwidgets.core.curves.point import Costs, precision_of
from rocwidgets.core.rules.registry import MaxFPR, MinTPR, Rule
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.layers import Axis, Range, rate_axis
from rocwidgets.plots.pooled import curve_scene
from rocwidgets.plots.ticks import deviate_ticks
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.caching import cached, cached_property

# Lines across a view. With the tolerance of `simplified`, a curve is then within a pixel on
# plot areas of up to 480 pixels.
CELLS = 600
# How far beyond the axes a curve is followed, where it is out of sight.
_OVERHANG = 0.02
_ENDS = -_OVERHANG, 1 + _OVERHANG
_ALL_RATES = 0.0, 1.0

# The rates at which an axis of DET may end by default.
_LOW_ENDS = (0.02, 0.01, 5e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4, 5e-5, 2e-5, 1e-5, 5e-6, 2e-6, 1e-6)
_HIGH_ENDS = (0.6, 0.8, 0.9, 0.95, 0.99)
# They go on to these only to hold a threshold's point.
_FAR_LOW_ENDS = (*_LOW_ENDS, 1e-7, 1e-8)
_FAR_HIGH_ENDS = (*_HIGH_ENDS, 0.998, 0.9999, 0.99999, 1 - 1e-6)
# Those axes reach at least this far above the highest equal error rate.
_ABOVE_EER = 0.45
# An axis ends at no more than this share of the lowest rate that it must show.
_ROOM = 0.9
# Only a tail that goes below this rate is followed to where the other error is very common.
_DEEP_TAIL = 1e-4


@dataclass(frozen=True)
class Space(ABC):
    """A map from rates to positions, with axes that show `x_range` and `y_range`."""

    x_range: Range = _ALL_RATES
    y_range: Range = _ALL_RATES
    cells: int = CELLS

    title: ClassVar[str]
    labels: ClassVar[tuple[str, str]]
    short_labels: ClassVar[tuple[str, str]] = ("", "")
    # The traits that hold the ranges, if it can be zoomed, and the widest range.
    range_traits: ClassVar[tuple[str, ...]] = ()
    widest: ClassVar[Range] = _ALL_RATES
    # The directions in x and y in which a label beside a curve is least likely to cover others.
    open_side: ClassVar[tuple[float, float]] = (1, -1)

    @abstractmethod
    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def _grid(self) -> Grid: ...

    def _axis(self, label: str, rates: Range, *, horizontal: bool) -> Axis:
        return rate_axis(label, rates, horizontal=horizontal)

    def of(self, series: Series) -> "Space":
        """Return the space in which one series is drawn."""
        return self

    def to_rate(self, position: ArrayLike) -> Floats:
        """Return the rate that an axis shows at a position."""
        return np.asarray(position, dtype=np.float64)

    def to_position(self, rate: ArrayLike) -> Floats:
        """Return the position at which an axis shows a rate."""
        return np.asarray(rate, dtype=np.float64)

    @cached_property
    def x(self) -> Axis:
        """The horizontal axis."""
        axis = self._axis(self.labels[0], self.x_range, horizontal=True)
        return replace(axis, short_label=self.short_labels[0])

    @cached_property
    def y(self) -> Axis:
        """The vertical axis."""
        axis = self._axis(self.labels[1], self.y_range, horizontal=False)
        return replace(axis, short_label=self.short_labels[1])

    @property
    def _grid_shares(self) -> Floats:
        return np.linspace(*_ENDS, self.cells + 1)

    @cached_property
    def grid(self) -> Grid:
        """Rates that are less than a pixel apart on these axes."""
        return self._grid()

    def to_unit(self, fpr: ArrayLike, tpr: ArrayLike) -> tuple[Floats, Floats]:
        """Return rates as shares of the axes. What is out of sight stays just outside them."""
        x, y = self._map(np.asarray(fpr, dtype=np.float64), np.asarray(tpr, dtype=np.float64))
        u, v = self.shares(x, y)
        return u.clip(*_ENDS), v.clip(*_ENDS)

    def bends(self, u: Floats, v: Floats) -> Bools:
        """Return which of the straight ROC segments between these places may look curved.

        Both coordinates are monotone along one, so it stays within the box of its ends.
        """
        narrowest = np.minimum(np.abs(u[1:] - u[:-1]), np.abs(v[1:] - v[:-1]))
        return narrowest >= 0.5 / self.cells

    def from_unit(self, u: ArrayLike, v: ArrayLike) -> tuple[Floats, Floats]:
        """Return shares of the axes as positions."""
        return self.x.from_unit(u), self.y.from_unit(v)

    def shares(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Return positions as shares of the axes."""
        return self.x.to_unit(x), self.y.to_unit(y)

    def place(self, fpr: ArrayLike, tpr: ArrayLike) -> tuple[Floats, Floats]:
        """Return the positions at which points with these rates are drawn."""
        return self.from_unit(*self.to_unit(fpr, tpr))


def in_sight(u: Floats, v: Floats) -> Bools:
    """Return which of these places lie within the axes."""
    return (u >= 0) & (u <= 1) & (v >= 0) & (v <= 1)


def within_axes(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Move the places that are out of sight to the edge of the axes."""
    # Flagging nothing has no precision, and `fmin` puts that NaN at the top.
    return u.clip(0, 1), np.fmin(v, 1).clip(0)


@dataclass(frozen=True)
class ROCSpace(Space):
    """The true positive rate against the false positive rate."""

    title = "ROC curve"
    labels = (f"{MEASURES['fpr'].label} (1 − specificity)", MEASURES["tpr"].label)
    short_labels = (MEASURES["fpr"].label, "")
    range_traits = ("roc_fpr_range", "roc_tpr_range")

    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        return fpr, tpr

    def _grid(self) -> Grid:
        fpr, tpr = self.from_unit(self._grid_shares, self._grid_shares)
        return Grid(fpr.clip(0, 1), tpr.clip(0, 1))

    def bends(self, u: Floats, v: Floats) -> Bools:
        """Return only the segments with an end out of sight, as `to_unit` has moved that end."""
        visible = in_sight(u, v)
        return super().bends(u, v) & ~(visible[1:] & visible[:-1])


@dataclass(frozen=True)
class DETSpace(Space):
    """The false negative rate against the false positive rate, both as normal deviates."""

    title = "DET curve"
    labels = (MEASURES["fpr"].label, MEASURES["fnr"].label)
    range_traits = ("det_fpr_range", "det_fnr_range")
    widest = (1e-8, 1 - 1e-6)
    open_side = (-1, -1)

    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        return ndtri(fpr.clip(0, 1)), -ndtri(tpr.clip(0, 1))

    def _grid(self) -> Grid:
        x, y = self.from_unit(self._grid_shares, self._grid_shares[::-1])
        return Grid(ndtr(x), ndtr(-y))

    def _axis(self, label: str, rates: Range, *, horizontal: bool) -> Axis:
        low, high = ndtri(rates).tolist()
        return Axis(label, low, high, deviate_ticks(low, high, horizontal=horizontal))

    def to_rate(self, position: ArrayLike) -> Floats:
        return ndtr(position)

    def to_position(self, rate: ArrayLike) -> Floats:
        return ndtri(rate)


@dataclass(frozen=True)
class PRSpace(Space):
    """Precision at `prior` against recall."""

    prior: float = 0.5
    # The priors that were set, by target. Any other series' precision is at its own prevalence.
    set_priors: tuple[tuple[Hashable, float], ...] = ()

    title = "Precision-recall curve"
    labels = ("Sensitivity (recall)", MEASURES["precision"].label)
    open_side = (-1, -1)

    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        return tpr, precision_of(fpr, tpr, 1, 1, self.prior)

    def of(self, series: Series) -> Space:
        target = series.case.target
        prior = dict(self.set_priors).get(target)
        if prior is None:
            return _shared(replace(self, prior=series.curve.prevalence, set_priors=()))
        return _shared(replace(self, prior=prior, set_priors=((target, prior),)))

    def _grid(self) -> Grid:
        # Precision depends on the ratio of the rates, so the lines are a ratio apart. Recalls
        # under a pixel need no lines, nor FPRs that leave precision at 1 even there.
        least_tpr = 0.5 / self.cells
        least_fpr = min(0.5, least_tpr / self.cells * self.prior / (1 - self.prior))
        log_step = -4 / self.cells
        fpr = np.exp(np.arange(0, np.log(least_fpr), log_step))
        tpr = np.exp(np.arange(0, np.log(least_tpr), log_step))
        return Grid(fpr[::-1], np.union1d(tpr, np.linspace(0, 1, self.cells + 1)))


@lru_cache(maxsize=256)
def _shared(space: Space) -> Space:
    """Return one instance for equal spaces, so that its axes and grid are made once."""
    return space


def with_cells(space: Space, cells: int) -> Space:
    """Return the same space for a plot area of another size."""
    return _shared(replace(space, cells=cells))


def roc_space(scene: Scene) -> Space:
    """Return the ROC space with the ranges that were set."""
    return _shared(ROCSpace(scene.roc_fpr_range or _ALL_RATES, scene.roc_tpr_range or _ALL_RATES))


def fitted_det_space(scene: Scene) -> Space:
    """Return the DET space with the ranges that were set, or some that hold every threshold."""
    return _det_space_within(scene, _det_ranges_holding_points(curve_scene(scene)))


def det_space(scene: Scene) -> Space:
    """Return `fitted_det_space` as it was when these curves were first drawn under this rule.

    Thresholds, costs and the prior can be dragged, and axes must not move under the mouse.
    """
    scene = curve_scene(scene)
    rule = replace(scene.chosen_rule, costs=Costs())
    kept = _kept_det_ranges(scene.merged_series, rule, scene.tune_on)
    if not kept:
        kept.extend(_det_ranges_holding_points(scene))
    return _det_space_within(scene, kept)


@cached(1)
def _kept_det_ranges(all_series: SeriesSet, rule: Rule, tune_on: Hashable, /) -> list[Range]:
    """Return the list in which `det_space` keeps its ranges until one of these changes."""
    return []


def _det_space_within(scene: Scene, ranges: Sequence[Range]) -> Space:
    fpr_range, fnr_range = ranges
    return _shared(DETSpace(scene.det_fpr_range or fpr_range, scene.det_fnr_range or fnr_range))


def prior_on_show(scene: Scene) -> float:
    """Return the prior that was set, or else the prevalence of the cohort on show."""
    classifiers = scene.selected_classifiers
    if classifiers and not classifiers[0].case.lacks:
        return scene.costs.prior_or(classifiers[0].curve.prevalence)
    return scene.prior_in_use


def pr_space(scene: Scene) -> Space:
    """Return the precision-recall space at the prior in use."""
    scene = curve_scene(scene)
    return _shared(PRSpace(prior=prior_on_show(scene), set_priors=tuple(scene.kept_priors.items())))


def _det_ranges_holding_points(scene: Scene) -> tuple[Range, Range]:
    """Return `_det_ranges`, widened to hold the point of each series at its threshold."""
    extremes = scene.merged_series.extremes
    if not extremes:
        narrowest = _LOW_ENDS[0], _HIGH_ENDS[0]
        return narrowest, narrowest
    maybe_points = (scene.decision_of(series).point_on(series.case) for series in extremes)
    points = [point for point in maybe_points if point]
    fpr_range, fnr_range = _det_ranges(scene.merged_series)
    return (
        _widened(fpr_range, (point.fpr for point in points)),
        _widened(fnr_range, (point.fnr for point in points)),
    )


def _widened(ends: Range, rates: Iterable[float]) -> Range:
    """Return a range with room for `rates`, except for 0 and 1, which no DET axis reaches."""
    low, high = ends
    for rate in rates:
        if 0 < rate < 1:
            low = min(low, _end_below(rate, _FAR_LOW_ENDS))
            high = max(high, _end_above(1 - _ROOM * (1 - rate), _FAR_HIGH_ENDS))
    return low, high


@cached(1)
def _det_ranges(all_series: SeriesSet) -> tuple[Range, Range]:
    """Return ranges of FPR and FNR that show the best curve's tails and the worst one's EER.

    All classifiers count, selected or not, so that a toggle never moves the axes.
    """
    curves = [series.curve for series in all_series.extremes]
    # The rate of a single error: nothing lies between it and 0.
    least_fpr = max(_LOW_ENDS[-1], min(curve.negatives.least_rate for curve in curves))
    least_fnr = max(_LOW_ENDS[-1], min(curve.positives.least_rate for curve in curves))

    def best_fnr_at(fpr: float) -> float:
        return min(MaxFPR(limit=fpr).point(curve).fnr for curve in curves)

    def best_fpr_at(fnr: float) -> float:
        return min(MinTPR(limit=1 - fnr).point(curve).fpr for curve in curves)

    needed_fpr = needed_fnr = max(curve.eer for curve in curves) + _ABOVE_EER
    if least_fnr < _DEEP_TAIL:
        needed_fpr = max(needed_fpr, best_fpr_at(least_fnr))
    if least_fpr < _DEEP_TAIL:
        needed_fnr = max(needed_fnr, best_fnr_at(least_fpr))
    high_fpr = _end_above(needed_fpr)
    high_fnr = _end_above(needed_fnr)
    low_fpr = _end_below(max(least_fpr, best_fpr_at(high_fnr)))
    low_fnr = _end_below(max(least_fnr, best_fnr_at(high_fpr)))
    return (low_fpr, high_fpr), (low_fnr, high_fnr)


def _end_above(rate: float, ends: tuple[float, ...] = _HIGH_ENDS) -> float:
    return next((end for end in ends if end > rate), ends[-1])


def _end_below(rate: float, ends: tuple[float, ...] = _LOW_ENDS) -> float:
    return next((end for end in ends if end < _ROOM * rate), ends[-1])
