"""Questions about the true labels."""

from collections.abc import Hashable, Iterator

from rocwidgets.inputs.arrays.labels import positive_class, positive_labels, required_positive_class
from rocwidgets.inputs.arrays.name_matching import lookalikes
from rocwidgets.inputs.arrays.third_labels import ignored_among, marks_among, means_not_known
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.arguments import MOST_COLUMNS_LISTED, Arguments
from rocwidgets.inputs.tabular.cells import holds_vectors
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.predictions import ENOUGH_ROWS, is_likeliest_class, separates_labels
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import describe_column
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing


def counted_labels(evidence: Evidence, roles: Roles, arguments: Arguments) -> list[Hashable]:
    """Return the labels whose rows are not left out by `ignore` or `dropna`."""
    labels = evidence.labels(roles.label)
    options = arguments.options
    ignored = ignored_among(labels, options.get("ignore"), describe_column(roles.label))
    counted = [label for label in labels if label not in ignored]
    if options.get("dropna") and options.get("classes") is None and len(counted) > 2:
        target = positive_labels(options.get("pos_label"), counted)
        return [label for label in counted if label in target or not means_not_known(label)]
    return counted


def has_one_score(evidence: Evidence, roles: Roles) -> bool:
    """Return whether no classifier has a score for each class."""
    if any(len(each.columns) > 1 for each in roles.classifiers.values()):
        return False
    return not any(holds_vectors(evidence.sample.series(name)) for name in roles.scores)


def needs_target(evidence: Evidence, roles: Roles) -> bool:
    """Return whether some classifier has one score a row, whose name tells no class."""
    return any(
        len(each.columns) == 1
        and each.classes is None
        and not holds_vectors(evidence.sample.series(each.columns[0]))
        for each in roles.classifiers.values()
    )


def no_label(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask for the labels if no column evidently holds them."""
    if roles.label is not None:
        if not roles.multilabel and not evidence.labels(roles.label):
            cure = Cure("label", "to name the column of true labels")
            yield Question(f"Column {roles.label!r} is empty.", cure, column=roles.label)
        return
    rates = [
        name
        for name in names.RATE.among(evidence.columns)
        if evidence.sampled_numbers(name) is not None
    ]
    if len(rates) > 1:
        yield Question(
            f"The columns {listing(rates, 4)} look like the points of a curve. What is needed is a "
            "row for each case, with its true label and its score."
        )
        return
    yield Question(
        "It is not evident which column holds the true labels, and the truth may be missing from "
        f"the table. Its columns are {listing(evidence.columns, MOST_COLUMNS_LISTED)}.",
        Cure("label", "to say which"),
        values=roles.spare(evidence.columns),
    )


def predicted_label(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about a label that was not named, and that follows perfectly from the scores."""
    if "label" in roles.named or len(evidence.sample) < ENOUGH_ROWS:
        return
    labels = counted_labels(evidence, roles, arguments)
    for scores in roles.classifiers.values():
        score = scores.columns[-1]
        if scores.classes and len(scores.classes) > 2:
            follows = is_likeliest_class(evidence, roles.label, scores)
        else:
            is_converted = score in roles.predicted
            follows = not is_converted and separates_labels(evidence, roles.label, score, labels)
        if follows:
            yield doubtful_label(roles, f"follows from {listing(scores.columns, 3)} in every row")
            return


def doubtful_label(roles: Roles, reason: str) -> Question:
    """Return the question whether the label holds predictions, for this `reason`."""
    return Question(
        f"Column {roles.label!r} {reason}, so it may hold predictions. The true labels may be in "
        "another column, or missing.",
        Cure("label", "to name their column, even if it is this one"),
        column=roles.label,
    )


def third_label(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about a third label beside one score a row, whatever it is called."""
    labels = counted_labels(evidence, roles, arguments)
    is_settled = arguments.options.get("classes") is not None
    if len(labels) <= 2 or is_settled or not has_one_score(evidence, roles):
        return
    positive = positive_labels(arguments.options.get("pos_label"), labels)
    others = [label for label in labels if label not in positive]
    if len(others) < 2:
        return
    marks = [label for label in marks_among(labels) if label in others]
    cause = (
        f"Column {roles.label!r} has the labels {listing(labels, 6)}, and one score a row tells "
        "only two sides apart."
    )
    if any(isinstance(label, float) and label % 1 > 0 for label in labels):
        cause += " Such fractions are no classes: round soft labels."
    if alike := lookalikes(labels):
        cause += f" {listing(alike, 3)} differ only in letter case or spaces."
    yield Question(
        cause,
        Cure("ignore", "to leave some out", f"[{listing(marks)}]" if marks else "[...]"),
        Cure("pos_label", "to count several as positive", "[...]"),
        Cure("classes", "with every label, to count all the others as negative", "[...]"),
        column=roles.label,
        values=marks or others,
    )


def target(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask which class one score a row points to, unless that is evident."""
    labels = counted_labels(evidence, roles, arguments)
    if len(labels) < 2:
        return
    classes = arguments.options.get("classes")
    try:
        positives = positive_labels(arguments.options.get("pos_label"), labels)
        for label in positives:
            positive_class(label, labels if classes is None else [*labels, *classes])
        if len(labels) > 2 and classes is None:
            # Labels such as -100 have a question of their own.
            labels = [label for label in labels if label not in marks_among(labels)]
        if not positives and needs_target(evidence, roles):
            required_positive_class(positive_class(None, labels), labels)
    except Question as question:
        yield Question(question.cause, *question.cures, column=roles.label, values=question.values)
