import pytest

from tests.browser.jupyter import Server, chromium, find_chromium


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running in this thread, so it must not outlive its tests.
    if find_chromium() is None:
        pytest.skip("No Chromium on PATH or in ROCWIDGETS_BROWSER")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab")) as server:
        yield server
