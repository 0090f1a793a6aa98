"""Slips, drags of other classifiers' marks, and marks that appear in mid-drag."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import figure, middle, settle

RISKS = """
import numpy as np, rocwidgets as rw
rng = np.random.default_rng(0)
p = rng.beta(1.5, 20, 3000)
ill = rng.random(3000) < p
ex = rw.explore(ill, {"true": p, "blurred": np.minimum(p * rng.lognormal(0, 2, 3000), 0.4)})
opening = ex.settings

def shares(view, x, y):
    plot = ex.parts[view].plot
    return float(plot.x.to_unit(x)), float(plot.y.to_unit(y))

def on_curve(name, fpr):
    point = ex.results.choose("max_fpr", limit=fpr, classifier=name)
    return shares("roc", point.fpr, point.tpr)

ex
"""


@pytest.fixture(scope="module")
def notebook(lab, browser):
    with closing(lab.open(browser, RISKS)) as opened:
        opened.page.locator(".rw .bqplot .axis").first.wait_for(state="attached")
        yield opened


@pytest.fixture
def session(notebook):
    notebook.run("ex.update(**opening); ex.view = 'det'")
    yield notebook
    assert notebook.errors == []


def show(session, traits):
    """Set some traits, and return the ROC figure and that of the open tab."""
    session.run(f"ex.update({traits})")
    settle(session)
    root = session.page.locator(".rw-explorer")
    figure(root, 1).locator(".object_grp").first.wait_for(state="attached")
    settle(session)
    return figure(root, 0), figure(root, 1)


def slow_drag(session, *places):
    """Drag, and let the page draw the kernel's answer at each place."""
    first, *others = places
    session.page.mouse.move(*first)
    session.page.mouse.down()
    for place in others:
        session.page.mouse.move(*place, steps=2)
        settle(session)
    session.page.mouse.up()
    settle(session)


def test_a_risk_that_starts_off_the_axis_follows_the_first_drag(session):
    _, benefit = show(session, "view='benefit'")
    slow_drag(session, *(pixel(benefit, across, 0.5) for across in (0.7, 0.6, 0.45, 0.3)))
    across, _ = session.value("shares('benefit', 1 / (1 + ex.fn_cost), 0)")
    assert across == pytest.approx(0.3, abs=0.03)


def test_a_drag_goes_on_while_marks_come_and_go(session):
    roc, _ = show(session, "rule='youden', active='true'")
    session.page.mouse.move(*pixel(roc, *session.value("on_curve('true', 0.7)")))
    session.page.mouse.down()
    for fpr, change in {
        0.6: "show_area=True",
        0.5: "show_hull=True",
        0.4: "show_hull=False",
    }.items():
        show(session, change)
        session.page.mouse.move(*pixel(roc, *session.value(f"on_curve('true', {fpr})")), steps=2)
    session.page.mouse.up()
    settle(session)
    assert session.value("ex.operating_point.fpr") == pytest.approx(0.4, abs=0.04)


def test_a_slipped_click_is_a_click_and_a_drag_moves_the_classifier_that_was_pressed(session):
    roc, _ = show(session, "rule='max_fpr', limit=0.3, active='true'")
    x, y = pixel(roc, *session.value("on_curve('blurred', 0.3)"))
    slow_drag(session, (x, y), (x + 1, y), (x + 2, y - 2))
    assert session.value("(ex.active, ex.kept_thresholds)") == ("blurred", {})

    diamond = pixel(roc, *session.value("on_curve('true', 0.3)"))
    slow_drag(session, diamond, pixel(roc, *session.value("on_curve('true', 0.6)")))
    assert session.value("(ex.active, [name for name, _ in ex.kept_thresholds])") == (
        "true",
        ["true"],
    )
    assert session.value("ex.operating_point.fpr") == pytest.approx(0.6, abs=0.04)


def test_a_drag_that_left_the_dead_zone_may_come_back_to_its_start(session):
    roc, _ = show(session, "rule='max_fpr', limit=0.3, active='true'")
    x, y = pixel(roc, *session.value("on_curve('true', 0.3)"))
    slow_drag(session, (x, y), (x + 40, y - 30), (x + 1, y))
    assert session.value("ex.threshold is not None")
    assert session.value("ex.operating_point.fpr") == pytest.approx(0.3, abs=0.02)


def test_a_click_on_cost_sets_the_cost_only_under_the_cost_rule(session):
    _, cost = show(session, "view='cost', rule='youden'")
    drag(session.page, pixel(cost, 0.7, 0.5), pixel(cost, 0.7, 0.5))
    settle(session)
    assert session.value("ex.fn_cost") == 1
    show(session, "rule='cost'")
    session.page.mouse.click(*pixel(cost, 0.7, 0.5))
    session.until("ex.fn_cost > 10")


def test_one_click_zooms_to_a_cramped_limit(session):
    roc, _ = show(session, "rule='max_fpr', limit=0.2")
    button = roc.get_by_role("button", name="Limit")
    expect(button).to_be_hidden()
    reset = roc.get_by_title("Reset the zoom (not zoomed)")
    assert reset.evaluate(
        "(button, place) => button.contains(document.elementFromPoint(...place))", middle(reset)
    )
    show(session, "limit=0.01")
    button.click()
    session.until("ex.roc_fpr_range == (0, 0.03)")
    expect(button).to_be_hidden()


def test_flat_whole_scores_are_drawn_flat(session):
    session.run(
        "flat = np.tile(np.arange(500, 640), 20); earlier = ex.results\n"
        "ex.results = rw.Results(np.arange(2800) < 700, flat)"
    )
    _, scores = show(session, "view='scores'")
    outlines = scores.locator("path[style*='fill-opacity: 0.9']:visible")
    expect(outlines).to_have_count(2)
    levels = """path => new Set(
        [...path.getAttribute("d").matchAll(/,([\\d.]+)/g)].map(match => Math.round(match[1]))
    ).size"""
    heights = [outline.evaluate(levels) for outline in outlines.all()]
    session.run("ex.results = earlier")
    assert heights == [2, 2]  # The base line and the top.
