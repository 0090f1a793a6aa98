"""The true labels, as one column or as a matrix, and the class that scores point to."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import NotAColumn, as_categories, as_numbers, is_frame
from rocwidgets.sources.categories import Categories, code_type, plain
from rocwidgets.sources.problems import MAX_CLASSES, Cure, Question
from rocwidgets.text.formatting import listing

LABELS = "y_true (the labels)"


def as_labels(column: Any, name: str, classes: Sequence[Hashable] | None = None) -> Categories:
    """`column` as classes, or a quick refusal. `classes` name the columns of one-hot labels."""
    try:
        return as_categories(column, name, partial(check_class_count, name=name))
    except NotAColumn:
        matrix = as_numbers(column, name)
    missing = np.isnan(matrix).all(axis=-1)
    known = matrix[~missing]
    if matrix.ndim != 2 or not (_zero_or_one(known) and (known.sum(axis=1) == 1).all()):
        labelled = matrix.ndim == 2 and _zero_or_one(known)
        raise ValueError(
            f"{name} has shape {matrix.shape}, and is not one label a row. "
            + ("If each column is a label of its own, pass multilabel=True. " if labelled else "")
            + "Join batches with np.concatenate. Flatten masks with .reshape(-1), and their scores "
            "likewise, or with .reshape(-1, classes) once the class axis is the last."
        )
    names = column_names(column, matrix.shape, classes, name)
    codes = np.where(missing, -1, matrix.argmax(axis=1))
    return Categories(names, codes.astype(code_type(len(names))))


def _zero_or_one(matrix: Any) -> bool:
    return bool(((matrix == 0) | (matrix == 1)).all())


def column_names(
    matrix: Any, shape: tuple[int, ...], classes: Sequence[Hashable] | None, name: str
) -> tuple[Hashable, ...]:
    """Return the label of each column: the name in a frame, or else by `classes` or position."""
    rows, count = shape
    check_class_count(count, rows, name)
    own = nw.from_native(matrix, eager_only=True).columns if is_frame(matrix) else range(count)
    unnamed = list(own) == list(range(count))
    names = tuple(map(plain, classes if unnamed and classes is not None else own))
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
            Cure("pos_label", "with one or more of these"),
            values=labels,
        )
    return named


def positive_class(pos_label: Hashable, present: Sequence[Hashable]) -> Hashable:
    """`pos_label` as the labels spell it; by default 1 where that is evident, else None."""
    if pos_label is None:
        if set(present) not in ({0, 1}, {-1, 1}, {"0", "1"}):
            return None
        pos_label = "1" if "1" in present else 1
    pos_label = plain(pos_label)
    if not isinstance(pos_label, Hashable) or pos_label not in present:
        raise Question(
            f"The target {pos_label!r} is not among the labels: {listing(present)}.",
            Cure("pos_label", "with one of these, of the same type"),
            values=present,
        )
    return present[present.index(pos_label)]


def required_positive_class(pos_label: Hashable, present: Sequence[Hashable]) -> Hashable:
    """Refuse to guess which class a single column of scores points to."""
    if pos_label is not None:
        return pos_label
    raise Question(
        f"Which class do the scores point to? The labels are {listing(present)}.",
        Cure("pos_label", "to name it"),
        values=present,
    )
