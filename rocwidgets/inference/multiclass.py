"""The AUC of each class, and its averages over all classes."""

from collections.abc import Hashable

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.delong import share_ahead
from rocwidgets.inference.case import Case
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.row_source import sort_curve
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import listing

AVERAGES = ("macro", "weighted", "micro", "hand-till")


@cached(lambda source: len(source.outline.scores))
def class_areas(source: Source, name: str, /) -> dict[Hashable, float]:
    """Return the AUC of each class that can be the target."""
    targets = source.outline.with_curves
    if len(targets) <= 2:
        return {target: Case(source, name, target).curve.auc for target in targets}
    # Many classes would push the curves that are on screen out of the cache.
    return {target: source.merged(name, target).auc for target in targets}


@cached(lambda source: len(AVERAGES) * len(source.outline.scores))
def average_auc(source: Source, name: str, average: str, /) -> float:
    """Return one of the `AVERAGES` of the AUC, over the classes that have rows and scores."""
    if average not in AVERAGES:
        raise ValueError(f"average must be one of {listing(AVERAGES)}, not {average!r}.")
    source = source.all_targets
    outline = source.outline
    scored = [label for label in outline.with_curves if label in outline.scores[name].classes]
    if not scored:
        raise UndefinedCurve(f"No class has both rows and scores from {name!r}, so it has no AUC.")
    if outline.multilabel_weight and average == "micro":
        return _micro(source, name, list(outline.classes))
    if outline.multilabel_weight and average == "hand-till":
        raise UndefinedCurve("Hand and Till's AUC needs one class a row. Use 'macro' or 'micro'.")
    if len(scored) == 1:
        return Case(source, name, scored[0]).curve.auc
    if average == "micro":
        return _micro(source, name, scored)
    if average == "hand-till":
        return _hand_till(source, name, scored)
    areas = [class_areas(source, name)[label] for label in scored]
    if average == "macro":
        return float(np.mean(areas))
    return float(np.average(areas, weights=_class_sizes(source, scored)))


def _class_sizes(source: Source, classes: list[Hashable]) -> list[float]:
    outline = source.outline
    weights = list(outline.class_weights)
    if len(source.rounds) > 1:
        # Rows that were scored more often than others must not weigh more.
        weights = list(source.rows.class_weights(source.rows.merged_weights))
    return [weights[outline.classes.index(label)] for label in classes]


def _micro(source: Source, name: str, classes: list[Hashable]) -> float:
    """Return the AUC of one curve of all pairs of a row and a class."""
    rows = source.rows
    scores = np.concatenate([rows.scores[name].towards(label)[0] for label in classes])
    positive = np.concatenate([rows.is_class(label) for label in classes])
    weights = None if rows.merged_weights is None else np.tile(rows.merged_weights, len(classes))
    if rows.target_weights is not None:
        label_weights = np.concatenate(
            [rows.weights_of_target(label) for label in classes], dtype=float
        )
        known = label_weights > 0
        scores = scores[known]
        positive = positive[known]
        weights = (label_weights if weights is None else label_weights * weights)[known]
    return sort_curve(scores, positive, weights, rows.scores[name].lower).auc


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
