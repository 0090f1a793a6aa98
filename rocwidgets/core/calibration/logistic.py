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
_MOST_HALVINGS = 60


@dataclass(frozen=True, eq=False)
class ClassRows:
    """The rows of one class in order: their `x`, the `outcome` to predict, and their weight.

    The class weighs `share` in all. `shares` divides that among the rows; None does so equally.
    """

    x: Floats
    outcome: float
    share: float
    shares: Floats | None = None

    def grouped(self) -> ClassRows:
        """Return runs of neighbouring rows, each as one row at its mean."""
        starts = np.arange(0, len(self.x), len(self.x) // _GROUPS + 1)
        sizes = np.diff(starts, append=len(self.x))
        if self.shares is None:
            shares = sizes / len(self.x)
        else:
            shares = np.add.reduceat(self.shares, starts)
        return replace(self, x=np.add.reduceat(self.x, starts) / sizes, shares=shares)


def sides_of(curve: RankedCurve, x_of: Callable[[Floats], Floats], prior: float) -> list[ClassRows]:
    """Return the positives and the negatives, weighted so that the prevalence is `prior`."""
    return [
        ClassRows(x_of(curve.positives.ordered), 1.0, prior, row_shares(curve.positives)),
        ClassRows(x_of(curve.negatives.ordered), 0.0, 1 - prior, row_shares(curve.negatives)),
    ]


def separated(curve: RankedCurve) -> bool:
    """Return whether the classes share one score at most, so that no slope is steep enough."""
    positives = curve.positives.values
    negatives = curve.negatives.values
    return bool(positives[0] >= negatives[-1] or negatives[0] >= positives[-1])


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted line, on which the log odds are `intercept + slope * x`.

    `variance` is that of the last parameter that was fitted, for rows that weigh 1 in all.
    """

    intercept: float
    slope: float
    variance: float


def _derivatives(classes: Sequence[ClassRows], line: Floats) -> tuple[Floats, Floats]:
    """Return the gradient of the mean log likelihood at `line`, and the information matrix."""
    intercept, slope = line
    gradient = np.zeros(2)
    information = np.zeros((2, 2))
    for rows in classes:
        is_positive = rows.outcome > 0.5
        sign = 1 if is_positive else -1
        # A softened outcome leaves this chance to the other class.
        softening = 1 - rows.outcome if is_positive else rows.outcome
        weight = rows.share / len(rows.x) if rows.shares is None else rows.share
        for block in blocks(len(rows.x)):
            x = rows.x[block]
            # The chance of the other class keeps its digits where the fit is nearly certain.
            other = expit(-sign * intercept - sign * slope * x)
            residuals = sign * (other - softening)
            variances = other * (1 - other)
            if rows.shares is not None:
                residuals *= rows.shares[block]
                variances *= rows.shares[block]
            cross = variances @ x
            gradient += weight * np.array([residuals.sum(), residuals @ x])
            information += weight * np.array(
                [[variances.sum(), cross], [cross, (variances * x) @ x]]
            )
    return gradient, information


def _newton(classes: Sequence[ClassRows], line: Floats, free: int) -> tuple[Floats, float]:
    """Return the line with its first `free` parameters fitted, and the last one's variance.

    Both are NaN where floats cannot tell the top of the likelihood from its surroundings.
    """
    gradient, information = _derivatives(classes, line)
    stride = 1.0
    for _ in range(_MOST_STEPS):
        if not np.isfinite(information).all():
            break
        # Far from the data the likelihood is straight, and Newton's step would have no end.
        reach = 10 + np.abs(line).max()
        damping = np.abs(gradient[:free]).max() / reach * np.eye(free)
        try:
            covariance = np.linalg.inv(information[:free, :free] + damping)
        except np.linalg.LinAlgError:
            break
        step = np.zeros(2)
        step[:free] = covariance @ gradient[:free]
        if (np.abs(step) <= _LAST_STEP * (1 + np.abs(line))).all():
            return line + step, float(covariance[-1, -1])
        step *= stride
        rise = gradient @ step
        for _ in range(_MOST_HALVINGS):
            gradient, information = _derivatives(classes, line + step)
            if gradient @ step > -rise / 2:  # It has not gone far past the top.
                break
            step = step / 2
            rise = rise / 2
        line = line + step
        # In an exponential tail each step is as short as the last, unless they are stretched.
        stride = 2 * stride if gradient @ step > rise / 3 else 1.0
    return np.full(2, np.nan), np.nan


@np.errstate(over="ignore", invalid="ignore")
def _fitted(classes: Sequence[ClassRows], start: Floats, free: int) -> tuple[Floats, float]:
    """Return what `_newton` does, but start many rows from the fit of their groups."""
    if max(len(rows.x) for rows in classes) > 4 * _GROUPS:
        grouped = [rows.grouped() for rows in classes]
        groups_overlap = max(rows.x.min() for rows in grouped) < min(
            rows.x.max() for rows in grouped
        )
        if free == 1 or groups_overlap:
            rough, _ = _newton(grouped, start, free)
            if not np.isnan(rough).any():
                start = rough
    return _newton(classes, start, free)


def fit_intercept(classes: Sequence[ClassRows]) -> Fit:
    """Return the best line of slope 1."""
    middle = sum(rows.share * rows.x[len(rows.x) // 2] for rows in classes)
    line, variance = _fitted(classes, np.array([logit(classes[0].share) - middle, 1]), free=1)
    return Fit(float(line[0]), 1.0, variance)


def fit_line(classes: Sequence[ClassRows]) -> Fit:
    """Return the best line. `x` must vary, and the classes overlap or have softened outcomes."""
    # Scores such as 1e9 + noise, or 1e-9 * noise, would leave no digits for the slope.
    quartiles = np.concatenate([rows.x[np.array([1, 2, 3]) * len(rows.x) // 4] for rows in classes])
    centre = float(np.median(quartiles))
    unit = float(
        np.ptp(quartiles) or max(np.abs(rows.x[[0, -1]] - centre).max() for rows in classes)
    )
    scaled = [replace(rows, x=(rows.x - centre) / unit) for rows in classes]
    line, variance = _fitted(scaled, np.array([logit(classes[0].share), 0]), free=2)
    slope = float(line[1] / unit)
    return Fit(float(line[0]) - slope * centre, slope, variance / unit / unit)
