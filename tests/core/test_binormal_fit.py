"""The binormal fit, against least squares on the whole curve."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

import rocwidgets as rw
from tests.designs import KINDS, design
from tests.inputs.lazy.engines import lazy
from tests.oracles import assert_close, quietly


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("name", "abc")
def test_it_is_least_squares_over_every_point(name, kind, lower):
    curve = design(kind, rows=200, lower=lower).results.curve(name)
    fit = curve.binormal()
    points = ndtri([curve.tpr, curve.fpr])
    slope, intercept = np.polyfit(*points[:, np.isfinite(points).all(axis=0)], 1)
    assert_close([fit.a, fit.b], [-intercept / slope, 1 / slope])
    assert_close(fit.tpr_at((np.arange(10_000) + 0.5) / 10_000).mean(), fit.auc, 1e-4)


def test_bins_give_nearly_the_fit_of_their_rows():
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.2
    table = pd.DataFrame({"y": y, "score": rng.gamma(2 + 3 * y)})
    binned, exact = (
        rw.Results.from_frame(frame, label="y", scores="score").curve()
        for frame in (lazy(table), table)
    )
    assert len(binned.thresholds) < len(exact.thresholds)
    assert_close(*([fit.a, fit.b] for fit in (binned.binormal(), exact.binormal())), 0.002)


@pytest.mark.parametrize("scores", [[1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1], [1, 2, 4, 3, 5, 6]])
def test_too_little_overlap_is_refused(scores):
    with pytest.raises(ValueError, match="overlap too little"), quietly():
        rw.Results([0, 0, 0, 1, 1, 1], scores).curve().binormal()
