"""The table for a paper, in the forms that Word, Markdown and LaTeX take."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from rocwidgets.analysis import Analysis, lock_of, scene_of
from rocwidgets.analysis.jobs import request_answers
from rocwidgets.export.arguments import as_analysis
from rocwidgets.export.latex import latex_table, unprintable
from rocwidgets.inference.decisions.rate_rows import RATES
from rocwidgets.inference.probabilities.score_kinds import probability_curve
from rocwidgets.plots.recalibration import RECALIBRATION, recalibrates
from rocwidgets.plots.risks import with_risks
from rocwidgets.results import Cohorts, Results
from rocwidgets.support.extras import require
from rocwidgets.tables.paper import (
    HELD_OUT,
    counted_paragraphs,
    interval_table,
    subject_notes,
)
from rocwidgets.tables.probabilities import CALIBRATIONS, calibration_table, recalibration_table
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import listing
from rocwidgets.text.table import Cell, Table

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value")

_MOST_DIGITS = 8
_MARKDOWN_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "\\`*_[]<>|$&~^@"})
_BORDER = "1px solid"


def spreadsheet_text(cell: Value) -> Value | str:
    """Keep a spreadsheet from running a user's name as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def _interval(cell: Cell) -> tuple[float, float]:
    return cell.more.get("low", math.nan), cell.more.get("high", math.nan)


def _digits_for(cell: Cell, fewest: int) -> int:
    """Return enough digits not to round an estimate to 0 or 1, nor its interval to a point."""
    low, high = _interval(cell)
    for digits in range(fewest, _MOST_DIGITS):
        rounds_to_end = 0 < cell.value < 1 and round(cell.value, digits) in (0, 1)
        rounds_to_point = low < high and round(low, digits) == round(high, digits)
        if not rounds_to_end and not rounds_to_point:
            return digits
    return _MOST_DIGITS


def _printed(cell: Cell, digits: int) -> str:
    if math.isnan(cell.value):
        return "–"
    low, high = _interval(cell)
    interval = "" if math.isnan(low) else f" ({low:.{digits}f}–{high:.{digits}f})"
    return f"{cell.value:.{digits}f}{interval}"


def _column(table: Table, key: str, digits: int) -> list[str]:
    cells = [row[key] for row in table.rows.values()]
    if key not in ("auc", *RATES, *(HELD_OUT[rate] for rate in RATES)):
        return [_one_line(f"{cell.text} {cell.aside}") for cell in cells]
    digits = max(_digits_for(cell, digits) for cell in cells)
    return [_printed(cell, digits) for cell in cells]


def _one_line(words: str) -> str:
    return " ".join(words.split())


def _html_row(tag: str, texts: Iterable[str], borders: str = "") -> str:
    name, *figures = map(escape, texts)
    style = f"padding:2px 8px;{borders}"
    # This format keeps a user's name as text in Excel.
    name_style = f"{style}text-align:left;mso-number-format:'\\@'"
    cells = [f'<{tag} style="{name_style}">{name}</{tag}>']
    cells += [f'<{tag} style="{style}text-align:right">{figure}</{tag}>' for figure in figures]
    return f"<tr>{''.join(cells)}</tr>"


class PaperTable:
    """A table for a paper, which `paper_table` returns. A notebook shows it ready to copy.

    Attributes
    ----------
    note : str
        The sentences to print below the table.

    Examples
    --------
    >>> table = rw.paper_table(rw.Results([0, 0, 1, 1] * 20, [1, 3, 2, 4] * 20))
    >>> table.to_markdown()[:38]
    '| Classifier | Positives | Negatives |'
    """

    note: str

    def __init__(self, table: Table, digits: int) -> None:
        self._headings = [heading.text for heading in table.headings.values()]
        columns = [_column(table, key, digits) for key in table.headings]
        self._rows: list[tuple[str, ...]] = list(zip(*columns, strict=True))
        self.note = _one_line(" ".join(table.notes))

    def to_frame(self) -> pd.DataFrame:
        """Return the texts of the cells as a pandas frame."""
        return require("pandas").DataFrame(self._rows, columns=self._headings)

    def to_markdown(self) -> str:
        """Return a pipe table, as GitHub, Pandoc and Quarto read it."""
        rows = (self._headings, *self._rows)
        head, *body = ([text.translate(_MARKDOWN_ESCAPES) for text in row] for row in rows)
        lines = [head, [":--", *["--:"] * (len(head) - 1)], *body]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"{table}\n\n{self.note.translate(_MARKDOWN_ESCAPES)}\n"

    def to_latex(self) -> str:
        """Return a `tabular` as wide as the line, for the packages booktabs and graphicx.

        It warns of characters for which the document needs fonts of its own.
        """
        if self.latex_warning:
            warnings.warn(self.latex_warning, stacklevel=2)
        return latex_table(self._headings, self._rows, self.note)

    @property
    def latex_warning(self) -> str | None:
        """The warning that `to_latex` gives if plain pdflatex cannot print some text, or None."""
        characters = unprintable([*self._headings, *chain(*self._rows), self.note])
        if not characters:
            return None
        return (
            f"Unless your document is set up for {characters[:12]}, pdflatex prints their code "
            "points instead. Use XeLaTeX or LuaLaTeX with a font that has them."
        )

    def to_html(self) -> str:
        """Return a table that carries its own borders, so that Word keeps them."""
        *body, last = self._rows
        lines = [
            _html_row("th", self._headings, f"border-top:{_BORDER};border-bottom:{_BORDER};"),
            *(_html_row("td", row) for row in body),
            _html_row("td", last, f"border-bottom:{_BORDER};"),
        ]
        # These classes keep a notebook from typesetting what stands between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore"><table style="border-collapse:collapse">'
            f"{''.join(lines)}</table><p><small>{escape(self.note)}</small></p></div>"
        )

    _repr_html_ = to_html

    def __repr__(self) -> str:
        rows = [(spreadsheet_text(name), *figures) for name, *figures in self._rows]
        return "\n".join([*map("\t".join, [self._headings, *rows]), "", self.note])


