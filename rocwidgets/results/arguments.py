"""Checks and conversions of the arguments that the methods of `Results` and `Cohorts` take."""

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.partial_area import PartialArea, Range
from rocwidgets.core.curves.point import OperatingPoint, check_number
from rocwidgets.inputs.arrays.number_lists import optional_numbers
from rocwidgets.sources.follow_up import as_target
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing

Value = TypeVar("Value")


class NotGiven(Enum):
    """The default of an argument for which None has a meaning of its own."""

    NOT_GIVEN = "not given"

    def __repr__(self) -> str:
        return "<default>"


NOT_GIVEN = NotGiven.NOT_GIVEN


def given(**arguments: Any) -> dict[str, Any]:
    """Return the arguments that are not None."""
    return {name: value for name, value in arguments.items() if value is not None}


def either(**synonyms: Value | None) -> Value | None:
    """Return the value of whichever of two names for one argument was given, or None."""
    values = list(given(**synonyms).values())
    if len(values) > 1:
        raise TypeError(f"{' and '.join(synonyms)} mean the same. Pass only one.")
    return values[0] if values else None


def check_by_names_columns(by: object) -> None:
    """Refuse a `by` that is not the name of a column, or a list of names."""
    # False is an int, and means "no column" in the other arguments.
    has_right_type = isinstance(by, str | int | list | tuple) and by is not False
    if not has_right_type or by in ([], ()):
        raise TypeError("by must name a column, or several. For values, use Results.by.")


def shared_target(target: Hashable, pos_label: Hashable, targets: Sequence[Hashable]) -> Hashable:
    """Return `target`, or else `pos_label`, as it is spelled in the `targets` of all cohorts."""
    label = pos_label if target is None else as_target(target)
    if label not in targets:
        problem = "Name a target" if label is None else f"Not every cohort has scores for {label!r}"
        raise ValueError(f"{problem}: choose from {listing(targets)}.")
    return targets[targets.index(label)]


def check_point(argument: str, point: object) -> OperatingPoint:
    """Return `point`, or refuse what is not a single one."""
    if isinstance(point, OperatingPoint):
        return point
    cure = "Make one with results.at(threshold, classifier) or results.choose(rule, classifier)."
    if isinstance(point, Mapping):
        cure = "Take that of one class, as in points[target]."
    raise TypeError(f"{argument} must be an OperatingPoint, not {type(point).__name__}. {cure}")


def as_normalize(normalize: object) -> bool:
    """Return whether a confusion matrix is wanted as shares of each true class."""
    if normalize not in (True, False, None, "true"):
        raise ValueError(
            f"normalize must be True, for shares of each true class, or False, not {normalize!r}."
        )
    return bool(normalize)


def check_suits_average(target: Hashable, method: str, measure: str | None = None) -> None:
    """Refuse the arguments that the interval or the test of an averaged AUC cannot honour."""
    if target is not None:
        raise TypeError("average is over all classes, and target names one. Pass only one of them.")
    if measure not in (None, "auc"):
        raise ValueError(
            f"Only the AUC is averaged over classes. For {measure!r}, pass target= instead."
        )
    if method not in ("auto", "delong"):
        raise ValueError(
            f"An average over classes takes DeLong's method, not {method!r}. Leave method out."
        )


def partial_area(fpr: float | Range | None, tpr: Range | None, standardized: bool) -> PartialArea:
    """Return the range of a partial AUC. One FPR stands for the range from 0 up to it."""
    if isinstance(fpr, Real | float):
        return PartialArea((0, check_number("fpr", fpr, 0, 1)), tpr, standardized)
    return PartialArea(fpr, tpr, standardized)


def optional_risks(risks: ArrayLike | None) -> Floats | None:
    """Return the risk thresholds of a decision curve as an array, or None if none were given."""
    shares = optional_numbers(risks, "risks")
    if shares is None:
        return None
    in_range = (shares >= 0) & (shares < 1)
    if len(shares) == 0 or not in_range.all():
        raise ValueError("risks must hold shares from 0 to under 1, such as 0.05 for 5%.")
    return shares


def thresholds_on(curve: RankedCurve, thresholds: ArrayLike | None) -> Floats | None:
    """Return the thresholds as an array that `curve` can count at, or None if none were given."""
    values = optional_numbers(thresholds, "thresholds")
    if values is None:
        return None
    if np.isnan(values).any():
        curve.check_threshold(np.nan)  # It refuses NaN, unless that is how to flag nothing.
    if curve.coarse:
        # Binned scores can be cut only between bins.
        return np.array([curve.stricter(value, ties=True) for value in values])
    return values
