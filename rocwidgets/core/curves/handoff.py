"""Hand a threshold over to scikit-learn, which loads only then."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocwidgets.core.curves.origin import Origin, Tuning
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import count_text, listing

_PASS_SCORES_ON = {"BaseSearchCV", "BaseThresholdClassifier", "FrozenEstimator"}
_NOT_ITS_MARGINS = (
    "The scores lie from 0 to 1, as after logits=True, so they are hardly the estimator's "
    "decision_function. Choose the threshold on Results.from_estimators, or pass "
    "response_method='decision_function' with X= to prove that they are."
)


def fixed_threshold_classifier(
    origin: Origin,
    threshold: float,
    direction: str,
    estimator: Any,
    method: str | None,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
    cells: Sequence[float] = (),
) -> Any:
    """Wrap `estimator` so that its predictions are those of a threshold on `origin`'s scores.

    With `X`, it must give these `cells` (TP, FP, FN, TN) there.
    """
    target, other = origin.target, origin.other
    is_of_pyod = hasattr(layers(estimator)[-1], "decision_scores_")
    if is_outlier_detector(estimator) or is_of_pyod or not hasattr(estimator, "fit"):
        raise ValueError("wrap needs a scikit-learn classifier. Use point.predict on the scores.")
    known = np.asarray(getattr(estimator, "classes_", [target, other]), dtype=object).tolist()
    if other is None or len(known) != 2:
        raise ValueError(
            "wrap needs exactly two classes: with more, a row that is not flagged has no class "
            "to go to. Use point.predict on the target's scores instead."
        )
    # Not as sets: a restored label may equal a class without having its hash.
    if target not in known or other not in known:
        raise ValueError(
            f"The estimator's classes are {listing(known)}, but the scores were for "
            f"{listing([target, other])}. Wrap the estimator that made the scores."
        )
    target, other = (known[known.index(label)] for label in (target, other))
    origin = replace(origin, target=target, other=other)
    # Where X gives the counts of rows with folds, one fit scored them all.
    one_fit_will_be_proved = X is not None and origin.cross_validated
    if not one_fit_will_be_proved:
        _check_confidence_carries_over(origin.tuning)
    if origin.response_method:
        _check_against_origin(origin, direction, estimator, method)
    method = method or origin.response_method or _likely_method(origin, estimator)
    if method not in ("predict_proba", "decision_function"):
        raise ValueError("response_method must be 'predict_proba' or 'decision_function'.")
    bare = not origin.response_method
    if bare and method == "predict_proba" and not origin.from_0_to_1:
        raise ValueError(
            "The scores go beyond 0 to 1, so they are not predict_proba itself. Choose the "
            "threshold on Results.from_estimators."
        )
    if bare and method == "decision_function" and origin.from_0_to_1 and X is None:
        raise ValueError(_NOT_ITS_MARGINS)
    if not hasattr(estimator, method):
        raise ValueError(
            f"The threshold is on {method}, which {type(estimator).__name__} does not have. "
            "Wrap the estimator that made the scores, or pass response_method=."
        )
    flagged = target
    if direction == "lower" and method == "decision_function":
        threshold = -threshold  # scikit-learn negates the scores for the other class.
    elif direction == "lower":
        # 1 - threshold would round; "the other class when above" is the same rule exactly.
        threshold, flagged = np.nextafter(threshold, np.inf), other
    wrapped = require("sklearn.model_selection").FixedThresholdClassifier(
        estimator,
        # A Python float would be rounded to float32 scores before the comparison.
        threshold=np.float64(threshold),
        pos_label=flagged,
        response_method=method,
    )
    if X is not None:
        _check_counts(wrapped, target, cells, X, y, weights)
    elif y is not None or weights is not None:
        raise TypeError("y and sample_weight belong to the rows of X. Pass X too.")
    return wrapped


def final_step(estimator: Any) -> Any:
    """The last step of a pipeline, or else the estimator itself."""
    return getattr(estimator, "steps", [(None, estimator)])[-1][1]


def layers(estimator: Any) -> list[Any]:
    """`estimator`, and each one within it whose scores it passes on unchanged."""
    kinds = {kind.__name__ for kind in type(estimator).__mro__}
    if "Pipeline" in kinds:
        return [estimator, *layers(final_step(estimator))]
    if not kinds & _PASS_SCORES_ON:
        return [estimator]
    # Its own attributes only: a frozen estimator answers with those of the one within.
    held = vars(estimator)
    inner = held.get("best_estimator_", held.get("estimator_", held["estimator"]))
    return [estimator, *layers(inner)]


def is_outlier_detector(estimator: Any) -> bool:
    """Whether this is a fitted detector of scikit-learn, which scores anomalies low."""
    return hasattr(layers(estimator)[-1], "offset_") and not hasattr(estimator, "classes_")


def kind_of(estimator: Any) -> str:
    """The name of the class that makes the scores."""
    return type(layers(estimator)[-1]).__name__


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
    used, kind = origin.response_method, kind_of(estimator)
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
    points_down = used == "decision_function" and origin.target == first_class
    if (direction == "lower") != points_down:
        raise ValueError(
            "With direction='lower' this rule flags the class that the estimator finds less "
            "likely, which a FixedThresholdClassifier cannot do. Use point.predict instead."
        )


def _likely_method(origin: Origin, estimator: Any) -> str:
    if origin.from_0_to_1 and hasattr(estimator, "predict_proba"):
        return "predict_proba"
    if origin.from_0_to_1:
        raise ValueError(_NOT_ITS_MARGINS)
    raise ValueError(
        f"The scores came as numbers that cannot be predict_proba of {kind_of(estimator)}. If "
        "they are its decision_function, unchanged, pass response_method='decision_function', "
        "and X= to prove it. Otherwise choose the threshold on Results.from_estimators."
    )


def _check_counts(
    wrapped: Any, target: Hashable, cells: Sequence[float], X: Any, y: Any, weights: Any
) -> None:
    flagged = wrapped.predict(X) == target
    weights = np.ones(len(flagged)) if weights is None else np.asarray(weights, dtype=np.float64)
    tp, fp, fn, _ = cells
    wanted = {"rows": (np.ones_like(flagged), sum(cells)), "flagged rows": (flagged, tp + fp)}
    if y is not None:
        positive = np.ravel(y) == target
        wanted |= {"targets": (positive, tp + fn), "true positives": (flagged & positive, tp)}
    for what, (members, count) in wanted.items():
        if not math.isclose(found := weights[members].sum(), count, rel_tol=1e-9):
            cure = (
                "Pass the rows that it was counted on, without dropped ones, and with any weights "
                "or counts as sample_weight=."
                if what in ("rows", "targets")
                else "Wrap the fitted estimator whose own scores were used. Cross-validated scores "
                "came from other fits, which X= cannot prove."
            )
            raise ValueError(
                f"The point has {count_text(count)} {what}, but the wrapped estimator has "
                f"{count_text(found)} on X. {cure}"
            )
