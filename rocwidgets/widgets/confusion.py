"""The confusion matrix at the operating point, and the measures that follow from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import Analysis, Scene, jobs
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.inference.case import CELLS
from rocwidgets.inference.decisions.decision import FLATTERED
from rocwidgets.tables import advice, outcome
from rocwidgets.tables.ties import tie_words
from rocwidgets.text.formatting import shortened
from rocwidgets.text.table import Cell, Table
from rocwidgets.widgets.glossary import glossary_html
from rocwidgets.widgets.links import LinkedCell, can_list_cases, cell_on_show, link_box, open_cases
from rocwidgets.widgets.markup import note, tag, text
from rocwidgets.widgets.panel import toggle_class
from rocwidgets.widgets.part import Part

_LONGEST_CLASS_NAME = 24
_HEADING_TOOLTIPS = {
    "True class": "What the rows really are, by their labels",
    "Flagged": "The rows that the threshold calls positive",
    "Not flagged": "The rows that the threshold calls negative",
}


class ConfusionMatrix(Part):
    """The counts and rates at the operating point, on the merged rows.

    Parameters
    ----------
    analysis : Analysis
        The state to show.
    held_out : bool, default True
        Whether to give the rates on rows that had no say in the threshold. False also leaves out
        the caveat that the other rates are optimistic.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> matrix = rw.ConfusionMatrix(rw.Analysis(rw.Results([0, 1, 1], [0.1, 0.5, 0.9])))
    >>> "TP" in matrix.readout.value
    True
    """

    css_class = "rw-confusion"

    def __init__(self, analysis: Analysis, *, held_out: bool = True, **traits: Any) -> None:
        self._shows_held_out = held_out
        super().__init__(analysis, **traits)

    def build(self) -> Sequence[w.Widget]:
        # One widget, so that a move of the threshold is one message.
        self.readout = self.make(w.HTML, "rw-matrix")
        glossary = glossary_html([*CELLS, *outcome.RATES], _HEADING_TOOLTIPS)
        links = link_box(self, partial(open_cases, self.analysis))
        return self.readout, self.make(w.HTML, value=glossary), links

    def refresh(self) -> None:
        scene = self.scene
        is_linked = scene.operating_point is not None and can_list_cases(self.analysis)
        toggle_class(self, "rw-linked", is_linked)  # The style sheet then gives the hint.
        if scene.operating_point is None:
            self.readout.value = note(scene.problem, css_class="rw-problem")
            return
        counts = outcome.count_table(scene)
        if is_linked:
            counts = _with_links(counts, cell_on_show(self.analysis))
        rates = outcome.rate_table(scene)
        tables = tag("div", counts.to_html(), "rw-counts") + tag("div", rates.to_html(), "rw-rates")
        # Under the tables, the reason for "flag nothing" would be below a laptop's window.
        reason = note(advice.trivial_words(scene) or tie_words(scene), css_class="rw-advice")
        profit = outcome.profit_cell(scene)
        self.readout.value = (
            tag("div", _heading(scene, scene.operating_point), "rw-heading")
            + (_profit_line(profit) if profit else "")
            + reason
            + tag("div", tables, "rw-outcome")
            + tag("div", self._remarks(scene, rates.notes), "rw-remarks")
        )

    def _remarks(self, scene: Scene, notes: Sequence[str]) -> str:
        """Return the HTML under the tables, which ends with the `notes` of the rates."""
        decision = scene.decision()
        held_out = None
        if self._shows_held_out:
            held_out = outcome.held_out_cell(scene, self.request(jobs.HELD_OUT))
        # Held-out figures show how much the choice flatters, so the caveat is only their tooltip.
        caveat_is_in_tooltip = bool(held_out and held_out.hint)
        if not decision.has_cohorts and (caveat_is_in_tooltip or not self._shows_held_out):
            notes = [sentence for sentence in notes if sentence != FLATTERED]
        remarks = ""
        # The intervals come first, or they would read as those of the held-out figures.
        if scene.show_rate_intervals:
            lines = outcome.interval_words(scene, self.request(jobs.RATE_INTERVALS))
            remarks += tag("div", "<br>".join(map(text, lines)), "rw-note rw-intervals")
        if held_out:
            remarks += _held_out_line(held_out)
        if standing := decision.limit_standing():
            sentence, limit_is_kept = standing
            remarks += note(sentence, css_class="rw-note" if limit_is_kept else "rw-advice")
        return remarks + note(*notes)


def _with_links(counts: Table, listed: object) -> Table:
    """Return the matrix with counts that can be clicked. Each row's key names its two cells."""
    rows = {}
    for cells, row in counts.rows.items():
        rows[cells] = dict(row)
        for column, cell in zip(("flagged", "passed"), cells, strict=True):
            rows[cells][column] = LinkedCell(**vars(row[column]), key=cell, is_open=cell == listed)
    return replace(counts, rows=rows)


def _heading(scene: Scene, point: OperatingPoint) -> str:
    """Return the HTML that says whose matrix it is, and which rows are flagged."""
    threshold = scene.decision().threshold_words
    flagged = text(threshold)
    if not point.in_words or scene.cohorts is not None:
        sign = "≤" if point.direction == "lower" else "≥"
        condition = tag("span", text(f"score {sign} {threshold}"), "rw-unbroken")
        positives = shortened(scene.source.outline.positive_name(point.target), _LONGEST_CLASS_NAME)
        flagged = f"flag {text(positives)} at {condition}"
    return f"{tag('b', text(outcome.whose(scene)))}: {flagged}"


def _profit_line(cell: Cell) -> str:
    amount = tag("b", text(f"{cell.caption} {cell.text}"), title=cell.hint)
    return tag("div", f"{amount} {tag('small', text(' '.join(cell.notes)))}", "rw-profit")


def _held_out_line(cell: Cell) -> str:
    hint = f"{FLATTERED} {cell.hint}" if cell.hint else ""
    line = f"{tag('b', text(cell.caption))}: {text(cell.text)}"
    return tag("div", line, "rw-note rw-held-out", title=hint)
