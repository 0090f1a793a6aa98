"""Install the wheel and the git URL afresh, without extras, and drag the explorer in a browser.

Run it with `uv run python -m tests.browser.installed`. It needs uv, Chromium and the network.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.browser.jupyter import Server, chromium, drag, pixel

CHECKOUT = Path(__file__).parents[2]
WITHOUT_EXTRAS = """
import importlib.resources, rocwidgets as rw
assert "site-packages" in rw.__file__
assert importlib.resources.files(rw).joinpath("py.typed").is_file()
results = rw.Results([0, 0, 1, 1, 0, 1, 0, 1], [.1, .4, .35, .8, .2, .7, .05, .9])
assert results.summary().auc[0] == 15 / 16
for widget in (rw.explore(results), rw.explore(), rw.Playground(), rw.CurveBuilder()):
    widget.close()
needs = {
    "plot": lambda: rw.plot(results),
    "files": lambda: rw.read(b"label,score\\n0,0.1\\n1,0.2\\n"),
    "sklearn": lambda: rw.Results.cross_validate(None, [[0], [1]], [0, 1]),
}
for extra, call in needs.items():
    try:
        call()
    except ModuleNotFoundError as error:
        assert f'pip install ".[{extra}]"' in str(error), error
    else:
        raise AssertionError(f"{extra} is installed")
"""
EXPLORER = """
import rocwidgets as rw
ex = rw.explore(rw.Results.from_frame(rw.example(), pos_label="fraud"))
ex
"""


def uv(*arguments, folder):
    subprocess.run([os.environ.get("UV", "uv"), "--quiet", *arguments], cwd=folder, check=True)


def check(requirement, folder):
    uv("venv", "--no-project", "venv", folder=folder)
    python = str(folder / "venv" / "bin" / "python")
    uv("pip", "install", "--python", python, requirement, folder=folder)
    subprocess.run([python, "-c", WITHOUT_EXTRAS], cwd=folder, check=True)
    uv("pip", "install", "--python", python, "jupyterlab", folder=folder)
    with Server(folder, python=python) as server, chromium() as browser:
        session = server.open(browser, EXPLORER)
        session.page.wait_for_selector(".bqplot .dot", state="attached")
        assert session.value("__import__('sys').prefix") == str(folder / "venv")
        roc = session.page.locator(".bqplot.figure").first
        start = session.value("(ex.operating_point.fpr, ex.operating_point.tpr)")
        drag(
            session.page,
            pixel(roc, *((rate + 0.02) / 1.04 for rate in start)),
            pixel(roc, 0.5, 0.9),
        )
        session.until("ex.operating_point.fpr > 0.4")
        assert session.errors == []
    print(f"Installed and dragged: {requirement}")


def main():
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        uv("build", "--out-dir", first, folder=CHECKOUT)
        check(str(next(Path(first).glob("*.whl"))), Path(first))
        check(f"git+{CHECKOUT.as_uri()}", Path(second))


if __name__ == "__main__":
    main()
