"""The words of the Cases panel: the names of its cells, its notes, and each value as text."""

import math
from collections.abc import Hashable
from numbers import Integral, Real

import numpy as np
import pandas as pd

from rocwidgets.analysis import Scene
from rocwidgets.analysis.listed_cases import CellChoice
from rocwidgets.inference.changes import MOVES
from rocwidgets.inference.listing.cells import ClassCell, ListedCell
from rocwidgets.inference.listing.ordering import Listing
from rocwidgets.sources.cohort_rows import lineage
from rocwidgets.sources.details import Details
from rocwidgets.tables.outcome import whose
from rocwidgets.text.formatting import plural, shortened
from rocwidgets.text.short_names import short_cohort_name, short_name

_CELL_NAMES = {
    "fp": "False positives",
    "fn": "False negatives",
    "tp": "True positives",
    "tn": "True negatives",
}
_MOVE_NAMES = {
    ("fn", "tp"): "True positives gained",
    ("tp", "fn"): "True positives lost",
    ("tn", "fp"): "False positives gained",
    ("fp", "tn"): "False positives lost",
}
# A page has no more of the user's columns. The frame, the file and the preview have all.
MOST_DETAILS = 20
_LONGEST_NAME = 20
_FEWEST_SCORE_DIGITS = 4
_ALL_DIGITS = 17
# Larger numbers are written with an exponent.
_LARGEST_IN_FULL = 1e15
# A list or an array with more entries than this is described, and not written out.
_MOST_ENTRIES = 100


def cell_name(choice: CellChoice) -> str:
    """Return what a menu calls a cell."""
    if isinstance(choice, str):
        return _CELL_NAMES[choice]
    if isinstance(choice, dict):
        old_cell, new_cell = choice.values()
        return _MOVE_NAMES.get((old_cell, new_cell), f"{_CELL_NAMES[new_cell]} of both")
    truth, likeliest = (shortened(label, _LONGEST_NAME) for label in choice)
    return f"{truth} taken for {likeliest}"


def cells_beside(choice: CellChoice) -> dict[str, CellChoice]:
    """Return the cells to offer while `choice` is listed, by their names."""
    choices: list[CellChoice] = []
    if isinstance(choice, dict):
        moves = [move for of_class in MOVES.values() for move in of_class]
        choices += [dict(zip(choice, move, strict=True)) for move in moves]
    if not isinstance(choice, str):
        choices.append(choice)
    choices += _CELL_NAMES
    return {cell_name(each): each for each in choices}


def pair_words(scene: Scene, old: str, new: str) -> str:
    """Return "From a to b" for two classifiers."""
    names = scene.results.classifiers
    old_name, new_name = (short_name(name, names, _LONGEST_NAME) for name in (old, new))
    return f"From {old_name} to {new_name}"


def scope_words(scene: Scene, choice: CellChoice) -> str:
    """Return whose cases are listed, and in which cohort."""
    if not isinstance(choice, dict):
        return whose(scene)
    words = pair_words(scene, *choice)
    if scene.cohorts is not None:
        words += f" in {short_cohort_name(scene.cohort, scene.sources, _LONGEST_NAME)}"
    return words


def listing_notes(cell: ListedCell, listing: Listing) -> list[str]:
    """Return why the list may be longer or shorter than its count, and what it leaves out."""
    rows = listing.rows
    notes = []
    if lineage(cell.case.source)[-1].rows.times_scored is not None:
        if isinstance(cell, ClassCell):
            notes.append("A case is listed for each repeat in which it is here.")
        else:
            notes.append("Each case is listed once, by the median of its repeats' scores.")
    follow_up = cell.case.source.outline.follow_up
    censored = 0 if follow_up is None else follow_up.outcomes[cell.case.target].censored
    if censored:
        verb = "is" if censored == 1 else "are"
        notes.append(
            f"The {plural(censored, 'patient')} censored by the horizon {verb} not listed. The "
            "matrix's estimates allow for them."
        )
    elif lineage(cell.case.source)[-1].rows.sample_weight is not None:
        notes.append("These are rows, whereas the counts are sums of weights.")
    elif rows.counts is not None:
        notes.append("Each row stands for as many cases as its count.")
    left_out = 0 if rows.details is None else len(rows.details.columns) - MOST_DETAILS
    if left_out > 0:
        notes.append(f"The CSV file has {plural(left_out, 'more column')}.")
    return notes


def details_on_a_page(details: Details, position: int) -> list[Hashable]:
    """Return the user's columns that a page has room for. Where some must go, numbers go first.

    `position` is that of any case, whose entries show the columns' types.
    """
    if len(details.columns) <= MOST_DETAILS:
        return list(details.columns)
    types = details.take(np.array([position])).dtypes
    is_number = dict(zip(details.columns, map(pd.api.types.is_numeric_dtype, types), strict=True))
    kept = set(sorted(details.columns, key=is_number.__getitem__)[:MOST_DETAILS])
    return [name for name in details.columns if name in kept]


def shown_threshold(scene: Scene, column: str) -> float:
    """Return the threshold on a column of scores as the screen rounds it, or NaN if it has none."""
    if column not in scene.results.classifiers or scene.decision(column).problem:
        return math.nan
    decision = scene.decision(column)
    return decision.threshold if decision.grades else float(decision.text_for(decision.threshold))


def score_text(score: float, threshold: float) -> str:
    """Return a score in few digits that neither cross `threshold` nor round it to 1."""
    whole_digits = len(f"{abs(score):.0f}") if abs(score) < _LARGEST_IN_FULL else 0
    for digits in range(max(_FEWEST_SCORE_DIGITS, whole_digits), _ALL_DIGITS):
        text = f"{score:.{digits}g}"
        shown = float(text)
        has_crossed = shown < threshold < score or score < threshold < shown
        has_landed = shown != score and shown in (threshold, 1)
        if not has_crossed and not has_landed:
            return text
    return repr(score)


def value_text(value: object) -> str:
    """Return any entry of a frame as text. It is empty for a missing value."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "" if math.isnan(value) else _number_text(float(value))
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    if isinstance(value, np.ndarray) and (value.ndim > 1 or value.size > _MOST_ENTRIES):
        return f"{' × '.join(map(str, value.shape))} array"
    if isinstance(value, list | tuple | dict) and len(value) > _MOST_ENTRIES:
        return f"{type(value).__name__} of {len(value):,}"
    if isinstance(value, pd.Timestamp) and value.tz is None and value == value.normalize():
        return str(value.date())
    return str(value)


def _number_text(value: float) -> str:
    if not abs(value) < _LARGEST_IN_FULL:
        return f"{value:.6g}"
    # A whole number may be an identifier that gaps have turned into a float.
    if value.is_integer():
        return str(int(value))
    return f"{value:.6g}" if abs(value) < 1000 else f"{value:.2f}"
