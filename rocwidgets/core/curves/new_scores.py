"""The check of scores that a threshold or a map is applied to."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing


def one_score_a_row(scores: ArrayLike, target: Hashable, grades: Sequence[str]) -> Floats:
    """Return `scores` as floats, or refuse them unless they are one column with nothing missing.

    Where the scores were ordered `grades`, text and categories name those. Numbers are their ranks.
    """
    if grades and _are_names(scores):
        scores = _ranks(scores, grades)
    values = np.asarray(scores, dtype=np.float64)
    if values.ndim > 1:
        raise ValueError(f"scores has shape {values.shape}; pass only the column of {target!r}.")
    if np.isnan(values).any():
        raise ValueError(
            f"scores is NaN at position {np.isnan(values).argmax()}, which is neither above "
            "nor below a threshold. Drop or fill the missing scores first."
        )
    return values


def _are_names(scores: ArrayLike) -> bool:
    is_categorical = hasattr(getattr(scores, "dtype", None), "categories")
    return is_categorical or np.asarray(scores).dtype.kind in "OU"


def _ranks(scores: ArrayLike, grades: Sequence[str]) -> Floats:
    names = np.asarray(scores).astype(str)
    ranks = np.full(names.shape, np.nan)
    for rank, grade in enumerate(grades):
        ranks[names == grade] = rank
    if unknown := np.unique(names[np.isnan(ranks)]).tolist():
        raise ValueError(
            f"scores has {listing(unknown)}, and the grades are {listing(grades)}. "
            "Give each row one of these."
        )
    return ranks
