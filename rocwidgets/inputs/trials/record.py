"""Record the files that trials came from, for `results.description`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from rocwidgets.inputs.trials.fields import Trials, sample_of
from rocwidgets.sources.categories import FEW_VALUES
from rocwidgets.sources.cohort_rows import is_shared
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows
from rocwidgets.text.formatting import some

if TYPE_CHECKING:
    import polars

_SHARED_TRIALS = (
    "Each attack's cohort has all the trials that are no spoofs. Taken together, the cohorts "
    "count each of those once. As they share trials, there is no test between them."
)


def trial_provenance(
    truth: Trials,
    systems: Mapping[str, Trials],
    by: Sequence[str],
    where: Mapping[str, Any],
    rows: Rows,
) -> Provenance:
    """Return the provenance of `rows`, with the files, the columns and the trials read."""
    paths = [path for trials in systems.values() for path in trials.files or [trials.name]]
    origin = some([PurePath(path).name for path in paths])
    if all(trials is not truth for trials in systems.values()):
        origin += f", with its key in {PurePath(truth.name).name}"
    score_columns = [trials.columns["scores"] for trials in systems.values() if trials.columns]
    roles = {
        "label": (truth.columns["label"],) if "label" in truth.columns else (),
        "scores": tuple(dict.fromkeys(score_columns)),
        "by": tuple(by),
        "where": tuple(where),
    }
    details: dict[str, polars.Series] = {}
    for trials in (*systems.values(), truth):
        details |= trials.details
    notes = rows.provenance.notes
    if rows.cohorts is not None and any(map(is_shared, rows.cohorts.values)):
        notes += (_SHARED_TRIALS,)
    return replace(
        rows.provenance,
        origin=origin,
        rows_read=len(truth.kinds),
        roles={role: columns for role, columns in roles.items() if columns},
        unused={
            name: _few_values(column)
            for name, column in details.items()
            if name not in (*by, *where)
        },
        notes=notes,
        of_trials=True,
    )


def _few_values(column: polars.Series) -> tuple[Hashable, ...]:
    """Return a column's values if they are few. A sample spares most long lists the count."""
    if sample_of(column).n_unique() > FEW_VALUES:
        return ()
    values = column.drop_nulls().unique().sort()
    return tuple(values) if len(values) <= FEW_VALUES else ()
