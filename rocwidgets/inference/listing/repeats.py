"""One row for each case, where cross-validation has scored cases several times."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rocwidgets.sources.rows import Rows
from rocwidgets.support.arrays import Floats, Ints


def one_row_a_case(rows: Rows, target: Hashable) -> Rows:
    """Return each case once, with each classifier's median score for `target`.

    Of two middle scores it is the one that is flagged first. So a threshold flags it exactly when
    it flags at least half of the case's scores, which is the rule of `Rows.names_of`.
    """
    if rows.times_scored is None:
        return rows
    assert rows.input_positions is not None
    by_case = rows.input_positions.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(rows.input_positions[by_case], prepend=-1))
    first_rows = by_case[starts]
    is_first = np.zeros(len(rows), dtype=bool)
    is_first[first_rows] = True
    # `where` keeps the order of the rows, and a splitter's is not that of the user's data.
    cases = rows.where(is_first)
    as_in_cases = first_rows.argsort()

    scores = {}
    for name, of_classifier in rows.scores.items():
        for_target = of_classifier.for_target(target)
        medians = _medians(for_target.values[by_case, 0], starts, for_target.lower)
        scores[name] = replace(for_target, values=medians[as_in_cases, None])
    return replace(cases, scores=scores, folds=None, splits=None)


def _medians(scores: Floats, starts: Ints, lower: bool) -> Floats:
    """Return the median of each run of `scores`. The runs begin at `starts`."""
    sizes = np.diff(starts, append=len(scores))
    medians = np.empty(len(starts))
    for size in np.unique(sizes):
        has_size = sizes == size
        runs = np.sort(scores[starts[has_size, None] + np.arange(size)], axis=1)
        medians[has_size] = runs[:, (size - 1) // 2 if lower else size // 2]
    return medians
