"""A few rows of a lazy frame, from which the roles of its columns can be judged."""

from typing import Any

import narwhals as nw

from rocwidgets.inputs.lazy.expressions import column
from rocwidgets.sources.problems import MAX_CLASSES

# Enough to see that a column has too many values, before the engine is asked to group by it.
_FIRST_ROWS = 2 * MAX_CLASSES


def first_rows(frame: nw.LazyFrame[Any]) -> nw.DataFrame[Any]:
    """Return the top of the frame."""
    return frame.head(_FIRST_ROWS).collect()


def with_extremes(frame: nw.LazyFrame[Any], first: nw.DataFrame[Any]) -> nw.DataFrame[Any]:
    """Return `first`, and made-up rows with each column's lowest, highest and a fractional value.

    The top of a sorted table may have one label only, and scores that are all 0.
    """
    if len(first) < _FIRST_ROWS:
        return first
    import pandas as pd

    probes: dict[Any, nw.Expr] = {}
    for name, dtype in frame.collect_schema().items():
        values = column(frame, name)
        if dtype.is_float() or dtype.is_decimal():
            values = values.cast(nw.Float64).fill_nan(None)
            probes[name, "fractional"] = nw.when(values.floor() < values).then(values)
        if dtype.is_numeric() or dtype == nw.Boolean:
            probes[name, "all"] = values
        elif dtype in (nw.String, nw.Categorical, nw.Enum):
            probes[name, "all"] = values.cast(nw.String)
    ends = [
        end(f"probe{position}").alias(f"{end.__name__}{position}")
        for position in range(len(probes))
        for end in (nw.min, nw.max)
    ]
    probed = frame.select(
        probe.alias(f"probe{position}") for position, probe in enumerate(probes.values())
    )
    extremes = probed.with_columns(all=nw.lit(0)).group_by("all").agg(ends).collect()
    cells = first.to_dict(as_series=False)
    for position, (name, _) in enumerate(probes):
        cells[name] += [extremes.item(0, f"{end}{position}") for end in ("min", "max")]
    padded = {name: values + values[:1] * 4 for name, values in cells.items()}
    return nw.from_native(pd.DataFrame({n: v[: len(first) + 4] for n, v in padded.items()}))
