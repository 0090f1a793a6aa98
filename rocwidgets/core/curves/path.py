"""Points along a ROC curve: all of a small curve, or as many of a large one as a view needs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import ndtr

from rocwidgets.core.curves.hull import upper_hull
from rocwidgets.support.arrays import Bools, Floats, Ints

# A curve of fewer rows is traced whole.
SMALL = 2_000


@dataclass(frozen=True, eq=False)
class Grid:
    """Rates that cut ROC space into cells, ascending. A trace is exact to within one cell."""

    fpr: Floats
    tpr: Floats


def fine_grid(count: int) -> Grid:
    """Return a grid of `count` even cells each way, and as many that narrow towards the tails."""
    lines = np.union1d(np.linspace(0, 1, count + 1), ndtr(np.linspace(-5.5, 5.5, count + 1)))
    return Grid(lines, lines)


# For uses that have no view of their own.
FINE = fine_grid(500)


@dataclass(frozen=True, eq=False)
class Path:
    """A polyline from (0, 0) to (1, 1). `thresholds` is None where points have none."""

    fpr: Floats
    tpr: Floats
    thresholds: Floats | None = None

    def __len__(self) -> int:
        return len(self.fpr)

    def __getitem__(self, which: slice | Ints | Bools) -> Path:
        thresholds = None if self.thresholds is None else self.thresholds[which]
        return Path(self.fpr[which], self.tpr[which], thresholds)

    def threshold(self, vertex: int | np.integer[Any]) -> float | None:
        """Return the threshold of one vertex, if it has one."""
        return None if self.thresholds is None else float(self.thresholds[vertex])

    def trace(self, grid: Grid) -> Path:
        """Return this path, which is already as short as it needs to be."""
        return self

    @property
    def convex(self) -> Path:
        """The corners of its convex hull."""
        return self[upper_hull(self.fpr, self.tpr)]

    def at_steps(self, steps: Floats) -> Path:
        """Return the points so many vertices along, where a fraction is a place on a segment."""
        vertices = np.arange(len(self))
        return Path(np.interp(steps, vertices, self.fpr), np.interp(steps, vertices, self.tpr))

    def subdivided(self, grid: Grid, segments: Bools | None = None) -> Path:
        """Return this polyline with a vertex wherever it, or just `segments`, crosses the grid."""
        steps = [np.arange(len(self), dtype=np.float64)]
        for rates, lines in ((self.fpr, grid.fpr), (self.tpr, grid.tpr)):
            inside = lines[(lines > rates[0]) & (lines < rates[-1])]
            start = rates.searchsorted(inside) - 1
            if segments is not None:
                is_wanted = segments[start]
                inside = inside[is_wanted]
                start = start[is_wanted]
            steps.append(start + (inside - rates[start]) / (rates[start + 1] - rates[start]))
        return self.at_steps(np.unique(np.concatenate(steps)))


class Traceable(Protocol):
    """Whatever can be drawn as a ROC curve."""

    def trace(self, grid: Grid) -> Path:
        """Return exact points of the curve, between which it strays by no more than a cell."""

    @property
    def convex(self) -> Path:
        """The corners of its convex hull."""
