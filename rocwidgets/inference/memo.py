"""Keep the answers of slow work that reports its progress."""

from collections.abc import Callable
from typing import Generic, TypeVar

Answer = TypeVar("Answer")


class Memo(Generic[Answer]):
    """A place for one answer. Cache the place, since a progress callback cannot be in a key."""

    def __init__(self) -> None:
        self._answer: Answer | None = None

    def get(self, compute: Callable[[], Answer]) -> Answer:
        """Return the answer, which `compute` gives the first time."""
        if self._answer is None:
            self._answer = compute()
        return self._answer
