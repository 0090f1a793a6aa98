"""The same layers, drawn by matplotlib for papers and slides."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import cycle
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.core.wording import listing, percent
from rocwidgets.data.results import Results
from rocwidgets.extras import require
from rocwidgets.plots.layers import Area, Layer, Line, Plot, Points, Text
from rocwidgets.plots.style import DASH_PATTERNS
from rocwidgets.plots.views import VIEWS
from rocwidgets.plots.words import area_text, area_texts

_THEME = {"ink": "#222222", "muted": "#8a8f98", "paper": "#ffffff"}
_MARKERS = {"circle": "o", "diamond": "d", "square": "s", "triangle-up": "^"}
_POINTS_A_PIXEL = 0.75
_PANEL_INCHES = 4.1
_LINE_INCHES = 0.19
_COLUMNS = 3
# Users' text stays text: no $ starts a formula, and no TeX runs.
_PLAIN = {"parse_math": False, "usetex": False}


def plot(
    analysis: Analysis | Results, views: str | Sequence[str] = ("roc", "det"), *, ax: Any = None
) -> Any:
    """Draw views of `analysis` as they are now, and return the `matplotlib.figure.Figure`.

    The views are "roc", "det", "pr", "scores", "rates", "cost" and "classes". `ax` is one of your
    own axes for each view; without it a new figure is made, which pyplot does not track.

    >>> figure = rw.plot(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), views="roc")
    >>> figure.axes[0].get_title()
    'ROC curve'
    """
    if isinstance(analysis, Results):
        analysis = Analysis(analysis)
    if not isinstance(analysis, Analysis):
        raise TypeError(f"plot needs an Analysis or Results, not {type(analysis).__name__}.")
    views = [views] if isinstance(views, str) else list(views)
    if not views or not set(views) <= set(VIEWS):
        raise ValueError(f"views must be among {listing(VIEWS)}, not {views!r}.")
    if ax is not None and np.size(ax) != len(views):
        raise ValueError(
            f"There are {len(views)} views but {np.size(ax)} axes. Pass one axes for each view, "
            "or choose fewer, such as views='roc'."
        )
    with analysis.jobs.blocking():
        plots = [VIEWS[view](analysis) for view in views]
        keys = [_key(drawn, plots[:at]) for at, drawn in enumerate(plots)]
        for view, drawn, key in zip(views, plots, keys, strict=True):
            key[:0] = [(line, name + _figures(analysis, view, name)) for line, name in drawn.legend]
    all_axes = _new_axes(keys) if ax is None else np.ravel(ax).tolist()
    for axes, drawn, key in zip(all_axes, plots, keys, strict=True):
        _draw(axes, drawn, key)
    return all_axes[0].get_figure(root=True)


def _figures(analysis: Analysis, view: str, name: str) -> str:
    """What a legend says after a classifier's name: the numbers that go with this view."""
    curve, merged = analysis.curve(name), analysis.averaging == "merge"
    rows = "" if merged else "merged rows: "
    if view == "det":
        lowest = analysis.best_points[name].dcf
        return f" ({rows}EER {percent(curve.eer, 3)}, minDCF {lowest:.3g})"
    if view == "pr":
        return f" ({rows}AP {curve.average_precision_at(analysis.prior):.3f})"
    if view != "roc":
        return ""
    if merged:
        interval = analysis.results.auc_interval_or_reason(name, analysis.target)
        area, ends = area_texts(curve.auc, interval)
        return f" (AUC {area}, 95% CI {ends})" if ends else f" (AUC {area})"
    mean, sd = analysis.scene.folds(name).auc
    return f" (folds' mean AUC {area_text(mean)}" + (")" if math.isnan(sd) else f", SD {sd:.3f})")


def _key(drawn: Plot, earlier: Sequence[Plot]) -> list[tuple[Layer | None, str]]:
    """What the `earlier` keys do not explain, with markers in grey: colours name classifiers."""
    explained = {(type(layer), words) for other in earlier for layer, words in other.key}
    return [
        (replace(layer, colors=("muted",)) if isinstance(layer, Points) else layer, words)
        for layer, words in drawn.key
        if (type(layer), words) not in explained
    ]


