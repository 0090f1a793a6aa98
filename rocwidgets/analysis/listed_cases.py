"""The traits of the Cases panel: which cell is listed, which case is picked, and its preview."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from rocwidgets.analysis.json_values import choice_from_json
from rocwidgets.analysis.scene import Scene
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.inference.case import CELLS, Case, check_cell, check_move
from rocwidgets.inference.listing.cells import ClassCell, ListedCell, MatrixCell, MovedCell
from rocwidgets.inference.listing.frames import names_at, positions_of
from rocwidgets.sources.rows import Rows
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import pandas

# A cell of the matrix, {old classifier: its cell, new classifier: its cell}, or
# (true class, likeliest class).
CellChoice: TypeAlias = str | dict[str, str] | tuple[Hashable, Hashable]
Preview: TypeAlias = Callable[[Any], object]

# What is listed until a cell is named.
FIRST_CELL = "fp"


@dataclass(frozen=True)
class Pick:
    """A case, by the user's name for it and by its position in their data. Names may recur."""

    name: Hashable
    position: int

    @classmethod
    def at(cls, rows: Rows, position: int) -> Self:
        """Return the case at this position in the user's data."""
        import pandas as pd

        [name] = names_at(rows, np.array([position])).tolist()
        return cls(None if name is pd.NA else name, position)  # NA cannot be compared.


def check_cell_choice(scene: Scene, name: str, value: object) -> CellChoice:
    """Accept any form of `CellChoice` that the results have."""
    if isinstance(value, str):
        return check_cell(value)
    outline = scene.source.outline
    if isinstance(value, Mapping) and len(value) == 2:
        cells = dict(
            zip(map(outline.check_classifier, value), check_move(*value.values()), strict=True)
        )
        # The data's order says which is the old one, as stored settings may have their keys sorted.
        return {name: cells[name] for name in outline.scores if name in cells}
    if isinstance(value, Sequence) and len(value) == 2:
        truth, likeliest = (choice_from_json(outline.classes, label) for label in value)
        return _check_class(scene, truth), _check_class(scene, likeliest)
    raise ValueError(
        f"{name} must be one of {listing(CELLS)}, a dict such as {{'old': 'fn', 'new': 'tp'}} "
        f"with the names of two classifiers, or (true class, likeliest class), not {value!r}."
    )


def _check_class(scene: Scene, label: object) -> Hashable:
    classes = scene.results.classes
    if not isinstance(label, Hashable) or label not in classes:
        raise ValueError(f"There is no class {label!r}: choose from {listing(classes)}.")
    return classes[classes.index(label)]


def cell_that_applies(scene: Scene, choice: CellChoice) -> CellChoice:
    """Return `choice` if new results have that cell too, and otherwise `FIRST_CELL`."""
    try:
        return check_cell_choice(scene, "cell", choice)
    except ValueError:
        return FIRST_CELL


def check_preview(_owner: object, name: str, value: object) -> Preview | None:
    """Accept a function, or None."""
    if value is None or callable(value):
        return value
    raise ValueError(
        f"{name} must be a function of a case's row, such as lambda row: images[row.name], "
        f"not {type(value).__name__}."
    )


def check_pick(scene: Scene, name: str, value: object) -> Pick | None:
    """Accept the name of one counted row in the cohort on show, or a `Pick`, or None."""
    if value is None or isinstance(value, Pick):
        return value
    rows = scene.case.source.rows
    positions = np.unique(positions_of(rows, np.arange(len(rows))))
    names = names_at(rows, positions)
    wanted = [value] if isinstance(value, Hashable) else []
    matches = np.flatnonzero(names.to_flat_index().isin(wanted))
    if len(matches) != 1:
        raise ValueError(
            f"{name} must name one of the rows that are counted, as the index of `cases` does, "
            f"but {len(matches)} have the name {value!r}."
        )
    return Pick.at(rows, int(positions[matches[0]]))


def listed_cell(scene: Scene, choice: CellChoice) -> ListedCell:
    """Return the cell that `choice` names, for the target, cohort and thresholds on show."""
    if scene.active is None:
        raise ValueError(scene.problem)
    if isinstance(choice, tuple):
        truth, likeliest = choice
        return ClassCell(Case(scene.source, scene.active, likeliest), truth)
    if isinstance(choice, dict):
        (old, old_cell), (new, new_cell) = choice.items()
        before = MatrixCell(*decided_case(scene, old), old_cell)
        return MovedCell(*decided_case(scene, new), new_cell, before)
    return MatrixCell(*decided_case(scene, scene.active), choice)


def decided_case(scene: Scene, classifier: str) -> tuple[Case, OperatingPoint]:
    """Return a classifier's case in the cohort on show, and its point at the threshold in use."""
    decision = scene.decision(classifier)
    if decision.problem:
        raise ValueError(
            f"{classifier} has no threshold. {scene.why_no_choice or decision.problem}"
        )
    case = decision.cases[scene.cohort]
    return case, decision.on(case).point


def scored_classifiers(scene: Scene, choice: CellChoice) -> list[str]:
    """Return whose scores are listed: the cell's own classifiers, and then the selected ones."""
    own = list(choice) if isinstance(choice, dict) else [scene.classifier]
    return list(dict.fromkeys([*own, *scene.selected]))


def cases_frame(scene: Scene, choice: CellChoice, order: str) -> pandas.DataFrame:
    """Return all that the Cases panel lists for `choice`."""
    return listed_cell(scene, choice).whole_frame(order, scored_classifiers(scene, choice))
