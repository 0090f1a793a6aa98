"""The jobs that go over single rows: what changes between classifiers, and a cell's listing."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rocwidgets.analysis.jobs import Job, in_steps
from rocwidgets.analysis.listed_cases import decided_case
from rocwidgets.analysis.scene import Scene
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.uncertainty.comparison import with_holm
from rocwidgets.inference.case import Case
from rocwidgets.inference.changes import Changes, changes_between
from rocwidgets.inference.listing.cells import ListedCell
from rocwidgets.inference.listing.ordering import Listing
from rocwidgets.inference.sampling import LEVEL, is_independent
from rocwidgets.sources.progress import Progress

DecidedCase = tuple[Case, OperatingPoint]

# The active classifier is set against at most so many others.
MOST_COMPARED = 4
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


def _pairs(scene: Scene) -> tuple[tuple[DecidedCase, DecidedCase], ...]:
    """Return the active classifier with each rival. The earlier in the data is the old one."""
    pairs = []
    for rival in rivals_of_active(scene)[:MOST_COMPARED]:
        old, new = sorted([scene.classifier, rival], key=scene.results.classifiers.index)
        pairs.append((decided_case(scene, old), decided_case(scene, new)))
    return tuple(pairs)


def _changes(pairs: Sequence[tuple[DecidedCase, DecidedCase]], progress: Progress) -> list[Changes]:
    found = [changes_between(*old, *new, LEVEL) for (old, new), _ in in_steps(pairs, progress)]
    tprs = with_holm([changes.tpr for changes in found])
    fprs = with_holm([changes.fpr for changes in found])
    return [
        replace(changes, tpr=tpr, fpr=fpr)
        for changes, tpr, fpr in zip(found, tprs, fprs, strict=True)
    ]


def _changes_passes(scene: Scene) -> float | None:
    pair_count = min(len(rivals_of_active(scene)), MOST_COMPARED)
    if not pair_count:
        return None
    return pair_count * (_LIGHT_PASSES if is_independent(scene.source) else 1)


CHANGES = Job(inputs=lambda scene: (_pairs(scene),), work=_changes, passes=_changes_passes)
