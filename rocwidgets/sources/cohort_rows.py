"""One cohort of a larger set of rows, as a source of its own."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields, replace
from enum import Enum
from itertools import combinations
from typing import Any

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows, Splits
from rocwidgets.sources.source import Outline, RowSource, Source, sort_curve
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.support.caching import cached, cached_property

MAX_COHORTS = 500


class Shared(Enum):
    """Stands in a column of cohorts for rows that are in each, as bona fide trials by attack."""

    ROWS = "shared rows"


def _parts(key: Hashable) -> tuple[Hashable, ...]:
    return key if isinstance(key, tuple) else (key,)


def is_shared(key: Hashable) -> bool:
    """Return whether `key` marks shared rows, and so is no cohort of its own."""
    return any(part is Shared.ROWS for part in _parts(key))


def _members(column: Categories, code: int) -> Bools:
    """Return True at a cohort's own rows, and at the shared rows that fit its other columns."""
    members: Bools = column.codes == code
    own = _parts(column.values[code])
    for other_code, other in enumerate(column.values):
        pairs = zip(_parts(other), own, strict=True)
        if is_shared(other) and all(part in (Shared.ROWS, wanted) for part, wanted in pairs):
            members |= column.codes == other_code
    return members


def _fields_of(outline: Outline) -> dict[str, Any]:
    return {field.name: getattr(outline, field.name) for field in fields(Outline)}


@dataclass(frozen=True, eq=False, kw_only=True)
class CohortOutline(Outline):
    """A cohort keeps the targets of the `whole`, even where it has no row of one."""

    whole: Outline

    @classmethod
    def within(cls, whole: Outline, **own: Any) -> "CohortOutline":
        """The outline of a cohort, which differs from that of the `whole` in what is its `own`."""
        shared = _fields_of(whole)
        shared.update(own, dropped=0, missing={})
        return cls(**shared, whole=whole)

    @cached_property
    def targets(self) -> tuple[Hashable, ...]:
        return self.whole.targets

    @cached_property
    def with_curves(self) -> tuple[Hashable, ...]:
        alone = Outline(**_fields_of(self))
        own = alone.targets if len(self.weight_of) > 1 or self.multilabel_weight else ()
        return tuple(label for label in self.targets if label in own)

    @property
    def first_target(self) -> Hashable:
        return self.whole.first_target

    def other_than(self, target: Hashable) -> Hashable:
        return self.whole.other_than(target)


class Cohort:
    """A source whose rows are some of those of `whole`: the ones with one value in `column`."""

    whole: Source
    column: Categories


class CohortRows(Cohort, RowSource):
    """The rows of `whole` that have one value of a column. They are copied only where needed."""

    def __init__(self, whole: Source, column: Categories, code: int) -> None:
        Source.__init__(self)
        self.whole, self.column, self._code = whole, column, code

    @property
    def positions(self) -> Ints:
        """Where its rows are among those of the whole."""
        return np.flatnonzero(_members(self.column, self._code))

    @property
    def rows(self) -> Rows:
        return _rows_of(self.whole, self.column, self._code)

    @property
    def provenance(self) -> Provenance:
        return self.whole.provenance

    @property
    def _is_bare(self) -> bool:
        """Whether labels and scores are all that its curves need."""
        rows = self.whole.rows
        unweighted = rows.merged_weights is None and rows.target_weights is None
        return unweighted and rows.times_scored is None

    @cached_property
    def _outline(self) -> Outline:
        rows, at = self.whole.rows, self.positions
        weights = None if rows.weights is None else rows.weights[at]
        total = len(at) if weights is None else float(weights.sum())
        members = None if rows.members is None else rows.members[at]
        target_weights = None if rows.target_weights is None else rows.target_weights[at]
        truth = Rows(rows.labels[at], {}, None, members, target_weights)
        return CohortOutline.within(
            self.whole.outline,
            class_weights=truth.class_weights(weights),
            known_weights=truth.known_weights(weights),
            folds=() if rows.folds is None else rows.folds.where(at).values,
            size=len(at),
            multilabel_weight=None if members is None else total,
        )

    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        if not self._is_bare:
            return super().merged(classifier, target)
        rows, at = self.whole.rows, self.positions
        scores, lower = rows.scores[classifier].towards(target)
        return sort_curve(scores[at], rows.is_class(target)[at], None, lower)

    def reversible(self, classifier: str) -> bool:
        return self.whole.reversible(classifier)

    @property
    def _splits(self) -> Splits | None:
        return self.whole.rows.splits

    @property
    def test_to_train(self) -> float:
        return self.whole.test_to_train


# Copies for all cohorts would double the memory. Work goes through them one after another.
@cached(2)
def _rows_of(whole: Source, column: Categories, code: int, /) -> Rows:
    return replace(whole.rows.where(_members(column, code)), dropped=0)


def split_rows(whole: Source, column: Categories) -> dict[Hashable, Source]:
    """A source for each value of `column`, which has an entry for each of the rows of `whole`."""
    return {
        key: CohortRows(whole, column, code)
        for code, key in enumerate(column.values)
        if not is_shared(key)
    }


def sharing_rows(sources: Mapping[Hashable, Source]) -> tuple[Hashable, Hashable] | None:
    """Two cohorts that are known to have rows in common, if there are any."""
    sources = {key: source.all_targets for key, source in sources.items()}
    by_root: dict[int, list[Hashable]] = {}
    for key, source in sources.items():
        by_root.setdefault(origin_id(source), []).append(key)
    for keys in by_root.values():
        if _of_one_split([sources[key] for key in keys]):
            continue
        for a, b in combinations(keys, 2):
            if _overlap(sources[a], sources[b]):
                return a, b
    return None


def _of_one_split(sources: list[Source]) -> bool:
    """Whether these are different cohorts of one column, which spares a look at each pair."""
    columns = {source.column if isinstance(source, Cohort) else None for source in sources}
    distinct = len({source.rows_id for source in sources}) == len(sources)
    column = columns.pop()
    return distinct and not columns and column is not None and not _has_shared_rows(column)


def _has_shared_rows(column: Categories) -> bool:
    return any(map(is_shared, column.values))


def _lineage(source: Source) -> list[Source]:
    """A source, then the one that it is a cohort of, and so on."""
    source = source.all_targets
    return [source, *_lineage(source.whole)] if isinstance(source, Cohort) else [source]


def origin_id(source: Source) -> int:
    """The `rows_id` of the rows that were passed in, of which `source` may be a cohort."""
    return _lineage(source)[-1].rows_id


def is_within(source: Source, rows_id: int) -> bool:
    """Whether `source` has the rows with this `rows_id`, or is a cohort of them."""
    return any(each.rows_id == rows_id for each in _lineage(source))


def _overlap(a: Source, b: Source) -> bool:
    if not (isinstance(a, CohortRows) and isinstance(b, CohortRows)):
        return is_within(a, b.rows_id) or is_within(b, a.rows_id)
    if a.column is b.column and not _has_shared_rows(a.column):
        return a._code == b._code
    return bool(np.isin(_in_root(a), _in_root(b)).any())


def _in_root(source: CohortRows) -> Ints:
    whole = source.whole
    return _in_root(whole)[source.positions] if isinstance(whole, CohortRows) else source.positions
