"""An estimate with its confidence limits, and the formulas that several intervals share."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from scipy.special import expit, logit, ndtri

from rocwidgets.core.curves.point import check_number
from rocwidgets.text.formatting import html_table

Limits: TypeAlias = tuple[float, float]


class NoInterval(ValueError):
    """The data allows no interval or test. The message says why.

    >>> rw.Results([0, 0, 1], [1, 3, 2]).auc_interval()
    Traceback (most recent call last):
    rocwidgets.core.uncertainty.intervals.NoInterval: An interval needs at least 2 ...
    """


@dataclass(frozen=True, repr=False)
class Interval:
    """An `estimate` with its limits at a confidence `level`.

    `method` names the method that was used, and `notes` say what a reader should know of it.

    >>> Interval(0.9, 0.85, 0.93, 0.95, "DeLong (logit)")
    0.900 (95% interval 0.850 to 0.930; DeLong (logit))
    """

    estimate: float
    low: float
    high: float
    level: float
    method: str
    notes: tuple[str, ...] = ()
    # Why the limits meet, if they do. That is not certainty.
    no_width: str | None = None

    def _repr_html_(self) -> str:
        figures = limits_text(self.estimate, self.low, self.high, self.level)
        return html_table([[*figures, self.method, *self.notes]])

    def __repr__(self) -> str:
        text = limits_text(self.estimate, self.low, self.high, self.level)
        return "\n".join([f"{text[0]} ({text[1]}; {self.method})", *self.notes])


def limits_text(estimate: float, low: float, high: float, level: float) -> tuple[str, str]:
    """An estimate and its interval in words, with enough decimals to tell the limits apart."""
    width = high - low
    decimals = max(3, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 3
    middle, start, end = (f"{number:.{decimals}f}" for number in (estimate, low, high))
    return middle, f"{100 * level:g}% interval {start} to {end}"


def check_level(level: Any) -> float:
    """Return a confidence level as a float, or refuse it."""
    return check_number("level", level, 0, 1)


def normal_quantile(level: float) -> float:
    """Half the width of a normal interval, in standard deviations."""
    return float(ndtri((1 + level) / 2))


def wald_limits(estimate: float, sd: float, level: float, lowest: float = 0) -> tuple[float, float]:
    """Symmetric limits, cut off at `lowest` and 1."""
    reach = normal_quantile(level) * sd
    return max(estimate - reach, lowest), min(estimate + reach, 1.0)


def logit_limits(estimate: float, sd: float, level: float) -> Limits:
    """Limits of a share that are symmetric on the logit scale, and so stay between 0 and 1."""
    if not sd or not 0 < estimate < 1:
        return estimate, estimate
    reach = normal_quantile(level) * sd / (estimate * (1 - estimate))
    return float(expit(logit(estimate) - reach)), float(expit(logit(estimate) + reach))


def stretched(centre: float, limits: Limits, factor: float, within: Limits) -> Limits:
    """`limits`, each `factor` times as far from `centre`, but not beyond those `within`."""
    low, high = (end + (factor - 1) * (end - centre) for end in limits)
    return max(low, within[0]), min(high, within[1])


def wilson_limits(rate: Any, size: Any, level: float) -> tuple[Any, Any]:
    """Wilson's score limits of a rate among `size` independent rows, for floats or arrays."""
    pull = normal_quantile(level) ** 2 / size
    reach = (pull * (rate * (1 - rate) + pull / 4)) ** 0.5 + pull / 2
    # In this form nothing cancels, so the limits are exactly 0 and 1 at those rates.
    return rate**2 / (rate + reach), 1 - (1 - rate) ** 2 / (1 - rate + reach)
