"""Scores that come as logits, tensors, vectors, ratings or readings beyond a limit."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import expit, logit, logsumexp, softmax
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from tests.inputs.asking import AUC, EAGER, P, Y, asked, table_of

PAIRS = np.c_[1 - P, P]


class Tensor:
    """Like PyTorch's, it gives NumPy nothing while it needs a gradient or is bfloat16."""

    def __init__(self, values, faults=("gradient", "bfloat16")):
        self.values, self.faults = np.asarray(values), set(faults)

    def __len__(self):
        return len(self.values)

    def __array__(self, dtype=None, copy=None):
        if self.faults:
            raise RuntimeError(self.faults)
        return self.values

    def detach(self):
        return Tensor(self.values, self.faults - {"gradient"})

    def double(self):
        return Tensor(self.values, self.faults - {"bfloat16"})

    def cpu(self):
        return self

    def is_floating_point(self):
        return self.values.dtype.kind == "f"


def column_of(entries):
    return pd.Series(np.fromiter(entries, dtype=object))


def test_tensors():
    assert rw.Results(Tensor(Y, ()), Tensor(PAIRS)).curve().auc == AUC
    labels, scores = [Tensor(y, ()) for y in Y], [Tensor(p) for p in P]
    assert rw.Results(labels, scores).curve().auc == AUC
    frame = pd.DataFrame({"label": column_of(labels), "score": column_of(scores)})
    assert rw.Results.from_frame(frame).curve().auc == AUC


def test_logits_are_told_so():
    logits = np.log(PAIRS) + np.arange(12)[:, None]
    assert asked(rw.Results, Y, logits) == {"logits", "classes"}
    for scores in (logits, logit(P)):
        curve = rw.Results(Y, scores, logits=True).curve()
        assert curve.thresholds[1:] == pytest.approx(np.sort(P)[::-1])
    as_they_stand = pytest.approx(roc_auc_score(Y, logits[:, 1]))
    assert rw.Results(Y, logits, classes=[0, 1]).curve().auc == as_they_stand


@pytest.mark.parametrize("scale", [1, 30, 3000])
def test_large_logits_keep_their_order_and_their_ties(scale):
    rng = np.random.default_rng(0)
    y, z = rng.integers(2, size=500), scale * rng.normal(size=500).round(1)
    if scale > 1:
        assert asked(rw.Results, y, z, logits=True) == {"kind"}
    exact = rw.Results(y, z, logits=True, kind="score" if scale > 1 else None).curve()
    assert exact.auc == pytest.approx(roc_auc_score(y, z), abs=1e-12)
    rounded = rw.Results(y, z, logits=True, kind="probability").curve()
    assert rounded.thresholds[1:].tolist() == np.unique(expit(z))[::-1].tolist()


