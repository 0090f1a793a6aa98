"""Spread large array work over the cores: NumPy's sorts and searches release the GIL."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

ROWS_WORTH_A_THREAD = 100_000
# Each thread holds a few temporary columns, so memory sets this bound rather than speed.
MAX_THREADS = 8
_PREFIX = "rocwidgets-map"


def map_on_cores(
    work: Callable[[Item], Outcome], items: Iterable[Item], rows: int
) -> list[Outcome]:
    """Apply `work` to each item, in threads if the items are drawn from many `rows`."""
    items = list(items)
    if rows < ROWS_WORTH_A_THREAD:
        return [work(item) for item in items]
    threads = min(len(items), os.cpu_count() or 1, MAX_THREADS)
    is_nested = threading.current_thread().name.startswith(_PREFIX)
    if threads < 2 or is_nested:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads, thread_name_prefix=_PREFIX) as pool:
        try:
            pool.submit(lambda: None)
        except RuntimeError:  # In a browser's Python no thread can start.
            return [work(item) for item in items]
        return list(pool.map(work, items))
