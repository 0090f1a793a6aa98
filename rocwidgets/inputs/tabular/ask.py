"""Step 2: list the questions that a table leaves open. Each check raises one, or passes."""

from collections.abc import Iterator

from rocwidgets.inputs.tabular import ask_columns, ask_rows
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.sources.problems import Question

_FIRST = (ask_columns.no_label, ask_columns.no_scores)
_OF_LABELS = (
    ask_columns.predicted_label,
    ask_columns.confidence,
    ask_columns.predicted_classes,
    ask_columns.unmatched_class_columns,
    ask_columns.third_label,
    ask_columns.target,
)
_OF_ROWS = (ask_rows.pooled_training_rows, ask_rows.unused_fold, ask_rows.unused_weights)
_OF_CASES = (
    ask_rows.recurring_cases,
    ask_rows.unmatched_repeats,
    ask_rows.unused_counts,
    ask_rows.unclear_clusters,
)


def open_questions(reading: Reading) -> Iterator[Question]:
    """Yield every open question, the most basic first."""
    checks = [*_FIRST, *_OF_LABELS, *_OF_ROWS, *_OF_CASES]
    if not reading.roles.classifiers:
        checks = [*_FIRST, *_OF_ROWS]
    elif not reading.labels:
        checks = [*_FIRST, *_OF_ROWS, *_OF_CASES]
    causes = set()
    for check in checks:
        try:
            check(reading)
        except Question as question:
            if question.cause not in causes:
                causes.add(question.cause)
                yield question
