"""The outcomes of comparing one measure across cohorts."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rocwidgets.core.uncertainty.comparison import Comparison, differs, surest_first
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import difference_text, html_lines, p_value_text, plural
from rocwidgets.text.table import frame_of_records

if TYPE_CHECKING:
    import pandas

_MOST_PAIRS_LISTED = 10


@dataclass(frozen=True, repr=False)
class CohortComparison(Comparison):
    """The difference between two cohorts, with all the attributes of a `Comparison`.

    Attributes
    ----------
    a : hashable
        The key of the first cohort.
    b : hashable
        The key of the second cohort, whose measure is subtracted.

    Examples
    --------
    >>> results = rw.Results([0, 0, 1, 1, 0, 1] * 4, [1, 3, 2, 4, 0, 5] * 4)
    >>> comparison = results.by(["x"] * 12 + ["y"] * 12).compare("x", "y")
    >>> comparison.a, comparison.b, comparison.difference
    ('x', 'y', 0.0)
    """

    # A classifier's name is text, but a cohort's key can be any value.
    a: Hashable  # type: ignore[assignment]
    b: Hashable  # type: ignore[assignment]


@dataclass(frozen=True, repr=False)
class CohortTest:
    """A test of whether a measure is the same in all cohorts, and then a test of each pair.

    Attributes
    ----------
    measure : str
        The name of the measure that is compared.
    cohorts : tuple of hashable
        The keys of the cohorts that were tested.
    level : float
        The confidence level, such as 0.95.
    statistic : float
        The statistic of the overall test.
    p_value : float
        The p-value of the overall test.
    pairs : tuple of CohortComparison
        The test of each pair. Its `p_adjusted` is Holm's, and never below the overall `p_value`.
    notes : tuple of str
        What a reader should know, such as which cohorts were left out.
    reason : str or None
        Why no test exists, if none does. The numbers are then NaN.

    Examples
    --------
    >>> results = rw.Results([0, 0, 1, 1, 0, 1] * 4, [1, 3, 2, 4, 0, 5] * 4)
    >>> test = results.by(["x"] * 12 + ["y"] * 12).test()
    >>> test.cohorts, test.p_value
    (('x', 'y'), 1.0)
    """

    measure: str
    cohorts: tuple[Hashable, ...]
    level: float
    statistic: float = math.nan
    p_value: float = math.nan
    pairs: tuple[Comparison, ...] = ()
    notes: tuple[str, ...] = ()
    reason: str | None = None

    @property
    def in_words(self) -> str:
        """The finding as one sentence. A test that finds no difference does not show equality."""
        if self.reason is not None:
            return f"The {self.measure} cannot be compared. {self.reason}"
        cohorts = plural(len(self.cohorts), "cohort")
        claim = f"{self.measure} differs between the {cohorts} ({p_value_text(self.p_value)})."
        if self.p_value < 1 - self.level:
            return f"The {claim}"
        return f"The data cannot tell whether the {claim}"

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each pair."""
        columns = ["a", "b", "difference", "low", "high", "p_value", "p_adjusted", "reason"]
        return frame_of_records(self.pairs, *columns)

    @property
    def findings(self) -> list[str]:
        """The sentence `in_words`, and then one for each of the pairs that differ most surely."""
        pairs, remark = listed_pairs(self)
        sentences = [self.in_words, *(pair.in_words for pair in pairs)]
        return [*sentences, remark] if remark else sentences

    def __repr__(self) -> str:
        return "\n".join([*self.findings, *self.notes])

    def _repr_html_(self) -> str:
        return html_lines(repr(self))


def listed_pairs(test: CohortTest) -> tuple[list[Comparison], str]:
    """Return the few pairs that differ most surely, and any sentence on what that leaves out."""
    differing = surest_first(filter(differs, test.pairs))
    if len(differing) > _MOST_PAIRS_LISTED:
        remark = (
            f"In all, {len(differing):,} of {len(test.pairs):,} pairs differ in {test.measure}; "
            f"these are the {_MOST_PAIRS_LISTED} surest."
        )
        return differing[:_MOST_PAIRS_LISTED], remark
    if test.pairs and not differing and test.p_value < 1 - test.level:
        return [], f"The data cannot tell which pairs differ in {test.measure}."
    return differing, ""


