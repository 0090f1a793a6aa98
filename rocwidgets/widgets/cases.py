"""The Cases panel, which lists the rows behind a count, a page at a time."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import ipywidgets as w
import pandas as pd

from rocwidgets.analysis import Analysis, Scene
from rocwidgets.analysis.case_jobs import listing_job
from rocwidgets.analysis.listed_cases import (
    CellChoice,
    Pick,
    Preview,
    check_preview,
    listed_cell,
    scored_classifiers,
)
from rocwidgets.analysis.runner import Pending
from rocwidgets.export.case_csv import MOST_ROWS, case_csv
from rocwidgets.inference.listing.cells import ListedCell
from rocwidgets.inference.listing.frames import positions_of
from rocwidgets.inference.listing.ordering import CONFIDENT, NEAREST, Listing
from rocwidgets.tables import cases as words
from rocwidgets.text.formatting import shortened
from rocwidgets.widgets.case_page import CasePage, long_columns, name_text, page_html
from rocwidgets.widgets.links import link_box, note_case_table
from rocwidgets.widgets.markup import NO_MATH, note, tag, text
from rocwidgets.widgets.panel import set_options, show, toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.preview import preview_outputs
from rocwidgets.widgets.preview_area import PreviewArea
from rocwidgets.widgets.takeaway import File, Offer, Takeaway

PAGE_SIZE = 20
_FINDING = "Finding the cases…"


class CaseTable(Part):
    """The cases in the analysis's `cell`, a page at a time. A click on one picks and unfolds it.

    It follows the threshold, the target and the cohort.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change.
    preview : callable, optional
        A function of the picked case's row, in place of the analysis's `preview`.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> results = rw.Results([0, 0, 1], [0.2, 0.9, 0.8], details={"note": ["a", "odd", "c"]})
    >>> "odd" in rw.CaseTable(rw.Analysis(results, threshold=0.5)).table.value
    True
    """

    css_class = "rw-cases"
    _is_users_own = False

    def __init__(
        self, analysis: Analysis, *, preview: Preview | None = None, **traits: Any
    ) -> None:
        self._own_preview = check_preview(self, "preview", preview)
        self._job = listing_job(self._cell_in)
        self._page_number = 0
        # What is listed, apart from the threshold. A change of it goes back to the first page.
        self._subject: object = None
        self._subject_count = 0
        # A column stays long once it was, or the table would change its shape during a drag.
        self._long_columns: set[Hashable] = set()
        self._detail_names: list[Hashable] | None = None
        # Where the cases of the page stand in the user's data.
        self._positions: list[int] = []
        # What the table and the preview were last made from.
        self._table_inputs: object = None
        self._preview_inputs: object = None
        super().__init__(analysis, **traits)
        # An explorer makes its panel without a style sheet, and knows by itself when that is open.
        self._is_users_own = traits.get("styled", True)
        if self._is_users_own:
            note_case_table(analysis, 1)

    def close(self) -> None:
        was_open = self.comm is not None
        super().close()
        if was_open and self._is_users_own:
            note_case_table(self.analysis, -1)

    def build(self) -> Sequence[w.Widget]:
        self.cell = self.make(w.Dropdown, description="Cases", tooltip="Which rows are listed")
        self.on_change(self.cell, self._choose_cell)
        order = self.make(w.Dropdown, description="Order", tooltip="Which rows come first")
        self.order = self.bind(order, "case_order")
        offer = Offer(self._csv, "Download all these cases, with all their columns")
        self.takeaway = self.make(Takeaway, act=self.act, rows={"": {"CSV": offer}})
        self.table = self.make(w.HTML, "rw-case-rows", *NO_MATH)
        self._caption = self.make(w.HTML, *NO_MATH)
        self.preview = PreviewArea(self)
        self.previous = self._page_button(-1, "‹", "The previous page")
        self.next = self._page_button(1, "›", "The next page")
        self.status = self.make(w.HTML, "rw-case-status")
        self._notes = self.make(w.HTML)
        self._controls = self.row(self.cell, self.order, css_class="rw-case-controls")
        self._pager = self.row(
            self.previous, self.next, self.status, self.takeaway, css_class="rw-pager"
        )
        links = link_box(self, self._pick)
        return (
            self._controls,
            self.table,
            self._pager,
            self._notes,
            self._caption,
            self.preview.box,
            links,
        )

    def _page_button(self, step: int, sign: str, tooltip: str) -> w.Button:
        return self.button(partial(self._turn, step), description=sign, tooltip=tooltip)

    # What is listed.

    @property
    def _choice(self) -> CellChoice:
        return self.analysis.cell

    def _cell_in(self, scene: Scene) -> ListedCell:
        return listed_cell(scene, self._choice)

    # What the user does.

    def _choose_cell(self, name: str) -> None:
        self.analysis.cell = words.cells_beside(self._choice)[name]

    def _turn(self, step: int) -> None:
        self._page_number = max(self._page_number + step, 0)

    def _pick(self, key: str) -> None:
        """Pick the case at a position in the user's data, or fold it again."""
        position = int(key)
        if position not in self._positions:
            return  # The list has changed since the click.
        if position == self.analysis.picked_position:
            self.analysis.picked_case = None
            return
        self.analysis.picked_case = Pick.at(self.scene.case.source.rows, position)

    def _csv(self) -> File:
        scene = self.scene
        cell = self._cell_in(scene)
        row_count = len(cell.listing())
        if row_count > MOST_ROWS:
            raise ValueError(
                f"These are {row_count:,} cases, and a file holds at most {MOST_ROWS:,}. Move "
                "the threshold, or take them as a frame with the explorer's cases()."
            )
        return File("cases.csv", "text/csv", case_csv(self.analysis.cases()))

    # What is shown.

    def refresh(self) -> None:
        self._refresh_menus()
        is_outdated = self._refresh_list()
        toggle_class(self, "rw-outdated", is_outdated)

    def _refresh_list(self) -> bool:
        """Show the page and the preview, and return whether an earlier page stands in for now."""
        try:
            cell = self._cell_in(self.scene)
            listing = self.request(self._job)[self._job]
        except ValueError as problem:
            self._show_instead(note(str(problem), css_class="rw-problem"))
            self._show_preview(None, None)
            return False
        if not isinstance(listing, Pending):
            self._show_page(cell, listing)
            self._show_preview(cell, listing)
            return False
        # During a drag the last page stays, or the list would blink.
        if self._subject_of(cell) == self._subject and self._positions:
            self.status.value = _FINDING
            return True
        self._show_instead(note(_FINDING))
        if self.analysis.picked_position is None:
            self._show_preview(None, None)
        return False

    def _subject_of(self, cell: ListedCell) -> object:
        return cell.case, self._choice, self.analysis.case_order

    def _refresh_menus(self) -> None:
        choice = self._choice
        set_options(self.cell, [(name, name) for name in words.cells_beside(choice)])
        self.cell.value = words.cell_name(choice)
        is_of_classes = isinstance(choice, tuple)
        nearest = "Least confident first" if is_of_classes else "Nearest the threshold"
        set_options(self.order, [("Most confident first", CONFIDENT), (nearest, NEAREST)])
        # In an explorer it then covers ROC, and leaves the classes' matrix in sight.
        toggle_class(self, "rw-of-classes", is_of_classes)

    def _show_instead(self, html: str) -> None:
        self._table_inputs = None
        self._positions = []
        self.table.value = html
        self._notes.value = ""
        show(self._pager, False)

    def _show_page(self, cell: ListedCell, listing: Listing) -> None:
        scene = self.scene
        order = self.analysis.case_order
        subject = self._subject_of(cell)
        if subject != self._subject:
            self._subject = subject
            self._subject_count += 1
            self._page_number = 0
            self._long_columns = set()
            self._detail_names = None
        last_page = max(math.ceil(len(listing) / PAGE_SIZE) - 1, 0)
        self._page_number = min(self._page_number, last_page)
        first = self._page_number * PAGE_SIZE
        numbers = listing.page(order, slice(first, first + PAGE_SIZE))

        self.previous.disabled = self._page_number == 0
        self.next.disabled = self._page_number == last_page
        count = f"{first + 1:,}–{first + len(numbers):,} of {len(listing):,}"
        scope = tag("small", text(f"· {words.scope_words(scene, self._choice)}"))
        self.status.value = f"{count if len(listing) else 0} {scope}"
        show(self._pager, True)
        self._notes.value = note(*words.listing_notes(cell, listing))

        classifiers = scored_classifiers(scene, self._choice)
        picked = self.analysis.picked_position
        inputs = (subject, cell, numbers.tolist(), classifiers, picked)
        if inputs == self._table_inputs:
            return
        self._positions = positions_of(listing.rows, numbers).tolist()
        if len(numbers):
            if self._detail_names is None and listing.rows.details is not None:
                self._detail_names = words.details_on_a_page(
                    listing.rows.details, self._positions[0]
                )
            frame = cell.frame(listing.rows, numbers, classifiers, self._detail_names)
            score_names = cell.scores(listing.rows, numbers, classifiers)
            page = CasePage(frame, self._positions, self._score_writers(frame, score_names))
            texts = page.texts()
            self._long_columns |= long_columns(texts)
            page_key = f"{self._subject_count}/{self._page_number}"
            self.table.value = page_html(page, texts, self._long_columns, picked, page_key)
        else:
            self.table.value = note("There are no such cases.")
        self._table_inputs = inputs

    def _score_writers(
        self, frame: pd.DataFrame, score_names: Iterable[str]
    ) -> dict[Hashable, Callable[[float], str]]:
        """Return how to write each column of scores, so that none seems on the wrong side."""
        writers: dict[Hashable, Callable[[float], str]] = {}
        # The scores follow the truth, and their columns may have had to take other names.
        for column, name in zip(frame.columns[1:], score_names, strict=False):
            if frame[column].dtype.kind == "f":  # Grades are written by their names.
                threshold = words.shown_threshold(self.scene, name)
                writers[column] = partial(words.score_text, threshold=threshold)
        return writers

    def _show_preview(self, cell: ListedCell | None, listing: Listing | None) -> None:
        """Call the preview function, but only for a new pick: it may be slow, or play a sound."""
        preview = self._own_preview or self.analysis.preview
        position = self.analysis.picked_position
        if preview is None or position is None or cell is None or listing is None:
            has_rows = listing is not None and len(listing) > 0
            self._caption.value = (
                note("Click a case to preview it.") if preview and has_rows else ""
            )
            self._preview_inputs = None
            self.preview.show(())
            return
        name = shortened(name_text(self.analysis.picked_case), 40)
        where = "" if position in self._positions else ", which is not on this page"
        self._caption.value = note(f"Case {name}{where}")
        inputs = (preview, self.scene.source, self.scene.target, position)
        if inputs == self._preview_inputs:
            return
        self._preview_inputs = inputs
        row = cell.row_at(listing.rows, position, scored_classifiers(self.scene, self._choice))
        self.preview.show(preview_outputs(preview, row))
