"""What changes between the active classifier and each other one, at the thresholds in use."""

import math

from rocwidgets.analysis import Scene
from rocwidgets.analysis.case_jobs import CHANGES, MOST_COMPARED, rivals_of_active
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.changes import MOVES, Changes, Move, change_texts
from rocwidgets.inference.sampling import NEGATIVES, POSITIVES
from rocwidgets.text.formatting import count_text, p_value_text
from rocwidgets.text.table import Cell, Table

MOVE_HINTS = {
    ("fn", "tp"): "Positives that only the second classifier flags",
    ("tp", "fn"): "Positives that only the first classifier flags",
    ("tn", "fp"): "Negatives that only the second classifier flags",
    ("fp", "tn"): "Negatives that only the first classifier flags",
}


def found_changes(scene: Scene, answers: Answers) -> tuple[list[Changes], list[str]]:
    """Return the changes that are known so far, and the notes on them or on why there are none.

    It reads the answer of `CHANGES`.
    """
    rivals = rivals_of_active(scene)
    if not rivals:
        return [], []
    try:
        found = answers[CHANGES]
    except ValueError as reason:  # The rows are counted in bins, or cannot be paired.
        return [], [f"The cases that change cannot be counted. {reason}"]
    if isinstance(found, Pending):
        return [], [f"Counting the cases that change: {found}"]
    notes = [f"Changes are at the thresholds in use. Method: {found[0].tpr.method}."]
    if len(found) > 1:
        notes.append(f"Each rate's p-values are Holm-corrected for {len(found)} pairs.")
    if len(rivals) > len(found):
        notes.append(f"Only the first {MOST_COMPARED} other selected classifiers are taken.")
    notes += [note for changes in found for note in changes.notes]
    return found, list(dict.fromkeys(notes))


def change_words(scene: Scene, answers: Answers) -> tuple[list[str], list[str]]:
    """Return `found_changes` with a sentence for each pair, as a report gives them."""
    found, notes = found_changes(scene, answers)
    return [changes.in_words for changes in found], notes


def change_table(changes: Changes) -> Table:
    """Return a row for the true positives and one for the false. A count's value is its move."""
    rows = {
        POSITIVES: _row(changes, "TP", "TPR", MOVES[POSITIVES], changes.tpr),
        NEGATIVES: _row(changes, "FP", "FPR", MOVES[NEGATIVES], changes.fpr),
    }
    change_hint = "The second classifier's rate minus the first's, with its 95% interval"
    headings = {
        "cell": Cell("cell"),
        "gained": Cell("gained", "Gained"),
        "lost": Cell("lost", "Lost"),
        "change": Cell("change", "Change (% points)", hint=change_hint),
        "p": Cell("p", "p-value"),
    }
    return Table(headings, rows)


def _row(
    changes: Changes, cell: str, rate: str, moves: tuple[Move, Move], pair: Comparison
) -> dict[str, Cell]:
    gained, lost = (
        Cell(move, count_text(changes.counts[move]), hint=MOVE_HINTS[move]) for move in moves
    )
    row = {"cell": Cell(cell, cell), "gained": gained, "lost": lost}
    if math.isnan(pair.difference):
        return row
    size, limits = change_texts(pair)
    if pair.reason is not None:
        row["change"] = Cell(pair.difference, f"{rate} {size}")
        row["p"] = Cell(pair.p_adjusted, "–", hint=pair.reason)
        return row
    p_value = p_value_text(pair.p_adjusted).removeprefix("p ").removeprefix("= ")
    row["change"] = Cell(pair.difference, f"{rate} {size}", f"({limits})", pair.in_words)
    row["p"] = Cell(pair.p_adjusted, p_value, hint=pair.in_words)
    return row
