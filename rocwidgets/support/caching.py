"""Bounded caches that are freed with the object they belong to."""

from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Any, Generic, Self, TypeVar, cast, overload

from cachetools import LRUCache

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")

_lock = Lock()
_ABSENT = object()


def cached(size: int | Callable[[Any], int]) -> Callable[[Function], Function]:
    """Cache a function's last `size` results on its first argument.

    `size` is a number, or a function of that argument. The cache is freed with it, whereas
    `functools.lru_cache` would keep that argument, and its rows, alive for ever.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def look_up(owner: Any, *key: Any) -> Any:
            caches = vars(owner).setdefault("_caches", {})
            cache = caches.get(look_up)
            if cache is None:
                # Outside the lock, as `size` may use cached functions itself.
                empty: LRUCache[Any, Any] = LRUCache(size(owner) if callable(size) else size)
                cache = caches.setdefault(look_up, empty)
            with _lock:
                value = cache.get(key, _ABSENT)
            if value is _ABSENT:
                value = function(owner, *key)
                with _lock:
                    cache[key] = value
            return value

        return cast(Function, look_up)

    return decorate


def peek_cache(function: Callable[..., Value], owner: Any, *key: Any) -> Value | None:
    """Return the result that `cached` holds for this call, or None. Nothing is computed."""
    with _lock:
        caches = vars(owner).get("_caches", {})
        return cast(Value | None, caches.get(function, {}).get(key))


class cached_property(Generic[Value]):
    """A property computed on first use.

    In Python 3.11 `functools.cached_property` has one lock for all instances, which would
    make classifiers wait for each other.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__
        self.__module__ = compute.__module__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Value: ...
    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


class PicklesWithoutCaches:
    """A base class that leaves out of a pickle whatever can be computed again."""

    def __getstate__(self) -> dict[str, Any]:
        state = {}
        for name, value in vars(self).items():
            is_cached_property = isinstance(getattr(type(self), name, None), cached_property)
            if name != "_caches" and not is_cached_property:
                state[name] = value
        return state
