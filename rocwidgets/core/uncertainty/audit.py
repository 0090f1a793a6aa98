"""What is found when one measure is compared across cohorts."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.core.uncertainty.intervals import limits_text
from rocwidgets.support.extras import require
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import html_table, plural


class _InWords:
    def _repr_html_(self) -> str:
        return html_table([line] for line in repr(self).splitlines())


@dataclass(frozen=True, repr=False)
class CohortComparison(Comparison):
    """The `measure` in cohort `a` minus that in `b`, with the other fields of `Comparison`."""

    a: Any
    b: Any
    measure: str = "AUC"

    @property
    def in_words(self) -> str:
        """The finding as one sentence. A test that finds no difference does not show equality."""
        named = replace(self, a=cohort_name(self.a), b=cohort_name(self.b))
        return super(CohortComparison, named).in_words


@dataclass(frozen=True, repr=False)
class CohortTest(_InWords):
    """A test of whether a `measure` is the same in all `cohorts`, and then of each of the `pairs`.

    A pair's `p_adjusted` is Holm's, and never below `p_value`. `notes` name the cohorts that were
    left out. Where no test exists, `reason` says why and the numbers are NaN.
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
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        differs = f"{self.measure} differs between the {plural(len(self.cohorts), 'cohort')} ({p})."
        return (
            "The " if self.p_value < 1 - self.level else "The data cannot tell whether the "
        ) + differs

    def to_frame(self) -> Any:
        """A pandas frame with a row for each pair."""
        columns = ["a", "b", "difference", "low", "high", "p_value", "p_adjusted", "reason"]
        records = [[getattr(pair, name) for name in columns] for pair in self.pairs]
        return require("pandas").DataFrame(records, columns=columns)

    @property
    def findings(self) -> list[str]:
        """`in_words`, and then the pairs that differ most surely."""
        found = [pair for pair in self.pairs if pair.p_adjusted < 1 - self.level]
        found.sort(key=lambda pair: (pair.p_adjusted, -abs(pair.z)))
        more = [f"{len(found) - 5:,} more pairs differ: see to_frame()."] if len(found) > 5 else []
        return [self.in_words, *(pair.in_words for pair in found[:5]), *more]

    def __repr__(self) -> str:
        return "\n".join([*self.findings, *self.notes])


@dataclass(frozen=True, repr=False)
class Gap(_InWords):
    """The largest `difference` in a `measure`: that of the cohort `highest` minus `lowest`.

    `ratio` is the lowest over the highest. Chance alone opens a gap, and the more so the more
    cohorts there are: `low` and `high` allow for that. They are NaN where `reason` says why.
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
        """The finding as one sentence."""
        if math.isnan(self.difference):
            return f"There is no gap in {self.measure} to give. {self.reason}"
        size, limits = limits_text(self.difference, self.low, self.high, self.level)
        limits = "no interval" if self.reason else limits
        ends = f"Highest: {cohort_name(self.highest)}. Lowest: {cohort_name(self.lowest)}"
        return f"Largest gap in {self.measure}: {size} ({limits})." + (
            f" {ends}." if self.difference else ""
        )

    def __repr__(self) -> str:
        return "\n".join([self.in_words, *self.notes])


@dataclass(frozen=True, repr=False)
class Gaps(_InWords):
    """The largest `Gap` in `tpr` (equal opportunity), `fpr` and `flagged` (demographic parity)."""

    tpr: Gap
    fpr: Gap
    flagged: Gap

    @property
    def equalized_odds(self) -> float:
        """The larger of the gaps in TPR and FPR; NaN if either is."""
        both = self.tpr.difference, self.fpr.difference
        return math.nan if math.isnan(sum(both)) else max(both)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each gap."""
        columns = ["difference", "low", "high", "ratio", "highest", "lowest", "reason"]
        records = [
            [measure, *(getattr(gap, name) for name in columns)]
            for measure, gap in vars(self).items()
        ]
        return require("pandas").DataFrame(records, columns=["measure", *columns])

    def __repr__(self) -> str:
        return "\n".join(map(repr, (self.tpr, self.fpr, self.flagged)))
