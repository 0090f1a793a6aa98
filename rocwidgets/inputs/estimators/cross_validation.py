"""Score each row with clones of the estimators that were fitted without it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwidgets.inputs.arrays.checks import checked_rows
from rocwidgets.inputs.arrays.columns import as_array, as_categories, shared_index
from rocwidgets.inputs.arrays.details import details_by_argument
from rocwidgets.inputs.arrays.follow_up import refuse_survival_labels
from rocwidgets.inputs.arrays.labels import as_labels, positive_labels
from rocwidgets.inputs.arrays.locations import rows_text
from rocwidgets.inputs.arrays.multilabel import as_label_matrix
from rocwidgets.inputs.arrays.scores import Response
from rocwidgets.inputs.arrays.third_labels import codes_among, means_not_known
from rocwidgets.inputs.estimators.fitted import (
    ROW_OPTIONS,
    kept_labels,
    named_estimators,
    with_anomalies_as_target,
)
from rocwidgets.inputs.estimators.responses import Task, is_booster, response_of
from rocwidgets.sources.categories import Categories, code_type
from rocwidgets.sources.problems import warn
from rocwidgets.sources.progress import with_progress
from rocwidgets.sources.rows import RowIndex, Rows, Splits
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing, plural

# Thresholds that differ by less than this differ only by rounding.
_SAME_THRESHOLD = 1e-12


@dataclass(frozen=True, eq=False)
class TrainingLabels:
    """The true labels of all rows, in the forms that cross-validation needs."""

    classes: tuple[Hashable, ...]
    # The labels as `fit`, the splitter and `checked_rows` each take them.
    for_fit: NDArray[Any]
    for_splitter: NDArray[Any]
    for_results: Categories | NDArray[Any]
    # True at the rows whose labels are known well enough to train on, and to score.
    can_train: Bools
    can_test: Bools
    # The user's rows, checked with blank scores. That refuses bad options before minutes of
    # fitting, and names rows by the user's own positions.
    dry_run: Rows


def cross_validated_rows(
    estimators: Any,
    X: Any,
    y: Any,
    cv: Any,
    groups: Any,
    params: Mapping[str, Any] | None,
    n_jobs: int | None,
    **options: Any,
) -> Rows:
    """Return the scores of each split's test rows, from clones fitted on its training rows."""
    models = named_estimators(estimators)
    for name, model in models.items():
        _check_can_be_refitted(name, model)
    params = dict(params or {})
    refuse_survival_labels(y)
    routing = require("sklearn").get_config()["enable_metadata_routing"]
    if routing and "groups" in params:
        if groups is not None:
            raise TypeError("groups is given twice, also in params. Pass it once.")
        groups = params.pop("groups")
    # Where metadata is routed, an inner search may ask for the groups as well.
    routed_groups = groups if routing else None
    # Groups are the clusters of the intervals, and clusters keep together in the splits.
    if options["clusters"] is None:
        options["clusters"] = groups
    elif groups is None and isinstance(cv, Integral):
        groups = options["clusters"]
    per_row = {name: options[name] for name in ROW_OPTIONS if options[name] is not None}
    columns = {"X": X, "y": y, "groups": groups, **per_row}
    index = shared_index(columns | details_by_argument(options["details"]))
    read_labels = _several_labels_a_row if options["multilabel"] else _one_label_a_row
    labels = read_labels(y, list(models), columns, options)
    splits = _splits(cv, X, labels, groups)

    task = Task.of(None if options["multilabel"] else labels.classes, options)
    fit_params = {
        name: _with_groups(params, model, routed_groups) for name, model in models.items()
    }
    scores = _out_of_fold_scores(models, X, labels.for_fit, splits, fit_params, task, n_jobs)

    record = _record_of(splits, len(labels.for_fit), index)
    for name, column in per_row.items():
        options[name] = _for_scored_rows(column, name, record.input_positions)
    options = with_anomalies_as_target(options, scores)
    if options["multilabel"]:
        options["classes"] = labels.classes
    else:
        options["ignore"] = None  # No ignored row was scored.
    rows = checked_rows(labels.for_results[record.input_positions], scores, folds=record, **options)
    return _with_provenance(rows, labels, record)


