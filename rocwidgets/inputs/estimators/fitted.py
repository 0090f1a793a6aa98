"""Score rows with fitted estimators."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from rocwidgets.inputs.arrays.checks import checked_rows
from rocwidgets.inputs.arrays.columns import shared_index
from rocwidgets.inputs.arrays.details import details_by_argument
from rocwidgets.inputs.arrays.follow_up import refuse_survival_labels
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.scores import Response
from rocwidgets.inputs.arrays.third_labels import ignored_among
from rocwidgets.inputs.estimators.responses import Task, response_of
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.rows import Rows
from rocwidgets.support.estimators import final_step
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

# The keywords of `Results`, other than `folds`, that have an entry for each row.
ROW_OPTIONS = ("sample_weight", "counts", "clusters", "value")


def fitted_rows(estimators: Any, X: Any, y: Any, **options: Any) -> Rows:
    """Return the scores that fitted `estimators` give to `X`, as checked rows."""
    refuse_survival_labels(y)
    index = shared_index({"X": X, "y": y})
    labels = None
    if not options["multilabel"]:
        y = as_labels(y, "y", options["classes"])
        labels = kept_labels(y, options["ignore"])
    task = Task.of(labels, options)
    scores = {
        name: response_of(name, model, X, task)
        for name, model in named_estimators(estimators).items()
    }
    per_row = {name: options[name] for name in ("folds", *ROW_OPTIONS)}
    per_row |= details_by_argument(options["details"])
    if index is not None:
        # This raises if another column's index differs from theirs.
        shared_index({"X and y": require("pandas").DataFrame(index=index), **per_row})
    options = with_anomalies_as_target(options, scores)
    rows = checked_rows(y, scores, naming=Naming(index=index), **options)
    provenance = replace(rows.provenance, origin="X and y, scored by fitted estimators")
    return replace(rows, provenance=provenance)


def kept_labels(labels: Categories, ignore: Any) -> tuple[Hashable, ...]:
    """Return the labels that `ignore` does not name."""
    ignored = ignored_among(labels.values, ignore, "y")
    return tuple(label for label in labels.values if label not in ignored)


def with_anomalies_as_target(
    options: dict[str, Any], scores: Mapping[str, Response]
) -> dict[str, Any]:
    """Return the options with -1 as the default target, if a detector calls anomalies that."""
    scores_anomalies = any(response.classes == (-1,) for response in scores.values())
    if options["pos_label"] is None and scores_anomalies:
        return options | {"pos_label": -1}
    return options


def named_estimators(estimators: Any) -> dict[str, Any]:
    """Return one estimator, a list or a mapping as {name: estimator}."""
    if isinstance(estimators, Mapping):
        return dict(estimators)
    models = estimators if isinstance(estimators, list | tuple) else [estimators]
    names = [type(final_step(model)).__name__ for model in models]
    if len(set(names)) < len(names):
        raise ValueError(f"The estimators are {listing(names)}. Name them: {{name: estimator}}.")
    return dict(zip(names, models, strict=True))
