"""Simulated scores for several classes or labels, and their averaged AUCs by brute force."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

import rocwidgets as rw

AVERAGES = ("macro", "weighted", "micro")


@dataclass
class Sample:
    """`truth` has a column for each class, with NaN where it is not known."""

    truth: np.ndarray
    scores: dict[str, np.ndarray]
    multilabel: bool = False
    options: dict = field(default_factory=dict)

    @property
    def labels(self):
        return self.truth if self.multilabel else self.truth.argmax(axis=1)

    @property
    def weights(self):
        return self.options.get(
            "sample_weight", self.options.get("counts", np.ones(len(self.truth)))
        )

    def results(self, **options):
        classes = list(range(self.truth.shape[1]))
        if np.isnan(self.truth).any():
            options["dropna"] = True
        return rw.Results(
            self.labels,
            self.scores,
            classes=classes,
            multilabel=self.multilabel,
            **self.options | options,
        )

    def auc(self, name, average, weights=None):
        weights = self.weights if weights is None else weights
        truth = self.truth
        scores = self.scores[name]
        if average == "micro":
            return pairwise_auc(truth.ravel(), scores.ravel(), weights.repeat(truth.shape[1]))
        areas = [pairwise_auc(*column, weights) for column in zip(truth.T, scores.T, strict=True)]
        return np.average(areas, weights=weights @ (truth == 1) if average == "weighted" else None)


def pairwise_auc(truth, scores, weights):
    wins = (1 + np.sign(scores[truth == 1, None] - scores[truth == 0])) / 2
    return np.average(wins, weights=np.outer(weights[truth == 1], weights[truth == 0]))


def sample(kind="plain", seed=0, rows=90, classes=3, decimals=1):
    """`kind` is "plain", "weighted", "counted", "clustered", "multilabel" or "unknown"."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(classes, rows, p=softmax(np.linspace(0, 1, classes)))
    labels[: 3 * classes] = np.arange(3 * classes) % classes
    truth = np.eye(classes)[labels]
    multilabel = kind in ("multilabel", "unknown")
    if multilabel:
        truth[3 * classes :] = rng.random(truth[3 * classes :].shape) < np.linspace(
            0.2, 0.5, classes
        )
    shared = rng.normal(size=truth.shape)
    gaps = np.linspace(0.5, 2, classes)
    scores = {
        name: softmax(truth * gaps * skill + shared + rng.normal(size=truth.shape), axis=1).round(
            decimals
        )
        for name, skill in (("good", 1.2), ("weak", 0.6))
    }
    if kind == "unknown":
        truth[3 * classes :: 4, 1] = np.nan
    options = {
        "weighted": {"sample_weight": rng.uniform(0.5, 2, rows)},
        "counted": {"counts": rng.integers(1, 4, rows)},
        "clustered": {"clusters": rng.integers(rows // 2, size=rows)},
    }
    return Sample(truth, scores, multilabel, options.get(kind, {}))
