"""What was counted, held-out figures and the threshold to keep, with a real mouse."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import CLIPPED, figure, marker, middle, settle, type_into

CELL = """
import threading, numpy as np, rocwidgets as rw
from rocwidgets.analysis.jobs import HELD_OUT
rng = np.random.default_rng(0)
ill = rng.random(6000) < 0.4
scores = {"good": rng.normal(size=6000) + 1.6 * ill, "weak": rng.normal(size=6000) + ill}
ex = rw.explore(rw.Results(ill, scores))

# The test decides when the background may answer.
gate, held_out = threading.Event(), HELD_OUT.work
gate.set()
vars(HELD_OUT)["work"] = lambda *arguments: gate.wait(60) and held_out(*arguments)
ex
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, CELL, size=(1366, 768))
    yield session
    session.close()
    assert session.errors == []


@pytest.fixture
def root(session):
    session.page.set_viewport_size({"width": 1366, "height": 768})
    root = session.page.locator(".rw-frame")
    root.wait_for()
    session.run("ex.update(rule='cost', confidence=None, fn_cost=1, panel=None)")
    expect(root.locator(".rw-held-out")).to_contain_text("TPR")
    return root


def layout(session, root):
    """The explorer's height, and how far down its figures and its last buttons are."""
    settle(session)
    frame = root.bounding_box()
    tops = [root.locator(part).bounding_box()["y"] for part in (".rw-figures", ".rw-openers")]
    return [round(frame["height"]), *(round(top - frame["y"]) for top in tops)]


def test_a_click_unfolds_what_was_counted_and_moves_nothing(session, root):
    before = layout(session, root)
    line = root.locator(".rw-description summary")
    sentence = root.get_by_text("Read 6,000 rows from arrays.")
    expect(line).to_contain_text("6,000 cases")
    expect(sentence).to_be_hidden()
    line.click()
    expect(sentence).to_be_in_viewport(ratio=1)
    sentence.click()  # Nothing lies over it.
    unfolded = root.locator(".rw-description details > div").bounding_box()
    assert unfolded["width"] == root.locator(".rw-top").bounding_box()["width"]
    assert layout(session, root) == before
    line.click()
    expect(sentence).to_be_hidden()


@pytest.mark.parametrize("width", [1366, 1000, 750])
def test_held_out_figures_come_and_go_without_a_jump(session, root, width):
    page = session.page
    page.set_viewport_size({"width": width, "height": 768})
    line = root.locator(".rw-held-out")
    before = layout(session, root)
    session.run("gate.clear()")
    handle = root.locator(".rw-costs .noUi-handle").nth(1)
    handle.scroll_into_view_if_needed()
    x, y = middle(handle)
    drag(page, (x, y), (x + 30, y))
    expect(line).to_have_text("Held out: working… 0%")
    assert layout(session, root) == before
    session.run("gate.set()")
    expect(line).to_contain_text(f"TPR {session.value('ex.held_out().tpr'):.1%}")
    assert session.value("ex.fn_cost") > 1
    assert layout(session, root) == before
    end = pixel(figure(root, 0), 0.1, 0.62)
    drag(page, middle(marker(figure(root, 0))), end)
    expect(line).to_contain_text("only for a threshold that follows a rule")
    assert layout(session, root) == before


def test_the_longest_mark_of_the_best_fits_its_row(session, root):
    before = layout(session, root)
    root.locator(".rw-threshold select").select_option("Youden's index")
    expect(root.locator(".rw-badge")).to_contain_text("Youden")
    assert layout(session, root) == before
    assert root.evaluate(CLIPPED) == []


def test_a_least_specificity_is_chosen_limited_and_kept(session, root):
    root.locator(".rw-threshold select").select_option(label="Specificity at least")
    type_into(root.get_by_label("Limit in per cent"), "80")
    session.until("ex.limit == 0.8")
    root.get_by_label("95% sure").click()
    expect(root.locator(".rw-remarks")).to_contain_text("holds for both classifiers at once")
    assert 0.8 < session.value("float(ex.operating_point.specificity)") < 0.83
    assert root.evaluate(CLIPPED) == []
    tick = root.locator(".rw-threshold .rw-check").bounding_box()
    frame = root.bounding_box()
    assert tick["x"] + tick["width"] <= frame["x"] + frame["width"]
    root.get_by_role("button", name="Save").click()
    with session.page.expect_download() as started:
        root.get_by_role("button", name="Make JSON").click()
    stored = json.loads(Path(started.value.path()).read_text())
    assert stored == session.value("ex.operating_point.to_dict()")
    assert stored["chosen_by"]["rule"] == "min_specificity"
