"""Small inputs on which other tools go wrong, with their exact answers."""

from itertools import permutations
from math import inf, nan

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.core.rules.registry import EqualError
from rocwidgets.inputs.arrays.scores import Response
from tests.oracles import assert_close


def assert_curve(curve, auc, thresholds, fpr, tpr):
    assert_close(curve.auc, auc)
    np.testing.assert_array_equal(curve.thresholds, thresholds)
    assert_close([curve.fpr, curve.tpr], [fpr.split(), tpr.split()])
    assert curve.fpr.dtype == curve.tpr.dtype == curve.thresholds.dtype == np.float64


def test_first_example():
    scores = [0.1, 0.4, 0.35, 0.8, 0.2, 0.7, 0.05, 0.9]
    assert rw.Results([0, 0, 1, 1, 0, 1, 0, 1], scores).curve().auc == 15 / 16


def test_ties_are_one_step_in_any_row_order():
    rows = zip([1, 0, 1, 0, 0, 1, 0], [0.7, 0.7, 0.4, 0.4, 0.4, 0.9, 0.1], strict=True)
    for order in list(permutations(rows))[::101]:
        curve = rw.Results(*zip(*order, strict=True)).curve()
        assert_curve(curve, "19/24", [inf, 0.9, 0.7, 0.4, 0.1], "0 0 1/4 3/4 1", "0 1/3 2/3 1 1")


def test_constant_scores():
    curve = rw.Results([1, 0, 0, 0, 0], [0.3] * 5).curve()
    assert_curve(curve, "1/2", [inf, 0.3], "0 1", "0 1")
    assert_close([curve.eer, curve.hull.eer, curve.average_precision], [0.5, 0.5, 0.2])
    [best] = curve.all_best(prior=0.01)
    assert_close([best.threshold, best.expected_cost, curve.min_dcf(prior=0.01)], [inf, 0.01, 1])


def test_tiny_scores_do_not_tie():
    curve = rw.Results([0, 1, 0, 1, 1, 0], [1e-30, 4e-13, 2e-13, 3e-22, 9e-13, 0.0]).curve()
    thresholds = [inf, 9e-13, 4e-13, 2e-13, 3e-22, 1e-30, 0]
    assert_curve(curve, "8/9", thresholds, "0 0 0 1/3 1/3 2/3 1", "0 1/3 2/3 2/3 1 1 1")


def test_logits_are_not_squashed():
    scores = [0.9, 0.95, 0.2, 0.8, 41.0, 55.0, 48.0, 62.0, -1.0, 1.5]
    results = rw.Results([0, 1] * 5, scores, folds=[0, 0, 0, 0, 1, 1, 1, 1, 2, 2])
    fpr, tpr = "0 0 0 .2 .4 .4 .4 .6 .6 .8 1", "0 .2 .4 .4 .4 .6 .8 .8 1 1 1"
    assert_curve(results.curve(), "18/25", [inf, *sorted(scores, reverse=True)], fpr, tpr)
    assert results.fold_auc() == {0: 0.75, 1: 1, 2: 1}


@pytest.mark.parametrize("times", [1, 25_000])
def test_float16_scores(times):
    scores = np.array([0.875, 0.75, 0.625, 0.5, 0.375, 0.25], dtype=np.float16)
    curve = rw.Results(np.tile([1, 0], 3 * times), np.tile(scores, times)).curve()
    assert_curve(curve, "2/3", [inf, *scores], "0 0 1/3 1/3 2/3 2/3 1", "0 1/3 1/3 2/3 2/3 1 1")


def test_float32_weights():
    weights = np.array([2**24, 1, 1, 1, 1, 1], dtype=np.float32)
    curve = rw.Results([1, 0, 1, 1, 0, 1], [6, 5, 4, 3, 2, 1], sample_weight=weights).curve()
    tpr = " ".join(f"{2**24 + light}/16777219" for light in (0, 0, 1, 2, 2, 3))
    thresholds = [inf, 6, 5, 4, 3, 2, 1]
    assert_curve(curve, "16777217/16777219", thresholds, "0 0 .5 .5 .5 1 1", f"0 {tpr}")


