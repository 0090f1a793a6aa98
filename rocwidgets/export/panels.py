"""Fit a plot, and a legend below it, into the room that an axes has."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np

from rocwidgets.export.artists import artists_of, sample_of
from rocwidgets.export.fonts import as_typed
from rocwidgets.export.legends import Legend
from rocwidgets.plots.layers import Plot
from rocwidgets.support.extras import require

_PANEL_INCHES = 4.1
# Shares of the height of an axes: what its plot usually gets, and the most that its legend may.
_PLOT_SHARE, _MOST_FOR_LEGEND = 0.7, 0.85
_OURS = "rocwidgets legend"
_LINE_INCHES = 0.19
_COLUMNS = 3
# A plot this wide has text at full size.
_ROOMY_INCHES = 2.75
_SMALLEST_TEXT = 0.65
# A legend's longest line, its usual width at full size, and how much wider than its axes it may be.
_CHARACTERS, _LEGEND_INCHES, _OVERHANG_INCHES = 44, 3.3, 0.1
# From the axes down to the legend, past the ticks and their label.
_GAP_POINTS = 32


def _wrapped(words: str, characters: int = _CHARACTERS) -> str:
    return textwrap.fill(words, characters)


def _legend_lines(drawn: Plot, key: Legend) -> int:
    texts = [drawn.scope, *(words for _, words in key)]
    return sum(len(_wrapped(words).splitlines()) for words in texts)


def new_axes(plots: Sequence[Plot], keys: Sequence[Legend]) -> list[Any]:
    """Return an axes for each plot, on a figure that has room for all their legends."""
    lines = max(map(_legend_lines, plots, keys))
    stretch = max(drawn.stretch for drawn in plots)
    columns = 2 if len(keys) == 4 else min(len(keys), _COLUMNS)
    rows = math.ceil(len(keys) / columns)
    size = columns * _PANEL_INCHES, rows * (_PANEL_INCHES * stretch + 0.15 + lines * _LINE_INCHES)
    figure = require("matplotlib.figure").Figure(size, layout="constrained", facecolor="white")
    # The layout takes only two steps, so it starts near where it will end.
    figure.subplotpars.update(
        left=0.17 / columns, right=1, bottom=0, top=1 - 0.3 / size[1], hspace=0.05
    )
    # Lets a notebook show the figure without pyplot's inline back end.
    figure._repr_png_ = partial(image_bytes, figure, "png", 100)
    return [figure.add_subplot(rows, columns, at + 1) for at in range(len(keys))]


def image_bytes(figure: Any, kind: str, dpi: int = 300) -> bytes:
    """`figure` as the contents of a "png", "svg" or "pdf" file."""
    contents = BytesIO()
    figure.savefig(contents, format=kind, dpi=dpi, bbox_inches="tight")
    return contents.getvalue()


def draw_panel(axes: Any, drawn: Plot, key: Legend) -> None:
    """Draw on `axes`, with smaller text if they are small."""
    if _has_legend(axes):
        raise ValueError(
            "These axes hold a plot already, whose colours and legend a second would repeat. To "
            "draw several sets of results together, pass rw.Cohorts({name: results, ...})."
        )
    width, height = axes.get_position(original=True).size * axes.figure.bbox.size / axes.figure.dpi
    side = min(width, _PLOT_SHARE * height)
    scale = float(np.clip(side / _ROOMY_INCHES, _SMALLEST_TEXT, 1))
    title = ": ".join(filter(None, [drawn.title, drawn.subtitle]))
    axes.set_title(title, fontsize=11 * scale, **as_typed(title))
    axes.set_box_aspect(drawn.stretch)
    # A layout engine leaves too little room for the labels of a square that nearly fills its place.
    axes.set_anchor(
        "NW" if axes.get_figure(root=True).get_layout_engine() and width < side + 1.5 else "N"
    )
    for axis, spec in ((axes.xaxis, drawn.x), (axes.yaxis, drawn.y)):
        axis.set_label_text(spec.label, fontsize=10 * scale, **as_typed(spec.label))
        labels = [label for _, label in spec.ticks]
        places = [at for at, _ in spec.ticks]
        axis.set_ticks(places, labels, fontsize=9 * scale, **as_typed(*labels))
        axis.grid(spec.grid, **({"color": "#e6e6e6", "linewidth": 0.7} if spec.grid else {}))
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_zorder(3 + len(drawn.layers))
    for depth, layer in enumerate(drawn.layers.values(), start=3):
        for artist in artists_of(layer):
            artist.set_zorder(depth)
            axes.add_artist(artist)
    axes.set(xlim=(drawn.x.low, drawn.x.high), ylim=(drawn.y.low, drawn.y.high))
    if key:
        _add_legend(axes, drawn.scope, key, scale, width + _OVERHANG_INCHES)


def _add_legend(axes: Any, scope: str, key: Legend, scale: float, inches: float) -> None:
    gap = _GAP_POINTS * (1 + 3 * scale) / 4  # The ticks keep their length.
    scale = max(_SMALLEST_TEXT, min(scale, inches / _LEGEND_INCHES))
    below = require("matplotlib.transforms").offset_copy(
        axes.transAxes, axes.get_figure(root=True), y=-gap, units="points"
    )
    legend = axes.legend(
        [sample_of(layer) for layer, _ in key],
        ["-"] * len(key),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        frameon=False,
        fontsize=9 * scale,
        markerscale=scale,
        borderpad=0.1,
        labelspacing=0.3,
        alignment="left",
    )
    legend.set_label(_OURS)
    # Set afterwards, as matplotlib drops a label that starts with an underscore.
    for characters in range(_CHARACTERS, 8, -4):
        for label, (_, words) in zip(legend.get_texts(), key, strict=True):
            label.set(text=_wrapped(words, characters), **as_typed(words))
        legend.set_title(_wrapped(scope, characters))
        legend.get_title().set(fontsize=9 * scale, **as_typed(scope))
        if legend.get_window_extent().width <= inches * axes.figure.dpi:
            break
    if axes.get_subplotspec() is not None or axes.get_axes_locator() is None:
        axes.set_axes_locator(_AboveLegend(axes, gap + legend.borderaxespad * 9 * scale))


@dataclass(eq=False)
class _AboveLegend:
    """Places an axes so that its legend lies within the room that the axes was given.

    Outside it, the legend would fall off a plain figure, and a layout engine would shrink the
    square axes anew at every draw.
    """

    axes: Any
    gap_points: float

    def get_subplotspec(self) -> Any:
        """`tight_layout` asks a locator for this."""
        return self.axes.get_subplotspec()

    def __call__(self, axes: Any, renderer: Any) -> Any:
        room, figure = axes.get_position(original=True).frozen(), axes.figure
        if _has_legend(axes):
            # Neighbours stay the same size, however long each one's legend is.
            legends = [other.get_legend() for other in (axes, *figure.axes) if _has_legend(other)]
            pixels = max(legend.get_window_extent(renderer).height for legend in legends)
            pixels += self.gap_points * figure.dpi / 72
            room.y0 += min(pixels / figure.bbox.height, _MOST_FOR_LEGEND * room.height)
        return room


def _has_legend(axes: Any) -> bool:
    """Whether the legend that was put below `axes` is still there."""
    legend = axes.get_legend()
    return legend is not None and legend.get_label() == _OURS and bool(legend.get_visible())
