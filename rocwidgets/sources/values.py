"""The rows' values as earnings on a curve. They are those of flagging a row as `pos_label`."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.earnings import ClassEarnings, Earnings
from rocwidgets.sources.cohort_rows import lineage
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.parallel import map_on_cores
from rocwidgets.text.formatting import listing


def has_values(source: Source, target: Hashable) -> bool:
    """Tell whether the rows say what flagging them as `target` earns."""
    # A cohort would have to copy its rows to tell.
    whole = lineage(source)[-1]
    has_column = isinstance(whole, RowSource) and whole.rows.value is not None
    return has_column and target == source.outline.pos_label


def check_values(source: Source) -> None:
    """Refuse values where it is not known which class they are for."""
    if has_values(source, None):
        raise ValueError(
            "value is what flagging a row as one class earns, so it needs pos_label to name that "
            f"class: choose from {listing(source.outline.targets)}."
        )


def case_amounts(rows: Rows) -> Floats:
    """Return what each row earns as a single case, under sampling weights whose mean is 1."""
    assert rows.value is not None
    if rows.sample_weight is None or not len(rows):
        return rows.value
    return rows.value * _relative_weights(rows)


def _relative_weights(rows: Rows) -> Floats:
    assert rows.sample_weight is not None
    mean_weight = np.average(rows.sample_weight, weights=_times_counted(rows))
    return np.asarray(rows.sample_weight / mean_weight)


def _times_counted(rows: Rows) -> Floats | None:
    """Return for how many cases each row stands among all folds, or None if each is one."""
    if rows.times_scored is None:
        return rows.counts
    return (1.0 if rows.counts is None else rows.counts) / rows.times_scored


def merged_curve(source: Source, name: str, target: Hashable) -> RankedCurve:
    """Return the curve of all rows, with its earnings if the rows have values for `target`."""
    if not has_values(source, target) or source.for_target(target).rows.merged_weights is not None:
        return with_earnings(source.merged(name, target), source, name, target)
    # Without weights, the sort that carries the amounts is the only one that is needed.
    rows = source.for_target(target).rows
    earnings = _earnings(rows, name, target, None)
    positives, negatives = (replace(side.running, cumulative=None) for side in earnings.classes)
    return RankedCurve(positives, negatives, repeats=rows.repeats, earnings=earnings)


def with_earnings(
    curve: RankedCurve, source: Source, name: str, target: Hashable, folds: list[int] | None = None
) -> RankedCurve:
    """Return the `curve` of all rows, or of these `folds`, with its earnings if there are any."""
    if curve.earnings is not None or not has_values(source, target):
        return curve
    return replace(curve, earnings=_earnings(source.for_target(target).rows, name, target, folds))


def _earnings(rows: Rows, name: str, target: Hashable, folds: list[int] | None) -> Earnings:
    scores, lower = rows.scores[name].towards(target)
    amounts = case_amounts(rows)
    times = _times_counted(rows) if folds is None else rows.counts
    is_positive = rows.is_class(target)
    classes = [is_positive, ~is_positive]
    if folds is not None:
        assert rows.folds is not None
        in_folds = np.isin(rows.folds.codes, folds)
        classes = [members & in_folds for members in classes]

    def of_class(members: Bools) -> ClassEarnings:
        return ClassEarnings.sort(scores, members, amounts, times, lower)

    positives, negatives = map_on_cores(of_class, classes, len(rows))
    if rows.sample_weight is None or not len(rows):
        return Earnings(positives, negatives)
    cases = _relative_weights(rows) if times is None else _relative_weights(rows) * times
    return Earnings(positives, negatives, round(float(cases.sum(where=classes[0] | classes[1]))))
