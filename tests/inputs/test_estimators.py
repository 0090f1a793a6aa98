import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_classification
from sklearn.ensemble import (
    BaggingClassifier,
    IsolationForest,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, make_scorer, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import rocwidgets as rw
from tests.inputs.asking import asked
from tests.oracles import assert_close

X, Y = make_classification(60, 4, flip_y=0.3, random_state=1)
GROUPS = np.arange(60) // 4
INDEX = pd.Index([f"row {n}" for n in range(60, 0, -1)])
REPEATED = selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
SHUFFLED = selection.ShuffleSplit(4, test_size=0.4, random_state=0)
CELLS = ("tp", "fp", "fn", "tn")


def test_fitted_estimators_by_either_method_and_for_either_class():
    labels = np.array(["ill", "well"])[Y]
    models = [GaussianNB().fit(X, labels), make_pipeline(StandardScaler(), SVC()).fit(X, labels)]
    results = rw.Results.from_estimators(models, X, labels, pos_label="ill")
    assert results.classifiers == ("GaussianNB", "SVC")
    bayes, svm = results.curve("GaussianNB"), results.curve("SVC")
    assert_close(bayes.auc, roc_auc_score(Y == 0, models[0].predict_proba(X)[:, 0]))
    assert_close(svm.thresholds[1:], np.unique(models[1].decision_function(X)))
    assert (
        bayes._ranked.origin.default_threshold,
        svm._ranked.origin.default_threshold,
    ) == (
        0.5,
        0,
    )
    assert svm.at(0).tp == sum((models[1].predict(X) == "ill") & (Y == 0))


def test_each_of_three_classes_gets_its_own_column():
    features, labels = load_iris(return_X_y=True)
    model = LinearSVC().fit(features, labels)
    results = rw.Results.from_estimators(model, features, labels)
    for target, scores in enumerate(model.decision_function(features).T):
        assert_close(results.curve(target=target).auc, roc_auc_score(labels == target, scores))


@pytest.mark.parametrize(
    "around",
    [
        lambda svc: svc,
        lambda svc: make_pipeline(StandardScaler(), svc),
        lambda svc: selection.GridSearchCV(make_pipeline(svc), {"svc__C": [1]}, cv=2),
        lambda svc: selection.GridSearchCV(
            SVC(), {"decision_function_shape": [svc.decision_function_shape]}, cv=2
        ),
        lambda svc: FrozenEstimator(svc.fit(*load_iris(return_X_y=True))),
        lambda svc: StackingClassifier([("bayes", GaussianNB())], svc, cv=2),
    ],
)
def test_columns_for_pairs_of_classes_are_refused_inside_any_wrapper(around):
    iris = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match="'ovr'"):
        rw.Results.from_estimators(around(SVC(decision_function_shape="ovo")).fit(*iris), *iris)
    results = rw.Results.from_estimators(around(SVC()).fit(*iris), *iris)
    assert results.curve(target=2).auc > 0.95


@pytest.mark.parametrize("around", [OneVsRestClassifier, BaggingClassifier])
def test_wrappers_that_make_columns_for_the_classes_are_taken(around):
    iris = load_iris(return_X_y=True)
    model = around(SVC(decision_function_shape="ovo")).fit(*iris)
    assert rw.Results.from_estimators(model, *iris).curve(target=2).auc > 0.9


@pytest.mark.parametrize("around", [lambda m: m, make_pipeline, CalibratedClassifierCV])
def test_a_frozen_classifier_is_not_cross_validated(around):
    with pytest.raises(ValueError, match="from_estimators"):
        rw.Results.cross_validate(around(FrozenEstimator(GaussianNB().fit(X, Y))), X, Y)


def test_a_frozen_transformer_is_cross_validated():
    model = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), GaussianNB())
    assert len(rw.Results.cross_validate(model, X, Y).folds) == 5


