"""Get the scores of one fitted model, and work out which class they point to."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rocwidgets.inputs.arrays.labels import positive_labels
from rocwidgets.inputs.arrays.scores import Response
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.support.arrays import Floats
from rocwidgets.support.estimators import is_outlier_detector, kind_of, layers
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing


@dataclass(frozen=True)
class Task:
    """What the user said of the labels, for models that do not know their own classes."""

    # The labels that count, or None if a row may have several.
    labels: tuple[Hashable, ...] | None
    # The arguments `pos_label` and `classes`.
    positives: tuple[Hashable, ...]
    classes: tuple[Hashable, ...] | None

    @classmethod
    def of(cls, labels: tuple[Hashable, ...] | None, options: Mapping[str, Any]) -> Self:
        """Return the task that the keywords of `Results` describe."""
        classes = None if options["classes"] is None else tuple(map(plain, options["classes"]))
        return cls(labels, positive_labels(options["pos_label"], labels or ()), classes)


def response_of(name: str, model: Any, X: Any, task: Task) -> Response:
    """Return the scores that `model` gives to `X`, with what is known of their meaning."""
    if is_booster(model):
        return _of_booster(name, model, X, task)
    # PyOD's IForest would also pass for a detector of scikit-learn, which points the other way.
    if hasattr(layers(model)[-1], "decision_scores_"):
        return _of_pyod_detector(name, model, X, task)
    if is_outlier_detector(model):
        return _of_detector(name, model, X, task.labels)
    return _of_classifier(name, model, X, task.labels is None)


def is_booster(model: Any) -> bool:
    """Return whether `model` came from `xgboost.train` or `lightgbm.train`."""
    return type(model).__name__ == "Booster"


def _of_booster(name: str, model: Any, X: Any, task: Task) -> Response:
    labels = task.labels
    # XGBoost's `predict` takes only its own DMatrix, and `inplace_predict` all else.
    in_place = hasattr(model, "inplace_predict") and not hasattr(X, "num_row")
    values = np.asarray(model.inplace_predict(X) if in_place else model.predict(X))
    if values.ndim == 1 and labels is not None and len(labels) > 2:
        raise ValueError(
            f"{name!r} gives one number a row for {len(labels)} classes. Train it with the "
            "objective 'multi:softprob' or 'multiclass'."
        )
    if labels is None:
        return Response(values)
    if values.ndim == 1:
        return Response(values, _class_coded_1(name, task))
    # It was trained on classes that are numbered from 0.
    numbers = tuple(range(values.shape[1]))
    return Response(values, numbers if set(labels) <= set(numbers) else None)


def _class_coded_1(name: str, task: Task) -> tuple[Hashable, ...] | None:
    """Return the class that a booster's one score is for, or None if that is the target."""
    labels = task.labels or ()
    if set(labels) <= {0, 1} or set(labels) == {-1, 1}:
        return (1,)
    if task.classes is not None:
        return tuple(label for label in task.classes if label in labels)[1:]
    # Label encoders give 1 to the second class, and `y == target` gives it to the target.
    if len(labels) == 2 and task.positives == labels[:1]:
        raise Question(
            f"{name!r} does not tell which of {listing(labels)} it was trained to score high.",
            Remedy("classes", "in the order of their codes in training", "[coded 0, coded 1]"),
            values=labels,
        )
    return None


def _of_pyod_detector(name: str, model: Any, X: Any, task: Task) -> Response:
    # High scores are anomalies: those labelled 1 beside 0, as it predicts, or else the target.
    labels = task.labels or ()
    anomalies = (1,) if set(labels) == {0, 1} else task.positives
    if not anomalies:
        raise Question(
            f"Which label marks the anomalies that {name!r} finds? They are {listing(labels)}.",
            Remedy("pos_label", "to name it"),
            values=labels,
        )
    # It flags the scores that are strictly above its threshold.
    threshold = getattr(layers(model)[-1], "threshold_", None)
    thresholds: dict[Hashable, float | None] = dict.fromkeys(labels)
    if threshold is not None:
        above = float(np.nextafter(float(threshold), np.inf))
        thresholds = {label: above if label in anomalies else float(threshold) for label in labels}
    scored = next((label for label in anomalies if label in labels), anomalies[0])
    return Response(
        model.decision_function(X),
        classes=(scored,),
        method="decision_function",
        estimator=kind_of(model),
        thresholds=thresholds,
        of_anomalies=True,
    )


