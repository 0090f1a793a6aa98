"""Thresholds and labels as strict JSON values, and the checked reading of a stored point.

Users keep these values in files, so no spelling may change.
"""

import math
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import NoReturn, TypeAlias

import numpy as np

JsonLabel: TypeAlias = "bool | int | float | str | list[JsonLabel] | dict[str, str] | None"

_FLAG_NOTHING = "flag nothing"
# JSON has no such numbers. NaN flags no score, not even an infinite one.
_NOT_FINITE = {"inf": math.inf, "-inf": -math.inf, _FLAG_NOTHING: math.nan}


@dataclass(frozen=True)
class LabelText:
    """A restored label of a type that JSON lacks. It equals any label with the same text."""

    text: str

    def __eq__(self, other: object) -> bool:
        return str(other) == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text


def threshold_as_json(threshold: float | None) -> float | str | None:
    """Return a finite threshold as it is, and any other as a word."""
    if threshold is None:
        return None
    if math.isnan(threshold):
        return _FLAG_NOTHING
    return float(threshold) if math.isfinite(threshold) else str(float(threshold))


def label_as_json(label: Hashable) -> JsonLabel:
    """Return a label as itself, a tuple as a list, and any other type as {kind: text}."""
    if isinstance(label, np.datetime64):
        label = label.astype("datetime64[us]")
    if isinstance(label, np.generic):
        label = label.item()
    # The exact types, as JSON would lose a subclass such as an enum.
    if label is None or type(label) is bool or type(label) is int or type(label) is str:
        return label
    if type(label) is float and math.isfinite(label):
        return label
    if isinstance(label, tuple):
        return [label_as_json(part) for part in label]
    if isinstance(label, datetime):
        return {"datetime": label.isoformat()}
    if isinstance(label, date):
        return {"date": label.isoformat()}
    return {"text": str(label)}


def _label_from_json(stored: object) -> Hashable:
    match stored:
        case None | bool() | int() | float() | str():
            return stored
        case list():
            return tuple(map(_label_from_json, stored))
        case {"datetime": str(text)}:
            return datetime.fromisoformat(text)
        case {"date": str(text)}:
            return date.fromisoformat(text)
        case {"text": str(text)}:
            return LabelText(text)
    raise ValueError


@dataclass(frozen=True)
class Entries:
    """One level of a stored point. Each method returns an entry, or refuses it by its full name."""

    stored: Mapping[str, object]
    path: str = ""

    def _entry(self, key: str) -> object:
        if key not in self.stored:
            raise ValueError(
                f"The stored point lacks '{self.path}{key}'. Pass all that to_dict() returned."
            )
        return self.stored[key]

    def refuse(self, key: str, wanted: str) -> NoReturn:
        """Raise the error for an entry that is not what is `wanted`."""
        value = reprlib.repr(self.stored[key])
        raise ValueError(
            f"In the stored point, '{self.path}{key}' must be {wanted}, not {value}."
        ) from None

    def is_null(self, key: str) -> bool:
        """Return whether the entry is None."""
        return self._entry(key) is None

    def section(self, key: str) -> "Entries":
        """Return the entries one level down."""
        value = self._entry(key)
        if not isinstance(value, Mapping):
            self.refuse(key, "a dict")
        return Entries(value, f"{self.path}{key}.")

    def flag(self, key: str) -> bool:
        """Return True or False."""
        value = self._entry(key)
        if not isinstance(value, bool):
            self.refuse(key, "true or false")
        return value

    def text(self, key: str, *choices: str) -> str:
        """Return a string, which is one of `choices` if there are any."""
        value = self._entry(key)
        if not isinstance(value, str) or (choices and value not in choices):
            self.refuse(key, " or ".join(map(repr, choices)) or "text")
        return value

    def optional_text(self, key: str) -> str | None:
        """Return a string or None."""
        return None if self.is_null(key) else self.text(key)

    def texts(self, key: str) -> tuple[str, ...]:
        """Return a list of strings, which may be empty."""
        value = self._entry(key)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            self.refuse(key, "a list of texts")
        return tuple(value)

    def _finite(self, key: str) -> float | None:
        value = self._entry(key)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        # Unlike math.isfinite, this cannot overflow on a huge integer.
        return value if abs(value) <= float(np.finfo(float).max) else None

    def number(self, key: str, highest: float = math.inf) -> float:
        """Return a finite number from 0 to `highest`."""
        value = self._finite(key)
        if value is None or not 0 <= value <= highest:
            end = "up" if highest == math.inf else f"to {highest:g}"
            self.refuse(key, f"a number from 0 {end}")
        return value

    def optional_number(self, key: str, highest: float = math.inf) -> float | None:
        """Return a finite number from 0 to `highest`, or None."""
        return None if self.is_null(key) else self.number(key, highest)

    def amount(self, key: str) -> float:
        """Return a finite number of either sign."""
        value = self._finite(key)
        if value is None:
            self.refuse(key, "a number")
        return float(value)

    def positive(self, key: str) -> float:
        """Return a finite number above 0."""
        value = self._finite(key)
        if value is None or value <= 0:
            self.refuse(key, "a number above 0")
        return value

    def count(self, key: str) -> int:
        """Return a whole number of at least 1."""
        value = self._finite(key)
        if value is None or value < 1 or value % 1:
            self.refuse(key, "a whole number from 1 up")
        return int(value)

    def threshold(self, key: str) -> float:
        """Return what `threshold_as_json` stored."""
        value = self._entry(key)
        if isinstance(value, str) and value in _NOT_FINITE:
            return _NOT_FINITE[value]
        number = self._finite(key)
        if number is None:
            self.refuse(key, f"a number, 'inf', '-inf' or {_FLAG_NOTHING!r}")
        return float(number)

    def label(self, key: str) -> Hashable:
        """Return what `label_as_json` stored."""
        value = self._entry(key)
        try:
            label = _label_from_json(value)
        except ValueError:
            self.refuse(key, "a label as to_dict() writes it")
        return label
