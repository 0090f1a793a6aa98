import pickle

import numpy as np
import pandas as pd
import pytest

import rocwidgets as rw
from rocwidgets.inputs.lazy import reduction
from tests.inputs.lazy.engines import ENGINES, ROWS, assert_all_agree, lazy, scored

pytestmark = pytest.mark.filterwarnings("error::rocwidgets.DataWarning")
each_engine = pytest.mark.parametrize("engine", ENGINES)


def both(table, engine="polars", **options):
    frames = lazy(table, engine), table
    binned, exact = (rw.Results.from_frame(frame, **options) for frame in frames)
    assert_all_agree(binned, exact, options.get("max_auc_error", 1e-4))
    return binned, exact


SHAPES = {
    "normal": lambda x: x,
    "float32": lambda x: x.astype(np.float32),
    "saturated": lambda x: 1 / (1 + np.exp(-12 * x)),
    "far from zero": lambda x: 1e9 + x / 1e3,
    "adjacent floats": lambda x: 1 + np.rint(3000 * x) * 2.0**-52,
    "every scale": lambda x: np.sign(x) * 10 ** np.clip(150 * np.abs(x) - 322, None, 308),
    "heavy atoms": lambda x: np.where(np.abs(x - 0.5) < 0.4, 0.5, np.maximum(x, 0)),
    "infinities": lambda x: np.where(np.abs(x) > 2, np.copysign(np.inf, x), x),
    "signed zeros": lambda x: x * (np.abs(x) > 1),
    "integers": lambda x: np.rint(x * 1e6).astype(np.int64),
}


@pytest.mark.parametrize("engine", ["polars", "duckdb"])
@pytest.mark.parametrize("shape", SHAPES)
def test_points_are_exact_and_the_area_is_within_its_bound(shape, engine):
    table = scored()
    table["svm"] = SHAPES[shape](table["svm"].to_numpy())
    binned, exact = both(table, engine, label="label", scores="svm")
    assert binned.curve().score_range == exact.curve().score_range


@each_engine
def test_weights_counts_folds_text_labels_and_direction(engine):
    rng = np.random.default_rng(1)
    table = scored(w=rng.exponential(size=ROWS), n=rng.integers(0, 4, ROWS))
    table["label"] = pd.Categorical(np.array(["it's ok", "ill"])[table["label"]])
    table["fold"] = rng.choice(["a", "b", "c"], ROWS)
    table["svm"] = SHAPES["infinities"](-table["svm"]).astype(np.float32)
    table = table.rename(columns={"svm": "my.svm 1"})
    options = {"weight": "w", "counts": "n", "pos_label": "ill", "direction": "lower"}
    binned, exact = both(table, engine, label="label", scores="my.svm 1", **options)
    assert binned.curve()._ranked.coarse
    assert binned.reliable_rates() == exact.reliable_rates()


@each_engine
def test_missing_values_are_dropped_for_every_classifier(engine):
    table = scored(fold=np.arange(ROWS) % 2.0, knn=pd.array(np.arange(ROWS) % 7, dtype="Int64"))
    table["label"] = np.array(["no", "yes"], dtype=object)[table["label"]]
    for at, column in enumerate(table):
        table.loc[at::50, column] = None
    table.loc[9::50, "label"] = " "
    with pytest.warns(rw.DataWarning, match="Dropped 6,000 rows"):
        both(
            table,
            engine,
            label="label",
            scores=["svm", "knn"],
            fold="fold",
            pos_label="yes",
            dropna=True,
        )


@pytest.mark.parametrize("step", [1, 1e-9])
def test_few_distinct_scores_come_out_exact(step):
    table = scored(200_000)
    table["svm"] = 7 + np.rint(table["svm"] * 400) * step
    binned, exact = both(table, label="label", scores="svm")
    np.testing.assert_array_equal(binned.curve().thresholds, exact.curve().thresholds)
    assert (binned.curve().auc_error, binned.notes) == (0, ())
    assert binned.curve().cllr == pytest.approx(exact.curve().cllr)


@pytest.mark.parametrize("prevalence", [0.0005, 0.5])
def test_the_tails_of_both_classes_are_fine(prevalence):
    binned, exact = both(scored(1_000_000, prevalence))
    assert binned.curve()._ranked.size < 100_000
    for target in (0, 1):
        ours, theirs = binned.curve(target=target), exact.curve(target=target)
        for limit in (1e-5, 1e-4, 1e-3):
            reached = [curve.fpr[curve.fpr <= limit].max() for curve in (ours, theirs)]
            assert reached[0] >= 0.97 * reached[1]
            point = ours.at(max_fpr=limit)
            assert point.fpr <= limit
            assert point.tpr >= theirs.at(max_fpr=0.9 * limit).tpr - 1e-3
    if prevalence == 0.5:
        assert binned.curve().at(max_fpr=1e-4).fpr >= 0.9e-4


@each_engine
def test_the_top_of_a_sorted_table_hides_no_classifier(engine):
    table = scored().assign(forest=lambda t: t["svm"].clip(0, 1)).sort_values(["label", "svm"])
    binned, _ = both(table.reset_index(drop=True), engine)
    assert binned.classifiers == ("svm", "forest")


def test_class_probabilities():
    rng = np.random.default_rng(2)
    y, names = rng.choice(3, ROWS, p=[0.7, 0.299, 0.001]), ["cat", "dog", "eel"]
    odds = np.exp(rng.normal(size=(ROWS, 3)) + np.eye(3)[y])
    columns = [f"net:{name}" for name in names]
    table = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=columns)
    table["label"] = np.array(names)[y]
    both(table, "duckdb", label="label", scores={"net": columns})
    binned, exact = both(table)
    for average in ("macro", "weighted"):
        assert binned.auc(average=average) == pytest.approx(exact.auc(average=average), abs=1e-4)


def test_the_bound_holds_for_each_of_many_folds_on_their_own_scales():
    table = scored(fold=np.arange(ROWS) % 100)
    table["svm"] = table["fold"] + table["svm"] / 50
    both(table)


def test_the_bound_is_reached_where_bins_hide_all_the_signal():
    rank = np.arange(400_000)
    table = pd.DataFrame({"label": rank % 2, "svm": 1 + rank // 2 / 1e6 + rank % 2 / 1e9})
    loose, tight = (both(table, max_auc_error=error)[0].curve() for error in (1e-2, 3e-6))
    assert loose.auc_error > 3e-6 >= tight.auc_error


def test_a_bound_that_needs_too_many_bins_is_refused(monkeypatch):
    monkeypatch.setattr(reduction, "MAX_BINS", 30_000)
    with pytest.raises(ValueError, match="Raise max_auc_error"):
        rw.Results.from_frame(lazy(scored(200_000)), max_auc_error=1e-12)


def test_results_outlive_their_connection():
    connection = pytest.importorskip("duckdb").connect()
    results = rw.Results.from_frame(connection.from_df(scored()))
    connection.close()
    assert pickle.loads(pickle.dumps(results)).curve().auc == results.curve().auc


def test_a_cluster_of_worker_processes_agrees_with_memory(tmp_path):
    distributed = pytest.importorskip("distributed")
    table = scored(120_000, fold=np.arange(120_000) % 3).sort_values("svm")
    lazy(table.reset_index(drop=True), "dask").to_parquet(tmp_path / "scores")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        frame = pytest.importorskip("dask.dataframe").read_parquet(tmp_path / "scores")
        binned = rw.Results.from_frame(frame, label="label", scores="svm")
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks) == 2
    assert all(tasks.values())
    assert binned.curve()._ranked.coarse
    assert_all_agree(binned, rw.Results.from_frame(table))