def _out_of_fold_scores(
    models: Mapping[str, Any],
    X: Any,
    y: NDArray[Any],
    splits: Sequence[tuple[Ints, Ints]],
    fit_params: Mapping[str, Mapping[str, Any]],
    task: Task,
    n_jobs: int | None,
) -> dict[str, Response]:
    """Fit each model on each split, and return its scores of the test rows in the splits' order."""
    # Unlike joblib's own, these carry scikit-learn's configuration to the workers.
    parallel = require("sklearn.utils.parallel")
    fit = parallel.delayed(_fit_and_respond)
    jobs = [
        fit(name, model, X, y, train, test, fit_params[name], task)
        for name, model in models.items()
        for train, test in splits
    ]
    finished = parallel.Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    responses = list(with_progress(finished, len(jobs), "Cross-validating"))
    scores = {}
    for number, name in enumerate(models):
        start = number * len(splits)
        scores[name] = _stacked(name, responses[start : start + len(splits)], task)
    return scores


def _one_label_a_row(
    y: Any, classifiers: Sequence[str], columns: Mapping[str, Any], options: Mapping[str, Any]
) -> TrainingLabels:
    labels = as_labels(y, "y")
    if (labels.codes < 0).any():
        raise ValueError(
            f"y is missing in {rows_text(labels.codes < 0)}, and no model can be trained on a "
            "missing label. Remove those rows from X and y first."
        )
    _check_lengths(len(labels), columns)
    classes = kept_labels(labels, options["ignore"])
    positives = positive_labels(options["pos_label"], classes)
    # A label that may mean "not known" gets no blank column, so the dry run asks about it.
    doubtful = []
    if options["classes"] is None and len(classes) > 2:
        doubtful = [*filter(means_not_known, classes), *codes_among(classes)]
    scored = tuple(label for label in classes if label not in doubtful or label in positives)
    equal_chances = np.broadcast_to(1 / max(len(scored), 1), (len(labels), len(scored)))
    blank = Response(equal_chances, scored)
    dry_run = checked_rows(y, dict.fromkeys(classifiers, blank), **options)

    classes = tuple(
        label for label in classes if label in dry_run.labels.values or label in positives
    )
    counted = labels.arranged(classes)
    of_one_type = len(set(map(type, classes))) == 1
    values = np.array(classes, dtype=None if of_one_type else object)
    known = counted.codes >= 0
    return TrainingLabels(
        classes=classes,
        for_fit=values[counted.codes],
        for_splitter=labels.codes,
        for_results=counted,
        can_train=known,
        can_test=known,
        dry_run=dry_run,
    )


def _several_labels_a_row(
    y: Any, classifiers: Sequence[str], columns: Mapping[str, Any], options: Mapping[str, Any]
) -> TrainingLabels:
    truth = as_label_matrix(y, "y", options["classes"], options["ignore"])
    _check_lengths(len(truth.members), columns)
    blank = Response(np.zeros(truth.members.shape, dtype=bool), truth.names)
    dry_run = checked_rows(y, dict.fromkeys(classifiers, blank), **options)
    known = ~(truth.ignored | truth.missing)
    complete = np.asarray(known.all(axis=1))
    if not complete.any():
        raise ValueError(
            "No row of y has all its labels known, and a model is trained on whole rows. "
            "Cross-validate one label at a time."
        )
    members = truth.members.astype(int)
    return TrainingLabels(
        classes=truth.names,
        for_fit=members,
        for_splitter=members,
        for_results=as_array(y, "y"),
        can_train=complete,
        can_test=np.asarray(known.any(axis=1)),
        dry_run=dry_run,
    )


