"""What a rule chooses on the other folds, for every fold at once and without merging them.

All folds are counted at a few thresholds. Then more are tried, but only between neighbours where
`Rule.floors` leaves room for a better choice, until there is no such room.
"""

from collections.abc import Sequence

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.rules.rule import Rule
from rocwidgets.core.rules.search import ROUNDING, TIE_TOLERANCE, among_lowest
from rocwidgets.support.arrays import Bools, Floats, Ints

_FIRST_CUTS, _CUTS = 64, 4
# Folds times thresholds. Only a long stretch of equally good points comes near it.
_MOST_CELLS = 2**23


def thresholds(
    merged: RankedCurve, folds: Sequence[RankedCurve], rules: Sequence[Rule]
) -> list[float] | None:
    """For each fold, its rule's threshold on the others, where NaN flags nothing.

    `merged` has the scores of all folds. The answer is None if the rule has no `losses`, or if too
    many thresholds are in the running.
    """
    scores = merged.positives.values
    if not rules[0].at_a_positive:
        scores = np.sort(np.concatenate([scores, merged.negatives.values]), kind="stable")
    candidates = np.append(np.nan, scores if merged.lower else scores[::-1])
    groups: dict[Rule, list[int]] = {}
    for fold, rule in enumerate(rules):
        groups.setdefault(rule, []).append(fold)
    sides = [it.positives for it in folds], [it.negatives for it in folds]
    positives, negatives = (sum_of_others(np.array([[it.total] for it in side])) for side in sides)
    prevalence = positives / (positives + negatives)

    def rates(places: Ints) -> Floats:
        cuts = candidates[places]
        return np.stack(
            [_flagged(sides[1], cuts) / negatives, _flagged(sides[0], cuts) / positives]
        )

    tried = np.unique(np.linspace(0, len(candidates) - 1, _FIRST_CUTS).astype(np.intp))
    # For each threshold that was tried, whether the gap after it is still in the running.
    points, running = rates(tried), np.ones(len(tried), dtype=bool)
    chosen = np.zeros(len(folds), dtype=np.intp)
    while True:
        hopeful = np.zeros(len(tried), dtype=bool)
        for rule, rows in groups.items():
            own = points if len(groups) == 1 else points[:, rows]
            if (found := _best(rule, own[0], own[1], prevalence[rows])) is None:
                return None
            chosen[rows] = tried[found[0]]
            hopeful[:-1] |= found[1]
        running &= hopeful
        starts, ends = tried[running], tried[np.roll(running, 1)]
        untied = candidates[starts] != candidates[ends]
        new = np.setdiff1d(
            np.linspace(starts[untied], ends[untied], _CUTS + 1).astype(np.intp), tried
        )
        if not len(new):
            return list(candidates[chosen].tolist())
        kept = np.isin(tried, np.concatenate([[0], starts, ends, chosen]))
        if (kept.sum() + len(new)) * len(folds) > _MOST_CELLS:
            return None
        order = np.append(tried[kept], new).argsort()
        tried = np.append(tried[kept], new)[order]
        running = np.append(running[kept], np.ones(len(new), dtype=bool))[order]
        points = np.concatenate([points.compress(kept, axis=2), rates(new)], axis=2).take(
            order, axis=2
        )


def _best(rule: Rule, fpr: Floats, tpr: Floats, prevalence: Floats) -> tuple[Ints, Bools] | None:
    """Each row's choice so far, and the gaps between points in which any row may find a better."""
    losses, floors = rule.losses(fpr, tpr, prevalence), rule.floors(fpr, tpr, prevalence)
    if losses is None or floors is None:
        return None
    # The loss of flagging nothing gives the scale of the others' rounding.
    slack, lowest = ROUNDING * losses[:, :1], losses.min(axis=1, keepdims=True)
    first = among_lowest(losses, slack).argmax(axis=1)
    # A stricter point need only be as good.
    stricter, margin = np.arange(floors.shape[1]) < first[:, None], lowest * TIE_TOLERANCE + slack
    hopeful = (floors < lowest - margin) | (stricter & (floors <= lowest + margin))
    return first, hopeful.any(axis=0)


def _flagged(folds: Sequence[Ranking], cuts: Floats) -> Floats:
    return sum_of_others(np.array([ranking.flagged(cuts) for ranking in folds]))


def sum_of_others(rows: Floats) -> Floats:
    """Return for each row the sum of the others, without the rounding that subtracting leaves."""
    sums = np.zeros_like(rows)
    rows[:-1].cumsum(axis=0, out=sums[1:])
    sums[:-1] += rows[:0:-1].cumsum(axis=0)[::-1]
    return sums
