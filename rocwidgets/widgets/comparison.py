"""The selected classifiers, compared pair by pair in plain words."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from rocwidgets.analysis import jobs
from rocwidgets.tables.cohort_table import audit_words
from rocwidgets.tables.comparisons import comparison_words, verdict_words
from rocwidgets.widgets.markup import note, tag, text
from rocwidgets.widgets.part import Part, show


class ComparisonTable(Part):
    """Says for each pair of selected classifiers whether their AUCs differ, Holm-corrected.

    It also tests the classifier that is best under the rule against each of the others.

    >>> scores = {"new": [9, 8, 4, 5, 2, 1] * 20, "old": [7, 3, 2, 5, 6, 1] * 20}
    >>> table = rw.ComparisonTable(rw.Analysis(rw.Results([1, 1, 1, 0, 0, 0] * 20, scores)))
    >>> "new has a higher AUC than old" in table.verdicts.value
    True
    """

    css_class = "rw-comparison"

    def build(self) -> Sequence[Any]:
        options = [("DeLong", "delong"), ("Bootstrap", "bootstrap")]
        method = self.make(w.ToggleButtons, description="Test", options=options)
        self.verdicts = self.make(w.HTML)
        self.best = self.make(w.HTML, "rw-best")
        return self.bind(method, "comparison_method"), self.verdicts, self.best

    def refresh(self) -> None:
        across = self.analysis.across_cohorts
        show(self.children[0], not across)
        best = None
        if across:
            jobs.COHORT_AUDIT.request(self.analysis)
            findings, notes = audit_words(self.analysis)
        else:
            jobs.COMPARISONS.request(self.analysis)
            jobs.VERDICT.request(self.analysis)
            findings, notes = comparison_words(self.analysis)
            best = verdict_words(self.analysis)
        items = "".join(tag("li", text(finding)) for finding in findings)
        self.verdicts.value = (items and tag("ul", items, "rw-table")) + note(*notes)
        self.best.value = text(best or "")
