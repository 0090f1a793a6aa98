"""Checks of the lists of numbers that methods of `Results` take."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.shares import as_meant
from rocwidgets.inputs.arrays.columns import as_numbers


def optional_numbers(values: ArrayLike | None, name: str) -> Any:
    """One number or several as a flat private array; None stays None."""
    if values is None:
        return None
    return as_numbers(values if isinstance(values, Iterable) else [values], name).ravel()


def optional_rates(fpr: ArrayLike | None) -> Any:
    """The same for false positive rates."""
    rates = optional_numbers(fpr, "fpr")
    if rates is None:
        return None
    rates = as_meant(rates)
    if not np.all((rates >= 0) & (rates <= 1)):
        raise ValueError("fpr must hold rates from 0 to 1, such as 0.05 for 5%.")
    return rates
