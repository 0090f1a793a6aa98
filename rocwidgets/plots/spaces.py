"""ROC, DET and precision-recall: one plot in three spaces. A space maps (FPR, TPR) to (x, y)."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.scene import Scene, Series
from rocwidgets.core.curves.path import Grid
from rocwidgets.core.curves.point import OperatingPoint, precision_of
from rocwidgets.core.rules.registry import MaxFPR, MinTPR
from rocwidgets.plots.layers import Axis
from rocwidgets.plots.ticks import deviate_ticks, linear_ticks
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.caching import cached, cached_property

Range = tuple[float, float]

# Lines across a view. With the tolerance of `simplified`, a curve is then within a pixel on
# plot areas of up to 480 pixels.
CELLS = 600
# Room around a linear view, so that a curve along its edge is seen whole.
_PADDING = 0.02
# How far beyond the axes a curve is followed, where it is out of sight.
_OVERHANG = 0.02
_ENDS = -_OVERHANG, 1 + _OVERHANG


@dataclass(frozen=True)
class Space(ABC):
    """A view of the rates from `x_range` and `y_range`."""

    x_range: Range = (0.0, 1.0)
    y_range: Range = (0.0, 1.0)
    cells: int = CELLS

    title: ClassVar[str]
    labels: ClassVar[tuple[str, str]]
    short_labels: ClassVar[tuple[str, str]] = ("", "")
    # The traits that hold the ranges, if it can be zoomed, and the widest range.
    range_traits: ClassVar[tuple[str, ...]] = ()
    widest: ClassVar[Range] = (0.0, 1.0)
    # Where a label beside a point on a curve is least likely to cover other curves.
    open_side: ClassVar[tuple[float, float]] = (1, -1)

    @abstractmethod
    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def _grid(self) -> Grid: ...

    def _axis(self, label: str, rates: Range, horizontal: bool) -> Axis:
        return rate_axis(label, rates, horizontal)

    def of(self, series: Series) -> Self:
        """The space in which one series is drawn."""
        return self

    def to_rate(self, position: ArrayLike) -> Floats:
        """The rate that an axis shows at a position."""
        return np.asarray(position, dtype=np.float64)

    def to_position(self, rate: ArrayLike) -> Floats:
        """The inverse of `to_rate`."""
        return np.asarray(rate, dtype=np.float64)

    @cached_property
    def x(self) -> Axis:
        axis = self._axis(self.labels[0], self.x_range, True)
        return replace(axis, short_label=self.short_labels[0])

    @cached_property
    def y(self) -> Axis:
        axis = self._axis(self.labels[1], self.y_range, False)
        return replace(axis, short_label=self.short_labels[1])

    @property
    def _lines(self) -> Floats:
        return np.linspace(*_ENDS, self.cells + 1)

    @cached_property
    def grid(self) -> Grid:
        """Rates less than a pixel apart in this view."""
        return self._grid()

    def to_unit(self, fpr: ArrayLike, tpr: ArrayLike) -> tuple[Floats, Floats]:
        """Rates as shares of the axes. What is out of sight stays just outside them."""
        x, y = self._map(np.asarray(fpr, dtype=np.float64), np.asarray(tpr, dtype=np.float64))
        u, v = self.shares(x, y)
        return u.clip(*_ENDS), v.clip(*_ENDS)

    def bends(self, u: Floats, v: Floats) -> Bools:
        """Which of the straight ROC segments between these positions may look curved.

        Both coordinates are monotone along one, so it stays within the box of its ends.
        """
        narrowest = np.minimum(np.abs(u[1:] - u[:-1]), np.abs(v[1:] - v[:-1]))
        return narrowest >= 0.5 / self.cells

    def from_unit(self, u: ArrayLike, v: ArrayLike) -> tuple[Floats, Floats]:
        """Shares of the axes as positions."""
        return self.x.from_unit(u), self.y.from_unit(v)

    def shares(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Positions as shares of the axes: the inverse of `from_unit`."""
        return self.x.to_unit(x), self.y.to_unit(y)

    def place(self, fpr: ArrayLike, tpr: ArrayLike) -> tuple[Floats, Floats]:
        """Where points with these rates are drawn."""
        return self.from_unit(*self.to_unit(fpr, tpr))