def _of_detector(name: str, model: Any, X: Any, labels: tuple[Hashable, ...] | None) -> Response:
    if not hasattr(model, "decision_function"):
        raise ValueError(f"{name!r} cannot score new rows. Fit it with novelty=True.")
    # Low scores are anomalies: those labelled -1 beside 1, as it predicts, or else the target.
    anomalies = (-1,) if set(labels or ()) == {-1, 1} else None
    return Response(
        model.decision_function(X),
        classes=anomalies,
        method="decision_function",
        estimator=kind_of(model),
        lower=True,
        of_anomalies=True,
    )


def _of_classifier(name: str, model: Any, X: Any, multilabel: bool) -> Response:
    thresholded = next(filter(_has_own_threshold, layers(model)), None)
    # A classifier's own threshold applies to the method that it names.
    named_method = "auto" if thresholded is None else thresholded.response_method
    methods = (named_method, "predict_proba", "decision_function")
    method = next((method for method in methods if hasattr(model, method)), None)
    if method is None:
        raise TypeError(
            f"{name!r} has neither predict_proba nor decision_function, and predicted labels "
            "make no curve. Use a classifier that gives scores."
        )
    if not hasattr(model, "classes_"):
        raise ValueError(
            f"{name!r} is not a fitted classifier (it has no classes_). Fit it first, use "
            "Results.cross_validate, or pass its scores to Results."
        )
    output = getattr(model, method)(X)
    if multilabel:
        # Some give a matrix, and others the two classes' probabilities for each label.
        if isinstance(output, list):
            pairs = zip(output, model.classes_, strict=True)
            output = np.column_stack([part @ (classes == 1) for part, classes in pairs])
        return Response(output, None, method, kind_of(model))
    values = np.asarray(output)
    classes = tuple(map(plain, model.classes_))
    if values.ndim > 1 and not _has_a_column_a_class(model, X, method, values):
        raise ValueError(
            f"{method} of {name!r} does not give one column for each of its {len(classes)} "
            "classes. For an SVC, set decision_function_shape='ovr'."
        )
    thresholds = {}
    if thresholded is not None:
        thresholds = _own_thresholds(thresholded, method, values, model.predict(X))
    # One score a row points to the second class.
    scored = classes[1:] if values.ndim == 1 else classes
    return Response(values, scored, method, kind_of(model), thresholds)


def _has_a_column_a_class(model: Any, X: Any, method: str, values: Floats) -> bool:
    if values.shape[1:] != (len(model.classes_),):
        return False
    # Three classes also have three pairs.
    return not (method == "decision_function" and _is_pairwise(model, X, values))


def _is_pairwise(model: Any, X: Any, values: Floats) -> bool:
    """Return whether the columns are for the pairs of classes, and not for the classes."""
    if shape := getattr(layers(model)[-1], "decision_function_shape", None):
        return bool(shape == "ovo")
    if values.shape[1] != 3 or not hasattr(model, "predict"):
        return False
    # An ensemble may pass such columns on. Its predictions then follow the pairs' votes.
    winners = np.where(values > 0, [0, 0, 1], [1, 2, 2])
    votes = (winners[:, :, None] == np.arange(3)).sum(axis=1)
    predicted = np.ravel(model.predict(X))
    classes = np.asarray(model.classes_)
    agree_with_votes = np.sum(classes[votes.argmax(axis=1)] == predicted)
    agree_with_columns = np.sum(classes[values.argmax(axis=1)] == predicted)
    return bool(agree_with_votes > agree_with_columns)


def _has_own_threshold(model: Any) -> bool:
    selection = require("sklearn.model_selection")
    kinds = selection.FixedThresholdClassifier, selection.TunedThresholdClassifierCV
    return isinstance(model, kinds)


def _own_thresholds(
    model: Any, method: str, values: Floats, predicted: Any
) -> dict[Hashable, float]:
    """Return the threshold for each of two classes that reproduces the model's predictions."""
    classes = [plain(label) for label in model.classes_]
    threshold = model.best_threshold_ if hasattr(model, "best_threshold_") else model.threshold
    if threshold == "auto":
        threshold = 0.5 if method == "predict_proba" else 0.0
    # A tuned classifier does not tell which class its threshold is for, but its predictions do.
    scores_of_second = values if values.ndim == 1 else values[:, 1]
    fits_second = np.array_equal(scores_of_second >= threshold, predicted == classes[1])
    flags_second = fits_second and getattr(model, "pos_label", None) != classes[0]
    if values.ndim == 1:
        return dict.fromkeys(classes, float(threshold if flags_second else -threshold))
    flagged, other = (1, 0) if flags_second else (0, 1)
    # A row on the threshold goes to the flagged class, so it must stay below the other's.
    must_stay_below = values[values[:, flagged] >= threshold, other].astype(np.float64)
    just_above = np.nextafter(must_stay_below.max(initial=-np.inf), np.inf)
    return {
        classes[flagged]: float(threshold),
        classes[other]: float(max(1 - threshold, just_above)),
    }
