"""`OperatingPoints`, a threshold for each class."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.handoff import stored_points
from rocwidgets.inference.classes.new_columns import columns_by_class
from rocwidgets.sources.categories import plain
from rocwidgets.support.arrays import Bools
from rocwidgets.text.formatting import html_lines, html_table, listing, percent, plural
from rocwidgets.text.table import frame_of_records

if TYPE_CHECKING:
    import pandas

_MOST_SHOWN = 20


class OperatingPoints(Mapping[Hashable, OperatingPoint]):
    """A read-only mapping of one classifier's `OperatingPoint` for each class or label.

    `Results.choose_each` makes it. Make it yourself to give classes different rules or costs.

    Parameters
    ----------
    points : dict or list of OperatingPoint
        {target: point}, or just the points.
    columns : list of labels, optional
        The class of each column of scores, in order. Without it, `predict` takes only columns
        that are named after the classes.

    Examples
    --------
    >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.1, 0.6, 0.3], [0.1, 0.1, 0.8]]
    >>> points = rw.Results([0, 1, 2, 2], scores).choose_each("f1")
    >>> {target: point.threshold for target, point in points.items()}
    {0: 0.6, 1: 0.5, 2: 0.3}
    >>> points.predict([[0.1, 0.5, 0.4]])
    array([[False,  True,  True]])
    """

    def __init__(
        self,
        points: Mapping[Any, OperatingPoint] | Iterable[OperatingPoint],
        columns: Sequence[Hashable] | None = None,
    ) -> None:
        self._points = _by_target(points)
        # Points may be listed in any order, which says nothing of the order of unnamed columns.
        self._knows_order = columns is not None or len(self._points) == 1
        self._columns = tuple(self._points if columns is None else map(plain, columns))
        if len(set(self._columns)) < len(self._columns):
            raise ValueError(f"columns names a class twice: {listing(self._columns)}.")
        lacking = [target for target in self._points if target not in self._columns]
        if lacking and not self._shares_one_column:
            raise ValueError(
                f"columns must name the class of each point, and lacks {lacking[0]!r}."
            )

    @property
    def classifier(self) -> str | None:
        """The name of the classifier whose scores are cut."""
        return next(iter(self._points.values())).classifier

    @property
    def columns(self) -> tuple[Hashable, ...]:
        """The class of each column that `predict` returns, and of the unnamed ones it takes."""
        return self._columns

    @property
    def macro_f1(self) -> float:
        """The mean of the points' `f1`, which is at the prior if one was set.

        A class that has no rows and flags none has no part in it.
        """
        scores = [_f1(*counts) for counts in map(_counts, self._points.values()) if any(counts)]
        return float(np.mean(scores)) if scores else math.nan

    @property
    def micro_f1(self) -> float:
        """The F1 of all points' counts together, as they would be at the prior if one was set."""
        return _f1(*np.sum([_counts(point) for point in self._points.values()], axis=0).tolist())

    def predict(self, scores: Any) -> Bools:
        """Return a matrix that is True where a row is flagged for a class.

        A row may be flagged for several classes, or for none. The matrix has a column for each
        of `columns`, and that of a class without a point is all False. Where two classes share
        one score a row, it has a column for each point.

        Parameters
        ----------
        scores : array-like of shape (n_rows, n_classes), data frame or dict
            Named columns are matched by their names. Others must be in the order of `columns`.
        """
        by_class = columns_by_class(scores, self._columns, in_order=self._knows_order)
        if self._shares_one_column:
            [column] = by_class.values()
            return np.column_stack([point.predict(column) for point in self._points.values()])
        decisions = [
            self._points[label].predict(column)
            if label in self._points
            else np.zeros(len(column), dtype=bool)
            for label, column in by_class.items()
        ]
        return np.column_stack(decisions)

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with each class's threshold, counts and rates."""
        columns = ("threshold", "tp", "fp", "fn", "tn", "sensitivity", "specificity", "ppv", "f1")
        return frame_of_records(self._points.values(), "target", *columns)

    def to_dict(self) -> dict[str, Any]:
        """Return the points as plain JSON values, which `from_dict` restores in any later version.

        They hold `columns`, and each point as `OperatingPoint.to_dict` stores it.
        """
        points = [point.to_dict() for point in self._points.values()]
        columns = self._columns if self._knows_order else None
        return stored_points.write(stored_points.StoredPoints(columns, points))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the points that `to_dict` stored. Their thresholds are never chosen again.

        Parameters
        ----------
        stored : dict
            What `to_dict` returned. Keys that you have added are ignored.

        Raises
        ------
        ValueError
            If `stored` is not whole and valid, or a newer version of the package wrote it.
        """
        columns, points = stored_points.read(stored)
        return cls(map(OperatingPoint.from_dict, points), columns)

    def __getitem__(self, target: Hashable) -> OperatingPoint:
        if target not in self._points:
            raise KeyError(f"There is no point for {target!r}: choose from {listing(self)}.")
        return self._points[target]

    def __contains__(self, target: object) -> bool:
        return target in self._points

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join([self._heading(), *lines])

    def _repr_html_(self) -> str:
        header, *rows = self._cells()
        return html_lines(self._heading()) + html_table(rows, header)

    @property
    def _shares_one_column(self) -> bool:
        """Whether there are two classes, of which the second reads the first one's scores."""
        others = {point.origin.other for point in self._points.values()}
        return len(self._columns) == 1 and all(
            target == self._columns[0] or self._columns[0] in others for target in self._points
        )

    def _heading(self) -> str:
        heading = (
            f"{self.classifier or 'curve'}: {plural(len(self), 'threshold')}, "
            f"micro F1 {self.micro_f1:.3f}, macro F1 {self.macro_f1:.3f}"
        )
        priors = {point.costs.prior for point in self._points.values()}
        if priors != {None}:
            [prior, *others] = priors
            where = "the priors that were set"
            if prior is not None and not others:
                where = f"a prevalence of {percent(prior)}"
            heading += f" (at {where})"
        if missed := [label for label, point in self._points.items() if never_flags(point)]:
            heading += f"\nNo threshold, so their rows count as misses: {listing(missed)}"
        if without := [label for label in self._columns if label not in self._points]:
            heading += f"\nNo threshold, no part in F1, and never flagged: {listing(without)}"
        return heading

    def _cells(self) -> list[list[str]]:
        """Return the header and the first rows of the table that is shown."""
        cells = [["class", "threshold", "TPR", "FPR", "precision"]]
        for target, point in list(self._points.items())[:_MOST_SHOWN]:
            sign = "<=" if point.direction == "lower" else ">="
            threshold = f"{sign} {point.threshold!r}"
            if point.in_words:
                threshold += f" ({point.in_words})"
            rates = map(percent, (point.tpr, point.fpr, point.precision))
            cells.append([str(target), threshold, *rates])
        if len(self) > _MOST_SHOWN:
            cells.append([f"and {len(self) - _MOST_SHOWN:,} more", "", "", "", ""])
        return cells


