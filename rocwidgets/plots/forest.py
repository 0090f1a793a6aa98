"""A forest plot: a row for each class or cohort, with its estimate and interval.

Row 0 is at the top, and row `n` stands at the height `-n`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rocwidgets.inference.sampling import FEW_UNITS
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Line,
    Plot,
    Points,
    Range,
    Text,
    Traits,
    broken_line,
    rectangle,
    strips,
)
from rocwidgets.plots.ticks import PLOT_PIXELS, Ticks, linear_ticks
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell

_ROW_PIXELS = 13
_MARGIN_PIXELS = 68
# With more rows the figure grows no further, and only some of them keep their names.
_MOST_NAMED = 60
_LONGEST_NAME = 16
_FEWEST_ROWS = 4
_HANDLES_PER_ROW = 14
# More rows than this are under eight pixels apart, where handles would only cover each other.
_MOST_HANDLE_ROWS = 100
# An axis ends at one of these distances from 0 or 1, so that it seldom moves during a drag.
_REACHES = (1e-4, 1e-3, 0.005, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


@dataclass(frozen=True)
class ForestRow:
    """One row of a forest plot. Where `cell` has no value, its `aside` says why."""

    name: str
    cell: Cell
    color: str
    # What a click on the row sets.
    traits: Traits
    # The last line of its tooltip.
    size_words: str
    # Whether the estimate rests on too few rows. It is then drawn hollow.
    rough: bool = False
    highlighted: bool = False
    # A sign after its name, which the key explains.
    footnote: str = ""

    @property
    def ends(self) -> Range:
        """The ends of the interval, which both lie at the estimate if there is none."""
        low = self.cell.more.get("low", math.nan)
        if math.isnan(low):
            return self.cell.value, self.cell.value
        return low, self.cell.more["high"]


def sorted_rows(rows: Iterable[ForestRow], *, highest_first: bool) -> list[ForestRow]:
    """Return the rows in the order of their values, with those that have none last."""

    def rank(row: ForestRow) -> float:
        if math.isnan(row.cell.value):
            return math.inf
        return float(-row.cell.value if highest_first else row.cell.value)

    return sorted(rows, key=rank)


def forest_plot(title: str, label: str, rows: Sequence[ForestRow], *, as_percent: bool) -> Plot:
    """Return a plot of `rows` from the top down, on an axis of rates that is called `label`."""
    count = len(rows)
    rows_per_name = math.ceil(count / _MOST_NAMED)
    highlighted = next((index for index, row in enumerate(rows) if row.highlighted), 0)
    named = [index for index in range(count) if (index - highlighted) % rows_per_name == 0]

    x = _rate_axis(label, rows, as_percent)
    spare = max(_FEWEST_ROWS - count, 0) / 2 + 0.6 * rows_per_name
    ticks, whole_ticks = _name_ticks(rows, named)
    y = Axis("", 1 - count - spare, spare, ticks, grid=False, whole_ticks=whole_ticks)
    pixels = max(math.ceil(count / rows_per_name) * _ROW_PIXELS, PLOT_PIXELS)
    plot = Plot(title, x, y, stretch=(pixels + _MARGIN_PIXELS) / (PLOT_PIXELS + _MARGIN_PIXELS))

    half_height = min(0.5 * rows_per_name, 0.04 * (y.high - y.low))
    shade = rectangle(x.low, x.high, -highlighted - half_height, -highlighted + half_height)
    if rows[highlighted].highlighted:
        plot.add("on show", Area(*shade, "muted", 0.18))
    by_height = {-index: row for index, row in enumerate(rows) if not math.isnan(row.cell.value)}
    _add_estimates(plot, by_height, _marker_size(count))
    gaps = [index for index in named if -index not in by_height]
    if gaps:
        middle = x.from_unit([0.5] * len(gaps))
        reasons = tuple(rows[index].cell.aside for index in gaps)
        plot.add("gaps", Text(middle, [-index for index in gaps], reasons, ("muted",)))
    _add_mouse(plot, label, rows)
    return plot


def _name_ticks(rows: Sequence[ForestRow], named: Sequence[int]) -> tuple[Ticks, Ticks]:
    """Return the ticks of the `named` rows, with short names and with whole ones."""
    # Sorted, so that the short names do not depend on the order of the rows.
    names = tuple(sorted(row.name for row in rows))
    short_ticks = []
    whole_ticks = []
    for index in reversed(named):
        row = rows[index]
        footnote = f" {row.footnote}" if row.footnote else ""
        short_ticks.append((-index, short_name(row.name, names, _LONGEST_NAME) + footnote))
        whole_ticks.append((-index, row.name + footnote))
    return tuple(short_ticks), tuple(whole_ticks)


def _rate_axis(label: str, rows: Sequence[ForestRow], as_percent: bool) -> Axis:
    """Return an axis that starts at 0 or ends at 1, whichever is shorter."""
    ends = [end for row in rows for end in row.ends if not math.isnan(end)] or [0, 1]
    from_zero = next(reach for reach in _REACHES if reach >= max(ends))
    from_one = next(reach for reach in _REACHES if reach >= 1 - min(ends))
    low, high = (0, from_zero) if from_zero <= from_one else (1 - from_one, 1)
    room = 0.03 * (high - low)
    ticks = linear_ticks(low, high, as_percent=as_percent, horizontal=True, most=4)
    return Axis(label, low - room, high + room, ticks)


def _marker_size(rows: int) -> float:
    if rows <= 20:
        return 10
    return 7 if rows <= _MOST_NAMED else 5


def _add_estimates(plot: Plot, by_height: Mapping[int, ForestRow], size: float) -> None:
    bars = broken_line(*((row.ends, (height, height)) for height, row in by_height.items()))
    line = Line(*bars, "ink", 1.2, opacity=0.7)
    plot.add("intervals", line, "95% interval", "The values that the row's data leaves plausible")

    firm = {height: row for height, row in by_height.items() if not row.rough}
    values = [row.cell.value for row in firm.values()]
    colors = tuple(row.color for row in firm.values())
    plot.add("estimates", Points(values, list(firm), colors, size=size))

    rough = {height: row.cell.value for height, row in by_height.items() if row.rough}
    hollow = Points(list(rough.values()), list(rough), ("paper",), size=size - 2, outline="muted")
    hint = f"The estimate rests on fewer than {FEW_UNITS} rows"
    plot.add("rough estimates", hollow, "too few rows to tell" if rough else None, hint)


def _add_mouse(plot: Plot, label: str, rows: Sequence[ForestRow]) -> None:
    heights = Axis("", 0.5 - len(rows), 0.5, ())
    handle_rows = min(len(rows), _MOST_HANDLE_ROWS)
    handles = replace(strips(plot.x, heights, _HANDLES_PER_ROW, handle_rows), tall=False)
    plot.add("handles", handles)

    def row_at(height: float) -> ForestRow:
        return rows[int(np.clip(round(-height), 0, len(rows) - 1))]

    def describe(_: str, index: int) -> list[str]:
        row = row_at(handles.place(index)[1])
        return [row.name, f"{label} {row.cell.text} {row.cell.aside}", row.size_words]

    plot.describe = describe
    plot.pick = lambda pressed, moved: row_at((moved or pressed)[1]).traits
