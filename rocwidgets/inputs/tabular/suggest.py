"""Step 1: give a role to each column whose role is evident. Whatever is not stays open."""

from collections.abc import Callable
from typing import Any

from rocwidgets.inputs.arrays.scores import check_classifier_count
from rocwidgets.inputs.arrays.training_rows import is_split_name
from rocwidgets.inputs.tabular import cases, names
from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.cells import fractional, holds_vectors, within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.known_tools import known_tool
from rocwidgets.inputs.tabular.predictions import looks_like_confidence, separates_labels
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.roles import ScoreColumns
from rocwidgets.inputs.tabular.suggest_classifiers import (
    class_columns,
    group_into_classifiers,
    match_with_labels,
)
from rocwidgets.sources.problems import MAX_CLASSIFIERS


def suggest_roles(evidence: Evidence, arguments: Arguments) -> Reading:
    """Return the reading with the roles that were named, and the others that leave no doubt."""
    reading = Reading(evidence, arguments, arguments.roles)
    for role, column in known_tool(evidence.columns).roles.items():
        if role not in arguments.roles.named and column not in reading.roles.taken:
            reading = reading.with_roles(**{role: column})
    reading = _suggesting(reading, fold=_fold, weight=_weight, label=_label, scores=_scores)
    if reading.roles.label is None:
        return reading
    reading = reading.with_roles(classifiers=_classifiers(reading))
    reading = reading.with_roles(predicted=_predicted(reading))
    reading = _suggesting(reading, model=_model, id=_pairing_id)
    return _suggesting(_with_repeats(reading), clusters=_clusters)


def _suggesting(reading: Reading, **suggestions: Callable[[Reading], Any]) -> Reading:
    """Fill in these roles one after another, unless they are settled."""
    for role, suggest in suggestions.items():
        if role not in reading.roles.named and role not in reading.roles.columns:
            reading = reading.with_roles(**{role: suggest(reading)})
    return reading


def _only(columns: list[Any]) -> Any:
    return columns[0] if len(columns) == 1 else None


def _without_fractions(reading: Reading, columns: list[Any]) -> list[Any]:
    return [name for name in columns if not fractional(reading.evidence.sampled_numbers(name))]


def _data_columns(reading: Reading) -> list[Any]:
    """Return the spare columns that are not called like identifiers, splits or weights."""

    def is_data(name: Any) -> bool:
        if names.is_identifier_name(name) or is_split_name(name):
            return False
        return names.SCORE.matches(name) or not names.BOOKKEEPING.matches(name)

    return list(filter(is_data, reading.spare))


def _fold(reading: Reading) -> Any:
    # Rows without a fold would be dropped, and a suggestion must cost no rows.
    column = _only(_without_fractions(reading, names.FOLD.among(reading.spare)))
    return None if column is None or reading.evidence.has_gaps(column) else column


def _weight(reading: Reading) -> Any:
    return _only(names.SAMPLE_WEIGHT.among(reading.spare))


def _label(reading: Reading) -> Any:
    """Return the column that is called like the label, or else the only one that could be it."""
    # A column called "y" may as well hold scores.
    if usual := _without_fractions(reading, names.LABEL.among(reading.spare)):
        return _only(usual)
    most_classes = max(2, len(reading.evidence.sample) // 3)
    columns = [name for name in _data_columns(reading) if not names.MODEL.matches(name)]
    columns = [name for name in columns if reading.evidence.has_few_values(name, most_classes)]
    column = _only(_without_fractions(reading, columns))
    return None if names.SCORE.matches(column) else column


def _scores(reading: Reading) -> tuple[Any, ...]:
    """Return the columns that are called like scores, or else all numbers if they are alike."""
    numbers = {name: reading.evidence.sampled_numbers(name) for name in _data_columns(reading)}
    # A column of nothing but labels holds predictions.
    classes = {0, 1, *reading.labels}
    graded = [
        n for n, values in numbers.items() if values is not None and not set(values) <= classes
    ]
    graded += [
        n for n in names.SCORE.among(numbers) if holds_vectors(reading.evidence.sample.series(n))
    ]
    of_classes = [name for name in class_columns(reading) if numbers.get(name) is not None]
    scores = of_classes or names.SCORE.among(graded) or graded
    probabilities = {
        n for n in graded if fractional(numbers[n]) and within(numbers[n], 0, 1 + 1e-9)
    }
    if of_classes and known_tool(reading.evidence.columns).name:
        is_evident = True  # The other numbers are tuning values.
    elif scores is graded:
        are_alike = len(probabilities) in (0, len(graded))
        is_evident = are_alike and not _without_fractions(reading, graded)
    else:
        is_evident = probabilities.union(names.SCORE.among(graded)) <= set(scores)
    return tuple(scores) if is_evident and (of_classes or len(scores) <= MAX_CLASSIFIERS) else ()


def _classifiers(reading: Reading) -> dict[str, ScoreColumns]:
    roles = reading.roles
    if roles.multilabel:
        stated = roles.classifiers or {"score": ScoreColumns(roles.scores)}
        return {name: match_with_labels(scores, roles.label) for name, scores in stated.items()}
    classifiers = dict(roles.classifiers or group_into_classifiers(reading))
    check_classifier_count(len(classifiers), "The choice of score columns")
    return classifiers


def _predicted(reading: Reading) -> dict[Any, Any]:
    """Return the scores to convert. That takes an argument, or the exact names of a known tool."""
    evidence = reading.evidence
    roles = reading.roles
    if reading.arguments.predicted is not None and len(roles.scores) == 1:
        return {roles.scores[0]: reading.arguments.predicted}
    if "predicted" in roles.named:
        return {score: column for score, column in roles.predicted.items() if score in roles.scores}
    tool = known_tool(evidence.columns)
    if tool.confidence not in roles.scores or tool.predicted not in reading.spare:
        return {}
    if tool.has_common_names and (
        tool.confidence not in reading.unexplained_scores
        or not looks_like_confidence(evidence, tool.confidence, tool.predicted, classes=2)
        or separates_labels(
            evidence, tool.predicted, tool.confidence, evidence.values(tool.predicted)
        )
    ):
        return {}
    return {tool.confidence: tool.predicted}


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
    """Find the identifier whose cases are scored again in other folds."""
    roles = reading.roles
    if roles.fold is not None and not roles.is_off("id"):
        for identifier in cases.repeating_identifiers(reading):
            if roles.id in (None, identifier.column) and identifier.is_repeated(roles):
                return reading.with_roles(id=identifier.column, cases_are_repeated=True)
    return reading


def _clusters(reading: Reading) -> Any:
    possible = cases.possible_clusters(reading)
    column = _only(list(possible))
    return column if column is not None and possible[column].are_small else None
