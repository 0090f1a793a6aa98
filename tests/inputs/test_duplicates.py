"""Repeated identifiers are found in every container, however they are laid out in memory."""

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocwidgets.inputs.tabular.duplicates import has_duplicates

TEXT = {
    "arrow": lambda ids: pa.chunked_array([["cut off", *ids[:3]], [], ids[3:]], pa.string())[1:],
    "pandas on arrow": lambda ids: pd.Series(["cut off", *ids], dtype="string[pyarrow]")[1:],
    "pandas objects": lambda ids: pd.Series(ids, dtype=object),
    "categories": lambda ids: pd.Series(ids, dtype="category"),
    "polars": lambda ids: pl.Series(ids, dtype=pl.String),
}
stems = st.sampled_from(["", "7 bytes", "fourteen bytes", "long " * 30])
texts = st.none() | st.builds(str.__add__, stems, st.text("a\0é", max_size=3))


def found(column):
    return has_duplicates(nw.from_native(column, series_only=True))


@pytest.mark.parametrize("container", TEXT)
@settings(max_examples=40)
@given(ids=st.lists(texts, max_size=9))
def test_text(container, ids):
    column = TEXT[container](ids)
    # pandas itself can merge categories that differ after a NUL.
    known = column.dropna() if container == "categories" else [n for n in ids if n is not None]
    assert found(column) == (len(set(known)) < len(known))


@given(st.lists(st.integers(-2, 12) | st.sampled_from([-(2**63), 2**63 - 1]), max_size=8))
def test_whole_numbers(ids):
    assert found(pd.Series(ids, dtype=np.int64)) == (len(set(ids)) < len(ids))


@pytest.mark.parametrize("container", ["numbers", "arrow", "pandas objects", "polars"])
def test_one_repeat_far_apart_among_many(container):
    ids = np.random.default_rng(0).permutation(120_000).tolist()
    if container != "numbers":
        ids = [f"case {number}" for number in ids]
        ids[0] = "a longer name makes its neighbours be read further"
    column = TEXT.get(container, pd.Series)
    assert not found(column(ids))
    assert found(column([*ids, ids[1]]))
