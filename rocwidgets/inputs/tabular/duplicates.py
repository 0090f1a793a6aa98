"""Return whether an identifier stands twice, found without a hash table of all of them."""

from __future__ import annotations

from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from rocwidgets.core.arrays import blocks

_GLANCE = 10_000
# Whole numbers are ticked off if their range is at most so many times their count.
_DENSE = 4
# Longer texts that agree this far are told apart in the slow way.
_BYTES_READ = 128
# One for each eight bytes. They are odd, so that multiplying by them loses no bit.
_MIXERS = np.full(_BYTES_READ // 8, 0x9E3779B97F4A7C15, dtype=np.uint64).cumprod()


def has_duplicates(ids: nw.Series[Any]) -> bool:
    """Return whether a value that is not missing stands more than once."""
    ids = ids.drop_nulls() if ids.null_count() else ids
    # Identifiers that do repeat mostly show it early.
    return (len(ids) > 10 * _GLANCE and _has_duplicates(ids.head(_GLANCE))) or _has_duplicates(ids)


def _has_duplicates(ids: nw.Series[Any]) -> bool:
    if len(ids) < 2:
        return False
    if ids.dtype.is_numeric():
        return _has_duplicate_numbers(ids.to_numpy())
    fingerprints = _fingerprints(ids)
    if fingerprints is not None:
        shared = _repeated(fingerprints)
        if not len(shared):
            return False
        alike = ids[np.flatnonzero(fingerprints == shared[0])]
        if alike.n_unique() < len(alike):
            return True
    return ids.n_unique() < len(ids)


def _has_duplicate_numbers(numbers: NDArray[Any]) -> bool:
    if (numbers[1:] > numbers[:-1]).all():
        return False
    if numbers.dtype.kind in "iu":
        lowest, highest = int(numbers.min()), int(numbers.max())
        if lowest >= 0 and highest < _DENSE * len(numbers):
            seen = np.zeros(highest + 1, dtype=bool)
            seen[numbers] = True
            return bool(np.count_nonzero(seen) < len(numbers))
    return len(_repeated(numbers)) > 0


def _repeated(numbers: NDArray[Any]) -> NDArray[Any]:
    """Sorting numbers is several times quicker than hashing them."""
    ascending = np.sort(numbers)
    return np.asarray(ascending[1:][ascending[1:] == ascending[:-1]])


def _fingerprints(ids: nw.Series[Any]) -> NDArray[Any] | None:
    """Numbers that are equal where the identifiers are, and seldom elsewhere; if they are cheap."""
    native = ids.to_native()
    if ids.implementation.is_polars():
        return np.asarray(native.hash().to_numpy())
    if ids.dtype != nw.String:
        return None
    if ids.implementation.is_pyarrow() or getattr(native.dtype, "storage", None) == "pyarrow":
        text = ids.to_arrow().cast("large_string")
        return np.concatenate([_of_text(chunk) for chunk in getattr(text, "chunks", [text])])
    return np.fromiter(map(hash, ids.to_numpy()), np.int64, len(ids))


def _of_text(text: Any) -> NDArray[np.uint64]:
    """Fingerprints of an Arrow array of text, for which Arrow has no function."""
    fingerprints = np.zeros(len(text), dtype=np.uint64)
    if not len(text):
        return fingerprints
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    for block in blocks(len(text)):
        starts, ends = bounds[:-1][block], bounds[1:][block]
        padded = data[starts[0] : ends[-1]].to_pybytes() + bytes(_BYTES_READ + 8)
        # The eight bytes from every position on, as a number whose low end is the first of them.
        word_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        starts, lengths = starts - starts[0], ends - starts
        for read in range(0, min(lengths.max(), _BYTES_READ), 8):
            bits_of_next_text = 8 * (read + 8 - lengths).clip(0, 8)
            word = word_at[starts + read] << bits_of_next_text.view(np.uint64)
            # Past its end a text adds nothing, however long the others in its block are.
            fingerprints[block] += (word ^ (word >> 32)) * _MIXERS[read // 8]
    return fingerprints
