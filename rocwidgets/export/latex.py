"""Any text as LaTeX that pdflatex compiles, with no package beyond booktabs and graphicx."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from pylatexenc.latexencode import unicode_to_latex

# pylatexenc leaves these as they are, and the default fonts print them as other signs. At the
# start of a row, the line break before would take "[" and "*" as its own options.
_ASCII = {"|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\`{}", "[": "{[}", "*": "{*}"}
# pylatexenc's commands for these work only in a formula, or only with further packages.
_ONLY_IN_FORMULAS = "ɛΐϒ♭♮♯"
_NOT_IN_LATEX = "⊏⊐⟿"
# These commands exist only in the font encoding T1, which a document need not have chosen.
_NEEDS_T1 = re.compile(r"\\(k|dh|DH|dj|DJ|ng|NG|th|TH|guil[a-z]+|quote(dbl|singl)base)(?![A-Za-z])")
_IN_T1 = r"{\fontencoding{T1}\selectfont"
_CONTROLS_AND_SURROGATES = ("Cc", "Cs")
_HEADING_WIDTH = 11
# With more columns, intervals go below their estimates.
_ROOMY_COLUMNS = 7
_COMMAND = re.compile(r"\\[A-Za-z]+")
# Nearly every table has these, and needs no stand-ins for them.
_ALWAYS_DEFINED = _COMMAND.findall(unicode_to_latex("–−“”’†·÷±≥≤∞"))
_MINUS_SIGN = re.compile(r"(?<![\w.)-])-(?=\d)")
# TeX would join these into a dash or a quotation mark.
_LIGATURE = re.compile(r"([-',])(?=\1)")


def latex_table(headings: Sequence[str], rows: Iterable[Sequence[str]], note: str) -> str:
    """Return a `tabular` as wide as the line, with the note below it."""
    rows = list(rows)
    head = " & ".join(map(_heading, headings)) + r" \\"
    write = _above_interval if len(headings) > _ROOMY_COLUMNS else latex_text
    body = [" & ".join([latex_text(name), *map(write, cells)]) + r" \\" for name, *cells in rows]
    columns = "l" + "r" * (len(headings) - 1)
    lines = [
        r"\begingroup",
        *_stand_ins([*headings, *(text for row in rows for text in row), note]),
        r"\setlength{\tabcolsep}{3pt}",
        rf"\noindent\resizebox{{\linewidth}}{{!}}{{\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        "",
        rf"\smallskip\noindent\footnotesize {latex_text(note)}\par",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"


def _heading(text: str) -> str:
    """Break a long heading into lines, as a wider table would be printed smaller."""
    lines = textwrap.wrap(text, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2:
        return latex_text(text)
    return r"\shortstack[r]{" + r"\\".join(map(latex_text, lines)) + "}"


def _above_interval(text: str) -> str:
    """Put an estimate above its interval, which keeps a table of many columns narrow."""
    estimate, bracket, interval = text.partition(" (")
    if not bracket:
        return latex_text(text)
    lines = rf"{latex_text(estimate)}\\({latex_text(interval)}"
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def latex_text(text: str) -> str:
    """Return the LaTeX that prints `text` as it was typed."""
    text = _MINUS_SIGN.sub("−", unicodedata.normalize("NFC", text))
    return _LIGATURE.sub(r"\1{}", "".join(map(_code, text)))


def unprintable(texts: Iterable[str]) -> str:
    """Return the characters of scripts for which a document needs fonts of its own."""
    return "".join(sign for sign in _beyond_ascii(texts) if _code(sign) == sign)


def _beyond_ascii(texts: Iterable[str]) -> list[str]:
    characters = dict.fromkeys(unicodedata.normalize("NFC", "".join(texts)))
    return [character for character in characters if not character.isascii()]


def _code_point(character: str) -> str:
    return f"{{[U+{ord(character):04X}]}}"


def _code(character: str) -> str:
    """Return the LaTeX for one character, or the character itself where there is none."""
    if character in _ASCII:
        return _ASCII[character]
    if unicodedata.category(character) in _CONTROLS_AND_SURROGATES:
        return _code_point(character)
    code: str = unicode_to_latex(character, unknown_char_warning=False)
    # Documents that are set up for Cyrillic read it as it is, under any engine.
    if character in _NOT_IN_LATEX or "CYRILLIC" in unicodedata.name(character, ""):
        return character
    if character in _ONLY_IN_FORMULAS:
        return rf"\ensuremath{{{code}}}"
    if _NEEDS_T1.search(code):
        return _IN_T1 + code + "}"
    return code


def _stand_ins(texts: Iterable[str]) -> list[str]:
    """Define as its code point each sign that the document lacks, which TeX would else drop."""
    definitions = {}
    for character in _beyond_ascii(texts):
        code = _code(character)
        stand_in = _code_point(character)
        if code == character:
            # Under this name LaTeX looks up how to print a character of UTF-8 input.
            name = rf"\csname u8:\detokenize{{{character}}}\endcsname"
            definitions[name] = rf"\expandafter\providecommand{name}{stand_in}"
        for command in _COMMAND.findall(code.removeprefix(_IN_T1)):
            if command not in _ALWAYS_DEFINED:
                definitions.setdefault(command, rf"\providecommand{command}{stand_in}")
    return list(definitions.values())
