"""Stray labels, one-hot labels, and several labels a row."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from tests.inputs.asking import AUC, LIBRARIES, P, Y, asked, table_of

WORDS = np.array(["clear", "faulty"])[Y].tolist()
MORE = np.r_[P, 0.95]
RNG = np.random.default_rng(0)
LOGITS, MEMBERS = RNG.normal(size=(40, 3)), (RNG.random((40, 3)) < 0.4).astype(int)
THREE = np.arange(40) % 3


@pytest.mark.parametrize(
    ("labels", "stray"),
    [
        (WORDS, word)
        for word in ("Unknown", "NA", "missing", "?", "faulty.", "ｆａｕｌｔｙ", "fualty")
    ]
    + [(WORDS, w) for w in ("**faulty**", "<b>faulty</b>&nbsp;", "\x1b[31mfaulty", "faulty (old)")]
    + [(Y.tolist(), code) for code in (-1, -100, 255, 9, 0.9, "unknown")],
)
def test_a_stray_label_is_left_out_or_declared(labels, stray):
    y, target = [*labels, stray], labels[0]
    assert "classes" in asked(rw.Results, y, MORE, pos_label=target)
    assert rw.Results(y, MORE, pos_label=target, ignore=[stray]).curve().auc == AUC
    declared = rw.Results(y, MORE, pos_label=target, classes=list(dict.fromkeys(y)))
    assert declared.curve().auc == pytest.approx(roc_auc_score([*Y, 0], MORE))


@pytest.mark.parametrize(
    "classes",
    [(0, 1, 2), (3, 5, 9), (-2, -1, 0), ("A", "A+", "A-"), ("typical", "atypical", "normal"),
     ("stageII", "stageIII", "stageI"), ("unknown", "ann", "bob")],
)  # fmt: skip
def test_real_classes_stand_one_against_the_rest(classes):
    results = rw.Results(np.array(classes)[THREE], LOGITS[:, 0], pos_label=classes[0])
    assert results.curve().auc == pytest.approx(roc_auc_score(THREE == 0, LOGITS[:, 0]))


@pytest.mark.parametrize("library", LIBRARIES)
def test_frames_leave_labels_out(library):
    frame = table_of(library, label=[*Y, -100], score=[*P, np.nan])
    results = rw.Results.from_frame(frame, ignore=-100)
    assert (results.curve().auc, results.classes, results.dropped) == (AUC, (0, 1), 0)
    frame = table_of(library, label=[*WORDS, "NA"], score=MORE)
    assert asked(rw.Results.from_frame, frame, pos_label="faulty") == {
        "ignore",
        "classes",
        "pos_label",
    }
    assert asked(rw.Results.from_frame, frame, ignore=["claer"]) == {"ignore"}
    with pytest.warns(rw.DataWarning, match="Dropped 1 row"):
        assert rw.Results.from_frame(frame, pos_label="faulty", dropna=True).curve().auc == AUC


@pytest.mark.parametrize("columns", [np.column_stack, lambda pair: dict(enumerate(pair))])
def test_a_code_has_no_column(columns):
    y, scores = [*Y, -100], columns([1 - MORE, MORE])
    assert "ignore" in asked(rw.Results, y, scores)
    assert rw.Results(y, scores, ignore=[-100]).curve().auc == AUC


@pytest.mark.filterwarnings("ignore:There are no rows")
def test_a_class_that_is_left_out_keeps_its_column():
    table, kept = softmax(LOGITS, axis=1), THREE != 1
    expected = pytest.approx(roc_auc_score(THREE[kept] == 2, table[kept, 2]))
    assert rw.Results(THREE, table, ignore=[1]).curve(target=2).auc == expected


def test_no_target_is_suggested():
    with pytest.raises(ValueError, match=r"pos_label=\.\.\. "):
        rw.Results(WORDS, P)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array, np.ndarray.tolist, list])
def test_one_hot_labels(container):
    table, labels = softmax(LOGITS, axis=1), container(np.eye(3)[THREE])
    expected = pytest.approx(roc_auc_score(THREE, table, multi_class="ovr"))
    assert rw.Results(labels, table).auc() == expected
    assert rw.Results(labels, LOGITS, logits=True, classes=list("cab")).auc() == expected
    assert rw.Results(container(np.eye(2)[Y]), P).curve().auc == AUC


def test_one_hot_columns_name_the_classes():
    labels, table = pd.DataFrame(np.eye(3)[THREE], columns=list("cab")), softmax(LOGITS, axis=1)
    expected = pytest.approx(roc_auc_score(THREE == 0, table[:, 0]))
    assert rw.Results(labels, table).curve(target="c").auc == expected


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("weights", [None, np.arange(1, 41) / 7])
def test_multilabel_areas_are_scikit_learns(labels, weights):
    y, scores = MEMBERS[:, :labels], LOGITS[:, :labels]
    with pytest.raises(ValueError, match="multilabel=True"):
        rw.Results(y, scores)
    results = rw.Results(y, scores, multilabel=True, sample_weight=weights)
    for average in ("macro", "micro", "weighted"):
        expected = roc_auc_score(y, scores, average=average, sample_weight=weights)
        assert results.auc(average=average) == pytest.approx(expected)
    for label in range(labels):
        alone = rw.Results(y[:, label], scores[:, label], sample_weight=weights)
        assert results.curve(target=label).auc == pytest.approx(alone.curve().auc)
        assert results.auc_interval(target=label).low == pytest.approx(alone.auc_interval().low)
    with pytest.raises(rw.UndefinedCurve):
        results.auc(average="hand-till")


def test_multilabel_in_a_frame_with_logits_and_rows_left_out():
    frame = pd.DataFrame(np.c_[MEMBERS, LOGITS], columns=list("abcxyz"))
    frame.loc[0, "b"] = -1
    options = {"label": list("abc"), "scores": list("xyz"), "multilabel": True, "logits": True}
    assert asked(rw.Results.from_frame, frame, **options) == {"ignore"}
    curve = rw.Results.from_frame(frame, ignore=[-1], **options).curve(target="c")
    assert curve.auc == pytest.approx(roc_auc_score(MEMBERS[:, 2], LOGITS[:, 2]))
    assert curve.thresholds[1] == pytest.approx(expit(LOGITS[:, 2].max()))


def test_a_label_that_every_row_has_is_no_target():
    y = np.c_[MEMBERS[:, :2], np.ones(40)]
    results = rw.Results(y, LOGITS, multilabel=True)
    assert results.targets == (0, 1)
    assert results.auc(average="micro") == pytest.approx(roc_auc_score(y.ravel(), LOGITS.ravel()))


@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 2)])
def test_masks_are_told_to_be_flattened(shape):
    with pytest.raises(ValueError, match=r"reshape\(-1\)"):
        rw.Results(Y.reshape(shape), P.reshape(shape))
    assert rw.Results(Y.reshape(shape).reshape(-1), P.reshape(shape).reshape(-1)).curve().auc == AUC


def test_batches_are_told_to_be_joined():
    y, scores = np.split(Y, [5, 10]), np.split(P, [5, 10])
    with pytest.raises(ValueError, match="concatenate"):
        rw.Results(y, scores)
    assert rw.Results(np.concatenate(y), np.concatenate(scores)).curve().auc == AUC


@pytest.mark.parametrize(
    "classes", [("-", "+", "++"), ("<i>", "<u>", "*"), ("mild", "mild to moderate", "severe")]
)
def test_signs_and_phrases_are_classes(classes):
    results = rw.Results(np.array(classes)[THREE], LOGITS[:, 0], pos_label=classes[2], dropna=True)
    assert results.curve().auc == pytest.approx(roc_auc_score(THREE == 2, LOGITS[:, 0]))


@pytest.mark.parametrize("word", ["None", "none", "-"])
def test_what_may_be_the_lowest_grade_is_neither_counted_nor_dropped_unasked(word):
    y, options = [*WORDS, word], {"pos_label": "faulty", "dropna": True}
    assert asked(rw.Results, y, MORE, **options) == {"ignore", "classes"}
    assert rw.Results(y, MORE, ignore=[word], **options).curve().auc == AUC


@pytest.mark.filterwarnings("ignore:There are no rows")
def test_a_mark_that_is_left_out_does_not_shift_the_columns():
    y, table = THREE - 1, softmax(LOGITS, axis=1)
    with pytest.raises(ValueError, match="classes="):
        rw.Results(y, table, ignore=[-1])
    for classes in ([0, 1, 2], [-1, 0, 1]):
        expected = roc_auc_score(y[y >= 0], table[y >= 0, classes.index(1)])
        results = rw.Results(y, table, ignore=[-1], classes=classes)
        assert results.curve(target=1).auc == pytest.approx(expected)
