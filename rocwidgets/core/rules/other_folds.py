"""What a rule chooses on the other folds, for every fold at once and without merging them.

This is a branch-and-bound search. All folds are counted at a few thresholds. Then more are tried,
but only in the gaps where `Rule.floors` leaves room for a better choice, until no gap does.
"""

from collections.abc import Sequence

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.rules.rule import Rule
from rocwidgets.core.rules.search import ROUNDING, TIE_TOLERANCE, among_lowest
from rocwidgets.support.arrays import Bools, Floats, Ints

# How many thresholds the first round tries.
_FIRST_CUTS = 64
# Into how many parts each later round cuts a gap.
_CUTS = 4
# The most folds times thresholds. Only a long stretch of equally good points comes near it.
_MOST_CELLS = 2**23


def thresholds(
    merged: RankedCurve, folds: Sequence[RankedCurve], rules: Sequence[Rule]
) -> list[float] | None:
    """Return, for each fold, the threshold that its rule chooses on the other folds.

    `merged` has the scores of all folds. A threshold of NaN flags nothing. The result is None if
    the rule has no `losses`, or if too many thresholds stay equally good.
    """
    candidates = _candidates(merged, rules[0])
    folds_by_rule: dict[Rule, list[int]] = {}
    for fold, rule in enumerate(rules):
        folds_by_rule.setdefault(rule, []).append(fold)
    positives = [curve.positives for curve in folds]
    negatives = [curve.negatives for curve in folds]
    positive_totals = _total_of_others(positives)
    negative_totals = _total_of_others(negatives)
    prevalence = positive_totals / (positive_totals + negative_totals)

    def rates_at(indices: Ints) -> Floats:
        """Return the FPR and TPR of these candidates, with the shape (2, folds, candidates)."""
        fpr = _flagged_in_others(negatives, candidates[indices]) / negative_totals
        tpr = _flagged_in_others(positives, candidates[indices]) / positive_totals
        return np.stack([fpr, tpr])

    # `tried` and `chosen` hold indices of candidates.
    tried = np.unique(np.linspace(0, len(candidates) - 1, _FIRST_CUTS).astype(np.intp))
    chosen = np.zeros(len(folds), dtype=np.intp)
    rates = rates_at(tried)
    # For each candidate that was tried, whether the gap after it must still be searched.
    is_open = np.ones(len(tried), dtype=bool)
    while True:
        is_promising = np.zeros(len(tried), dtype=bool)
        for rule, rows in folds_by_rule.items():
            fpr, tpr = rates if len(folds_by_rule) == 1 else rates[:, rows]
            progress = _best_so_far(rule, fpr, tpr, prevalence[rows])
            if progress is None:
                return None
            best_columns, promising_gaps = progress
            chosen[rows] = tried[best_columns]
            is_promising[:-1] |= promising_gaps
        is_open &= is_promising

        starts = tried[is_open]
        ends = tried[np.roll(is_open, 1)]
        untied = candidates[starts] != candidates[ends]
        cuts = np.linspace(starts[untied], ends[untied], _CUTS + 1).astype(np.intp)
        untried = np.setdiff1d(cuts, tried)
        if not len(untried):
            return list(candidates[chosen].tolist())

        # The next round needs only "flag nothing", the ends of the open gaps, and the choices.
        kept = np.isin(tried, np.concatenate([[0], starts, ends, chosen]))
        if (kept.sum() + len(untried)) * len(folds) > _MOST_CELLS:
            return None
        tried = np.append(tried[kept], untried)
        order = tried.argsort()
        tried = tried[order]
        is_open = np.append(is_open[kept], np.ones(len(untried), dtype=bool))[order]
        rates = np.concatenate([rates.compress(kept, axis=2), rates_at(untried)], axis=2)
        rates = rates.take(order, axis=2)


def _candidates(merged: RankedCurve, rule: Rule) -> Floats:
    """Return NaN for "flag nothing", then the scores that `rule` can choose, strictest first."""
    scores = merged.positives.values
    if not rule.at_a_positive:
        scores = np.sort(np.concatenate([scores, merged.negatives.values]), kind="stable")
    return np.append(np.nan, scores if merged.lower else scores[::-1])


def _best_so_far(
    rule: Rule, fpr: Floats, tpr: Floats, prevalence: Floats
) -> tuple[Ints, Bools] | None:
    """Return each row's best column, and the gaps in which some row may have a better point."""
    losses = rule.losses(fpr, tpr, prevalence)
    floors = rule.floors(fpr, tpr, prevalence)
    if losses is None or floors is None:
        return None
    # The loss of flagging nothing gives the scale of the others' rounding.
    slack = ROUNDING * losses[:, :1]
    best_columns = among_lowest(losses, slack).argmax(axis=1)
    lowest = losses.min(axis=1, keepdims=True)
    margin = lowest * TIE_TOLERANCE + slack
    # A stricter point wins a tie, so it need only be as good.
    is_stricter = np.arange(floors.shape[1]) < best_columns[:, None]
    is_promising = (floors < lowest - margin) | (is_stricter & (floors <= lowest + margin))
    return best_columns, is_promising.any(axis=0)


def _total_of_others(rankings: Sequence[Ranking]) -> Floats:
    return sum_of_others(np.array([[ranking.total] for ranking in rankings]))


def _flagged_in_others(rankings: Sequence[Ranking], thresholds: Floats) -> Floats:
    return sum_of_others(np.array([ranking.flagged(thresholds) for ranking in rankings]))


def sum_of_others(rows: Floats) -> Floats:
    """Return for each row the sum of the others, without the rounding that subtracting leaves."""
    sums = np.zeros_like(rows)
    # The rows above each, and then those below it.
    rows[:-1].cumsum(axis=0, out=sums[1:])
    sums[:-1] += rows[:0:-1].cumsum(axis=0)[::-1]
    return sums
