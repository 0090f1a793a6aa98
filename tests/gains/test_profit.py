"""The profit against brute force, and with everything that chooses or judges a threshold."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold

import rocwidgets as rw
from rocwidgets.core.rules.registry import RULES_OF_RATES, HighestProfit
from rocwidgets.inference.bootstrap import resampled
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.profits import large_case_note
from rocwidgets.results import cases_of
from tests.gains.amounts import fraud, fraud_results, valued_samples
from tests.oracles import ROUNDED_WEIGHTS, assert_close, quietly

RNG = np.random.default_rng(1)
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": RNG.uniform(0.5, 2, 1_500)},
    "counts": {"counts": RNG.integers(1, 4, 1_500)},
    "many counts": {"counts": RNG.integers(1, 400, 1_500)},
    "clusters": {"clusters": np.arange(1_500) % 300, "counts": RNG.integers(1, 3, 1_500)},
    "folds": {"folds": np.arange(1_500) % 5},
}


@given(valued_samples(weights=ROUNDED_WEIGHTS))
def test_the_profit_at_every_threshold_equals_brute_force(valued):
    results = valued.results()
    thresholds = valued.sample.thresholds()
    expected = [valued.profit(threshold) for threshold in thresholds]
    assert_close(results.curve().profit, expected, 1e-8)
    reported = map(valued.sample.reported, thresholds)
    assert_close([results.at(cut, prior=0.01).profit for cut in reported], expected, 1e-8)
    table = results.gains(bins=3)
    assert_close(table.profit, [valued.profit(cut) for cut in table.threshold], 1e-8)


@given(valued_samples())
def test_the_rule_takes_the_strictest_of_the_most_profitable(valued):
    point = valued.results().choose("profit", fn_cost=7, prior=0.3)
    np.testing.assert_equal(point.threshold + 0.0, valued.sample.reported(valued.best()) + 0.0)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("decimals", [1, 3, 15])
@pytest.mark.parametrize("drift", [-1, 0, 1])
def test_the_quick_search_of_many_rows_finds_the_best_of_all(direction, decimals, drift):
    y, scores, _ = fraud(50_000)
    score = scores["weak"].round(decimals)
    # Whole amounts of either sign in both classes, with several peaks that tie.
    value = np.random.default_rng(0).integers(-3, 4, len(y)) + drift * (score > 1)
    with quietly():
        point = rw.Results(y, score, value=value, direction=direction).choose("profit")
    by_score = pd.Series(value).groupby(score).sum().sort_index(ascending=direction == "lower")
    running = by_score.cumsum()
    assert point.profit == max(running.max(), 0)
    assert point.threshold == running.idxmax() if point.profit else point.flagged == 0


@given(valued_samples(folds=3))
def test_each_fold_earns_at_the_threshold_of_the_others(valued):
    results = valued.results()
    expected = 0
    for fold in range(3):
        threshold = valued.best(lambda row, fold=fold: row.fold != fold)
        of_fold = valued.profit(threshold, lambda row, fold=fold: row.fold == fold)
        if threshold is not None:
            assert_close(results.curve(fold=fold).at(threshold).profit, of_fold, 1e-8)
        expected += of_fold
    assert_close(results.held_out(rule="profit").profit, expected, 1e-8)


@given(valued_samples())
def test_the_largest_share_of_one_case_equals_brute_force(valued):
    results = valued.results()
    sample = valued.sample
    mean_weight = sum(row.mass for row in sample.rows) / sum(row.count for row in sample.rows)
    for threshold in sample.thresholds()[1:]:
        if profit := valued.profit(threshold):
            shares = [
                row.weight * value / mean_weight / profit
                for row, value in zip(sample.rows, valued.values, strict=True)
                if row.count and sample.flags(row.score, threshold)
            ]
            share = results.curve()._ranked.earnings.share_of_largest_case(threshold)
            assert share == pytest.approx(float(max(shares)))


@pytest.mark.parametrize(
    ("values", "note"),
    [
        ([0.1] * 10, None),
        ([1] * 9 + [3], "One case carries 25% of the profit."),
        ([-1] * 9 + [20], "One case carries more than the profit."),
        ([-1] * 9 + [-9], "One case carries 50% of the loss."),
    ],
)
def test_a_case_is_pointed_out_beyond_a_tenth(values, note):
    results = rw.Results([0] * 5 + [1] * 5, range(10), value=values)
    [case] = cases_of(results, None, None).values()
    assert large_case_note(case, results.at(0)) == note


@pytest.mark.parametrize("design", DESIGNS)
def test_values_change_no_other_number(design):
    y, scores, value = fraud()
    scores = scores["good"].round(1)
    plain = rw.Results(y, scores, **DESIGNS[design])
    valued = rw.Results(y, scores, value=value, **DESIGNS[design])
    without = plain.summary(fn_cost=5).drop(columns=["notes", "description"])
    pd.testing.assert_frame_equal(valued.summary(fn_cost=5)[without.columns], without)
    options = {"n_resamples": 40, "rng": 0}

    assert valued.bootstrap_many(["auc", "profit"], **options)["auc"] == plain.bootstrap(
        "auc", **options
    )


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("rule", ["profit", "youden"])
def test_a_held_out_profit_is_that_of_the_held_out_counts(design, rule):
    y, scores, _ = fraud()
    value = np.where(y, 5, -1)
    results = rw.Results(y, scores["good"].round(2), value=value, **DESIGNS[design])
    held_out = results.held_out(rule=rule)
    scale = 1 / np.mean(DESIGNS[design].get("sample_weight", 1))
    assert held_out.profit == pytest.approx(scale * (5 * held_out.tp - held_out.fp))
    assert 0.85 < held_out.profit / results.choose("profit").profit < 1.01


def test_held_out_rows_earn_nothing_from_noise_in_any_order():
    def apparent_and_held_out(seed, order=slice(None)):
        rng = np.random.default_rng(seed)
        y = rng.random(200) < 0.5
        score = rng.normal(size=200).round(1)
        with quietly():
            results = rw.Results(y[order], score[order], value=rng.normal(size=200)[order])
        return results.choose("profit").profit, results.held_out(rule="profit").profit

    apparent, held_out = np.mean([apparent_and_held_out(seed) for seed in range(60)], axis=0)
    assert apparent > 7
    assert abs(held_out) < 4
    assert apparent_and_held_out(1) == pytest.approx(
        apparent_and_held_out(1, slice(None, None, -1))
    )


@pytest.mark.parametrize("design", DESIGNS)
def test_the_bootstrap_agrees_with_the_summary(design):
    results = fraud_results(**DESIGNS[design])
    row = results.summary(rule="profit").iloc[0]
    found = results.bootstrap_many(
        ["profit", "threshold"], "good", rule="profit", n_resamples=200, rng=0
    )
    profit = found["profit"]
    assert profit.low < row.held_out_profit <= profit.estimate + 1e-6 < profit.high
    assert profit.estimate == row.profit
    width = row.profit_high - row.profit_low
    assert profit.high - profit.low == pytest.approx(width, rel=0.2)
    assert found["threshold"].low <= row.threshold <= found["threshold"].high


@pytest.mark.parametrize("design", ["plain", "weights", "clusters"])
def test_each_resample_earns_the_best_profit_of_the_rows_that_it_drew(design):
    y, scores, value = fraud()
    score = scores["good"]
    results = rw.Results(y, score, value=value, **DESIGNS[design])
    [case] = cases_of(results, None, None).values()
    order = np.argsort(-score)
    cases = np.sum(DESIGNS[design].get("counts", len(y)))

    def by_brute_force(resamples, _):
        # No scores tie, so each cell is one row.
        weights = np.empty((len(resamples.positives), len(y)))
        weights[:, y[order]] = resamples.positives
        weights[:, ~y[order]] = resamples.negatives
        return cases * (weights * value[order]).cumsum(axis=1).max(axis=1) / weights.sum(axis=1)

    statistics = [MEASURES["profit"].resample, by_brute_force]
    evaluation = Evaluation(case, HighestProfit())
    [[found, expected]] = resampled(
        [evaluation], statistics, 30, 0, None, choosing=True, with_values=True
    )
    assert found == pytest.approx(expected)


def test_the_interval_allows_for_the_number_of_positives():
    y = np.arange(2_000) < 400
    results = rw.Results(y, y + np.linspace(0, 0.5, 2_000), value=y)
    sd = np.sqrt(2_000 * 0.2 * 0.8)
    row = results.summary(threshold=1, measures=["profit"]).iloc[0]
    assert [row.profit_low, row.profit_high] == pytest.approx(
        [400 - 1.96 * sd, 400 + 1.96 * sd], abs=1
    )
    assert results.bootstrap("profit", rng=0).high == pytest.approx(row.profit_high, abs=3)


def test_scaling_the_weights_changes_neither_profit_nor_interval():
    weights = DESIGNS["weights"]["sample_weight"]
    measures = ["profit", "held_out_profit"]
    small, large = (
        fraud_results(sample_weight=weights * factor).summary(rule="profit", measures=measures)
        for factor in (1, 1e6)
    )
    pd.testing.assert_frame_equal(small.select_dtypes(float), large.select_dtypes(float))


def test_repeats_count_each_case_once():
    y, scores, value = fraud(300)
    splits = RepeatedStratifiedKFold(n_splits=3, n_repeats=4, random_state=0)
    features = scores["good"][:, None]
    results = rw.Results.cross_validate(LogisticRegression(), features, y, cv=splits, value=value)
    assert results.at(0).profit == pytest.approx(value.sum())
    assert 0.8 < results.held_out(rule="profit").profit / results.choose("profit").profit < 1.02
    row = results.summary(threshold=0, measures=["profit"]).iloc[0]
    margin = 1.97 * value.std(ddof=1) * np.sqrt(300 * 2.5)
    assert row.profit - row.profit_low == pytest.approx(margin, rel=0.01)


def test_classifiers_are_compared_on_their_best_profits():
    results = fraud_results()
    comparison = results.compare("weak", "good", measure="profit", n_resamples=200, rng=0)
    weak, good = (results.choose("profit", name).profit for name in ("weak", "good"))
    assert comparison.low < comparison.difference == weak - good < comparison.high < -1_000
    assert comparison.p_value < 0.001


def test_one_large_amount_is_no_evidence_that_classifiers_differ():
    y, scores, _ = fraud(300)
    whale = np.flatnonzero(y)[0]
    value = np.where(y, 10.0, -10.0)
    value[whale] = 1_000
    found = scores["good"].copy()
    found[whale] = found.max() + 1
    missed = scores["good"].copy()
    missed[whale] = missed.min() - 1
    results = rw.Results(y, {"found": found, "missed": missed}, value=value)
    comparison = results.compare("found", "missed", measure="profit", n_resamples=200, rng=0)
    assert comparison.low < 0 < comparison.difference == 1_000
    assert comparison.p_value > 0.4


def test_cohorts_share_the_threshold_and_add_up():
    y, scores, value = fraud()
    month = np.arange(len(y)) % 3
    cohorts = rw.Results(y, scores["good"], value=value).by(month)
    table = cohorts.summary(rule="profit", tune_on=0, measures=["profit"])
    assert table.profit[0] == cohorts[0].choose("profit").profit
    flagged = scores["good"] >= table.threshold[0]
    assert_close(table.profit, [value[flagged & (month == key)].sum() for key in range(3)], 1e-8)
    assert (table.profit_low < table.profit).all()


def test_a_stored_point_keeps_its_profit_and_is_counted_afresh_elsewhere():
    point = fraud_results().choose("profit", "good")
    stored = json.loads(json.dumps(point.to_dict()))
    restored = rw.OperatingPoint.from_dict(stored)
    assert restored == point
    assert "profit " in repr(restored)
    y, scores, value = fraud(seed=1)
    expected = value[scores["good"] >= point.threshold].sum()
    assert rw.Results(y, scores, value=value).at(restored).profit == pytest.approx(expected)
    assert rw.Results(y, scores).at(restored).profit is None
    with pytest.raises(ValueError, match="'profit' must be a number"):
        rw.OperatingPoint.from_dict(stored | {"profit": "much"})


@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_every_rule_has_a_profit_with_an_interval(rule):
    y, scores, value = fraud(400)
    results = rw.Results(y, scores["good"], value=value)
    interval = results.bootstrap("profit", rule=rule, n_resamples=40, rng=0)
    expected = value[results.choose(rule).predict(scores["good"])].sum()
    assert interval.low < interval.estimate == pytest.approx(expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda results: results.choose("profit", "good"),
        lambda results: results.held_out("good", rule="profit"),
        lambda results: results.summary(rule="profit"),
        lambda results: results.bootstrap("profit", "good"),
        lambda results: results.bootstrap("threshold", "good", rule="profit"),
        lambda results: results.compare("good", "weak", measure="profit"),
        lambda results: rw.Analysis(results, rule="profit"),
    ],
)
def test_a_profit_without_values_is_refused(call):
    y, scores, _ = fraud(100)
    with pytest.raises(ValueError, match=r"There is no profit .* It needs value="):
        call(rw.Results(y, scores, folds=np.arange(100) % 2))


def test_values_are_those_of_pos_label_alone():
    labels = np.array(["a", "b", "c"] * 2)
    scores = np.eye(3)[[0, 1, 2, 0, 1, 2]] * 0.7 + 0.1
    value = [1, 2, 3, 4, 5, 6]
    with pytest.raises(ValueError, match="value is what flagging a row as one class earns"):
        rw.Results(labels, scores, value=value)
    results = rw.Results(labels, scores, value=value, pos_label="b")
    assert results.at(0.5).profit == 7
    assert results.at(0.5, target="a").profit is None
    assert fraud_results().at(0, "good", target=False).profit is None
    with pytest.raises(ValueError, match="no profit for the target class 'a'"):
        results.choose("profit", target="a")


def test_a_label_earns_only_where_its_truth_is_known():
    truth = pd.DataFrame({"spam": [1, 0, None, 1], "rude": [0, 1, 1, 0]})
    scores = pd.DataFrame({"spam": [0.9, 0.1, 0.8, 0.7], "rude": [0.1, 0.9, 0.8, 0.2]})
    with quietly():
        results = rw.Results(
            truth, scores, multilabel=True, dropna=True, pos_label="spam", value=[1, 2, 4, 8]
        )
    assert results.at(0.5).profit == 9
    assert results.at(0.5, target="rude").profit is None


def test_one_large_case_that_both_flag_does_not_make_a_classifier_better():
    # Both reach the case of 5,000, but "late" has to flag 300 negatives on the way.
    fraud = np.arange(400) < 20
    value = np.where(fraud, 20.0, -10.0)
    value[0] = 5_000
    early = -np.arange(400.0)
    late = early.copy()
    late[0] = -319.5
    results = rw.Results(fraud, {"early": early, "late": late}, value=value)
    comparison = results.compare("early", "late", measure="profit", n_resamples=400, rng=0)
    assert comparison.difference == 3_000
    assert comparison.p_value > 0.1
