"""Hand a threshold over to scikit-learn, which is imported only then."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.handoff.origin import Origin, Tuning
from rocwidgets.support.arrays import Bools
from rocwidgets.support.estimators import is_outlier_detector, kind_of, layers
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import count_text, listing

if TYPE_CHECKING:
    from sklearn.model_selection import FixedThresholdClassifier

_PASS_THE_SAME_ROWS = (
    "Pass the rows that it was counted on, without dropped ones, and with any weights "
    "or counts as sample_weight=."
)
_WRAP_THE_SAME_FIT = (
    "Wrap the fitted estimator whose own scores were used. Cross-validated scores "
    "came from other fits, which X= cannot prove."
)
_NOT_ITS_MARGINS = (
    "The scores lie from 0 to 1, as after logits=True, so they are hardly the estimator's "
    "decision_function. Choose the threshold on Results.from_estimators, or pass "
    "response_method='decision_function' with X= to prove that they are."
)


@dataclass(frozen=True, eq=False)
class CountCheck:
    """The rows that the user passed, if any, and the counts that the wrapper must give on them."""

    X: object
    y: ArrayLike | None
    sample_weight: ArrayLike | None
    tp: float
    fp: float
    fn: float
    tn: float


def fixed_threshold_classifier(
    estimator: Any,
    method: str | None,
    threshold: float,
    direction: str,
    origin: Origin,
    check: CountCheck,
) -> FixedThresholdClassifier:
    """Return `estimator`, wrapped so that it predicts as a threshold on `origin`'s scores does."""
    origin = _with_classes_of(estimator, origin)
    has_rows = check.X is not None
    # If X gives the counts of rows that have folds, then one fit scored them all.
    if not (has_rows and origin.cross_validated):
        _check_confidence_carries_over(origin.tuning)
    if origin.response_method:
        _check_against_origin(origin, direction, estimator, method)
    method = method or origin.response_method or _likely_method(origin, estimator)
    _check_method(method, origin, estimator, has_rows)

    pos_label = origin.target
    if direction == "lower" and method == "decision_function":
        threshold = -threshold  # scikit-learn negates the scores for the other class.
    elif direction == "lower":
        # 1 - threshold would round; "the other class when above" is the same rule exactly.
        threshold = np.nextafter(threshold, np.inf)
        pos_label = origin.other
    wrapped = require("sklearn.model_selection").FixedThresholdClassifier(
        estimator,
        # A Python float would be rounded to float32 scores before the comparison.
        threshold=np.float64(threshold),
        pos_label=pos_label,
        response_method=method,
    )
    if has_rows:
        _check_counts(wrapped, origin.target, check)
    elif check.y is not None or check.sample_weight is not None:
        raise TypeError("y and sample_weight belong to the rows of X. Pass X too.")
    return wrapped


def _with_classes_of(estimator: Any, origin: Origin) -> Origin:
    """Return `origin` with the estimator's own two labels, or refuse an unsuitable estimator."""
    is_of_pyod = hasattr(layers(estimator)[-1], "decision_scores_")
    if is_outlier_detector(estimator) or is_of_pyod or not hasattr(estimator, "fit"):
        raise ValueError("wrap needs a scikit-learn classifier. Use point.predict on the scores.")
    labels = [origin.target, origin.other]
    classes = np.asarray(getattr(estimator, "classes_", labels), dtype=object).tolist()
    if origin.other is None or len(classes) != 2:
        raise ValueError(
            "wrap needs exactly two classes: with more, a row that is not flagged has no class "
            "to go to. Use point.predict on the target's scores instead."
        )
    # Not as sets: a restored label may equal a class without having its hash.
    if any(label not in classes for label in labels):
        raise ValueError(
            f"The estimator's classes are {listing(classes)}, but the scores were for "
            f"{listing(labels)}. Wrap the estimator that made the scores."
        )
    target, other = (classes[classes.index(label)] for label in labels)
    return replace(origin, target=target, other=other)


