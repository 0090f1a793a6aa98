"""`details` and `value` stay with their own rows through every way in."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold

import rocwidgets as rw
from rocwidgets.results import source_of


def table(size=24, seed=0):
    """Return a table in which the score, the amount and the text each give the others away."""
    score = np.random.default_rng(seed).permutation(size) / size
    label = (score > 0.5) ^ (np.arange(size) % 4 == 0)
    return pd.DataFrame(
        {"label": label, "score": score, "amount": 100 * score, "text": list(map(str, score))}
    )


def kept(results):
    rows = source_of(results).rows
    positions = np.arange(len(rows)) if rows.input_positions is None else rows.input_positions
    return rows, rows.details.take(positions)


def assert_in_step(results):
    rows, details = kept(results)
    scores = next(iter(rows.scores.values())).values[:, 0]
    assert details.text.tolist() == list(map(str, scores))
    np.testing.assert_allclose(rows.value, 100 * scores)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas, pa.table])
def test_frames_with_filtered_and_dropped_rows(library):
    frame = table().assign(site=list("abc") * 8)
    frame.loc[[0, 4], "amount"] = np.nan
    options = {"label": "label", "scores": "score", "value": "amount", "details": True}
    with pytest.warns(rw.DataWarning, match="Dropped 2 rows"):
        cohorts = rw.Cohorts.from_frame(
            library(frame), by="site", where={"site": ["a", "b"]}, dropna=True, **options
        )
    for results in (cohorts.pooled, *cohorts.values()):
        assert_in_step(results)
        assert kept(results)[1].columns.tolist() == ["amount", "text", "site"]


def test_arrays_and_pooled_cohorts():
    parts = {
        seed: rw.Results(frame.label, frame.score, value=frame.amount, details=frame[["text"]])
        for seed, frame in enumerate([table(), table(12, seed=1)])
    }
    pooled = rw.Cohorts(parts).pooled
    assert_in_step(pooled)
    details = source_of(pooled).rows.details
    assert details.take(np.array([25, 0])).text.tolist() == [table(12, 1).text[1], table().text[0]]


def test_cross_validation_keeps_each_case_in_every_repeat():
    frame = table()
    cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0)
    results = rw.Results.cross_validate(
        LogisticRegression(),
        frame[["score"]],
        frame.label,
        cv=cv,
        value=frame.amount,
        details=frame,
    )
    rows, details = kept(results)
    assert details.amount.tolist() == rows.value.tolist()
    assert details.label.tolist() == rows.is_class(True).tolist()


def test_a_long_table_has_a_column_for_each_model_where_they_differ():
    frame = table().assign(case=range(24))
    long = pd.concat([frame.assign(model=name, answer=name + frame.text) for name in "ab"])
    long = long.sample(frac=1, random_state=0).sort_values("model")
    results = rw.Results.from_frame(
        long, label="label", scores="score", model="model", id="case", value="amount", details=True
    )
    assert_in_step(results)
    details = kept(results)[1]
    assert details.columns.tolist() == ["amount", "text", "answer (a)", "answer (b)"]
    assert details["answer (b)"].tolist() == ("b" + details.text).tolist()


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_a_later_change_to_the_frame_does_not_reach_the_details(library):
    frame = library(table())
    analysis = rw.explore(frame, label="label", scores="score")
    if library is pd.DataFrame:
        frame.loc[0, "amount"] = -1
    else:
        frame[0, "amount"] = -1
    assert kept(analysis.results)[1].amount.tolist() == table().amount.tolist()
    analysis.close()


def test_an_entry_may_be_an_image():
    images = np.arange(16).reshape(4, 2, 2)
    results = rw.Results([0, 1, 0, 1], [1, 2, 3, 4], details={"image": images})
    assert kept(results)[1].image[2].tolist() == [[8, 9], [10, 11]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"details": "text"}, "from_frame takes the names"),
        ({"details": True}, "from_frame takes the names"),
        ({"details": {"text": ["a"]}}, r"details\['text'\] has 1 row, but the labels have 24"),
        ({"details": table()[::-1]}, "different indexes"),
        ({"value": table().amount[::-1]}, "different indexes"),
        ({"value": np.full(24, np.inf)}, "value is infinite in 24 rows"),
        ({"value": np.full(24, np.nan)}, "value is missing"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rw.Results(table().label, table().score, **options)


@pytest.mark.parametrize("option", ["details", "value"])
def test_a_lazy_frame_refuses_them(option):
    with pytest.raises(ValueError, match="lazy frame"):
        rw.Results.from_frame(
            pl.from_pandas(table()).lazy(), label="label", scores="score", **{option: "amount"}
        )
