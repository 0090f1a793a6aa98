"""Judge a rule on held-out rows, which did not help to choose the threshold."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.rules import other_folds
from rocwidgets.core.rules.rule import Rule, UnreachableLimit
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.decisions.random_holdout import held_out_by_splits, why_no_splits
from rocwidgets.inference.memo import Memo
from rocwidgets.inference.profits import with_profit
from rocwidgets.sources.problems import MAX_FOLDS, UndefinedCurve
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.sources.values import with_earnings
from rocwidgets.support.caching import cached

# Random splits of weighted or clustered rows take about so many passes over them.
_PASSES_OF_SPLITS = 10.0


def held_out(case: Case, rule: Rule, progress: Progress | None) -> Confusion:
    """Return the outcomes when each fold is cut where `rule` cuts the other folds.

    Rows without folds are split at random, always in the same way.
    """
    if reason := why_no_holdout(case.source, case.target):
        raise UndefinedCurve(reason)
    rule.check_usable(case.curve)
    hold_out = _held_out_by_folds if _has_folds(case.source) else held_out_by_splits
    caveats = case.curve.origin.caveats
    return _memo(case.source, case, rule).get(
        lambda: replace(hold_out(case, rule, progress), _caveats=caveats)
    )


def how_held_out(source: Source) -> str:
    """Return a sentence that says how `held_out` treats these rows."""
    start = "Held-out figures judge each"
    if _has_folds(source):
        return f"{start} fold at the threshold that the rule chooses on the other folds."
    of_clusters = " that keep clusters whole" if source.outline.sampling == "clustered" else ""
    return (
        f"{start} tenth of the rows at the threshold that the rule chooses on the rest, "
        f"in random splits{of_clusters}."
    )


def passes(source: Source) -> float:
    """Return about how many passes over the rows `held_out` takes."""
    if _has_folds(source):
        return len(source.outline.folds)
    return 0.0 if sampling.is_independent(source) else _PASSES_OF_SPLITS


def _has_folds(source: Source) -> bool:
    return len(source.outline.folds) > 1


@cached(lambda source: 4 * len(source.outline.scores))
def _memo(_: Source, case: Case, rule: Rule, /) -> Memo[Confusion]:
    return Memo()


def _held_out_by_folds(case: Case, rule: Rule, progress: Progress | None) -> Confusion:
    """Return the outcomes of all folds, in each repeat of the cross-validation."""
    repeats = case.source.rounds
    all_folds = [fold for folds in repeats for fold in folds]
    tracked = with_progress(all_folds, len(all_folds), "Holding out", progress)
    curves = {fold: _fold_curve(case.source, case, fold) for fold in tracked}
    tp = fp = positives = negatives = profit = 0.0
    for folds in repeats:
        of_repeat = {fold: curves[fold] for fold in folds}
        thresholds = _thresholds_from_others(case, rule, of_repeat, progress)
        for curve, threshold in zip(of_repeat.values(), thresholds, strict=True):
            tp += float(curve.positives.flagged(threshold))
            fp += float(curve.negatives.flagged(threshold))
            positives += curve.positives.total
            negatives += curve.negatives.total
            if curve.earnings is not None:
                profit += float(curve.earnings.at(threshold))
    correction = curves[all_folds[0]].correction
    outcome = Confusion(tp, fp, positives, negatives, rule.costs, len(repeats), correction)
    return with_profit(outcome, case, profit / len(repeats))


@cached(lambda source: len(source.outline.folds))
def _fold_curve(source: Source, case: Case, fold: int, /) -> RankedCurve:
    curve = source.of_folds(case.classifier, case.target, [fold])
    return with_earnings(curve, source, case.classifier, case.target, [fold])


def _thresholds_from_others(
    case: Case, rule: Rule, folds: dict[int, RankedCurve], progress: Progress | None
) -> list[float]:
    """Return what the other folds choose for each fold. NaN flags nothing, not even an infinity."""
    rules = _fitted_to_others(case, rule, folds)
    thresholds = other_folds.thresholds(case.curve, list(folds.values()), rules)
    if thresholds is not None:
        return thresholds
    # The quick search gave up, so the other folds are merged for each fold in turn.
    thresholds = []
    tracked = with_progress(zip(folds, rules, strict=True), len(rules), "Choosing", progress)
    for fold, fold_rule in tracked:
        others = [other for other in folds if other != fold]
        tuning = case.source.of_folds(case.classifier, case.target, others)
        if rule.needs_values:
            tuning = with_earnings(tuning, case.source, case.classifier, case.target, others)
        thresholds.append(fold_rule.threshold_or(math.nan, tuning))
    return thresholds


def _fitted_to_others(case: Case, rule: Rule, folds: dict[int, RankedCurve]) -> list[Rule]:
    """Return, for each fold, the rule with its limit fitted to the size of the other folds."""
    sizes = np.array([(curve.positives.total, curve.negatives.total) for curve in folds.values()])
    shares_of_others = [tuple(shares) for shares in (1 - sizes / sizes.sum(axis=0)).tolist()]
    # Folds of the same size share one rule.
    rules = {shares: fitted(rule, case, shares) for shares in dict.fromkeys(shares_of_others)}
    for fitted_rule in rules.values():
        if isinstance(fitted_rule.on_rows, str):
            raise UnreachableLimit(fitted_rule.on_rows)
    return [rules[shares] for shares in shares_of_others]


@cached(2)
def why_no_holdout(source: Source, target: Hashable, /) -> str | None:
    """Return why no threshold can be held out, if none can."""
    source = source.for_target(target)
    if not _has_folds(source):
        return why_no_splits(source, target)
    if len(source.outline.folds) > MAX_FOLDS or min(map(len, source.rounds)) < 2:
        return f"Holding out needs from 2 to {MAX_FOLDS:,} folds that share no rows."
    for sizes in source.fold_sizes(target):
        if any((sizes[folds] > 0).sum() < 2 for folds in source.rounds):
            return "Holding out needs positives in two folds or more, and negatives too."
    return None
