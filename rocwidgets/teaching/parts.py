"""The parts that both teaching widgets are made of."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.plots.layers import Plot
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import tag
from rocwidgets.widgets.shown import Dashboard

_STYLE = tag("style", files(__package__).joinpath("style.css").read_text(encoding="utf-8"))


class Lesson(Dashboard):
    """The layout of a teaching widget. It carries their style sheet."""

    def fill(self, *children: w.Widget) -> None:
        self.add_class("rw-lesson")
        super().fill(*children, self.make(w.HTML, "rw-hidden", value=_STYLE))


class LessonFigure(PlotFigure):
    """A figure that shows `plot_of(analysis)` instead of one of the explorer's views."""

    def __init__(self, analysis: Analysis, plot_of: Callable[[Any], Plot], **options: Any) -> None:
        self._plot_of = plot_of
        super().__init__(analysis, **options)

    def draw(self) -> Plot:
        return self._plot_of(self.analysis)
