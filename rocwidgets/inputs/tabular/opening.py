"""Join the three steps: suggest the roles, ask what is open, and load."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.ask import open_questions
from rocwidgets.inputs.tabular.ask_labels import counted_labels, needs_target
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.load import load_rows
from rocwidgets.inputs.tabular.load_confidence import probability_of_target
from rocwidgets.inputs.tabular.record import record_reading
from rocwidgets.inputs.tabular.roles import Roles, ScoreColumns
from rocwidgets.inputs.tabular.suggest import score_candidates, suggest_roles
from rocwidgets.inputs.tabular.table import Table
from rocwidgets.inputs.tabular.where import is_kept
from rocwidgets.sources.problems import Question
from rocwidgets.sources.source import RowSource


@dataclass(frozen=True)
class Review:
    """How a table would be read, and the `questions` that must be answered first."""

    roles: Roles
    questions: list[Question]
    # The values of the label column, also those that are left out.
    labels: tuple[Hashable, ...]
    score_candidates: tuple[Any, ...]
    # Whether some classifier has one score a row, whose name tells no class.
    needs_target: bool

    @property
    def classifiers(self) -> Mapping[str, ScoreColumns]:
        """The columns of each classifier; none while the label is not known."""
        return self.roles.classifiers


def review_table(frame: Any, **keywords: Any) -> Review:
    """Return the roles and all open questions, for these keywords of `from_frame`.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"label": ["a", "b"], "svm": [0.2, 0.7], "split": [0, 1]})
    >>> review = review_table(frame)
    >>> review.roles.scores, [question.cures[0].argument for question in review.questions]
    (('svm',), ['pos_label', 'where'])
    """
    table = Table.of(frame)
    arguments = Arguments.of(table.columns, table.declared, keywords)
    questions = []
    try:
        table = _kept_rows(table, arguments)
    except Question as question:
        questions.append(question)
    evidence = Evidence.of(table)
    roles = suggest_roles(evidence, arguments)
    questions += open_questions(evidence, roles, arguments)
    labels = () if roles.label is None or roles.multilabel else evidence.labels(roles.label)
    candidates = score_candidates(evidence, roles)
    return Review(roles, questions, labels, candidates, needs_target(evidence, roles))


def open_table(frame: Any, keywords: Mapping[str, Any]) -> RowSource:
    """Return the rows of a table in memory, or raise its first open question."""
    whole = Table.of(frame)
    if not len(whole):
        raise ValueError(f"{whole.name or 'The table'} has no rows.")
    arguments = Arguments.of(whole.columns, whole.declared, keywords)
    table = _kept_rows(whole, arguments)
    evidence = Evidence.of(table)
    roles = suggest_roles(evidence, arguments)
    raise_first_question(evidence, roles, arguments)
    if roles.predicted:
        converted = table.wrapped.with_columns(conversions(evidence, roles, arguments))
        table = replace(table, frame=converted.to_native())
    rows = load_rows(table, roles, options_of_results(evidence, roles, arguments))
    origin = "a table" if whole.name is None else Path(whole.name).name
    provenance = replace(rows.provenance, origin=origin, rows_read=len(whole))
    provenance = record_reading(provenance, evidence, roles, arguments, len(table))
    return RowSource(replace(rows, provenance=provenance))


def _kept_rows(table: Table, arguments: Arguments) -> Table:
    if not arguments.where:
        return table
    kept = table.wrapped.select(kept=is_kept(Evidence(table, table), arguments.where))["kept"]
    if not kept.any():
        raise ValueError(f"No row has all of {arguments.where!r}.")
    return table.take(np.flatnonzero(kept.to_numpy()))


def raise_first_question(evidence: Evidence, roles: Roles, arguments: Arguments) -> None:
    """Raise the first question that these roles leave open, if there is one."""
    for question in open_questions(evidence, roles, arguments):
        raise question


def conversions(evidence: Evidence, roles: Roles, arguments: Arguments) -> list[nw.Expr]:
    """Return the target's probability for each score that is that of the predicted class."""
    labels = counted_labels(evidence, roles, arguments)
    pos_label = arguments.options.get("pos_label")
    return [
        probability_of_target(evidence, score, predicted, labels, pos_label)
        for score, predicted in roles.predicted.items()
    ]


def options_of_results(evidence: Evidence, roles: Roles, arguments: Arguments) -> dict[str, Any]:
    """Return the keywords of `Results`, with the target that the scores are named after."""
    options = dict(arguments.options)
    if options.get("pos_label") is None and not roles.multilabel:
        options["pos_label"] = roles.scored_class(evidence.labels(roles.label))
    return options
