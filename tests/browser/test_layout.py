"""What is in sight on a laptop's screen and in a narrow window. All tests share one notebook."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import pixel
from tests.browser.screen import (
    CLIPPED,
    expect_counts,
    figure,
    marker,
    middle,
    settle,
    wait_for_plots_to_fill,
)

CELL = """
import numpy as np, rocwidgets as rw
rng = np.random.default_rng(0)
ill = rng.random(900) < 0.4
shifts = {"knn": 1, "forest": 2, "bayes": 0.2, "svm": 1.5, "tree": 0.6, "boost": 2.6, "net": 3.4}
scores = {name: rng.normal(size=900) + shift * ill for name, shift in shifts.items()}
seven = rw.Results(ill, scores)
three = rw.Results(ill, dict(list(scores.items())[:3]))
twenty = rw.Results(ill, {
    f"GradientBoostingClassifier(max_depth={depth}, learning_rate=0.1)":
    rng.normal(size=900) + (3 - depth / 8) * ill for depth in range(20)
})
markers = rw.Results(ill, dict(zip(["worst concave points", "mean radius"], scores.values())))
wordy = rw.Results(
    np.where(ill, "sepsis within 48 h", "no sepsis"),
    {"Gradient boosting (depth 6)": scores["boost"], "Gradient boosting (depth 3)": scores["svm"]},
    pos_label="sepsis within 48 h",
)
tied = rw.Results(ill, np.minimum(scores["forest"], 2))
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
    session.run(f"ex.update(results={results}, **rw.Analysis({results}).settings, panel=None)")
    settle(session)
    root = session.page.locator(".rw-explorer")
    root.evaluate("root => root.scrollIntoView()")
    wait_for_plots_to_fill(session.page, "width")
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
        expect(root.locator(".rw-counts")).to_be_in_viewport(ratio=1)
    button.click()
    expect(panel).to_have_count(0)


def test_a_heading_of_two_lines_has_whole_names_and_leaves_the_counts_in_sight(notebook):
    root = explorer_at(notebook, 1366, "wordy")
    root.get_by_role("button", name="Display").click()
    settle(notebook)
    expect(root.locator(".rw-counts")).to_be_in_viewport(ratio=1)
    heading = "Gradient boosting (depth 6): flag sepsis within 48 h"
    expect(root.locator(".rw-confusion")).to_contain_text(heading)
    expect(root.get_by_role("button", name="Mark", exact=True)).to_be_in_viewport(ratio=1)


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


def test_a_long_table_opens_on_its_best_rows_and_follows_the_active_one(notebook):
    root = explorer_at(notebook, 1110, "twenty")
    names = root.locator(".rw-rows .rw-name")
    expect(names.nth(4)).to_be_in_viewport(ratio=1)
    expect(names.last).not_to_be_in_viewport()
    expect(names.last).to_contain_text("…depth=")
    notebook.run(f"ex.active = {names.last.get_attribute('title')!r}")
    expect(names.last).to_be_in_viewport(ratio=0.9)


def test_the_reason_for_flagging_nothing_is_in_sight_in_a_narrow_window(notebook):
    root = explorer_at(notebook, 750, "tied")
    root.get_by_label("Rule", exact=True).select_option("Flag at most")
    reason = root.locator(".rw-advice")
    expect(reason).to_contain_text("rows tie at 2")
    expect(reason).to_be_in_viewport(ratio=1)
    expect(root.locator(".rw-counts")).to_be_in_viewport(ratio=1)


def test_mark_stays_under_the_mouse_and_its_refusal_comes_into_sight(notebook):
    root = explorer_at(notebook, 1110)
    root.get_by_role("button", name="Display").click()
    mark = root.get_by_role("button", name="Mark", exact=True)

    def type_point(name, sensitivity):
        root.get_by_label("Mark a point").fill(name)
        root.get_by_label("sensitivity in per cent").fill(sensitivity)
        root.get_by_label("specificity in per cent").fill("88")
        mark.scroll_into_view_if_needed()

    type_point("Reader A", "82")
    place = middle(mark)
    notebook.page.mouse.click(*place)
    expect(root.get_by_label("Name of marked point 1")).to_have_value("Reader A")
    assert middle(mark) == pytest.approx(place, abs=6)
    type_point("Reader B", "0.82")
    mark.click()
    expect(root.locator(".rw-error")).to_be_in_viewport(ratio=1)
    type_point("Reader B", "75")
    mark.click()
    expect(root.locator(".rw-error")).to_have_count(0)


def test_the_buttons_of_save_stay_put_while_it_reports(notebook):
    root = explorer_at(notebook, 1110)
    root.get_by_role("button", name="Save").click()
    button = root.get_by_role("button", name="Make CSV")
    before = button.bounding_box()
    button.click()
    expect(root.get_by_role("status")).to_have_text("Downloading summary.csv")
    assert button.bounding_box() == before


@pytest.mark.parametrize("width", [1110, 750])
def test_long_names_and_a_partial_auc_fit_their_panels(notebook, width):
    root = explorer_at(notebook, width, "twenty")
    for traits in ("panel='compare'", "panel='measures', partial_fpr=(0, 0.1)"):
        notebook.run(f"ex.update({traits}); ex.runner.wait()")
        settle(notebook)
        panel = root.locator(".rw-drawer > .rw:visible")
        assert panel.evaluate("panel => panel.scrollWidth - panel.clientWidth") == 0


def test_names_of_three_words_take_one_line_in_a_narrow_window(notebook):
    root = explorer_at(notebook, 750, "markers")
    names = root.locator(".rw-rows .rw-name")
    expect(names).to_have_text(["mean radius", "worst concave points"])
    assert names.first.bounding_box()["height"] == names.last.bounding_box()["height"]


def test_menus_boxes_and_checkboxes_show_their_tooltips_and_why_they_are_disabled(notebook):
    root = explorer_at(notebook, 1366)
    notebook.run("ex.panel = 'show'")

    def tooltip_of(control):
        notebook.page.mouse.move(*middle(control))
        return control.evaluate("control => control.closest('[title]')?.title")

    rule = root.get_by_label("Rule", exact=True)
    assert tooltip_of(rule) == "What chooses the threshold"
    assert "empty the box" in tooltip_of(root.locator(".rw-threshold input[type=text]").last)
    assert "do together" in tooltip_of(root.get_by_text("Joint convex hull"))
    assert "calls positive" in tooltip_of(root.locator(".rw-counts th").nth(1))
    notebook.run("ex.selected = []")
    expect(rule).to_be_disabled()
    assert tooltip_of(rule) == "Tick a classifier under Show first"
