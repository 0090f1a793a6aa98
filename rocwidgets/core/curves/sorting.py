"""Sort scores, with or without their positions. No score may be NaN."""

import numpy as np

from rocwidgets.support.arrays import Bools, Floats, Ints, blocks, ends_of_runs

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
    return _sorted_by_keys(scores, None, position_bits)


def members_sorted(scores: Floats, members: Bools) -> tuple[Floats, Ints]:
    """Return `sorted_with_order` of the `members` alone, with their indices among all scores."""
    position_bits = 2 ** len(scores).bit_length() - 1
    if len(scores) >= MANY and not _mostly_tied(scores, position_bits):
        return _sorted_by_keys(scores, members, position_bits)
    positions = np.flatnonzero(members)
    values, order = sorted_with_order(scores.take(positions))
    return values, positions.take(order)


def _sorted_by_keys(
    scores: Floats, members: Bools | None, position_bits: int
) -> tuple[Floats, Ints]:
    # Fresh memory is slow, so only the two results are as long as the scores.
    keys = _keys_with_positions(scores, members, position_bits)
    keys.sort()
    values = np.empty(len(keys))
    for block in blocks(len(keys)):
        values[block] = scores.take(keys[block] & position_bits)
    # Scores whose keys differ only in the position came out in the order of their positions.
    out_of_order = values[1:] < values[:-1]
    prefixes = keys[:-1][out_of_order] & ~position_bits
    prefixes = prefixes[ends_of_runs(prefixes)]
    starts = keys.searchsorted(prefixes)
    ends = keys.searchsorted(prefixes | position_bits, "right")
    doubtful = _ranges(starts, ends)
    resorted = doubtful[values[doubtful].argsort()]
    values[doubtful] = values[resorted]
    keys[doubtful] = keys[resorted]
    keys &= position_bits
    return values, keys


def _keys_with_positions(scores: Floats, members: Bools | None, position_bits: int) -> Ints:
    """Return integers that sort like the members' scores, with their positions in the last bits."""
    keys = np.empty(len(scores) if members is None else np.count_nonzero(members), dtype=np.int64)
    filled = 0
    for block in blocks(len(scores)):
        bits = scores[block].view(np.int64)
        if members is None:
            positions = np.arange(len(bits))
        else:
            positions = np.flatnonzero(members[block])
            bits = bits.take(positions)
        positions += block.start
        # As integers, negative floats run backwards until all but the sign is flipped.
        flip_if_negative = (bits >> 63) & (2**63 - 1)
        keys[filled : filled + len(bits)] = (bits ^ flip_if_negative) & ~position_bits | positions
        filled += len(bits)
    return keys


def _mostly_tied(scores: Floats, position_bits: int) -> bool:
    """Return whether a sample has few distinct scores, last bits apart, which suits `argsort`."""
    glance = scores[:: len(scores) // _GLANCE].view(np.int64) & ~position_bits
    return 2 * len(np.unique(glance)) < len(glance)


def _ranges(starts: Ints, ends: Ints) -> Ints:
    """Return all the numbers from each start up to its end."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
