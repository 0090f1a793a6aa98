"""What a reader should know about data that can be evaluated but may mislead."""

from collections.abc import Hashable, Iterator

from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.sources.folds import undefined_folds
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import listing, plural

_MOST_COLUMNS_LISTED = 6


def notes_on(source: Source) -> Iterator[str]:
    """Yield the notes on `source` that hold whatever the target is."""
    outline = source.outline
    if outline.dropped:
        note = f"Dropped {plural(outline.dropped, 'row')} with missing values, for every classifier"
        counts = [f"{count:,} in {name}" for name, count in outline.missing.items()]
        if counts:
            note += f": {', '.join(counts[:_MOST_COLUMNS_LISTED])}"
        yield f"{note}."
    weights = zip(outline.classes, outline.class_weights, strict=True)
    if empty := [label for label, weight in weights if not weight]:
        yield f"There are no rows of class {listing(empty)}: no curve, and no part in averages."
    for name in outline.scores:
        if source.only_zero_and_one(name):
            yield (
                f"{scores_argument(name)} holds only 0 and 1. If these are predicted labels, the "
                "AUC is just balanced accuracy: pass predict_proba or decision_function instead."
            )
    if len(outline.folds) == outline.size:
        yield (
            "Each fold has one row (leave-one-out), so the rows can only be pooled. A pooled AUC "
            "tends to be too low, as leaving out a positive makes its model expect fewer. "
            "It gets no interval or test."
        )


def inverted_note(source: Source, classifier: str, target: Hashable) -> str:
    """Return advice for scores that are worse than chance. Only a lone column may be flipped."""
    scores = source.outline.scores[classifier]
    if source.outline.folds and undefined_folds(source, target):
        advice = (
            "folds that lack a class, as in leave-one-out, do that to a model without signal, "
            "because leaving rows out tilts it against their class. Use stratified folds."
        )
    elif scores.method is not None:
        advice = (
            "the estimator's scores already point to the target. Check that the labels match "
            "the rows, and mean what they meant in training."
        )
    elif len(scores.classes) > 1:
        advice = (
            "if the columns of scores are in another order than the classes, name them in their "
            "order with classes=[...]."
        )
    elif scores.lower:
        advice = "if high scores point to the target, leave direction='lower' out."
        advice += " In the uploader, choose “high = positive”."
    else:
        advice = "if low scores point to the target, pass direction='lower'."
        advice += " In the uploader, choose “low = positive”."
    return f"Worse than chance: {advice}"