def confident_logits(seed, rows, classes):
    """Return labels and logits, of which only right ones are too large for a probability."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    margins = rng.choice([0, 40, 80], size=(rows, 1)) * np.eye(classes)[y]
    return y, 3 * rng.normal(size=(rows, classes)) + margins


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("kind", [None, "score"])
def test_the_same_logits_are_decided_alike_in_any_data(classes, kind):
    y, z = confident_logits(0, 300, classes)
    log_odds = z[:, 1] - logsumexp(np.delete(z, 1, axis=1), axis=1)
    scores = log_odds if kind else softmax(z, axis=1)[:, 1]
    whole = rw.Results(y, np.asfortranarray(z), logits=True, kind=kind)
    part = rw.Results(y[:120], z[:120], logits=True, kind=kind)
    assert whole.curve(target=1).auc == pytest.approx(roc_auc_score(y == 1, log_odds), abs=1e-12)
    for threshold in part.curve(target=1).thresholds[1::7]:
        point = part.curve(target=1).at(threshold)
        flagged = point.predict(scores)
        assert np.sum(flagged[:120] & (y[:120] == 1)) == point.tp
        assert whole.rows(point, "tp").tolist() == np.flatnonzero(flagged & (y == 1)).tolist()


def test_a_threshold_stays_on_its_scale():
    risks = rw.Results(Y, logit(P), logits=True)
    odds = rw.Results(Y, logit(P), logits=True, kind="score")
    for chosen, applied in ((risks, odds), (odds, risks)):
        with pytest.raises(ValueError, match="same logits= and kind="):
            applied.at(chosen.choose("youden"))


@pytest.mark.parametrize("excess", [2.3e-16, 1.2e-7])
def test_a_probability_may_pass_its_ends_by_rounding(excess):
    y = [*Y, 1, 0]
    given = rw.Results(y, [*P, 1 + excess, -excess])
    clean = rw.Results(y, [*P, 1, 0])
    assert given.kinds == {"score": "probability"}
    assert rw.Results(y, [*P, 1 + excess, 0], kind="probability").curve().auc == clean.curve().auc
    assert given.calibration().notes == clean.calibration().notes
    assert given.calibration().log_loss == pytest.approx(clean.calibration().log_loss)
    assert np.isfinite(given.calibration().band().to_numpy()).all()
    assert rw.Results(y, [*P, 1.001, 0]).kinds == {"score": "score"}


def test_logits_of_three_classes():
    y, z = np.arange(30) % 3, np.random.default_rng(0).normal(size=(30, 3))
    expected = roc_auc_score(y, softmax(z, axis=1), multi_class="ovr")
    assert rw.Results(y, z, logits=True).auc() == pytest.approx(expected)


@pytest.mark.parametrize(
    "vectors",
    [column_of(PAIRS), column_of(map(tuple, PAIRS)), pl.Series(PAIRS), pl.Series(PAIRS.tolist()),
     pa.array(PAIRS.tolist())],
)  # fmt: skip
def test_a_series_of_vectors(vectors):
    assert rw.Results(Y, vectors).curve().auc == AUC


@pytest.mark.parametrize("library", EAGER)
def test_a_column_of_vectors(library):
    assert rw.Results.from_frame(table_of(library, label=Y, probability=PAIRS)).curve().auc == AUC


@pytest.mark.parametrize("levels", [["no", "maybe", "likely", "certain"], [4, 3, 2, 1]])
def test_ordered_categories_are_ratings(levels):
    ranks = (4 * P).astype(int)
    ratings = pd.Categorical.from_codes(ranks, levels, ordered=True)
    expected = pytest.approx(roc_auc_score(Y, ranks))
    enum = pl.Series([str(r) for r in ratings], dtype=pl.Enum([str(level) for level in levels]))
    for scores in (ratings, pd.Series(ratings), enum, pa.chunked_array([pa.array(ratings)])):
        assert rw.Results(Y, scores).curve().auc == expected
    frame = pd.DataFrame({"label": Y, "reader": ratings})
    assert rw.Results.from_frame(frame, scores="reader").curve().auc == expected


@pytest.mark.parametrize("library", EAGER)
def test_readings_beyond_a_limit_tie_at_the_ends(library):
    cells = ["<0.3" if p < 0.3 else "> 0,7" if p > 0.7 else str(p) for p in P]
    cells[5] = "<0.15"
    expected = pytest.approx(roc_auc_score(Y, P.clip(0.29, 0.71)))
    for results in (rw.Results(Y, cells), rw.Results.from_frame(table_of(library, y=Y, x=cells))):
        assert results.curve().auc == expected
        assert len(results.curve().thresholds) == 9


@pytest.mark.parametrize(
    "cells", [["<2", "1", "3"], [">2", "1", "3"], ["≤1", "1", "3"], ["<5", ">2", ">6"]]
)
def test_a_value_beyond_the_limit_is_asked_about(cells):
    assert asked(rw.Results, [0, 0, 1], cells) == set()
    assert rw.Results([0, 0, 1], ["<2", "<2", "3"]).curve().auc == 1


def test_a_threshold_on_converted_logits_refuses_the_raw_ones():
    logits = np.array([-2.0, 0.3, -0.5, 1.5])
    point = rw.Results([0, 1, 0, 1], logits, logits=True).choose("youden")
    for each in (point, rw.OperatingPoint.from_dict(point.to_dict())):
        assert each.predict(expit(logits)).tolist() == [False, True, False, True]
        with pytest.raises(ValueError, match="expit"):
            each.predict(logits)
