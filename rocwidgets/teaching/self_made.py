"""The base of both teaching widgets' states, which make their own results."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypeVar

from rocwidgets.analysis import Analysis, checks
from rocwidgets.analysis.transaction import Setting
from rocwidgets.results import Cohorts, Results

Value = TypeVar("Value")


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return `value` if it is an integer from `low` to `high`, or else raise about `name`."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or value < low or (high is not None and value > high):
        limits = f"from {low:,} " + ("up" if high is None else f"to {high:,}")
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def fixed(check: checks.Check[Value]) -> checks.Check[Value]:
    """Return a check like `check` that also refuses any change from the trait's first value."""

    def check_unchanged(analysis: Analysis, name: str, value: Any) -> Value:
        checked = check(analysis, name, value)
        current = getattr(analysis, name)
        if current and checked != current:
            raise ValueError(
                f"{name} cannot be changed in a {type(analysis).__name__}. "
                "Pass its results to rw.explore instead."
            )
        return checked

    return check_unchanged


class SelfMade(Analysis):
    """An analysis of one classifier, whose results follow from its other traits."""

    results = Setting[Results | Cohorts, Results | Cohorts](
        None, fixed(checks.results), "The data, ready for the explorer. It is read-only."
    )
    selected = Setting[tuple[str, ...], Iterable[str]](
        (), fixed(Analysis.selected.check), "The one classifier. It is read-only."
    )

    # The traits that would undo others, and so are set before them.
    _set_first: tuple[str, ...] = ()

    def update(self, **traits: Any) -> None:
        """Set several traits as one change, in any order. If one is refused, none is set."""
        first = {name: traits.pop(name) for name in ("results", *self._set_first) if name in traits}
        with self.hold_trait_notifications():
            super().update(**first)
            super().update(**traits)
