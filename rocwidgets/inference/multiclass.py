"""Areas over all classes."""

from collections.abc import Hashable

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.delong import share_ahead
from rocwidgets.inference.case import Case
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.source import Source, sort_curve
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import listing

AVERAGES = ("macro", "weighted", "micro", "hand-till")


@cached(lambda source: len(source.outline.scores))
def class_areas(source: Source, name: str, /) -> dict[Hashable, float]:
    """The AUC of each class that can be the target."""
    targets = source.outline.with_curves
    if len(targets) <= 2:
        return {target: Case(source, name, target).curve.auc for target in targets}
    # Many classes would push the curves that are on screen out of the cache.
    return {target: source.merged(name, target).auc for target in targets}


@cached(lambda source: len(AVERAGES) * len(source.outline.scores))
def average_auc(source: Source, name: str, average: str, /) -> float:
    """One of the `AVERAGES`, over the classes that have rows and scores."""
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
    if average in ("micro", "hand-till"):
        return (_micro if average == "micro" else _hand_till)(source, name, scored)
    sizes = [outline.class_weights[outline.classes.index(label)] for label in scored]
    if len(source.rounds) > 1:
        # Rows that were scored more often than others must not weigh more.
        rows = source.rows
        weights = rows.class_weights(rows.merged_weights)
        sizes = [weights[outline.classes.index(label)] for label in scored]
    areas = [class_areas(source, name)[label] for label in scored]
    return float(np.average(areas, weights=sizes if average == "weighted" else None))


def _micro(source: Source, name: str, classes: list[Hashable]) -> float:
    rows = source.rows
    scores = np.concatenate([rows.scores[name].towards(label)[0] for label in classes])
    positive = np.concatenate([rows.is_class(label) for label in classes])
    weights = None if rows.merged_weights is None else np.tile(rows.merged_weights, len(classes))
    if rows.target_weights is not None:
        own = np.concatenate([rows.own_weights(label) for label in classes], dtype=float)
        known = own > 0
        scores = scores[known]
        positive = positive[known]
        weights = (own if weights is None else own * weights)[known]
    return sort_curve(scores, positive, weights, rows.scores[name].lower).auc


def _hand_till(source: Source, name: str, classes: list[Hashable]) -> float:
    rows = source.rows
    weights = np.ones(len(rows)) if rows.merged_weights is None else rows.merged_weights
    codes = [rows.labels.values.index(label) for label in classes]
    sizes, total = np.bincount(rows.labels.codes, weights), 0.0
    for label, code in zip(classes, codes, strict=True):
        (scores, lower), own = rows.scores[name].towards(label), rows.is_class(label)
        ahead = share_ahead(Ranking.sort(scores[own], weights[own], lower), scores)
        # The mean placement of another class's rows is the area against that class alone.
        others = [other for other in codes if other != code]
        total += (np.bincount(rows.labels.codes, ahead * weights)[others] / sizes[others]).sum()
    return float(total / (len(classes) * (len(classes) - 1)))
