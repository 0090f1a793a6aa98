"""Logistic regression of the class on one number, for rows that a curve has sorted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from rocwidgets.core.calibration.reliability import row_shares
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.support.arrays import Floats, blocks

# So many groups of neighbouring rows give a start from which all rows need two steps.
_GROUPS = 4_000
# Newton's error after a step of this size is about its square.
_LAST_STEP = 1e-7
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class Side:
    """The rows of one class in order: their `x`, the `outcome` to predict, and their weight.

    The class weighs `share` in all. `shares` divides that among the rows; None does so equally.
    """

    x: Floats
    outcome: float
    share: float
    shares: Floats | None = None

    def grouped(self) -> Side:
        """Runs of neighbouring rows, each as one row at its mean."""
        starts = np.arange(0, len(self.x), len(self.x) // _GROUPS + 1)
        sizes = np.diff(starts, append=len(self.x))
        shares = (
            sizes / len(self.x) if self.shares is None else np.add.reduceat(self.shares, starts)
        )
        return replace(self, x=np.add.reduceat(self.x, starts) / sizes, shares=shares)


def sides_of(curve: RankedCurve, x_of: Callable[[Floats], Floats], prior: float) -> list[Side]:
    """The positives and the negatives, weighted so that the target's share is `prior`."""
    classes = (curve.positives, 1.0, prior), (curve.negatives, 0.0, 1 - prior)
    return [Side(x_of(it.ordered), y, share, row_shares(it)) for it, y, share in classes]


def separated(curve: RankedCurve) -> bool:
    """Whether the classes overlap in one score at most, so that no slope is steep enough."""
    first, second = curve.positives.values, curve.negatives.values
    return bool(first[0] >= second[-1] or second[0] >= first[-1])


@dataclass(frozen=True, eq=False)
class Fit:
    """The log odds are `intercept + slope * x`. `variance` is the last free parameter's, from
    rows that weigh 1 in all."""

    intercept: float
    slope: float
    variance: float


def _derivatives(sides: Sequence[Side], line: Floats) -> tuple[Floats, Floats]:
    """The gradient of the mean log likelihood in intercept and slope, and the information."""
    sums = np.zeros(5)
    for side in sides:
        sign, doubt = (1, 1 - side.outcome) if side.outcome > 0.5 else (-1, side.outcome)
        for block in blocks(len(side.x)):
            x = side.x[block]
            # The chance of the other class keeps its digits where the fit is nearly certain.
            other = expit(-sign * line[0] - sign * line[1] * x)
            residuals, spread, weight = sign * (other - doubt), other * (1 - other), side.share
            if side.shares is None:
                weight /= len(side.x)
            else:
                residuals *= side.shares[block]
                spread *= side.shares[block]
            moments = residuals.sum(), residuals @ x, spread.sum(), spread @ x, (spread * x) @ x
            sums += weight * np.array(moments)
    return sums[:2], sums[[[2, 3], [3, 4]]]


def _climb(sides: Sequence[Side], line: Floats, free: int) -> tuple[Floats, float]:
    """Newton's method in the first `free` parameters: the line, and the last one's variance.

    Both are NaN where floats cannot tell the top of the likelihood from its surroundings.
    """
    gradient, information = _derivatives(sides, line)
    stride = 1.0
    for _ in range(_MOST_STEPS):
        if not np.isfinite(information).all():
            break
        # Far from the data the likelihood is straight, and Newton's step would have no end.
        reach, step = 10 + np.abs(line).max(), np.zeros(2)
        damping = np.abs(gradient[:free]).max() / reach * np.eye(free)
        try:
            covariance = np.linalg.inv(information[:free, :free] + damping)
        except np.linalg.LinAlgError:
            break
        step[:free] = covariance @ gradient[:free]
        if (np.abs(step) <= _LAST_STEP * (1 + np.abs(line))).all():
            return line + step, float(covariance[-1, -1])
        step *= stride
        rise = gradient @ step
        for _ in range(60):
            gradient, information = _derivatives(sides, line + step)
            if gradient @ step > -rise / 2:  # It has not gone far past the top.
                break
            step, rise = step / 2, rise / 2
        # In an exponential tail each step is as short as the last, unless they are stretched.
        line, stride = line + step, 2 * stride if gradient @ step > rise / 3 else 1.0
    return np.full(2, np.nan), np.nan


@np.errstate(over="ignore", invalid="ignore")
def _fitted(sides: Sequence[Side], start: Floats, free: int) -> tuple[Floats, float]:
    if max(len(side.x) for side in sides) > 4 * _GROUPS:
        grouped = [side.grouped() for side in sides]
        if free == 1 or max(it.x.min() for it in grouped) < min(it.x.max() for it in grouped):
            rough, _ = _climb(grouped, start, free)
            start = start if np.isnan(rough).any() else rough
    return _climb(sides, start, free)


def fit_intercept(sides: Sequence[Side]) -> Fit:
    """The best line of slope 1."""
    middle = sum(side.share * side.x[len(side.x) // 2] for side in sides)
    line, variance = _fitted(sides, np.array([logit(sides[0].share) - middle, 1]), 1)
    return Fit(float(line[0]), 1.0, variance)


def fit_line(sides: Sequence[Side]) -> Fit:
    """The best line. `x` must vary, and unless the outcomes are softened the classes overlap."""
    # Scores such as 1e9 + noise, or 1e-9 * noise, would leave no digits for the slope.
    quartiles = np.concatenate([it.x[np.array([1, 2, 3]) * len(it.x) // 4] for it in sides])
    centre = float(np.median(quartiles))
    unit = float(np.ptp(quartiles) or max(np.abs(it.x[[0, -1]] - centre).max() for it in sides))
    scaled = [replace(side, x=(side.x - centre) / unit) for side in sides]
    line, variance = _fitted(scaled, np.array([logit(sides[0].share), 0]), 2)
    slope = float(line[1] / unit)
    return Fit(float(line[0]) - slope * centre, slope, variance / unit / unit)
