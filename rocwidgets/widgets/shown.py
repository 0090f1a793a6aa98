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


class ShownAnalysis(Analysis, w.VBox):
    """One object, so that nothing is forwarded. `dashboard` is the part that lays it out."""

    dashboard: ClassVar[type[Part]]

    # Returns the Python that makes `results`, where the user wrote none, as after an upload.
    results_code: Callable[[], str] | None = None

    _dashboard: Any = None
    _batcher: MessageBatcher | None = None

    def __init__(self, results: Results | Cohorts, **traits: Any) -> None:
        try:
            super().__init__(results, **traits)
            self._dashboard = self.dashboard(self)
        except BaseException:
            self.close()
            raise
        self.children = (self._dashboard,)
        self._batcher = MessageBatcher()

    def redraw(self) -> None:
        with self.lock, self._batcher.batch() if self._batcher else nullcontext():
            super().redraw()

    @default("_dom_classes")
    def _frame_class(self) -> tuple[str]:
        return ("rw-frame",)  # The layout follows this box's width.

    @property
    def parts(self) -> Mapping[str, Part]:
        """The parts made so far, by name: "roc", "matrix" and so on."""
        return dict(self._dashboard.parts)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        # The summary is what a reader without a kernel sees, and ipywidgets would cut it short.
        live = {"application/vnd.jupyter.widget-view+json": self.get_view_spec()}
        return {**live, "text/plain": repr(self)}

    def close(self) -> None:
        """Free every widget and observer."""
        if self.comm is not None:
            with self.lock:
                Analysis.close(self)
                w.VBox.close(self)
                self.layout.close()
                for owned in filter(None, (self._dashboard, self._batcher)):
                    owned.close()
