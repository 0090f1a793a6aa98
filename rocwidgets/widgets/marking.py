"""The controls that mark a point from elsewhere on ROC and DET."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_share


class MarkControls(Part):
    """A name and two rates to add to `marked_points`."""

    css_class = "rw-marking"

    def build(self) -> Sequence[w.Widget]:
        self.name = self.make(w.Text, description="Mark a point", placeholder="Name")
        self.boxes = {
            rate: self.entry(f"{rate} in per cent") for rate in ("sensitivity", "specificity")
        }
        self.mark = self.button(self._mark, description="Mark")
        self.remove = self.button(self._remove_last, description="Remove last")
        rates = [self.row(self.make(w.Label, value=rate), box) for rate, box in self.boxes.items()]
        for box in self.boxes.values():
            box.placeholder = "%"
            box.continuous_update = True
        buttons = self.row(self.mark, self.remove)
        return [self.row(self.name, *rates, buttons, css_class="rw-fields")]

    def _mark(self) -> None:
        name = self.name.value.strip()
        if not (name and all(box.value.strip() for box in self.boxes.values())):
            raise ValueError("Type a name, a sensitivity and a specificity, then press Mark.")
        rates = {rate: typed_share(box.value) for rate, box in self.boxes.items()}
        self.analysis.marked_points = self.analysis.marked_points | {name: rates}
        for box in (self.name, *self.boxes.values()):
            box.value = ""

    def _remove_last(self) -> None:
        points = list(self.analysis.marked_points.items())
        self.analysis.marked_points = dict(points[:-1])

    def refresh(self) -> None:
        show(self.remove, bool(self.scene.marked_points))
