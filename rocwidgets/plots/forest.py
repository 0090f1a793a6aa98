"""A forest plot: a row for each class or cohort, with its estimate and interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocwidgets.plots.layers import Area, Axis, Line, Plot, Points, Text, broken_line, rectangle
from rocwidgets.plots.mouse import strips
from rocwidgets.plots.ticks import PLOT_PIXELS, linear_ticks
from rocwidgets.text.formatting import shortened
from rocwidgets.text.table import Cell

_ROW_PIXELS, _MARGIN_PIXELS = 13, 68
# With more rows the figure grows no further, and only some of them keep their names.
_MOST_NAMED = 60
_FEWEST_ROWS = 4
# An axis ends at one of these distances from 0 or 1, so that it seldom moves during a drag.
_REACHES = (1e-4, 1e-3, 0.005, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


@dataclass(frozen=True)
class Entry:
    """One row. `traits` are what a click on it sets, and `rough` estimates are drawn hollow."""

    name: str
    cell: Cell
    color: str
    traits: dict[str, Any]
    about: str
    rough: bool = False
    on_show: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        low, high = (self.cell.more.get(end, math.nan) for end in ("low", "high"))
        return (self.cell.value,) * 2 if math.isnan(low) else (low, high)


def _rate_axis(label: str, entries: Sequence[Entry], as_percent: bool) -> Axis:
    ends = [end for entry in entries for end in entry.ends if not math.isnan(end)] or [0, 1]
    from_zero, from_one = (
        next(it for it in _REACHES if it >= gap) for gap in (max(ends), 1 - min(ends))
    )
    low, high = (0, from_zero) if from_zero <= from_one else (1 - from_one, 1)
    room = 0.03 * (high - low)
    return Axis(
        label,
        low - room,
        high + room,
        linear_ticks(low, high, as_percent=as_percent, horizontal=True, most=4),
    )


def forest_plot(title: str, label: str, entries: Sequence[Entry], *, as_percent: bool) -> Plot:
    """The `entries` from the top down, on an axis of rates that is called `label`."""
    count, every = len(entries), math.ceil(len(entries) / _MOST_NAMED)
    shown = next((row for row, entry in enumerate(entries) if entry.on_show), 0)
    named = [row for row in range(count) if (row - shown) % every == 0]
    spare = max(_FEWEST_ROWS - count, 0) / 2 + 0.6 * every
    ticks = tuple((-row, shortened(entries[row].name, 16)) for row in reversed(named))
    x, y = (
        _rate_axis(label, entries, as_percent),
        Axis("", 1 - count - spare, spare, ticks, grid=False),
    )
    pixels = max(math.ceil(count / every) * _ROW_PIXELS, PLOT_PIXELS)
    plot = Plot(title, x, y, stretch=(pixels + _MARGIN_PIXELS) / (PLOT_PIXELS + _MARGIN_PIXELS))
    half = min(0.5 * every, 0.04 * (y.high - y.low))
    plot.add("on show", Area(*rectangle(x.low, x.high, -shown - half, half - shown), "muted", 0.18))
    known = {-row: it for row, it in enumerate(entries) if not math.isnan(it.cell.value)}
    bars = broken_line(*((entry.ends, (height, height)) for height, entry in known.items()))
    plot.add("intervals", Line(*bars, "ink", 1.2, opacity=0.7), "95% interval")
    size = 10 if count <= 20 else 7 if every == 1 else 5
    for name, rough in (("estimates", False), ("rough estimates", True)):
        own = {height: entry for height, entry in known.items() if entry.rough == rough}
        values, colors = (
            [it.cell.value for it in own.values()],
            tuple(it.color for it in own.values()),
        )
        marks = (
            Points(values, list(own), ("paper",), "circle", size - 2, "muted")
            if rough
            else Points(values, list(own), colors, "circle", size)
        )
        plot.add(name, marks, "too few rows to tell" if rough and own else None)
    if gaps := [-row for row in named if -row not in known]:
        middle, reasons = (
            x.from_unit([0.5] * len(gaps)),
            tuple(entries[-at].cell.aside for at in gaps),
        )
        plot.add("gaps", Text(middle, gaps, reasons, ("muted",)))
    columns = 14
    rows = Axis("", 0.5 - count, 0.5, ())
    plot.add("handles", handles := replace(strips(x, rows, columns, count), tall=False))

    def at(height: Any) -> Entry:
        return entries[int(np.clip(round(-height), 0, count - 1))]

    def describe(_: str, number: int) -> list[str]:
        entry = at(np.asarray(handles.y)[number])
        return [entry.name, f"{label} {entry.cell.text} {entry.cell.aside}", entry.about]

    plot.describe, plot.pick = describe, lambda pressed, moved: at((moved or pressed)[1]).traits
    return plot
