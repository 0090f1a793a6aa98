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
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints, ends_of_runs
from rocwidgets.support.caching import cached

_SEED = 0
_MOST_ROUNDS = 10
# Weights and clusters are dealt row by row, so large data gets fewer rounds, down to one.
_ROWS_IN_ALL_ROUNDS = 2_000_000


def held_out_by_splits(case: Case, rule: Rule, progress: Progress | None) -> Confusion:
    """Return the mean outcomes over rounds in which each tenth is cut where the rest say."""
    source, curve = case.source, case.curve
    rule = fitted(rule, case)
    # Where all rows cannot meet the limit, there is no threshold to judge, and this raises.
    threshold = rule.point(curve).threshold
    sizes = _class_sizes(source, case.target)
    thresholds = random_splits.candidate_thresholds(curve, rule, sizes, threshold)
    classes = []
    for side in (0, 1):
        if progress is not None:
            progress(0.0)  # A chance to cancel, as weights and clusters are sorted next.
        classes.append(_entries(case, side, thresholds))
    entries = sum(rows.size for rows, _ in classes)
    rounds = min(max(_ROWS_IN_ALL_ROUNDS // entries, 1), _MOST_ROUNDS)
    kinds = _cluster_kinds(source, case.target)
    rng = np.random.default_rng(_SEED)
    rates = []
    for number in with_progress(range(rounds), rounds, "Holding out", progress):
        folds = None if kinds is None else random_splits.deal_clusters(kinds, rng)
        tables = [random_splits.flagged_by_fold(rows, ends, folds, rng) for rows, ends in classes]
        round_rule = _for_fewer_rows(rule, source, sizes, rounding=(number + 0.5) / rounds)
        rates.append(random_splits.held_out_rates(round_rule, *tables))
    tpr, fpr = np.mean(rates, axis=0).tolist()
    positives, negatives = curve.positives.total, curve.negatives.total
    return Confusion(
        tpr * positives, fpr * negatives, positives, negatives, rule.costs, 1, curve.correction
    )


def why_no_splits(source: Source, target: Hashable) -> str | None:
    """Return why the rows cannot be split, if they cannot."""
    try:
        kinds = _cluster_kinds(source, target)
    except NoRows:
        return "Holding out with weights or clusters needs single rows, which a lazy frame lacks."
    if kinds is None:
        if min(_class_sizes(source, target)) < 2:
            return "Holding out needs two positives or more, and two negatives."
    elif min(np.count_nonzero(kinds <= 1), np.count_nonzero(kinds >= 1)) < 2:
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
    """Return 0 for each cluster of positives, 1 for one of both classes and 2 for the others.

    The clusters that have a class are then neighbours, so dealing puts them into different folds.
    """
    if sampling.is_independent(source) or (clusters := source.rows.clusters) is None:
        return None
    positives = np.bincount(clusters.codes[source.rows.is_class(target)], None, len(clusters.sizes))
    return (positives < clusters.sizes).astype(np.int8) + (positives == 0)


def _entries(case: Case, side: int, thresholds: Floats) -> tuple[RankedRows, Ints]:
    """Return the positives (side 0) or negatives, and how many entries each threshold flags."""
    ranking = (case.curve.positives, case.curve.negatives)[side]
    if not sampling.is_independent(case.source):
        return _ranked_rows(case.source, case, side), ranking.rows_flagged(thresholds)
    # Rows between two thresholds are all alike, so they are the copies of one entry.
    copies = np.diff(ranking.flagged(thresholds), prepend=0)
    return RankedRows(len(copies), copies=copies), np.arange(1, len(copies) + 1)


@cached(2)
def _ranked_rows(source: Source, case: Case, side: int, /) -> RankedRows:
    """Return one class's weighted or clustered rows, in an order that their own does not affect."""
    rows = source.rows
    ranking = (case.curve.positives, case.curve.negatives)[side]
    members = np.flatnonzero(rows.is_class(case.target) == (side == 0))
    scores, order = ranking.in_order(
        sampling.row_scores(source, case.classifier, case.target)[members]
    )
    members = members[order]
    if rows.clusters is not None:
        weights = None if rows.weights is None else _summable_weights(source)[members]
        return RankedRows(len(members), weights, clusters=rows.clusters.codes[members])
    weights = _summable_weights(source)[members]
    if ranking.has_ties:
        # The whole part of the key is the score's rank, and the fraction sorts its rows by weight.
        ends = ends_of_runs(scores)
        order = sorted_with_order(ends.cumsum() - ends + weights / weights.max() / 2)[1]
        members = members[order]
        weights = weights[order]
    return RankedRows(len(members), weights, None if rows.counts is None else rows.counts[members])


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
    # The margin keeps a whole number of rows from rounding down to one fewer.
    allowed_in_all = math.floor(limit * size * (1 + 1e-12))
    choosing = size - max(size / FOLDS, 1)
    allowed = (allowed_in_all + 1) * (choosing + 1) / (size + 1) - 1 + rounding
    share = min(max(allowed / choosing, 0.0), 1.0)
    return replace(rule, on_rows=share if rule.at_most else 1 - share)
