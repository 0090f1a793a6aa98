"""True against likeliest class: a heat map, or among many classes the most confused pairs.

Row 0 is at the top, and row `n` stands at the height `-n`.
"""

import math
import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.class_jobs import CONFUSION
from rocwidgets.analysis.class_series import target_names
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.classes.confusion import ClassConfusion, ConfusedPair, why_no_confusion
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Handles,
    Line,
    Place,
    Plot,
    Text,
    broken_line,
    linear_axis,
    rectangle,
    remark_plot,
)
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import COLORS
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import count_text, percent
from rocwidgets.text.short_names import short_name

# More classes than this leave a cell no room to be read or clicked.
MOST_IN_HEAT_MAP = 20
_PAIRS_LISTED = 15
_TITLE = "Confusion matrix"
_RIGHT, _WRONG = COLORS[:2]
_SHADES = 8
# The numbers stay legible on the darkest shade, in both themes.
_DARKEST = 0.7
_LONGEST_NAME = 10
# So many characters fit side by side in the smallest heat map.
_CHARACTERS_ACROSS = 40
_CHARACTERS_BESIDE_NAMES = 36
# A row of more characters than this needs small print.
_CHARACTERS_IN_FULL_SIZE = 28
# So many square handles to a side cover a plot, at the size that the style sheet gives them.
_TILES_ACROSS = 30

# A true class, and the class that its rows were taken for.
_Cell = tuple[Hashable, Hashable]


class _Box(NamedTuple):
    """Where a cell is drawn, and the weight of its rows."""

    left: float
    right: float
    row: int
    weight: float

    @property
    def corners(self) -> tuple[list[float], list[float]]:
        return rectangle(self.left, self.right, -self.row - 0.5, 0.5 - self.row)


_Boxes = dict[_Cell, _Box]


def has_confusion_view(scene: Scene) -> bool:
    """Return whether each row is of one of several classes, and has a likeliest one."""
    has_classes = len(scene.results.classes) > 2
    return has_classes and why_no_confusion(scene.source, scene.classifier) is None


def confusion_plot(scene: Scene, answers: Answers, opened: object = None) -> Plot:
    """Draw what the active classifier takes each class for. A click sets the trait `cell`.

    The cell whose cases are `opened` gets an outline.
    """
    if scene.active is None:
        return remark_plot(_TITLE, "No classifier is selected.")
    if reason := why_no_confusion(scene.source, scene.classifier):
        # The rest of the reason is advice for Python.
        first_sentence, _, _ = reason.partition(". ")
        return remark_plot(_TITLE, *textwrap.wrap(f"{first_sentence}.", _CHARACTERS_ACROSS))
    confusion = answers[CONFUSION]
    if isinstance(confusion, Pending):
        return remark_plot(_TITLE, f"Counting: {confusion}")
    draw = _heat_map if len(confusion.classes) <= MOST_IN_HEAT_MAP else _most_confused
    drawn, boxes = draw(confusion, scene.confusion_shares)
    plot = drawn.copy()
    plot.scope = scope_words(scene, across="classes")
    hint = "The share of the rows whose likeliest class is the true one. No threshold acts here"
    accuracy = percent(confusion.accuracy)
    plot.title += f", accuracy {accuracy}"
    # An explorer shows no title, so its key starts with the same.
    plot.note(f"accuracy over all classes {accuracy}", hint)
    plot.key.insert(0, plot.key.pop())
    if scene.source.rows.sample_weight is not None:
        plot.note("weighted", "Each row counts by its weight")
    if plot.scope:
        plot.note(plot.scope)
    if isinstance(opened, tuple) and opened in boxes:
        x, y = boxes[opened].corners
        plot.add("opened", Line([*x, x[0]], [*y, y[0]], "ink", 2))
    if handles := plot.layers.get("handles"):
        assert isinstance(handles, Handles)
        plot.describe = lambda _, index: _describe(confusion, boxes, handles.place(index))
        plot.pick = lambda pressed, moved: {"cell": _cell_at(boxes, moved or pressed)}
    return plot


def needs_small_print(plot: Plot) -> bool:
    """Return whether the numbers of a heat map would touch each other at their usual size."""
    numbers = plot.layers.get("numbers")
    if not isinstance(numbers, Text):
        return False
    return max(map(len, numbers.text)) * len(plot.x.ticks) > _CHARACTERS_IN_FULL_SIZE


