"""Which column plays which role, judged from the names and a sample of the rows."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.core.arrays import Floats
from rocwidgets.core.wording import listing
from rocwidgets.data.columns import as_categories
from rocwidgets.data.problems import warn
from rocwidgets.data.scores import check_classifier_count, describe, sum_to_one
from rocwidgets.data.spelling import folded, words
from rocwidgets.data.tabular.class_columns import ScoreColumns, group_columns
from rocwidgets.data.tabular.table import Table, describe_column

FRAME_CALL = "rw.Results.from_frame(frame"

# Whole names, without case, spaces or punctuation.
_NAMES = {
    "label": re.compile(
        r"(true|actual|gold|class)?(labels?|class|target|outcome|y)(true|test)?"
        r"|(ground)?truth|actual|observed|obs|gt"
    ),
    "fold": re.compile(r"(cv|k|test)?folds?(id|no|nr|number|index|idx)?|resample"),
    "model": re.compile(r"(model|classifier|learner|algorithm|estimator|system|method)(name)?"),
    "weight": re.compile(r"sampleweights?"),
}
# Single words of a name.
_ID_WORD = re.compile(
    r"(row|user|patient|subject|sample|case|record|u|uu)?id|ids|index|idx|unnamed|row|rownames?"
)
_TIME_WORD = re.compile(r"time|timestamp|date")
_WEIGHT_WORD = re.compile(r"w|wt|weights?|counts?")
_SCORE_WORD = re.compile(
    r"y?(scores?|probs?|probas?|preds?|hat)|probabilit(y|ies)|predict(ed|ions?)|logits?|llr"
    r"|confidence|decision|risk|model|classifier|sv[mc]|k?nn|[cd]nn|mlp|forest|rf|tree|logistic"
    r"|logreg|lr|bayes|nb|xgb|xgboost|l?gbm|lightgbm|catboost|boosting"
)


@dataclass(frozen=True)
class Roles:
    """The column for each role: None or empty where there is none, or none is evident."""

    label: Any = None
    scores: tuple[Any, ...] = ()
    fold: Any = None
    model: Any = None
    weight: Any = None
    counts: Any = None
    clusters: Any = None
    id: Any = None
    # The columns of numbers that could be scores, and those that look like identifiers.
    numeric: tuple[Any, ...] = ()
    identifiers: tuple[Any, ...] = ()


def suggest_roles(table: Any, *, label: Any = None) -> Roles:
    """The roles that are evident in a frame or a file's table, perhaps given the `label`.

    >>> import pandas as pd
    >>> roles = suggest_roles(pd.DataFrame({"id": [7, 8], "label": [0, 1], "svm": [0.2, 0.7]}))
    >>> roles.label, roles.scores, roles.fold
    ('label', ('svm',), None)
    """
    table = Table.of(table)
    chosen = {"label": label} if label in table.columns else {}
    return _evident(table.sample(), {**table.declared, **chosen})


def choose_roles(sample: nw.DataFrame[Any], given: Mapping[str, Any], call: str) -> Roles:
    """Complete the `given` roles, or raise an error that shows how to finish the `call`.

    A role is given as a column's name (`scores` as several), as False for none, or as None.
    """
    named: dict[str, Any] = {}
    for role, value in given.items():
        if role == "scores" and value is not None:
            named[role] = tuple(find_column(sample.columns, name, role) for name in value)
        elif value is not None:
            named[role] = value if value is False else find_column(sample.columns, value, role)
    roles = _evident(sample, named)
    if roles.label is None:
        raise _not_evident("the true labels", sample, roles, call)
    if not roles.scores:
        raise _not_evident("the scores", sample, roles, call)
    if roles.label in roles.scores:
        raise ValueError(f"Column {roles.label!r} is given as both the label and a score.")
    spare = [name for name in sample.columns if name not in _taken(roles)]
    for role in ("fold", "model"):
        if role not in named and len(rivals := _called(role, spare)) > 1:
            raise _not_evident(f"the {role}", sample, roles, call, f", {role}={rivals[0]!r}")
    unused = [name for name in spare if _WEIGHT_WORD.fullmatch("".join(words(name)))]
    if unused and not {"scores", "weight", "counts"} & set(named) and roles.weight is None:
        warn(
            f"Column {unused[0]!r} is not used. If it weights the rows, pass "
            f"weight={unused[0]!r} or counts={unused[0]!r}; if not, pass weight=False."
        )
    return roles


def find_column(columns: Sequence[Any], name: Any, role: str) -> Any:
    """The column called `name`, or else the only one that differs in just case or spaces."""
    if not isinstance(name, str | int | np.integer):
        raise TypeError(f"{role} must be the name of a column, not {type(name).__name__}.")
    if name in columns:
        return name
    for key in (folded, words):
        if len(alike := [column for column in columns if key(column) == key(name)]) == 1:
            return alike[0]
    raise ValueError(
        f"There is no column {name!r} for {role}=. The columns are {listing(columns, 40)}."
    )


def classifiers_of(
    sample: nw.DataFrame[Any], columns: Sequence[Any], labels: Sequence[Any]
) -> dict[str, ScoreColumns]:
    """Group `columns` into classifiers, unless they are class probabilities of unknown classes."""
    classifiers = group_columns(columns, labels)
    check_classifier_count(len(classifiers), "The choice of score columns")
    single = [held.columns[0] for held in classifiers.values() if held.classes is None]
    families: dict[str, list[Any]] = {}
    for column in single:
        families.setdefault(re.split(r"[:(_][^:(_]*$", str(column))[0], []).append(column)
    for family in (single, *families.values()):
        numbers = [_numbers(sample.get_column(column)) for column in family]
        if len(family) < 2 or any(values is None for values in numbers):
            continue
        rows = np.array(numbers).T
        rows = rows[~np.isnan(rows).any(axis=1)]
        if len(rows) and sum_to_one(rows):
            raise ValueError(
                f"The columns {listing(family)} sum to 1 like class probabilities, but are not "
                f"named after the labels ({listing(labels)}). Say which is which, as in "
                f"scores={{'model': {{{labels[0]!r}: {family[0]!r}, ...}}}}, or pass "
                "scores={name: column, ...} if they are classifiers."
            )
    return classifiers


def shared_columns(roles: Roles) -> dict[str, Any]:
    """The columns that all classifiers share, by the argument of `Results` that each is for."""
    columns = {
        "y_true": roles.label,
        "folds": roles.fold,
        "sample_weight": roles.weight,
        "counts": roles.counts,
        "clusters": roles.clusters,
    }
    return {argument: column for argument, column in columns.items() if column is not None}


def column_names(
    shared: Mapping[str, Any], classifiers: Mapping[str, ScoreColumns]
) -> dict[str, str]:
    """What messages call the `shared_columns` and each classifier's scores."""
    names = {argument: describe_column(column) for argument, column in shared.items()}
    for name, held in classifiers.items():
        names[describe(name)] = (
            describe_column(held.columns[0])
            if len(held.columns) == 1
            else f"the set of columns {listing(held.columns)}"
        )
    return names


