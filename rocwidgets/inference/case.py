"""`Case`, of which every reported number is a function, and the caches of its curves."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from rocwidgets.core.curves.averaging import Folds
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.sources.folds import undefined_folds, why_no_average
from rocwidgets.sources.origins import origin_of
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import PROBABILITIES, check_same_ranks
from rocwidgets.sources.source import Source
from rocwidgets.sources.values import merged_curve, with_earnings
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.support.caching import cached, peek_cache
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import pandas

# The cells of the confusion matrix.
CELLS = ("tp", "fp", "fn", "tn")
FLAGGED_CELLS = ("tp", "fp")
POSITIVE_CELLS = ("tp", "fn")
# The sorted curves of so many classes are kept, and so can be drawn and cut side by side.
CLASSES_AT_ONCE = 40


@dataclass(frozen=True)
class Case:
    """One classifier for one target class on one set of rows.

    `source` holds only the rows that count for the target, with that target's weights. The curves
    are cached on the source, so equal cases share them.
    """

    source: Source
    classifier: str
    target: Hashable

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", self.source.for_target(self.target))

    @classmethod
    def of(cls, source: Source, classifier: str | None, target: Hashable) -> Self:
        """Return the case that a user's arguments name. An error lists the choices."""
        outline = source.outline
        return cls(source, outline.check_classifier(classifier), outline.check_target(target))

    @property
    def curve(self) -> RankedCurve:
        """The curve of all rows."""
        return _merged_curve(self.source.all_targets, self.classifier, self.target)

    def curve_in_passing(self) -> RankedCurve:
        """Return the curve of all rows for one use. Unless it is cached already, it is not kept."""
        source = self.source.all_targets
        curve = peek_cache(_merged_curve, source, self.classifier, self.target)
        return source.merged(self.classifier, self.target) if curve is None else curve

    @property
    def rankings(self) -> tuple[Ranking, Ranking]:
        """The sorted scores of the positives, and those of the negatives."""
        curve = self.curve
        return curve.positives, curve.negatives

    @property
    def lacks(self) -> str | None:
        """The words "no positives" or "no negatives" if a class is absent, else None."""
        if self.target in self.source.outline.with_curves:
            return None  # That is known without a sort.
        return self.curve.lacks

    @property
    def folds(self) -> Folds:
        """The curves of the folds that have one."""
        return _fold_curves(self.source.all_targets, self.classifier, self.target)

    def fold_curve(self, fold: Hashable) -> RankedCurve:
        """Return the curve of one fold."""
        folds = self.source.outline.folds
        if fold not in folds:
            advice = f"choose from {listing(folds)}" if folds else "pass folds= first"
            raise ValueError(f"There is no fold {fold!r}: {advice}.")
        if lack := undefined_folds(self.source, self.target).get(fold):
            raise UndefinedCurve(f"Fold {fold!r} has {lack}, and so no curve. Merge the folds.")
        numbers = [folds.index(fold)]
        curve = self.source.of_folds(self.classifier, self.target, numbers)
        curve = with_earnings(curve, self.source, self.classifier, self.target, numbers)
        return replace(curve, origin=replace(self.curve.origin, fold=fold))

    def recount(self, point: OperatingPoint) -> OperatingPoint:
        """Return `point` counted on these rows, or on the fold of them that it came from."""
        if (point.direction == "lower") != self.curve.lower:
            raise ValueError(
                f"The point flags {point.direction} scores, but in these results "
                f"{self.classifier!r} flags the other end. Give both the same direction=."
            )
        self._check_scale(point)
        grades = {"these results": self.curve.origin.grades, "the point": point.origin.grades}
        check_same_ranks(self.classifier, grades)
        on_own_fold = point.origin.rows_id == self.source.rows_id and point.origin.fold is not None
        curve = self.fold_curve(point.origin.fold) if on_own_fold else self.curve
        return curve.point(point.threshold, point.costs)

    def _check_scale(self, point: OperatingPoint) -> None:
        """Refuse a threshold on probabilities for log odds, and the reverse."""
        scale = self.source.outline.scores[self.classifier].from_logits
        origin = point.origin
        if scale is None or origin.classifier is None:
            return
        on_probabilities = origin.from_0_to_1 or origin.response_method == "predict_proba"
        if on_probabilities != (scale == PROBABILITIES):
            raise ValueError(
                f"These results hold the logits of {self.classifier!r} as {scale}, but the point "
                "is on another scale. Give both results the same logits= and kind=."
            )

    def rows(self, point: OperatingPoint, cell: str) -> "pandas.Index | Ints":
        """Return the user's names for the rows in one cell of the confusion matrix."""
        cell = check_cell(cell)
        point = self.recount(point)
        self.check_rows_are_named()
        rows = rows_of_fold(self.source.rows, point.origin.fold)
        return rows.names_of(self.in_cell(rows, point, cell), on_a_tie=cell in FLAGGED_CELLS)

    def check_rows_are_named(self) -> None:
        """Refuse a classifier whose rows are not known to be those that the user's names are of."""
        rows = self.source.rows
        first = next(iter(rows.scores))
        if rows.unpaired and (reason := rows.unpaired.between(first, self.classifier)):
            raise ValueError(f"Only the rows of {first!r} can be named. {reason}")

    def flags(self, rows: Rows, point: OperatingPoint) -> Bools:
        """Return True at those of `rows` that `point` flags. They are some of the case's own."""
        return point.predict(rows.scores[self.classifier].towards(self.target)[0])

    def in_cell(self, rows: Rows, point: OperatingPoint, cell: str) -> Bools:
        """Return True at those of `rows` that `point` has in one cell of the confusion matrix."""
        is_decided_so = self.flags(rows, point) == (cell in FLAGGED_CELLS)
        is_of_class = rows.is_class(self.target) == (cell in POSITIVE_CELLS)
        return np.asarray(is_decided_so & is_of_class)


