"""The Cases panel: opening it, its gestures, and what it costs those who never open it."""

import time
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl

import rocwidgets as rw
from benchmarks.explorer import GESTURES, gesture_seconds
from benchmarks.timing import best_seconds, labels_and_scores, report

SMALL = 10**4
LARGE = 10**7
ROLES = {"label": "label", "scores": ["model 0", "model 1"]}


def table(rows):
    """A Polars frame with two spare columns. Its text is in many chunks, as read from a file."""
    y, scores = labels_and_scores(rows, 2)
    texts = pl.Series([f"the text of the case with the number {at}" for at in range(rows // 100)])
    text = pl.concat([texts] * 100, rechunk=False)
    return pl.DataFrame({"label": y, **scores, "amount": np.linspace(0, 9, rows)}).with_columns(
        text=text
    )


def as_pandas(frame):
    piece = frame["text"].head(len(frame) // 100).to_pandas()
    text = pd.concat([piece] * 100, ignore_index=True)
    return frame.drop("text").to_pandas().assign(text=text)


def turn_page(explorer, k):
    panel = explorer.parts["cases"]
    (panel.previous if k % 4 == 3 else panel.next).click()


def open_panel(explorer, cell):
    """The processor's time, on all threads, until the first page is there."""
    start = time.process_time()
    explorer.update(panel="cases", cell=cell)
    explorer.runner.wait()
    assert "data-link" in explorer.parts["cases"].table.value
    return time.process_time() - start


def gestures(library, frames):
    explorers = [rw.explore(frame, threshold=0.5, **ROLES) for frame in frames]
    open_panel(explorers[0], "fp")
    scores = np.array(frames[1]["model 0"])
    report(
        f"{library}, {LARGE:,} rows: open the panel",
        open_panel(explorers[1], "fp"),
        "one argsort",
        best_seconds(scores.argsort, 1),
        at_most=1,
    )
    for name, gesture in {"drag": GESTURES["threshold"], "turn a page": turn_page}.items():
        for explorer in explorers:
            explorer.threshold = 0.5
        small, large = gesture_seconds(explorers, gesture)
        report(f"{library}, {LARGE:,} rows: {name}", large, f"{SMALL:,} rows", small, at_most=1.2)
    for explorer in explorers:
        explorer.update(cell={"model 0": "fn", "model 1": "tp"})
    small, large = gesture_seconds(explorers, GESTURES["threshold"])
    what = f"{library}, {LARGE:,} rows: drag, listing changes"
    report(what, large, f"{SMALL:,} rows", small, at_most=1.2)
    for explorer in explorers:
        explorer.close()
        explorer.runner.wait()


def never_opened(library, frame):
    def build(**options):
        rw.explore(frame, **ROLES, **options).close()

    runs = [
        [
            best_seconds(lambda details=details: build(details=details), 1)
            for details in (True, None)
        ]
        for _ in range(5)
    ]
    kept, none = np.min(runs, axis=0)
    what = f"{library}, {len(frame):,} rows: build with details"
    report(what, kept, "without", none, at_most=1.05)


def copied_bytes(frame):
    """What keeping a spare column of floats adds to the results."""
    sizes = []
    for details in (["amount"], None):
        tracemalloc.start()
        results = rw.Results.from_frame(frame, details=details, **ROLES)
        sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        del results
    return sizes[0] - sizes[1]


def counting_changes(frame):
    results = rw.Results.from_frame(frame, **ROLES)
    points = [results.at(0.5, name) for name in results.classifiers]

    def crosstab():
        return pd.crosstab(frame["label"], [frame[name] >= 0.5 for name in results.classifiers])

    ours = best_seconds(lambda: results.changes(*points))
    what = f"{len(frame):,} rows: changes, with tests"
    report(what, ours, "pandas.crosstab", best_seconds(crosstab, 2), faster=2)


def main():
    frames = [table(rows) for rows in (SMALL, LARGE)]
    gestures("Polars", frames)
    frames = [as_pandas(frame) for frame in frames]
    gestures("pandas", frames)
    del frames
    million = table(10**6)
    never_opened("Polars", million)
    million = as_pandas(million)
    never_opened("pandas", million)
    print(f"A spare pandas column of 8,000,000 bytes adds {copied_bytes(million):,} bytes")
    counting_changes(million)


if __name__ == "__main__":
    main()
