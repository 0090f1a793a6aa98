import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import rocwidgets as rw

X, Y = make_classification(30, 4, flip_y=0.3, random_state=0)
MODELS = {
    "probabilities": LogisticRegression(),
    "ties": KNeighborsClassifier(),
    "pipeline": make_pipeline(StandardScaler(), LinearSVC()),
}


def assert_wraps(curve, model, features, labels, **options):
    """At both trivial rules, at scores, and a hair to either side of one."""
    middle = curve.thresholds[len(curve.thresholds) // 2]
    near = np.nextafter(middle, [-np.inf, np.inf])
    for threshold in [*curve.thresholds[[0, 1, -2, -1]], middle, *near]:
        point = curve.at(threshold)
        wrapped = point.wrap(model, **options)
        assert isinstance(wrapped, FixedThresholdClassifier)
        flagged = labels[wrapped.predict(features) == point.target]
        assert (sum(flagged == point.target), sum(flagged != point.target)) == (point.tp, point.fp)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("classes", [("ill", "well"), (False, True), (1, -1)], ids=str)
def test_wrap_decides_as_the_point_does_for_either_class(name, dtype, classes):
    features = X.astype(dtype)
    labels = np.array(classes)[Y]
    model = clone(MODELS[name]).fit(features, labels)
    results = rw.Results.from_estimators(model, features, labels)
    for target in classes:
        assert_wraps(results.curve(target=target), model, features, labels)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("pos_label", [0, 1])
def test_wrap_of_scores_that_came_as_arrays(dtype, pos_label):
    features = X.astype(dtype)
    model = LogisticRegression().fit(features, Y)
    margin = model.decision_function(features) * (1 if pos_label else -1)
    by_method = {None: model.predict_proba(features)[:, pos_label], "decision_function": margin}
    for method, scores in by_method.items():
        results = rw.Results(Y, scores, pos_label=pos_label)
        for target in (0, 1):
            assert_wraps(results.curve(target=target), model, features, Y, response_method=method)


@pytest.mark.parametrize("change", [lambda p: 100 * p, np.log], ids=["per cent", "logarithm"])
@pytest.mark.parametrize("method", [None, "predict_proba", "decision_function"])
def test_changed_probabilities_are_not_deployed(change, method):
    model = LogisticRegression().fit(X, Y)
    point = rw.Results(Y, change(model.predict_proba(X)[:, 1])).curve().best()
    proof = {"X": X} if method == "decision_function" else {}
    with pytest.raises(ValueError, match=r"from_estimators|own scores"):
        point.wrap(model, response_method=method, **proof)


def test_probabilities_are_not_taken_for_a_margin():
    point = rw.Results(Y, LogisticRegression().fit(X, Y).predict_proba(X)).curve().best()
    with pytest.raises(ValueError, match="response_method"):
        point.wrap(LinearSVC().fit(X, Y))


@pytest.mark.parametrize("weights", [None, np.arange(30) % 3 / 7])
def test_rows_prove_the_counts(weights):
    model = LogisticRegression().fit(X, Y)
    point = rw.Results.from_estimators(model, X, Y, sample_weight=weights).curve().best()
    flagged = point.wrap(model, X=X, y=Y, sample_weight=weights).predict(X)
    assert np.sum(flagged * (1 if weights is None else weights)) == pytest.approx(
        point.tp + point.fp
    )
    with pytest.raises(ValueError, match="rows that it was counted on"):
        point.wrap(model, X=X[3:])
    with pytest.raises(ValueError, match="own scores"):
        point.wrap(LogisticRegression(C=1e-3).fit(X, Y), X=X, sample_weight=weights)


def test_labels_prove_which_rows_are_flagged():
    model = LogisticRegression().fit(X, Y)
    point = rw.Results.from_estimators(model, X, Y).curve().best()
    with pytest.raises(ValueError, match="true positives"):
        point.wrap(model, X=X[::-1], y=Y)


@pytest.mark.parametrize(
    "around", [lambda m: m, make_pipeline, FrozenEstimator, lambda m: GridSearchCV(m, {}, cv=2)]
)
def test_a_wrapper_is_of_the_kind_within_it_and_an_ensemble_is_not(around):
    def wrapped(model):
        return around(model.fit(X, Y)).fit(X, Y)

    point = rw.Results.from_estimators(wrapped(LogisticRegression()), X, Y).curve().best()
    assert point.wrap(LogisticRegression().fit(X, Y), X=X).threshold == point.threshold
    for other in (RandomForestClassifier(3), BaggingClassifier(LogisticRegression(), 2)):
        with pytest.raises(ValueError, match="means nothing"):
            point.wrap(wrapped(other))


@pytest.mark.parametrize("name", MODELS)
def test_an_unfitted_estimator_can_be_wrapped_and_then_fitted(name):
    fitted = clone(MODELS[name]).fit(X, Y)
    curve = rw.Results.from_estimators(fitted, X, Y).curve(target=0)
    for point in (curve.best(), curve.at(curve.flag_nothing)):
        flagged = clone(point.wrap(MODELS[name])).fit(X, Y).predict(X) == 0
        assert flagged.sum() == point.tp + point.fp


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("target", [0, 1])
def test_a_rule_against_the_estimators_own_direction_is_refused(name, target):
    model = clone(MODELS[name]).fit(X, Y)
    point = rw.Results.from_estimators(model, X, Y, direction="lower").curve(target=target).best()
    with pytest.raises(ValueError, match="direction"):
        point.wrap(model)


def test_another_estimator_or_method_is_refused():
    model = LogisticRegression().fit(X, Y)
    point = rw.Results.from_estimators(model, X, Y).curve().best()
    with pytest.raises(ValueError, match="means nothing on decision_function"):
        point.wrap(model, response_method="decision_function")
    with pytest.raises(ValueError, match="means nothing on a LinearSVC"):
        point.wrap(LinearSVC().fit(X, Y))
    of_array = rw.Results(Y, model.predict_proba(X)).curve().best()
    with pytest.raises(ValueError, match="LinearSVC does not have"):
        of_array.wrap(LinearSVC().fit(X, Y), response_method="predict_proba")
    with pytest.raises(ValueError, match="classes are 5, 6"):
        point.wrap(LogisticRegression().fit(X, Y + 5))


def test_more_than_two_classes_are_refused():
    iris = load_iris(return_X_y=True)
    model = KNeighborsClassifier().fit(*iris)
    with pytest.raises(ValueError, match="exactly two classes"):
        rw.Results.from_estimators(model, *iris).curve(target=1).best().wrap(model)


@pytest.mark.parametrize("options", [{"kind": "score"}, {"pos_label": 0, "direction": "lower"}])
def test_probabilities_are_wrapped_whatever_they_are_taken_for(options):
    model = LogisticRegression().fit(X, Y)
    assert_wraps(rw.Results(Y, model.predict_proba(X)[:, 1], **options).curve(), model, X, Y)


def test_a_threshold_on_the_sigmoid_is_not_put_on_the_margins():
    model = LinearSVC().fit(X, Y)
    point = rw.Results(Y, model.decision_function(X), logits=True).choose("youden")
    with pytest.raises(ValueError, match="from_estimators"):
        point.wrap(model, response_method="decision_function")
    again = rw.Results.from_estimators(model, X, Y).choose("youden")
    assert again.wrap(model).predict(X).sum() == point.tp + point.fp
