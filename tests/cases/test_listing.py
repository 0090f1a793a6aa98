"""`Results.cases` lists the right rows, in the right order, with the right details."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import RepeatedKFold

import rocwidgets as rw
from rocwidgets.inference.case import CELLS
from rocwidgets.inference.listing.cells import MatrixCell
from rocwidgets.inference.listing.ordering import ORDERS
from tests.oracles import quietly, samples

FLAGGED_AND_POSITIVE = {
    "tp": (True, True),
    "fp": (True, False),
    "fn": (False, True),
    "tn": (False, False),
}


def brute_force(sample, threshold, cell, order):
    """The positions of a cell's rows, by a stable sort."""
    is_flagged, is_positive = FLAGGED_AND_POSITIVE[cell]
    positions = [
        position
        for position, row in enumerate(sample.rows)
        if row.mass
        and row.positive == is_positive
        and sample.flags(row.score, threshold) == is_flagged
    ]
    highest_first = (is_flagged != sample.lower) == (order == "confident")
    return sorted(positions, key=lambda at: sample.rows[at].score, reverse=highest_first)


@given(samples(), st.booleans(), st.data())
def test_cases_equal_brute_force_with_ties_and_both_directions(sample, other_target, data):
    results = sample.results()
    if other_target:
        sample = sample.other_target()
    threshold = data.draw(st.sampled_from(sample.thresholds()))
    point = results.at(sample.reported(threshold), target=not other_target)
    order = data.draw(st.sampled_from(ORDERS))
    for cell in CELLS:
        frame = results.cases(point, cell, order=order)
        expected = brute_force(sample, threshold, cell, order)
        assert frame.index.tolist() == expected
        assert frame.score.tolist() == [sample.rows[at].score for at in expected]
        assert sorted(expected) == results.rows(point, cell).tolist()


@pytest.mark.parametrize("decimals", [0, 3, 12])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_pages_of_many_rows_join_up_and_keep_ties_in_the_data_order(decimals, direction):
    rng = np.random.default_rng(0)
    y = rng.random(60_000) < 0.4
    scores = rng.normal(y).round(decimals)
    with quietly():
        results = rw.Results(y, scores, direction=direction)
    point = results.at(0.5)
    listing = MatrixCell(results._case(None, None), point, "fn").listing()
    missed = np.flatnonzero(y & ~point.predict(scores))
    surest_first = scores[missed] if direction == "higher" else -scores[missed]
    for order, key in zip(ORDERS, (surest_first, -surest_first), strict=True):
        pages = [listing.page(order, slice(at, at + 999)) for at in range(0, len(listing), 999)]
        np.testing.assert_array_equal(np.concatenate(pages), missed[key.argsort(kind="stable")])


