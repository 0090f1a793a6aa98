import re

import numpy as np
import pandas as pd
import pytest

import rocwidgets as rw
from tests.inputs.lazy.engines import ENGINES, lazy, scored

GOOD = {"label": [0, 1, 0, 1], "a": [0.1, 0.4, 0.5, 0.8], "b": [0.3, 0.2, 0.1, 0.9]}
FAULTS = {
    "missing score": ({"a": [np.nan, 1, np.nan, 2], "b": [1, np.nan, np.nan, 2]}, {}),
    "missing label": ({"label": [0, 1, np.nan, 1]}, {}),
    "blank label": ({"label": ["a", "b", "", "b"]}, {"pos_label": "a"}),
    "missing fold": ({"fold": ["x", None, "y", "y"]}, {}),
    "missing cluster": ({"c": [1, np.nan, 2, 2]}, {"clusters": "c"}),
    "missing weight": ({"w": [1, np.nan, 2, 2]}, {"weight": "w"}),
    "negative weight": ({"w": [1, -1, 2, -0.5]}, {"weight": "w"}),
    "infinite weight": ({"w": [1, np.inf, 2, 2]}, {"weight": "w"}),
    "fractional count": ({"n": [1, 1.5, 2, 2]}, {"counts": "n"}),
    "no weight": ({"w": [0, 0, 0, 0]}, {"weight": "w"}),
    "one class": ({"w": [1, 0, 1, 0]}, {"weight": "w"}),
    "no positive class": ({"label": ["x", "y", "x", "y"]}, {}),
    "lookalikes": ({"label": ["x", "X", "x", "y"]}, {"pos_label": "y"}),
    "unknown positive class": ({}, {"pos_label": 2}),
    "direction": ({}, {"direction": "up"}),
    "no probabilities": ({}, {"scores": {"m": ["a", "b"]}}),
    "no such column": ({}, {"scores": "c"}),
    "huge integers": ({"a": [1, 2, 3, 2**53 + 1]}, {}),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("fault", FAULTS)
def test_bad_input_gets_the_message_that_it_gets_in_memory(fault, engine):
    columns, options = FAULTS[fault]
    table, messages = pd.DataFrame(GOOD | columns), []
    for frame in (table, lazy(table, engine)):
        with pytest.raises(ValueError, match=r"\w") as refusal:
            rw.Results.from_frame(frame, **{"label": "label", "scores": ["a", "b"], **options})
        messages.append(re.sub(r" \((first )?at position \d+\)|\d{16}", "", str(refusal.value)))
    assert messages[0] == messages[1]


def test_nan_is_missing_as_null_is():
    query = "from (values (0, 0.1::double), (1, 'nan'), (1, null), (1, 0.7)) t(label, svm)"
    relation = pytest.importorskip("duckdb").sql(query)
    for frame in (relation, relation.pl().lazy()):
        with pytest.raises(ValueError, match=r"'svm' is missing \(NaN\) in 2 rows"):
            rw.Results.from_frame(frame)
        with pytest.warns(rw.DataWarning, match="Dropped 2 rows"):
            assert rw.Results.from_frame(frame, dropna=True).curve().auc == 1


@pytest.mark.parametrize(
    ("table", "options", "remedy"),
    [
        (scored(80, model=["svm", "knn"] * 40), {}, "Pivot it"),
        (scored(9).head(0), {}, "has no rows"),
        (scored(9).astype({"svm": str}), {}, "real numbers, not String"),
        (scored(9), {"max_auc_error": 0}, "max_auc_error"),
        (scored(5000), {"label": "svm", "scores": "label"}, "Was a score or an ID"),
        (scored(5000, fold=range(5000)), {}, "fold=False"),
    ],
)
def test_what_a_lazy_frame_cannot_be(table, options, remedy):
    with pytest.raises((ValueError, TypeError), match=remedy):
        rw.Results.from_frame(lazy(table), **options)


def test_a_frame_that_changes_between_passes():
    query = "select (random() < 0.5)::int as label, random() as svm from range(500000)"
    with pytest.raises(ValueError, match="read again"):
        rw.Results.from_frame(pytest.importorskip("duckdb").sql(query), label="label", scores="svm")


def test_predicted_labels_are_warned_of():
    with pytest.warns(rw.DataWarning, match="only 0 and 1"):
        rw.Results.from_frame(lazy(pd.DataFrame(GOOD | {"a": [False, True] * 2})), scores="a")
