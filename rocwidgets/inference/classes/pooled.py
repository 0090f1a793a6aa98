"""The micro average: one curve of all pairs of a row and a class.

There are as many pairs as scores, so they are read in blocks of rows and never copied whole.
"""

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

# Each block is searched for every positive, so more blocks take more time, and fewer more memory.
_MOST_BLOCKS = 16
_FEWEST_PAIRS_IN_BLOCK = 2**18


class Block(NamedTuple):
    """The pairs of some rows, as matrices with a column for each class."""

    rows: slice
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

    @property
    def pairs(self) -> int:
        """The number of pairs."""
        return len(self.rows) * len(self.classes)

    @property
    def parts(self) -> list[slice]:
        """The rows of each block."""
        count = min(self.pairs // _FEWEST_PAIRS_IN_BLOCK + 1, _MOST_BLOCKS)
        length = len(self.rows) // count + 1
        return [slice(start, start + length) for start in range(0, len(self.rows), length)]

    def block(self, part: slice) -> Block:
        """Return the pairs of these rows."""
        rows = self.rows
        scores = rows.scores[self.name]
        values = scores.values[part, _index(self.classes, scores.classes)]
        codes = _index(self.classes, rows.labels.values)
        if rows.members is None:
            all_codes = np.arange(len(rows.labels.values), dtype=rows.labels.codes.dtype)
            is_positive = rows.labels.codes[part, None] == all_codes[codes]
        else:
            is_positive = rows.members[part, codes]
        is_negative = ~is_positive
        weights = None
        if rows.merged_weights is not None:
            weights = np.broadcast_to(rows.merged_weights[part, None], values.shape)
        if rows.target_weights is not None:
            known = rows.target_weights[part, codes].astype(bool, copy=False)
            is_positive = is_positive & known
            is_negative &= known
        return Block(part, values, is_positive, is_negative, weights)

    @cached_property
    def positives(self) -> Ranking:
        """The positive pairs in the order of their scores."""
        scores = []
        weights = []
        for block in map(self.block, self.parts):
            scores.append(block.scores[block.is_positive])
            if block.weights is not None:
                weights.append(block.weights[block.is_positive])
        all_weights = np.concatenate(weights) if weights else None
        return Ranking.sort(np.concatenate(scores), all_weights, self.lower)

    def curve(self) -> Staircase:
        """Return the curve of all pairs."""
        steps, tp = self.positives.steps()
        # The weight of the negatives that are flagged before each step, and by its end.
        fp_before = np.zeros(len(steps))
        fp_with = np.zeros(len(steps))
        negatives = 0.0
        for block in map(self.block, self.parts):
            ranking = block.ranking(block.is_negative, self.lower)
            if len(ranking):
                before, tied = ranking.interleave(steps)
                fp_before += ranking.weight(before)
                fp_with += ranking.weight(tied)
                negatives += ranking.total
        left = fp_before / negatives
        right = left if np.array_equal(fp_before, fp_with) else fp_with / negatives
        positives = self.positives.total
        tpr = tp / positives
        auc = 1 - float((np.diff(tpr, prepend=0) * (left + right)).sum()) / 2
        return Staircase(left, right, tpr, max(auc, 0.0), positives / (positives + negatives))


def _index(labels: Sequence[Hashable], among: Sequence[Hashable]) -> slice | list[int]:
    """Return what selects the columns of `labels`, without a copy if that is all of them."""
    return slice(None) if tuple(labels) == tuple(among) else positions(labels, among)
