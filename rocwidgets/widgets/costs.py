"""The controls for the two costs and the prior."""

from collections.abc import Sequence
from functools import partial

import ipywidgets as w
import numpy as np
from scipy.special import logit

from rocwidgets.plots.ticks import percent_label
from rocwidgets.text.formatting import percent
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_number, typed_share


def _round_steps(first_power: int, last_power: int) -> list[float]:
    """Return round numbers that are about evenly spaced on a logarithmic scale."""
    steps = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
    powers = range(first_power, last_power + 1)
    return [float(f"{step}e{power}") for power in powers for step in steps]


_COST_STOPS = [*_round_steps(0, 2), 1000.0]
_LOW_PRIORS = [prior for prior in _round_steps(-5, -1) if prior <= 0.5]
_HIGH_PRIORS = [round(1 - prior, 12) for prior in reversed(_LOW_PRIORS) if 0.001 <= prior < 0.5]
_PRIOR_STOPS = [*_LOW_PRIORS, *_HIGH_PRIORS]


class CostControls(Part):
    """Sliders and boxes for what each error costs, and for how common the target is.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9]))
    >>> rw.CostControls(analysis).boxes["prior"].value = "0.01%"
    >>> analysis.prior
    0.0001
    """

    css_class = "rw-costs"

    def build(self) -> Sequence[w.Widget]:
        self.sliders: dict[str, w.SelectionSlider] = {}
        self.boxes: dict[str, w.Text] = {}
        self.from_data = self.button(
            self._take_prior_from_data,
            description="From data",
            tooltip="Take the prior from the target's share of the rows",
        )
        return (
            self._cost_row("fp_cost", "FP cost", "The cost of a false alarm (false positive)"),
            self._cost_row("fn_cost", "FN cost", "The cost of a miss (false negative)"),
            self._prior_row(),
        )

    def _cost_row(self, trait: str, label: str, tooltip: str) -> w.HBox:
        def cost() -> float:
            return float(getattr(self.analysis, trait))

        self.sliders[trait] = self.slider_with_stops(
            trait, _COST_STOPS, cost, np.log, description=label, tooltip=tooltip
        )
        self.boxes[trait] = self.bind(
            self.entry(f"{label}: {tooltip}"), trait, lambda: f"{cost():g}", typed_number
        )
        return self.row(self.sliders[trait], self.boxes[trait])

    def _prior_row(self) -> w.HBox:
        self.sliders["prior"] = self.slider_with_stops(
            "prior",
            _PRIOR_STOPS,
            lambda: self.analysis.prior_in_use,
            logit,
            description="Prior",
            tooltip="How common the target is where the classifier will be used",
        )
        box = self.entry("Prior in per cent")
        self.boxes["prior"] = self.bind(
            box, "prior", self._prior_text, partial(typed_share, ends=False)
        )
        return self.row(self.sliders["prior"], self.from_data, box)

    def _prior_text(self) -> str:
        """Return a prior that was set in full, or else the prevalence rounded."""
        prior = self.analysis.prior
        return percent(self.analysis.prior_in_use) if prior is None else percent_label(prior)

    def _take_prior_from_data(self) -> None:
        self.analysis.prior = None

    def refresh(self) -> None:
        self.from_data.disabled = self.scene.prior is None
