"""One reading of a table: what the three steps hand on to each other."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import narwhals as nw

from rocwidgets.inputs.arrays.labels import positive_labels
from rocwidgets.inputs.arrays.third_labels import ignored_among, means_not_known
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.cells import holds_vectors
from rocwidgets.inputs.tabular.roles import ROLES, Roles, as_tuple, find_column, named_roles
from rocwidgets.inputs.tabular.table import InputTable, describe_column
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Question
from rocwidgets.support.caching import cached_property

# Besides numbers, ordered categories and vectors can be scores.
_OTHER_SCORE_TYPES = (nw.Categorical, nw.Enum, nw.Array, nw.List(nw.Float64), nw.Object)


@dataclass(frozen=True, eq=False)
class Reading:
    """A `table`, the `roles` of its columns so far, and the `questions` that they leave open."""

    table: InputTable
    roles: Roles
    # The values to keep, by column.
    where: Mapping[Any, list[Any]]
    # The keywords that go on to `Results`.
    options: Mapping[str, Any]
    questions: Sequence[Question] = ()

    @classmethod
    def of(cls, table: InputTable, keywords: Mapping[str, Any]) -> Self:
        """Return the reading with only the roles that `keywords` or the file itself name."""
        options = {name: value for name, value in keywords.items() if name not in ROLES}
        where = options.pop("where", None) or {}
        if not isinstance(where, Mapping):
            raise TypeError("where must map columns to the values to keep: {column: [value, ...]}.")
        where = {
            find_column(table.columns, "where", name): list(map(plain, as_tuple(kept)))
            for name, kept in where.items()
        }
        given = {role: keywords[role] for role in ROLES if keywords.get(role) is not None}
        multilabel = options.get("multilabel", False)
        roles = named_roles(table.columns, {**table.declared, **given}, multilabel)
        return cls(table, roles, where, options)

    def with_roles(self, **roles: Any) -> Self:
        """Return the same reading with these roles too."""
        return replace(self, roles=replace(self.roles, **roles))

    @cached_property
    def spare(self) -> list[Any]:
        """The columns that have no role, and whose rows `where` did not choose."""
        used = self.roles.taken.union(self.where)
        return [name for name in self.table.columns if name not in used]

    @property
    def score_candidates(self) -> tuple[Any, ...]:
        """The spare columns that a form may offer as scores, and the scores themselves."""
        spare = [
            name
            for name in self.spare
            if not names.is_identifier_name(name)
            and (
                self.table.sample.numbers(name) is not None
                or self.table.series(name).dtype in _OTHER_SCORE_TYPES
            )
        ]
        return (*self.roles.scores, *spare)

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        """The values of the label column, if there is just one."""
        if self.roles.label is None or self.roles.multilabel:
            return ()
        return self.table.classes(self.roles.label)

    @cached_property
    def counted_labels(self) -> list[Hashable]:
        """The labels whose rows are not left out by `ignore` or `dropna`."""
        option = self.options.get
        ignored = ignored_among(self.labels, option("ignore"), describe_column(self.roles.label))
        labels = [label for label in self.labels if label not in ignored]
        if option("dropna") and option("classes") is None and len(labels) > 2:
            return [
                label for label in labels if label in self.positives or not means_not_known(label)
            ]
        return labels

    @property
    def has_follow_up(self) -> bool:
        """Whether an argument says that the label is the status at the end of follow-up."""
        return self.roles.time is not None or self.options.get("horizon") is not None

    @property
    def positives(self) -> tuple[Hashable, ...]:
        """The labels that `pos_label` names."""
        return positive_labels(self.options.get("pos_label"), self.labels)

    def is_one_score(self, columns: Sequence[Any]) -> bool:
        """Return whether a classifier with these columns has one score a row."""
        return len(columns) == 1 and not holds_vectors(self.table.sample.series(columns[0]))

    @cached_property
    def classless_scores(self) -> dict[str, Any]:
        """The column of each classifier that has one score a row, whose name tells no class."""
        return {
            name: scores.columns[0]
            for name, scores in self.roles.classifiers.items()
            if scores.classes is None and self.is_one_score(scores.columns)
        }

    @property
    def needs_target(self) -> bool:
        """Whether some scores do not tell which class, or which event, they point to."""
        return self.has_follow_up or bool(self.classless_scores)

    @cached_property
    def unexplained_scores(self) -> list[Any]:
        """The `classless_scores` of which no argument says what kind they are."""
        kind = self.options.get("kind") or self.options.get("logits")
        return [
            column
            for name, column in self.classless_scores.items()
            if not (kind.get(name) if isinstance(kind, Mapping) else kind)
        ]
