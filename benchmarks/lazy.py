"""Time and peak memory of opening a large Parquet file through each engine.

Run as `python -m benchmarks.lazy [rows] [folds]`. The file is written to a temporary folder.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.timing import labels_and_scores, report

MEMORY_LIMIT = 2e9
ROWS_A_PART = 1_000_000


def write(path, rows, folds):
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({"label": pa.int8(), "score": pa.float64(), "fold": pa.int16()})
    with pq.ParquetWriter(path, schema, use_dictionary=["label", "fold"]) as writer:
        for start in range(0, rows, ROWS_A_PART):
            size = min(ROWS_A_PART, rows - start)
            y, scores = labels_and_scores(size, prevalence=0.01, seed=start)
            writer.write_table(pa.table([y, scores["model 0"], np.arange(size) % folds], schema))


def scan(engine, path):
    if engine == "DuckDB":
        import duckdb

        return duckdb.read_parquet(path)
    import polars as pl

    return pl.scan_parquet(path)


def measure(engine, path, folds):
    import narwhals as nw

    import rocwidgets as rw

    start = time.perf_counter()
    results = rw.Results.from_frame(
        scan(engine, path), label="label", scores="score", fold="fold" if folds > 1 else False
    )
    rw.Explorer(results).close()
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

    curve, frame = results.curve(), nw.from_native(scan(engine, path))
    point = curve.at(max_fpr=1e-4)
    start = time.perf_counter()
    flagged = frame.filter(nw.col("score") >= point.threshold).group_by("label").agg(nw.len())
    counts = flagged.sort("label").collect()["len"].to_list()
    one_scan = time.perf_counter() - start
    facts = (
        f"peak memory {peak / 1e9:.2f} GB (target {MEMORY_LIMIT / 1e9:g}: "
        f"{'met' if peak < MEMORY_LIMIT else 'MISSED'}); {len(curve.thresholds) - 1:,} bins; "
        f"AUC {curve.auc:.6f} within {curve.auc_error:.1e}; FPR {point.fpr:.4e} for a limit of "
        f"1e-4, its counts {'exact' if counts == [point.fp, point.tp] else 'WRONG'}"
    )
    return seconds, one_scan, facts


def in_own_process(work, *arguments):
    """So that the peak memory is that of this work alone."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main(rows=100_000_000, folds=1):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "scores.parquet"))
        in_own_process(write, path, rows, folds)
        for engine in ("DuckDB", "Polars"):
            seconds, one_scan, facts = in_own_process(measure, engine, path, folds)
            what = f"Open and explore {rows:,} rows through {engine}"
            report(what, seconds)
            print(f"    {seconds / one_scan:.0f} times the engine's own count at one threshold")
            print(f"    {facts}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
