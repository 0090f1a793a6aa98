"""Join the three steps: suggest the roles, ask what is open, and load."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals as nw

from rocwidgets.inputs.lazy.opening import open_lazy_frame
from rocwidgets.inputs.tabular.ask import open_questions
from rocwidgets.inputs.tabular.load import load_rows, with_confidences_converted
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.record import record_reading
from rocwidgets.inputs.tabular.suggest import suggest_roles
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.inputs.tabular.where import with_rows_kept
from rocwidgets.sources.problems import Question
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.source import Source


def frame_source(frame: Any, max_auc_error: float, details: Any = None, **keywords: Any) -> Source:
    """Return the rows of a table or the counts of a lazy frame, or raise the first question."""
    wrapped = nw.from_native(frame, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        return open_lazy_frame(wrapped, keywords, max_auc_error, details)
    whole = InputTable.of(frame)
    if not len(whole):
        raise ValueError(f"{whole.name or 'The table'} has no rows.")
    reading = suggest_roles(with_rows_kept(Reading.of(whole, keywords)))
    for question in open_questions(reading):
        raise question
    table = reading.table
    if reading.roles.predicted:
        table = replace(table, frame=with_confidences_converted(reading).to_native())
    rows = load_rows(table, reading.roles, reading.options, details)
    origin = Path(whole.name or "a table").name
    provenance = replace(rows.provenance, origin=origin, rows_read=len(whole))
    return RowSource(replace(rows, provenance=record_reading(provenance, reading, len(table))))


def review_table(frame: Any, **keywords: Any) -> Reading:
    """Return the roles and all open questions, for these keywords of `from_frame`.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"label": ["a", "b"], "svm": [0.2, 0.7], "split": [0, 1]})
    >>> review = review_table(frame)
    >>> review.roles.scores, [question.remedies[0].argument for question in review.questions]
    (('svm',), ['pos_label', 'where'])
    """
    reading = Reading.of(InputTable.of(frame), keywords)
    questions = []
    try:
        reading = with_rows_kept(reading)
    except Question as question:
        questions.append(question)
    reading = suggest_roles(reading)
    return replace(reading, questions=[*questions, *open_questions(reading)])
