"""The values of a space's range traits after zooming. None stands for all rates."""

from collections.abc import Iterable

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.rules.limited import Limited
from rocwidgets.plots.layers import Range
from rocwidgets.plots.spaces import Space
from rocwidgets.support.arrays import Floats

# No data has steps finer than this share of a rate.
_FINEST_SHARE = 1e-8
_ROUNDING = 1e-12
# A limit that allows no more than this share of errors is cramped on the full axes of ROC.
_CRAMPED_RATE = 0.05
# A zoom to a limit shows this many times the errors that it allows.
_LIMIT_ZOOM_REACH = 3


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


def is_widest(space: Space) -> bool:
    """Return whether zooming out would show no more."""
    return np.allclose([space.x_range, space.y_range], space.widest, rtol=1e-7, atol=0)


def zoomed_to_limit(scene: Scene) -> dict[str, Range | None]:
    """Return the traits that show the rule's limit on ROC, or none if the full axes do."""
    rule = scene.chosen_rule
    if not isinstance(rule, Limited) or scene.active is None or scene.case.lacks:
        return {}
    curve = scene.case.curve
    fnr = rule.limit_on("fnr")
    if fnr is not None:
        reach = _reach(fnr, curve.positives.least_rate)
        return {"roc_fpr_range": None, "roc_tpr_range": (1 - reach, 1.0)} if reach else {}
    fpr = rule.limit_on("fpr")
    if fpr is None:
        # A limit on precision or on the rows flagged lies where the rule meets it.
        point = scene.rule_points.get(scene.classifier)
        if point is None:
            return {}
        fpr = point.fpr
    reach = _reach(fpr, curve.negatives.least_rate)
    return {"roc_fpr_range": (0.0, reach), "roc_tpr_range": None} if reach else {}


def _reach(error_rate: float, rate_of_one_error: float) -> float | None:
    """Return the highest error rate to show around a cramped one, or None for any other."""
    rate = max(error_rate, rate_of_one_error, _FINEST_SHARE)
    return float(f"{_LIMIT_ZOOM_REACH * rate:.2g}") if rate <= _CRAMPED_RATE else None


def _window(middle: float, width: float, bounds: Floats) -> Floats:
    """Return a range of that width, moved as far as is needed to keep it within `bounds`."""
    low, high = bounds
    start = max(low, min(middle - width / 2, high - width))
    return np.array([start, min(start + width, high)])
