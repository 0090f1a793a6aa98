"""All classes at once under a real mouse."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import (
    CLIPPED,
    expect_counts,
    figure,
    marker,
    middle,
    settle,
    wait_for_marker,
    wait_for_plots_to_fill,
)

CELL = """
import numpy as np, rocwidgets as rw
from rocwidgets.plots.spaces import roc_space

def simulated(count, rows):
    labels = np.arange(rows) % count
    scores = np.random.default_rng(0).normal(size=(rows, count))
    scores[np.arange(rows), labels] += np.linspace(0.5, 3, count)[labels]
    return labels, scores, rw.Results(labels, scores, classes=range(count))

def counted():
    flagged = scores[:, ex.target] >= ex.operating_point.threshold
    truth = labels == ex.target
    cells = flagged & truth, ~flagged & truth, flagged & ~truth, ~flagged & ~truth
    return [int(cell.sum()) for cell in cells]

def dot(label):
    point = ex.points[str(label)]
    return [float(at) for at in roc_space(ex).to_unit(point.fpr, point.tpr)]

labels, scores, results = simulated(4, 800)
ex = rw.explore(results, rule="youden")
ex
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, CELL, size=(1366, 1500))
    marker(figure(session.page, 0)).wait_for()
    yield session
    session.close()
    assert not session.errors


def show(session, data, settings):
    session.run(f"labels, scores, results = {data}; ex.update(results=results, {settings})")
    session.run("ex.runner.wait()")
    settle(session)
    return session.page.locator(".rw-explorer")


def test_each_class_has_a_row_to_click_and_a_dot_to_drag(session):
    root = show(session, "simulated(4, 800)", "across='classifiers', target=0, view='det'")
    root.get_by_role("button", name="All classes").click()
    expect(root.locator(".rw-averages")).to_contain_text(session.value("f'{results.auc():.3f}'"))
    expect(figure(root, 0).locator(".rw-key")).to_contain_text("macro average")
    session.page.mouse.click(*middle(root.locator(".rw-cohort-rows tr").nth(3)))
    session.until("ex.target == 2")
    expect_counts(root, session.value("counted()"))

    roc = figure(root, 0)
    wait_for_marker(roc, *session.value("dot(2)"))
    drag(session.page, pixel(roc, *session.value("dot(0)")), pixel(roc, 0.75, 0.85))
    session.until("ex.target == 0 and ex.operating_point.fpr > 0.65")
    settle(session)
    expect_counts(root, session.value("counted()"))
    assert session.value("list(ex.kept_thresholds)") == [("score", 0)]
    expect(root.locator(".rw-cohort-rows tr").nth(1)).to_contain_text("by hand")
    assert root.evaluate(CLIPPED) == []


def test_a_click_on_the_heat_map_opens_the_cases_of_that_cell(session):
    root = show(session, "simulated(4, 800)", "across='classes', view='det'")
    root.locator(".rw-tabs").get_by_role("button", name="Confusion").click()
    heat_map = root.locator(".rw-heat-map")
    count = session.value("int(((labels == 1) & (scores.argmax(1) == 2)).sum())")
    number = heat_map.locator("text.label").nth(4 * 1 + 2)
    expect(number).to_have_text(str(count))
    heat_map.get_by_label("Cells").select_option("Shares")
    expect(number).to_have_text(f"{count / 2:.0f}")
    session.page.mouse.click(*middle(number))
    session.until("(ex.panel, ex.cell) == ('cases', (1, 2))")
    expect(root.locator(".rw-drawer")).to_contain_text(f"of {count}")
    session.run("ex.update(panel=None, confusion_shares=False)")


def test_the_middle_and_the_corners_of_a_small_cell_take_a_click(session):
    root = show(session, "simulated(10, 3000)", "across='classifiers', view='confusion'")
    heat_map = root.locator(".rw-heat-map")
    expect(heat_map.locator(".tick text")).to_have_count(20)
    wait_for_plots_to_fill(session.page, "height")
    for true, predicted, offset in ((1, 8, 0.5), (3, 2, 0.15), (7, 0, 0.85)):
        place = (predicted + offset) / 10, 1 - (true + offset) / 10
        session.page.mouse.click(*pixel(heat_map, *place))
        session.until(f"ex.cell == {true, predicted}")
    session.run("ex.panel = None")


def test_any_of_three_hundred_classes_can_be_picked_from_the_table(session):
    root = show(session, "simulated(300, 6000)", "across='classes', view='det', target=299")
    expect(figure(root, 0).locator(".rw-key")).to_contain_text("middle 90% of 300 classes")
    assert root.locator(".rw-cohort-rows").evaluate("list => list.scrollTop") == 0
    row = root.locator(".rw-cohort-rows tr").nth(200)
    row.evaluate("row => row.closest('.rw-cohort-rows').scrollTop = row.offsetTop - 60")
    label = int(row.locator(".rw-name").inner_text())
    session.page.mouse.click(*middle(row))
    session.until(f"ex.target == {label}")
    expect_counts(root, session.value("counted()"))
    wait_for_marker(figure(root, 0), *session.value(f"dot({label})"))
