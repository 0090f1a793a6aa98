"""What to try when a classifier is worse than chance."""

from rocwidgets.inference.case import Case


def inverted_note(case: Case) -> str:
    """Return advice that mends the likely cause. Only a lone column of scores may be flipped."""
    scores = case.source.outline.scores[case.classifier]
    if scores.method is not None:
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
