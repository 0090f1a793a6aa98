"""The kinds of cell whose rows can be listed. Each finds its rows, and the scores to show."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.inference.case import FLAGGED_CELLS, POSITIVE_CELLS, Case, rows_of_fold
from rocwidgets.inference.classes.confusion import likeliest_codes
from rocwidgets.inference.listing.frames import case_frame, score_columns
from rocwidgets.inference.listing.ordering import Listing
from rocwidgets.inference.listing.repeats import one_row_a_case
from rocwidgets.sources.binned import BinSource, NoRows
from rocwidgets.sources.cohort_rows import lineage
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Ints
from rocwidgets.support.caching import cached, peek_cache
from rocwidgets.text import formatting

if TYPE_CHECKING:
    import pandas

# Both classes of two classifiers, or of two cohorts, so that going back and forth sorts nothing.
_SORTS_KEPT = 4


@dataclass(frozen=True)
class ListedCell(ABC):
    """Some rows of `case`, whose scores put them in order. Equal cells have the same rows."""

    case: Case

    @abstractmethod
    def listing(self) -> Listing:
        """Find the rows."""

    @property
    def is_instant(self) -> bool:
        """Whether `listing` takes the same time however many rows there are."""
        return False

    def scores(self, rows: Rows, numbers: Ints, classifiers: Sequence[str]) -> dict[str, Any]:
        """Return the columns of scores to show for these rows, by name."""
        return score_columns(rows, numbers, self.case.target, classifiers)

    def frame(
        self,
        rows: Rows,
        numbers: Ints,
        classifiers: Sequence[str],
        details: Sequence[Hashable] | None = None,
    ) -> pandas.DataFrame:
        """Return some rows of the listing, with these scores, and these `details` or else all."""
        scores = self.scores(rows, numbers, classifiers)
        return case_frame(rows, numbers, self.case.target, scores, details)

    def row_at(self, rows: Rows, position: int, classifiers: Sequence[str]) -> pandas.Series:
        """Return the row of `frame` for the case at this position in the user's data."""
        numbers = np.array([position])
        if rows.input_positions is not None:
            numbers = np.flatnonzero(rows.input_positions == position)[:1]
        # As objects, whole numbers stay whole beside the scores.
        return self.frame(rows, numbers, classifiers).astype(object).iloc[0]

    def whole_frame(self, order: str, classifiers: Sequence[str] | None = None) -> pandas.DataFrame:
        """Return all its rows in this order, by default with the scores of every classifier."""
        listing = self.listing()
        names = tuple(listing.rows.scores) if classifiers is None else classifiers
        return self.frame(listing.rows, listing.page(order), names)


@dataclass(frozen=True)
class MatrixCell(ListedCell):
    """One `cell` of the confusion matrix at `point`, which was counted on the case's rows.

    The first listing of a class sorts it. Any other threshold then takes a binary search.
    """

    point: OperatingPoint
    cell: str

    def listing(self) -> Listing:
        if isinstance(self.case.source, BinSource):
            raise NoRows(self._how_to_filter())
        of_class = _sorted_class(_origin(self.case), *self._sort_key)
        return of_class.cut(self.point.threshold, flagged=self.cell in FLAGGED_CELLS)

    @property
    def is_instant(self) -> bool:
        if isinstance(self.case.source, BinSource):
            return True
        return peek_cache(_sorted_class, _origin(self.case), *self._sort_key) is not None

    @property
    def _sort_key(self) -> tuple[Case, Hashable, bool]:
        return self.case, self.point.origin.fold, self.cell in POSITIVE_CELLS

    def _how_to_filter(self) -> str:
        """Return the filter that finds the cell's rows in a lazy frame."""
        case = self.case
        provenance = case.source.provenance
        wants_positives = self.cell in POSITIVE_CELLS
        labels = [
            label
            for name in case.source.outline.classes
            if (name == case.target) == wants_positives
            for label in provenance.joined_labels.get(name, (name,))
        ]
        label_columns = provenance.roles.get("label", ())
        truth = f"column {label_columns[0]!r}" if len(label_columns) == 1 else "the label"
        truth += " is one of " if len(labels) > 1 else " is "
        truth += formatting.listing(labels, len(labels))
        flagged_sign, passed_sign = ("<=", ">") if case.curve.lower else (">=", "<")
        sign = flagged_sign if self.cell in FLAGGED_CELLS else passed_sign
        sentences = [
            "A lazy frame is only counted, so its rows cannot be listed.",
            f"Filter the frame for the rows where {truth} and the score of {case.classifier!r} is "
            f"{sign} {self.point.threshold!r}.",
        ]
        if where := provenance.roles.get("where"):
            sentences.append(f"Apply your where= on {formatting.listing(where)} too.")
        if len(lineage(case.source)) > 1:
            sentences.append("Keep only the rows of this cohort.")
        if lineage(case.source)[-1].outline.dropped:
            sentences.append("Leave out the rows that dropna dropped.")
        return " ".join(sentences)


@dataclass(frozen=True)
class MovedCell(MatrixCell):
    """The rows of a cell that an `old` decision has in a given cell of its own."""

    old: MatrixCell

    def listing(self) -> Listing:
        old = self.old
        old.case.check_rows_are_named()
        listing = super().listing()
        old_scores, _ = listing.rows.scores[old.case.classifier].towards(old.case.target)
        was_flagged = old.point.predict(old_scores[listing.numbers])
        return listing.where(was_flagged == (old.cell in FLAGGED_CELLS))

    @property
    def is_instant(self) -> bool:
        return False


@dataclass(frozen=True)
class ClassCell(ListedCell):
    """The rows of the class `truth` for which the case's target is the likeliest class."""

    truth: Hashable

    def listing(self) -> Listing:
        case = self.case
        case.check_rows_are_named()
        rows = case.source.rows
        likeliest = likeliest_codes(case.source, case.classifier)
        wanted = rows.is_class(self.truth) & (likeliest == rows.labels.values.index(case.target))
        scores, lower = rows.scores[case.classifier].towards(case.target)
        return Listing.sort(rows, wanted, scores, lower=lower)

    def scores(self, rows: Rows, numbers: Ints, classifiers: Sequence[str]) -> dict[str, Any]:
        columns = {}
        for name in classifiers:
            for label in (self.case.target, self.truth):
                if label in rows.scores[name].classes:
                    for column in score_columns(rows, numbers, label, [name]).values():
                        columns[f"{name}:{label}"] = column
        return columns


def listed_rows(case: Case, fold: Hashable = None) -> Rows:
    """Return the rows of a case, or of one `fold` of it, with repeats taken together."""
    case.check_rows_are_named()
    return _listed_rows(_origin(case), case.source, case.target, fold)


def _origin(case: Case) -> Source:
    """Return the source that holds the caches, so that their size bounds all its cohorts'."""
    return lineage(case.source)[-1]


@cached(2)
def _listed_rows(_: Source, source: Source, target: Hashable, fold: Hashable, /) -> Rows:
    return one_row_a_case(rows_of_fold(source.rows, fold), target)


@cached(_SORTS_KEPT)
def _sorted_class(_: Source, case: Case, fold: Hashable, positives: bool, /) -> Listing:
    rows = listed_rows(case, fold)
    scores, lower = rows.scores[case.classifier].towards(case.target)
    return Listing.sort(rows, rows.is_class(case.target) == positives, scores, lower=lower)
