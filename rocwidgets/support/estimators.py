"""Look inside scikit-learn estimators, without importing scikit-learn."""

from typing import Any

# The classes that pass on the scores of an inner estimator unchanged.
_WRAPPER_CLASSES = {"BaseSearchCV", "BaseThresholdClassifier", "FrozenEstimator"}


def final_step(estimator: Any) -> Any:
    """Return the last step of a pipeline, or else the estimator itself."""
    if hasattr(estimator, "steps"):
        _, step = estimator.steps[-1]
        return step
    return estimator


def layers(estimator: Any) -> list[Any]:
    """Return `estimator`, and then each one within it whose scores it passes on unchanged."""
    class_names = {base.__name__ for base in type(estimator).__mro__}
    if "Pipeline" in class_names:
        return [estimator, *layers(final_step(estimator))]
    if not class_names & _WRAPPER_CLASSES:
        return [estimator]
    # Not getattr: a frozen estimator answers with the attributes of the one within.
    attributes = vars(estimator)
    inner = attributes.get("best_estimator_", attributes.get("estimator_", attributes["estimator"]))
    return [estimator, *layers(inner)]


def is_outlier_detector(estimator: Any) -> bool:
    """Return whether this is a fitted detector of scikit-learn, which scores anomalies low."""
    return hasattr(layers(estimator)[-1], "offset_") and not hasattr(estimator, "classes_")


def kind_of(estimator: Any) -> str:
    """Return the name of the class that makes the scores."""
    return type(layers(estimator)[-1]).__name__
