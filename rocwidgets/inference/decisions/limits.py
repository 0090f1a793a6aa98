"""What a limit comes to on one case's rows: a confidence and a count need their number."""

import math
from dataclasses import replace

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.formulas import quotient
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.rules import binomial, search
from rocwidgets.core.rules.limited import ErrorLimit, MaxFlagged
from rocwidgets.core.rules.rule import Rule
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference import intervals, sampling
from rocwidgets.inference.case import Case
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.source import Source, sort_curve
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached

# The error rates at which the effective number of rows is kept, four to a doubling.
_ERROR_RATES = 2 ** np.arange(-32, 0, 0.25)
# The few errors at a limit may by luck be light or far apart, so look at looser thresholds too.
_LOOSER = 4
_LEVEL = 0.95


def fitted(rule: Rule, case: Case, part: tuple[float, float] = (1.0, 1.0)) -> Rule:
    """`rule`, ready for the case's curve and its resamples.

    `part` is the share of the positives and of the negatives that it will choose on.
    """
    try:
        if isinstance(rule, ErrorLimit) and rule.confidence is not None:
            return _with_confidence(rule, case, part[rule.side])
        if isinstance(rule, MaxFlagged) and rule.needs_rows:
            return replace(rule, on_rows=_share_of_count(case, rule.limit))
    except (NoRows, NoInterval) as reason:
        return replace(rule, on_rows=f"This limit cannot be used with weights here. {reason}")
    return rule


def _with_confidence(rule: ErrorLimit, case: Case, part: float) -> Rule:
    errors = rule.error_limit
    # The margin keeps a whole number of rows from rounding down to one fewer.
    rows = math.floor(effective_rows(case, rule.side, errors) * part * (1 + 1e-9))
    if (allowed := binomial.errors_allowed(rows, errors, rule.confidence_of_each)) >= 0:
        return replace(rule, on_rows=(allowed if rule.at_most else rows - allowed) / rows)
    cure = f"{'Raise' if rule.at_most else 'Lower'} the limit, or do without the confidence."
    if not errors:
        return replace(rule, on_rows=f"No number of rows shows {rule.in_words}. {cure}")
    needed = binomial.rows_needed(errors, rule.confidence_of_each)
    holder = "there are" if part == 1 else "the other folds have"
    if not intervals.rate_intervals_are_instant(case.source):
        holder = f"with {'clusters' if case.source.outline.sampling == 'clustered' else 'weights'} "
        holder += f"{'these' if part == 1 else 'the other folds'} count as"
    takes = f"takes {needed:,} {('positives', 'negatives')[rule.side]}, and {holder} {rows:,}"
    return replace(rule, on_rows=f"{rule.in_words} {takes}. {cure}")


def effective_rows(case: Case, side: int, errors: float) -> float:
    """As how many independent rows the positives (side 0) or negatives count at this error rate."""
    if intervals.rate_intervals_are_instant(case.source):
        return sampling.real_rows(case.source, case.target)[side]
    first, last = _ERROR_RATES.searchsorted([errors, _LOOSER * errors]).clip(
        0, len(_ERROR_RATES) - 1
    )
    return float(_effective_rows(case.source, case, side)[first : last + 1].min())


@cached(lambda source: 4 * len(source.outline.scores))
def _effective_rows(source: Source, case: Case, side: int, /) -> Floats:
    """At each of `_ERROR_RATES`, so that a new limit reads no row."""
    ranking = (case.curve.positives, case.curve.negatives)[side]
    rows = ranking.rows_within(_ERROR_RATES if side else 1 - _ERROR_RATES)
    # Thresholds that make at least so many errors.
    thresholds = ranking.score_after(rows if side else np.maximum(rows - 1, 0))
    columns = sampling.single_rows(source)
    if columns.clusters is None and columns.counts is None and columns.times_scored is None:
        return _of_own_weights(ranking, thresholds)
    return intervals.dependence_of(source, case, side).effective_rows(thresholds, _LEVEL)


def _of_own_weights(ranking: Ranking, thresholds: Floats) -> Floats:
    """As `Dependence`, without its sort: where each row is a unit, the ranking has all it needs."""
    assert ranking.cumulative is not None
    squares = np.append(0, np.cumsum((np.diff(ranking.cumulative) / ranking.total) ** 2))
    rate, flagged = ranking.rate(thresholds), squares[ranking.rows_flagged(thresholds)]
    variance = flagged * (1 - rate) ** 2 + (squares[-1] - flagged) * rate**2
    return np.asarray(np.fmin(quotient(rate * (1 - rate), variance), 1 / squares[-1]))


def _share_of_count(case: Case, count: float) -> float:
    """The share of all weight that the first `count` rows have."""
    source, curve = case.source, case.curve
    rows = sum(sampling.real_rows(source, case.target))
    if sampling.is_independent(source) or source.rows.sample_weight is None:
        return count / rows
    plain = _unweighted(source, case)
    ends = [
        search.loosest_within(plain, it, count / rows) for it in (plain.positives, plain.negatives)
    ]
    return max(search.share_flagged(curve, threshold) for threshold in ends)


@cached(lambda source: len(source.outline.scores))
def _unweighted(source: Source, case: Case, /) -> RankedCurve:
    """The curve without `sample_weight`, whose scale must not change what a count means."""
    rows, curve = replace(source.rows, sample_weight=None), case.curve
    if rows.merged_weights is None:
        sides = curve.positives, curve.negatives
        positives, negatives = (Ranking(side.values, None, side.lower) for side in sides)
        return RankedCurve(positives, negatives)
    scores = sampling.row_scores(source, case.classifier, case.target)
    return sort_curve(scores, rows.is_class(case.target), rows.merged_weights, curve.lower)
