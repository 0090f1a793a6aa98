"""Limits, zones and marked points under a real mouse, in a column of 750 pixels."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import BLUE, MARKUP, STUDY, curve, expect_counts, figure, marker, middle


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, STUDY, size=(930, 1400))
    curve(figure(session.page, 1), BLUE).wait_for()
    yield session
    assert not session.errors
    session.close()


def test_a_sure_limit_stays_in_sight_when_a_drag_breaks_it(session):
    root = session.page.locator(".rw-explorer")
    root.get_by_label("Rule", exact=True).select_option("FPR at most")
    root.get_by_role("checkbox", name="95% sure").check()
    session.until("ex.confidence == 0.95")
    # For 95% to hold for both classifiers at once, each is held to 97.5%.
    session.run("point = results.choose('max_fpr', 'good', confidence=0.975)")
    expect_counts(root, session.value("[point.tp, point.fn, point.fp, point.tn]"))
    roc = figure(root, 0)
    drag(session.page, middle(marker(roc)), pixel(roc, 0.4, 0.9))
    session.until("ex.active == 'good' and ex.operating_point.fpr > 0.05")
    expect(root.locator(".rw-advice")).to_contain_text("breaks the limit")
    expect(root.get_by_label("Limit in per cent")).to_have_value("5%")
    expect(root.get_by_label("Limit in per cent")).to_be_visible()
    root.get_by_role("button", name="Follow rule").click()
    expect(root.locator(".rw-advice")).to_have_count(0)


def test_the_zones_panel_opens_from_a_single_row_of_buttons(session):
    root = session.page.locator(".rw-explorer")
    expect(root.get_by_role("button", name="Zones")).to_have_count(0)
    root.get_by_role("button", name="Measures").click()
    root.get_by_role("button", name="Zones").click()
    openers = root.locator(".rw-openers button")
    assert len({opener.bounding_box()["y"] for opener in openers.all()}) == 1
    box = root.get_by_label("Rule in at specificity")
    box.fill("99")
    box.press("Enter")
    share = session.value("results.zones('good', min_tpr=0.95, min_specificity=0.99).undecided")
    expect(root.locator(".rw-zones tr").nth(2)).to_contain_text(f"{share:.1%}")
    expect(figure(root, 0).locator(".rw-key")).to_contain_text(f"undecided {share:.1%}")


def test_a_point_is_marked_by_a_name_that_stays_text(session):
    root = session.page.locator(".rw-explorer")
    root.get_by_role("button", name="Show").click()
    root.get_by_label("Mark a point").fill(MARKUP)
    root.get_by_label("sensitivity in per cent", exact=True).fill("60")
    root.get_by_label("specificity in per cent", exact=True).fill("70")
    root.get_by_role("button", name="Mark", exact=True).click()
    session.until(f"ex.marked_points == {{{MARKUP!r}: dict(sensitivity=0.6, specificity=0.7)}}")
    for view in (0, 1):
        expect(figure(root, view).locator("text.label", has_text=MARKUP)).to_be_visible()
