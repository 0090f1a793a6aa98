"""What a plot is made of. bqplot and matplotlib both draw from these.

A `Plot` is two axes and a stack of named layers: `Line`, `Area`, `Points`, `Text` and `Handles`.
Positions are in the units of the axes. A colour is "#rrggbb", or one of "ink", "muted" and
"paper", which follow the theme. `views.py` shows how to make a plot into a view.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis.series import Series
from rocwidgets.plots.ticks import Ticks, linear_ticks
from rocwidgets.support.arrays import Floats

# An (x, y) position, and the (low, high) ends of a stretch of one axis.
Place: TypeAlias = tuple[float, float]
Range: TypeAlias = tuple[float, float]
# New values for traits of the analysis, by name.
Traits: TypeAlias = dict[str, Any]

# Room at each end of a linear axis, so that a curve along its edge is seen whole.
_PADDING = 0.02
# From one line of a remark to the next, as a share of the y axis.
_REMARK_LINE_HEIGHT = 0.06


@dataclass(frozen=True, eq=False)
class Line:
    """A polyline, broken wherever y is NaN.

    `width` is in pixels, and `dash` is "solid", "dashed", "dotted" or "dash_dotted".
    """

    x: ArrayLike
    y: ArrayLike
    color: str
    width: float = 2
    dash: str = "solid"
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Area:
    """Filled polygons, parted wherever y is NaN."""

    x: ArrayLike
    y: ArrayLike
    color: str
    opacity: float = 0.15


@dataclass(frozen=True, eq=False)
class Points:
    """Markers that are `size` pixels across. `colors` has one colour, or one for each marker.

    `marker` is "circle", "diamond", "square", "cross", "triangle-up" or "triangle-down".
    """

    x: ArrayLike
    y: ArrayLike
    colors: tuple[str, ...]
    marker: str = "circle"
    size: float = 8
    outline: str = "paper"
    # Whether the markers stand at the edge for places beyond it. They are then drawn hollow.
    off_axes: bool = False
    opacity: float = 1

    @property
    def fills(self) -> tuple[str, ...]:
        """The colours that fill the markers."""
        return ("paper",) if self.off_axes else self.colors

    @property
    def key_color(self) -> str:
        """The fill of a sample in the key, which is grey or hollow because colours name series."""
        return self.fills[0] if set(self.fills) in ({"paper"}, {"ink"}) else "muted"


@dataclass(frozen=True, eq=False)
class Text:
    """Pieces of plain text, whose "start", "middle" or "end" stands at their positions."""

    x: ArrayLike
    y: ArrayLike
    text: tuple[str, ...]
    colors: tuple[str, ...]
    align: str = "middle"


@dataclass(frozen=True, eq=False)
class Handles:
    """Invisible places that take the mouse. `tall` ones are strips, for picking an x alone.

    `tiles` are small squares that hardly overlap, for picking a cell.
    """

    x: ArrayLike
    y: ArrayLike
    tall: bool = False
    tiles: bool = False

    def place(self, index: int) -> Place:
        """Return the position of one handle."""
        return np.asarray(self.x)[index], np.asarray(self.y)[index]


Layer: TypeAlias = Line | Area | Points | Text | Handles
# What each kind of mark means: a sample layer (or None for a note) and its words.
Key: TypeAlias = list[tuple[Layer | None, str]]


@dataclass(frozen=True)
class Axis:
    """An axis from `low` to `high`, with (position, label) ticks."""

    label: str
    low: float
    high: float
    ticks: Ticks
    grid: bool = True
    # For a small figure, where `label` is too long.
    short_label: str = ""
    # For a saved figure, where the labels of `ticks` are names that were shortened.
    whole_ticks: Ticks = ()
    # Whether the labels of `ticks` are too long to stand side by side, and so are set aslant.
    slanted: bool = False

    def to_unit(self, position: ArrayLike) -> Floats:
        """Return how far along the axis a position is, from 0 to 1."""
        return (np.asarray(position, dtype=np.float64) - self.low) / (self.high - self.low)

    def from_unit(self, share: ArrayLike) -> Floats:
        """Return the position that lies this share of the way along the axis."""
        return self.low + np.asarray(share, dtype=np.float64) * (self.high - self.low)


def linear_axis(label: str, ends: Range, *, horizontal: bool, as_percent: bool = False) -> Axis:
    """Return an axis with round ticks, and a little room beyond both `ends`."""
    low, high = ends
    room = _PADDING * (high - low)
    ticks = linear_ticks(low, high, as_percent=as_percent, horizontal=horizontal)
    return Axis(label, low - room, high + room, ticks)


def rate_axis(label: str, rates: Range, *, horizontal: bool) -> Axis:
    """Return a `linear_axis` whose ticks are in per cent."""
    return linear_axis(label, rates, horizontal=horizontal, as_percent=True)


@dataclass(eq=False)
class Plot:
    """Named layers from back to front, with what is needed to read them and to use the mouse."""

    title: str
    x: Axis
    y: Axis
    subtitle: str = ""
    # The class, cohort, prior and fold mode that it shows, for where no controls stand beside it.
    scope: str = ""
    # Its height over that of a square figure.
    stretch: float = 1
    layers: dict[str, Layer] = field(default_factory=dict)
    key: Key = field(default_factory=list)
    # The tooltip of each entry of the key, by its words.
    hints: dict[str, str] = field(default_factory=dict)
    # The words of the entries that only name a familiar mark. A saved figure leaves those out.
    glossary: set[str] = field(default_factory=set)
    # For words of the key that hold a shortened name, those that a saved figure has instead.
    in_full: dict[str, str] = field(default_factory=dict)
    # The line of each series that has one here, for the legend of an exported figure.
    legend: dict[Series, Layer] = field(default_factory=dict)
    # From the name of a layer of handles and a handle's index to the lines of a tooltip.
    describe: Callable[[str, int], list[str]] | None = None
    # From where the mouse was pressed and where it is (None if it did not move) to new traits.
    pick: Callable[[Place, Place | None], Traits] | None = None

    def copy(self) -> Self:
        """Return the same plot, to which layers and notes can be added without changing this."""
        return replace(
            self,
            layers=dict(self.layers),
            key=list(self.key),
            hints=dict(self.hints),
            glossary=set(self.glossary),
            in_full=dict(self.in_full),
            legend=dict(self.legend),
        )

    def add(
        self,
        name: str,
        layer: Layer,
        meaning: str | None = None,
        hint: str = "",
        *,
        glossary: bool = False,
    ) -> None:
        """Put `layer` on top, and `explain` it if it has a `meaning`."""
        self.layers[name] = layer
        if meaning:
            self.explain(layer, meaning, hint, glossary=glossary)

    def explain(
        self, sample: Layer | None, words: str, hint: str = "", *, glossary: bool = False
    ) -> None:
        """Add an entry to the key, with `hint` as its tooltip."""
        self.key.append((sample, words))
        self.hints[words] = hint
        if glossary:
            self.glossary.add(words)

    def add_curve(self, series: Series, line: Line) -> None:
        """Put the line of a series on top, and list that series in the legend."""
        self.add(series.layer_name("curve"), line)
        self.legend[series] = line

    def note(self, words: str, hint: str = "") -> None:
        """Add words without a sample to the key."""
        self.explain(None, words, hint)

    def note_on(self, short_name: str, name: str, rest: str, hint: str = "") -> None:
        """Add a note that starts with a `short_name` on screen, and with `name` when saved."""
        self.note(short_name + rest, hint)
        self.in_full[short_name + rest] = name + rest

    def say(self, *lines: str) -> None:
        """Write in the middle of the plot why it is empty."""
        steps_above_middle = (len(lines) - 1) / 2 - np.arange(len(lines))
        x = self.x.from_unit(np.full(len(lines), 0.5))
        y = self.y.from_unit(0.5 + _REMARK_LINE_HEIGHT * steps_above_middle)
        self.add("remark", Text(x, y, lines, ("muted",)))

    def follow_mouse_along_x(
        self, tooltip_at: Callable[[float], list[str]], traits_at: Callable[[float], Traits]
    ) -> None:
        """Show `tooltip_at(x)` on hover, and set `traits_at(x)` on a click or a drag."""
        handles = strips(self.x, self.y)
        self.add("handles", handles)
        self.describe = lambda _, index: tooltip_at(handles.place(index)[0])
        self.pick = lambda pressed, moved: traits_at((moved or pressed)[0])


def remark_plot(title: str, *remark: str) -> Plot:
    """Return a plot with nothing on it but the lines that say why it is empty."""
    bare = Axis("", 0, 1, ((0, ""),), grid=False)
    plot = Plot(title, bare, bare)
    plot.say(*remark)
    return plot


@lru_cache(maxsize=8)
def strips(x: Axis, y: Axis, columns: int = 40, rows: int = 7) -> Handles:
    """Return a grid of tall handles that covers a whole plot."""
    u, v = np.meshgrid(np.linspace(0, 1, columns), (np.arange(rows) + 0.5) / rows)
    return Handles(x.from_unit(u.ravel()), y.from_unit(v.ravel()), tall=True)


def broken_line(*pieces: tuple[ArrayLike, ArrayLike]) -> tuple[Floats, Floats]:
    """Join (x, y) pieces with gaps. Only y is NaN in a gap: a NaN x would end the whole line."""
    xs = [np.empty(0)]
    ys = [np.empty(0)]
    for x, y in pieces:
        x = np.asarray(x, dtype=np.float64)
        if len(x):
            xs += [x, x[-1:]]
            ys += [np.asarray(y, dtype=np.float64), np.array([np.nan])]
    return np.concatenate(xs)[:-1], np.concatenate(ys)[:-1]


def rectangle(
    left: float, right: float, low: float, high: float
) -> tuple[list[float], list[float]]:
    """Return the x and the y of a rectangle's corners, for an `Area`."""
    return [left, right, right, left], [low, low, high, high]
