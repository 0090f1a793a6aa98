"""Both teaching widgets, played with the mouse in each front end."""

import re
from contextlib import closing

import nbformat
import pytest
from playwright.sync_api import expect

from notebooks.refresh import TUTORIALS
from tests.browser.jupyter import drag, pixel
from tests.browser.screen import BLUE, curve, middle

expect.set_options(timeout=30_000)

_ALL_HANDLES = """([left, top, right, bottom]) => {
    for (let x = left; x < right; x += 3)
        for (let y = top; y < bottom; y += 11)
            if (!document.elementFromPoint(x, y)?.matches(".dot")) return false;
    return true;
}"""


@pytest.fixture(scope="module", params=["lab", "notebook", "voila"])
def session(request, server_of, browser):
    server = server_of(request.param)
    cells = "import rocwidgets as rw\npg = rw.Playground(seed=1)\npg", "cb = rw.CurveBuilder()\ncb"
    with closing(server.open(browser, *cells, size=(935, 1900))) as opened:
        opened.page.wait_for_selector(".rw-builder .object_grp", state="attached")
        opened.errors.clear()  # Notebook 7 and Voila log errors of their own as they start.
        yield opened
        assert opened.errors == []


def press(widget, name):
    widget.get_by_role("button", name=name).click()


def slide(slider, share):
    handle, track = slider.locator(".noUi-handle"), slider.locator(".noUi-base").bounding_box()
    handle.hover()
    box = handle.bounding_box()
    y = box["y"] + box["height"] / 2
    drag(slider.page, (box["x"] + box["width"] / 2, y), (track["x"] + share * track["width"], y))


def expect_cards(builder, scores):
    """Wait until the cards stand in this order, from the left."""
    in_order = """([root, scores]) => scores == [...root.querySelectorAll(".rw-card input")]
        .filter(box => box.checkVisibility({visibilityProperty: true}))
        .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x)
        .map(box => box.value).join(" ")"""
    builder.page.wait_for_function(in_order, arg=[builder.element_handle(), scores])


def expect_in_kernel(session, expression):
    if session.server.runs_code:
        session.until(expression)


def test_the_playground(session):
    page, widget = session.page, session.page.locator(".rw-playground")
    scores, roc, det, pr = widget.locator(".bqplot.figure").all()
    sums, counts = widget.locator(".rw-sums"), widget.locator(".rw-counts")
    assert widget.bounding_box()["height"] <= 830

    press(widget, "Inverted")
    expect(sums).to_contain_text("in theory 0.079")
    press(widget, "Flip decisions")
    expect(sums).to_contain_text("in theory 0.921")
    expect(scores).to_contain_text("← flagged")
    press(widget, "Perfect")
    expect(det).to_contain_text("off these axes")
    press(widget, "Good")
    expect(sums).to_contain_text("in theory 0.921")
    expect(scores).to_contain_text("← not flagged")
    expect(counts).to_contain_text("TP 411")
    press(widget, "Flip decisions")
    expect(counts).to_contain_text("TP 89")
    press(widget, "Good")
    expect(counts).to_contain_text("TP 411")
    before = sums.text_content()
    slide(widget.locator(".widget-slider", has_text="Prevalence"), -0.05)
    expect(widget.locator(".rw-rates")).to_contain_text(re.compile(r"Precision \(PPV\)\s*\d\.\d"))
    expect(widget).to_contain_text("10 positives")
    areas = [float(words.split()[1].rstrip(",")) for words in (before, sums.text_content())]
    assert areas[1] == pytest.approx(areas[0], abs=0.011)
    press(widget, "Good")
    expect(sums).to_have_text(before)
    press(widget, "Draw again")
    expect(sums).not_to_have_text(before)

    drag(page, pixel(scores, 0.5, 0.5), pixel(scores, 0.95, 0.5))
    expect(counts).to_contain_text(re.compile(r"TP 0.*FN 500"))
    expect_in_kernel(session, "pg.seed == 2 and 6.4 < pg.threshold < 7.1")
    for figure, start, end, rate in (
        (roc, (0.1, 0.5), (0.55, 0.98), r"positive rate\s*[456]\d\."),
        (det, (0.3, 0.3), (0.05, 0.55), r"positive rate\s*[012]\."),
        (pr, (0.5, 0.9), (0.79, 0.85), r"\(TPR\)\s*[78]\d\."),
    ):
        drag(page, pixel(figure, *start), pixel(figure, *end))
        expect(widget.locator(".rw-rates")).to_contain_text(re.compile(rate))

    for label, share, shown in (
        ("Separation", -0.05, "in theory 0.002"),
        ("Spread", 1.05, "in theory 0.103"),
        ("Prevalence", -0.05, "10 positives, 990 negatives"),
        ("Sample size", 1.05, "100 positives, 9,900 negatives"),
        ("Threshold", -0.05, "flag everything"),
    ):
        slide(widget.locator(".widget-slider", has_text=label), share)
        expect(widget).to_contain_text(shown)
    expect_in_kernel(session, "(pg.separation, pg.spread, pg.size) == (-4, 3, 10_000)")
    expect(widget.locator(".rw-error")).to_have_count(0)
    widget.get_by_role("textbox", name="Spread").fill("wide")
    page.keyboard.press("Enter")
    expect(widget.locator(".rw-error")).to_contain_text("not a number")