def check_cell(cell: object) -> str:
    """Return one of `CELLS`, which may be given in capitals."""
    if not isinstance(cell, str) or cell.lower() not in CELLS:
        raise ValueError(f"The cell must be one of {listing(CELLS)}, not {cell!r}.")
    return cell.lower()


def check_move(old_cell: object, new_cell: object) -> tuple[str, str]:
    """Return two cells that one row can be in, under an old and a new decision."""
    old = check_cell(old_cell)
    new = check_cell(new_cell)
    if (old in POSITIVE_CELLS) != (new in POSITIVE_CELLS):
        raise ValueError(
            f"No row can move from {old!r} to {new!r}, as its truth stays the same. A positive is "
            "in 'tp' or 'fn', and a negative in 'fp' or 'tn'."
        )
    return old, new


def rows_of_fold(rows: Rows, fold: Hashable) -> Rows:
    """Return the rows of one fold, or with None all of them."""
    if rows.folds is None or fold is None:
        return rows
    return rows.where(rows.folds.among([fold]))


def _cache_size(source: Source) -> int:
    """Return the size of a cache for two targets of every classifier, and one's other classes."""
    other_classes = max(len(source.outline.classes) - 2, 0)
    return 2 * len(source.outline.scores) + min(other_classes, CLASSES_AT_ONCE)


def _mirrors_other_class(source: Source, name: str, target: Hashable) -> bool:
    """Tell whether the curve of `target` is that of the other class, read from the other end."""
    return target not in source.outline.scores[name].classes and source.reversible(name)


@cached(_cache_size)
def _merged_curve(source: Source, name: str, target: Hashable, /) -> RankedCurve:
    other = source.outline.other_than(target)
    if _mirrors_other_class(source, name, target):
        curve = _merged_curve(source, name, other)
        return with_earnings(curve.reversed(origin_of(source, name, target)), source, name, target)
    curve = merged_curve(source, name, target)
    # Weights must be summed afresh from the other end, but the sorted scores can be shared.
    if (opposite := peek_cache(_merged_curve, source, name, other)) is not None:
        curve = curve.sharing_scores(opposite)
    return replace(curve, origin=origin_of(source, name, target))


@cached(_cache_size)
def _fold_curves(source: Source, name: str, target: Hashable, /) -> Folds:
    if reason := why_no_average(source, target):
        raise UndefinedCurve(reason)
    merged = _merged_curve(source, name, target)
    if _mirrors_other_class(source, name, target):
        return _fold_curves(source, name, source.outline.other_than(target)).reversed(merged)
    undefined = undefined_folds(source, target)
    curves = {
        fold: source.of_folds(name, target, [number])
        for number, fold in enumerate(source.outline.folds)
        if fold not in undefined
    }
    return Folds.of(curves, merged, source.test_to_train)
