"""The parts that appear with cohorts: their controls, their table and their forest plot."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis, Scene
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.measures import MEASURES
from rocwidgets.tables.cohort_table import LONGEST_NAME, cohort_table
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell, Table
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import first_notes, note, tag
from rocwidgets.widgets.panel import set_options, show, toggle_class
from rocwidgets.widgets.part import Part

# The menu's values for `tune_on=None` and for a threshold that no rule chose. No key equals them.
_ALL_ROWS = object()
_BY_HAND = object()
# More rows than this are set closer, and more than `_ROWS_IN_SIGHT` scroll.
_ROOMY_ROWS = 5
_ROWS_IN_SIGHT = 7
_LONGEST_NAME_IN_MENU = 20
_LONGEST_NAME_IN_NARROW_TABLE = 28
_LONGEST_NAME_BESIDE_BADGE = 16


def _cohort_options(scene: Scene) -> list[tuple[str, Hashable]]:
    keys = list(scene.cohorts or ())
    names = tuple(map(cohort_name, keys))
    labels = [short_name(name, names, _LONGEST_NAME_IN_MENU) for name in names]
    return list(zip(labels, keys, strict=True))


class CohortControls(Part):
    """Controls for where the threshold is chosen, and for comparing cohorts or classifiers.

    >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).by(["a", "a", "b", "b"])
    >>> analysis = rw.Analysis(cohorts)
    >>> rw.CohortControls(analysis).tune_on.value = "b"
    >>> analysis.operating_point.threshold
    4.0
    """

    css_class = "rw-cohort-controls"

    def build(self) -> Sequence[w.Widget]:
        buttons = self.make(
            w.ToggleButtons,
            description="Curves for",
            options=[("Cohorts", "cohorts"), ("Classifiers", "classifiers")],
            tooltip="What each curve and each row of the table stands for",
            tooltips=["One classifier in every cohort", "Every classifier in one cohort"],
        )
        self.across = self.bind(buttons, "across")
        self.classifier = self.bind(
            self._menu("of", "The classifier whose cohorts are shown"), "active"
        )
        self.cohort = self.bind(
            self._menu("in", "The cohort whose classifiers are shown"), "cohort"
        )
        self.tune_on = self._menu(
            "Threshold chosen on",
            "The cohort on which the rule chooses the threshold, and on which Recalibrate fits",
        )
        self.on_change(self.tune_on, self._choose_on)
        self._across_row = self.row(self.across, self.classifier, self.cohort)
        return self.tune_on, self._across_row

    def _menu(self, label: str, tooltip: str) -> w.Dropdown:
        return self.make(w.Dropdown, description=label, tooltip=tooltip)

    def _choose_on(self, choice: Hashable) -> None:
        """Let the rule choose on these rows, in place of any threshold that was set by hand."""
        if choice is _BY_HAND:
            return
        traits: dict[str, Any] = {"tune_on": None if choice is _ALL_ROWS else choice}
        if self.scene.threshold is not None:
            traits["rule"] = self.scene.rule  # Setting it releases every classifier.
        self.analysis.update(**traits)

    def refresh(self) -> None:
        scene = self.scene
        cohorts = _cohort_options(scene)
        names = scene.results.classifiers
        labels = [short_name(name, names, _LONGEST_NAME_IN_MENU) for name in names]
        set_options(self.classifier, list(zip(labels, names, strict=True)))
        set_options(self.cohort, cohorts)
        self._refresh_tune_on(cohorts)
        show(self, bool(cohorts))
        show(self._across_row, len(names) > 1 or not scene.across_cohorts)
        show(self.classifier, scene.across_cohorts)
        show(self.cohort, not scene.across_cohorts)

    def _refresh_tune_on(self, cohorts: Sequence[tuple[str, Hashable]]) -> None:
        scene = self.scene
        options = [("All rows", _ALL_ROWS), *cohorts]
        choice = _ALL_ROWS if scene.tune_on is None else scene.tune_on
        if scene.threshold is not None:
            was_chosen_elsewhere = scene.decision().origin.tuning is not None
            options.insert(0, ("(given)" if was_chosen_elsewhere else "(by hand)", _BY_HAND))
            choice = _BY_HAND
        set_options(self.tune_on, options)
        if self.tune_on.value != choice:
            self.tune_on.value = choice


@dataclass(frozen=True)
class _FittedCell(Cell):
    """A cell that shows `narrow_text` in place of its text where the table is narrow."""

    narrow_text: str = ""

    def __html__(self) -> str:
        wide = super().__html__()
        if self.narrow_text == self.text:
            return wide
        narrow = Cell.__html__(replace(self, text=self.narrow_text))
        return tag("span", wide, "rw-if-wide") + tag("span", narrow, "rw-if-narrow")


def _fitted(table: Table) -> Table:
    """Return the table of cohorts with names and headings that fit the screen."""

    def fit(cell: Cell, text: str, narrow_text: str) -> Cell:
        return _FittedCell(**vars(replace(cell, text=text)), narrow_text=narrow_text)

    rows = {}
    for series, row in table.rows.items():
        wide_name = series.short_name(LONGEST_NAME)
        room = _LONGEST_NAME_BESIDE_BADGE if row["name"].badge else _LONGEST_NAME_IN_NARROW_TABLE
        narrow_name = series.short_name(room)
        rows[series] = {**row, "name": fit(row["name"], wide_name, narrow_name)}
    headings = dict(table.headings)
    headings["tpr"] = fit(headings["tpr"], headings["tpr"].text, MEASURES["tpr"].paper_label)
    headings["fpr"] = fit(headings["fpr"], headings["fpr"].text, MEASURES["fpr"].abbreviation)
    return Table(headings, rows, table.notes)


class CohortTable(Part):
    """A row for each cohort, with its rates at the one threshold. A click shows its matrix.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change.
    scoped : bool, default True
        Whether a note names the class, classifier, prior and treatment of folds. Pass False where
        controls nearby show those.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> analysis = rw.Analysis(rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).by(["a", "a", "b", "b"]))
    >>> rw.CohortTable(analysis).choice.value = "b"
    >>> analysis.cohort
    'b'
    """

    css_class = "rw-cohorts"

    def __init__(self, analysis: Analysis, *, scoped: bool = True, **traits: Any) -> None:
        self._scoped = scoped
        super().__init__(analysis, **traits)

    def build(self) -> Sequence[w.Widget]:
        # One group of radio buttons lies over the rows, however many there are.
        buttons = self.make(w.RadioButtons, tooltip="Click a cohort to show its matrix")
        self.choice = self.bind(buttons, "cohort")
        self.table = self.make(w.HTML)
        self._notes = self.make(w.HTML)
        return self.make(w.Box, "rw-cohort-rows", children=[self.table, self.choice]), self._notes

    def refresh(self) -> None:
        scene = self.scene
        show(self, scene.across_cohorts)
        toggle_class(self, "rw-dense", len(scene.sources) > _ROOMY_ROWS)
        toggle_class(self, "rw-many", len(scene.sources) > _ROWS_IN_SIGHT)
        if not scene.across_cohorts:
            set_options(self.choice, _cohort_options(scene))
            self.table.value = ""
            self._notes.value = ""
            return
        table = cohort_table(scene)
        # The buttons come from the table's own rows, so that each lies over its cohort.
        set_options(self.choice, [(series.name, series.cohort) for series in table.rows])
        self.table.value = _fitted(table).to_html()
        scope = scope_note(scene, uses_prior=True, follows_folds=True) if self._scoped else []
        self._notes.value = note(*scope, *first_notes(table.notes))


class CohortFigure(PlotFigure):
    """One measure in every cohort, with its interval. A click shows a cohort.

    >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).by(["a", "a", "b", "b"])
    >>> figure = rw.CohortFigure(rw.Analysis(cohorts, cohort_measure="fpr"))
    """

    view = "cohorts"

    def build(self) -> Sequence[w.Widget]:
        options = [(MEASURES[key].label, key) for key in COHORT_MEASURES]
        menu = self.make(
            w.Dropdown,
            "rw-corner",
            description="Measure",
            options=options,
            tooltip="The measure that is drawn for each cohort",
        )
        self.measure = self.bind(menu, "cohort_measure")
        return self.measure, *super().build()
