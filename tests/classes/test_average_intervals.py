"""Intervals and paired tests of averaged AUCs, against a jackknife by brute force."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.inference.classes import uncertainty
from rocwidgets.results import source_of
from rocwidgets.sources.row_source import RowSource
from tests.classes.samples import AVERAGES, Sample, sample
from tests.designs import repeated
from tests.oracles import assert_close


def jackknife_sd(data, statistic):
    units = data.options.get("clusters", np.arange(len(data.truth)))
    values = np.array([statistic(data.weights * (units != unit)) for unit in np.unique(units)])
    return np.sqrt(values.var() * (len(values) - 1))


def numbers(interval):
    return [interval.estimate, interval.low, interval.high]


@pytest.mark.parametrize("kind", ["plain", "weighted", "clustered", "multilabel", "unknown"])
@pytest.mark.parametrize("average", AVERAGES)
def test_the_variance_is_that_of_leaving_each_unit_out(kind, average):
    data = sample(kind)
    results = data.results()
    influences = uncertainty._influences(source_of(results), "good", average, None)
    expected = jackknife_sd(data, lambda weights: data.auc("good", average, weights))
    assert np.linalg.norm(influences) == pytest.approx(expected, rel=0.025)

    def difference(weights=None):
        return data.auc("good", average, weights) - data.auc("weak", average, weights)

    pair = results.compare("good", "weak", average=average)
    assert_close(pair.difference, difference())
    assert pair.difference / pair.z == pytest.approx(jackknife_sd(data, difference), rel=0.025)
    assert pair.measure == f"{average} AUC"


def test_the_weighted_average_allows_for_the_chance_in_the_classes_sizes():
    # Each class's AUC is certain, at 1, 0.5 and 0.5. Only their weights are not.
    labels = np.arange(300) % 3
    scores = np.column_stack([labels == 0, np.full(300, 0.5), np.full(300, 0.5)])
    results = rw.Results(labels, scores, classes=[0, 1, 2])
    sd = 0.5 * np.sqrt(1 / 3 * 2 / 3 / 300)
    interval = results.auc_interval(average="weighted")
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * sd, rel=0.02)
    with pytest.warns(rw.DataWarning, match="zero variance"):
        assert results.auc_interval(average="macro").no_width


@pytest.mark.parametrize("average", AVERAGES)
def test_counts_are_repeated_rows_and_the_scale_of_weights_is_nothing(average):
    data = sample("counted")
    counts = data.weights
    scores = {name: values.repeat(counts, axis=0) for name, values in data.scores.items()}
    written_out = Sample(data.truth.repeat(counts, axis=0), scores).results()
    weighted = sample("weighted")
    scaled = weighted.results(sample_weight=weighted.weights * 1e-6)
    for one, other in ((data.results(), written_out), (weighted.results(), scaled)):
        intervals = [numbers(each.auc_interval("good", average=average)) for each in (one, other)]
        assert_close(*intervals, 1e-9)
        tests = [each.compare("good", "weak", average=average).p_value for each in (one, other)]
        assert_close(*tests, 1e-9)


@pytest.mark.parametrize("average", AVERAGES)
def test_copies_within_a_cluster_add_no_certainty(average):
    data = sample()
    scores = {name: values.repeat(4, axis=0) for name, values in data.scores.items()}
    copied = Sample(data.truth.repeat(4, axis=0), scores).results(clusters=np.arange(360) // 4)
    once = data.results().auc_interval("good", average=average)
    assert_close(numbers(copied.auc_interval("good", average=average)), numbers(once))


@pytest.mark.parametrize("average", AVERAGES)
def test_folds_widen_unless_the_models_are_taken_as_given(average):
    data = sample()
    plain = data.results().auc_interval("good", average=average)
    results = data.results(folds=np.arange(90) % 5)
    assert results.auc_interval("good", average=average, retraining=False) == plain
    wide = results.auc_interval("good", average=average)
    assert "allowing for retraining" in wide.method
    assert 1.3 < (wide.high - wide.low) / (plain.high - plain.low) < 1.6
    given = results.compare("good", "weak", average=average, retraining=False)
    assert results.compare("good", "weak", average=average).z < given.z / 1.5


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("times", [3, 1 + np.arange(90) % 2])
def test_a_row_that_was_scored_in_several_repeats_counts_once(average, times):
    data = sample(decimals=12)
    results = repeated(data.labels, data.scores, times)
    interval = results.auc_interval("good", average=average, retraining=False)
    assert_close(numbers(interval), numbers(data.results().auc_interval("good", average=average)))
    assert results.confusion("good").equals(data.results().confusion("good"))


def test_a_class_of_ten_rows_is_covered_and_named():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [10, 300, 300])
    true_auc = 0.96145  # That of normal scores which are 2.5 standard deviations apart.
    covered = 0
    for _ in range(200):
        scores = rng.normal(size=(len(labels), 3)) + 2.5 * np.eye(3)[labels]
        interval = rw.Results(labels, scores, classes=[0, 1, 2]).auc_interval(average="macro")
        covered += interval.low <= true_auc <= interval.high
    assert covered >= 0.93 * 200
    assert interval.notes == (
        "The AUC of class 0 rests on only 10 rows, so the interval is rough.",
    )


def test_classes_that_do_not_overlap_still_get_an_interval():
    labels = np.arange(30) % 3
    results = rw.Results(labels, 0.1 + 0.7 * np.eye(3)[labels])
    with pytest.warns(rw.DataWarning, match="do not overlap"):
        interval = results.auc_interval(average="macro")
    assert_close(numbers(interval), [1, 30 / (30 + 1.959964**2), 1], 1e-6)


def test_two_columns_for_two_classes_give_the_usual_interval_and_test():
    results = sample(classes=2, decimals=12).results()
    assert results.auc_interval("good", average="macro") == results.auc_interval("good", 1)
    assert results.compare("good", "weak", average="macro") == results.compare("good", "weak", 1)


def test_a_class_of_one_row_is_named_and_spoils_only_the_macro_average():
    data = sample()
    kept = (data.labels != 0) | (np.arange(90) == 0)
    results = data.results().by(kept)[True]
    with pytest.raises(rw.NoInterval, match=r"have fewer: 0\. The weighted and the micro"):
        results.auc_interval("good", average="macro")
    with pytest.warns(rw.DataWarning, match="cannot be compared"):
        assert results.compare("good", "weak", average="macro").reason
    for average in ("weighted", "micro"):
        interval = results.auc_interval("good", average=average)
        assert 0.5 < interval.low < interval.estimate < interval.high < 1


def test_leave_one_out_has_no_interval():
    with pytest.warns(rw.DataWarning):
        results = sample().results(folds=np.arange(90))
    with pytest.raises(rw.NoInterval, match="leave-one-out"):
        results.auc_interval("good", average="micro")


def test_all_pairs_are_adjusted_and_equal_classifiers_have_no_test():
    data = sample()
    data.scores["copy"] = data.scores["good"]
    first, same, last = data.results().compare_all(average="macro")
    assert "zero variance" in same.reason
    assert_close([first.p_adjusted, last.difference], [2 * first.p_value, -first.difference])
    assert (first.low > 0) == (first.p_value < 0.05)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"target": 1}, TypeError, "Pass only one"),
        ({"method": "bootstrap"}, ValueError, "Leave method out"),
        ({"average": "hand-till"}, ValueError, "average must be one of"),
        ({"level": 95}, ValueError, "level"),
    ],
)
def test_options_that_do_not_suit_an_average_are_refused(options, error, message):
    results = sample().results()
    with pytest.raises(error, match=message):
        results.auc_interval("good", **{"average": "macro"} | options)
    with pytest.raises(error, match=message):
        results.compare("good", "weak", **{"average": "macro"} | options)


def test_only_the_auc_is_averaged():
    with pytest.raises(ValueError, match="Only the AUC is averaged"):
        sample().results().compare("good", "weak", average="macro", measure="eer")


def test_each_class_is_sorted_once_for_its_auc_its_interval_and_the_macro_curve(monkeypatch):
    data = sample(classes=8)
    expected = {label: data.results().auc_interval("good", label) for label in range(8)}
    sorted_for = []
    merged = RowSource.merged

    def counting(source, name, target):
        sorted_for.append(target)
        return merged(source, name, target)

    monkeypatch.setattr(RowSource, "merged", counting)
    results = data.results()
    assert results.auc_interval("good", 3) == expected[3]
    assert uncertainty.class_intervals(source_of(results), "good") == expected
    assert results.average_curve("good").auc == results.auc("good")
    assert sorted(sorted_for) == list(range(8))
