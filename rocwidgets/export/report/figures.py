"""The screen's plots as SVG for a page, with the places of the dots that follow the slider."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import StringIO

import numpy as np
from markupsafe import Markup

from rocwidgets.analysis import Analysis
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.export.panels import draw_panel
from rocwidgets.export.report.slider import Slider
from rocwidgets.plots.decisions import within_axes
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.layers import Plot, Points
from rocwidgets.plots.spaces import Space, in_sight
from rocwidgets.plots.style import color_of
from rocwidgets.plots.views import VIEWS, CurvePlot
from rocwidgets.support.extras import require

# More curves could not be told apart on paper.
MOST_DRAWN = 14
# In points: a figure's width, the room around its axes, and the room for names beside a forest.
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM, _NAMES = 300, 52, 14, 8, 38, 100
# Text stays text, which the browser sets in its own fonts, in any script.
_STYLE = {
    "svg.fonttype": "none",
    "font.family": "DejaVu Sans",
    "path.simplify_threshold": 0.25,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# As matplotlib writes one, a vertex a line. Users' text has no line breaks in the SVG.
_POLYLINE = re.compile(r"M \S+ \S+ \n(?:L \S+ \S+ \n){8,}")
_HOW_TO_READ = {
    "roc": "Every threshold's hits against its false alarms. Top left is best.",
    "det": "Misses against false alarms, with rare ones spread out. Bottom left is best.",
    "pr": "How many flags are right, against how many positives are found.",
    "calibration": "Whether a predicted 20% comes true 20% of the time. The diagonal is best.",
    "benefit": "What acting on the scores gains, less its false alarms. Higher is better.",
    "cohorts": "Each cohort's result, with the range that its data leaves open.",
    "classes": "How well each class is told from all the others. Right is best.",
}


@dataclass(frozen=True)
class Dot:
    """A series' mark at each stop: across and down in points, and 1 if it is off the axes."""

    color: str
    radius: float
    places: list[tuple[float, float, int]]


@dataclass(frozen=True)
class Figure:
    """One view. `size` is in points, and `legend` has a sample and its words for each entry."""

    title: str
    scope: str
    guide: str
    svg: Markup
    size: tuple[float, float]
    legend: list[tuple[Markup, str]]
    dots: list[Dot]


def figures(analysis: Analysis, views: Sequence[str], slider: Slider | None) -> list[Figure]:
    """These views. With a `slider`, those of curves get dots that follow it."""
    made = []
    for view, plot, legend in zip(views, *plots_and_legends(analysis, views), strict=True):
        draw, dots = VIEWS[view].draw, []
        if slider and analysis.show_operating_point and isinstance(draw, CurvePlot):
            dots = _dots(analysis, draw.space(analysis), plot, slider)
            plot = _with_ring(plot, analysis)
        if len(plot.legend) > MOST_DRAWN:
            named = dict(zip(plot.legend, legend, strict=False))
            on_show = [named[it] for it in named if it.case == analysis.case]
            others = None, "the other cohorts' lines are as in the table of cohorts"
            legend = [*on_show, others, *legend[len(named) :]]
        entries = [(Markup(glyph(layer, 22)), words) for layer, words in legend]
        guide = _HOW_TO_READ.get(view, "")
        made.append(
            Figure(plot.title, plot.scope, guide, _svg(plot, view), _size(plot), entries, dots)
        )
    return made


def _box(plot: Plot) -> tuple[float, float, float]:
    """The left edge, the width and the height of the axes."""
    left = _NAMES if len(plot.y.ticks) > 1 and not plot.y.label else _LEFT
    return left, _WIDTH - left - _RIGHT, (_WIDTH - _LEFT - _RIGHT) * plot.stretch


def _size(plot: Plot) -> tuple[float, float]:
    return _WIDTH, _TOP + _box(plot)[2] + _BOTTOM


def _dots(analysis: Analysis, space: Space, plot: Plot, slider: Slider) -> list[Dot]:
    left, width, height = _box(plot)
    active, shown = analysis.active_series, analysis.shown()
    others = shown if analysis.across_cohorts and analysis.show_best else ()
    dots = []
    for series in [it for it in others if it is not active] + [active] * (active in shown):
        fpr, tpr = np.array([(it.fpr, it.tpr) for it in slider.points(series.case)]).T
        u, v = space.of(series).to_unit(fpr, tpr)
        across, up = within_axes(u, v)
        x, y = (left + across * width).round(1), (_TOP + (1 - up) * height).round(1)
        places = zip(x.tolist(), y.tolist(), (~in_sight(u, v)).astype(int).tolist(), strict=True)
        dots.append(Dot(color_of(series), 5 if series is active else 3.2, list(places)))
    return dots


def _with_ring(plot: Plot, analysis: Analysis) -> Plot:
    """Without the marks that the dots stand for. A ring keeps the place of the report's own."""
    layers = dict(plot.layers)
    if isinstance(marker := layers.get("operating point"), Points):
        layers["operating point"] = replace(marker, colors=("paper",), size=7)
    if analysis.across_cohorts:
        layers.pop("best", None)
    return replace(plot, layers=layers)


def _svg(plot: Plot, name: str) -> Markup:
    (left, width, height), size, file = _box(plot), np.array(_size(plot)), StringIO()
    # The salt keeps one figure's clip paths apart from another's on the same page.
    style = require("matplotlib.style").context(["default", _STYLE | {"svg.hashsalt": name}])
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = require("matplotlib.figure").Figure(size / 72)
        axes = figure.add_axes(np.array([left, _BOTTOM, width, height]) / np.tile(size, 2))
        draw_panel(axes, replace(plot, title="", subtitle=""), [])
        axes.set_box_aspect(None)
        for text in axes.texts:
            text.set_path_effects([])
        figure.savefig(file, format="svg", metadata=_NO_METADATA, transparent=True)
    whole = file.getvalue()
    return Markup(_POLYLINE.sub(_as_steps, whole[whole.index("<svg") :]))


def _as_steps(polyline: re.Match[str]) -> str:
    """Each vertex from the one before, to a tenth of a point, which takes a third of the bytes."""
    vertices = np.reshape(polyline[0].split(), (-1, 3))[:, 1:].astype(float).round(1)
    steps = np.diff(vertices, axis=0, prepend=0).round(1)
    first, *rest = (f"{across:g} {up:g}" for across, up in steps.tolist())
    return f"M{first}l{' '.join(rest)}"
