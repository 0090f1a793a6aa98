"""`to_dict` and `from_dict`: a stored format, which every later version must read."""

import json
import math
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.core.rules.registry import RULES_OF_RATES, rule_of
from rocwidgets.inference.decisions.decision import FLATTERED
from tests.oracles import ROUNDED_WEIGHTS, samples

SAMPLE = Path(__file__).with_name("stored_point_v1.json")
LABELS = ["ill" if row % 3 == 0 or row > 50 else "well" for row in range(60)]
RISKS = np.arange(60) / 64


def sample_results():
    return rw.Results(LABELS, {"forest": RISKS}, pos_label="ill")


def sample_point():
    return sample_results().choose("max_fpr", limit=0.4, confidence=0.9, fn_cost=5, prior=0.1)


def restored(point):
    return rw.OperatingPoint.from_dict(json.loads(json.dumps(point.to_dict(), allow_nan=False)))


def test_the_sample_file_is_read_and_written_unchanged():
    stored = json.loads(SAMPLE.read_text())
    assert rw.OperatingPoint.from_dict(stored) == sample_point()
    assert sample_point().to_dict() == stored


@given(samples(weights=ROUNDED_WEIGHTS))
def test_a_point_comes_back_to_the_last_bit(sample):
    results = sample.results()
    nothing = results.at(results.curve().flag_nothing)
    for point in (results.choose("youden", prior=np.float32(0.3)), nothing):
        again = restored(point)
        assert again.to_dict() == point.to_dict()
        assert repr(again) == repr(point)
        assert results.at(again).to_dict() == point.to_dict()


@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_the_rule_is_remembered(rule):
    tuning = restored(sample_results().choose(rule, fn_cost=3)).origin.tuning
    analysis = rw.Analysis(sample_results(), rule=rule, fn_cost=3)
    assert rule_of(tuning) == scene_of(analysis).chosen_rule


@pytest.mark.parametrize(
    ("threshold", "stored", "flagged"),
    [(math.inf, "inf", 1), (-math.inf, "-inf", 3), (math.nan, "flag nothing", 0)],
)
def test_thresholds_that_json_lacks(threshold, stored, flagged):
    scores = [-math.inf, 0, math.inf]
    point = rw.Results([0, 0, 1], scores).at(threshold)
    assert point.to_dict()["threshold"] == stored
    assert restored(point).predict(scores).sum() == flagged
    finite = rw.Results([0, 1], [1, 2])
    on_screen = rw.Analysis(finite, threshold=restored(point)).operating_point
    assert on_screen.tp == finite.at(restored(point)).tp == (threshold < 0)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([False, True]),
        np.array([-1, 1], dtype=np.int8),
        np.array([1.0, 2.0], dtype=np.float32),
        np.array(["1", "été"]),
        np.array([b"a", b"b"]),
        np.array(["2020-01-01", "2021-01-01"], dtype="datetime64[ns]"),
        pd.Series([date(2020, 1, 1), date(2021, 1, 1)]),
        pd.Series([datetime(2020, 1, 1, tzinfo=UTC), datetime(2021, 1, 1, tzinfo=UTC)]),
        pd.Series([Decimal(1), Decimal(2)]),
        pd.Series([("a", 1), ("b", 2)]),
        pd.Series(pd.cut([1, 9], 2)),
    ],
    ids=lambda labels: type(labels[0]).__name__,
)
def test_labels_of_any_usual_type(labels):
    results = rw.Results(labels, [0.2, 0.7], pos_label=labels[1])
    point = results.choose("youden")
    again = restored(point)
    assert again == point
    assert results.at(again) == point
    assert results.summary(threshold=again)["tp"].tolist() == [1]
    assert rw.Analysis(results, threshold=again).operating_point == point


def test_joined_labels():
    results = rw.Results(["a", "b", "c"], [3, 2, 1], pos_label=["a", "b"])
    assert results.at(restored(results.choose("youden"))).tp == 2


def test_after_a_drift_it_is_applied_and_never_tuned_again():
    point = restored(sample_point())
    drifted = rw.Results(LABELS, {"forest": RISKS + 0.25}, pos_label="ill")
    flagged = point.predict(RISKS + 0.25)
    false_positives = (flagged & (np.array(LABELS) == "well")).sum()
    assert false_positives > point.fp
    for applied in (drifted.at(point), rw.Analysis(drifted, threshold=point).operating_point):
        assert (applied.threshold, applied.fp) == (point.threshold, false_positives)
        assert applied.to_dict()["chosen_by"] == point.to_dict()["chosen_by"]
    row = drifted.summary(threshold=point).iloc[0]
    assert (row["threshold"], row["fp"]) == (point.threshold, false_positives)
    assert FLATTERED not in row["notes"]


def test_it_knows_the_rows_that_chose_it_when_they_are_read_again():
    point = rw.OperatingPoint.from_dict(json.loads(SAMPLE.read_text()))
    reordered = rw.Results(LABELS[::-1], {"forest": RISKS[::-1] * (1 + 1e-15)}, pos_label="ill")
    assert FLATTERED in reordered.summary(threshold=point)["notes"][0]
    in_one_process = sample_results().rate_intervals(sample_point()).tpr
    assert sample_results().rate_intervals(point).tpr == in_one_process
    assert (
        in_one_process.low
        < sample_results().rate_intervals(sample_results().at(point.threshold)).tpr.low
    )
    halves = sample_results().by(np.arange(60) % 2).summary(threshold=point)
    assert all(FLATTERED in notes for notes in halves["notes"])


