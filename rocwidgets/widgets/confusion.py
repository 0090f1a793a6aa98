"""The confusion matrix at the operating point, and the measures that follow from it."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.inference.decisions.decision import FLATTERED
from rocwidgets.inference.measures import MEASURES
from rocwidgets.tables import advice, outcome
from rocwidgets.text.formatting import shortened
from rocwidgets.text.table import Cell
from rocwidgets.widgets.markup import note, tag, text
from rocwidgets.widgets.part import Part

_DEFINITIONS = "\n".join(f"{MEASURES[key].label}: {MEASURES[key].help}" for key in outcome.RATES)


class ConfusionMatrix(Part):
    """The counts and rates at the operating point, on the merged rows.

    >>> matrix = rw.ConfusionMatrix(rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9])))
    >>> "TP" in matrix.readout.value
    True
    """

    css_class = "rw-confusion"

    def __init__(self, analysis: Analysis, *, held_out: bool = True, **kwargs: Any) -> None:
        """`held_out=False` leaves out the held-out figures, and the caveat that they answer."""
        self._holds_out = held_out
        super().__init__(analysis, **kwargs)

    def build(self) -> Sequence[Any]:
        # One widget, so that a move of the threshold is one message.
        self.readout = self.make(w.HTML, tooltip=_DEFINITIONS)
        return [self.readout]

    def refresh(self) -> None:
        analysis = self.analysis
        if analysis.operating_point is None:
            self.readout.value = note(analysis.problem, css_class="rw-problem")
            return
        counts = outcome.count_table(analysis)
        rates = outcome.rate_table(analysis)
        tables = tag("div", counts.to_html(), "rw-counts") + tag("div", rates.to_html(), "rw-rates")
        pieces = {
            "rw-heading": self._heading(),
            "rw-outcome": tables,
            "rw-remarks": self._remarks(rates.notes),
        }
        self.readout.value = "".join(tag("div", inner, name) for name, inner in pieces.items())

    def _heading(self) -> str:
        analysis = self.analysis
        point = analysis.operating_point
        words = analysis.decision().threshold_words
        if not point.in_words or analysis.cohorts is not None:
            sign = "≤" if point.direction == "lower" else "≥"
            words = f"flag {shortened(point.target, 16)} at score {sign} {words}"
        return f"{tag('b', text(outcome.whose(analysis)))}: {text(words)}"

    def _remarks(self, notes: Sequence[str]) -> str:
        analysis = self.analysis
        decision = analysis.decision()
        held_out = None
        if self._holds_out:
            jobs.HELD_OUT.request(analysis)
            held_out = outcome.held_out_cell(analysis)
        # Held-out figures show how much the choice flatters, so the caveat is only their hint.
        if not decision.has_cohorts and (not self._holds_out or (held_out and held_out.hint)):
            notes = [sentence for sentence in notes if sentence != FLATTERED]
        remarks = _held_out_line(held_out) if held_out else ""
        remarks += note(advice.trivial_words(analysis), css_class="rw-advice")
        if standing := decision.limit_standing():
            words, kept = standing
            remarks += note(words, css_class="rw-note" if kept else "rw-advice")
        if analysis.show_rate_intervals:
            jobs.RATE_INTERVALS.request(analysis)
            lines = "<br>".join(map(text, outcome.interval_words(analysis)))
            remarks += tag("div", lines, "rw-note rw-intervals")
        return remarks + note(*notes)


def _held_out_line(cell: Cell) -> str:
    hint = f"{FLATTERED} {cell.hint}" if cell.hint else ""
    line = f"{tag('b', text(cell.caption))}: {text(cell.text)}"
    return tag("div", line, "rw-note rw-held-out", title=hint)
