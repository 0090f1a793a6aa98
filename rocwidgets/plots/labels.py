"""Put text beside points, so that each label plainly belongs to its own and covers no other.

Here `u` and `v` are shares of the x and the y axis, from 0 to 1, and so are all sizes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.plots.layers import Layer, Line, Place, Plot, Points, Text, broken_line
from rocwidgets.plots.spaces import Space, within_axes
from rocwidgets.plots.ticks import CHARACTER_PIXELS, LINE_PIXELS, PLOT_PIXELS
from rocwidgets.support.arrays import Bools, Floats

_PIXEL = 1 / PLOT_PIXELS
_HALF_MARKER = 7 * _PIXEL
_HALF_HEIGHT = LINE_PIXELS / 2 * _PIXEL
# A label that is further than this from its point is joined to it by a leader line.
_NEEDS_LEADER = 20 * _PIXEL
# So is one that another mark is this near to. The leader must then be long enough to be seen.
_NEIGHBOURHOOD = 24 * _PIXEL
_SHORTEST_LEADER = 17 * _PIXEL
# How much further from its point a label goes to avoid each of these.
_COVERING_A_CURVE = 45 * _PIXEL
_CROSSING_A_LEADER = 70 * _PIXEL
_PASSING_A_MARK = 35 * _PIXEL
_PASSING_A_LABEL = 150 * _PIXEL
_HIDING_THE_LEADER = 150 * _PIXEL
_OVERHANGING_THE_POINT = 25 * _PIXEL
_NEARING_A_MARK = 30 * _PIXEL
_THE_BUSY_SIDE = 6 * _PIXEL
_HAVING_NO_ROOM = 1000 * _PIXEL
# Upright leaders run side by side and are hard to follow, so a step up counts so many times.
_UPRIGHT_DISLIKE = 1.7
# What a label that is placed later is taken to say.
_USUAL_TEXT = "≥ 0.1234"
# The side of the grid in which `crowding` counts.
_CELLS = 72
# A label takes the best of so many of the nearest free places, which are sought in batches.
_SHORTLIST = 120
_BATCH = 300
# The shares of a leader's length at which it is tested against marks and labels.
_ALONG_LEADER = np.linspace(0.1, 0.95, 8)

# The side of its anchor to which a text runs.
_DIRECTIONS = {"start": 1, "middle": 0, "end": -1}


class Box(NamedTuple):
    """The room that a label or a marker takes around its centre."""

    u: float
    v: float
    half_width: float
    half_height: float


class Label(NamedTuple):
    """Text for a point. Its near end is its anchor, which stays put however large the figure is."""

    text: str
    color: str
    point: Place
    anchor: Place
    align: str
    has_leader: bool

    @property
    def box(self) -> Box:
        """The room that the text takes."""
        half_width = _half_width(self.text)
        u, v = self.anchor
        return Box(u + _DIRECTIONS[self.align] * half_width, v, half_width, _HALF_HEIGHT)


class _Wanted(NamedTuple):
    """A label that has no place yet. One without a colour only keeps room."""

    text: str
    color: str
    point: Place


@dataclass(frozen=True)
class Obstacles:
    """The marks, and the labels with their leaders, that a new label must keep clear of."""

    marks: tuple[Place, ...] = ()
    labels: tuple[Label, ...] = ()

    def with_marks(self, u: Iterable[float], v: Iterable[float]) -> "Obstacles":
        """Return these obstacles and marks at `u` and `v`."""
        return Obstacles((*self.marks, *zip(u, v, strict=True)), self.labels)

    def with_labels(self, labels: Sequence[Label]) -> "Obstacles":
        """Return these obstacles, and `labels` with the marks that they stand at."""
        marks = dict.fromkeys([*self.marks, *(label.point for label in labels)])
        return Obstacles(tuple(marks), (*self.labels, *labels))


class _Taken:
    """Obstacles as arrays, which grow with each label that is placed. A box is a row like `Box`."""

    def __init__(self, obstacles: Obstacles) -> None:
        self.mark_boxes = _squares(np.reshape(obstacles.marks, (-1, 2)), _HALF_MARKER)
        self.label_boxes = np.empty((0, 4))
        # The two ends of each leader line, and boxes at several places along each.
        self.leaders = np.empty((0, 2, 2))
        self.leader_boxes = np.empty((0, 4))
        self.add(obstacles.labels)

    def add(self, labels: Sequence[Label]) -> None:
        """Take the room of these labels too."""
        if labels:
            self.label_boxes = np.concatenate([self.label_boxes, [label.box for label in labels]])
        if ends := _leader_ends(labels):
            starts, stops = np.swapaxes(ends, 0, 1)
            along = starts + _ALONG_LEADER[:, None, None] * (stops - starts)
            self.leaders = np.concatenate([self.leaders, ends])
            boxes = _squares(along.reshape(-1, 2), 0)
            self.leader_boxes = np.concatenate([self.leader_boxes, boxes])


def _leader_ends(labels: Iterable[Label]) -> list[tuple[Place, Place]]:
    return [(label.point, label.anchor) for label in labels if label.has_leader]


def _squares(places: Floats, half_side: float) -> Floats:
    return np.column_stack([places, np.full(places.shape, half_side)])


def marks_of(plot: Plot, space: Space) -> Obstacles:
    """Return the marks that `plot` has so far, except faint ones, which a label may cover."""
    obstacles = Obstacles()
    for layer in plot.layers.values():
        if isinstance(layer, Points) and layer.opacity == 1:
            obstacles = obstacles.with_marks(*space.shares(layer.x, layer.y))
    return obstacles


def rule_place(scene: Scene, space: Space) -> Place | None:
    """Return where the dot stands under the rule, if it is drawn.

    Other labels keep clear of that place and not of the dot, so that a drag leaves them still.
    """
    point = scene.rule_points.get(scene.classifier)
    if point is None or not scene.show_operating_point:
        return None
    return _place_within(space, point.fpr, point.tpr)


@lru_cache(maxsize=4)
def _place_within(space: Space, fpr: float, tpr: float) -> Place:
    [u], [v] = within_axes(*space.to_unit([fpr], [tpr]))
    return u, v


def crowding(u: Floats, v: Floats) -> Floats:
    """Return a summed-area table, which tells at once how many of these places a box covers."""
    counts, _, _ = np.histogram2d(u, v, _CELLS, [(0, 1), (0, 1)])
    return np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))


def labels_beside(
    space: Space,
    points: Points,
    texts: Sequence[str],
    curves: Floats,
    obstacles: Obstacles,
    keep_room_at: Place | None = None,
) -> tuple[Label, ...]:
    """Return a label for each of `points`, except for those that have no room.

    `curves` is the `crowding` of the curves. `keep_room_at` is the place of a mark that gets its
    label later.
    """
    places = zip(*space.shares(points.x, points.y), strict=True)
    wanted = [_Wanted(*fields) for fields in zip(texts, points.colors, places, strict=True)]
    if keep_room_at:
        wanted.append(_Wanted(_USUAL_TEXT, "", keep_room_at))
    obstacles = obstacles.with_marks(*np.reshape([each.point for each in wanted], (-1, 2)).T)
    offsets = _offsets(space.open_side)

    # Labels that are placed from one end of a cluster to the other fan out without crossing.
    downwards = sorted(wanted, key=lambda each: -each.point[1])
    labels, penalty = _place_in_turn(downwards, offsets, curves, obstacles)
    # Where no colour tells whose a label is, other orders are worth their time.
    has_one_color = len(points.colors) > 1 and len(set(points.colors)) == 1
    if has_one_color and any(label.has_leader for label in labels):
        leftwards = sorted(wanted, key=lambda each: -each.point[0])
        for order in (downwards[::-1], leftwards, leftwards[::-1]):
            other_labels, other_penalty = _place_in_turn(order, offsets, curves, obstacles)
            if other_penalty < penalty:
                labels = other_labels
                penalty = other_penalty
    return tuple(label for label in labels if label.color)


def _place_in_turn(
    wanted: Sequence[_Wanted], offsets: Floats, curves: Floats, obstacles: Obstacles
) -> tuple[list[Label], float]:
    """Give each label the best place that the earlier ones leave, and add up the penalties."""
    labels: list[Label] = []
    total = 0.0
    taken = _Taken(obstacles)
    for each in wanted:
        label, penalty = _best_label(each, offsets, curves, taken)
        total += penalty
        if label:
            labels.append(label)
            taken.add([label])
    return labels, total


def leader_lines(space: Space, labels: Iterable[Label]) -> Line:
    """Return the lines that join labels to their points."""
    x, y = space.from_unit(*np.reshape(_leader_ends(labels), (-1, 2, 2)).T)
    pieces = zip(x.T, y.T, strict=True)
    return Line(*broken_line(*pieces), "ink", 0.8, opacity=0.6)


def label_texts(space: Space, labels: Iterable[Label], align: str) -> Text:
    """Return the text of the labels that are aligned so."""
    labels = [label for label in labels if label.align == align]
    x, y = space.from_unit(*np.reshape([label.anchor for label in labels], (-1, 2)).T)
    texts = tuple(label.text for label in labels)
    return Text(x, y, texts, tuple(label.color for label in labels), align)


def add_labels(plot: Plot, name: str, space: Space, labels: tuple[Label, ...]) -> None:
    """Add `labels` with their leaders. The layers are the same ones wherever the labels stand."""
    for part, layer in _label_layers(space, labels).items():
        plot.add(f"{name} {part}", layer)


# A figure skips a layer that is the same object as before, which these are during a drag.
@lru_cache(maxsize=8)
def _label_layers(space: Space, labels: tuple[Label, ...]) -> dict[str, Layer]:
    return {
        "leaders": leader_lines(space, labels),
        "labels/start": label_texts(space, labels, "start"),
        "labels/end": label_texts(space, labels, "end"),
    }


@cache
def _offsets(open_side: tuple[float, float]) -> Floats:
    """Return steps from a point to an anchor, with the best first.

    The rows are the step across, the step up, the direction of the text, and the penalty.
    """
    direction, outward, up = np.mgrid[-1:2:2, -36:151:12, -272:273:8].reshape(3, -1)
    across = direction * outward * _PIXEL
    up = up * _PIXEL
    busy_sides = np.count_nonzero([direction * open_side[0] < 0, up * open_side[1] <= 0], axis=0)
    penalty = np.hypot(across, _UPRIGHT_DISLIKE * up) + _THE_BUSY_SIDE * busy_sides
    penalty[outward <= 0] += _OVERHANGING_THE_POINT
    return np.array([across, up, direction, penalty])[:, penalty.argsort(kind="stable")]


def _best_label(
    wanted: _Wanted, offsets: Floats, curves: Floats, taken: _Taken
) -> tuple[Label | None, float]:
    """Return the best label at one of these `offsets` if any is free, and its penalty."""
    text, color, point = wanted
    half_width = _half_width(text)
    across, up, direction, penalty = _nearest_free(point, half_width, offsets, taken)
    if not len(penalty):
        return None, _HAVING_NO_ROOM
    centre_u = point[0] + across + direction * half_width
    centre_v = point[1] + up
    other_marks = taken.mark_boxes[(taken.mark_boxes[:, :2] != point).any(axis=1)]
    reach = _NEIGHBOURHOOD - _HALF_MARKER
    is_ambiguous = _overlaps(centre_u, centre_v, (half_width + reach, reach), other_marks).any(0)
    covers_curve = _covers_curve(curves, centre_u, centre_v, half_width)
    penalty = penalty + _COVERING_A_CURVE * covers_curve + _NEARING_A_MARK * is_ambiguous

    has_leader = is_ambiguous | (np.hypot(across, up) > _NEEDS_LEADER)
    if has_leader[penalty.argmin()]:
        steps = np.column_stack([across, up])
        penalty += has_leader * _leader_penalty(point, steps, other_marks, taken)
    best = penalty.argmin()
    anchor = point[0] + across[best], point[1] + up[best]
    align = "start" if direction[best] > 0 else "end"
    return Label(text, color, point, anchor, align, bool(has_leader[best])), penalty[best]


def _nearest_free(point: Place, half_width: float, offsets: Floats, taken: _Taken) -> Floats:
    """Return the first `offsets` at which a label lies within the plot and covers nothing."""
    across, up, direction, _ = offsets
    u = point[0] + across + direction * half_width
    v = point[1] + up
    is_inside = (np.abs(u - 0.5) <= 0.5 - half_width) & (np.abs(v - 0.5) <= 0.5 - _HALF_HEIGHT)
    inside = np.flatnonzero(is_inside)
    free = inside[:0]
    for start in range(0, len(inside), _BATCH):
        batch = inside[start : start + _BATCH]
        # The texts rule out the most, and leave few places to test against the many other boxes.
        for boxes in (taken.label_boxes, taken.mark_boxes, taken.leader_boxes):
            if len(boxes):
                covers = _overlaps(u[batch], v[batch], (half_width, _HALF_HEIGHT), boxes)
                batch = batch[~covers.any(axis=0)]
        free = np.append(free, batch)
        if len(free) >= _SHORTLIST:
            break
    return offsets[:, free[:_SHORTLIST]]


def _half_width(text: str) -> float:
    return (len(text) * CHARACTER_PIXELS + 2) / 2 * _PIXEL


def _overlaps(u: Floats, v: Floats, half_size: tuple[float, float], boxes: Floats) -> Bools:
    """Return, for each of `boxes`, which boxes of `half_size` at these centres overlap it."""
    box_u, box_v, half_width, half_height = boxes.T[:, :, None]
    overlaps_across = np.abs(u - box_u) < half_size[0] + half_width
    overlaps_up = np.abs(v - box_v) < half_size[1] + half_height
    return np.asarray(overlaps_across & overlaps_up)


def _covers_curve(sums: Floats, u: Floats, v: Floats, half_width: float) -> Bools:
    """Return which of the labels with these centres cover a place that `crowding` counted."""
    left, right, low, high = (
        (edge * _CELLS + 0.5).clip(0, _CELLS).astype(np.intp)
        for edge in (u - half_width, u + half_width, v - _HALF_HEIGHT, v + _HALF_HEIGHT)
    )
    return sums[right, high] - sums[left, high] - sums[right, low] + sums[left, low] > 0


def _leader_penalty(point: Place, steps: Floats, other_marks: Floats, taken: _Taken) -> Floats:
    """Return how much each leader, which takes one of `steps` from `point`, would confuse."""
    u, v = (point + _ALONG_LEADER[:, None, None] * steps).reshape(-1, 2).T

    def passed(boxes: Floats, clearance: float) -> Floats:
        hits = _overlaps(u, v, (clearance, clearance), boxes)
        by_leader = hits.reshape(len(boxes), len(_ALONG_LEADER), len(steps)).any(axis=1)
        return np.asarray(by_leader.sum(axis=0))

    return (
        _PASSING_A_MARK * passed(other_marks, -2 * _PIXEL)
        + _PASSING_A_LABEL * passed(taken.label_boxes, 3 * _PIXEL)
        + _HIDING_THE_LEADER * (np.hypot(*steps.T) < _SHORTEST_LEADER)
        + _CROSSING_A_LEADER * _crossings(point, steps, taken.leaders)
    )


def _crossings(point: Place, steps: Floats, leaders: Floats) -> Floats:
    """Return how many of `leaders` each step from `point` crosses."""

    def turn(first: Floats, second: Floats) -> Floats:
        return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]

    starts = leaders[:, None, 0] - point
    ends = leaders[:, None, 1] - point
    # Two segments cross where the ends of each lie on opposite sides of the other.
    parts_leader = turn(steps, starts) * turn(steps, ends) < 0
    parts_step = turn(ends - starts, -starts) * turn(ends - starts, steps - starts) < 0
    return np.asarray((parts_leader & parts_step).sum(axis=0))
