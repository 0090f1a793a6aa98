"""Find which rows chose a point, and whether two sets of rows have some in common."""

import copy
import math
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from rocwidgets.core.curves.fingerprint import fingerprint_of
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.handoff.origin import Origin, Tuning
from rocwidgets.inference.case import Case
from rocwidgets.sources.cohort_rows import MAX_COHORTS, lineage, origin_id, sharing_rows
from rocwidgets.sources.pooling import pool
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached

# Scores of which so many are distinct do not meet in other rows by chance.
_UNTIED = 0.99
# Rows are taken to be shared where so many scores recur, and so large a share of those sampled.
_FEWEST_IN_COMMON = 10
_SHARE_IN_COMMON = 0.1
# Fewer rows with a few grades could have the very same scores and labels by chance.
_FEWEST_ALIKE = 50
_SAMPLE_SIZE = 200
# Each split that is remembered holds a code for every row.
_SPLITS_REMEMBERED = 8


def remember_parts(whole: Source, parts: Iterable[Source]) -> None:
    """Note that `whole` holds the rows of `parts`, so that it knows a point that one chose."""
    # A copy leaves out the curves, which must not outlive their cohort.
    by_id = {part.rows_id: copy.copy(part) for part in parts}
    for source in lineage(whole):
        _splits_of(source).append(by_id)


@cached(1)
def _splits_of(_: Source, /) -> deque[dict[int, Source]]:
    """Return the latest splits of a source, each as its parts by their `rows_id`."""
    return deque(maxlen=_SPLITS_REMEMBERED)


def _part_of(whole: Source, rows_id: int) -> Source | None:
    """Return the remembered part of `whole` that has this `rows_id`, if there is one."""
    splits = list(_splits_of(whole.all_targets))
    return next((parts[rows_id] for parts in splits if rows_id in parts), None)


def had_say(case: Case, point: OperatingPoint) -> bool:
    """Tell whether the rows of `case` are known to have helped choose the threshold of `point`."""
    chooser = rows_that_chose(point.origin, (case,))
    return chooser is not None and share_rows(chooser, case)


def rows_that_chose(origin: Origin, cohorts: tuple[Case, ...]) -> Case | None:
    """Find the rows that chose a point, if they are related to these cohorts.

    They may be a cohort, the rows that it was cut from, another cut of those, or all together.
    """
    if origin.tuning is None:
        return None
    source = _source_that_chose(cohorts[0].source, cohorts, origin.chosen_on, origin.tuning)
    return None if source is None else Case(source, cohorts[0].classifier, cohorts[0].target)


@cached(lambda source: len(source.outline.scores) + 1)
def _source_that_chose(
    _: Source, cohorts: tuple[Case, ...], rows_id: int, tuning: Tuning, /
) -> Source | None:
    def has_the_scores(source: Source) -> bool:
        curve = Case(source, cohorts[0].classifier, cohorts[0].target).curve
        return fingerprint_of(curve) == tuning.fingerprint

    sources = [case.source.all_targets for case in cohorts]
    wholes = [whole for source in sources for whole in lineage(source)]
    related = dict.fromkeys([*sources, *wholes])
    for source in related:
        if source.rows_id == rows_id:
            return source
    # A point that was stored, or whose rows were opened again, knows them only by their scores.
    for source in related:
        if has_the_scores(source):
            return source
    for source in related:
        if (part := _part_of(source, rows_id)) is not None:
            return part
    # Pooling copies the rows, so see first whether they are as many as those that chose.
    positives = sum(case.curve.point(case.curve.flag_nothing, Costs()).fn for case in cohorts)
    if len(cohorts) > 1 and math.isclose(positives, tuning.positives):
        with suppress(ValueError):  # Rows that cannot be pooled have chosen nothing together.
            together = pool(dict(enumerate(sources)))
            remember_parts(together, sources)
            return together if has_the_scores(together) else None
    return None


def share_rows(a: Case, b: Case) -> bool:
    """Tell whether two cases of one classifier are known, or evident, to have rows in common."""
    return _share_rows(a.source, a, b)


@cached(MAX_COHORTS + 1)
def _share_rows(_: Source, a: Case, b: Case, /) -> bool:
    if _part_of(a.source, b.source.rows_id) or _part_of(b.source, a.source.rows_id):
        return True
    if origin_id(a.source) == origin_id(b.source):
        return sharing_rows({0: a.source, 1: b.source}) is not None
    return scores_recur(a, b) or _named_rows_recur(a, b)


def scores_recur(a: Case, b: Case, fewest: int = _FEWEST_IN_COMMON) -> bool:
    """Tell whether rows that were opened separately have more equal scores than chance gives."""
    if origin_id(a.source) == origin_id(b.source):
        return False
    if not (isinstance(a.source, RowSource) and isinstance(b.source, RowSource)):
        return False
    smaller, larger = sorted((a, b), key=lambda case: case.curve.size)
    same_size = smaller.curve.size == larger.curve.size >= _FEWEST_ALIKE
    if same_size and fingerprint_of(a.curve) == fingerprint_of(b.curve):
        return True
    step = smaller.curve.size // _SAMPLE_SIZE + 1
    sampled = 0
    in_common = 0
    for ranking, scores in zip(
        smaller.rankings, _untied_classes(larger.source, larger), strict=True
    ):
        if scores is not None:
            sample = np.unique(ranking.values[::step])
            nearest = scores.take(scores.searchsorted(sample), mode="clip")
            sampled += len(sample)
            in_common += int(np.count_nonzero(nearest == sample))
    return in_common >= max(fewest, sampled * _SHARE_IN_COMMON)


@cached(lambda source: len(source.outline.scores))
def _untied_classes(_: Source, case: Case, /) -> list[Floats | None]:
    """Return each class's sorted scores, or None where they are too often tied to be evidence."""
    return [ranking.values if _is_untied(ranking) else None for ranking in case.rankings]


def _is_untied(ranking: Ranking) -> bool:
    return len(ranking) > 0 and len(ranking.distinct()) > _UNTIED * len(ranking)


def _named_rows_recur(a: Case, b: Case) -> bool:
    """Tell whether rows of the same name in two pandas indexes always have the same score.

    That finds a part of a frame even where its scores are too often tied to be evidence alone.
    """
    smaller, larger = sorted((a, b), key=lambda case: case.curve.size)
    if not (isinstance(smaller.source, RowSource) and isinstance(larger.source, RowSource)):
        return False
    few = smaller.source.rows
    many = larger.source.rows
    if not all(getattr(rows.index, "is_unique", False) for rows in (few, many)):
        return False
    sample = np.arange(0, len(few), len(few) // _SAMPLE_SIZE + 1)
    names = few.index[sample if few.input_positions is None else few.input_positions[sample]]
    if names.nlevels != many.index.nlevels:
        return False
    positions = many.index.get_indexer(names)
    if many.input_positions is not None:
        row_of_position = np.full(len(many.index) + 1, -1)
        row_of_position[many.input_positions] = np.arange(len(many))
        positions = row_of_position[positions]
    in_both = positions >= 0
    scores = few.scores[a.classifier].towards(a.target)[0][sample[in_both]]
    scores_in_larger = many.scores[a.classifier].towards(a.target)[0][positions[in_both]]
    # Rows that have the commonest score, such as 0, agree by chance.
    most_tied = np.unique(scores, return_counts=True)[1].max(initial=0)
    return len(scores) - most_tied >= _FEWEST_IN_COMMON and np.array_equal(scores, scores_in_larger)