def test_a_distortion_moves_calibration_and_benefit_but_not_roc(lab, browser):
    with closing(lab.open(browser, "import rocwidgets as rw\npg = rw.Playground()\npg")) as session:
        widget = session.page.locator(".rw-playground")
        press(widget, "Probabilities")
        expect(widget.locator(".rw-sums")).to_contain_text("Brier")
        figures = widget.locator(".rw-curves > .rw-figure:visible")
        expect(figures.locator(".rw-caption b")).to_have_text(
            ["ROC curve", "Calibration", "Decision curve"]
        )
        lines = [curve(figure, BLUE).last for figure in figures.all()]
        roc, calibration, benefit = (line.get_attribute("d") for line in lines)
        slide(widget.locator(".widget-slider", has_text="Bias"), 0.8)
        expect(lines[1]).not_to_have_attribute("d", calibration)
        expect(lines[2]).not_to_have_attribute("d", benefit)
        expect(lines[0]).to_have_attribute("d", roc)
        drag(session.page, pixel(figures.last, 0.5, 0.6), pixel(figures.last, 0.2, 0.6))
        session.until("pg.bias > 1 and 0.15 < pg.threshold < 0.25")
        # The cost that the drag set is in sight, and a preset takes it back with all the rest.
        fn_cost = widget.get_by_role("textbox", name="FN cost")
        expect(fn_cost).to_have_value(f"{session.value('pg.fn_cost'):g}")
        expect(fn_cost).not_to_have_value("1")
        slide(widget.locator(".widget-slider", has_text="Sample size"), 0.2)
        widget.get_by_role("combobox", name="Rule").select_option(label="Youden's index")
        press(widget, "Draw again")
        session.until("pg.size < 1000 and pg.rule == 'youden' and pg.seed == 1")
        press(widget, "Good")
        expect(fn_cost).to_have_value("1")
        for line, opening in zip(lines, (roc, calibration, benefit), strict=True):
            expect(line).to_have_attribute("d", opening)
        expect(widget).to_contain_text("rule: Lowest cost")
        press(widget, "Probabilities")
        expect(figures.nth(1)).to_contain_text("DET curve")
        expect(widget.locator(".rw-error")).to_have_count(0)
        assert session.errors == []


@pytest.mark.parametrize("size", [(935, 1100), (1920, 1080)])
def test_the_mouse_is_taken_everywhere_and_finds_the_lowest_cost(lab, browser, size):
    cells = [
        "import rocwidgets as rw\npg = rw.Playground()\npg",
        "rw.RateFigure(pg, layout={'width': '700px'})",
    ]
    with closing(lab.open(browser, *cells, size=size)) as session:
        figures = session.page.locator(".bqplot.figure")
        expect(figures).to_have_count(5)
        for figure in figures.all():
            figure.scroll_into_view_if_needed()
            figure.locator(".object_grp").last.wait_for(state="attached")
            corners = [*pixel(figure, 0.02, 0.98), *pixel(figure, 0.98, 0.02)]
            session.page.wait_for_function(_ALL_HANDLES, arg=corners)
        session.run("pg.threshold = 2")
        expect(session.page.locator(".rw-heading")).to_contain_text("≥ 2")
        figures.nth(1).scroll_into_view_if_needed()
        diamond = figures.nth(1).locator('.dot[style*="stroke-width: 1;"]:visible').first
        assert diamond.bounding_box()["height"] >= 24
        diamond.click(force=True)
        session.until("pg.threshold is None")
        expect(session.page.locator(".rw-playground")).to_contain_text("equal cost")
        assert session.errors == []


