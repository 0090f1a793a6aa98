"""Separate sets of rows as one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.categories import Categories, code_type, plain
from rocwidgets.sources.cohort_rows import sharing_rows
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows, Scores, Splits
from rocwidgets.sources.source import RowSource, Source
from rocwidgets.support.arrays import Bools, Floats, Ints
from rocwidgets.text.formatting import listing


@dataclass(frozen=True, eq=False)
class CohortIndex:
    """Calls each row by its cohort and its name there."""

    keys: Sequence[Hashable]
    indexes: Sequence[Any]
    starts: Ints

    def __getitem__(self, positions: Ints) -> list[tuple[Hashable, Any]]:
        parts = np.split(positions, positions.searchsorted(self.starts[1:]))
        return [
            (key, plain(name))
            for key, index, start, at in zip(
                self.keys, self.indexes, self.starts, parts, strict=True
            )
            for name in (at - start if index is None else index[at - start])
        ]


def pool(sources: Mapping[Hashable, Source]) -> Source:
    """The rows of cohorts that were found comparable, without their folds."""
    cannot = "The cohorts cannot be taken together"
    if shared := sharing_rows(sources):
        raise ValueError(f"{cannot}, as {shared[0]!r} and {shared[1]!r} have rows in common.")
    try:
        parts = [source.all_targets.rows for source in sources.values()]
    except NoRows:
        raise ValueError(
            f"{cannot}, as separate lazy frames are counted in different bins. Choose on one "
            "cohort, or make the cohorts from one frame with a column that names them."
        ) from None
    if len({part.sample_weight is None for part in parts}) > 1:
        raise ValueError(f"{cannot}, as only some have sampling weights. Choose on one cohort.")
    first, classes = parts[0], parts[0].labels.values
    own = [np.arange(len(part)) if part.source is None else part.source for part in parts]
    passed = [part.passed or len(part) for part in parts]
    starts = np.cumsum([0, *passed[:-1]])
    source = np.concatenate([at + start for at, start in zip(own, starts, strict=True)])
    labels = np.concatenate([part.labels.arranged(classes).codes for part in parts])
    repeated = any(part.times_scored is not None for part in parts)
    return RowSource(
        Rows(
            Categories(classes, labels),
            {name: _scores([part.scores[name] for part in parts]) for name in first.scores},
            first.pos_label,
            members=None if first.members is None else _members(parts, classes),
            target_weights=_target_weights(parts, classes),
            sample_weight=_weights(parts, "sample_weight"),
            counts=_weights(parts, "counts"),
            clusters=_clusters(parts, source),
            source=source,
            passed=sum(passed),
            index=CohortIndex(list(sources), [part.index for part in parts], starts),
            splits=Splits(Categories((), labels[:0]), source, {}, 1) if repeated else None,
            unpaired=next((part.unpaired for part in parts if part.unpaired), None),
            provenance=Provenance(f"the cohorts {listing(sources)}", len(source)),
        )
    )


def _members(parts: Sequence[Rows], classes: Sequence[Hashable]) -> Bools:
    return np.concatenate([np.column_stack([p.is_class(c) for c in classes]) for p in parts])


def _target_weights(parts: Sequence[Rows], classes: Sequence[Hashable]) -> Bools | Floats | None:
    if all(part.target_weights is None for part in parts):
        return None
    tables = [np.column_stack([part.own_weights(label) for label in classes]) for part in parts]
    return cast(Bools | Floats, np.concatenate(tables))


def _scores(parts: Sequence[Scores]) -> Scores:
    """The columns that every part has."""
    classes = tuple(c for c in parts[0].classes if all(c in part.classes for part in parts))
    values = np.concatenate([p.values[:, [p.classes.index(c) for c in classes]] for p in parts])
    alike = all(part.thresholds == parts[0].thresholds for part in parts)
    thresholds = parts[0].thresholds if alike else dict.fromkeys(classes)
    return replace(parts[0], values=values, classes=classes, thresholds=thresholds)


def _weights(parts: Sequence[Rows], name: str) -> Floats | None:
    columns = [getattr(part, name) for part in parts]
    if all(column is None for column in columns):
        return None
    filled = (np.ones(len(p)) if c is None else c for p, c in zip(parts, columns, strict=True))
    return np.concatenate(list(filled))


def _clusters(parts: Sequence[Rows], source: Ints) -> Categories | None:
    """Clusters of one name are one. Where a cohort has none, each row is its own."""
    names = tuple(dict.fromkeys(v for part in parts if part.clusters for v in part.clusters.values))
    if not names:
        return None
    codes, start = source + len(names), 0
    for part in parts:
        if part.clusters is not None:
            codes[start : start + len(part)] = part.clusters.arranged(names).codes
        start += len(part)
    distinct, codes = np.unique(codes, return_inverse=True)
    return Categories(tuple(range(len(distinct))), codes.astype(code_type(len(distinct))))
