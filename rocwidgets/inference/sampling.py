"""How the rows were sampled, and what follows from that for every interval and test."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.units import Members, Sample
from rocwidgets.sources.cohort_rows import lineage
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import plural

# The confidence level of intervals, unless the user gives another.
LEVEL = 0.95
# Whatever comes in a pair, one for each class, is indexed by these. The index is called a side.
POSITIVES = 0
NEGATIVES = 1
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


class ClassSizes(NamedTuple):
    """The numbers of positives and of negatives. Only the `effective` ones allow for weights."""

    actual: list[int]
    effective: list[float]


def is_independent(source: Source) -> bool:
    """Tell whether the weights of a curve count independent rows."""
    return source.outline.sampling == "plain"


def inflation(source: Source, retraining: bool) -> float:
    """Return what a variance is multiplied by to allow for folds that share training rows."""
    return _RETRAINING if retraining and len(source.outline.folds) > 1 else 1.0


def method_name(source: Source, method: str, inflation: float) -> str:
    """Return the name `method`, followed by all that it allowed for."""
    name = method
    if "cluster" not in method:
        name += _QUALIFIERS[source.outline.sampling]
    if inflation > 1:
        name += ", allowing for retraining"
    return name


def single_rows(source: Source) -> Rows:
    """Return the source's rows, or raise `NoInterval` if it holds only counts in bins."""
    try:
        return source.rows
    except ValueError as problem:
        raise NoInterval(str(problem)) from problem


def row_scores(source: Source, name: str, target: Hashable) -> Floats:
    """Return the scores of the classifier `name` for `target`, row by row."""
    return single_rows(source.for_target(target)).scores[name].towards(target)[0]


def sample_of(source: Source, target: Hashable) -> Sample:
    """Return the independent units of each class, among the rows that count for `target`."""
    return _cached_sample(source.all_targets, target)


@cached(1)
def _cached_sample(source: Source, target: Hashable, /) -> Sample:
    rows = single_rows(source.for_target(target))
    return _sample(rows, target, None if rows.clusters is None else rows.clusters.codes)


def _sample(rows: Rows, target: Hashable, clusters: Ints | None) -> Sample:
    """Group the rows into units: by `clusters` if given, or else each row with its repeats."""
    # Counted rows are independent copies, unless they lie within a cluster.
    copies = rows.counts if clusters is None else None
    weights = rows.sample_weight if clusters is None else rows.weights
    unit_of_row = clusters
    if rows.times_scored is not None:
        weights = (1.0 if weights is None else weights) / rows.times_scored
        unit_of_row = rows.input_positions if clusters is None else clusters
    is_positive = rows.is_class(target)
    rows_by_class = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    if unit_of_row is not None:
        return _sample_of_units(rows_by_class, unit_of_row, weights, copies)
    positives, negatives = (
        Members(class_rows, _take(weights, class_rows), None, _take(copies, class_rows))
        for class_rows in rows_by_class
    )
    return Sample(positives, negatives)


def _sample_of_units(
    rows_by_class: tuple[Ints, Ints],
    unit_of_row: Ints,
    weights: Floats | None,
    copies: Floats | None,
) -> Sample:
    """Return the sample, in which each class numbers the units that it has from 0."""
    unit_count = int(unit_of_row.max(initial=0)) + 1
    has_class = [np.bincount(unit_of_row[rows], minlength=unit_count) > 0 for rows in rows_by_class]
    numberings = [has_this_class.cumsum() - 1 for has_this_class in has_class]
    members = []
    for rows, numbering in zip(rows_by_class, numberings, strict=True):
        units = numbering[unit_of_row[rows]]
        copies_of_units = None
        if copies is not None:
            copies_of_units = np.zeros(numbering[-1] + 1)
            copies_of_units[units] = copies[rows]
        members.append(Members(rows, _take(weights, rows), units, copies_of_units))
    has_both = has_class[POSITIVES] & has_class[NEGATIVES]
    shared = None
    if has_both.any():
        shared = numberings[POSITIVES][has_both], numberings[NEGATIVES][has_both]
    return Sample(members[POSITIVES], members[NEGATIVES], shared)


