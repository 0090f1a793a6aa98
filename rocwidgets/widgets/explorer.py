"""The explorer: all the parts on one screen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import checks
from rocwidgets.analysis.transaction import Setting
from rocwidgets.plots.views import VIEWS
from rocwidgets.widgets import figures
from rocwidgets.widgets.cohort_parts import CohortControls, CohortFigure, CohortTable
from rocwidgets.widgets.comparison import ComparisonTable
from rocwidgets.widgets.confusion import ConfusionMatrix
from rocwidgets.widgets.costs import CostControls
from rocwidgets.widgets.description import DescriptionLine
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.measure_table import MeasureTable
from rocwidgets.widgets.part import Part, set_options, show, toggle_class
from rocwidgets.widgets.saving import SaveControls
from rocwidgets.widgets.selectors import AveragingSelector, OverlayControls, TargetSelector
from rocwidgets.widgets.shown import ShownAnalysis
from rocwidgets.widgets.threshold import ThresholdControl
from rocwidgets.widgets.toggles import ClassifierToggles
from rocwidgets.widgets.zones import ZoneTable

_TABS = {key: view for key, view in VIEWS.items() if key != figures.ROCFigure.view}
# The figures that have controls of their own.
_OWN_CONTROLS = {kind.view: kind for kind in (figures.DETFigure, CohortFigure)}
_MOST_TABS = 5
_PANELS: dict[str, tuple[str, type[Part]]] = {
    "show": ("Show", OverlayControls),
    "compare": ("Compare", ComparisonTable),
    "measures": ("Measures", MeasureTable),
    "save": ("Save", SaveControls),
    "zones": ("Zones", ZoneTable),
}


class _Dashboard(Part):
    """The layout. Tabs and folded panels are made when they are first opened."""

    css_class = "rw-explorer"
    analysis: Explorer

    def build(self) -> Sequence[Any]:
        self.parts: dict[str, Any] = {
            "target": self.part(TargetSelector),
            "averaging": self.part(AveragingSelector),
            "description": self.part(DescriptionLine),
            "toggles": self.part(ClassifierToggles, scoped=False),
            "roc": self.part(figures.ROCFigure, titled=False),
            "threshold": self.part(ThresholdControl),
            "costs": self.part(CostControls),
            "matrix": self.part(ConfusionMatrix),
        }
        parts = self.parts
        self._tabs, self._more = (
            self.make(w.ToggleButtons),
            self.make(w.Dropdown, "rw-more", description="More tabs"),
        )
        for control in (self._tabs, self._more):
            self.on_change(control, self._open_tab)
        self._stack = self.make(w.Box, "rw-stack")
        self._drawer = self.make(w.Box, "rw-drawer")
        self._openers = {name: self._opener(name, label) for name, (label, _) in _PANELS.items()}
        self._title = self.make(w.HTML, "rw-title")
        tabs = self.row(self._tabs, self._more, css_class="rw-tabs")
        openers = self.row(*self._openers.values(), css_class="rw-openers")
        return (
            self.row(parts["target"], parts["averaging"], parts["description"], css_class="rw-top"),
            parts["toggles"],
            self.row(self._title, parts["roc"], tabs, self._stack, css_class="rw-figures"),
            self.row(
                parts["threshold"],
                parts["costs"],
                openers,
                parts["matrix"],
                css_class="rw-decision",
            ),
            self._drawer,
        )

    def _open_tab(self, view: str) -> None:
        self.analysis.view = view or self.analysis.view

    def _arrange_tabs(self) -> None:
        now = self.analysis.view
        tabs = [
            (it.label, key) for key, it in _TABS.items() if key == now or it.applies(self.analysis)
        ]
        fit = len(tabs) if len(tabs) <= _MOST_TABS else _MOST_TABS - 1
        set_options(self._tabs, tabs[:fit])
        set_options(self._more, [("More", ""), *tabs[fit:]])
        behind = now in dict(tabs[fit:]).values()
        self._tabs.value, self._more.value = (None, now) if behind else (now, "")
        show(self._more, fit < len(tabs))
        toggle_class(self._more, "mod-active", behind)

    def _opener(self, name: str, label: str) -> Any:
        def open_or_fold() -> None:
            self.analysis.panel = None if self.analysis.panel == name else name

        return self.button(open_or_fold, description=label)

    def _bring_up(
        self, box: Any, names: Collection[str], name: str | None, make: Callable[[str], Part]
    ) -> None:
        if name is not None and name not in self.parts:
            self.parts[name] = make(name)
            box.children = (*box.children, self.parts[name])
        for other in self.parts.keys() & names:
            self.parts[other].pause(other != name)

    def _tab(self, view: str) -> Part:
        kind = _OWN_CONTROLS.get(view, figures.PlotFigure)
        return self.part(kind, view=view, beside=self.parts["roc"], titled=False)

    def refresh(self) -> None:
        explorer = self.analysis
        self._arrange_tabs()
        if explorer.cohorts and "cohort_table" not in self.parts:
            self.parts["cohort_controls"] = self.part(CohortControls)
            self.parts["cohort_table"] = self.part(CohortTable, scoped=False)
            top, *rest = self.children
            top.children = (top.children[0], self.parts["cohort_controls"], *top.children[1:])
            self.children = (top, self.parts["cohort_table"], *rest)
        name = self.parts["roc"].plot.subtitle
        self._title.value = f"ROC curve {tag('small', text(name))}" if name else "ROC curve"
        self._bring_up(self._stack, _TABS, explorer.view, self._tab)
        self._bring_up(
            self._drawer, _PANELS, explorer.panel, lambda name: self.part(_PANELS[name][1])
        )
        for name, opener in self._openers.items():
            toggle_class(opener, "mod-active", name == explorer.panel)
        pairs = len(explorer.scene.series) > 1
        show(self._openers["compare"], pairs or explorer.panel == "compare")
        # It is for the few, so it waits until any panel is open.
        show(self._openers["zones"], explorer.panel is not None or explorer.show_zones)


class Explorer(ShownAnalysis):
    """The live explorer: an `Analysis` that shows itself. It has all of that class's traits.

    >>> explorer = rw.Explorer(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), fn_cost=10)
    >>> explorer.view = "scores"
    >>> explorer.operating_point.threshold
    0.35
    >>> explorer.close()
    """

    view = Setting("det", checks.one_of(*_TABS), f"The tab beside ROC: one of {list(_TABS)}.")
    panel = Setting(
        None, checks.one_of(None, *_PANELS), f"The open panel: {list(_PANELS)} or None."
    )

    dashboard = _Dashboard

    def _follow(self, name: str, old: Any) -> None:
        super()._follow(name, old)
        # The shading outlasts a move to another panel, so that it can be saved.
        if name == "panel" and (self.panel == "zones" or (old, self.panel) == ("zones", None)):
            self.show_zones = self.panel == "zones"
