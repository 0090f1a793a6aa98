"""Turn the arguments of `Results` into checked `Rows`, or raise an error that says what to do."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays import follow_up
from rocwidgets.inputs.arrays import scores as score_input
from rocwidgets.inputs.arrays.classes import scored_classes, with_classes
from rocwidgets.inputs.arrays.columns import as_categories, as_numbers, shared_index
from rocwidgets.inputs.arrays.details import as_details, details_by_argument
from rocwidgets.inputs.arrays.labels import LABELS, as_labels, positive_labels
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.logits import with_logits_converted
from rocwidgets.inputs.arrays.model_outputs import pairs_as_columns, records_as_columns
from rocwidgets.inputs.arrays.multilabel import (
    as_label_matrix,
    with_default_label,
    with_known_labels,
)
from rocwidgets.inputs.arrays.scores import Response, scores_argument
from rocwidgets.inputs.arrays.stated_kinds import stated_kinds
from rocwidgets.inputs.arrays.third_labels import ignored_among, means_not_known
from rocwidgets.inputs.arrays.training_rows import mixes_training_and_test
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_FOLDS, MAX_LEAVE_ONE_OUT, Question, Remedy
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import Rows, Splits
from rocwidgets.sources.scores import LOG_ODDS, PROBABILITIES, SCORE, Scores
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.support.parallel import map_on_cores
from rocwidgets.text.formatting import listing, plural


def checked_rows(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Hashable | Sequence[Hashable] = None,
    classes: Sequence[Hashable] | None = None,
    ignore: Any = None,
    logits: bool = False,
    multilabel: bool = False,
    folds: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    clusters: Any = None,
    value: Any = None,
    details: Any = None,
    time: Any = None,
    horizon: Any = None,
    censored: Hashable = None,
    direction: Any = "higher",
    kind: Any = None,
    dropna: bool = False,
    cohorts: Categories | None = None,
    naming: Naming | None = None,
) -> Rows:
    """Check and copy everything that `Results` was given.

    `cohorts` and `naming` come from a table: its `by` columns, and its words for the messages.
    `folds` may be the `Splits` of a cross-validation.
    """
    naming = naming or Naming()
    name_of_labels = naming.columns.get("y_true", LABELS)
    y_true, time = follow_up.split_survival_labels(y_true, time)
    follow_up.check_arguments(time is not None, horizon, censored)
    if time is not None:
        follow_up.refuse_beside_times(multilabel, value is not None and value is not False)
    if multilabel:
        matrix = as_label_matrix(y_true, name_of_labels, classes, ignore)
        labels = matrix.labels
        ignored = []
    else:
        labels = as_labels(y_true, name_of_labels, classes)
        ignored = ignored_among(labels.values, ignore, name_of_labels)
    if not labels.values:
        raise Question(f"{name_of_labels} is empty: it holds no true labels.")
    kept = [label for label in labels.values if label not in ignored]

    timeline = None if time is None else follow_up.as_timeline(labels, time, horizon)
    if timeline is None:
        responses = _responses(y_score, kept, len(labels), multilabel, logits)
    else:
        y_score = follow_up.with_horizon_columns(y_score)
        responses = _responses(y_score, timeline.horizons, len(labels), multilabel, logits)
    lower = score_input.directions(direction, list(responses))
    kinds = stated_kinds(kind, list(responses), logits)
    splits = folds if isinstance(folds, Splits) else None
    if splits is None and naming.index is None:
        columns = {"y_true": y_true}
        for name, response in responses.items():
            columns |= score_input.given_columns(name, response)
        columns.update(folds=folds, sample_weight=sample_weight, counts=counts, clusters=clusters)
        columns |= {"value": value, "time": time, **details_by_argument(details)}
        naming = replace(naming, index=shared_index(columns))

    scores = _checked_scores(responses, lower, kinds, logits, len(labels))
    if splits is not None:
        folds = splits.folds
    elif folds is not None:
        folds = as_folds(folds)
    rows = Rows(
        labels=labels,
        scores=scores,
        pos_label=None,
        folds=folds,
        sample_weight=_as_weights(sample_weight, "sample_weight", naming),
        counts=_as_weights(counts, "counts", naming),
        clusters=None if clusters is None else as_categories(clusters, "clusters"),
        value=_as_values(value, naming),
        timeline=timeline,
        input_positions=splits.input_positions if splits else None,
        index=splits.index if splits else naming.index,
        input_size=splits.input_size if splits else None,
        cohorts=cohorts,
        splits=splits,
        provenance=Provenance(rows_read=len(labels)),
    )
    _check_lengths(rows)
    if timeline is not None:
        follow_up.check_times(timeline.times, naming)
    rows = replace(rows, details=as_details(details, rows.input_size or len(rows)))
    # A table has been asked about its training rows already.
    if not naming.columns and rows.folds and mixes_training_and_test(rows.folds.values):
        raise ValueError(
            f"folds marks training and test rows ({listing(rows.folds.values)}), and training "
            "rows would flatter the result. Pass only the test rows, or split them with .by()."
        )

    if multilabel:
        rows = with_known_labels(rows, matrix, classes, dropna, naming)
        left_out = rows.without_known_target
        reason = "in which no label can be counted"
    else:
        left_out = labels.among(ignored)
        reason = f"labelled {listing(ignored)}"
        if dropna and classes is None and len(kept) > 2:
            rows = _with_unknown_labels_missing(rows, pos_label, kept, [*ignored, censored])
    provenance = rows.provenance.leaving_out(int(np.count_nonzero(left_out)), reason)
    rows = _without_absent_rows(replace(rows, provenance=provenance), left_out, dropna, naming)
    with np.errstate(over="ignore"):
        if rows.weights is not None and np.isinf(rows.weights.sum()):
            raise ValueError("The weights are too large to add up. Divide them by their largest.")
    if splits:
        check_fold_count(len(splits.folds.values), len(rows))

    if multilabel:
        rows = with_default_label(rows, pos_label)
    elif timeline is not None:
        naming = follow_up.named_after_status(naming, y_true)
        rows = follow_up.with_horizons(rows, pos_label, censored, classes, naming)
    else:
        rows = with_classes(rows, classes, pos_label, ignored, naming)
    return with_logits_converted(rows) if logits else rows


def _responses(
    y_score: Any, labels: Sequence[Hashable], row_count: int, multilabel: bool, logits: bool
) -> dict[str, Response]:
    """Return each classifier's scores, still unchecked, with the classes that they name."""
    responses = {}
    for name, scores in score_input.split_classifiers(y_score, labels).items():
        argument = scores_argument(name)
        if multilabel:
            scores = pairs_as_columns(scores, len(labels), row_count, logits, argument)
        scores = records_as_columns(scores, labels, multilabel, argument)
        responses[name] = score_input.as_response(scores, labels, argument)
    return responses


