"""Check the true labels, and settle the class that the scores point to."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import NotAColumn, as_categories, as_numbers, is_frame
from rocwidgets.sources.categories import Categories, code_type, plain
from rocwidgets.sources.problems import MAX_CLASSES, Question, Remedy
from rocwidgets.sources.row_source import is_zero_or_one
from rocwidgets.text.formatting import listing

LABELS = "y_true (the labels)"


def as_labels(column: Any, name: str, classes: Sequence[Hashable] | None = None) -> Categories:
    """Return `column` as classes. It may be one-hot, with `classes` to name its columns."""
    try:
        return as_categories(column, name, partial(check_class_count, name=name))
    except NotAColumn:
        matrix = as_numbers(column, name)
    missing = np.isnan(matrix).all(axis=-1)
    known = matrix[~missing]
    is_indicator = matrix.ndim == 2 and is_zero_or_one(known)
    if not (is_indicator and (known.sum(axis=1) == 1).all()):
        message = f"{name} has shape {matrix.shape}, and is not one label a row."
        if is_indicator:
            message += " If each column is a label of its own, pass multilabel=True."
        raise ValueError(
            f"{message} Join batches with np.concatenate. Flatten masks with .reshape(-1), and "
            "their scores likewise, or with .reshape(-1, classes) once the class axis is the last."
        )
    names = column_names(column, matrix.shape, classes, name)
    codes = np.where(missing, -1, matrix.argmax(axis=1))
    return Categories(names, codes.astype(code_type(len(names))))


def column_names(
    matrix: Any, shape: tuple[int, ...], classes: Sequence[Hashable] | None, name: str
) -> tuple[Hashable, ...]:
    """Return the label of each column: the name in a frame, or else by `classes` or position."""
    rows, count = shape
    check_class_count(count, rows, name)
    positions = list(range(count))
    headings = nw.from_native(matrix, eager_only=True).columns if is_frame(matrix) else positions
    if headings == positions and classes is not None:
        names = tuple(map(plain, classes))
    else:
        names = tuple(map(plain, headings))
    if len(set(names)) != count:
        raise ValueError(f"{name} has {count} columns. Give classes one name for each.")
    return names


def check_class_count(classes: int, rows: int, name: str = LABELS) -> None:
    """Refuse labels with so many values that they cannot be classes."""
    if not rows:
        raise ValueError(f"{name} has no rows. Pass the true label of each scored row.")
    if classes > MAX_CLASSES:
        raise ValueError(
            f"{name} has {classes:,} distinct values in {rows:,} rows, and the limit "
            f"is {MAX_CLASSES:,} classes. Was a score or an ID given as the label? "
            "The true labels come first, then the scores. Round soft labels."
        )


def positive_labels(pos_label: Any, labels: Sequence[Hashable]) -> tuple[Hashable, ...]:
    """Return the labels that `pos_label` names: none, one, or each of a list."""
    if pos_label is None:
        return ()
    is_one_label = isinstance(pos_label, tuple) and pos_label in labels
    if is_one_label or isinstance(pos_label, str | bytes) or not isinstance(pos_label, Iterable):
        return (pos_label,)
    named = tuple(dict.fromkeys(map(plain, pos_label)))
    if not named:
        raise Question(
            f"No label is named as the target. The labels are {listing(labels)}.",
            Remedy("pos_label", "with one or more of these"),
            values=labels,
        )
    return named


def positive_class(pos_label: Hashable, present: Sequence[Hashable]) -> Hashable:
    """Return `pos_label` as the labels spell it. The default is 1 if that is evident, or None."""
    if pos_label is None:
        if set(present) not in ({0, 1}, {-1, 1}, {"0", "1"}):
            return None
        pos_label = "1" if "1" in present else 1
    pos_label = plain(pos_label)
    if not isinstance(pos_label, Hashable) or pos_label not in present:
        raise Question(
            f"The target {pos_label!r} is not among the labels: {listing(present)}.",
            Remedy("pos_label", "with one of these, of the same type"),
            values=present,
        )
    return present[present.index(pos_label)]


def required_positive_class(pos_label: Hashable, present: Sequence[Hashable]) -> Hashable:
    """Return `pos_label`, or else ask which class a single column of scores points to."""
    if pos_label is not None:
        return pos_label
    raise Question(
        f"Which class do the scores point to? The labels are {listing(present)}.",
        Remedy("pos_label", "to name it"),
        values=present,
    )
