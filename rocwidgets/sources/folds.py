"""Which folds have a curve, and what is said of those that have none."""

from collections.abc import Hashable

import numpy as np

from rocwidgets.sources.problems import MAX_FOLDS
from rocwidgets.sources.source import Source

_MOST_FOLDS_NAMED = 4


def why_no_average(source: Source, target: Hashable) -> str | None:
    """Return why the folds cannot be averaged, or None if they can."""
    count = len(source.outline.folds)
    if not count:
        return "These results have no folds. Pass folds=, or use Results.cross_validate."
    positives, negatives = source.fold_sizes(target)
    advice = "Pool the rows instead, with curve() or averaging='merge'."
    if not np.any((positives > 0) & (negatives > 0)):
        return f"For the target {target!r}, no fold has both classes. {advice}"
    if count > MAX_FOLDS:
        return f"There are {count:,} folds, and at most {MAX_FOLDS:,} can be averaged. {advice}"
    return None


def undefined_folds(source: Source, target: Hashable) -> dict[Hashable, str]:
    """Return what each fold without a curve lacks, by the fold's name."""
    sizes = zip(source.outline.folds, *source.fold_sizes(target), strict=True)
    return {
        fold: "no negatives" if positives else "no positives"
        for fold, positives, negatives in sizes
        if not (positives and negatives)
    }


def left_out_note(source: Source, target: Hashable) -> str | None:
    """Return a sentence that names the folds that averages leave out, if there are any."""
    undefined = undefined_folds(source, target)
    if not undefined:
        return None
    lacks = [f"fold {fold!r} has {lack}" for fold, lack in undefined.items()]
    listed = ", ".join(lacks[:_MOST_FOLDS_NAMED])
    if len(lacks) > _MOST_FOLDS_NAMED:
        listed += f" and {len(lacks) - _MOST_FOLDS_NAMED} more lack a class"
    folds = len(source.outline.folds)
    return f"Using {folds - len(undefined)} of {folds} folds: {listed}."
