"""The classifiers' toggles, which are also the legend and the summary."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis, Scene
from rocwidgets.analysis.class_jobs import MACRO_AUCS
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import classifier_table
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Table
from rocwidgets.widgets.markup import first_notes, note, tag
from rocwidgets.widgets.panel import show, toggle_class
from rocwidgets.widgets.part import Part

# More rows than the first number are set closer, and more than the second scroll.
_ROOMY_ROWS = 5
_ROWS_IN_SIGHT = 7
# Longer names wrap, and would leave room for few rows in a table that scrolls.
_LONGEST_SCROLLED_NAME = 28
# A threshold of so many characters fits its column at any width.
_SHORT_THRESHOLD_LENGTH = 9
_CONTROL_HEADINGS = tag("span", "Show", title="Draw this classifier's curve") + tag(
    "span", "Active", title="The classifier whose threshold and counts are shown"
)
# A narrow table has room for names of so many characters beside all its columns.
_SHORT_NAME = 8
# The last column has room for a mark of so many characters, unless it is made wider.
_USUAL_BADGE_LENGTH = len("highest MCC")


class ClassifierToggles(Part):
    """A row for each classifier, to show it, make it the active one, and read its measures.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change.
    scoped : bool, default True
        Whether a note names the class, cohort, prior, treatment of folds and confidence. Pass
        False where controls nearby show those.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> analysis = rw.Analysis(rw.Results([0, 1, 1], {"a": [1, 2, 3], "b": [2, 1, 3]}))
    >>> rw.ClassifierToggles(analysis).checkboxes["b"].value = False
    >>> analysis.selected
    ('a',)
    """

    css_class = "rw-toggles"

    def __init__(self, analysis: Analysis, *, scoped: bool = True, **traits: Any) -> None:
        self._scoped = scoped
        super().__init__(analysis, **traits)

    def build(self) -> Sequence[w.Widget]:
        self.checkboxes: dict[str, w.Checkbox] = {}
        self.radios: dict[str, w.RadioButtons] = {}
        # The rows above the active one, that one and the rest: a drag sends only the second.
        self.blocks = [self.make(w.HTML, "rw-rows") for _ in range(3)]
        self._control_headings = self.make(w.HTML, "rw-control-headings", value=_CONTROL_HEADINGS)
        self._grid = self.make(w.Box, "rw-grid")
        self._notes = self.make(w.HTML)
        self._show_all: w.Checkbox | None = None
        return self._grid, self._notes

    def _make_rows(self, names: tuple[str, ...]) -> None:
        """Replace the controls of the rows by those for these classifiers."""
        old_controls = [*self.checkboxes.values(), *self.radios.values()]
        self.checkboxes.clear()
        self.radios.clear()
        for name in names:
            self._make_row(name)
        scrolls = len(names) > _ROWS_IN_SIGHT
        if scrolls and self._show_all is None:
            self._show_all = self.make(w.Checkbox, "rw-all", description="Show all", indent=False)
            self.on_change(self._show_all, self._select_all)
        toggle_class(self, "rw-single", len(names) == 1)
        toggle_class(self, "rw-many", len(names) > _ROOMY_ROWS)
        toggle_class(self, "rw-scrolls", scrolls)
        toggle_class(self, "rw-follows-active", False)
        self._first_active = self.scene.active
        self._arrange_rows(names)
        self.owner.discard(*old_controls)

    def _arrange_rows(self, names: Sequence[str]) -> None:
        """Put the controls in the order of the table's rows."""
        children = [*self.blocks, self._control_headings]
        if self._show_all is not None:
            children.append(self._show_all)
        for name in names:
            children += [self.checkboxes[name], self.radios[name]]
        self._grid.children = children

    def _make_row(self, name: str) -> None:
        is_selected = name in self.scene.selected
        checkbox = self.make(
            w.Checkbox, description=f"Show {name}", indent=False, value=is_selected
        )
        label = f"Make {name} the active classifier"
        radio = self.make(w.RadioButtons, options=[(label, True)], value=None, tooltip=label)
        self.on_change(checkbox, partial(self._select, name))
        self.on_change(radio, lambda _: self._activate(name))
        self.checkboxes[name] = checkbox
        self.radios[name] = radio

    def _select(self, name: str, ticked: bool) -> None:
        selected = set(self.analysis.selected)
        self.analysis.selected = selected | {name} if ticked else selected - {name}

    def _select_all(self, ticked: bool) -> None:
        self.analysis.selected = self.analysis.results.classifiers if ticked else ()

    def _activate(self, name: str) -> None:
        self.analysis.active = name

    def refresh(self) -> None:
        scene = self.scene
        show(self, scene.across_classifiers)
        if scene.across_classifiers:
            self._refresh_controls(scene)
            self._refresh_table(scene)

    def _refresh_controls(self, scene: Scene) -> None:
        names = scene.results.classifiers
        if tuple(self.checkboxes) != names:
            self._make_rows(names)
        # A long table opens on its best rows, and scrolls to the active one once that changes.
        if len(names) > _ROWS_IN_SIGHT and scene.active != self._first_active:
            toggle_class(self, "rw-follows-active", True)
        if self._show_all is not None:
            self._show_all.value = scene.selected == names
            show(self._show_all, len(names) > _ROWS_IN_SIGHT)
        for name in names:
            self.checkboxes[name].value = name in scene.selected
            self.radios[name].value = True if name == scene.active else None

    def _fit_columns(self, scene: Scene, table: Table) -> None:
        """Set the columns' widths so that a usual drag changes none, or the figures would move."""
        names = scene.results.classifiers
        has_long_badge = len(names) > 1 and len(scene.chosen_rule.best_words) > _USUAL_BADGE_LENGTH
        names_lack_room = has_long_badge or max(map(len, names)) > _SHORT_NAME
        # Trials are ranked by their equal error, so there its column never gives way.
        can_spare_eer = "eer" in table.headings and not reports_detection_costs(scene)
        toggle_class(self, "rw-long-badge", has_long_badge)
        toggle_class(self, "rw-long-names", names_lack_room and can_spare_eer)
        toggle_class(self, "rw-short-thresholds", _thresholds_are_short(table))
        toggle_class(self, "rw-macro", "macro_auc" in table.headings)
        toggle_class(self, "rw-six-columns", len(table.headings) >= 6)
        _name, _auc, *middle, _merit = table.headings
        before_threshold = middle.index("threshold")
        after_threshold = len(middle) - before_threshold - 1
        toggle_class(self, "rw-before-1", before_threshold == 1)
        for count in (1, 2, 3):
            toggle_class(self, f"rw-after-{count}", after_threshold == count)

    def _refresh_table(self, scene: Scene) -> None:
        table = classifier_table(scene, self.request(MACRO_AUCS))
        if len(table.rows) > _ROWS_IN_SIGHT:
            table = _with_short_names(table)
        self._fit_columns(scene, table)
        names = [series.name for series in table.rows]
        self._arrange_rows(names)
        active_row = names.index(scene.classifier)
        above, active, below = self.blocks
        above.value = table.to_html(slice(None, active_row))
        active.value = table.to_html(slice(active_row, active_row + 1))
        below.value = table.to_html(slice(active_row + 1, None))
        scope = []
        if self._scoped:
            scope = scope_note(scene, uses_prior=True, follows_folds=True)
            scope += scene.verdict.notes
        self._notes.value = note(*scope, *first_notes(table.notes))


def _with_short_names(table: Table) -> Table:
    """Return the table with its long names shortened, and whole in their tooltips."""
    names = [row["name"].text for row in table.rows.values()]
    rows = dict(table.rows)
    for name, (series, row) in zip(names, table.rows.items(), strict=True):
        short = short_name(name, names, _LONGEST_SCROLLED_NAME)
        if short != name:
            rows[series] = {**row, "name": replace(row["name"], text=short, hint=name)}
    return replace(table, rows=rows)


def _thresholds_are_short(table: Table) -> bool:
    """Return whether each threshold that has an aside, such as "by hand", is a short one."""
    cells = [row["threshold"] for row in table.rows.values() if "threshold" in row]
    return all(len(cell.text) <= _SHORT_THRESHOLD_LENGTH for cell in cells if cell.aside)
