"""The cases behind a count, under a real mouse in a laptop's window."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import MARKUP, figure, marker, middle, settle, wait_for_plots_to_fill

PROMPTS = f"""
import numpy as np, pandas as pd, rocwidgets as rw
from IPython.display import HTML
rng = np.random.default_rng(0)
unsafe = rng.random(600) < 0.4
frame = pd.DataFrame({{"label": unsafe, "v1": rng.normal(unsafe), "v2": rng.normal(2 * unsafe)}})
frame["prompt"] = {MARKUP!r} + " word" * 200 + " end"
frame.index = [f"q{{at}}" for at in range(600)]
preview = lambda row: HTML(f"<u>Seen {{row.name}}</u>")
ex = rw.explore(frame, scores=["v1", "v2"], threshold=0.5, preview=preview)
ex
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, PROMPTS, size=(1366, 768))
    marker(figure(session.page, 0)).wait_for()
    wait_for_plots_to_fill(session.page, "width")
    yield session
    assert not session.errors
    session.close()


@pytest.fixture
def root(session):
    session.run("ex.update(panel=None, threshold=0.5, case_order='confident', picked_case=None)")
    settle(session)
    session.page.evaluate("document.querySelector('.rw-frame').scrollIntoView()")
    return session.page.locator(".rw-explorer")


def names(root):
    return root.locator(".rw-case-rows tbody button")


def false_positives(session, ascending):
    """Their names by brute force, in the order of their scores."""
    flagged = "frame[~frame.label & (frame.v1 >= ex.threshold)]"
    return session.value(f"{flagged}.sort_values('v1', ascending={ascending}).index.tolist()")


def test_a_click_lists_the_cases_and_they_follow_a_drag(session, root):
    hint = "element => getComputedStyle(element, '::before').content"
    assert "Click a count" in root.locator(".rw-outcome").evaluate(hint)
    root.get_by_role("button", name="FP").click()
    expect(names(root)).to_have_text(false_positives(session, ascending=False)[:20])
    expect(root.locator(".rw-cases")).to_be_in_viewport(ratio=1)

    root.get_by_label("Order").select_option("Nearest the threshold")
    before = false_positives(session, ascending=True)
    expect(names(root)).to_have_text(before[:20])
    roc = figure(root, 0)
    drag(session.page, middle(marker(roc)), pixel(roc, 0.6, 0.9))
    session.until("ex.operating_point.fpr > 0.5")
    settle(session)
    after = false_positives(session, ascending=True)
    assert len(after) > len(before)
    expect(names(root)).to_have_text(after[:20])
    root.get_by_role("button", name="›").click()
    expect(names(root)).to_have_text(after[20:40])
    expect(root.locator(".rw-case-status")).to_contain_text(f"21–40 of {len(after)}")

    with session.page.expect_download() as download:
        root.get_by_role("button", name="CSV").click()
    lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert [line.split('"')[1] for line in lines[1:]] == after


def test_a_picked_case_unfolds_as_text_and_is_previewed(session, root):
    root.get_by_role("button", name="FP").click()
    expected = false_positives(session, ascending=False)
    expect(names(root)).to_have_text(expected[:20])
    case = root.locator(".rw-case-rows tbody").first
    expect(case).to_contain_text(MARKUP)
    folded_height = case.bounding_box()["height"]
    case.locator("p").click()
    expect(case).to_contain_text("word end")
    assert case.bounding_box()["height"] > 2 * folded_height
    expect(root.locator(".rw-preview u")).to_have_text(f"Seen {expected[0]}")
    for name in expected[1:3]:
        session.page.keyboard.press("ArrowDown")
        expect(root.locator(".rw-preview u")).to_have_text(f"Seen {name}")
    expect(root.locator(".rw-picked button")).to_be_in_viewport()
    assert session.value("ex.picked_case") == expected[2]
    session.run("import ipywidgets; ex.preview = lambda row: ipywidgets.Button(description='Mend')")
    expect(root.locator(".rw-preview").get_by_role("button", name="Mend")).to_be_in_viewport()
    session.run("ex.preview = preview")


def test_a_count_of_changes_opens_its_cases_from_the_keyboard(session, root):
    root.get_by_role("button", name="Compare").click()
    lost = session.value("ex.results.changes(*ex.points.values()).cases('tp', 'fn').index.tolist()")
    link = root.locator(".rw-changes button").nth(1)
    expect(link).to_have_text(str(len(lost)))
    link.press("Enter")
    expect(names(root)).to_have_text(lost[:20])
    expect(root.locator(".rw-case-status")).to_contain_text("From v1 to v2")


@pytest.mark.parametrize("front_end", ["voila", pytest.param("classic", marks=pytest.mark.colab)])
def test_other_front_ends_list_and_preview_cases(browser, server_of, front_end):
    with closing(server_of(front_end).open(browser, PROMPTS)) as other:
        root = other.page.locator(".rw-explorer")
        marker(figure(root, 0)).wait_for()
        root.get_by_role("button", name="FN").click()
        expect(names(root)).to_have_count(20)
        expect(root.locator(".rw-case-rows tbody").first).to_contain_text(MARKUP)
        name = names(root).first.inner_text()
        names(root).first.click()
        expect(root.locator(".rw-preview u")).to_have_text(f"Seen {name}")