@pytest.mark.parametrize("method", ["auto", "decision_function"])
@pytest.mark.parametrize("flagged", [0, 1])
@pytest.mark.parametrize("tuned", [False, True])
def test_the_default_threshold_is_the_classifiers_own(method, flagged, tuned):
    model = selection.FixedThresholdClassifier(
        LogisticRegression(), threshold=0.7, pos_label=flagged, response_method=method
    )
    if tuned:
        scoring = make_scorer(f1_score, pos_label=flagged)
        model = selection.TunedThresholdClassifierCV(
            LogisticRegression(), scoring=scoring, response_method=method, cv=2
        )
    model = make_pipeline(StandardScaler(), model).fit(X, Y)
    results = rw.Results.from_estimators(model, X, Y)
    for target in (0, 1):
        curve = results.curve(target=target)
        point = curve.at(curve._ranked.origin.default_threshold)
        assert point.tp + point.fp == sum(model.predict(X) == target)


def test_only_a_threshold_that_all_folds_share_is_marked():
    fixed = selection.FixedThresholdClassifier(GaussianNB(), threshold=0.2)
    tuned = selection.TunedThresholdClassifierCV(GaussianNB(), cv=2)
    results = rw.Results.cross_validate([fixed, tuned], X, Y, cv=3)
    marked = [results.curve(name)._ranked.origin.default_threshold for name in results.classifiers]
    assert marked == [0.2, None]


def test_results_show_as_a_table_in_which_names_stay_text():
    page = rw.Results([0, 1], {"<b>": [0.2, 0.7]})._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_estimators_that_give_no_scores_are_refused():
    with pytest.raises(ValueError, match="Fit it first"):
        rw.Results.from_estimators(GaussianNB(), X, Y)
    with pytest.raises(TypeError, match="neither predict_proba"):
        rw.Results.from_estimators(LinearRegression().fit(X, Y), X, Y)
    with pytest.raises(ValueError, match="Name them"):
        rw.Results.from_estimators([GaussianNB(), GaussianNB()], X, Y)


@pytest.mark.parametrize(
    ("cv", "groups"),
    [(3, None), (REPEATED, None), (SHUFFLED, None), (selection.GroupKFold(3), GROUPS)],
    ids=["plain", "repeated", "shuffled", "grouped"],
)
def test_fold_areas_are_scikit_learns(cv, groups):
    models = {"bayes": GaussianNB(), "svm": LinearSVC()}
    results = rw.Results.cross_validate(models, X, Y, cv=cv, groups=groups)
    for name, model in models.items():
        areas = selection.cross_val_score(model, X, Y, cv=cv, groups=groups, scoring="roc_auc")
        assert_close(list(results.fold_auc(name).values()), areas)
        assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("model", "features", "n_jobs"),
    [
        (LogisticRegression(), sparse.coo_array(X), None),
        (LogisticRegression(), X.tolist(), None),
        (LogisticRegression(), pd.DataFrame(X, index=INDEX), 2),
        (SVC(kernel="precomputed"), X @ X.T, None),
    ],
    ids=["sparse", "lists", "frame on two jobs", "kernel"],
)
def test_containers_of_features(model, features, n_jobs):
    results = rw.Results.cross_validate(model, features, list(Y), cv=3, n_jobs=n_jobs)
    areas = selection.cross_val_score(model, features, Y, cv=3, scoring="roc_auc")
    assert_close(list(results.fold_auc().values()), areas)


def test_weights_and_the_index_follow_their_rows():
    weights, cv = np.arange(60) % 4, selection.KFold(3, shuffle=True, random_state=0)
    frame = pd.DataFrame(X, index=INDEX)
    results = rw.Results.cross_validate(GaussianNB(), frame, Y, cv=cv, sample_weight=weights)
    scores = selection.cross_val_predict(GaussianNB(), X, Y, cv=cv, method="predict_proba")[:, 1]
    assert_close(results.curve().auc, roc_auc_score(Y, scores, sample_weight=weights))
    alarms = INDEX[(scores >= 0.5) & (Y == 0) & (weights > 0)]
    assert results.rows(results.curve().at(0.5), "fp").equals(alarms)


