"""Return whether an identifier stands twice, found without a hash table of all of them."""

from __future__ import annotations

from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from rocwidgets.support.arrays import blocks

_GLANCE = 10_000
# Longer texts that agree this far are told apart in the slow way.
_BYTES_READ = 128
# One for each eight bytes. They are odd, so that multiplying by them loses no bit.
_MIXERS = np.full(_BYTES_READ // 8, 0x9E3779B97F4A7C15, dtype=np.uint64).cumprod()


def has_duplicates(ids: nw.Series[Any]) -> bool:
    """Return whether a value that is not missing stands more than once."""
    ids = ids.drop_nulls() if ids.null_count() else ids
    if len(ids) < 2 or ids.dtype.is_numeric():
        return has_duplicate_numbers(ids.to_numpy())
    # Identifiers that do repeat mostly show it early.
    if len(ids) > _GLANCE and has_duplicates(ids.head(_GLANCE)):
        return True
    fingerprints = _fingerprints(ids)
    may_have = fingerprints is None or has_duplicate_numbers(fingerprints)
    return may_have and ids.n_unique() < len(ids)


def has_duplicate_numbers(numbers: NDArray[Any]) -> bool:
    """Return whether a number stands twice. Sorting is several times quicker than hashing."""
    if (numbers[1:] > numbers[:-1]).all():
        return False
    ascending = (np.sort(part) for part in (numbers[:_GLANCE], numbers))
    return any((part[1:] == part[:-1]).any() for part in ascending)


def _fingerprints(ids: nw.Series[Any]) -> NDArray[Any] | None:
    """Return numbers that are equal where the identifiers are and seldom elsewhere, if cheap."""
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
    """Return fingerprints of an Arrow array of text, for which Arrow has no function."""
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
