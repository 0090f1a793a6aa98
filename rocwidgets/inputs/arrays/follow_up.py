"""Check follow-up times and horizons, and turn each horizon into a target."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwidgets.inputs.arrays.columns import as_array, as_numbers
from rocwidgets.inputs.arrays.labels import positive_class, positive_labels
from rocwidgets.inputs.arrays.locations import Naming, Place, position_text
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.arrays.scores import Response, scores_argument
from rocwidgets.inputs.arrays.third_labels import refuse_strays
from rocwidgets.sources.categories import Categories, plain
from rocwidgets.sources.follow_up import DAYS, Timeline, as_target, in_days, is_duration
from rocwidgets.sources.problems import MAX_HORIZONS, Question, Remedy
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import PROBABILITY, Scores
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing, plural

# In some columns with such a name 1 means no event, and in others it means the event.
_NAMED_AFTER_NO_EVENT = re.compile(r"cens|cnsr|alive|living|surviv|free", re.IGNORECASE)
_WRITTEN_DAYS = re.compile(r"-?\d+(\.\d+)? days?( \+?\d\d:\d\d:[\d.]+)?")
# So many rows show what kind of values a column holds.
_FIRST_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Times:
    """A checked column of follow-up times, in which NaN means missing."""

    values: Floats
    # `DAYS` if they came as durations, and otherwise empty.
    unit: str = ""

    def __getitem__(self, rows: Any) -> "Times":
        return replace(self, values=self.values[rows])


def _fields_of(y_true: Any) -> tuple[str, ...] | None:
    return y_true.dtype.names if isinstance(y_true, np.ndarray) else None


def refuse_survival_labels(y: Any) -> None:
    """Refuse scikit-survival's labels where a classifier's are expected."""
    if _fields_of(y):
        raise TypeError(
            "y holds follow-up times, and only classifiers can be scored here. Pass a survival "
            "model's predictions yourself, as in rw.Results(y, model.predict(X), horizon=...)."
        )


def split_survival_labels(y_true: Any, time: Any) -> tuple[Any, Any]:
    """Return the status and the time, which scikit-survival's labels hold in one array."""
    fields = _fields_of(y_true)
    if not fields:
        return y_true, None if time is False else time
    flags = [name for name in fields if y_true.dtype[name].kind == "b"]
    if len(fields) != 2:
        raise ValueError(
            f"y_true is a structured array with the fields {listing(fields)}. Pass the field of "
            "the labels, or scikit-survival's labels, which have an event and a time."
        )
    # scikit-survival has the status first. For competing events it is an integer.
    status_field = flags[0] if flags else fields[0]
    time_field = next(name for name in fields if name != status_field)
    if time is not None and time is not False:
        raise ValueError(f"y_true has the times already, in {time_field!r}. Leave time out.")
    return y_true[status_field], None if time is False else y_true[time_field]


def check_arguments(has_time: bool, horizon: Any, censored: Hashable) -> None:
    """Refuse a `time` without a `horizon`, and the arguments of follow-up without a `time`."""
    if has_time and horizon is None:
        raise Question(
            "With follow-up times, whether a patient is positive depends on the horizon.",
            Remedy("horizon", "to say by when the event is predicted, in the units of the times"),
            Remedy("time", "to take the status as it stands, however short the follow-up", "False"),
        )
    if not has_time and (horizon is not None or censored is not None):
        raise Question(
            "A horizon needs each patient's time to the event, or to the end of follow-up.",
            Remedy("time", "to say which"),
        )


def refuse_beside_times(multilabel: bool, has_value: bool) -> None:
    """Refuse the arguments that have no meaning for follow-up."""
    if multilabel:
        raise ValueError(
            "Follow-up has one status a row, so it cannot be multilabel. Open one kind of event at "
            "a time, with its own times."
        )
    if has_value:
        raise Question(
            "Follow-up has no profit, as what flagging a censored patient earns is not known. The "
            "costs of the two errors, and the net benefit, do allow for censoring.",
            Remedy("value", "to do without it", "False"),
        )