def _tiles(x: Axis, across: int, rows: int, down: int) -> Handles:
    """Return square handles over `rows` rows. Round ones would reach into the next cell."""
    u, v = np.meshgrid((np.arange(across) + 0.5) / across, (np.arange(down) + 0.5) / down)
    return Handles(x.from_unit(u.ravel()), 0.5 - rows * v.ravel(), tiles=True)


def _cell_at(boxes: _Boxes, place: Place) -> _Cell:
    x, y = place

    def distances(cell: _Cell) -> tuple[float, float]:
        box = boxes[cell]
        return abs(box.row + y), abs((box.left + box.right) / 2 - x)

    return min(boxes, key=distances)


def _describe(confusion: ClassConfusion, boxes: _Boxes, place: Place) -> list[str]:
    true, predicted = _cell_at(boxes, place)
    count = boxes[true, predicted].weight
    names = target_names(confusion.classes)
    size = confusion.class_sizes[confusion.classes.index(true)]
    heading = f"{names[true]}, taken for {names[predicted]}"
    if true == predicted:
        heading = f"{names[true]}, predicted correctly"
    if not size:
        return [heading, "This class has no rows here"]
    return [heading, f"{count_text(count)} of {count_text(size)} rows ({percent(count / size)})"]


# The heat map.


@cached(2)
def _heat_map(confusion: ClassConfusion, shares: bool, /) -> tuple[Plot, _Boxes]:
    classes = confusion.classes
    count = len(classes)
    values = np.nan_to_num(confusion.matrix(shares=shares))
    plot = Plot(_TITLE, *_class_axes(classes))
    _add_shades(plot, values)
    edges = np.arange(count + 1) - 0.5
    across = [(edges[[0, -1]], [-edge, -edge]) for edge in edges]
    down = [([edge, edge], -edges[[0, -1]]) for edge in edges]
    plot.add("grid", Line(*broken_line(*across, *down), "muted", 0.6, opacity=0.35))
    _add_numbers(plot, values, shares)
    if shares:
        plot.note("in % of each true class", "Each row adds up to 100%")

    steps = count * math.ceil(_TILES_ACROSS / count)
    plot.add("handles", _tiles(plot.x, steps, count, steps))
    boxes = {
        (classes[row], classes[column]): _Box(column - 0.5, column + 0.5, row, float(weight))
        for (row, column), weight in np.ndenumerate(confusion.matrix())
    }
    return plot, boxes


def _class_axes(classes: Sequence[Hashable]) -> tuple[Axis, Axis]:
    count = len(classes)
    names = tuple(target_names(classes).values())
    short_names = [short_name(name, names, _LONGEST_NAME) for name in names]
    longest = max(map(len, short_names))
    x = Axis(
        "Predicted (likeliest) class",
        -0.5,
        count - 0.5,
        tuple(enumerate(short_names)),
        grid=False,
        slanted=longest > 2 and count * (longest + 2) > _CHARACTERS_ACROSS,
    )
    heights = range(0, -count, -1)
    y = Axis(
        "True class",
        0.5 - count,
        0.5,
        tuple(zip(heights, short_names, strict=True))[::-1],
        grid=False,
        whole_ticks=tuple(zip(heights, names, strict=True))[::-1],
    )
    return x, y


def _add_shades(plot: Plot, values: Floats) -> None:
    """Add a layer for each colour and shade. Errors have their own scale, or none would show."""
    on_diagonal = np.eye(len(values), dtype=bool)
    kinds = {"correct": (_RIGHT, on_diagonal), "wrong": (_WRONG, ~on_diagonal)}
    for words, (color, of_kind) in kinds.items():
        shades = np.ceil(_SHADES * (values / (values[of_kind].max() or 1)))
        for shade in range(1, _SHADES + 1):
            cells = np.argwhere(of_kind & (shades == shade))
            squares = [
                rectangle(column - 0.5, column + 0.5, -row - 0.5, 0.5 - row)
                for row, column in cells
            ]
            opacity = _DARKEST * shade / _SHADES
            plot.add(f"{words}/{shade}", Area(*broken_line(*squares), color, opacity))
        hint = "Darker cells of one colour hold more. Hover for the figures, and click for cases"
        plot.explain(Area([], [], color, _DARKEST / 2), words, hint, glossary=True)


