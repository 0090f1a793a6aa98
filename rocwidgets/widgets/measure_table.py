"""More measures than the table of classifiers has room for, and their bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import ipywidgets as w

from rocwidgets.analysis import jobs
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.risks import with_risks
from rocwidgets.plots.ticks import percent_label
from rocwidgets.tables.quoted import QUOTED, quoted_table
from rocwidgets.tables.series import bootstrap_table, measure_table
from rocwidgets.text.table import Table
from rocwidgets.widgets.accordion import Accordion
from rocwidgets.widgets.calibration_table import CalibrationTable
from rocwidgets.widgets.glossary import glossary_html
from rocwidgets.widgets.markup import narrow_table_html, note, table_html
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_share

_USUAL_RANGES = {"partial_fpr": (0.0, 0.1), "partial_tpr": (0.9, 1.0)}
_NARROWEST_RANGE = 1e-8


_AT_THRESHOLD = "How well does this threshold do?"
_OF_CURVES = "How good is the whole curve?"
_OF_PROBABILITIES = "Are the probabilities right?"
_BOOTSTRAP = "How sure are these figures?"


class MeasureTable(Part):
    """Measures of the threshold, the curves and the probabilities, each under its question.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [1, 3, 2, 4]), partial_fpr=(0, 0.5))
    >>> "Partial AUC" in rw.MeasureTable(analysis).values.value
    True
    """

    css_class = "rw-measures"

    def build(self) -> Sequence[w.Widget]:
        self.quoted = self.make(w.HTML, "rw-quoted")
        self._quoted_notes = self.make(w.HTML)
        self.values = self.make(w.HTML)
        self.intervals = self.make(w.HTML)
        self.calibration = self.part(CalibrationTable, with_menu=False)
        sections = {
            _AT_THRESHOLD: [
                self.quoted,
                self._quoted_notes,
                self.checkbox("show_rate_intervals", "Keep intervals under the matrix"),
            ],
            _OF_CURVES: [
                self._partial_auc_controls(),
                self.values,
                self.checkbox("likelihood_ratios", "The scores are log-likelihood ratios"),
            ],
            _OF_PROBABILITIES: [self.calibration],
            _BOOTSTRAP: [self.checkbox("show_bootstrap", "Bootstrap intervals"), self.intervals],
        }
        self._sections = Accordion(self, sections)
        self._switched_on: list[str] = []
        return *self._sections.boxes, self.make(w.HTML, value=glossary_html(QUOTED))

    def _partial_auc_controls(self) -> w.Widget:
        self.partial = self.make(
            w.Dropdown,
            description="Partial AUC",
            options=[("Off", ""), ("FPR from", "partial_fpr"), ("TPR from", "partial_tpr")],
            tooltip=MEASURES["partial_auc"].help,
        )
        self.on_change(self.partial, self._choose_range)
        self.ends = [self.entry(f"{end} end in per cent") for end in ("Low", "High")]
        for end, box in enumerate(self.ends):
            self.on_change(box, partial(self._move_end, end))
        self._range = self.row(
            self.ends[0],
            self.make(w.Label, value="to"),
            self.ends[1],
            self.checkbox("partial_standardized", "Standardised"),
        )
        return self.row(self.partial, self._range, css_class="rw-fields")

    def pause(self, paused: bool) -> None:
        super().pause(paused)
        self.calibration.pause(paused)

    def _range_trait(self) -> str:
        """Return the name of the trait that holds the partial AUC's range, or "" if none does."""
        return next((trait for trait in _USUAL_RANGES if getattr(self.analysis, trait)), "")

    def _choose_range(self, trait: str) -> None:
        if trait:
            setattr(self.analysis, trait, _USUAL_RANGES[trait])
        else:
            self.analysis.update(partial_fpr=None, partial_tpr=None)

    def _move_end(self, end: int, typed: str) -> None:
        ends = list(getattr(self.analysis, self._range_trait()))
        ends[end] = typed_share(typed)
        if not ends[1] - ends[0] > _NARROWEST_RANGE:
            low, high = map(percent_label, ends)
            raise ValueError(
                f"Partial AUC needs a range from low to high, not from {low} to {high}. "
                "Change the other end first."
            )
        setattr(self.analysis, self._range_trait(), ends)

    def refresh(self) -> None:
        trait = self._range_trait()
        self.partial.value = trait
        show(self._range, bool(trait))
        if trait:
            for box, end in zip(self.ends, getattr(self.analysis, trait), strict=True):
                box.value = percent_label(end)
        self._refresh_sections()
        self._refresh_tables()

    def _refresh_sections(self) -> None:
        """Unfold the section of an option that has just been switched on, as from Python."""
        scene = self.scene
        options = {
            _OF_CURVES: scene.partial_area or scene.likelihood_ratios,
            _OF_PROBABILITIES: scene.recalibration,
            _BOOTSTRAP: scene.show_bootstrap,
        }
        switched_on = [heading for heading, is_on in options.items() if is_on]
        for heading in switched_on:
            if heading not in self._switched_on:
                self._sections.unfold(heading)
        self._switched_on = switched_on
        self._sections.offer(_OF_PROBABILITIES, bool(with_risks(scene) or scene.recalibration))

    def _refresh_tables(self) -> None:
        scene = self.scene
        quoted = Table({}, {})
        values = ""
        intervals = ""
        try:
            if scene.selected:
                answers = self.request(jobs.QUOTED_INTERVALS, jobs.FURTHER_MEASURES, jobs.BOOTSTRAP)
                quoted = quoted_table(scene, answers)
                values = narrow_table_html(measure_table(scene, answers))
                if scene.show_bootstrap:
                    intervals = narrow_table_html(bootstrap_table(scene, answers))
        finally:  # An error must leave no old numbers behind.
            self.values.value = values
            self.intervals.value = intervals
            self.quoted.value = table_html(replace(quoted.transposed(), notes=()))
            self._quoted_notes.value = note(*quoted.notes)
