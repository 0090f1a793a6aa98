"""What choosing a threshold does to the rates of its own rows, on seeded binormal data.

python -m benchmarks.chosen_thresholds [bias] [coverage] [speed]

The truth is what the chosen threshold does on the population.
"""

import sys
from collections import defaultdict
from functools import partial

import numpy as np
from scipy.special import ndtr

import rocwidgets as rw
from benchmarks.coverage import GRADES, clustered, gap_for
from benchmarks.timing import best_seconds, report

RULES = {
    "youden": {},
    "cost": {},
    "f1": {},
    "mcc": {},
    "eer": {},
    "min_tpr": {"limit": 0.9},
    "max_fpr": {"limit": 0.1},
    "min_precision": {"limit": 0.7},
    "max_flagged": {"limit": 0.2},
}
SHARES = ("tpr", "specificity", "precision", "npv")
RATIOS = ("lr_positive", "lr_negative")
# A setting counts only if its rule flags some rows, but not all, in this share of the runs.
LEAST_SHARE_OF_RUNS = 0.25


def plain(rows, prevalence, rng, gap):
    positives = np.clip(rng.binomial(rows, prevalence), 2, rows - 2)
    y = np.arange(rows) < positives
    return {"y_true": y, "y_score": rng.normal(size=rows) + gap * y}


def tied(rng, gap):
    data = plain(100, 0.3, rng, gap)
    return data | {"y_score": GRADES.searchsorted(data["y_score"])}


def weighted(spread, rng, gap):
    return plain(100, 0.3, rng, gap) | {"sample_weight": rng.lognormal(0, spread, 100)}


def of_clusters(mixed, rng, gap):
    """Return 50 clusters, whose classes are drawn so that the prevalence varies as in a study."""
    data = clustered(rng, 25, gap=0)
    y = rng.random(len(data["clusters"])) < 0.5
    if not mixed:
        y = y[data["clusters"]]
    return data | {"y_true": y, "y_score": data["y_score"] + gap * y}


# Each design with its prevalence.
DESIGNS = {
    "30 rows, half positive": (partial(plain, 30, 0.5), 0.5),
    "100 rows, 30% positive": (partial(plain, 100, 0.3), 0.3),
    "100 rows, 10% positive": (partial(plain, 100, 0.1), 0.1),
    "1,000 rows, 30% positive": (partial(plain, 1000, 0.3), 0.3),
    "1,000 rows, 2% positive": (partial(plain, 1000, 0.02), 0.02),
    "100 rows in 5 grades": (tied, 0.3),
    "100 weighted rows": (partial(weighted, 0.5), 0.3),
    "100 rows, more unequal weights": (partial(weighted, 1.0), 0.3),
    "50 clusters of one class": (partial(of_clusters, False), 0.5),
    "50 clusters of both": (partial(of_clusters, True), 0.5),
}


def true_rates(design, threshold, gap, prevalence):
    if design is tied:
        threshold = np.concatenate([[-np.inf], GRADES, [np.inf]])[int(min(threshold, 5))]
    # Each rate comes from its own tail, so that none rounds to 0.
    tpr, fnr = ndtr(gap - threshold), ndtr(threshold - gap)
    fpr, specificity = ndtr(-threshold), ndtr(threshold)
    with np.errstate(invalid="ignore"):
        return {
            "tpr": tpr,
            "specificity": specificity,
            "precision": prevalence * tpr / (prevalence * tpr + (1 - prevalence) * fpr),
            "npv": 1 - prevalence * fnr / (prevalence * fnr + (1 - prevalence) * specificity),
            "lr_positive": tpr / fpr,
            "lr_negative": fnr / specificity,
        }


def choices(name, design, auc, runs, prior=None):
    """Yield each run's results with each rule and its point, unless it cannot meet its limit."""
    rng = np.random.default_rng(list(f"{name} {auc}".encode()))
    for _ in range(runs):
        results = rw.Results(**design(rng, gap_for(auc)))
        for rule, options in RULES.items():
            try:
                yield results, rule, results.choose(rule, prior=prior, **options)
            except rw.UnreachableLimit:
                continue


def print_heading(title, columns):
    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")


def span(values):
    return f"{100 * min(values):+.1f} to {100 * max(values):+.1f}".replace("-", "−")


def bias(runs=400):
    """Print the range over rules and AUCs of the mean error, apparent and held out."""
    columns = [
        f"{rate}, {kind}"
        for rate in ("sensitivity", "specificity")
        for kind in ("apparent", "held out")
    ]
    print_heading(f"Mean error in points ({runs:,} runs a setting)", columns)
    furthest = []
    for name, (design, prevalence) in DESIGNS.items():
        errors = defaultdict(list)
        for auc in (0.6, 0.85):
            for results, rule, point in choices(name, design, auc, runs):
                truth = true_rates(design, point.threshold, gap_for(auc), prevalence)
                outcomes = point, results.held_out(rule=rule, **RULES[rule])
                errors[rule, auc].append(
                    [getattr(each, rate) - truth[rate] for rate in SHARES[:2] for each in outcomes]
                )
        # Where a limit is not always met, the runs that meet it are the lucky ones.
        means = {key: np.mean(each, axis=0) for key, each in errors.items() if len(each) == runs}
        cells = [span(column) for column in np.transpose(list(means.values()))]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        for key, mean in means.items():
            if np.abs(mean[1::2]).max() > 0.02:
                furthest.append(f"{name}, {key}: {np.round(100 * mean, 1)}")
    print("\nHeld-out figures that are more than 2 points off:", *furthest, sep="\n")


