"""Judge a rule on rows that had no say in its threshold."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.rules import other_folds
from rocwidgets.core.rules.rule import Rule, UnreachableLimit
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.decisions.random_holdout import held_out_by_splits, why_no_splits
from rocwidgets.sources.problems import MAX_FOLDS, UndefinedCurve
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached


def held_out(case: Case, rule: Rule, progress: Progress | None) -> Confusion:
    """Return the outcomes when each fold is cut where `rule` cuts the other folds.

    Rows without folds are split at random, always in the same way.
    """
    if reason := why_no_holdout(case.source, case.target):
        raise UndefinedCurve(reason)
    memo = _memo(case.source, case, rule)
    if memo.outcome is None:
        hold_out = _held_out_by_folds if _has_folds(case.source) else held_out_by_splits
        memo.outcome = hold_out(case, rule, progress)
    return memo.outcome


def how_held_out(source: Source) -> str:
    """Return a sentence that says how `held_out` treats these rows."""
    start = "Held-out figures judge each"
    if _has_folds(source):
        return f"{start} fold at the threshold that the rule chooses on the other folds."
    whole = " that keep clusters whole" if source.outline.sampling == "clustered" else ""
    return (
        f"{start} tenth of the rows at the threshold that the rule chooses on the rest, "
        f"in random splits{whole}."
    )


def passes(source: Source) -> float:
    """Return about how many passes over the rows `held_out` takes."""
    if _has_folds(source):
        return len(source.outline.folds)
    return 0.0 if sampling.is_independent(source) else 10.0


def _has_folds(source: Source) -> bool:
    return len(source.outline.folds) > 1


@dataclass
class _Memo:
    """A place for an outcome. `cached` alone would make `progress` a part of the key."""

    outcome: Confusion | None = None


@cached(lambda source: 4 * len(source.outline.scores))
def _memo(source: Source, case: Case, rule: Rule, /) -> _Memo:
    return _Memo()


def _held_out_by_folds(case: Case, rule: Rule, progress: Progress | None) -> Confusion:
    source, rounds = case.source, case.source.rounds
    numbers = [fold for folds in rounds for fold in folds]
    tracked = with_progress(numbers, len(numbers), "Holding out", progress)
    curves = {fold: _fold(source, case, fold) for fold in tracked}
    hits = false_alarms = positives = negatives = 0.0
    for folds in rounds:
        judged = {fold: curves[fold] for fold in folds}
        thresholds = _thresholds(case, rule, judged, progress)
        for curve, threshold in zip(judged.values(), thresholds, strict=True):
            hits += float(curve.positives.flagged(threshold))
            false_alarms += float(curve.negatives.flagged(threshold))
            positives += curve.positives.total
            negatives += curve.negatives.total
    correction = curves[numbers[0]].correction
    return Confusion(hits, false_alarms, positives, negatives, rule.costs, len(rounds), correction)


@cached(lambda source: len(source.outline.folds))
def _fold(source: Source, case: Case, fold: int, /) -> RankedCurve:
    return source.of_folds(case.classifier, case.target, [fold])


def _thresholds(
    case: Case, rule: Rule, folds: dict[int, RankedCurve], progress: Progress | None
) -> list[float]:
    """What the others choose for each fold. NaN flags nothing, not even an infinity."""
    totals = np.array([(it.positives.total, it.negatives.total) for it in folds.values()])
    parts = [
        (positives, negatives) for positives, negatives in (1 - totals / totals.sum(0)).tolist()
    ]
    ready = {part: fitted(rule, case, part) for part in dict.fromkeys(parts)}
    rules = [ready[part] for part in parts]
    if refusal := next((it.on_rows for it in rules if isinstance(it.on_rows, str)), None):
        raise UnreachableLimit(refusal)
    if (found := other_folds.thresholds(case.curve, [*folds.values()], rules)) is not None:
        return found
    found = []
    for fold, own in with_progress(
        zip(folds, rules, strict=True), len(rules), "Choosing", progress
    ):
        others = [other for other in folds if other != fold]
        tuning = case.source.of_folds(case.classifier, case.target, others)
        found.append(own.threshold_or(math.nan, tuning))
    return found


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
