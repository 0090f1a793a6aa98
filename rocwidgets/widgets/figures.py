"""The figures, each of which shows a plot with its key and takes the mouse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

import bqplot as bq
import ipywidgets as w
import numpy as np
from bqplot.interacts import BrushSelector
from traitlets import Bunch

from rocwidgets.analysis import Analysis, Scene, lock_of
from rocwidgets.plots.captions import name_curves
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.layers import Place, Plot, Range, Traits
from rocwidgets.plots.spaces import Space, det_space, roc_space
from rocwidgets.plots.views import VIEWS
from rocwidgets.plots.zoom import is_widest, zoomed, zoomed_in, zoomed_out, zoomed_to_limit
from rocwidgets.widgets.canvas import Canvas
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.panel import show, toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.throttle import Throttle
from rocwidgets.widgets.tooltips import set_enabled

Ranges = dict[str, Range | None]


class PlotFigure(Part):
    """A figure that shows one view of an analysis.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change.
    view : str, optional
        The name of the view. By default it is that of the class.
    titled : bool, default True
        Whether a title above the figure says what it shows.
    beside : figure, optional
        A neighbour. What its key explains is not explained again.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Attributes
    ----------
    figure : bqplot.Figure
        The figure on screen.
    marks : dict
        Its bqplot marks, by name.
    """

    css_class = "rw-figure"
    view: str

    def __init__(
        self,
        analysis: Analysis,
        *,
        view: str | None = None,
        titled: bool = True,
        beside: PlotFigure | None = None,
        **traits: Any,
    ) -> None:
        if view is not None:
            self.view = view
        self._titled = titled
        self._beside = beside
        # Within an explorer or a lesson, a table or another key names the curves.
        self._stands_alone = traits.get("styled", True)
        super().__init__(analysis, **traits)

    def draw(self) -> Plot:
        """Return the plot of the analysis as it is now."""
        return VIEWS[self.view](self.analysis)

    def build(self) -> Sequence[w.Widget]:
        self._tooltip = self.make(w.HTML, "rw-tooltip")
        self._key = self.make(w.HTML, "rw-key")
        self._drags = Throttle()
        # From where the mouse is now (None: it has not moved since the press) to new traits.
        self._traits_at: Callable[[Place | None], Traits] | None = None
        self._dragged_to: Place | None = None
        self._canvas = Canvas(self.owner, self._listen)
        self._drawn_revision: int | None = None
        self._draw_if_stale()
        self.figure: bq.Figure = self._canvas.figure
        self.marks: dict[str, bq.Mark] = self._canvas.marks
        self.title = self.make(w.HTML, "rw-caption") if self._titled else None
        if self.title is None:
            return self.figure, self._key
        return self.title, self.figure, self._key

    def _draw_if_stale(self) -> None:
        revision = self.analysis.revision
        if revision == self._drawn_revision:
            return
        self.plot = self.draw()
        if self._stands_alone:
            name_curves(self.plot, self.scene)
        self._canvas.draw(self.plot)
        entries = (
            tag("span", glyph(layer) + text(words), title=self.plot.hints.get(words, ""))
            for layer, words in self.plot.key
        )
        self._key_entries = list(dict.fromkeys(entries))  # A view may name its curves itself.
        self._drawn_revision = revision

    def refresh(self) -> None:
        self._draw_if_stale()
        if self.title:
            scope = self.plot.scope or self.plot.subtitle
            caption = f"{tag('b', text(self.plot.title))} {text(scope)}"
            self.title.value = tag("span", caption, title=scope)
        explained = self._beside._key_entries if self._beside else []
        self._key.value = "".join(entry for entry in self._key_entries if entry not in explained)

    def _listen(self, name: str, mark: bq.Scatter) -> None:
        mark.tooltip = self._tooltip
        mark.on_hover(lambda _, event: self._hover(name, event["data"]["index"]))
        mark.on_drag_start(lambda _, event: self._press(name, event["point"]))
        mark.on_drag(lambda _, event: self._drag(event["point"]))
        mark.on_drag_end(lambda _, event: self._release(name))

    def _hover(self, name: str, index: int) -> None:
        with lock_of(self.analysis), self.guarded():
            handles = self.plot.layers.get(name)
            # The event may be about handles that have since been replaced.
            if self.plot.describe and handles and index < np.size(handles.x):
                heading, *lines = self.plot.describe(name, index)
                self._tooltip.value = "<br>".join([tag("b", text(heading)), *map(text, lines)])

    def _press(self, name: str, point: dict[str, float]) -> None:
        with lock_of(self.analysis):
            self._canvas.hold(name)
        # The plot as it was at the press decides what is being dragged.
        pick = self.plot.pick
        self._traits_at = partial(pick, (point["x"], point["y"])) if pick else None
        self._dragged_to = None

    def _drag(self, point: dict[str, float]) -> None:
        self._dragged_to = point["x"], point["y"]
        self._tooltip.value = ""
        self._drags.offer(self._follow_mouse)

    def _release(self, name: str) -> None:
        self._drags.cancel()
        self._follow_mouse()
        with lock_of(self.analysis):
            self._canvas.release(name, self.plot)

    def _follow_mouse(self) -> None:
        traits_at = self._traits_at
        is_open = self.comm is not None
        if is_open and traits_at:
            self.act(lambda: self._set_picked(traits_at(self._dragged_to)))

    def _set_picked(self, traits: Traits) -> None:
        """Act on what the plot says that a click or a drag sets."""
        self.analysis.update(**traits)


class _ZoomStep(NamedTuple):
    """The values of the range traits before and after one zoom in."""

    before: Ranges
    after: Ranges


def _offer(button: w.Button, action: str, why_not: str | None) -> None:
    """Name a button's action in its tooltip, and disable it if there is a reason."""
    set_enabled(button, action, unless=why_not and f"{action} ({why_not})")


