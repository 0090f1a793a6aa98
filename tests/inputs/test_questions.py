"""Tables with more than one reading: what is asked, and that each remedy gives the right answer."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit, softmax
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from rocwidgets.inputs.tabular.opening import review_table
from rocwidgets.sources.problems import Question, Remedy
from tests.inputs.asking import AUC, CONFIDENCE, EAGER, LIBRARIES, PREDICTED, P, Y, asked, table_of

pytestmark = pytest.mark.filterwarnings("error::rocwidgets.DataWarning")
from_frame = rw.Results.from_frame
WORDS = np.array(["fine", "worn"])
TWICE = {"label": np.tile(Y, 2), "score": np.r_[P, 1 - P]}


@pytest.fixture(params=LIBRARIES)
def make(request):
    return lambda **columns: table_of(request.param, **columns)


@pytest.fixture(params=EAGER)
def eager(request):
    return lambda **columns: table_of(request.param, **columns)


def clusters(results):
    return results.description.roles.get("clusters", [None])[0]


def test_a_question_survives_a_pickle():
    question = pickle.loads(pickle.dumps(Question("Why?", Remedy("a", "to b"), column="c")))
    assert (question.cause, question.remedies[0].argument, question.column) == ("Why?", "a", "c")


@pytest.mark.parametrize("score", [P, 100 * P, logit(P), 1 - P], ids=["p", "%", "logit", "1 - p"])
def test_a_label_that_is_the_cut_score_is_asked_about(make, score):
    frame = make(churned=Y, label=PREDICTED, score=score)
    assert asked(from_frame, frame) == {"label"}
    assert from_frame(frame, label="churned").curve().auc == pytest.approx(roc_auc_score(Y, score))
    assert from_frame(frame, label="label").curve().auc in (0, 1)


def test_the_likeliest_of_three_classes_is_asked_about(make):
    table = softmax(np.random.default_rng(0).normal(size=(30, 3)), axis=1)
    columns, labels = dict(zip("abc", table.T, strict=True)), np.array(list("abc"))[table.argmax(1)]
    assert asked(from_frame, make(label=labels, **columns)) == {"label"}
    assert from_frame(make(label=np.roll(labels, 1), **columns)).classes == ("a", "b", "c")


def test_a_prediction_is_not_taken_as_the_label():
    assert asked(from_frame, pd.DataFrame({"label": PREDICTED, "score": P})) == {"label"}
    assert asked(from_frame, pd.DataFrame({"Label": PREDICTED, "Score": CONFIDENCE})) == {"label"}


@pytest.mark.parametrize("scale", [1, 100])
def test_confidence_is_converted(make, scale):
    frame = make(actual=WORDS[Y], predicted=WORDS[PREDICTED], confidence=scale * CONFIDENCE)
    assert asked(from_frame, frame) == {"predicted"}
    assert asked(from_frame, frame, predicted="predicted") == {"pos_label"}
    for target, probability in {"worn": P, "fine": 1 - P}.items():
        results = from_frame(frame, predicted="predicted", pos_label=target)
        assert results.curve().auc == AUC
        assert results.curve().thresholds[1] == pytest.approx(probability.max())
        assert "class in 'predicted', and was converted" in results.notes[1]


def test_confidence_beside_a_column_of_another_name(make):
    frame = make(truth=Y, answer=PREDICTED, score=CONFIDENCE)
    assert asked(from_frame, frame) == {"predicted"}
    assert from_frame(frame, predicted="answer").curve().auc == AUC
    as_it_is = pytest.approx(roc_auc_score(Y, CONFIDENCE))
    assert from_frame(frame, predicted=False).curve().auc == as_it_is


def test_predictions_that_are_spelled_otherwise(make):
    numbered = make(y=Y, pred=[f"LABEL_{c}" for c in PREDICTED], score=CONFIDENCE)
    worded = make(y=Y, pred=WORDS[PREDICTED], score=CONFIDENCE)
    assert asked(from_frame, numbered) == asked(from_frame, worded) == {"predicted"}
    assert from_frame(numbered, predicted="pred").curve().auc == AUC
    with pytest.raises(Question, match="spells as the labels do"):
        from_frame(worded, predicted="pred")


def test_columns_may_be_numbered():
    frame = pd.DataFrame({0: Y, 1: CONFIDENCE, 2: PREDICTED})
    assert from_frame(frame, label=0, scores=1, predicted=2).curve().auc == AUC


def test_each_confidence_may_have_its_own_prediction(eager):
    columns = {"a_pred": PREDICTED, "a_score": CONFIDENCE, "b_score": CONFIDENCE}
    assert asked(from_frame, eager(y=Y, **columns)) == {"predicted"}
    one = from_frame(eager(y=Y, **columns), predicted={"a_score": "a_pred"})
    assert asked(from_frame, eager(y=Y, **columns), predicted="a_pred") == {"predicted"}
    each = {"a_score": "a_pred", "b_score": "b_pred"}
    both = from_frame(eager(y=Y, b_pred=1 - PREDICTED, **columns), predicted=each)
    assert one.curve("a_score").auc == AUC
    assert (both.curve("a_score").auc, 1 - both.curve("b_score").auc) == (AUC, AUC)


def test_a_high_score_whose_kind_is_stated_stays_as_it_is(make):
    frame = make(y=Y, y_pred=PREDICTED, score=0.5 + P / 2)
    assert asked(from_frame, frame) == {"predicted"}
    assert from_frame(frame, kind="probability").curve().auc == AUC
    assert from_frame(make(y=Y, y_pred=Y[::-1], age=50 + 40 * P), scores="age").curve().auc == AUC


def test_confidence_among_three_classes_is_refused(make):
    truth = np.arange(12) % 3
    frame = make(y=truth, y_pred=np.roll(truth, 1), score=CONFIDENCE - 0.15)
    options = {"pos_label": 1, "classes": [0, 1, 2]}
    assert asked(from_frame, frame, **options) == {"predicted"}
    assert asked(from_frame, frame, **options, predicted="y_pred") == {"predicted"}


@pytest.mark.parametrize(
    ("name", "training", "test"),
    [("part", "Training set", "hold-out"), ("fold", "train", "val"), ("is_train", True, False),
     ("fold", -1, 0)],
)  # fmt: skip
def test_training_rows_are_not_pooled(make, name, training, test):
    frame = make(**TWICE, **{name: [test] * 12 + [training] * 12})
    assert asked(from_frame, frame, label="label", scores="score") == {"where", "by"}
    assert from_frame(frame, where={name: test}).curve().auc == AUC
    assert from_frame(frame, where={name: [test, training]}).curve().auc == pytest.approx(0.5)
    assert asked(from_frame, frame, where={name: "tset"}) == {"where"}


def test_folds_of_arrays_may_not_be_training_and_test():
    with pytest.raises(ValueError, match="only the test rows"):
        rw.Results(Y, P, folds=["train", "test"] * 6)


def test_a_train_is_also_a_vehicle_and_a_test_has_results(make):
    assert from_frame(make(y=Y, score=P, by=["train", "bus"] * 6, test=Y[::-1])).curve().auc == AUC


def test_kept_rows_keep_their_places(eager):
    frame = eager(label=np.tile(Y, 2), score=np.r_[np.nan, P[1:], P], site=np.repeat([1, 2], 12))
    results = from_frame(frame, where={"site": 2})
    assert list(results.rows(results.curve().at(0.5), "fp")) == [14, 19]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_one_row_among_many_settles_a_doubt(library):
    score = np.sort(np.random.default_rng(0).random(20_000))
    label, last = (score > 0.5).astype(int), np.arange(20_000) == 19_999
    assert asked(from_frame, table_of(library, label=label, score=score)) == {"label"}
    assert from_frame(table_of(library, label=label ^ last, score=score)).curve().auc < 1
    split = np.where(last, "test", "train")
    frame = table_of(library, label=label ^ last, score=score, split=split)
    assert asked(from_frame, frame) == {"where", "by"}
    high = np.where(last, 0.1, 0.5 + score / 2)
    frame = table_of(library, y=label, y_pred=np.arange(20_000) % 2, score=high)
    expected = pytest.approx(roc_auc_score(label, high), abs=1e-4)
    assert from_frame(frame).curve().auc == expected


@pytest.mark.parametrize("name", ["patient_id", "Subject", "imageID"])
def test_an_identifier_that_repeats_makes_clusters(make, name):
    frame = make(label=Y.repeat(3), score=P.repeat(3), **{name: np.arange(12).repeat(3)})
    assert clusters(from_frame(frame)) == name
    assert clusters(from_frame(frame, clusters=False)) is None


def test_guessed_clusters_give_the_interval_of_named_ones():
    ids = np.where(np.arange(36) < 3, np.nan, np.arange(12).repeat(3))
    frame = pd.DataFrame({"label": Y.repeat(3), "score": P.repeat(3), "patient": ids})
    named = rw.Results(frame.label, frame.score, clusters=np.r_[-1, -2, -3, ids[3:]])
    assert from_frame(frame).auc_interval().low == pytest.approx(named.auc_interval().low)


def test_what_repeats_but_names_no_case(eager):
    others = {
        "site_id": [1, 2, 3] * 12,
        "class_id": Y.repeat(3) + 5,
        "Barthel index": [5, 10] * 18,
    }
    frame = eager(label=Y.repeat(3), score=P.repeat(3), **others)
    assert clusters(from_frame(frame)) is None
    assert "Barthel index" in review_table(frame).score_candidates


def test_two_identifiers_that_repeat(eager):
    frame = eager(**TWICE, doc_id=np.arange(24) // 2, query_id=np.arange(24) % 11)
    assert asked(from_frame, frame) == {"clusters"}
    assert clusters(from_frame(frame, clusters="query_id")) == "query_id"


def test_a_tuning_grid(make):
    frame = make(**TWICE, row=np.tile(np.arange(12), 2), mtry=np.repeat([3, 9], 12))
    assert asked(from_frame, frame) == {"model", "where", "clusters"}
    assert from_frame(frame, where={"mtry": 3}).curve().auc == AUC
    assert from_frame(frame, clusters="row").curve().auc == pytest.approx(0.5)


@pytest.mark.parametrize("order", [np.arange(24), np.arange(24).reshape(2, 12).T.ravel()])
def test_a_tuning_grid_without_identifiers(order):
    frame = pd.DataFrame({**TWICE, "depth": np.repeat([3, 9], 12)}).iloc[order]
    assert asked(from_frame, frame) == {"model", "where"}
    assert from_frame(frame, model="depth").curve("3").auc == AUC
    assert from_frame(frame, model=False).curve().auc == pytest.approx(0.5)


def test_a_shuffled_grid_that_lacks_a_row():
    frame = pd.DataFrame(
        {**TWICE, "file": list("abcdefghijkl") * 2, "epoch": np.repeat([1, 2], 12)}
    )
    assert "where" in asked(from_frame, frame[:-1].sample(frac=1, random_state=0))


def test_two_eyes_of_a_patient(make):
    frame = make(**TWICE, patient=np.tile(np.arange(12), 2), eye=np.repeat(["L", "R"], 12))
    assert "clusters" in asked(from_frame, frame)
    assert from_frame(frame, clusters="patient").description.cases == 24


@pytest.mark.parametrize("name", ["Freq", "Anzahl"])
def test_unused_counts(make, name):
    counts, table = [30, 8, 2, 3, 7, 20], {"label": [0, 0, 0, 1, 1, 1], "grade": [1, 2, 3] * 2}
    frame, expected = (
        make(**table, **{name: counts}),
        roc_auc_score(*table.values(), sample_weight=counts),
    )
    assert asked(from_frame, frame, scores="grade") == {"counts"}
    assert from_frame(frame, scores="grade", counts=name).curve().auc == pytest.approx(expected)
    assert from_frame(frame, scores="grade", counts=False).curve().auc == 0.5


def test_a_method_is_a_model_only_where_cases_recur(eager):
    assert from_frame(eager(y=Y, score=P, Method=["A", "B"] * 6)).curve().auc == AUC
    methods = np.repeat(["A", "B"], 12)
    assert from_frame(eager(**TWICE, Method=methods)).curve("A").auc == AUC
    patients = eager(**TWICE, Method=methods, patient=np.arange(24))
    assert from_frame(patients).classifiers == ("score",)
    unproven = eager(label=np.r_[Y, Y[::-1]], score=np.r_[P, P[::-1]], Method=methods)
    assert asked(from_frame, unproven) == {"id", "model", "where"}
    assert from_frame(unproven, model=False).curve().auc == AUC


def test_numbers_in_brackets_are_classes_only_where_they_sum_to_one(make):
    visits = make(y=Y, **{"CRP (0)": P, "CRP (1)": P / 2})
    assert from_frame(visits).classifiers == ("CRP (0)", "CRP (1)")
    assert from_frame(visits, scores="CRP (0)").curve().auc == AUC
    assert from_frame(make(y=Y, **{"m (0)": 1 - P, "m (1)": P})).curve("m").auc == AUC


@pytest.mark.parametrize("names", [["fine", "worn"], [0, 1]])
def test_an_error_column_is_neither_a_class_nor_a_classifier(eager, names):
    names = np.array(names)
    columns = {f"LR ({names[0]})": 1 - P, f"LR ({names[1]})": P, "LR (error)": np.abs(Y - P)}
    frame = eager(y=names[Y], LR=names[PREDICTED], **columns)
    assert asked(from_frame, frame) == {"scores"}
    results = from_frame(frame, scores=list(columns)[:2])
    assert (results.classifiers, results.classes) == (("LR",), tuple(names))
    assert results.curve(target=names[1]).auc == AUC


def test_columns_of_logits(eager):
    frame = eager(y=Y, logit_0=np.arange(12.0), logit_1=np.arange(12) + logit(P))
    assert asked(from_frame, frame) == {"logits"}
    assert from_frame(frame, logits=True).curve().auc == AUC


def test_tables_that_hold_no_truth(eager):
    assert asked(from_frame, eager(FPR=[0, 0.1, 0.4, 1], TPR=[0, 0.6, 0.9, 1])) == {"label"}
    assert asked(from_frame, eager(label=[None] * 12, score=P)) == {"label"}


def test_results_say_which_columns_were_taken(make):
    frame = make(y=Y, score=P, fold=np.repeat(["Fold1", "Fold2"], 6))
    assert "label 'y'; scores 'score'; fold 'fold'" in repr(from_frame(frame))
    assert from_frame(frame, label="y", scores="score").notes == (
        "Taken without being named: fold 'fold'.",
    )
    assert from_frame(frame, label="y", scores="score", fold="fold").notes == ()


def test_explore_takes_a_frame_or_a_path(tmp_path):
    frame = pd.DataFrame({"ill": Y, "x": P})
    frame.to_csv(tmp_path / "a.csv", index=False)
    for data in (frame, tmp_path / "a.csv", str(tmp_path / "a.csv")):
        explorer = rw.explore(data, label="ill", fn_cost=5)
        assert (explorer.results.curve().auc, explorer.fn_cost) == (AUC, 5)
        explorer.close()