def table(rows=60, seed=0):
    """Each row's `note` repeats its label and scores, so a wrong row cannot pass."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % 2)
    frame = pd.DataFrame({"y": y, "a": rng.normal(y), "b": rng.normal(y)})
    frame["note"] = [f"{row.y} {row.a} {row.b}" for row in frame.itertuples()]
    frame["site"] = rng.choice(["north", "south"], rows)
    return frame.set_axis([f"r{seed}-{number}" for number in rng.permutation(rows)])


def assert_lists(results, expected, name_of=lambda label: label):
    """Check that the four cells hold just the rows of `expected`, each with its own details."""
    point = results.at(0.4, "a")
    for cell, (is_flagged, is_positive) in FLAGGED_AND_POSITIVE.items():
        wanted = expected[((expected.a >= 0.4) == is_flagged) & (expected.y == is_positive)]
        wanted = wanted.sort_values("a", ascending=not is_flagged)
        found = results.cases(point, cell)
        assert len(found)
        assert found.index.tolist() == list(map(name_of, wanted.index))
        columns = found[["truth", "a", "b", "note"]].to_numpy().tolist()
        assert columns == wanted[["y", "a", "b", "note"]].to_numpy().tolist()


ROLES = {"label": "y", "scores": ["a", "b"], "details": ["note"]}


def test_arrays_alone_give_positions_and_scores():
    results = rw.Results([0, 1, 0, 1], [0.7, 0.9, 0.8, 0.2])
    expected = pd.DataFrame({"truth": [0, 0], "score": [0.8, 0.7]}, index=[2, 0])
    pd.testing.assert_frame_equal(results.cases(results.at(0.5), "FP"), expected)


@pytest.mark.filterwarnings("ignore:Dropped")
def test_dropped_ignored_filtered_and_uncounted_rows_shift_no_others():
    frame = table(120).assign(n=np.arange(120) % 4)
    frame.loc[frame.index[5::7], "b"] = math.nan
    frame.loc[frame.index[3::11], "y"] = -1
    options = {"where": {"site": "north"}, "ignore": [-1], "dropna": True, "counts": "n"}
    counted = frame[(frame.site == "north") & frame.b.notna() & (frame.y >= 0) & (frame.n > 0)]
    results = rw.Results.from_frame(frame, **ROLES, **options)
    assert_lists(results, counted)
    point = results.at(0.4, "a")
    assert results.cases(point, "fp")["count"].sum() == point.fp
    from_polars = rw.Results.from_frame(pl.DataFrame(frame.to_dict("list")), **ROLES, **options)
    assert_lists(from_polars, counted, frame.index.get_loc)


def test_an_index_with_repeated_names_or_several_levels_stays_as_it_is():
    frame = table()
    for index in (frame.site.rename("place"), pd.MultiIndex.from_arrays([frame.site, frame.index])):
        named = frame.set_axis(index)
        assert_lists(rw.Results(named.y, named[["a", "b"]], details=named[["note"]]), named)


@pytest.mark.filterwarnings("ignore:Dropped")
def test_cohorts_and_their_pool_name_their_own_rows():
    frame = table(160)
    frame.loc[frame.index[::9], "a"] = math.nan
    complete = frame.dropna()
    by_column = rw.Cohorts.from_frame(frame, by="site", dropna=True, **ROLES)
    by_values = rw.Results.from_frame(frame, dropna=True, **ROLES).by(frame.site)
    parts = dict(list(frame.groupby("site")))
    separate = rw.Cohorts(
        {site: rw.Results.from_frame(part, dropna=True, **ROLES) for site, part in parts.items()}
    )
    for cohorts in (by_column, by_values, separate):
        for site, results in cohorts.items():
            assert_lists(results, complete[complete.site == site])
    assert_lists(by_column.pooled, complete)
    assert_lists(separate.pooled, complete, lambda label: (frame.site[label], label))


def test_a_pool_keeps_whole_numbers_where_a_cohort_lacks_the_column():
    ids = 2**60 + np.arange(4)
    y, scores = [0, 0, 1, 1], np.array([1.0, 2, 3, 4])
    parts = {"a": rw.Results(y, scores, details={"id": ids}), "b": rw.Results(y, scores + 0.5)}
    pooled = rw.Cohorts(parts).pooled
    assert pooled.cases(pooled.at(0), "fp").id.dropna().tolist() == [ids[1], ids[0]]


def test_a_shuffled_long_table_gives_each_case_its_own_details():
    frame = table(160)
    long = frame.reset_index(names="case").melt(
        ["case", "y", "note", "site"], ["a", "b"], var_name="model", value_name="score"
    )
    long["answer"] = long.model + long.case
    long = long.sample(frac=1, random_state=0)
    roles = {"label": "y", "scores": "score", "model": "model", "id": "case"}
    results = rw.Results.from_frame(long, **roles, details=True, where={"site": "south"})
    assert_lists(results, frame[frame.site == "south"])
    found = results.cases(results.at(0.4, "b"), "fn")
    assert found["answer (b)"].tolist() == [f"b{case}" for case in found.index]


def test_a_long_table_that_cannot_be_paired_shows_only_the_first_models_scores():
    long = table().sort_values("y").melt(["y", "note"], ["a", "b"], var_name="model")
    with quietly():
        results = rw.Results.from_frame(long, label="y", scores="value", model="model")
    assert results.cases(results.at(0.4, "a"), "fp").columns.tolist() == ["truth", "a"]
    with pytest.raises(ValueError, match="Only the rows of 'a'"):
        results.cases(results.at(0.4, "b"), "fp")
    with pytest.raises(ValueError, match="not known which rows moved"):
        results.changes(results.at(0.4, "a"), results.at(0.4, "b"))


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_repeats_list_each_case_once_where_most_of_them_put_it(direction):
    rng = np.random.default_rng(0)
    cases = table(40).reset_index(names="case")
    repeats = [
        cases.sample(frac=0.9, random_state=repeat).assign(
            a=lambda part: rng.normal(part.y).round(1), fold=np.arange(36) % 2 + 2 * repeat
        )
        for repeat in range(4)
    ]
    frame = pd.concat(repeats, ignore_index=True)
    with quietly():
        results = rw.Results.from_frame(frame, id="case", fold="fold", direction=direction, **ROLES)
    point = results.at(0.4, "a")
    share_flagged = pd.Series(point.predict(frame.a)).groupby(frame.case).mean()
    by_name = cases.set_index("case")
    for cell, (is_flagged, is_positive) in FLAGGED_AND_POSITIVE.items():
        found = results.cases(point, cell)
        in_cell = ((share_flagged >= 0.5) == is_flagged) & (by_name.y == is_positive)
        assert sorted(found.index) == sorted(in_cell.index[in_cell])
        assert sorted(found.index) == sorted(results.rows(point, cell))
        assert found.note.tolist() == by_name.note[found.index].tolist()
        assert found.b.tolist() == by_name.b[found.index].tolist()
        assert (point.predict(found.a) == is_flagged).all()
    of_fold = results.cases(results.curve("a", fold=3).at(0.4), "tp")
    in_fold = frame[(frame.fold == 3) & (frame.y == 1) & point.predict(frame.a)]
    assert dict(of_fold.a) == dict(zip(in_fold.case, in_fold.a, strict=True))


def test_multilabel_rows_of_unknown_truth_are_in_no_cell():
    truth = pd.DataFrame({"cat": [1, 0, None, 0], "dog": [0, 1, 1, 0]}, index=list("wxyz"))
    scores = pd.DataFrame({"cat": [0.9, 0.6, 0.8, 0.7], "dog": [0.1, 0.8, 0.7, 0.2]}, truth.index)
    results = rw.Results(truth, scores, multilabel=True, dropna=True, details={"n": [1, 2, 3, 4]})
    found = results.cases(results.at(0.5, target="cat"), "fp")
    assert found.to_dict("index") == {
        "z": {"truth": 0, "score": 0.7, "n": 4},
        "x": {"truth": 0, "score": 0.6, "n": 2},
    }


def test_follow_up_lists_real_patients_with_their_times():
    status, time = [1, 0, 0, 1, 0, 1], [2, 3, 9, 8, 7, 4]
    with quietly():
        results = rw.Results(status, [0.9, 0.8, 0.7, 0.6, 0.1, 0.2], time=time, horizon=5)
    found = results.cases(results.at(0.5), "fp")
    assert found.index.tolist() == [2, 3]  # The second patient was censored before the horizon.
    assert found[["truth", "time", "status"]].to_numpy().tolist() == [[0, 9, 0], [0, 8, 1]]


def test_values_and_grades_are_shown_and_the_users_columns_keep_their_names():
    grades = pd.Categorical(["low", "high", "high", "low"], ["low", "high"], ordered=True)
    details = {"truth": list("abcd"), "score": [5, 6, 7, 8]}
    with quietly():
        results = rw.Results([0, 0, 1, 1], grades, value=[-1, -2, 3, 4], details=details)
    [row] = results.cases(results.at(1), "fp").to_dict("records")
    assert row == {"truth_": 0, "score_": "high", "value": -2, "truth": "b", "score": 6}


def test_what_cannot_be_listed_is_refused_with_a_cure():
    frame = table()
    results = rw.Results.from_frame(frame, **ROLES)
    point = results.at(0.4, "a")
    with pytest.raises(TypeError, match=r"results\.at"):
        results.cases(0.4, "fp")
    with pytest.raises(ValueError, match="one of 'tp'"):
        results.cases(point, "false")
    with pytest.raises(ValueError, match="'confident' or 'nearest'"):
        results.cases(point, "fp", order="best")
    lazy = rw.Results.from_frame(pl.LazyFrame(frame.to_dict("list")), label="y", scores="a")
    point = lazy.at(0.4)
    with pytest.raises(ValueError, match=f"'y' is 0 and .* 'a' is >= {point.threshold}"):
        lazy.cases(point, "fp")


@pytest.mark.parametrize("library", ["pandas", "arrow"])
def test_text_in_many_chunks_is_read_from_the_right_ones(library):
    pyarrow = pytest.importorskip("pyarrow")
    frame = table()
    whole = pyarrow.Table.from_pandas(frame.reset_index(names="case"))
    chunked = pyarrow.Table.from_batches(whole.to_batches(max_chunksize=7))
    if library == "arrow":
        assert_lists(rw.Results.from_frame(chunked, id="case", **ROLES), frame)
    else:
        with_index = chunked.to_pandas(types_mapper=pd.ArrowDtype).set_index("case")
        assert_lists(rw.Results.from_frame(with_index, **ROLES), frame)


@pytest.mark.parametrize("repeats", [1, 3])
def test_cross_validation_puts_shuffled_rows_back_in_the_data_order(repeats):
    frame = table()
    splits = RepeatedKFold(n_splits=3, n_repeats=repeats, random_state=0)
    ties_all = DummyClassifier(strategy="constant", constant=1)
    with quietly():
        results = rw.Results.cross_validate(
            ties_all, frame[["a"]], frame.y, cv=splits, details=frame[["note"]]
        )
    found = results.cases(results.at(0.5), "fp")
    assert list(found.note.items()) == list(frame.note[frame.y == 0].items())


def test_joined_labels_stay_apart_in_the_list_and_in_a_lazy_frames_filter():
    frame = pl.DataFrame({"y": list("wxyzxyzw"), "a": range(8), "g": list("pppppppq")})
    options = {"label": "y", "scores": "a", "pos_label": ["x", "y"], "ignore": "w"}
    results = rw.Results.from_frame(frame, **options)
    assert results.cases(results.at(0), "tp").truth.tolist() == list("yxyx")
    lazy = rw.Results.from_frame(frame.lazy(), where={"g": "p"}, **options)
    with pytest.raises(ValueError, match=r"'y' is one of 'x', 'y' and .* where= on 'g'"):
        lazy.cases(lazy.at(2), "tp")
    with pytest.raises(ValueError, match="'y' is 'z' and"):
        lazy.cases(lazy.at(2), "fp")


def test_details_without_an_order_are_refused():
    with pytest.raises(TypeError, match="no order"):
        rw.Results([0, 1], [1, 2], details={"a", "b"})
