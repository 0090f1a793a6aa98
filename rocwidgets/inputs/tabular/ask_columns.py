"""Questions about the labels and the scores."""

from rocwidgets.inputs.arrays.labels import positive_class, required_positive_class
from rocwidgets.inputs.arrays.third_labels import refuse_strays
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.predictions import (
    ENOUGH_ROWS,
    is_likeliest_class,
    looks_like_confidence,
    separates_labels,
)
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import describe_column
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing


def no_label(reading: Reading) -> None:
    """Ask for the labels if no column evidently holds any."""
    if not (reading.labels or reading.roles.multilabel):
        raise Question(
            "It is not evident which column holds the true labels, among "
            f"{listing(reading.table.columns)}. The truth may be missing. A table needs a row "
            "for each case: the points of a curve will not do.",
            Remedy("label", "to say which"),
            values=reading.spare,
        )


def no_scores(reading: Reading) -> None:
    """Ask for the scores if no column evidently holds them."""
    if not reading.roles.scores:
        raise Question(
            "It is not evident which column holds the scores, among "
            f"{listing(reading.table.columns)}.",
            Remedy("scores", "to say which"),
            values=reading.spare,
        )


def predicted_label(reading: Reading) -> None:
    """Ask about a label that was not named, if the scores suggest that it holds predictions."""
    table = reading.table
    label = reading.roles.label
    if "label" in reading.roles.named or len(table) < ENOUGH_ROWS:
        return
    # Some tools call their prediction "label", and then have no other column of predictions.
    is_called_prediction = names.PREDICTED_CLASS.among([label, *reading.spare]) == [label]
    for scores in reading.roles.classifiers.values():
        score = scores.columns[-1]
        if len(scores.classes or ()) > 2:
            is_doubtful = is_likeliest_class(table, label, scores)
        elif score in reading.roles.predicted:
            is_doubtful = False
        else:
            is_doubtful = separates_labels(table, label, score, reading.counted_labels) or (
                is_called_prediction and _may_be_confidence(reading, score, label)
            )
        if is_doubtful:
            raise Question(
                f"Going by {listing(scores.columns, 3)}, column {label!r} may hold predictions. "
                "The true labels may be in another column, or missing.",
                Remedy("label", "to name their column, even if it is this one"),
                column=label,
            )


def _may_be_confidence(reading: Reading, score: object, predicted: object) -> bool:
    if "predicted" in reading.roles.named or score not in reading.unexplained_scores:
        return False
    return looks_like_confidence(
        reading.table, score, predicted, max(2, len(reading.counted_labels))
    )


def confidence(reading: Reading) -> None:
    """Ask about a score that is never under one half, beside predicted classes."""
    roles = reading.roles
    form = "..." if len(roles.scores) == 1 else "{score: column}"
    remedies = (
        Remedy("predicted", "to name the predicted class", form),
        Remedy("predicted", "if high scores always point to the target", "False"),
    )
    if None in roles.predicted:
        cause = (
            f"It is not evident which of {listing(roles.scores, 4)} is the predicted class's score."
        )
        raise Question(cause, *remedies)
    candidates = names.PREDICTED_CLASS.among(reading.spare)
    for score in roles.scores:
        columns = [name for name in candidates if _may_be_confidence(reading, score, name)]
        if columns and score not in roles.predicted:
            raise Question(
                f"Column {score!r} is high whichever class stands in {listing(columns, 4)}, so it "
                "may be the probability of the predicted class and not of the target.",
                *remedies,
                column=score,
                values=columns,
            )


def predicted_classes(reading: Reading) -> None:
    """Ask about a score that holds only the labels' own values, where there are three or more."""
    table = reading.table
    labels = set(reading.counted_labels)
    for score in reading.unexplained_scores if len(labels) > 2 else ():
        if table.has_few_values(score, len(labels)) and set(table.values(score)) <= labels:
            raise Question(
                f"Column {score!r} holds only the labels' own values, so it may hold predicted "
                "classes. Those give no curve.",
                Remedy("scores", "to name each class's probability"),
                Remedy("kind", "if they are grades in rising order", "'score'"),
                column=score,
            )


def unmatched_class_columns(reading: Reading) -> None:
    """Ask about columns that mean something only together."""
    if "classifiers" in reading.roles.named or reading.options.get("logits"):
        return
    for name, scores in reading.roles.classifiers.items():
        are_logits = "logit" in name.casefold() and len(scores.columns) > 1
        if are_logits and not reading.table.sum_to_one(scores.columns):
            raise Question(
                f"The columns {listing(scores.columns, 4)} look like logits, each of which means "
                "something only beside the others.",
                Remedy("logits", "to turn them into probabilities", "True"),
            )
    alone = list(reading.classless_scores.values())
    if reading.table.sum_to_one(alone):
        raise Question(
            f"The columns {listing(alone, 4)} sum to 1 like class probabilities, but are not named "
            f"after the labels ({listing(reading.labels, 4)}).",
            Remedy("scores", "to take only the target's column"),
            Remedy("scores", "to say which is which", "{name: {class: column, ...}}"),
            values=alone,
        )


def third_label(reading: Reading) -> None:
    """Ask about a third label beside one score a row, whatever it is called."""
    labels = reading.counted_labels
    others = [label for label in labels if label not in reading.positives]
    is_settled = reading.options.get("classes") is not None
    classifiers = reading.roles.classifiers.values()
    has_one_score = all(reading.is_one_score(scores.columns) for scores in classifiers)
    if has_one_score and len(labels) > 2 and len(others) > 1 and not is_settled:
        cause = (
            f"Column {reading.roles.label!r} has the labels {listing(labels, 6)}, and one score a "
            "row tells only two sides apart."
        )
        try:
            refuse_strays(labels, reading.positives, describe_column(reading.roles.label))
        except Question as question:  # It has found codes, fractions or slips of the pen.
            cause = question.cause
            others = list(question.values)
        raise Question(
            cause,
            Remedy("ignore", "to leave some out", "[...]"),
            Remedy("pos_label", "to count several as positive", "[...]"),
            Remedy("classes", "with every label, to count all the others as negative", "[...]"),
            column=reading.roles.label,
            values=others,
        )


def target(reading: Reading) -> None:
    """Ask which class one score a row points to, unless that is evident."""
    labels = reading.counted_labels
    # Beside 0 and 1, a third label has a question of its own.
    is_open = len(labels) == 2 or (len(labels) > 2 and not {0, 1} <= set(labels))
    if is_open and reading.needs_target and not reading.positives:
        required_positive_class(positive_class(None, labels), labels)


OF_LABELS_AND_SCORES = (
    predicted_label,
    confidence,
    predicted_classes,
    unmatched_class_columns,
    third_label,
    target,
)
