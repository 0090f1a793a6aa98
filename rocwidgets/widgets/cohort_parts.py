"""The parts that appear with cohorts: their controls, their table and their forest plot."""

from collections.abc import Hashable, Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis, Scene
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.measures import MEASURES
from rocwidgets.tables.cohort_table import cohort_table
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.widgets.figures import PlotFigure
from rocwidgets.widgets.markup import first_notes, note
from rocwidgets.widgets.panel import set_options, show, toggle_class
from rocwidgets.widgets.part import Part

# The menu's value for `tune_on=None`. It can equal no cohort's key.
_ALL_ROWS = object()
_ROWS_IN_SIGHT = 5


def _cohort_options(scene: Scene) -> list[tuple[str, Hashable]]:
    return [(cohort_name(key), key) for key in scene.cohorts or ()]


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
        options = [("Cohorts", "cohorts"), ("Classifiers", "classifiers")]
        self.across = self.bind(
            self.make(w.ToggleButtons, description="Compare", options=options), "across"
        )
        self.classifier = self.bind(self.make(w.Dropdown, description="of"), "active")
        self.cohort = self.bind(self.make(w.Dropdown, description="in"), "cohort")
        menu = self.make(w.Dropdown, description="Chosen on")
        self.tune_on = self.bind_optional(menu, "tune_on", _ALL_ROWS)
        self._across_row = self.row(self.across, self.classifier, self.cohort)
        return self.tune_on, self._across_row

    def refresh(self) -> None:
        scene = self.scene
        cohorts = _cohort_options(scene)
        classifiers = scene.results.classifiers
        set_options(self.classifier, [(name, name) for name in classifiers])
        set_options(self.cohort, cohorts)
        set_options(self.tune_on, [("All rows", _ALL_ROWS), *cohorts])
        show(self, bool(cohorts))
        show(self._across_row, len(classifiers) > 1 or not scene.across_cohorts)
        self.tune_on.disabled = scene.threshold is not None
        show(self.classifier, scene.across_cohorts)
        show(self.cohort, not scene.across_cohorts)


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
        self.choice = self.bind(self.make(w.RadioButtons), "cohort")
        self.table = self.make(w.HTML)
        self._notes = self.make(w.HTML)
        return self.make(w.Box, "rw-cohort-rows", children=[self.table, self.choice]), self._notes

    def refresh(self) -> None:
        scene = self.scene
        set_options(self.choice, _cohort_options(scene))
        show(self, scene.across_cohorts)
        toggle_class(self, "rw-many", len(scene.sources) > _ROWS_IN_SIGHT)
        if not scene.across_cohorts:
            self.table.value = ""
            self._notes.value = ""
            return
        table = cohort_table(scene)
        self.table.value = table.to_html()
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
        menu = self.make(w.Dropdown, "rw-corner", description="Measure", options=options)
        self.measure = self.bind(menu, "cohort_measure")
        return self.measure, *super().build()
