"""A few rows of a lazy frame, from which the roles of its columns can be judged."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import narwhals as nw

from rocwidgets.inputs.lazy.expressions import column
from rocwidgets.sources.problems import MAX_CLASSES

# Enough to see that a column has too many values, before the engine is asked to group by it.
_FIRST_ROWS = 2 * MAX_CLASSES
# The lowest and the highest of a column's values, and of its fractional ones.
_MADE_UP_ROWS = 4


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

    probes = list(_probes(frame))
    aliases = [f"probe{position}" for position in range(len(probes))]
    probed = frame.select(
        probe.alias(alias) for alias, (_, probe) in zip(aliases, probes, strict=True)
    )
    ends = [
        end(alias).alias(f"{end.__name__}_{alias}") for alias in aliases for end in (nw.min, nw.max)
    ]
    # All rows form one group, so that each engine gives a single row.
    extremes = probed.with_columns(all=nw.lit(0)).group_by("all").agg(ends).collect()
    cells = first.to_dict(as_series=False)
    for alias, (name, _) in zip(aliases, probes, strict=True):
        cells[name] += [extremes.item(0, f"min_{alias}"), extremes.item(0, f"max_{alias}")]
    rows = len(first) + _MADE_UP_ROWS
    for values in cells.values():
        values.extend(repeat(values[0], rows - len(values)))
    return nw.from_native(pd.DataFrame(cells))


def _probes(frame: nw.LazyFrame[Any]) -> Iterator[tuple[str, nw.Expr]]:
    """Yield each column's name with its values, and also with only its fractional ones."""
    for name, dtype in frame.collect_schema().items():
        values = column(frame, name)
        if dtype.is_float() or dtype.is_decimal():
            values = values.cast(nw.Float64).fill_nan(None)
            yield name, nw.when(values.floor() < values).then(values)
        if dtype.is_numeric() or dtype == nw.Boolean:
            yield name, values
        elif dtype in (nw.String, nw.Categorical, nw.Enum):
            yield name, values.cast(nw.String)
