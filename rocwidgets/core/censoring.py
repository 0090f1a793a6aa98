"""Inverse probability of censoring weights, from the Kaplan-Meier curve of censoring."""

from collections.abc import Sequence

import numpy as np

from rocwidgets.core.curves.sorting import sorted_with_order
from rocwidgets.support.arrays import Bools, Floats, Ints, ends_of_runs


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
    grid, places = _time_grid(times)
    # No one is followed beyond the last time, so the curve is not needed after it.
    leaving = np.bincount(places, weights)[1:]
    censored = np.bincount(places, is_censored if weights is None else weights * is_censored)[:-1]
    # Summed from the far end, so that the last few patients' weights are not lost in rounding.
    followed_beyond = np.cumsum(leaving[::-1])[::-1]
    # Events leave first at a tied time, so they are not at risk of being censored at it.
    steps = 1 + censored / followed_beyond
    # Entry k is 1 / G just before the time k of the grid.
    inverse_curve = np.append(1.0, np.cumprod(steps))
    of_events = inverse_curve.take(places)
    of_events *= ~is_censored

    columns = np.zeros((len(times), len(horizons)), order="F")
    for column, horizon in zip(columns.T, horizons, strict=True):
        times_passed = grid.searchsorted(horizon, "right")
        if times_passed < len(grid):
            column[:] = of_events
            np.putmask(column, times > horizon, inverse_curve[times_passed])
        elif not is_censored.any():
            column[:] = 1
    return columns


def _time_grid(times: Floats) -> tuple[Floats, Ints]:
    """Return rising times that end at the last of `times`, and the place of each among them."""
    longest = times.max()
    if longest <= len(times):
        whole = times.astype(np.intp)
        if np.array_equal(whole, times):  # Whole days need no sort.
            return np.arange(longest + 1), whole
    sorted_times, order = sorted_with_order(times)
    is_last_of_time = ends_of_runs(sorted_times)
    places = np.empty(len(times), dtype=np.intp)
    places[order] = np.cumsum(is_last_of_time) - is_last_of_time
    return sorted_times[is_last_of_time], places
