"""The format of a stored point for each class. Users keep it in files, so no key may change."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from rocwidgets.handoff.stored_values import Entries, label_as_json

FORMAT = "rocwidgets.OperatingPoints"
# Raise it only for a change that an older reader would misread: unknown keys are ignored.
VERSION = 1


class StoredPoints(NamedTuple):
    """The class of each column of scores if that is known, and each point as it is stored."""

    columns: Sequence[Hashable] | None
    points: Sequence[Mapping[str, Any]]


def write(stored: StoredPoints) -> dict[str, Any]:
    """Return the points as strict JSON values."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "columns": None if stored.columns is None else label_as_json(tuple(stored.columns)),
        "points": list(stored.points),
    }


def read(stored: Mapping[str, Any]) -> StoredPoints:
    """Return what `write` stored, or raise a ValueError that names the faulty entry."""
    if not isinstance(stored, Mapping) or stored.get("format") != FORMAT:
        raise ValueError(
            f"from_dict takes the dict that points.to_dict() returned, whose 'format' is "
            f"{FORMAT!r}. Read a file with json.load first. A single point goes to "
            "rw.OperatingPoint.from_dict."
        )
    entries = Entries(stored)
    if entries.count("version") > VERSION:
        entries.refuse("version", f"{VERSION} unless you upgrade rocwidgets")
    columns = entries.label("columns")
    if columns is not None and not isinstance(columns, tuple):
        entries.refuse("columns", "a list of classes")
    if entries.is_null("points") or not isinstance(stored["points"], list):
        entries.refuse("points", "a list of stored points")
    return StoredPoints(columns, stored["points"])
