"""What every benchmark shares: the clock, the report and made-up scores."""

import gc
import time

import numpy as np


def best_seconds(work, repeats=5):
    """The shortest of several runs, which is the one least disturbed by the machine."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(what, ours, peer=None, theirs=None, *, faster=None, at_most=None):
    """Print one row. The target is to be `faster` times faster, or `at_most` times slower."""
    row = f"{what:<58}{ours * 1e3:>10.2f} ms"
    if peer is not None:
        row += f"   {peer} {theirs * 1e3:.2f} ms"
        if at_most is None:
            row += f"   {theirs / ours:.1f}x faster"
        else:
            row += f"   {ours / theirs:.2f}x its time"
        if faster is not None:
            row += f"   target {faster}x: {'met' if theirs / ours >= faster else 'MISSED'}"
        if at_most is not None:
            row += f"   target {at_most}x: {'met' if ours / theirs <= at_most else 'MISSED'}"
    print(row, flush=True)


def labels_and_scores(rows, classifiers=1, prevalence=0.3, seed=0):
    """0/1 labels and {name: normal scores} of classifiers that get better one by one."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < prevalence).astype(np.int64)
    y[:2] = 0, 1
    gaps = np.linspace(1.0, 2.5, classifiers)
    return y, {f"model {k}": rng.normal(size=rows) + gap * y for k, gap in enumerate(gaps)}
