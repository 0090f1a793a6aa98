"""The controls that mark points from elsewhere on ROC and DET, and list them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import ipywidgets as w

from rocwidgets.analysis.marked_points import NamedRates, place_of, with_rate
from rocwidgets.plots.ticks import percent_label
from rocwidgets.text.formatting import percent
from rocwidgets.widgets.markup import tag
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.tooltips import set_tooltip
from rocwidgets.widgets.typed_values import typed_share

_RATES = ("sensitivity", "specificity")
_HEADINGS = (
    tag("span", "Marked points", title="Results from elsewhere, such as a reader's or a paper's")
    + tag("span", "Sensitivity", title="The share of the positives that are flagged")
    + tag("span", "Specificity", title="The share of the negatives that are not flagged")
)
_LONGEST_RATE = len("99.995%")


class _Row(NamedTuple):
    """The controls of one marked point."""

    name: w.Text
    boxes: dict[str, w.Text]
    remove: w.Button
    box: w.HBox


class MarkControls(Part):
    """An empty row to add to `marked_points`, and a row to edit or remove each of them."""

    css_class = "rw-marking"

    def build(self) -> Sequence[w.Widget]:
        # The rows stand for positions in `marked_points`, and spare ones wait off the screen.
        self.rows: list[_Row] = []
        self._list = self.make(w.VBox)
        self.name = self.entry("Mark a point")
        set_tooltip(self.name, "A name for the point, such as that of a reader or a paper")
        self.name.placeholder = "Name"
        self.name.continuous_update = True
        self.boxes = {rate: self.entry(f"{rate} in per cent") for rate in _RATES}
        for box in self.boxes.values():
            box.placeholder = "%"
            box.continuous_update = True
        self.mark = self.button(
            self._mark, description="Mark", tooltip="Draw this point on ROC and DET"
        )
        headings = self.make(w.HTML, "rw-marking-head", value=_HEADINGS)
        # The list grows below the button, which so stays under the mouse.
        return headings, self.row(self.name, *self.boxes.values(), self.mark), self._list

    def _make_row(self, position: int) -> _Row:
        point = f"marked point {position + 1}"
        name = self.entry(f"Name of {point}")
        self.on_change(name, partial(self._rename, position))
        boxes = {rate: self.entry(f"{rate.capitalize()} of {point}") for rate in _RATES}
        for rate, box in boxes.items():
            self.on_change(box, partial(self._set_rate, position, rate))
        remove = self.button(
            partial(self._remove, position), icon="times", tooltip=f"Remove {point}"
        )
        return _Row(name, boxes, remove, self.row(name, *boxes.values(), remove))

    @property
    def _points(self) -> list[tuple[str, NamedRates]]:
        return list(self.scene.marked_points.items())

    def _mark(self) -> None:
        if not all(box.value.strip() for box in (self.name, *self.boxes.values())):
            raise ValueError("Type a name, a sensitivity and a specificity, then press Mark.")
        name = self._unused_name(self.name.value)
        rates = {rate: typed_share(box.value) for rate, box in self.boxes.items()}
        self.analysis.marked_points = self.scene.marked_points | {name: rates}
        for box in (self.name, *self.boxes.values()):
            box.value = ""

    def _unused_name(self, typed: str) -> str:
        name = typed.strip()
        if not name:
            raise ValueError("A marked point needs a name.")
        if name in self.scene.marked_points:
            raise ValueError(f"“{name}” is marked already. Edit its row, or type another name.")
        return name

    def _rename(self, position: int, typed: str) -> None:
        points = self._points
        old_name, rates = points[position]
        if typed.strip() != old_name:
            points[position] = self._unused_name(typed), rates
            self.analysis.marked_points = dict(points)

    def _set_rate(self, position: int, rate: str, typed: str) -> None:
        name, rates = self._points[position]
        edited = with_rate(rates, rate, typed_share(typed))
        self.analysis.marked_points = self.scene.marked_points | {name: edited}

    def _remove(self, position: int) -> None:
        points = self._points
        # A second click can arrive before the browser has hidden the row.
        self.analysis.marked_points = dict(points[:position] + points[position + 1 :])

    def refresh(self) -> None:
        points = self._points
        while len(self.rows) < len(points):
            self.rows.append(self._make_row(len(self.rows)))
        for row, (name, rates) in zip(self.rows, points, strict=False):
            fpr, tpr = place_of(rates)
            row.name.value = name
            row.boxes["sensitivity"].value = _rate_text(tpr)
            row.boxes["specificity"].value = _rate_text(1 - fpr)
        self._list.children = [row.box for row in self.rows[: len(points)]]


def _rate_text(rate: float) -> str:
    """Return a rate as it was typed, or rounded if it has too many digits for its box."""
    in_full = percent_label(rate)
    return in_full if len(in_full) <= _LONGEST_RATE else percent(rate)
