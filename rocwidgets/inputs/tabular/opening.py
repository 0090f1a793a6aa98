"""Join the three steps: suggest the roles, ask what is open, and load."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.ask import open_questions
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.load import load_rows
from rocwidgets.inputs.tabular.load_confidence import with_confidences_converted
from rocwidgets.inputs.tabular.record import record_reading
from rocwidgets.inputs.tabular.roles import Roles, ScoreColumns
from rocwidgets.inputs.tabular.suggest import suggest_roles
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.inputs.tabular.where import is_kept
from rocwidgets.sources.problems import Question
from rocwidgets.sources.source import RowSource

# Besides numbers, ordered categories and vectors can be scores.
_OTHER_SCORE_TYPES = (nw.Categorical, nw.Enum, nw.Array, nw.List(nw.Float64), nw.Object)


@dataclass(frozen=True)
class Review:
    """How a table would be read, and the `questions` that must be answered first."""

    roles: Roles
    questions: list[Question]
    # The values of the label column, also those that are left out.
    labels: tuple[Hashable, ...]
    classifiers: Mapping[str, ScoreColumns]
    score_candidates: tuple[Any, ...]
    # Whether some classifier has one score a row, whose name tells no class.
    needs_target: bool


def review_table(frame: Any, **keywords: Any) -> Review:
    """Return the roles and all open questions, for these keywords of `from_frame`.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"label": ["a", "b"], "svm": [0.2, 0.7], "split": [0, 1]})
    >>> review = review_table(frame)
    >>> review.roles.scores, [question.cures[0].argument for question in review.questions]
    (('svm',), ['pos_label', 'where'])
    """
    table = InputTable.of(frame)
    arguments = Arguments.of(table.columns, table.declared, keywords)
    questions = []
    try:
        table = _kept_rows(table, arguments)
    except Question as question:
        questions.append(question)
    reading = suggest_roles(Evidence.of(table), arguments)
    questions += open_questions(reading)
    roles = reading.roles

    def could_be_scores(name: Any) -> bool:
        if name in roles.taken or names.is_identifier_name(name):
            return name in roles.scores
        has_numbers = reading.evidence.sampled_numbers(name) is not None
        return has_numbers or table.series(name).dtype in _OTHER_SCORE_TYPES

    candidates = tuple(filter(could_be_scores, table.columns))
    return Review(
        roles, questions, reading.labels, roles.classifiers, candidates, reading.needs_target
    )


def open_table(frame: Any, keywords: Mapping[str, Any]) -> RowSource:
    """Return the rows of a table in memory, or raise its first open question."""
    whole = InputTable.of(frame)
    if not len(whole):
        raise ValueError(f"{whole.name or 'The table'} has no rows.")
    arguments = Arguments.of(whole.columns, whole.declared, keywords)
    table = _kept_rows(whole, arguments)
    reading = suggest_roles(Evidence.of(table), arguments)
    for question in open_questions(reading):
        raise question
    if reading.roles.predicted:
        table = replace(table, frame=with_confidences_converted(reading).to_native())
    rows = load_rows(table, reading.roles, reading.options)
    origin = "a table" if whole.name is None else Path(whole.name).name
    provenance = replace(rows.provenance, origin=origin, rows_read=len(whole))
    return RowSource(replace(rows, provenance=record_reading(provenance, reading, len(table))))


def _kept_rows(table: InputTable, arguments: Arguments) -> InputTable:
    if not arguments.where:
        return table
    kept = table.wrapped.select(kept=is_kept(Evidence(table, table), arguments.where))["kept"]
    if not kept.any():
        raise ValueError(f"No row has all of {arguments.where!r}.")
    return table.take(np.flatnonzero(kept.to_numpy()))
