"""Results from pandas, Polars and Arrow tables."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocwidgets as rw
from rocwidgets.inputs.tabular.opening import review_table

pytestmark = pytest.mark.filterwarnings("error::rocwidgets.DataWarning")

from_frame = rw.Results.from_frame
Y = [1, 0, 1, 0, 0, 1]
A = [0.9, 0.7, 0.5, 0.1, 0.3, 0.8]  # AUC 8/9
B = [0.2, 0.6, 0.9, 0.4, 0.1, 0.5]  # AUC 6/9
NOT_A = [round(1 - score, 1) for score in A]
WORDS = ["yes" if label else "no" for label in Y]


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pa.table])
def make(request):
    return request.param


def ninths(results, target=None):
    return {name: round(9 * results.curve(name, target).auc, 9) for name in results.classifiers}


def test_score_columns_are_classifiers_and_ids_are_not(make):
    frame = make({"Patient ID": [5, 3, 9, 1, 2, 7], "label": Y, "a": A, "b": B})
    assert ninths(from_frame(frame)) == {"a": 8, "b": 6}
    assert ninths(from_frame(frame, label=" LABEL", scores="b")) == {"b": 6}


@pytest.mark.parametrize("dtype", ["category", "Int64", "boolean", "bool", "float64[pyarrow]"])
def test_pandas_types(dtype):
    frame = pd.DataFrame({"y": pd.Series(Y).astype(dtype), "a": pd.array(A, "Float64")})
    assert ninths(from_frame(frame)) == {"a": 8}


@pytest.mark.parametrize(
    ("no", "yes", "name"),
    [("m:no", "m:yes", "m"), ("m (No)", "m (Yes)", "m"), ("no", "yes", "score"),
     ("prob_no", "prob_yes", "prob")],
)  # fmt: skip
def test_class_columns_go_by_name(make, no, yes, name):
    results = from_frame(make({"label": WORDS, yes: A, no: NOT_A}))
    assert ninths(results, "yes") == ninths(results, "no") == {name: 8}


def test_one_class_column_says_where_it_points():
    assert ninths(from_frame(pd.DataFrame({"label": WORDS, "m:yes": A}))) == {"m": 8}
    assert ninths(from_frame(pd.DataFrame({"label": Y, "m:0": NOT_A}))) == {"m": 8}


def test_probabilities_of_unknown_classes_are_not_classifiers():
    frame = pd.DataFrame({"label": Y, "m:cat": NOT_A, "m:dog": A})
    with pytest.raises(ValueError, match="sum to 1"):
        from_frame(frame)
    assert ninths(from_frame(frame, scores={"m": {1: "m:dog", 0: "m:cat"}})) == {"m": 8}
    assert ninths(from_frame(frame, scores={"m": ["m:dog", "m:cat"]}, classes=[1, 0])) == {"m": 8}


def test_options_name_columns(make):
    more = {"w": [1, 2, 3, 1, 2, 3], "n": [2, 1, 1, 1, 1, 3], "f": [0, 0, 0, 1, 1, 1]}
    frame = make({"label": Y, "a": A, "who": list("ppqqrr"), **more})
    results = from_frame(
        frame, scores="a", weight="w", counts="n", fold="f", clusters="who", direction="lower"
    )
    expected = rw.Results(Y, A, sample_weight=more["w"], counts=more["n"], direction="lower")
    assert (results.curve().auc, results.folds) == (expected.curve().auc, (0, 1))
    assert results._source.rows.clusters.values == ("p", "q", "r")


def test_a_column_that_may_be_weights_is_not_ignored_silently():
    frame = pd.DataFrame({"label": Y, "score": A, "weight": B})
    with pytest.raises(ValueError, match="weight=False"):
        from_frame(frame)
    assert ninths(from_frame(frame, weight=False)) == {"score": 8}
    weighted = rw.Results(Y, A, sample_weight=B).curve().auc
    assert from_frame(frame, weight="weight").curve().auc == weighted


def test_rows_are_the_users_own():
    frame = pd.DataFrame({"label": Y, "a": A, "name": list("uvwxyz")}, index=list("abcdef"))
    for options, expected in [({}, ["b"]), ({"id": "name"}, ["v"])]:
        results = from_frame(frame, **options)
        assert list(results.rows(results.curve().at(0.5), "fp")) == expected


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"a": [*A[:5], None]}, {}, r"column 'a' is missing.*position 5"),
        (
            {"a": ["1.5", "2", "oops", "4", "5", "6"], "b": [9 * b for b in B]},
            {},
            "'a'.*'oops' at position 2",
        ),
        ({"a": A, "label": [None, *Y[1:]]}, {}, "column 'label' is missing"),
        ({"a": A, "w": [1, -1, 1, 1, 1, 1]}, {"weight": "w"}, "column 'w' is negative"),
        ({"a": A}, {"scores": "c"}, "no column 'c'.*'label', 'a'"),
        ({"a": A}, {"scores": "label", "label": "label"}, "both the label and a score"),
        ({"a": A, "age": [3, 5, 8, 9, 4, 6]}, {}, "holds the scores.*'a', 'age'"),
        ({"number": [3, 5, 8, 9, 4, 6]}, {}, "holds the scores"),
        ({"a": A, "target": Y}, {}, "holds the true labels"),
        ({"a": A, "fold": Y, "cv_fold": Y}, {}, "'fold', 'cv_fold', which may hold the folds"),
    ],
)
def test_errors_name_the_column(make, columns, options, message):
    with pytest.raises(ValueError, match=message):
        from_frame(make({"label": Y, **columns}), **options)


def test_nested_columns_play_no_role():
    frame = pl.DataFrame({"label": Y, "a": A, "id": [[1]] * 6, "model": [{"name": "svm"}] * 6})
    assert from_frame(frame).description.unused == {"id": (), "model": ()}


def test_suggestions_never_raise():
    frame = pl.DataFrame({"list": [[1], [2]], "none": [None, None], "": [0, 1], "x": [0.5, 1.5]})
    review = review_table(frame)
    assert (review.roles.label, review.score_candidates) == (None, ("x",))
    assert review_table(frame.clear()).roles.label is None
    roles = review_table(pd.DataFrame({"y_true": Y, "y_pred": Y, "y_prob": A, "Fold": Y})).roles
    assert (roles.label, roles.scores, roles.fold) == ("y_true", ("y_prob",), ("Fold",))


def long_table(order=range(6)):
    first = pd.DataFrame({"id": list("uvwxyz"), "model": "b", "label": Y, "score": B})
    return pd.concat([first, first.assign(model="a", score=A).iloc[list(order)]])


@pytest.mark.parametrize("by", ["id", "index", "order"])
def test_long_tables_are_paired_by_case(make, by):
    frame = long_table(range(6) if by == "order" else [5, 4, 0, 1, 3, 2])
    frame = frame if by == "id" else frame.drop(columns="id")
    results = from_frame(frame if by == "index" else make(frame.to_dict("list")))
    assert list(ninths(results).items()) == [("b", 6), ("a", 8)]
    assert results._source.rows.scores["a"].values[:, 0].tolist() == A


def test_cases_may_be_numbered_within_folds():
    frame = long_table([5, 4, 3, 2, 1, 0])
    frame = frame.assign(id=frame.index % 3, fold=frame.index // 3)
    assert from_frame(frame)._source.rows.scores["a"].values[:, 0].tolist() == A


@pytest.mark.parametrize("folds", ["none", "within a repeat", "throughout"])
@pytest.mark.parametrize("named", [{"id": "id"}, {}])
def test_a_melted_table_has_the_clusters_of_the_wide_one(folds, named):
    rng = np.random.default_rng(0)
    case, repeat = np.tile(np.arange(40), 5), np.arange(5).repeat(40)
    wide = pd.DataFrame({"id": case, "label": case % 2})
    if folds != "none":
        wide["fold"] = (case // 2 + repeat // 2) % 4 + 4 * repeat * (folds == "throughout")
    shared = list(wide)
    for name in "ab":
        wide[name] = case % 2 + rng.normal(size=40)[case] + rng.normal(size=200) / 9
    long = wide.melt(shared, var_name="model", value_name="score").sample(frac=1, random_state=0)
    expected = from_frame(wide, clusters="id").compare("a", "b").p_value
    assert from_frame(long, **named).compare("a", "b").p_value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (long_table(range(5)), r"numbers of rows \(6 and 5\)"),
        (long_table([0, 1, 2, 3, 4, 5, 5]), r"numbers of rows \(6 and 7\)"),
        (long_table([0, 1, 2, 3, 4, 4]), "differ in column 'id', as at position 5"),
        (long_table().assign(label=Y + Y[::-1]), "differ in column 'label'"),
        (long_table([1, 0, 2, 3, 4, 5]).drop(columns="id"), "differ in column 'label'.*id="),
        (long_table(range(5)).drop(columns="id"), r"numbers of rows \(6 and 5\)"),
    ],
)
def test_long_tables_that_cannot_be_paired(frame, message):
    with pytest.raises(ValueError, match=message):
        from_frame(frame.reset_index(drop=True))


def test_sorted_labels_cannot_confirm_the_order():
    frame = long_table().drop(columns="id").sort_values(["model", "label"], ignore_index=True)
    results = from_frame(frame)
    assert ninths(results) == {"a": 8, "b": 6}
    for method in ("delong", "bootstrap"):
        with pytest.warns(rw.DataWarning, match="could not be paired.*id="):
            pair = results.compare("a", "b", method=method)
        assert np.isnan([pair.p_value, pair.low, pair.high]).all()
        assert pair.difference == pytest.approx(2 / 9)


def test_sorted_labels_are_compared_by_id_or_within_a_model():
    frame = long_table().sort_values(["model", "label"], ignore_index=True)
    wide = rw.Results(Y, {"a": A, "b": B}).compare("a", "b")
    assert from_frame(frame).compare("a", "b").p_value == pytest.approx(wide.p_value)
    frame = frame.drop(columns="id").assign(other=-frame.score)
    pairs = from_frame(frame, scores=["score", "other"], model="model").compare_all()
    tested = [(pair.a, pair.b) for pair in pairs if pair.reason is None]
    assert tested == [("a score", "a other"), ("b score", "b other")]


def test_a_gap_in_a_long_table_is_found_where_it_is():
    frame = long_table().reset_index(drop=True)
    frame.loc[8, "score"] = np.nan
    with pytest.raises(ValueError, match="position 8"):
        from_frame(frame)
