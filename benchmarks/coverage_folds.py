"""How well the intervals and tests of cross-validated scores hold, on seeded normal data.

python -m benchmarks.coverage_folds [runs]

A learner takes the rows, a mask of training rows for each model, the points to score and the
model that scores each point. It flags at 0.
"""

import sys
import warnings
from itertools import product
from unittest.mock import patch

import numpy as np

import rocwidgets as rw
from rocwidgets.inference import sampling
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.rows import Splits

ROWS, NEW_ROWS, FEATURES = 120, 2000, 12
# The distance between the classes' means. The best AUCs are 0.5, 0.71 and 0.94.
SIGNALS = {"no": 0.0, "weak": 0.8, "strong": 2.2}


def class_means(X, y, train):
    return [(train & side) @ X / (train & side).sum(1, keepdims=True) for side in (y, ~y)]


def linear(direction):
    def learner(X, y, train, points, model):
        one, zero = class_means(X, y, train)
        slopes = direction(X, train, one - zero)
        return np.einsum("ij,ij->i", points - (one + zero)[model] / 2, slopes[model])

    return learner


def ridge(X, train, gaps):
    centred = (X - (train @ X / train.sum(1, keepdims=True))[:, None]) * train[..., None]
    scatter = centred.transpose(0, 2, 1) @ centred + np.eye(FEATURES)
    return np.linalg.solve(scatter, gaps[..., None])[..., 0]


def best_feature(X, train, gaps):
    return np.sign(gaps) * (abs(gaps) == abs(gaps).max(1, keepdims=True))


def neighbours(count):
    def learner(X, y, train, points, model):
        distances = np.where(train, (X**2).sum(1), np.inf)[model] - 2 * points @ X.T
        return y[distances.argpartition(count)[:, :count]].mean(1) - 0.5

    return learner


LEARNERS = {
    "nearest mean": linear(lambda X, train, gaps: gaps),
    "ridge": linear(ridge),
    "best single feature": linear(best_feature),
    "7 neighbours": neighbours(7),
    "1 neighbour": neighbours(1),
}


def stratified(folds, repeats=1, used=None):
    """Test masks by repeat, fold and row. Only the first `used` folds of a repeat are scored."""

    def masks(rng):
        order = rng.permuted(np.tile(np.arange(ROWS).reshape(2, -1), (repeats, 1, 1)), axis=2)
        return order.reshape(repeats, 1, ROWS) % folds == np.arange(used or folds)[:, None]

    return masks


SCHEMES = {
    "2 folds": stratified(2),
    "5 folds": stratified(5),
    "10 folds": stratified(10),
    "5 × 2 folds": stratified(2, 5),
    "5 × 5 folds": stratified(5, 5),
    "3 × 10 folds": stratified(10, 3),
    "10 shuffles of 20%": stratified(5, 10, used=1),
    "leave one out": stratified(ROWS),
}


def draw(rng, rows, gap):
    y = np.arange(rows) < rows // 2
    return rng.normal(size=(rows, FEATURES)) + gap / np.sqrt(FEATURES) * y[:, None], y


def cross_validated(rng, scheme, learner, gap):
    """The results of two equally good classifiers, and the first one's curve on new rows."""
    masks = scheme(rng)
    test = masks.reshape(-1, ROWS)
    model, source = np.nonzero(test)
    (X, y), (others, _), (new, new_y) = (draw(rng, n, gap) for n in (ROWS, ROWS, NEW_ROWS))
    scores = {
        name: learner(features, y, ~test, features[source], model)
        for name, features in (("a", X), ("b", others))
    }
    folds = Categories(tuple(range(len(test))), model)
    repeat_of_fold = {fold: fold // masks.shape[1] for fold in folds.values}
    splits = Splits(folds, source, repeat_of_fold, test.sum() / (~test).sum())
    on_new = learner(X, y, ~test, new, np.arange(NEW_ROWS) % len(test))
    return rw.Results(y[source], scores, folds=splits), rw.Results(new_y, on_new).curve()


def of_auc(results, truth, rng):
    found = [results.auc_interval("a", retraining=allowed) for allowed in (True, False)]
    wins = [
        results.compare("a", "b", retraining=allowed).p_value < 0.05 for allowed in (True, False)
    ]
    return [truth.auc, *wins, *(end for each in found for end in (each.low, each.high))]


def auc_cell(runs):
    """Coverage of the learner's AUC and of the fitted models', false wins and relative width."""
    truth, wins, wins_as_given, low, high, low_as_given, high_as_given = runs.T
    mean = truth.mean()
    return {
        "covers the learner": 100 * np.mean((low <= mean) & (mean <= high)),
        "covers the fitted models": 100 * np.mean((low <= truth) & (truth <= high)),
        "false wins": 100 * wins.mean(),
        "width, %": 100 * np.mean(high - low) / np.mean(high_as_given - low_as_given),
        "covers, as given": 100 * np.mean((low_as_given <= mean) & (mean <= high_as_given)),
        "false wins, as given": 100 * wins_as_given.mean(),
    }


def of_others(results, truth, rng):
    options = {"n_resamples": 200, "rng": rng, "progress": id}
    rates, band = results.rate_intervals(results.curve("a").at(0)), results.band("a", fpr=[0.2])
    area, eer = (results.bootstrap(statistic, "a", **options) for statistic in ("auc", "eer"))
    wins = results.compare("a", "b", method="bootstrap", **options).p_value < 0.05
    return [
        (truth.at(0).tpr, rates.tpr.low, rates.tpr.high),
        (truth.tpr_at([0.2])[0], band.low[0], band.high[0]),
        (truth.auc, area.low, area.high),
        (truth.eer, eer.low, eer.high),
        (wins,) * 3,
    ]


def others_cell(runs):
    truth, low, high = runs.T
    mean = truth.mean(axis=1, keepdims=True)
    covered = 100 * np.mean((low <= mean) & (mean <= high), axis=1)
    names = "TPR", "band at 20%", "bootstrap AUC", "bootstrap EER"
    return dict(zip(names, covered[:-1], strict=True)) | {"bootstrap false wins": 100 * mean[-1, 0]}


def table(measure, summarise, schemes, runs):
    """A row for each scheme, with the range over learners and signals. Selection stands apart."""
    lines = []
    for scheme, selects in product(schemes, (False, True)):
        cells = []
        for (name, learner), gap in product(LEARNERS.items(), SIGNALS.values()):
            if selects == (name == "best single feature"):
                rng = np.random.default_rng(list(f"{scheme}{name}{gap}".encode()))
                trials = (cross_validated(rng, SCHEMES[scheme], learner, gap) for _ in range(runs))
                cells.append(summarise(np.array([measure(*trial, rng) for trial in trials])))
        if not lines:
            print(f"\n{runs} runs a setting\n\n| | {' | '.join(cells[0])} |")
        spans = [[cell[key] for cell in cells] for key in cells[0]]
        lines.append(" | ".join(f"{min(span):.1f} to {max(span):.1f}" for span in spans))
        print(f"| {scheme}{', best single feature' * selects} | {lines[-1]} |", flush=True)


def main(runs=500):
    # Leave-one-out is refused its intervals. Lifting that here shows why.
    with (
        warnings.catch_warnings(action="ignore", category=rw.DataWarning),
        patch.object(sampling, "check_folds", lambda source, target: None),
    ):
        table(of_auc, auc_cell, SCHEMES, runs)
        table(of_others, others_cell, ("2 folds", "10 folds", "5 × 5 folds"), runs // 2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
