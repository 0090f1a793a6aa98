"""Distances in pixels between what is drawn and what is exact."""

from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from tests import oracles

PIXELS = 480


def mapped(view, fpr, tpr, prior):
    fpr = np.asarray(fpr, dtype=float)
    tpr = np.asarray(tpr, dtype=float)
    if view == "roc":
        return fpr, tpr
    if view == "det":
        return ndtri(fpr.clip(0, 1)), -ndtri(tpr.clip(0, 1))
    with np.errstate(invalid="ignore"):
        return tpr, prior * tpr / (prior * tpr + (1 - prior) * fpr)


def pixels(plot, x, y):
    """Places in pixels; infinitely far ones are merely out of sight."""
    return np.column_stack([plot.x.to_unit(x), plot.y.to_unit(y)]).clip(-0.5, 1.5) * PIXELS


def exact_dots(plot, view, fpr, tpr, prior):
    """Dots along a ROC polyline, which is halved until they are a fifth of a pixel apart."""
    fpr = np.asarray(fpr, dtype=float)
    tpr = np.asarray(tpr, dtype=float)
    for _ in range(45):
        dots = pixels(plot, *mapped(view, fpr, tpr, prior))
        wide = np.flatnonzero(~(np.hypot(*np.diff(dots, axis=0).T) < 0.2))
        if not len(wide):
            break
        fpr, tpr = (np.insert(r, wide + 1, (r[wide] + r[wide + 1]) / 2) for r in (fpr, tpr))
    return dots[~np.isnan(dots[:, 1])]


def drawn_dots(plot, layer):
    ends = pixels(plot, layer.x, layer.y)
    lines = (
        np.linspace(a, b, 2 + int(5 * np.hypot(*(b - a))))
        for a, b in pairwise(ends)
        if not np.isnan(a[1] + b[1])
    )
    return np.concatenate([np.empty((0, 2)), *lines])


def farthest(dots, others):
    """Return how far the dots that are in sight stray from the others."""
    seen = dots[((dots >= 0) & (dots <= PIXELS)).all(axis=1)]
    # Many dots to a tenth of a pixel would only slow the search.
    seen, others = (np.unique(part.round(1).view(complex)).view(float) for part in (seen, others))
    return KDTree(others.reshape(-1, 2)).query(seen.reshape(-1, 2))[0].max(initial=0)


def stray(plot, view, layer, polylines, prior):
    """Return the greatest distance between a layer and ROC polylines, taken both ways."""
    exact = np.concatenate([exact_dots(plot, view, *line, prior) for line in polylines])
    drawn = drawn_dots(plot, plot.layers[layer])
    return max(farthest(exact, drawn), farthest(drawn, exact))


def brute_tracks(sample, averaging):
    """Return the points of each curve that is drawn for a classifier."""
    folds = sample.folds()
    if averaging in ("merge", "none"):
        return [part.points() for part in (folds if averaging == "none" else [sample])]

    def mean(threshold, rates):
        return oracles.Point(
            threshold, 0, 0, *(sum(r) / len(folds) for r in zip(*rates, strict=True))
        )

    if averaging == "threshold":
        return [[mean(t, [fold.at(t)[-2:] for fold in folds]) for t in sample.thresholds()]]
    curves = [fold.points() for fold in folds]
    steps = sorted({point.fpr for points in curves for point in points})
    return [
        [
            mean(None, [(fpr, oracles.heights(points, fpr)[end]) for points in curves])
            for fpr in steps
            for end in (0, 1)
        ]
    ]


def key_of(plot):
    return " | ".join(words for _, words in plot.key)


def labels_of(plot, name):
    """Return the text, the anchor in shares of the axes, and the alignment of each label."""
    layers = [plot.layers[f"{name} labels/{align}"] for align in ("start", "end")]
    return [
        (text, np.array([plot.x.to_unit(x), plot.y.to_unit(y)]), layer.align)
        for layer in layers
        for text, x, y in zip(layer.text, layer.x, layer.y, strict=True)
    ]


def texts_of(plot, name):
    return sorted(text for text, _, _ in labels_of(plot, name))
