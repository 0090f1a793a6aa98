"""Whole curves and areas, beside scikit-learn, scors and rapidstats."""

import numpy as np
import rapidstats.metrics
import scors
from sklearn.metrics import roc_auc_score, roc_curve

import rocwidgets as rw
from benchmarks.datasets import KINDS, SIZES, dataset
from benchmarks.timing import best_seconds, report


def whole_curve(data):
    curve = rw.Results(**data).curve()
    return curve.thresholds, curve.fpr, curve.tpr, curve.auc


def compare(title, data, *, targets):
    y, scores, weights = data["y_true"], data["y_score"]["model 0"], data.get("sample_weight")
    label = data.get("pos_label", 1)
    repeats = 2 if len(y) > 10**6 else 7

    def scikit_learn():
        roc_curve(y, scores, pos_label=label, sample_weight=weights)
        roc_auc_score(y, scores, sample_weight=weights)

    ours, theirs = best_seconds(lambda: whole_curve(data), repeats), best_seconds(scikit_learn, 2)
    report(f"{title}: curve and AUC", ours, "scikit-learn", theirs, faster=8 if targets else None)

    ours = best_seconds(lambda: rw.Results(**data).curve().auc, repeats)
    # The peers take only booleans, so the comparison that makes them is part of their time.
    theirs = best_seconds(lambda: scors.roc_auc(y == label, scores, weights=weights), repeats)
    report(f"{title}: AUC", ours, "scors", theirs, faster=2 if targets else None)
    theirs = best_seconds(lambda: rapidstats.metrics.roc_auc(y == label, scores, weights), repeats)
    report(f"{title}: AUC", ours, "rapidstats", theirs)
    if targets:
        report(f"{title}: AUC", ours, "np.sort", best_seconds(lambda: np.sort(scores)))


def main(sizes=SIZES):
    for rows in sizes:
        compare(f"{rows:,} rows", dataset(rows), targets=rows == 10**6)
    for kind in KINDS:
        compare(f"1,000,000 rows, {kind}", dataset(10**6, kind=kind), targets=False)


if __name__ == "__main__":
    main()
