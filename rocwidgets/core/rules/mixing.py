"""The convex hull over several classifiers, and the mixtures that reach its edges."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwidgets.core.curves.hull import upper_hull
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.curves.shares import check_share
from rocwidgets.core.rules.search import among_lowest
from rocwidgets.support.arrays import Floats, frozen
from rocwidgets.text.table import data_frame


@dataclass(frozen=True)
class Vertex:
    """A corner of a `JointHull`. On a vertical average it has no threshold."""

    classifier: str
    threshold: float | None
    fpr: float
    tpr: float
    fold: Hashable = None


@dataclass(frozen=True)
class Mixture:
    """Reach `fpr` and `tpr` by deciding a random share of the rows with each of two rules."""

    fpr: float
    tpr: float
    rules: tuple[Vertex, Vertex]
    shares: tuple[float, float]


@dataclass(frozen=True, eq=False)
class JointHull:
    """The best that several classifiers can do together.

    >>> scores = {"a": [4, 1, 3, 2], "b": [3, 2, 4, 1]}
    >>> hull = rw.Analysis(rw.Results([1, 1, 0, 0], scores)).hull
    >>> hull.vertices[1]
    Vertex(classifier='a', threshold=4.0, fpr=0.0, tpr=0.5, fold=None)
    >>> hull.mix(fpr=0.125).shares
    (0.75, 0.25)
    """

    vertices: tuple[Vertex, ...]
    fpr: Floats
    tpr: Floats

    @classmethod
    def over(cls, convex: Mapping[tuple[str, Hashable], Path]) -> JointHull:
        """Join convex curves, keyed by classifier and fold. A shared corner goes to the first."""
        owners = [(key, corner) for key, path in convex.items() for corner in range(len(path))]
        fpr = np.concatenate([path.fpr for path in convex.values()])
        tpr = np.concatenate([path.tpr for path in convex.values()])
        corners = np.arange(len(fpr))
        if len(convex) > 1:
            order = np.lexsort([tpr, fpr])
            improves = np.diff(np.maximum.accumulate(tpr[order]), prepend=-1) > 0
            # The first curve's last corner is (1, 1), which closes the hull.
            order = np.append(order[improves], len(next(iter(convex.values()))) - 1)
            corners = order[upper_hull(fpr[order], tpr[order])]
        vertices = []
        for at in corners.tolist():
            (name, fold), corner = owners[at]
            rates = float(fpr[at]), float(tpr[at])
            vertices.append(Vertex(name, convex[name, fold].threshold(corner), *rates, fold))
        return cls(tuple(vertices), frozen(fpr[corners]), frozen(tpr[corners]))

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The classifier at each corner."""
        return tuple(vertex.classifier for vertex in self.vertices)

    @property
    def thresholds(self) -> tuple[float | None, ...]:
        """The threshold at each corner."""
        return tuple(vertex.threshold for vertex in self.vertices)

    @property
    def auc(self) -> float:
        """The area under the hull."""
        return float(np.trapezoid(self.tpr, self.fpr))

    def cheapest(self, costs: Costs, prevalence: float) -> Vertex:
        """The corner that the line of equal cost touches; among equals, the strictest."""
        cost = costs.expected(self.fpr, 1 - self.tpr, prevalence)
        # Near 1, a rounded TPR leaves 1 - TPR too few digits for a relative tolerance.
        slack = costs.per_rate(prevalence)[1] * math.ulp(1)
        return self.vertices[among_lowest(cost, slack).argmax()]

    def mix(self, *, fpr: float | None = None, tpr: float | None = None) -> Mixture:
        """The point of the hull at this FPR or TPR, and how to reach it."""
        if fpr is not None and tpr is None:
            rates, rate = self.fpr, check_share("fpr", fpr)
            end = rates.searchsorted(rate, "right")
        elif tpr is not None and fpr is None:
            rates, rate = self.tpr, check_share("tpr", tpr)
            end = rates.searchsorted(rate, "left")
        else:
            raise TypeError("Give exactly one of fpr and tpr.")
        end = np.clip(end, 1, len(rates) - 1)
        share = float((rate - rates[end - 1]) / (rates[end] - rates[end - 1]))
        strict, loose = self.vertices[end - 1], self.vertices[end]
        return Mixture(
            strict.fpr + share * (loose.fpr - strict.fpr),
            strict.tpr + share * (loose.tpr - strict.tpr),
            (strict, loose),
            (1 - share, share),
        )

    def to_frame(self) -> Any:
        """A pandas frame with a row for each corner."""
        return data_frame(self, "classifiers", "thresholds", "fpr", "tpr")