def never_flags(point: OperatingPoint) -> bool:
    """Tell whether a point only stands in for a class that has no threshold."""
    beyond_every_score = -math.inf if point.direction == "lower" else math.inf
    flags_nothing = math.isnan(point.threshold) or point.threshold == beyond_every_score
    return flags_nothing and point.origin.tuning is None


def _by_target(
    points: Mapping[Any, OperatingPoint] | Iterable[OperatingPoint],
) -> dict[Hashable, OperatingPoint]:
    """Return the points by their targets, or refuse them unless they are one classifier's."""
    listed = list(points.values() if isinstance(points, Mapping) else points)
    if not listed or not all(isinstance(point, OperatingPoint) for point in listed):
        raise ValueError("points must hold an OperatingPoint, as choose gives it, for each class.")
    by_target = {point.target: point for point in listed}
    if len(by_target) < len(listed):
        targets = listing(point.target for point in listed)
        raise ValueError(f"Each class takes one point, and these are for {targets}.")
    if isinstance(points, Mapping) and list(points) != list(by_target):
        raise ValueError(
            f"The keys are {listing(points)}, but the points are for {listing(by_target)}. "
            "Choose each point with its own target=."
        )
    classifiers = dict.fromkeys(point.classifier for point in listed)
    if len(classifiers) > 1:
        raise ValueError(f"The points must be of one classifier, not of {listing(classifiers)}.")
    return by_target


def _counts(point: OperatingPoint) -> tuple[float, float, float]:
    """Return TP, FP and FN, as they would be at the point's prior if it has one."""
    prior = point.costs.prior
    if prior is None or not (point.positives and point.negatives):
        return point.tp, point.fp, point.fn
    rows = point.tp + point.fp + point.fn + point.tn
    return rows * prior * point.tpr, rows * (1 - prior) * point.fpr, rows * prior * point.fnr


def _f1(tp: float, fp: float, fn: float) -> float:
    return 2 * tp / (2 * tp + fp + fn) if tp or fp or fn else math.nan
