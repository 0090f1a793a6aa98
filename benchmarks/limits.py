"""How often a limit with 95% confidence is broken on the population, on seeded normal scores.

It also shows that for the best of several classifiers, and how often the paired test under a rule
calls one of two equal classifiers better.

python -m benchmarks.limits [runs] [designs | ranked | paired | large]
"""

import sys
from functools import partial
from unittest import mock

import numpy as np
from scipy.special import ndtr

import rocwidgets as rw
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import RULES_OF_RATES, make_rule
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions import merit_tests
from rocwidgets.inference.measures import Evaluation
from rocwidgets.results import source_of

UNITS = 1_000
LIMITS = (0.01, 0.05)
# So many rows of the other class that the threshold can go wherever the limit allows.
OTHERS = np.linspace(0, 5, 2_000)


def beyond(threshold):
    return ndtr(-threshold)


def plain(rng):
    return rng.normal(size=UNITS), {}, beyond


def tied(rng):
    """Scores rounded up to a tenth, so that a threshold flags from the tenth below it."""
    return (
        np.ceil(10 * rng.normal(size=UNITS)) / 10,
        {},
        lambda at: beyond(np.ceil(10 * at - 1) / 10),
    )


def weighted(rng, spread):
    return rng.normal(size=UNITS), {"sample_weight": rng.lognormal(0, spread, UNITS)}, beyond


def heavy_errors(rng):
    """High scores were sampled too rarely, and their weights make up for it."""
    scores = rng.normal(-0.5, size=4 * UNITS)
    return scores, {"sample_weight": np.exp(0.5 * scores)}, beyond


def clustered(rng, alike, sizes=(10,)):
    """`alike` is the share of a score's variance that the rows of a cluster have in common."""
    cluster = np.arange(UNITS).repeat(rng.choice(sizes, UNITS))
    own = rng.normal(size=len(cluster)) * np.sqrt(1 - alike)
    return own + rng.normal(size=UNITS)[cluster] * np.sqrt(alike), {"clusters": cluster}, beyond


DESIGNS = {
    "plain": plain,
    "tied": tied,
    "weighted, log SD 0.5": partial(weighted, spread=0.5),
    "weighted, log SD 1": partial(weighted, spread=1),
    "errors weigh more": heavy_errors,
    "clusters of 10, 20% alike": partial(clustered, alike=0.2),
    "clusters of 10, 50% alike": partial(clustered, alike=0.5),
    "clusters of 10, 90% alike": partial(clustered, alike=0.9),
    "clusters of 1 to 30, 50% alike": partial(clustered, alike=0.5, sizes=(1, 1, 3, 10, 30)),
}


def true_errors(design, rng):
    """The population's error rate for each rule, confidence and limit; NaN where it refuses."""
    scores, columns, error_rate = design(rng)
    of_others = {"sample_weight": np.ones(len(OTHERS)), "clusters": -1 - np.arange(len(OTHERS))}
    columns = {name: np.append(values, of_others[name]) for name, values in columns.items()}
    y = np.repeat([0, 1], [len(scores), len(OTHERS)])
    results = rw.Results(y, np.append(scores, OTHERS), **columns)

    def error(rule, confidence, limit):
        try:
            if rule == "max_fpr":
                return error_rate(
                    results.choose(rule, limit=limit, confidence=confidence).threshold
                )
            # With class 0 as the target, the same rows are its misses.
            point = results.choose(rule, target=0, limit=1 - limit, confidence=confidence)
            return error_rate(point.threshold + 1e-9)
        except rw.UnreachableLimit:
            return np.nan

    asked = ("max_fpr", None), ("max_fpr", 0.95), ("min_tpr", 0.95)
    return [[error(*each, limit) for limit in LIMITS] for each in asked]


def equal_classifiers(rng, count, rows, alike):
    """Each class has so many `rows`, and the classifiers share `alike` of their noise."""
    y = np.repeat([0, 1], rows)
    shared = np.sqrt(alike) * rng.normal(size=len(y))
    own = np.sqrt(1 - alike) * rng.normal(size=(count, len(y)))
    return rw.Results(y, {f"model {i}": 1.5 * y + shared + noise for i, noise in enumerate(own)})


def errors_of_the_best(results, limit):
    """The true FPR of the classifier with the best TPR: chosen one by one, and ranked together."""
    options = {"rule": "max_fpr", "limit": limit, "confidence": 0.95}
    one_by_one = [results.choose(classifier=name, **options) for name in results.classifiers]
    together = rw.Analysis(results, **options).points.values()
    best = [max(points, key=lambda point: point.tpr) for points in (one_by_one, together)]
    return [beyond(point.threshold) for point in best], [point.tpr for point in best]