def in_sight(u: Floats, v: Floats) -> Bools:
    """Which of the positions from `Space.to_unit` lie within the axes."""
    return (u >= 0) & (u <= 1) & (v >= 0) & (v <= 1)


def rate_axis(label: str, rates: Range, horizontal: bool) -> Axis:
    """A linear axis of per cent."""
    low, high = rates
    room = _PADDING * (high - low)
    ticks = linear_ticks(low, high, as_percent=True, horizontal=horizontal)
    return Axis(label, low - room, high + room, ticks)


@dataclass(frozen=True)
class ROCSpace(Space):
    title = "ROC curve"
    labels = ("False positive rate (1 − specificity)", "True positive rate (sensitivity)")
    short_labels = ("False positive rate", "True positive rate")
    range_traits = ("roc_fpr_range", "roc_tpr_range")

    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        return fpr, tpr

    def _grid(self) -> Grid:
        fpr, tpr = self.from_unit(self._lines, self._lines)
        return Grid(fpr.clip(0, 1), tpr.clip(0, 1))

    def bends(self, u: Floats, v: Floats) -> Bools:
        """Only those with an end out of sight, as `to_unit` has moved that end."""
        seen = in_sight(u, v)
        return super().bends(u, v) & ~(seen[1:] & seen[:-1])


@dataclass(frozen=True)
class DETSpace(Space):
    title = "DET curve"
    labels = ("False-alarm rate (FPR)", "Miss rate (FNR)")
    range_traits = ("det_fpr_range", "det_fnr_range")
    widest = (1e-8, 1 - 1e-6)
    open_side = (-1, -1)

    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        return ndtri(fpr.clip(0, 1)), -ndtri(tpr.clip(0, 1))

    def _grid(self) -> Grid:
        x, y = self.from_unit(self._lines, self._lines[::-1])
        return Grid(ndtr(x), ndtr(-y))

    def _axis(self, label: str, rates: Range, horizontal: bool) -> Axis:
        low, high = ndtri(rates).tolist()
        return Axis(label, low, high, deviate_ticks(low, high, horizontal=horizontal))

    def to_rate(self, position: ArrayLike) -> Floats:
        return ndtr(position)

    def to_position(self, rate: ArrayLike) -> Floats:
        return ndtri(rate)


