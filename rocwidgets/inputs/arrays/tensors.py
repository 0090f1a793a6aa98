"""Tensors, and columns whose entries are themselves tensors or vectors, as plain arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_tensor(value: Any) -> bool:
    """Whether `value` is a PyTorch tensor, which NumPy may be unable to read as it is."""
    return hasattr(value, "detach") and hasattr(value, "is_floating_point")


def is_array(entry: Any) -> bool:
    """Whether an entry of a column is a list, array or tensor, and so no plain value."""
    return isinstance(entry, list) or (
        hasattr(entry, "__array__") and not isinstance(entry, np.generic)
    )


def plain_array(value: Any) -> NDArray[Any]:
    """An array or tensor of any library, on any device, with a type that NumPy knows."""
    if is_tensor(value):
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    array = np.asarray(value)
    # JAX and TensorFlow lend NumPy their short floats as opaque types.
    short = array.dtype.name.startswith(("bfloat", "float8"))
    return array.astype(np.float64) if short else array


def first_entry(column: Any) -> Any:
    """The first entry that is not missing."""
    present = (e for e in column if e is not None and not (isinstance(e, float) and e != e))
    return next(present, None)


def stacked(entries: Any, name: str) -> NDArray[Any]:
    """One array of `entries` that are arrays of one shape. A missing entry becomes NaN."""
    gap = np.full(plain_array(first_entry(entries)).shape, np.nan)
    rows = [gap if first_entry([entry]) is None else plain_array(entry) for entry in entries]
    if len({row.shape for row in rows}) > 1:
        raise uneven(name)
    return np.array(rows)


def uneven(name: str) -> ValueError:
    """The error for entries of different lengths."""
    return ValueError(
        f"The entries of {name} differ in length. If they are batches, join them with "
        "np.concatenate or torch.cat, for labels and scores alike."
    )
