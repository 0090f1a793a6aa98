"""Turn the outputs of scikit-learn and Hugging Face models into plain columns of scores."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import as_numbers, as_series
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.arrays.tensors import first_entry, is_array
from rocwidgets.text.formatting import listing

# What a Hugging Face model calls its classes when they were given no names.
_NUMBERED_CLASS = re.compile(r"LABEL_(\d+)")
_ALL_CLASSES = "Call the pipeline with top_k=None, so that every class has its score."


def pairs_as_columns(scores: Any, labels: int, rows: int, logits: bool, name: str) -> object:
    """Return a column for each label, if `scores` has one (rows, 2) array for each.

    That is scikit-learn's `predict_proba` for several labels. Other scores come back as they are.
    """
    if not isinstance(scores, list | tuple) or len(scores) != labels:
        return scores
    if not all(is_array(part) and np.ndim(part) == 2 and len(part) == rows for part in scores):
        return scores
    pairs = [as_numbers(part, name) for part in scores]
    for position, pair in enumerate(pairs):
        if pair.shape[1] != 2:
            raise ValueError(
                f"Array {position} of {name} has shape {pair.shape}, and not a column each for "
                "0 and 1. Use Results.from_estimators, which knows the class of each column."
            )
    # The difference of the two logits is the log odds of the label.
    return np.column_stack([pair[:, 1] - pair[:, 0] if logits else pair[:, 1] for pair in pairs])


def records_as_columns(
    scores: Any, labels: Sequence[Hashable], multilabel: bool, name: str
) -> object:
    """Return {class: scores}, if `scores` are the records of a Hugging Face pipeline.

    Other scores come back as they are.
    """
    entries = _entries(scores)
    if entries is None or _by_class(first_entry(entries)) is None:
        return scores
    records = [_by_class(entry) or {} for entry in entries]
    classes = list(dict.fromkeys(label for record in records for label in record))
    if max(map(len, records)) == 1 and not multilabel:
        records = _with_other_class(records, classes, labels, name)
    if any(0 < len(record) < len(classes) for record in records):
        raise ValueError(f"Some rows of {name} lack the scores of some classes. {_ALL_CLASSES}")
    columns: dict[Hashable, Any] = {
        spelled: [record.get(label, np.nan) for record in records]
        for label, spelled in zip(classes, _as_labelled(classes, labels, name), strict=True)
    }
    if nw.dependencies.is_pandas_series(scores):
        return nw.dependencies.get_pandas().DataFrame(columns, index=scores.index)
    return columns


def _entries(scores: Any) -> Any:
    """Return the entries of a column that could hold records, or else None."""
    if isinstance(scores, list | tuple):
        return scores
    if isinstance(scores, np.ndarray):
        return scores if scores.dtype == object and scores.ndim else None
    series = as_series(scores)
    if series is None or series.dtype not in (nw.Object, nw.Struct, nw.List):
        return None
    first = first_entry(series.head(100).to_list())
    return series.to_list() if _by_class(first) else None


def _by_class(entry: Any) -> dict[Hashable, Any] | None:
    """Return one row's score for each class, or None if it is not a pipeline's."""
    if isinstance(entry, Mapping) and {"labels", "scores"} <= entry.keys():
        return dict(zip(entry["labels"], entry["scores"], strict=True))
    is_list = isinstance(entry, list | tuple | np.ndarray) and np.iterable(entry)
    records = entry if is_list else [entry]
    if len(records) and all(map(_is_record, records)):
        return {record["label"]: record["score"] for record in records}
    return None


def _is_record(entry: object) -> bool:
    return isinstance(entry, Mapping) and {"label", "score"} <= entry.keys()


def _with_other_class(
    records: Sequence[Mapping[Hashable, Any]],
    classes: Sequence[Hashable],
    labels: Sequence[Hashable],
    name: str,
) -> list[dict[Hashable, Any]]:
    """Add the other class to records of the predicted class alone. There must be two classes."""
    scores = [score for record in records for score in record.values()]
    two_classes = len(classes) == len(labels) == 2
    if not (two_classes and 0.5 <= min(scores) <= max(scores) <= 1):
        raise ValueError(f"{name} has only the score of each predicted class. {_ALL_CLASSES}")
    return [
        dict.fromkeys(classes, 1 - max(record.values())) | dict(record) if record else {}
        for record in records
    ]


def _as_labelled(
    classes: Sequence[Hashable], labels: Sequence[Hashable], name: str
) -> Sequence[Hashable]:
    """Return the pipeline's classes as the true labels spell them."""
    find = LabelNames(labels).find
    if any(find(label) is not None for label in classes):
        return classes
    numbered = [_NUMBERED_CLASS.fullmatch(str(label)) for label in classes]
    numbers = [int(match[1]) for match in numbered if match]
    if len(numbers) == len(classes) and any(find(number) is not None for number in numbers):
        return numbers
    raise ValueError(
        f"{name} is for the classes {listing(classes, 6)}, but the labels are "
        f"{listing(labels, 6)}. Write the labels in the model's words: see its config.id2label."
    )
