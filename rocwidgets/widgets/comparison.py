"""The selected classifiers, compared pair by pair in plain words."""

import re
from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.analysis import jobs
from rocwidgets.tables.cohort_table import audit_sections
from rocwidgets.tables.comparisons import Section, comparison_sections, verdict_words
from rocwidgets.widgets.markup import note, tag, text
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part


class ComparisonTable(Part):
    """Whether each two selected classifiers differ in AUC, Holm-corrected.

    It also tests the classifier that is best under the rule against each of the others.

    >>> scores = {"new": [9, 8, 4, 5, 2, 1] * 20, "old": [7, 3, 2, 5, 6, 1] * 20}
    >>> table = rw.ComparisonTable(rw.Analysis(rw.Results([1, 1, 1, 0, 0, 0] * 20, scores)))
    >>> "new has a higher AUC than old" in table.verdicts.value
    True
    """

    css_class = "rw-comparison"

    def build(self) -> Sequence[w.Widget]:
        options = [("DeLong", "delong"), ("Bootstrap", "bootstrap")]
        tooltips = ["DeLong's formula, which is instant", "Resampling the rows, which is slower"]
        buttons = self.make(
            w.ToggleButtons,
            description="Test",
            options=options,
            tooltips=tooltips,
            tooltip="How a difference in AUC is tested",
        )
        self._method = self.bind(buttons, "comparison_method")
        self.verdicts = self.make(w.HTML)
        self.best = self.make(w.HTML, "rw-best")
        return self._method, self.best, self.verdicts

    def refresh(self) -> None:
        scene = self.scene
        show(self._method, not scene.across_cohorts)
        if scene.across_cohorts:
            sections, notes = audit_sections(scene, self.request(jobs.COHORT_AUDIT))
            best = None
        else:
            answers = self.request(jobs.COMPARISONS, jobs.VERDICT)
            sections, notes = comparison_sections(scene, answers)
            best = verdict_words(scene, answers)
        findings = tag("div", "".join(map(_section_html, sections)), "rw-findings")
        self.verdicts.value = findings + note(*notes)
        self.best.value = _unbroken(best or "")


def _section_html(section: Section) -> str:
    title = tag("b", text(section.title)) if section.title else ""
    pairs = section.pairs.to_html() if section.pairs else ""
    return title + pairs + "".join(tag("p", _unbroken(sentence)) for sentence in section.sentences)


def _unbroken(sentence: str) -> str:
    """Return a sentence as HTML in which no line ends within a p-value."""
    return text(re.sub(r"\bp ([<=]) ", "p\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", sentence))
