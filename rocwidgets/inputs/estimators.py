"""Score rows with scikit-learn estimators, fitted or by cross-validation."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from rocwidgets.core.arrays import Bools, Ints
from rocwidgets.core.formatting import listing
from rocwidgets.core.handoff import final_step
from rocwidgets.extras import require
from rocwidgets.inputs.checks import checked_rows
from rocwidgets.inputs.columns import as_array, as_categories, shared_index
from rocwidgets.inputs.labels import as_labels, positive_labels
from rocwidgets.inputs.locations import Naming, rows_text
from rocwidgets.inputs.responses import is_booster, response_of
from rocwidgets.inputs.scores import Response
from rocwidgets.inputs.strays import codes_among, ignored_among, means_not_known
from rocwidgets.sources.categories import Categories, code_type
from rocwidgets.sources.problems import warn
from rocwidgets.sources.progress import with_progress
from rocwidgets.sources.rows import Rows, Splits

_ROW_OPTIONS = ("sample_weight", "counts", "clusters")


def fitted_rows(estimators: Any, X: Any, y: Any, **options: Any) -> Rows:
    """The scores that fitted `estimators` give to `X`."""
    index = shared_index({"X": X, "y": y})
    labels = None
    if not options["multilabel"]:
        y = as_labels(y, "y", options["classes"])
        labels = _kept_labels(y, options["ignore"])
    scores = {name: response_of(name, m, X, labels) for name, m in _named(estimators).items()}
    others = {name: options[name] for name in ("folds", *_ROW_OPTIONS)}
    if index is not None:
        shared_index({"X and y": require("pandas").DataFrame(index=index), **others})
    rows = checked_rows(y, scores, naming=Naming(index=index), **_aimed(options, scores))
    provenance = replace(rows.provenance, origin="X and y, scored by fitted estimators")
    return replace(rows, provenance=provenance)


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
    """The scores of each split's test rows, from clones fitted on its training rows."""
    models = _named(estimators)
    for name, model in models.items():
        _check_can_be_refitted(name, model)
    if options["clusters"] is None:
        options["clusters"] = groups
    elif groups is None and isinstance(cv, Integral):
        groups = options["clusters"]
    per_row = {name: options[name] for name in _ROW_OPTIONS if options[name] is not None}
    columns = {"X": X, "y": y, "groups": groups, **per_row}
    labels = as_labels(y, "y")
    classes = _kept_labels(labels, options["ignore"])
    _check_before_fitting(labels, columns)
    index = shared_index(columns)
    # A trial without scores refuses bad options now, and names rows by the user's positions.
    declared = options["classes"] is not None or len(classes) < 3
    strays = [] if declared else [*filter(means_not_known, classes), *codes_among(classes)]
    real = tuple(c for c in classes if c not in strays or c in (-1, options["pos_label"]))
    blank = Response(np.broadcast_to(1 / max(len(real), 1), (len(labels), len(real))), real)
    trial = checked_rows(y, dict.fromkeys(models, blank), **options)
    counted = {*trial.labels.values, *positive_labels(options["pos_label"], classes)}
    classes = tuple(label for label in classes if label in counted)
    splits = _splits(cv, X, labels, groups, labels.among(classes))

    joblib = require("joblib")
    y_fit = np.array(classes, dtype=None if len(set(map(type, classes))) == 1 else object)
    y_fit = y_fit[labels.arranged(classes).codes]
    jobs = [
        joblib.delayed(_fit_and_respond)(name, model, X, y_fit, *split, params or {}, classes)
        for name, model in models.items()
        for split in splits
    ]
    finished = joblib.Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    responses = list(with_progress(finished, len(jobs), "Cross-validating"))
    scores = {
        name: _joined(name, responses[at * len(splits) : (at + 1) * len(splits)], classes)
        for at, name in enumerate(models)
    }
    made = _record(splits, len(labels), index)
    options |= {name: _scored(column, name, made.source) for name, column in per_row.items()}
    options = _aimed(options, scores) | {"ignore": None}
    rows = checked_rows(labels.arranged(classes)[made.source], scores, folds=made, **options)
    provenance = replace(trial.provenance, origin="X and y, scored by cross-validation")
    return replace(rows, dropped=trial.dropped, missing=trial.missing, provenance=provenance)


