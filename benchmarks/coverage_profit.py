"""How often the 95% intervals of the profit and of KS cover, and how often profits falsely differ.

The amounts are log-normal with a mean of 1. With a sigma of 1 the largest hundredth of them hold
9% of the money, with 1.5 they hold 20%, and with 2 they hold 37%.
"""

import warnings

import numpy as np
from scipy.special import ndtr

import rocwidgets as rw

RUNS = 1_000
# The bootstrap is slower, and so gets only the first runs.
BOOTSTRAP_RUNS = 200
SIGMAS = (0, 1, 1.5, 2)
GAP = 1.5
# The rows, the prevalence, what any flag costs, and the share of its amount that a false one loses.
DESIGNS = {
    "fraud, 20 positives": (1_000, 0.02, 0.03, 0),
    "fraud, 200 positives": (4_000, 0.05, 0.05, 0),
    "loans, 200 positives": (1_000, 0.2, 0, 0.25),
}


def quiet(share_done):
    """Stand in for the progress bar."""


def draw(rng, design, sigma):
    rows, prevalence, review_cost, lost_share = design
    y = rng.random(rows) < prevalence
    amount = rng.lognormal(-(sigma**2) / 2, sigma, rows)
    return y, rng.normal(size=rows) + GAP * y, np.where(y, 1, -lost_share) * amount - review_cost


def true_profit(design, threshold):
    rows, prevalence, review_cost, lost_share = design
    gains = prevalence * ndtr(GAP - threshold) * (1 - review_cost)
    losses = (1 - prevalence) * ndtr(-threshold) * (lost_share + review_cost)
    return rows * (gains - losses)


def profit_coverage():
    print("Coverage of the profit in per cent, and in brackets how often the truth is below it")
    print(f"{'':<22}{'sigma':>6}{'textbook':>14}{'given':>14}{'chosen':>14}{'bootstrap':>14}")
    for name, design in DESIGNS.items():
        for sigma in SIGMAS:
            rng = np.random.default_rng(0)
            found = {"textbook": [], "given": [], "chosen": [], "bootstrap": []}
            for run in range(RUNS):
                y, score, value = draw(rng, design, sigma)
                results = rw.Results(y, score, value=value)
                earned = value * (score >= 1)
                margin = 1.96 * earned.std() * np.sqrt(len(y))
                found["textbook"].append((1, earned.sum() - margin, earned.sum() + margin))
                for kind, choice in {
                    "given": {"threshold": 1},
                    "chosen": {"rule": "profit"},
                }.items():
                    row = results.summary(measures=["profit"], **choice).iloc[0]
                    found[kind].append((row.threshold, row.profit_low, row.profit_high))
                if run < BOOTSTRAP_RUNS:
                    interval = results.bootstrap(
                        "profit", rule="profit", n_resamples=100, rng=run, progress=quiet
                    )
                    found["bootstrap"].append((row.threshold, interval.low, interval.high))
            cells = []
            for intervals in found.values():
                threshold, low, high = np.transpose(intervals)
                truth = true_profit(design, threshold)
                covered = np.mean((low <= truth) & (truth <= high))
                cells.append(f"{100 * covered:.1f} ({100 * np.mean(truth < low):.1f})".rjust(14))
            print(f"{name:<22}{sigma:>6}{''.join(cells)}", flush=True)


def dependent_results(rng, design, kind):
    """Return results with unequal weights, with clusters of five rows, or with five folds."""
    y, score, value = draw(rng, design, sigma=1.5)
    if kind == "weights":
        return rw.Results(y, score, value=value, sample_weight=rng.lognormal(0, 1, len(y)))
    if kind == "clusters":
        # A customer's rows share the label, the amount and half the variance of the score.
        customer = np.arange(len(y)) // 5
        shared = (score - GAP * y)[customer]
        noise = (shared + rng.normal(size=len(y))) / np.sqrt(2)
        y = y[customer]
        return rw.Results(y, noise + GAP * y, value=value[customer], clusters=customer)
    return rw.Results(y, score, value=value, folds=np.arange(len(y)) % 5)


def dependent_coverage():
    print("Coverage of the profit of loans at a sigma of 1.5: given, chosen")
    design = DESIGNS["loans, 200 positives"]
    for kind in ("weights", "clusters", "folds"):
        rng = np.random.default_rng(0)
        covered = []
        for _ in range(RUNS):
            results = dependent_results(rng, design, kind)
            for choice in ({"threshold": 1}, {"rule": "profit"}):
                row = results.summary(measures=["profit"], **choice).iloc[0]
                covered.append(
                    row.profit_low <= true_profit(design, row.threshold) <= row.profit_high
                )
        given, chosen = 100 * np.reshape(covered, (-1, 2)).mean(axis=0)
        print(f"{kind:<22}{given:.1f}, {chosen:.1f}", flush=True)


def false_differences(correlation):
    print(f"Equally good classifiers that differ in profit at p < 0.05, at r = {correlation}, in %")
    for name, design in DESIGNS.items():
        rng = np.random.default_rng(0)
        p_values = []
        for run in range(2 * BOOTSTRAP_RUNS):
            y, score, value = draw(rng, design, sigma=1.5)
            noise = correlation * (score - GAP * y)
            noise += np.sqrt(1 - correlation**2) * rng.normal(size=len(y))
            scores = {"a": score, "b": GAP * y + noise}
            results = rw.Results(y, scores, value=value)
            test = results.compare(
                "a", "b", measure="profit", n_resamples=100, rng=run, progress=quiet
            )
            p_values.append(test.p_value)
        print(f"{name:<22}{100 * np.mean(np.less(p_values, 0.05)):>6.1f}", flush=True)


def ks_coverage():
    print("Coverage of KS in per cent: summary, bootstrap")
    for positives, negatives in ((20, 200), (200, 2_000)):
        y = np.arange(positives + negatives) < positives
        for gap in (0, 0.5, 1.5, 3):
            rng = np.random.default_rng(0)
            truth = 2 * ndtr(gap / 2) - 1
            by_formula = []
            by_bootstrap = []
            for run in range(RUNS):
                results = rw.Results(y, rng.normal(size=len(y)) + gap * y)
                row = results.summary(measures=["ks"]).iloc[0]
                by_formula.append(row.ks_low <= truth <= row.ks_high)
                if run < BOOTSTRAP_RUNS:
                    interval = results.bootstrap("ks", n_resamples=300, rng=run, progress=quiet)
                    by_bootstrap.append(interval.low <= truth <= interval.high)
            rates = f"{100 * np.mean(by_formula):.1f}, {100 * np.mean(by_bootstrap):.1f}"
            print(f"{positives} positives, true KS {truth:.2f}: {rates}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", rw.DataWarning)
    profit_coverage()
    dependent_coverage()
    false_differences(0)
    false_differences(0.8)
    ks_coverage()
