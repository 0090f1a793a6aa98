"""The figures: a plot, its key, and the mouse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import ipywidgets as w
import numpy as np
from bqplot.interacts import BrushSelector

from rocwidgets.analysis import Analysis
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.layers import Plot
from rocwidgets.plots.spaces import (
    Range,
    Space,
    det_space,
    roc_space,
    zoomed,
    zoomed_in,
    zoomed_out,
)
from rocwidgets.plots.views import VIEWS
from rocwidgets.widgets.canvas import Canvas
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.part import Part, toggle_class
from rocwidgets.widgets.throttle import Throttle

Ranges = dict[str, Range | None]


class PlotFigure(Part):
    """One of the `VIEWS`. `figure` is the bqplot figure, and `marks` its marks by name."""

    css_class = "rw-figure"
    view: str

    def __init__(
        self,
        analysis: Analysis,
        *,
        view: str | None = None,
        titled: bool = True,
        beside: PlotFigure | None = None,
        **kwargs: Any,
    ) -> None:
        """What the key of the figure `beside` this one explains is not explained again."""
        if view is not None:
            self.view = view
        self._titled, self._beside = titled, beside
        super().__init__(analysis, **kwargs)

    def draw(self) -> Plot:
        """The plot for the analysis as it is now."""
        return VIEWS[self.view](self.analysis)

    def build(self) -> Sequence[Any]:
        self._tooltip = self.make(w.HTML, "rw-tooltip")
        self._key = self.make(w.HTML, "rw-key")
        self._drags = Throttle()
        self._picker: Callable[[tuple[float, float] | None], dict[str, Any]] | None = None
        self._moved: tuple[float, float] | None = None
        self._canvas = Canvas(self.owner, self._listen)
        self._revision: int | None = None
        self._draw_if_stale()
        self.figure, self.marks = self._canvas.figure, self._canvas.marks
        self.title = self.make(w.HTML, "rw-caption") if self._titled else None
        return *filter(None, [self.title]), self.figure, self._key

    def _draw_if_stale(self) -> None:
        if (revision := self.analysis.revision) != self._revision:
            self.plot = self.draw()
            self._canvas.draw(self.plot)
            self._entries = [tag("span", glyph(it) + text(words)) for it, words in self.plot.key]
            self._revision = revision

    def refresh(self) -> None:
        self._draw_if_stale()
        if self.title:
            scope = self.plot.scope or self.plot.subtitle
            self.title.value = f"{tag('b', text(self.plot.title))} {text(scope)}"
        explained = self._beside._entries if self._beside else []
        self._key.value = "".join(entry for entry in self._entries if entry not in explained)

    def _listen(self, name: str, mark: Any) -> None:
        mark.tooltip = self._tooltip
        mark.on_hover(lambda _, event: self._hover(name, event["data"]["index"]))
        mark.on_drag_start(lambda _, event: self._press(event["point"]))
        mark.on_drag(lambda _, event: self._drag(event["point"]))
        mark.on_drag_end(lambda _, event: self._release(name))

    def _hover(self, name: str, number: int) -> None:
        with self.analysis.lock, self.guarded():
            handles = self.plot.layers.get(name)
            # The event may be about handles that have since been replaced.
            if self.plot.describe and handles and number < np.size(handles.x):
                first, *others = self.plot.describe(name, number)
                self._tooltip.value = "<br>".join([tag("b", text(first)), *map(text, others)])

    def _press(self, point: dict[str, float]) -> None:
        # The plot as it was at the press decides what is being dragged.
        pick, self._moved = self.plot.pick, None
        self._picker = partial(pick, (point["x"], point["y"])) if pick else None

    def _drag(self, point: dict[str, float]) -> None:
        self._moved = point["x"], point["y"]
        self._tooltip.value = ""
        self._drags.offer(self._pick)

    def _release(self, name: str) -> None:
        self._drags.cancel()
        self._pick()
        with self.analysis.lock:
            self._canvas.put_back(name)

    def _pick(self) -> None:
        if self.comm is not None and (pick := self._picker):
            self.act(lambda: self.analysis.update(**pick(self._moved)))


class ZoomFigure(PlotFigure):
    """A figure with buttons to zoom about the operating point, into a box, and back."""

    space: ClassVar[Callable[[Analysis], Space]]

    def build(self) -> Sequence[Any]:
        children = super().build()
        self._brush: Any = None
        # The ranges before and after each zoom in, so that zooming out retraces it.
        self._trail: list[tuple[Ranges, Ranges]] = []
        self._box = self.button(
            self._toggle_box, icon="crop", tooltip="Zoom into a box: drag one out"
        )
        self._reset = self.button(self._reset_zoom, icon="home", tooltip="Reset the zoom")
        buttons = self.row(
            self.button(self._close_in, icon="search-plus", tooltip="Zoom in on the threshold"),
            self.button(self._zoom_out, icon="search-minus", tooltip="Zoom out"),
            self._box,
            self._reset,
            css_class="rw-zoom",
        )
        return buttons, *children

    @property
    def _space(self) -> Space:
        return type(self).space(self.analysis)

    @property
    def _ranges(self) -> Ranges:
        return {name: getattr(self.analysis, name) for name in self._space.range_traits}

    def refresh(self) -> None:
        super().refresh()
        self._reset.disabled = not any(self._ranges.values())

    def _zoom_in(self, ranges: Ranges) -> None:
        before = self._ranges
        self.analysis.update(**ranges)
        if self._ranges != before:
            self._trail.append((before, self._ranges))

    def _close_in(self) -> None:
        self._zoom_in(zoomed_in(self._space, self.analysis.operating_point))

    def _zoom_out(self) -> None:
        if self._trail and self._trail[-1][1] == self._ranges:
            self.analysis.update(**self._trail.pop()[0])
        else:
            self._trail.clear()
            self.analysis.update(**zoomed_out(self._space))

    def _reset_zoom(self) -> None:
        self.analysis.update(**dict.fromkeys(self._space.range_traits))

    def _toggle_box(self) -> None:
        # A brush takes the mouse from the handles, so it lives for one box only.
        old, self._brush = self._brush, None
        if old is None:
            x, y = self._canvas.scales.values()
            self._brush = self.make(BrushSelector, x_scale=x, y_scale=y)
            self._brush.observe(self._brushed, "brushing")
        self.figure.interaction = self._brush
        toggle_class(self._box, "mod-active", old is None)
        if old is not None:
            self.owner.discard(old)

    def _brushed(self, brushing: Any) -> None:
        if not brushing.new:
            self.act(self._zoom_to_box)

    def _zoom_to_box(self) -> None:
        corners = self._brush.selected_x, self._brush.selected_y
        self._toggle_box()
        if all(np.size(ends) == 2 and ends[0] != ends[1] for ends in corners):
            self._zoom_in(zoomed(self._space, corners))


class ROCFigure(ZoomFigure):
    """True positive rate against false positive rate. Click or drag to set the threshold.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), show_area=True)
    >>> rw.ROCFigure(analysis).marks["curve/score"].visible
    True
    """

    view = "roc"
    space = roc_space


class DETFigure(ZoomFigure):
    """Miss rate against false-alarm rate on normal-deviate axes. Click or drag as on ROC.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> figure = rw.DETFigure(analysis)
    >>> analysis.det_fpr_range = (0.0001, 0.6)
    """

    view = "det"
    space = det_space


class PRFigure(PlotFigure):
    """Precision against recall, at the prior in use. Click or drag as on ROC.

    >>> figure = rw.PRFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "pr"


class ScoreFigure(PlotFigure):
    """The active classifier's scores in each class, cut by the threshold into four outcomes.

    >>> figure = rw.ScoreFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "scores"


class RateFigure(PlotFigure):
    """The active classifier's TPR, FPR, FNR and precision against the threshold.

    >>> figure = rw.RateFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "rates"


class CostFigure(PlotFigure):
    """Which classifier is cheapest over which range of costs and prior. Drag to set `fn_cost`.

    >>> figure = rw.CostFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "cost"


class ClassFigure(PlotFigure):
    """The active classifier's ROC curve for every class. A click makes a class the target.

    >>> scores = [[0.8, 0.1, 0.1], [0.3, 0.4, 0.3], [0.2, 0.2, 0.6]]
    >>> figure = rw.ClassFigure(rw.Analysis(rw.Results(["a", "b", "c"], scores)))
    """

    view = "classes"
