"""Settle what the classes are, and which column of scores is for which."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from rocwidgets.inputs.arrays import scores as score_input
from rocwidgets.inputs.arrays.joining import with_labels_joined
from rocwidgets.inputs.arrays.labels import positive_class, positive_labels, required_positive_class
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.scores import describe
from rocwidgets.inputs.arrays.third_labels import codes_among, marks_among, refuse_strays
from rocwidgets.sources.categories import plain
from rocwidgets.sources.rows import Rows
from rocwidgets.text.formatting import listing


def scored_classes(rows: Rows, labels: Sequence[Hashable]) -> list[Hashable]:
    """The labels that are classes, since a classifier has a column for each."""
    tables = [held for held in rows.scores.values() if held.values.shape[1] > 1]
    if any(not held.classes and held.values.shape[1] == len(labels) for held in tables):
        # Three columns may be for -1, 0 and 1, but none is ever for -100.
        codes = codes_among(labels) if len(labels) > 2 else []
        return [label for label in labels if label == -1 or label not in codes]
    return [label for held in tables for label in held.classes]


def with_classes(
    rows: Rows, classes: Any, pos_label: Any, ignored: Sequence[Hashable], naming: Naming
) -> Rows:
    """Settle the order of the classes, the positive one, and the class of each column."""
    seen = rows.labels.values
    present = [label for label, size in zip(seen, rows.labels.sizes, strict=True) if size]
    # A class that is left out may still have its column of scores. With -1 or "unknown", an
    # unnamed column is as likely that of a class without rows.
    marks = marks_among(seen)
    scored = scored_classes(rows, [c for c in seen if c not in ignored or c not in marks])
    seen = tuple(label for label in seen if label not in ignored or label in scored)
    name_of_labels = naming.of("y_true")
    positives = positive_labels(pos_label, seen)
    if classes is None:
        # A word such as "unknown" may be the target, and so may any label in a list of them.
        named_target: list[Hashable] = [
            label
            for label in positives
            if len(positives) > 1 or (isinstance(label, str) and label in marks)
        ]
        refuse_strays(present, scored_classes(rows, seen) + named_target, name_of_labels)
    else:
        classes = _checked_classes(classes, present, name_of_labels)
    if len(present) < 2:
        known = classes or ([0, 1] if present[0] in (0, 1) else positives)
        lacking = [label for label in known if label not in (None, present[0])]
        raise ValueError(
            f"{name_of_labels} has only the class {present[0]!r}, and no rows of "
            f"{listing(lacking) or 'any other'}. A curve needs both positives and negatives."
        )
    if len(positives) > 1:
        # Some of the labels may have no rows here, if `classes` vouches for their spelling.
        positives = tuple(positive_class(label, classes or present) for label in positives)
    first_positive = next((c for c in positives if c in present), next(iter(positives), None))
    pos_label = positive_class(first_positive, present)
    scores = {}
    for name, held in rows.scores.items():
        if held.classes:
            columns = held.classes
            _check_coverage(name, columns, present, naming)
        elif held.values.shape[1] == 1:
            columns = (required_positive_class(pos_label, present),)
        else:
            columns = score_input.unnamed_column_classes(name, held, seen, classes)
        scores[name] = replace(held, classes=columns)
    with_columns = [label for held in scores.values() for label in held.classes]
    order = list(dict.fromkeys([*(classes or _merged_order(present, with_columns)), *with_columns]))
    rows = replace(rows, labels=rows.labels.arranged(order), scores=scores, pos_label=pos_label)
    return with_labels_joined(rows, positives) if len(positives) > 1 else rows


def _merged_order(present: list[Hashable], with_columns: list[Hashable]) -> list[Hashable]:
    return with_columns if set(with_columns) > set(present) else present


def _checked_classes(classes: Any, present: Sequence[Hashable], name: str) -> list[Hashable]:
    as_labelled = {label: label for label in present}
    classes = [as_labelled.get(label, plain(label)) for label in classes]
    if len(set(classes)) < len(classes):
        raise ValueError(f"classes names a class twice: {listing(classes)}. Name each once.")
    if unlisted := [label for label in present if label not in classes]:
        raise ValueError(
            f"{name} has {listing(unlisted)}, which classes ({listing(classes)}) does not. "
            "List every label in classes, spelled as in the data."
        )
    return classes


def _check_coverage(
    name: str, columns: Sequence[Hashable], present: Sequence[Hashable], naming: Naming
) -> None:
    scored_by_reversal = len(columns) == 1 and columns[0] in present
    if not scored_by_reversal and (unscored := [c for c in present if c not in columns]):
        raise ValueError(
            f"{naming.of('y_true')} has {listing(unscored)}, but {naming.of(describe(name))} is "
            f"for {listing(columns)}. Use the labels that the classifier was trained on."
        )