def _kept_labels(labels: Categories, ignore: Any) -> tuple[Hashable, ...]:
    ignored = ignored_among(labels.values, ignore, "y")
    return tuple(label for label in labels.values if label not in ignored)


def _aimed(options: dict[str, Any], scores: Mapping[str, Response]) -> dict[str, Any]:
    """Where a detector's anomalies are labelled -1, they are the default target."""
    anomalies = options["pos_label"] is None and any(r.classes == (-1,) for r in scores.values())
    return options | {"pos_label": -1} if anomalies else options


def _scored(column: Any, name: str, source: Ints) -> Any:
    """The entry of `column` for each scored row."""
    return (as_categories if name == "clusters" else as_array)(column, name)[source]


def _named(estimators: Any) -> dict[str, Any]:
    if isinstance(estimators, Mapping):
        return dict(estimators)
    models = estimators if isinstance(estimators, list | tuple) else [estimators]
    names = [type(final_step(model)).__name__ for model in models]
    if len(set(names)) < len(names):
        raise ValueError(f"The estimators are {listing(names)}. Name them: {{name: estimator}}.")
    return dict(zip(names, models, strict=True))


def _check_can_be_refitted(name: str, model: Any) -> None:
    if is_booster(model):
        raise TypeError(
            f"{name!r} is a trained booster, which no fold can fit anew. Pass XGBClassifier or "
            "LGBMClassifier, or give rows that it has never seen to Results.from_estimators."
        )
    parts = [model, *(model.get_params().values() if hasattr(model, "get_params") else ())]
    frozen = require("sklearn.frozen").FrozenEstimator
    if any(isinstance(part, frozen) and hasattr(part, "classes_") for part in parts):
        raise ValueError(
            f"{name!r} holds a frozen classifier, which no fold can fit anew, so it may score rows "
            "that it was trained on. Pass it without FrozenEstimator, or give rows that it has "
            "never seen to Results.from_estimators."
        )


def _check_before_fitting(labels: Categories, columns: dict[str, Any]) -> None:
    """Refuse now what would otherwise be refused after minutes of fitting."""
    if (labels.codes < 0).any():
        raise ValueError(
            f"y is missing in {rows_text(labels.codes < 0)}, and no model can be trained on a "
            "missing label. Remove those rows from X and y first."
        )
    for name, column in columns.items():
        if column is None:
            continue
        rows = column.shape[0] if hasattr(column, "shape") else len(column)
        if rows != len(labels):
            raise ValueError(f"{name} has {rows:,} rows, but y has {len(labels):,}. Match them.")


def _splits(
    cv: Any, X: Any, labels: Categories, groups: Any, kept: Bools
) -> list[tuple[Ints, Ints]]:
    selection = require("sklearn.model_selection")
    if groups is not None:
        groups = as_categories(groups, "groups").codes
        if isinstance(cv, Integral):
            cv = selection.StratifiedGroupKFold(cv)
    splitter = selection.check_cv(cv, labels.codes, classifier=True)
    positions = np.arange(len(labels))
    # A splitter gets only the rows that count, but splits that were listed refer to all.
    listed = isinstance(cv, Iterable | selection.PredefinedSplit)
    if not (listed or kept.all()):
        positions, utils = positions[kept], require("sklearn.utils")
        X = utils._safe_indexing(utils.indexable(X)[0], positions)
    made = splitter.split(X, labels.codes[positions], None if groups is None else groups[positions])
    splits = [(a[kept[a]], b[kept[b]]) for a, b in ((positions[a], positions[b]) for a, b in made)]
    if not splits:
        raise ValueError("cv gave no splits. Pass a splitter, or a list of (train, test).")
    if groups is not None and any(np.isin(groups[test], groups[a]).any() for a, test in splits):
        raise ValueError(
            f"{type(splitter).__name__} puts one group in both training and test rows, which "
            "flatters the models. Use a group splitter such as StratifiedGroupKFold, or pass "
            "clusters= instead of groups= if that is what you mean."
        )
    return splits


