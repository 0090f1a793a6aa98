"""What a reader should know about data that can be evaluated but may mislead."""

from collections.abc import Hashable, Iterator

import numpy as np

from rocwidgets.core.wording import listing, plural
from rocwidgets.data.problems import MAX_FOLDS
from rocwidgets.data.scores import describe
from rocwidgets.data.source import Source
from rocwidgets.data.spelling import folded


def notes_on(source: Source) -> Iterator[str]:
    """The notes that hold whatever the target is."""
    outline = source.outline
    if outline.dropped:
        where = ", ".join(
            f"{count:,} in {name}" for name, count in list(outline.missing.items())[:6]
        )
        yield (
            f"Dropped {plural(outline.dropped, 'row')} with missing values, for every classifier"
            + (f": {where}." if where else ".")
        )
    weights = zip(outline.classes, outline.class_weights, strict=True)
    if empty := [label for label, weight in weights if not weight]:
        yield f"There are no rows of class {listing(empty)}: no curve, and no part in averages."
    one_score = all(len(classes) == 1 for classes in outline.scored_classes.values())
    others = [label for label in outline.classes if label != outline.pos_label]
    if one_score and len(others) > 1 and {"na", "none", "null"} & set(map(folded, others)):
        yield f"All of {listing(others)} count as negatives. If one means missing, empty its cells."
    for name in outline.methods:
        if source.only_zero_and_one(name):
            yield (
                f"{describe(name)} holds only 0 and 1. If these are predicted labels, the AUC is "
                "just balanced accuracy: pass predict_proba or decision_function instead."
            )
    if len(outline.folds) == outline.size:
        yield (
            "Each fold has one row (leave-one-out), so the rows can only be pooled. A pooled AUC "
            "tends to be too low, as leaving out a positive makes its model expect fewer."
        )


def why_no_average(source: Source, target: Hashable) -> str | None:
    """Why the folds cannot be averaged, if they cannot."""
    count = len(source.outline.folds)
    if not count:
        return "These results have no folds. Pass folds=, or use Results.cross_validate."
    positives, negatives = source.fold_sizes(target)
    pool = "Pool the rows instead, with curve() or averaging='merge'."
    if not np.any((positives > 0) & (negatives > 0)):
        return f"For the target {target!r}, no fold has both classes. {pool}"
    if count > MAX_FOLDS:
        return f"There are {count:,} folds, and at most {MAX_FOLDS:,} can be averaged. {pool}"
    return None


def undefined_folds(source: Source, target: Hashable) -> dict[Hashable, str]:
    """What each fold without a curve lacks."""
    sizes = zip(source.outline.folds, *source.fold_sizes(target), strict=True)
    return {
        fold: "no negatives" if positives else "no positives"
        for fold, positives, negatives in sizes
        if not (positives and negatives)
    }


def left_out_note(undefined: dict[Hashable, str], folds: int) -> str | None:
    """Name the folds that averages leave out."""
    if not undefined:
        return None
    named = [f"fold {fold!r} has {lack}" for fold, lack in list(undefined.items())[:4]]
    more = f" and {len(undefined) - 4} more lack a class" if len(undefined) > 4 else ""
    return f"Using {folds - len(undefined)} of {folds} folds: {', '.join(named)}{more}."
