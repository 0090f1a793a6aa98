"""A throttle for events that come faster than they can be handled."""

import asyncio
import time
from collections.abc import Callable

_LEAST_REST_SECONDS = 0.012


class Throttle:
    """A runner that rests after an action as long as it took, then runs the newest that waits."""

    def __init__(self) -> None:
        self._waiting: Callable[[], None] | None = None
        self._resting = False

    def offer(self, action: Callable[[], None]) -> None:
        """Run `action` now or soon, unless a newer one comes first."""
        self._waiting = action
        if not self._resting:
            self._run()

    def cancel(self) -> None:
        """Drop what is waiting."""
        self._waiting = None

    def _run(self) -> None:
        action = self._waiting
        self._waiting = None
        self._resting = False
        if action is None:
            return
        start = time.perf_counter()
        action()
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return  # Outside a kernel no events can queue up.
        self._resting = True
        loop.call_later(max(time.perf_counter() - start, _LEAST_REST_SECONDS), self._run)
