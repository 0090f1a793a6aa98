"""What changes between the active classifier and each other one, at the thresholds in use."""

import math

from rocwidgets.analysis import Scene
from rocwidgets.analysis.case_jobs import CHANGES, rivals_of_active
from rocwidgets.analysis.jobs import Answers, Job
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.changes import MOVES, Changes, Move, change_texts
from rocwidgets.inference.sampling import NEGATIVES, POSITIVES
from rocwidgets.text.formatting import count_text, p_value_text
from rocwidgets.text.table import Cell, Table

GAINED = "Gained"
LOST = "Lost"
CHANGE = "Change (% points)"
HEADING_TOOLTIPS = {
    GAINED: "The cases that only the second classifier flags",
    LOST: "The cases that only the first classifier flags",
    CHANGE: "The second classifier's rate minus the first's, with its 95% interval",
}


def found_changes(
    scene: Scene, answers: Answers, job: Job[list[Changes]] = CHANGES
) -> tuple[list[Changes], list[str]]:
    """Return the changes that are known so far, and the notes on them or on why there are none.

    It reads the answer of `job`.
    """
    rivals = rivals_of_active(scene)
    if not rivals:
        return [], []
    try:
        found = answers[job]
    except ValueError as reason:  # The rows are counted in bins, or cannot be paired.
        return [], [f"The cases that change cannot be counted. {reason}"]
    if isinstance(found, Pending):
        return [], [f"Counting the cases that change: {found}"]
    notes = [f"Changes are at the thresholds in use. Method: {found[0].tpr.method}."]
    if len(rivals) > 1:
        notes.append("The p-values of changes are not corrected for other pairs.")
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
    headings = {
        "cell": Cell("cell"),
        "gained": Cell("gained", GAINED),
        "lost": Cell("lost", LOST),
        "change": Cell("change", CHANGE),
        "p": Cell("p", "p-value"),
    }
    return Table(headings, rows)


def _row(
    changes: Changes, cell: str, rate: str, moves: tuple[Move, Move], pair: Comparison
) -> dict[str, Cell]:
    gained, lost = (Cell(move, count_text(changes.counts[move])) for move in moves)
    row = {"cell": Cell(cell, cell), "gained": gained, "lost": lost}
    if math.isnan(pair.difference):
        return row
    size, limits = change_texts(pair)
    if pair.reason is not None:
        row["change"] = Cell(pair.difference, f"{rate} {size}")
        row["p"] = Cell(pair.p_value, "–", hint=pair.reason)
        return row
    p_value = p_value_text(pair.p_value).removeprefix("p ").removeprefix("= ")
    row["change"] = Cell(pair.difference, f"{rate} {size}", f"({limits})")
    row["p"] = Cell(pair.p_value, p_value)
    return row
