"""Areas over all classes, and the table of results."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from tests.designs import design, repeated
from tests.oracles import assert_close, quietly
from tests.studies import scored, study

AVERAGES = ["macro", "weighted", "micro", "hand-till"]


def five_classes():
    rng = np.random.default_rng(0)
    y = rng.choice(5, 200, p=[0.4, 0.3, 0.1, 0.1, 0.1])
    votes = np.array([rng.multinomial(10, (np.eye(5)[label] + 1) / 6) for label in y])
    return y, votes / 10, rng.integers(1, 4, 200)


@pytest.mark.parametrize("average", AVERAGES)
def test_averages_match_scikit_learn_on_rows_written_out(average):
    y, scores, counts = five_classes()
    how = {"multi_class": "ovr", "average": average}
    how = {"multi_class": "ovo"} if average == "hand-till" else how
    expected = roc_auc_score(y.repeat(counts), scores.repeat(counts, axis=0), **how)
    assert_close(rw.Results(y, scores, counts=counts).auc(average=average), expected)
    lower = rw.Results(y, -scores, classes=range(5), sample_weight=counts / 7, direction="lower")
    assert_close(lower.auc(average=average), expected)
    again = repeated(y, {"score": scores}, counts)
    assert_close(again.auc(average=average), roc_auc_score(y, scores, **how))


def test_a_class_without_rows_has_no_part():
    tenths = [6112, 5221, 1342, 2134, 2413, 3133, 1522]
    scores = np.array([list(map(int, str(row))) for row in tenths]) / 10
    with quietly():
        results = rw.Results(list("aacdacd"), scores, classes=list("abcd"))
    areas = results.class_auc()
    assert areas.pop("b") is None
    assert_close(list(areas.values()), ["7/8", "19/20", "7/10"])
    assert_close([results.auc(), results.auc(average="weighted")], ["101/120", "237/280"])
    without = rw.Results(list("aacdacd"), scores[:, [0, 2, 3]], classes=list("acd"))
    assert [results.auc(average=a) for a in AVERAGES] == [without.auc(average=a) for a in AVERAGES]


def test_one_score_a_row_has_one_area():
    results = design("").results
    assert {results.auc("b", average) for average in AVERAGES} == {results.curve("b").auc}
    with pytest.raises(ValueError, match="average must be"):
        results.auc("b", "ovo")


def test_all_classes_leave_the_open_curve_in_the_cache():
    results = rw.Results(*five_classes()[:2])
    curve = results.curve(target=3)._ranked
    assert results.class_auc()[3] == curve.auc
    assert results.curve(target=3)._ranked is curve


def test_the_summary_covers_every_class_unless_there_is_a_target():
    y, scores, _ = five_classes()
    results = rw.Results(y, {"a": scores, "b": scores[::-1]}, folds=np.arange(200) % 3)
    assert len(results.summary()) == 10
    row, interval = results.summary(2).iloc[1], results.auc_interval("b", 2)
    assert (row.classifier, row.target, row.positives) == ("b", 2, (y == 2).sum())
    assert (row.auc, row.auc_low, row.auc_high) == (interval.estimate, interval.low, interval.high)
    assert_close(row.fold_auc_mean, np.mean(list(results.fold_auc("b", 2).values())))
    assert "retraining" in row.auc_method


def test_the_summary_says_why_an_interval_is_missing():
    [row] = rw.Results([0, 0, 1], [1, 3, 2]).summary().itertuples()
    assert np.isnan(row.auc_low)
    assert "at least 2" in row.notes


def results_and_cohorts():
    results = study(folds=0)
    return results, results.by(np.arange(120) % 2)


@pytest.mark.parametrize("results", results_and_cohorts(), ids=type)
def test_costs_that_are_stated_choose_a_threshold_even_if_they_are_one(results):
    assert "threshold" not in results.summary()
    assert "threshold" not in results.summary(prior=0.1)
    expected = results.summary(fp_cost=2, fn_cost=2).threshold.tolist()
    assert results.summary(fp_cost=1, fn_cost=1).threshold.tolist() == expected


@pytest.mark.parametrize("results", results_and_cohorts(), ids=type)
def test_what_papers_quote_is_in_the_columns_that_pandas_shows(results):
    columns = list(results.summary(rule="youden"))
    quoted = {"auc", "auc_low", "auc_high", "threshold", "sensitivity", "specificity", "ppv"}
    assert quoted <= set(columns[:10])
    assert {"held_out_sensitivity", "chose_threshold", "notes"} <= set(columns[-10:])


@pytest.mark.parametrize("results", results_and_cohorts(), ids=type)
def test_measures_are_those_of_the_whole_summary(results):
    whole = results.summary(rule="f1")
    table = results.summary(rule="f1", measures=["ppv", "auc", "tpr"])
    start = list(table).index("threshold") + 1
    expected = [
        f"{name}{end}" for name in ("ppv", "auc", "sensitivity") for end in ("", "_low", "_high")
    ]
    assert list(table)[start : start + 9] == expected
    assert not {"eer", "specificity", "held_out_ppv", "tp"} & set(table)
    assert table.drop(columns="notes").equals(whole[list(table)].drop(columns="notes"))


def test_measures_that_are_not_asked_for_are_not_computed():
    results = study(folds=0)
    with (
        patch("rocwidgets.inference.decisions.holdout.held_out", side_effect=AssertionError),
        patch("rocwidgets.inference.measures.auc_interval_or_reason", side_effect=AssertionError),
    ):
        table = results.summary(rule="youden", measures="sensitivity")
    assert table.sensitivity[0] == results.choose("youden", "good").tpr


@pytest.mark.parametrize("results", results_and_cohorts(), ids=type)
def test_measures_that_cannot_be_given_say_why(results):
    with pytest.raises(ValueError, match="no measure 'recal': choose from 'auc'"):
        results.summary(measures=["recal"])
    with pytest.raises(ValueError, match="'sensitivity' needs a threshold"):
        results.summary(measures=["sensitivity"])
    with pytest.raises(TypeError, match="leave out rule"):
        results.summary(threshold=1, rule="f1")
    table = results.summary(measures=["brier"])
    assert table.brier.isna().all()
    assert "not probabilities" in table.notes[0]


def test_the_summary_says_what_was_counted_but_no_unused_value():
    labels, scores = scored()
    frame = pd.DataFrame(scores).assign(label=labels, patient=np.arange(120) // 3)
    frame["ward"] = np.where(frame.patient < 30, "secret", "other")
    roles = {"label": "label", "scores": ["good"], "clusters": "patient"}
    results = rw.Results.from_frame(frame, where={"patient": list(range(36))}, **roles)
    counted = results.summary().description[0]
    assert all(words in counted for words in ("Read 120 rows", "108 cases", "36 clusters"))
    assert "'ward'" in counted
    assert "secret" not in counted
    separate = rw.Cohorts({"few": results, "all": rw.Results.from_frame(frame, **roles)})
    assert ["Counted 120" in each for each in separate.summary().description] == [False, True]


def test_the_summary_repeats_the_notes_on_the_data():
    with quietly():
        results = rw.Results([0, 0, 1, 1, 0, 1], [0, 1, 1, 1, 0, 0])
    assert results.notes
    assert all(note in results.summary().notes[0] for note in results.notes)


def test_training_and_test_rows_choose_together_only_when_told():
    labels, scores = scored()
    frame = pd.DataFrame(scores).assign(label=labels, split=np.repeat(["train", "test"], 60))
    cohorts = rw.Cohorts.from_frame(frame, by="split", label="label", scores="good")
    assert len(cohorts.summary()) == len(cohorts.summary(threshold=1)) == 2
    for call in (cohorts.summary, cohorts.choose):
        with pytest.raises(ValueError, match="tune_on"):
            call(rule="youden")
    assert cohorts.summary(rule="youden", tune_on=None).chose_threshold.all()
    assert scene_of(rw.Analysis(cohorts)).decision().chosen_on == ("train",)


def test_the_csv_has_what_the_panels_show():
    results = study(folds=0)
    analysis = rw.Analysis(results, fn_cost=3, partial_fpr=(0, 0.2), show_bootstrap=True)
    good, weak = analysis.summary().itertuples()
    assert good.expected_cost == analysis.operating_point.expected_cost
    assert good.partial_auc == results.curve("good").partial_auc(fpr=(0, 0.2))
    assert good.partial_auc_range == "FPR 0 to 0.2"
    resampled = results.bootstrap_many(classifier="good", fpr=(0, 0.2), fn_cost=3, rng=0)
    for name, interval in resampled.items():
        limits = [getattr(good, f"{name}_bootstrap_{end}") for end in ("low", "high")]
        assert limits == [interval.low, interval.high]
    test = results.compare("weak", "good")
    assert (weak.compared_with, weak.auc_difference) == ("good", test.difference)
    assert_close([weak.auc_difference_low, weak.auc_p_adjusted], [test.low, test.p_value])


def test_the_csv_compares_each_cohort_with_the_one_on_show():
    cohorts = study(folds=0).by(np.arange(120) % 2)
    table = rw.Analysis(cohorts, cohort=1).summary()
    [pair] = cohorts.test("good").pairs
    assert (table.auc_difference[0], table.auc_p_adjusted[0]) == (pair.difference, pair.p_adjusted)
    assert "Held out, in all cohorts together" in table.notes[0]
