"""How the key of a cohort is written."""

from collections.abc import Hashable
from datetime import datetime, time


def cohort_name(key: Hashable) -> str:
    """Return the name of a cohort, as it is written on screen and in sentences."""
    if isinstance(key, tuple):
        return ", ".join(map(cohort_name, key))
    if isinstance(key, datetime) and key.time() == time():
        return str(key.date())
    return str(key)