def _checked_scores(
    responses: Mapping[str, Response],
    lower: Mapping[str, bool],
    kinds: Mapping[str, str | None],
    logits: bool,
    row_count: int,
) -> dict[str, Scores]:
    """Return a private copy of each classifier's scores. Unnamed columns get classes later."""

    def checked(name: str) -> Scores:
        response = responses[name]
        scale = LOG_ODDS if kinds[name] == SCORE else PROBABILITIES
        columns = score_input.given_columns(name, response).values()
        grades = response.grades or score_input.shared_grades(columns)
        return Scores(
            values=score_input.as_table(name, response),
            classes=response.classes or (),
            lower=lower[name] or response.lower,
            method=response.method,
            estimator=response.estimator,
            thresholds=response.thresholds,
            kind=kinds[name],
            from_logits=scale if logits else None,
            grades=() if logits else grades,
        )

    return dict(zip(responses, map_on_cores(checked, responses, row_count), strict=True))


def _with_unknown_labels_missing(
    rows: Rows, pos_label: Any, kept: Sequence[Hashable], also_named: Sequence[Hashable]
) -> Rows:
    """Take labels such as "n/a" as missing, unless an argument or a column of scores names them."""
    named = {*positive_labels(pos_label, kept), *also_named, *scored_classes(rows, kept)}
    known = [label for label in rows.labels.values if label in named or not means_not_known(label)]
    return replace(rows, labels=rows.labels.arranged(known))


def as_folds(column: Any, name: str = "folds") -> Categories:
    """Return `column` as folds. Too many distinct values are refused quickly."""
    return as_categories(column, name, partial(check_fold_count, name=name))


def check_fold_count(folds: int, rows: int, name: str = "folds") -> None:
    """Refuse more folds than leave-one-out could plausibly have made."""
    if folds > MAX_LEAVE_ONE_OUT:
        raise ValueError(
            f"{name} has {folds:,} distinct values in {rows:,} rows, and the limit is "
            f"{MAX_LEAVE_ONE_OUT:,} ({MAX_FOLDS:,} to average them). Was a row ID given as the "
            "fold? Leave folds out to treat all rows as one test."
        )