def test_the_curve_builder(session):
    page, widget = session.page, session.page.locator(".rw-builder")
    roc, pairs = widget.locator(".bqplot.figure").all()
    words, cards = widget.locator(".rw-hint"), widget.locator(".rw-card:visible")
    assert widget.bounding_box()["height"] <= 800
    expect(widget).to_contain_text("0 of 25 settled")
    expect(widget).not_to_contain_text(re.compile("AUC|✓|✗"))

    press(widget, "Next")
    expect(words).to_contain_text("goes up 1/5")
    expect(widget.locator(".rw-counts")).to_contain_text(re.compile(r"TP 1.*FN 4.*FP 0.*TN 5"))
    press(widget, "Back")
    expect(words).to_contain_text("starts at (0, 0)")
    drag(page, pixel(roc, 0.02, 0.02), pixel(roc, 0.6, 0.8))
    expect(words).to_contain_text("goes diagonally")
    expect(widget.locator(".rw-flagged")).to_have_count(7)
    widget.locator(".widget-play button").first.click()
    expect(words).to_contain_text("ends at (1, 1)")
    expect_in_kernel(session, "cb.step == 9 and not cb.parts['stepper'].play.playing")

    page.mouse.move(*pixel(pairs, 0.116, 0.884), steps=3)
    expect(page.locator(".rw-tooltip", has_text="Positive 0.25")).to_contain_text("wrongly")
    cards.nth(2).locator(".rw-label").click()
    expect(widget).to_contain_text("÷ 24")
    cards.nth(8).locator("input").fill("0.99")
    page.keyboard.press("Enter")
    expect_cards(widget, "0.99 0.95 0.85 0.8 0.7 0.6 0.5 0.5 0.35 0.1")
    cards.nth(4).hover()
    cards.nth(4).locator(".rw-remove").click()
    expect(cards).to_have_count(9)
    press(widget, "Add an example")
    expect(widget).to_contain_text("AUC = (23 + 1 × ½) ÷ 24")
    expect_in_kernel(session, "cb.scores[7] == 0.99 and cb.labels[2] == 'positive'")
    slide(widget.locator(".widget-slider"), -0.05)
    expect(words).to_contain_text("starts at (0, 0)")
    expect(widget.locator(".rw-error")).to_have_count(0)


def test_a_click_after_typing_reaches_the_card_that_was_aimed_at(lab, browser):
    with closing(
        lab.open(browser, "import rocwidgets as rw\ncb = rw.CurveBuilder()\ncb")
    ) as session:
        page, widget = session.page, session.page.locator(".rw-builder")
        cards, resorted = widget.locator(".rw-card"), "0.85 0.8 0.7 0.6 0.5 0.5 0.35 0.25 0.2 0.1"

        def type_and_click_slowly(part):
            expect_cards(widget, "0.95 0.85 0.8 0.7 0.6 0.5 0.5 0.35 0.25 0.1")
            cards.first.locator("input").fill("0.2")
            page.mouse.move(*middle(cards.nth(2).locator(part)))
            page.mouse.down()
            page.wait_for_function("card => card.style.order > 1", arg=cards.first.element_handle())
            page.mouse.up()

        type_and_click_slowly(".rw-label")
        session.until("cb.scores[0] == 0.2 and cb.labels[:4] == ('positive',) * 4")
        expect_cards(widget, resorted)
        press(widget, "Reset")
        type_and_click_slowly(".rw-remove")
        expect_cards(widget, resorted.replace("0.8 ", ""))
        press(widget, "Undo")
        expect_cards(widget, resorted)
        page.mouse.dblclick(*middle(cards.nth(1).locator(".rw-remove")), delay=120)
        expect_cards(widget, resorted.replace("0.85 ", ""))
        assert session.value("(len(cb.scores), cb.labels.count('positive'))") == (9, 4)
        assert session.errors == []


def test_voila_serves_the_folder_so_that_next_leads_on(server_of, browser):
    server = server_of("voila")
    following = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# Arrived")])
    nbformat.write(following, server.folder / TUTORIALS[2].name)
    with closing(server.open(browser, notebook=TUTORIALS[1])) as session:
        session.page.get_by_role("link", name="3. DET curves").click()
        expect(session.page.get_by_role("heading")).to_contain_text("Arrived")
