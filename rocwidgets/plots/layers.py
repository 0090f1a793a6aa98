"""What a plot is made of. bqplot and matplotlib both draw from these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Line:
    """A polyline, broken wherever y is NaN. `width` is in pixels."""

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
    """Markers, `size` pixels across: "circle", "diamond", "square" or "triangle-up"."""

    x: ArrayLike
    y: ArrayLike
    colors: tuple[str, ...]
    marker: str = "circle"
    size: float = 8
    outline: str = "paper"
    # They stand at the edge for places beyond it, and are drawn hollow.
    off_axes: bool = False

    @property
    def fills(self) -> tuple[str, ...]:
        """The colours that are drawn."""
        return ("paper",) if self.off_axes else self.colors

    @property
    def key_color(self) -> str:
        """Its fill in a key: grey, as colours name classifiers, unless it is hollow."""
        return "paper" if self.fills == ("paper",) else "muted"


@dataclass(frozen=True, eq=False)
class Text:
    """Pieces of plain text, each centred on its position."""

    x: ArrayLike
    y: ArrayLike
    text: tuple[str, ...]
    colors: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Handles:
    """Invisible places that take the mouse. `tall` ones are strips, for picking an x alone."""

    x: ArrayLike
    y: ArrayLike
    tall: bool = False


Layer: TypeAlias = Line | Area | Points | Text | Handles


@dataclass(frozen=True)
class Axis:
    """An axis from `low` to `high`, with (position, label) ticks."""

    label: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    grid: bool = True
    # For a small figure, where `label` is too long.
    short_label: str = ""

    def to_unit(self, position: ArrayLike) -> Floats:
        """How far along the axis a position is, from 0 to 1."""
        return (np.asarray(position, dtype=np.float64) - self.low) / (self.high - self.low)

    def from_unit(self, share: ArrayLike) -> Floats:
        """The position so far along the axis."""
        return self.low + np.asarray(share, dtype=np.float64) * (self.high - self.low)


@dataclass(eq=False)
class Plot:
    """Named layers from back to front, with what is needed to read them and to use the mouse."""

    title: str
    x: Axis
    y: Axis
    subtitle: str = ""
    # What it is of, in full, for where no controls stand beside it.
    scope: str = ""
    # Its height over that of a square figure.
    stretch: float = 1
    layers: dict[str, Layer] = field(default_factory=dict)
    # What each kind of mark means: a sample layer (or None for a remark) and its words.
    key: list[tuple[Layer | None, str]] = field(default_factory=list)
    # The line of each series that has one here, for a legend where there are no toggles.
    legend: dict[Any, Layer] = field(default_factory=dict)
    # From a layer of handles and a handle's number to the lines of a tooltip.
    describe: Callable[[str, int], list[str]] | None = None
    # From where the mouse was pressed and where it is (None: it did not move) to new traits.
    pick: Callable[[tuple[float, float], tuple[float, float] | None], dict[str, Any]] | None = None

    def add(self, name: str, layer: Layer, meaning: str | None = None) -> None:
        """Put `layer` on top, and explain it in the key."""
        self.layers[name] = layer
        if meaning:
            self.key.append((layer, meaning))

    def say(self, *lines: str) -> None:
        """Write in the middle of a plot why it is empty."""
        heights = 0.5 + 0.06 * ((len(lines) - 1) / 2 - np.arange(len(lines)))
        x, y = self.x.from_unit(np.full(len(lines), 0.5)), self.y.from_unit(heights)
        self.add("remark", Text(x, y, lines, ("muted",)))


def remark_plot(title: str, remark: str) -> Plot:
    """A plot with nothing on it but the reason."""
    bare = Axis("", 0, 1, ((0, ""),), grid=False)
    plot = Plot(title, bare, bare)
    plot.say(remark)
    return plot


def broken_line(*pieces: tuple[ArrayLike, ArrayLike]) -> tuple[Floats, Floats]:
    """Join (x, y) pieces with gaps. Only y is NaN in a gap: a NaN x would end the whole line."""
    xs, ys = [np.empty(0)], [np.empty(0)]
    for x, y in pieces:
        x = np.asarray(x, dtype=np.float64)
        if len(x):
            xs += [x, x[-1:]]
            ys += [np.asarray(y, dtype=np.float64), np.array([np.nan])]
    return np.concatenate(xs)[:-1], np.concatenate(ys)[:-1]


def rectangle(
    left: float, right: float, low: float, high: float
) -> tuple[list[float], list[float]]:
    """The corners of a rectangle, for an `Area`."""
    return [left, right, right, left], [low, low, high, high]
