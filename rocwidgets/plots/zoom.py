"""The values of a space's range traits after zooming. None stands for all rates."""

from collections.abc import Iterable

import numpy as np

from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.plots.layers import Range
from rocwidgets.plots.spaces import Space
from rocwidgets.support.arrays import Floats

# No data has steps finer than this share of a rate.
_FINEST_SHARE = 1e-8
_ROUNDING = 1e-12


def zoomed(space: Space, corners: Iterable[Floats]) -> dict[str, Range | None]:
    """Return the traits that show a box of `space`, given as a range of positions on each axis."""
    ranges = [space.to_rate(sorted(ends)).clip(*space.widest).tolist() for ends in corners]
    if any(high - low <= _FINEST_SHARE * high + _ROUNDING for low, high in ranges):
        return {}
    return {
        name: None if high - low > 1 - _ROUNDING else (low, high)
        for name, (low, high) in zip(space.range_traits, ranges, strict=True)
    }


def zoomed_in(space: Space, point: OperatingPoint | None) -> dict[str, Range | None]:
    """Return the traits that show half of each axis, around `point` or else the middle."""
    ranges = space.to_position([space.x_range, space.y_range])
    middles = np.ravel(space.place(point.fpr, point.tpr)) if point else ranges.mean(axis=1)
    return zoomed(space, map(_window, middles, np.ptp(ranges, axis=1) / 2, ranges))


def zoomed_out(space: Space) -> dict[str, Range | None]:
    """Return the traits that show twice as much of each axis."""
    ranges = space.to_position([space.x_range, space.y_range])
    widest = space.to_position(space.widest)
    return zoomed(space, [_window(ends.mean(), 2 * np.ptp(ends), widest) for ends in ranges])


def _window(middle: float, width: float, bounds: Floats) -> Floats:
    """Return a range of that width, moved as far as is needed to keep it within `bounds`."""
    low, high = bounds
    start = max(low, min(middle - width / 2, high - width))
    return np.array([start, min(start + width, high)])