def _take(column: Floats | None, rows: Ints) -> Floats | None:
    return None if column is None else column[rows]


def join_classes(sample: Sample, of_positives: Floats, of_negatives: Floats) -> Floats:
    """Return a value for each unit from those in each class, added up where a unit has both."""
    if sample.shared is None:
        return np.concatenate([of_positives, of_negatives])
    among_positives, among_negatives = sample.shared
    joined = np.concatenate([of_positives, np.delete(of_negatives, among_negatives)])
    joined[among_positives] += of_negatives[among_negatives]
    return joined


def unit_copies(sample: Sample) -> Floats | float:
    """Return how many independent units each value of `join_classes` stands for."""
    if sample.positives.copies is None or sample.negatives.copies is None:
        return 1.0
    return np.concatenate([sample.positives.copies, sample.negatives.copies])


@cached(8)
def row_counts(source: Source, target: Hashable, /) -> ClassSizes:
    """Return the rows of each class. A repeated row counts once, and a counted row as many."""
    outline = source.outline
    if is_independent(source):
        positives = outline.class_weights[outline.classes.index(target)]
        counts = [round(positives), round(outline.total_weight(target) - positives)]
        return ClassSizes(counts, [float(count) for count in counts])
    rows = single_rows(source.for_target(target))
    if rows.clusters is None:
        return _sizes_of(sample_of(source, target))
    return _sizes_of(_sample(rows, target, None))


def real_rows(source: Source, target: Hashable) -> list[int]:
    """Return the actual numbers of positives and negatives, which a binned source knows too."""
    return source.class_rows(target) or row_counts(source, target).actual


def unit_counts(source: Source, target: Hashable) -> ClassSizes:
    """Return the clusters of each class where there are any, and else its rows."""
    if is_independent(source):
        return row_counts(source, target)
    return _sizes_of(sample_of(source, target))


def _sizes_of(sample: Sample) -> ClassSizes:
    return ClassSizes(
        actual=[members.count for members in sample.classes],
        effective=[members.effective_count for members in sample.classes],
    )


def check_folds(source: Source, target: Hashable) -> None:
    """Refuse leave-one-out, of rows or of groups that each have one class."""
    # A small cohort may have one row in each of ten ordinary folds.
    source = lineage(source)[-1]
    if len(source.outline.folds) < min(_MANY_FOLDS, source.outline.size):
        return
    positives, negatives = source.fold_sizes(target)
    if not np.any((positives > 0) & (negatives > 0)):
        raise NoInterval(_LEAVE_ONE_OUT)


def check_enough(source: Source, target: Hashable) -> None:
    """Refuse leave-one-out, and a class of one unit, whose spread cannot be known."""
    check_folds(source, target)
    counts = unit_counts(source, target).actual
    for class_name, count in zip(("positive", "negative"), counts, strict=True):
        if count < 2:
            is_clustered = source.outline.sampling == "clustered"
            units = f"clusters with {class_name} rows" if is_clustered else f"{class_name} rows"
            how_many = "only 1" if count else "none"
            raise NoInterval(f"An interval needs at least 2 {units}, and there is {how_many}.")


def notes_on(source: Source, target: Hashable) -> tuple[str, ...]:
    """Return what a reader should know of an interval or a test that relies on a large sample."""
    follow_up = source.outline.follow_up
    if follow_up is not None and (shortage := follow_up.shortage(target)):
        return (shortage,)
    sizes = unit_counts(source, target)
    fewest = round(min(sizes.effective))
    if fewest >= FEW_UNITS:
        return ()
    units = plural(fewest, "cluster" if source.outline.sampling == "clustered" else "row")
    verb = "has only" if fewest == min(sizes.actual) else "weighs as only"
    return (f"One class {verb} {units}, so the interval is rough.",)
