"""The AUC at three horizons, with intervals, beside scikit-survival's without.

python -m benchmarks.follow_up [rows]
"""

import sys

import numpy as np
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv

import rocwidgets as rw
from benchmarks.timing import best_seconds, report

HORIZONS = [365, 1096, 1826]


def patients(rows, whole_days):
    """Simulated follow-up, in which a third of the patients are censored within five years."""
    rng = np.random.default_rng(0)
    score = rng.normal(size=rows)
    event_time = rng.exponential(3000 * np.exp(-0.8 * score))
    last_contact = rng.uniform(0, 4000, rows)
    time = np.minimum(event_time, last_contact)
    return event_time <= last_contact, np.ceil(time) if whole_days else time, score


def beside_scikit_survival(what, status, time, score):
    labels = Surv.from_arrays(status, time)

    def ours():
        results = rw.Results(labels, score, horizon=HORIZONS)
        return [results.auc_interval(target=horizon).estimate for horizon in HORIZONS]

    def theirs():
        return cumulative_dynamic_auc(labels, labels, score, HORIZONS)[0]

    # At tied times scikit-survival weights an event by G(T), and riskRegression by G(T-).
    np.testing.assert_allclose(ours(), theirs(), atol=1e-4)
    report(what, best_seconds(ours), "scikit-survival", best_seconds(theirs, 2), faster=8)


def main(rows=1_000_000):
    print(f"{rows:,} patients, from the labels to the AUC at three horizons, ours with intervals")
    beside_scikit_survival("Distinct times", *patients(rows, whole_days=False))
    beside_scikit_survival("Times in whole days", *patients(rows, whole_days=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