def one_number_a_row(column: Any, name: str) -> Floats:
    """Return a private copy of a column of numbers, in which NaN means missing."""
    numbers = as_numbers(column, name)
    if numbers.ndim != 1:
        raise ValueError(f"{name} must have one number a row, but has shape {numbers.shape}.")
    return numbers


def _as_values(column: Any, naming: Naming) -> Floats | None:
    if column is None or column is False:
        return None
    values = one_number_a_row(column, "value")
    infinite = np.isinf(values)
    if infinite.any():
        raise ValueError(
            f"{naming.of('value')} is infinite in {naming.rows('value', infinite)}. It must be "
            "the amount that flagging the row earns, which is negative where it loses."
        )
    return values


def _as_weights(column: Any, name: str, naming: Naming) -> Floats | None:
    if column is None:
        return None
    weights = one_number_a_row(column, name)
    faults = {}
    # Masks are built only if the extremes show a need. NaN is dealt with later, as missing.
    in_range = len(weights) > 0 and weights.min() >= 0 and weights.max() < np.inf
    if not in_range:
        faults["negative"] = weights < 0
        faults["infinite"] = np.isinf(weights)
    if name == "counts":
        faults["not a whole number"] = np.floor(weights) < weights
    for fault, where in faults.items():
        if where.any():
            raise ValueError(
                f"{naming.of(name)} is {fault} in {naming.rows(name, where)}. Row weights must be "
                "finite and at least 0; counts are whole numbers of repeated rows, and other "
                "weights are sample_weight."
            )
    return weights


def _named_columns(rows: Rows) -> Iterator[tuple[str, Floats | Categories]]:
    """Yield each column of `rows`, with the name of the argument that it came from."""
    yield "y_true", rows.labels
    for name, scores in rows.scores.items():
        yield scores_argument(name), scores.values
    optional: dict[str, Floats | Categories | None] = {
        "folds": rows.folds,
        "sample_weight": rows.sample_weight,
        "counts": rows.counts,
        "clusters": rows.clusters,
        "value": rows.value,
        "time": None if rows.timeline is None else rows.timeline.times,
        "cohorts": rows.cohorts,
    }
    for name, column in optional.items():
        if column is not None:
            yield name, column


def _check_lengths(rows: Rows) -> None:
    for name, column in _named_columns(rows):
        if len(column) != len(rows):
            raise ValueError(
                f"{name} has {plural(len(column), 'row')}, but y_true has {len(rows):,}. "
                "Pass one entry for each row, in the same order."
            )


def _missing_rows(column: Floats | Categories) -> Bools | None:
    """Return True at the rows in which `column` lacks a value, or None if there are none."""
    # The minimum shows whether anything is missing without building a mask.
    if isinstance(column, Categories):
        return column.codes < 0 if column.codes.min() < 0 else None
    if not column.size or not np.isnan(column.min()):
        return None
    return np.asarray(np.isnan(column).reshape(len(column), -1).any(axis=1))


def _without_absent_rows(rows: Rows, left_out: Bools, dropna: bool, naming: Naming) -> Rows:
    """Remove the rows that are `left_out`, that weigh nothing, or that `dropna` drops."""
    unwanted = left_out if rows.weights is None else left_out | (rows.weights == 0)
    incomplete = np.zeros(len(rows), dtype=bool)
    missing_counts = {}
    for name, column in _named_columns(rows):
        missing = _missing_rows(column)
        if missing is None:
            continue
        missing = missing & ~unwanted
        if not missing.any():
            continue
        if not dropna:
            what = "missing" if isinstance(column, Categories) else "missing (NaN)"
            raise Question(
                f"{naming.of(name)} is {what} in {naming.rows(name, missing)}.",
                Remedy("dropna", "to drop such rows for every classifier", "True"),
            )
        incomplete |= missing
        missing_counts[naming.of(name)] = naming.count(name, missing)
    absent = unwanted | incomplete
    if absent.all():
        raise ValueError("No row is left: each is left out, incomplete or of weight zero.")
    if not absent.any():
        return rows
    weightless = int(np.count_nonzero(unwanted & ~left_out))
    return replace(
        rows.where(~absent),
        dropped=int(np.count_nonzero(incomplete)),
        missing=missing_counts,
        provenance=rows.provenance.leaving_out(weightless, "of weight zero"),
    )
