"""What a caller asked of a table, and the steps that are alike for eager and lazy ones."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any

import narwhals as nw

from rocwidgets.core.formatting import listing
from rocwidgets.inputs.tabular.arguments import classifiers_of
from rocwidgets.inputs.tabular.class_columns import ScoreColumns
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.guessing import Roles, find_column
from rocwidgets.inputs.tabular.pooling import wanted_rows
from rocwidgets.inputs.tabular.predictions import Confidence, confidences, refuse_predicted_label
from rocwidgets.inputs.tabular.roles import choose_roles
from rocwidgets.sources.provenance import Provenance

ROLES = ("label", "scores", "fold", "model", "id", "clusters", "weight", "counts", "by")


@dataclass(frozen=True)
class Request:
    """The arguments of `Results.from_frame`."""

    # For each role a column's name (`scores`, `by`: a list), False for none, or None to guess.
    given: Mapping[str, Any]
    # The classifiers, where `scores` is a mapping that spells them out.
    stated: Mapping[str, ScoreColumns]
    where: Any
    predicted: Any
    pos_label: Hashable
    # The other options of `Results`.
    options: Mapping[str, Any]

    @classmethod
    def of(cls, columns: Sequence[Any], declared: Mapping[str, Any], **arguments: Any) -> Request:
        """Sort the `arguments`, for a table with these `columns` whose file `declared` roles."""
        given = {role: arguments.pop(role, None) for role in ROLES}
        stated = _stated_classifiers(given["scores"], columns)
        named = [column for held in stated.values() for column in held.columns]
        given["scores"] = named or as_list(given["scores"])
        given["by"] = None if given["by"] is False else as_list(given["by"])
        given = {role: declared.get(role) if v is None else v for role, v in given.items()}
        predicted = arguments.pop("predicted")
        if isinstance(predicted, Mapping):
            pairs = ([find_column(columns, n, "predicted") for n in p] for p in predicted.items())
            predicted = {pair[0]: pair[1] for pair in pairs}
        elif predicted is not None and predicted is not False:
            predicted = find_column(columns, predicted, "predicted")
        where, pos_label = arguments.pop("where"), arguments.pop("pos_label")
        return cls(given, stated, where, predicted, pos_label, arguments)

    def wanted(self, evidence: Evidence) -> nw.Expr:
        """True at the rows that `where` keeps."""
        return reduce(and_, wanted_rows(evidence, self.where))

    def roles(self, evidence: Evidence) -> Roles:
        """The role of each column."""
        chosen = [find_column(evidence.sample.columns, name, "where") for name in self.where or ()]
        return choose_roles(evidence, self.given, chosen)

    def confidences(self, evidence: Evidence, roles: Roles) -> list[Confidence]:
        """The scores that must be converted."""
        if self.options["logits"]:
            return []
        ignored = as_list(self.options["ignore"]) or []
        of_classes = {
            name for held in self.stated.values() if held.classes for name in held.columns
        }
        roles = replace(roles, scores=tuple(n for n in roles.scores if n not in of_classes))
        return confidences(evidence, roles, self.predicted, self._names_label, ignored)

    def classifiers(
        self, evidence: Evidence, roles: Roles, labels: Sequence[Hashable]
    ) -> Mapping[str, ScoreColumns]:
        """The columns of each classifier."""
        found = self.stated or classifiers_of(
            evidence.sample, roles.scores, labels, self.options["logits"]
        )
        if not self._names_label:
            refuse_predicted_label(evidence, roles.label, found)
        return found

    @property
    def _names_label(self) -> bool:
        return self.given["label"] is not None

    def taken(self, roles: Roles, converted: Sequence[Confidence], read: Provenance) -> Provenance:
        """What to tell of the columns."""
        used = {
            role: getattr(roles, role) for role in ROLES if getattr(roles, role) not in (None, ())
        }
        texts = {r: listing(used[r], 4) if r in ("scores", "by") else repr(used[r]) for r in used}
        guessed = [f"{role} {text}" for role, text in texts.items() if self.given[role] is None]
        notes = [f"Columns taken: {'; '.join(guessed)}."] if guessed else []
        notes += [each.note for each in converted]
        columns = {role: tuple(as_list(names) or ()) for role, names in used.items()}
        return replace(read, roles=columns, notes=(" ".join(notes),) if notes else ())


def as_list(names: Any) -> list[Any] | None:
    """One name or several as a list, with each once."""
    if names is None:
        return None
    return [names] if isinstance(names, str | int | float) else list(dict.fromkeys(names))


def _stated_classifiers(scores: Any, columns: Sequence[Any]) -> dict[str, ScoreColumns]:
    stated = {}
    for name, own in scores.items() if isinstance(scores, Mapping) else ():
        by_class = isinstance(own, Mapping)
        wanted = as_list(own.values() if by_class else own) or [own]
        found = tuple(find_column(columns, column, "scores") for column in wanted)
        if by_class and len(found) < len(own):
            raise ValueError(f"scores gives two classes of {name!r} one column. Give each its own.")
        stated[str(name)] = ScoreColumns(found, tuple(own) if by_class else None)
    return stated
