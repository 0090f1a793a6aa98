"""Fit a rule's limit to a case. A count, or a limit with a confidence, depends on its rows."""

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
from rocwidgets.inference.sampling import LEVEL, POSITIVES
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.row_source import sort_curve
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached

# The error rates at which the effective number of rows is kept, four to a doubling.
_ERROR_RATES = 2 ** np.arange(-32, 0, 0.25)
# The few errors at a limit may by luck be light or far apart, so look at looser thresholds too.
_LOOSER = 4
# This margin keeps a whole number of rows from rounding down to one fewer.
_MARGIN = 1 + 1e-9


def fitted(rule: Rule, case: Case, shares: tuple[float, float] = (1.0, 1.0)) -> Rule:
    """Return `rule`, ready for the case's curve and its resamples.

    `shares` are those of the positives and of the negatives that it will choose on.
    """
    try:
        if isinstance(rule, ErrorLimit) and rule.confidence is not None:
            return _with_confidence(rule, case, shares[rule.side])
        if isinstance(rule, MaxFlagged) and rule.needs_rows:
            return replace(rule, on_rows=_share_of_count(case, rule.limit))
    except (NoRows, NoInterval) as reason:
        return replace(rule, on_rows=f"This limit cannot be used with weights here. {reason}")
    return rule


def _with_confidence(rule: ErrorLimit, case: Case, share: float) -> Rule:
    """Return `rule` with the stricter limit that its confidence needs on a share of the rows."""
    rows = math.floor(effective_rows(case, rule.side, rule.error_limit) * share * _MARGIN)
    errors = binomial.errors_allowed(rows, rule.error_limit, rule.confidence_of_each)
    if errors < 0:
        return replace(rule, on_rows=_too_few_rows(rule, case.source, rows, all_rows=share == 1))
    return replace(rule, on_rows=(errors if rule.at_most else rows - errors) / rows)


def _too_few_rows(rule: ErrorLimit, source: Source, rows: int, *, all_rows: bool) -> str:
    """Return the message for a confidence that `rows` cannot give, even without any error."""
    advice = f"{'Raise' if rule.at_most else 'Lower'} the limit, or do without the confidence."
    if not rule.error_limit:
        return f"No number of rows shows {rule.in_words}. {advice}"
    if intervals.rate_intervals_are_instant(source):
        there_are = "there are" if all_rows else "the other folds have"
    else:
        design = "clusters" if source.outline.sampling == "clustered" else "weights"
        there_are = f"with {design} {'these' if all_rows else 'the other folds'} count as"
    needed = binomial.rows_needed(rule.error_limit, rule.confidence_of_each)
    class_name = "positives" if rule.side == POSITIVES else "negatives"
    return f"{rule.in_words} takes {needed:,} {class_name}, and {there_are} {rows:,}. {advice}"


def effective_rows(case: Case, side: int, error_rate: float) -> float:
    """Return as how many independent rows the `POSITIVES` or `NEGATIVES` count at an error rate."""
    if intervals.rate_intervals_are_instant(case.source) or not len(case.rankings[side]):
        return sampling.real_rows(case.source, case.target)[side]
    positions = _ERROR_RATES.searchsorted([error_rate, _LOOSER * error_rate])
    first, last = positions.clip(0, len(_ERROR_RATES) - 1)
    return float(_effective_rows_by_rate(case.source, case, side)[first : last + 1].min())


@cached(lambda source: 4 * len(source.outline.scores))
def _effective_rows_by_rate(source: Source, case: Case, side: int, /) -> Floats:
    """Return the effective rows at each of `_ERROR_RATES`, so that a new limit reads no row."""
    ranking = case.rankings[side]
    # These thresholds make at least so many errors.
    if side == POSITIVES:
        thresholds = ranking.score_after(np.maximum(ranking.rows_within(1 - _ERROR_RATES) - 1, 0))
    else:
        thresholds = ranking.score_after(ranking.rows_within(_ERROR_RATES))
    rows = sampling.single_rows(source)
    if rows.clusters is None and rows.counts is None and rows.times_scored is None:
        return _effective_weighted_rows(ranking, thresholds)
    return intervals.dependence_of(source, case, side).effective_rows(thresholds, LEVEL)


def _effective_weighted_rows(ranking: Ranking, thresholds: Floats) -> Floats:
    """Return the effective rows where each row is a unit, which spares `Dependence`'s sort."""
    assert ranking.cumulative is not None
    shares = np.diff(ranking.cumulative) / ranking.total
    running_squares = np.append(0, np.cumsum(shares**2))
    all_squares = running_squares[-1]
    flagged_squares = running_squares[ranking.rows_flagged(thresholds)]
    rate = ranking.rate(thresholds)
    variance = flagged_squares * (1 - rate) ** 2 + (all_squares - flagged_squares) * rate**2
    return np.asarray(np.fmin(quotient(rate * (1 - rate), variance), 1 / all_squares))


def _share_of_count(case: Case, count: float) -> float:
    """Return the share of all weight that the first `count` rows have."""
    source = case.source
    follow_up = source.outline.follow_up
    if follow_up is not None:
        # A censored patient has no weight, but takes up one of the places.
        share_of_rows = count / follow_up.outcomes[case.target].patients
    else:
        share_of_rows = count / sum(sampling.real_rows(source, case.target))
        if sampling.is_independent(source) or source.rows.sample_weight is None:
            return share_of_rows
    unweighted = _unweighted_curve(source, case)
    thresholds = [
        search.loosest_within(unweighted, ranking, share_of_rows)
        for ranking in (unweighted.positives, unweighted.negatives)
    ]
    return max(search.share_flagged(case.curve, threshold) for threshold in thresholds)


@cached(lambda source: len(source.outline.scores))
def _unweighted_curve(source: Source, case: Case, /) -> RankedCurve:
    """Return the curve without `sample_weight`, whose scale must not change what a count means."""
    has_follow_up = source.outline.follow_up is not None
    rows = replace((source.all_targets if has_follow_up else source).rows, sample_weight=None)
    lower = case.curve.lower
    if rows.merged_weights is None and not has_follow_up:
        positives, negatives = (Ranking(ranking.values, None, lower) for ranking in case.rankings)
        return RankedCurve(positives, negatives)
    scores, _ = rows.scores[case.classifier].towards(case.target)
    return sort_curve(scores, rows.is_class(case.target), rows.merged_weights, lower)