def _with_provenance(rows: Rows, labels: TrainingLabels, record: Splits) -> Rows:
    """Record what became of the user's rows, each counted once however often it was scored."""
    dry_run = labels.dry_run
    tested = np.bincount(record.input_positions, minlength=len(labels.for_fit)) > 0
    counted = tested if dry_run.input_positions is None else tested[dry_run.input_positions]
    provenance = dry_run.provenance.leaving_out(int((~counted).sum()), "that no split tested")
    scored = (
        np.bincount(
            record.input_positions if rows.input_positions is None else rows.input_positions
        )
        > 0
    )
    provenance = provenance.leaving_out(int(counted.sum() - scored.sum()), "with missing scores")
    notes = provenance.notes
    if incomplete := int((labels.can_test & ~labels.can_train).sum()):
        notes += (f"No model was trained on the {plural(incomplete, 'row')} with unknown labels.",)
    provenance = replace(provenance, origin="X and y, scored by cross-validation", notes=notes)
    return replace(rows, dropped=dry_run.dropped, missing=dry_run.missing, provenance=provenance)


def _with_groups(params: dict[str, Any], model: Any, groups: Any) -> dict[str, Any]:
    """Add routed `groups` to the parameters of `fit`, if the model asks for them."""
    if groups is None:
        return params
    routing = require("sklearn.utils.metadata_routing").get_routing_for_object(model)
    return params | {"groups": groups} if routing.consumes("fit", ["groups"]) else params


def _for_scored_rows(column: Any, name: str, positions: Ints) -> Categories | NDArray[Any]:
    """Return the entry of `column` for each scored row."""
    if name == "clusters":
        return as_categories(column, name)[positions]
    return as_array(column, name)[positions]


def _check_can_be_refitted(name: str, model: Any) -> None:
    if is_booster(model):
        raise TypeError(
            f"{name!r} is a trained booster, which no fold can fit anew. Pass XGBClassifier or "
            "LGBMClassifier, or give rows that it has never seen to Results.from_estimators."
        )
    parts = [model]
    if hasattr(model, "get_params"):
        parts += model.get_params().values()
    frozen = require("sklearn.frozen").FrozenEstimator
    if any(isinstance(part, frozen) and hasattr(part, "classes_") for part in parts):
        raise ValueError(
            f"{name!r} holds a frozen classifier, which no fold can fit anew, so it may score rows "
            "that it was trained on. Pass it without FrozenEstimator, or give rows that it has "
            "never seen to Results.from_estimators."
        )


def _check_lengths(expected: int, columns: Mapping[str, Any]) -> None:
    for name, column in columns.items():
        if column is None:
            continue
        rows = column.shape[0] if hasattr(column, "shape") else len(column)
        if rows != expected:
            raise ValueError(f"{name} has {rows:,} rows, but y has {expected:,}. Match them.")


def _splits(cv: Any, X: Any, labels: TrainingLabels, groups: Any) -> list[tuple[Ints, Ints]]:
    """Return the positions of each split's training rows and test rows."""
    selection = require("sklearn.model_selection")
    y = labels.for_splitter
    if groups is not None:
        groups = as_categories(groups, "groups").codes
        if isinstance(cv, Integral):
            cv = selection.StratifiedGroupKFold(cv) if y.ndim == 1 else selection.GroupKFold(cv)
    splitter = selection.check_cv(cv, y, classifier=True)
    positions = np.arange(len(y))
    # A splitter gets only the rows that count, but splits that were listed refer to all.
    listed = isinstance(cv, Iterable | selection.PredefinedSplit)
    if not (listed or labels.can_test.all()):
        positions = positions[labels.can_test]
        utils = require("sklearn.utils")
        X = utils._safe_indexing(utils.indexable(X)[0], positions)
    splits = []
    split_groups = None if groups is None else groups[positions]
    for train_among, test_among in splitter.split(X, y[positions], split_groups):
        train = positions[train_among]
        test = positions[test_among]
        splits.append((train[labels.can_train[train]], test[labels.can_test[test]]))
    if not splits:
        raise ValueError("cv gave no splits. Pass a splitter, or a list of (train, test).")
    if groups is not None and _splits_a_group(splits, groups):
        raise ValueError(
            f"{type(splitter).__name__} puts one group in both training and test rows, which "
            "flatters the models. Use a group splitter such as StratifiedGroupKFold, or pass "
            "clusters= instead of groups= if that is what you mean."
        )
    return splits


