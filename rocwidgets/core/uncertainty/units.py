"""Which rows were sampled together: the independent units that every interval counts."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.special import stdtrit

from rocwidgets.support.arrays import AnyArray, Floats, Ints
from rocwidgets.support.caching import cached_property


@dataclass(frozen=True, eq=False)
class Members:
    """The rows of one class, and the units that they belong to.

    A unit is a cluster, or a row with its repeats. `units` numbers each row's, among those that
    have this class; None means that each row is its own. A unit stands for `copies` independent
    ones (None: 1), and `weights` is each row's weight in one of them (None: 1).
    """

    rows: Ints
    weights: Floats | None = None
    units: Ints | None = None
    copies: Floats | None = None

    def by_unit(self, values: Floats) -> Floats:
        """Return the weighted sum of the rows' `values` in each unit."""
        weighted = values if self.weights is None else values * self.weights
        return np.asarray(weighted if self.units is None else np.bincount(self.units, weighted))

    def over_units(self, values: Floats) -> float:
        """Return the sum of the units' `values`, each as often as it has copies."""
        return float((values if self.copies is None else values * self.copies).sum())

    @cached_property
    def unit_weights(self) -> Floats:
        """The weight of each unit."""
        if self.units is None and self.weights is not None:
            return self.weights
        return self.by_unit(np.ones(len(self.rows)))

    @cached_property
    def total(self) -> float:
        """The weight of the class."""
        return self.over_units(self.unit_weights)

    @cached_property
    def count(self) -> int:
        """The number of independent units."""
        return len(self.unit_weights) if self.copies is None else int(self.copies.sum())

    @cached_property
    def effective_count(self) -> float:
        """How many units of equal weight would be as informative (Kish)."""
        if not self.count:
            return 0
        return 1 / self.over_units((self.unit_weights / self.total) ** 2)

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's degrees of freedom, which equal `count` if all units weigh the same."""
        squares = (self.unit_weights / self.total) ** 2
        return self.over_units(squares) ** 2 / self.over_units(squares**2)

    def by_row(self, values: AnyArray) -> AnyArray:
        """Return, for each row, the value of its unit."""
        return values if self.units is None else cast(AnyArray, values.take(self.units, axis=-1))


@dataclass(frozen=True, eq=False)
class Sample:
    """The units of both classes.

    If some units have rows of both, `shared` holds their numbers among the positives' units, and
    their numbers among the negatives'.
    """

    positives: Members
    negatives: Members
    shared: tuple[Ints, Ints] | None = None

    @property
    def classes(self) -> tuple[Members, Members]:
        """The positives, then the negatives."""
        return self.positives, self.negatives

    @cached_property
    def freedom(self) -> tuple[float, float]:
        """The degrees of freedom of a variance, and what they would be with equal units."""
        by_class = [members.degrees_of_freedom for members in self.classes]
        # A cluster with both classes is one unit, not two.
        unequal = sum(by_class) if self.shared is None else max(max(by_class) - 1, 1)
        return unequal, sum(members.count for members in self.classes)


def widening(freedom: tuple[float, float], level: float) -> float:
    """Return how much wider an interval must be because a few heavy units decide its variance."""
    unequal, equal = stdtrit(freedom, (1 + level) / 2)
    return float(unequal / equal)
