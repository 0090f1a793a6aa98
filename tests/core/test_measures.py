"""Partial areas and the measures of likelihood ratios."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression

import rocwidgets as rw
from tests import oracles
from tests.oracles import assert_close

ranges = st.lists(st.fractions(0, 1, max_denominator=12), min_size=2, max_size=2, unique=True)


def area_under(points, start, end):
    area = 0
    for (x0, y0), (x1, y1) in pairwise(points):
        left = max(x0, start)
        right = min(x1, end)
        if left < right:
            area += (right - left) * (y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0))
    return area


@given(oracles.samples(weights=oracles.ROUNDED_WEIGHTS), ranges.map(sorted))
def test_partial_areas_are_those_of_the_polyline(sample, ends):
    curve = sample.curve()
    points = sample.points()
    span = tuple(map(float, ends))
    assert_close(curve.partial_auc(span), area_under([(p.fpr, p.tpr) for p in points], *ends))
    sideways = [(p.tpr, 1 - p.fpr) for p in points]
    assert_close(curve.partial_auc(tpr=span), area_under(sideways, *ends))
    assert "_whole" not in vars(curve)


@pytest.mark.parametrize(
    ("fpr", "raw", "mcclish"), [((0, 0.3), "19/120", "13/18"), ((0.1, 0.6), "211/600", "301/390")]
)
def test_a_cut_through_a_tie(fpr, raw, mcclish):
    curve = rw.Results([1, 1, 0, 0, 1, 0, 0], [9, 7, 7, 5, 4, 2, 1]).curve()
    assert_close([curve.partial_auc(fpr), curve.partial_auc(fpr, True)], [raw, mcclish])


@pytest.mark.parametrize("axis", ["fpr", "tpr"])
def test_chance_is_one_half_when_standardised(axis):
    curve = rw.Results([0, 1], [3, 3]).curve()
    assert_close(curve.partial_auc(standardized=True, **{axis: (0.2, 0.7)}), Fraction(1, 2))


@pytest.mark.parametrize("fpr", [0.1, (0.2, 0.1), (0.1, 0.1), (0, 10), (0, math.nan), "ab"])
def test_bad_ranges(fpr):
    with pytest.raises(ValueError, match="fpr must be"):
        rw.Results([0, 1], [1, 2]).curve().partial_auc(fpr)


def test_one_range_at_a_time():
    with pytest.raises(TypeError, match="not both"):
        rw.Results([0, 1], [1, 2]).curve().partial_auc((0, 0.1), tpr=(0.9, 1))


@pytest.mark.parametrize("sign", [1, -1])
def test_likelihood_ratios_by_their_definitions(sign):
    rng = np.random.default_rng(0)
    y = rng.random(300) < 0.3
    weights = rng.integers(1, 5, 300)
    ratios = (rng.normal(size=300) * 2 + 3 * y - 1).round(1)
    direction = "higher" if sign == 1 else "lower"
    curve = rw.Results(y, sign * ratios, sample_weight=weights, direction=direction).curve()
    balanced = weights / np.where(y, weights[y].sum(), weights[~y].sum()) / 2

    def bits(posterior):
        return -balanced @ np.log2(np.where(y, posterior, 1 - posterior))

    assert_close(curve.cllr, bits(1 / (1 + np.exp(-ratios))))
    assert_close(
        curve.min_cllr, bits(IsotonicRegression().fit(ratios, y, balanced).predict(ratios))
    )
    wrong = (ratios >= math.log(0.9 / (3 * 0.1))) != y
    cost = 2 * balanced @ (wrong * np.where(y, 3 * 0.1, 0.9))
    assert_close(curve.actual_dcf(prior=0.1, fn_cost=3), cost / 0.3)


def test_infinite_ratios_cost_nothing_or_everything():
    assert rw.Results([0, 1], [-math.inf, math.inf]).curve().cllr == 0
    assert rw.Results([1, 0], [-math.inf, 5]).curve().cllr == math.inf


def test_pooled_scores_are_no_ratios():
    with pytest.raises(ValueError, match="pooled"):
        rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).curve().hull.actual_dcf(prior=0.5)
