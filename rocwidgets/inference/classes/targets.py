"""Which classes an average is over, and what each weighs in it."""

from collections.abc import Hashable, Sequence

import numpy as np

from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing

AVERAGES = ("macro", "weighted", "micro", "hand-till")
# Hand and Till's AUC is a mean over pairs of classes, and has no curve and no interval here.
CURVE_AVERAGES = ("macro", "weighted", "micro")


def check_average(average: object, choices: Sequence[str] = CURVE_AVERAGES) -> None:
    """Refuse what is not the name of an average."""
    if not isinstance(average, str) or average not in choices:
        raise ValueError(f"average must be one of {listing(choices)}, not {average!r}.")


def averaged_classes(source: Source, name: str, average: str) -> list[Hashable]:
    """Return the classes that have rows, and a column of scores from the classifier `name`."""
    outline = source.outline
    if outline.follow_up is not None and len(outline.classes) > 1:
        raise UndefinedCurve(
            "Horizons are not classes, and an average over them has no meaning. Name one with "
            "target=, as in curve(target=horizon).auc, or get each one's AUC from class_auc()."
        )
    with_column = set(outline.scores[name].classes)
    classes = [label for label in outline.with_curves if label in with_column]
    if not classes:
        raise UndefinedCurve(f"No class has both rows and scores from {name!r}, so it has no AUC.")
    if outline.multilabel_weight and average == "micro":
        # A label without positives has no curve, but its negatives count in the pool.
        return list(outline.classes)
    return classes


def class_weights(source: Source, classes: Sequence[Hashable], average: str) -> Floats:
    """Return what each class weighs in the "macro" or the "weighted" average."""
    if average == "macro":
        return np.ones(len(classes))
    outline = source.outline
    weights = outline.class_weights
    if len(source.rounds) > 1:
        # Rows that were scored more often than others must not weigh more.
        weights = source.rows.class_weights(source.rows.merged_weights)
    return weights[positions(classes, outline.classes)]


def positions(labels: Sequence[Hashable], among: Sequence[Hashable]) -> list[int]:
    """Return the position of each of `labels`, without searching `among` for each in turn."""
    position_of = {label: position for position, label in enumerate(among)}
    return [position_of[label] for label in labels]
