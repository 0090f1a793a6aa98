"""Open a data frame, in memory or lazy."""

from typing import Any

import narwhals as nw

from rocwidgets.inputs.lazy.opening import open_lazy_frame
from rocwidgets.inputs.tabular.opening import open_table
from rocwidgets.sources.source import Source


def frame_source(frame: Any, max_auc_error: float, **keywords: Any) -> Source:
    """Return the rows of a table, or the counts of a lazy frame, for `Results.from_frame`."""
    wrapped = nw.from_native(frame, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        return open_lazy_frame(wrapped, keywords, max_auc_error)
    return open_table(frame, keywords)
