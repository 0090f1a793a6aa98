"""The table for a paper, in the forms that Word, Markdown and LaTeX take."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from itertools import chain
from typing import Any

from rocwidgets.analysis import Analysis
from rocwidgets.export.arguments import as_analysis
from rocwidgets.export.latex import latex_table, unprintable
from rocwidgets.plots.risks import with_risks
from rocwidgets.results import Cohorts, Results
from rocwidgets.support.extras import require
from rocwidgets.tables.paper import (
    HELD_OUT,
    RATES,
    counted_paragraphs,
    interval_table,
    subject_notes,
)
from rocwidgets.tables.probabilities import (
    CALIBRATIONS,
    RECALIBRATION,
    calibration_table,
    recalibration_table,
)
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import listing
from rocwidgets.text.table import Cell, Table

_MOST_DIGITS = 8
_MARKDOWN = str.maketrans({sign: f"\\{sign}" for sign in "\\`*_[]<>|$&~^@"})
_RULE = "1px solid"


def spreadsheet_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's name as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def _digits_for(cell: Cell, fewest: int) -> int:
    """Enough digits that an estimate is not rounded to 0 or 1, nor its interval to a point."""
    low, high = (cell.more.get(end, math.nan) for end in ("low", "high"))
    for digits in range(fewest, _MOST_DIGITS):
        at_an_end = 0 < cell.value < 1 and round(cell.value, digits) in (0, 1)
        if not at_an_end and not (low < high and round(low, digits) == round(high, digits)):
            return digits
    return _MOST_DIGITS


def _printed(cell: Cell, digits: int) -> str:
    if math.isnan(cell.value):
        return "–"
    low, high = (cell.more.get(end, math.nan) for end in ("low", "high"))
    interval = "" if math.isnan(low) else f" ({low:.{digits}f}–{high:.{digits}f})"
    return f"{cell.value:.{digits}f}{interval}"


def _column(table: Table, key: str, digits: int) -> list[str]:
    cells = [row[key] for row in table.rows.values()]
    if key not in ("auc", *RATES, *HELD_OUT.values()):
        return [_one_line(f"{cell.text} {cell.aside}") for cell in cells]
    digits = max(_digits_for(cell, digits) for cell in cells)
    return [_printed(cell, digits) for cell in cells]


def _one_line(words: str) -> str:
    return " ".join(words.split())


class PaperTable:
    """The texts of a table, and the `note` to print below it. A notebook shows it ready to copy."""

    def __init__(self, table: Table, digits: int) -> None:
        self._headings = [heading.text for heading in table.headings.values()]
        self._rows = list(zip(*(_column(table, it, digits) for it in table.headings), strict=True))
        self.note = _one_line(" ".join(table.notes))

    def to_frame(self) -> Any:
        """The texts as a pandas frame."""
        return require("pandas").DataFrame(self._rows, columns=self._headings)

    def to_markdown(self) -> str:
        """A pipe table, as GitHub, Pandoc and Quarto read it."""
        rows = (self._headings, *self._rows)
        head, *body = ([text.translate(_MARKDOWN) for text in row] for row in rows)
        lines = [head, [":--", *["--:"] * (len(head) - 1)], *body]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"{table}\n\n{self.note.translate(_MARKDOWN)}\n"

    def to_latex(self) -> str:
        """Return a `tabular` as wide as the line, for the packages booktabs and graphicx.

        It warns of characters for which the document needs fonts of its own.
        """
        if self.latex_warning:
            warnings.warn(self.latex_warning, stacklevel=2)
        return latex_table(self._headings, self._rows, self.note)

    @property
    def latex_warning(self) -> str | None:
        """What to know if some text is in a script that plain pdflatex cannot print."""
        characters = unprintable([*self._headings, *chain(*self._rows), self.note])
        if not characters:
            return None
        return (
            f"Unless your document is set up for {characters[:12]}, pdflatex prints their code "
            "points instead. Use XeLaTeX or LuaLaTeX with a font that has them."
        )

    def to_html(self) -> str:
        """A table that carries its own rules, so that Word keeps them."""

        def line(tag: str, texts: Iterable[str], style: str = "") -> str:
            # The first is a user's name, which this format keeps as text in Excel.
            name, *figures = map(escape, texts)
            start = f'<{tag} style="padding:2px 8px;{style}text-align:'
            cells = [f"{start}left;mso-number-format:'\\@'\">{name}</{tag}>"]
            cells += [f'{start}right">{figure}</{tag}>' for figure in figures]
            return f"<tr>{''.join(cells)}</tr>"

        *body, last = self._rows
        lines = [
            line("th", self._headings, f"border-top:{_RULE};border-bottom:{_RULE};"),
            *(line("td", row) for row in body),
            line("td", last, f"border-bottom:{_RULE};"),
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
    table = interval_table(analysis)
    if analysis.across_cohorts:
        return table
    return replace(table, notes=[*table.notes, analysis.verdict.in_words()])


def _calibration(analysis: Analysis) -> Table:
    if not with_risks(analysis):
        raise ValueError(
            "No selected classifier gives each row a probability. For other scores, "
            "results.recalibration() fits a map to probabilities."
        )
    CALIBRATIONS.request(analysis, wait=True)
    table = calibration_table(analysis)
    notes = subject_notes(analysis)
    scope = scope_note(analysis)  # Those sentences say the same.
    if analysis.prior is not None:
        notes.append("Calibration is at the data's own prevalence.")
    return replace(table, notes=[*notes, *(note for note in table.notes if note not in scope)])


def _recalibration(analysis: Analysis) -> Table:
    if analysis.recalibration is None or analysis.tune_on is None:
        raise ValueError(
            "This table needs cohorts, and an analysis with tune_on (the cohort that fits the map) "
            "and recalibration='logistic' or 'isotonic'."
        )
    RECALIBRATION.request(analysis, wait=True)
    table = recalibration_table(analysis)
    if not table.rows:
        raise ValueError(" ".join(table.notes))
    return replace(table, notes=[f"The positive class is {analysis.target}.", *table.notes])


_TABLES = {"rates": _rates, "calibration": _calibration, "recalibration": _recalibration}


def paper_table(
    analysis: Analysis | Results | Cohorts, *, of: str = "rates", digits: int = 2
) -> PaperTable:
    """The table on screen as a paper prints it, with each interval beside its estimate.

    Parameters
    ----------
    analysis : Analysis, Results or Cohorts
        An explorer is an `Analysis`. Results are taken at the default settings.
    of : {"rates", "calibration", "recalibration"}, default "rates"
        The AUC and the rates at the threshold, with their held-out values; the Brier score,
        intercept, slope and the like; or the actual DCF and Cllr in the other cohorts, after the
        analysis's `recalibration`.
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
    with analysis.lock:
        if not analysis.selected:
            raise ValueError("No classifier is selected, so there is no table.")
        table = _TABLES[of](analysis)
        notes = dict.fromkeys([*table.notes, *counted_paragraphs(analysis)])
        return PaperTable(replace(table, notes=list(notes)), digits)
