"""Paired tests."""

import math

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from tests.designs import KINDS, design
from tests.oracles import assert_close, quietly


def test_sign_and_pairing():
    scores = {"A": [9, 8, 6, 4, 6, 3, 2, 1, 10], "B": [7, 3, 8, 2, 5, 6, 1, 3, math.nan]}
    with quietly():
        results = rw.Results([1] * 4 + [0] * 5, scores, dropna=True)
    found = results.compare("A", "B")
    expected = ["1/4", 1.1547005383792517, 0.24821307898992362]
    assert_close([found.difference, found.z, found.p_value], expected)
    wald = results.auc_interval("A", method="delong-wald")
    assert_close([wald.low, wald.high], [0.6882636579781537, 1])
    assert results.compare("B", "A").z == -found.z
    assert results.compare("B", "A", method="bootstrap", rng=0).z < 0
    assert results.compare("B", "A").in_words == found.in_words
    assert "cannot tell whether A or B" in found.in_words


@pytest.mark.parametrize("kind", KINDS)
def test_z_is_that_of_the_jackknife_over_units(kind):
    data = design(kind)
    for pair in data.results.compare_all():

        def difference(weights, pair=pair):
            return data.auc(pair.a, weights) - data.auc(pair.b, weights)

        sd = np.sqrt(data.jackknife(difference)) * (data.widening if "clusters" in kind else 1)
        assert_close(pair.z, difference(data.weights) / sd)


@pytest.mark.parametrize("kind", KINDS)
def test_the_bootstrap_keeps_the_pairing(kind):
    data = design(kind, rows=600)
    options = {"sample_weight": data.weights, "clusters": data.units} if kind else {}
    close = data.scores["c"] + data.scores["b"] / 4
    results = rw.Results(data.y, {"c": data.scores["c"], "close": close}, **options)
    expected = results.compare("close", "c")
    found = results.compare("close", "c", method="bootstrap", n_resamples=1000, rng=0)
    assert_close(found.z / expected.z, 1, 0.07)
    assert_close([found.low, found.high], [expected.low, expected.high], 0.003)
    assert found.in_words.startswith("close has a higher AUC than c")


def test_holm_counts_only_the_pairs_that_were_tested():
    p_values = [0.04, math.nan, 0.01, 0.03, 0.6, 0.7]
    adjusted = with_holm([Comparison("a", "b", 0.1, 0.95, "", p_value=p) for p in p_values])
    assert_close([pair.p_adjusted for pair in adjusted], [0.12, math.nan, 0.05, 0.12, 1, 1])
    assert "cannot tell" in adjusted[0].in_words
    assert "adjusted p = 0.120" in adjusted[0].in_words


@pytest.mark.parametrize("method", ["delong", "bootstrap"])
def test_identical_rankings_do_not_spoil_the_rest(method):
    data = design("sample_weight")
    scores = {"a": data.scores["a"], "twice": 2 * data.scores["a"], "b": data.scores["b"]}
    results = rw.Results(data.y, scores, sample_weight=data.weights)
    same, *others = results.compare_all(method=method, n_resamples=100, rng=0)
    assert math.isnan(same.p_adjusted)
    assert "rank the rows alike" in same.in_words
    assert_close([o.p_adjusted for o in others], [min(1, 2 * o.p_value) for o in others])
    with pytest.warns(rw.DataWarning, match="zero variance"):
        results.compare("a", "twice")


def test_one_positive_row_is_a_reason():
    [pair] = rw.Results([0, 0, 1], {"a": [1, 2, 3], "b": [3, 1, 2]}).compare_all()
    assert pair.difference == 0.5
    assert "at least 2 positive rows" in pair.in_words


def test_names_are_checked_and_progress_is_told():
    results, shares = design("").results, []
    assert results.compare_all(["a"]) == ()
    with pytest.raises(ValueError, match="once"):
        results.compare("a", "a")
    with pytest.raises(ValueError, match="method must be"):
        results.compare("a", "b", method="delong-wald")
    results.compare_all(progress=shares.append)
    assert shares == [0, 1 / 3, 2 / 3, 1]


@pytest.mark.parametrize(
    ("statistic", "options", "of_curve"),
    [
        ("eer", {}, lambda curve: curve.eer),
        ("min_dcf", {"prior": 0.2, "fn_cost": 3}, lambda c: c.min_dcf(prior=0.2, fn_cost=3)),
        ("partial_auc", {"tpr": (0.8, 1)}, lambda curve: curve.partial_auc(tpr=(0.8, 1))),
        ("average_precision", {"prior": 0.2}, lambda curve: curve.average_precision_at(0.2)),
        ("tpr_at_fpr", {"fpr": 0.3}, lambda curve: curve.tpr_at(0.3)),
    ],
)
def test_other_measures_against_a_bootstrap_by_hand(statistic, options, of_curve):
    data, rng = design("", rows=400), np.random.default_rng(0)
    scores = {"c": data.scores["c"], "close": data.scores["c"] + data.scores["b"] / 2}

    def difference(rows):
        results = rw.Results(data.y[rows], {name: score[rows] for name, score in scores.items()})
        return of_curve(results.curve("close")) - of_curve(results.curve("c"))

    classes = np.flatnonzero(data.y), np.flatnonzero(~data.y)
    by_hand = [
        difference(np.concatenate([rng.choice(c, len(c)) for c in classes])) for _ in range(300)
    ]
    found = rw.Results(data.y, scores).compare("close", "c", measure=statistic, rng=0, **options)
    assert_close(found.difference, difference(slice(None)))
    assert_close(found.difference / found.z / np.std(by_hand), 1, 0.2)
    assert found.low < found.difference < found.high
    assert found.measure != "AUC"
    assert found.measure in found.in_words


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "threshold"}, "measure must be"),
        ({"measure": "eer", "method": "delong"}, "method"),
        ({"fpr": 5}, "fpr"),
    ],
)
def test_what_cannot_be_compared(options, message):
    with pytest.raises(ValueError, match=message):
        design("").results.compare("a", "b", **options)
