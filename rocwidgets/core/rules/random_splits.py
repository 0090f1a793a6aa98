"""Deal rows into random folds, and judge each fold at the threshold that the others choose.

Only the weight between neighbouring thresholds matters, so a split is a small table with a row for
each fold and a column for each threshold, however many rows were dealt.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.earnings import best_columns
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.rules.other_folds import sum_of_others
from rocwidgets.core.rules.rule import Rule
from rocwidgets.core.rules.search import ROUNDING, among_lowest
from rocwidgets.support.arrays import Floats, Ints

FOLDS = 10
# A class of up to so many rows offers each of its scores as a threshold.
_FEW_ROWS = 2_000
# A larger one offers every score up to so many rows from the threshold of all rows. Further away,
# each is `_GROWTH` times as far as the last.
_NEAR_ROWS = 100
_GROWTH = 1.01
# Up to so many rows are dealt into folds of equal size. Among more, chance evens the folds out.
_DEALT_EVENLY = 20_000


@dataclass(frozen=True, eq=False)
class RankedRows:
    """One class's rows, in the order in which a loosening threshold flags them.

    An entry stands for `copies` independent rows (None: one), each of which has its weight in
    `weights` (None: 1) and earns its entry of `amounts`. Rows that have `clusters` have no copies.
    """

    size: int
    weights: Floats | None = None
    copies: Floats | None = None
    clusters: Ints | None = None
    amounts: Floats | None = None


class FoldTables(NamedTuple):
    """One class's weight that each threshold flags in each fold, and what that earns."""

    weights: Floats
    profits: Floats | None


def candidate_thresholds(
    curve: RankedCurve, rule: Rule, class_sizes: tuple[int, int], centre: float
) -> Floats:
    """Return the thresholds that a fold can be cut at, the strictest first.

    The first flags nothing and the last everything. They are densest around `centre`.
    """
    n_positives, n_negatives = class_sizes
    scores = [np.array([curve.flag_everything])]
    scores.append(_scores_around(curve.positives, n_positives, centre))
    if not rule.at_a_positive:
        scores.append(_scores_around(curve.negatives, n_negatives, centre))
    return curve.as_thresholds(np.unique(np.concatenate(scores)))


def _scores_around(ranking: Ranking, size: int, centre: float) -> Floats:
    """Return the scores that a class of `size` rows offers as thresholds."""
    if size <= _FEW_ROWS:
        return ranking.values
    steps = math.ceil(math.log(size / _NEAR_ROWS, _GROWTH))
    distances = np.append(np.arange(_NEAR_ROWS), _NEAR_ROWS * _GROWTH ** np.arange(steps + 1))
    # The middle of a row, so that rounding cannot name its neighbour.
    offsets = (np.floor(distances) + 0.5) / size
    rates = ranking.rate(centre) + np.append(-offsets, offsets)
    return ranking.score_after(ranking.rows_within(rates.clip(0, 1)))


def deal_clusters(kinds: Ints, rng: np.random.Generator) -> Ints:
    """Return a random fold for each cluster, with each of the `kinds` spread evenly over them."""
    shuffled = rng.permutation(len(kinds))
    order = shuffled[kinds[shuffled].argsort(kind="stable")]
    folds = np.empty(len(kinds), dtype=np.int8)
    folds[order] = np.arange(len(kinds)) % FOLDS
    return folds


