"""Report the progress of long work, to a callback or in a bar."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from IPython.display import DisplayHandle
    from tqdm import tqdm

Item = TypeVar("Item")

# Called with the share that is done. It may raise, to abandon the work.
Progress: TypeAlias = Callable[[float], None]

QUIET_SECONDS = 1.0


def with_progress(
    items: Iterable[Item], total: int, what: str, progress: Progress | None = None
) -> Iterable[Item]:
    """Yield `items`, and report to `progress`, or else show a bar once they have taken a moment."""
    if progress is not None:
        return _reporting_to(items, total, progress)
    return progress_bar(what, total, iterable=items)


def progress_bar(what: str, total: int, **options: Any) -> "tqdm":
    """Return a tqdm bar that shows once the work has taken a moment, and leaves no trace."""
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # Its thread cannot start in a browser's Python, and tqdm would warn.

    options = {"miniters": 1} | options  # Without that thread, a bar that skips steps may stall.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        options |= {"file": _OutputLine(), "ncols": 88, "ascii": False}
    return Bar(total=total, desc=what, delay=QUIET_SECONDS, leave=False, **options)


class _OutputLine:
    """One line of a cell's output, which each write replaces.

    tqdm's own bar for notebooks is a widget, whose output is an error once the page is reloaded.
    """

    _handle: "DisplayHandle | None" = None

    def write(self, line: str) -> None:
        from IPython.display import display

        bundle = {"text/plain": line.strip()}
        if self._handle is not None:
            self._handle.update(bundle, raw=True)
        elif line.strip():
            self._handle = display(bundle, raw=True, display_id=True)


def _reporting_to(items: Iterable[Item], total: int, progress: Progress) -> Iterator[Item]:
    progress(0.0)
    for done, item in enumerate(items, start=1):
        yield item
        progress(done / total)
