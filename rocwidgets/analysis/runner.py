"""Slow work in the background. The newest request wins, and no stale answer is given."""

import logging
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock, Thread

from rocwidgets.sources.progress import Progress

# A drag sends requests faster than this, so work starts only once it pauses.
_PAUSE_SECONDS = 0.15
# The least time between two redraws that only show progress.
_REPORT_SECONDS = 0.4

Work = Callable[[Progress], object]


@dataclass(frozen=True)
class Pending:
    """What stands for an answer that is not ready, with the share of its work that is `done`."""

    done: float

    def __str__(self) -> str:
        return f"working… {self.done:.0%}"


class _Cancelled(Exception):
    """Raised into work that reports its progress when nobody wants it any more."""


@dataclass(eq=False)
class _Task:
    key: object
    # None once the task has run, which also frees whatever the work holds.
    work: Work | None
    start_time: float
    # `Pending`, the answer, or the exception that the work raised.
    outcome: object = Pending(0)
    wanted: bool = True

    @property
    def finished(self) -> bool:
        return self.work is None

    def run(self, progress: Progress) -> None:
        assert self.work is not None
        try:
            self.outcome = self.work(progress)
        except _Cancelled:
            pass
        except Exception as error:
            self.outcome = error
        self.work = None


class Runner:
    """Does slow work in one background thread, and keeps the latest task of each slot.

    Parameters
    ----------
    threads : bool, default True
        With False, or where no thread can start, all work is done by whoever requests it.

    Attributes
    ----------
    announce : callable
        Called whenever background work has an answer, or progress to show.
    """

    def __init__(self, *, threads: bool = True) -> None:
        self.announce: Callable[[], None] = lambda: None
        self._threads = threads
        self._lock = RLock()
        self._slots: dict[Hashable, _Task] = {}
        self._worker: Thread | None = None

    def request(self, slot: Hashable, key: object, work: Work, *, now: bool = False) -> object:
        """Have `work` answer `key`, unless that is done or under way, and return the outcome.

        A new key replaces the slot's last one. With `now`, the work is done before this returns.
        The outcome is `Pending`, the answer, or the exception that the work raised.
        """
        with self._lock:
            task = self._slots.get(slot)
            if task is not None and task.key == key and (task.finished or not now):
                task.wanted = True
                return task.outcome
            task = _Task(key, work, time.monotonic() + _PAUSE_SECONDS)
            if not now and self._start_worker():
                self._slots[slot] = task
                return task.outcome
        # It is stored only after it has run, so that an interrupt leaves nothing pending.
        task.run(lambda _: None)
        with self._lock:
            replaced = self._slots.get(slot)
            self._slots[slot] = task
        # A view may still show the progress of the same work in the background.
        if replaced is not None and not replaced.finished and replaced.key == key:
            self._announce_safely()
        return task.outcome

    @contextmanager
    def renewing(self) -> Iterator[None]:
        """Cancel the unfinished tasks that are not requested again within this block."""
        for task in list(self._slots.values()):
            task.wanted = False
        yield
        with self._lock:
            self._slots = {
                slot: task for slot, task in self._slots.items() if task.wanted or task.finished
            }

    def clear(self) -> None:
        """Cancel all work and forget all answers."""
        self._slots = {}

    def wait(self) -> None:
        """Return when no work is left."""
        while worker := self._worker:
            worker.join()

    def _start_worker(self) -> bool:
        """Start the thread unless it is running, and return whether there is one."""
        if self._threads and self._worker is None:
            worker = Thread(target=self._serve, name="rocwidgets-runner", daemon=True)
            try:
                worker.start()
                self._worker = worker
            except RuntimeError:  # In a browser's Python no thread can start.
                self._threads = False
        return self._threads

    def _serve(self) -> None:
        """Run the waiting tasks, oldest first, until there are none."""
        while True:
            with self._lock:
                waiting = [task for task in self._slots.values() if not task.finished]
                if not waiting:
                    self._worker = None
                    return
            task = min(waiting, key=lambda task: task.start_time)
            pause = task.start_time - time.monotonic()
            if pause > 0:
                time.sleep(pause)
                continue
            task.run(self._progress_of(task))
            if self._is_current(task):
                self._announce_safely()

    def _announce_safely(self) -> None:
        try:
            self.announce()
        except Exception:
            logging.getLogger("rocwidgets").exception("An observer failed")

    def _is_current(self, task: _Task) -> bool:
        with self._lock:
            return task in self._slots.values()

    def _progress_of(self, task: _Task) -> Progress:
        """Return the function that `task` reports to, which also stops it once it is replaced."""
        last_report = time.monotonic()

        def report(done: float) -> None:
            nonlocal last_report
            if not self._is_current(task):
                raise _Cancelled
            if time.monotonic() - last_report > _REPORT_SECONDS:
                task.outcome = Pending(done)
                last_report = time.monotonic()
                self._announce_safely()

        return report