def _check_method(method: str, origin: Origin, estimator: Any, has_rows: bool) -> None:
    """Refuse a method that cannot have made the scores."""
    if method not in ("predict_proba", "decision_function"):
        raise ValueError("response_method must be 'predict_proba' or 'decision_function'.")
    came_as_numbers = not origin.response_method
    if came_as_numbers and method == "predict_proba" and not origin.from_0_to_1:
        raise ValueError(
            "The scores go beyond 0 to 1, so they are not predict_proba itself. Choose the "
            "threshold on Results.from_estimators."
        )
    if came_as_numbers and method == "decision_function" and origin.from_0_to_1 and not has_rows:
        raise ValueError(_NOT_ITS_MARGINS)
    if not hasattr(estimator, method):
        raise ValueError(
            f"The threshold is on {method}, which {type(estimator).__name__} does not have. "
            "Wrap the estimator that made the scores, or pass response_method=."
        )


def _check_confidence_carries_over(tuning: Tuning | None) -> None:
    """Refuse to pass a promise about the folds' models on to a model that is fitted again."""
    if tuning is not None and tuning.confidence is not None and tuning.cross_validated:
        raise ValueError(
            "The limit's confidence holds for the cross-validated scores, and not for a model "
            "that is fitted again. Fit the model on part of the rows, choose the threshold on "
            "the rest with rw.Results.from_estimators(model, X_rest, y_rest), and wrap that same "
            "fit. For a threshold without the promise, leave confidence out."
        )


def _check_against_origin(
    origin: Origin, direction: str, estimator: Any, method: str | None
) -> None:
    """Refuse what cannot decide as the point does, where an estimator is known to have scored."""
    used = origin.response_method
    kind = kind_of(estimator)
    if origin.estimator and kind != origin.estimator:
        raise ValueError(
            f"The threshold is for {origin.classifier!r} ({origin.estimator}), and means "
            f"nothing on a {kind}. Wrap that estimator, or make this one active first."
        )
    if method not in (None, used):
        raise ValueError(
            f"The threshold is on {used}, and means nothing on {method}. Leave response_method out."
        )
    first_class = np.unique(np.array([origin.target, origin.other], dtype=object))[0]
    # A decision function is high for the second class, and so low for the first.
    is_low_for_target = used == "decision_function" and origin.target == first_class
    if (direction == "lower") != is_low_for_target:
        raise ValueError(
            "With direction='lower' this rule flags the class that the estimator finds less "
            "likely, which a FixedThresholdClassifier cannot do. Use point.predict instead."
        )


def _likely_method(origin: Origin, estimator: Any) -> str:
    """Return the method that made scores which came as numbers, or ask for it."""
    if origin.from_0_to_1 and hasattr(estimator, "predict_proba"):
        return "predict_proba"
    if origin.from_0_to_1:
        raise ValueError(_NOT_ITS_MARGINS)
    raise ValueError(
        f"The scores came as numbers that cannot be predict_proba of {kind_of(estimator)}. If "
        "they are its decision_function, unchanged, pass response_method='decision_function', "
        "and X= to prove it. Otherwise choose the threshold on Results.from_estimators."
    )


def _check_counts(wrapped: FixedThresholdClassifier, target: Hashable, check: CountCheck) -> None:
    """Refuse a wrapper whose predictions do not give the point's counts."""
    is_flagged = wrapped.predict(check.X) == target
    if check.sample_weight is None:
        weights = np.ones(len(is_flagged))
    else:
        weights = np.asarray(check.sample_weight, dtype=np.float64)

    def compare(noun: str, rows: Bools, expected: float, advice: str) -> None:
        counted = weights[rows].sum()
        if not math.isclose(counted, expected, rel_tol=1e-9):
            raise ValueError(
                f"The point has {count_text(expected)} {noun}, but the wrapped estimator has "
                f"{count_text(counted)} on X. {advice}"
            )

    total = check.tp + check.fp + check.fn + check.tn
    compare("rows", np.ones_like(is_flagged), total, _PASS_THE_SAME_ROWS)
    compare("flagged rows", is_flagged, check.tp + check.fp, _WRAP_THE_SAME_FIT)
    if check.y is not None:
        is_positive = np.ravel(check.y) == target
        compare("positives", is_positive, check.tp + check.fn, _PASS_THE_SAME_ROWS)
        compare("true positives", is_flagged & is_positive, check.tp, _WRAP_THE_SAME_FIT)
