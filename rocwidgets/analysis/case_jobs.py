"""The jobs that go over single rows: what changes between classifiers, and a cell's listing."""

from collections.abc import Callable, Sequence

from rocwidgets.analysis.jobs import Job, in_steps
from rocwidgets.analysis.listed_cases import decided_case
from rocwidgets.analysis.scene import Scene
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.inference.case import Case
from rocwidgets.inference.changes import Changes, changes_between
from rocwidgets.inference.listing.cells import ListedCell
from rocwidgets.inference.listing.ordering import Listing
from rocwidgets.inference.sampling import LEVEL, is_independent
from rocwidgets.sources.progress import Progress

DecidedCase = tuple[Case, OperatingPoint]

# Sorting one class, or comparing all scores with two thresholds, takes a part of a pass.
_LIGHT_PASSES = 0.1


def listing_job(cell_of: Callable[[Scene], ListedCell]) -> Job[Listing]:
    """Return the job that finds the rows of the cell that `cell_of` gives."""
    return Job(
        inputs=lambda scene: (cell_of(scene),),
        work=_listing,
        passes=lambda scene: 0 if cell_of(scene).is_instant else _LIGHT_PASSES,
    )


def _listing(cell: ListedCell, _progress: Progress) -> Listing:
    listing = cell.listing()
    if listing.rows.details is not None:
        _ = listing.rows.details.columns  # A long table reads all its rows to find them.
    return listing


def rivals_of_active(scene: Scene) -> list[str]:
    """Return the other selected classifiers that have a threshold, if the active one has."""
    if scene.problem:
        return []
    others = [name for name in scene.selected if name != scene.active]
    return [name for name in others if not scene.decision(name).problem]


def changes_job(rivals_of: Callable[[Scene], Sequence[str]]) -> Job[list[Changes]]:
    """Return the job that sets the active classifier against each that `rivals_of` gives."""

    def passes(scene: Scene) -> float | None:
        passes_a_pair = _LIGHT_PASSES if is_independent(scene.source) else 1
        return len(rivals_of(scene)) * passes_a_pair or None

    return Job(
        inputs=lambda scene: ([_old_and_new(scene, rival) for rival in rivals_of(scene)],),
        work=_changes,
        passes=passes,
    )


def _old_and_new(scene: Scene, rival: str) -> tuple[DecidedCase, DecidedCase]:
    """Return the active classifier and its rival. The earlier in the data is the old one."""
    old, new = sorted([scene.classifier, rival], key=scene.results.classifiers.index)
    return decided_case(scene, old), decided_case(scene, new)


def _changes(pairs: Sequence[tuple[DecidedCase, DecidedCase]], progress: Progress) -> list[Changes]:
    return [changes_between(*old, *new, LEVEL) for (old, new), _ in in_steps(pairs, progress)]


CHANGES = changes_job(rivals_of_active)