def test_the_index_of_x_names_the_rows_of_a_fitted_estimator():
    frame = pd.DataFrame(X, index=INDEX)
    model = GaussianNB().fit(frame, Y)
    results = rw.Results.from_estimators(model, frame, Y)
    missed = INDEX[(model.predict(frame) == 0) & (Y == 1)]
    assert results.rows(results.curve().at(0.5), "fn").equals(missed)


@pytest.mark.parametrize("groups", [GROUPS, [("site", g) for g in GROUPS]], ids=["ints", "tuples"])
def test_a_number_of_folds_keeps_groups_together_as_clusters(groups):
    rows = rw.Results.cross_validate(GaussianNB(), X, Y, cv=3, groups=groups)._source.rows
    np.testing.assert_array_equal(rows.clusters.codes, GROUPS[rows.input_positions])
    assert len(set(zip(rows.clusters.codes, rows.folds.codes, strict=True))) == 15


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_that_divides_a_group_is_refused():
    with pytest.raises(ValueError, match="both training and test"):
        rw.Results.cross_validate(GaussianNB(), X, Y, cv=SHUFFLED, groups=GROUPS)


@pytest.mark.parametrize(("cv", "test_to_train"), [(REPEATED, 1 / 2), (SHUFFLED, 2 / 3)])
def test_a_row_counts_once_however_often_it_was_scored(cv, test_to_train):
    results = rw.Results.cross_validate(GaussianNB(), X, Y, cv=cv)
    tested = np.unique(np.concatenate([test for _, test in cv.split(X, Y)]))
    point = results.curve().at(0.5)
    assert_close([point.tp + point.fn, point.fp + point.tn], np.bincount(Y[tested])[::-1])
    assert sorted(np.concatenate([results.rows(point, cell) for cell in CELLS])) == list(tested)
    assert_close(results._case("GaussianNB", 1).folds.test_to_train, test_to_train)


def test_holding_out_stays_within_a_repeat():
    splits = list(REPEATED.split(X, Y))
    both, *each = (
        rw.Results.cross_validate(GaussianNB(), X, Y, cv=cv).held_out()
        for cv in (splits, splits[:3], splits[3:])
    )
    for cell in CELLS:
        assert getattr(both, cell) == np.mean([getattr(repeat, cell) for repeat in each])
    with pytest.raises(rw.UndefinedCurve, match="share no rows"):
        rw.Results.cross_validate(GaussianNB(), X, Y, cv=SHUFFLED).held_out()


def test_leave_one_out_can_only_be_pooled():
    cv = selection.LeaveOneOut()
    with pytest.warns(rw.DataWarning, match="leave-one-out"):
        results = rw.Results.cross_validate(GaussianNB(), X, Y, cv=cv)
    scores = selection.cross_val_predict(GaussianNB(), X, Y, cv=cv, method="predict_proba")
    assert_close(results.curve().auc, roc_auc_score(Y, scores[:, 1]))


def test_a_class_that_a_fold_never_met_shifts_no_column():
    features, labels = load_iris(return_X_y=True)
    with pytest.warns(rw.DataWarning, match="trained without class"):
        results = rw.Results.cross_validate(GaussianNB(), features, labels, cv=selection.KFold(3))
    for target in range(3):
        assert results.curve(target=target).at(1e-300).tp == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": np.where(np.arange(60) == 7, -1, 1)}, "negative.*position 7"),
        ({"counts": np.where(np.arange(60) == 7, np.nan, 1)}, "missing.*position 7"),
        ({"sample_weight": [1, 2]}, "2 rows"),
        ({"direction": "up"}, "direction"),
        ({"pos_label": "1"}, "pos_label"),
        ({"weigths": 1}, "weigths"),
        ({"folds": GROUPS}, "folds"),
    ],
)
def test_bad_options_are_refused_before_any_fit(options, message):
    cannot_be_fitted = LogisticRegression(C=-1)
    with pytest.raises((ValueError, TypeError), match=message):
        rw.Results.cross_validate(cannot_be_fitted, X, Y, cv=SHUFFLED, **options)