def _splits_a_group(splits: Sequence[tuple[Ints, Ints]], groups: Ints) -> bool:
    return any(np.isin(groups[test], groups[train]).any() for train, test in splits)


def _record_of(splits: Sequence[tuple[Ints, Ints]], rows: int, index: RowIndex) -> Splits:
    """Return where each scored row came from. A repeat ends where a row is tested again."""
    repeat_of_fold: dict[Hashable, int] = {}
    repeat = 0
    tested = np.zeros(rows, dtype=bool)
    for fold, (_, test) in enumerate(splits):
        if tested[test].any():
            repeat += 1
            tested[:] = False
        tested[test] = True
        repeat_of_fold[fold] = repeat
    sizes = [len(test) for _, test in splits]
    codes = np.arange(len(splits), dtype=code_type(len(splits))).repeat(sizes)
    return Splits(
        folds=Categories(tuple(repeat_of_fold), codes),
        input_positions=np.concatenate([test for _, test in splits]),
        repeat_of_fold=repeat_of_fold,
        test_to_train=sum(sizes) / sum(len(train) for train, _ in splits),
        index=index,
        input_size=rows,
    )


def _fit_and_respond(
    name: str,
    model: Any,
    X: Any,
    y: Any,
    train: Ints,
    test: Ints,
    params: Mapping[str, Any],
    task: Task,
) -> Response:
    """Fit a clone of `model` on the training rows, and return its scores of the test rows."""
    utils = require("sklearn.utils")
    X = utils.indexable(X)[0]
    X_train = utils._safe_indexing(X, train)
    X_test = utils._safe_indexing(X, test)
    if utils.get_tags(model).input_tags.pairwise:
        # The columns of a precomputed kernel are rows too.
        X_train = utils._safe_indexing(X_train, train, axis=1)
        X_test = utils._safe_indexing(X_test, train, axis=1)
    train_params = {
        key: utils._safe_indexing(value, train) if _has_rows(value, len(y)) else value
        for key, value in params.items()
    }
    fitted = require("sklearn.base").clone(model).fit(X_train, y[train], **train_params)
    return response_of(name, fitted, X_test, task)


def _has_rows(value: Any, rows: int) -> bool:
    shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return tuple(shape[:1]) == (rows,)


def _stacked(name: str, parts: Sequence[Response], task: Task) -> Response:
    """Stack the folds' scores by class name: a fold's model may not have met every class."""
    first = parts[0]
    classes = task.labels
    if any(part.estimator != first.estimator for part in parts):
        first = replace(first, estimator=None)  # A search chose another kind in some fold.
    if first.thresholds:
        thresholds = {
            label: _common_threshold([part.thresholds[label] for part in parts])
            for label in first.thresholds
        }
        first = replace(first, thresholds=thresholds)
    one_score_a_row = first.values.ndim == 1
    if classes is None or (one_score_a_row and (len(classes) == 2 or first.of_anomalies)):
        return replace(first, values=np.concatenate([part.values for part in parts]))
    if any(part.values.ndim == 1 for part in parts):
        raise ValueError(f"{name!r} met only two classes in a training fold. Use stratified folds.")
    unmet_score = 0.0 if first.method == "predict_proba" else -np.inf
    tables = [np.full((len(part.values), len(classes)), unmet_score) for part in parts]
    unmet: set[Hashable] = set()
    for table, part in zip(tables, parts, strict=True):
        table[:, [classes.index(label) for label in part.classes or ()]] = part.values
        unmet |= set(classes) - set(part.classes or ())
    if unmet:
        warn(
            f"In some folds {name!r} was trained without class {listing(unmet)}, which scores "
            f"{unmet_score} there. Stratified folds avoid this."
        )
    return replace(first, values=np.concatenate(tables), classes=classes)


def _common_threshold(thresholds: Sequence[float | None]) -> float | None:
    """Return the folds' one threshold, or None if they differ and so make no point of the curve."""
    known = [threshold for threshold in thresholds if threshold is not None]
    if len(known) == len(thresholds) and max(known) - min(known) < _SAME_THRESHOLD:
        return max(known)
    return None
