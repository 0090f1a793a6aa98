"""What the tests and the docstring examples share."""

import gc
import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import rocwidgets

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Containers often forbid bytecode beside the sources. Without a cache elsewhere, each kernel,
    # server and script that the tests start would spend most of its time compiling libraries.
    if sys.dont_write_bytecode:
        sys.dont_write_bytecode = False
        sys.pycache_prefix = str(config.rootpath / ".pytest_cache" / "bytecode")
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=sys.pycache_prefix)

    # The workers fill the cores already, so more threads in each would only wait for each other.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    folders = [str(config.rootpath / "tests" / "startup"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def pytest_collection_finish():
    # Modules and collected tests live to the end, so the garbage collector need not visit them.
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # One worker takes all browser tests, so that they share servers and never run side by side.
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.xdist_group("browser"))
            item.add_marker(pytest.mark.browser)


@pytest.fixture(autouse=True)
def _examples_know_rw(doctest_namespace):
    doctest_namespace["rw"] = rocwidgets


@pytest.fixture(scope="session")
def reference_dir():
    folder = os.environ.get("ROCWIDGETS_REFERENCE_DIR")
    if not folder or not Path(folder, "reference.json").exists():
        pytest.skip("ROCWIDGETS_REFERENCE_DIR does not name a folder with reference.json")
    return Path(folder)


@pytest.fixture(scope="session")
def reference(reference_dir):
    return json.loads((reference_dir / "reference.json").read_text())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip under CI: {report.longrepr}"
    return report
