"""The explorer, which has all the parts on one screen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import ipywidgets as w

from rocwidgets.analysis import checks
from rocwidgets.analysis.transaction import Setting
from rocwidgets.plots.views import VIEWS
from rocwidgets.widgets.cases import CaseTable
from rocwidgets.widgets.class_confusion import ConfusionFigure
from rocwidgets.widgets.cohort_parts import CohortControls, CohortFigure, CohortTable
from rocwidgets.widgets.comparison import ComparisonTable
from rocwidgets.widgets.confusion import ConfusionMatrix
from rocwidgets.widgets.costs import CostControls
from rocwidgets.widgets.description import DescriptionLine
from rocwidgets.widgets.figures import DETFigure, PlotFigure, ROCFigure
from rocwidgets.widgets.gains_figure import GainsFigure
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.measure_table import MeasureTable
from rocwidgets.widgets.panel import set_options, show, toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.probability_figures import BenefitFigure, CalibrationFigure
from rocwidgets.widgets.saving import SaveControls
from rocwidgets.widgets.selectors import AveragingSelector, OverlayControls, TargetSelector
from rocwidgets.widgets.shown import Dashboard, ShownAnalysis
from rocwidgets.widgets.threshold import ThresholdControl
from rocwidgets.widgets.toggles import ClassifierToggles
from rocwidgets.widgets.zones import ZoneTable


class _FoldedPanel(NamedTuple):
    """A part that stays folded away until the button with `label` opens it."""

    label: str
    kind: type[Part]
    tooltip: str


_TABS = {key: view for key, view in VIEWS.items() if key != ROCFigure.view}
# Every other view is shown by a plain `PlotFigure`.
_FIGURES_WITH_CONTROLS = {
    kind.view: kind
    for kind in (
        DETFigure,
        CohortFigure,
        GainsFigure,
        CalibrationFigure,
        BenefitFigure,
        ConfusionFigure,
    )
}
_MOST_BUTTONS = 5
_PANELS = {
    "show": _FoldedPanel("Display", OverlayControls, "Choose what is drawn with the curves"),
    "compare": _FoldedPanel("Compare", ComparisonTable, "Test whether the curves really differ"),
    "measures": _FoldedPanel("Measures", MeasureTable, "More measures, with their intervals"),
    "zones": _FoldedPanel("Zones", ZoneTable, "Two thresholds: one rules out, and one rules in"),
    "cases": _FoldedPanel("Cases", CaseTable, "The rows behind a count of the matrix"),
    "save": _FoldedPanel("Save", SaveControls, "Save a report, the threshold, a figure or a table"),
}


class _ExplorerDashboard(Dashboard):
    """The explorer's layout. Tabs and folded panels are made when they are first opened."""

    css_class = "rw-explorer"
    analysis: Explorer

    def build(self) -> Sequence[w.Widget]:
        parts: dict[str, Part] = {
            "target": self.part(TargetSelector),
            "averaging": self.part(AveragingSelector),
            "description": self.part(DescriptionLine),
            "toggles": self.part(ClassifierToggles, scoped=False),
            "roc": self.part(ROCFigure, titled=False),
            "threshold": self.part(ThresholdControl),
            "costs": self.part(CostControls, compact=True),
            "matrix": self.part(ConfusionMatrix),
        }
        self.parts = parts
        self._tabs = self.make(w.ToggleButtons)
        self._more = self.make(w.Dropdown, "rw-more", description="More tabs")
        self.on_change(self._tabs, self._open_tab)
        self.on_change(self._more, self._open_tab)
        self._tab_box = self.make(w.Box, "rw-stack")
        self._panel_box = self.make(w.Box, "rw-drawer")
        self._openers = {
            name: self.button(
                partial(self._open_or_fold, name), description=panel.label, tooltip=panel.tooltip
            )
            for name, panel in _PANELS.items()
        }
        self._title = self.make(w.HTML, "rw-title")
        tabs = self.row(self._tabs, self._more, css_class="rw-tabs")
        openers = self.row(*self._openers.values(), css_class="rw-openers")
        top = self.row(
            parts["target"], parts["averaging"], parts["description"], css_class="rw-top"
        )
        figures = self.row(self._title, parts["roc"], tabs, self._tab_box, css_class="rw-figures")
        panels = self.row(openers, self._panel_box, css_class="rw-panels")
        decision = self.row(
            panels, parts["threshold"], parts["costs"], parts["matrix"], css_class="rw-decision"
        )
        return top, parts["toggles"], figures, decision

    def _open_tab(self, view: str | None) -> None:
        if view:  # The heading of the menu, "More", is no view.
            self.analysis.view = view

    def _open_or_fold(self, panel: str) -> None:
        self.analysis.panel = None if self.analysis.panel == panel else panel

    def refresh(self) -> None:
        explorer = self.analysis
        self._arrange_tabs()
        has_other_series = self.scene.cohorts is not None or self.scene.has_several_targets
        if has_other_series and "cohort_table" not in self.parts:
            self._add_cohort_parts()
        subtitle = self.parts["roc"].plot.subtitle
        self._title.value = f"ROC curve {tag('small', text(subtitle))}" if subtitle else "ROC curve"
        self._show_one_of(_TABS, explorer.view, self._tab_box, self._make_tab)
        self._show_one_of(_PANELS, explorer.panel, self._panel_box, self._make_panel)
        self._refresh_openers()

    def _arrange_tabs(self) -> None:
        """Offer the views that the data calls for: the first as buttons, the rest in a menu."""
        open_view = self.analysis.view
        scene = self.scene
        tabs = [
            (view.label_from(scene) if view.label_from else view.label, key)
            for key, view in _TABS.items()
            if key == open_view or view.applies(scene)
        ]
        # A longer menu has longer names, which take the room of a button.
        button_count = _MOST_BUTTONS if len(tabs) <= _MOST_BUTTONS + 1 else _MOST_BUTTONS - 1
        in_menu = tabs[button_count:]
        set_options(self._tabs, tabs[:button_count])
        set_options(self._more, [("More", ""), *in_menu])
        open_view_is_in_menu = any(key == open_view for _, key in in_menu)
        self._tabs.tooltips = [_TABS[key].guide for _, key in tabs[:button_count]]
        self._tabs.value = None if open_view_is_in_menu else open_view
        self._more.value = open_view if open_view_is_in_menu else ""
        toggle_class(self._more, "mod-active", open_view_is_in_menu)

    def _add_cohort_parts(self) -> None:
        controls = self.part(CohortControls)
        table = self.part(CohortTable, scoped=False)
        self.parts.update(cohort_controls=controls, cohort_table=table)
        top, *below_top = self.children
        target, *after_target = top.children
        top.children = (target, controls, *after_target)
        self.children = (top, table, *below_top)

    def _show_one_of(
        self, names: Collection[str], name: str | None, box: w.Box, make: Callable[[str], Part]
    ) -> None:
        """Show the part `name` in `box`, making it if need be, and pause the other `names`."""
        if name is not None and name not in self.parts:
            self.parts[name] = make(name)
            box.children = (*box.children, self.parts[name])
        for other in self.parts.keys() & names:
            self.parts[other].pause(other != name)

    def _make_tab(self, view: str) -> Part:
        kind = _FIGURES_WITH_CONTROLS.get(view, PlotFigure)
        return self.part(kind, view=view, beside=self.parts["roc"], titled=False)

    def _make_panel(self, name: str) -> Part:
        return self.part(_PANELS[name].kind)

    def _refresh_openers(self) -> None:
        open_panel = self.analysis.panel
        for name, opener in self._openers.items():
            toggle_class(opener, "mod-active", name == open_panel)
        # The style sheet could tell by itself, but would then restyle everything at each change.
        # The cases cover a figure, so nothing has to make room for them.
        toggle_class(self, "rw-panel-open", open_panel not in (None, "cases"))
        # A click on a count opens them, and their button only folds them again.
        show(self._openers["cases"], open_panel == "cases")
        scene = self.scene
        has_pairs = len(scene.sources if scene.across_cohorts else scene.results.classifiers) > 1
        show(self._openers["compare"], has_pairs or open_panel == "compare")


class Explorer(ShownAnalysis):
    """The live explorer, which is an `Analysis` that shows itself.

    Parameters
    ----------
    results : Results or Cohorts
        The labels and scores to explore.
    **traits
        First values of `view`, `panel` and any trait of `Analysis`.

    Examples
    --------
    >>> explorer = rw.Explorer(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), fn_cost=10)
    >>> explorer.view = "scores"
    >>> explorer.operating_point.threshold
    0.35
    >>> explorer.close()
    """

    view = Setting[str, str](
        "det", checks.one_of(*_TABS), f"The tab beside ROC, which is one of {list(_TABS)}."
    )
    panel = Setting[str | None, str | None](
        None, checks.one_of(None, *_PANELS), f"The open panel, one of {list(_PANELS)}, or None."
    )

    _dashboard_class = _ExplorerDashboard

    def _open_view(self) -> str:
        return self.view

    def _follow(self, name: str, old: Any) -> None:
        super()._follow(name, old)
        if name != "panel":
            return
        # The shading outlasts a move to another panel, so that it can be saved.
        if self.panel == "zones":
            self.show_zones = True
        elif old == "zones" and self.panel is None:
            self.show_zones = False
