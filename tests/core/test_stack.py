"""Stacked folds answer exactly as each does alone, which other tests hold to brute force."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.core.curves.averaging import mean_and_sd


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("target", [0, 1])
@pytest.mark.parametrize("decimals", [0, 9])
def test_unequal_folds_together_and_alone(weighted, target, decimals):
    rng = np.random.default_rng(0)
    fold = np.repeat(range(30), [2, 3, 3_000, *rng.integers(4, 60, 27)])
    y = np.arange(len(fold)) % 2
    scores = (rng.normal(size=len(y)) + y).round(decimals)
    scores[5:7] = -np.inf, np.inf
    weights = rng.uniform(0.1, 3, len(y)) if weighted else None
    results = rw.Results(y, scores, folds=fold, sample_weight=weights)
    alone = [results.curve(target=target, fold=name)._ranked for name in results.folds]
    together = results._case(None, target).folds
    # So many that the folds are counted in several batches.
    rates = np.linspace(0, 1, 3_001)
    cuts = np.linspace(-3, 3, 3_001)

    assert together.eer == mean_and_sd(curve.eer for curve in alone)
    assert together.auc == mean_and_sd(curve.auc for curve in alone)
    vertical = together.vertical(rates)
    by_threshold = together.by_threshold(cuts)
    assert np.array_equal(
        (vertical.tpr, vertical.tpr_sd), mean_and_sd(curve.tpr_at(rates) for curve in alone)
    )
    assert np.array_equal(
        (by_threshold.fpr, by_threshold.fpr_sd),
        mean_and_sd(curve.path(cuts).fpr for curve in alone),
    )
