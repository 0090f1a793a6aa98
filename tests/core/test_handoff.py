import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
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
    features, labels = X.astype(dtype), np.array(classes)[Y]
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
    for scores in (model.predict_proba(features)[:, pos_label], margin):
        results = rw.Results(Y, scores, pos_label=pos_label)
        for target in (0, 1):
            assert_wraps(results.curve(target=target), model, features, Y)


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
