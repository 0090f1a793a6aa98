"""The decile table and the best profit against pandas, and a drag on the Gains tab by size."""

from itertools import cycle

import numpy as np
import pandas as pd

import rocwidgets as rw
from benchmarks.timing import best_seconds, labels_and_scores, report


def loans(rows, prevalence=0.3):
    """Simulated rows. Refusing a bad loan saves its amount, and a good one loses a fifth."""
    bad, scores = labels_and_scores(rows, prevalence=prevalence)
    amount = np.random.default_rng(1).lognormal(8, 1, rows)
    value = np.where(bad, amount, -0.2 * amount)
    return pd.DataFrame({"bad": bad, "score": scores["model 0"], "value": value})


def deciles_by_pandas(frame):
    bins = pd.qcut(frame.score, 10)
    table = frame.groupby(bins, observed=True).agg(
        threshold=("score", "min"), rows=("bad", "size"), positives=("bad", "sum")
    )[::-1]
    flagged = table.rows.cumsum() / len(frame)
    return table.assign(lift=table.positives.cumsum() / table.positives.sum() / flagged)


def best_profit_by_pandas(frame):
    return frame.sort_values("score", ascending=False).value.cumsum().max()


def against_pandas(prevalence, rows=1_000_000):
    """Both sides start from the same frame, so ours includes checking, copying and sorting."""
    frame = loans(rows, prevalence)

    def deciles():
        return rw.Results(frame.bad, frame.score).gains()

    def best_profit():
        return rw.Results(frame.bad, frame.score, value=frame.value).choose("profit").profit

    assert deciles().positives.tolist() == deciles_by_pandas(frame).positives.tolist()
    assert np.isclose(best_profit(), best_profit_by_pandas(frame))
    data = f"{rows:,} rows, {prevalence:.0%} positive"
    theirs = best_seconds(lambda: deciles_by_pandas(frame), 9)
    report(f"decile table, {data}", best_seconds(deciles, 9), "qcut", theirs, faster=5)
    results = rw.Results(frame.bad, frame.score)
    report("  on results that are already sorted", best_seconds(results.gains), "qcut", theirs)
    valued = best_seconds(lambda: rw.Results(frame.bad, frame.score, value=frame.value).gains(), 9)
    report("  with values, and so a column of profits", valued, "qcut", theirs)
    theirs = best_seconds(lambda: best_profit_by_pandas(frame), 9)
    report(f"best profit, {data}", best_seconds(best_profit, 9), "sort_values", theirs, faster=2)


def drag_seconds(rows):
    frame = loans(rows)
    results = rw.Results(frame.bad, frame.score, value=frame.value)
    explorer = rw.explore(results, view="gains", gains_measure="profit", threshold=0)
    figure = explorer.parts["gains"]
    shares = cycle(np.linspace(0.1, 0.9, 37))

    def drag():
        explorer.update(**figure.plot.pick((next(shares), 0), None))

    seconds = best_seconds(drag, 30)
    explorer.close()
    return seconds


if __name__ == "__main__":
    against_pandas(0.3)
    against_pandas(0.02)
    few = drag_seconds(10_000)
    report(
        "a drag on the profit, 10,000,000 rows", drag_seconds(10_000_000), "10,000", few, at_most=2
    )
