"""Array types and small helpers that the whole package shares."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
AnyArray = TypeVar("AnyArray", bound=NDArray[Any])

BLOCK = 2**15


def frozen(array: AnyArray) -> AnyArray:
    """Make `array` read-only, so that what is cached cannot be changed by whoever reads it."""
    array.flags.writeable = False
    return array


def row_type(rows: int) -> type[np.signedinteger[Any]]:
    """A type for row numbers that takes half of NumPy's usual memory, if that is enough."""
    return np.int32 if rows < 2**31 else np.int64


def ends_of_runs(values: NDArray[Any]) -> Bools:
    """True at the last of each run of equal values. `!=`, unlike `diff`, lets infinities tie."""
    last = np.empty(len(values), dtype=bool)
    last[-1:] = True
    np.not_equal(values[:-1], values[1:], out=last[:-1])
    return last


def blocks(length: int) -> list[slice]:
    """Stretches short enough that what is computed from one stays in the processor's cache."""
    return [slice(start, start + BLOCK) for start in range(0, length, BLOCK)]


def picked(values: Floats, members: Bools) -> Floats:
    """`values[members]`, several times quicker and with no temporary as long as the input."""
    if len(values) <= BLOCK:
        return values.compress(members)
    kept, filled = np.empty(np.count_nonzero(members)), 0
    for block in blocks(len(values)):
        part = values[block].compress(members[block])
        kept[filled : filled + len(part)] = part
        filled += len(part)
    return kept
