"""How the rows were sampled, and what follows from that for every interval and test."""

from collections.abc import Hashable

import numpy as np

from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.units import Members, Sample
from rocwidgets.sources.cohort_rows import Cohort
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import plural

# The confidence level of intervals, unless the user gives another.
LEVEL = 0.95
# With fewer independent units in a class, intervals cover noticeably less than they claim.
FEW_UNITS = 20
# Each row trains the models that score the others, so two rows' errors go together. That can
# double a variance, and more where a learner selects: see benchmarks/coverage_folds.py.
_RETRAINING = 2.5
# Fewer folds of one class each are more likely sites than patients who were left out in turn.
_MANY_FOLDS = 10
_LEAVE_ONE_OUT = (
    "No interval or test holds for leave-one-out, where no fold has both classes: each row's label "
    "tilts its own model against it. Cross-validate with 5 or 10 stratified folds."
)
_QUALIFIERS = {
    "plain": "",
    "repeated": ", repeats as one row",
    "weighted": ", weighted",
    "clustered": ", by cluster",
}


def is_independent(source: Source) -> bool:
    """Whether the weights of a curve count independent rows."""
    return source.outline.sampling == "plain"


def inflation(source: Source, retraining: bool) -> float:
    """What a variance is multiplied by to allow for folds that share training rows."""
    return _RETRAINING if retraining and len(source.outline.folds) > 1 else 1.0


def method_name(source: Source, method: str, inflation: float) -> str:
    """`method`, with all that it allowed for."""
    units = "" if "cluster" in method else _QUALIFIERS[source.outline.sampling]
    return method + units + (", allowing for retraining" if inflation > 1 else "")


def single_rows(source: Source) -> Rows:
    """The rows, or the reason why a source that holds none gives no interval."""
    try:
        return source.rows
    except ValueError as problem:
        raise NoInterval(str(problem)) from problem


def row_scores(source: Source, name: str, target: Hashable) -> Floats:
    """One classifier's scores for `target`, row by row."""
    return single_rows(source.for_target(target)).scores[name].towards(target)[0]


def sample_of(source: Source, target: Hashable) -> Sample:
    """The independent units of each class, among the rows that count for `target`."""
    return _cached_sample(source.all_targets, target)


@cached(1)
def _cached_sample(source: Source, target: Hashable, /) -> Sample:
    rows = single_rows(source.for_target(target))
    return _sample(rows, target, None if rows.clusters is None else rows.clusters.codes)


def _sample(rows: Rows, target: Hashable, clusters: Ints | None) -> Sample:
    # Counted rows are independent copies, unless they lie within a cluster.
    copies = rows.counts if clusters is None else None
    weights = rows.sample_weight if clusters is None else rows.weights
    units = clusters
    if rows.times_scored is not None:
        weights = (1.0 if weights is None else weights) / rows.times_scored
        units = rows.source if clusters is None else clusters
    positive = rows.is_class(target)
    classes = np.flatnonzero(positive), np.flatnonzero(~positive)
    if units is None:
        members = [Members(at, _taken(weights, at), None, _taken(copies, at)) for at in classes]
        return Sample(members[0], members[1])
    present = [
        np.bincount(units[at], minlength=int(units.max(initial=0)) + 1) > 0 for at in classes
    ]
    numbers = [has.cumsum() - 1 for has in present]
    members = []
    for at, number in zip(classes, numbers, strict=True):
        own, unit_copies = number[units[at]], None
        if copies is not None:
            unit_copies = np.zeros(number[-1] + 1)
            unit_copies[own] = copies[at]
        members.append(Members(at, _taken(weights, at), own, unit_copies))
    both = present[0] & present[1]
    shared = (numbers[0][both], numbers[1][both]) if both.any() else None
    return Sample(members[0], members[1], shared)


def _taken(column: Floats | None, rows: Ints) -> Floats | None:
    return None if column is None else column[rows]


@cached(8)
def row_counts(source: Source, target: Hashable, /) -> tuple[list[int], list[float]]:
    """The real rows of the positives and the negatives, and their effective numbers.

    A repeated row counts once and a counted row as many; only the latter allow for weights.
    """
    outline = source.outline
    if is_independent(source):
        positives = outline.class_weights[outline.classes.index(target)]
        counts = [round(positives), round(outline.total_weight(target) - positives)]
        return counts, [float(count) for count in counts]
    return _counts(_sample(single_rows(source.for_target(target)), target, None))


def real_rows(source: Source, target: Hashable) -> list[int]:
    """The first of `row_counts`, which a source without rows knows too."""
    return source.class_rows(target) or row_counts(source, target)[0]


def _counts(sample: Sample) -> tuple[list[int], list[float]]:
    return [m.count for m in sample.classes], [m.effective_count for m in sample.classes]


def unit_counts(source: Source, target: Hashable) -> tuple[list[int], list[float]]:
    """As `row_counts`, but of clusters where there are any."""
    if is_independent(source):
        return row_counts(source, target)
    return _counts(sample_of(source, target))


def check_folds(source: Source, target: Hashable) -> None:
    """Refuse leave-one-out, of rows or of groups that each have one class."""
    # A small cohort may have one row in each of ten ordinary folds.
    source = source.all_targets
    while isinstance(source, Cohort):
        source = source.whole
    if len(source.outline.folds) < min(_MANY_FOLDS, source.outline.size):
        return
    positives, negatives = source.fold_sizes(target)
    if not np.any((positives > 0) & (negatives > 0)):
        raise NoInterval(_LEAVE_ONE_OUT)


def check_enough(source: Source, target: Hashable) -> None:
    """Refuse leave-one-out, and a class of one unit, whose spread cannot be known."""
    check_folds(source, target)
    for side, count in zip(("positive", "negative"), unit_counts(source, target)[0], strict=True):
        if count < 2:
            clustered = source.outline.sampling == "clustered"
            units = f"clusters with {side} rows" if clustered else f"{side} rows"
            has = "only 1" if count else "none"
            raise NoInterval(f"An interval needs at least 2 {units}, and there is {has}.")


def notes_on(source: Source, target: Hashable) -> tuple[str, ...]:
    """What a reader should know of an interval or a test that relies on a large sample."""
    counts, effective = unit_counts(source, target)
    fewest = round(min(effective))
    if fewest >= FEW_UNITS:
        return ()
    units = plural(fewest, "cluster" if source.outline.sampling == "clustered" else "row")
    size = "has only" if fewest == min(counts) else "weighs as only"
    return (f"One class {size} {units}, so the interval is rough.",)
