"""`pos_label=[...]` joins labels into one positive class."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

import rocwidgets as rw
from tests.inputs.asking import asked

CLASSES = ["benign", "borderline", "malignant"]
ILL = CLASSES[1:]
CODES = np.arange(60) % 3
GRADES = np.array(CLASSES)[CODES]
LOGITS = np.random.default_rng(0).normal(size=(60, 3)) + np.eye(3)[CODES]
TABLE = softmax(LOGITS, axis=1)
RISK = TABLE[:, 1:].sum(axis=1)
AUC = pytest.approx(roc_auc_score(CODES > 0, RISK))


@pytest.mark.parametrize("container", [list, tuple, set, np.array, pd.Series])
def test_the_labels_are_one_class(container):
    results = rw.Results(GRADES, RISK, pos_label=container(ILL[::-1]))
    assert results.classes == ("benign", "borderline or malignant")
    assert results.pos_label == "borderline or malignant"
    assert results.curve().auc == AUC
    assert "joins the labels" in str(results.description)


def test_numbers_are_joined_and_one_label_keeps_its_name():
    assert rw.Results(CODES, RISK, pos_label=range(1, 3)).curve(target="1 or 2").auc == AUC
    assert rw.Results(CODES, RISK, pos_label=[2]).pos_label == 2
    assert rw.Results([(0, 1), (1, 1)], [0.1, 0.2], pos_label=(1, 1)).pos_label == (1, 1)


@pytest.mark.parametrize(("scores", "logits"), [(TABLE, False), (LOGITS, True)])
def test_the_probabilities_of_joined_classes_are_added(scores, logits):
    curve = rw.Results(GRADES, scores, pos_label=ILL, logits=logits).curve()
    assert curve.thresholds[1:] == pytest.approx(np.sort(RISK)[::-1])
    ends = rw.Results(GRADES, scores, pos_label=CLASSES[::2], logits=logits)
    middle = pytest.approx(roc_auc_score(CODES == 1, TABLE[:, 1]))
    assert list(ends.class_auc().values()) == [middle, middle]


def test_estimators_learn_the_labels_as_given():
    fitted = GaussianNB().fit(LOGITS, GRADES)
    results = rw.Results.from_estimators(fitted, LOGITS, GRADES, pos_label=ILL)
    expected = roc_auc_score(CODES > 0, fitted.predict_proba(LOGITS)[:, 1:].sum(axis=1))
    assert results.curve().auc == pytest.approx(expected)
    results = rw.Results.cross_validate(GaussianNB(), LOGITS, GRADES, pos_label=ILL)
    table = cross_val_predict(GaussianNB(), LOGITS, GRADES, method="predict_proba")
    assert results.curve().auc == pytest.approx(roc_auc_score(CODES > 0, table[:, 1:].sum(axis=1)))


def test_a_label_without_rows_must_be_declared():
    some = CODES != 1
    assert asked(rw.Results, GRADES[some], RISK[some], pos_label=ILL) == {"pos_label"}
    results = rw.Results(GRADES[some], RISK[some], pos_label=ILL, classes=CLASSES)
    assert results.classes == ("benign", "borderline or malignant")


def test_what_cannot_be_joined_is_refused():
    assert asked(rw.Results, GRADES, RISK, pos_label=[]) == {"pos_label"}
    with pytest.raises(ValueError, match="no row is negative"):
        rw.Results(GRADES, RISK, pos_label=CLASSES)
    with pytest.raises(ValueError, match="cannot be added up"):
        rw.Results(GRADES, LOGITS, pos_label=ILL, classes=CLASSES)
    with pytest.raises(ValueError, match="Name one pos_label"):
        rw.Results(LOGITS > 0, LOGITS, pos_label=[0, 1], multilabel=True)