def test_infinite_scores():
    curve = rw.Results([1, 0, 1, 0, 1, 0, 0], [inf, inf, 2, -1, -inf, -inf, -inf]).curve()
    assert_curve(curve, "5/8", [nan, inf, 2, -1, -inf], "0 1/4 1/4 1/2 1", "0 1/3 2/3 2/3 1")
    assert_close(curve.eer, "1/3")


def test_the_target_is_the_first_of_two_columns():
    scores = [[0.9, 0.1], [0.2, 0.8], [0.6, 0.4], [0.5, 0.5], [0.1, 0.9]]
    results = rw.Results(["ill", "well", "well", "ill", "well"], scores, classes=["ill", "well"])
    curve, thresholds = results.curve(target="ill"), [inf, 0.9, 0.6, 0.5, 0.2, 0.1]
    assert_curve(curve, "5/6", thresholds, "0 0 1/3 1/3 2/3 1", "0 .5 .5 1 1 1")
    assert_close(curve.average_precision, "5/6")


def test_a_decision_function_reverses_for_the_first_class():
    scores = Response([-2.5, 1.5, 0.25, -0.5, 3.0], ("b",), "decision_function")
    curve = rw.Results(list("ababb"), scores).curve(target="a")
    thresholds = [-inf, -2.5, -0.5, 0.25, 1.5, 3]
    assert_curve(curve, "5/6", thresholds, "0 0 1/3 1/3 2/3 1", "0 .5 .5 1 1 1")
    assert "<=" in repr(curve.best())


def test_unsigned_distances():
    scores = np.array([0, 3, 7, 9, 40, 200], dtype=np.uint8)
    curve = rw.Results([1, 1, 0, 1, 0, 0], scores, direction="lower").curve()
    assert_curve(curve, "8/9", [-inf, *scores], "0 0 0 1/3 1/3 2/3 1", "0 1/3 2/3 2/3 1 1 1")
    assert_close(curve.eer, "1/3")
    assert "<=" in repr(curve.best())


def test_predicted_labels_as_scores():
    with pytest.warns(rw.DataWarning, match="scores.*only 0 and 1"):
        results = rw.Results([1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0])
    assert_curve(results.curve(), "17/24", [inf, 1, 0], "0 1/4 1", "0 2/3 1")


def test_a_row_of_weight_zero_is_absent():
    scores = [0.95, 0.8, 0.6, 0.4, 0.2]
    curve = rw.Results([0, 1, 0, 1, 0], scores, sample_weight=[0, 2, 1, 1, 3]).curve()
    assert_curve(curve, "11/12", [inf, *scores[1:]], "0 0 1/4 1/4 1", "0 2/3 2/3 1 1")
    assert_close(curve.average_precision, "11/12")


def test_a_fold_of_one_class():
    scores = [0.9, 0.3, 0.2, 0.7, 0.6, 0.4, 0.1, 0.8, 0.5]
    results = rw.Results([1, 0, 0, 1, 0, 1, 0, 0, 0], scores, folds=[0, 0, 0, 1, 1, 1, 1, 2, 2])
    with pytest.warns(rw.DataWarning, match="2 of 3 folds: fold 2 has no positives"):
        areas, mean = results.fold_auc(), results.vertical_average().auc
    assert areas == {0: 1, 1: 0.75, 2: None}
    assert_close([mean, results.curve().auc], ["7/8", "7/9"])
    with pytest.raises(rw.UndefinedCurve, match="no positives"):
        results.curve(fold=2)


def test_leave_one_out():
    with pytest.warns(rw.DataWarning, match="leave-one-out.*pooled"):
        results = rw.Results([1, 0, 0, 1, 0], [0.25, 0.5, 0.5, 0.25, 0.5], folds=range(5))
    assert results.curve().auc == 0
    with pytest.raises(rw.UndefinedCurve, match=r"no fold has both classes.*Pool"):
        results.vertical_average()


def test_a_class_with_a_column_but_no_rows():
    tenths = ["6112", "5221", "1342", "2134", "2413", "3133", "1522"]
    scores = [[int(digit) / 10 for digit in row] for row in tenths]
    with pytest.warns(rw.DataWarning, match="no rows of class 'b'"):
        results = rw.Results(list("aacdacd"), scores, classes=list("abcd"))
    assert_close([results.curve(target=c).auc for c in "acd"], ["7/8", "19/20", "7/10"])
    with pytest.raises(rw.UndefinedCurve, match="'b' has no rows"):
        results.curve(target="b")


