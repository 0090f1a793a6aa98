"""Tables whose values settle what their names leave open."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from tests.inputs.asking import asked, table_of

from_frame = rw.Results.from_frame
RNG, ROWS = np.random.default_rng(0), 600
Y = RNG.integers(0, 2, ROWS)
P = expit(RNG.normal(size=ROWS) + 1.5 * Y - 0.75)
AUC = pytest.approx(roc_auc_score(Y, P), abs=1e-4)
BESIDE = {
    "baseline_pred": np.where(RNG.random(ROWS) < 0.75, Y, 1 - Y),
    "sex": RNG.integers(0, 2, ROWS),
    "travel_class": RNG.choice(["economy", "business"], ROWS),
}


@pytest.mark.parametrize("name", BESIDE)
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_high_score_is_asked_about_only_beside_predictions(library, name):
    frame = table_of(library, truth=Y, score=0.5 + P / 2, **{name: BESIDE[name]})
    if name != "baseline_pred":
        assert from_frame(frame).curve().auc == AUC
    else:
        assert asked(from_frame, frame) == {"predicted"}
        assert from_frame(frame, kind="score").curve().auc == AUC


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("threshold", [0.15, 0.4])
def test_confidence_under_a_tuned_threshold_may_be_low(library, threshold):
    flagged = threshold < P
    frame = table_of(library, truth=Y, pred=flagged * 1, score=np.where(flagged, P, 1 - P))
    assert asked(from_frame, frame) == {"predicted"}
    assert from_frame(frame, predicted="pred").curve().auc == AUC


def test_a_true_score_beside_its_prediction_opens_as_it_is():
    frame = pd.DataFrame({"truth": Y, "pred": (P > 0.5) * 1, "score": P})
    assert from_frame(frame).curve().auc == AUC


def test_a_count_among_measurements_is_a_feature():
    frame = pd.DataFrame({"truth": Y, "score": P, "count": RNG.integers(1, 50, ROWS)})
    assert from_frame(frame.assign(spent=900 * RNG.random(ROWS))).curve().auc == AUC
    assert from_frame(frame, scores="score").curve().auc == AUC


def test_counts_of_grades_at_several_sites():
    cells = [(site, y, grade) for site in ("north", "south") for y in (0, 1) for grade in (1, 2, 3)]
    frame = pd.DataFrame(cells, columns=["site", "truth", "grade"]).assign(n=range(5, 17))
    assert asked(from_frame, frame, scores="grade") == {"counts"}


def test_scores_that_are_named_after_the_labels_need_no_order():
    frame = pd.DataFrame({"cat": Y, "big cat": BESIDE["sex"], "p_big_cat": P[::-1], "p_cat": P})
    columns = {"label": ["cat", "big cat"], "scores": ["p_big_cat", "p_cat"]}
    with pytest.raises(TypeError, match="multilabel=True"):
        from_frame(frame, **columns)
    assert from_frame(frame, **columns, multilabel=True).curve(target="cat").auc == AUC


def test_a_margin_without_its_sign_is_not_converted():
    frame = pd.DataFrame({"truth": Y, "pred": (P > 0.5) * 1, "score": np.abs(logit(P))})
    assert asked(from_frame, frame, predicted="pred") == {"predicted"}


def test_none_needs_no_column_of_its_own():
    y, scores = [*np.array(["no", "yes"])[Y], "None"], {"no": [*1 - P, 1], "yes": [*P, 0]}
    assert asked(rw.Results, y, scores) == {"ignore", "classes"}
    assert rw.Results(y, scores, ignore=["None"]).curve(target="yes").auc == AUC
