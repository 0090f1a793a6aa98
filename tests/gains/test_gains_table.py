"""KS, Gini and the decile table against brute force."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

import rocwidgets as rw
from rocwidgets.core.uncertainty import resampling
from rocwidgets.core.uncertainty.resampled import Cells
from tests.gains.amounts import fraud, fraud_results
from tests.oracles import assert_close, priors, quietly, samples


def ratio(top, bottom):
    return float(top / bottom) if bottom else math.nan


def exact_table(sample, bins, prior):
    prior = sample.prevalence if prior is None else prior
    points = sample.points()

    def flagged(point):
        return prior * point.tpr + (1 - prior) * point.fpr

    rows = []
    last = points[0]
    for number in range(1, bins + 1):
        point = [point for point in points if flagged(point) <= Fraction(number, bins)][-1]
        if point != last:
            rows.append(
                {
                    "bin": number,
                    "threshold": point.threshold,
                    "rows": float(point.tp + point.fp - last.tp - last.fp),
                    "positives": float(point.tp - last.tp),
                    "rate": ratio(prior * (point.tpr - last.tpr), flagged(point) - flagged(last)),
                    "flagged": float(flagged(point)),
                    "captured": float(point.tpr),
                    "lift": ratio(point.tpr, flagged(point)),
                    "passed_rate": ratio(prior * (1 - point.tpr), 1 - flagged(point)),
                }
            )
        last = point
    return pd.DataFrame(rows)


@given(samples(), st.sampled_from([1, 2, 3, 10, 50]), priors)
def test_the_table_equals_brute_force(sample, bins, prior):
    table = sample.results().gains(bins=bins, prior=prior and float(prior))
    expected = exact_table(sample, bins, prior)
    if prior:
        expected["prior"] = float(prior)
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=1e-9, atol=1e-12)
    assert table.threshold.tolist() == expected.threshold.tolist()


@given(samples())
def test_ks_and_gini_equal_brute_force(sample):
    curve = sample.curve()
    assert_close(curve.ks, max(abs(point.tpr - point.fpr) for point in sample.points()))
    assert_close(curve.gini, 2 * sample.auc() - 1)


@pytest.mark.parametrize("sign", [1, -1])
def test_ks_is_scipys_also_in_resamples(sign):
    y, scores, _ = fraud(300)
    score = sign * scores["weak"].round(1)
    with quietly():
        curve = rw.Results(y, score).curve()
    assert curve.ks == pytest.approx(ks_2samp(score[y], score[~y]).statistic)
    [resamples] = resampling.of_curve(Cells(curve._ranked), np.random.default_rng(0)).draw(10)
    assert_close(resamples.ks(), [each.ks for each in resamples.curves()])


def test_ks_and_gini_have_intervals_and_paired_tests():
    results = fraud_results()
    row = results.summary(measures=["auc", "gini", "ks"]).iloc[0]
    assert [row.gini_low, row.gini_high] == pytest.approx(
        [2 * row.auc_low - 1, 2 * row.auc_high - 1]
    )
    for key in ("gini", "ks"):
        resampled = results.bootstrap(key, "good", n_resamples=300, rng=0)
        assert resampled.low < row[key] < resampled.high
        limits = [row[f"{key}_low"], row[f"{key}_high"]]
        assert limits == pytest.approx([resampled.low, resampled.high], abs=0.03)
        assert results.compare("good", "weak", measure=key, n_resamples=100, rng=0).low > 0


def test_the_interval_of_ks_reaches_0_unless_the_ks_test_finds_a_difference():
    y = np.arange(400) < 100
    for seed in range(30):
        score = np.random.default_rng(seed).normal(size=400)
        with quietly():
            low = rw.Results(y, score).summary(measures=["ks"]).ks_low[0]
        assert low == 0 or ks_2samp(score[y], score[~y]).pvalue < 0.05


def test_a_class_of_one_row_has_no_interval_and_says_why():
    row = rw.Results([0, 0, 1], [1, 3, 2]).summary(measures=["ks", "gini"]).iloc[0]
    assert (row.ks, row.gini) == (0.5, 0)
    assert math.isnan(row.ks_low)
    assert "at least 2 positive rows" in row.notes


def test_each_cohort_has_its_own_bins_even_without_positives():
    y, scores, value = fraud(600)
    month = np.arange(600) % 3
    y[month == 2] = False
    with quietly():
        table = rw.Results(y, scores, value=value).by(month).gains("good", bins=4)
    own = month == 1
    alone = rw.Results(y[own], scores["good"][own], value=value[own]).gains(bins=4)
    of_month = table[table.cohort == 1].drop(columns="cohort").reset_index(drop=True)
    pd.testing.assert_frame_equal(of_month, alone)
    quiet = table[table.cohort == 2]
    assert quiet.rows.tolist() == [50] * 4
    assert quiet.captured.isna().all()


def test_a_lazy_frame_gives_exact_counts_at_its_thresholds():
    y, scores, _ = fraud(30_000)
    score = scores["good"]
    lazy = pl.LazyFrame({"y": y, "score": score})
    results = rw.Results.from_frame(lazy, label="y", scores="score")
    table = results.gains()
    assert table.rows.cumsum().tolist() == [(score >= cut).sum() for cut in table.threshold]
    assert table.positives.cumsum().tolist() == [(score[y] >= cut).sum() for cut in table.threshold]
    assert (table.flagged <= table.bin / 10).all()
    assert table.flagged.tolist() == pytest.approx(np.arange(1, 11) / 10, abs=0.01)
    assert results.curve().ks == pytest.approx(rw.Results(y, score).curve().ks, abs=0.002)


@pytest.mark.parametrize("bins", [0, 2.5, True, "10", 10**9])
def test_bad_bins_are_refused(bins):
    with pytest.raises(ValueError, match="bins must be a whole number from 1 to"):
        fraud_results().gains("good", bins=bins)


def test_follow_up_says_that_its_counts_are_estimates():
    rng = np.random.default_rng(0)
    status = rng.random(200) < 0.6
    time = rng.exponential(size=200)
    risk = rng.normal(size=200) - time
    results = rw.Results(status, risk, time=time, horizon=1)
    assert "estimates" in results.gains().notes[0]
    assert results.gains().rows.sum() == pytest.approx(200)
    censored = np.count_nonzero(~status & (time <= 1))
    assert results.summary(measures=["ks"]).censored[0] == censored
    assert 15 < np.count_nonzero(risk >= results.choose("max_flagged", limit=20).threshold) <= 20
