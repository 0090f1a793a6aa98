"""The check of scores that a threshold or a map is applied to."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.support.arrays import Floats


def one_score_a_row(scores: ArrayLike, target: Hashable) -> Floats:
    """Return `scores` as floats, or refuse them unless they are one column with nothing missing."""
    values = np.asarray(scores, dtype=np.float64)
    if values.ndim > 1:
        raise ValueError(f"scores has shape {values.shape}; pass only the column of {target!r}.")
    if np.isnan(values).any():
        raise ValueError(
            f"scores is NaN at position {np.isnan(values).argmax()}, which is neither above "
            "nor below a threshold. Drop or fill the missing scores first."
        )
    return values
