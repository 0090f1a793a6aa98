"""Group columns of scores into classifiers, by names such as "model:class"."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from rocwidgets.inputs.arrays.name_matching import LabelNames, words
from rocwidgets.inputs.tabular.cells import within
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.roles import ScoreColumns
from rocwidgets.text.formatting import listing

# "p1" and "prob_yes" name a class, but "price" does not.
_PROBABILITY_OF = re.compile(
    r"(prediction_score|probability|proba|prob|p|\.pred|logits?)(?:[ _.]|(?=\d+$))(.+)",
    re.IGNORECASE,
)
# Each colon or bracket gives a reading as long as the name, so only the first few count.
_MOST_MARKS = 8


def group_into_classifiers(
    scores: Sequence[Any], owners: Mapping[Any, tuple[str, Hashable]]
) -> dict[str, ScoreColumns]:
    """Return the classifiers among the scores. A column without an owner stands alone."""
    groups: dict[str, dict[Hashable, Any]] = {}
    for column in scores:
        model, label = owners.get(column, (str(column), None))
        group = groups.setdefault(model or "score", {})
        if group and (label is None or label in group or None in group):
            raise ValueError(
                f"Two columns give the same scores of {model or 'score'!r}, such as "
                f"{listing([column, *group.values()], 4)}. Leave one out of scores=[...]."
            )
        group[label] = column
    return {
        name: ScoreColumns(tuple(group.values()), None if None in group else tuple(group))
        for name, group in groups.items()
    }


def class_columns(reading: Reading) -> dict[Any, tuple[str, Hashable]]:
    """Return the model and the class of each column that holds one class's scores."""
    table = reading.table
    known = LabelNames(reading.labels)
    families: dict[str, dict[Any, str]] = {}
    for column in (*reading.roles.scores, *reading.spare):
        readings = list(_readings(str(column)))
        model, text = next((r for r in readings if known.find(r[1]) is not None), readings[-1])
        families.setdefault(model, {})[column] = text

    owners: dict[Any, tuple[str, Hashable]] = {}
    for model, texts in families.items():
        classes = {c: known.find(text) for c, text in texts.items() if known.find(text) is not None}
        if classes and model and table.sum_to_one(list(texts)):
            # A class may have a column but no rows.
            classes = {c: _as_label(text, reading.labels) for c, text in texts.items()} | classes
        if classes and not (model and _may_be_visits(reading, model, classes)):
            owners |= {column: (model, label) for column, label in classes.items()}
    return owners


def _may_be_visits(reading: Reading, model: str, classes: dict[Any, Hashable]) -> bool:
    """Return whether the number in a name such as "CRP (1)" may be a day or a dose."""
    are_logits = reading.options.get("logits") or "logit" in model.casefold()
    if are_logits or not all(re.fullmatch(r"-?[\d.]+", str(label)) for label in classes.values()):
        return False
    if len(classes) > 1:
        return not reading.table.sum_to_one(list(classes))
    return not within(reading.table.sample.numbers(*classes), 0, 1)


def _as_label(text: str, labels: Sequence[Hashable]) -> Hashable:
    return int(text) if text.isdecimal() and not isinstance(labels[0], str) else text


def _readings(name: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read a column's name as a model and a class."""
    yield "", name
    if match := _PROBABILITY_OF.fullmatch(name):
        yield match[1], match[2]
    for mark in islice(re.finditer(r":|\((?=.*\)$)", name), _MOST_MARKS):
        rest = name[mark.end() :] if mark[0] == ":" else name[mark.end() : -1]
        yield name[: mark.start()].strip(), rest.strip()


def match_with_labels(scores: ScoreColumns, label_columns: Sequence[Any]) -> ScoreColumns:
    """Give multilabel scores the labels that they are named after, as "p_cat" is, if all are."""
    classes = []
    for score in scores.columns:
        contained = [label for label in label_columns if set(words(label)) <= set(words(score))]
        classes.append(max(contained, key=lambda label: len(words(label)), default=None))
    if scores.classes or len(classes) != len(label_columns) or set(classes) != set(label_columns):
        return scores
    return ScoreColumns(scores.columns, tuple(classes))
