"""Cohorts, classes and the threshold's dot under a real mouse."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import (
    expect_counts,
    figure,
    marker,
    middle,
    settle,
    wait_for_marker,
    wait_for_plots_to_fill,
)
from tests.cohorts.sites import HOSPITALS, TOWNS

CELL = """
import numpy as np, rocwidgets as rw
from rocwidgets.plots.spaces import roc_space
rng = np.random.default_rng(0)
ill, site = rng.random(900) < 0.4, np.array(["north", "south", "west"])[np.arange(900) % 3]
score = rng.normal(size=900) + 1.5 * ill + 0.5 * (site == "west")
cohorts = rw.Results(ill, score).by(site)
rare = np.arange(500_000) < 1_000
close = rw.Results(rare, {
    "wide": 1.5 * rng.normal(size=500_000) + 4.8 * rare,
    "narrow": rng.normal(size=500_000) + 2.5 * rare,
})
digits = np.arange(1_000) % 10
logits = rng.normal(size=(1_000, 10)) + 4 * np.eye(10)[digits]
classes = rw.Results(digits, logits, classes=range(10))

def graded(names):
    # Cohorts of 300 rows, in which the scores get better and better.
    place = np.repeat(np.arange(len(names)), 300)
    truth = np.arange(len(place)) % 3 == 0
    scores = rng.normal(size=len(place)) + truth * (0.5 + 2 * place / len(names))
    return rw.Results(truth, {"a": scores, "b": -scores}).by(np.array(names)[place])

def counted(where):
    flagged, truth = score[site == where] >= ex.threshold, ill[site == where]
    cells = flagged & truth, ~flagged & truth, flagged & ~truth, ~flagged & ~truth
    return [int(cell.sum()) for cell in cells]

def dot():
    point = ex.operating_point
    return [float(at) for at in roc_space(ex).to_unit(point.fpr, point.tpr)]

ex = rw.explore(cohorts, tune_on="north")
ex
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, CELL, size=(930, 1300))
    marker(figure(session.page, 0)).wait_for()
    yield session
    session.close()
    assert not session.errors


def show(session, settings):
    session.run(f"ex.update({settings})")
    settle(session)
    wait_for_plots_to_fill(session.page, "height")
    roc = figure(session.page, 0)
    wait_for_marker(roc, *session.value("dot()"))
    return roc, session.page.locator(".rw-explorer")


def test_every_cohort_answers_a_drag(session):
    roc, root = show(session, "results=cohorts, view='cohorts', cohort_measure='fpr'")
    drag(session.page, middle(marker(roc)), pixel(roc, 0.45, 0.9))
    session.until("ex.operating_point.fpr > 0.35")
    ranked = session.value("sorted(cohorts, key=lambda key: -cohorts[key].curve().auc)")
    assert ranked != sorted(ranked)
    for row, site in enumerate(ranked):
        session.page.mouse.click(*middle(root.locator(".rw-cohort-rows tr").nth(row + 1)))
        expect(root.locator(".rw-heading")).to_contain_text(site)
        tp, fn, fp, tn = counts = session.value(f"counted({site!r})")
        expect_counts(root, counts)
        cells = root.locator(".rw-cohort-rows tr").nth(row + 1).locator("td").all_inner_texts()
        rates = [float(cell.rstrip("%")) / 100 for cell in cells[-2:]]
        assert rates == pytest.approx([tp / (tp + fn), fp / (fp + tn)], abs=6e-4)
    session.page.mouse.click(*pixel(figure(root, 1), 0.5, 0.5))
    by_fpr = session.value("sorted(cohorts, key=lambda key: ex.cohort_points[key].fpr)")
    session.until(f"ex.cohort == {by_fpr[1]!r}")
    menu = root.get_by_label("Threshold chosen on")
    expect(menu).to_have_value("(by hand)")
    menu.select_option("north")
    session.until("(ex.threshold, ex.tune_on) == (None, 'north')")


