"""Traits that change together or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

from traitlets import Bunch, HasTraits, Int, TraitError, TraitType


class RefusedValue(TraitError, ValueError):
    """A value that a trait cannot take. Nothing has changed."""


class Setting(TraitType[Any, Any]):
    """A trait of a `Transactional`. `check(owner, name, value)` returns the value to keep."""

    allow_none = True

    def __init__(self, default: Any, check: Callable[[Any, str, Any], Any], help: str) -> None:
        super().__init__(default, help=help)
        self.check = check

    def set(self, obj: Any, value: Any) -> None:
        with obj.hold_trait_notifications():
            try:
                value = self.check(obj, str(self.name), value)
            except ValueError as error:
                raise RefusedValue(str(error)) from None
            obj._store(self.name, value)


class Transactional(HasTraits):
    """Observers hear of a change only when all that follows from it has happened.

    If anything fails on the way, every trait is put back and no observer hears of it.
    """

    revision = Int(0, read_only=True, help="Goes up whenever the views should look again.")

    def __init__(self, **kwargs: Any) -> None:
        # The kernel may run a cell and a widget's callback in different threads.
        self.lock = RLock()
        # Unlike `revision`, this does not count news from background work.
        self.edits = 0
        self._before: dict[str, Any] | None = None
        super().__init__(**kwargs)

    def _follow(self, name: str, old: Any) -> None:
        """Change whatever has to change because the trait `name` did."""

    def _settle(self) -> None:
        """Bring the read-only traits up to date."""

    def _store(self, name: str, value: Any) -> None:
        assert self._before is not None
        old = getattr(self, name)
        # Kept even when equal: an equal target may be spelled otherwise in new results.
        self._trait_values[name] = value
        if old is not value and old != value:
            self._before.setdefault(name, old)
            self._follow(name, old)

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        """Make the changes within, in their order, as one change."""
        with self.lock:
            if self._before is not None:
                yield
                return
            before = self._before = {}
            try:
                yield
                if before:
                    self._settle()
            except BaseException:
                self._trait_values.update(before)
                raise
            finally:
                self._before = None
            changes = [
                Bunch(name=name, old=old, new=getattr(self, name), owner=self, type="change")
                for name, old in before.items()
                if old != getattr(self, name)
            ]
            if changes:
                self.edits += 1
                self.redraw()  # First, so that a failing observer leaves no view behind.
            for change in changes:
                # An observer may have changed it again, and the newer value has been announced.
                now = getattr(self, change.name)
                if now is change.new or now == change.new:
                    self.notify_change(change)

    def redraw(self) -> None:
        """Tell the views to look again."""
        with self.lock:
            self.set_trait("revision", self.revision + 1)