class ZoomFigure(PlotFigure):
    """A figure with buttons to zoom about the operating point, into a box, and back."""

    _space_of: ClassVar[Callable[[Scene], Space]]

    def build(self) -> Sequence[w.Widget]:
        children = super().build()
        self._brush: BrushSelector = None
        self._zoom_steps: list[_ZoomStep] = []  # Zooming out retraces them.
        self._box_button = self.button(
            self._toggle_brush, icon="crop", tooltip="Zoom into a box that you drag"
        )
        self._reset_button = self.button(self._reset_zoom, icon="home")
        in_button = self.button(
            self._zoom_to_threshold, icon="search-plus", tooltip="Zoom in on the threshold"
        )
        self._out_button = self.button(self._zoom_out, icon="search-minus")
        self._buttons = self.row(
            in_button, self._out_button, self._box_button, self._reset_button, css_class="rw-zoom"
        )
        return self._buttons, *children

    @property
    def _space(self) -> Space:
        return type(self)._space_of(self.scene)

    @property
    def _ranges(self) -> Ranges:
        return {name: getattr(self.analysis, name) for name in self._space.range_traits}

    def refresh(self) -> None:
        super().refresh()
        is_zoomed = any(self._ranges.values())
        _offer(self._reset_button, "Reset the zoom", None if is_zoomed else "not zoomed")
        why_not_out = "all rates are in sight" if is_widest(self._space) else None
        _offer(self._out_button, "Zoom out", why_not_out)

    def _zoom_in(self, ranges: Ranges) -> None:
        before = self._ranges
        self.analysis.update(**ranges)
        if self._ranges != before:
            self._zoom_steps.append(_ZoomStep(before, self._ranges))

    def _zoom_to_threshold(self) -> None:
        self._zoom_in(zoomed_in(self._space, self.scene.operating_point))

    def _zoom_out(self) -> None:
        if self._zoom_steps and self._zoom_steps[-1].after == self._ranges:
            self.analysis.update(**self._zoom_steps.pop().before)
        else:
            self._zoom_steps.clear()
            self.analysis.update(**zoomed_out(self._space))

    def _reset_zoom(self) -> None:
        self.analysis.update(**dict.fromkeys(self._space.range_traits))

    def _toggle_brush(self) -> None:
        # A brush takes the mouse from the handles, so it lives for one box only.
        if self._brush is None:
            scales = self._canvas.scales
            self._brush = self.make(BrushSelector, x_scale=scales["x"], y_scale=scales["y"])
            self._brush.observe(self._brushing_changed, "brushing")
            self.figure.interaction = self._brush
        else:
            self.figure.interaction = None
            self.owner.discard(self._brush)
            self._brush = None
        toggle_class(self._box_button, "mod-active", self._brush is not None)

    def _brushing_changed(self, change: Bunch) -> None:
        if not change.new:
            self.act(self._zoom_to_box)

    def _zoom_to_box(self) -> None:
        sides = self._brush.selected_x, self._brush.selected_y
        self._toggle_brush()
        has_area = all(np.size(ends) == 2 and ends[0] != ends[1] for ends in sides)
        if has_area:
            self._zoom_in(zoomed(self._space, sides))


class ROCFigure(ZoomFigure):
    """True positive rate against false positive rate. Click or drag to set the threshold.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), show_area=True)
    >>> rw.ROCFigure(analysis).marks["curve/score"].visible
    True
    """

    view = "roc"
    _space_of = roc_space

    def build(self) -> Sequence[w.Widget]:
        children = super().build()
        self._limit_button = self.button(
            lambda: self._zoom_in(zoomed_to_limit(self.scene)),
            "rw-zoom-limit",
            description="Limit",
            icon="crosshairs",
            tooltip="Zoom to the rule's limit",
        )
        self._buttons.children = (self._limit_button, *self._buttons.children)
        return children

    def refresh(self) -> None:
        super().refresh()
        ranges = zoomed_to_limit(self.scene)
        show(self._limit_button, bool(ranges) and ranges != self._ranges)


class DETFigure(ZoomFigure):
    """Miss rate against false positive rate on normal-deviate axes. Click or drag as on ROC.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> figure = rw.DETFigure(analysis)
    >>> analysis.det_fpr_range = (0.0001, 0.6)
    """

    view = "det"
    _space_of = det_space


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
    """Which classifier is cheapest over which range of costs and prior.

    Under the rule of lowest cost, a click or a drag sets `fn_cost`.

    >>> figure = rw.CostFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "cost"


class ClassFigure(PlotFigure):
    """The active classifier's AUC for every class. A click makes a class the target.

    >>> scores = [[0.8, 0.1, 0.1], [0.3, 0.4, 0.3], [0.2, 0.2, 0.6]]
    >>> figure = rw.ClassFigure(rw.Analysis(rw.Results(["a", "b", "c"], scores)))
    """

    view = "classes"