def only_scored_class(
    classifiers: Mapping[str, ScoreColumns], labels: Sequence[Hashable]
) -> Hashable:
    """The text label that every column is named after, as in "svm:yes" and "forest:yes"."""
    scored = {held.classes for held in classifiers.values()}
    only = scored.pop() if len(scored) == 1 else None
    named = only is not None and len(only) == 1 and isinstance(only[0], str) and only[0] in labels
    return only[0] if only and named else None


def _evident(sample: nw.DataFrame[Any], named: Mapping[str, Any]) -> Roles:
    roles = Roles(**{role: value for role, value in named.items() if value is not False})
    numbers = {
        name: values[~np.isnan(values)]
        for name in sample.columns
        if (values := _numbers(sample.get_column(name))) is not None
    }
    for role in _NAMES:
        found = _called(role, [name for name in sample.columns if name not in _taken(roles)])
        # A column called "y" or "model" may as well hold scores.
        found = [name for name in found if role == "weight" or not _fractional(numbers.get(name))]
        if role not in named and len(found) == 1:
            roles = replace(roles, **{role: found[0]})
    free = [name for name in sample.columns if name not in _taken(roles)]
    identifiers = [name for name in free if _is_identifier(name, numbers.get(name))]
    free = [name for name in free if name not in identifiers and not _called("fold", [name])]
    if roles.label is None and not _called("label", free)[1:]:
        roles = replace(roles, label=_only_possible_label(sample, free, numbers))
    numeric = {name: numbers[name] for name in free if name in numbers and name != roles.label}
    scores = roles.scores if "scores" in named else _evident_scores(sample, roles.label, numeric)
    # A "shock index" is never taken for a score, but it may be chosen as one.
    possible = {
        *numeric,
        *scores,
        *(name for name in identifiers if _fractional(numbers.get(name))),
    }
    offered = tuple(name for name in sample.columns if name in possible)
    identifiers = [] if named.get("id") is False else identifiers
    return replace(roles, scores=scores, numeric=offered, identifiers=tuple(identifiers))


