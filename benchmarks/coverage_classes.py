"""How well the intervals and paired tests of averaged AUCs hold, on seeded simulated data.

python -m benchmarks.coverage_classes [runs] [word in the names of the designs]

Classifiers "a" and "twin" are equally good, so a test between them should reject in 5% of runs.
"b" is worse on the first class and better on the others, and the interval of its difference from
"a" should hold the true difference.
"""

import sys
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

import rocwidgets as rw

AVERAGES = ("macro", "weighted", "micro")
SCORES_FOR_TRUTH = 6_000_000


@dataclass(frozen=True)
class Design:
    """Classes of these `sizes`, whose own logit is raised by `gap` unless the row is `hard`."""

    sizes: tuple[int, ...]
    gap: float
    # The share of the first class's rows that no classifier can tell.
    hard: float = 0
    weighted: bool = False
    # Rows of a cluster share their class and half their noise. `sizes` then counts clusters.
    cluster: int = 1
    multilabel: bool = False

    def truths(self, rng):
        """Return the AUCs of a huge sample."""
        scores = sum(self.sizes) * self.cluster * len(self.sizes)
        return areas(self.draw(rng, SCORES_FOR_TRUTH // scores))

    def draw(self, rng, times=1):
        sizes = np.multiply(self.sizes, times)
        labels = np.arange(len(sizes)).repeat(sizes * self.cluster)
        truth = labels[:, None] == np.arange(len(sizes))
        if self.multilabel:
            truth[:, 1:] |= rng.random(truth[:, 1:].shape) < 0.2
        signal = (
            truth * np.where((labels == 0) & (rng.random(len(labels)) < self.hard), 0, 1)[:, None]
        )
        shared = rng.normal(size=(sizes.sum(), len(sizes))).repeat(self.cluster, axis=0)
        gaps = {"a": self.gap, "twin": self.gap}
        gaps["b"] = self.gap * np.append(0.7, np.full(len(sizes) - 1, 1.1))
        scores = {}
        for name, gap in gaps.items():
            logits = signal * gap + (shared + rng.normal(size=truth.shape)) / np.sqrt(2)
            scores[name] = logits if self.multilabel else softmax(logits, axis=1)
        return rw.Results(
            truth if self.multilabel else labels,
            scores,
            multilabel=self.multilabel,
            sample_weight=rng.lognormal(0, 0.7, len(labels)) if self.weighted else None,
            clusters=np.arange(len(labels)) // self.cluster if self.cluster > 1 else None,
        )


@dataclass(frozen=True)
class CrossValidated:
    """Five folds of a nearest-mean learner. Each classifier has 12 features of its own."""

    sizes: tuple[int, ...]
    gap: float

    def truths(self, rng):
        """Return the learners' mean AUCs on new rows."""
        runs = [areas(self.draw(rng, on_new_rows=True)) for _ in range(500)]
        return np.mean(runs, axis=0)

    def draw(self, rng, on_new_rows=False):
        labels = np.arange(len(self.sizes)).repeat(self.sizes)
        tested = labels.repeat(10) if on_new_rows else labels
        folds = np.arange(len(tested)) % 5
        scores = {}
        for name, gap in {"a": self.gap, "twin": self.gap, "b": 0.7 * self.gap}.items():
            centres = gap * np.eye(len(self.sizes), 12)
            features = centres[labels] + rng.normal(size=(len(labels), 12))
            points = (
                centres[tested] + rng.normal(size=(len(tested), 12)) if on_new_rows else features
            )
            logits = np.empty((len(tested), len(self.sizes)))
            for fold in range(5):
                trains = np.arange(len(labels)) % 5 != fold
                means = [features[trains & (labels == k)].mean(axis=0) for k in np.unique(labels)]
                logits[folds == fold] = -cdist(points[folds == fold], means, "sqeuclidean") / 2
            scores[name] = softmax(logits, axis=1)
        return rw.Results(tested, scores, folds=folds)


def areas(results):
    return [(results.auc("a", average), results.auc("b", average)) for average in AVERAGES]


DESIGNS = {
    "3 classes of 200": Design((200, 200, 200), 1.5),
    "10, 100, 100; no signal": Design((10, 100, 100), 0),
    "10, 100, 100; weak": Design((10, 100, 100), 0.8),
    "10, 100, 100; strong": Design((10, 100, 100), 1.8),
    "10, 100, 100; nearly perfect": Design((10, 100, 100), 3),
    "10, 1000, 1000": Design((10, 1000, 1000), 2),
    "10, 300, 300; a quarter of the ten hard": Design((10, 300, 300), 3.5, hard=0.25),
    "3 classes of 10": Design((10, 10, 10), 1.5),
    "20 classes of 10": Design((10,) * 20, 2.5),
    "10 and 9 classes of 100": Design((10,) + (100,) * 9, 2),
    "10, 100, 100; weights": Design((10, 100, 100), 1.5, weighted=True),
    "10, 20, 20 clusters of 5": Design((10, 20, 20), 1.5, cluster=5),
    "5 labels, one on 10 rows": Design((10, 50, 50, 50, 50), 1.5, multilabel=True),
    "10, 55, 55; 5 folds, no signal": CrossValidated((10, 55, 55), 0),
    "10, 55, 55; 5 folds": CrossValidated((10, 55, 55), 1.2),
}


def simulate(design, runs):
    """Return, for each average, the true AUC and the three rates of a row of the table."""
    rng = np.random.default_rng(0)
    truths = design.truths(rng)
    outcomes = np.zeros((len(AVERAGES), 3))
    for _ in range(runs):
        results = design.draw(rng)
        for row, average, (of_a, of_b) in zip(outcomes, AVERAGES, truths, strict=True):
            interval = results.auc_interval("a", average=average)
            difference = results.compare("a", "b", average=average)
            row += (
                interval.low <= of_a <= interval.high,
                results.compare("a", "twin", average=average).p_value < 0.05,
                # Where there is no test, nothing is claimed.
                not (difference.low > of_a - of_b or difference.high < of_a - of_b),
            )
    return [of_a for of_a, _ in truths], 100 * outcomes / runs


if __name__ == "__main__":
    warnings.simplefilter("ignore", rw.DataWarning)
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    word = sys.argv[2] if len(sys.argv) > 2 else ""
    print(f"{runs} runs. Each cell: coverage of the AUC, size of the test, coverage of a - b.")
    print("| Classes | Macro AUC |", " | ".join(AVERAGES), "|")
    for name, design in DESIGNS.items():
        if word in name:
            truths, rates = simulate(design, runs)
            cells = [", ".join(f"{rate:.1f}" for rate in row) for row in rates]
            print(f"| {name} | {truths[0]:.3f} |", " | ".join(cells), "|", flush=True)
