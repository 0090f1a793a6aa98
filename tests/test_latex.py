"""Every kind of table, compiled by pdflatex and read back from the PDF."""

import shutil
import subprocess
import unicodedata

import numpy as np
import pytest
from pylatexenc.latexencode import get_builtin_uni2latex_dict
from scipy.special import expit

import rocwidgets as rw
from rocwidgets.export.latex import latex_table
from tests.studies import scored, study

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext: Debian's texlive-latex-recommended and poppler-utils",
)

PREAMBLE = r"\documentclass{article}\usepackage{booktabs,graphicx}\pagestyle{empty}"


def compiled(folder, *tables):
    """Return the text of the PDF, without spaces. Any error or dropped character fails the test."""
    pages = "\n\\newpage\n".join(tables)
    source = f"{PREAMBLE}\n\\begin{{document}}\n{pages}\n\\end{{document}}\n"
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert "Missing character" not in (folder / "paper.log").read_text(errors="replace")
    text = subprocess.check_output(["pdftotext", "-raw", "paper.pdf", "-"], cwd=folder)
    return without_spaces(text.decode())


def without_spaces(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_every_kind_of_table_prints_its_numbers_and_names(tmp_path):
    labels, scores = scored(400, ["α ≥ 5", "L∞"], decimals=4)
    risks = {name: expit(column) for name, column in scores.items()}
    cohorts = rw.Results(labels, risks).by(np.where(np.arange(400) < 200, "age ≤ 65", "β"))
    across = rw.Analysis(cohorts, tune_on="β", recalibration="logistic")
    tables = [rw.paper_table(across, of=kind) for kind in ("rates", "calibration", "recalibration")]
    tables.append(rw.paper_table(rw.Results(labels, risks), of="calibration"))
    assert tables[-1].to_frame()["Intercept"][0].startswith("−")
    text = compiled(tmp_path, *(table.to_latex() for table in tables))
    for table in tables:
        for cell in table.to_frame().to_numpy().ravel():
            # The dagger comes from a bitmap font, whose glyphs have no names to read back.
            assert without_spaces(cell.replace("†", "")) in text


def test_a_negative_threshold_has_a_minus_sign(tmp_path):
    table = rw.paper_table(rw.Analysis(study(), threshold=-0.7))
    assert "−0.7" in compiled(tmp_path, table.to_latex())


def test_users_text_is_printed_and_never_run(tmp_path):
    names = ["[a]|b", "*c* <i>", r"50% & \input{y} #", "a--b", "x''y", "Müller-Lüdenscheid", '5"']
    text = compiled(tmp_path, latex_table(["Name"], [[name] for name in names], r"\end{document}"))
    for name in [*names, r"\end{document}"]:
        assert without_spaces(name.replace("'", "’")) in text


def test_any_character_compiles(tmp_path):
    characters = [chr(code) for code in (*range(1, 128), *get_builtin_uni2latex_dict())]
    assert "Sign" in compiled(tmp_path, latex_table(["Sign"], [["a"]], " ".join(characters)))


def test_a_script_that_pdflatex_lacks_is_warned_of_and_never_dropped(tmp_path):
    with pytest.warns(UserWarning, match="中Ж.*XeLaTeX"):
        source = rw.paper_table(study(names=["中", "Ж"])).to_latex()
    assert "\n中 & " in source
    text = compiled(tmp_path, source)
    assert "[U+4E2D]" in text
    assert "[U+0416]" in text
