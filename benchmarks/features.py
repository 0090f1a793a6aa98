"""Each public function and each slower trait, on results that are already sorted."""

import time

import rocwidgets as rw
from benchmarks.datasets import SIZES, dataset
from rocwidgets.export.panels import image_bytes

A, B = "model 0", "model 1"
FUNCTIONS = {
    "eer": lambda r: r.curve(A).eer,
    "hull and best": lambda r: r.curve(A).best(fn_cost=3),
    "at(max_fpr)": lambda r: r.curve(A).at(max_fpr=0.01),
    "at(min_precision)": lambda r: r.curve(A).at(min_precision=0.6),
    "average precision": lambda r: r.curve(A).average_precision,
    "partial AUC": lambda r: r.curve(A).partial_auc(fpr=(0, 0.1)),
    "Cllr and minCllr": lambda r: (r.curve(A).cllr, r.curve(A).min_cllr),
    "auc_interval": lambda r: r.auc_interval(A),
    "rate_intervals": lambda r: r.rate_intervals(r.curve(A).at(1)),
    "band": lambda r: r.band(A),
    "compare": lambda r: r.compare(A, B, progress=id),
    "bootstrap, 40 resamples": lambda r: r.bootstrap("auc", A, n_resamples=40, progress=id),
    "vertical_average, 11 FPRs": lambda r: r.vertical_average(A, fpr=[k / 10 for k in range(11)]),
    "threshold_average, whole": lambda r: r.threshold_average(A),
    "held_out": lambda r: r.held_out(A),
    "rows": lambda r: r.rows(r.curve(A).at(1), "fp"),
    "to_frame": lambda r: r.curve(A).to_frame(),
    "summary": lambda r: r.summary(),
    "plot to PNG": lambda r: image_bytes(rw.plot(r), "png", 100),
}
TRAITS = {
    **{f"view {view}": {"view": view} for view in ("pr", "scores", "rates", "cost", "det")},
    "zoom": {"roc_fpr_range": (0, 0.01), "det_fpr_range": (1e-5, 0.1)},
    "hull and convex curves": {"show_hull": True, "show_convex_curves": True},
    "rule min_precision": {"rule": "min_precision", "limit": 0.7},
    "rule eer": {"rule": "eer"},
}


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def first_calls(rows):
    """The time of each feature's first use: later ones are answered from a cache."""
    data = dataset(rows, 2, folds=10)
    results = rw.Results(**data)
    for name in results.classifiers:
        assert results.curve(name).auc > 0.5
    times = {name: seconds(work, results) for name, work in FUNCTIONS.items()}
    explorer = rw.explore(data["y_true"], data["y_score"])
    times |= {name: seconds(explorer.update, **traits) for name, traits in TRAITS.items()}
    explorer.close()
    return times


def main(sizes=SIZES):
    first_calls(500)  # Loads the libraries.
    columns = [first_calls(rows) for rows in sizes]
    print(f"{'ms':<30}" + "".join(f"{rows:>12,}" for rows in sizes))
    for name in columns[0]:
        print(f"{name:<30}" + "".join(f"{column[name] * 1e3:>12.1f}" for column in columns))


if __name__ == "__main__":
    main()