def _record(splits: Sequence[tuple[Ints, Ints]], rows: int, index: Any) -> Splits:
    """Note where each scored row came from. A repeat ends where a row would be tested again."""
    repeat_of_fold: dict[Hashable, int] = {}
    repeat, tested = 0, np.zeros(rows, dtype=bool)
    for fold, (_, test) in enumerate(splits):
        if tested[test].any():
            repeat, tested = repeat + 1, np.zeros(rows, dtype=bool)
        tested[test] = True
        repeat_of_fold[fold] = repeat
    sizes = [len(test) for _, test in splits]
    codes = np.arange(len(splits), dtype=code_type(len(splits))).repeat(sizes)
    return Splits(
        Categories(tuple(repeat_of_fold), codes),
        np.concatenate([test for _, test in splits]),
        repeat_of_fold,
        sum(sizes) / sum(len(train) for train, _ in splits),
        index,
        rows,
    )


def _fit_and_respond(
    name: str,
    model: Any,
    X: Any,
    y: Any,
    train: Ints,
    test: Ints,
    params: Mapping[str, Any],
    classes: Sequence[Hashable],
) -> Response:
    utils = require("sklearn.utils")
    X = utils.indexable(X)[0]
    known, unknown = utils._safe_indexing(X, train), utils._safe_indexing(X, test)
    if utils.get_tags(model).input_tags.pairwise:
        known, unknown = (utils._safe_indexing(part, train, axis=1) for part in (known, unknown))
    own = {
        key: utils._safe_indexing(value, train) if _has_rows(value, len(y)) else value
        for key, value in params.items()
    }
    fitted = require("sklearn.base").clone(model).fit(known, y[train], **own)
    return response_of(name, fitted, unknown, classes)


def _has_rows(value: Any, rows: int) -> bool:
    shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return tuple(shape[:1]) == (rows,)


def _joined(name: str, parts: Sequence[Response], classes: tuple[Hashable, ...]) -> Response:
    """Stack the folds' scores by class name: a fold's model may not have met every class."""
    first = parts[0]
    if any(part.estimator != first.estimator for part in parts):
        first = replace(first, estimator=None)  # A search chose another kind in some fold.
    if first.thresholds:
        # Thresholds that were tuned fold by fold are no one point of the curve.
        own: Any = {c: [part.thresholds[c] for part in parts] for c in first.thresholds}
        alike = {c: max(each) if np.ptp(each) < 1e-12 else None for c, each in own.items()}
        first = replace(first, thresholds=alike)
    if (len(classes) == 2 or first.lower) and first.values.ndim == 1:
        return replace(first, values=np.concatenate([part.values for part in parts]))
    if any(part.values.ndim == 1 for part in parts):
        raise ValueError(f"{name!r} met only two classes in a training fold. Use stratified folds.")
    never = 0.0 if first.method == "predict_proba" else -np.inf
    tables = [np.full((len(part.values), len(classes)), never) for part in parts]
    unmet: set[Hashable] = set()
    for table, part in zip(tables, parts, strict=True):
        table[:, [classes.index(label) for label in part.classes or ()]] = part.values
        unmet |= set(classes) - set(part.classes or ())
    if unmet:
        warn(
            f"In some folds {name!r} was trained without class {listing(unmet)}, which scores "
            f"{never} there. Stratified folds avoid this."
        )
    return replace(first, values=np.concatenate(tables), classes=classes)
