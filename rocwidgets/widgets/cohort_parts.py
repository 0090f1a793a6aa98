"""The parts that appear with cohorts: their controls, their table and their forest plot."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.measures import MEASURES
from rocwidgets.tables.cohort_table import cohort_table
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import first_notes, note
from rocwidgets.widgets.part import Part, set_options, show, toggle_class

# A menu takes None to mean that nothing is chosen.
_ALL_ROWS = object()
_ROWS_IN_SIGHT = 5


class CohortControls(Part):
    """Chooses where the threshold is chosen, and whether cohorts or classifiers are compared.

    >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).by(["a", "a", "b", "b"])
    >>> analysis = rw.Analysis(cohorts)
    >>> rw.CohortControls(analysis).tune_on.value = "b"
    >>> analysis.operating_point.threshold
    4.0
    """

    css_class = "rw-cohort-controls"

    def build(self) -> Sequence[Any]:
        analysis = self.analysis
        options = [("Cohorts", "cohorts"), ("Classifiers", "classifiers")]
        self.across = self.bind(
            self.make(w.ToggleButtons, description="Compare", options=options), "across"
        )
        self.classifier = self.bind(self.make(w.Dropdown, description="of"), "active")
        self.cohort = self.bind(self.make(w.Dropdown, description="in"), "cohort")
        self.tune_on = self.bind(
            self.make(w.Dropdown, description="Chosen on"),
            "tune_on",
            lambda: _ALL_ROWS if analysis.tune_on is None else analysis.tune_on,
            lambda value: None if value is _ALL_ROWS else value,
        )
        self._switch = self.row(self.across, self.classifier, self.cohort)
        return self.tune_on, self._switch

    def refresh(self) -> None:
        analysis = self.analysis
        cohorts = [(cohort_name(key), key) for key in analysis.cohorts or ()]
        set_options(self.classifier, [(name, name) for name in analysis.results.classifiers])
        set_options(self.cohort, cohorts)
        set_options(self.tune_on, [("All rows", _ALL_ROWS), *cohorts])
        show(self, bool(cohorts))
        show(self._switch, len(analysis.results.classifiers) > 1 or not analysis.across_cohorts)
        self.tune_on.disabled = analysis.threshold is not None
        show(self.classifier, analysis.across_cohorts)
        show(self.cohort, not analysis.across_cohorts)


class CohortTable(Part):
    """A row for each cohort, with its rates at the one threshold. A click shows its matrix.

    >>> analysis = rw.Analysis(rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).by(["a", "a", "b", "b"]))
    >>> rw.CohortTable(analysis).choice.value = "b"
    >>> analysis.cohort
    'b'
    """

    css_class = "rw-cohorts"

    def __init__(self, analysis: Analysis, *, scoped: bool = True, **kwargs: Any) -> None:
        """`scoped=False` leaves naming the class, classifier, prior and folds to what is nearby."""
        self._scoped = scoped
        super().__init__(analysis, **kwargs)

    def build(self) -> Sequence[Any]:
        # One group of radio buttons lies over the rows, however many there are.
        self.choice = self.bind(self.make(w.RadioButtons), "cohort")
        self.table, self._notes = self.make(w.HTML), self.make(w.HTML)
        return self.make(w.Box, "rw-cohort-rows", children=[self.table, self.choice]), self._notes

    def refresh(self) -> None:
        analysis = self.analysis
        set_options(self.choice, [(cohort_name(key), key) for key in analysis.cohorts or ()])
        show(self, analysis.across_cohorts)
        toggle_class(self, "rw-many", len(analysis.sources) > _ROWS_IN_SIGHT)
        table = cohort_table(analysis) if analysis.across_cohorts else None
        self.table.value = table.to_html() if table else ""
        scope = scope_note(analysis, uses_prior=True, follows_folds=True) if self._scoped else []
        self._notes.value = note(*scope, *first_notes(table.notes)) if table else ""


class CohortFigure(PlotFigure):
    """One measure in every cohort, with its interval. A click shows a cohort.

    >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).by(["a", "a", "b", "b"])
    >>> figure = rw.CohortFigure(rw.Analysis(cohorts, cohort_measure="fpr"))
    """

    view = "cohorts"

    def build(self) -> Sequence[Any]:
        options = [(MEASURES[key].label, key) for key in COHORT_MEASURES]
        menu = self.make(w.Dropdown, "rw-corner", description="Measure", options=options)
        self.measure = self.bind(menu, "cohort_measure")
        return self.measure, *super().build()
