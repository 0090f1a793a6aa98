"""The explorer under a real mouse and keyboard in JupyterLab. All tests share one notebook."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import (
    BLUE,
    CLIPPED,
    MARKUP,
    ORANGE,
    STUDY,
    curve,
    expect_counts,
    figure,
    middle,
    settle,
    type_into,
    wait_for_marker,
)

HELPERS = """
from rocwidgets.analysis import scene_of
from rocwidgets.plots.spaces import det_space, pr_space, roc_space

def settings(analysis):
    names = set(analysis.settings) - {"view", "panel", "kept_thresholds"}
    return {name: getattr(analysis, name) for name in ["results", *sorted(names)]}

def share(view, point):
    space = {"roc": roc_space, "det": det_space, "pr": pr_space}[view](scene_of(ex))
    return [float(at) for at in space.to_unit(point.fpr, point.tpr)]

def outcomes(point):
    return [point.tp, point.fn, point.fp, point.tn]

START = settings(rw.Analysis(results))
rw.ThresholdControl(ex)
"""
# This window leaves the explorer a column of 750 pixels.
WINDOW = 930, 1300
TABS = {"det": "DET", "pr": "Precision", "scores": "Scores", "rates": "Rates", "cost": "Cost"}


@pytest.fixture(scope="module")
def notebook(lab, browser):
    session = lab.open(browser, STUDY, HELPERS, size=WINDOW)
    session.page.locator(".rw-threshold").nth(1).wait_for()
    curve(figure(session.page, 1), BLUE).wait_for()
    session.page.set_default_timeout(20_000)
    session.untouched = session.value("settings(ex) == START")
    yield session
    session.close()


@pytest.fixture
def session(notebook):
    notebook.page.mouse.move(0, 0)
    notebook.run("ex.update(**START, view='det', panel=None); ex.redraw()")
    settle(notebook)
    yield notebook
    errors, notebook.errors[:] = list(notebook.errors), []
    assert not errors
    expect(notebook.page.locator(".rw-error")).to_have_count(0)


@pytest.fixture
def root(session):
    root = session.page.locator(".rw-explorer")
    root.scroll_into_view_if_needed()
    return root


def expect_same_counts(session, root):
    settle(session)
    expect_counts(root, session.value("outcomes(ex.operating_point)"))


def expect_drawn(session, root, color=BLUE):
    """Wait until ROC's path has the vertices of the active classifier's layer."""
    vertices = session.value(
        "[[round(u, 5), round(v, 5)] for plot in [ex.parts['roc'].plot]"
        " for line in [plot.layers[f'curve/{ex.active}']]"
        " for u, v in zip(plot.x.to_unit(line.x).tolist(), plot.y.to_unit(line.y).tolist())"
        " if v == v]"
    )
    drawn = """([view, color, vertices]) => {
        const side = view.querySelector(".plotarea_background").getBBox().width;
        return [...view.querySelectorAll("path.line")].some(path => {
            const at = [...(path.getAttribute("d") ?? "").matchAll(/[ML]([^,]+),([^MLZ]+)/g)];
            return path.style.stroke === color && at.length === vertices.length && vertices.every(
                ([u, v], n) => Math.hypot(at[n][1] - u * side, at[n][2] - (1 - v) * side) < 1);
        });
    }"""
    session.page.wait_for_function(drawn, arg=[figure(root, 0).element_handle(), color, vertices])
    return vertices


def open_tab(session, root, name):
    if name == "roc":
        return figure(root, 0)
    root.locator(".rw-tabs").get_by_role("button", name=TABS[name]).click()
    session.until(f"ex.view == {name!r}")
    expect(figure(root, 1).locator(".axislabel").first).to_have_text(
        session.value(f"ex.parts[{name!r}].plot.x.label")
    )
    figure(root, 1).locator("path.dot").last.wait_for(state="attached")
    settle(session)
    return figure(root, 1)


def test_showing_the_explorer_changes_no_trait(notebook):
    assert notebook.untouched


def test_setting_traits_from_python_changes_no_other(session, root):
    for traits in (
        "fp_cost=0.37, fn_cost=12345.678, prior=0.0123456789, threshold=0.123456789",
        "rule='min_tpr', limit=0.123456789012345, threshold=None, averaging='threshold'",
        "results=rw.Results([0, 1, 2] * 3, np.eye(9, 3) + rng.random((9, 3)), classes=[0, 1, 2])",
        "results=results, target='well', partial_tpr=(0.123456789, 1)",
        "selected=()",
    ):
        session.run(f"ex.update({traits}, panel='measures'); before = settings(ex), ex.revision")
        settle(session)
        assert session.value("(settings(ex), ex.revision) == before"), traits
    expect(root.locator(".rw-problem")).to_have_text("No classifier is selected.")


def test_a_toggle_hides_and_shows_a_curve(session, root):
    expect(root.locator(".rw-name").first).to_have_text("good")
    expect(root.locator(".rw-name").nth(1)).to_have_text(MARKUP)
    box = root.locator(".rw-grid input[type=checkbox]").first
    for selected, lines in (((MARKUP,), 0), (("good", MARKUP), 1)):
        box.click()
        session.until(f"ex.selected == {selected!r}")
        for at in (0, 1):
            expect(curve(figure(root, at), BLUE)).to_have_count(lines)
            expect(curve(figure(root, at), ORANGE)).to_have_count(1)
    session.run("ex.selected = ex.active")
    expect(box).not_to_be_checked()


def test_a_radio_moves_the_point_to_its_classifier(session, root):
    radios = root.locator(".rw-grid input[type=radio]")
    for at, name in ((1, MARKUP), (0, "good")):
        radios.nth(at).click()
        session.until(f"ex.active == {name!r}")
        expect(radios.nth(1 - at)).not_to_be_checked()
        expect(root.locator(".rw-heading")).to_contain_text(f"{name}: flag ill")
        wait_for_marker(figure(root, 0), *session.value("share('roc', ex.curve().best())"))


def test_a_target_and_each_averaging_mode_change_what_is_drawn(session, root):
    drawn = [expect_drawn(session, root)]
    root.get_by_label("Target").select_option("well")
    session.until("ex.target == 'well'")
    expect(root.locator(".rw-heading")).to_contain_text("flag well at score ≤")
    for label, mode, said in (
        ("Vertical average", "vertical", "at each FPR"),
        ("Threshold average", "threshold", "at each threshold"),
        ("Each fold", "none", "own curve"),
        ("Merged", "merge", "one test"),
    ):
        root.locator(".rw-averaging").get_by_role("button", name=label).click()
        session.until(f"ex.averaging == {mode!r}")
        expect(root.locator(".rw-averaging")).to_contain_text(said)
        vertices = expect_drawn(session, root)
        assert vertices not in drawn
        drawn.append(vertices)
        bars = figure(root, 0).locator("path.line[style*='stroke-width: 1.1']:visible")
        expect(bars).to_have_count(2 if mode in ("vertical", "threshold") else 0)
    expect_same_counts(session, root)


def test_hovering_over_a_curve_and_the_hull(session, root):
    roc, tooltip = figure(root, 0), session.page.locator(".rw-tooltip:visible")
    place = session.value(f"share('roc', ex.curve({MARKUP!r}).at(max_fpr=0.5))")
    session.page.mouse.move(*pixel(roc, *place), steps=2)
    expect(tooltip).to_contain_text(re.compile(re.escape(MARKUP) + r"Threshold: \S+TPR .*FPR [45]"))
    session.page.mouse.move(0, 0)
    session.run(
        "ex.update(results=rw.Results([1, 0, 1, 0, 1, 0], [6, 5, 3, 4, 2, 1]), show_hull=True)"
    )
    settle(session)
    session.page.mouse.move(*pixel(roc, *session.value("share('roc', ex.hull.mix(fpr=1/3))")))
    expect(tooltip).to_contain_text(re.compile(r"mix two.*rows: score at 6.*rows: score at 2"))


def test_a_tooltip_lets_the_mouse_through_to_the_figure(session, root):
    place = session.value(f"share('roc', ex.curve({MARKUP!r}).at(max_fpr=0.5))")
    session.page.mouse.move(*pixel(figure(root, 0), *place), steps=2)
    tooltip = session.page.locator(".rw-tooltip:visible")
    expect(tooltip).to_contain_text("Threshold")
    takes_the_mouse = """tooltip => {
        const box = tooltip.getBoundingClientRect();
        const parts = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return parts.some(part => part.closest("[class$=tooltip_div]"));
    }"""
    assert not tooltip.evaluate(takes_the_mouse)
    session.page.mouse.move(0, 0)


@pytest.mark.parametrize("name", ["roc", "det", "pr"])
def test_the_point_follows_a_click_and_a_drag_along_a_curve(session, root, name):
    view = open_tab(session, root, name)
    start, end = (
        session.value(f"share({name!r}, ex.curve({MARKUP!r}).at(max_fpr={fpr}))")
        for fpr in (0.35, 0.6)
    )
    session.page.mouse.click(*pixel(view, *start))
    session.until(f"ex.active == {MARKUP!r} and abs(ex.operating_point.fpr - 0.35) < 0.06")
    expect_same_counts(session, root)
    # Twice, as the handle that was dragged must be back in its place.
    for _ in range(2):
        session.run("ex.threshold = 9")
        drag(session.page, pixel(view, *start), pixel(view, *end))
        session.until("abs(ex.operating_point.fpr - 0.6) < 0.04")
        expect_same_counts(session, root)
        wait_for_marker(view, *session.value(f"share({name!r}, ex.operating_point)"))
    expect_drawn(session, root, ORANGE)


@pytest.mark.parametrize("name", ["scores", "rates"])
def test_the_threshold_follows_a_click_and_a_drag_along_the_scores(session, root, name):
    view = open_tab(session, root, name)
    place = f"ex.parts[{name!r}].plot.x.to_unit(ex.operating_point.threshold)"
    for height in (0.05, 0.25, 0.5, 0.77, 0.95):
        session.run("ex.threshold = None")
        session.page.mouse.click(*pixel(view, 0.3, height))
        session.until(f"abs({place} - 0.3) < 0.03", 10)
    expect_same_counts(session, root)
    drag(session.page, pixel(view, 0.3, 0.5), pixel(view, 0.7, 0.4))
    session.until(f"abs({place} - 0.7) < 0.03")
    expect_same_counts(session, root)


def test_dragging_the_point_on_the_cost_curve_sets_the_cost_of_a_miss(session, root):
    view = open_tab(session, root, "cost")
    drag(session.page, pixel(view, 0.45, 0.5), pixel(view, 2 / 3, 0.5))
    session.until("8 < ex.fn_cost * ex.prior_in_use / (1 - ex.prior_in_use) < 12.5")
    expect_same_counts(session, root)


def test_a_fast_drag_leaves_no_backlog(session, root):
    session.run(
        "import time; answered = []\n"
        "def dawdle(change): answered.append(change); time.sleep(0.3)\n"
        "ex.observe(dawdle, 'operating_point')"
    )
    roc = figure(root, 0)
    start = session.value("share('roc', ex.operating_point)")
    drag(session.page, pixel(roc, *start), pixel(roc, 1, 1), steps=60)
    session.until("ex.operating_point.fpr == 1")
    assert session.run("ex.unobserve(dawdle, 'operating_point')", "len(answered)") < 30


def test_the_slider_steps_through_real_thresholds_by_keyboard(session, root):
    slider = root.locator(".rw-threshold").get_by_role("slider")
    session.run(
        "cuts = ex.curve().thresholds.tolist(); at = cuts.index(ex.operating_point.threshold)"
    )
    for key, step in (("ArrowRight", -1), ("ArrowRight", -2), ("ArrowLeft", -1)):
        slider.press(key)
        session.until(f"ex.threshold == cuts[at + {step}]", 10)
        expect_same_counts(session, root)


def test_typing_good_and_bad_numbers(session, root):
    box = root.get_by_role("textbox", name="Threshold")
    type_into(box, "0.25")
    session.until("ex.threshold == 0.25")
    expect_counts(root, session.value("outcomes(ex.curve().at(0.25))"))
    for typed, reason in (("<i>x", "'<i>x' is not a number"), ("nan", "NaN")):
        type_into(box, typed)
        expect(root.locator(".rw-error")).to_contain_text(reason)
        expect(box).to_have_value("0.25")
    assert session.value("ex.threshold") == 0.25
    root.get_by_role("button", name="Follow rule").click()
    session.until("ex.threshold is None")


def test_rules(session, root):
    root.get_by_label("Rule").select_option("FPR at most")
    type_into(root.get_by_label("Limit in per cent"), "0.5%")
    session.until("(ex.rule, ex.limit) == ('max_fpr', 0.005)")
    expect_counts(root, session.value("outcomes(ex.curve().at(max_fpr=0.005))"))
    root.get_by_label("Rule").select_option("Equal error")
    session.until("ex.rule == 'eer'")
    expect(root.get_by_label("Limit in per cent")).to_be_hidden()
    expect_same_counts(session, root)


def test_cost_and_prior_sliders(session, root):
    costs = root.locator(".rw-costs")
    _, fn_cost, prior = costs.get_by_role("slider").all()
    drag(session.page, middle(fn_cost), middle(costs.get_by_role("textbox").nth(1)))
    session.until("ex.fn_cost == 1000")
    drag(session.page, middle(prior), middle(costs.get_by_text("Prevalence (prior)", exact=True)))
    session.until("ex.prior is not None and ex.prior <= 1e-4")
    expect(costs.get_by_role("textbox").nth(1)).to_have_value("1000")
    expect(root.locator(".rw-remarks")).to_contain_text("At a prevalence of 0.0")
    expect_same_counts(session, root)
    costs.get_by_role("button", name="Take from data").click()
    session.until("ex.prior is None")
    costs.get_by_role("slider").first.press("ArrowRight")
    session.until("(ex.fp_cost, ex.fn_cost, ex.prior) == (1.2, 1000, None)", 10)


@pytest.mark.parametrize(("at", "name"), [(0, "roc"), (1, "det")])
def test_zoom_buttons_box_and_reset(session, root, at, name):
    view, axis = figure(root, at), f"ex.parts[{name!r}].plot.x"

    def span_after(button):
        revision = session.value("ex.revision")
        view.get_by_title(button).click()
        session.until(f"ex.revision > {revision}")
        return expect_ticks()

    def expect_ticks():
        labels = session.value(f"[label for _, label in {axis}.ticks]")
        expect(view.locator(".axis").first.locator(".tick text")).to_have_text(labels)
        return session.value(f"{axis}.high - {axis}.low")

    whole = expect_ticks()
    near = span_after("Zoom in on")
    assert near < 0.6 * whole
    assert span_after("Reset the zoom") == whole
    view.get_by_title("Zoom into a box").click()
    view.locator(".selector .overlay").wait_for()
    drag(session.page, pixel(view, 0.2, 0.8), pixel(view, 0.5, 0.4))
    session.until(f"ex.{name}_fpr_range is not None", 10)
    assert expect_ticks() == pytest.approx(0.3 * whole, rel=0.1)
    expect(view.locator(".selector")).to_have_count(0)
    assert session.value("ex.threshold") is None
    expect_drawn(session, root)


def test_parts_in_two_cells_are_linked(session, root):
    here, there = session.page.get_by_role("textbox", name="Threshold").all()
    type_into(there, "1.5")
    expect(here).to_have_value("1.5")
    expect_counts(root, session.value("outcomes(ex.curve().at(1.5))"))
    type_into(here, "-1")
    expect(there).to_have_value("-1")


CROWD = (
    "many = {f'{n:m>60}': rng.normal(size=600) + ill for n in range(20)}\n"
    "ex.update(results=rw.Results(ill, many,"
    " folds=np.arange(600) % 4, counts=np.full(600, 3000)), prior=0.0001, rule='min_precision')"
)


@pytest.mark.parametrize("averaging", ["merge", "threshold"])
def test_it_fits_a_laptop_screen(session, root, averaging):
    session.run(f"ex.averaging = {averaging!r}")
    for name in TABS:
        open_tab(session, root, name)
        box = root.bounding_box()
        assert box["width"] == pytest.approx(750, abs=15)
        assert box["height"] <= 800, name
        assert not root.evaluate(CLIPPED)


def test_nothing_is_clipped_with_twenty_long_names_and_millions_of_rows(session, root):
    session.run(CROWD)
    expect(root.locator(".rw-name")).to_have_count(20)
    session.run("ex.threshold = 0")
    expect_same_counts(session, root)
    assert not root.evaluate(CLIPPED)
    root.locator(".rw-grid input[type=checkbox]").last.click()
    session.until("len(ex.selected) == 19")


def test_the_point_can_be_dragged_in_from_the_edge_of_det(session, root):
    session.run("ex.update(averaging='vertical', threshold=99)")
    det = figure(root, 1)
    wait_for_marker(det, 0, 1)
    settle(session)
    drag(
        session.page, pixel(det, 0, 1), pixel(det, *session.value("share('det', ex.curve().at(1))"))
    )
    session.until("ex.active == 'good' and abs(ex.threshold - 1) < 0.1", 10)
    expect_same_counts(session, root)


@pytest.mark.parametrize("rule", ["cost", "youden", "f1"])
def test_no_threshold_changes_the_width_that_the_names_have(session, root, rule):
    """A name that wrapped anew would move the figures under the mouse."""
    widths = set()
    for threshold in (None, 0.3, 0.1234567, 9, -9):
        session.run(f"ex.update(active='good', rule={rule!r}, threshold={threshold})")
        settle(session)
        widths.add(root.locator(".rw-rows td").first.bounding_box()["width"])
    assert len(widths) == 1
