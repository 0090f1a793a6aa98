"""More measures than the table of classifiers has room for, and their bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import ipywidgets as w

from rocwidgets.analysis import jobs
from rocwidgets.plots.ticks import percent_label
from rocwidgets.tables.decision import quoted_table
from rocwidgets.tables.series import bootstrap_table, measure_table
from rocwidgets.text.table import Table
from rocwidgets.widgets.calibration_table import CalibrationTable
from rocwidgets.widgets.markup import note, table_html
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_share

_USUAL_RANGES = {"partial_fpr": (0.0, 0.1), "partial_tpr": (0.9, 1.0)}
_NARROWEST_RANGE = 1e-8


class MeasureTable(Part):
    """Measures of the threshold; average precision, partial AUC, DCF and the bootstrap.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [1, 3, 2, 4]), partial_fpr=(0, 0.5))
    >>> "Partial AUC" in rw.MeasureTable(analysis).values.value
    True
    """

    css_class = "rw-measures"

    def build(self) -> Sequence[w.Widget]:
        options = [("Off", ""), ("FPR from", "partial_fpr"), ("TPR from", "partial_tpr")]
        self.partial = self.make(w.Dropdown, description="Partial AUC", options=options)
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
        self.quoted = self.make(w.HTML)
        self._quoted_notes = self.make(w.HTML)
        self.values = self.make(w.HTML)
        self.intervals = self.make(w.HTML)
        self.calibration = self.part(CalibrationTable)
        switches = self.row(
            self.checkbox("show_bootstrap", "Bootstrap intervals"),
            self.checkbox("likelihood_ratios", "Cllr (scores are LLRs)"),
        )
        ranges = self.row(self.partial, self._range)
        return (
            self.quoted,
            self._quoted_notes,
            ranges,
            switches,
            self.values,
            self.intervals,
            self.calibration,
        )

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
        self._refresh_tables()

    def _refresh_tables(self) -> None:
        scene = self.scene
        quoted = Table({}, {})
        values = ""
        intervals = ""
        try:
            if scene.selected:
                answers = self.request(jobs.RATIO_INTERVALS, jobs.FURTHER_MEASURES, jobs.BOOTSTRAP)
                quoted = quoted_table(scene, answers)
                values = table_html(measure_table(scene, answers))
                if scene.show_bootstrap:
                    intervals = table_html(bootstrap_table(scene, answers))
        finally:  # An error must leave no old numbers behind.
            self.values.value = values
            self.intervals.value = intervals
            self.quoted.value = table_html(replace(quoted, notes=()))
            self._quoted_notes.value = note(*quoted.notes)
