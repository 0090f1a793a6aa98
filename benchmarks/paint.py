"""From gesture to paint in Chromium, beside a bare bqplot slider that moves one line.

The clock starts at the gesture's last input event, and stops at the paint that follows the last
change anywhere in the widget. Held-out rates are left out: they wait for the mouse to rest.
"""

import statistics
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.datasets import SIZES
from benchmarks.timing import report
from tests.browser.jupyter import Server, chromium, pixel

_BARE = """
import bqplot as bq, ipywidgets as w, numpy as np
_x = np.linspace(0, 1, 500)
_scales = {name: bq.LinearScale(min=0, max=1) for name in "xy"}
_line = bq.Lines(x=_x, y=_x**0.5, scales=_scales)
_axes = [bq.Axis(scale=_scales["x"]), bq.Axis(scale=_scales["y"], side="left")]
_slider = w.IntSlider(50, min=1, readout=False)
_slider.observe(lambda change: setattr(_line, "y", _x ** (change.new / 100)), "value")
_figure = bq.Figure(marks=[_line], axes=_axes, layout={"width": "390px", "height": "390px"})
w.VBox([_slider, _figure]).add_class("bare")
"""
_WATCH = """(widget) => {
    const quiet = 250, rest = 100;
    window.painted = new Promise((resolve, reject) => {
        let start, paint, timer = setTimeout(() => reject("The gesture changed nothing"), 20000);
        const stop = new AbortController();
        for (const kind of ["pointermove", "pointerup", "keydown"]) {
            const begin = (event) => { if (event.isTrusted && !paint) start = event.timeStamp; };
            addEventListener(kind, begin, {capture: true, signal: stop.signal});
        }
        // A message posted from an animation frame arrives once that frame is painted.
        const channel = new MessageChannel();
        let waiting = false;
        channel.port1.onmessage = () => {
            if (!paint || performance.now() - paint < rest) paint = performance.now();
            clearTimeout(timer);
            timer = setTimeout(() => {
                observer.disconnect();
                stop.abort();
                resolve((paint - start) / 1000);
            }, quiet);
        };
        // A slider's handle follows the mouse by itself, without the kernel.
        const answers = ({target}) => !(target.closest?.(".noUi-target"));
        const observer = new MutationObserver((changes) => {
            if (waiting || !changes.some(answers)) return;
            waiting = true;
            requestAnimationFrame(() => { waiting = false; channel.port2.postMessage(0); });
        });
        observer.observe(
            widget, {subtree: true, childList: true, attributes: true, characterData: true}
        );
    });
}"""


def paint_seconds(widget, gesture):
    """How long after `gesture()` the locator `widget` has finished changing on screen."""
    widget.evaluate(_WATCH)
    gesture()
    return widget.page.evaluate("painted")


@contextmanager
def sliding(slider):
    """Hold a slider's handle, and give a gesture that moves it to and fro by a tenth."""
    handle, mouse = slider.locator(".noUi-handle"), slider.page.mouse
    handle.hover()
    box, track = handle.bounding_box(), slider.locator(".noUi-base").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    inward = 1 if x < track["x"] + track["width"] / 2 else -1
    places = cycle([x + inward * track["width"] / 10, x])
    mouse.down()
    yield lambda: mouse.move(next(places), y)
    mouse.up()


@contextmanager
def notebook(*cells):
    """A JupyterLab session of these cells, and the locator of the bare slider.

    That has a page of its own, so that it does not pay for painting the other widgets.
    """
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        sessions = [server.open(browser, *code, size=(935, 1100)) for code in (cells, [_BARE])]
        for session in sessions:
            session.page.wait_for_selector(".bqplot .line", state="attached")
        sessions[0].page.wait_for_timeout(5000)  # JupyterLab goes on loading for a while.
        yield sessions[0], sessions[1].page.locator(".bare")
        for session in sessions:
            session.close()


def compare(what, widget, holding, bare, *, at_most=2, rounds=4, moves=6):
    """Report the median time of a gesture on `widget`, in turns with the bare slider.

    `holding()` is a context manager, like `sliding`, that gives the gesture.
    """
    ours, theirs = [], []
    for _ in range(rounds):
        for times, watched, hold in (
            (ours, widget, holding),
            (theirs, bare, partial(sliding, bare)),
        ):
            with hold() as gesture:
                times += [paint_seconds(watched, gesture) for _ in range(moves)]
    report(what, statistics.median(ours), "bare slider", statistics.median(theirs), at_most=at_most)


@contextmanager
def clicking(control):
    control.hover()

    def click():
        control.page.mouse.down()
        control.page.mouse.up()

    yield click


@contextmanager
def dragging(session):
    """Hold the operating point on ROC, and give a gesture that moves it to and fro."""
    roc, mouse = session.page.locator(".bqplot.figure").first, session.page.mouse
    places = cycle([pixel(roc, 0.3, 0.6), pixel(roc, 0.5, 0.8)])
    start = session.value("(ex.operating_point.fpr, ex.operating_point.tpr)")
    mouse.move(*pixel(roc, *((rate + 0.02) / 1.04 for rate in start)))
    mouse.down()
    yield lambda: mouse.move(*next(places))
    mouse.up()


def explorer(rows):
    cell = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})
import rocwidgets as rw
from benchmarks.datasets import dataset
ex = rw.explore(**dataset({rows}, 5))
ex"""
    with notebook(cell) as (session, bare):
        root = session.page.locator(".rw-explorer")
        gestures = {
            f"{label} slider": partial(sliding, root.locator(".widget-slider", has_text=label))
            for label in ("Threshold", "FN cost", "Prevalence (prior)")
        }
        gestures["toggle"] = partial(clicking, root.get_by_role("checkbox").nth(1))
        gestures["drag on ROC"] = partial(dragging, session)
        for name, holding in gestures.items():
            session.run("ex.update(threshold=None, fn_cost=1, prior=None)")
            compare(f"{rows:,} rows, to paint: {name}", root, holding, bare, at_most=1.5)


def playground(traits=""):
    with notebook(f"import rocwidgets as rw\nrw.Playground({traits})") as (session, bare):
        root = session.page.locator(".rw-playground")
        for label in ("Separation", "Spread", "Prevalence", "Sample size", "Threshold"):
            slider = root.locator(".widget-slider", has_text=label)
            what = f"Playground({traits}), to paint: {label}"
            compare(what, root, partial(sliding, slider), bare, rounds=8)


def main(sizes=SIZES):
    for rows in sizes:
        explorer(rows)
    playground()
    playground("preset='weak', size=10_000")


if __name__ == "__main__":
    main()