def width(interval, rate):
    """Return the width of an interval: on the log scale for a ratio, and NaN if it has no end."""
    if rate in SHARES:
        return interval.high - interval.low
    bounded = interval.low > 0 and interval.high < np.inf
    return np.log(interval.high / interval.low) if bounded else np.nan


def coverage_by_setting(name, design, prevalence, runs, prior=None, cohort=False):
    """Return, by rule, AUC and rate, the coverage as given and as chosen, and the width ratio."""
    records = defaultdict(list)
    for auc in (0.5, 0.6, 0.8, 0.95):
        for results, rule, point in choices(name, design, auc, runs, prior):
            if point.in_words:
                continue
            if cohort:
                results = results.by(np.arange(100) % 2)[0]
            truth = true_rates(design, point.threshold, gap_for(auc), prior or prevalence)
            given = results.rate_intervals(results.at(point.threshold, prior=prior))
            chosen = results.rate_intervals(point)
            for rate in (*SHARES, *RATIOS):
                pair = getattr(given, rate), getattr(chosen, rate)
                if pair[0] is not None and not np.isnan(pair[0].estimate):
                    covered = [each.low <= truth[rate] <= each.high for each in pair]
                    records[rule, auc, rate].append(covered + [width(each, rate) for each in pair])
    settings = {}
    for key, record in records.items():
        if len(record) >= LEAST_SHARE_OF_RUNS * runs:
            table = np.array(record)
            widths = table[~np.isnan(table).any(axis=1), 2:].sum(axis=0)
            ratio = widths[1] / widths[0] if widths[0] else np.nan
            settings[key] = (*table[:, :2].mean(axis=0), ratio)
    return settings


def coverage(runs=1000):
    """Print the lowest and the median coverage, and the largest ratio of mean widths."""
    columns = [
        f"{kind}, {what}"
        for kind in ("rates", "likelihood ratios")
        for what in ("as if given", "allowing for the choice", "width")
    ]
    print_heading(f"Lowest (and median) coverage ({runs:,} runs a setting)", columns)
    hundred = DESIGNS["100 rows, 30% positive"]
    rows = {name: (*design, runs) for name, design in DESIGNS.items()}
    rows["100 rows, at a prior of 10%"] = (*hundred, runs, 0.1)
    rows["a cohort of 50 of the 100 that chose"] = (*hundred, runs, None, True)
    everything = {}
    for name, arguments in rows.items():
        settings = coverage_by_setting(name, *arguments)
        cells = []
        for rates in (SHARES, RATIOS):
            given, chosen, wider = np.transpose([v for k, v in settings.items() if k[2] in rates])
            cells += [f"{100 * c.min():.0f} ({100 * np.median(c):.0f})" for c in (given, chosen)]
            cells.append(f"{np.nanmax(wider):.2f} ({np.nanmedian(wider):.2f})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        everything |= {(name, *key): figures for key, figures in settings.items()}
    for kind, rates in (("rates", SHARES), ("likelihood ratios", RATIOS)):
        settings = {key: figures for key, figures in everything.items() if key[-1] in rates}
        too_low = {
            key: f"{chosen:.1%}" for key, (_, chosen, _) in settings.items() if chosen < 0.92
        }
        too_wide = sum(wider > 1.4 + 1e-9 for *_, wider in settings.values())
        print(f"\n{kind}, {len(settings):,} settings")
        print(f"target 92%: {f'MISSED in {too_low}' if too_low else 'met'}")
        print(f"target 1.4 times the width: {f'MISSED in {too_wide}' if too_wide else 'met'}")


def speed():
    """Time `held_out` after a change of costs, on rows whose curve is sorted."""
    rng = np.random.default_rng(0)
    for rows in (100, 100_000, 10_000_000):
        data = plain(rows, 0.3, rng, gap_for(0.8))
        extras = {
            "plain": {},
            "weighted": {"sample_weight": rng.lognormal(0, 0.5, rows)},
            "clustered": {"clusters": rng.integers(rows // 5, size=rows)},
        }
        for name, extra in extras.items():
            results = rw.Results(**data, **extra)
            results.choose("cost")
            for when, cost in (("first", 1), ("at new costs", 2)):
                seconds = best_seconds(partial(results.held_out, fn_cost=cost), 1)
                report(f"held_out, {rows:,} rows, {name}, {when}", seconds)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("bias", "coverage", "speed"):
        {"bias": bias, "coverage": coverage, "speed": speed}[part]()
