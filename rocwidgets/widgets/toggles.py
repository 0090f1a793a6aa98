"""The classifiers' toggles, which are also the legend and the summary."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import classifier_table
from rocwidgets.widgets.markup import first_notes, note
from rocwidgets.widgets.part import Part, show, toggle_class

_MANY = 5


class ClassifierToggles(Part):
    """A row for each classifier: show it, use its threshold, and read its AUC, EER and best cut.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], {"a": [1, 2, 3], "b": [2, 1, 3]}))
    >>> rw.ClassifierToggles(analysis).checkboxes["b"].value = False
    >>> analysis.selected
    ('a',)
    """

    css_class = "rw-toggles"

    def __init__(self, analysis: Analysis, *, scoped: bool = True, **kwargs: Any) -> None:
        """`scoped=False` leaves the class, cohort, prior, folds and confidence to parts nearby."""
        self._scoped = scoped
        super().__init__(analysis, **kwargs)

    def build(self) -> Sequence[Any]:
        self.checkboxes: dict[str, Any] = {}
        self.radios: dict[str, Any] = {}
        # The rows above the active one, that one and the rest: a drag sends only the second.
        self.blocks = [self.make(w.HTML, "rw-rows") for _ in range(3)]
        self._grid = self.make(w.Box, "rw-grid")
        self._notes = self.make(w.HTML)
        self._all: Any = None
        return self._grid, self._notes

    def _make_rows(self, names: tuple[str, ...]) -> None:
        columns = self.checkboxes, self.radios
        old = [widget for column in columns for widget in column.values()]
        for column in columns:
            column.clear()
        for name in names:
            self._make_row(name)
        if len(names) > _MANY and self._all is None:
            self._all = self.make(w.Checkbox, "rw-all", description="Show all", indent=False)
            self.on_change(self._all, self._select_all)
        rows = [column[name] for name in names for column in columns]
        self._grid.children = [*self.blocks, *filter(None, [self._all]), *rows]
        toggle_class(self, "rw-single", len(names) == 1)
        toggle_class(self, "rw-many", len(names) > _MANY)
        self.owner.discard(*old)

    def _make_row(self, name: str) -> None:
        analysis = self.analysis

        def select(shown: bool) -> None:
            analysis.selected = {*analysis.selected, name} - (set() if shown else {name})

        self.checkboxes[name] = self.make(
            w.Checkbox, description=f"Show {name}", indent=False, value=name in analysis.selected
        )
        use = f"Use the threshold of {name}"
        self.radios[name] = self.make(
            w.RadioButtons, options=[(use, True)], value=None, tooltip=use
        )
        self.on_change(self.checkboxes[name], select)
        self.on_change(self.radios[name], lambda _: setattr(analysis, "active", name))

    def _select_all(self, shown: bool) -> None:
        self.analysis.selected = self.analysis.results.classifiers if shown else ()

    def refresh(self) -> None:
        analysis, names = self.analysis, self.analysis.results.classifiers
        show(self, not analysis.across_cohorts)
        if analysis.across_cohorts:
            return
        if tuple(self.checkboxes) != names:
            self._make_rows(names)
        if self._all is not None:
            self._all.value = analysis.selected == names
            show(self._all, len(names) > _MANY)
        for name in names:
            self.checkboxes[name].value = name in analysis.selected
            self.radios[name].value = name == analysis.active or None
        table = classifier_table(analysis)
        at = names.index(analysis.active or names[0])
        for block, ends in zip(self.blocks, pairwise([None, at, at + 1, None]), strict=True):
            block.value = table.to_html(slice(*ends))
        scope = []
        if self._scoped:
            scope = scope_note(analysis, uses_prior=True, follows_folds=True)
            scope += analysis.verdict.notes
        self._notes.value = note(*scope, *first_notes(table.notes))
