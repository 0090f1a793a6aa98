"""The AUC over all classes: of the classifier whose classes are listed, and between classifiers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rocwidgets.analysis import Scene
from rocwidgets.analysis.class_jobs import (
    AVERAGE_AUCS,
    DRAWN_AVERAGES,
    MACRO_AUCS,
    MACRO_COMPARISONS,
    compares_macro_aucs,
    draws_averages,
)
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.class_averages import average_help, some_classes_words
from rocwidgets.text.table import Cell, Table


def _working(pending: Pending) -> Cell:
    return Cell(math.nan, aside=str(pending))


def averages_table(scene: Scene, answers: Answers) -> Table:
    """Return the macro and the micro AUC of the classes that are drawn, if they have averages.

    It reads the answer of `AVERAGE_AUCS`.
    """
    if not draws_averages(scene):
        return Table({}, {})
    cells = answers[AVERAGE_AUCS]
    if isinstance(cells, Pending):
        cells = dict.fromkeys(DRAWN_AVERAGES, _working(cells))
    rows = {}
    for average, cell in cells.items():
        label = macro_heading(scene).text if average == "macro" else MEASURES["micro_auc"].label
        name = Cell(average, label, hint=average_help(scene, average))
        rows[average] = {"name": name, "auc": cell}
    notes = dict.fromkeys(note for cell in cells.values() for note in cell.notes)
    headings = {"name": Cell("name"), "auc": Cell("auc")}
    return Table(headings, rows, [*_lacking_notes(scene), *notes])


def averages_words(averages: Table) -> str:
    """Return `averages_table` as sentences."""
    sentences = [
        f"{row['name'].text}: {row['auc'].text} {row['auc'].aside}".strip() + "."
        for row in averages.rows.values()
    ]
    return " ".join(sentences)


def macro_column(scene: Scene, answers: Answers) -> tuple[dict[str, Cell], list[str]]:
    """Return each classifier's macro AUC and the notes on those, where classifiers are compared.

    It reads the answer of `MACRO_AUCS`.
    """
    if not compares_macro_aucs(scene) or scene.active is None:
        return {}, []
    cells = answers[MACRO_AUCS]
    if isinstance(cells, Pending):
        cells = dict.fromkeys(scene.results.classifiers, _working(cells))
    notes = _lacking_notes(scene)
    if not scene.averaging.merged:
        notes.append(f"The {macro_noun(scene)} is of the merged folds.")
    return cells, notes


def macro_noun(scene: Scene) -> str:
    """Return "macro AUC", or "mean AUC" for a cohort in which some classes have no curve."""
    return "mean AUC" if some_classes_words(scene) else "macro AUC"


def macro_heading(scene: Scene) -> Cell:
    """Return the head of `macro_column`."""
    heading = MEASURES["macro_auc"].heading()
    return replace(heading, text="Mean AUC") if some_classes_words(scene) else heading


def _lacking_notes(scene: Scene) -> list[str]:
    """Return a note for a cohort in which some classes, but not all, have no curve."""
    some_classes = some_classes_words(scene)
    if not some_classes or not scene.source.outline.with_curves:
        return []
    return [f"The mean AUC is of the {some_classes} that have a curve here."]


def macro_pairs(scene: Scene, answers: Answers) -> tuple[Sequence[Comparison], list[str]]:
    """Return the tests of each two selected classifiers' macro AUCs, and the notes on those.

    It reads the answer of `MACRO_COMPARISONS`.
    """
    if MACRO_COMPARISONS.passes(scene) is None:
        return [], []
    pairs = answers[MACRO_COMPARISONS]
    noun = macro_noun(scene)
    if isinstance(pairs, Pending):
        return [], [f"Comparing the {noun}s: {pairs}"]
    pairs = tuple(replace(pair, measure=noun) for pair in pairs)
    notes = [f"Method for the {noun}: {pairs[0].method}.", *_lacking_notes(scene)]
    notes += [note for pair in pairs for note in pair.notes]
    return pairs, list(dict.fromkeys(notes))
