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
from rocwidgets.sources.values import has_values
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import FLAG_EVERYTHING, FLAG_NOTHING
from rocwidgets.widgets.panel import set_options, show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.tooltips import set_enabled, set_tooltip
from rocwidgets.widgets.typed_values import typed_grade, typed_number, typed_share

_STOP_GRID = fine_grid(60)
_USUAL_CONFIDENCE = 0.95
_CONFIDENCE_HELP = "Leave a margin, so that the limit holds on new data with this confidence"
_BETA_HELP = "How many times sensitivity matters as much as precision: 1 gives F1, and 2 gives F2"
_RULE_HELP = "What chooses the threshold"
_THRESHOLD_HELP = "The score from which a row is flagged"
_BOX_HELP = "Type a threshold for the active classifier, or empty the box to follow the rule"
_NONE_SELECTED = "Tick a classifier under Show first"
_FRACTION = re.compile(r"0?\.\d+")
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
        self.rule = self.make(w.Dropdown, description="Rule", options=self._rule_options())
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
        rule_row = self.row(self.rule, self.limit, self.beta, self.back)
        self._sure_row = self.row(self.sure)
        return rule_row, self._sure_row, self.row(self.slider, self.box)

    @property
    def _curve(self) -> RankedCurve:
        """The curve on which the threshold is chosen."""
        return self.scene.tuning_case.curve

    @property
    def _why_no_classifier(self) -> str | None:
        return _NONE_SELECTED if self.scene.active is None else None

    @property
    def _why_no_stops(self) -> str | None:
        """Why the slider has no stops, or None. The cohort that chooses may lack a class."""
        return self._why_no_classifier or self.scene.why_no_choice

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
        if "%" in typed or _FRACTION.fullmatch(typed.strip()):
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
        # Setting the rule releases every classifier, as one drag of the risk sets them all.
        self.analysis.rule = self.scene.rule

    def _slider_position(self) -> int:
        point = self.scene.operating_point
        if point is None or self._why_no_stops:
            return 0
        return _stop_of(self._curve, point.threshold)

    def _threshold_text(self) -> str:
        scene = self.scene
        return scene.decision().threshold_words if scene.operating_point else ""

    def _typed_threshold(self, typed: str) -> float | None:
        grades = self.scene.decision().grades
        named = {
            "": None,
            FLAG_NOTHING: self._curve.flag_nothing,
            FLAG_EVERYTHING: self._curve.flag_everything,
        }
        words = typed.strip().lower()
        if words in named:
            return named[words]
        return typed_grade(typed, grades) if grades else typed_number(typed)

    def refresh(self) -> None:
        self._refresh_rule()
        self._refresh_threshold()

    def _rule_options(self) -> list[tuple[str, str]]:
        """Return the menu's entries. A rule that needs values is offered only with them."""
        scene = self.scene
        is_valued = has_values(scene.tuning_case.source, scene.target)
        options = [
            (rule.label, rule.key)
            for rule in RULES.values()
            if is_valued or not rule.needs_values or rule.key == scene.rule
        ]
        return [*options, ("Set by hand", BY_HAND)]

    def _refresh_rule(self) -> None:
        scene = self.scene
        set_options(self.rule, self._rule_options())
        by_hand = scene.threshold is not None
        self.rule.value = BY_HAND if by_hand else scene.rule
        set_enabled(self.rule, _RULE_HELP, unless=self._why_no_classifier)
        options = RULES[scene.rule].options
        show(self.limit, "limit" in options)
        unit = "rows or per cent" if self._limit_may_be_count else "per cent"
        self.limit.description = f"Limit in {unit}"
        set_tooltip(self.limit, f"{scene.chosen_rule.label}, in {unit}")
        # This row outlasts a threshold set by hand, or the slider would jump as it is dragged.
        show(self._sure_row, "confidence" in options)
        confidence = percent_label(scene.confidence or _USUAL_CONFIDENCE)
        self.sure.description = f"{confidence} sure to hold on new data"
        show(self.beta, not by_hand and "beta" in options)
        show(self.back, by_hand)
        self.back.tooltip = f"Return every classifier to the rule: {scene.chosen_rule.label}"

    def _refresh_threshold(self) -> None:
        set_enabled(self.box, _BOX_HELP, unless=self._why_no_classifier)
        set_enabled(self.slider, _THRESHOLD_HELP, unless=self._why_no_stops)
        if not self._why_no_stops:
            self.slider.max = len(_stops(self._curve)) - 1
