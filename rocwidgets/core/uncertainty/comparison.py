"""The outcome of a paired test of two classifiers, and the correction for making several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rocwidgets.core.uncertainty.intervals import limits_text
from rocwidgets.text.formatting import html_table


@dataclass(frozen=True, repr=False)
class Comparison:
    """The `measure` of classifier `a` minus that of `b` on the same rows, with a two-sided test.

    `p_adjusted` allows for the other pairs that were tested with it (Holm); the interval does
    not. Where no test exists, `reason` says why and the test's numbers are NaN.

    >>> y, a, b = [1, 1, 1, 0, 0, 0], [9, 8, 4, 5, 2, 1], [7, 3, 2, 5, 6, 1]
    >>> round(rw.Results(y, {"a": a, "b": b}).compare("a", "b").difference, 3)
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

    @property
    def in_words(self) -> str:
        """The finding as one sentence. A test that finds no difference does not show equality."""
        if self.reason is not None:
            why = self.reason[0].lower() + self.reason[1:]
            return f"{self.a} and {self.b} cannot be compared: {why}"
        ahead, behind, low, high = self.a, self.b, self.low, self.high
        if self.difference < 0:
            ahead, behind, low, high = behind, ahead, -high, -low
        gap, limits = limits_text(abs(self.difference), low, high, self.level)
        p = "p < 0.001" if self.p_adjusted < 0.001 else f"p = {self.p_adjusted:.3f}"
        evidence = f"{limits}; {'adjusted ' if self.p_adjusted != self.p_value else ''}{p}"
        if self.p_adjusted < 1 - self.level:
            return f"{ahead} has a higher {self.measure} than {behind}, by {gap} ({evidence})."
        return (
            f"The data cannot tell whether {ahead} or {behind} has the higher {self.measure}: "
            f"{ahead} minus {behind} is {gap} ({evidence})."
        )

    def _repr_html_(self) -> str:
        return html_table([line] for line in repr(self).splitlines())

    def __repr__(self) -> str:
        return "\n".join([self.in_words, f"Method: {self.method}.", *self.notes])


def with_holm(comparisons: Sequence[Comparison]) -> tuple[Comparison, ...]:
    """The same comparisons, with p-values adjusted for all of them that could be tested."""
    p_values = np.array([comparison.p_value for comparison in comparisons])
    tested = p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))]
    scaled = p_values[tested] * np.arange(len(tested), 0, -1)
    p_values[tested] = np.minimum(np.maximum.accumulate(scaled), 1)
    return tuple(
        replace(comparison, p_adjusted=adjusted)
        for comparison, adjusted in zip(comparisons, p_values.tolist(), strict=True)
    )
