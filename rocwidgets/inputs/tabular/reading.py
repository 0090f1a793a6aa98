"""One reading of a table: what the three steps hand on to each other."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

from rocwidgets.inputs.arrays.labels import positive_labels
from rocwidgets.inputs.arrays.third_labels import ignored_among, means_not_known
from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.cells import holds_vectors
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.roles import Roles, ScoreColumns
from rocwidgets.inputs.tabular.table import describe_column
from rocwidgets.support.caching import cached_property


@dataclass(frozen=True, eq=False)
class Reading:
    """A table's `evidence`, the caller's `arguments`, and the `roles` so far."""

    evidence: Evidence
    arguments: Arguments
    roles: Roles

    def with_roles(self, **roles: Any) -> Self:
        """Return the same reading with these roles too."""
        return replace(self, roles=replace(self.roles, **roles))

    @cached_property
    def spare(self) -> list[Any]:
        """The columns that have no role, and whose rows `where` did not choose."""
        used = self.roles.taken.union(self.arguments.where)
        return [name for name in self.evidence.columns if name not in used]

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        """The values of the label column, if there is just one."""
        if self.roles.label is None or self.roles.multilabel:
            return ()
        return self.evidence.labels(self.roles.label)

    @cached_property
    def counted_labels(self) -> list[Hashable]:
        """The labels whose rows are not left out by `ignore` or `dropna`."""
        option = self.arguments.options.get
        ignored = ignored_among(self.labels, option("ignore"), describe_column(self.roles.label))
        labels = [label for label in self.labels if label not in ignored]
        if option("dropna") and option("classes") is None and len(labels) > 2:
            return [
                label for label in labels if label in self.positives or not means_not_known(label)
            ]
        return labels

    @property
    def positives(self) -> tuple[Hashable, ...]:
        """The labels that `pos_label` names."""
        return positive_labels(self.arguments.options.get("pos_label"), self.labels)

    @cached_property
    def single_scores(self) -> dict[str, ScoreColumns]:
        """The classifiers that have one score a row."""
        return {
            name: scores
            for name, scores in self.roles.classifiers.items()
            if len(scores.columns) == 1
            and not holds_vectors(self.evidence.sample.series(scores.columns[0]))
        }

    @property
    def needs_target(self) -> bool:
        """Whether some classifier has one score a row, whose name tells no class."""
        return any(scores.classes is None for scores in self.single_scores.values())

    @property
    def unexplained_scores(self) -> list[Any]:
        """The single scores of which neither their name nor an argument says what they are."""
        return [
            scores.columns[0]
            for name, scores in self.single_scores.items()
            if scores.classes is None and not self.arguments.states_kind(name)
        ]

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `Results`. Scores such as "svm:yes" may all name the target."""
        scored = {scores.classes for scores in self.roles.classifiers.values()}
        named = [label for label in self.labels if isinstance(label, str) and scored == {(label,)}]
        if named and not self.positives:
            return {**self.arguments.options, "pos_label": named[0]}
        return dict(self.arguments.options)
