"""What `Results` takes, and what it refuses."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocwidgets as rw
from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.sources.problems import MAX_CLASSIFIERS, MAX_FOLDS, MAX_LEAVE_ONE_OUT

NAN = float("nan")
Y, S = [1, 0, 1, 0], [0.9, 0.7, 0.5, 0.1]


@pytest.mark.parametrize(
    ("y", "scores", "options", "message"),
    [
        ([1, 0, 1, 0, 1], [0.8, NAN, 0.3, 0.5, 0.6], {}, r"scores.*NaN.*1 row.*position 1"),
        ([1, None, 0, 1], S, {"pos_label": 1}, "y_true is missing.*position 1"),
        (["fraud", "ok", "ok", "fraud"], S, {}, "'fraud', 'ok'.*pos_label"),
        (Y, S, {"pos_label": "1"}, "'1' is not among the labels: 0, 1.*pos_label"),
        (Y, S, {"sample_weight": [2, 1, -1, 1]}, "negative.*position 2.*weights"),
        (Y, S, {"sample_weight": [2, np.inf, 1, 1]}, "infinite"),
        (Y, S, {"sample_weight": [1e308] * 4}, "too large to add"),
        (Y, S, {"counts": [1, 1.5, 1, 1]}, "not a whole number"),
        (Y, S, {"sample_weight": [0, 0, 0, 0]}, "No row is left"),
        (Y, 2**60 + np.arange(4), {}, "scores.*too large to hold exactly"),
        (Y, pl.Series([2**60 + 1, 2**60, None, 1]), {"dropna": True}, "too large"),
        (Y, ["1", "high", "2", "3"], {}, "'high' at position 1"),
        (Y, S[:3], {}, "3 rows, but y_true has 4"),
        ([1, 1, 1, 1], S, {}, "no rows of 0"),
        ([], [], {}, "no rows"),
        (["Yes", "no", "yes ", "no"], S, {"pos_label": "Yes"}, "'Yes', 'yes '.*case or spaces"),
        (pd.Series(Y, [11, 10, 13, 12]), pd.Series(S, range(10, 14)), {}, "y_true.*scores.*index"),
        (Y, pd.Series([0.9, NAN, 0.5, 0.1], list("abcd")), {}, "position 1, index 'b'"),
        (Y, np.c_[S, S], {}, "not probabilities"),
    ],
)
def test_refusals_name_the_cause(y, scores, options, message):
    with pytest.raises(ValueError, match=message):
        rw.Results(y, scores, **options)


@pytest.mark.parametrize(
    ("y", "scores", "auc"),
    [
        ([1, 0, 1, 0, 1], [0.8, NAN, 0.3, 0.5, 0.6], 2 / 3),
        ([1, 0, 1, 0, 1], ["0.8", "", "0.3", "0.5", "0.6"], 2 / 3),
        ([1, None, 0, 1, 0], [0.8, 0.9, 0.3, 0.6, 0.2], 1),
    ],
)
def test_dropping_is_counted(y, scores, auc):
    with pytest.warns(rw.DataWarning, match="Dropped 1 row"):
        results = rw.Results(y, scores, dropna=True)
    assert (results.dropped, results.curve().auc) == (1, pytest.approx(auc))


def test_text_scores_rank_as_numbers():
    assert rw.Results(Y, ["10", "9", "25", "3"]).curve().auc == 1


def test_text_labels_with_a_target():
    y, scores = ["fraud", "ok", "ok", "fraud", "ok"], [0.9, 0.2, 0.6, 0.5, 0.1]
    assert rw.Results(y, scores, pos_label="fraud").curve().auc == pytest.approx(5 / 6)


def test_labels_alike_but_for_case_are_classes_on_request():
    results = rw.Results(["A", "a", "A", "a"], S, pos_label="A", classes=["A", "a"])
    assert results.curve().auc == 0.75


def test_columns_named_as_text_are_classes_of_float_labels():
    results = rw.Results(np.array(Y, float), {"0": 1 - np.array(S), "1": S})
    assert (results.classifiers, results.curve().auc) == (("score",), 0.75)


CONTAINERS = {
    "pandas": pd.Series,
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "polars": pl.Series,
    "polars categorical": lambda values: pl.Series(values, dtype=pl.Categorical),
    "polars enum": lambda v: pl.Series(v, dtype=pl.Enum(["unused", *sorted(set(v) - {None})])),
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([values[:5], values[5:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("distinct", "last"), [(2, "c0"), (2, "rare"), (300, "é")])
def test_text_columns_are_coded_alike(container, distinct, last):
    values = [f"c{k}" for k in np.random.default_rng(0).integers(distinct, size=1500)]
    values += [None, last]
    found = as_categories(CONTAINERS[container](values), "y")
    assert found.values == tuple(sorted(set(values) - {None}))
    assert [found.values[code] if code >= 0 else None for code in found.codes] == values


@pytest.mark.parametrize("container", [pl.Series, pa.array, pd.array])
@pytest.mark.parametrize("values", [[1, None, 0], [True, None, False]])
def test_gaps_leave_the_type_of_labels_alone(container, values):
    column = container(values)
    found = as_categories(pd.Series(column) if container is pd.array else column, "y")
    assert repr(found.values) == repr((values[2], values[0]))
    assert found.codes.tolist() == [1, -1, 0]


def test_limits_name_the_likely_mistake():
    rows = MAX_LEAVE_ONE_OUT + 1
    y, scores = np.arange(rows) % 2, np.random.default_rng(0).random(rows)
    with pytest.raises(ValueError, match="score or an ID given as the label"):
        rw.Results(scores, y)
    with pytest.raises(ValueError, match="row ID given as the fold"):
        rw.Results(y, scores, folds=np.arange(rows))
    with pytest.raises(ValueError, match="features"):
        rw.Results(Y, {f"m{k}": S for k in range(MAX_CLASSIFIERS + 1)})


def test_leave_one_out_opens_merged():
    y = np.arange(2 * MAX_FOLDS) % 2
    with pytest.warns(rw.DataWarning, match="leave-one-out"):
        assert rw.Results(y, y + 0.5, folds=np.arange(len(y))).curve().auc == 1
