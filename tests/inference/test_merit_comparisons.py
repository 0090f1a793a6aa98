"""The paired test of classifiers under a rule."""

import numpy as np
import pytest
from scipy.stats import norm

import rocwidgets as rw
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import RULES_OF_RATES, make_rule
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions import merit_tests
from rocwidgets.inference.measures import Evaluation
from rocwidgets.results import source_of

Y = np.arange(300) % 2
NOISE = np.random.default_rng(0).normal(size=(3, 300))


def compared(results, key, limit=None, fn_cost=1):
    rule = make_rule(key, limit, Costs(fn_cost=fn_cost))
    cases = [Case(source_of(results), name, 1) for name in results.classifiers]
    return merit_tests.compare_merits([Evaluation(case, rule) for case in cases])


@pytest.mark.parametrize("key", RULES_OF_RATES)
def test_a_real_gap_is_found_and_luck_is_not(key):
    scores = {"weak": Y + NOISE[0], "twin": Y + NOISE[1], "strong": 4 * Y + NOISE[2]}
    limit = {"max_flagged": 0.5, "min_precision": 0.75}.get(key)
    luck, gap, _ = compared(rw.Results(Y, scores), key, limit)
    assert luck.p_adjusted > 0.05
    assert gap.p_adjusted < 0.05
    assert (gap.high < 0) if RULES_OF_RATES[key].more_is_better else (gap.low > 0)


def test_it_agrees_with_a_plain_bootstrap():
    scores = {"a": Y + NOISE[0], "b": 1.2 * Y + 0.8 * NOISE[0] + 0.6 * NOISE[1]}

    def gap(rows):
        results = rw.Results(Y[rows], {name: values[rows] for name, values in scores.items()})
        a, b = (results.choose("cost", name, fn_cost=50).expected_cost for name in scores)
        return a - b

    rng = np.random.default_rng(0)
    gaps = [gap(2 * rng.integers(150, size=300) + Y) for _ in range(1_000)]
    [pair] = compared(rw.Results(Y, scores), "cost", fn_cost=50)
    assert pair.difference == pytest.approx(gap(slice(None)))
    one_miss = 50 / len(Y)
    width = 2 * norm.ppf(0.975) * np.std(gaps)
    assert pair.high - pair.low - one_miss == pytest.approx(width, rel=0.15)
    assert [pair] == [*compared(rw.Results(Y, scores), "cost", fn_cost=50)]


def test_equal_rankings_and_single_rows_have_a_reason():
    [same] = compared(rw.Results(Y, {"a": NOISE[0], "b": 2 * NOISE[0]}), "youden")
    assert "zero variance" in same.reason
    [few] = compared(rw.Results([0, 0, 1], {"a": [1, 2, 3], "b": [1, 3, 2]}), "youden")
    assert "at least 2" in few.reason


def large_results(design):
    """Two similar classifiers on 3,000 rows, of which a third are positives."""
    rng = np.random.default_rng(1)
    y = np.arange(3_000) % 3 == 0
    cluster = np.arange(3_000) // 5
    a, b = rng.normal(size=(2, 3_000)) + rng.normal(size=3_000)
    if design == "clusters":
        a += 2 * (y - 0.5) * rng.normal(size=600)[cluster]
    scores = {"a": 2 * y + a, "b": 2.2 * y + b}
    if design == "lower":
        scores = {name: -values for name, values in scores.items()}
    options = {
        "lower": {"direction": "lower"},
        "weights": {"sample_weight": rng.lognormal(0, 0.7, 3_000)},
        "counts": {"counts": rng.integers(1, 4, 3_000)},
        "clusters": {"clusters": cluster},
    }
    return rw.Results(y.astype(int), scores, **options.get(design, {}))


def allow_resamples(monkeypatch, count):
    monkeypatch.setattr(merit_tests, "_SCORES_TO_RESAMPLE", count * 6_000)


@pytest.mark.parametrize(
    ("design", "key"),
    [("plain", key) for key in RULES_OF_RATES]
    + [(design, "max_fpr") for design in ("lower", "weights", "counts")]
    + [("clusters", "youden")],
)
def test_the_delta_method_agrees_with_the_bootstrap(monkeypatch, design, key):
    results = large_results(design)
    limit = {"max_flagged": 0.3, "min_precision": 0.75}.get(key)
    [resampled] = compared(results, key, limit)
    allow_resamples(monkeypatch, 999)
    [linear] = compared(results, key, limit)
    assert "bootstrap" in resampled.method
    assert "delta method" in linear.method
    assert linear.difference == resampled.difference
    assert 0.85 < (linear.high - linear.low) / (resampled.high - resampled.low) < 1.5


def test_large_data_with_a_limit_of_few_errors_is_still_resampled(monkeypatch):
    allow_resamples(monkeypatch, 20)
    for key, limit in (("max_fpr", 0.002), ("min_tpr", 0.995)):
        [pair] = compared(large_results("plain"), key, limit)
        assert "bootstrap" in pair.method


def test_large_equal_rankings_have_a_reason(monkeypatch):
    allow_resamples(monkeypatch, 1)
    [same] = compared(rw.Results(Y, {"a": Y + NOISE[0], "b": 2 * (Y + NOISE[0])}), "mcc")
    assert "delta method" in same.method
    assert "zero variance" in same.reason


def test_one_classifiers_pairs_are_adjusted_for_all_pairs():
    scores = {"weak": Y + NOISE[0], "twin": Y + NOISE[1], "strong": 2 * Y + NOISE[2]}
    source = source_of(rw.Results(Y, scores))
    evaluations = [Evaluation(Case(source, name, 1)) for name in scores]
    first, _, last = merit_tests.compare_merits(evaluations)
    assert merit_tests.compare_merits(evaluations, involving="twin") == (first, last)
