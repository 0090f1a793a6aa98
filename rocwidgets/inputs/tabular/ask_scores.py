"""Questions about the scores."""

import re
from collections.abc import Iterator
from typing import Any

from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.arguments import MOST_COLUMNS_LISTED, Arguments
from rocwidgets.inputs.tabular.ask_labels import counted_labels, doubtful_label
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.predictions import holds_only_labels, is_high_for_both, is_never_low
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.suggest_classifiers import are_logits
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing

_AS_THEY_ARE = Cure("predicted", "if high scores always point to the target", "False")


def no_scores(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask for the scores if no column evidently holds them."""
    if not roles.scores:
        yield Question(
            "It is not evident which column holds the scores, among "
            f"{listing(evidence.columns, MOST_COLUMNS_LISTED)}.",
            Cure("scores", "to say which"),
            values=roles.spare(evidence.columns),
        )


def _single_scores(roles: Roles, arguments: Arguments) -> list[Any]:
    """Return the columns that are a classifier each, unless an argument says what they are."""
    return [
        scores.columns[0]
        for name, scores in roles.classifiers.items()
        if len(scores.columns) == 1 and not scores.classes and not arguments.states_kind(name)
    ]


def confidence(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about a score that is never under one half, beside predicted classes."""
    if arguments.predicted is not None and not roles.predicted:
        yield Question(
            f"It is not evident which of {listing(roles.scores, 4)} is the probability of the "
            f"class in {arguments.predicted!r}.",
            Cure("predicted", "to say which", f"{{score: {arguments.predicted!r}}}"),
            _AS_THEY_ARE,
        )
    if "predicted" in roles.named:
        return
    classes = max(2, len(counted_labels(evidence, roles, arguments)))
    for score in _single_scores(roles, arguments):
        if score in roles.predicted:
            continue
        never_low = is_never_low(evidence, roles.label, score, classes)
        columns = _possible_predictions(evidence, roles, score, never_low)
        named = names.PREDICTED_CLASS.among(columns)
        # Some tools call their prediction "label", and its probability "score".
        label_is_suspect = names.PREDICTED_CLASS.matches(roles.label) and "label" not in roles.named
        if never_low and label_is_suspect and not named and names.CONFIDENCE.matches(score):
            yield doubtful_label(roles, f"stands beside a {score!r} that is never low")
        elif columns:
            form = "..." if len(roles.scores) == 1 else f"{{{score!r}: ...}}"
            yield Question(
                f"Column {score!r} is high whichever class stands in "
                f"{listing(named or columns, 4)}, so it may be the probability of the predicted "
                "class and not of the target.",
                Cure("predicted", "to name the predicted class", form),
                _AS_THEY_ARE,
                column=score,
                values=named or columns,
            )


def _possible_predictions(
    evidence: Evidence, roles: Roles, score: Any, never_low: bool
) -> list[Any]:
    """Return the spare columns of classes in which `score` may be the confidence."""
    labels = evidence.labels(roles.label)
    spare = roles.spare(evidence.columns)
    # A column that is called a prediction may spell the labels otherwise.
    named = [
        n for n in names.PREDICTED_CLASS.among(spare) if evidence.has_few_values(n, len(labels))
    ]
    if never_low:
        return [n for n in spare if n in named or holds_only_labels(evidence, n, labels)]
    if names.CONFIDENCE.matches(score):
        return [name for name in named if is_high_for_both(evidence, name, score)]
    return []


def predicted_classes(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about a score that holds only the labels' own values, where there are three or more."""
    labels = counted_labels(evidence, roles, arguments)
    if len(labels) < 3:
        return
    for score in _single_scores(roles, arguments):
        if holds_only_labels(evidence, score, labels):
            yield Question(
                f"Column {score!r} holds only the labels' own values, so it may hold predicted "
                "classes. Those give no curve.",
                Cure("scores", "to name each class's probability"),
                Cure("kind", "if they are grades in rising order", "'score'"),
                column=score,
            )


def class_columns(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about columns that mean something only together, and were not told apart by class."""
    if arguments.roles.classifiers:
        return
    families: dict[str, list[Any]] = {}
    for name, scores in roles.classifiers.items():
        if scores.classes is None:
            stem = re.split(r"[:(_][^:(_]*$", name)[0]
            families.setdefault(stem, []).extend(scores.columns)
            continue
        are_raw = are_logits(name) and not arguments.options.get("logits")
        if are_raw and len(scores.columns) > 1 and not evidence.sum_to_one(scores.columns):
            yield Question(
                f"The columns {listing(scores.columns, 4)} look like logits, each of which "
                "means something only beside the others.",
                Cure("logits", "to turn them into probabilities", "True"),
            )
    all_single = [name for family in families.values() for name in family]
    for family in (all_single, *families.values()):
        if evidence.sum_to_one(family):
            yield Question(
                f"The columns {listing(family, 4)} sum to 1 like class probabilities, but are not "
                f"named after the labels ({listing(evidence.labels(roles.label), 4)}).",
                Cure("scores", "to take only the target's column"),
                Cure("scores", "to say which is which", "{name: {class: column, ...}}"),
                values=family,
            )
