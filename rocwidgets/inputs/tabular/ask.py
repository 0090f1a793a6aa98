"""Step 2: list the questions that a table leaves open. Nothing here changes a role."""

from collections.abc import Callable, Iterator

from rocwidgets.inputs.tabular import ask_labels, ask_rows, ask_scores
from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.sources.problems import Question

Check = Callable[[Evidence, Roles, Arguments], Iterator[Question]]


def open_questions(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Yield every open question, the most basic first."""
    checks: list[Check] = [ask_labels.no_label, ask_scores.no_scores]
    has_both = roles.label is not None and bool(roles.scores)
    if has_both and not roles.multilabel and evidence.labels(roles.label):
        checks += [
            ask_labels.predicted_label,
            ask_scores.confidence,
            ask_scores.predicted_classes,
            ask_scores.class_columns,
            ask_labels.third_label,
            ask_labels.target,
        ]
    checks += [ask_rows.training_rows, ask_rows.unclear_fold, ask_rows.unused_weights]
    if has_both:
        checks += [
            ask_rows.recurring_cases,
            ask_rows.unmatched_repeats,
            ask_rows.unused_counts,
            ask_rows.unclear_clusters,
        ]
    causes = set()
    for check in checks:
        for question in _questions_of(check, evidence, roles, arguments):
            if question.cause not in causes:
                causes.add(question.cause)
                yield question


def _questions_of(
    check: Check, evidence: Evidence, roles: Roles, arguments: Arguments
) -> Iterator[Question]:
    try:
        yield from check(evidence, roles, arguments)
    except Question as question:  # The checks that arrays go through raise theirs.
        yield question
