"""Which rows chose a point, and whether two sets of rows have some in common."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from rocwidgets.core.arrays import Floats
from rocwidgets.core.caching import cached
from rocwidgets.core.origin import Origin, Tuning, fingerprint_of
from rocwidgets.core.point import Costs, OperatingPoint
from rocwidgets.core.ranking import Ranking
from rocwidgets.inference.case import Case
from rocwidgets.sources.cohorts import MAX_COHORTS, Cohort, origin_id, sharing_rows
from rocwidgets.sources.pooling import pool
from rocwidgets.sources.source import RowSource, Source

# Scores of which so many are distinct do not meet in other rows by chance.
_UNTIED = 0.99
_FEWEST_IN_COMMON = 10
# Nor do so many rows have the very same scores and labels, unless there are only a few grades.
_FEWEST_ALIKE = 50
_SAMPLE_SIZE = 200


def had_say(case: Case, point: OperatingPoint) -> bool:
    """Tell whether the rows of `case` are known to have helped choose the threshold of `point`."""
    return rows_that_chose(point.origin, (case,)) is not None


def rows_that_chose(origin: Origin, cohorts: tuple[Case, ...]) -> Case | None:
    """Find a point's rows among the cohorts, the rows that they were cut from, or all together."""
    if origin.tuning is None:
        return None
    return _rows_that_chose(cohorts[0].source, cohorts, origin.chosen_on, origin.tuning)


@cached(lambda source: len(source.outline.scores) + 1)
def _rows_that_chose(
    _: Source, cohorts: tuple[Case, ...], rows_id: int, tuning: Tuning, /
) -> Case | None:
    by_identity = (case for case in cohorts if case.source.rows_id == rows_id)
    by_content = (
        case
        for case in _candidates(cohorts, tuning)
        if case.source.rows_id == rows_id or tuning.is_of(case.curve)
    )
    return next(chain(by_identity, by_content), None)


def _candidates(cohorts: tuple[Case, ...], tuning: Tuning) -> Iterator[Case]:
    yield from cohorts
    classifier = cohorts[0].classifier
    target = cohorts[0].target
    for case in cohorts:
        source = case.source
        while isinstance(source, Cohort):
            source = source.whole
            yield Case(source, classifier, target)
    # Pooling copies the rows, so see first whether they are as many as chose.
    points = [case.curve.point(case.curve.flag_nothing, Costs()) for case in cohorts]
    as_many = math.isclose(sum(point.fn for point in points), tuning.positives)
    if len(cohorts) > 1 and as_many:
        with suppress(ValueError):  # Rows that cannot be pooled have chosen nothing together.
            yield Case(pool(dict(enumerate(case.source for case in cohorts))), classifier, target)


def share_rows(a: Case, b: Case) -> bool:
    """Tell whether two cases of one classifier are known, or evident, to have rows in common."""
    return _share_rows(a.source, a, b)


@cached(MAX_COHORTS + 1)
def _share_rows(_: Source, a: Case, b: Case, /) -> bool:
    return sharing_rows({0: a.source, 1: b.source}) is not None or scores_recur(a, b)


def scores_recur(a: Case, b: Case) -> bool:
    """Tell whether rows that were opened separately have more equal scores than chance gives."""
    if origin_id(a.source) == origin_id(b.source):
        return False
    if not (isinstance(a.source, RowSource) and isinstance(b.source, RowSource)):
        return False
    smaller, larger = sorted((a, b), key=lambda case: case.curve.size)
    if smaller.curve.size >= _FEWEST_ALIKE and fingerprint_of(a.curve) == fingerprint_of(b.curve):
        return True
    step = smaller.curve.size // _SAMPLE_SIZE + 1
    sampled = 0
    in_common = 0
    for few, many in zip(_classes(smaller), _untied_classes(larger.source, larger), strict=True):
        if many is not None:
            sample = np.unique(few.values[::step])
            nearest = many.take(many.searchsorted(sample), mode="clip")
            sampled += len(sample)
            in_common += int(np.count_nonzero(nearest == sample))
    return in_common >= max(_FEWEST_IN_COMMON, sampled / 10)


def _classes(case: Case) -> tuple[Ranking, Ranking]:
    return case.curve.positives, case.curve.negatives


@cached(lambda source: len(source.outline.scores))
def _untied_classes(_: Source, case: Case, /) -> list[Floats | None]:
    """Return each class's sorted scores, or None where they are too often tied to be evidence."""
    return [
        side.values if len(side) and len(side.steps()[0]) > _UNTIED * len(side) else None
        for side in _classes(case)
    ]