def _wrapped(words: str) -> str:
    return textwrap.fill(words, 44)


def _new_axes(keys: Sequence[Sequence[tuple[Layer | None, str]]]) -> list[Any]:
    lines = max(sum(_wrapped(words).count("\n") + 1 for _, words in key) for key in keys)
    columns = 2 if len(keys) == 4 else min(len(keys), _COLUMNS)
    rows = math.ceil(len(keys) / columns)
    size = columns * _PANEL_INCHES, rows * (_PANEL_INCHES + 0.15 + lines * _LINE_INCHES)
    figure = require("matplotlib.figure").Figure(size, layout="constrained", facecolor="white")
    # Lets a notebook show the figure without pyplot's inline back end.
    figure._repr_png_ = partial(image_bytes, figure, "png", 100)
    return [figure.add_subplot(rows, columns, at + 1, anchor="N") for at in range(len(keys))]


def image_bytes(figure: Any, kind: str, dpi: int = 300) -> bytes:
    """`figure` as the contents of a "png", "svg" or "pdf" file."""
    contents = BytesIO()
    figure.savefig(contents, format=kind, dpi=dpi, bbox_inches="tight")
    return contents.getvalue()


def _draw(axes: Any, drawn: Plot, key: Sequence[tuple[Layer | None, str]]) -> None:
    axes.set_title(drawn.title, fontsize=11, **_PLAIN)
    axes.set_box_aspect(1)
    for axis, spec in ((axes.xaxis, drawn.x), (axes.yaxis, drawn.y)):
        axis.set_label_text(spec.label, fontsize=10, **_PLAIN)
        axis.set_ticks([at for at, _ in spec.ticks], [label for _, label in spec.ticks], fontsize=9)
        axis.grid(spec.grid, **({"color": "#e6e6e6", "linewidth": 0.7} if spec.grid else {}))
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_zorder(3 + len(drawn.layers))
    for depth, layer in enumerate(drawn.layers.values(), start=3):
        for artist in _artists(layer):
            artist.set_zorder(depth)
            axes.add_artist(artist)
    axes.set(xlim=(drawn.x.low, drawn.x.high), ylim=(drawn.y.low, drawn.y.high))
    if key:
        below = require("matplotlib.transforms").offset_copy(
            axes.transAxes, axes.get_figure(root=True), y=-32, units="points"
        )
        legend = axes.legend(
            [_sample(layer) for layer, _ in key],
            ["-"] * len(key),
            loc="upper left",
            bbox_to_anchor=(-0.1, 0),
            bbox_transform=below,
            frameon=False,
            fontsize=9,
            labelspacing=0.3,
        )
        # Set afterwards, as matplotlib drops a label that starts with an underscore.
        for label, (_, words) in zip(legend.get_texts(), key, strict=True):
            label.set(text=_wrapped(words), **_PLAIN)


def _sample(layer: Layer | None) -> Any:
    if isinstance(layer, Area):
        return _artists(replace(layer, x=[0, 1, 1], y=[0, 0, 1]))[0]
    return _artists(replace(layer, x=[0], y=[0]) if layer else Line([], [], "paper", 0))[0]


def _color(color: str) -> str:
    return _THEME.get(color, color)


def _artists(layer: Layer) -> list[Any]:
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
            places = zip(x, y, cycle(layer.colors))
            return [
                line([x], [y], mfc=_color(c), ls="", clip_on=False, **style) for x, y, c in places
            ]
        case Text():
            halo = require("matplotlib.patheffects").withStroke(linewidth=2.5, foreground="white")
            label = partial(require("matplotlib.text").Text, ha="center", va="center", **_PLAIN)
            return [
                label(x, y, words, color=_color(c), size=8, path_effects=[halo])
                for x, y, words, c in zip(x, y, layer.text, cycle(layer.colors))
            ]
    return []
