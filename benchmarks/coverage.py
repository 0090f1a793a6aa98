"""How often the 95% intervals cover the truth, on seeded binormal data.

python -m benchmarks.coverage [auc] [beyond] [rates] [ratios] [comparisons] [bootstrap]
"""

import sys
import warnings
from functools import partial

import numpy as np
from scipy.integrate import quad
from scipy.special import ndtr, ndtri

import rocwidgets as rw

GRADES = np.array([-0.5, 0.3, 1.0, 1.8])
# The share of a score's variance that the rows of a cluster have in common.
ALIKE = 0.5


def plain(rng, units, gap):
    y = np.repeat([1, 0], units)
    return {"y_true": y, "y_score": rng.normal(size=len(y)) + gap * y}


def unbalanced(rng, units, gap):
    y = np.repeat([1, 0], [units, 10 * units])
    return {"y_true": y, "y_score": rng.normal(size=len(y)) + gap * y}


def tied(rng, units, gap):
    data = plain(rng, units, gap)
    return data | {"y_score": GRADES.searchsorted(data["y_score"])}


def weighted(rng, units, gap, spread=0.5):
    return plain(rng, units, gap) | {"sample_weight": rng.lognormal(0, spread, 2 * units)}


def oversampled(rng, units, gap):
    """High scores were sampled more often, and the weights undo that."""
    y, noise = np.repeat([1, 0], units), rng.normal(0.4, 1, 2 * units)
    return {"y_true": y, "y_score": noise + gap * y, "sample_weight": np.exp(-0.4 * noise)}


def clustered(rng, units, gap, mixed=False):
    """Clusters of 1 to 8 rows of one class or, if `mixed`, of 2 to 9 rows of both."""
    sizes = rng.integers(1, 9, units if mixed else 2 * units) + mixed
    clusters = np.arange(len(sizes)).repeat(sizes)
    y = np.arange(len(clusters)) % 2 if mixed else (clusters < units).astype(int)
    noise = np.sqrt(ALIKE) * rng.normal(size=len(sizes))[clusters]
    noise += np.sqrt(1 - ALIKE) * rng.normal(size=len(y))
    return {"y_true": y, "y_score": noise + gap * y, "clusters": clusters}


DESIGNS = {
    "plain": plain,
    "1:10 classes": unbalanced,
    "tied (5 grades)": tied,
    "weighted": weighted,
    "weighted, more unequal": partial(weighted, spread=1.0),
    "weighted by score": oversampled,
    "clusters of one class": clustered,
    "clusters of both": partial(clustered, mixed=True),
}
MAIN_DESIGNS = {name: DESIGNS[name] for name in ("plain", "weighted", "clusters of one class")}
WITH_MIXED = MAIN_DESIGNS | {"clusters of both": DESIGNS["clusters of both"]}


def gap_for(auc):
    return np.sqrt(2) * ndtri(auc)


def true_auc(design, gap):
    if design is not tied:
        return ndtr(gap / np.sqrt(2))
    positives, negatives = (np.diff(ndtr(GRADES - mean), prepend=0, append=1) for mean in (gap, 0))
    return positives @ (negatives.cumsum() - negatives / 2)


def shares(trial, runs, *seed):
    """The mean of what `trial` returns, each cell of a table with a stream of its own."""
    rng = np.random.default_rng([byte for part in seed for byte in str(part).encode()])
    return np.atleast_1d(np.mean([trial(rng) for _ in range(runs)], axis=0))


def covers(interval, truth):
    return interval.low <= truth <= interval.high


def table(title, runs, columns, rows):
    error = 100 * np.sqrt(0.95 * 0.05 / runs)
    print(f"\n{title} ({runs:,} runs a cell, standard error {error:.1f} points)\n")
    print("| | " + " | ".join(columns) + " |\n|---" + "|---" * len(columns) + "|")
    found = []
    for name, row in rows:
        print(f"| {name} | " + " | ".join(f"{100 * share:.1f}" for share in row) + " |", flush=True)
        found += list(row)
    return found


def auc_table(title, designs, cells, runs, method="delong"):
    def trial(design, units, gap, rng):
        interval = rw.Results(**design(rng, units, gap)).auc_interval(method=method)
        return covers(interval, true_auc(design, gap))

    def row(name, design):
        trials = {cell: partial(trial, design, cell[0], gap_for(cell[1])) for cell in cells}
        return name, [shares(trials[cell], runs, name, cell)[0] for cell in cells]

    columns = [f"{units}, {auc}" for units, auc in cells]
    rows = (row(*item) for item in designs.items())
    return table(f"{title}, by units a class and AUC", runs, columns, rows)


def auc(runs=4000):
    cells = [(50, 0.6), (50, 0.75), (50, 0.9), (200, 0.9)]
    found = auc_table("Default AUC interval", DESIGNS, cells, runs)
    met = all(0.93 <= share <= 0.97 for share in found)
    print(f"\ntarget 93% to 97% in every cell: {'met' if met else 'MISSED'}")


def beyond(runs=2000):
    cells = [(10, 0.75), (10, 0.9), (20, 0.9), (50, 0.95), (50, 0.99), (200, 0.99)]
    designs = MAIN_DESIGNS | {"weighted, very unequal": partial(weighted, spread=1.5)}
    auc_table("Default AUC interval", designs, cells, runs)
    auc_table("Wald interval", {"plain": plain}, cells, runs, "delong-wald")


