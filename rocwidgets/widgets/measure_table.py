"""More measures than the table of classifiers has room for, and their bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import jobs
from rocwidgets.plots.ticks import percent_label
from rocwidgets.tables.decision import quoted_table
from rocwidgets.tables.series import bootstrap_table, measure_table
from rocwidgets.text.table import Table
from rocwidgets.widgets.calibration_table import CalibrationTable
from rocwidgets.widgets.markup import note, table_html
from rocwidgets.widgets.part import Part, show, typed_share

_USUAL_RANGES = {"partial_fpr": (0.0, 0.1), "partial_tpr": (0.9, 1.0)}


class MeasureTable(Part):
    """Measures of the threshold; average precision, partial AUC, DCF and the bootstrap.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [1, 3, 2, 4]), partial_fpr=(0, 0.5))
    >>> "Partial AUC" in rw.MeasureTable(analysis).values.value
    True
    """

    css_class = "rw-measures"

    def build(self) -> Sequence[Any]:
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
        self.quoted, self._quoted_notes = self.make(w.HTML), self.make(w.HTML)
        self.values, self.intervals = self.make(w.HTML), self.make(w.HTML)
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
        return next((trait for trait in _USUAL_RANGES if getattr(self.analysis, trait)), "")

    def _choose_range(self, trait: str) -> None:
        ranges = {trait: _USUAL_RANGES[trait]} if trait else dict.fromkeys(_USUAL_RANGES)
        self.analysis.update(**ranges)

    def _move_end(self, end: int, typed: str) -> None:
        ends = list(getattr(self.analysis, self._range_trait()))
        ends[end] = typed_share(typed)
        if not ends[1] - ends[0] > 1e-8:
            low, high = map(percent_label, ends)
            raise ValueError(
                f"Partial AUC needs a range from low to high, not from {low} to {high}. "
                "Change the other end first."
            )
        setattr(self.analysis, self._range_trait(), ends)

    def refresh(self) -> None:
        trait = self.partial.value = self._range_trait()
        show(self._range, bool(trait))
        if trait:
            for box, end in zip(self.ends, getattr(self.analysis, trait), strict=True):
                box.value = percent_label(end)
        quoted, values, intervals = Table({}, {}), "", ""
        try:
            if self.analysis.selected:
                for job in (jobs.RATIO_INTERVALS, jobs.FURTHER_MEASURES, jobs.BOOTSTRAP):
                    job.request(self.analysis)
                quoted = quoted_table(self.analysis)
                values = table_html(measure_table(self.analysis))
                if self.analysis.show_bootstrap:
                    intervals = table_html(bootstrap_table(self.analysis))
        finally:  # An error must leave no old numbers behind.
            self.values.value, self.intervals.value = values, intervals
            self.quoted.value = table_html(replace(quoted, notes=()))
            self._quoted_notes.value = note(*quoted.notes)
