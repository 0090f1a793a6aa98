"""The one call to start with."""

from os import PathLike
from typing import Any, overload

import narwhals as nw

from rocwidgets.results import Cohorts, Results
from rocwidgets.results.reading import open_frame, read
from rocwidgets.text.formatting import listing
from rocwidgets.widgets.explorer import Explorer
from rocwidgets.widgets.uploader import Uploader


@overload
def explore(y_true: None = None, y_score: None = None, **options: Any) -> Uploader: ...
@overload
def explore(y_true: Any, y_score: Any = None, **options: Any) -> Explorer: ...
def explore(y_true: Any = None, y_score: Any = None, **options: Any) -> Any:
    """Open the live explorer on labels and scores, a frame, a file, `Results` or `Cohorts`.

    With no data it returns an `Uploader`, which offers to upload a table or to try an example.
    `options` are any of the explorer's traits, and those of `Results`, `Results.from_frame` or
    `read`. `by` shows cohorts: it names a table's columns, or else has a value for each row.

    >>> explorer = rw.explore(["ill", "well", "ill"], [0.9, 0.2, 0.6], pos_label="ill", fn_cost=5)
    >>> explorer.operating_point.threshold
    0.6
    """
    traits = {name: options.pop(name) for name in Explorer.class_traits().keys() & options.keys()}
    if y_true is None and y_score is None:
        if options:
            raise TypeError(
                f"Without data, explore takes no {listing(options)}: pick it on screen."
            )
        return Uploader(**traits)
    if isinstance(y_true, Results | Cohorts):
        if y_score is not None:
            raise TypeError("Pass either Results, or y_true and y_score, but not both.")
        by, dropna = options.pop("by", None), options.pop("dropna", False)
        return Explorer(_split(y_true, by, dropna), **traits, **options)
    if y_score is None:
        if isinstance(y_true, str | bytes | PathLike):
            return Explorer(read(y_true, **options), **traits)
        if not isinstance(nw.from_native(y_true, pass_through=True), nw.DataFrame | nw.LazyFrame):
            raise TypeError("explore needs the scores too: explore(y_true, y_score).")
        return Explorer(open_frame(y_true, **options), **traits)
    by = options.pop("by", None)
    results = Results(y_true, y_score, **options)
    return Explorer(_split(results, by, options.get("dropna", False)), **traits)


def _split(results: Results | Cohorts, by: Any, dropna: bool) -> Results | Cohorts:
    if by is None:
        return results
    if isinstance(results, Cohorts):
        raise TypeError("These are cohorts already. Leave by out, or split one of them.")
    return results.by(by, dropna=dropna)