def test_seven_cohorts_are_in_sight_and_each_button_is_on_its_row(session):
    _, root = show(session, "results=graded(list('abcdefg')), view='det', cohort='a'")
    rows = root.locator(".rw-cohort-rows")
    ranked = session.value("sorted(ex.results, key=lambda key: -ex.results[key].curve('a').auc)")
    for order, names in [(True, ranked), (False, "abcdefg"), (True, ranked)]:
        session.run(f"ex.update(sort_by_value={order}, cohort='b')")
        settle(session)
        expect(rows.locator(".rw-name")).to_have_text(list(names))
        chosen_row = rows.locator("tr").nth(names.index("b") + 1)
        assert middle(rows.locator("input:checked"))[1] == pytest.approx(
            middle(chosen_row)[1], abs=2
        )
        session.page.mouse.click(*middle(rows.locator("tr").last))
        session.until(f"ex.cohort == {names[-1]!r}")
    assert (
        rows.evaluate("list => list.scrollHeight == list.clientHeight && list.clientHeight") == 160
    )


def test_forty_hospitals_each_have_their_own_name_in_the_forest_plot(session):
    settings = f"results=graded({HOSPITALS}), view='cohorts', cohort_measure='auc'"
    _, root = show(session, settings)
    labels = figure(root, 1).locator(".tick text").filter(has_text="…")
    expect(labels).to_have_count(40)
    assert sorted(labels.all_text_contents()) == sorted(f"…{town}…" for town in TOWNS)
    wait_for_plots_to_fill(session.page, "height")
    across = pixel(figure(root, 1), 0.5, 0.5)[0]  # This may scroll the page.
    session.page.mouse.click(across, middle(labels.filter(has_text="York"))[1])
    session.until("'York' in ex.cohort")
    expect(root.locator(".rw-cohort-rows tr").filter(has_text="York")).to_be_in_viewport()


def test_a_tall_forest_plot_leaves_the_counts_under_the_roc_curve(session):
    settings = f"results=graded({HOSPITALS}), view='cohorts', cohort_measure='fpr'"
    roc, root = show(session, settings)
    expect(figure(root, 1).locator(".tick text").filter(has_text="…")).to_have_count(40)
    drag(session.page, middle(marker(roc)), pixel(roc, 0.45, 0.9))
    session.until("ex.operating_point.fpr > 0.3")
    roc_box = roc.bounding_box()
    counts_top = root.locator(".rw-counts").bounding_box()["y"]
    assert 0 < counts_top - roc_box["y"] - roc_box["height"] < 70

    button = root.get_by_role("button", name="Zones")
    button.click()
    panel = root.locator(".rw-drawer > :not(.rw-paused)")
    expect(panel).to_contain_text("Ruled out")
    assert 0 < button.bounding_box()["y"] - panel.bounding_box()["y"] < 300
    session.run("ex.update(threshold=None, panel=None)")


def test_compare_lists_the_pairs_that_differ_each_with_its_own_p_value(session):
    _, root = show(session, "results=graded(list('abc')), view='det', panel=None")
    root.get_by_role("button", name="Compare").click()
    pairs = session.value("[(p.a, p.b) for p in ex.comparisons() if p.p_adjusted < 0.001]")
    rows = root.locator(".rw-findings table").first.locator("tr").filter(has_text="< 0.001")
    expect(rows).to_have_count(len(pairs))
    assert {tuple(sorted(row.split()[:2])) for row in rows.all_inner_texts()} == set(
        map(tuple, pairs)
    )
    assert ("a", "c") in map(tuple, pairs)
    session.run("ex.panel = None")


def test_the_dot_wins_the_mouse_and_a_drag_keeps_its_classifier(session):
    roc, _ = show(session, "results=close, view='det', rule='max_fpr', limit=0.005")
    before, (x, y) = session.value("ex.operating_point.threshold"), middle(marker(roc))
    session.page.mouse.move(x + 1, y)
    session.page.mouse.move(x, y)
    expect(session.page.locator(".rw-tooltip:visible b")).to_have_text("wide")
    drag(session.page, (x, y), (x, y + 10))
    session.until("ex.threshold is not None")
    assert session.value("ex.active") == "wide"
    assert before < session.value("ex.threshold") < before + 1


def test_each_of_ten_good_classes_can_be_picked_worst_first(session):
    _, root = show(session, "results=classes, view='classes', rule='cost'")
    expect(root.locator(".rw-more select")).to_have_value("Classes")
    expect(figure(root, 1).locator(".rw-key")).to_contain_text(re.compile("macro AUC"))
    ranked = session.value("sorted(range(10), key=classes.class_auc().get)")
    for row, label in enumerate(ranked):
        session.page.mouse.click(*pixel(figure(root, 1), 0.3, 1 - (row + 0.6) / 10.2))
        session.until(f"ex.target == {label}")
    root.locator(".rw-more select").select_option("Cost")
    session.until("ex.view == 'cost'")
