"""Array types and small helpers that the whole package shares."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
AnyArray = TypeVar("AnyArray", bound=NDArray[Any])
# For formulas that give a float for floats and an array for arrays, in any mix of arguments.
# A union would make every caller narrow the result.
FloatOrArray: TypeAlias = Any

# So many floats, and the temporary arrays made from them, stay in the processor's cache.
BLOCK = 2**15


def frozen(array: AnyArray) -> AnyArray:
    """Make `array` read-only, so that what is cached cannot be changed by whoever reads it."""
    array.flags.writeable = False
    return array


def row_type(rows: int) -> type[np.signedinteger[Any]]:
    """Return int32 if it can number so many rows, which halves the memory, and else int64."""
    return np.int32 if rows < 2**31 else np.int64


def ends_of_runs(values: NDArray[Any]) -> Bools:
    """Return True at the last of each run of equal values. Equal infinities form a run too."""
    last = np.empty(len(values), dtype=bool)
    last[-1:] = True
    np.not_equal(values[:-1], values[1:], out=last[:-1])
    return last


def blocks(length: int) -> list[slice]:
    """Return slices that cut an array of this `length` into pieces of `BLOCK` items."""
    return [slice(start, start + BLOCK) for start in range(0, length, BLOCK)]


def row_blocks(matrix: NDArray[Any]) -> list[slice]:
    """Return slices that cut the rows of `matrix` into pieces of about `BLOCK` items."""
    length = BLOCK // matrix.shape[1] + 1
    return [slice(start, start + length) for start in range(0, len(matrix), length)]


def picked(values: Floats, members: Bools) -> Floats:
    """Return `values[members]`, several times quicker and with no long temporary array."""
    if len(values) <= BLOCK:
        return values.compress(members)
    kept = np.empty(np.count_nonzero(members))
    filled = 0
    for block in blocks(len(values)):
        part = values[block].compress(members[block])
        kept[filled : filled + len(part)] = part
        filled += len(part)
    return kept
