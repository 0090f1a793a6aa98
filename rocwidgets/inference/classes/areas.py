"""The AUC of each class, and its averages over all classes."""

from collections.abc import Hashable

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.delong import share_ahead
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.average_curve import average_curve
from rocwidgets.inference.classes.class_curves import class_curves, has_many_targets
from rocwidgets.inference.classes.targets import (
    AVERAGES,
    averaged_classes,
    check_average,
    class_weights,
)
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached


@cached(lambda source: len(source.outline.scores))
def class_areas(source: Source, name: str, /) -> dict[Hashable, float]:
    """Return the AUC of each class that can be the target."""
    if has_many_targets(source):
        return {target: curve.auc for target, curve in class_curves(source, name).items()}
    return {target: Case(source, name, target).curve.auc for target in source.outline.with_curves}


def average_auc(source: Source, name: str, average: str) -> float:
    """Return one of the `AVERAGES` of the AUC, over the classes that have rows and scores."""
    check_average(average, AVERAGES)
    return _average_auc(source.all_targets, name, average)


@cached(lambda source: len(AVERAGES) * len(source.outline.scores))
def _average_auc(source: Source, name: str, average: str, /) -> float:
    classes = averaged_classes(source, name, average)
    if source.outline.multilabel_weight and average == "hand-till":
        raise UndefinedCurve("Hand and Till's AUC needs one class a row. Use 'macro' or 'micro'.")
    if len(classes) == 1:
        return Case(source, name, classes[0]).curve.auc
    if average == "micro":
        return average_curve(source, name, average).auc
    if average == "hand-till":
        return _hand_till(source, name, classes)
    areas = class_areas(source, name)
    weights = class_weights(source, classes, average)
    return float(np.average([areas[label] for label in classes], weights=weights))


def _hand_till(source: Source, name: str, classes: list[Hashable]) -> float:
    """Return the mean AUC over all ordered pairs of classes."""
    rows = source.rows
    weights = np.ones(len(rows)) if rows.merged_weights is None else rows.merged_weights
    codes = [rows.labels.values.index(label) for label in classes]
    sizes = np.bincount(rows.labels.codes, weights)
    total = 0.0
    for label, code in zip(classes, codes, strict=True):
        scores, lower = rows.scores[name].towards(label)
        in_class = rows.is_class(label)
        ahead = share_ahead(Ranking.sort(scores[in_class], weights[in_class], lower), scores)
        # The mean placement of another class's rows is the area against that class alone.
        others = [other for other in codes if other != code]
        total += (np.bincount(rows.labels.codes, ahead * weights)[others] / sizes[others]).sum()
    return float(total / (len(classes) * (len(classes) - 1)))