def _rates(analysis: Analysis) -> Table:
    scene = scene_of(analysis)
    table = interval_table(scene)
    if not scene.across_classifiers:
        return table
    return replace(table, notes=[*table.notes, scene.verdict.in_words()])


def _calibration(analysis: Analysis) -> Table:
    scene = scene_of(analysis)
    if not with_risks(scene):
        if scene.has_horizons:
            probability_curve(scene.case)  # It names the causes that only follow-up has.
        raise ValueError(
            "No selected classifier gives each row a probability. For other scores, "
            "results.recalibration() fits a map to probabilities."
        )
    table = calibration_table(scene, request_answers(analysis, [CALIBRATIONS], wait=True))
    notes = subject_notes(scene)
    scope = scope_note(scene)  # It is left out, as those notes say the same.
    if scene.prior is not None:
        notes.append("Calibration is at the data's own prevalence.")
    return replace(table, notes=[*notes, *(note for note in table.notes if note not in scope)])


def _recalibration(analysis: Analysis) -> Table:
    scene = scene_of(analysis)
    if not recalibrates(scene):
        raise ValueError(
            "This table needs cohorts, and an analysis with tune_on (the cohort that fits the map) "
            "and recalibration='logistic' or 'isotonic'."
        )
    table = recalibration_table(scene, request_answers(analysis, [RECALIBRATION], wait=True))
    if not table.rows:
        raise ValueError(" ".join(table.notes))
    positives = scene.case.curve.origin.event or scene.target
    subject = f"The positive class is {positives}. The classifier is {scene.active}."
    scope = scope_note(scene, across="cohorts")  # It is left out, as the subject says the same.
    return replace(table, notes=[subject, *(note for note in table.notes if note not in scope)])


_TABLES = {"rates": _rates, "calibration": _calibration, "recalibration": _recalibration}


def paper_table(
    analysis: Analysis | Results | Cohorts, *, of: str = "rates", digits: int = 2
) -> PaperTable:
    """Return the table on screen as a paper prints it, with each interval beside its estimate.

    Parameters
    ----------
    analysis : Analysis, Results or Cohorts
        An explorer is an `Analysis`. Results are taken at the default settings.
    of : {"rates", "calibration", "recalibration"}, default "rates"
        The AUC and the rates at the threshold, with their held-out values; the Brier score,
        intercept, slope and the like; or those in the other cohorts, before and after the
        analysis's `recalibration`, with the DCFs and Cllr for trials and likelihood ratios.
    digits : int, default 2
        Decimals of the AUC and the rates. A column gets more where so few would round an estimate
        to 0 or 1, or an interval to a point.

    Returns
    -------
    PaperTable
        With `to_html()` for Word, `to_markdown()`, `to_latex()`, `to_frame()` and `note`.

    Raises
    ------
    ValueError
        If no classifier is selected, `digits` is not from 1 to 8, or the analysis has no such
        table.

    Examples
    --------
    >>> results = rw.Results([1, 1, 1, 0, 0, 0] * 20, [7, 3, 2, 5, 1, 1] * 20)
    >>> rw.paper_table(rw.Analysis(results, threshold=2)).to_frame()["Sensitivity"][0]
    '1.00 (0.94...1.00)'
    """
    if type(digits) is not int or not 1 <= digits <= _MOST_DIGITS:
        raise ValueError(f"digits must be a whole number from 1 to {_MOST_DIGITS}, not {digits!r}.")
    if of not in _TABLES:
        raise ValueError(f"of must be one of {listing(_TABLES)}, not {of!r}.")
    analysis = as_analysis(analysis, "paper_table")
    with lock_of(analysis):
        if not analysis.selected:
            raise ValueError("No classifier is selected, so there is no table.")
        table = _TABLES[of](analysis)
        notes = dict.fromkeys([*table.notes, *counted_paragraphs(scene_of(analysis))])
        return PaperTable(replace(table, notes=list(notes)), digits)
