"""Results say what was read, left out and counted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import rocwidgets as rw

pytestmark = pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")


def visits():
    """Forty patients with three visits each, of whom half were used for training."""
    patient = np.arange(40).repeat(3)
    return pd.DataFrame(
        {
            "patient_id": patient + 1000,
            "diagnosis": np.where(patient % 4 == 0, "sepsis", "healthy"),
            "crp": np.random.default_rng(0).normal(size=120),
            "split": np.where(patient < 20, "train", "test"),
            "ward": np.where(patient % 3 == 0, "north", "south"),
        }
    )


def open_test_rows(frame):
    return rw.Results.from_frame(
        frame, label="diagnosis", scores="crp", pos_label="sepsis", where={"split": "test"}
    )


def test_it_gives_the_rows_the_labels_the_patients_and_the_roles():
    description = open_test_rows(visits()).description
    assert (description.rows_read, description.cases, description.clusters) == (120, 60, 20)
    assert description.classes == {"sepsis": 15, "healthy": 45}
    assert [rows for rows, _ in description.left_out] == [60]
    assert description.roles["clusters"] == ("patient_id",)
    assert "15 positive (label 'sepsis') and 45 negative (label 'healthy')" in str(description)
    assert "20 clusters, one for each 'patient_id'" in str(description)


def test_the_repr_and_its_html_hold_the_description():
    results = open_test_rows(visits())
    assert str(results.description) in repr(results)
    assert results.description._repr_html_() in results._repr_html_()


def test_another_target_swaps_the_sides():
    description = open_test_rows(visits()).description.with_target("healthy")
    assert "45 positive (label 'healthy') and 15 negative (label 'sepsis')" in str(description)


def test_labels_stay_text_in_html():
    results = rw.Results(["<b>", "a"], [2, 1], pos_label="<b>")
    assert "<b>" not in results.description._repr_html_()


ROW = st.tuples(st.sampled_from([0, 1, -100]), st.sampled_from([0.2, np.nan]), st.integers(0, 3))


@given(st.lists(ROW, max_size=20))
def test_every_row_is_counted_or_left_out_for_one_reason(rows):
    labels, scores, counts = zip((0, 0.1, 1), (1, 0.9, 1), (-100, 0.5, 1), *rows, strict=True)
    results = rw.Results(labels, scores, counts=counts, ignore=[-100], dropna=True)
    counted = [
        count
        for label, score, count in zip(labels, scores, counts, strict=True)
        if label >= 0 and count and not np.isnan(score)
    ]
    description = results.description
    assert description.rows_read == len(labels)
    assert sum(rows for rows, _ in description.left_out) == len(labels) - len(counted)
    assert description.cases == sum(counted)


def test_sampling_weights_do_not_change_the_number_of_cases():
    description = rw.Results([0, 0, 1], [1, 2, 3], sample_weight=[50, 0.5, 7]).description
    assert description.classes == {0: 2, 1: 1}
    assert "sampling weights" in str(description)


def test_a_case_that_is_scored_in_several_repeats_counts_once():
    y = np.arange(20) % 2
    X = np.random.default_rng(0).normal(size=(20, 1))
    cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=3, random_state=0)
    description = rw.Results.cross_validate(GaussianNB(), X, y, cv=cv).description
    assert (description.rows_read, description.cases, description.folds) == (20, 20, 6)


def test_cohorts_give_their_sizes_and_each_tells_how_the_whole_was_read():
    frame = visits()
    cohorts = open_test_rows(frame).by(frame["ward"])
    assert cohorts.description.cohorts == {"north": 21, "south": 39}
    north = cohorts["north"].description
    assert (north.rows_read, north.cases, north.clusters) == (120, 21, 7)
    assert [rows for rows, _ in north.left_out] == [60, 39]


def test_separate_cohorts_are_described_one_by_one():
    first = rw.Results([0, 1, -1], [1, 2, 3], ignore=[-1])
    second = rw.Results([0, 1, 1], [1, 2, 3])
    description = rw.Cohorts({"first": first, "second": second}).description
    assert description.headline.startswith("5 cases, 3 positive")
    assert description.paragraphs[0].startswith("first: Read 3 rows from arrays. Left out 1 row")


def test_a_cohort_does_not_pass_off_the_counts_of_the_whole_data_as_its_own():
    truth = np.array([[1, 0], [0, 1], [-1, 1], [1, 0], [0, 1], [1, 0]])
    results = rw.Results(truth, np.arange(12).reshape(6, 2), multilabel=True, ignore=[-1])
    (note,) = results.notes
    assert results.by(list("aaabbb"))["b"].notes == (f"In the whole data: {note}",)
