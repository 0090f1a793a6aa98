"""Each layer as matplotlib's artists."""

from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from rocwidgets.export.fonts import as_typed
from rocwidgets.plots.layers import Area, Layer, Line, Points, Text
from rocwidgets.plots.style import DASH_PATTERNS
from rocwidgets.support.extras import require

_THEME = {"ink": "#222222", "muted": "#8a8f98", "paper": "#ffffff"}
_MARKERS = {"circle": "o", "diamond": "d", "square": "s", "triangle-up": "^"}
_POINTS_A_PIXEL = 0.75


def sample_of(layer: Layer | None) -> Any:
    """What stands for `layer` in a legend; for None, nothing to see."""
    if isinstance(layer, Area):
        return artists_of(replace(layer, x=[0, 1, 1], y=[0, 0, 1]))[0]
    return artists_of(replace(layer, x=[0], y=[0]) if layer else Line([], [], "paper", 0))[0]


def _color(color: str) -> str:
    return _THEME.get(color, color)


def artists_of(layer: Layer) -> list[Any]:
    """What draws `layer`. Handles draw nothing."""
    line = require("matplotlib.lines").Line2D
    x, y = np.asarray(layer.x, dtype=np.float64), np.asarray(layer.y, dtype=np.float64)
    match layer:
        case Line():
            dashes = [length / max(layer.width, 1) for length in DASH_PATTERNS[layer.dash]]
            style = {"lw": layer.width * _POINTS_A_PIXEL, "ls": (0, dashes) if dashes else "-"}
            return [
                line(
                    x,
                    y,
                    color=_color(layer.color),
                    alpha=layer.opacity,
                    solid_capstyle="butt",
                    **style,
                )
            ]
        case Area():
            polygon = require("matplotlib.patches").Polygon
            pieces = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(y)))
            style = {"facecolor": _color(layer.color), "alpha": layer.opacity, "linewidth": 0}
            return [
                polygon(piece[~np.isnan(piece[:, 1])], **style) for piece in pieces if len(piece)
            ]
        case Points():
            size = layer.size * _POINTS_A_PIXEL
            style = {"marker": _MARKERS[layer.marker], "ms": size, "mec": _color(layer.outline)}
            places = zip(x, y, cycle(layer.fills))
            return [
                line([x], [y], mfc=_color(c), ls="", clip_on=False, **style) for x, y, c in places
            ]
        case Text():
            halo = require("matplotlib.patheffects").withStroke(linewidth=2.5, foreground="white")
            label = partial(require("matplotlib.text").Text, ha="center", va="center")
            return [
                label(x, y, words, color=_color(c), size=8, path_effects=[halo], **as_typed(words))
                for x, y, words, c in zip(x, y, layer.text, cycle(layer.colors))
            ]
    return []
