"""Sort scores, with or without their positions. None is NaN."""

import numpy as np

from rocwidgets.support.arrays import Floats, Ints, blocks, ends_of_runs

# Fewer scores are left to NumPy alone.
MANY = 20_000
_GLANCE = 500


def _sorted_direction(scores: Floats) -> slice | None:
    """The way to read many scores that are in order already: NumPy would take as long over them."""
    for way in (slice(None), slice(None, None, -1)) if len(scores) >= MANY else ():
        if all((part[:-1] <= part[1:]).all() for part in (scores[way][:32], scores[way])):
            return way
    return None


def sorted_in_place(scores: Floats) -> Floats:
    """`scores` ascending, perhaps in their own memory."""
    if way := _sorted_direction(scores):
        return np.ascontiguousarray(scores[way])
    scores.sort()
    return scores


def sorted_with_order(scores: Floats) -> tuple[Floats, Ints]:
    """`scores` ascending, and where each came from. Ties are in no fixed order.

    `argsort` takes four to seven times as long as `sort`. So each score gives up its last bits
    to carry its position, and the few that only those bits tell apart are sorted again.
    """
    if way := _sorted_direction(scores):
        return scores[way].copy(), np.arange(len(scores))[way]
    position_bits = 2 ** len(scores).bit_length() - 1
    if len(scores) < MANY or _mostly_tied(scores, position_bits):
        order = scores.argsort()
        return scores.take(order), order
    keys = _keys_with_positions(scores, position_bits)
    keys.sort()
    order = keys & position_bits
    values = scores.take(order)
    # Scores whose keys differ only in the position came out in the order of their positions.
    out_of_order = values[1:] < values[:-1]
    prefixes = keys[:-1][out_of_order] & ~position_bits
    prefixes = prefixes[ends_of_runs(prefixes)]
    starts, ends = keys.searchsorted(prefixes), keys.searchsorted(prefixes | position_bits, "right")
    doubtful = _ranges(starts, ends)
    resorted = doubtful[values[doubtful].argsort()]
    values[doubtful], order[doubtful] = values[resorted], order[resorted]
    return values, order


def _keys_with_positions(scores: Floats, position_bits: int) -> Ints:
    """Integers that sort like `scores`, with each one's position in place of its last bits."""
    keys = np.arange(len(scores), dtype=np.int64)
    for block in blocks(len(scores)):
        bits = scores[block].view(np.int64)
        # As integers, negative floats run backwards until all but the sign is flipped.
        flip_if_negative = (bits >> 63) & (2**63 - 1)
        keys[block] |= (bits ^ flip_if_negative) & ~position_bits
    return keys


def _mostly_tied(scores: Floats, position_bits: int) -> bool:
    """Whether a glance shows few distinct scores but for their last bits, which suits `argsort`."""
    glance = scores[:: len(scores) // _GLANCE].view(np.int64) & ~position_bits
    return 2 * len(np.unique(glance)) < len(glance)


def _ranges(starts: Ints, ends: Ints) -> Ints:
    """All the numbers from each start up to its end."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
