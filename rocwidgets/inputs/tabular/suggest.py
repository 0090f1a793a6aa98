"""Step 1: give a role to each column whose role is evident. Whatever is not stays open."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from rocwidgets.inputs.arrays.scores import check_classifier_count
from rocwidgets.inputs.arrays.training_rows import is_split_name
from rocwidgets.inputs.tabular import cases, follow_up, names
from rocwidgets.inputs.tabular.cells import fractional, holds_vectors, within
from rocwidgets.inputs.tabular.class_columns import (
    class_columns,
    group_into_classifiers,
    match_with_labels,
)
from rocwidgets.inputs.tabular.known_tools import known_tool
from rocwidgets.inputs.tabular.predictions import looks_like_confidence, separates_labels
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.roles import ScoreColumns, as_tuple
from rocwidgets.sources.problems import MAX_CLASSIFIERS


def suggest_roles(reading: Reading) -> Reading:
    """Return the reading with the roles that were named, and the others that leave no doubt."""
    for role, columns in known_tool(reading.table.columns).roles.items():
        if reading.roles.is_open(role) and reading.roles.taken.isdisjoint(as_tuple(columns)):
            reading = reading.with_roles(**{role: columns})
    reading = _suggesting(
        reading, fold=_fold, weight=_weight, label=_label, time=_time, scores=_scores
    )
    if reading.roles.label is None:
        return reading
    reading = _with_target(reading.with_roles(classifiers=_classifiers(reading)))
    reading = reading.with_roles(predicted=_predicted(reading))
    reading = _suggesting(reading, model=_model, id=_pairing_id)
    return _suggesting(_with_repeats(reading), clusters=_clusters)


def _suggesting(reading: Reading, **suggestions: Callable[[Reading], Any]) -> Reading:
    """Fill in these roles one after another, unless they are settled."""
    for role, suggest in suggestions.items():
        if reading.roles.is_open(role):
            reading = reading.with_roles(**{role: suggest(reading)})
    return reading


def _only(columns: list[Any]) -> Any:
    return columns[0] if len(columns) == 1 else None


def _without_fractions(reading: Reading, columns: list[Any]) -> list[Any]:
    return [name for name in columns if not fractional(reading.table.sample.numbers(name))]


def _data_columns(reading: Reading) -> list[Any]:
    """Return the spare columns that are not called like identifiers, splits or weights."""

    def is_data(name: Any) -> bool:
        if names.is_identifier_name(name) or is_split_name(name):
            return False
        return names.SCORE.matches(name) or not names.BOOKKEEPING.matches(name)

    return list(filter(is_data, reading.spare))


def _fold(reading: Reading) -> tuple[Any, ...]:
    # Rows without a fold would be dropped, and a suggestion must cost no rows.
    column = _only(_without_fractions(reading, names.FOLD.among(reading.spare)))
    return () if column is None or reading.table.has_gaps(column) else (column,)


def _weight(reading: Reading) -> Any:
    return _only(names.SAMPLE_WEIGHT.among(reading.spare))


def _time(reading: Reading) -> Any:
    """Return the only column of follow-up times, if there is a horizon that needs one."""
    return _only(follow_up.time_columns(reading)) if reading.has_follow_up else None


def _label(reading: Reading) -> Any:
    """Return the column that is called like the label, or else the only one that could be it."""
    # A column called "y" may as well hold scores.
    usual = _without_fractions(reading, names.LABEL.among(reading.spare))
    times = follow_up.time_columns(reading)
    # Beside a status, a "label" may have been made from it for one horizon.
    if reading.has_follow_up or (times and not usual):
        usual += follow_up.status_columns(reading, reading.spare)
    if usual:
        return _only(usual)
    most_classes = max(2, len(reading.table.sample) // 3)
    columns = [name for name in _data_columns(reading) if not names.MODEL.matches(name)]
    if reading.has_follow_up:
        columns = [name for name in columns if name not in times]
    columns = [name for name in columns if reading.table.has_few_values(name, most_classes)]
    column = _only(_without_fractions(reading, columns))
    return None if names.SCORE.matches(column) else column


def _scores(reading: Reading) -> tuple[Any, ...]:
    """Return the columns that are called like scores, or else all numbers if they are alike."""
    numbers = {name: reading.table.sample.numbers(name) for name in _data_columns(reading)}
    # A column of nothing but labels holds predictions.
    classes = {0, 1, *reading.labels}
    graded = [
        n for n, values in numbers.items() if values is not None and not set(values) <= classes
    ]
    graded += [
        n for n in names.SCORE.among(numbers) if holds_vectors(reading.table.sample.series(n))
    ]
    of_classes = [name for name in _owners(reading) if numbers.get(name) is not None]
    scores = of_classes or names.SCORE.among(graded) or graded
    probabilities = {
        n for n in graded if fractional(numbers[n]) and within(numbers[n], 0, 1 + 1e-9)
    }
    if of_classes and known_tool(reading.table.columns).name:
        is_evident = True  # The other numbers are tuning values.
    elif scores is graded:
        are_alike = len(probabilities) in (0, len(graded))
        is_evident = are_alike and not _without_fractions(reading, graded)
    else:
        is_evident = probabilities.union(names.SCORE.among(graded)) <= set(scores)
    return tuple(scores) if is_evident and (of_classes or len(scores) <= MAX_CLASSIFIERS) else ()


def _owners(reading: Reading) -> dict[Any, tuple[str, Hashable]]:
    """Return the model, and the class or the horizon, of each column that is named after one."""
    if reading.has_follow_up:
        return follow_up.horizon_columns(reading)
    return class_columns(reading)


def _classifiers(reading: Reading) -> dict[str, ScoreColumns]:
    roles = reading.roles
    if roles.multilabel:
        stated = roles.classifiers or {"score": ScoreColumns(roles.scores)}
        return {name: match_with_labels(scores, roles.label) for name, scores in stated.items()}
    classifiers = dict(roles.classifiers or group_into_classifiers(roles.scores, _owners(reading)))
    check_classifier_count(len(classifiers), "The choice of score columns")
    return classifiers


def _with_target(reading: Reading) -> Reading:
    """Take the class as the target that all scores are named after, as "svm:yes" is."""
    scored = {scores.classes for scores in reading.roles.classifiers.values()}
    for label in reading.labels:
        if isinstance(label, str) and scored == {(label,)} and not reading.positives:
            return replace(reading, options={**reading.options, "pos_label": label})
    return reading


def _predicted(reading: Reading) -> dict[Any, Any]:
    """Return the scores to convert. That takes an argument, or the exact names of a known tool."""
    table = reading.table
    roles = reading.roles
    if None in roles.predicted:
        return {_only(list(roles.scores)): roles.predicted[None]}
    if "predicted" in roles.named:
        return {score: column for score, column in roles.predicted.items() if score in roles.scores}
    tool = known_tool(table.columns)

    def is_confidence(score: str, predicted: str) -> bool:
        if score not in roles.scores or predicted not in reading.spare:
            return False
        return not tool.has_common_names or (
            score in reading.unexplained_scores
            and looks_like_confidence(table, score, predicted, classes=2)
            and not separates_labels(table, predicted, score, table.values(predicted))
        )

    return {score: name for score, name in tool.predicted.items() if is_confidence(score, name)}


def _model(reading: Reading) -> Any:
    """Return the column of models in a long table. Beside named scores, it is asked for."""
    column = _only(names.MODEL.among(reading.spare))
    if column is None or "scores" in reading.roles.named:
        return None
    return None if cases.witness_of_recurrence(reading, column) is None else column


def _pairing_id(reading: Reading) -> Any:
    """Return the finest identifier that repeats between the models of a long table."""
    if reading.roles.model is None:
        return None
    identifiers = cases.repeating_identifiers(reading.with_roles(model=None))
    counts = {identifier.column: len(identifier.ids.values) for identifier in identifiers}
    counts.pop(reading.roles.model, None)
    return max(counts, key=counts.__getitem__, default=None)


def _with_repeats(reading: Reading) -> Reading:
    """Count each case once where the folds are repeats. That changes counts, so it takes proof."""
    roles = reading.roles
    signature = known_tool(reading.table.columns).signature
    for identifier in cases.across_folds(reading):
        column = identifier.column
        is_stated = "id" in roles.named or len(roles.fold) > 1 or column in signature
        # A person's rows may as well be different images or visits.
        if is_stated or (not names.PERSON.matches(column) and identifier.fills_repeats(roles.fold)):
            return reading.with_roles(id=column, cases_are_repeated=True)
    return reading


def _clusters(reading: Reading) -> Any:
    possible = cases.possible_clusters(reading)
    column = _only(list(possible))
    return column if column is not None and possible[column].are_small else None
