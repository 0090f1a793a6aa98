"""A threshold for each class: choosing them, applying them and storing them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score

import rocwidgets as rw
from rocwidgets.core.rules.registry import RULES
from tests.classes.samples import sample
from tests.oracles import assert_close, quietly

STORED = Path(__file__).with_name("stored_points_v1.json")


def f1_averages(truth, decisions, weights=None):
    return [
        f1_score(truth, decisions, average=average, sample_weight=weights, zero_division=np.nan)
        for average in ("micro", "macro")
    ]


def pets():
    labels = ["cat", "dog", "fox", "fox", "cat"]
    scores = {"fox": [1, 3, 3, 8, 4], "cat": [6, 2, 1, 1, 4], "dog": [3, 5, 6, 1, 2]}
    return rw.Results(labels, {"forest": scores})


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "profit"])
@pytest.mark.parametrize("kind", ["plain", "weighted", "unknown"])
def test_every_rule_chooses_as_it_does_for_one_class(rule, kind):
    data = sample(kind, decimals=3)
    results = data.results()
    options = {"fn_cost": 3, "limit": 0.3 if rule == "min_precision" else None}
    points = results.choose_each(rule, "good", **options)
    assert dict(points) == {k: results.choose(rule, "good", k, **options) for k in range(3)}
    flagged = points.predict(data.scores["good"])
    assert_close(data.weights @ (flagged & (data.truth == 1)), [p.tp for p in points.values()])
    assert_close(data.weights @ (flagged & (data.truth == 0)), [p.fp for p in points.values()])


@pytest.mark.parametrize("kind", ["plain", "weighted", "counted", "multilabel"])
def test_on_other_results_the_averages_of_f1_are_those_of_scikit_learn(kind):
    points = sample(kind).results().choose_each("f1", "good")
    new = sample(kind, seed=1)
    expected = f1_averages(new.truth, points.predict(new.scores["good"]), new.weights)
    applied = new.results().at(points)
    assert_close([applied.micro_f1, applied.macro_f1], expected)
    table = new.results().summary(threshold=points)
    assert_close(table[["micro_f1", "macro_f1"]], [expected] * 3)
    assert table["threshold"].tolist() == [point.threshold for point in points.values()]
    assert_close(table["f1"], applied.to_frame()["f1"])
    assert not table["chose_threshold"].any()


def test_a_summary_knows_the_rows_that_chose_and_takes_points_for_each_classifier():
    results = sample().results()
    each = {name: results.choose_each("youden", name) for name in results.classifiers}
    table = results.summary(threshold=each, measures=["f1", "macro_f1"])
    assert table["chose_threshold"].all()
    assert "micro_f1" not in table
    assert_close(table["macro_f1"], table.groupby("classifier")["f1"].transform("mean"))
    assert results.summary(1, threshold=each["weak"])[["classifier", "target"]].values.tolist() == [
        ["weak", 1]
    ]
    assert results.at(each["weak"], target=1) == each["weak"][1]
    with pytest.raises(ValueError, match="needs a threshold for each class"):
        results.summary(threshold=0.5, measures=["macro_f1"])
    with pytest.raises(ValueError, match=r"pass rw\.OperatingPoints"):
        results.summary(threshold=dict(each["good"]))


def test_at_a_prior_the_macro_f1_is_still_the_mean_of_the_points():
    points = sample().results().choose_each("f1", "good", prior=0.05)
    assert_close(points.macro_f1, np.mean([point.f1 for point in points.values()]))
    assert "(at a prevalence of 5.0%)" in repr(points)


@pytest.mark.parametrize("kind", ["plain", "multilabel"])
def test_a_class_that_either_set_of_rows_lacks_is_counted_as_predict_decides(kind):
    full = sample(kind)
    lacking = sample(kind, seed=1)
    lacking.truth[lacking.truth[:, 0] == 1] = [0, 1, 0]
    with quietly():
        without_first = lacking.results()
    with pytest.warns(rw.DataWarning, match="no curve here for 0"):
        two_points = without_first.choose_each("f1", "good")
    assert list(two_points) == [1, 2]
    assert "never flagged: 0" in repr(two_points)
    three_points = full.results().choose_each("f1", "good")
    for points, data, results in (
        (two_points, full, full.results()),
        (three_points, lacking, without_first),
    ):
        expected = f1_averages(data.truth, points.predict(data.scores["good"]))
        with quietly():
            applied = results.at(points)
            table = results.summary(threshold=points)
        assert list(applied) == [0, 1, 2]
        assert_close([applied.micro_f1, applied.macro_f1], expected)
        assert_close(table[["micro_f1", "macro_f1"]], [expected] * 3)


def test_cohorts_share_the_thresholds_of_the_one_that_chose():
    test = sample(seed=1)
    cohorts = rw.Cohorts({"dev": sample().results(), "test": test.results()})
    points = cohorts.choose_each("f1", "good")
    assert points == cohorts["dev"].choose_each("f1", "good")
    assert cohorts.choose_each("f1", "good", tune_on=None) == cohorts.pooled.choose_each(
        "f1", "good"
    )
    assert cohorts.at(points) == {key: results.at(points) for key, results in cohorts.items()}
    table = cohorts.summary(threshold=points).set_index("cohort")
    assert table["chose_threshold"].tolist() == [True] * 3 + [False] * 3
    expected = f1_averages(test.truth, points.predict(test.scores["good"]))
    assert_close(table.loc["test", ["micro_f1", "macro_f1"]], [expected] * 3)
    assert cohorts.gaps(points, target=2) == cohorts.gaps(points[2])
    with pytest.raises(ValueError, match="Name one with target="):
        cohorts.gaps(points)


def test_predict_matches_named_columns_and_takes_others_in_the_order_that_was_given():
    points = pets().choose_each("youden")
    assert points.columns == tuple(points) == ("fox", "cat", "dog")
    expected = [[True, False, False], [False, True, True]]
    named = {"dog": [0, 9], "spare": [1, 1], "cat": [0, 9], "fox": [9, 0]}
    pairs = [np.array([[0, 9], [9, 0]]), np.array([[9, 0], [0, 9]]), np.array([[9, 0], [0, 9]])]
    for scores in (named, pd.DataFrame(named), pl.DataFrame(named), [[9, 0, 0], [0, 9, 9]], pairs):
        assert points.predict(scores).tolist() == expected


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([1, 2, 3], r"shape \(3,\)"),
        ([[1, 2]], "3 columns, for 'fox', 'cat', 'dog'"),
        ({"fox": [1], "cat": [1]}, "named after each of 'dog'"),
        ([[1, np.nan, 3]], "NaN"),
    ],
)
def test_predict_refuses(scores, message):
    with pytest.raises(ValueError, match=message):
        pets().choose_each("youden").predict(scores)


def test_thresholds_from_logits_cut_the_softmax_of_scipy_and_refuse_logits():
    data = sample(classes=12)
    logits = np.random.default_rng(0).normal(size=data.truth.shape) + data.truth
    points = rw.Results(data.labels, logits, logits=True).choose_each("f1")
    flagged = points.predict(softmax(logits, axis=1))
    assert flagged.sum(axis=0).tolist() == [point.tp + point.fp for point in points.values()]
    with pytest.raises(ValueError, match="Convert logits first"):
        points.predict(logits)


def test_two_classes_share_one_score_a_row():
    results = rw.Results([0, 0, 1, 1], [1, 2, 3, 4])
    points = results.choose_each("youden")
    assert points.predict([2, 2.5, 3]).tolist() == [[True, False], [False, False], [False, True]]
    assert results.at(rw.OperatingPoints.from_dict(points.to_dict())) == points


def test_the_profit_is_that_of_one_class():
    results = sample().results(value=np.linspace(-1, 2, 90), pos_label=1)
    with pytest.raises(ValueError, match="cannot choose for the other classes"):
        results.choose_each("profit", "good")


def test_the_classes_that_cannot_meet_a_limit_are_named():
    with pytest.raises(rw.UnreachableLimit, match=r"cannot be met for 'dog'\. For 'dog': No"):
        pets().choose_each("min_precision", limit=0.9)


def test_points_of_different_rules_can_be_joined_but_not_those_of_different_classifiers():
    results = sample().results()
    chosen = [results.choose(rule, "good", k) for k, rule in enumerate(["f1", "eer", "max_fpr"])]
    assert list(results.at(rw.OperatingPoints(chosen)).values()) == chosen
    for points, message in (
        ([chosen[0], results.choose("f1", "weak", 1)], "of one classifier"),
        ([chosen[0], chosen[0]], "one point"),
        ({1: chosen[0]}, "its own target"),
        ({0: 0.5}, "must hold an OperatingPoint"),
    ):
        with pytest.raises(ValueError, match=message):
            rw.OperatingPoints(points)
    with pytest.raises(ValueError, match="There are points for 'fox', 'cat', 'dog'"):
        results.at(pets().choose_each("f1"), "good")


def test_joined_points_take_unnamed_columns_only_in_a_stated_order():
    data = sample()
    scores = data.scores["good"]
    chosen = data.results().choose_each("f1", "good")
    backwards = [chosen[2], chosen[1], chosen[0]]
    expected = chosen.predict(scores)
    assert np.array_equal(rw.OperatingPoints(backwards, range(3)).predict(scores), expected)
    unordered = rw.OperatingPoints(backwards)
    for points in (unordered, rw.OperatingPoints.from_dict(unordered.to_dict())):
        with pytest.raises(ValueError, match="joined without their order"):
            points.predict(scores)
        assert np.array_equal(points.predict(dict(enumerate(scores.T))), expected[:, ::-1])


def test_every_output_names_a_class_that_has_no_threshold():
    results = sample().results()
    some = rw.OperatingPoints([results.choose("f1", "good", label) for label in (0, 1)])
    with pytest.warns(rw.DataWarning, match="no threshold for 2"):
        applied = results.at(some)
    assert "count as misses: 2" in repr(applied)
    notes = results.summary(threshold=applied)["notes"]
    assert notes.str.contains("count as misses").tolist() == [False, False, True]


def test_a_summary_by_a_rule_has_the_averages_of_f1_too():
    results = sample().results()
    table = results.summary(rule="f1", measures=["macro_f1"]).set_index("classifier")
    assert_close(table.loc["weak", "macro_f1"], [results.choose_each("f1", "weak").macro_f1] * 3)
    assert "macro_f1" not in results.summary(1, rule="f1")


def test_what_takes_one_point_says_how_to_get_it():
    results = sample().results()
    points = results.choose_each("f1", "good")
    with pytest.raises(ValueError, match=r"pass rw\.OperatingPoints"):
        results.at(dict(points))
    for call in (results.rows, results.cases, results.rate_intervals):
        with pytest.raises(TypeError, match=r"as in points\[target\]"):
            call(points, "fp")


def test_stored_points_come_back_and_recognise_their_rows():
    results = sample("weighted").results()
    points = results.choose_each("max_fpr", "good", limit=0.2)
    restored = rw.OperatingPoints.from_dict(
        json.loads(json.dumps(points.to_dict(), allow_nan=False))
    )
    assert restored == points == pickle.loads(pickle.dumps(points))
    assert results.summary(threshold=restored)["chose_threshold"].all()


def test_the_first_stored_format_keeps_opening():
    points = rw.OperatingPoints.from_dict(json.loads(STORED.read_text()))
    assert {label: point.threshold for label, point in points.items()} == {
        "fox": 8,
        "cat": 4,
        "dog": 5,
    }
    assert points == pets().choose_each("youden")
    assert points.predict([[8, 3, 5]]).tolist() == [[True, False, True]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "rocwidgets.OperatingPoint"}, "A single point goes to"),
        ({"version": 2}, "upgrade"),
        ({"columns": "fox"}, "'columns' must be a list"),
        ({"columns": ["fox", "cat"]}, "lacks 'dog'"),
        ({"columns": ["fox"]}, "lacks 'cat'"),
        ({"points": None}, "'points' must be a list"),
        ({"points": []}, "must hold an OperatingPoint"),
        ({"points": [3]}, "takes the dict"),
    ],
)
def test_damaged_points_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        rw.OperatingPoints.from_dict(json.loads(STORED.read_text()) | change)


def test_a_name_stays_text():
    points = rw.Results(["<b>", "a", "c"], np.eye(3) + 1, classes=["<b>", "a", "c"]).choose_each(
        "f1"
    )
    assert "<b>" not in points._repr_html_()