def test_the_area_of_the_mean_curve():
    results = rw.Results([1, 1, 0, 0, 1, 0, 1, 0, 0], range(9, 0, -1), folds=[0] * 4 + [1] * 5)
    mean = results.vertical_average()
    assert_close(list(results.fold_auc().values()), [1, "5/6"])
    assert_close(mean.fpr, [0, 0, "1/3", "1/3", "1/2", "2/3", 1])
    assert_close(mean.tpr, [0, "3/4", "3/4", 1, 1, 1, 1])
    assert_close([mean.auc, results.curve().auc], ["11/12", "3/4"])


def test_averaging_by_threshold():
    scores = [0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1]
    mean = rw.Results([1, 1, 0, 0, 1, 0, 1, 0], scores, folds=[0] * 4 + [1] * 4).threshold_average()
    assert mean.thresholds.tolist() == [inf, *scores]
    assert_close(4 * mean.fpr, [0, 0, 0, 1, 2, 2, 3, 3, 4])
    assert_close(4 * mean.tpr, [0, 1, 2, 2, 2, 3, 3, 4, 4])
    assert_close(8 * mean.fpr_sd**2, [0, 0, 0, 1, 4, 4, 1, 1, 0])
    assert_close(8 * mean.tpr_sd**2, [0, 1, 4, 4, 4, 1, 1, 0, 0])


def test_collinear_points_are_not_corners():
    scores = [0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
    curve = rw.Results([1, 1, 0, 1, 0, 1, 0, 1, 0, 0], scores).curve()
    assert_curve(curve.hull, "41/50", [inf, 0.9, 0.3, 0.1], "0 0 3/5 1", "0 2/5 1 1")
    assert_close(curve.auc, "19/25")


@pytest.mark.parametrize(
    ("prior", "fn_cost", "cost", "dcf", "thresholds"),
    [(0.01, 1, 0.01, 1, [inf]), (0.5, 1, "1/3", "2/3", [0.7, 0.3]), (0.1, 10, 0.6, "2/3", [0.3])],
)
def test_the_optimum_depends_on_the_prior(prior, fn_cost, cost, dcf, thresholds):
    curve = rw.Results([0, 1, 1, 0, 1, 0], [1.0, 0.8, 0.7, 0.5, 0.3, 0.1]).curve()
    points = curve.all_best(prior=prior, fn_cost=fn_cost)
    assert [point.threshold for point in points] == thresholds
    assert_close(
        [points[0].expected_cost, curve.min_dcf(prior=prior, fn_cost=fn_cost)], [cost, dcf]
    )


def test_the_strictest_of_equal_optima_leads():
    curve = rw.Results([1, 0, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]).curve()
    assert [point.threshold for point in curve.all_best(prior=0.5)] == [0.9, 0.7, 0.5]
    best = curve.best(prior=0.5)
    assert_close([best.threshold, best.expected_cost, best.dcf], [0.9, "1/3", "2/3"])


def test_three_meanings_of_equal_error():
    curve = rw.Results([1, 1, 0, 0, 1, 0, 0], [7, 6, 5, 4, 3, 2, 1]).curve()
    point = EqualError().point(curve._ranked)
    assert_close([curve.eer, curve.hull.eer], ["1/3", "1/5"])
    assert_close([point.threshold, point.fpr, point.fnr], [5, "1/4", "1/3"])


def test_separated_classes_keep_exact_rates():
    curve = rw.Results([1, 1, 0, 0, 0], [0.9, 0.7, 0.4, 0.2, 0.1]).curve()
    assert curve.fpr.tolist() == [0, 0, 0, 1 / 3, 2 / 3, 1]
    assert curve.fnr.tolist() == [1, 0.5, 0, 0, 0, 0]
    assert (curve.eer, curve.auc) == (0, 1)


@pytest.mark.parametrize("threshold", [0.7, 0.5])
def test_a_threshold_is_counted_and_not_snapped(threshold):
    point = rw.Results([1, 1, 0, 0, 1, 0], [0.9, 0.7, 0.7, 0.49, 0.3, 0.1]).curve().at(threshold)
    assert (point.threshold, point.fpr, point.tpr) == (threshold, 1 / 3, 2 / 3)
