"""The report's time and size: at ten million rows, and for crowds of classifiers and cohorts."""

import time

import numpy as np
from scipy.special import expit

import rocwidgets as rw
from benchmarks.timing import labels_and_scores, report
from rocwidgets.export.report import make_report

SECONDS, BYTES = 2, 1_000_000


def data(rows, classifiers=1, *, risks=False, cohorts=0, folds=0, weighted=False):
    y, scores = labels_and_scores(rows, classifiers)
    rng = np.random.default_rng(1)
    results = rw.Results(
        y,
        {name: expit(column) for name, column in scores.items()} if risks else scores,
        folds=rng.integers(folds, size=rows) if folds else None,
        sample_weight=rng.uniform(0.5, 2, rows) if weighted else None,
    )
    return results.by(rng.integers(cohorts, size=rows)) if cohorts else results


def first_report(what, results):
    """From an analysis that is open, and has been asked nothing else."""
    analysis = rw.Analysis(results)
    start = time.perf_counter()
    size = len(make_report(analysis).content)
    seconds = time.perf_counter() - start
    report(f"{what}: {size / BYTES:.2f} MB", seconds, "allowed", SECONDS, at_most=1)


def main(rows=10_000_000):
    make_report(rw.Analysis(data(100)))  # Imports matplotlib.
    for what, options in {
        "scores": {},
        "probabilities": {"risks": True},
        "probabilities of 3 classifiers": {"classifiers": 3, "risks": True},
        "5 folds": {"folds": 5},
        "5 cohorts": {"cohorts": 5},
        "3 classifiers": {"classifiers": 3},
        "weighted": {"weighted": True},
    }.items():
        first_report(f"{rows:,} rows, {what}", data(rows, **options))
    first_report("200 classifiers, 100,000 rows", data(100_000, 200, risks=True))
    first_report("200 classifiers in 50 cohorts", data(100_000, 200, risks=True, cohorts=50))


if __name__ == "__main__":
    main()
