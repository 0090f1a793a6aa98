"""Inverse probability of censoring weights, from the Kaplan-Meier curve of censoring."""

from collections.abc import Sequence

import numpy as np

from rocwidgets.core.curves.sorting import sorted_with_order
from rocwidgets.support.arrays import Bools, Floats, ends_of_runs


def censoring_weights(
    times: Floats, is_censored: Bools, horizons: Sequence[float], weights: Floats | None = None
) -> Floats:
    """Return for how many patients each one stands, with a column for each horizon.

    G is the Kaplan-Meier curve of censoring, among patients with these `weights`. An event of any
    kind at a time T up to the horizon weighs 1 / G(T-), a patient who is followed beyond the
    horizon weighs 1 / G(horizon), and one who is censored by then weighs 0. Each column so adds up
    to the number of patients.

    If some are censored and no one is followed beyond a horizon, no one can stand for them. All
    weights for that horizon are then 0.

    >>> times = np.array([1.0, 2, 3, 5])
    >>> censoring_weights(times, np.array([False, True, False, True]), [4])[:, 0]
    array([1. , 0. , 1.5, 1.5])
    """
    sorted_times, order = sorted_with_order(times)
    is_last_of_time = ends_of_runs(sorted_times)
    distinct_times = sorted_times[is_last_of_time]
    inverse_curve = _inverse_curve(
        is_last_of_time, is_censored.take(order), None if weights is None else weights.take(order)
    )
    # Entry k of the curve holds from the distinct time before k until just before time k.
    time_number = np.cumsum(is_last_of_time) - is_last_of_time
    of_events = np.empty(len(times))
    of_events[order] = inverse_curve.take(time_number)
    of_events *= ~is_censored

    columns = np.zeros((len(times), len(horizons)), order="F")
    for column, horizon in zip(columns.T, horizons, strict=True):
        times_passed = int(distinct_times.searchsorted(horizon, "right"))
        if times_passed < len(distinct_times) or not is_censored.any():
            column[:] = np.where(times > horizon, inverse_curve[times_passed], of_events)
    return columns


def _inverse_curve(is_last_of_time: Bools, is_censored: Bools, weights: Floats | None) -> Floats:
    """Return 1 / G just before each distinct time, and then a 1 that stands for no patient.

    The arguments are in the order of the times.
    """
    ends = np.flatnonzero(is_last_of_time)[:-1]
    starts = np.append(0, ends + 1)
    if weights is None:
        followed_beyond = len(is_censored) - 1.0 - ends
        censored = np.diff(np.cumsum(is_censored).take(ends), prepend=0)
    else:
        # Summed from the far end, so that the last few patients' weights are not lost in rounding.
        followed_beyond = np.cumsum(weights[::-1])[::-1].take(ends + 1)
        censored = np.add.reduceat(weights * is_censored, starts)[:-1]
    # Events leave first at a tied time, so they are not at risk of being censored at it.
    steps = 1 + censored / followed_beyond
    return np.concatenate([[1.0], np.cumprod(steps), [1.0]])
