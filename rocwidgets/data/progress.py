"""Progress of long work."""

from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")

# Called with the share that is done. It may raise, to abandon the work.
Progress: TypeAlias = Callable[[float], None]

QUIET_SECONDS = 1.0


def with_progress(items: Iterable[Item], total: int, what: str) -> Iterable[Item]:
    """Yield `items`, and show a bar once they have taken more than a moment."""
    from tqdm.auto import tqdm

    return tqdm(items, total=total, desc=what, delay=QUIET_SECONDS, leave=False)
