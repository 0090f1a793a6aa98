"""Judge a rule on rows that have no folds, by splitting them at random again and again."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.curves.sorting import sorted_with_order
from rocwidgets.core.curves.weights import as_exact_multiples
from rocwidgets.core.rules import random_splits
from rocwidgets.core.rules.limited import ErrorLimit, MaxFlagged
from rocwidgets.core.rules.random_splits import FOLDS, RankedRows
from rocwidgets.core.rules.rule import Rule
from rocwidgets.inference import sampling
from rocwidgets.inference.bootstrap import SEED
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.profits import with_profit
from rocwidgets.inference.sampling import NEGATIVES, POSITIVES
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.sources.values import case_amounts
from rocwidgets.support.arrays import Floats, Ints, ends_of_runs
from rocwidgets.support.caching import cached

_MOST_ROUNDS = 10
# Weights and clusters are dealt row by row, so large data gets fewer rounds, down to one.
_ROWS_IN_ALL_ROUNDS = 2_000_000
# Further rounds hardly make the rates of many independent rows more accurate. So the smaller class
# is dealt only until it has given about this many rows.
_ROWS_OF_SMALLER_CLASS = 20_000
# The kinds of cluster. Those that have a class are neighbours in this order, so dealing them out
# in turn puts them into different folds.
_ONLY_POSITIVES, _BOTH_CLASSES, _ONLY_NEGATIVES = range(3)
# This margin keeps a whole number of rows from rounding down to one fewer.
_MARGIN = 1 + 1e-12


def held_out_by_splits(case: Case, rule: Rule, progress: Progress | None) -> Confusion:
    """Return the mean outcomes over rounds that cut each tenth where the rule cuts the rest."""
    source = case.source
    curve = case.curve
    rule = fitted(rule, case)
    # Where all rows cannot meet the limit, there is no threshold to judge, and this raises.
    threshold = rule.point(curve).threshold
    sizes = _class_sizes(source, case.target)
    thresholds = random_splits.candidate_thresholds(curve, rule, sizes, threshold)
    classes = []
    for side in (POSITIVES, NEGATIVES):
        if progress is not None:
            progress(0.0)  # A chance to cancel, as weights and clusters are sorted next.
        classes.append(_entries(case, rule, side, thresholds))
    entries = sum(rows.size for rows, _ in classes)
    rounds = min(_ROWS_IN_ALL_ROUNDS // entries, _MOST_ROUNDS)
    if sampling.is_independent(source):
        rounds = min(rounds, _ROWS_OF_SMALLER_CLASS // min(sizes))
    rounds = max(rounds, 1)
    kinds = _cluster_kinds(source, case.target)
    rng = np.random.default_rng(SEED)
    figures = []
    for number in with_progress(range(rounds), rounds, "Holding out", progress):
        folds = None if kinds is None else random_splits.deal_clusters(kinds, rng)
        tables = [random_splits.flagged_by_fold(rows, ends, folds, rng) for rows, ends in classes]
        round_rule = _for_fewer_rows(rule, source, sizes, rounding=(number + 0.5) / rounds)
        figures.append(random_splits.held_out_figures(round_rule, *tables))
    tpr, fpr, profit = np.mean(figures, axis=0).tolist()
    positives = curve.positives.total
    negatives = curve.negatives.total
    outcome = Confusion(
        tpr * positives, fpr * negatives, positives, negatives, rule.costs, 1, curve.correction
    )
    return with_profit(outcome, case, profit)


def why_no_splits(source: Source, target: Hashable) -> str | None:
    """Return why the rows cannot be split, if they cannot."""
    try:
        kinds = _cluster_kinds(source, target)
    except NoRows:
        return "Holding out with weights or clusters needs single rows, which a lazy frame lacks."
    if kinds is None:
        if min(_class_sizes(source, target)) < 2:
            return "Holding out needs two positives or more, and two negatives."
        return None
    with_positives = np.count_nonzero(kinds != _ONLY_NEGATIVES)
    with_negatives = np.count_nonzero(kinds != _ONLY_POSITIVES)
    if min(with_positives, with_negatives) < 2:
        return "Holding out needs positives in two clusters or more, and negatives too."
    return None


@cached(2)
def _class_sizes(source: Source, target: Hashable, /) -> tuple[int, int]:
    """Return the numbers of positive and of negative rows, where a counted row is as many."""
    if sampling.is_independent(source):
        positives, negatives = sampling.real_rows(source, target)
        return positives, negatives
    rows = source.rows
    negatives, positives = np.bincount(rows.is_class(target), rows.counts, minlength=2).tolist()
    return round(positives), round(negatives)


@cached(2)
def _cluster_kinds(source: Source, target: Hashable, /) -> Ints | None:
    """Return which classes each cluster has, or None if there are no clusters."""
    if sampling.is_independent(source):
        return None
    clusters = source.rows.clusters
    if clusters is None:
        return None
    of_positive_rows = clusters.codes[source.rows.is_class(target)]
    positives = np.bincount(of_positive_rows, minlength=len(clusters.sizes))
    kinds = np.full(len(positives), _ONLY_POSITIVES, dtype=np.int8)
    kinds[positives < clusters.sizes] = _BOTH_CLASSES
    kinds[positives == 0] = _ONLY_NEGATIVES
    return kinds


def _entries(case: Case, rule: Rule, side: int, thresholds: Floats) -> tuple[RankedRows, Ints]:
    """Return the rows of one class, and how many entries each threshold flags."""
    ranking = case.rankings[side]
    if rule.needs_values or not sampling.is_independent(case.source):
        return _ranked_rows(case.source, case, side), ranking.rows_flagged(thresholds)
    # Rows between two thresholds are all alike, so they are the copies of one entry.
    copies = np.diff(ranking.flagged(thresholds), prepend=0)
    amounts = None
    if case.curve.earnings is not None:
        # The rule cannot tell them apart by their values either, so each earns their mean.
        running = case.curve.earnings.classes[side].running
        amounts = np.diff(running.flagged(thresholds), prepend=0) / np.where(copies, copies, 1)
    return RankedRows(len(copies), copies=copies, amounts=amounts), np.arange(1, len(copies) + 1)


@cached(2)
def _ranked_rows(source: Source, case: Case, side: int, /) -> RankedRows:
    """Return one class's single rows, sorted alike in whatever order they came."""
    rows = source.rows
    ranking = case.rankings[side]
    members = np.flatnonzero(rows.is_class(case.target) == (side == POSITIVES))
    all_scores = sampling.row_scores(source, case.classifier, case.target)
    scores, order = ranking.in_order(all_scores[members])
    members = members[order]
    amounts = None if case.curve.earnings is None else case_amounts(rows)[members]
    counts = None if rows.counts is None else rows.counts[members]
    if rows.clusters is not None:
        weights = None if rows.weights is None else _summable_weights(source)[members]
        if amounts is not None and counts is not None:
            amounts *= counts
        clusters = rows.clusters.codes[members]
        return RankedRows(len(members), weights, clusters=clusters, amounts=amounts)
    weights = None if rows.sample_weight is None else _summable_weights(source)[members]
    if not ranking.has_ties:
        return RankedRows(len(members), weights, counts, amounts=amounts)
    order = _order_within_ties(scores, weights, amounts)
    weights, counts, amounts = (
        None if column is None else column[order] for column in (weights, counts, amounts)
    )
    return RankedRows(len(members), weights, counts, amounts=amounts)


