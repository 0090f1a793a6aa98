"""Each layer as matplotlib's artists."""

from __future__ import annotations

from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.export.fonts import as_typed
from rocwidgets.plots.layers import Area, Layer, Line, Points, Text
from rocwidgets.plots.style import DASH_PATTERNS
from rocwidgets.support.arrays import Floats
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    from matplotlib.artist import Artist

_THEME = {"ink": "#222222", "muted": "#8a8f98", "paper": "#ffffff"}
_MARKERS = {
    "circle": "o",
    "diamond": "d",
    "square": "s",
    "cross": "P",
    "triangle-up": "^",
    "triangle-down": "v",
}
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_POINTS_PER_PIXEL = 0.75


def sample_of(layer: Layer | None) -> Artist:
    """Return what stands for `layer` in a legend, which for None cannot be seen."""
    if layer is None:
        sample: Layer = Line([], [], "paper", 0)
    elif isinstance(layer, Area):
        sample = replace(layer, x=[0, 1, 1], y=[0, 0, 1])
    else:
        sample = replace(layer, x=[0], y=[0])
    return artists_of(sample)[0]


def artists_of(layer: Layer) -> list[Artist]:
    """Return the artists that draw `layer`. Handles have none."""
    x = np.asarray(layer.x, dtype=np.float64)
    y = np.asarray(layer.y, dtype=np.float64)
    match layer:
        case Line():
            return [_line(layer, x, y)]
        case Area():
            return _polygons(layer, x, y)
        case Points():
            return _markers(layer, x, y)
        case Text():
            return _texts(layer, x, y)
    return []


def _color(color: str) -> str:
    return _THEME.get(color, color)


def _line(line: Line, x: Floats, y: Floats) -> Artist:
    # matplotlib measures dashes in line widths.
    dashes = [length / max(line.width, 1) for length in DASH_PATTERNS[line.dash]]
    return require("matplotlib.lines").Line2D(
        x,
        y,
        color=_color(line.color),
        alpha=line.opacity,
        linewidth=line.width * _POINTS_PER_PIXEL,
        linestyle=(0, dashes) if dashes else "-",
        solid_capstyle="butt",
    )


def _polygons(area: Area, x: Floats, y: Floats) -> list[Artist]:
    pieces = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(y)))
    return [
        require("matplotlib.patches").Polygon(
            piece[~np.isnan(piece[:, 1])],
            facecolor=_color(area.color),
            alpha=area.opacity,
            linewidth=0,
        )
        for piece in pieces
        if len(piece)
    ]


def _markers(points: Points, xs: Floats, ys: Floats) -> list[Artist]:
    return [
        require("matplotlib.lines").Line2D(
            [x],
            [y],
            marker=_MARKERS[points.marker],
            markersize=points.size * _POINTS_PER_PIXEL,
            markerfacecolor=_color(fill),
            markeredgecolor=_color(points.outline),
            alpha=points.opacity,
            linestyle="",
            clip_on=False,
        )
        for x, y, fill in zip(xs, ys, cycle(points.fills))
    ]


def _texts(text: Text, xs: Floats, ys: Floats) -> list[Artist]:
    halo = require("matplotlib.patheffects").withStroke(linewidth=2.5, foreground="white")
    return [
        require("matplotlib.text").Text(
            x,
            y,
            words,
            color=_color(color),
            size=8,
            horizontalalignment=_ALIGNMENTS[text.align],
            verticalalignment="center",
            path_effects=[halo],
            **as_typed(words),
        )
        for x, y, words, color in zip(xs, ys, text.text, cycle(text.colors))
    ]