def _only_possible_label(
    sample: nw.DataFrame[Any], free: Sequence[Any], numbers: Mapping[Any, Floats]
) -> Any:
    possible = [
        name
        for name in free
        if not _fractional(numbers.get(name)) and 2 <= len(_values(sample, name)) < len(sample)
    ]
    if len(possible) != 1 or _has(possible[0], _SCORE_WORD) or _has(possible[0], _WEIGHT_WORD):
        return None
    return possible[0] if len(_values(sample, possible[0])) <= max(2, len(sample) // 3) else None


def _evident_scores(
    sample: nw.DataFrame[Any], label: Any, numeric: Mapping[Any, Floats]
) -> tuple[Any, ...]:
    labels = () if label is None else _values(sample, label)
    # A column of nothing but labels holds predicted labels, unless it is named like "tree:yes".
    graded = [
        name
        for name, values in numeric.items()
        if not set(values) <= set(labels) or not len(values) or re.search(r"[:(]", str(name))
    ]
    try:
        groups = group_columns(graded, labels).values()
    except ValueError:
        return ()
    of_classes = {name for held in groups if held.classes for name in held.columns}
    others = [name for name in graded if name not in of_classes]
    named = [name for name in others if _has(name, _SCORE_WORD)]
    unnamed = [name for name in others if name not in named and not _has(name, _TIME_WORD)]
    unnamed = [name for name in unnamed if not _has(name, _WEIGHT_WORD)]
    if of_classes or named:
        # Other numbers are features, unless they too could be probabilities.
        if any(_fractional(numeric[name]) and _within_unit(numeric[name]) for name in unnamed):
            return ()
        return tuple(name for name in numeric if name in of_classes or name in named)
    return tuple(unnamed) if all(_fractional(numeric[name]) for name in unnamed) else ()


def _numbers(column: nw.Series[Any]) -> Floats | None:
    """The column as numbers, if most of it is: one bad cell must not hide a classifier."""
    if column.dtype.is_numeric():
        # Arrow refuses to round large integers, which get a clearer message later.
        real = column if column.dtype.is_integer() else column.cast(nw.Float64)
        return np.asarray(real.to_numpy(), dtype=np.float64)
    if column.dtype not in (nw.String, nw.Object):
        return None
    cells = [str(cell) for cell in column.to_list()]
    parsed = {cell: _number(cell) for cell in set(cells)}
    numbers = np.array([parsed[cell] for cell in cells])
    filled = len(cells) - column.null_count()
    return numbers if 2 * np.count_nonzero(~np.isnan(numbers)) > filled else None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _values(sample: nw.DataFrame[Any], name: Any) -> tuple[Any, ...]:
    try:
        return as_categories(sample.get_column(name).to_native(), str(name)).values
    except (TypeError, ValueError):
        return ()  # Lists and other nested values are no labels.


def _is_identifier(name: Any, numbers: Floats | None) -> bool:
    if _fractional(numbers) and _has(name, _SCORE_WORD):
        return False  # As in "risk index".
    return not words(name) or _has(name, _ID_WORD)


def _fractional(numbers: Floats | None) -> bool:
    return numbers is not None and bool(np.any(np.floor(numbers) < numbers))


def _within_unit(numbers: Floats) -> bool:
    return bool(np.all((numbers >= 0) & (numbers <= 1)))


def _has(name: Any, word: re.Pattern[str]) -> bool:
    return any(word.fullmatch(each) for each in words(name))


def _called(role: str, columns: Sequence[Any]) -> list[Any]:
    return [name for name in columns if _NAMES[role].fullmatch("".join(words(name)))]


def _taken(roles: Roles) -> set[Any]:
    single = roles.label, roles.fold, roles.model, roles.weight, roles.counts, roles.clusters
    return {*single, roles.id, *roles.scores}


def _not_evident(
    what: str, sample: nw.DataFrame[Any], roles: Roles, call: str, more: str = ""
) -> ValueError:
    label = "..." if roles.label is None else repr(roles.label)
    scores = listing((roles.scores or roles.numeric)[:12]) or "..."
    return ValueError(
        f"It is not evident which column holds {what}. The columns are "
        f"{listing(sample.columns, 40)}. Name the ones that you mean, as in "
        f"{call}, label={label}, scores=[{scores}]{more})."
    )
