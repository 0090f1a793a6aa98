"""The bqplot renderer, which keeps a mark for each layer and sends only what changed."""

from collections.abc import Callable
from typing import Any

import bqplot as bq
import numpy as np
from ipywidgets import Layout

from rocwidgets.plots.glyphs import css_color
from rocwidgets.plots.layers import Area, Axis, Handles, Layer, Line, Plot, Points, Text
from rocwidgets.plots.ticks import PLOT_PIXELS
from rocwidgets.widgets import marks
from rocwidgets.widgets.panel import WidgetOwner

# Left and right add up to top and bottom, so that a square figure has a square plot area.
_MARGIN = {"top": 22, "bottom": 46, "left": 54, "right": 14}
_SMALLEST_FIGURE = PLOT_PIXELS + _MARGIN["top"] + _MARGIN["bottom"]
_MOST_HIDDEN_MARKS = 60
# bqplot sizes a marker by its area in square pixels.
_STRIP_AREA = 1100
_HANDLE_AREA = 260
_TILE_AREA = 4  # The style sheet adds a stroke that grows with the figure.
_MARKER_FILL = 0.8  # The share of its bounding square that a marker covers.
# Tick labels of more characters than this need a wider left margin.
_SHORT_TICK_LABEL = 4
_WIDE_LEFT_MARGIN = 80
_NAME_CHARACTER_PIXELS = 7
_NAME_GAP_PIXELS = 14
# The share of its length that a slanted name is high, with its own thickness.
_SLANT = 0.8
# The room for the label of an axis of names, and from the edge of that room to the label's foot.
_LABEL_PIXELS = 20
_LABEL_EDGE_PIXELS = 5
# The pixels from an axis to its label. Without a grid, ticks stick out and push it further.
_LABEL_OFFSET = 41
_LABEL_OFFSET_UNDER_GRID = 37
_LABEL_OFFSET_BESIDE_LONG_TICKS = 67


def _mark_for(layer: Layer) -> tuple[type[bq.Mark], dict[str, Any]]:
    """Return the kind of mark that draws `layer`, and its traits other than x and y."""
    match layer:
        case Line():
            return marks.ThemedLines, {
                "colors": [css_color(layer.color)],
                "stroke_width": layer.width,
                "line_style": layer.dash,
                "opacities": [layer.opacity],
                "enable_hover": False,
            }
        case Area():
            return marks.ThemedLines, {
                "fill": "inside",
                "fill_colors": [css_color(layer.color)],
                "fill_opacities": [layer.opacity],
                "stroke_width": 0,
                "enable_hover": False,
            }
        case Points():
            return marks.ThemedScatter, {
                "colors": [css_color(color) for color in layer.fills or ["ink"]],
                "opacities": [layer.opacity],
                "marker": layer.marker,
                "default_size": round(_MARKER_FILL * layer.size**2),
                "stroke": css_color(layer.outline),
                "stroke_width": 1.6 if layer.outline == "ink" else 1.0,
                "apply_clip": False,
                "enable_hover": False,
            }
        case Text():
            return marks.ThemedLabel, {
                "text": np.array(layer.text, dtype=str),
                "colors": [css_color(color) for color in layer.colors or ["ink"]],
                "default_size": 12,
                "align": layer.align,
                "enable_hover": False,
            }
        case Handles():
            marker, area = _handle_shape(layer)
            return marks.ThemedScatter, {
                "opacities": [0.0],
                "marker": marker,
                "default_size": area,
                "default_skew": 1.0,
                "drag_size": 1.0,
                "enable_move": True,
                "tooltip_style": {"opacity": 1},
            }


def _handle_shape(handles: Handles) -> tuple[str, int]:
    """Return the marker of these handles, and its area."""
    if handles.tiles:
        return "square", _TILE_AREA
    return ("rectangle", _STRIP_AREA) if handles.tall else ("circle", _HANDLE_AREA)


def _same(old: Any, new: Any) -> bool:
    if isinstance(new, np.ndarray):  # As bytes, so that a gap's NaN equals itself.
        return bool(old.shape == new.shape and old.tobytes() == new.tobytes())
    return bool(old == new)


def _longest_tick_label(axis: Axis) -> int:
    return max((len(label) for _, label in axis.ticks), default=0)


