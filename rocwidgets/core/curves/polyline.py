"""Read parts of a curve's polyline from its two rankings, without building all of it.

A function that takes any `Counting` also reads the curves of many folds at once, from two stacks.
"""

import math
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.counting import Counting
from rocwidgets.core.curves.path import Grid, Path
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.support.arrays import AnyArray, Floats, Ints, ends_of_runs

# How many places a search tries at once.
BRANCHES = 128
_FEWEST_BRANCHES = 24


def trace(positives: Ranking, negatives: Ranking, grid: Grid, flag_nothing: float) -> Path:
    """Return both ends of every step of the curve that crosses a line of `grid`."""
    crossing = [
        ranking.score_after(ranking.rows_within(lines))
        for ranking, lines in ((negatives, grid.fpr), (positives, grid.tpr))
    ]
    extremes = np.sort(np.append(positives.values[[0, -1]], negatives.values[[0, -1]]))[[0, -1]]
    ends = np.unique(np.concatenate([*crossing, extremes]))
    fp_before, fp_after = negatives.rows_around(ends)
    tp_before, tp_after = positives.rows_around(ends)
    starts = loosest(positives, negatives, tp_before, fp_before)

    def interleaved(at_starts: AnyArray, at_ends: AnyArray) -> AnyArray:
        """Return each step's start and then its end, the strictest step first."""
        pairs = np.column_stack([at_starts, at_ends])
        return cast(AnyArray, (pairs if positives.lower else pairs[::-1]).ravel())

    thresholds = interleaved(starts, ends)
    fp = interleaved(fp_before, fp_after)
    tp = interleaved(tp_before, tp_after)
    thresholds[0] = flag_nothing
    steps = Path(negatives.share(fp), positives.share(tp), thresholds)
    return steps[np.flatnonzero(ends_of_runs(thresholds))]


def tpr_at(positives: Counting, negatives: Counting, fpr: ArrayLike, top: bool) -> Floats:
    """Return the polyline's height at each FPR, at the `top` of a vertical run, or its foot."""
    rates = np.asarray(fpr, dtype=np.float64)
    step = negatives.score_after(negatives.rows_within(rates, reaching=top))
    left, right = map(negatives.share, negatives.rows_around(step))
    low, high = map(positives.share, positives.rows_around(step))
    share = np.divide(rates - left, right - left, out=np.ones_like(left), where=right > left)
    height = np.where(share == 1, high, low + (high - low) * share)
    return np.where(rates == 1, 1.0, height) if top else np.where(rates == 0, 0.0, height)


def loosest(
    positives: Counting, negatives: Counting, positive_rows: Ints, negative_rows: Ints
) -> Floats:
    """Return the loosest score among so many flagged rows of each class, or NaN if none is."""
    scores = [
        np.where(rows > 0, ranking.score_after(rows - 1), np.nan)
        for ranking, rows in ((positives, positive_rows), (negatives, negative_rows))
    ]
    return np.fmax(*scores) if positives.lower else np.fmin(*scores)


def equal_error_step(positives: Counting, negatives: Counting) -> Floats:
    """Return the thresholds between which FPR catches up with FNR. NaN is "flag nothing"."""
    # Products compare exactly where rates would round.
    scale = -np.frexp(np.maximum(positives.total, negatives.total))[1]
    per_fp = np.ldexp(positives.total, scale)
    per_fn = np.ldexp(negatives.total, scale)

    def first_in(ranking: Counting) -> Floats:
        """Return the strictest of its scores at which FPR has caught up, or else NaN."""
        most = int(np.max(ranking.size)) + 1
        # A stack's searches are many already, so it tries fewer places in more rounds.
        rounds = math.ceil(math.log(most, max(BRANCHES // np.size(ranking.size), _FEWEST_BRANCHES)))
        branches = math.ceil(most ** (1 / rounds)) + 1
        passed = np.zeros_like(ranking.size, dtype=np.intp)
        for stride in (branches**power for power in reversed(range(rounds))):
            rows = passed + stride * np.arange(1, branches)
            tried = ranking.score_after(rows - 1)
            fn = positives.total - positives.flagged(tried)
            fp = negatives.flagged(tried)
            behind = (fp * per_fp < fn * per_fn) & (rows <= ranking.size)
            passed = passed + stride * behind.sum(axis=-1, keepdims=True)
        return np.where(passed < ranking.size, ranking.score_after(passed), np.nan)

    strictest_of = np.fmin if positives.lower else np.fmax
    end = strictest_of(first_in(positives), first_in(negatives))
    tp_before = positives.rows_flagged(end, ties=False)
    fp_before = negatives.rows_flagged(end, ties=False)
    start = loosest(positives, negatives, tp_before, fp_before)
    return np.concatenate([start, end], axis=-1)


def equal_error_rate(step: Path) -> float:
    """Return the rate at which a step crosses FPR = FNR."""
    return float(np.interp(1, step.fpr + step.tpr, step.fpr))
