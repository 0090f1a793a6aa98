"""The parts that appear with cohorts or several classes: controls, a table and a forest plot."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis, Scene
from rocwidgets.analysis.class_jobs import AVERAGE_AUCS
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.captions import series_noun
from rocwidgets.tables.class_averages import averages_table
from rocwidgets.tables.cohort_table import LONGEST_NAME, cohort_scope_note, cohort_table
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import plural_of
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell, Table
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import first_notes, note, tag
from rocwidgets.widgets.panel import set_options, show, toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.tooltips import set_tooltip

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


def _across_choices(scene: Scene) -> list[tuple[str, str, str]]:
    """Return the label, the value of `across` and the tooltip of each choice that the data has."""
    noun = scene.target_noun
    nouns = plural_of(noun)
    every_class = f"One classifier for every {noun}"
    if scene.cohorts is None and len(scene.results.classifiers) == 1:
        return [
            (f"One {noun}", "classifiers", f"Only the {noun} that is chosen on the left"),
            (f"All {nouns}", "classes", every_class),
        ]
    choices = [("Classifiers", "classifiers", f"Every classifier for one {noun}")]
    if scene.cohorts is not None:
        choices = [
            ("Cohorts", "cohorts", "One classifier in every cohort"),
            ("Classifiers", "classifiers", "Every classifier in one cohort"),
        ]
    if scene.has_several_targets:
        choices.append((nouns.capitalize(), "classes", every_class))
    return choices


class CohortControls(Part):
    """Controls for what the curves stand for, and for the cohort that chooses the threshold.

    The curves stand for cohorts, classifiers or classes. It hides where the data leaves no choice.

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
            tooltip="What each curve and each row of the table stands for",
        )
        self.across = self.bind(buttons, "across", self._across_in_force)
        self.classifier = self.bind(
            self._menu("of", "The classifier whose curves are shown"), "active"
        )
        self.cohort = self.bind(self._menu("in", "The cohort whose curves are shown"), "cohort")
        self.tune_on = self._menu(
            "Threshold chosen on",
            "The cohort on which the rule chooses the threshold, and on which Recalibrate fits",
        )
        self.on_change(self.tune_on, self._choose_on)
        self._across_row = self.row(self.across, self.classifier, self.cohort)
        return self.tune_on, self._across_row

    def _menu(self, label: str, tooltip: str) -> w.Dropdown:
        return self.make(w.Dropdown, description=label, tooltip=tooltip)

    def _across_in_force(self) -> str:
        """Return `across`, unless the data has no such thing and classifiers are drawn instead."""
        offered = [value for _, value, _ in _across_choices(self.scene)]
        return self.scene.across if self.scene.across in offered else "classifiers"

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
        choices = _across_choices(scene)
        set_options(self.across, [(label, value) for label, value, _ in choices])
        self.across.tooltips = [tooltip for _, _, tooltip in choices]
        has_choice = len(names) > 1 or scene.has_several_targets
        show(self, bool(cohorts) or scene.has_several_targets)
        toggle_class(self, "rw-no-cohorts", not cohorts)
        show(self.tune_on, bool(cohorts))
        show(self._across_row, has_choice or not scene.across_cohorts)
        of_one_classifier = len(names) > 1 and not scene.across_classifiers
        in_one_cohort = bool(cohorts) and not scene.across_cohorts
        show(self.classifier, of_one_classifier)
        show(self.cohort, in_one_cohort)
        toggle_class(self, "rw-two-menus", of_one_classifier and in_one_cohort)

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
    """Return the table of cohorts or classes with names and headings that fit the screen."""

    def fit(cell: Cell, text: str, narrow_text: str) -> Cell:
        return _FittedCell(**vars(replace(cell, text=text)), narrow_text=narrow_text)

    rows = {}
    for series, row in table.rows.items():
        wide_name = series.short_name(LONGEST_NAME)
        room = _LONGEST_NAME_BESIDE_BADGE if row["name"].badge else _LONGEST_NAME_IN_NARROW_TABLE
        narrow_name = series.short_name(room)
        rows[series] = {**row, "name": fit(row["name"], wide_name, narrow_name)}
    headings = dict(table.headings)
    if "tpr" in headings:
        headings["tpr"] = fit(headings["tpr"], headings["tpr"].text, MEASURES["tpr"].paper_label)
        headings["fpr"] = fit(headings["fpr"], headings["fpr"].text, MEASURES["fpr"].abbreviation)
    return Table(headings, rows, table.notes)


class CohortTable(Part):
    """A row for each cohort, with its rates at the one threshold. A click shows its matrix.

    Under `across="classes"` it has a row for each class, and a click makes that the target.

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
        self.choice = self.make(w.RadioButtons)
        self.on_change(self.choice, self._pick)
        self.table = self.make(w.HTML)
        self._listed: Table | None = None
        self._opened_on: tuple[object, Hashable] | None = None
        self._notes = self.make(w.HTML)
        self.averages = self.make(w.HTML, "rw-averages")
        rows = self.make(w.Box, "rw-cohort-rows", children=[self.table, self.choice])
        return rows, self.averages, self._notes

    def _keep_at_top(self, scene: Scene) -> None:
        """Open a list of classes on the worst, and scroll to the target only once that changes."""
        if self._opened_on is None or self._opened_on[0] is not scene.results:
            self._opened_on = scene.results, scene.target
            toggle_class(self, "rw-at-top", scene.across_classes)
        elif self._opened_on[1] != scene.target or not scene.across_classes:
            toggle_class(self, "rw-at-top", False)

    def _pick(self, key: Hashable) -> None:
        setattr(self.analysis, "target" if self.scene.across_classes else "cohort", key)

    def refresh(self) -> None:
        scene = self.scene
        show(self, not scene.across_classifiers)
        if scene.across_classifiers:
            set_options(self.choice, _cohort_options(scene))
            self.choice.value = scene.cohort
            self._listed = None
            self._opened_on = None
            self.table.value = ""
            self.averages.value = ""
            self._notes.value = ""
            return
        toggle_class(self, "rw-dense", len(scene.series) > _ROOMY_ROWS)
        toggle_class(self, "rw-many", len(scene.series) > _ROWS_IN_SIGHT)
        toggle_class(self, "rw-classes", scene.across_classes)
        self._keep_at_top(scene)
        table = cohort_table(scene)
        if table is not self._listed:
            # The buttons come from the table's own rows, so that each lies over its series.
            set_options(self.choice, [(series.name, series.key) for series in table.rows])
            self.table.value = _fitted(table).to_html()
            self._listed = table
        set_tooltip(self.choice, f"Click a {series_noun(scene)} to show its matrix")
        if self.choice.value != scene.active_series.key:
            self.choice.value = scene.active_series.key
        scope = cohort_scope_note(scene) if self._scoped else []
        averages = averages_table(scene, self.request(AVERAGE_AUCS))
        self.averages.value = averages.to_html() if averages.rows else ""
        show(self.averages, bool(averages.rows))
        notes = list(dict.fromkeys([*table.notes, *averages.notes]))
        self._notes.value = note(*scope, *first_notes(notes))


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
