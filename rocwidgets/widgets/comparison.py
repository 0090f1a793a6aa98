"""The selected classifiers, compared pair by pair in plain words."""

import re
from collections.abc import Sequence
from dataclasses import replace

import ipywidgets as w

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.case_jobs import changes_job, rivals_of_active
from rocwidgets.analysis.class_jobs import MACRO_COMPARISONS
from rocwidgets.inference.changes import Changes
from rocwidgets.tables.cases import pair_words
from rocwidgets.tables.changes import HEADING_TOOLTIPS, change_table, found_changes
from rocwidgets.tables.cohort_table import audit_sections
from rocwidgets.tables.comparisons import Section, comparison_sections, verdict_words
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell
from rocwidgets.widgets.glossary import glossary_html
from rocwidgets.widgets.links import LinkedCell, can_list_cases, cell_on_show, link_box, open_cases
from rocwidgets.widgets.markup import NO_MATH, note, tag, text
from rocwidgets.widgets.panel import set_options, show, toggle_class
from rocwidgets.widgets.part import Part

_LONGEST_NAME_IN_MENU = 24


class ComparisonTable(Part):
    """Whether each two selected classifiers differ in AUC, Holm-corrected.

    It also tests the classifier that is best under the rule against each of the others, and
    counts the cases that change between the active classifier and another one.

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
        self.verdicts = self.make(w.HTML, "rw-verdicts")
        self.best = self.make(w.HTML, "rw-best")
        self.changes = self.make(w.HTML, "rw-changes", *NO_MATH)
        self.rival = self.make(
            w.Dropdown,
            "rw-rival",
            description="Changes against",
            tooltip="The classifier whose decisions are set against the active one's",
        )
        self.on_change(self.rival, lambda _: None)  # Any action refreshes the panel.
        self._changes_job = changes_job(self._chosen_rival)
        glossary = self.make(w.HTML, value=glossary_html((), HEADING_TOOLTIPS))
        links = link_box(self, self._open_move)
        # The tests of many pairs are long, so the changes stand above them and their notes below.
        self._change_notes = self.make(w.HTML)
        parts = self._method, self.best, self.rival, self.changes, self.verdicts, self._change_notes
        return *parts, glossary, links

    def _chosen_rival(self, _scene: Scene) -> list[str]:
        return [] if self.rival.value is None else [self.rival.value]

    def _open_move(self, key: str) -> None:
        """List the cases of a link, whose key is as `_changes_html` writes it."""
        old_number, old_cell, new_number, new_cell = key.split("-")
        names = self.scene.results.classifiers
        cell = {names[int(old_number)]: old_cell, names[int(new_number)]: new_cell}
        open_cases(self.analysis, cell)

    def refresh(self) -> None:
        scene = self.scene
        show(self._method, not scene.across_cohorts)
        toggle_class(self, "rw-classes", scene.across_classes)
        if scene.across_cohorts:
            sections, notes = audit_sections(scene, self.request(jobs.COHORT_AUDIT))
            best = None
        else:
            answers = self.request(MACRO_COMPARISONS, jobs.COMPARISONS, jobs.VERDICT)
            sections, notes = comparison_sections(scene, answers)
            best = verdict_words(scene, answers)
        findings = tag("div", "".join(map(_section_html, sections)), "rw-findings")
        self.verdicts.value = findings + note(*notes)
        self.best.value = _unbroken(best or "")
        self._refresh_changes()

    def _refresh_changes(self) -> None:
        scene = self.scene
        rivals = rivals_of_active(scene) if scene.across_classifiers else []
        chosen = self.rival.value
        names = scene.results.classifiers
        options = [(short_name(name, names, _LONGEST_NAME_IN_MENU), name) for name in rivals]
        set_options(self.rival, options)
        self.rival.value = chosen if chosen in rivals else next(iter(rivals), None)
        show(self.rival, len(rivals) > 1)
        if not rivals:
            self.changes.value = ""
            self._change_notes.value = ""
            return
        job = self._changes_job
        found, notes = found_changes(scene, self.request(job), job)
        self.changes.value = "".join(map(self._changes_html, found))
        self._change_notes.value = note(*notes)

    def _changes_html(self, changes: Changes) -> str:
        """Return the table of one pair. Its counts are links where cases can be listed."""
        old = str(changes.old.classifier)
        new = str(changes.new.classifier)
        table = change_table(changes)
        if can_list_cases(self.analysis):
            names = self.scene.results.classifiers
            listed = cell_on_show(self.analysis)

            def linked(count: Cell) -> LinkedCell:
                old_cell, new_cell = count.value
                key = f"{names.index(old)}-{old_cell}-{names.index(new)}-{new_cell}"
                is_open = listed == {old: old_cell, new: new_cell}
                return LinkedCell(**vars(count), key=key, is_open=is_open)

            rows = {
                side: {**row, "gained": linked(row["gained"]), "lost": linked(row["lost"])}
                for side, row in table.rows.items()
            }
            table = replace(table, rows=rows)
        return tag("b", text(pair_words(self.scene, old, new))) + table.to_html()


def _section_html(section: Section) -> str:
    title = tag("b", text(section.title)) if section.title else ""
    pairs = section.pairs.to_html() if section.pairs else ""
    return title + pairs + "".join(tag("p", _unbroken(sentence)) for sentence in section.sentences)


def _unbroken(sentence: str) -> str:
    """Return a sentence as HTML in which no line ends within a p-value."""
    return text(re.sub(r"\bp ([<=]) ", "p\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", sentence))
