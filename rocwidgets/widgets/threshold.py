"""The controls for the operating point: a rule, or a threshold set by hand."""

import re
from collections.abc import Sequence
from typing import Any

import ipywidgets as w
import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import fine_grid
from rocwidgets.core.rules.limited import MaxFlagged
from rocwidgets.core.rules.registry import RULES
from rocwidgets.inference.decisions.decision import BY_HAND
from rocwidgets.plots.ticks import percent_label
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.widgets.part import Part, show, typed_number, typed_share

_STOPS = fine_grid(60)
_USUAL_CONFIDENCE = 0.95
_SURE = "Leave a margin, so that the limit holds on new data with this confidence"
_BETA = "How many times hits matter as much as precision: 1 gives F1, and 2 gives F2"


@cached(1)
def _stops(curve: RankedCurve) -> Floats:
    """The slider's thresholds, ascending: all of a small curve's, else densest in the tails."""
    thresholds = curve.trace(_STOPS).thresholds
    assert thresholds is not None
    return thresholds if curve.lower else thresholds[::-1]


def _stop_of(curve: RankedCurve, threshold: float) -> int:
    """The loosest stop that flags no more than `threshold` does."""
    if curve.lower:
        return 0 if np.isnan(threshold) else int(_stops(curve)[1:].searchsorted(threshold, "right"))
    return int(_stops(curve)[:-1].searchsorted(threshold))


class ThresholdControl(Part):
    """Chooses the rule, or sets the threshold with a slider or by typing.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9]))
    >>> rw.ThresholdControl(analysis).box.value = "0.7"
    >>> analysis.operating_point.tp
    1.0
    """

    css_class = "rw-threshold"

    def build(self) -> Sequence[Any]:
        analysis = self.analysis
        options = [(rule.label, rule.key) for rule in RULES.values()]
        self.rule = self.make(
            w.Dropdown, description="Rule", options=[*options, ("Set by hand", BY_HAND)]
        )
        self.on_change(self.rule, self._choose_rule)
        self.limit = self.bind(
            self.entry("Limit in per cent"), "limit", self._limit_words, self._typed_limit
        )
        self.sure = self.bind(
            self.make(w.Checkbox, "rw-check", indent=False, tooltip=_SURE),
            "confidence",
            lambda: analysis.confidence is not None,
            lambda ticked: _USUAL_CONFIDENCE if ticked else None,
        )
        self.beta = self.bind(
            self.make(w.Text, "rw-beta", description="β", tooltip=_BETA, continuous_update=False),
            "beta",
            lambda: f"{analysis.beta:g}",
            typed_number,
        )
        self.slider = self.bind(
            self.make(w.IntSlider, description="Threshold", readout=False),
            "threshold",
            self._position,
            lambda stop: _stops(analysis.tuning_case().curve)[stop],
        )
        self.box = self.bind(self.entry("Threshold"), "threshold", self._words, self._typed)
        self.back = self.button(
            lambda: setattr(analysis, "threshold", None), description="Follow rule"
        )
        return self.row(self.rule, self.limit, self.sure, self.beta, self.back), self.row(
            self.slider, self.box
        )

    def _limit_words(self) -> str:
        limit = self.analysis.limit
        if limit is None:
            return ""
        return (
            f"{limit:,.0f}"
            if self.analysis.rule == MaxFlagged.key and limit >= 1
            else percent_label(limit)
        )

    def _typed_limit(self, typed: str) -> float:
        if self.analysis.rule != MaxFlagged.key:
            return typed_share(typed)
        if "%" in typed:
            return typed_share(typed, ends=False)
        if not re.fullmatch(r"\d+|\d{1,3}(,\d{3})+", typed.strip()):
            raise ValueError(
                f"Type a number of rows such as 100, or a share such as 5%, not {typed!r}."
            )
        return int(typed.replace(",", ""))

    def _choose_rule(self, rule: str) -> None:
        analysis, point = self.analysis, self.analysis.operating_point
        if rule == BY_HAND:
            analysis.threshold = (
                point.threshold if point else analysis.tuning_case().curve.flag_nothing
            )
        else:
            analysis.rule = rule

    def _position(self) -> int:
        point = self.analysis.operating_point
        return _stop_of(self.analysis.tuning_case().curve, point.threshold) if point else 0

    def _words(self) -> str:
        point = self.analysis.operating_point
        return self.analysis.decision().threshold_words if point else ""

    def _typed(self, typed: str) -> float | None:
        curve = self.analysis.tuning_case().curve
        words = {
            "": None,
            "flag nothing": curve.flag_nothing,
            "flag everything": curve.flag_everything,
        }
        key = typed.strip().lower()
        return words[key] if key in words else typed_number(typed)

    def refresh(self) -> None:
        analysis = self.analysis
        by_hand = analysis.threshold is not None
        self.rule.value = BY_HAND if by_hand else analysis.rule
        options = RULES[analysis.rule].options
        show(self.limit, "limit" in options)
        unit = "rows or per cent" if analysis.rule == MaxFlagged.key else "per cent"
        self.limit.description = f"Limit in {unit}"
        self.limit.tooltip = f"{analysis.chosen_rule.label}, in {unit}"
        show(self.sure, not by_hand and "confidence" in options)
        self.sure.description = f"{percent_label(analysis.confidence or _USUAL_CONFIDENCE)} sure"
        show(self.beta, not by_hand and "beta" in options)
        show(self.back, by_hand)
        self.back.tooltip = f"Return to the rule: {analysis.chosen_rule.label}"
        for control in (self.rule, self.slider, self.box):
            control.disabled = analysis.active is None
        if analysis.active is not None:
            self.slider.max = len(_stops(analysis.tuning_case().curve)) - 1
