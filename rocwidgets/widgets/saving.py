"""The panel that saves a report, the threshold, a figure, a table or a line of Python."""

import json
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import edit_count
from rocwidgets.analysis.calls import shortest_call
from rocwidgets.export import plot
from rocwidgets.export.fonts import missing_font_note
from rocwidgets.export.panels import image_bytes
from rocwidgets.export.paper import paper_table, spreadsheet_text
from rocwidgets.export.report import make_report
from rocwidgets.tables.advice import keeping_words
from rocwidgets.widgets.markup import NO_MATH, note, tag, text
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.shown import results_code_writer
from rocwidgets.widgets.takeaway import Clip, File, Offer, Takeaway

_IMAGES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
_PLAIN = ("text/plain",)
_COPIED = " ".join(["rw-copied", *NO_MATH])

_LOAD_THRESHOLD = """import json

with open("threshold.json") as file:
    point = rw.OperatingPoint.from_dict(json.load(file))
flagged = point.predict(new_scores)"""


class SaveControls(Part):
    """Buttons to save and copy. Files are downloads, so the kernel may run elsewhere."""

    css_class = "rw-save"

    def build(self) -> Sequence[w.Widget]:
        paper = "The table as a paper prints it"
        keep = "The threshold itself, which is never chosen again"
        rows = {
            "All": {
                "Make report": Offer(self._report, "One HTML file for readers without Python"),
                "Copy as Python": Offer(self._call, "The call that restores this screen", _PLAIN),
            },
            "Threshold": {
                "Make JSON": Offer(self._threshold_file, f"{keep}, as a JSON file"),
                "Copy threshold": Offer(self._threshold_code, f"{keep}, as Python", _PLAIN),
            },
            "Figure": {
                f"Make {kind.upper()}": Offer(partial(self._figure, kind), "ROC and the open tab")
                for kind in _IMAGES
            },
            "Table": {
                "Make CSV": Offer(self._csv, "Every number, unrounded"),
                "Copy for Word": Offer(self._for_word, paper, (*_PLAIN, "text/html")),
                "Copy as Markdown": Offer(self._markdown, paper, _PLAIN),
                "Copy as LaTeX": Offer(self._latex, paper, _PLAIN),
            },
        }
        self.takeaway = self.make(Takeaway, act=self.act, rows=rows)
        self._keeping_note = self.make(w.HTML)
        self.readout = self.make(w.HTML)
        self._readout_edits: int | None = None
        return self.takeaway, self._keeping_note, self.readout

    def _report(self) -> File:
        report = make_report(self.analysis)
        self._show(note(report.warning, css_class="rw-advice"))
        return File("report.html", "text/html", report.content)

    def _stored_point(self) -> dict[str, Any]:
        """Return the threshold with its counts on the rows that choose, whichever cohort shows."""
        scene = self.scene
        if scene.problem:
            raise ValueError(f"There is no threshold to keep. {scene.problem}")
        decision = scene.decision()
        return decision.on(decision.tuning).point.to_dict()

    def _threshold_file(self) -> File:
        content = json.dumps(self._stored_point(), indent=2).encode()
        self._show(tag("div", tag("pre", text(_LOAD_THRESHOLD)), _COPIED))
        return File("threshold.json", "application/json", content)

    def _threshold_code(self) -> Clip:
        return self._copied(Clip(f"rw.OperatingPoint.from_dict({self._stored_point()!r})"))

    def _figure(self, kind: str) -> File:
        open_tab = getattr(self.analysis, "view", "det")  # Only an explorer has tabs.
        views = "roc", open_tab
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Said below instead.
            figure = plot(self.analysis, views)
            content = image_bytes(figure, kind)
        self._show(note(missing_font_note(figure)))
        return File(f"{'-'.join(views)}.{kind}", _IMAGES[kind], content)

    def _csv(self) -> File:
        table = self.analysis.summary().map(spreadsheet_text).to_csv(index=False)
        # Excel needs the byte-order mark to read accents.
        return File("summary.csv", "text/csv", table.encode("utf-8-sig"))

    def _call(self) -> Clip:
        call = shortest_call(self.analysis)
        if write_results_code := results_code_writer(self.analysis):
            call = f"{write_results_code()}\n{call}"
        return self._copied(Clip(call))

    def _for_word(self) -> Clip:
        table = paper_table(self.analysis)
        return self._copied(Clip(repr(table), table.to_html()))

    def _markdown(self) -> Clip:
        return self._copied(Clip(paper_table(self.analysis).to_markdown()))

    def _latex(self) -> Clip:
        table = paper_table(self.analysis)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Said below instead.
            latex = table.to_latex()
        return self._copied(Clip(latex), table.latex_warning)

    def _copied(self, clip: Clip, warning: str | None = None) -> Clip:
        """Show what is copied, which can then be copied by hand where a page has no clipboard."""
        copied = tag("div", clip.html or tag("pre", text(clip.text)), _COPIED)
        self._show(note(warning, css_class="rw-advice") + copied)
        return clip

    def _show(self, html: str) -> None:
        """Show `html` under the buttons, until a setting changes."""
        self.readout.value = html
        self._readout_edits = edit_count(self.analysis)

    def refresh(self) -> None:
        self._keeping_note.value = note(keeping_words(self.scene))
        if self._readout_edits != edit_count(self.analysis):
            self.readout.value = ""
