from contextlib import ExitStack
from functools import cache

import pytest

from tests.browser.jupyter import Server, chromium, find_chromium
from tests.browser.screen import SOLARA_APP


@pytest.fixture(scope="package")
def browser():
    # Playwright keeps an event loop running in this thread, so it must not outlive its tests.
    if find_chromium() is None:
        pytest.skip("No Chromium on PATH or in ROCWIDGETS_BROWSER")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server_of(tmp_path_factory):
    """Gives the one server of a front end, which starts when it is first asked for."""

    @cache
    def start(front_end):
        folder = tmp_path_factory.mktemp(front_end)
        (folder / "app.py").write_text(SOLARA_APP, encoding="utf-8")
        return running.enter_context(Server(folder, front_end))

    with ExitStack() as running:
        yield start


@pytest.fixture(scope="session")
def lab(server_of):
    return server_of("lab")
