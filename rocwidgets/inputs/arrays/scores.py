"""Work out what `y_score` holds: which classifiers, and which class each column is for."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.core.calibration.reliability import ROUNDING
from rocwidgets.inputs.arrays.columns import is_frame
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.arrays.score_values import as_scores, grades_of
from rocwidgets.inputs.arrays.third_labels import marks_among
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import MAX_CLASSIFIERS, Question, Remedy
from rocwidgets.sources.scores import Scores
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.text.formatting import listing, plural

# The name of a classifier that was given none.
_DEFAULT_NAME = "score"
# Probabilities may be rounded to two decimals. Among many classes the errors mostly cancel.
_ROUNDING_OF_PROBABILITIES = 0.005
_MOST_ROUNDING_ERRORS = 4


@dataclass(frozen=True, eq=False)
class Response:
    """Scores whose meaning is known, as from an estimator. It may stand for any `y_score`.

    `classes` names the columns of `values`; with one score a row, it is the one class that the
    scores point to. `method` is the estimator's method that gave them.
    """

    values: Any
    classes: tuple[Hashable, ...] | None = None
    method: str | None = None
    estimator: str | None = None
    thresholds: Mapping[Hashable, float | None] = field(default_factory=dict)
    # Whether its maker says that low scores point to the class.
    lower: bool = False
    # Whether an outlier detector gave them, which has one score for any number of classes.
    of_anomalies: bool = False
    # The names of ordered categories that `values` holds as their ranks already.
    grades: tuple[str, ...] = ()


def split_classifiers(y_score: Any, labels: Sequence[Hashable]) -> dict[str, Any]:
    """Name each classifier in `y_score`. Named columns are classes if the labels name them."""
    columns = named_columns(y_score)
    if columns is None:
        name = getattr(y_score, "name", None)
        return {name if isinstance(name, str) and name else _DEFAULT_NAME: y_score}
    if _class_names(columns, labels, "y_score") is not None:
        return {_DEFAULT_NAME: y_score}
    if not columns:
        raise ValueError("y_score has no classifiers. Pass scores, or {name: scores}.")
    check_classifier_count(len(columns))
    names = [str(name) for name in columns]
    if len(set(names)) < len(names):
        raise ValueError(f"Classifier names must differ as text: {listing(columns)}. Rename one.")
    return dict(zip(names, columns.values(), strict=True))


def check_classifier_count(count: int, source: str = "y_score") -> None:
    """Refuse more classifiers than anyone compares."""
    if count > MAX_CLASSIFIERS:
        raise ValueError(
            f"{source} gives {plural(count, 'classifier')}, and the limit is {MAX_CLASSIFIERS}. "
            "Are these features, rows or IDs rather than classifiers? Pass only the scores."
        )


def scores_argument(classifier: str) -> str:
    """Return what messages call one classifier's scores."""
    if classifier == _DEFAULT_NAME:
        return "y_score (the scores)"
    return f"y_score (the scores of {classifier!r})"


def named_columns(scores: Any) -> Mapping[Any, Any] | None:
    """Return the columns of a mapping or a frame by name, or None if they have no names."""
    if isinstance(scores, Mapping):
        return scores
    if not is_frame(scores):
        return None
    frame = nw.from_native(scores, eager_only=True)
    names: list[Any] = frame.columns
    if names == list(range(len(names))):
        return None  # pandas numbers the columns that were given no names.
    return {name: frame.get_column(name).to_native() for name in names}


def _class_names(
    columns: Mapping[Any, Any], labels: Sequence[Hashable], name: str
) -> tuple[Hashable, ...] | None:
    """Return the class of each column, or None unless they are named after the labels."""
    find = LabelNames(labels).find
    classes = tuple(plain(key) if find(key) is None else find(key) for key in columns)
    # A label that may mean "not known" needs no column.
    marks = marks_among(labels) if len(labels) > 2 else ()
    labels = [label for label in labels if label in classes or label not in marks]
    absent = [label for label in labels if label not in classes]
    if labels and not absent:
        if len(set(classes)) < len(classes):
            raise ValueError(f"{name} has two columns for one class: {listing(columns)}. Drop one.")
        return classes
    all_name_classes = len(absent) < len(labels) and set(classes) <= set(labels)
    if not all_name_classes or len(classes) < 2:
        return None
    raise ValueError(
        f"{name} has columns for the classes {listing(classes)} but none for {listing(absent)}. "
        "Give every class a column, or rename the columns if they are classifiers."
    )


