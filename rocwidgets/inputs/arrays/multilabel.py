"""Check data with several labels a row, each of which may be known or not."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.columns import as_numbers
from rocwidgets.inputs.arrays.labels import column_names, positive_class, positive_labels
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.sources.categories import Categories, plain
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import Scores
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.text.formatting import listing, plural

_MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class LabelMatrix:
    """The true labels, with a column for each of `names` in every array."""

    names: tuple[Hashable, ...]
    members: Bools
    ignored: Bools
    missing: Bools
    # The values of the `ignored` cells.
    ignored_values: tuple[Hashable, ...]

    @property
    def labels(self) -> Categories:
        """The names, in the form of `Rows.labels`. The codes say nothing."""
        return Categories(self.names, np.zeros(len(self.members), dtype=np.int8))


def as_label_matrix(
    matrix: Any, name: str, classes: Sequence[Hashable] | None, ignore: Any
) -> LabelMatrix:
    """Check a column of 0 and 1 for each label."""
    cells = np.asfortranarray(as_numbers(matrix, name))
    if cells.ndim != 2 or cells.shape[1] < 2:
        raise ValueError(
            f"multilabel=True needs a column of 0 and 1 for each label, but {name} has shape "
            f"{cells.shape}. For lists of labels, use scikit-learn's MultiLabelBinarizer."
        )
    ignored = np.asfortranarray(np.isin(cells, [] if ignore is None else ignore))
    missing = np.isnan(cells)
    members = (cells == 1) & ~ignored
    understood = members | (cells == 0) | ignored | missing
    if other_values := _distinct(cells[~understood]):
        raise Question(
            f"{name} has {listing(other_values, 5)} beside 0 and 1.",
            Remedy("ignore", "to leave those rows out, each for that label alone", "[...]"),
            values=other_values,
        )
    names = column_names(matrix, cells.shape, classes, name)
    return LabelMatrix(names, members, ignored, missing, _distinct(cells[ignored]))


def _distinct(cells: Floats) -> tuple[Hashable, ...]:
    """Return the distinct values, with whole numbers as integers."""
    return tuple(int(cell) if cell.is_integer() else cell for cell in np.unique(cells).tolist())


def with_known_labels(
    rows: Rows, truth: LabelMatrix, classes: Any, dropna: bool, naming: Naming
) -> Rows:
    """Give each label its column of scores, and a weight of 0 wherever it cannot be counted."""
    scores = {
        name: _in_order_of_labels(name, table, truth.names, classes)
        for name, table in rows.scores.items()
    }
    gaps = {"y_true": truth.missing}
    gaps |= {scores_argument(name): np.isnan(table.values) for name, table in scores.items()}
    counted = ~truth.ignored
    if rows.weights is not None:
        counted = counted & (rows.weights != 0)[:, None]
    missing = np.zeros_like(truth.missing)
    for argument, cells in gaps.items():
        incomplete = np.asarray((cells & counted).any(axis=1))
        if not dropna and incomplete.any():
            raise Question(
                f"{naming.of(argument)} is missing in {naming.rows(argument, incomplete)}.",
                Remedy("dropna", "to leave such rows out, each for that label alone", "True"),
            )
        missing |= cells & counted
    known = ~(truth.ignored | missing)
    notes = (
        *_left_out_note(truth.names, truth.ignored, f"are {listing(truth.ignored_values)}"),
        *_left_out_note(truth.names, missing, "are missing, or lack a score,"),
    )
    return replace(
        rows,
        members=truth.members & known,
        target_weights=None if known.all() else known,
        scores={
            name: _without_gaps(table, gaps[scores_argument(name)])
            for name, table in scores.items()
        },
        provenance=replace(rows.provenance, notes=(*rows.provenance.notes, *notes)),
    )


def _in_order_of_labels(
    name: str, scores: Scores, labels: tuple[Hashable, ...], classes: Any
) -> Scores:
    """Return one classifier's scores with a column for each label, in the labels' order."""
    width = scores.values.shape[1]
    if scores.classes:
        columns = scores.classes
    elif classes is not None:
        columns = tuple(map(plain, classes))
    else:
        columns = labels
    if not scores.classes and width != len(labels):
        raise ValueError(
            f"{scores_argument(name)} has {plural(width, 'column')}, but there are "
            f"{plural(len(labels), 'label')}. Pass one for each, in the same order or named "
            f"after them: {listing(labels, _MOST_LISTED)}."
        )
    if len(columns) != width or not set(labels) <= set(columns):
        raise ValueError(
            f"The columns of {scores_argument(name)} are for {listing(columns, _MOST_LISTED)}, "
            f"but the labels are {listing(labels, _MOST_LISTED)}. Name them alike."
        )
    if columns == labels:
        return replace(scores, classes=labels)
    order = [columns.index(label) for label in labels]
    return replace(scores, values=scores.values[:, order], classes=labels)


def _without_gaps(scores: Scores, gaps: Bools) -> Scores:
    """Fill in the scores that no label counts, with one that leaves their range as it is."""
    if not gaps.any() or gaps.all():
        return scores
    return replace(scores, values=np.where(gaps, np.nanmin(scores.values), scores.values))


def _left_out_note(labels: Sequence[Hashable], cells: Bools, reason: str) -> tuple[str, ...]:
    """Return a note on how many rows these cells leave out for each label, if they leave any."""
    counts = dict(zip(labels, cells.sum(axis=0).tolist(), strict=True))
    parts = [f"{plural(count, 'row')} for {label!r}" for label, count in counts.items() if count]
    if not parts:
        return ()
    listed = ", ".join(parts[:_MOST_LISTED])
    if len(parts) > _MOST_LISTED:
        listed += f", and some for {plural(len(parts) - _MOST_LISTED, 'other label')}"
    return (f"Labels that {reason} leave their row out for that label alone: {listed}.",)


def with_default_label(rows: Rows, pos_label: Any) -> Rows:
    """Check that some label has a curve, and settle the default target."""
    labels = rows.labels.values
    with_curves = [
        label for label in labels if 0 < rows.is_class(label).sum() < rows.is_known(label).sum()
    ]
    if not with_curves:
        raise ValueError("No label has both positives and negatives, and a curve needs both.")
    named = positive_labels(pos_label, labels)
    if len(named) > 1:
        raise ValueError("With multilabel=True each label has its own scores. Name one pos_label.")
    return replace(rows, pos_label=positive_class(named[0], with_curves) if named else None)
