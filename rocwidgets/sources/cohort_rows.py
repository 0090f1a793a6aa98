"""One cohort of a larger set of rows, as a source of its own."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from itertools import combinations

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.follow_up import FollowUp
from rocwidgets.sources.outline import Outline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.row_source import RowSource, sort_curve
from rocwidgets.sources.rows import Rows, Splits
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.support.caching import cached, cached_property

MAX_COHORTS = 500


class Shared(Enum):
    """A mark, in a column of cohorts, for rows that belong to each, as bona fide trials do."""

    ROWS = "shared rows"


def _parts(key: Hashable) -> tuple[Hashable, ...]:
    return key if isinstance(key, tuple) else (key,)


def is_shared(key: Hashable) -> bool:
    """Return whether `key` marks shared rows, and so is no cohort of its own."""
    return any(part is Shared.ROWS for part in _parts(key))


def _members(column: Categories, code: int) -> Bools:
    """Return True at a cohort's own rows, and at the shared rows that fit its other columns."""
    members: Bools = column.codes == code
    parts = _parts(column.values[code])
    for other_code, other_key in enumerate(column.values):
        if not is_shared(other_key):
            continue
        pairs = zip(_parts(other_key), parts, strict=True)
        if all(other_part in (Shared.ROWS, part) for other_part, part in pairs):
            members |= column.codes == other_code
    return members


@dataclass(frozen=True, eq=False, kw_only=True)
class CohortOutline(Outline):
    """The outline of a cohort. It keeps the targets of the `whole`, even those without rows."""

    whole: Outline

    @classmethod
    def within(
        cls,
        whole: Outline,
        *,
        class_weights: Floats,
        folds: tuple[Hashable, ...],
        size: int,
        multilabel_weight: float | None = None,
        known_weights: Floats | None = None,
        follow_up: FollowUp | None = None,
    ) -> "CohortOutline":
        """Return a cohort's outline, with the classes and the classifiers of the `whole`."""
        return cls(
            classes=whole.classes,
            class_weights=class_weights,
            pos_label=whole.pos_label,
            scores=whole.scores,
            folds=folds,
            size=size,
            sampling=whole.sampling,
            multilabel_weight=multilabel_weight,
            known_weights=known_weights,
            follow_up=follow_up,
            whole=whole,
        )

    @cached_property
    def targets(self) -> tuple[Hashable, ...]:
        return self.whole.targets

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
        Source.__init__(self)  # It keeps no rows of its own.
        self.whole = whole
        self.column = column
        self._code = code

    @property
    def positions(self) -> Ints:
        """The positions of its rows among those of the whole."""
        return np.flatnonzero(_members(self.column, self._code))

    @property
    def rows(self) -> Rows:
        return _rows_of(self.whole, self.column, self._code)

    @property
    def provenance(self) -> Provenance:
        return self.whole.provenance

    @property
    def _needs_no_weights(self) -> bool:
        """Whether labels and scores are all that its curves need."""
        rows = self.whole.rows
        unweighted = rows.merged_weights is None and rows.target_weights is None
        return unweighted and rows.times_scored is None

    @cached_property
    def _outline(self) -> Outline:
        rows = self.whole.rows
        positions = self.positions
        weights = None if rows.weights is None else rows.weights[positions]
        # Censoring is estimated on the cohort's own rows.
        truth = _truth_at(rows, positions) if rows.timeline is None else self.rows
        return CohortOutline.within(
            self.whole.outline,
            class_weights=truth.class_weights(weights),
            known_weights=truth.known_weights(weights),
            folds=() if rows.folds is None else rows.folds.where(positions).values,
            size=len(positions),
            multilabel_weight=truth.multilabel_weight(weights),
            follow_up=truth.follow_up,
        )

    def merged(self, classifier: str, target: Hashable) -> RankedCurve:
        if not self._needs_no_weights:
            return super().merged(classifier, target)
        rows = self.whole.rows
        positions = self.positions
        scores, lower = rows.scores[classifier].towards(target)
        return sort_curve(scores[positions], rows.is_class(target)[positions], None, lower)

    def reversible(self, classifier: str) -> bool:
        return self.whole.reversible(classifier)

    @property
    def _splits(self) -> Splits | None:
        return self.whole.rows.splits

    @property
    def test_to_train(self) -> float:
        return self.whole.test_to_train