def _names_pixels(axis: Axis) -> int:
    """Return how far the names at the ticks reach from their axis."""
    length = _NAME_CHARACTER_PIXELS * _longest_tick_label(axis)
    return round(length * (_SLANT if axis.slanted else 1)) + _NAME_GAP_PIXELS


def _bottom_margin(x_axis: Axis) -> int:
    """Return the pixels that the ticks and the label of the horizontal axis need."""
    return _names_pixels(x_axis) + _LABEL_PIXELS if x_axis.slanted else _MARGIN["bottom"]


def _left_margin(y_axis: Axis) -> int:
    """Return the pixels that the ticks and the label of the vertical axis need."""
    longest = _longest_tick_label(y_axis)
    if not y_axis.label:  # The ticks are names.
        return max(_MARGIN["left"], _names_pixels(y_axis))
    if y_axis.whole_ticks:  # They are names, and the label stands beyond them.
        return _names_pixels(y_axis) + _LABEL_PIXELS
    return _WIDE_LEFT_MARGIN if longest > _SHORT_TICK_LABEL else _MARGIN["left"]


def _label_offset(name: str, axis: Axis) -> int:
    """Return the pixels from the axis "x" or "y" to its label."""
    if axis.slanted:
        return _names_pixels(axis) + 2 * _LABEL_EDGE_PIXELS
    if axis.whole_ticks and axis.label:
        return _names_pixels(axis) + _LABEL_EDGE_PIXELS
    if name == "x" and axis.grid:
        return _LABEL_OFFSET_UNDER_GRID
    if name == "y" and _longest_tick_label(axis) > _SHORT_TICK_LABEL:
        return _LABEL_OFFSET_BESIDE_LONG_TICKS
    return _LABEL_OFFSET


