"""From the arguments of `Results` to checked `Rows`, or to an error with a cure."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays import scores as score_input
from rocwidgets.inputs.arrays.classes import scored_classes, with_classes
from rocwidgets.inputs.arrays.columns import as_categories, as_numbers, shared_index
from rocwidgets.inputs.arrays.labels import LABELS, as_labels, positive_labels
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.logits import with_logits_converted
from rocwidgets.inputs.arrays.model_outputs import pairs_as_columns, records_as_columns
from rocwidgets.inputs.arrays.multilabel import (
    as_label_matrix,
    with_default_label,
    with_known_labels,
)
from rocwidgets.inputs.arrays.scores import describe
from rocwidgets.inputs.arrays.stated_kinds import stated_kinds
from rocwidgets.inputs.arrays.third_labels import ignored_among, means_not_known
from rocwidgets.inputs.arrays.training_rows import mixes_training_and_test
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.kinds import SCORE
from rocwidgets.sources.problems import MAX_FOLDS, MAX_LEAVE_ONE_OUT, Cure, Question
from rocwidgets.sources.provenance import Provenance
from rocwidgets.sources.rows import LOG_ODDS, PROBABILITIES, Rows, Scores, Splits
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
    direction: Any = "higher",
    kind: Any = None,
    dropna: bool = False,
    cohorts: Categories | None = None,
    naming: Naming | None = None,
) -> Rows:
    """Check and copy everything that `Results` was given."""
    naming = naming or Naming()
    name_of_labels = naming.columns.get("y_true", LABELS)
    if multilabel:
        truth = as_label_matrix(y_true, name_of_labels, classes, ignore)
        labels = truth.labels
        ignored = []
    else:
        labels = as_labels(y_true, name_of_labels, classes)
        ignored = ignored_among(labels.values, ignore, name_of_labels)
    if not labels.values:
        raise Question(f"{name_of_labels} is empty: it holds no true labels.")
    kept = [label for label in labels.values if label not in ignored]
    responses = {}
    for name, scores in score_input.split_classifiers(y_score, kept).items():
        if multilabel:
            scores = pairs_as_columns(scores, len(kept), len(labels), logits, describe(name))
        scores = records_as_columns(scores, kept, multilabel, describe(name))
        responses[name] = score_input.as_response(scores, kept, describe(name))
    lower = score_input.directions(direction, list(responses))
    kinds = stated_kinds(kind, list(responses), logits)
    splits = folds if isinstance(folds, Splits) else None
    given = {"y_true": y_true}
    for name, response in responses.items():
        given |= score_input.given_columns(name, response)
    given |= {
        "folds": folds,
        "sample_weight": sample_weight,
        "counts": counts,
        "clusters": clusters,
    }
    if splits is None and naming.index is None:
        naming = replace(naming, index=shared_index(given))

    tables = map_on_cores(lambda item: score_input.as_table(*item), responses.items(), len(labels))
    rows = Rows(
        labels=labels,
        scores={
            name: Scores(
                table,
                r.classes or (),
                lower[name] or r.lower,
                r.method,
                r.estimator,
                r.thresholds,
                kinds[name],
                _scale_for_logits(kinds[name]) if logits else None,
            )
            for (name, r), table in zip(responses.items(), tables, strict=True)
        },
        pos_label=None,
        folds=splits.folds if splits else None if folds is None else as_folds(folds),
        sample_weight=_weights(sample_weight, "sample_weight", naming),
        counts=_weights(counts, "counts", naming),
        clusters=None if clusters is None else as_categories(clusters, "clusters"),
        source=splits.source if splits else None,
        index=splits.index if splits else naming.index,
        passed=splits.passed if splits else None,
        cohorts=cohorts,
        splits=splits,
        provenance=Provenance(rows_read=len(labels)),
    )
    _check_lengths(rows)
    if not naming.columns and rows.folds and mixes_training_and_test(rows.folds.values):
        raise ValueError(
            f"folds marks training and test rows ({listing(rows.folds.values)}), and training "
            "rows would flatter the result. Pass only the test rows, or split them with .by()."
        )
    if multilabel:
        rows = with_known_labels(rows, truth, classes, dropna, naming)
        left_out = rows.without_known_target
        reason = "in which no label can be counted"
    else:
        left_out = labels.among(ignored)
        reason = f"labelled {listing(ignored)}"
        if dropna and classes is None and len(kept) > 2:
            real = {*positive_labels(pos_label, kept), *ignored, *scored_classes(rows, kept)}
            known = [c for c in labels.values if c in real or not means_not_known(c)]
            rows = replace(rows, labels=labels.arranged(known))
    provenance = rows.provenance.leaving_out(int(np.count_nonzero(left_out)), reason)
    rows = _without_absent_rows(replace(rows, provenance=provenance), left_out, dropna, naming)
    with np.errstate(over="ignore"):
        if rows.weights is not None and np.isinf(rows.weights.sum()):
            raise ValueError("The weights are too large to add up. Divide them by their largest.")
    if splits:
        check_fold_count(len(splits.folds.values), len(rows))
    if multilabel:
        rows = with_default_label(rows, pos_label)
    else:
        rows = with_classes(rows, classes, pos_label, ignored, naming)
    return with_logits_converted(rows) if logits else rows


def _scale_for_logits(kind: str | None) -> str:
    return LOG_ODDS if kind == SCORE else PROBABILITIES


def as_folds(column: Any, name: str = "folds") -> Categories:
    """`column` as folds, or a quick refusal."""
    return as_categories(column, name, partial(check_fold_count, name=name))


def check_fold_count(folds: int, rows: int, name: str = "folds") -> None:
    """Refuse more folds than leave-one-out could plausibly have made."""
    if folds > MAX_LEAVE_ONE_OUT:
        raise ValueError(
            f"{name} has {folds:,} distinct values in {rows:,} rows, and the limit is "
            f"{MAX_LEAVE_ONE_OUT:,} ({MAX_FOLDS:,} to average them). Was a row ID given as the "
            "fold? Leave folds out to treat all rows as one test."
        )


def _weights(column: Any, name: str, naming: Naming) -> Floats | None:
    if column is None:
        return None
    weights = as_numbers(column, name)
    if weights.ndim != 1:
        raise ValueError(f"{name} must have one number a row, but has shape {weights.shape}.")
    # The extremes spare most weights the masks. NaN among them is dealt with later.
    ordinary = len(weights) and weights.min() >= 0 and weights.max() < np.inf
    faults = {} if ordinary else {"negative": weights < 0, "infinite": np.isinf(weights)}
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


def _columns(rows: Rows) -> Iterator[tuple[str, Floats | Categories]]:
    yield "y_true", rows.labels
    for name, scores in rows.scores.items():
        yield describe(name), scores.values
    for name in ("folds", "sample_weight", "counts", "clusters", "cohorts"):
        if (column := getattr(rows, name)) is not None:
            yield name, column


def _check_lengths(rows: Rows) -> None:
    for name, column in _columns(rows):
        if len(column) != len(rows):
            raise ValueError(
                f"{name} has {plural(len(column), 'row')}, but y_true has {len(rows):,}. "
                "Pass one entry for each row, in the same order."
            )


def _missing(column: Floats | Categories) -> Bools | None:
    # The minimum shows whether anything is missing without building a mask.
    if isinstance(column, Categories):
        return column.codes < 0 if column.codes.min() < 0 else None
    if not column.size or not np.isnan(column.min()):
        return None
    return np.asarray(np.isnan(column).reshape(len(column), -1).any(axis=1))


def _without_absent_rows(rows: Rows, left_out: Bools, dropna: bool, naming: Naming) -> Rows:
    unwanted = left_out if rows.weights is None else left_out | (rows.weights == 0)
    incomplete, lacking = np.zeros(len(rows), dtype=bool), {}
    for name, column in _columns(rows):
        missing = _missing(column)
        if missing is None or not (missing := missing & ~unwanted).any():
            continue
        if not dropna:
            what = "missing" if isinstance(column, Categories) else "missing (NaN)"
            raise Question(
                f"{naming.of(name)} is {what} in {naming.rows(name, missing)}.",
                Cure("dropna", "to drop such rows for every classifier", "True"),
            )
        incomplete |= missing
        lacking[naming.of(name)] = int(np.count_nonzero(missing))
    absent = unwanted | incomplete
    if absent.all():
        raise ValueError("No row is left: each is left out, incomplete or of weight zero.")
    if not absent.any():
        return rows
    weightless = int(np.count_nonzero(unwanted & ~left_out))
    return replace(
        rows.where(~absent),
        dropped=int(np.count_nonzero(incomplete)),
        missing=lacking,
        provenance=rows.provenance.leaving_out(weightless, "of weight zero"),
    )
