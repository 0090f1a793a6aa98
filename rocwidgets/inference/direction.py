"""What to try when a classifier is worse than chance."""

from rocwidgets.inference.case import Case
from rocwidgets.sources.folds import undefined_folds


def inverted_note(case: Case) -> str:
    """Return advice that mends the likely cause. Only a lone column of scores may be flipped."""
    scores = case.source.outline.scores[case.classifier]
    if case.source.outline.folds and undefined_folds(case.source, case.target):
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
    else:
        advice = "if low scores point to the target, pass direction='lower'."
    return f"Worse than chance: {advice}"
