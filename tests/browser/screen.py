"""Read an explorer's screen, and find places on it."""

import re

from playwright.sync_api import expect

from tests.browser.jupyter import pixel

expect.set_options(timeout=20_000)

MARKUP = "<b>a</b> & $x$"
STUDY = f"""
import numpy as np, rocwidgets as rw
rng = np.random.default_rng(0)
ill = rng.random(600) < 0.4
scores = {{"good": rng.normal(size=600) + 1.6 * ill, {MARKUP!r}: rng.normal(size=600) + 0.6 * ill}}
labels = np.where(ill, "ill", "well")
results = rw.Results(labels, scores, pos_label="ill", folds=np.arange(600) % 4)
ex = rw.explore(results)
ex
"""
SOLARA_APP = f"""{STUDY.split("ex = ")[0]}
import solara

@solara.component
def Page():
    solara.Column(children=[solara.use_memo(lambda: rw.explore(results), [])])
"""
BLUE, ORANGE = "rgb(21, 128, 196)", "rgb(213, 94, 0)"


def figure(root, at):
    """ROC is 0, and the open tab 1."""
    return root.locator(".rw-figure:not(.rw-paused)").nth(at)


def curve(view, color):
    return view.locator(f"path.line[style*='stroke: {color}'][style*='opacity: 1']:visible")


def counts(root):
    """TP, FN, FP and TN."""
    cells = root.locator(".rw-counts td + td").all_inner_texts()
    return [int(re.sub(r"\D", "", cell)) for cell in cells]


def expect_counts(root, numbers):
    cells = zip(("TP", "FN", "FP", "TN"), numbers, strict=True)
    expect(root.locator(".rw-counts td + td")).to_have_text([f"{c} {n:,.0f}" for c, n in cells])


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def marker(view):
    """The operating point: the only dot with an outline of this width."""
    return view.locator("path.dot[style*='stroke-width: 1.6']")


def wait_for_marker(view, across, up):
    """Wait until the operating point is drawn at these shares of the axes."""
    near = """([dot, x, y]) => {
        const box = dot.getBoundingClientRect();
        return Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 2;
    }"""
    view.page.wait_for_function(near, arg=[marker(view).element_handle(), *pixel(view, across, up)])


def wait_for_plots_to_fill(page, side):
    """Wait until each plot fills its figure's "width" or "height", which bqplot does after a pause.

    The margins are 68 pixels in all, either way.
    """
    fills = """(side) => [...document.querySelectorAll(".rw-figure:not(.rw-paused) .bqplot.figure")]
        .every(figure => {
            const whole = {width: figure.clientWidth, height: figure.clientHeight};
            const plot = figure.querySelector(".plotarea_events")?.getBBox();
            return plot && Math.abs(whole[side] - plot[side] - 68) < 2;
        })"""
    page.wait_for_function(fills, arg=side)


def open_a_tab_and_a_panel(root):
    """Both are made only now, so the page must take in new widgets."""
    root.locator(".rw-tabs").get_by_role("button", name="Precision").click()
    expect(figure(root, 1).locator(".axislabel").last).to_contain_text("Precision")
    curve(figure(root, 1), BLUE).wait_for()
    root.get_by_role("button", name="Measures").click()
    expect(root.locator(".rw-drawer")).to_contain_text("Average precision")


def settle(session):
    """Wait until the kernel has answered what the page sent, and the page has drawn the answer."""
    for _ in range(2):
        session.run("")
        session.page.evaluate("new Promise(requestAnimationFrame)")


def type_into(box, text):
    box.fill(text)
    box.press("Enter")


CLIPPED = """root => {
    const frame = root.getBoundingClientRect();
    const parts = "button, input, select, td, th, p, .rw-key span, .rw-note, text";
    return [...root.querySelectorAll(parts)].filter(part => {
        if (!part.checkVisibility({visibilityProperty: true}) || !part.getClientRects().length)
            return false;
        const box = part.getBoundingClientRect();
        const spills = part instanceof HTMLElement && part.scrollWidth > part.clientWidth + 1;
        return spills || box.left < frame.left - 1 || box.right > frame.right + 1;
    }).map(part => part.outerHTML.slice(0, 200));
}"""
