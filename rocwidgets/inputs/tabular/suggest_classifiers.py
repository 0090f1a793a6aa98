"""Group columns of scores into classifiers, by names such as "model:class"."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from rocwidgets.inputs.arrays.name_matching import LabelNames, words
from rocwidgets.inputs.tabular.cells import within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.roles import ScoreColumns
from rocwidgets.text.formatting import listing

_PROBABILITY_OF = re.compile(
    r"(prediction_score|probability|proba|prob|p|\.pred|logits?)[ _.]?(.+)", re.IGNORECASE
)
# Each colon or bracket gives a reading as long as the name, so only the first few count.
_MOST_MARKS = 8


class ClassColumn(NamedTuple):
    """A column's name, read as that of a model and a class."""

    model: str
    label: Any


def group_into_classifiers(
    evidence: Evidence, scores: Sequence[Any], labels: Sequence[Hashable], logits: bool = False
) -> dict[str, ScoreColumns]:
    """Return the classifiers in the columns `scores`. One that names no class stands alone."""
    class_columns = find_class_columns(evidence, scores, labels, logits)
    grouped: dict[Any, list[Any]] = {}
    for column in scores:
        model = class_columns[column].model if column in class_columns else None
        grouped.setdefault((model, column) if model is None else (model, None), []).append(column)

    classifiers: dict[str, ScoreColumns] = {}
    for (model, column), columns in grouped.items():
        name = str(column) if model is None else model or "score"
        classes = None if model is None else tuple(class_columns[each].label for each in columns)
        if classes and len(set(classes)) < len(classes):
            raise ValueError(f"Two of {listing(columns)} are for one class. Leave one out.")
        if name in classifiers:
            raise ValueError(
                f"The columns {listing([*classifiers[name].columns, *columns])} would give two "
                f"classifiers called {name!r}. Name only the scores, with scores=[...]."
            )
        classifiers[name] = ScoreColumns(tuple(columns), classes)
    return classifiers


def find_class_columns(
    evidence: Evidence, columns: Sequence[Any], labels: Sequence[Hashable], logits: bool = False
) -> dict[Any, ClassColumn]:
    """Return those of `columns` that hold one class's scores, by their names and their values."""
    by_name = _read_names(columns, labels)
    if logits or not by_name:
        return by_name
    # The table's other columns show what a chosen one is, too.
    in_table = _read_names(evidence.columns, labels)
    confirmed: list[Any] = []
    for model in {each.model for each in by_name.values()}:
        classes = {name: each.label for name, each in in_table.items() if each.model == model}
        confirmed += _confirmed_by_values(evidence, model, classes, labels)
    return {name: each for name, each in by_name.items() if name in confirmed}


def _read_names(columns: Sequence[Any], labels: Sequence[Hashable]) -> dict[Any, ClassColumn]:
    known = LabelNames(labels)
    class_columns = {}
    for column in columns:
        for model, text in readings(column):
            if known.find(text) is not None:
                class_columns[column] = ClassColumn(model, known.find(text))
                break
    # A class may have a column but no rows.
    models = {each.model for each in class_columns.values()} - {""}
    labels_are_numbers = not any(isinstance(label, str) for label in labels)
    for column in columns:
        for model, text in readings(column):
            if model in models and column not in class_columns:
                is_number = labels_are_numbers and re.fullmatch(r"-?[0-9]+", text)
                class_columns[column] = ClassColumn(model, int(text) if is_number else text)
    return class_columns


def _confirmed_by_values(
    evidence: Evidence, model: str, classes: dict[Any, Hashable], labels: Sequence[Hashable]
) -> list[Any]:
    """Return the columns of one model that do hold the scores of their `classes`."""
    if evidence.sum_to_one(list(classes)):
        return list(classes)
    labelled = [name for name, label in classes.items() if label in labels]
    # The number in "CRP (1)" may as well be a day or a dose.
    numbered = all(re.fullmatch(r"-?[\d.]+", str(classes[name])) for name in labelled)
    if not numbered or not model or are_logits(model) or evidence.sum_to_one(labelled):
        return labelled
    others = [label for name, label in classes.items() if name != labelled[0]]
    stands_alone = all(isinstance(label, str) for label in others)
    numbers = evidence.sampled_numbers(labelled[0])
    return labelled if stands_alone and numbers is not None and within(numbers, 0, 1) else []


def are_logits(model: str) -> bool:
    """Return whether a model's columns are called logits."""
    return "logit" in model.casefold()


def readings(column: Any) -> Iterator[ClassColumn]:
    """Yield each way to read a column's name as a model and a class."""
    name = str(column)
    yield ClassColumn("", name)
    for mark in islice(re.finditer(r"[:(]", name), _MOST_MARKS):
        model = name[: mark.start()].strip()
        rest = name[mark.end() :].strip()
        if mark[0] == ":":
            yield ClassColumn(model, rest)
        elif rest.endswith(")"):
            yield ClassColumn(model, rest[:-1])
    match = _PROBABILITY_OF.fullmatch(name)
    # "p1" and "prob_yes" name a class, but "price" does not.
    if match and (match[2].isdigit() or match.end(1) < match.start(2)):
        yield ClassColumn(match[1], match[2])


def match_with_labels(scores: ScoreColumns, label_columns: Sequence[Any]) -> ScoreColumns:
    """Give multilabel scores the labels that they are named after, as "p_cat" is, if all are."""
    classes = []
    for score in scores.columns:
        contained = [label for label in label_columns if set(words(label)) <= set(words(score))]
        classes.append(max(contained, key=lambda label: len(words(label)), default=None))
    if scores.classes or len(classes) != len(label_columns) or set(classes) != set(label_columns):
        return scores
    return ScoreColumns(scores.columns, tuple(classes))
