"""Building the explorer and changing its traits, in the kernel; and its memory."""

import gc
import statistics
import subprocess
import sys
import time
import tracemalloc
from itertools import count

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.metrics import DetCurveDisplay, RocCurveDisplay

import rocwidgets as rw
from benchmarks.datasets import KINDS, SIZES, dataset
from benchmarks.timing import best_seconds, report

# The numbers are never the same twice, so that no cache holds the answer.
GESTURES = {
    "threshold": lambda ex, k: ex.update(threshold=np.sin(k) + 0.5),
    "cost": lambda ex, k: ex.update(fn_cost=3 + 2 * np.sin(k)),
    "prior": lambda ex, k: ex.update(prior=0.3 + 0.2 * np.sin(k)),
    "toggle": lambda ex, k: ex.update(selected=ex.results.classifiers[: None if k % 2 else -1]),
}


def gesture_seconds(explorers, gesture, times=40):
    """The median time on each explorer. They take turns, so the machine's mood is shared."""
    seconds = [[] for _ in explorers]
    for k in range(times):
        for explorer, taken in zip(explorers, seconds, strict=True):
            start = time.perf_counter()
            gesture(explorer, k)
            taken.append(time.perf_counter() - start)
    for explorer in explorers:
        explorer.update(threshold=None, fn_cost=1, prior=None)
    return [statistics.median(taken) for taken in seconds]


def scikit_learn_draws(data):
    figure = Figure(figsize=(9, 4.5))
    roc, det = figure.subplots(1, 2)
    for name, scores in data["y_score"].items():
        RocCurveDisplay.from_predictions(data["y_true"], scores, name=name, ax=roc)
        DetCurveDisplay.from_predictions(data["y_true"], scores, name=name, ax=det)
    FigureCanvasAgg(figure).draw()


def change_seconds(data, repeats=3, **traits):
    """The times to build an explorer, to set `traits` on it, and to set them back."""
    runs = []
    for _ in range(repeats):
        gc.collect()
        marks = [time.perf_counter()]
        explorer = rw.explore(**data)
        marks.append(time.perf_counter())
        for change in (traits, {name: getattr(explorer, name) for name in traits}):
            explorer.update(**change)
            marks.append(time.perf_counter())
        assert not any(part.error for part in explorer.parts.values())
        explorer.close()
        explorer.runner.wait()
        runs.append(np.diff(marks))
    return np.min(runs, axis=0)


def building(sizes):
    for rows in sizes:
        data = dataset(rows, 5)
        ours = change_seconds(data, 2 if rows > 10**6 else 5)[0]
        theirs = best_seconds(lambda data=data: scikit_learn_draws(data), 1 if rows > 10**6 else 3)
        target = {10**3: 1, 10**6: 20}.get(rows)
        report(f"{rows:,} rows: build, 5 classifiers", ours, "scikit-learn", theirs, faster=target)
    for kind in KINDS:
        seconds = change_seconds(dataset(10**6, 5, kind=kind), 2)[0]
        report(f"1,000,000 rows, {kind}: build", seconds)
    for classifiers in (1, 20):
        seconds = change_seconds(dataset(10**6, classifiers), 2)[0]
        report(f"1,000,000 rows, {classifiers} classifiers: build", seconds)


def gestures(sizes):
    for folds in (None, 10):
        small, *others = (rw.explore(**dataset(rows, 5, folds=folds)) for rows in (10**4, *sizes))
        for name, gesture in GESTURES.items():
            base, *times = gesture_seconds([small, *others], gesture)
            for rows, seconds in zip(sizes, times, strict=True):
                what = f"{rows:,} rows{f', {folds} folds' if folds else ''}: {name}"
                report(what, seconds, "10,000 rows", base, at_most=1.5)
        for explorer in (small, *others):
            explorer.close()
            explorer.runner.wait()


def many_classifiers(rows=10**4):
    explorers = [rw.explore(**dataset(rows, classifiers)) for classifiers in (20, 200)]
    few, many = gesture_seconds(explorers, GESTURES["cost"], 10)
    report("200 classifiers: cost", many, "20 classifiers", few, at_most=10)
    for explorer in explorers:
        explorer.close()
        explorer.runner.wait()


def importing():
    def seconds(code):
        return best_seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True))

    numpy = seconds("import numpy")
    report("import rocwidgets", seconds("import rocwidgets"), "import numpy", numpy, at_most=3)
    for name in ("Results", "explore"):
        first_use = seconds(f"from rocwidgets import {name}")
        report(f"from rocwidgets import {name}", first_use, "import numpy", numpy)


def targets_and_modes(rows=10**6):
    cases = [("new target", dataset(rows, 5), {"target": 0})]
    cases += [("100 classes, new target", dataset(rows // 10, 5, classes=100), {"target": 7})]
    for folds in (10, 100):
        data = dataset(rows, 5, folds=folds)
        modes = "vertical", "threshold", "none"
        cases += [(f"{folds} folds, {mode}", data, {"averaging": mode}) for mode in modes]
    for title, data, traits in cases:
        built, changed, back = change_seconds(data, **traits)
        title = f"{len(data['y_true']):,} rows, {title}"
        report(title, changed, "build", built, at_most=1.5 if "100 folds" in title else 1)
        report(f"{title}, and back", back)


def held_bytes():
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def memory(rows=2 * 10**6):
    rw.explore(**dataset(1000)).close()
    for title, options in {
        "plain": {},
        "10 folds": {"folds": 10},
        "weighted": {"kind": "weighted"},
    }.items():
        data = dataset(rows, 5, **options)
        tracemalloc.start()
        explorer = rw.explore(**data)
        explorer.runner.wait()
        opened = held_bytes()
        if "folds" in options:
            for mode in ("vertical", "threshold", "none"):
                explorer.averaging = mode
        explorer.target = 0
        explorer.runner.wait()
        times = [held / (rows * 5 * 8) for held in (opened, held_bytes())]
        verdict = "met" if max(times) <= 4 else "MISSED"
        print(
            f"memory, {title}: {times[0]:.2f}x the scores' bytes when opened, {times[1]:.2f}x "
            f"after both targets and every mode   target 4x: {verdict}"
        )
        explorer.close()
        tracemalloc.stop()


def growth():
    binary, classes = dataset(10**5, 5), dataset(10**5, 1, classes=100)
    one, many, gestures = rw.explore(**binary), rw.explore(**classes), list(GESTURES.values())
    loops = {
        "1,000 gestures": (1000, lambda k: gestures[k % 4](one, k // 4)),
        "100 targets": (100, lambda k: many.update(target=k % 100)),
        "100 open-and-close rounds": (100, lambda _: rw.explore(**binary).close()),
    }
    for title, (times, step) in loops.items():
        steps, held = count(), []
        tracemalloc.start()
        for length in (times // 5, times):  # The first stretch fills the caches.
            for _ in range(length):
                step(next(steps))
            held.append(held_bytes())
        tracemalloc.stop()
        print(f"memory over {title}: {(held[1] - held[0]) / 1e3:+,.0f} kB")


def main(sizes=SIZES):
    importing()
    building(sizes)
    gestures(sizes)
    many_classifiers()
    targets_and_modes()
    memory()
    growth()


if __name__ == "__main__":
    main()
