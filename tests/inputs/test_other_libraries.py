"""Models and outputs of other libraries, through stand-ins that behave as they do."""

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy.special import softmax
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rocwidgets as rw
from tests.inputs.asking import asked

RNG = np.random.default_rng(0)
Y = np.arange(60) % 2
X = RNG.normal(size=(60, 3)) + Y[:, None]
GROUPS = np.arange(60) // 4
RISK = GaussianNB().fit(X, Y).predict_proba(X)[:, 1]
AUC = pytest.approx(roc_auc_score(Y, RISK))
MEMBERS = (X + RNG.normal(size=X.shape) > 0.5).astype(int)


class Knn(BaseEstimator):
    """Like PyOD's detectors, it scores anomalies high, and predicts 1 above its threshold."""

    def fit(self, features, labels=None):
        self.decision_scores_ = self.decision_function(features)
        self.threshold_ = np.sort(self.decision_scores_)[-10]
        return self

    def decision_function(self, features):
        return features.sum(axis=1)

    def predict(self, features):
        return (self.decision_function(features) > self.threshold_).astype(int)


class IForest(Knn):
    """PyOD's also has the `offset_` of scikit-learn's detectors."""

    offset_ = -0.5


@pytest.mark.parametrize("detector", [Knn, IForest])
@pytest.mark.parametrize(
    ("names", "options"),
    [([0, 1], {}), ([1, -1], {"pos_label": -1}), (["normal", "attack"], {"pos_label": "attack"})],
)
def test_high_scores_of_pyod_are_anomalies(detector, names, options):
    labels = np.array(names)[Y]
    model = make_pipeline(StandardScaler(with_std=False), detector()).fit(X)
    curve = rw.Results.from_estimators(model, X, labels, **options).curve()
    assert curve.auc == pytest.approx(roc_auc_score(Y, X.sum(axis=1)))
    own = curve.at(curve.at(0).origin.default_threshold)
    assert own.tp + own.fp == model.predict(X).sum()
    folded = rw.Results.cross_validate(detector(), X, labels, **options)
    assert folded.curve().auc == pytest.approx(curve.auc)


def test_pyod_is_told_which_labels_are_anomalies():
    assert asked(rw.Results.from_estimators, Knn().fit(X), X, 2 * Y - 1) == {"pos_label"}
    attacks = np.where(Y, np.where(GROUPS % 2, "scan", "flood"), "normal")
    results = rw.Results.cross_validate(Knn(), X, attacks, pos_label=["scan", "flood"])
    assert results.curve().auc == pytest.approx(roc_auc_score(Y, X.sum(axis=1)))


class Booster:
    """Like LightGBM's, it gives the probability of the class that was coded 1."""

    def predict(self, features):
        return RISK


@pytest.mark.parametrize("target", [-1, 1])
def test_a_booster_of_minus_one_and_one_scores_one(target):
    assert rw.Results.from_estimators(Booster(), X, 2 * Y - 1, pos_label=target).curve().auc == AUC


@pytest.mark.parametrize("coded", [["bad", "good"], ["good", "bad"], [1, 2]])
def test_a_booster_is_told_how_its_labels_were_coded(coded):
    labels = np.array(coded)[Y]
    first = min(coded)
    assert asked(rw.Results.from_estimators, Booster(), X, labels, pos_label=first) == {"classes"}
    for target in coded:
        results = rw.Results.from_estimators(Booster(), X, labels, pos_label=target, classes=coded)
        assert results.curve().auc == AUC


def test_cross_validation_asks_before_it_trains_on_minus_one():
    labels = np.where(GROUPS < 3, -1, Y)
    assert asked(rw.Results.cross_validate, GaussianNB(), X, labels) == {"ignore", "classes"}
    results = rw.Results.cross_validate(GaussianNB(), X, labels, ignore=[-1])
    assert results.fold_auc() == rw.Results.cross_validate(GaussianNB(), X[12:], Y[12:]).fold_auc()
    declared = rw.Results.cross_validate(GaussianNB(), X, labels, classes=[-1, 0, 1])
    assert declared.targets == (-1, 0, 1)


class NeedsFrames(GaussianNB):
    def fit(self, features, labels):
        assert isinstance(features, pd.DataFrame)
        return super().fit(features, labels)


def test_workers_keep_the_configuration_of_scikit_learn():
    model = make_pipeline(StandardScaler(), NeedsFrames())
    # The configuration belongs to a thread, and threads start sooner than processes.
    with sklearn.config_context(transform_output="pandas"), joblib.parallel_config("threading"):
        parallel = rw.Results.cross_validate(model, X, Y, n_jobs=2)
        assert parallel.fold_auc() == rw.Results.cross_validate(model, X, Y).fold_auc()


@pytest.mark.parametrize("given", [{"groups": GROUPS}, {"params": {"groups": GROUPS}}])
def test_routed_groups_reach_the_splitter_and_an_inner_search(given):
    grid = {"var_smoothing": [1e-9, 1]}
    search = selection.GridSearchCV(GaussianNB(), grid, cv=selection.GroupKFold(2))
    models = {"search": search, "plain": GaussianNB()}
    cv = selection.GroupKFold(3)
    with sklearn.config_context(enable_metadata_routing=True):
        results = rw.Results.cross_validate(models, X, Y, cv=cv, **given)
        for name, model in models.items():
            areas = selection.cross_val_score(
                model, X, Y, cv=cv, params={"groups": GROUPS}, scoring="roc_auc"
            )
            assert list(results.fold_auc(name).values()) == pytest.approx(areas)
    assert results.description.clusters == 15