def _order_within_ties(scores: Floats, weights: Floats | None, amounts: Floats | None) -> Ints:
    """Return the order that keeps the sorted `scores`, and sorts ties by weight and by amount."""
    ends = ends_of_runs(scores)
    keys = (ends.cumsum() - ends).astype(np.float64)
    if weights is not None:
        # The whole part of the key is the score's rank, and the fraction sorts its rows by weight.
        keys += weights / weights.max() / 2
    return sorted_with_order(keys)[1] if amounts is None else np.lexsort((amounts, keys))


def _summable_weights(source: Source) -> Floats:
    """Return the weight of each entry, such that scaling `sample_weight` changes no choice."""
    rows = source.rows
    weights = rows.sample_weight if rows.clusters is None else rows.weights
    assert weights is not None
    return as_exact_multiples(weights)[0]


def _for_fewer_rows(rule: Rule, source: Source, sizes: tuple[int, int], rounding: float) -> Rule:
    """Return `rule` with a limit that is as strict on nine tenths of the rows as its own on all.

    A threshold that allows k errors among n rows errs on (k + 1) / (n + 1) of new ones. A limit
    of 10% makes that 3 / 21 for 20 rows, but only 2 / 19 for 18, which would flatter the threshold.
    So the folds allow as many errors, or flags, as match all rows on average. That is no whole
    number, and `rounding`, from 0 to 1, is added before the rule rounds it down.
    """
    if not sampling.is_independent(source) and source.rows.sample_weight is not None:
        return rule
    if isinstance(rule, ErrorLimit):
        size = sizes[rule.side]
    elif isinstance(rule, MaxFlagged) and (rule.needs_rows or rule.costs.prior is None):
        size = sum(sizes)
    else:
        return rule
    limit = rule.limit_in_force if rule.at_most else 1 - rule.limit_in_force
    allowed_in_all = math.floor(limit * size * _MARGIN)
    rows_that_choose = size - max(size / FOLDS, 1)
    allowed = (allowed_in_all + 1) * (rows_that_choose + 1) / (size + 1) - 1 + rounding
    share = min(max(allowed / rows_that_choose, 0.0), 1.0)
    return replace(rule, on_rows=share if rule.at_most else 1 - share)
