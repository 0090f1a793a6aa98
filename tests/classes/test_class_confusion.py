"""True against likeliest class."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix

import rocwidgets as rw
from tests.classes.samples import sample
from tests.oracles import assert_close


@pytest.mark.parametrize("kind", ["plain", "weighted", "counted"])
@pytest.mark.parametrize("classes", [2, 3, 25])
def test_the_matrix_and_the_accuracy_are_those_of_scikit_learn(kind, classes):
    data = sample(kind, classes=classes)
    results = data.results()
    truth_and_argmax = data.labels, data.scores["good"].argmax(axis=1)
    weights = {"sample_weight": data.weights}
    matrix = results.confusion("good")
    assert_close(matrix, confusion_matrix(*truth_and_argmax, **weights))
    assert (matrix.dtypes == (float if kind == "weighted" else np.int64)).all()
    shares = confusion_matrix(*truth_and_argmax, normalize="true", **weights)
    assert_close(results.confusion("good", normalize=True), shares)
    assert_close(results.accuracy("good"), accuracy_score(*truth_and_argmax, **weights))

    pairs = results.confused_pairs("good")
    assert pairs["count"].is_monotonic_decreasing
    assert_close(pairs["count"], matrix.to_numpy()[pairs["true"], pairs["predicted"]])
    assert_close(pairs["share"], shares[pairs["true"], pairs["predicted"]])
    assert_close(pairs["count"].sum() / data.weights.sum(), 1 - results.accuracy("good"))


def test_a_tie_goes_to_the_first_column_and_columns_are_known_by_name():
    scores = {"fox": [1, 0, 1], "cat": [1, 2, 0], "dog": [1, 2, 3]}
    matrix = rw.Results(["cat", "dog", "fox"], scores).confusion()
    assert matrix.idxmax(axis=1).to_dict() == {"cat": "fox", "dog": "cat", "fox": "dog"}
    lowest = rw.Results(["cat", "dog", "fox"], scores, direction="lower").confusion()
    assert lowest.idxmax(axis=1).to_dict() == {"cat": "fox", "dog": "fox", "fox": "cat"}


def test_a_class_without_rows_can_be_predicted():
    with pytest.warns(rw.DataWarning, match="no rows of class 'c'"):
        results = rw.Results(["a", "b"], [[1, 2, 3], [1, 5, 3]], classes=["a", "b", "c"])
    assert results.confusion().to_numpy().tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert results.confusion(normalize=True).loc["c"].isna().all()


def test_the_cohorts_add_up_to_the_whole():
    data = sample()
    results = data.results()
    parts = [cohort.confusion("good") for cohort in results.by(data.labels == 0).values()]
    assert sum(parts).equals(results.confusion("good"))


def test_a_perfect_classifier_confuses_no_pair():
    pairs = rw.Results([0, 1, 2], 0.1 + 0.7 * np.eye(3)).confused_pairs()
    assert pairs.empty
    assert pairs.columns.tolist() == ["true", "predicted", "count", "share"]


def test_what_has_no_likeliest_class_is_refused():
    with pytest.raises(ValueError, match=r"multilabel data .* choose_each"):
        sample("multilabel").results().confusion("good")
    with pytest.raises(ValueError, match="depends on a threshold"):
        rw.Results([0, 1], [0.2, 0.7]).accuracy()
    with pytest.raises(ValueError, match="normalize must be True"):
        sample().results().confusion("good", normalize="pred")
