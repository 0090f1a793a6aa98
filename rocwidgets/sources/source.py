"""The interface through which everything above this layer reads the data."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from uuid import uuid4

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.sources.outline import Outline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import Kind
from rocwidgets.support.arrays import Ints
from rocwidgets.support.caching import PicklesWithoutCaches


class Source(ABC, PicklesWithoutCaches):
    """The data behind a `Results`, which gives a curve for any classifier and target.

    A `RowSource` holds single rows in memory. A `BinSource` holds only the counts of a lazy
    frame. Folds are given by number, which is their position in `outline.folds`.
    """

    def __init__(self) -> None:
        # Identifies the rows. Unlike `id`, it is never used again, and a pickle keeps it.
        self.rows_id = uuid4().int
        # The kind of each classifier's scores, if it was settled together with other cohorts.
        self.shared_kinds: Mapping[str, Kind] = {}

    @property
    @abstractmethod
    def outline(self) -> Outline:
        """The classes, classifiers and folds."""

    @property
    @abstractmethod
    def rows(self) -> Rows:
        """The single rows. A source that holds only counts raises `NoRows`."""

    @property
    @abstractmethod
    def provenance(self) -> Provenance:
        """The record of where the rows came from. A cohort has that of all rows."""

    @abstractmethod
    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        """Return the curve of all rows, whatever their fold."""

    @abstractmethod
    def of_folds(self, classifier: str, target: Hashable, folds: list[int]) -> RankedCurve:
        """Return the curve of these folds' rows. It may lack positives or negatives."""

    @abstractmethod
    def fold_sizes(self, target: Hashable, /) -> tuple[Ints, Ints]:
        """Return the number of positive rows in each fold, and that of negative rows."""

    @abstractmethod
    def only_zero_and_one(self, classifier: str) -> bool:
        """Return whether the scores look like predicted labels."""

    def for_target(self, target: Hashable) -> Source:
        """Return the source of the rows that count for `target`, with that target's weights."""
        return self

    @property
    def all_targets(self) -> Source:
        """The source that `for_target` took this one from, or else itself."""
        return self

    def reversible(self, classifier: str) -> bool:
        """Return whether the second class's curve is the first one's, read from the other end."""
        return False

    @property
    def binned(self) -> bool:
        """Whether distinct scores were pooled, so that curves have only some of their points."""
        return False

    def extreme_curves(self, classifier: str, target: Hashable) -> tuple[RankedCurve, RankedCurve]:
        """Return the lowest and the highest curve that the rows can have.

        The two differ only if the source is `binned`. Use their rates, and not their thresholds.
        """
        curve = self.merged(classifier, target)
        return curve, curve

    def class_rows(self, target: Hashable) -> list[int] | None:
        """Return the numbers of positive and of negative rows, or None if `rows` has them."""
        return None

    def remarks(self) -> tuple[str, ...]:
        """Return what a reader should know of the source, though nothing is amiss."""
        return ()

    @property
    def rounds(self) -> list[list[int]]:
        """The folds' numbers, in a list for each repetition of the cross-validation."""
        return [list(range(len(self.outline.folds)))]

    @property
    def test_to_train(self) -> float:
        """The size of a fold, divided by the number of rows that its model was trained on."""
        return 1 / max(len(self.outline.folds) - 1, 1)
