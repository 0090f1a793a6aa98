"""Choosing a point and applying one, against brute force and pROC."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import rocwidgets as rw
from rocwidgets.core.curves.point import Confusion, Costs
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.text.limits import percent_beside
from tests.inputs.lazy.engines import lazy, scored
from tests.inputs.test_reference_curves import ALL, case  # noqa: F401
from tests.oracles import assert_close, limits, priors, samples


def assert_is(point, expected, sample):
    np.testing.assert_array_equal(point.threshold, sample.reported(expected.threshold))
    assert_close([point.tp, point.fp], [expected.tp, expected.fp], 1e-9)


@given(samples(), priors, st.sampled_from([1, 2, Fraction(1, 2)]))
@pytest.mark.parametrize("rule", ["youden", "f1", "mcc"])
def test_no_threshold_beats_the_corner_that_is_chosen(rule, sample, prior, beta):
    point = sample.results().choose(rule, prior=prior, beta=beta if rule == "f1" else None)
    assert_is(point, sample.chosen(rule, prior=prior, beta=beta), sample)


@given(samples(), limits.filter(lambda limit: limit < 1) | st.integers(1, 40))
def test_at_most_so_many_real_rows_or_such_a_share_are_flagged(sample, limit):
    point = sample.results().choose("max_flagged", limit=limit)
    assert_is(point, sample.within("max_flagged", limit), sample)


def test_a_share_is_at_the_prior_and_a_count_is_not():
    results = rw.Results([1] * 5 + [0] * 5, range(10, 0, -1))
    assert results.choose("max_flagged", limit=0.061, prior=0.1).flagged == pytest.approx(0.06)
    assert results.choose("max_flagged", limit=2, prior=0.1).tp == 2


@pytest.mark.parametrize("case", ALL, indirect=True, ids=str)
def test_youden_is_procs(case):  # noqa: F811
    point, [best] = case[0].choose("youden"), case[1]["best_youden"]
    expected = [best[key] for key in ("threshold", "sensitivity", "specificity")]
    assert_close([point.threshold, point.tpr, point.specificity], expected)
    assert point.precision == point.tp / (point.tp + point.fp)


@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_every_rule_chooses_the_same_on_a_lazy_frame(rule):
    table = scored(3_000, fold=np.arange(3_000) % 3).round(1)
    options = {"max_flagged": {"limit": 100}, "min_tpr": {"confidence": 0.9}}.get(rule, {})
    found = []
    for frame in (table, lazy(table)):
        results = rw.Results.from_frame(frame, label="label", scores="svm", folds="fold")
        held = results.held_out(rule=rule, **options)
        found.append((results.choose(rule, **options).threshold, held.tp, held.fp))
    assert found[0] == found[1]


def test_the_quoted_measures_are_scikit_learns():
    table = scored(500)
    y, point = table["label"], rw.Results(table["label"], table["svm"]).at(0.6)
    flagged = point.predict(table["svm"])
    ratios = metrics.class_likelihood_ratios(y, flagged)
    balanced = metrics.balanced_accuracy_score(y, flagged)
    assert (point.lr_positive, point.lr_negative) == pytest.approx(ratios)
    assert point.odds_ratio == pytest.approx(point.tp * point.tn / (point.fp * point.fn))
    assert point.mcc == pytest.approx(metrics.matthews_corrcoef(y, flagged))
    assert point.f_beta(2) == pytest.approx(metrics.fbeta_score(y, flagged, beta=2))
    assert (point.youden, point.hter) == pytest.approx((2 * balanced - 1, 1 - balanced))
    assert point.flagged == flagged.mean()


def test_empty_cells_and_classes_give_only_the_measures_that_exist():
    perfect, nothing = Confusion(2, 0, 2, 3), Confusion(0, 0, 2, 3)
    assert (perfect.lr_positive, perfect.lr_negative, perfect.odds_ratio) == (math.inf, 0, math.inf)
    assert math.isnan(nothing.lr_positive)
    assert (nothing.mcc, nothing.f1) == (0, 0)
    no_targets = Confusion(0, 1, 0, 4)
    assert (no_targets.fpr, no_targets.accuracy, no_targets.expected_cost) == (0.25, 0.75, 0.25)
    for key in ("tpr", "fnr", "f1", "mcc", "youden", "hter", "lr_positive", "odds_ratio", "dcf"):
        assert math.isnan(getattr(no_targets, key)), key
    assert math.isnan(Confusion(0, 1, 0, 4, Costs(prior=0.1)).precision)


def test_the_frame_of_a_curve_has_all_four_cells():
    frame = rw.Results([0, 1, 0, 1], [1, 2, 3, 4], counts=[3, 1, 1, 2]).curve().to_frame()
    assert frame["fn"].tolist() == [3, 1, 1, 0, 0]
    assert frame["tn"].tolist() == [4, 4, 3, 3, 0]
    assert frame["specificity"].tolist() == [1, 1, 0.75, 0.75, 0]


DEVELOPMENT = rw.Results([0, 0, 1, 1], {"a": [1, 2, 3, 4], "b": [10, 20, 30, 40]})
EXTERNAL = rw.Results([0, 1, 1, 1], {"a": [3, 2, 3, 9], "b": [5, 35, 35, 35]})


def test_a_point_brings_its_classifier_target_and_costs_to_other_rows():
    point = EXTERNAL.at(DEVELOPMENT.choose("youden", "a", prior=0.1))
    assert (point.classifier, point.threshold, point.tp, point.fp) == ("a", 3, 2, 1)
    assert (point.prior, EXTERNAL.at(point, prior=0.2).prior) == (0.1, 0.2)
    assert EXTERNAL.at(DEVELOPMENT.choose("youden", "a", 0)).tp == 0
    assert rw.Results([0, 1], [2, 3]).at(point).tp == 1


def test_a_point_is_not_applied_to_other_scores_unasked():
    point = DEVELOPMENT.choose("youden", "a")
    with pytest.raises(ValueError, match="cuts the scores of 'a'"):
        rw.Results([0, 1], {"c": [2, 3]}).at(point)
    with pytest.raises(ValueError, match="other end"):
        rw.Results([0, 1], {"a": [3, 2]}, direction="lower").at(point)


def test_the_summary_tabulates_given_cut_offs():
    def rows(threshold):
        return EXTERNAL.summary(threshold=threshold)[["classifier", "tp", "fp"]].to_numpy().tolist()

    point = DEVELOPMENT.choose("youden", "b")
    assert rows(4) == [["a", 1, 0], ["b", 3, 1]]
    assert rows(point) == [["b", 3, 0]]
    assert rows({"a": 2, "b": point}) == [["a", 3, 1], ["b", 3, 0]]
    with pytest.raises(TypeError, match="either threshold"):
        EXTERNAL.summary(threshold=1, rule="f1")


def test_the_summary_has_the_likelihood_ratios_with_their_intervals():
    [row] = EXTERNAL.summary(threshold={"a": 3}).itertuples()
    found = EXTERNAL.rate_intervals(EXTERNAL.at(3, "a")).lr_positive
    assert (row.lr_positive, row.lr_positive_low) == (2 / 3, found.low)


@pytest.mark.parametrize(
    ("rule", "options", "named"),
    [
        ("youden", {"limit": 0.1}, "limit"),
        ("min_precision", {"confidence": 0.95}, "confidence"),
        ("max_fpr", {"confidence": 0.05}, "confidence"),
        ("max_fpr", {"confidence": 95}, "confidence"),
        ("mcc", {"beta": 2}, "beta"),
        ("f1", {"beta": 0}, "beta"),
        ("max_flagged", {"limit": 2.5}, "limit"),
    ],
)
def test_an_option_that_would_be_ignored_or_misread_is_refused(rule, options, named):
    with pytest.raises(ValueError, match=f"^{named} "):
        DEVELOPMENT.choose(rule, "a", **options)


@given(samples(), limits, limits)
def test_zones_are_the_narrowest_within_both_limits(sample, min_tpr, min_specificity):
    zones = sample.results().zones(min_tpr=min_tpr, min_specificity=min_specificity)
    loose = sample.within("min_tpr", min_tpr)
    specific = [point for point in sample.points() if float(1 - point.fpr) >= min_specificity]
    strict = loose if loose in specific else max(specific, key=lambda point: point.tpr)
    assert_is(zones.rule_out, loose, sample)
    assert_is(zones.rule_in, strict, sample)
    assert zones.one_cut_off == (loose in specific)
    between, totals = (loose.tp - strict.tp, loose.fp - strict.fp), [*map(sample.total, (1, 0))]
    assert_close(zones.counts["undecided"], between, 1e-9)
    assert_close(zones.to_frame()[["positives", "negatives"]].sum(), totals, 1e-9)
    assert_close(zones.undecided, sum(between) / sum(totals))


@pytest.mark.parametrize(
    ("rate", "limit", "text"),
    [
        (0.00497, 0.005, "0.497%"),
        (0.005046, 0.005, "0.505%"),
        (0.005, 0.005, "0.50%"),
        (0.0031, 0.005, "0.31%"),
        (0.899996, 0.9, "89.9996%"),
        (0.1234, 0.12335, "12.34%"),
    ],
)
def test_a_rate_is_written_on_its_own_side_of_a_limit(rate, limit, text):
    assert percent_beside(rate, limit) == text
