"""What is drawn on ROC and DET, measured on the screen and under a real mouse."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import BLUE, STUDY, curve, figure, marker, middle, settle

# Places along an SVG path, in the pixels of the page.
ALONG = """path => Array.from({length: 601}, (_, step) => {
    const place = path.getPointAtLength(path.getTotalLength() * step / 600);
    const {x, y} = place.matrixTransform(path.getScreenCTM());
    return [x, y];
})"""
RARE_EVENTS = """
rare = rng.random(50_000) < 0.004
rare_events = rw.Results(rare, rng.normal(size=50_000) + 2.2 * rare)
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, STUDY, size=(1366, 1000))
    curve(figure(session.page, 1), BLUE).wait_for()
    yield session
    assert not session.errors
    session.close()


def lines(view, width):
    return view.locator(f"path.line[style*='stroke-width: {width};']:visible")


def ink_line(view, opacity):
    # To Playwright, a line that is exactly level or upright is not visible.
    drawn = "[d]:not([style*='display: none'])"
    return view.locator(f"path.line[style*='font-color1'][style*='opacity: {opacity};']{drawn}")


@pytest.mark.parametrize("mode", ["Vertical average", "Each fold"])
def test_the_line_of_equal_cost_touches_the_hull_that_is_drawn(session, mode):
    session.run("ex.update(results=results, show_hull=True)")
    session.page.get_by_role("button", name=mode).click()
    roc = figure(session.page, 0)
    expect(roc.locator(".rw-key")).to_contain_text("threshold, on merged rows")
    settle(session)
    start, *_, end = np.array(ink_line(roc, 0.7).evaluate(ALONG))
    hull = np.array(lines(roc, 7).evaluate(ALONG))
    run, rise = (end - start) / np.hypot(*(end - start))
    assert ((hull - start) @ [-rise, run]).min() == pytest.approx(0, abs=1)


def test_each_readers_name_leads_to_its_own_triangle(session):
    readers = {"Ann": (0.82, 0.88), "Bob": (0.75, 0.91), "Cat": (0.7, 0.92)}
    points = {name: {"tpr": tpr, "specificity": tnr} for name, (tpr, tnr) in readers.items()}
    session.run(f"ex.update(results=results, averaging='merge', marked_points={points})")
    roc = figure(session.page, 0)
    expect(roc.locator("text.label", has_text="Cat")).to_be_visible()
    settle(session)
    leaders = []
    for path in ink_line(roc, 0.6).all():
        places = np.array(path.evaluate(ALONG))
        jumps = np.flatnonzero(np.hypot(*np.diff(places, axis=0).T) > 2)
        leaders += [(piece[0], piece[-1]) for piece in np.split(places, jumps + 1)]
    triangles = np.array(
        [pixel(roc, (1.02 - tnr) / 1.04, (tpr + 0.02) / 1.04) for tpr, tnr in readers.values()]
    )
    for index, name in enumerate(readers):
        box = roc.locator("text.label", has_text=name).bounding_box()
        level = box["y"] + box["height"] / 2
        text_ends = np.array([[box["x"], level], [box["x"] + box["width"], level]])
        starts = [start for start, end in leaders if np.hypot(*(text_ends - end).T).min() < 5]
        # The eye follows a leader if there is one, and otherwise goes to the nearest triangle.
        distances = np.linalg.norm(triangles[:, None] - (starts or text_ends), axis=2).min(axis=1)
        assert distances.argmin() == index
        assert distances[index] < (2 if starts else 30)
    session.run("ex.marked_points = {}")


def test_det_holds_a_rare_limit_and_stays_still_under_a_drag(session):
    session.run(f"{RARE_EVENTS}ex.update(results=rare_events, rule='max_fpr', limit=0.0002)")
    det = figure(session.page, 1)
    expect(figure(session.page, 0).locator(".rw-key")).to_contain_text("limit: FPR ≤ 0.02%")
    settle(session)
    expect(det.locator(".rw-key")).not_to_contain_text("off the axes")
    limit = middle(ink_line(det, 0.8))[0]
    assert limit - 15 < middle(marker(det))[0] <= limit + 1
    ticks = det.locator(".tick text").all_text_contents()
    drag(session.page, middle(marker(det)), pixel(det, 0.9, 0.1))
    session.until("ex.operating_point.fpr > 0.1")
    settle(session)
    assert det.locator(".tick text").all_text_contents() == ticks
    session.run("ex.update(rule='cost', threshold=None)")


def test_the_pooled_curve_of_cases_and_controls_takes_the_mouse(session):
    session.run("ex.results = rw.Results(ill, scores['good']).by(labels)")
    roc = figure(session.page, 0)
    expect(roc.locator(".rw-key")).to_contain_text("all cohorts pooled")
    settle(session)
    drag(session.page, middle(marker(roc)), pixel(roc, 0.6, 0.95))
    session.until("0.5 < ex.cohort_points['well'].fpr < 0.7")


def test_of_forty_cohorts_the_one_that_is_picked_is_strong(session):
    session.run("ex.results = rw.Results(ill, scores['good']).by(np.arange(600) % 40)")
    roc = figure(session.page, 0)
    expect(roc.locator("path.line[style*='opacity: 0.25;']:visible")).to_have_count(39)
    before = lines(roc, 3).last.get_attribute("d")
    session.page.get_by_role("radio", checked=False).first.click()
    expect(lines(roc, 3).last).not_to_have_attribute("d", before)
    expect(roc.locator("path.line[style*='opacity: 0.25;']:visible")).to_have_count(39)
