"""From a lazy frame to a source of curves: settle the roles as for any table, check, and count."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import narwhals as nw

from rocwidgets.core.curves.point import check_number
from rocwidgets.inputs.lazy.reduction import Reduction
from rocwidgets.inputs.lazy.sample import with_extremes
from rocwidgets.inputs.lazy.survey import Checked, Survey
from rocwidgets.inputs.lazy.table import LazyTable
from rocwidgets.inputs.tabular.ask import open_questions
from rocwidgets.inputs.tabular.load import with_confidences_converted
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.record import record_reading
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.suggest import suggest_roles
from rocwidgets.inputs.tabular.where import with_rows_kept
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.bins import Bins
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.sources.progress import progress_bar


def open_lazy_frame(
    whole: nw.LazyFrame[Any], keywords: Mapping[str, Any], max_auc_error: float, details: Any
) -> BinSource:
    """Count the rows of a lazy frame, or raise its first open question."""
    max_auc_error = check_number("max_auc_error", max_auc_error, 0, 1)
    _refuse_options(keywords, details)
    reading = Reading.of(LazyTable.of(whole), keywords)
    if not len(reading.table):
        raise ValueError("The table has no rows.")
    reading = with_rows_kept(reading)
    table = reading.table
    if not {"label", "scores"} <= reading.roles.named:
        varied = with_extremes(table.all_rows, table.wrapped)
        reading = replace(reading, table=replace(table, frame=varied.to_native()))
    reading = replace(suggest_roles(reading), table=table)
    roles = reading.roles
    _refuse_roles(roles, len(reading.positives))
    for question in open_questions(reading):
        raise question
    frame = with_confidences_converted(reading) if roles.predicted else table.all_rows

    checked, bins = _count(Survey(frame, roles, table.wrapped), reading.options, max_auc_error)
    rows_kept = checked.provenance.rows_read
    rows_read = whole.select(nw.len()).collect().item() if reading.where else rows_kept
    provenance = replace(checked.provenance, rows_read=int(rows_read))
    provenance = record_reading(provenance, reading, rows_kept)
    return BinSource(checked.groups, bins, provenance)


def _refuse_options(keywords: Mapping[str, Any], details: Any) -> None:
    if details is not None and details is not False:
        raise ValueError(
            "A lazy frame is only counted, so it cannot keep details. To see cases, filter the "
            "frame itself by its label and by the threshold."
        )
    if keywords.get("time") not in (None, False) or keywords.get("horizon") is not None:
        raise ValueError(
            "A lazy frame cannot take time= or horizon=, as censoring is estimated from each "
            "patient's own time. Collect the status, the time and the scores first."
        )
    if keywords["logits"]:
        raise ValueError(
            "A lazy frame cannot take logits=True. One column of logits is a score as it stands. "
            "Of two, pass the target's minus the other's; with more, collect the frame."
        )
    if keywords["multilabel"]:
        raise ValueError("A lazy frame cannot take multilabel=True. Open one label at a time.")


def _refuse_roles(roles: Roles, positive_count: int) -> None:
    if roles.value is not None:
        raise ValueError(
            "A lazy frame cannot take value=, as its bins hold no single amounts. Collect the "
            "label, the scores and the value into a frame in memory."
        )
    if roles.model is not None:
        raise ValueError(
            f"Column {roles.model!r} makes this a long table, whose rows cannot be paired in a "
            "lazy frame. Pivot it to one column of scores a classifier, or keep one classifier's "
            "rows with where=."
        )
    if roles.cases_are_repeated or len(roles.fold) > 1:
        raise Question(
            f"The cases are scored again in other folds of {roles.fold[-1]!r}, and a lazy frame "
            "cannot count each of them once. Collect the frame.",
            Remedy("where", "to keep the folds of one repeat", "{...}"),
        )
    if positive_count > 1 and any(len(each.columns) > 1 for each in roles.classifiers.values()):
        raise ValueError(
            "A lazy frame cannot add up the probabilities of several positive labels. Pass their "
            "sum as the one column of scores."
        )


def _count(
    survey: Survey, options: Mapping[str, Any], max_auc_error: float
) -> tuple[Checked, dict[str, dict[Hashable, Bins]]]:
    """Check the rows, and count them in bins for each classifier and class."""
    roles = survey.roles
    # How many passes a column needs is known only afterwards, so they are counted beside the bar.
    layout = "{desc}: {n} of {total} score columns{postfix} [{elapsed}]"
    with progress_bar("Counting", len(roles.scores), bar_format=layout, miniters=0) as bar:
        passes = count(1)

        def on_pass() -> None:
            bar.set_postfix_str(f"pass {next(passes)} done", refresh=False)
            bar.update(0)

        checked = survey.check(options)
        on_pass()
        bins: dict[str, dict[Hashable, Bins]] = {name: {} for name in roles.classifiers}
        for name, scores in roles.classifiers.items():
            classes = checked.groups.stand_ins.scores[name].classes
            for column, label in zip(scores.columns, classes, strict=True):
                if label in checked.spellings:
                    reduction = Reduction(checked, column, label)
                    bins[name][label] = reduction.run(max_auc_error, on_pass)
                bar.update()
    return checked, bins
