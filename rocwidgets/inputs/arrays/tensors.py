"""Turn tensors, and columns whose entries are tensors or vectors, into plain arrays."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Entry = TypeVar("Entry")


def is_tensor(value: Any) -> bool:
    """Return whether `value` is a PyTorch tensor, which NumPy may be unable to read as it is."""
    return hasattr(value, "detach") and hasattr(value, "is_floating_point")


def is_array(entry: Any) -> bool:
    """Return whether an entry of a column is a list, array or tensor, and so no plain value."""
    return isinstance(entry, list) or (
        hasattr(entry, "__array__") and not isinstance(entry, np.generic)
    )


def plain_array(value: Any) -> NDArray[Any]:
    """Return an array or tensor of any library and device, with a type that NumPy knows."""
    if is_tensor(value):
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    array = np.asarray(value)
    # JAX and TensorFlow lend NumPy their short floats as opaque types.
    is_short_float = array.dtype.name.startswith(("bfloat", "float8"))
    return array.astype(np.float64) if is_short_float else array


def first_entry(column: Iterable[Entry]) -> Entry | None:
    """Return the first entry that is not missing, or None if all are."""
    return next((entry for entry in column if not _is_missing(entry)), None)


def _is_missing(entry: object) -> bool:
    return entry is None or (isinstance(entry, float) and math.isnan(entry))


def stacked(entries: Any, name: str) -> NDArray[Any]:
    """Return one array of `entries` that are arrays of one shape. A missing one becomes NaN."""
    gap = np.full(plain_array(first_entry(entries)).shape, np.nan)
    rows = [gap if _is_missing(entry) else plain_array(entry) for entry in entries]
    if len({row.shape for row in rows}) > 1:
        raise uneven(name)
    return np.array(rows)


def uneven(name: str) -> ValueError:
    """Return the error for entries of different lengths."""
    return ValueError(
        f"The entries of {name} differ in length. If they are batches, join them with "
        "np.concatenate or torch.cat, for labels and scores alike."
    )
