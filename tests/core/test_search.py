import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.core.curves.shares import as_meant
from rocwidgets.core.rules.registry import EqualError
from tests.oracles import (
    ROUNDED_WEIGHTS,
    assert_close,
    costs,
    large_results,
    limits,
    priors,
    samples,
)


def assert_same_points(points, sample, expected):
    np.testing.assert_array_equal(
        [(p.threshold, p.fp, p.tp) for p in points],
        [(sample.reported(p.threshold), float(p.fp), float(p.tp)) for p in expected],
    )


@given(samples(), costs, costs, priors)
def test_optimum(sample, fp_cost, fn_cost, prior):
    curve = sample.curve()
    (lowest, points) = sample.cheapest(fp_cost, fn_cost, prior)
    options = {"fp_cost": fp_cost, "fn_cost": fn_cost, "prior": prior}
    assert_same_points(curve.all_best(**options), sample, points)
    scaled = curve.best(fp_cost=0.7 * fp_cost, fn_cost=0.7 * fn_cost, prior=prior)
    assert_same_points([curve.best(**options), scaled], sample, points[:1] * 2)
    assert_close(curve.best(**options).expected_cost, lowest, 1e-10)
    share = prior or sample.prevalence
    assert_close(curve.min_dcf(**options), lowest / min(fp_cost * (1 - share), fn_cost * share))


def test_float32_costs_still_find_equal_optima():
    curve = rw.Results([1, 0, 1, 0, 0, 1, 0], [7, 6, 5, 4, 3, 2, 1]).curve()
    points = curve.all_best(fp_cost=np.float32(1), fn_cost=np.float32(1))
    assert [point.threshold for point in points] == [7, 5]


@given(samples(), limits)
@pytest.mark.parametrize("rule", ["max_fpr", "min_tpr", "min_specificity", "min_precision"])
def test_limits(rule, sample, limit):
    curve = sample.curve()
    expected = sample.within(rule, limit)
    if expected is None:
        with pytest.raises(rw.UnreachableLimit, match="highest"):
            curve.at(**{rule: limit})
    else:
        assert_same_points([curve.at(**{rule: limit})], sample, [expected])


@given(samples(), st.sampled_from([0.0123, 0.3141, 0.6283, 0.9012, 1]), priors)
def test_precision_limit_is_at_the_prior(sample, limit, prior):
    expected = sample.within("min_precision", limit, prior)
    try:
        point = sample.curve().at(min_precision=limit, prior=prior)
    except rw.UnreachableLimit:
        assert expected is None
    else:
        assert_same_points([point], sample, [expected])


@given(samples(weights=ROUNDED_WEIGHTS), st.data())
def test_a_limit_holds_to_the_last_bit_and_its_point_is_undominated(sample, data):
    curve = sample.curve()
    index = data.draw(st.integers(0, len(curve.fpr) - 1))
    for towards in (0, None, 1):
        fpr, tpr = (
            rate if towards is None else np.nextafter(rate, towards)
            for rate in (curve.fpr[index], curve.tpr[index])
        )
        low = curve.at(max_fpr=fpr)
        high = curve.at(min_tpr=tpr)
        fpr, tpr = as_meant([fpr, tpr])  # One bit from a round share, a limit is that share.
        assert low.fpr <= fpr
        assert low.tpr == curve.tpr[curve.fpr <= fpr].max()
        assert high.tpr >= tpr
        assert high.fpr == curve.fpr[curve.tpr >= tpr].min()
        for point in (low, high):
            assert ((curve.fpr <= point.fpr) & (curve.tpr >= point.tpr)).sum() == 1


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("decimals", [2, 12])
@pytest.mark.parametrize("weighted", [False, True])
def test_precision_limit_among_many_positives(lower, decimals, weighted):
    curve = large_results(2, 20_000, lower=lower, decimals=decimals, weighted=weighted).curve()
    precision = curve.precision[1:]
    for limit in [*precision[::97], *np.sort(precision)[-20:], 0]:
        met = np.flatnonzero(precision >= limit) + 1
        best = met[curve.tpr[met].argmax()]
        assert curve.at(min_precision=limit).threshold == curve.thresholds[best]
    with pytest.raises(rw.UnreachableLimit):
        curve.at(min_precision=precision.max() + 1e-12)


@given(samples())
def test_equal_error_rule_takes_the_nearest_real_point(sample):
    point = EqualError().point(sample.curve()._ranked)
    assert_same_points([point], sample, [sample.nearest_equal_error()])


@pytest.mark.parametrize(
    "options", [{"fp_cost": -1}, {"fn_cost": 0}, {"fn_cost": np.nan}, {"prior": 1.5}, {"prior": 0}]
)
def test_bad_costs_are_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        rw.Results([0, 1], [2, 3]).curve().best(**options)


def test_equal_error_rule_takes_the_stricter_of_two_equally_near_points():
    for rows in range(1_000_000, 1_000_008):
        curve = rw.Results([1, 1, 0, 0], [3, 2, 2, 1], counts=[rows, 1, 1, rows]).curve()
        assert EqualError().point(curve._ranked).threshold == 3
