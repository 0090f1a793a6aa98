"""Hard data, the keyboard, refusals and a lost kernel. All tests share one notebook."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import CLIPPED, expect_counts, figure, settle, type_into

EXPLORER = """
import numpy as np, rocwidgets as rw
from scipy.special import expit
rng = np.random.default_rng(0)
ill = np.arange(900) < 300
strong, weak = rng.normal(size=900) + 3 * ill, rng.normal(size=900) + ill
usual = rw.Results(ill, {"strong": strong, "weak": weak, "guess": rng.normal(size=900)})
saturated = expit(30 * strong - 20)
few = np.arange(200_000) < 400
rare = rw.Results(few, rng.normal(size=200_000) + 3 * few)
START = rw.Analysis(usual).settings
ex = rw.explore(usual)
ex
"""
SLOW_CELL = """
import time
from sklearn.naive_bayes import GaussianNB

class Slow(GaussianNB):
    def fit(self, X, y):
        time.sleep(0.5)
        return super().fit(X, y)

slow = rw.Results.cross_validate(Slow(), strong[:, None], ill, cv=3)
"""
OUTPUTS = "jupyterapp.shell.currentWidget.content.widgets[1].model.outputs.toJSON()"
ACTIVE_CELL = "jupyterapp.shell.currentWidget.content.activeCellIndex"


@pytest.fixture(scope="module")
def notebook(lab, browser):
    session = lab.open(browser, EXPLORER, SLOW_CELL, size=(930, 1500))
    session.page.locator(".rw-heading").wait_for()
    session.until("'slow' in globals()")
    session.page.set_default_timeout(20_000)
    yield session
    session.close()


@pytest.fixture
def session(notebook):
    notebook.run("ex.update(results=usual, **START, view='det', panel=None)")
    settle(notebook)
    yield notebook
    assert not notebook.errors


@pytest.fixture
def root(session):
    return session.page.locator(".rw-explorer")


def ticks(view):
    labels = view.locator(".axis").first.locator(".tick text").all_text_contents()
    return [label for label in labels if label.strip()]


def test_a_progress_bar_leaves_a_blank_line_and_no_widget_to_lose(session):
    assert [output["data"] for output in session.page.evaluate(OUTPUTS)] == [{"text/plain": ""}]


@pytest.mark.parametrize("view", ["scores", "rates"])
def test_saturated_probabilities_can_be_told_apart_with_the_mouse(session, root, view):
    session.run(f"ex.update(results=rw.Results(ill, saturated), view={view!r})")
    shown = figure(root, 1)
    expect(shown.locator(".axislabel").first).to_contain_text("logit scale")
    settle(session)
    places = session.value(
        f"[float(x.to_unit(x.place(at))) for x in [ex.parts[{view!r}].plot.x]"
        " for at in (0.5, 0.999999999)]"
    )
    drag(session.page, *(pixel(shown, place, 0.5) for place in places))
    session.until("1e-10 < 1 - (ex.threshold or 0) < 1e-8")
    settle(session)
    cells = "[int((((saturated >= ex.threshold) == f) & (ill == t)).sum())"
    expect_counts(root, session.value(f"{cells} for t in (1, 0) for f in (1, 0)]"))


@pytest.mark.parametrize(("at", "name"), [(0, "roc"), (1, "det")])
def test_zooming_out_undoes_zooming_in(session, root, at, name):
    def press(button):
        revision = session.value("ex.revision")
        figure(root, at).get_by_title(button).click()
        session.until(f"ex.revision > {revision}")
        return session.value(f"ex.{name}_fpr_range")

    steps = [None, *(press("Zoom in on") for _ in range(3))]
    assert [press("Zoom out") for _ in range(3)] == steps[-2::-1]


def test_zooming_out_of_a_corner_reaches_the_whole_curve(session, root):
    session.run("ex.update(roc_fpr_range=(0, 0.13), roc_tpr_range=(0.87, 1))")
    for fpr in ((0, 0.26), (0, 0.52), None):
        figure(root, 0).get_by_title("Zoom out").click()
        session.until(f"ex.roc_fpr_range == {fpr}")
    assert session.value("ex.roc_tpr_range") is None


def test_det_has_a_tick_at_one_in_a_thousand(session, root):
    session.run("ex.results = rare")
    expect(figure(root, 1).locator(".axis").first).to_contain_text("0.001%")
    assert {"0.1%", "1%"} <= set(ticks(figure(root, 1)))


def test_the_key_names_only_what_is_drawn(session, root):
    session.run("ex.results = rw.Results(ill, {'flawless': ill * 1.0, 'weak': weak})")
    expect(figure(root, 1).locator(".rw-key")).to_contain_text("flawless: perfect, so off the axes")
    expect(figure(root, 0).locator(".rw-key")).not_to_contain_text("equal cost")


def test_with_folds_apart_the_winner_is_of_merged_rows_and_the_key_says_so(session, root):
    # One fold of "patchy" is perfect, but on the merged rows it loses.
    session.run(
        "fold = np.arange(900) % 3\n"
        "scores = {'patchy': np.where(fold == 0, 9.0 * ill, weak), 'strong': strong}\n"
        "ex.update(results=rw.Results(ill, scores, folds=fold), selected=scores, averaging='none')"
    )
    expect(
        root.locator(".rw-rows tr", has_text="lowest cost here").locator(".rw-name")
    ).to_have_text("strong")
    expect(figure(root, 0).locator(".rw-key")).to_contain_text("threshold, on merged rows")


def test_a_saved_figure_says_which_characters_no_font_has(session, root):
    unassigned = "\u2fe0"
    session.run(f"ex.update(results=rw.Results(ill, {{{unassigned!r}: weak}}), panel='save')")
    with session.page.expect_download():
        root.get_by_role("button", name="Make PNG").click()
    expect(root.locator(".rw-save")).to_contain_text(f"font has the characters {unassigned}")


def test_keys_stay_in_the_control_that_has_the_focus(session, root):
    radios = root.locator(".rw-grid input[type=radio]")
    radios.first.click()
    for key, name in (("Down", "weak"), ("Down", "guess"), ("Up", "weak")):
        session.page.keyboard.press(f"Arrow{key}")
        session.until(f"ex.active == {name!r}", 10)
        settle(session)
    for control, key, outcome in (
        (root.get_by_role("slider", name="FN cost"), "ArrowUp", "ex.fn_cost == 1.2"),
        (root.get_by_label("Rule"), "ArrowDown", "ex.rule != 'cost'"),
        (root.get_by_label("Target"), "f", "ex.target == False"),
        (root.get_by_role("button", name="Measures"), "Enter", "ex.panel == 'measures'"),
    ):
        control.press(key)
        session.until(outcome, 10)
        expect(control).to_be_focused()
    assert session.page.evaluate(ACTIVE_CELL) == 0


def test_sliders_have_names_and_their_boxes_describe_them(session, root):
    for name in ("Threshold", "FP cost", "FN cost", "Prevalence (prior)"):
        expect(root.get_by_role("slider", name=name, exact=True)).to_have_count(1)
    expect(root.get_by_role("slider", name="Prevalence")).to_have_attribute(
        "aria-describedby", root.get_by_label("Prevalence in per cent").get_attribute("id")
    )


def test_a_cost_may_have_a_comma_between_thousands_and_nowhere_else(session, root):
    box = root.get_by_role("textbox", name="FN cost")
    type_into(box, "1,000")
    session.until("ex.fn_cost == 1000")
    type_into(box, "0,125")
    expect(root.locator(".rw-error")).to_contain_text("'0,125' is not a number")
    expect(box).to_have_value("1000")


@pytest.mark.parametrize(
    ("box", "typed", "control"), [("FP cost", "0", "FP cost"), ("Low end", "50", "Partial AUC")]
)
def test_a_refusal_names_the_control(session, root, box, typed, control):
    session.run("ex.update(partial_fpr=(0, 0.1), panel='measures')")
    type_into(root.get_by_role("textbox", name=box), typed)
    expect(root.locator(".rw-error")).to_have_text(re.compile(f"^{control} [^_]+$"))


LINES = """cells => cells.map(cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    return Math.round(text.getBoundingClientRect().height / 17);
})"""


@pytest.mark.parametrize("threshold", [0.999999999, 1234567.891, 1e-300, 0.9999999999999999])
def test_long_thresholds_and_rates_stay_on_one_line(session, root, threshold):
    session.run(
        f"near = np.r_[np.nextafter({threshold}, -1), {threshold}, 2 * {threshold}]\n"
        "long = rw.Results([0, 0, 1, 1], near[[0, 1, 0, 2]], counts=[99_999, 3, 7, 12_345])\n"
        f"ex.update(results=long, kept_thresholds=[], active='score', selected='score',"
        f" target=1, threshold={threshold})"
    )
    expect(root.locator(".rw-rows td:nth-child(4)")).to_have_text(f"{threshold} by hand")
    assert set(root.locator(".rw-rows td + td, .rw-rates tr").evaluate_all(LINES)) == {1}
    assert not root.locator(".rw-toggles").evaluate(CLIPPED)
    # A label may give way to a rate of so many digits, but no number may be cut.
    assert not [it for it in root.locator(".rw-confusion").evaluate(CLIPPED) if "%" in it]


def test_the_arrow_of_a_menu_has_the_colour_of_the_text(session, root):
    menu = root.get_by_label("Target")
    arrow = "menu => getComputedStyle(menu).backgroundImage"
    on_light = menu.evaluate(arrow)
    root.evaluate("root => root.style.setProperty('--jp-ui-font-color1', 'white')")
    assert "srgb 1 1 1" in menu.evaluate(arrow) != on_light
    root.evaluate("root => root.style.removeProperty('--jp-ui-font-color1')")


NOTICES = """frame => [frame, ...frame.querySelectorAll(".jupyter-widgets-disconnected")]
    .map(part => getComputedStyle(part, "::before").content).filter(text => text != "none")"""
PLACES = """root => [...root.querySelectorAll("input, td, .bqplot")]
    .filter(part => part.checkVisibility()).map(part => {
    const box = part.getBoundingClientRect(), origin = root.getBoundingClientRect();
    return [box.x - origin.x, box.y - origin.y, box.width].map(Math.round);
})"""


# Last, as it ends the kernel that the others use.
def test_without_a_kernel_the_last_picture_stays_and_is_inert(session, root):
    before = root.evaluate(PLACES)
    session.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(root).to_have_class(re.compile("disconnected"))
    assert root.evaluate(PLACES) == before
    (notice,) = session.page.locator(".rw-frame").evaluate(NOTICES)
    assert "Run the cell" in notice
    tab, box = root.locator(".rw-tabs button").nth(1), root.locator("[type=checkbox]").first
    # Clicks come first. A space that no control takes scrolls the notebook smoothly, which would
    # carry the next control out of the window between aiming at it and clicking.
    for use in (lambda control: control.click(force=True), lambda control: control.press("Space")):
        use(tab)
        use(box)
        expect(root.locator(".rw-tabs button.mod-active")).to_have_text("DET")
        expect(box).to_be_checked()
