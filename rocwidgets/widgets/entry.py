"""The one call to start with."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from inspect import Parameter, Signature, signature
from os import PathLike
from typing import Any, get_overloads, overload

import ipywidgets as w
import narwhals as nw

from rocwidgets.core.curves.point import Confusion, OperatingPoint
from rocwidgets.results import Cohorts, Results
from rocwidgets.results.reading import open_frame, read
from rocwidgets.text.formatting import listing
from rocwidgets.widgets.explorer import Explorer
from rocwidgets.widgets.uploader import Uploader


@overload
def explore(y_true: None = None, y_score: None = None, **traits: Any) -> Uploader: ...
# The keywords are spelled out so that editors complete them. Not all editors read `Unpack`.
@overload
def explore(
    y_true: Any,
    y_score: Any = None,
    *,
    # The data, as for `Results`, `Results.from_frame` and `read`.
    pos_label: Hashable | Sequence[Hashable] = ...,
    classes: Sequence[Hashable] | None = ...,
    ignore: Any = ...,
    logits: bool = ...,
    multilabel: bool = ...,
    folds: Any = ...,
    sample_weight: Any = ...,
    counts: Any = ...,
    clusters: Any = ...,
    value: Any = ...,
    details: Any = ...,
    time: Any = ...,
    horizon: Any = ...,
    censored: Hashable = ...,
    direction: str | Mapping[str, str] = ...,
    kind: str | Mapping[str, str] | None = ...,
    dropna: bool = ...,
    by: Any = ...,
    label: Any = ...,
    scores: Any = ...,
    fold: Any = ...,
    weight: Any = ...,
    model: Any = ...,
    id: Any = ...,
    predicted: Any = ...,
    where: Mapping[Any, Any] | None = ...,
    max_auc_error: float = ...,
    encoding: str = ...,
    decimal: str | None = ...,
    sheet: str | None = ...,
    header: bool | None = ...,
    # The traits of `Explorer`.
    target: Hashable = ...,
    selected: Iterable[str] | str = ...,
    active: str | None = ...,
    averaging: str = ...,
    tune_on: Hashable = ...,
    cohort: Hashable = ...,
    across: str = ...,
    cohort_measure: str = ...,
    gains_measure: str = ...,
    confusion_shares: bool = ...,
    error_bars: str | None = ...,
    fp_cost: float = ...,
    fn_cost: float = ...,
    prior: float | None = ...,
    rule: str = ...,
    limit: float | None = ...,
    confidence: float | None = ...,
    beta: float = ...,
    threshold: float | OperatingPoint | str | None = ...,
    kept_points: dict[Hashable, Any] | list[Any] = ...,
    kept_priors: dict[Hashable, float] | list[Any] = ...,
    kept_thresholds: dict[tuple[str, Hashable], Any] | list[Any] = ...,
    kept_origins: dict[tuple[str, Hashable], Any] | list[Any] = ...,
    sort_by_value: bool = ...,
    show_own_best: bool = ...,
    show_operating_point: bool = ...,
    show_best: bool = ...,
    show_best_labels: bool = ...,
    show_performance_line: bool | None = ...,
    show_convex_curves: bool = ...,
    show_hull: bool = ...,
    show_default_threshold: bool = ...,
    show_chance: bool = ...,
    show_perfect: bool = ...,
    show_area: bool = ...,
    show_eer: bool = ...,
    show_few_errors: bool = ...,
    show_band: bool = ...,
    show_rate_intervals: bool = ...,
    show_binormal: bool = ...,
    show_zones: bool = ...,
    zone_tpr: float = ...,
    zone_specificity: float = ...,
    marked_points: Mapping[str, Mapping[str, float] | Confusion] | None = ...,
    cell: str | Mapping[str, str] | Sequence[Hashable] = ...,
    case_order: str = ...,
    picked_case: Hashable = ...,
    preview: Callable[[Any], object] | None = ...,
    show_bootstrap: bool = ...,
    comparison_method: str = ...,
    partial_fpr: Sequence[float] | None = ...,
    partial_tpr: Sequence[float] | None = ...,
    partial_standardized: bool = ...,
    recalibration: str | None = ...,
    likelihood_ratios: bool = ...,
    roc_fpr_range: Sequence[float] | None = ...,
    roc_tpr_range: Sequence[float] | None = ...,
    det_fpr_range: Sequence[float] | None = ...,
    det_fnr_range: Sequence[float] | None = ...,
    view: str = ...,
    panel: str | None = ...,
    layout: w.Layout | Mapping[str, str] = ...,
) -> Explorer: ...
def explore(y_true: Any = None, y_score: Any = None, **options: Any) -> Explorer | Uploader:
    """Open the live explorer on labels and scores, a frame, a file, `Results` or `Cohorts`.

    Parameters
    ----------
    y_true : array-like, data frame, path, Results or Cohorts, optional
        The true labels, or else all the data.
    y_score : array-like or dict, optional
        The scores that go with labels, as for `Results`.
    **options
        Any trait of `Analysis` or `Explorer`, and the keywords of `Results`, `Results.from_frame`
        or `read`. `by` shows cohorts. It names a table's columns, or else has a value for each row.
        A frame or a file keeps all its other columns as `details`, unless you name some.

    Returns
    -------
    Explorer or Uploader
        With no data it is an `Uploader`, which offers to upload a table or to try an example.

    Examples
    --------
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
        by = options.pop("by", None)
        dropna = options.pop("dropna", False)
        return Explorer(_split(y_true, by, dropna), **traits, **options)
    if y_score is None:
        return Explorer(_open_table(y_true, options), **traits)
    by = options.pop("by", None)
    results = Results(y_true, y_score, **options)
    return Explorer(_split(results, by, options.get("dropna", False)), **traits)


def _signature_with_keywords() -> Signature:
    """Return the signature of `explore` with the keywords of its last overload spelled out."""
    y_true, y_score, options = signature(explore).parameters.values()
    overloaded = signature(get_overloads(explore)[-1]).parameters.values()
    keywords = [keyword for keyword in overloaded if keyword.kind is Parameter.KEYWORD_ONLY]
    return signature(explore).replace(parameters=[y_true, y_score, *keywords, options])


# Jupyter completes from the live function, and does not see overloads.
explore.__signature__ = _signature_with_keywords()  # type: ignore[attr-defined]


def _open_table(table: Any, options: Mapping[str, Any]) -> Results | Cohorts:
    """Open a file or a frame. Unless it is lazy, its other columns are kept to show its cases."""
    with_details = {"details": True, **options}
    if isinstance(table, str | bytes | PathLike):
        return read(table, **with_details)
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return open_frame(table, **with_details)
    if isinstance(frame, nw.LazyFrame):
        return open_frame(table, **options)
    raise TypeError("explore needs the scores too: explore(y_true, y_score).")


def _split(results: Results | Cohorts, by: Any, dropna: bool) -> Results | Cohorts:
    if by is None:
        return results
    if isinstance(results, Cohorts):
        raise TypeError("These are cohorts already. Leave by out, or split one of them.")
    return results.by(by, dropna=dropna)
