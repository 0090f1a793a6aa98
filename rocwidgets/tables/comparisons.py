"""The tests between classifiers, as findings and the notes on them."""

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.tables.scope import scope_note


def comparison_words(scene: Scene, answers: Answers) -> tuple[list[str], list[str]]:
    """Return whether each pair of classifiers differs in AUC, and the notes on that.

    It reads the answer of `jobs.COMPARISONS`.
    """
    if len(scene.cases) < 2:
        return [], ["Select two classifiers or more, on rows of both classes, to compare them."]
    pairs = answers[jobs.COMPARISONS]
    if isinstance(pairs, Pending):
        return [], [f"Comparing: {pairs}"]
    notes = [*scope_note(scene), f"Method: {pairs[0].method}."]
    if len(pairs) > 1:
        notes.append(f"P-values are Holm-corrected for {len(pairs):,} pairs; intervals are not.")
    notes += [note for pair in pairs for note in pair.notes]
    return [pair.in_words for pair in pairs], list(dict.fromkeys(notes))


def verdict_words(scene: Scene, answers: Answers) -> str | None:
    """Return which classifier is best under the rule, and what a paired test says of that.

    It reads the answer of `jobs.VERDICT`.
    """
    if not scene.verdict.badge:
        return None
    words = answers[jobs.VERDICT]
    rule = scene.decision().rule_words
    return " ".join([f"At the thresholds of the rule {rule}: {words}", *scene.verdict.notes])