def as_timeline(status: Categories, time: Any, horizon: Any) -> Timeline:
    """Return the times and the horizons. `with_horizons` settles what the labels mean."""
    times = as_times(time, "time")
    horizons = as_horizons(horizon, times.unit)
    return Timeline(
        times.values, status, events=(), censored=None, horizons=horizons, unit=times.unit
    )


def as_times(column: Any, name: str, place: Place = position_text) -> Times:
    """Return a private copy of follow-up times, which may be numbers or durations."""
    if isinstance(column, Times):
        return column
    array = as_array(column, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one number a row, but has shape {array.shape}.")
    if are_durations(array):
        return Times(in_days(_as_timedeltas(array, name, place)), DAYS)
    if array.dtype.kind == "M" or (array.dtype == object and hasattr(array[0], "toordinal")):
        raise ValueError(
            f"{name} holds dates, and follow-up times are durations. Subtract the date on which "
            "each patient's follow-up began."
        )
    try:
        return Times(as_numbers(column, name, place))
    except Question as question:  # Its advice is about scores.
        fault = question.cause.partition(". Write it")[0]
        raise Question(f"{fault}. Write each follow-up time as a number, in one unit.") from None


def _is_written_duration(entry: object) -> bool:
    return is_duration(entry) or bool(isinstance(entry, str) and _WRITTEN_DAYS.fullmatch(entry))


def are_durations(array: NDArray[Any]) -> bool:
    """Return whether an array holds timedeltas, or the text that pandas and R save them as."""
    if array.dtype.kind in "OU":
        return any(map(_is_written_duration, array[:_FIRST_ROWS]))
    return array.dtype.kind == "m"


def _as_timedeltas(array: NDArray[Any], name: str, place: Place) -> NDArray[np.timedelta64]:
    if array.dtype.kind == "m":
        return array
    import pandas as pd

    # pandas would read a bare number as nanoseconds.
    for position in np.flatnonzero(~pd.isna(array)).tolist():
        if not (_is_written_duration(array[position]) or array[position] == ""):
            raise Question(
                f"{name} holds durations, but has {array[position]!r} at {place(position)}. Write "
                "each follow-up time in the same way."
            )
    return np.asarray(pd.to_timedelta(array.astype(object)))


def as_horizons(horizon: Any, unit: str) -> tuple[float, ...]:
    """Return one horizon or several, in the order given. `unit` is that of the times."""
    if isinstance(horizon, np.ndarray):
        horizon = horizon.ravel()
    is_several = isinstance(horizon, Iterable) and not isinstance(horizon, str | bytes)
    given = list(horizon) if is_several else [horizon]
    if not 0 < len(given) <= MAX_HORIZONS:
        raise _horizon_question(f"There must be 1 to {MAX_HORIZONS} horizons, not {len(given):,}.")
    horizons = tuple(_checked_horizon(each, unit) for each in given)
    if len(set(horizons)) < len(horizons):
        raise _horizon_question(f"A horizon is given twice: {listing(horizons)}.")
    return horizons


def _checked_horizon(horizon: Any, unit: str) -> float:
    if unit and not is_duration(horizon):
        raise _horizon_question(
            f"The times are durations, so the horizon {horizon!r} needs a unit.",
            "pd.Timedelta(days=...)",
        )
    if is_duration(horizon) and not unit:
        raise _horizon_question("The times are plain numbers, so the horizon must be one too.")
    number = as_target(horizon)
    is_number = isinstance(number, Real) and not isinstance(number, bool)
    if not (is_number and 0 < number < math.inf):
        raise _horizon_question(f"A horizon must be a number above 0, not {horizon!r}.")
    return int(float(number)) if float(number).is_integer() else float(number)


def _horizon_question(cause: str, value: str = "...") -> Question:
    return Question(cause, Remedy("horizon", "to say by when the event is predicted", value))


def check_times(times: Floats, naming: Naming) -> None:
    """Refuse times that are negative or infinite."""
    if len(times) and times.min() >= 0 and times.max() < math.inf:
        return
    for fault, where in {"negative": times < 0, "infinite": np.isinf(times)}.items():
        if where.any():
            raise ValueError(
                f"{naming.of('time')} is {fault} in {naming.rows('time', where)}. A follow-up "
                "time runs from the prediction to the event, or to the last contact."
            )


def status_roles(
    labels: Sequence[Hashable], pos_label: Any, censored: Hashable, classes: Any, name: str
) -> tuple[tuple[Hashable, ...], Hashable]:
    """Return which of the `labels` are the event, and which one means censored."""
    censored = _censored_label(labels, censored, name)
    positives = positive_labels(pos_label, labels)
    if classes is None:
        refuse_strays(labels, [*positives, censored], name)
    candidates = [label for label in labels if label != censored]
    if not candidates:
        raise ValueError(f"{name} says that every patient is censored, and a curve needs events.")
    if censored in positives:
        raise Question(
            f"The label {censored!r} cannot mean both the event and that there was none.",
            Remedy("censored", "to name the label of no event"),
            values=labels,
        )
    if not positives and len(candidates) > 1:
        raise Question(
            f"Which of {listing(candidates)} is the event that the scores predict? The others "
            "are competing events.",
            Remedy("pos_label", "to name it"),
            values=candidates,
        )
    return tuple(positive_class(label, labels) for label in positives or candidates), censored


def evident_censored_label(labels: Sequence[Hashable], name: str) -> Hashable:
    """Return the label 0, unless the `name` of the column casts doubt on it; or else None."""
    if _NAMED_AFTER_NO_EVENT.search(name):
        return None
    return 0 if list(labels) == [1] else LabelNames(labels).find(0)


def _censored_label(labels: Sequence[Hashable], censored: Hashable, name: str) -> Hashable:
    """Return `censored` as the labels spell it. It is 0 by default, where that is evident."""
    if censored is None:
        label = evident_censored_label(labels, name)
    else:
        label = LabelNames(labels).find(plain(censored))
        # A 0 that no row has says that no one is censored. Any other such label is a slip.
        if label is None and censored == 0:
            label = 0
    if label is not None:
        return label
    remedies = [Remedy("censored", "to name it")]
    if 0 not in labels:
        remedies.append(Remedy("censored", "if every patient had some event", "0"))
    raise Question(
        f"Which label of {name} means that follow-up ended without an event? The labels are "
        f"{listing(labels)}.",
        *remedies,
        values=labels,
    )


def _names_a_horizon(key: object) -> bool:
    return is_duration(key) or str(key).replace(".", "", 1).isdecimal()


def with_horizon_columns(y_score: Any) -> Any:
    """Return `y_score`, with each {horizon: risks} in it as one classifier's `Response`."""

    def as_response(scores: Any) -> Any:
        if isinstance(scores, np.ndarray | list) and len(scores) and callable(scores[0]):
            raise TypeError(
                "y_score holds functions of time. Pass the risks by the horizons, as in "
                "[1 - survival(horizons) for survival in model.predict_survival_function(X)]."
            )
        return Response(scores, tuple(scores)) if isinstance(scores, Mapping) else scores

    if not isinstance(y_score, Mapping) or any(map(_names_a_horizon, y_score)):
        return as_response(y_score)
    return {name: as_response(scores) for name, scores in y_score.items()}


def named_after_status(naming: Naming, y_true: Any) -> Naming:
    """Return `naming`, with the name that a Series of statuses has. It may cast doubt on them."""
    name = getattr(y_true, "name", None)
    if "y_true" in naming.columns or not (name and isinstance(name, str)):
        return naming
    return replace(naming, columns={**naming.columns, "y_true": f"y_true ({name!r})"})


def with_horizons(rows: Rows, pos_label: Any, censored: Any, classes: Any, naming: Naming) -> Rows:
    """Make the horizons the targets of rows whose labels are still the status."""
    assert rows.timeline is not None
    given_order = rows.timeline.horizons
    horizons = tuple(sorted(given_order))
    sizes = zip(rows.labels.values, rows.labels.sizes, strict=True)
    labels = [label for label, size in sizes if size]
    events, censored = status_roles(labels, pos_label, censored, classes, naming.of("y_true"))
    timeline = replace(
        rows.timeline, status=rows.labels, events=events, censored=censored, horizons=horizons
    )
    _check_followed_beyond(timeline)
    members = timeline.positives()
    if not members.any():
        first_event = timeline.times[timeline.is_event].min()
        raise _horizon_question(
            f"No one has the event by the horizon {horizons[-1]}: the first is at "
            f"{first_event:g}. Are the times and the horizon in the same unit?"
        )
    scores = {
        name: _for_each_horizon(table, given_order, naming.of(scores_argument(name)))
        for name, table in rows.scores.items()
    }
    return replace(
        rows,
        provenance=replace(rows.provenance, notes=(*rows.provenance.notes, *_notes_on(scores))),
        labels=Categories(horizons, np.zeros(len(rows), dtype=np.int8)),
        members=members,
        timeline=timeline,
        scores=scores,
        pos_label=horizons[0] if len(horizons) == 1 else None,
    ).with_censoring_estimated()


def _notes_on(scores: Mapping[str, Scores]) -> list[str]:
    """Say why scores that look like risks give no calibration, if any serve several horizons."""
    names = [
        name
        for name, table in scores.items()
        if table.serves_all_horizons
        and table.kind is None
        and 0 <= table.values[:_FIRST_ROWS].min() <= table.values[:_FIRST_ROWS].max() <= 1
    ]
    if not names:
        return []
    return [
        f"The scores of {listing(names, 4)} only rank: calibration and net benefit need each "
        "horizon's own risks."
    ]


def _check_followed_beyond(timeline: Timeline) -> None:
    longest = timeline.times.max()
    if too_late := [horizon for horizon in timeline.horizons if horizon >= longest]:
        raise Question(
            f"No one is followed beyond the horizon {listing(too_late)}, so no one is known to be "
            f"free of the event then. The longest follow-up is {longest:g} {timeline.unit}".strip()
            + ".",
            Remedy("horizon", "to choose a time that is under that, if only just"),
        )


def _for_each_horizon(scores: Scores, given_order: Sequence[float], name: str) -> Scores:
    """Return one classifier's scores with a column for each horizon, from the shortest."""
    horizons = tuple(sorted(given_order))
    values = scores.values
    width = values.shape[1]
    if not scores.classes and width == 1 and len(horizons) > 1:
        if scores.kind == PROBABILITY:
            raise ValueError(
                f"One score a row cannot be the risk by each of the horizons {listing(horizons)}. "
                f"Give each its own risks, as in {{name: {{{horizons[0]}: risks, ...}}}}, or leave "
                "kind out to rank by this score."
            )
        shared = np.broadcast_to(values, (len(values), len(horizons)))
        return replace(scores, values=shared, classes=horizons, serves_all_horizons=True)
    if not scores.classes and width != len(horizons):
        raise ValueError(
            f"{name} has {plural(width, 'column')} for {plural(len(horizons), 'horizon')}. Pass "
            "one score a row, or the risks by each horizon in their order, or {horizon: risks}."
        )
    known = LabelNames(horizons)
    columns = [known.find(as_target(key)) for key in scores.classes or given_order]
    if lacking := [horizon for horizon in horizons if horizon not in columns]:
        raise ValueError(
            f"{name} has the risks by {listing(scores.classes)}, but none by the horizon "
            f"{listing(lacking)}. Give each horizon its own risks, or one score for all."
        )
    if tuple(columns) != horizons:
        values = values[:, [columns.index(horizon) for horizon in horizons]]
    return replace(scores, values=values, classes=horizons)
