"""Patients who are followed over time: their times, their outcomes, and the horizons."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, NamedTuple, cast

import numpy as np

from rocwidgets.core.censoring import censoring_weights
from rocwidgets.sources.categories import Categories, plain
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.text.formatting import plural

# Durations are counted in these, so that a horizon is always a plain number.
DAYS = "days"
# With fewer patients followed beyond a horizon, each of them stands for too many others.
FEW_FOLLOWED = 10
ESTIMATES = "Counts and rates are estimates that allow for censoring."


class Outcomes(NamedTuple):
    """What was observed of the patients by one horizon. These are counts, and not estimates.

    Attributes
    ----------
    events : int
        How many had the event at or before the horizon.
    competing : int
        How many had a competing event by then.
    censored : int
        How many were censored by then.
    followed : int
        How many were followed beyond the horizon.

    Examples
    --------
    >>> status, risk, time = [1, 0, 0, 1] * 5, [0.9, 0.5, 0.2, 0.4] * 5, [1, 2, 9, 8] * 5
    >>> results = rw.Results(status, risk, time=time, horizon=5)
    >>> outcomes = results.description.follow_up.outcomes[5]
    >>> outcomes
    Outcomes(events=5, competing=0, censored=5, followed=10)
    """

    events: int
    competing: int
    censored: int
    followed: int

    @property
    def patients(self) -> int:
        """How many patients there are."""
        return sum(self)

    @property
    def is_estimable(self) -> bool:
        """Whether anyone can stand for those who were censored, if any were."""
        return self.followed > 0 or not self.censored


@dataclass(frozen=True)
class FollowUp:
    """How follow-up was read, and what was observed by each horizon.

    Attributes
    ----------
    events : tuple of labels
        The label of the event, or those that were joined into it.
    censored : label
        The label of patients whose follow-up ended without an event.
    competing : tuple of labels
        All other labels.
    unit : str
        "days" if the times came as durations, and otherwise empty.
    outcomes : dict
        The `Outcomes` by each horizon, from the shortest.
    left_out : dict
        For cohorts that are taken together, how many patients do not count at a horizon, because
        no one in their cohort is followed beyond it. They are not among the `outcomes`.

    Examples
    --------
    >>> status, risk, time = [1, 0, 0, 1] * 5, [0.9, 0.5, 0.2, 0.4] * 5, [1, 2, 9, 8] * 5
    >>> results = rw.Results(status, risk, time=time, horizon=5)
    >>> follow_up = results.description.follow_up
    >>> follow_up.horizons
    (5,)
    """

    events: tuple[Hashable, ...]
    censored: Hashable
    competing: tuple[Hashable, ...]
    unit: str
    outcomes: Mapping[Hashable, Outcomes]
    left_out: Mapping[Hashable, int]

    @property
    def horizons(self) -> tuple[Hashable, ...]:
        """The horizons, which are the targets."""
        return tuple(self.outcomes)

    def name(self, horizon: Hashable) -> str:
        """Return a horizon as a menu or a legend has it, such as "730", "730 days" or "4 hours"."""
        if not self.unit:
            return str(horizon)
        days = cast(float, horizon)
        if days < 1 / 24:
            amount, unit = days * 24 * 60, "minute"
        elif days < 1:
            amount, unit = days * 24, "hour"
        else:
            amount, unit = days, "day"
        number = f"{amount:.7g}"
        return f"{number} {unit}" if number == "1" else f"{number} {unit}s"

    def event_by(self, horizon: Hashable) -> str:
        """Return the name of the positive class, such as "event by 730 days"."""
        return f"event by {self.name(horizon)}" if self.unit else f"event by time {horizon}"

    def observed(self, horizon: Hashable) -> str:
        """Return what was observed by a horizon, as in "9 events observed, 4 patients censored"."""
        outcomes = self.outcomes[horizon]
        counts = [f"{plural(outcomes.events, 'event')} observed"]
        if self.competing:
            counts.append(plural(outcomes.competing, "competing event"))
        counts.append(f"{plural(outcomes.censored, 'patient')} censored")
        return ", ".join(counts)

    def caveats(self, horizon: Hashable) -> list[str]:
        """Return what a reader of any count at this horizon must know."""
        outcomes = self.outcomes[horizon]
        sentences = [f"By the horizon: {self.observed(horizon)}."]
        if outcomes.censored and outcomes.is_estimable:
            sentences.insert(0, ESTIMATES)
        if self.left_out[horizon]:
            sentences.append(self.left_out_words(horizon))
        if shortage := self.shortage(horizon):
            sentences.append(shortage)
        return sentences

    def left_out_words(self, horizon: Hashable) -> str:
        """Return a sentence on the patients who are `left_out` at a horizon."""
        patients = plural(self.left_out[horizon], "patient")
        return f"Left out: {patients} of cohorts in which no one is followed beyond it."

    def shortage(self, horizon: Hashable) -> str | None:
        """Return a sentence on too few patients being followed beyond a horizon, if they are."""
        outcomes = self.outcomes[horizon]
        beyond = f"followed beyond the horizon {self.name(horizon)}"
        if not outcomes.is_estimable:
            return f"No one is {beyond}, so nothing can be estimated for it."
        if 0 < outcomes.followed < FEW_FOLLOWED:
            verb = "is" if outcomes.followed == 1 else "are"
            patients = plural(outcomes.followed, "patient")
            return f"Only {patients} {verb} {beyond}, so its estimates are unreliable."
        return None


def added_up(cohorts: Sequence[FollowUp]) -> FollowUp | None:
    """Return what was observed in all these comparable cohorts, or None if there are none."""
    if not cohorts:
        return None
    outcomes = {}
    left_out = {}
    for horizon in cohorts[0].horizons:
        parts = [each.outcomes[horizon] for each in cohorts]
        counted = np.sum([part for part in parts if part.is_estimable], axis=0).tolist()
        outcomes[horizon] = Outcomes(*counted)
        left_out[horizon] = sum(each.left_out[horizon] for each in cohorts)
        left_out[horizon] += sum(part.patients for part in parts if not part.is_estimable)
    competing = dict.fromkeys(label for each in cohorts for label in each.competing)
    return replace(cohorts[0], competing=tuple(competing), outcomes=outcomes, left_out=left_out)


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's follow-up time and the status at its end, and the horizons to judge them at."""

    times: Floats
    status: Categories
    # These are as in `FollowUp`.
    events: tuple[Hashable, ...]
    censored: Hashable
    horizons: tuple[float, ...]
    unit: str = ""
    # Where cohorts are taken together, the `reach` of each row's own.
    cohort_reach: Floats | None = None

    def __getitem__(self, rows: Ints) -> Timeline:
        reach = None if self.cohort_reach is None else self.cohort_reach[rows]
        return replace(self, times=self.times[rows], status=self.status[rows], cohort_reach=reach)

    @property
    def reach(self) -> float:
        """The time from which on nothing can be estimated from these rows."""
        return float(self.times.max()) if self.is_censored.any() else math.inf

    @property
    def is_event(self) -> Bools:
        """True at the rows whose follow-up ended in the event."""
        return self.status.among([label for label in self.events if label in self.status.values])

    @property
    def is_censored(self) -> Bools:
        """True at the rows whose follow-up ended without any event."""
        return self.status.among([label for label in self.status.values if label == self.censored])

    def positives(self) -> Bools:
        """Return whether each row had the event by each horizon, in a column for each."""
        is_event = self.is_event
        return np.array([is_event & (self.times <= horizon) for horizon in self.horizons]).T

    def weights(self, row_weights: Floats | None) -> Floats:
        """Return each row's censoring weight for each horizon."""
        return censoring_weights(self.times, self.is_censored, self.horizons, row_weights)

    def summary(self, cases_per_row: Floats | None) -> FollowUp:
        """Count the patients by their outcomes. None stands for one patient a row."""

        def count(where: Bools) -> int:
            if cases_per_row is None:
                return int(np.count_nonzero(where))
            return round(float(cases_per_row @ where))

        is_event = self.is_event
        is_censored = self.is_censored
        is_competing = ~(is_event | is_censored)
        outcomes: dict[Hashable, Outcomes] = {}
        left_out: dict[Hashable, int] = dict.fromkeys(self.horizons, 0)
        for horizon in self.horizons:
            followed = self.times > horizon
            ended = ~followed
            if self.cohort_reach is not None:
                ended &= self.cohort_reach > horizon
                left_out[horizon] = count(self.cohort_reach <= horizon)
            outcomes[horizon] = Outcomes(
                events=count(ended & is_event),
                competing=count(ended & is_competing),
                censored=count(ended & is_censored),
                followed=count(followed),
            )
        sizes = zip(self.status.values, self.status.sizes, strict=True)
        named = (*self.events, self.censored)
        competing = tuple(label for label, size in sizes if size and label not in named)
        return FollowUp(self.events, self.censored, competing, self.unit, outcomes, left_out)


def is_duration(value: object) -> bool:
    """Return whether `value` is a timedelta of Python, pandas or NumPy."""
    return isinstance(value, timedelta | np.timedelta64)


def in_days(durations: Any) -> Any:
    """Return NumPy's timedeltas as numbers of days. Equal durations give equal numbers."""
    if np.datetime_data(durations.dtype)[0] in ("Y", "M", "generic"):
        raise ValueError(
            "Months and years have no fixed length. Give the duration in days, as in "
            "pd.Timedelta(days=730)."
        )
    return durations.astype("timedelta64[us]") / np.timedelta64(1, "D")


def as_target(value: Any) -> Any:
    """Return a label or a horizon as the targets spell it. A duration is its number of days."""
    if not is_duration(value):
        return plain(value)
    days = float(in_days(np.timedelta64(value)))
    return int(days) if days.is_integer() else days