class Canvas:
    """A bqplot figure for plots. `listen(name, mark)` is called for each new mark of handles.

    When its list of marks changes, bqplot rebuilds every mark from the first difference on, and a
    drag of a rebuilt mark goes astray. So handles come first, beneath marks that the style sheet
    lets the mouse through, and between `hold` and `release` nothing up to the held ones changes.
    """

    def __init__(self, owner: WidgetOwner, listen: Callable[[str, bq.Scatter], None]) -> None:
        self._owner = owner
        self._listen = listen
        self.scales = {name: owner.make(bq.LinearScale, allow_padding=False) for name in "xy"}
        self.marks: dict[str, bq.Mark] = {}
        self.figure: bq.Figure = None  # The first plot makes it, so that it is sent whole.
        self._axes: dict[str, Axis] = {}
        self._axis_widgets: dict[str, bq.Axis] = {}
        self._sent_traits: dict[str, dict[str, Any]] = {}
        self._layers: dict[str, Layer] = {}
        self._order: list[str] = []
        self._held: str | None = None

    def draw(self, plot: Plot) -> None:
        """Make the figure show `plot`."""
        old_axes = [self._draw_axis("x", plot.x), self._draw_axis("y", plot.y)]
        layers = dict(plot.layers)
        if self._held is not None:
            layers[self._held] = self._layers[self._held]
        for name, layer in layers.items():
            if self._layers.get(name) is not layer:
                self._draw_layer(name, layer)
        for name in self._layers.keys() - layers.keys():
            self._send(name, {"visible": False})
        self._layers = layers
        old_marks = self._arrange(self._back_to_front())
        self._draw_figure(plot)
        # They can be closed only now that the figure no longer lists them.
        self._owner.discard(*(axis for axis in old_axes if axis is not None), *old_marks)

    def _draw_figure(self, plot: Plot) -> None:
        traits = {
            "axes": list(self._axis_widgets.values()),
            "marks": [self.marks[name] for name in self._order],
            "fig_margin": {
                **_MARGIN,
                "left": _left_margin(plot.y),
                "bottom": _bottom_margin(plot.x),
            },
        }
        if self.figure is None:
            self.figure = self._owner.make(
                marks.FigureWithoutToolbar,
                scale_x=self.scales["x"],
                scale_y=self.scales["y"],
                padding_y=0,
                layout=self._owner.make(Layout),
                **traits,
            )
        self.figure.layout.min_height = (
            f"{_SMALLEST_FIGURE * plot.stretch:.0f}px" if plot.stretch > 1 else None
        )
        with self.figure.hold_sync():
            for name, value in traits.items():
                if getattr(self.figure, name) != value:
                    setattr(self.figure, name, value)

    def _draw_axis(self, name: str, axis: Axis) -> bq.Axis | None:
        """Replace the axis if it changed, and return the old one: new labels need a new axis."""
        if self._axes.get(name) == axis:
            return None
        old_widget = self._axis_widgets.get(name)
        scale = self.scales[name]
        with scale.hold_sync():
            scale.min = float(axis.low)
            scale.max = float(axis.high)
        # bqplot looks labels up by the number as JavaScript writes it.
        labels = {_javascript_number(position): label or " " for position, label in axis.ticks}
        self._axis_widgets[name] = self._owner.make(
            bq.Axis,
            scale=scale,
            side="bottom" if name == "x" else "left",
            label=axis.label,
            label_offset=f"{_label_offset(name, axis)}px",
            tick_values=np.array([position for position, _ in axis.ticks], dtype=np.float64),
            tick_labels=labels,
            grid_lines="solid" if axis.grid else "none",
        )
        self._axes[name] = axis
        return old_widget

    def _draw_layer(self, name: str, layer: Layer) -> None:
        kind, traits = _mark_for(layer)
        traits["x"] = np.asarray(layer.x, dtype=np.float64)
        traits["y"] = np.asarray(layer.y, dtype=np.float64)
        traits["visible"] = True
        if name in self.marks:
            self._send(name, traits)
            return
        self.marks[name] = self._owner.make(kind, scales=self.scales, **traits)
        self._sent_traits[name] = traits
        if isinstance(layer, Handles):
            self._listen(name, self.marks[name])

    def _send(self, name: str, traits: dict[str, Any]) -> None:
        mark = self.marks[name]
        sent = self._sent_traits[name]
        changed = {key: value for key, value in traits.items() if not _same(sent[key], value)}
        if changed:
            with mark.hold_sync():
                for key, value in changed.items():
                    setattr(mark, key, value)
            sent |= changed

    def hold(self, name: str) -> None:
        """Leave these handles as they are, while the mouse holds one of them."""
        # The press may be on handles that have since been hidden.
        self._held = name if name in self._layers else None

    def release(self, name: str, plot: Plot) -> None:
        """Catch up with `plot`, and move the handle that was dragged back to its place."""
        self._held = None
        self._put_back(name)
        self.draw(plot)

    def _put_back(self, name: str) -> None:
        mark = self.marks[name]
        sent = self._sent_traits[name]
        with mark.hold_sync():
            mark.x = sent["x"].copy()
            mark.y = sent["y"].copy()

    def _back_to_front(self) -> list[str]:
        """Return the names of the marks in the order in which the figure should list them."""
        fixed = []
        if self._held is not None:
            fixed = self._order[: self._order.index(self._held) + 1]
        handles = [name for name, layer in self._layers.items() if isinstance(layer, Handles)]
        return list(dict.fromkeys([*fixed, *handles, *self._layers]))

    def _arrange(self, names: list[str]) -> list[bq.Mark]:
        """Order the marks like `names`, and return those that are no longer kept.

        Hidden marks stay where they are, as showing one again is cheaper than adding it.
        """
        wanted = set(names)
        if [name for name in self._order if name in wanted] == names:
            return []
        hidden = [name for name in self._order if name not in wanted]
        dropped = hidden if len(hidden) > _MOST_HIDDEN_MARKS else []
        order = list(names)
        place = 0
        for name in self._order:
            if name in wanted:
                place = order.index(name) + 1
            elif not dropped:
                order.insert(place, name)
                place += 1
        self._order = order
        for name in dropped:
            del self._sent_traits[name]
        return [self.marks.pop(name) for name in dropped]


def _javascript_number(number: float) -> str:
    """Return a number as JavaScript writes it. Adding 0.0 turns -0.0 into 0.0."""
    if number == 0 or 1e-6 <= abs(number) < 1e21:
        return np.format_float_positional(number + 0.0, trim="-")
    return np.format_float_scientific(number, trim="-", exp_digits=1)
