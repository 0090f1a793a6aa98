"""Find the columns of follow-up in a table, and ask what they leave open."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.follow_up import (
    are_durations,
    as_horizons,
    check_arguments,
    status_roles,
)
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.cells import fractional
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import InputTable, describe_column
from rocwidgets.sources.follow_up import DAYS
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing

# A status is censored, the event, or one of a few competing events.
_MOST_STATUSES = 6
# Seconds since 1970 are beyond this, and no follow-up is.
_TIMESTAMP = 1e9
# A negative time or two are slips, which must not hide what the column is.
_SHARE_OF_SLIPS = 0.1


def time_columns(reading: Reading) -> list[Any]:
    """Return the spare columns that may hold follow-up times, by their names and their values."""
    return [name for name in reading.spare if _may_hold_times(reading.table, name)]


def holds_durations(table: InputTable, name: Any) -> bool:
    """Return whether a column holds timedeltas."""
    cells = table.sample.series(name)
    if cells.dtype in (nw.String, nw.Object):
        return are_durations(cells.drop_nulls().head(1).to_numpy())
    return bool(cells.dtype == nw.Duration)


def _may_hold_times(table: InputTable, name: Any) -> bool:
    if holds_durations(table, name):
        return True
    is_called_time = names.TIME.matches(name) or names.FOLLOW_UP.matches(name)
    if not is_called_time or names.SCORE.matches(name) or names.AGE.matches(name):
        return False
    numbers = table.sample.numbers(name)
    if numbers is None or len(np.unique(numbers)) < 3:
        return False
    return bool((numbers < 0).mean() <= _SHARE_OF_SLIPS and np.median(numbers) < _TIMESTAMP)


def status_columns(reading: Reading, columns: Sequence[Any]) -> list[Any]:
    """Return those of the `columns` that are called like a status, and have only a few values."""
    table = reading.table
    return [
        name
        for name in names.STATUS.among(columns)
        if table.has_few_values(name, _MOST_STATUSES)
        and not fractional(table.sample.numbers(name))
        and not names.SCORE.matches(name)
    ]


def horizon_columns(reading: Reading) -> dict[Any, tuple[str, Hashable]]:
    """Return the model and the horizon of each column that is named as "model:730" is."""
    time = reading.roles.time
    unit = DAYS if time is not None and holds_durations(reading.table, time) else ""
    horizons: tuple[float, ...] = ()
    with suppress(Question):  # It is asked when the rows are loaded.
        horizons = as_horizons(reading.options.get("horizon"), unit)
    known = LabelNames(horizons)
    owners = {}
    for column in (*reading.roles.scores, *reading.spare):
        model, colon, horizon = str(column).rpartition(":")
        if colon and known.find(horizon.strip()) is not None:
            owners[column] = (model.strip(), known.find(horizon.strip()))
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
    if status_columns(reading, [label]) or names.FOLLOW_UP.among(times):
        return [label]
    # The label may have been made from one of these. A "status" in words is more often an order's.
    return [name for name in others if reading.table.sample.numbers(name) is not None]


def ask_for_time(reading: Reading) -> None:
    """Ask for the times that a horizon needs, if no column evidently holds them."""
    if reading.roles.time is None:
        raise Question(
            "A horizon needs each patient's follow-up time, and it is not evident which column "
            f"holds it, among {listing(reading.table.columns)}.",
            Remedy("time", "to say which"),
            values=reading.spare,
        )


def ask_about_status(reading: Reading) -> None:
    """Ask which label means censored and which is the event, unless that is evident."""
    if reading.labels:
        option = reading.options.get
        name = describe_column(reading.roles.label)
        labels = reading.counted_labels
        status_roles(labels, option("pos_label"), option("censored"), option("classes"), name)
