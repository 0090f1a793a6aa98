"""Join several labels into one positive class, as `pos_label=[...]` asks."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from rocwidgets.inputs.arrays.scores import adding_to_one, scores_argument
from rocwidgets.sources.categories import sorted_values
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import Scores
from rocwidgets.text.formatting import listing


def joined_name(labels: Sequence[Hashable]) -> str:
    """Return the name of the class that these labels form, whatever their order."""
    return " or ".join(map(str, sorted_values(list(labels))))


def with_labels_joined(rows: Rows, labels: Sequence[Hashable]) -> Rows:
    """Return the rows with these labels as one class, which is the target."""
    name = joined_name(labels)
    old = rows.labels
    if name in old.values:
        raise ValueError(f"pos_label would make a class {name!r}, which is a label. Rename that.")
    sizes = dict(zip(old.values, old.sizes.tolist(), strict=True))
    if sum(sizes[label] for label in labels) == len(rows):
        raise ValueError(
            f"pos_label names every label ({listing(labels)}), so no row is negative. "
            "List only the positive ones."
        )
    names = [name if label in labels else label for label in old.values]
    note = f"The class {name!r} joins the labels {listing(labels)}."
    return replace(
        rows,
        labels=old.renamed(names).arranged(list(dict.fromkeys(names))),
        scores={
            classifier: _joined_scores(classifier, scores, labels)
            for classifier, scores in rows.scores.items()
        },
        pos_label=name,
        given_labels=old,
        provenance=replace(
            rows.provenance,
            notes=(*rows.provenance.notes, note),
            joined_labels={name: tuple(labels)},
        ),
    )


def _joined_scores(classifier: str, scores: Scores, labels: Sequence[Hashable]) -> Scores:
    """Return one classifier's scores, with one column for the joined class."""
    name = joined_name(labels)

    def renamed(label: Hashable) -> Hashable:
        return name if label in labels else label

    classes = tuple(dict.fromkeys(map(renamed, scores.classes)))
    if len(classes) == len(scores.classes):
        # At most one of the labels has a column, so there is nothing to add up.
        thresholds = {renamed(label): value for label, value in scores.thresholds.items()}
        return replace(scores, classes=classes, thresholds=thresholds)
    if scores.lower or not (scores.from_logits or adding_to_one(scores.values).all()):
        raise ValueError(
            f"The class columns of {scores_argument(classifier)} are not probabilities, so "
            f"those of {listing(labels)} cannot be added up. Pass one score a row for the joined "
            "class."
        )
    # A sum of probabilities is a sum of exponentials of the logits.
    add = np.logaddexp if scores.from_logits else np.add
    joined = np.array([label in labels for label in scores.classes])
    total = add.reduce(scores.values[:, joined], axis=1)
    values = np.insert(scores.values[:, ~joined], classes.index(name), total, axis=1)
    return replace(scores, values=values, classes=classes)
