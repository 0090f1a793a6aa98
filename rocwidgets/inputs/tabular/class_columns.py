"""Former names, until the uploader has moved to `review_table`."""

from dataclasses import make_dataclass
from importlib import import_module
from typing import Any

from rocwidgets.inputs.tabular.roles import ScoreColumns as ScoreColumns


def group_columns(columns: Any, labels: Any, sample: Any, logits: bool = False) -> Any:
    """Return the classifiers."""
    module = import_module("rocwidgets.inputs.tabular.suggest_classifiers")
    evidence = module.Evidence.of(import_module("rocwidgets.inputs.tabular.table").Table.of(sample))
    return module.group_into_classifiers(evidence, columns, labels, logits)


def suggested(table: Any, label: Any) -> Any:
    """Return the suggested roles."""
    review = import_module("rocwidgets.inputs.tabular.opening").review_table(table, label=label)
    roles = ("label", "scores", "fold", "model", "id", "clusters", "weight", "counts")
    fields = {role: getattr(review.roles, role) for role in roles}
    fields["numeric"] = review.score_candidates
    return make_dataclass("Suggested", list(fields))(**fields)