def flagged_by_fold(
    rows: RankedRows, ends: Ints, cluster_folds: Ints | None, rng: np.random.Generator
) -> FoldTables:
    """Deal `rows` into folds, and return what each threshold flags in each fold.

    `ends` has the number of entries that each threshold flags.
    """
    columns = np.arange(len(ends)).repeat(np.diff(ends, prepend=0))
    weights = rows.weights
    amounts = rows.amounts
    if rows.copies is not None:
        if rows.copies.sum() > max(_DEALT_EVENLY, 4 * rows.size):
            return _deal_copies(rows, columns, len(ends), rng)
        copies = np.rint(rows.copies).astype(np.intp)
        columns = columns.repeat(copies)
        weights = None if weights is None else weights.repeat(copies)
        amounts = None if amounts is None else amounts.repeat(copies)
    if cluster_folds is not None:
        folds = cluster_folds[rows.clusters]
    elif len(columns) <= _DEALT_EVENLY:
        folds = rng.permutation(len(columns)) % FOLDS
    else:
        folds = rng.integers(FOLDS, size=len(columns), dtype=np.int8)
    # Each row's place in the flattened table, computed in place to save memory.
    columns *= FOLDS
    columns += folds

    def running_sums(numbers: Floats | None) -> Floats:
        table = np.bincount(columns, numbers, FOLDS * len(ends)).reshape(len(ends), FOLDS)
        return table.T.cumsum(axis=1, dtype=np.float64)

    return FoldTables(running_sums(weights), None if amounts is None else running_sums(amounts))


def _deal_copies(
    rows: RankedRows, columns: Ints, width: int, rng: np.random.Generator
) -> FoldTables:
    """Return the tables of `flagged_by_fold`, without writing the copies out."""
    assert rows.copies is not None
    undealt = np.rint(rows.copies).astype(np.int64)
    weights = np.empty((FOLDS, width))
    profits = np.empty((FOLDS, width))
    for fold in range(FOLDS):
        dealt = rng.binomial(undealt, 1 / (FOLDS - fold))
        undealt -= dealt
        dealt_weights = dealt if rows.weights is None else dealt * rows.weights
        weights[fold] = np.bincount(columns, dealt_weights, width)
        if rows.amounts is not None:
            profits[fold] = np.bincount(columns, dealt * rows.amounts, width)
    return FoldTables(
        weights.cumsum(axis=1), None if rows.amounts is None else profits.cumsum(axis=1)
    )


def held_out_figures(
    rule: Rule, positives: FoldTables, negatives: FoldTables
) -> tuple[float, float, float]:
    """Return the TPR, FPR and profit of all folds, each cut where `rule` cuts the others.

    Without amounts, the profit is NaN.
    """
    profits = np.full_like(positives.weights, np.nan)
    if positives.profits is not None and negatives.profits is not None:
        profits = positives.profits + negatives.profits
    if rule.needs_values:
        chosen = best_columns(sum_of_others(profits))
    else:
        tp = sum_of_others(positives.weights)
        chosen = _chosen_columns(rule, tp, sum_of_others(negatives.weights))

    def total(table: Floats) -> float:
        return float(table[np.arange(FOLDS), chosen].sum())

    def rate(flagged: Floats) -> float:
        return total(flagged) / float(flagged[:, -1].sum())

    return rate(positives.weights), rate(negatives.weights), total(profits)


def _chosen_columns(rule: Rule, tp: Floats, fp: Floats) -> Ints:
    """Return the column that `rule` chooses in each row: the first, if it cannot meet its limit."""
    positives = tp[:, -1:]
    negatives = fp[:, -1:]
    prevalence = positives / (positives + negatives)
    losses = rule.losses(fp / negatives, tp / positives, prevalence)
    if losses is not None:
        # The loss of flagging nothing gives the scale of the others' rounding.
        return among_lowest(losses, ROUNDING * losses[:, :1]).argmax(axis=1)
    folds = zip(tp, fp, strict=True)
    return np.array([rule.threshold_or(0, _curve_of(*fold)) for fold in folds], dtype=np.intp)


def _curve_of(tp: Floats, fp: Floats) -> RankedCurve:
    """Return the curve of one row of the tables, whose thresholds are the columns' numbers."""
    numbers = np.arange(len(tp), dtype=np.float64)
    positives = Ranking.of_steps(numbers, tp, lower=True)
    negatives = Ranking.of_steps(numbers, fp, lower=True)
    return RankedCurve(positives, negatives)
