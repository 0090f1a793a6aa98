"""Step 1: give a role to each column whose role is evident. Whatever is not stays open."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from rocwidgets.inputs.arrays.score_values import rating_ranks
from rocwidgets.inputs.arrays.scores import check_classifier_count
from rocwidgets.inputs.arrays.training_rows import is_split_name
from rocwidgets.inputs.tabular import cases, names
from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.cells import fractional, holds_vectors, within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.known_tools import KnownTool, known_tool
from rocwidgets.inputs.tabular.predictions import is_never_low, separates_labels
from rocwidgets.inputs.tabular.roles import Roles, ScoreColumns
from rocwidgets.inputs.tabular.suggest_classifiers import (
    find_class_columns,
    group_into_classifiers,
    match_with_labels,
    readings,
)
from rocwidgets.sources.problems import MAX_CLASSIFIERS


def suggest_roles(evidence: Evidence, arguments: Arguments) -> Roles:
    """Return the roles that were named, and those of the others that leave no doubt."""
    tool = known_tool(evidence.columns)
    roles = _with_tool_columns(arguments.roles, tool)
    roles = _with_usual_names(evidence, roles)
    if roles.label is None and "label" not in roles.named:
        roles = replace(roles, label=_only_possible_label(evidence, roles))
    labels = () if roles.label is None or roles.multilabel else evidence.labels(roles.label)
    if not roles.scores and "scores" not in roles.named:
        roles = replace(roles, scores=_evident_scores(evidence, roles, labels, tool))
    if roles.label is None:
        return roles
    roles = replace(roles, classifiers=_classifiers(evidence, roles, arguments, labels))
    roles = replace(roles, predicted=_predicted(evidence, roles, arguments, tool))
    roles = _with_model(evidence, roles)
    roles = _with_pairing_id(evidence, roles)
    roles = _with_repeats(evidence, roles)
    return _with_clusters(evidence, roles)


def _with_tool_columns(roles: Roles, tool: KnownTool | None) -> Roles:
    columns: Any = {} if tool is None else tool.roles
    for role, column in columns.items():
        is_named = role in roles.named or (role == "repeat" and "fold" in roles.named)
        if not is_named and column not in roles.taken:
            roles = replace(roles, **{role: column})
    return roles


def _with_usual_names(evidence: Evidence, roles: Roles) -> Roles:
    usual_names = {"label": names.LABEL, "fold": names.FOLD, "weight": names.SAMPLE_WEIGHT}
    for role, usual in usual_names.items():
        if role in roles.named or getattr(roles, role) is not None:
            continue
        columns: list[Any] = usual.among(roles.spare(evidence.columns))
        if role != "weight":
            # A column called "y" may as well hold scores.
            columns = [name for name in columns if not fractional(evidence.sampled_numbers(name))]
        if len(columns) == 1:
            roles = replace(roles, **{role: columns[0]})
    return roles


def _describes_rows(evidence: Evidence, name: Any) -> bool:
    """Return whether a column is called like an identifier, a fold or a split."""
    if names.SCORE.matches(name) and fractional(evidence.sampled_numbers(name)):
        return False  # As in "risk index".
    if names.ID.matches(name) or names.POSITION.matches(name) or names.SAVED_INDEX.matches(name):
        return True
    return names.FOLD.matches(name) or names.REPEAT.matches(name) or is_split_name(name)


def _only_possible_label(evidence: Evidence, roles: Roles) -> Any:
    """Return the one column whose values could be classes, unless they look like predictions."""
    rows = len(evidence.sample)
    class_counts = {}
    for name in roles.spare(evidence.columns):
        if _describes_rows(evidence, name) or names.MODEL.matches(name):
            continue
        if fractional(evidence.sampled_numbers(name)):
            continue
        count = len(evidence.sampled_values(name))
        if count == 1:
            count = len(evidence.values(name))  # The sample may lack a rare class.
        if 2 <= count < rows:
            class_counts[name] = count
    if len(class_counts) != 1:
        return None
    ((name, count),) = class_counts.items()
    if names.SCORE.matches(name) or names.NO_SCORE.matches(name) or count > max(2, rows // 3):
        return None
    return name


def _evident_scores(
    evidence: Evidence, roles: Roles, labels: tuple[Hashable, ...], tool: KnownTool | None
) -> tuple[Any, ...]:
    spare = [name for name in roles.spare(evidence.columns) if not _describes_rows(evidence, name)]
    spare = [name for name in spare if not names.PERSON.matches(name)]
    numbers = {name: evidence.sampled_numbers(name) for name in spare}
    numeric = {name: values for name, values in numbers.items() if values is not None}
    if not numeric:
        return tuple(name for name in names.SCORE.among(spare) if _holds_scores(evidence, name))

    class_columns = find_class_columns(evidence, list(numeric), labels)
    models = {each.model for each in class_columns.values()} - {""}
    scores = set(class_columns)
    unnamed = []
    for name, values in numeric.items():
        # Beside "LR (yes)", a column "LR (error)" is neither a class nor a classifier.
        is_about_model = name in models or any(each.model in models for each in readings(name))
        holds_classes = len(values) > 0 and set(values) <= {0, 1, *labels}
        if name in class_columns or is_about_model or holds_classes:
            continue
        if names.SCORE.matches(name):
            scores.add(name)
        elif not names.NO_SCORE.matches(name):
            unnamed.append(name)

    probabilities = [
        n for n in unnamed if fractional(numeric[n]) and within(numeric[n], 0, 1 + 1e-9)
    ]
    if class_columns and tool is not None:
        scores = set(class_columns)
    elif scores and probabilities:
        return ()  # Other numbers are features, unless they too could be probabilities.
    elif not scores:
        all_alike = len(probabilities) in (0, len(unnamed))
        if all_alike and all(fractional(numeric[name]) for name in unnamed):
            scores = set(unnamed)
    if len(scores) - len(class_columns) > MAX_CLASSIFIERS:
        return ()
    return tuple(name for name in numeric if name in scores)


def _holds_scores(evidence: Evidence, name: Any) -> bool:
    """Return whether a column that is not one of numbers holds ratings or vectors."""
    cells = evidence.sample.series(name)
    return holds_vectors(cells) or rating_ranks(cells.to_native()) is not None


def score_candidates(evidence: Evidence, roles: Roles) -> tuple[Any, ...]:
    """Return the columns that could be chosen as scores, such as a "Barthel index"."""

    def is_candidate(name: Any) -> bool:
        if name in roles.taken:
            return name in roles.scores
        if names.is_identifier_name(name):
            return False
        return evidence.sampled_numbers(name) is not None or _holds_scores(evidence, name)

    return tuple(filter(is_candidate, evidence.columns))


def _classifiers(
    evidence: Evidence, roles: Roles, arguments: Arguments, labels: tuple[Hashable, ...]
) -> dict[str, ScoreColumns]:
    if roles.multilabel:
        stated = roles.classifiers or {"score": ScoreColumns(roles.scores)}
        return {name: match_with_labels(scores, roles.label) for name, scores in stated.items()}
    logits = bool(arguments.options.get("logits"))
    classifiers = roles.classifiers or group_into_classifiers(
        evidence, roles.scores, labels, logits
    )
    check_classifier_count(len(classifiers), "The choice of score columns")
    return dict(classifiers)


def _predicted(
    evidence: Evidence, roles: Roles, arguments: Arguments, tool: KnownTool | None
) -> dict[Any, Any]:
    """Return the scores to convert. That takes an argument, or the exact names of a known tool."""
    if arguments.predicted is not None and len(roles.scores) == 1:
        return {roles.scores[0]: arguments.predicted}
    if "predicted" in roles.named or tool is None:
        return {score: column for score, column in roles.predicted.items() if score in roles.scores}
    predicted = {}
    for name, scores in roles.classifiers.items():
        score = scores.columns[0]
        column = tool.predicted.get(score)
        if column is None or column in roles.taken or scores.classes:
            continue
        if tool.has_common_names:
            if arguments.states_kind(name) or not is_never_low(evidence, roles.label, score):
                continue
            if separates_labels(evidence, column, score, evidence.values(column)):
                continue  # Either reading is possible, so that becomes a question.
        predicted[score] = column
    return predicted


def _with_model(evidence: Evidence, roles: Roles) -> Roles:
    """Find the model in a long table. Beside named scores, it is asked for instead."""
    columns = names.MODEL.among(roles.spare(evidence.columns))
    if len(columns) != 1 or {"model", "scores"} & roles.named:
        return roles
    recurs = cases.witness_of_recurrence(evidence, roles, columns[0]) is not None
    if recurs or names.are_model_names(evidence.sampled_values(columns[0])):
        return replace(roles, model=columns[0])
    return roles


def _with_pairing_id(evidence: Evidence, roles: Roles) -> Roles:
    """Find the finest identifier in a long table. A number for each row pairs nothing."""
    if roles.model is None or "id" in roles.named:
        return roles
    table = evidence.table
    counts = {
        name: len(table.identifiers(name).values)
        for name in evidence.columns
        if name == roles.clusters or (name not in roles.taken and names.is_identifier_name(name))
        if evidence.sampled_values(name)
    }
    repeating = [name for name, count in counts.items() if count < len(table)]
    return replace(roles, id=max(repeating, key=counts.__getitem__, default=None))


def _with_repeats(evidence: Evidence, roles: Roles) -> Roles:
    """Find the identifier whose cases are scored again in other folds."""
    if roles.fold is None or roles.is_off("id"):
        return roles
    repeated = roles
    columns = names.REPEAT.among(roles.spare(evidence.columns))
    if roles.repeat is None and len(columns) == 1:
        repeated = replace(roles, repeat=columns[0])
    for identifier in cases.repeating_identifiers(evidence, repeated):
        if roles.id in (None, identifier.column) and identifier.is_repeated(repeated):
            return replace(repeated, id=identifier.column, cases_are_repeated=True)
    return roles


def _with_clusters(evidence: Evidence, roles: Roles) -> Roles:
    possible = {} if "clusters" in roles.named else cases.possible_clusters(evidence, roles)
    if len(possible) == 1 and cases.are_small(*possible.values()):
        return replace(roles, clusters=next(iter(possible)))
    return roles