@pytest.mark.parametrize(
    ("normal", "odd", "options"),
    [(0, 1, {}), (1, -1, {}), ("ok", "odd", {"pos_label": "odd"}), (0, 1, {"direction": "lower"})],
)
def test_low_scores_of_a_detector_are_anomalies(normal, odd, options):
    features, labels = X * (1 + 3 * Y[:, None]), np.array([normal, odd])[Y]
    for detector in (IsolationForest(n_estimators=5), LocalOutlierFactor(novelty=True)):
        model = make_pipeline(StandardScaler(), detector).fit(features[Y == 0])
        curve = rw.Results.from_estimators(model, features, labels, **options).curve()
        assert_close(curve.auc, roc_auc_score(Y, -model.score_samples(features)))
        assert curve.at(0).tp == sum((model.predict(features) == -1) & (Y == 1))
    assert rw.Results.cross_validate(model, features, labels, **options).curve().auc > 0.8
    with pytest.raises(ValueError, match="novelty=True"):
        rw.Results.from_estimators(LocalOutlierFactor().fit(X), X, Y)


class Booster:
    """Like LightGBM's, it predicts probabilities and knows no classes."""

    def __init__(self, labels, columns):
        self.model, self.columns = GaussianNB().fit(X, labels), columns

    def predict(self, features):
        return self.model.predict_proba(features)[:, self.columns]


def test_boosters():
    two, three = Booster(Y, 1), Booster(GROUPS % 3, slice(None))
    for target in (0, 1):
        results = rw.Results.from_estimators(two, X, Y, pos_label=target)
        assert_close(results.curve().auc, roc_auc_score(Y, two.predict(X)))
    expected = roc_auc_score(GROUPS % 3, three.predict(X), multi_class="ovr")
    assert_close(rw.Results.from_estimators(three, X, GROUPS % 3).auc(), expected)
    with pytest.raises(ValueError, match="softprob"):
        rw.Results.from_estimators(two, X, GROUPS % 3)
    with pytest.raises(TypeError, match="from_estimators"):
        rw.Results.cross_validate(two, X, Y)


def test_params_are_cut_to_the_training_rows():
    params = {"sample_weight": pd.Series(1 + np.arange(60) % 7, INDEX) ** 3}
    results = rw.Results.cross_validate(GaussianNB(), X, Y, params=params)
    areas = selection.cross_val_score(GaussianNB(), X, Y, params=params, scoring="roc_auc")
    assert_close(list(results.fold_auc().values()), areas)


@pytest.mark.parametrize("listed", [False, True])
def test_ignored_rows_are_neither_fitted_nor_scored(listed):
    features, labels = np.r_[X, X[:9]], np.r_[Y, [-100] * 9]
    splits = list(selection.StratifiedKFold(3).split(X, Y))
    cv = [(np.r_[a, 60:65], np.r_[b, 65:69]) for a, b in splits] if listed else 3
    assert "ignore" in asked(rw.Results.cross_validate, GaussianNB(), features, labels, cv=cv)
    results = rw.Results.cross_validate(GaussianNB(), features, labels, cv=cv, ignore=[-100])
    assert results.fold_auc() == rw.Results.cross_validate(GaussianNB(), X, Y, cv=3).fold_auc()
    model = GaussianNB().fit(X, Y)
    results = rw.Results.from_estimators(model, features, labels, ignore=[-100])
    assert_close(results.curve().auc, roc_auc_score(Y, model.predict_proba(X)[:, 1]))


@pytest.mark.parametrize("model", [OneVsRestClassifier(GaussianNB()), RandomForestClassifier(3)])
def test_fitted_estimators_with_several_labels(model):
    labels = np.c_[Y, GROUPS % 2]
    given = model.fit(X, labels).predict_proba(X)
    scores = np.array(given)[:, :, 1].T if isinstance(given, list) else given
    results = rw.Results.from_estimators(model, X, labels, multilabel=True)
    assert_close(results.auc(), roc_auc_score(labels, scores))
