"""Checks of the lists of numbers that methods of `Results` take."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.shares import as_meant
from rocwidgets.inputs.arrays.columns import as_numbers
from rocwidgets.support.arrays import Floats


def optional_numbers(values: ArrayLike | None, name: str) -> Floats | None:
    """Return one number or several as a flat private array. None stays None."""
    if values is None:
        return None
    return as_numbers(values if isinstance(values, Iterable) else [values], name).ravel()


def optional_rates(fpr: ArrayLike | None) -> Floats | None:
    """Return one false positive rate or several as a flat private array. None stays None."""
    rates = optional_numbers(fpr, "fpr")
    if rates is None:
        return None
    rates = as_meant(rates)
    if not np.all((rates >= 0) & (rates <= 1)):
        raise ValueError("fpr must hold rates from 0 to 1, such as 0.05 for 5%.")
    return rates
