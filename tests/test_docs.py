import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rocwidgets as rw

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name
)
def test_the_code_of_a_page_runs_without_a_warning(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(python_blocks(page)), encoding="utf-8")
    run = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "DataWarning" not in run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", rw.__all__)
def test_every_public_name_has_an_example_that_runs_and_uses_it(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    thing, used = getattr(rw, name), []

    class Watched:
        def __getattr__(self, asked):
            used.append(getattr(rw, asked))
            return used[-1]

    example = doctest.DocTestParser().get_doctest(thing.__doc__, {"rw": Watched()}, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert runner.run(example, clear_globs=False).failed == 0
    raised = [step.exc_msg.split(":")[0] for step in example.examples if step.exc_msg]
    # Some classes are never called by name: methods return or raise them.
    returned = map(type, example.globs.values())
    assert thing in [*used, *returned] or f"{thing.__module__}.{name}" in raised


def test_tab_completion_offers_only_documented_names():
    results = rw.Results([0, 0, 1, 1] * 3, range(12))
    curve = results.curve()
    point = curve.best()
    assert all([len(results.summary()), curve.hull, point.dcf]), "These may fill caches."

    def is_documented(kind, name):
        member = inspect.getattr_static(kind, name, None)
        if hasattr(member, "__get__"):
            return bool(getattr(kind, name).__doc__)
        # A field is named in a sentence, or listed with its type under "Attributes".
        docstrings = "".join(base.__doc__ for base in kind.__mro__)
        return f"`{name}`" in docstrings or f" {name} : " in docstrings

    undocumented = [
        f"{type(thing).__name__}.{name}"
        for thing in (results, curve, point)
        for name in dir(thing)
        if not name.startswith("_") and not is_documented(type(thing), name)
    ]
    assert undocumented == []