def as_response(scores: Any, labels: Sequence[Hashable], name: str) -> Response:
    """Return one classifier's scores, with the class of each column where these are named."""
    if isinstance(scores, Response):
        return scores
    columns = named_columns(scores)
    if columns is None:
        return Response(scores)
    classes = _class_names(columns, labels, name)
    if classes is None:
        raise ValueError(
            f"The columns of {name} are {listing(columns)}, but the labels are {listing(labels)}. "
            "Name the columns after the labels, or pass an array with classes=[...]."
        )
    return Response(columns, classes)


def given_columns(classifier: str, response: Response) -> dict[str, Any]:
    """Return the containers that the scores came in, by their names in messages."""
    if not isinstance(response.values, Mapping):
        return {scores_argument(classifier): response.values}
    return {
        f"column {name!r} of {scores_argument(classifier)}": column
        for name, column in response.values.items()
    }


def as_table(classifier: str, response: Response) -> Floats:
    """Return a private copy of the scores, as a matrix of one or more columns."""
    arrays = [
        as_scores(values, name) for name, values in given_columns(classifier, response).items()
    ]
    most_dimensions = 2 if len(arrays) == 1 else 1
    if len({array.shape for array in arrays}) > 1 or not 1 <= arrays[0].ndim <= most_dimensions:
        raise ValueError(
            f"{scores_argument(classifier)} must have one score a row or one column a class, "
            f"but has shape {' and '.join(str(array.shape) for array in arrays)}. Join batches "
            "with np.concatenate. Flatten masks with .reshape(-1), or with .reshape(-1, classes) "
            "once the class axis is the last."
        )
    table = arrays[0] if len(arrays) == 1 else np.stack(arrays).T
    return table[:, None] if table.ndim == 1 else table


def shared_grades(columns: Iterable[Any]) -> tuple[str, ...]:
    """Return the grades of one classifier's columns, if all have the same ordered categories."""
    scales = {grades_of(column) for column in columns}
    return scales.pop() if len(scales) == 1 else ()


def unnamed_column_classes(
    name: str, scores: Scores, labels: Sequence[Hashable], classes: Sequence[Hashable] | None
) -> tuple[Hashable, ...]:
    """Return the classes of columns without names: `classes`, or else the sorted labels."""
    table = scores.values
    order = tuple(labels if classes is None else classes)
    if table.shape[1] != len(order):
        raise ValueError(
            f"{scores_argument(name)} has {plural(table.shape[1], 'column')}, but there are "
            f"{plural(len(order), 'class')}: {listing(order)}. Pass classes=[...] with the class "
            "of each column, or {name: scores} if the columns are classifiers."
        )
    if classes is None and not scores.from_logits and not adding_to_one(table).all():
        raise Question(
            f"The columns of {scores_argument(name)} have no names and are not probabilities "
            "that sum to 1. Several classifiers go in as {name: scores}.",
            Remedy("logits", "if they are logits or log-probabilities", "True"),
            Remedy("classes", "in their order if each is one class's score as it stands", "[...]"),
        )
    return order


def adding_to_one(table: Floats) -> Bools:
    """Return True at each row that could be the classes' probabilities, perhaps rounded."""
    slack = _ROUNDING_OF_PROBABILITIES * min(table.shape[1], _MOST_ROUNDING_ERRORS) + 1e-9
    sums_to_one = np.abs(table.sum(axis=1) - 1) <= slack
    if table.min() >= -ROUNDING:
        return np.asarray(sums_to_one)
    return np.asarray(sums_to_one & (table >= -ROUNDING).all(axis=1))


def directions(direction: Any, classifiers: Sequence[str]) -> dict[str, bool]:
    """Return for each classifier whether its low scores point to the class."""
    if isinstance(direction, Mapping):
        stated = dict.fromkeys(classifiers, "higher")
        stated |= {str(name): value for name, value in direction.items()}
    else:
        stated = dict.fromkeys(classifiers, direction)
    for name, value in stated.items():
        if name not in classifiers:
            raise ValueError(
                f"direction names {name!r}, but the classifiers are {listing(classifiers)}."
            )
        if not isinstance(value, str) or value not in ("higher", "lower"):
            raise ValueError(f"direction must be 'higher' or 'lower', not {value!r}.")
    return {name: value == "lower" for name, value in stated.items()}