def _add_numbers(plot: Plot, values: Floats, shares: bool) -> None:
    """Write the number of each cell that has rows. If one does not fit, the key gives a scale.

    A cell that alone had no number would pass for an empty one.
    """
    room = (_CHARACTERS_BESIDE_NAMES if plot.x.slanted else _CHARACTERS_ACROSS) // len(values)
    rows, columns = np.nonzero(values)
    texts = []
    for value in values[rows, columns]:
        forms = [_whole_percent(value)] if shares else _count_forms(value)
        texts.append(next((form for form in forms if len(form) <= room), ""))
    if all(texts):
        plot.add("numbers", Text(columns, -rows, tuple(texts), ("ink",)))
    else:
        write = percent if shares else count_text
        right = write(values.diagonal().max())
        wrong = write((values - np.diag(values.diagonal())).max())
        plot.note(f"darkest: {right} correct, {wrong} wrong", "Hover over a cell for its figures")


def _whole_percent(share: float) -> str:
    """Return a share in per cent. Only all of a class is 100, and only none of it 0."""
    if share < 0.005:
        return "<1"
    return ">99" if 0.995 <= share < 1 else f"{100 * share:.0f}"


def _count_forms(count: float) -> list[str]:
    """Return ever shorter ways to write a count, such as "12,345", "12345" and "12k"."""
    forms = [count_text(count), "<1" if count < 1 else f"{count:.0f}"]
    for unit, size in (("k", 1e3), ("M", 1e6)):
        if count >= size:
            forms += [f"{count / size:.1f}{unit}", f"{count / size:.0f}{unit}"]
    return forms


# The most confused pairs.


@cached(2)
def _most_confused(confusion: ClassConfusion, shares: bool, /) -> tuple[Plot, _Boxes]:
    title = "Most confused pairs"
    pairs = confusion.most_confused(_PAIRS_LISTED, shares=shares)
    if not pairs:
        return remark_plot(title, "Every row's likeliest class is the true one."), {}
    values = [pair.share if shares else pair.count for pair in pairs]
    label = "Share of the true class" if shares else "Rows"
    # The room beyond the longest bar is for its number.
    x = linear_axis(label, (0, 1.2 * max(values)), horizontal=True, as_percent=shares)
    ticks = [tick for tick in x.ticks if tick[0] <= max(values)]
    if all(value % 1 == 0 for value in values) and not shares:
        ticks = [(position, f"{position:,.0f}") for position, _ in ticks if position % 1 == 0]
    x = replace(x, ticks=tuple(ticks))
    plot = Plot(title, x, _pair_axis(confusion, pairs))
    bars = [rectangle(0, value, -row - 0.36, 0.36 - row) for row, value in enumerate(values)]
    hint = "Rows of the first class whose likeliest class is the second. Click for its cases"
    plot.add("bars", Area(*broken_line(*bars), _WRONG, _DARKEST), "true → predicted class", hint)
    texts = tuple(map(percent if shares else count_text, values))
    beside_bars = np.add(values, 0.02 * max(values))
    plot.add("figures", Text(beside_bars, -np.arange(len(pairs)), texts, ("ink",), "start"))

    tiles_down = len(pairs) * _TILES_ACROSS // _PAIRS_LISTED
    plot.add("handles", _tiles(x, _TILES_ACROSS, len(pairs), tiles_down))
    boxes = {
        (pair.true, pair.predicted): _Box(x.low, x.high, row, pair.count)
        for row, pair in enumerate(pairs)
    }
    return plot, boxes


def _pair_axis(confusion: ClassConfusion, pairs: Sequence[ConfusedPair]) -> Axis:
    names = target_names(confusion.classes)
    listed = tuple(dict.fromkeys(names[label] for pair in pairs for label in pair[:2]))
    short_ticks = []
    whole_ticks = []
    for row, pair in reversed(list(enumerate(pairs))):
        both = names[pair.true], names[pair.predicted]
        short_ticks.append(
            (-row, " → ".join(short_name(name, listed, _LONGEST_NAME) for name in both))
        )
        whole_ticks.append((-row, " → ".join(both)))
    return Axis(
        "", 0.4 - _PAIRS_LISTED, 0.6, tuple(short_ticks), grid=False, whole_ticks=tuple(whole_ticks)
    )
