"""The costs of a teaching widget, in one line."""

from collections.abc import Sequence
from functools import partial

import ipywidgets as w

from rocwidgets.plots.ticks import percent_label
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_number, typed_prior

_COSTS = {
    "fp_cost": ("FP cost", "What one false positive costs"),
    "fn_cost": ("FN cost", "What one false negative costs"),
}


class CostBoxes(Part):
    """Boxes for the two costs, and for a prior if one was set from Python."""

    css_class = "rw-cost-boxes"

    def build(self) -> Sequence[w.Widget]:
        self.boxes: dict[str, w.Text] = {}
        for trait, (label, tooltip) in _COSTS.items():
            cost_text = partial(self._cost_text, trait)
            self.boxes[trait] = self.bind(self._box(label, tooltip), trait, cost_text, typed_number)
        prior_box = self._box(
            "Prevalence (prior)", "The share of positives in use. Empty it to take the sample's."
        )
        self.boxes["prior"] = self.bind(prior_box, "prior", self._prior_text, typed_prior)
        return [self.row(*self.boxes.values())]

    def _box(self, label: str, tooltip: str) -> w.Text:
        return self.make(w.Text, description=label, tooltip=tooltip, continuous_update=False)

    def _cost_text(self, trait: str) -> str:
        return f"{getattr(self.analysis, trait):g}"

    def _prior_text(self) -> str:
        prior = self.analysis.prior
        return "" if prior is None else percent_label(prior)

    def refresh(self) -> None:
        show(self.boxes["prior"], self.analysis.prior is not None)
