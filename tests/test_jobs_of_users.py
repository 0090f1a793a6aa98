"""Slips that people make in real work, and the tables that they need at the end."""

import io
import re
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

import rocwidgets as rw
from tests.widgets.downloads import downloaded
from tests.widgets.screen import text_of

Y, A, B = [1, 1, 1, 0, 0, 0, 0, 0], [9, 8, 1, 7, 6, 5, 4, 3], [8, 7, 6, 9, 4, 3, 2, 1]


def test_a_threshold_is_not_wrapped_around_another_kind_of_model():
    X = np.array([A]).T
    point = rw.Results.cross_validate(GaussianNB(), X, Y, cv=3).curve().best()
    with pytest.raises(ValueError, match=r"GaussianNB.*LogisticRegression"):
        point.wrap(LogisticRegression().fit(X, Y))
    assert point.wrap(GridSearchCV(GaussianNB(), {})).threshold == point.threshold


def test_settings_that_would_do_nothing_are_refused():
    results = rw.Results(Y, A)
    with pytest.raises(TypeError, match="max_fpr"):
        rw.Analysis(results, limit=0.005)
    with pytest.raises(AttributeError, match="rule='max_fpr'"):
        rw.Analysis(results).max_fpr = 0.005
    with pytest.raises(AttributeError, match="'fn_cost'"):
        rw.Analysis(results).fn_costs = 2


def test_the_table_ranks_by_the_rule():
    with closing(rw.explore(Y, {"a": A, "b": B}, rule="max_fpr", limit=0)) as explorer:
        assert explorer.winners == ("a",)
        explorer.limit = 0.2
        assert explorer.winners == ("b",)
        assert "Threshold Sensitivity (TPR)" in text_of(explorer.parts["toggles"])
        rows = r"b .* 6 100% highest .* here a .* 8 66\.7%"
        assert re.search(rows, text_of(explorer.parts["toggles"]))
        explorer.update(rule="min_precision", limit=0.9)
        assert "out of reach" in text_of(explorer.parts["toggles"])


def test_the_summary_at_a_rule():
    table = rw.Results(Y, {"a": A, "b": B}).summary(rule="min_precision", limit=0.9)
    a, b = table.to_dict("records")
    assert [a[name] for name in ("threshold", "specificity", "ppv")] == [8, 1, 1]
    assert (a["sensitivity"], a["npv"]) == pytest.approx((2 / 3, 5 / 6))
    wilson = pytest.approx((0.43650, 0.96995), abs=1e-5)
    given = rw.Results(Y, {"a": A}).summary(threshold=8).iloc[0]
    assert (given.npv_low, given.npv_high) == wilson
    assert a["npv_low"] < given.npv_low  # These rows chose the threshold.
    assert np.isnan(b["threshold"])
    assert "No threshold reaches" in b["notes"]


def test_the_saved_table_keeps_a_name_from_being_a_formula():
    with closing(rw.explore(Y, {"=1+1": A, "b": B}, panel="save")) as explorer:
        content = downloaded(explorer, "Make CSV")
    assert pd.read_csv(io.BytesIO(content))["classifier"].tolist() == ["'=1+1", "b"]


def test_a_reversed_marker_is_pointed_out():
    results = rw.Results(Y * 10, [-score for score in B] * 10)
    assert "direction='lower'" in results.summary()["notes"][0]


def test_text_among_numbers_and_blanks_is_named():
    rows = "y,crp,wbc\n1,5.5,1.5\n0,low,2.5\n0,,3.5\n1,7.5,4.5\n0,2.5,1.5\n"
    with pytest.raises(ValueError, match=r"'low' at row 3"):
        rw.read(rows.encode(), label="y", scores=["crp", "wbc"], dropna=True)


def test_dropped_rows_are_counted_by_column():
    frame = pd.DataFrame({"y": Y, "a": [None, *A[1:]], "b": [*B[:-2], None, None]})
    with pytest.warns(rw.DataWarning, match="3 rows.*1 in column 'a', 2 in column 'b'"):
        rw.Results.from_frame(frame, label="y", scores=["a", "b"], dropna=True)


def test_visits_of_one_patient_are_one_unit_by_id_and_in_the_uploader():
    frame = pd.DataFrame(
        {"label": Y * 2, "score": np.add(A * 2, 0.5), "patient": list("abcdefgh") * 2}
    )
    expected = rw.Results.from_frame(frame, clusters="patient").auc_interval()
    assert rw.Results.from_frame(frame, id="patient").auc_interval() == expected
    with closing(rw.explore()) as uploader:
        uploader.open_file("visits.csv", frame.to_csv(index=False).encode())
        uploader.clusters.value = "patient"
        assert uploader.explorer.results.auc_interval() == expected


def test_rows_that_cannot_be_paired_are_neither_named_nor_dropped():
    long = pd.DataFrame({"model": ["a"] * 8 + ["b"] * 8, "label": Y * 2, "score": A + B})
    results = rw.Results.from_frame(long, scores="score", model="model")
    with pytest.raises(ValueError, match="Only the rows of 'a'"):
        results.rows(results.curve("b").best(), "fp")
    long.loc[0, "score"] = None
    with pytest.raises(ValueError, match="dropna cannot"):
        rw.Results.from_frame(long, scores="score", model="model", dropna=True)
