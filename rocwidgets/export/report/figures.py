"""The screen's plots as SVG for a page, with the places of the dots that follow the slider."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import StringIO
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from rocwidgets.analysis import Analysis, Scene, scene_of
from rocwidgets.analysis.series import Series
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.export.panels import POINTS_PER_INCH, draw_panel, names_height, names_width
from rocwidgets.export.report.slider import Slider
from rocwidgets.export.report.variants import MOST_DRAWN
from rocwidgets.plots.gains import places_of
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.layers import Key, Line, Plot, Points
from rocwidgets.plots.spaces import in_sight, within_axes
from rocwidgets.plots.style import color_of
from rocwidgets.plots.views import VIEWS, CurvePlot, View
from rocwidgets.support.arrays import Floats
from rocwidgets.support.extras import require

# In points: a figure's width, the room around its axes, and the least for names beside a forest.
_WIDTH = 300
_LEFT = 52
_RIGHT = 14
_TOP = 8
_BOTTOM = 38
_LEFT_OF_FOREST = 100
_LEFT_OF_HEAT_MAP = 66
# Text stays text, which the browser sets in its own fonts, in any script.
_STYLE = {
    "svg.fonttype": "none",
    "font.family": "DejaVu Sans",
    "path.simplify_threshold": 0.25,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# A long path as matplotlib writes it, with a vertex on each line.
# Users' text cannot match, as it has no line breaks in the SVG.
_POLYLINE = re.compile(r"M \S+ \S+ \n(?:L \S+ \S+ \n){8,}")


@dataclass(frozen=True)
class Dot:
    """A series' mark that follows the slider."""

    color: str
    radius: float
    # At each stop: across and down in points, and 1 if it is off the axes. `page.js` reads these.
    places: list[tuple[float, float, int]]


@dataclass(frozen=True)
class ReportFigure:
    """One view. `size` is in points, and `legend` has a sample and its words for each entry."""

    title: str
    scope: str
    guide: str
    svg: Markup
    size: tuple[float, float]
    legend: list[tuple[Markup, str]]
    dots: list[Dot]

    @property
    def widening(self) -> float:
        """Its width, as a multiple of the usual one."""
        return self.size[0] / _WIDTH


class _AxesBox(NamedTuple):
    """Where the axes stand in a figure, in points."""

    left: float
    width: float
    height: float
    bottom: float = _BOTTOM

    @classmethod
    def of(cls, plot: Plot) -> "_AxesBox":
        is_forest = len(plot.y.ticks) > 1 and not plot.y.label
        side = _WIDTH - _LEFT - _RIGHT
        if plot.y.whole_ticks and not is_forest:  # A heat map has names on two sides.
            left = _LEFT_OF_HEAT_MAP + names_width(plot) * POINTS_PER_INCH
            bottom = _BOTTOM + names_height(plot) * POINTS_PER_INCH
            side = _WIDTH - min(round(left), _LEFT_OF_FOREST) - _RIGHT
            return cls(round(left), side, side, round(bottom))
        if not is_forest:
            return cls(_LEFT, side, side * plot.stretch)
        # Long names widen the figure, and leave the axes as they are.
        left = max(_LEFT_OF_FOREST, round(_LEFT + names_width(plot) * POINTS_PER_INCH))
        return cls(left, _WIDTH - _LEFT_OF_FOREST - _RIGHT, side * plot.stretch)

    @property
    def figure_size(self) -> tuple[float, float]:
        return self.left + self.width + _RIGHT, _TOP + self.height + self.bottom


def report_figures(
    analysis: Analysis, names: Sequence[str], slider: Slider | None
) -> list[ReportFigure]:
    """Return a figure for each of these views. With a `slider`, their dots follow it."""
    scene = scene_of(analysis)
    figures = []
    for name, plot, legend in zip(names, *plots_and_legends(analysis, names), strict=True):
        view = VIEWS[name]
        box = _AxesBox.of(plot)
        dots = []
        if slider and scene.show_operating_point:
            for series in _dotted_series(scene):
                shares = _shares_of_axes(scene, series, view, plot, slider)
                dots.append(_dot(scene, series, *shares, box))
        if dots:
            plot = _without_dotted_marks(plot, scene)
        if len(plot.legend) > MOST_DRAWN and not scene.across_classes:
            legend = _with_one_cohort(legend, plot)
        figure = ReportFigure(
            title=plot.title,
            scope=plot.scope,
            guide=view.guide,
            svg=_svg(plot, box, f"{name} of classes" if scene.across_classes else name),
            size=box.figure_size,
            legend=[(Markup(glyph(layer, 22)), words) for layer, words in legend],
            dots=dots,
        )
        figures.append(figure)
    return figures


