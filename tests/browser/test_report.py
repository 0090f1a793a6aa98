"""The report, opened from disk with the network off."""

from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect

import rocwidgets as rw
from rocwidgets.text.formatting import count_text, percent
from tests.browser.jupyter import drag
from tests.reports import counted
from tests.studies import scored

LABELS, SCORES = scored(5000, decimals=12)
SITE = np.where(np.arange(5000) < 3000, "here", "there")
CELLS = ("tp", "fn", "fp", "tn")


@pytest.fixture(scope="module")
def analysis():
    return rw.Analysis(rw.Results(LABELS, SCORES).by(SITE), tune_on="there", fn_cost=2)


@pytest.fixture(scope="module")
def address(analysis, tmp_path_factory):
    return rw.report(analysis, tmp_path_factory.mktemp("report") / "report.html").as_uri()


def slot(page, name):
    return page.locator(f"[data-slot={name}]").first.inner_text()


def rates_under_the_dot(page):
    """FPR and TPR, read off ROC's own ticks."""
    roc = page.locator(".plot").first

    def middle(mark, start, length):
        box = mark.evaluate("it => it.getBoundingClientRect().toJSON()")
        return box[start] + box[length] / 2

    rates = []
    for axis, way in (("x", ("x", "width")), ("y", ("y", "height"))):
        ticks = roc.locator(f"[id^={axis}tick] use")
        low, high, at = (
            middle(it, *way) for it in (ticks.first, ticks.last, roc.locator("circle").last)
        )
        rates.append((at - low) / (high - low))
    return rates


def test_the_slider_moves_the_counts_the_cohorts_and_the_dot(browser, address, analysis):
    with closing(browser.new_context(offline=True)) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        box, seen = page.get_by_role("slider").bounding_box(), set()
        for share in (0.15, 0.5, 0.9, 1.2, -0.2):
            start, end = ((box["x"] + at * box["width"], box["y"] + 12) for at in (0.5, share))
            drag(page, start, end, steps=3)
            seen.add(threshold := slot(page, "threshold"))
            here, there = (
                counted(threshold, LABELS[at == SITE] == 1, SCORES["good"][at == SITE])
                for at in ("here", "there")
            )
            assert [slot(page, cell) for cell in CELLS] == list(map(count_text, here))
            assert slot(page, "tpr-1") == percent(there[0] / sum(there[:2]))
            rates = here[2] / sum(here[2:]), here[0] / sum(here[:2])
            assert rates_under_the_dot(page) == pytest.approx(rates, abs=0.002)
        assert len(seen) == 5
        expect(page.get_by_text("and applied unchanged").first).to_be_hidden()
        page.emulate_media(media="print")
        expect(page.get_by_text("This is a what-if")).to_be_visible()
        page.emulate_media(media="screen")
        page.get_by_role("button", name="Go back").click()
        point = analysis.operating_point
        assert [slot(page, it) for it in CELLS] == [count_text(getattr(point, it)) for it in CELLS]
        expect(page.get_by_text("This is a what-if")).to_be_hidden()
        expect(page.get_by_text("and applied unchanged").first).to_be_visible()
        assert (requests, errors) == ([address], [])


def test_a_phone_without_scripts_shows_the_decision_and_needs_no_scrolling(
    browser, address, analysis
):
    size = {"width": 360, "height": 700}
    with closing(browser.new_context(offline=True, java_script_enabled=False, viewport=size)) as it:
        page = it.new_page()
        page.goto(address)
        assert slot(page, "fn") == count_text(analysis.operating_point.fn)
        expect(page.get_by_role("slider")).to_be_hidden()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
