"""Seeded results with several classes, labels or horizons, for the tests of what is shown."""

import numpy as np
from scipy.special import expit, softmax

import rocwidgets as rw


def class_scores(count, rows, seed=0, decimals=None):
    """Labels from 0, and probabilities that are the better the higher the class."""
    rng = np.random.default_rng(seed)
    labels = np.minimum(np.arange(rows) % (count + 2), count - 1)
    logits = rng.normal(size=(rows, count))
    logits[np.arange(rows), labels] += np.linspace(0.8, 3, count)[labels]
    scores = softmax(logits, axis=1)
    return labels, scores if decimals is None else scores.round(decimals)


def classes(count=5, rows=350, names=("new",), **options):
    labels, _ = class_scores(count, rows)
    scores = {name: class_scores(count, rows, seed)[1] for seed, name in enumerate(names)}
    return rw.Results(labels, scores, classes=range(count), **options)


def labels(count=3, rows=200):
    rng = np.random.default_rng(0)
    truth = rng.random((rows, count)) < 0.3
    scores = expit(rng.normal(size=truth.shape) + 2 * truth - 1)
    return rw.Results(truth, scores, classes=[f"tag {n}" for n in range(count)], multilabel=True)


def horizons(rows=300):
    rng = np.random.default_rng(0)
    risk = rng.normal(size=rows)
    event = rng.exponential(5 * np.exp(-risk))
    censoring = rng.exponential(12, rows)
    scores = {"full": risk, "noisy": risk + rng.normal(size=rows)}
    time = np.minimum(event, censoring)
    return rw.Results((event <= censoring).astype(int), scores, time=time, horizon=[1, 3, 5])
