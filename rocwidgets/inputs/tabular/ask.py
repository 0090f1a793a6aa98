"""Step 2: list the questions that a table leaves open. Each check raises one, or passes."""

from collections.abc import Iterator

from rocwidgets.inputs.tabular import ask_columns, ask_rows, follow_up
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.sources.problems import Question


def open_questions(reading: Reading) -> Iterator[Question]:
    """Yield every open question once, the most basic first."""
    checks = [ask_columns.no_label, follow_up.ask_for_horizon, ask_columns.no_scores]
    if reading.has_follow_up:
        checks += [
            follow_up.ask_for_time,
            follow_up.ask_about_intervals,
            follow_up.ask_about_status,
        ]
    elif reading.roles.classifiers and reading.labels:
        checks += ask_columns.OF_LABELS_AND_SCORES
    checks += ask_rows.OF_ROWS
    if reading.roles.classifiers:
        checks += ask_rows.OF_CASES
    causes = set()
    for check in checks:
        try:
            check(reading)
        except Question as question:
            if question.cause not in causes:
                causes.add(question.cause)
                yield question
