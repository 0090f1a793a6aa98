"""`Results`: true labels and classifiers' scores, and the curves that follow from them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from rocwidgets.core.averaging import Folds
from rocwidgets.core.curve import Curve
from rocwidgets.core.memo import once, recalled, remember
from rocwidgets.core.point import OperatingPoint, Origin
from rocwidgets.core.wording import listing, plural
from rocwidgets.data import estimators, notes
from rocwidgets.data.checks import checked_rows
from rocwidgets.data.inference import (
    averages,
    bootstrap,
    comparisons,
    holdout,
    intervals,
    summaries,
)
from rocwidgets.data.naming import plain
from rocwidgets.data.problems import UndefinedCurve, warn
from rocwidgets.data.source import RowSource, Source
from rocwidgets.data.tabular import frames

CELLS = ("tp", "fp", "fn", "tn")


def _two_targets(results: Results) -> int:
    return 2 * len(results.classifiers)


class Results:
    """True labels with the scores of one or more classifiers. Immutable: the input is copied.

    Parameters
    ----------
    y_true
        One label a row, of any type.
    y_score
        One score a row, one column a class, or {classifier name: either}. Named columns are
        classes if their names are the labels, and otherwise classifiers.
    pos_label
        The class that one score a row points to, and the default target. For {0, 1}, {-1, 1}
        and booleans it is 1.
    classes
        The class of each unnamed column. Without it they must be probabilities that sum to 1,
        in sorted order.
    folds
        The cross-validation fold of each row.
    sample_weight
        Sampling weights: scaling them changes no rate and no interval.
    counts
        How many identical rows each row stands for.
    clusters
        The patient or speaker of each row, where rows are not independent.
    direction
        "higher" or "lower": which scores point to the class. One value, or {name: value}.
    dropna
        Drop a row that has a missing value, for every classifier, rather than refuse it.

    Examples
    --------
    >>> y_true = [0, 0, 1, 1, 0, 1, 0, 1]
    >>> results = rw.Results(y_true, {"svm": [0.1, 0.4, 0.35, 0.8, 0.2, 0.7, 0.05, 0.9]})
    >>> results.curve("svm").auc
    0.9375
    """

    _source: Source
    _notes: tuple[str, ...]

    def __init__(
        self,
        y_true: Any,
        y_score: Any,
        *,
        pos_label: Hashable = None,
        classes: Sequence[Hashable] | None = None,
        folds: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        clusters: Any = None,
        direction: str | Mapping[str, str] = "higher",
        dropna: bool = False,
    ) -> None:
        rows = checked_rows(
            y_true,
            y_score,
            pos_label=pos_label,
            classes=classes,
            folds=folds,
            sample_weight=sample_weight,
            counts=counts,
            clusters=clusters,
            direction=direction,
            dropna=dropna,
        )
        self._open(RowSource(rows))

    @classmethod
    def _of(cls, source: Source) -> Self:
        results = cls.__new__(cls)
        results._open(source)
        return results

    def _open(self, source: Source) -> None:
        doubts = tuple(notes.notes_on(source))
        vars(self).update(_source=source, _notes=doubts + source.remarks())
        for note in doubts:
            warn(note)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Results cannot be changed. Make new ones instead.")

    # Longer methods live in modules of their own.
    from_frame = classmethod(frames.from_frame)
    from_estimators = classmethod(estimators.from_estimators)
    cross_validate = classmethod(estimators.cross_validate)
    fold_auc = averages.fold_auc
    vertical_average = averages.vertical_average
    threshold_average = averages.threshold_average
    held_out = holdout.held_out
    auc = summaries.auc
    class_auc = summaries.class_auc
    summary = summaries.summary
    auc_interval = intervals.auc_interval
    auc_interval_or_reason = intervals.auc_interval_or_reason
    rate_intervals = intervals.rate_intervals
    rate_intervals_are_instant = property(intervals.rate_intervals_are_instant)
    band = intervals.band
    reliable_rates = intervals.reliable_rates
    bootstrap_many = bootstrap.bootstrap_many
    bootstrap = bootstrap.bootstrap
    compare = comparisons.compare
    compare_all = comparisons.compare_all

    @property
    def source(self) -> Source:
        """What the curves are drawn from.

        :meta private:
        """
        return self._source

    @property
    def notes(self) -> tuple[str, ...]:
        """What was warned of when the data was opened, and whether the scores are binned."""
        return self._notes

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The classifiers' names, in the order given."""
        return tuple(self.source.outline.methods)

    @property
    def classes(self) -> tuple[Hashable, ...]:
        """The classes, also those that have a column of scores but no rows."""
        return self.source.outline.classes

    @property
    def folds(self) -> tuple[Hashable, ...]:
        """The folds' names; empty without folds."""
        return self.source.outline.folds

    @property
    def pos_label(self) -> Hashable:
        """The target where none is named; None if there is no evident one."""
        return self.source.outline.pos_label

    @property
    def dropped(self) -> int:
        """How many rows `dropna` dropped."""
        return self.source.outline.dropped

    @once
    def _class_weights(self) -> dict[Hashable, float]:
        weights = zip(self.classes, self.source.outline.class_weights.tolist(), strict=True)
        return {label: weight for label, weight in weights if weight}

    @once
    def targets(self) -> tuple[Hashable, ...]:
        """The classes that have rows, and scores from every classifier."""
        present = tuple(self._class_weights)
        if len(present) == 2:
            return present
        scored = [set(classes) for classes in self.source.outline.scored_classes.values()]
        return tuple(label for label in present if all(label in classes for classes in scored))

    @property
    def first_target(self) -> Hashable:
        """The class that an explorer opens on: `pos_label`, or else the rarest.

        :meta private:
        """
        if self.pos_label is not None:
            return self.pos_label
        return min(self.targets, key=self._class_weights.__getitem__)

    def check_classifier(self, classifier: Any) -> str:
        """The name of `classifier`, which may be None where there is only one.

        :meta private:
        """
        if classifier is None and len(self.classifiers) == 1:
            return self.classifiers[0]
        if classifier is None or str(classifier) not in self.classifiers:
            problem = "Name a classifier" if classifier is None else f"No classifier {classifier!r}"
            raise ValueError(f"{problem}: choose from {listing(self.classifiers)}.")
        return str(classifier)

    def check_target(self, target: Any) -> Hashable:
        """`target` as the labels spell it; None means `pos_label`.

        :meta private:
        """
        target = self.pos_label if target is None else plain(target)
        if target in self.targets:
            return self.targets[self.targets.index(target)]
        choose = f"choose from {listing(self.targets)}."
        if target is None:
            raise ValueError(f"Name a target, or give Results a pos_label: {choose}")
        if target not in self.classes:
            raise ValueError(f"The target {target!r} is not a class: {choose}")
        lack = "no column of scores" if target in self._class_weights else "no rows"
        raise UndefinedCurve(f"The class {target!r} has {lack}, and so no curve: {choose}")

    def resolve(self, classifier: Any, target: Any) -> tuple[str, Hashable]:
        """`check_classifier` and `check_target` together.

        :meta private:
        """
        return self.check_classifier(classifier), self.check_target(target)

    def curve(
        self, classifier: str | None = None, target: Hashable = None, fold: Hashable = None
    ) -> Curve:
        """The exact curve of `target` against all other classes, on all rows or on one fold.

        >>> results = rw.Results([1, 0, 1, 0], [0.9, 0.1, 0.3, 0.7], folds=[1, 1, 2, 2])
        >>> results.curve().auc, results.curve(fold=2).auc
        (0.75, 0.0)
        """
        name, target = self.resolve(classifier, target)
        if fold is None:
            return self._merged(name, target)
        if fold not in self.folds:
            known = f"choose from {listing(self.folds)}" if self.folds else "pass folds= first"
            raise ValueError(f"There is no fold {fold!r}: {known}.")
        if lack := notes.undefined_folds(self.source, target).get(fold):
            raise UndefinedCurve(f"Fold {fold!r} has {lack}, and so no curve. Merge the folds.")
        curve = self.source.of_folds(name, target, [self.folds.index(fold)])
        return replace(curve, origin=replace(self._merged(name, target).origin, fold=fold))

    def _other(self, target: Hashable) -> Hashable:
        others = [label for label in self._class_weights if label != target]
        return others[0] if len(others) == 1 else None

    def _mirrors(self, name: str, target: Hashable) -> bool:
        scored = self.source.outline.scored_classes[name]
        return target not in scored and self.source.reversible(name)

    @remember(_two_targets)
    def _merged(self, name: str, target: Hashable, /) -> Curve:
        other, method = self._other(target), self.source.outline.methods[name]
        if self._mirrors(name, target):
            curve = self._merged(name, other)
            return curve.reversed(replace(curve.origin, target=target, other=other))
        curve = self.source.merged(name, target)
        # Weights must be summed afresh from the other end, but the sorted scores can be shared.
        if (opposite := recalled(Results._merged, self, name, other)) is not None:
            curve = curve.sharing_scores(opposite)
        default, kind = _default_threshold(method, curve), self.source.outline.estimators.get(name)
        origin = Origin(name, target, other, method, default, estimator=kind)
        return replace(curve, origin=origin)

    @remember(_two_targets)
    def fold_curves(self, name: str, target: Hashable, /) -> Folds:
        """The curves of the folds that have one, for a resolved classifier and target.

        :meta private:
        """
        if reason := notes.why_no_average(self.source, target):
            raise UndefinedCurve(reason)
        merged = self._merged(name, target)
        if self._mirrors(name, target):
            mirrored = self.fold_curves(name, self._other(target)).curves
            curves = {fold: curve.reversed(merged.origin) for fold, curve in mirrored.items()}
        else:
            undefined = notes.undefined_folds(self.source, target)
            curves = {
                fold: replace(
                    self.source.of_folds(name, target, [number]),
                    origin=merged.origin,
                    keeps_overlap=False,
                )
                for number, fold in enumerate(self.folds)
                if fold not in undefined
            }
        return Folds(curves, merged, self.source.test_to_train)

    def left_out_note(self, target: Hashable) -> str | None:
        """A sentence that names the folds without a curve, if there are any.

        :meta private:
        """
        return notes.left_out_note(notes.undefined_folds(self.source, target), len(self.folds))

    def rows(self, point: OperatingPoint, cell: str) -> Any:
        """The rows in one `cell` ("tp", "fp", "fn" or "tn") of the confusion matrix at `point`.

        They come as the user's own index, or else as positions in the data that was passed in.
        In repeated cross-validation a row is flagged if at least half its repeats flag it.

        >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> results.rows(results.curve().at(0.35), "tp").tolist()
        [2, 3]
        """
        if not isinstance(cell, str) or cell.lower() not in CELLS:
            raise ValueError(f"The cell must be one of {listing(CELLS)}, not {cell!r}.")
        name, target = self.resolve(point.classifier, point.target)
        rows, flagged = self.source.rows, cell.lower() in ("tp", "fp")
        if rows.unpaired and (reason := rows.unpaired.between(self.classifiers[0], name)):
            raise ValueError(f"Only the rows of {self.classifiers[0]!r} can be named. {reason}")
        if rows.folds is not None and point.origin.fold is not None:
            rows = rows.where(rows.folds.codes == self.folds.index(point.origin.fold))
        decided = point.predict(rows.scores[name].towards(target)[0]) == flagged
        of_class = rows.is_class(target) == (cell.lower() in ("tp", "fn"))
        return rows.names_of(decided & of_class, on_a_tie=flagged)

    def __repr__(self) -> str:
        folds = f", {plural(len(self.folds), 'fold')}" if self.folds else ""
        return (
            f"Results({plural(self.source.outline.size, 'scored row')}{folds}; "
            f"classifiers {listing(self.classifiers)}; classes {listing(self.classes)})"
        )


def _default_threshold(method: str | None, curve: Curve) -> float | None:
    """Where an estimator cuts by itself: 0.5 for probabilities, 0 for a decision function."""
    if method == "decision_function":
        return 0.0
    lowest, highest = curve.score_range
    return 0.5 if method == "predict_proba" or 0 <= lowest <= highest <= 1 else None
