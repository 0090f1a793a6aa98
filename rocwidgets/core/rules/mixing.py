"""The convex hull over several classifiers, and the mixtures that reach its edges."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.core.curves.hull import upper_hull
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.curves.shares import check_share
from rocwidgets.core.rules.search import among_lowest
from rocwidgets.support.arrays import Floats, frozen
from rocwidgets.text.table import data_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Vertex:
    """A corner of a `JointHull`.

    Attributes
    ----------
    classifier : str
        The classifier whose curve has this corner.
    threshold : float or None
        The threshold that reaches it. A vertical average has none.
    fpr : float
        The false positive rate.
    tpr : float
        The true positive rate.
    fold : hashable or None
        The fold whose curve has this corner, where folds are kept apart.

    Examples
    --------
    >>> vertex = rw.Analysis(rw.Results([1, 1, 0, 0], [4, 1, 3, 2])).hull.vertices[1]
    >>> vertex.threshold, vertex.fpr, vertex.tpr
    (4.0, 0.0, 0.5)
    """

    classifier: str
    threshold: float | None
    fpr: float
    tpr: float
    fold: Hashable = None


@dataclass(frozen=True)
class Mixture:
    """A point on an edge of a `JointHull`, reached by deciding each row by one of two corners.

    Attributes
    ----------
    fpr : float
        The false positive rate of the mixture.
    tpr : float
        The true positive rate of the mixture.
    rules : tuple of Vertex
        The stricter corner and the looser one.
    shares : tuple of float
        The share of the rows, picked at random, that each of the two decides.

    Examples
    --------
    >>> mixture = rw.Analysis(rw.Results([1, 1, 0, 0], [4, 1, 3, 2])).hull.mix(fpr=0.25)
    >>> mixture.tpr, mixture.shares
    (0.625, (0.75, 0.25))
    """

    fpr: float
    tpr: float
    rules: tuple[Vertex, Vertex]
    shares: tuple[float, float]


@dataclass(frozen=True, eq=False)
class JointHull:
    """The convex hull of several classifiers' curves, which is the best they can do together.

    Attributes
    ----------
    vertices : tuple of Vertex
        The corners, from flagging nothing to flagging everything.
    fpr : numpy.ndarray
        The false positive rate at each corner.
    tpr : numpy.ndarray
        The true positive rate at each corner.

    Examples
    --------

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
            first_curve = next(iter(convex.values()))
            order = np.append(order[improves], len(first_curve) - 1)
            corners = order[upper_hull(fpr[order], tpr[order])]
        vertices = []
        for index in corners.tolist():
            (classifier, fold), corner = owners[index]
            threshold = convex[classifier, fold].threshold(corner)
            vertices.append(
                Vertex(classifier, threshold, float(fpr[index]), float(tpr[index]), fold)
            )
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
        """Return the corner of the lowest expected cost, the strictest among equals."""
        cost = costs.expected(self.fpr, 1 - self.tpr, prevalence)
        # Near 1, a rounded TPR leaves 1 - TPR too few digits for a relative tolerance.
        _, cost_per_fnr = costs.per_rate(prevalence)
        slack = cost_per_fnr * math.ulp(1)
        return self.vertices[among_lowest(cost, slack).argmax()]

    def mix(self, *, fpr: float | None = None, tpr: float | None = None) -> Mixture:
        """Return the point of the hull at an FPR or a TPR, and how to reach it.

        Parameters
        ----------
        fpr, tpr : float, optional
            The rate to reach, from 0 to 1. Give exactly one of them.
        """
        if fpr is not None and tpr is None:
            rates = self.fpr
            rate = check_share("fpr", fpr)
            end = rates.searchsorted(rate, "right")
        elif tpr is not None and fpr is None:
            rates = self.tpr
            rate = check_share("tpr", tpr)
            end = rates.searchsorted(rate, "left")
        else:
            raise TypeError("Give exactly one of fpr and tpr.")
        end = np.clip(end, 1, len(rates) - 1)
        share = float((rate - rates[end - 1]) / (rates[end] - rates[end - 1]))
        strict = self.vertices[end - 1]
        loose = self.vertices[end]
        return Mixture(
            strict.fpr + share * (loose.fpr - strict.fpr),
            strict.tpr + share * (loose.tpr - strict.tpr),
            (strict, loose),
            (1 - share, share),
        )

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each corner."""
        return data_frame(self, "classifiers", "thresholds", "fpr", "tpr")
