"""How often the tests of `changes` err, and their intervals cover, on seeded simulated data.

python -m benchmarks.coverage_changes [runs]

Two classifiers' scores are normal and correlated. The new one is either as good as the old one
or better, so the true difference in TPR and in FPR is known at any two thresholds.

Where a rule chooses the thresholds, those of equal classifiers differ by luck, and so do their true
rates. What the test finds there is no error: read its error rate from the coverage.
"""

import sys
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

import rocwidgets as rw
from benchmarks import coverage_folds

GAP = 1.5
GAIN = 0.4


@dataclass(frozen=True)
class Design:
    positives: int = 100
    negatives: int = 300
    correlation: float = 0.7
    threshold: float = 0.75
    # The SD of the logarithms of the weights.
    weight_spread: float = 0
    # So many clusters, of very unequal sizes, hold half of each classifier's own noise.
    clusters: int = 0
    # If there is one, it chooses both thresholds on these rows.
    rule: str | None = None
    limit: float | None = None


DESIGNS = {
    "20 positives": Design(20, 60),
    "100 positives": Design(),
    "1,000 positives": Design(1000, 3000),
    "Few rows move": Design(correlation=0.99),
    "An FPR of 1%": Design(300, 1000, threshold=2.33),
    "Log-normal weights": Design(weight_spread=1),
    "Extreme weights": Design(weight_spread=2),
    "Weights, few rows move": Design(correlation=0.99, weight_spread=1),
    "10 unequal clusters": Design(200, 600, clusters=10),
    "40 unequal clusters": Design(200, 600, clusters=40),
    "Clusters and weights": Design(200, 600, weight_spread=1, clusters=40),
    "Chosen here: FPR at most 1%": Design(300, 1000, rule="max_fpr", limit=0.01),
    "Chosen here: TPR at least 90%": Design(rule="min_tpr", limit=0.9),
    "Chosen here: Youden": Design(rule="youden"),
    "Chosen here: Youden, 20 positives": Design(20, 60, rule="youden"),
}


def draw(rng, design, gain):
    rows = design.positives + design.negatives
    y = np.arange(rows) < design.positives
    options = {}
    noise = rng.normal(size=(2, rows))
    if design.clusters:
        sizes = rng.lognormal(size=design.clusters)
        options["clusters"] = rng.choice(design.clusters, rows, p=sizes / sizes.sum())
        noise = (noise + rng.normal(size=(2, design.clusters))[:, options["clusters"]]) / 2**0.5
    if design.weight_spread:
        options["sample_weight"] = rng.lognormal(0, design.weight_spread, rows)
    shared = design.correlation**0.5 * rng.normal(size=rows)
    old, new = shared + (1 - design.correlation) ** 0.5 * noise
    return rw.Results(y, {"old": old + GAP * y, "new": new + (GAP + gain) * y}, **options)


def covers(pair, truth):
    return pair.low <= truth <= pair.high


def trial(rng, design, gain):
    """Whether the TPR's and the FPR's test finds a difference, and whether each interval covers."""
    results = draw(rng, design, gain)
    if design.rule:
        old, new = (
            results.choose(design.rule, name, limit=design.limit) for name in ("old", "new")
        )
    else:
        # A better classifier also gets a stricter threshold, so that both rates differ.
        old = results.at(design.threshold, "old")
        new = results.at(design.threshold + gain / 2, "new")
    changes = results.changes(old, new)
    true_tpr = ndtr(GAP + gain - new.threshold) - ndtr(GAP - old.threshold)
    true_fpr = ndtr(-new.threshold) - ndtr(-old.threshold)
    found = [changes.tpr.p_value < 0.05, changes.fpr.p_value < 0.05]
    return [*found, covers(changes.tpr, true_tpr), covers(changes.fpr, true_fpr)]


def designs(runs):
    print(f"\n{runs} runs a setting; each pair is TPR, FPR\n")
    print("| | Found, equal classifiers, % | Coverage, equal, % | Coverage, unequal, % |")
    for name, design in DESIGNS.items():
        rng = np.random.default_rng(list(name.encode()))
        equal, unequal = (
            100 * np.mean([trial(rng, design, gain) for _ in range(runs)], axis=0)
            for gain in (0, GAIN)
        )
        cells = [f"{tpr:.1f}, {fpr:.1f}" for tpr, fpr in (equal[:2], equal[2:], unequal[2:])]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def folds(runs):
    """Two learners that are equally good, with and without the allowance for retraining."""
    print(f"\n{runs} runs a setting; the range is over learners\n")
    print("| | Found, % | Found with retraining=False, % |")
    for scheme in ("2 folds", "10 folds", "5 × 5 folds"):
        rates = []
        for name, learner in coverage_folds.LEARNERS.items():
            rng = np.random.default_rng(list(f"{scheme}{name}".encode()))
            found = []
            for _ in range(runs):
                results, _ = coverage_folds.cross_validated(
                    rng, coverage_folds.SCHEMES[scheme], learner, coverage_folds.SIGNALS["weak"]
                )
                points = results.at(0, "a"), results.at(0, "b")
                tests = [results.changes(*points, retraining=flag).tpr for flag in (True, False)]
                found.append([test.p_value < 0.05 for test in tests])
            rates.append(100 * np.mean(found, axis=0))
        spans = [f"{column.min():.1f} to {column.max():.1f}" for column in np.transpose(rates)]
        print(f"| {scheme} | {' | '.join(spans)} |", flush=True)


def main(runs=1000):
    with warnings.catch_warnings(action="ignore", category=rw.DataWarning):
        designs(runs)
        folds(runs // 4)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
