import numpy as np
import pytest

from rocwidgets.core.curves.sorting import MANY, sorted_in_place, sorted_with_order

EXTREMES = [0.0, -0.0, np.inf, -np.inf, 5e-324, -5e-324, 1e-320, -1e-320, 1.7e308, -1.7e308]
KINDS = {
    "continuous": lambda x: x,
    "tied": lambda x: x.round(1),
    "constant": np.zeros_like,
    "ascending": np.sort,
    "descending": lambda x: np.sort(x)[::-1],
    "ascending but for the last": lambda x: np.append(np.sort(x[1:]), 0),
    "saturated": lambda x: 1 / (1 + np.exp(-15 * x)),
    "apart by their last bits": lambda x: np.sign(x) + x * 1e-12,
    "extreme": lambda x: np.take(EXTREMES, (x * 1e6).astype(int) % len(EXTREMES)),
    "partly extreme": lambda x: np.where(abs(x) < 0.4, KINDS["extreme"](x), x),
    "partly close": lambda x: np.where(abs(x) < 0.4, np.sign(x) + x * 1e-9, x),
    "a column of a table": lambda x: np.column_stack([x, -x])[:, 1],
}


@pytest.mark.parametrize("size", [1, 300, MANY, 2**15, 70_001])
@pytest.mark.parametrize("kind", KINDS)
def test_both_sorts_are_exact(kind, size):
    scores = KINDS[kind](np.random.default_rng(size).normal(size=size))
    given = scores.copy()
    expected = sorted(scores.tolist())
    values, order = sorted_with_order(scores)
    assert values.tolist() == scores[order].tolist() == expected
    assert np.array_equal(np.sort(order), np.arange(size))
    assert np.array_equal(scores, given)
    assert sorted_in_place(given).tolist() == expected