@dataclass(frozen=True)
class PRSpace(Space):
    prior: float = 0.5
    # Whether no prior was set, so that each cohort's precision is at its own prevalence.
    from_data: bool = False

    title = "Precision-recall curve"
    labels = ("Recall (true positive rate)", "Precision")
    short_labels = ("Recall (TPR)", "")
    open_side = (-1, -1)

    def _map(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        return tpr, precision_of(fpr, tpr, 1, 1, self.prior)

    def of(self, series: Series) -> Any:
        return _shared(replace(self, prior=series.curve.prevalence)) if self.from_data else self

    def _grid(self) -> Grid:
        # Precision depends on the ratio of the rates, so the lines are a ratio apart. Recalls
        # under a pixel need no lines, nor FPRs that leave precision at 1 even there.
        least_tpr = 0.5 / self.cells
        least_fpr = min(0.5, least_tpr / self.cells * self.prior / (1 - self.prior))
        fpr, tpr = (
            np.exp(np.arange(0, np.log(end), -4 / self.cells)) for end in (least_fpr, least_tpr)
        )
        return Grid(fpr[::-1], np.union1d(tpr, np.linspace(0, 1, self.cells + 1)))


@lru_cache(maxsize=256)
def _shared(space: Space) -> Space:
    """One instance for equal spaces, so that its axes and grid are made once."""
    return space


def with_cells(space: Space, cells: int) -> Space:
    """The same view for a plot area of another size."""
    return _shared(replace(space, cells=cells))


def roc_space(analysis: Analysis) -> Space:
    """The ROC view that the traits ask for."""
    whole = (0.0, 1.0)
    return _shared(ROCSpace(analysis.roc_fpr_range or whole, analysis.roc_tpr_range or whole))


def det_space(analysis: Analysis) -> Space:
    """The DET view that the traits ask for, or else one that suits the data."""
    scene = analysis.scene_of(MERGE)
    if not scene.drawable:
        return _shared(DETSpace((0.02, 0.6), (0.02, 0.6)))
    fpr = analysis.det_fpr_range or _det_ranges(scene)[0]
    return _shared(DETSpace(fpr, analysis.det_fnr_range or _det_ranges(scene)[1]))


def prior_on_show(analysis: Analysis) -> float:
    """The prior that was set, or else the prevalence of the cohort on show."""
    rivals = analysis.rivals()
    own = rivals and not rivals[0].case.lacks
    return analysis.costs.prior_or(rivals[0].curve.prevalence) if own else analysis.prior_in_use


def pr_space(analysis: Analysis) -> Space:
    """The precision-recall view at the prior in use."""
    return _shared(PRSpace(prior=prior_on_show(analysis), from_data=analysis.prior is None))


_LOW_ENDS = (0.02, 0.01, 5e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4, 5e-5, 2e-5, 1e-5, 5e-6, 2e-6, 1e-6)
_HIGH_ENDS = (0.6, 0.8, 0.9, 0.95, 0.99)
_DEEP = 1e-4


@cached(1)
def _det_ranges(scene: Scene) -> tuple[Range, Range]:
    """Far enough down for the best curve's tails, and up for the worst one's equal error.

    All classifiers count, selected or not, so that a toggle never moves the axes.
    """
    curves = [series.curve for series in scene.drawable]
    worst = max(curve.eer for curve in curves)
    # The rate of a single error: nothing lies between it and 0.
    least_fpr = max(_LOW_ENDS[-1], min(c.negatives.least_rate for c in curves))
    least_fnr = max(_LOW_ENDS[-1], min(c.positives.least_rate for c in curves))

    def fnr_at(fpr: float) -> float:
        return min(MaxFPR(limit=fpr).point(curve).fnr for curve in curves)

    def fpr_at(fnr: float) -> float:
        return min(MinTPR(limit=1 - fnr).point(curve).fpr for curve in curves)

    def above(rate: float) -> float:
        return next((end for end in _HIGH_ENDS if end > rate), _HIGH_ENDS[-1])

    def below(rate: float) -> float:
        return next((end for end in _LOW_ENDS if end < 0.9 * rate), _LOW_ENDS[-1])

    # Only a deep tail is worth following to where the other error is very common.
    high_fpr = above(max(worst + 0.45, fpr_at(least_fnr) if least_fnr < _DEEP else 0))
    high_fnr = above(max(worst + 0.45, fnr_at(least_fpr) if least_fpr < _DEEP else 0))
    return (
        (below(max(least_fpr, fpr_at(high_fnr))), high_fpr),
        (below(max(least_fnr, fnr_at(high_fpr))), high_fnr),
    )


def zoomed(space: Space, corners: Iterable[Floats]) -> dict[str, Range | None]:
    """The traits that show a box of `space`, given as a range of positions on each axis."""
    ranges = [space.to_rate(sorted(ends)).clip(*space.widest).tolist() for ends in corners]
    if any(high - low <= 1e-8 * high + 1e-12 for low, high in ranges):
        return {}  # No data has steps this fine.
    return {
        name: None if high - low > 1 - 1e-12 else (low, high)
        for name, (low, high) in zip(space.range_traits, ranges, strict=True)
    }


def _window(middle: float, width: float, bounds: Floats) -> Floats:
    """A range of that width, moved as far as is needed to keep it within `bounds`."""
    low, high = bounds
    start = max(low, min(middle - width / 2, high - width))
    return np.array([start, min(start + width, high)])


def zoomed_in(space: Space, point: OperatingPoint | None) -> dict[str, Range | None]:
    """The traits that show half of each axis, around `point` or else the middle."""
    views = space.to_position([space.x_range, space.y_range])
    middles = np.ravel(space.place(point.fpr, point.tpr)) if point else views.mean(axis=1)
    return zoomed(space, map(_window, middles, np.ptp(views, axis=1) / 2, views))


def zoomed_out(space: Space) -> dict[str, Range | None]:
    """The traits that show twice as much of each axis."""
    views, widest = (space.to_position(it) for it in ([space.x_range, space.y_range], space.widest))
    return zoomed(space, [_window(view.mean(), 2 * np.ptp(view), widest) for view in views])
