"""From gesture to paint with all classes drawn, beside a bare bqplot slider that moves one line."""

from contextlib import contextmanager
from functools import partial
from itertools import cycle

from benchmarks.paint import compare, dragging, notebook, sliding
from tests.browser.screen import middle

_SIZES = ((1_000_000, 10), (50_000, 1_000))
_SIMULATE = """
import ipywidgets as w, numpy as np, rocwidgets as rw

def explore(rows, classes):
    labels = np.arange(rows) % classes
    scores = np.random.default_rng(0).normal(size=(rows, classes))
    scores[np.arange(rows), labels] += np.linspace(1, 3, classes)[labels]
    results = rw.Results(labels, scores, classes=range(classes))
    return rw.explore(results, across="classes", rule="youden")

ex = explore(300, 3)
box = w.VBox([ex])
box
"""


@contextmanager
def picking(root):
    """Give a gesture that clicks two rows of the table of classes in turn."""
    rows = root.locator(".rw-cohort-rows tr")
    rows.nth(1).scroll_into_view_if_needed()
    places = cycle([middle(rows.nth(place)) for place in (3, 2)])
    yield lambda: root.page.mouse.click(*next(places))


def main():
    with notebook(_SIMULATE) as (session, bare):
        for rows, classes in _SIZES:
            session.run(f"ex.close(); ex = explore({rows}, {classes}); ex.runner.wait()")
            session.run("box.children = [ex]")
            root = session.page.locator(".rw-explorer")
            root.locator(".rw-key", has_text="macro average").wait_for()
            gestures = {
                "drag on ROC": partial(dragging, session),
                "Threshold slider": partial(
                    sliding, root.locator(".widget-slider", has_text="Threshold")
                ),
                "click on a class": partial(picking, root),
            }
            for name, holding in gestures.items():
                what = f"{rows:,} rows of {classes:,} classes, to paint: {name}"
                compare(what, root, holding, bare, rounds=1)


if __name__ == "__main__":
    main()
