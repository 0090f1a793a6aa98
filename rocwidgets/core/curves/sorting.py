"""Sort scores, with or without their positions. No score may be NaN."""

import numpy as np

from rocwidgets.support.arrays import Floats, Ints, blocks, ends_of_runs

# Fewer scores are left to NumPy alone.
MANY = 20_000
# So many scores, spread over all of them, show whether most are tied.
_GLANCE = 500
# So many leading scores show cheaply that most arrays are not sorted.
_LEADING = 32


def _sorted_direction(scores: Floats) -> slice | None:
    """Return the slice that reads many presorted scores in ascending order, or else None.

    NumPy would take as long to sort them as any others.
    """
    if len(scores) < MANY:
        return None
    for direction in (slice(None), slice(None, None, -1)):
        if _ascends(scores[direction][:_LEADING]) and _ascends(scores[direction]):
            return direction
    return None


def _ascends(scores: Floats) -> bool:
    return bool((scores[:-1] <= scores[1:]).all())


def sorted_in_place(scores: Floats) -> Floats:
    """Return `scores` in ascending order, perhaps in their own memory."""
    direction = _sorted_direction(scores)
    if direction is not None:
        return np.ascontiguousarray(scores[direction])
    scores.sort()
    return scores


def sorted_with_order(scores: Floats) -> tuple[Floats, Ints]:
    """Return `scores` in ascending order, and the index that each had. Ties are in no fixed order.

    `argsort` takes four to seven times as long as `sort`. So each score gives up its last bits
    to carry its position, and the few that only those bits tell apart are sorted again.
    """
    direction = _sorted_direction(scores)
    if direction is not None:
        return scores[direction].copy(), np.arange(len(scores))[direction]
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
    starts = keys.searchsorted(prefixes)
    ends = keys.searchsorted(prefixes | position_bits, "right")
    doubtful = _ranges(starts, ends)
    resorted = doubtful[values[doubtful].argsort()]
    values[doubtful] = values[resorted]
    order[doubtful] = order[resorted]
    return values, order


def _keys_with_positions(scores: Floats, position_bits: int) -> Ints:
    """Return integers that sort like `scores`, with each one's position in its last bits."""
    keys = np.arange(len(scores), dtype=np.int64)
    for block in blocks(len(scores)):
        bits = scores[block].view(np.int64)
        # As integers, negative floats run backwards until all but the sign is flipped.
        flip_if_negative = (bits >> 63) & (2**63 - 1)
        keys[block] |= (bits ^ flip_if_negative) & ~position_bits
    return keys


def _mostly_tied(scores: Floats, position_bits: int) -> bool:
    """Return whether a sample has few distinct scores, last bits apart, which suits `argsort`."""
    glance = scores[:: len(scores) // _GLANCE].view(np.int64) & ~position_bits
    return 2 * len(np.unique(glance)) < len(glance)


def _ranges(starts: Ints, ends: Ints) -> Ints:
    """Return all the numbers from each start up to its end."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
