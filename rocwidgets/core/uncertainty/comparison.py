"""The outcome of a paired test of two classifiers, and the correction for making several."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rocwidgets.support.arrays import Floats
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import difference_text, html_lines, p_value_text
from rocwidgets.text.money import money_text


@dataclass(frozen=True, repr=False)
class Comparison:
    """The difference between two classifiers on the same rows, with a two-sided test.

    Attributes
    ----------
    a : str
        The first classifier.
    b : str
        The second classifier.
    difference : float
        The measure of `a` minus that of `b`.
    level : float
        The confidence level, such as 0.95.
    method : str
        The name of the test.
    low : float
        The lower limit of the difference. The limits do not allow for other pairs.
    high : float
        The upper limit of the difference.
    z : float
        The test statistic.
    p_value : float
        The p-value of this pair by itself.
    p_adjusted : float
        The p-value after Holm's correction for the other pairs that were tested with it.
    notes : tuple of str
        What a reader should know about this test.
    reason : str or None
        Why no test exists, if none does. The test's numbers are then NaN.
    measure : str
        The name of the measure that is compared.
    as_points : bool
        Whether `in_words` gives the difference in percentage points. The numbers stay fractions.
    is_money : bool
        Whether `in_words` gives the difference as an amount of money.

    Examples
    --------
    >>> y, a, b = [1, 1, 1, 0, 0, 0], [9, 8, 4, 5, 2, 1], [7, 3, 2, 5, 6, 1]
    >>> comparison = rw.Results(y, {"a": a, "b": b}).compare("a", "b")
    >>> round(comparison.difference, 3)
    0.333
    """

    a: str
    b: str
    difference: float
    level: float
    method: str
    low: float = math.nan
    high: float = math.nan
    z: float = math.nan
    p_value: float = math.nan
    p_adjusted: float = math.nan
    notes: tuple[str, ...] = ()
    reason: str | None = None
    measure: str = "AUC"
    as_points: bool = False
    is_money: bool = False

    @property
    def in_words(self) -> str:
        """The finding as one sentence. A test that finds no difference does not show equality."""
        if self.reason is not None:
            why = self.reason[0].lower() + self.reason[1:]
            return f"{cohort_name(self.a)} and {cohort_name(self.b)} cannot be compared: {why}"
        ahead, behind, gap, limits = pair_texts(self)
        if self.as_points:
            gap += " percentage points"
        p_text = p_value_text(self.p_adjusted)
        if self.p_adjusted != self.p_value:
            p_text = f"adjusted {p_text}"
        evidence = f"{100 * self.level:g}% interval {limits}; {p_text}"
        if differs(self):
            return f"{ahead} has a higher {self.measure} than {behind}, by {gap} ({evidence})."
        return (
            f"The data cannot tell whether {ahead} or {behind} has the higher {self.measure}: "
            f"{ahead} minus {behind} is {gap} ({evidence})."
        )

    def _repr_html_(self) -> str:
        return html_lines(repr(self))

    def __repr__(self) -> str:
        return "\n".join([self.in_words, f"Method: {self.method}.", *self.notes])


class PairTexts(NamedTuple):
    """A comparison as it is written, with the higher of the two first."""

    higher: str
    lower: str
    gap: str
    limits: str


def pair_texts(pair: Comparison) -> PairTexts:
    """Return the names and numbers of a pair, turned so that its difference is not negative."""
    if pair.difference < 0:
        pair = replace(pair, a=pair.b, b=pair.a, low=-pair.high, high=-pair.low)
    gap, limits = difference_text(
        abs(pair.difference), pair.low, pair.high, as_points=pair.as_points
    )
    if pair.is_money:
        gap = money_text(abs(pair.difference))
        limits = f"{money_text(pair.low)} to {money_text(pair.high)}"
    return PairTexts(cohort_name(pair.a), cohort_name(pair.b), gap, limits)


def differs(pair: Comparison) -> bool:
    """Tell whether a pair differs significantly, after the correction for other pairs."""
    return pair.p_adjusted < 1 - pair.level


def surest_first(pairs: Iterable[Comparison]) -> list[Comparison]:
    """Return tested pairs in the order of their adjusted p-values."""
    return sorted(pairs, key=lambda pair: (pair.p_adjusted, -abs(pair.z)))


def holm_adjusted(p_values: Floats) -> Floats:
    """Return the p-values adjusted by Holm's method. NaN stands for no test, and stays."""
    # NaN sorts last, so these are the indices of the tests, the smallest p-value first.
    tested = p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))]
    scaled = p_values[tested] * np.arange(len(tested), 0, -1)
    adjusted = p_values.copy()
    adjusted[tested] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def with_holm(comparisons: Sequence[Comparison]) -> tuple[Comparison, ...]:
    """Return the comparisons with p-values adjusted for all of them that could be tested."""
    p_values = holm_adjusted(np.array([comparison.p_value for comparison in comparisons]))
    return tuple(
        replace(comparison, p_adjusted=adjusted)
        for comparison, adjusted in zip(comparisons, p_values.tolist(), strict=True)
    )
