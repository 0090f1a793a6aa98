"""The speed of intervals and tests, beside rapidstats and, where R has it, pROC."""

import shutil
import subprocess
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import rocwidgets as rw
from benchmarks.timing import best_seconds, labels_and_scores, report
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.inference.bootstrap import OF_RESAMPLES

PROC = """
suppressMessages(library(pROC))
file <- commandArgs(TRUE)[1]
data <- matrix(readBin(file, "double", file.size(file) / 8), ncol = 3)
curve <- function(k) roc(data[, 1], data[, k], levels = c(0, 1), direction = "<")
seconds <- Inf
for (run in 1:3) {
    took <- system.time(test <- roc.test(curve(2), curve(3), method = "delong", paired = TRUE))
    seconds <- min(seconds, took[["elapsed"]])
}
cat(seconds, format(test$statistic, digits = 15))
"""


def bootstrap(rows=10_000, resamples=2000):
    import rapidstats

    y, scores = labels_and_scores(rows)
    [score] = scores.values()
    peer = rapidstats.Bootstrap(iterations=resamples, method="percentile", seed=0)

    def ours(statistic, count=resamples):
        return rw.Results(y, score).bootstrap(statistic, n_resamples=count, rng=0)

    report(
        f"Bootstrap AUC, {resamples:,} resamples of {rows:,} rows",
        best_seconds(lambda: ours("auc")),
        "rapidstats",
        best_seconds(lambda: peer.roc_auc(y, score), 3),
        faster=10,
    )
    for count in (resamples, 10 * resamples):
        tracemalloc.start()
        ours("auc", count)
        print(f"  peak memory at {count:,} resamples: {tracemalloc.get_traced_memory()[1]:,} bytes")
        tracemalloc.stop()


def other_statistics(rows, resamples, **options):
    y, scores = labels_and_scores(rows, classifiers=2)
    first = next(iter(scores))

    def ours(statistic, **rule):
        results = rw.Results(y, scores[first], **options)
        return results.bootstrap(statistic, n_resamples=resamples, rng=0, progress=id, **rule)

    print(f"{resamples:,} resamples of {rows:,} rows{', weighted' * bool(options)}")
    runs = {name: partial(ours, name) for name in OF_RESAMPLES if name not in ("auc", "threshold")}
    runs |= {
        f"threshold by {rule}": partial(ours, "threshold", rule=rule) for rule in RULES_OF_RATES
    }
    runs["paired test of the EER, for each of two"] = lambda: rw.Results(
        y, scores, **options
    ).compare(*scores, measure="eer", n_resamples=resamples // 2, rng=0, progress=id)
    for name, run in runs.items():
        area = best_seconds(partial(ours, "auc"), 3)
        report(f"  {name}", best_seconds(run, 3), "the AUC", area, at_most=3)


def proc(y, scores):
    """Seconds and z of pROC's test from labels and scores, or None without it."""
    ask = ["Rscript", "-e", "library(pROC)"]
    if not shutil.which("Rscript") or subprocess.run(ask, capture_output=True).returncode:
        return None
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "test.R"), Path(folder, "rows")
        script.write_text(PROC)
        np.concatenate([y, *scores.values()]).tofile(data)
        return [float(word) for word in subprocess.check_output(["Rscript", script, data]).split()]


def paired_test(rows=1_000_000):
    y, scores = labels_and_scores(rows, classifiers=2)

    def ours():
        return rw.Results(y, scores).compare(*scores)

    what = f"Paired DeLong test, {rows:,} rows"
    if (peer := proc(y, scores)) is None:
        report(f"{what} (pROC is not installed)", best_seconds(ours))
        return
    np.testing.assert_allclose(ours().z, peer[1], rtol=1e-9)
    report(what, best_seconds(ours), "pROC", peer[0], faster=5)


def in_the_explorer(rows=10_000_000):
    y, scores = labels_and_scores(rows)
    area = best_seconds(lambda: rw.Results(y, scores).curve().auc, 3)
    both = best_seconds(lambda: rw.Results(y, scores).auc_interval(), 3)
    report(f"AUC with its interval, {rows:,} rows", both, "the AUC alone", area)
    results = rw.Results(y, scores)
    point = results.curve().at(0.5, prior=0.1)
    report("  the rates' intervals", best_seconds(lambda: results.rate_intervals(point)))
    report("  the band", best_seconds(results.band))
    fit = best_seconds(lambda: rw.Results(y, scores).curve().binormal(), 3)
    report("  the binormal fit, from the rows", fit, "the AUC alone", area)


def main():
    bootstrap()
    for rows, resamples in ((200, 2000), (10_000, 2000), (1_000_000, 80)):
        other_statistics(rows, resamples)
    other_statistics(10_000, 500, sample_weight=np.random.default_rng(1).lognormal(size=10_000))
    paired_test()
    in_the_explorer()


if __name__ == "__main__":
    main()
