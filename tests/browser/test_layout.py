"""What is in sight on a laptop's screen and in a narrow window. All tests share one notebook."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import pixel
from tests.browser.screen import CLIPPED, expect_counts, figure, marker, middle, settle

CELL = """
import numpy as np, rocwidgets as rw
rng = np.random.default_rng(0)
ill = rng.random(900) < 0.4
shifts = {"knn": 1, "forest": 2, "bayes": 0.2, "svm": 1.5, "tree": 0.6, "boost": 2.6, "net": 3.4}
scores = {name: rng.normal(size=900) + shift * ill for name, shift in shifts.items()}
seven = rw.Results(ill, scores)
three = rw.Results(ill, dict(list(scores.items())[:3]))
START = rw.Analysis(three).settings
ex = rw.explore(three)
ex
"""
# The widths of a laptop, of one whose file browser is open, and of two narrow windows.
WIDTHS = 1366, 1110, 930, 750
PANELS = "Display", "Compare", "Measures", "Zones", "Save"


@pytest.fixture(scope="module")
def notebook(lab, browser):
    session = lab.open(browser, CELL, size=(1366, 768))
    session.page.locator(".rw-heading").wait_for()
    session.page.set_default_timeout(20_000)
    yield session
    session.close()
    assert not session.errors


def explorer_at(session, width, results="three"):
    """The explorer in a window of this width, scrolled to its top."""
    session.page.set_viewport_size({"width": width, "height": 768})
    session.run(f"ex.update(results={results}, **START, panel=None)")
    settle(session)
    root = session.page.locator(".rw-explorer")
    root.evaluate("root => root.scrollIntoView()")
    return root


@pytest.mark.parametrize("width", WIDTHS)
def test_each_panel_opens_in_sight_and_leaves_its_button_and_roc_in_place(notebook, width):
    root = explorer_at(notebook, width)
    for label in PANELS:
        button = root.locator(".rw-openers").get_by_role("button", name=label)
        expect(button).to_be_in_viewport(ratio=1)
        before = button.bounding_box(), figure(root, 0).bounding_box()
        button.click()
        expect(button).to_contain_class("mod-active")
        settle(notebook)
        panel = root.locator(".rw-drawer > .rw:visible")
        expect(panel).to_be_in_viewport(ratio=1)
        assert (button.bounding_box(), figure(root, 0).bounding_box()) == before
        assert not panel.evaluate(CLIPPED)
    button.click()
    expect(panel).to_have_count(0)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_counts_are_in_sight_during_a_drag(notebook, width):
    root = explorer_at(notebook, width)
    roc = figure(root, 0)
    end = pixel(roc, 0.6, 0.85)
    mouse = notebook.page.mouse
    mouse.move(*middle(marker(roc)))
    mouse.down()
    mouse.move(*end, steps=5)
    notebook.until("ex.operating_point.fpr > 0.5")
    settle(notebook)
    expect(root.locator(".rw-counts")).to_be_in_viewport(ratio=1)
    expect(roc).to_be_in_viewport(ratio=1)
    mouse.up()


@pytest.mark.parametrize("width", [1366, 750])
def test_seven_classifiers_are_all_named_and_each_button_is_on_its_own_row(notebook, width):
    root = explorer_at(notebook, width, "seven")
    names = root.locator(".rw-rows .rw-name")
    by_auc = ["net", "boost", "forest", "svm", "knn", "tree", "bayes"]
    expect(names).to_have_text(by_auc)
    radio_x, _ = middle(root.locator(".rw-grid input[type=radio]").first)
    for row, name in enumerate(by_auc):
        expect(names.nth(row)).to_be_in_viewport(ratio=1)
        notebook.page.mouse.click(radio_x, middle(names.nth(row))[1])
        notebook.until(f"ex.active == {name!r}")
    point = f"seven.choose('cost', {name!r})"
    expect_counts(root, notebook.value(f"[[p.tp, p.fn, p.fp, p.tn] for p in [{point}]][0]"))
    notebook.run("ex.sort_by_value = False")
    expect(names).to_have_text(notebook.value("list(scores)"))
    assert not root.evaluate(CLIPPED)


def test_terms_of_the_matrix_and_the_measures_have_tooltips(notebook):
    root = explorer_at(notebook, 1366)
    notebook.run("ex.update(prior=0.1, panel='measures')")
    for part, term, meaning in (
        (".rw-rates", "Sensitivity (TPR)", "share of positives that are flagged"),
        (".rw-rates", "Precision (PPV)*", "positive predictive value"),
        (".rw-counts", "FN", "False negatives"),
        (".rw-quoted", "LR+", "likelihood ratio"),
    ):
        name = root.locator(part).get_by_text(term, exact=True)
        name.hover()
        assert meaning in name.get_attribute("title")


def test_measures_unfolds_one_question_at_a_time(notebook):
    root = explorer_at(notebook, 1366)
    root.get_by_role("button", name="Measures").click()
    panel = root.locator(".rw-measures")
    expect(panel.get_by_text("LR+")).to_be_visible()
    panel.get_by_role("button", name="How sure").click()
    expect(panel.get_by_text("LR+")).to_be_hidden()
    panel.get_by_label("Bootstrap intervals").click()
    expect(panel.locator(".rw-stacked").get_by_text("AUC", exact=True)).to_be_in_viewport()
    notebook.run("ex.partial_fpr = (0, 0.1)")
    expect(panel.get_by_label("Low end")).to_be_in_viewport()
