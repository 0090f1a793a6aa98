"""Traits that change together or not at all."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import RLock
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, get_args, overload

from traitlets import Bunch, HasTraits, Int, TraitError, TraitType

Value = TypeVar("Value")
Accepted = TypeVar("Accepted")

# From the trait's owner, the trait's name and whatever was passed, to the value that is kept.
# It raises a ValueError to refuse. Each check says which type of owner it needs.
Check = Callable[[Any, str, Any], Value]


class RefusedValue(TraitError, ValueError):
    """A value that a trait cannot take. Nothing has changed."""


class Setting(TraitType, Generic[Value, Accepted]):
    """A trait of a `Transactional`, declared as `Setting[type read, type accepted](...)`.

    Parameters
    ----------
    default : object
        The value until one is set. None stands in where the owner sets the first value itself.
    check : callable or None
        Returns the value to keep, or raises a ValueError. With None, the trait is derived from
        the others, and only its owner stores it.
    help : str
        What the trait means, for the API reference and for tooltips.
    """

    allow_none = True

    def __init__(self, default: Value | None, check: Check[Value] | None, help: str) -> None:
        super().__init__(default, help=help)
        self.derived = check is None
        self.check: Check[Value] = check or _refuse_any_value
        self.__doc__ = help

    @property
    def value_type(self) -> object:
        """The type of the value that is read."""
        return self._declared_types[0]

    @property
    def accepted_type(self) -> object:
        """The type of the values that can be set."""
        return self._declared_types[1]

    @property
    def _declared_types(self) -> tuple[object, ...]:
        # Python leaves this attribute on whatever is made by calling a subscripted class.
        return get_args(vars(self)["__orig_class__"])

    def set(self, obj: Any, value: object) -> None:
        """Check `value` and store it, as one change with all that follows from it."""
        owner: Transactional = obj
        name = str(self.name)
        with owner.hold_trait_notifications():
            try:
                checked = self.check(owner, name, value)
            except ValueError as error:
                raise RefusedValue(str(error)) from None
            owner._store(name, checked)

    if TYPE_CHECKING:
        # The oldest traitlets that we support has no type parameters, so the types are given here.
        @overload
        def __get__(self, obj: None, cls: type[Any]) -> Self: ...
        @overload
        def __get__(self, obj: HasTraits, cls: type[Any]) -> Value: ...
        def __get__(self, obj: HasTraits | None, cls: type[Any]) -> Self | Value: ...
        def __set__(self, obj: HasTraits, value: Accepted) -> None: ...


def _refuse_any_value(_owner: object, name: str, _value: object) -> Any:
    raise ValueError(f"{name} is read-only. Set threshold or rule instead.")


class Transactional(HasTraits):
    """An owner of `Setting` traits, whose observers hear of a change only when it is whole.

    If anything fails on the way, every trait is put back and no observer hears of it.
    """

    revision = Int(0, read_only=True, help="Goes up whenever the views should look again.")

    def __init__(self, **kwargs: Any) -> None:
        self._lock = RLock()
        self._edit_count = 0
        # The steps of the change that is under way, or None between changes.
        self._journal: list[Bunch] | None = None
        self._undoing = False
        self._views_are_stale = False
        super().__init__(**kwargs)

    def _invalidate(self, name: str) -> None:
        """Forget whatever was computed from the trait `name`, which has just been stored."""

    def _follow(self, name: str, old: Any) -> None:
        """Change whatever has to change because the trait `name` did."""

    def _settle(self) -> None:
        """Bring the derived traits up to date, once the other traits have their values."""

    def _store(self, name: str, value: Any) -> None:
        """Set a trait without its own check. Users' validators still run."""
        TraitType.set(getattr(type(self), name), self, value)
        # An equal value notifies nobody, and yet it may be spelled otherwise.
        self._invalidate(name)

    def notify_change(self, change: Bunch) -> None:
        """Note a step of the change that is under way. Between changes, tell the observers."""
        is_setting = isinstance(getattr(type(self), change.name, None), Setting)
        if self._journal is None or not is_setting:
            super().notify_change(change)
            return
        self._invalidate(change.name)
        if not self._undoing and change.old is not change.new:
            self._journal.append(change)
            self._follow(change.name, change.old)

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        """Make the changes within, in their order, as one change. Each nested one is whole too."""
        with self._lock:
            outer_journal = self._journal
            is_outermost = outer_journal is None
            journal = [] if outer_journal is None else outer_journal
            earlier_steps = len(journal)
            self._journal = journal
            try:
                yield
                if is_outermost and journal:
                    self._settle()
            except BaseException:
                self._undo(journal, earlier_steps)
                raise
            finally:
                self._journal = outer_journal
            if is_outermost:
                self._announce(self._net_changes(journal))

    def _undo(self, journal: list[Bunch], earlier_steps: int) -> None:
        """Take back all but the first `earlier_steps` of `journal`."""
        self._undoing = True
        try:
            with self.cross_validation_lock:
                while len(journal) > earlier_steps:
                    step = journal.pop()
                    TraitType.set(getattr(type(self), step.name), self, step.old)
        finally:
            self._undoing = False

    def _net_changes(self, journal: list[Bunch]) -> list[Bunch]:
        """Return one change for each trait that differs from what it was before `journal`."""
        # Read backwards, the last value that is written for a trait is its oldest.
        before = {step.name: step.old for step in reversed(journal)}
        return [
            Bunch(name=name, old=old, new=getattr(self, name), owner=self, type="change")
            for name, old in reversed(before.items())
            if old != getattr(self, name)
        ]

    def _announce(self, changes: list[Bunch]) -> None:
        """Tell the views and then the observers. One that fails keeps no other from hearing."""
        if changes:
            self._edit_count += 1
        elif not self._views_are_stale:
            return
        errors: list[BaseException] = []
        with _collecting(errors):
            self.redraw()
        for change in changes:
            with _collecting(errors):
                current = getattr(self, change.name)
                # Otherwise an observer has changed it again, and that has been announced.
                if current is change.new or current == change.new:
                    self.notify_change(change)
        if errors:
            if self._views_are_stale and isinstance(errors[0], KeyboardInterrupt):
                self.redraw()
            raise errors[0]

    def redraw(self) -> None:
        """Tell the views to look again. Every change of a trait does so by itself."""
        with self._lock:
            self._views_are_stale = True
            self.set_trait("revision", self.revision + 1)
            self._views_are_stale = False


@contextmanager
def _collecting(errors: list[BaseException]) -> Iterator[None]:
    """Add whatever is raised within to `errors`, even an interrupt, and go on."""
    try:
        yield
    except BaseException as error:
        errors.append(error)


def lock_of(owner: Transactional) -> AbstractContextManager[bool]:
    """Return the lock that keeps other threads from changing or redrawing `owner`.

    The kernel may run a cell, a widget's callback and background work in different threads.
    """
    return owner._lock


def edit_count(owner: Transactional) -> int:
    """Return how often traits have changed. Unlike `revision`, it ignores background work."""
    return owner._edit_count
