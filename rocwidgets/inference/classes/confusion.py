"""True against likeliest class: the confusion matrix of several classes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rocwidgets.inference.classes.targets import positions
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.categories import code_type
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import BLOCK, Floats, Ints, frozen
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import pandas


class ConfusedPair(NamedTuple):
    """The rows of one class that were taken for another."""

    true: Hashable
    predicted: Hashable
    # Their weight, and its share of the true class.
    count: float  # type: ignore[assignment]  # It hides the method of tuples.
    share: float


@dataclass(frozen=True, eq=False)
class ClassConfusion:
    """The cells of a confusion matrix that have rows. Among many classes most have none.

    Cell i holds the weight `counts[i]` of the rows of `classes[true[i]]` whose likeliest class is
    `classes[predicted[i]]`. Where cross-validation was repeated, that is the mean of the repeats.
    """

    classes: tuple[Hashable, ...]
    true: Ints
    predicted: Ints
    counts: Floats

    @cached_property
    def class_sizes(self) -> Floats:
        """The weight of each true class."""
        return np.bincount(self.true, self.counts, len(self.classes)).astype(np.float64)

    @property
    def accuracy(self) -> float:
        """The weighted share of the rows whose likeliest class is the true one."""
        return float(self.counts[self.true == self.predicted].sum() / self.counts.sum())

    def matrix(self, *, shares: bool = False) -> Floats:
        """Return all cells, with true classes down. As `shares`, a class without rows has NaN."""
        cells = np.zeros((len(self.classes), len(self.classes)))
        cells[self.true, self.predicted] = self.counts
        if shares:
            with np.errstate(invalid="ignore"):
                cells /= self.class_sizes[:, None]
        return cells

    def most_confused(self, most: int | None, *, shares: bool = False) -> list[ConfusedPair]:
        """Return the largest cells off the diagonal, by count or by share of the true class."""
        share = self.counts / self.class_sizes[self.true]
        errors = np.flatnonzero(self.true != self.predicted)
        size = share if shares else self.counts
        largest = errors[np.argsort(-size[errors], kind="stable")[:most]]
        return [
            ConfusedPair(
                self.classes[self.true[cell]],
                self.classes[self.predicted[cell]],
                float(self.counts[cell]),
                float(share[cell]),
            )
            for cell in largest
        ]

    def to_frame(self, *, shares: bool = False) -> pandas.DataFrame:
        """Return the matrix as a pandas frame, of integers if it counts whole rows."""
        pd = require("pandas")
        frame: pandas.DataFrame = pd.DataFrame(
            self.matrix(shares=shares),
            index=pd.Index(self.classes, name="true", tupleize_cols=False),
            columns=pd.Index(self.classes, name="predicted", tupleize_cols=False),
        )
        return frame.astype(np.int64) if self._is_whole and not shares else frame

    def pairs_frame(self) -> pandas.DataFrame:
        """Return all of `most_confused` as a pandas frame."""
        pairs = self.most_confused(None)
        frame: pandas.DataFrame = require("pandas").DataFrame(pairs, columns=ConfusedPair._fields)
        return frame.astype({"count": np.int64}) if self._is_whole else frame

    @property
    def _is_whole(self) -> bool:
        return bool((self.counts % 1 == 0).all() and self.counts.sum() < 2**53)


def why_no_confusion(source: Source, name: str) -> str | None:
    """Return why the rows have no likeliest class, or None if they have one."""
    outline = source.outline
    if outline.follow_up is not None:
        return (
            "Horizons are not classes, so a patient has no likeliest one. at(threshold) or "
            "choose(rule) gives the four counts by a horizon."
        )
    if outline.multilabel_weight is not None:
        return (
            "A row of multilabel data may have several labels or none, so it has no likeliest "
            "class. choose_each gives a threshold, and the four counts, for each label."
        )
    if isinstance(source.all_targets, BinSource):
        return (
            "The likeliest class needs single rows, and results from a lazy frame hold only "
            "counts. Collect the frame, or a sample of it, and open that instead."
        )
    if len(outline.scores[name].classes) < 2:
        return (
            f"{name!r} has one score a row, so the predicted class depends on a threshold. "
            "at(threshold) or choose(rule) gives the four counts."
        )
    return None


@cached(lambda source: len(source.outline.scores))
def likeliest_codes(source: Source, name: str, /) -> Ints:
    """Return each row's likeliest class, as its position in `outline.classes`.

    Of columns that tie, the first wins, as in `numpy.argmax`.
    """
    if reason := why_no_confusion(source, name):
        raise ValueError(reason)
    classes = source.outline.classes
    scores = source.rows.scores[name]
    code_of_column = np.array(positions(scores.classes, classes), dtype=code_type(len(classes)))
    likeliest = np.argmin if scores.lower else np.argmax
    # NumPy copies a matrix that is stored by column, so it is given only a block at a time.
    length = 8 * BLOCK // len(scores.classes) + 1
    codes = [
        code_of_column.take(likeliest(scores.values[start : start + length], axis=1))
        for start in range(0, len(scores.values), length)
    ]
    return frozen(np.concatenate(codes))


@cached(lambda source: len(source.outline.scores))
def class_confusion(source: Source, name: str, /) -> ClassConfusion:
    """Return the confusion matrix, or raise a `ValueError` with `why_no_confusion`."""
    likeliest = likeliest_codes(source, name)
    rows = source.rows
    classes = source.outline.classes
    cell_of_row = rows.labels.codes.astype(np.int64) * len(classes) + likeliest
    if len(classes) ** 2 <= len(rows):
        cells = np.arange(len(classes) ** 2)
    else:
        cells, cell_of_row = np.unique(cell_of_row, return_inverse=True)
    counts = np.bincount(cell_of_row, rows.merged_weights, len(cells)) / rows.repeats
    true, predicted = np.divmod(cells[counts > 0], len(classes))
    return ClassConfusion(classes, true, predicted, counts[counts > 0])
