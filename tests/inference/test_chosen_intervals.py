"""Intervals of rates on the rows that chose the threshold, and none for leave-one-out."""

import numpy as np
import pytest
from scipy.special import ndtr

import rocwidgets as rw
from rocwidgets.core.rules.registry import RULES_OF_RATES
from tests.designs import KINDS, design

CHOICE = "the choice of threshold"


def allows_for_choice(results, point):
    return results.rate_intervals(point).tpr.method.endswith(CHOICE)


def noisy(rows=100, seed=0, gap=1.0, **options):
    y = np.arange(rows) % 2
    return rw.Results(y, np.random.default_rng(seed).normal(size=rows) + gap * y, **options)


def test_the_limits_are_wilsons_stretched():
    results = rw.Results([1, 1, 0, 0], [3, 2, 3, 2], counts=[40, 10, 10, 40])
    rates = results.rate_intervals(results.choose("youden"))
    # Wilson's limits for 40 of 50 are 0.66963 and 0.88756.
    expected = 0.8, 0.8 - 1.4 * 0.13037, 0.8 + 1.1 * 0.08756
    for rate in (rates.tpr, rates.specificity, rates.precision, rates.npv):
        assert (rate.estimate, rate.low, rate.high) == pytest.approx(expected, abs=1e-5)
        assert rate.method == f"Wilson, allowing for {CHOICE}"
    for rate in (rates.fnr, rates.fpr):
        assert (1 - rate.estimate, 1 - rate.high, 1 - rate.low) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("prior", [None, 0.1])
@pytest.mark.parametrize("kind", KINDS)
def test_every_interval_is_wider_and_no_rate_more_than_1_4_times(kind, prior):
    results = design(kind).results
    point = results.choose("youden", "b", prior=prior)
    given = vars(results.rate_intervals(results.at(point.threshold, "b", prior=prior)))
    for name, chosen in vars(results.rate_intervals(point)).items():
        assert chosen.estimate == given[name].estimate
        assert 0 <= chosen.low < given[name].low < given[name].high < chosen.high
        assert chosen.method == f"{given[name].method}, allowing for {CHOICE}"
        if not name.startswith(("lr_", "odds")):
            assert chosen.high - chosen.low <= 1.4 * (given[name].high - given[name].low)


def test_they_cover_where_wilsons_do_not():
    covered = []
    for seed in range(300):
        results = noisy(seed=seed, gap=0.3)
        point = results.choose("youden")
        truth = ndtr(0.3 - point.threshold) / ndtr(-point.threshold)
        both = (results.rate_intervals(p).lr_positive for p in (results.at(point.threshold), point))
        covered.append([ratio is None or ratio.low <= truth <= ratio.high for ratio in both])
    as_given, as_chosen = np.mean(covered, axis=0)
    assert as_given < 0.9
    assert as_chosen > 0.94


@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_a_point_knows_whether_these_rows_chose_it(rule):
    results = noisy()
    point = results.choose(rule)
    assert allows_for_choice(results, point)
    assert allows_for_choice(results, results.at(point))
    assert not allows_for_choice(results, results.at(point.threshold))
    assert not allows_for_choice(noisy(seed=1), point)


def test_the_methods_of_a_curve_choose_too():
    results = noisy()
    assert allows_for_choice(results, results.curve().best())
    assert allows_for_choice(results, results.curve().at(max_fpr=0.1))
    assert not allows_for_choice(results, results.curve().at(0.5))


def test_a_stored_point_knows_its_rows_again():
    point = rw.OperatingPoint.from_dict(noisy().choose("youden").to_dict())
    assert allows_for_choice(noisy(), point)
    assert not allows_for_choice(noisy(seed=1), point)


def test_cohorts_had_a_say_if_they_share_rows_with_those_that_chose():
    results = noisy()
    sites = results.by(np.arange(100) // 50)
    assert allows_for_choice(sites[0], results.choose("youden"))
    point = sites[0].choose("youden")
    assert allows_for_choice(sites[0], point)
    assert allows_for_choice(results, point)
    assert not allows_for_choice(sites[1], point)


def test_retraining_and_the_choice_are_both_named():
    results = noisy(folds=np.arange(100) // 20)
    method = results.rate_intervals(results.choose("youden")).tpr.method
    assert method == f"Wilson, allowing for retraining and {CHOICE}"


def left_out_in_turn(rows_a_fold=1):
    rng = np.random.default_rng(0)
    folds = np.arange(60) // rows_a_fold
    scores = {name: rng.uniform(0.1, 0.6, 60) + 0.3 * (folds % 2) for name in "ab"}
    return rw.Results(folds % 2, scores, folds=folds)


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
@pytest.mark.parametrize("rows_a_fold", [1, 3])
def test_leave_one_out_gets_no_interval_or_test(rows_a_fold):
    results = left_out_in_turn(rows_a_fold)
    for interval in (
        lambda: results.auc_interval("a"),
        lambda: results.auc_interval("a", method="delong-wald"),
        lambda: results.auc_interval("a", retraining=False),
        lambda: results.bootstrap("eer", "a"),
        lambda: results.band("a"),
        lambda: results.rate_intervals(results.at(0.5, "a")),
    ):
        with pytest.raises(rw.NoInterval, match=r"leave-one-out.*5 or 10 stratified folds"):
            interval()
    for method in ("delong", "bootstrap"):
        assert "leave-one-out" in results.compare("a", "b", method=method).reason
    summary = results.summary(rule="youden")
    assert summary[["auc", "sensitivity"]].notna().all(axis=None)
    assert summary.filter(regex="_(low|high)$").isna().all(axis=None)
    assert summary["notes"].str.contains("leave-one-out").all()


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
@pytest.mark.parametrize("measure", ["auc", "tpr", "flagged"])
def test_nor_do_its_cohorts(measure):
    results = left_out_in_turn()
    cohorts = results.by(np.arange(60) // 30)
    threshold = None if measure == "auc" else results.at(0.5, "a")
    test = cohorts.test("a", measure=measure, threshold=threshold)
    assert test.reason is not None
    assert "leave-one-out" in " ".join(test.notes)


def test_a_small_cohort_of_ordinary_folds_is_not_leave_one_out():
    results = noisy(folds=np.arange(100) // 10)
    one_row_a_fold = results.by(np.arange(100) % 11 == 0)[True]
    assert one_row_a_fold.auc_interval().high > 0.5