def ranked(runs):
    print(f"Runs of {runs:,} in which the best classifier breaks an FPR of 5%, and its mean TPR")
    print(f"{'':<32}{'one by one':>12}{'at once':>12}{'TPR':>12}{'TPR at once':>12}")
    for count in (5, 20):
        for alike in (0, 0.5):
            rng = np.random.default_rng(0)
            studies = (equal_classifiers(rng, count, UNITS, alike) for _ in range(runs))
            outcomes = np.array([errors_of_the_best(results, 0.05) for results in studies])
            shares = [*(outcomes[:, 0] > 0.05).mean(axis=0), *outcomes[:, 1].mean(axis=0)]
            name = f"{count} classifiers, {alike:.0%} alike"
            print(f"{name:<32}" + "".join(f"{share:>12.1%}" for share in shares), flush=True)


def finds_a_difference(results, key):
    rule = make_rule(key, 0.75 if key == "min_precision" else None, Costs(fn_cost=3))
    cases = [Case(source_of(results), name, 1) for name in results.classifiers]
    try:
        [pair] = merit_tests.compare_merits([Evaluation(case, rule) for case in cases])
    except rw.UnreachableLimit:
        return False
    return pair.p_adjusted < 0.05


def paired(runs):
    sizes = (30, 200)
    print(f"Runs of {runs:,} in which one of two equal classifiers is called better, at p < 0.05")
    print(f"{'rows a class':<32}" + "".join(f"{rows:>12}" for rows in sizes))
    for key in RULES_OF_RATES:
        shares = []
        for rows in sizes:
            rng = np.random.default_rng(0)
            studies = (equal_classifiers(rng, 2, rows, 0.5) for _ in range(runs))
            shares.append(np.mean([finds_a_difference(results, key) for results in studies]))
        print(f"{key:<32}" + "".join(f"{share:>12.1%}" for share in shares), flush=True)


def equal_pair(rng, rows=2_000, alike=0.5, design="plain"):
    """Two equal classifiers, with so many `rows` in each class unless the positives are rare."""
    y = np.repeat([0, 1], [rows, rows // 20 if design == "rare" else rows])
    noise = np.sqrt(alike) * rng.normal(size=len(y))
    noise = noise + np.sqrt(1 - alike) * rng.normal(size=(2, len(y)))
    options = {}
    if design == "weights":
        options["sample_weight"] = rng.lognormal(0, 1, len(y))
    if design == "clusters":
        options["clusters"] = np.arange(len(y)) // 10
        noise = (noise + rng.normal(size=(2, len(y) // 10)).repeat(10, axis=1)) / np.sqrt(2)
    scores = 1.5 * y + noise
    if design == "grades":
        # The FPR of one grade is then just 5%, the default limit, where the TPR jumps.
        scores = np.floor(2 * (scores - 1.645))
    return rw.Results(y, {"a": scores[0], "b": scores[1]}, **options)


LARGE_DESIGNS = {
    "30 rows": {"rows": 30},
    "500 rows": {"rows": 500},
    "20,000": {"rows": 20_000},
    "unlike": {"alike": 0},
    "99% alike": {"alike": 0.99},
    **{design: {"design": design} for design in ("rare", "grades", "weights", "clusters")},
}


def large(runs):
    """As `paired`, for the test that large data gets. Small data gets it with many classifiers."""
    print(f"Runs of {runs:,} in which the test for large data calls an equal classifier better")
    print(f"{'':<16}" + "".join(f"{name:>10}" for name in LARGE_DESIGNS))
    findings = np.zeros((len(RULES_OF_RATES), len(LARGE_DESIGNS)))
    with mock.patch.object(merit_tests, "_SCORES_TO_RESAMPLE", 0):
        for column, design in enumerate(LARGE_DESIGNS.values()):
            rng = np.random.default_rng(0)
            for _ in range(runs):
                results = equal_pair(rng, **design)
                findings[:, column] += [finds_a_difference(results, key) for key in RULES_OF_RATES]
    for key, counts in zip(RULES_OF_RATES, findings, strict=True):
        print(f"{key:<16}" + "".join(f"{count / runs:>10.1%}" for count in counts))


def designs(runs):
    print(f"Runs of {runs:,} that break a limit on errors of {' and '.join(map(str, LIMITS))}")
    print(f"{'':<32}{'no confidence':>16}{'FPR at most':>16}{'TPR at least':>16}   refused")
    for name, design in DESIGNS.items():
        rng = np.random.default_rng(0)
        errors = np.array([true_errors(design, rng) for _ in range(runs)])
        broken = (errors > LIMITS).sum(axis=0) / np.isfinite(errors).sum(axis=0).clip(1)
        shares = "".join(f"{share:>8.1%}" for share in broken.ravel())
        print(f"{name:<32}{shares}{np.isnan(errors[:, 1:]).mean():>10.1%}", flush=True)


STUDIES = {"designs": designs, "ranked": ranked, "paired": paired, "large": large}


def main(runs=2_000, *studies):
    for study in studies or STUDIES:
        STUDIES[study](int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
