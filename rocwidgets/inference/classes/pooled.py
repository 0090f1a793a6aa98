"""The micro average: one curve of all pairs of a row and a class.

There are as many pairs as scores, so they are read in blocks of rows and never copied whole.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.staircase import Staircase
from rocwidgets.inference.classes.targets import positions
from rocwidgets.sources.rows import Rows
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.caching import cached_property

_MOST_BLOCKS = 16
_FEWEST_PAIRS_IN_BLOCK = 2**18
# A block's negatives are searched for all positives, which should cost less than sorting them.
_PAIRS_FOR_EACH_POSITIVE = 5


class Block(NamedTuple):
    """The pairs of some rows, as matrices with a column for each class."""

    scores: Floats
    # A pair whose truth is not known is neither.
    is_positive: Bools
    is_negative: Bools
    # None if each pair weighs 1.
    weights: Floats | None

    def ranking(self, wanted: Bools, lower: bool) -> Ranking:
        """Return the `wanted` pairs in the order of their scores."""
        weights = None if self.weights is None else self.weights[wanted]
        return Ranking.sort(self.scores[wanted], weights, lower)


@dataclass(frozen=True, eq=False)
class Pool:
    """All pairs of a row and one of `classes`, with the scores of the classifier `name`."""

    rows: Rows
    name: str
    classes: Sequence[Hashable]

    @property
    def lower(self) -> bool:
        """Whether low scores point to the class."""
        return self.rows.scores[self.name].lower

    def parts(self, fewest_pairs: int = 0) -> list[slice]:
        """Return the rows of each block, which has about so many pairs or more."""
        pairs = len(self.rows) * len(self.classes)
        count = min(math.ceil(pairs / max(fewest_pairs, _FEWEST_PAIRS_IN_BLOCK)), _MOST_BLOCKS)
        length = math.ceil(len(self.rows) / count)
        return [slice(start, start + length) for start in range(0, len(self.rows), length)]

    def block(self, part: slice) -> Block:
        """Return the pairs of these rows."""
        rows = self.rows
        scores = rows.scores[self.name]
        values = scores.values[part, _index(self.classes, scores.classes)]
        codes = _index(self.classes, rows.labels.values)
        is_positive = _members(rows, part)[:, codes]
        is_negative = ~is_positive
        weights = None
        if rows.merged_weights is not None:
            weights = np.broadcast_to(rows.merged_weights[part, None], values.shape)
        if rows.target_weights is not None:
            known = rows.target_weights[part, codes].astype(bool, copy=False)
            is_positive = is_positive & known
            is_negative &= known
        return Block(values, is_positive, is_negative, weights)

    @cached_property
    def positives(self) -> Ranking:
        """The positive pairs in the order of their scores."""
        scores = []
        weights = []
        for block in map(self.block, self.parts()):
            pairs = np.divmod(np.flatnonzero(block.is_positive), len(self.classes))
            scores.append(block.scores[pairs])
            if block.weights is not None:
                weights.append(block.weights[pairs])
        all_weights = np.concatenate(weights) if weights else None
        return Ranking.sort(np.concatenate(scores), all_weights, self.lower)

    def curve(self) -> Staircase:
        """Return the curve of all pairs."""
        steps = self.positives.distinct()
        # The weight of the negatives that are flagged before each step, and by its end.
        # Until some negative ties with a step, the two are one array, which saves its memory.
        left = right = np.zeros(len(steps))
        negatives = 0.0
        for part in self.parts(_PAIRS_FOR_EACH_POSITIVE * len(steps)):
            before, tied, total = self._negatives_around(steps, part)
            if tied is not before or right is not left:
                right = right + tied
            left += before
            negatives += total
        left /= negatives
        if right is not left:
            right /= negatives
        positives = self.positives.total
        tpr = self.positives.steps()[1] / positives
        # Twice the area above the curve, of which a perfect one has exactly none.
        above = float(np.einsum("i,i", np.diff(tpr, prepend=0), left + right))
        auc = max(1 - above / 2, 0.0)
        return Staircase(left, right, tpr, auc, positives / (positives + negatives))

    def _negatives_around(self, steps: Floats, part: slice) -> tuple[Floats, Floats, float]:
        """Return the weight of a block's negatives before each step, by its end, and in all."""
        block = self.block(part)
        ranking = block.ranking(block.is_negative, self.lower)
        if not len(ranking):
            nothing = np.zeros(len(steps))
            return nothing, nothing, 0.0
        before, tied = ranking.interleave(steps)
        weight_before = ranking.weight(before)
        return (
            weight_before,
            weight_before if tied is before else ranking.weight(tied),
            ranking.total,
        )


def _members(rows: Rows, part: slice) -> Bools:
    """Return whether each of these rows has each label."""
    if rows.members is not None:
        return rows.members[part]
    codes = rows.labels.codes[part]
    members = np.zeros((len(codes), len(rows.labels.values)), dtype=bool)
    members.ravel()[np.arange(0, members.size, members.shape[1]) + codes] = True
    return members


def _index(labels: Sequence[Hashable], among: Sequence[Hashable]) -> slice | list[int]:
    """Return what selects the columns of `labels`, without a copy if that is all of them."""
    return slice(None) if tuple(labels) == tuple(among) else positions(labels, among)
