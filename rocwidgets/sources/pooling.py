"""Join the rows of separate cohorts into one source."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.categories import Categories, code_type, plain, sorted_values
from rocwidgets.sources.cohort_rows import sharing_rows
from rocwidgets.sources.details import PooledDetails
from rocwidgets.sources.follow_up import Timeline
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.rows import RowIndex, Rows, Splits
from rocwidgets.sources.scores import Scores
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.text.formatting import listing


@dataclass(frozen=True, eq=False)
class CohortIndex:
    """The names of pooled rows. Each is a pair of its cohort and its name in that cohort."""

    keys: Sequence[Hashable]
    indexes: Sequence[RowIndex]
    # The position of each cohort's first row.
    starts: Ints

    def __getitem__(self, positions: Ints) -> list[tuple[Hashable, Hashable]]:
        parts = np.split(positions, positions.searchsorted(self.starts[1:]))
        pairs: list[tuple[Hashable, Hashable]] = []
        for key, index, start, part in zip(
            self.keys, self.indexes, self.starts, parts, strict=True
        ):
            names = part - start if index is None else index[part - start]
            pairs.extend((key, plain(name)) for name in names)
        return pairs


def pool(sources: Mapping[Hashable, Source]) -> Source:
    """Return one source with the rows of these comparable cohorts, without their folds."""
    parts = _rows_to_pool(sources)
    first = parts[0]
    classes = first.labels.values
    labels = np.concatenate([part.labels.arranged(classes).codes for part in parts])

    # Positions count through the cohorts' inputs as if those stood one after another.
    input_sizes = [part.input_size or len(part) for part in parts]
    starts = np.cumsum([0, *input_sizes[:-1]])
    positions = np.concatenate(
        [start + _input_positions(part) for start, part in zip(starts, parts, strict=True)]
    )
    splits = None
    if any(part.times_scored is not None for part in parts):
        # There are no folds, but a case that was scored several times must still count once.
        splits = Splits(Categories((), labels[:0]), positions, repeat_of_fold={}, test_to_train=1)

    details = [part.details for part in parts]
    rows = Rows(
        labels=Categories(classes, labels),
        scores={name: _scores([part.scores[name] for part in parts]) for name in first.scores},
        pos_label=first.pos_label,
        members=None if first.members is None else _members(parts, classes),
        target_weights=_target_weights(parts, classes),
        timeline=_timeline(parts),
        sample_weight=_weights(parts, [part.sample_weight for part in parts]),
        counts=_weights(parts, [part.counts for part in parts]),
        clusters=_clusters(parts, positions),
        value=_values(parts),
        input_positions=positions,
        input_size=sum(input_sizes),
        index=CohortIndex(list(sources), [part.index for part in parts], starts),
        details=PooledDetails(details, starts) if any(details) else None,
        splits=splits,
        unpaired=next((part.unpaired for part in parts if part.unpaired), None),
        provenance=Provenance(f"the cohorts {listing(sources)}", len(positions)),
    )
    return RowSource(rows)


def _rows_to_pool(sources: Mapping[Hashable, Source]) -> list[Rows]:
    """Return the rows of each cohort, or refuse cohorts that cannot be pooled."""
    refusal = "The cohorts cannot be taken together"
    if pair := sharing_rows(sources):
        raise ValueError(f"{refusal}, as {pair[0]!r} and {pair[1]!r} have rows in common.")
    try:
        parts = [source.all_targets.rows for source in sources.values()]
    except NoRows:
        raise ValueError(
            f"{refusal}, as separate lazy frames are counted in different bins. Choose on one "
            "cohort, or make the cohorts from one frame with a column that names them."
        ) from None
    if len({part.sample_weight is None for part in parts}) > 1:
        raise ValueError(f"{refusal}, as only some have sampling weights. Choose on one cohort.")
    return parts


def _input_positions(rows: Rows) -> Ints:
    return np.arange(len(rows)) if rows.input_positions is None else rows.input_positions


def _members(parts: Sequence[Rows], classes: Sequence[Hashable]) -> Bools:
    tables = [np.column_stack([part.is_class(label) for label in classes]) for part in parts]
    return np.concatenate(tables)


def _target_weights(parts: Sequence[Rows], classes: Sequence[Hashable]) -> Bools | Floats | None:
    if all(part.target_weights is None for part in parts):
        return None
    tables = [
        np.column_stack([part.weights_of_target(label) for label in classes]) for part in parts
    ]
    return cast(Bools | Floats, np.concatenate(tables))


def _timeline(parts: Sequence[Rows]) -> Timeline | None:
    """Join the times and the status. Each part keeps the censoring weights of its own rows."""
    timelines = [part.timeline for part in parts if part.timeline is not None]
    if not timelines:
        return None
    labels = sorted_values(list({label for each in timelines for label in each.status.values}))
    codes = np.concatenate([each.status.arranged(labels).codes for each in timelines])
    times = np.concatenate([each.times for each in timelines])
    reaches = [
        np.full(len(each.times), each.reach) if each.cohort_reach is None else each.cohort_reach
        for each in timelines
    ]
    status = Categories(tuple(labels), codes)
    return replace(timelines[0], times=times, status=status, cohort_reach=np.concatenate(reaches))


def _scores(parts: Sequence[Scores]) -> Scores:
    """Join one classifier's scores, keeping the columns that every part has."""
    first = parts[0]
    classes = tuple(
        label for label in first.classes if all(label in part.classes for part in parts)
    )
    tables = [part.values[:, list(map(part.classes.index, classes))] for part in parts]
    same_thresholds = all(part.thresholds == first.thresholds for part in parts)
    thresholds = first.thresholds if same_thresholds else dict.fromkeys(classes)
    grades = first.grades if all(part.grades == first.grades for part in parts) else ()
    values = np.concatenate(tables)
    return replace(
        first,
        values=values,
        classes=classes,
        thresholds=thresholds,
        grades=grades,
        serves_all_horizons=any(part.serves_all_horizons for part in parts),
    )


def _weights(parts: Sequence[Rows], columns: Sequence[Floats | None]) -> Floats | None:
    """Join a column of weights from each part. The rows of a part without one weigh 1."""
    if all(column is None for column in columns):
        return None
    filled = [
        np.ones(len(part)) if column is None else column
        for part, column in zip(parts, columns, strict=True)
    ]
    return np.concatenate(filled)


def _values(parts: Sequence[Rows]) -> Floats | None:
    """Join what flagging each row earns, if every part says so."""
    values = [part.value for part in parts if part.value is not None]
    return np.concatenate(values) if len(values) == len(parts) else None


def _clusters(parts: Sequence[Rows], positions: Ints) -> Categories | None:
    """Join the clusters by name. In a cohort without clusters, each case is one."""
    columns = [part.clusters for part in parts if part.clusters]
    names = tuple(dict.fromkeys(name for column in columns for name in column.values))
    if not names:
        return None
    codes = positions + len(names)
    start = 0
    for part in parts:
        if part.clusters is not None:
            codes[start : start + len(part)] = part.clusters.arranged(names).codes
        start += len(part)
    distinct, codes = np.unique(codes, return_inverse=True)
    return Categories(tuple(range(len(distinct))), codes.astype(code_type(len(distinct))))