def _truth_at(rows: Rows, positions: Ints) -> Rows:
    """Return the labels of these rows without their scores, which would be most of the copy."""
    return Rows(
        labels=rows.labels[positions],
        scores={},
        pos_label=None,
        members=None if rows.members is None else rows.members[positions],
        target_weights=None if rows.target_weights is None else rows.target_weights[positions],
    )


# Copies for all cohorts would double the memory. Work goes through them one after another.
@cached(2)
def _rows_of(whole: Source, column: Categories, code: int, /) -> Rows:
    rows = replace(whole.rows.where(_members(column, code)), dropped=0, cohorts=None)
    return rows.with_censoring_estimated()


def censored_within(whole: Source, column: Categories) -> Source:
    """Return the same follow-up, with censoring estimated within each cohort of `column`.

    The cohorts' counts then add up to those of all rows. Rows without a cohort are not in `whole`.
    """
    cohorts = column[column.codes >= 0]
    source = RowSource(replace(whole.rows, cohorts=cohorts).with_censoring_estimated())
    source.rows_id = whole.rows_id
    return source


def split_rows(whole: Source, column: Categories) -> dict[Hashable, Source]:
    """Return a source for each value of `column`, which has an entry for each row of `whole`."""
    return {
        key: CohortRows(whole, column, code)
        for code, key in enumerate(column.values)
        if not is_shared(key)
    }


def sharing_rows(sources: Mapping[Hashable, Source]) -> tuple[Hashable, Hashable] | None:
    """Return two cohorts that are known to have rows in common, or None if there are none."""
    sources = {key: source.all_targets for key, source in sources.items()}
    keys_by_origin: dict[int, list[Hashable]] = {}
    for key, source in sources.items():
        keys_by_origin.setdefault(origin_id(source), []).append(key)
    for keys in keys_by_origin.values():
        if _of_one_split([sources[key] for key in keys]):
            continue
        for a, b in combinations(keys, 2):
            if _overlap(sources[a], sources[b]):
                return a, b
    return None


def _of_one_split(sources: list[Source]) -> bool:
    """Return whether these are different cohorts of one column, and so cannot overlap."""
    cohorts = [source for source in sources if isinstance(source, Cohort)]
    columns = {cohort.column for cohort in cohorts}
    if len(cohorts) < len(sources) or len(columns) > 1:
        return False
    distinct = len({source.rows_id for source in sources}) == len(sources)
    return distinct and not _has_shared_rows(columns.pop())


def _has_shared_rows(column: Categories) -> bool:
    return any(map(is_shared, column.values))


def lineage(source: Source) -> list[Source]:
    """Return a source, then the one that it is a cohort of, and so on."""
    source = source.all_targets
    return [source, *lineage(source.whole)] if isinstance(source, Cohort) else [source]


def origin_id(source: Source) -> int:
    """Return the `rows_id` of the rows that were passed in, of which `source` may be a cohort."""
    return lineage(source)[-1].rows_id


def is_within(source: Source, rows_id: int) -> bool:
    """Return whether `source` has the rows with this `rows_id`, or is a cohort of them."""
    return any(ancestor.rows_id == rows_id for ancestor in lineage(source))


def _overlap(a: Source, b: Source) -> bool:
    if not (isinstance(a, CohortRows) and isinstance(b, CohortRows)):
        return is_within(a, b.rows_id) or is_within(b, a.rows_id)
    if a.column is b.column and not _has_shared_rows(a.column):
        return a._code == b._code
    return bool(np.isin(_positions_in_origin(a), _positions_in_origin(b)).any())


def _positions_in_origin(source: CohortRows) -> Ints:
    """Return the positions of a cohort's rows among the rows that were passed in."""
    if isinstance(source.whole, CohortRows):
        return _positions_in_origin(source.whole)[source.positions]
    return source.positions
