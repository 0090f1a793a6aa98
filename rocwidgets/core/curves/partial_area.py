"""The area under a part of a curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.shares import check_share
from rocwidgets.support.arrays import FloatOrArray

Range: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class PartialArea:
    """The area under a curve over a range of FPR, or to the right of it over a range of TPR.

    Without either range, it is that of the FPR from 0 to 0.1. `standardized` applies McClish's
    correction, after which chance has 0.5 and a perfect curve 1.
    """

    fpr: Range | None = None
    tpr: Range | None = None
    standardized: bool = False

    def __bool__(self) -> bool:
        return bool(self.fpr or self.tpr)

    @property
    def _fpr_range(self) -> Range:
        return _check_range("fpr", (0, 0.1) if self.fpr is None else self.fpr)

    @property
    def last_fpr(self) -> float:
        """The end of the range of FPR, at which "tpr_at_fpr" reads a curve."""
        if self.tpr is not None:
            raise TypeError("The TPR at an FPR takes fpr=, such as 0.01, and no tpr=.")
        return self._fpr_range[1]

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest value that any curve can have."""
        # Areas beyond the possible ones are clipped to them.
        lowest, highest = self.of_each(lambda _: 0, lambda *_: np.array([np.inf, -np.inf]))
        return float(lowest), float(highest)

    def of(self, curve: RankedCurve) -> float:
        """Return the area of `curve`, interpolated at the ends of the range."""
        return float(self.of_each(curve.tpr_at, partial(_area_left, curve)))

    def of_each(
        self,
        tpr_at: Callable[[float], FloatOrArray],
        area_left: Callable[[FloatOrArray, FloatOrArray], FloatOrArray],
    ) -> FloatOrArray:
        """Return the area of many curves, given their heights and the areas to their left."""
        if self.fpr is not None and self.tpr is not None:
            raise TypeError("Give a range of fpr or of tpr, not both.")
        if self.tpr is None:
            start, end = self._fpr_range
            foot = tpr_at(start)
            top = tpr_at(end)
            area = end * top - start * foot - area_left(foot, top)
            chance = (end**2 - start**2) / 2
        else:
            start, end = _check_range("tpr", self.tpr)
            area = end - start - area_left(start, end)
            chance = (end - start) * (1 - (start + end) / 2)
        area = np.clip(area, 0, end - start)
        if self.standardized:
            return (1 + (area - chance) / (end - start - chance)) / 2
        return area


def _check_range(name: str, ends: Range) -> Range:
    if np.shape(ends) == (2,):
        start, end = (check_share(f"Each end of {name}", end) for end in ends)
        if start < end:
            return start, end
    raise ValueError(f"{name} must be a range (low, high), such as (0, 0.1), not {ends!r}.")


def _area_left(curve: RankedCurve, foot: float, top: float) -> float:
    """Return the area between the TPR axis and the curve, from one height to another."""
    heights = np.concatenate([[0.0], curve.positives.steps()[1]]) / curve.positives.total
    first = max(heights.searchsorted(foot) - 1, 0)
    end = heights.searchsorted(top)
    heights = heights[first : end + 1]
    left, right = (curve.negatives.weight(rows[first:end]) for rows in curve.overlap)
    # The part of each step that is inside the range is a trapezoid, as wide as at its middle.
    inside = heights.clip(foot, top)
    rise = np.diff(heights)
    middle = (inside[:-1] + inside[1:]) / 2 - heights[:-1]
    along = np.divide(middle, rise, out=np.zeros_like(rise), where=rise > 0)
    return float((np.diff(inside) * (left + (right - left) * along)).sum() / curve.negatives.total)
