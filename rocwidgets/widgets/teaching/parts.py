"""What both teaching widgets share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.plots.layers import Plot
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.shown import ShownAnalysis

_STYLE = tag("style", files(__package__).joinpath("style.css").read_text(encoding="utf-8"))


class Lesson(Part):
    """The layout of a teaching widget. It carries their style sheet."""

    def fill(self, *children: Any) -> None:
        self.add_class("rw-lesson")
        super().fill(*children, self.make(w.HTML, "rw-hidden", value=_STYLE))


class ShownLesson(ShownAnalysis):
    """An analysis that a `Lesson` lays out."""

    @property
    def parts(self) -> Mapping[str, Part]:
        """The parts by name: "roc", "matrix" and so on."""
        return dict(self._dashboard.parts)


class TitledFigure(PlotFigure):
    """The figure of `plot_of(analysis)`, under its title. What follows a colon is set lighter."""

    def __init__(self, analysis: Analysis, plot_of: Callable[[Any], Plot], **kwargs: Any) -> None:
        self._plot_of = plot_of
        super().__init__(analysis, **kwargs)

    def draw(self) -> Plot:
        return self._plot_of(self.analysis)

    def build(self) -> Sequence[Any]:
        self.title = self.make(w.HTML, "rw-caption")
        return self.title, *super().build()

    def refresh(self) -> None:
        super().refresh()
        name, _, figures = self.plot.title.partition(": ")
        self.title.value = f"{tag('b', text(name))} {text(figures)}"
