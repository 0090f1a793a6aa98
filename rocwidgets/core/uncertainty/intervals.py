"""An estimate with its confidence limits, and the formulas that several intervals share."""

from dataclasses import dataclass
from typing import TypeAlias

from scipy.special import expit, logit, ndtri

from rocwidgets.core.curves.point import check_number
from rocwidgets.support.arrays import FloatOrArray
from rocwidgets.text.formatting import html_table, limits_text
from rocwidgets.text.money import money_text

Limits: TypeAlias = tuple[float, float]


class NoInterval(ValueError):
    """The error raised when the data allows no interval or test. Its message says why.

    >>> rw.Results([0, 0, 1], [1, 3, 2]).auc_interval()
    Traceback (most recent call last):
    rocwidgets.core.uncertainty.intervals.NoInterval: An interval needs at least 2 ...
    """


@dataclass(frozen=True, repr=False)
class Interval:
    """An estimate with its confidence interval.

    Attributes
    ----------
    estimate : float
        The value on the data.
    low : float
        The lower limit.
    high : float
        The upper limit.
    level : float
        The confidence level, such as 0.95.
    method : str
        The name of the method that was used.
    notes : tuple of str
        What a reader should know about this interval.
    no_width : str or None
        Why the two limits are equal, if they are. That does not mean certainty.
    is_money : bool
        Whether it is written as an amount of money.

    Examples
    --------
    >>> interval = rw.Interval(0.9, 0.85, 0.93, 0.95, "DeLong (logit)")
    >>> interval
    0.900 (95% interval 0.850 to 0.930; DeLong (logit))
    """

    estimate: float
    low: float
    high: float
    level: float
    method: str
    notes: tuple[str, ...] = ()
    no_width: str | None = None
    is_money: bool = False

    def _texts(self) -> tuple[str, str]:
        if not self.is_money:
            return limits_text(self.estimate, self.low, self.high, self.level)
        limits = f"{money_text(self.low)} to {money_text(self.high)}"
        return money_text(self.estimate), f"{100 * self.level:g}% interval {limits}"

    def _repr_html_(self) -> str:
        figures = self._texts()
        return html_table([[*figures, self.method, *self.notes]])

    def __repr__(self) -> str:
        estimate, limits = self._texts()
        return "\n".join([f"{estimate} ({limits}; {self.method})", *self.notes])


def check_level(level: object) -> float:
    """Return a confidence level as a float, or refuse it."""
    return check_number("level", level, 0, 1)


def normal_quantile(level: float) -> float:
    """Return half the width of a normal interval, in standard deviations."""
    return float(ndtri((1 + level) / 2))


def wald_limits(estimate: float, sd: float, level: float, lowest: float = 0) -> Limits:
    """Return symmetric limits, cut off at `lowest` and 1."""
    margin = normal_quantile(level) * sd
    return max(estimate - margin, lowest), min(estimate + margin, 1.0)


def logit_limits(estimate: float, sd: float, level: float) -> Limits:
    """Return a share's limits, symmetric on the logit scale and so between 0 and 1."""
    if not sd or not 0 < estimate < 1:
        return estimate, estimate
    margin = normal_quantile(level) * sd / (estimate * (1 - estimate))
    return float(expit(logit(estimate) - margin)), float(expit(logit(estimate) + margin))


def stretched(centre: float, limits: Limits, factor: float, within: Limits) -> Limits:
    """Return `limits`, each `factor` times as far from `centre`, but not beyond `within`."""
    low, high = (end + (factor - 1) * (end - centre) for end in limits)
    return max(low, within[0]), min(high, within[1])


def wilson_limits(
    rate: FloatOrArray, size: FloatOrArray, level: float
) -> tuple[FloatOrArray, FloatOrArray]:
    """Return Wilson's score limits of a rate among `size` independent rows."""
    shrinkage = normal_quantile(level) ** 2 / size
    margin = (shrinkage * (rate * (1 - rate) + shrinkage / 4)) ** 0.5 + shrinkage / 2
    # In this form nothing cancels, so the limits are exactly 0 and 1 at those rates.
    return rate**2 / (rate + margin), 1 - (1 - rate) ** 2 / (1 - rate + margin)
