"""The controls for the operating point: a rule, or a threshold set by hand."""

import re
from collections.abc import Sequence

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
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_number, typed_share

_STOP_GRID = fine_grid(60)
_USUAL_CONFIDENCE = 0.95
_CONFIDENCE_HELP = "Leave a margin, so that the limit holds on new data with this confidence"
_BETA_HELP = "How many times hits matter as much as precision: 1 gives F1, and 2 gives F2"
_WHOLE_NUMBER = re.compile(r"\d+|\d{1,3}(,\d{3})+")


@cached(1)
def _stops(curve: RankedCurve) -> Floats:
    """Return the slider's thresholds, ascending. On a large curve they are densest in the tails."""
    thresholds = curve.trace(_STOP_GRID).thresholds
    assert thresholds is not None
    return thresholds if curve.lower else thresholds[::-1]


def _stop_of(curve: RankedCurve, threshold: float) -> int:
    """Return the index of the loosest stop that flags no more than `threshold` does."""
    if not curve.lower:
        return int(_stops(curve)[:-1].searchsorted(threshold))
    if np.isnan(threshold):  # It flags nothing.
        return 0
    return int(_stops(curve)[1:].searchsorted(threshold, "right"))


class ThresholdControl(Part):
    """A menu of rules, with a slider and a box that set the threshold by hand.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9]))
    >>> rw.ThresholdControl(analysis).box.value = "0.7"
    >>> analysis.operating_point.tp
    1.0
    """

    css_class = "rw-threshold"

    def build(self) -> Sequence[w.Widget]:
        options = [(rule.label, rule.key) for rule in RULES.values()]
        options.append(("Set by hand", BY_HAND))
        self.rule = self.make(w.Dropdown, description="Rule", options=options)
        self.on_change(self.rule, self._choose_rule)
        self.limit = self.bind(
            self.entry("Limit in per cent"), "limit", self._limit_text, self._typed_limit
        )
        self.sure = self.bind(
            self.make(w.Checkbox, "rw-check", indent=False, tooltip=_CONFIDENCE_HELP),
            "confidence",
            lambda: self.scene.confidence is not None,
            lambda ticked: _USUAL_CONFIDENCE if ticked else None,
        )
        beta_box = self.make(
            w.Text, "rw-beta", description="β", tooltip=_BETA_HELP, continuous_update=False
        )
        self.beta = self.bind(beta_box, "beta", lambda: f"{self.scene.beta:g}", typed_number)
        self.slider = self.bind(
            self.make(w.IntSlider, description="Threshold", readout=False),
            "threshold",
            self._slider_position,
            lambda stop: _stops(self._curve)[stop],
        )
        self.box = self.bind(
            self.entry("Threshold"), "threshold", self._threshold_text, self._typed_threshold
        )
        self.back = self.button(self._follow_rule, description="Follow rule")
        rule_row = self.row(self.rule, self.limit, self.sure, self.beta, self.back)
        return rule_row, self.row(self.slider, self.box)

    @property
    def _curve(self) -> RankedCurve:
        """The curve on which the threshold is chosen."""
        return self.scene.tuning_case.curve

    @property
    def _can_slide(self) -> bool:
        """Whether the slider has stops. The cohort that chooses may have lost a class."""
        return self.scene.active is not None and not self.scene.tuning_case.lacks

    @property
    def _limit_may_be_count(self) -> bool:
        return self.scene.rule == MaxFlagged.key

    def _limit_text(self) -> str:
        limit = self.scene.limit
        if limit is None:
            return ""
        if self._limit_may_be_count and limit >= 1:
            return f"{limit:,.0f}"
        return percent_label(limit)

    def _typed_limit(self, typed: str) -> float:
        if not self._limit_may_be_count:
            return typed_share(typed)
        if "%" in typed:
            return typed_share(typed, ends=False)
        if not _WHOLE_NUMBER.fullmatch(typed.strip()):
            raise ValueError(
                f"Type a number of rows such as 100, or a share such as 5%, not {typed!r}."
            )
        return int(typed.replace(",", ""))

    def _choose_rule(self, rule: str) -> None:
        if rule != BY_HAND:
            self.analysis.rule = rule
            return
        point = self.scene.operating_point
        self.analysis.threshold = point.threshold if point else self._curve.flag_nothing

    def _follow_rule(self) -> None:
        self.analysis.threshold = None

    def _slider_position(self) -> int:
        point = self.scene.operating_point
        return _stop_of(self._curve, point.threshold) if point and self._can_slide else 0

    def _threshold_text(self) -> str:
        scene = self.scene
        return scene.decision().threshold_words if scene.operating_point else ""

    def _typed_threshold(self, typed: str) -> float | None:
        match typed.strip().lower():
            case "":
                return None
            case "flag nothing":
                return self._curve.flag_nothing
            case "flag everything":
                return self._curve.flag_everything
            case _:
                return typed_number(typed)

    def refresh(self) -> None:
        scene = self.scene
        by_hand = scene.threshold is not None
        self.rule.value = BY_HAND if by_hand else scene.rule
        options = RULES[scene.rule].options
        show(self.limit, "limit" in options)
        unit = "rows or per cent" if self._limit_may_be_count else "per cent"
        self.limit.description = f"Limit in {unit}"
        self.limit.tooltip = f"{scene.chosen_rule.label}, in {unit}"
        show(self.sure, not by_hand and "confidence" in options)
        self.sure.description = f"{percent_label(scene.confidence or _USUAL_CONFIDENCE)} sure"
        show(self.beta, not by_hand and "beta" in options)
        show(self.back, by_hand)
        self.back.tooltip = f"Return to the rule: {scene.chosen_rule.label}"
        self.rule.disabled = scene.active is None
        self.box.disabled = scene.active is None
        self.slider.disabled = not self._can_slide
        if self._can_slide:
            self.slider.max = len(_stops(self._curve)) - 1
