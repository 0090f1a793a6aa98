"""Fit a plot, and a legend below it, into the room that an axes has."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, cast

import numpy as np

from rocwidgets.export.artists import artists_of, sample_of
from rocwidgets.export.fonts import as_typed
from rocwidgets.plots.layers import Axis, Key, Plot
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import XAxis, YAxis
    from matplotlib.backend_bases import RendererBase
    from matplotlib.figure import Figure
    from matplotlib.gridspec import SubplotSpec
    from matplotlib.legend import Legend
    from matplotlib.transforms import Bbox

POINTS_PER_INCH = 72
_PANEL_INCHES = 4.1
_LINE_INCHES = 0.19
_CHARACTER_INCHES = 0.07
_USUAL_TICK_CHARACTERS = 8
# The share of its length that a slanted name is high.
_SLANT = 0.7
_MOST_COLUMNS = 3
# Shares of the height of an axes: what its plot usually gets, and the most that its legend may.
_PLOT_SHARE = 0.7
_MOST_FOR_LEGEND = 0.85
# A plot this wide has text at full size. In smaller ones it shrinks, down to `_SMALLEST_SCALE`.
_ROOMY_INCHES = 2.75
_SMALLEST_SCALE = 0.65
_TITLE_POINTS = 11
_LABEL_POINTS = 10
_SMALL_TEXT_POINTS = 9
# A legend's longest line, its usual width at full size, and how much wider than its axes it may be.
_LEGEND_CHARACTERS = 44
_LEGEND_INCHES = 3.3
_OVERHANG_INCHES = 0.1
# A legend of more entries than this has lines of up to so many characters.
_LONG_LEGEND = 20
_MOST_LEGEND_CHARACTERS = 90
# From the axes down to the legend, past the ticks and their label.
_GAP_POINTS = 32
# The label by which a legend that was made here is told from a user's own.
_LEGEND_LABEL = "rocwidgets legend"
# The z-order of the first layer, which is above matplotlib's grid and ticks.
_FIRST_ZORDER = 3


def _legend_characters(key: Key) -> int:
    """Return the length of a legend's longest line. A long legend is widened, to stay shorter."""
    if len(key) <= _LONG_LEGEND:
        return _LEGEND_CHARACTERS
    longest = max(len(words) for _, words in key)
    return int(np.clip(longest, _LEGEND_CHARACTERS, _MOST_LEGEND_CHARACTERS))


def _legend_height(plot: Plot, key: Key) -> float:
    """Return the inches that a plot's legend takes."""
    texts = [plot.scope, *(words for _, words in key)]
    characters = _legend_characters(key)
    return sum(len(textwrap.wrap(words, characters)) for words in texts) * _LINE_INCHES


def _panel_width(key: Key) -> float:
    """Return the inches that a plot with this legend takes, without names beside it."""
    return _PANEL_INCHES + (_legend_characters(key) - _LEGEND_CHARACTERS) * _CHARACTER_INCHES


def names_width(plot: Plot) -> float:
    """Return the inches that whole names beside a plot take, beyond those of usual ticks."""
    longest = max((len(name) for _, name in plot.y.whole_ticks), default=0)
    return max(0, longest - _USUAL_TICK_CHARACTERS) * _CHARACTER_INCHES


def names_height(plot: Plot) -> float:
    """Return the inches that slanted names below a plot take, beyond those of usual ticks."""
    if not plot.x.slanted:
        return 0
    return _SLANT * max(len(name) for _, name in plot.x.ticks) * _CHARACTER_INCHES


def new_axes(plots: Sequence[Plot], keys: Sequence[Key]) -> list[Axes]:
    """Return an axes for each plot, on a figure that has room for all their legends and names."""
    columns = 2 if len(plots) == 4 else min(len(plots), _MOST_COLUMNS)
    rows = math.ceil(len(plots) / columns)
    panel_widths = [max(map(_panel_width, keys[column::columns])) for column in range(columns)]
    names_widths = [max(map(names_width, plots[column::columns])) for column in range(columns)]
    width = sum(panel_widths) + sum(names_widths)
    # Plots of one shape keep one size, so each leaves room for the longest of their legends.
    height = rows * max(
        _panel_width(key) * plot.stretch
        + 0.15
        + _legend_height(other, other_key)
        + names_height(other)
        for plot, key in zip(plots, keys, strict=True)
        for other, other_key in zip(plots, keys, strict=True)
        if other.stretch == plot.stretch
    )
    figure = require("matplotlib.figure").Figure(
        (width, height), layout="constrained", facecolor="white"
    )
    # The layout takes only two steps, so it starts near where it will end.
    figure.subplotpars.update(
        left=(0.17 * _PANEL_INCHES + names_widths[0]) / width,
        right=1,
        bottom=0,
        top=1 - 0.3 / height,
        hspace=0.05,
    )
    # Lets a notebook show the figure without pyplot's inline back end.
    figure._repr_png_ = partial(image_bytes, figure, "png", 100)
    grid = figure.add_gridspec(rows, columns, width_ratios=panel_widths)
    return [figure.add_subplot(grid[index]) for index in range(len(plots))]


def root_figure(axes: Axes) -> Figure:
    """Return the whole figure that holds `axes`, even if they are in a subfigure."""
    return cast("Figure", axes.get_figure(root=True))


def image_bytes(figure: Figure, kind: str, dpi: int = 300) -> bytes:
    """Return `figure` as the contents of a "png", "svg" or "pdf" file."""
    contents = BytesIO()
    figure.savefig(contents, format=kind, dpi=dpi, bbox_inches="tight")
    return contents.getvalue()


