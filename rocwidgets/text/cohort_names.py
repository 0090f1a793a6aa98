"""How the key of a cohort is written."""

from collections.abc import Hashable
from datetime import datetime, time


def cohort_name(key: Hashable) -> str:
    """What a cohort is called on screen and in sentences."""
    if isinstance(key, tuple):
        return ", ".join(map(cohort_name, key))
    whole_day = isinstance(key, datetime) and key.time() == time()
    return str(key.date() if isinstance(key, datetime) and whole_day else key)
