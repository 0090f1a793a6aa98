"""The same table as a lazy frame of each engine, and what must hold of its curves."""

import numpy as np
import pandas as pd
import pytest

ENGINES = ("polars", "duckdb", "dask")
ROWS = 60_000


def lazy(table, engine="polars"):
    if engine == "duckdb":
        return pytest.importorskip("duckdb").from_df(table)
    if engine == "dask":
        frame = pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=3)
        return frame.reset_index(drop=True)  # As from files: each part counts its rows from 0.
    return pytest.importorskip("polars").from_pandas(table).lazy()


def scored(rows=ROWS, prevalence=0.3, seed=0, **more):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < prevalence).astype(int)
    return pd.DataFrame({"label": y, "svm": rng.normal(size=rows) + 1.5 * y, **more})


def assert_agrees(binned, exact, tolerance=1e-4):
    """Every point is one of the exact curve, and the area is within its bound."""
    assert binned.lower == exact.lower
    np.testing.assert_equal(binned.flag_nothing, exact.flag_nothing)
    np.testing.assert_allclose(
        binned.tp, exact._ranked.positives.flagged(binned.thresholds), rtol=1e-9
    )
    np.testing.assert_allclose(
        binned.fp, exact._ranked.negatives.flagged(binned.thresholds), rtol=1e-9
    )
    np.testing.assert_allclose([binned.tp[-1], binned.fp[-1]], [exact.tp[-1], exact.fp[-1]])
    assert abs(binned.auc - exact.auc) <= binned.auc_error + 1e-12
    assert binned.auc_error <= tolerance


def assert_all_agree(binned, exact, tolerance=1e-4):
    for name in ("classifiers", "classes", "targets", "folds", "pos_label", "dropped"):
        assert getattr(binned, name) == getattr(exact, name)
    assert binned.description.classes == exact.description.classes
    assert binned.description.roles == exact.description.roles
    for name in exact.classifiers:
        for target in exact.targets:
            for fold in (None, *exact.folds):
                curves = (results.curve(name, target, fold) for results in (binned, exact))
                assert_agrees(*curves, tolerance)
