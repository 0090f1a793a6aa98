"""What each rule costs at first use beside the hull, and what holding out rows costs."""

import time

import numpy as np

import rocwidgets as rw
from benchmarks.timing import best_seconds, labels_and_scores, report
from rocwidgets.core.rules.registry import RULES_OF_RATES

CHOICES = {
    **{rule: {"rule": rule} for rule in RULES_OF_RATES},
    "min_precision": {"rule": "min_precision", "limit": 0.6},
    "max_flagged, a count": {"rule": "max_flagged", "limit": 100},
    "max_fpr with confidence": {"rule": "max_fpr", "confidence": 0.95},
}


def first_use(work, y, scores, **options):
    """The time of `work` on results that are sorted and have nothing else cached."""
    times = []
    for _ in range(3):
        results = rw.Results(y, scores, **options)
        results.curve()
        start = time.perf_counter()
        work(results)
        times.append(time.perf_counter() - start)
    return min(times)


def first_uses(rows=1_000_000):
    y, scores = labels_and_scores(rows)
    weights = np.random.default_rng(1).lognormal(0, 0.5, rows)
    for kind, options in {"": {}, ", weighted": {"sample_weight": weights}}.items():
        hull = first_use(lambda results: results.curve().hull, y, scores, **options)
        for name, choice in CHOICES.items():
            ours = first_use(lambda it, choice=choice: it.choose(**choice), y, scores, **options)
            report(f"{name}, {rows:,} rows{kind}", ours, "hull", hull)


def holding_out(rows=300_000):
    y, scores = labels_and_scores(rows)

    def seconds(folds, choice):
        fold = np.random.default_rng(1).integers(folds, size=rows)
        return best_seconds(lambda: rw.Results(y, scores, folds=fold).held_out(**choice), 3)

    for name, choice in CHOICES.items():
        many, few = seconds(1_000, choice), seconds(10, choice)
        report(f"held_out by {name}, 1,000 folds", many, "10 folds", few, at_most=10)


def holding_out_without_folds():
    for rows in (100, 1_000_000, 10_000_000):
        y, scores = labels_and_scores(rows)
        weights = np.random.default_rng(1).lognormal(0, 0.5, rows)
        for kind, options in {"": {}, ", weighted": {"sample_weight": weights}}.items():
            seconds = first_use(lambda results: results.held_out(), y, scores, **options)
            report(f"held_out without folds, {rows:,} rows{kind}", seconds)


if __name__ == "__main__":
    first_uses()
    holding_out()
    holding_out_without_folds()
