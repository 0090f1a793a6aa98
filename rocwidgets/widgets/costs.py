"""The controls for the two costs and the prior."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np
from scipy.special import logit

from rocwidgets.plots.ticks import percent_label
from rocwidgets.text.formatting import percent
from rocwidgets.widgets.part import Part, typed_number, typed_share


def _round_steps(first_power: int, last_power: int) -> list[float]:
    """Round numbers that are about evenly spaced on a logarithmic scale."""
    steps = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
    return [float(f"{s}e{power}") for power in range(first_power, last_power + 1) for s in steps]


# Sliders move between stops: the browser would round any other value and send it back as a choice.
_COSTS = [*_round_steps(0, 2), 1000.0]
_RARE = [prior for prior in _round_steps(-5, -1) if prior <= 0.5]
_PRIORS = [*_RARE, *(round(1 - prior, 12) for prior in _RARE[-2::-1] if prior >= 0.001)]


class CostControls(Part):
    """Sliders and boxes for what each error costs, and for how common the target is.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9]))
    >>> rw.CostControls(analysis).boxes["prior"].value = "0.01%"
    >>> analysis.prior
    0.0001
    """

    css_class = "rw-costs"

    def build(self) -> Sequence[Any]:
        self.sliders: dict[str, Any] = {}
        self.boxes: dict[str, Any] = {}
        self.from_data = self.button(
            lambda: setattr(self.analysis, "prior", None),
            description="From data",
            tooltip="Take the prior from the target's share of the rows",
        )
        return (
            self._cost_row("fp_cost", "FP cost", "The cost of a false alarm (false positive)"),
            self._cost_row("fn_cost", "FN cost", "The cost of a miss (false negative)"),
            self._prior_row(),
        )

    def _slider(
        self,
        trait: str,
        stops: list[float],
        scale: Callable[[Any], Any],
        now: Callable[[], float],
        **labels: str,
    ) -> Any:
        places = scale(stops)
        slider = self.make(w.SelectionSlider, options=stops, readout=False, **labels)
        self.sliders[trait] = slider
        return self.bind(slider, trait, lambda: stops[np.abs(places - scale(now())).argmin()])

    def _cost_row(self, trait: str, label: str, tooltip: str) -> Any:
        def now() -> float:
            return float(getattr(self.analysis, trait))

        slider = self._slider(trait, _COSTS, np.log, now, description=label, tooltip=tooltip)
        self.boxes[trait] = self.bind(
            self.entry(f"{label}: {tooltip}"), trait, lambda: f"{now():g}", typed_number
        )
        return self.row(slider, self.boxes[trait])

    def _prior_row(self) -> Any:
        analysis = self.analysis

        def shown() -> str:
            return (
                percent_label(analysis.prior) if analysis.prior else percent(analysis.prior_in_use)
            )

        slider = self._slider(
            "prior",
            _PRIORS,
            logit,
            lambda: analysis.prior_in_use,
            description="Prior",
            tooltip="How common the target is where the classifier will be used",
        )
        self.boxes["prior"] = self.bind(
            self.entry("Prior in per cent"), "prior", shown, partial(typed_share, ends=False)
        )
        return self.row(slider, self.from_data, self.boxes["prior"])

    def refresh(self) -> None:
        self.from_data.disabled = self.analysis.prior is None