def test_rows_that_no_split_tests_are_said_to_be_left_out():
    results = rw.Results.cross_validate(GaussianNB(), X, Y, cv=selection.TimeSeriesSplit(3))
    assert results.description.left_out == ((15, "that no split tested"),)
    assert results.description.cases == 45


@pytest.mark.parametrize("wrapper", [MultiOutputClassifier, OneVsRestClassifier])
def test_cross_validation_of_several_labels(wrapper):
    model = wrapper(LogisticRegression())
    labels = pd.DataFrame(MEMBERS, columns=list("abc"))
    results = rw.Results.cross_validate(model, X, labels, multilabel=True, cv=3)
    scores = selection.cross_val_predict(model, X, MEMBERS, cv=3, method="predict_proba")
    expected = rw.Results(labels, scores, multilabel=True).class_auc()
    assert results.class_auc() == pytest.approx(expected)


def test_a_row_with_an_unknown_label_is_tested_but_never_trained_on():
    labels = MEMBERS.copy()
    labels[::5, 0] = -1
    model = OneVsRestClassifier(GaussianNB())
    options = {"multilabel": True, "ignore": [-1]}
    results = rw.Results.cross_validate(model, X, labels, groups=GROUPS, cv=3, **options)
    scores = np.empty(labels.shape)
    for train, test in selection.GroupKFold(3).split(X, groups=GROUPS):
        whole = train[train % 5 > 0]
        scores[test] = model.fit(X[whole], labels[whole]).predict_proba(X[test])
    assert results.class_auc() == pytest.approx(rw.Results(labels, scores, **options).class_auc())
    assert "No model was trained on the 12 rows" in str(results.description)


def test_one_pair_of_columns_for_each_label():
    pairs = MultiOutputClassifier(GaussianNB()).fit(X, MEMBERS).predict_proba(X)
    expected = [roc_auc_score(MEMBERS[:, label], pairs[label][:, 1]) for label in range(3)]
    logits = [np.log(pair) + X[:, :1] for pair in pairs]
    for scores, options in ((pairs, {}), ({"bayes": pairs}, {}), (logits, {"logits": True})):
        results = rw.Results(MEMBERS, scores, multilabel=True, **options)
        assert list(results.class_auc().values()) == pytest.approx(expected)
    with pytest.raises(ValueError, match="from_estimators"):
        rw.Results(MEMBERS, [*pairs[:2], pairs[2][:, :1]], multilabel=True)


def pipeline_output(table, names):
    """Return what a text pipeline gives with top_k=None: each row's classes, likeliest first."""
    return [
        [{"label": names[column], "score": float(row[column])} for column in np.argsort(-row)]
        for row in table
    ]


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("names", "labels"), [(["LABEL_0", "LABEL_1"], [0, 1]), (["SPAM", "HAM"], ["spam", "ham"])]
)
def test_records_of_a_text_pipeline(container, names, labels):
    records = pipeline_output(np.c_[1 - RISK, RISK], names)
    for scores in (records, [row[0] for row in records], [row[:1] for row in records]):
        results = rw.Results(np.array(labels)[Y], container(scores), pos_label=labels[1])
        assert results.curve().thresholds[1:] == pytest.approx(np.sort(RISK)[::-1])
        assert results.curve().auc == AUC


def test_records_of_several_classes_or_labels():
    table = softmax(X, axis=1)
    labels = np.array(list("cab"))[GROUPS % 3]
    records = pipeline_output(table, "cab")
    zero_shot = [{"labels": list("cab"), "scores": row.tolist()} for row in table]
    expected = rw.Results(labels, table, classes=list("cab")).class_auc()
    assert rw.Results(labels, records).class_auc() == expected
    assert rw.Results(labels, {"bart": zero_shot}).class_auc() == expected
    members = pd.DataFrame(MEMBERS, columns=list("cab"))
    expected = rw.Results(members, table, multilabel=True).class_auc()
    assert rw.Results(members, records, multilabel=True).class_auc() == expected
    for top_k in (1, 2):
        with pytest.raises(ValueError, match="top_k=None"):
            rw.Results(labels, [row[:top_k] for row in records])


def test_records_that_could_be_misread_are_refused():
    with pytest.raises(ValueError, match="id2label"):
        rw.Results(Y, pipeline_output(np.c_[1 - RISK, RISK], ["NEGATIVE", "POSITIVE"]))
    with pytest.raises(ValueError, match="top_k=None"):
        rw.Results(Y, [{"label": "LABEL_0", "score": 0.5 + risk / 2} for risk in RISK])


def test_class_columns_in_the_wrong_order_are_advised_classes():
    swapped = np.c_[RISK, 1 - RISK]
    note = rw.Results(Y, swapped).auc_interval_or_reason().notes[-1]
    assert "classes=" in note
    assert "direction" not in note
    assert rw.Results(Y, swapped, classes=[1, 0]).curve().auc == AUC