def _with_one_cohort(legend: Key, plot: Plot) -> Key:
    """Return `legend`, which starts with the plot's series, without those that are drawn faint."""
    opacities = [line.opacity if isinstance(line, Line) else 1 for line in plot.legend.values()]
    entries = zip(opacities, legend, strict=False)
    on_show = [entry for opacity, entry in entries if opacity > min(opacities)]
    others = None, "faint lines: the other cohorts"
    return [*on_show, others, *legend[len(plot.legend) :]]


def _dotted_series(scene: Scene) -> list[Series]:
    """Return the series whose marks follow the slider. The active one is last, and so on top."""
    dotted = []
    if scene.across_cohorts and scene.show_best:
        dotted = [series for series in scene.shown if series is not scene.active_series]
    if scene.active_series in scene.shown:
        dotted.append(scene.active_series)
    return dotted


def _shares_of_axes(
    scene: Scene, series: Series, view: View, plot: Plot, slider: Slider
) -> tuple[Floats, Floats]:
    """Return where a series' point stands at each stop, on a plot of curves or of gains."""
    points = slider.points(series.case)
    if isinstance(view.exported, CurvePlot):
        fpr, tpr = np.array([(point.fpr, point.tpr) for point in points]).T
        return view.exported.space(scene).of(series).to_unit(fpr, tpr)
    x, y = places_of(scene, points)
    return plot.x.to_unit(x), plot.y.to_unit(y)


def _dot(scene: Scene, series: Series, u: Floats, v: Floats, box: _AxesBox) -> Dot:
    off_axes = (~in_sight(u, v)).astype(int)
    across, up = within_axes(u, v)
    x = (box.left + across * box.width).round(1)
    y = (_TOP + (1 - up) * box.height).round(1)
    places = list(zip(x.tolist(), y.tolist(), off_axes.tolist(), strict=True))
    return Dot(color_of(series), 5 if series is scene.active_series else 3.2, places)


def _without_dotted_marks(plot: Plot, scene: Scene) -> Plot:
    """Return `plot` without the marks that dots replace. A ring stays at the chosen threshold."""
    layers = dict(plot.layers)
    marker = layers.get("operating point")
    if isinstance(marker, Points):
        layers["operating point"] = replace(marker, colors=("paper",), size=7)
    if scene.across_cohorts:
        layers.pop("best", None)
    return replace(plot, layers=layers)


def _svg(plot: Plot, box: _AxesBox, name: str) -> Markup:
    size = np.array(box.figure_size)
    axes_shares = np.array([box.left, box.bottom, box.width, box.height]) / np.tile(size, 2)
    file = StringIO()
    # The salt keeps one figure's clip paths apart from another's on the same page.
    style = require("matplotlib.style").context(["default", _STYLE | {"svg.hashsalt": name}])
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = require("matplotlib.figure").Figure(size / POINTS_PER_INCH)
        axes = figure.add_axes(axes_shares)
        draw_panel(axes, replace(plot, title="", subtitle=""), [])
        axes.set_box_aspect(None)
        for text in axes.texts:  # With a halo, it would be drawn as outlines.
            text.set_path_effects([])
        figure.savefig(file, format="svg", metadata=_NO_METADATA, transparent=True)
    document = file.getvalue()
    return Markup(_POLYLINE.sub(_as_steps, document[document.index("<svg") :]))


def _as_steps(polyline: re.Match[str]) -> str:
    """Return a path as steps, to a tenth of a point, which takes a third of the bytes."""
    vertices = np.reshape(polyline[0].split(), (-1, 3))[:, 1:].astype(float).round(1)
    steps = np.diff(vertices, axis=0, prepend=0).round(1)
    first, *rest = (f"{across:g} {up:g}" for across, up in steps.tolist())
    return f"M{first}l{' '.join(rest)}"
