"""The controls for the two costs and the prior."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w
import numpy as np
from scipy.special import logit

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.acting_costs import costs_act
from rocwidgets.core.rules.registry import RULES
from rocwidgets.plots.ticks import percent_label
from rocwidgets.tables import advice
from rocwidgets.text.formatting import percent
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.panel import show, toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_number, typed_prior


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
    """Sliders and boxes for what each error costs, and for how common the target class is.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change.
    compact : bool, default False
        Whether to leave out the two costs where they change nothing on screen, as the explorer
        does. Under a rule that can take a confidence, they then share one row.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9]))
    >>> rw.CostControls(analysis).boxes["prior"].value = "0.01%"
    >>> analysis.prior
    0.0001
    """

    css_class = "rw-costs"

    def __init__(self, analysis: Analysis, *, compact: bool = False, **traits: Any) -> None:
        self._compact = compact
        # The rule and the tab under which these controls were used, until either changes.
        self._edited_under: tuple[str, str | None] | None = None
        super().__init__(analysis, **traits)

    def build(self) -> Sequence[w.Widget]:
        self.sliders: dict[str, w.SelectionSlider] = {}
        self.boxes: dict[str, w.Text] = {}
        self._cost_rows = self.row(
            self._cost_row("fp_cost", "FP cost", "The cost of a false positive"),
            self._cost_row("fn_cost", "FN cost", "The cost of a false negative"),
            css_class="rw-cost-rows",
        )
        return self._cost_rows, self._prior_row()

    def _cost_row(self, trait: str, label: str, tooltip: str) -> w.HBox:
        def cost() -> float:
            return float(getattr(self.analysis, trait))

        slider = self.slider_with_stops(
            trait, _COST_STOPS, cost, np.log, description=label, tooltip=tooltip
        )
        box = self.entry(f"{label}: {tooltip}")
        self.sliders[trait] = slider
        self.boxes[trait] = self.bind(box, trait, lambda: f"{cost():g}", typed_number)
        return self.row(slider, box)

    def _prior_row(self) -> w.HBox:
        slider = self.slider_with_stops(
            "prior",
            _PRIOR_STOPS,
            lambda: np.clip(self._prior_on_show, _PRIOR_STOPS[0], _PRIOR_STOPS[-1]),
            logit,
            description="Prevalence (prior)",
            tooltip="How common the target class is where the classifier will be used",
        )
        box = self.entry("Prevalence in per cent")
        self.sliders["prior"] = slider
        self.boxes["prior"] = self.bind(box, "prior", self._prior_text, typed_prior)
        self.whose = self.make(w.HTML, "rw-whose")
        self.from_data = self.button(
            self._take_prior_from_data,
            "rw-whose",
            description="Take from data",
            tooltip="Return to the target class's share of the rows",
        )
        row = self.row(slider, box, self.whose, self.from_data)
        row.add_class("rw-prior")
        return row

    @property
    def _prior_on_show(self) -> float:
        """The prior at which the matrix is: one that was set, or the prevalence of its rows."""
        return self.scene.costs.prior_or(self.scene.case.curve.prevalence)

    def _prior_text(self) -> str:
        """Return a prior that was set in full, or else the prevalence rounded."""
        prior = self.scene.prior
        return percent(self._prior_on_show) if prior is None else percent_label(prior)

    def _take_prior_from_data(self) -> None:
        self.analysis.prior = None

    def refresh(self) -> None:
        scene = self.scene
        show(self.from_data, scene.prior is not None)
        show(self.whose, scene.prior is None)
        whose = advice.whose_prevalence(scene)
        self.whose.value = tag("small", text(whose.text), title=whose.hint)
        if self._edited_under != self._rule_and_tab:
            self._edited_under = None
        if self._compact:
            show(self._cost_rows, costs_act(scene) or self._edited_under is not None)
            # The box for the confidence takes a row above, which the costs give back.
            toggle_class(self._cost_rows, "rw-one-row", "confidence" in RULES[scene.rule].options)

    @property
    def _rule_and_tab(self) -> tuple[str, str | None]:
        return self.scene.rule, self.scene.open_view

    def act(self, action: Callable[[], None]) -> None:
        # A cost that is dragged back to 1 must not vanish from under the mouse.
        if not self._refreshing and costs_act(self.scene):
            self._edited_under = self._rule_and_tab
        super().act(action)
