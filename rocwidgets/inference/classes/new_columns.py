"""Find each class's column among new scores, to which its threshold is applied."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.columns import as_array
from rocwidgets.inputs.arrays.model_outputs import pairs_as_columns
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.arrays.scores import named_columns
from rocwidgets.text.formatting import listing, plural


def columns_by_class(
    scores: Any, classes: Sequence[Hashable], *, in_order: bool
) -> dict[Hashable, Any]:
    """Return the column of each of `classes`, by its name or, if they are `in_order`, its place."""
    columns = named_columns(scores)
    if columns is not None:
        return _by_name(columns, classes)
    if not in_order:
        raise ValueError(
            "The columns of scores have no names, and these points were joined without their "
            "order. Name the columns after the classes, or give OperatingPoints columns=[...] "
            "with the class of each column."
        )
    if isinstance(scores, list | tuple) and scores and np.ndim(scores[0]) == 2:
        scores = pairs_as_columns(scores, len(classes), len(scores[0]), False, "scores")
    matrix = as_array(scores, "scores")
    if matrix.ndim == 1 and len(classes) == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2 or matrix.shape[1] != len(classes):
        raise ValueError(
            f"scores has shape {matrix.shape}, but needs a row for each case and "
            f"{plural(len(classes), 'column')}, for {listing(classes)} in that order."
        )
    return dict(zip(classes, matrix.T, strict=True))


def _by_name(columns: Mapping[Any, Any], classes: Sequence[Hashable]) -> dict[Hashable, Any]:
    find = LabelNames(classes).find
    names_of: dict[Hashable, list[Any]] = {}
    for name in columns:
        names_of.setdefault(find(name), []).append(name)
    if unclear := [label for label in classes if len(names_of.get(label, [])) != 1]:
        raise ValueError(
            f"scores needs exactly one column named after each of {listing(unclear)}, and has "
            f"{listing(columns)}. Rename them, or pass an array in the order {listing(classes)}."
        )
    return {label: columns[names_of[label][0]] for label in classes}
