"""Settle what the classes are, and which column of scores is for which."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rocwidgets.inputs.arrays import scores as score_input
from rocwidgets.inputs.arrays.joining import with_labels_joined
from rocwidgets.inputs.arrays.labels import positive_class, positive_labels, required_positive_class
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.inputs.arrays.third_labels import codes_among, marks_among, refuse_strays
from rocwidgets.sources.categories import plain
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import Scores
from rocwidgets.text.formatting import listing


def scored_classes(rows: Rows, labels: Sequence[Hashable]) -> list[Hashable]:
    """Return the labels that must be classes, since a classifier has a column for each."""
    tables = [scores for scores in rows.scores.values() if scores.values.shape[1] > 1]
    if any(not table.classes and table.values.shape[1] == len(labels) for table in tables):
        # Three unnamed columns may be for -1, 0 and 1, but none is ever for -100.
        codes = codes_among(labels) if len(labels) > 2 else []
        return [label for label in labels if label == -1 or label not in codes]
    return [label for table in tables for label in table.classes]


def with_classes(
    rows: Rows, classes: Any, pos_label: Any, ignored: Sequence[Hashable], naming: Naming
) -> Rows:
    """Settle the order of the classes, the positive one, and the class of each column."""
    name_of_labels = naming.of("y_true")
    sizes = zip(rows.labels.values, rows.labels.sizes, strict=True)
    present = [label for label, size in sizes if size]
    marks = marks_among(rows.labels.values)
    labels = _possible_classes(rows, ignored, marks)
    positives = positive_labels(pos_label, labels)

    if classes is None:
        # A word such as "unknown" may be the target, and so may any label in a list of targets.
        vouched_for: list[Hashable] = [
            label
            for label in positives
            if len(positives) > 1 or (isinstance(label, str) and label in marks)
        ]
        refuse_strays(present, scored_classes(rows, labels) + vouched_for, name_of_labels)
    else:
        classes = _checked_classes(classes, present, name_of_labels)
    if len(present) < 2:
        raise _one_class_error(present[0], classes, positives, name_of_labels)

    if len(positives) > 1:
        # Some of the labels may have no rows here, if `classes` vouches for their spelling.
        positives = tuple(positive_class(label, classes or present) for label in positives)
    candidates = [label for label in positives if label in present] or positives
    pos_label = positive_class(candidates[0] if candidates else None, present)

    scores: dict[str, Scores] = {}
    for name, table in rows.scores.items():
        if table.classes:
            columns = table.classes
            _check_coverage(name, columns, present, naming)
        elif table.values.shape[1] == 1:
            columns = (required_positive_class(pos_label, present),)
        else:
            columns = score_input.unnamed_column_classes(name, table, labels, classes)
        scores[name] = replace(table, classes=columns)

    order = _class_order(classes, present, scores)
    rows = replace(rows, labels=rows.labels.arranged(order), scores=scores, pos_label=pos_label)
    return with_labels_joined(rows, positives) if len(positives) > 1 else rows


def _possible_classes(
    rows: Rows, ignored: Sequence[Hashable], marks: Sequence[Hashable]
) -> tuple[Hashable, ...]:
    """Return the labels that are not ignored, and those that are but have a column of scores.

    An ignored mark such as -1 or "unknown" gets no unnamed column, since that column is as
    likely to be for a class without rows.
    """
    labels = rows.labels.values
    ignored_marks = [label for label in ignored if label in marks]
    scored = scored_classes(rows, [label for label in labels if label not in ignored_marks])
    return tuple(label for label in labels if label not in ignored or label in scored)


def _one_class_error(
    only: Hashable, classes: Sequence[Hashable] | None, positives: Sequence[Hashable], name: str
) -> ValueError:
    expected = classes or ([0, 1] if only in (0, 1) else positives)
    lacking = [label for label in expected if label not in (None, only)]
    return ValueError(
        f"{name} has only the class {only!r}, and no rows of "
        f"{listing(lacking) or 'any other'}. A curve needs both positives and negatives."
    )


def _class_order(
    classes: Sequence[Hashable] | None, present: Sequence[Hashable], scores: Mapping[str, Scores]
) -> list[Hashable]:
    """Return all classes: as stated, or in the columns' order if those have more, or as sorted."""
    with_columns = [label for table in scores.values() for label in table.classes]
    if classes:
        leading = classes
    elif set(with_columns) > set(present):
        leading = with_columns
    else:
        leading = present
    return list(dict.fromkeys([*leading, *with_columns]))


def _checked_classes(classes: Any, present: Sequence[Hashable], name: str) -> list[Hashable]:
    """Return the argument `classes` as the labels spell them. It must name each label once."""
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
    """Refuse named columns of scores that leave a class of the labels without one."""
    if len(columns) == 1 and columns[0] in present:
        return  # One class against the rest needs no other column.
    if unscored := [label for label in present if label not in columns]:
        raise ValueError(
            f"{naming.of('y_true')} has {listing(unscored)}, but "
            f"{naming.of(scores_argument(name))} is for {listing(columns)}. "
            "Use the labels that the classifier was trained on."
        )