def rates(runs=2000, units=200, gap=1.8, cut=1.5, prior=0.1):
    fpr = np.array([0.001, 0.02, 0.1, 0.5])
    heights, hit, alarm = ndtr(gap + ndtri(fpr)), ndtr(gap - cut), ndtr(-cut)
    precision = prior * hit / (prior * hit + (1 - prior) * alarm)

    def trial(design, rng):
        results = rw.Results(**design(rng, units, gap))
        at, band = (
            results.rate_intervals(results.curve().at(cut, prior=prior)),
            results.band(fpr=fpr),
        )
        inside = (band.low <= heights) & (heights <= band.high)
        return covers(at.tpr, hit), covers(at.fpr, alarm), covers(at.precision, precision), *inside

    columns = ["TPR", "FPR", "precision", *(f"band at {rate:.1%}" for rate in fpr)]
    rows = ((name, shares(partial(trial, d), runs, name)) for name, d in WITH_MIXED.items())
    table(f"Rates and band, {units} units a class", runs, columns, rows)


def ratios(runs=2000):
    def trial(design, units, gap, cut, rng):
        hit, alarm = ndtr(gap - cut), ndtr(-cut)
        up, down = hit / alarm, (1 - hit) / (1 - alarm)
        results = rw.Results(**design(rng, units, gap))
        at = results.rate_intervals(results.curve().at(cut))
        found = zip(
            (at.lr_positive, at.lr_negative, at.odds_ratio), (up, down, up / down), strict=True
        )
        return [interval is not None and covers(interval, truth) for interval, truth in found]

    cells = {"200": (200, 1.8, 1.5), "30, empty cells": (30, 3.3, 1.9)}
    columns = [f"{ratio}, {name}" for name in cells for ratio in ("LR+", "LR-", "odds ratio")]
    rows = (
        (
            name,
            np.concatenate([shares(partial(trial, d, *c), runs, name, c) for c in cells.values()]),
        )
        for name, d in WITH_MIXED.items()
    )
    table("Ratios of rates, by units a class", runs, columns, rows)


def equal_pair(design, units, rng):
    data = design(rng, units, gap_for(0.85))
    y, unit = data["y_true"], data.get("clusters", np.arange(len(data["y_true"])))
    # Each classifier has its own luck with each cluster's positives, and with each row.
    luck = rng.normal(0, 0.5, (2, 2, len(y)))
    noisy = {n: data["y_score"] + y * u[unit] + r for n, (u, r) in zip("ab", luck, strict=True)}
    return rw.Results(**data | {"y_score": noisy})


def comparisons(runs=2000):
    def trial(design, units, rng):
        return equal_pair(design, units, rng).compare("a", "b").p_value < 0.05

    sizes = 10, 20, 50, 200
    rows = (
        (name, [shares(partial(trial, design, units), runs, name, units)[0] for units in sizes])
        for name, design in WITH_MIXED.items()
    )
    title = "DeLong tests with p < 0.05 between equal classifiers, by units a class"
    table(title, runs, [str(units) for units in sizes], rows)


def bootstrap(runs=1000, units=100, gap=1.5, n_resamples=300):
    def precision(cut):
        return ndtr(gap - cut) / (ndtr(gap - cut) + ndtr(-cut))

    truth = {
        "auc": ndtr(gap / np.sqrt(2)),
        "partial_auc": quad(lambda fpr: ndtr(gap + ndtri(fpr)), 0, 0.1)[0],
        "eer": ndtr(-gap / 2),
        "average_precision": quad(lambda tpr: precision(gap - ndtri(tpr)), 0, 1)[0],
        "min_dcf": 2 * ndtr(-gap / 2),
        "tpr_at_fpr": ndtr(gap + ndtri(0.1)),
        "threshold": gap / 2,
    }

    options = {"n_resamples": n_resamples, "prior": 0.5, "progress": id}

    def trial(design, rng):
        results = rw.Results(**design(rng, units, gap))
        found = results.bootstrap_many(list(truth), rng=rng, **options)
        return [covers(found[statistic], value) for statistic, value in truth.items()]

    rows = ((name, shares(partial(trial, d), runs, name)) for name, d in MAIN_DESIGNS.items())
    table(f"Bootstrap, {units} units a class, {n_resamples} resamples", runs, list(truth), rows)
    compared = list(truth)[:-1]

    def wins(design, rng):
        compare = partial(equal_pair(design, units, rng).compare, "a", "b", method="bootstrap")
        return [compare(measure=each, rng=rng, **options).p_value < 0.05 for each in compared]

    rows = ((name, shares(partial(wins, d), runs, name)) for name, d in MAIN_DESIGNS.items())
    table("Bootstrap tests with p < 0.05 between equal classifiers", runs, compared, rows)


def main(names=()):
    parts = {part.__name__: part for part in (auc, beyond, rates, ratios, comparisons, bootstrap)}
    # Separated classes warn. An interval of no width counts as a miss.
    with warnings.catch_warnings(action="ignore", category=rw.DataWarning):
        for name in names or parts:
            parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
