"""An `Analysis` that is also the widget that shows it."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any, ClassVar

import ipywidgets as w
from traitlets import default

from rocwidgets.analysis import Analysis
from rocwidgets.results import Cohorts, Results
from rocwidgets.widgets.message_batching import MessageBatcher
from rocwidgets.widgets.part import Part


class Dashboard(Part):
    """A part that lays out other parts, and keeps them by name in `parts`."""

    parts: dict[str, Part]


class ShownAnalysis(Analysis, w.VBox):
    """An analysis and the box of its dashboard in one object, so that nothing is forwarded."""

    _dashboard_class: ClassVar[type[Dashboard]]

    _dashboard: Dashboard | None = None
    _batcher: MessageBatcher | None = None
    _results_code_writer: Callable[[], str] | None = None

    def __init__(self, results: Results | Cohorts, **traits: Any) -> None:
        try:
            super().__init__(results, **traits)
            self._dashboard = self._dashboard_class(self)
        except BaseException:
            self.close()
            raise
        self.children = (self._dashboard,)
        self._batcher = MessageBatcher()

    def redraw(self) -> None:
        """Refresh every part, and send all their updates as one message."""
        batch = self._batcher.batch() if self._batcher else nullcontext()
        with self._lock, batch:
            super().redraw()

    @default("_dom_classes")
    def _frame_class(self) -> tuple[str]:
        return ("rw-frame",)  # The layout follows this box's width.

    @property
    def parts(self) -> Mapping[str, Part]:
        """The parts that have been on screen so far, by names such as "roc" and "matrix"."""
        return dict(self._dashboard.parts) if self._dashboard else {}

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        # The summary is what a reader without a kernel sees, and ipywidgets would cut it short.
        return {
            "application/vnd.jupyter.widget-view+json": self.get_view_spec(),
            "text/plain": repr(self),
        }

    def close(self) -> None:
        """Free every widget and observer."""
        if self.comm is None:
            return
        with self._lock:
            Analysis.close(self)
            w.VBox.close(self)
            self.layout.close()
            if self._dashboard is not None:
                self._dashboard.close()
            if self._batcher is not None:
                self._batcher.close()


def results_code_writer(analysis: Analysis) -> Callable[[], str] | None:
    """Return the function that writes Python to make `analysis.results`, as after an upload."""
    return analysis._results_code_writer if isinstance(analysis, ShownAnalysis) else None


def set_results_code_writer(analysis: ShownAnalysis, writer: Callable[[], str] | None) -> None:
    """Say how to write Python that makes `analysis.results`; None if the user wrote it."""
    analysis._results_code_writer = writer