@dataclass(frozen=True, repr=False)
class Gap:
    """The largest difference in a rate between any two cohorts.

    Chance alone opens a gap, and the more so the more cohorts there are. The limits allow for that.
    They are of the largest true gap, which need not lie between `highest` and `lowest`.

    Attributes
    ----------
    measure : str
        The name of the measure.
    level : float
        The confidence level, such as 0.95.
    highest : hashable
        The key of the cohort with the highest value.
    lowest : hashable
        The key of the cohort with the lowest value.
    difference : float
        The highest value minus the lowest.
    ratio : float
        The lowest value over the highest.
    low : float
        The lower limit of the difference.
    high : float
        The upper limit of the difference.
    notes : tuple of str
        What a reader should know, such as which cohorts were left out.
    reason : str or None
        Why there are no limits, if there are none. They are then NaN.

    Examples
    --------
    >>> results = rw.Results([0, 1, 1, 0, 1, 1], [1, 3, 4, 1, 2, 4])
    >>> gap = results.by(["x"] * 3 + ["y"] * 3).gaps(threshold=3).tpr
    >>> gap.highest, gap.lowest, gap.difference
    ('x', 'y', 0.5)
    """

    measure: str
    level: float
    highest: Hashable = None
    lowest: Hashable = None
    difference: float = math.nan
    ratio: float = math.nan
    low: float = math.nan
    high: float = math.nan
    notes: tuple[str, ...] = ()
    reason: str | None = None

    @property
    def in_words(self) -> str:
        """The finding as one sentence. It names no cohorts, as the interval is not of one pair."""
        if math.isnan(self.difference):
            return f"There is no gap in {self.measure} to give. {self.reason}"
        size, limits = difference_text(self.difference, self.low, self.high, as_points=True)
        interval = "no interval" if self.reason else f"{100 * self.level:g}% interval {limits}"
        return f"Largest gap in {self.measure}: {size} percentage points ({interval})."

    def __repr__(self) -> str:
        lines = [self.in_words]
        if self.difference > 0:
            lines.append(
                f"In these rows it runs from {cohort_name(self.lowest)} up to "
                f"{cohort_name(self.highest)}. Use test() to learn which pairs differ."
            )
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        return html_lines(repr(self))


@dataclass(frozen=True, repr=False)
class Gaps:
    """The largest gaps between cohorts at one threshold, as audits of fairness report them.

    Attributes
    ----------
    tpr : Gap
        The gap in the true positive rate (equal opportunity).
    fpr : Gap
        The gap in the false positive rate.
    flagged : Gap
        The gap in the share of rows that are flagged (demographic parity).

    Examples
    --------
    >>> results = rw.Results([0, 1, 1, 0, 1, 1], [1, 3, 4, 1, 2, 4])
    >>> gaps = results.by(["x"] * 3 + ["y"] * 3).gaps(threshold=3)
    >>> gaps.equalized_odds
    0.5
    """

    tpr: Gap
    fpr: Gap
    flagged: Gap

    @property
    def equalized_odds(self) -> float:
        """The larger of the gaps in TPR and FPR; NaN if either is."""
        if math.isnan(self.tpr.difference) or math.isnan(self.fpr.difference):
            return math.nan
        return max(self.tpr.difference, self.fpr.difference)

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each gap."""
        columns = ["difference", "low", "high", "ratio", "highest", "lowest", "reason"]
        frame = frame_of_records([self.tpr, self.fpr, self.flagged], *columns)
        frame.insert(0, "measure", ["tpr", "fpr", "flagged"])
        return frame

    def __repr__(self) -> str:
        return "\n".join(map(repr, (self.tpr, self.fpr, self.flagged)))

    def _repr_html_(self) -> str:
        return html_lines(repr(self))
