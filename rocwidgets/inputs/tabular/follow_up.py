"""Find the columns of follow-up in a table, and ask what they leave open."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.follow_up import are_durations, check_arguments, status_roles
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.cells import fractional, within
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import InputTable, describe_column
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing

# A status is censored, the event, or one of a few competing events.
_MOST_STATUSES = 6
# Seconds since 1970 are beyond this, and no follow-up is.
_TIMESTAMP = 1e9
# A negative time or two are slips, which must not hide what the column is.
_SHARE_OF_SLIPS = 0.1
_RISK_BY = re.compile(r"(.*?)\s*:\s*(\d+(?:\.\d+)?)\s*")


def time_columns(reading: Reading) -> list[Any]:
    """Return the spare columns that may hold follow-up times, by their names and their values."""
    return [name for name in reading.spare if _may_hold_times(reading, name)]


def holds_durations(table: InputTable, name: Any) -> bool:
    """Return whether a column holds timedeltas."""
    cells = table.sample.series(name)
    if cells.dtype in (nw.String, nw.Object):
        return are_durations(cells.drop_nulls().head(1).to_numpy())
    return bool(cells.dtype == nw.Duration)


def _is_time_of_an_event(reading: Reading, name: Any) -> bool:
    """Return whether the name of a column tells of follow-up, whatever the label is called."""
    label = reading.roles.label
    return names.is_time_to(name) or (label is not None and names.is_time_of(name, label))


def _may_hold_times(reading: Reading, name: Any) -> bool:
    if holds_durations(reading.table, name):
        return True
    if not (names.TIME.matches(name) or _is_time_of_an_event(reading, name)):
        return False
    numbers = reading.table.sample.numbers(name)
    if numbers is None or len(np.unique(numbers)) < 3:
        return False
    if names.OUTCOME.matches(name) and within(numbers, 0, 1):
        return False  # A probability of survival.
    return bool((numbers < 0).mean() <= _SHARE_OF_SLIPS and np.median(numbers) < _TIMESTAMP)


def status_columns(reading: Reading, columns: Sequence[Any]) -> list[Any]:
    """Return those of the `columns` that are called like a status, and have only a few values."""
    table = reading.table
    return [
        name
        for name in columns
        if (names.STATUS.matches(name) or names.PLAIN_STATUS.matches(name))
        and not (names.SCORE.matches(name) or names.is_time_to(name))
        and table.has_few_values(name, _MOST_STATUSES)
        and not fractional(table.sample.numbers(name))
    ]


def horizon_columns(reading: Reading) -> dict[Any, tuple[str, Hashable]]:
    """Return the model and the horizon of each column that is named as "model:730" is."""
    owners: dict[Any, tuple[str, Hashable]] = {}
    for column in (*reading.roles.scores, *reading.spare):
        if match := _RISK_BY.fullmatch(str(column)):
            model, horizon = match.groups()
            owners[column] = (model, int(horizon) if horizon.isdecimal() else float(horizon))
    return owners


def ask_for_horizon(reading: Reading) -> None:
    """Ask about a follow-up time beside a status, unless there is a horizon or `time=False`."""
    roles = reading.roles
    if reading.options.get("horizon") is not None or roles.multilabel:
        return
    if roles.time is not None:
        check_arguments(has_time=True, horizon=None, censored=None)
    if roles.is_off("time"):
        return
    times = time_columns(reading)
    statuses = _possible_statuses(reading, times) if times else []
    if statuses:
        raise Question(
            f"Column {times[0]!r} may hold follow-up times, beside the status in {statuses[0]!r}. "
            "Without a horizon, patients who left early would count as negatives.",
            Remedy("horizon", "to say by when the event is predicted, in the units of the times"),
            Remedy("time", "if the status is known for everyone, whatever the time", "False"),
            column=times[0],
            values=times,
        )


def _possible_statuses(reading: Reading, times: Sequence[Any]) -> list[Any]:
    """Return the columns that may say how the follow-up in `times` ended."""
    label = reading.roles.label
    others = status_columns(reading, reading.spare)
    if not reading.labels:
        return others
    is_called_status = names.OUTCOME.matches(label) or status_columns(reading, [label])
    if is_called_status or any(_is_time_of_an_event(reading, name) for name in times):
        return [label]
    return [name for name in others if _may_be_made_from(reading.table, label, name)]


def _may_be_made_from(table: InputTable, label: Any, status: Any) -> bool:
    """Return whether the rows of some label all have one status, or never have the status 0."""
    statuses_of: dict[Hashable, set[Hashable]] = {}
    for label_value, status_value in table.tally(label, status):
        statuses_of.setdefault(label_value, set()).add(status_value)
    every_status = set().union(*statuses_of.values())
    return len(every_status) > 1 and any(
        len(statuses) == 1 or 0 in every_status - statuses for statuses in statuses_of.values()
    )


def ask_for_time(reading: Reading) -> None:
    """Ask for the times that a horizon needs, unless one column evidently holds them."""
    roles = reading.roles
    if roles.is_off("time"):
        raise Question(
            "A horizon needs each patient's follow-up time, and cannot go with time=False.",
            Remedy("time", "to say which"),
        )
    if roles.time is None:
        raise Question(
            "A horizon needs each patient's follow-up time, and it is not evident which column "
            f"holds it, among {listing(reading.table.columns)}.",
            Remedy("time", "to say which"),
            values=reading.spare,
        )


def ask_about_intervals(reading: Reading) -> None:
    """Ask if follow-up seems to be cut into several rows a patient, or to start late."""
    roles = reading.roles
    if roles.time is None:
        return
    need = "Follow-up needs one row a patient, with the time from the prediction to its end."
    if roles.clusters is not None and "clusters" not in roles.named:
        patients = reading.table.grouped(roles.clusters)
        if len(reading.table.grouped(roles.clusters, roles.time)) > len(patients):
            raise Question(
                f"The values of column {roles.clusters!r} repeat with different times, as if each "
                f"row were a stretch of follow-up. {need}",
                Remedy("clusters", "if each row is a case, such as an eye", repr(roles.clusters)),
                column=roles.clusters,
            )
    if "time" not in roles.named:
        for name in names.START.among(reading.spare):
            starts = reading.table.sample.numbers(name)
            if starts is not None and starts.any():
                raise Question(
                    f"Column {name!r} may say that follow-up starts late. {need}",
                    Remedy("time", "to name the column that holds it"),
                    column=name,
                )


def ask_about_status(reading: Reading) -> None:
    """Ask which label means censored and which is the event, unless that is evident."""
    if reading.labels:
        option = reading.options.get
        name = describe_column(reading.roles.label)
        labels = reading.counted_labels
        status_roles(labels, option("pos_label"), option("censored"), option("classes"), name)
