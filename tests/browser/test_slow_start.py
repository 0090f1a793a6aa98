"""On a busy page the widgets' scripts load in time, and nothing is lost where they do not."""

from contextlib import closing

import pytest

from tests.browser.screen import STUDY

SETUP = f"""{STUDY.split("ex = ")[0]}
import ipywidgets
from rocwidgets.widgets.takeaway import Takeaway
from rocwidgets.widgets.uploader.file_picker import FilePicker
box = ipywidgets.VBox().add_class("box")
box
"""
# The page stalls at the first widget after one with a script, as if that were slow to build.
STALL = """() => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    let hasScript = false;
    kernel.iopubMessage.connect(function stall(_, message) {
        if (message.header.msg_type != "comm_open") return;
        if (hasScript) {
            kernel.iopubMessage.disconnect(stall);
            const end = performance.now() + 2100;
            while (performance.now() < end);
        }
        hasScript = "_esm" in message.content.data.state;
    });
}"""
TABLE = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"label,score\n0,1\n1,4\n0,3\n1,2\n"}


@pytest.fixture(scope="module")
def session(lab, browser):
    with closing(lab.open(browser, SETUP)) as opened:
        opened.page.locator(".box").wait_for(state="attached")
        yield opened


def test_the_scripts_load_before_the_page_is_busy_with_the_figures(session):
    session.page.evaluate(STALL)
    session.run("ex = rw.explore(results, panel='save'); box.children = [ex]")
    session.page.locator(".rw-takeaway button").first.wait_for()
    session.until("ex._batcher.status == 'proven'")
    assert session.errors == []


def test_saving_and_uploading_work_after_anywidget_has_given_up_on_their_scripts(session):
    session.run(
        "for kind in (Takeaway, FilePicker):\n"
        "    kind._esm = 'await new Promise((go) => setTimeout(go, 2100));' + kind._esm\n"
        "uploader = rw.Uploader()\n"
        "box.children = [uploader, rw.explore(results, panel='save').add_class('slow')]"
    )
    with session.page.expect_download() as download:
        session.page.locator(".slow .rw-takeaway button", has_text="CSV").first.click()
    assert download.value.path().stat().st_size > 0
    session.page.locator("input[type=file]").set_input_files(TABLE)
    session.until("uploader.explorer is not None")
    assert session.errors == []
