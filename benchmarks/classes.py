"""All classes' AUCs, intervals and average curves against scikit-learn; logits; and memory."""

import tracemalloc

import numpy as np
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from benchmarks.timing import best_seconds, report

SIZES = ((1_000_000, 10), (50_000, 1_000))
MOST_MEMORY = 3


def labels_and_logits(rows, classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    logits = rng.normal(size=(rows, classes))
    logits[np.arange(rows), y] += 2
    return y, logits


def ours(y, scores, **options):
    """Open the data, and get each class's AUC with its interval and both curves' points."""
    results = rw.Results(y, scores, **options)
    curves = [results.average_curve(average=average) for average in ("macro", "micro")]
    points = [(curve.fpr, curve.tpr) for curve in curves]
    intervals = [results.auc_interval(target=target) for target in results.targets]
    return results, points, intervals


def report_memory(what, work, scores):
    """The peak counts the private copy of the scores, but not the user's own."""
    tracemalloc.start()
    work()
    times = tracemalloc.get_traced_memory()[1] / scores.nbytes
    tracemalloc.stop()
    verdict = "met" if times <= MOST_MEMORY else "MISSED"
    print(f"{what:<58}{times:>10.2f} x the scores   target {MOST_MEMORY}x: {verdict}", flush=True)


def measure(rows, classes):
    y, logits = labels_and_logits(rows, classes)
    scores = softmax(logits, axis=1)
    size = f"{rows:,} x {classes:,}"
    areas = []
    theirs = best_seconds(lambda: areas.append(roc_auc_score(y, scores, multi_class="ovr")), 1)
    np.testing.assert_allclose(rw.Results(y, scores).auc(), areas[0], rtol=1e-12)

    seconds = best_seconds(lambda: ours(y, scores), 3)
    report(f"AUCs, intervals, both curves, {size}", seconds, "roc_auc_score", theirs, faster=5)
    from_logits = best_seconds(lambda: ours(y, logits, logits=True), 3)
    report(f"The same from logits, {size}", from_logits, "probabilities", seconds, at_most=1.5)
    report_memory(f"Peak memory, {size}", lambda: ours(y, scores), scores)
    report_memory(f"Peak memory from logits, {size}", lambda: ours(y, logits, logits=True), scores)

    results = rw.Results(y, scores)
    results.auc()
    for what, work in {
        "Interval of the macro AUC": lambda: results.auc_interval(average="macro"),
        "Confusion matrix": results.confusion,
        "A threshold for each class by F1": lambda: results.choose_each("f1"),
    }.items():
        report(f"{what}, {size}", best_seconds(work, 1))


if __name__ == "__main__":
    for rows, classes in SIZES:
        measure(rows, classes)