def draw_panel(axes: Axes, plot: Plot, key: Key) -> None:
    """Draw `plot` on `axes` with `key` as its legend. Small axes get smaller text."""
    if _legend_below(axes):
        raise ValueError(
            "These axes hold a plot already, whose colours and legend a second would repeat. To "
            "draw several sets of results together, pass rw.Cohorts({name: results, ...})."
        )
    room = axes.get_position(original=True)
    width = room.width * axes.figure.bbox.width / axes.figure.dpi
    height = room.height * axes.figure.bbox.height / axes.figure.dpi
    side = min(width, _PLOT_SHARE * height)
    scale = float(np.clip(side / _ROOMY_INCHES, _SMALLEST_SCALE, 1))
    title = ": ".join(filter(None, [plot.title, plot.subtitle]))
    axes.set_title(title, fontsize=_TITLE_POINTS * scale, **as_typed(title))
    axes.set_box_aspect(plot.stretch)
    # A layout engine leaves too little room for the labels of a square that nearly fills its place.
    is_tight = root_figure(axes).get_layout_engine() is not None and width < side + 1.5
    axes.set_anchor("NW" if is_tight else "N")
    _draw_axis(axes.xaxis, plot.x, scale)
    _draw_axis(axes.yaxis, plot.y, scale)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_zorder(_FIRST_ZORDER + len(plot.layers))
    for zorder, layer in enumerate(plot.layers.values(), start=_FIRST_ZORDER):
        for artist in artists_of(layer):
            artist.set_zorder(zorder)
            axes.add_artist(artist)
    axes.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    if key:
        _add_legend(axes, plot, key, scale, width + _OVERHANG_INCHES)


def _draw_axis(target: XAxis | YAxis, axis: Axis, scale: float) -> None:
    target.set_label_text(axis.label, fontsize=_LABEL_POINTS * scale, **as_typed(axis.label))
    positions = [position for position, _ in axis.whole_ticks or axis.ticks]
    labels = [label for _, label in axis.whole_ticks or axis.ticks]
    target.set_ticks(positions, labels, fontsize=_SMALL_TEXT_POINTS * scale, **as_typed(*labels))
    if axis.slanted:
        for label in target.get_ticklabels():
            label.set(rotation=45, rotation_mode="anchor", horizontalalignment="right")
    if axis.grid:
        target.grid(True, color="#e6e6e6", linewidth=0.7)
    else:
        target.grid(False)


def _add_legend(axes: Axes, plot: Plot, key: Key, scale: float, inches: float) -> None:
    """Put a legend that is at most `inches` wide below `axes`, titled with the plot's scope."""
    scope = plot.scope
    gap = _GAP_POINTS * (1 + 3 * scale) / 4  # The ticks keep their length.
    gap += names_height(plot) * POINTS_PER_INCH * scale
    scale = max(_SMALLEST_SCALE, min(scale, inches / _LEGEND_INCHES))
    font_size = _SMALL_TEXT_POINTS * scale
    below = require("matplotlib.transforms").offset_copy(
        axes.transAxes, root_figure(axes), y=-gap, units="points"
    )
    legend = axes.legend(
        [sample_of(layer) for layer, _ in key],
        ["-"] * len(key),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        frameon=False,
        fontsize=font_size,
        markerscale=scale,
        borderpad=0.1,
        labelspacing=0.3,
        alignment="left",
    )
    legend.set_label(_LEGEND_LABEL)
    # The words are set afterwards, as matplotlib drops a label that starts with an underscore.
    # Their lines get shorter until the legend fits.
    for characters in range(_legend_characters(key), 8, -4):
        for label, (_, words) in zip(legend.get_texts(), key, strict=True):
            label.set(text=textwrap.fill(words, characters), **as_typed(words))
        legend.set_title(textwrap.fill(scope, characters))
        legend.get_title().set(fontsize=font_size, **as_typed(scope))
        if legend.get_window_extent().width <= inches * axes.figure.dpi:
            break
    is_inset = axes.get_subplotspec() is None and axes.get_axes_locator() is not None
    if not is_inset:
        axes.set_axes_locator(_AboveLegend(axes, gap + legend.borderaxespad * font_size))


@dataclass(eq=False)
class _AboveLegend:
    """A locator that keeps an axes' legend within the room that the axes was given.

    Outside it, the legend would fall off a plain figure, and a layout engine would shrink the
    square axes anew at every draw.
    """

    axes: Axes
    gap_points: float

    def get_subplotspec(self) -> SubplotSpec | None:
        """Return the axes' place in its grid, for which `tight_layout` asks a locator."""
        return self.axes.get_subplotspec()

    def __call__(self, _: object, renderer: RendererBase) -> Bbox:
        axes = self.axes
        room = axes.get_position(original=True).frozen()
        if _legend_below(axes):
            figure = axes.figure
            # Neighbours of one shape stay the same size, however long each one's legend is.
            shape = axes.get_box_aspect()
            alike = [other for other in figure.axes if other.get_box_aspect() == shape]
            legends = filter(None, map(_legend_below, (axes, *alike)))
            pixels = max(legend.get_window_extent(renderer).height for legend in legends)
            pixels += self.gap_points * figure.dpi / POINTS_PER_INCH
            room.y0 += min(pixels / figure.bbox.height, _MOST_FOR_LEGEND * room.height)
        return room


def _legend_below(axes: Axes) -> Legend | None:
    """Return the legend that was put below `axes`, if it is still there."""
    legend = axes.get_legend()
    if legend is not None and legend.get_label() == _LEGEND_LABEL and legend.get_visible():
        return legend
    return None