def test_other_counts_of_the_same_grades_are_other_rows():
    first, second = (
        rw.Results([0, 0, 1, 1], [1, 2, 1, 2], counts=counts)
        for counts in ([9, 1, 2, 8], [8, 2, 2, 8])
    )
    point = restored(first.choose("youden"))
    assert FLATTERED in first.summary(threshold=point)["notes"][0]
    assert FLATTERED not in second.summary(threshold=point)["notes"][0]


@pytest.mark.parametrize("model", [GaussianNB(), LinearSVC()], ids=type)
@pytest.mark.parametrize("target", ["no", "yes"])
def test_a_restored_point_wraps_its_estimator_and_no_other(model, target):
    X, y = make_classification(80, random_state=0)
    y = np.array(["no", "yes"])[y]
    point = restored(rw.Results.from_estimators(model.fit(X, y), X, y).choose("f1", target=target))
    assert (point.wrap(model, X=X, y=y).predict(X) == target).sum() == point.tp + point.fp
    other = LinearSVC() if isinstance(model, GaussianNB) else GaussianNB()
    with pytest.raises(ValueError, match="means nothing on"):
        point.wrap(other)


def paths(stored):
    for key, value in stored.items():
        yield (key,)
        if isinstance(value, dict):
            yield from ((key, inner) for inner in value)


def test_each_missing_or_spoilt_entry_is_refused_by_name():
    for *outer, key in paths(sample_point().to_dict()):
        stored = sample_point().to_dict()
        section = stored[outer[0]] if outer else stored
        name = ".".join([*outer, key])
        section[key] = {1, 2}
        with pytest.raises(ValueError, match=name):
            rw.OperatingPoint.from_dict(stored)
        del section[key]
        with pytest.raises(ValueError, match=name):
            rw.OperatingPoint.from_dict(stored)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2.*Upgrade"),
        ({"threshold": None}, "'threshold' must be a number"),
        ({"threshold": math.nan}, "'threshold' must be a number"),
        ({"threshold": True}, "'threshold' must be a number"),
        ({"threshold": 10**400}, "'threshold' must be a number"),
        ({"direction": "low"}, "'higher' or 'lower'"),
        ({"target": {"date": "soon"}}, "'target' must be a label"),
    ],
)
def test_bad_values_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        rw.OperatingPoint.from_dict(sample_point().to_dict() | change)


def test_what_is_not_a_stored_point_is_refused_with_advice():
    with pytest.raises(ValueError, match=r"json\.loads"):
        rw.OperatingPoint.from_dict(SAMPLE.read_text())
    with pytest.raises(ValueError, match=r"Settings go to rw\.explore"):
        rw.OperatingPoint.from_dict(rw.Analysis(sample_results()).settings)


def test_added_keys_and_later_rules_do_not_stop_it():
    stored = sample_point().to_dict() | {"approved_by": "the board"}
    stored["chosen_by"]["rule"] = "a later rule"
    point = rw.OperatingPoint.from_dict(stored)
    assert sample_results().summary(threshold=point)["tp"][0] == point.tp


def test_options_that_do_not_suit_the_stored_rule_are_blamed_on_the_stored_point():
    stored = sample_point().to_dict()
    stored["chosen_by"] |= {"rule": "max_fpr", "limit": 7}
    point = rw.OperatingPoint.from_dict(stored)
    with pytest.raises(ValueError, match=r"stored point, 'chosen_by'.*'max_fpr': limit must be"):
        rule_of(point.origin.tuning)


def graded(levels):
    """Return labels, and ordered grades of which the last two are the positives'."""
    return [0, 0, 0, 0, 1, 1, 1, 1], pd.Categorical(np.repeat(levels, 2), levels, ordered=True)


@pytest.mark.parametrize("levels", [["1", "2", "3", "4"], list("DCBA"), [4, 3, 2, 1]])
def test_a_point_on_grades_decides_the_grades_as_it_counted_them(levels):
    labels, grades = graded(levels)
    results = rw.Results(labels, grades)
    point = results.choose("youden")
    names = [str(grade) for grade in grades]
    for each in (point, restored(point)):
        for scores in (grades, pd.Series(grades), names, grades.codes):
            assert each.predict(scores).tolist() == [label == 1 for label in labels]
        with pytest.raises(ValueError, match="has 'X', and the grades are"):
            each.predict([names[0], "X"])
    fitted = results.recalibration(method="isotonic")
    assert fitted.probabilities(grades).tolist() == labels


def test_a_restored_point_is_refused_on_grades_in_another_order():
    point = restored(rw.Results(*graded(list("ABCD"))).choose("youden"))
    assert rw.Results(*graded(list("ABCD"))).at(point).tp == 4
    with pytest.raises(ValueError, match="one threshold would mean"):
        rw.Results(*graded(list("BCDE"))).at(point)
