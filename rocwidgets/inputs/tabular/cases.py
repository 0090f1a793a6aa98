"""What the identifiers show: cases that recur under another column, repeats, and clusters."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.duplicates import has_duplicate_numbers, has_duplicates
from rocwidgets.inputs.tabular.evidence import Evidence, GroupSizes
from rocwidgets.inputs.tabular.folds import crossed, fold_column, repeat_of_each_fold
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, Table
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_CLASSIFIERS
from rocwidgets.support.arrays import Ints
from rocwidgets.support.caching import cached, cached_property


@dataclass(frozen=True, eq=False)
class Identifier:
    """A `column` that names cases or people, among all rows of `table` or only some `rows`."""

    table: Table
    column: Any
    rows: Ints | None = None

    def _at_rows(self, column: Categories) -> Categories:
        return column if self.rows is None else column.where(self.rows)

    @cached_property
    def ids(self) -> Categories:
        """The value of each row."""
        return self._at_rows(self.table.identifiers(self.column))

    @cached_property
    def _sample(self) -> Identifier:
        """All rows of some cases from all over the table."""
        step = len(self.ids.values) // SAMPLE_ROWS
        rows = np.flatnonzero(self.ids.codes % step == 0)
        return Identifier(
            self.table.take(rows if self.rows is None else self.rows[rows]), self.column
        )

    @cached(1)
    def has_one_label(self, label: Any, /) -> bool:
        """Return whether the rows that share a value also share the label."""
        labels = self._at_rows(self.table.categories(label, as_labels)).codes
        label_of_id = np.zeros(len(self.ids.values) + 1, dtype=labels.dtype)
        label_of_id[self.ids.codes] = labels
        return bool(((label_of_id[self.ids.codes] == labels) | (self.ids.codes < 0)).all())

    def recurs_under(self, name: Any, most_missing: float) -> bool:
        """Return whether each case stands equally often under each value of column `name`.

        The share `most_missing` of those combinations may be lacking, and one in any case.
        """
        is_large = len(self.ids.values) > 10 * SAMPLE_ROWS
        if is_large and not self._sample.recurs_under(name, 1.5 * most_missing):
            return False
        settings = self._at_rows(self.table.categories(name, as_categories))
        combinations = len(self.ids.values) * len(settings.values)
        allowed = max(1, most_missing * combinations)
        if len(settings.values) < 2 or len(self.ids) < combinations - allowed:
            return False
        pairs = crossed(self.ids, settings)
        times = np.bincount(pairs[pairs >= 0], minlength=combinations).reshape(
            -1, len(settings.values)
        )
        is_short = (times < times.max(axis=1, keepdims=True)) | (times == 0)
        return bool(np.count_nonzero(is_short) <= allowed)

    def is_repeated(self, roles: Roles) -> bool:
        """Return whether the same cases are scored again in other folds, and once in each."""
        times = len(self.ids) / len(self.ids.values)
        if times < 1.5 or not self.has_one_label(roles.first_label):
            return False
        folds = self._at_rows(fold_column(self.table, roles))
        pairs = crossed(self.ids, folds)
        if pairs.min() < 0 or has_duplicate_numbers(pairs):
            return False
        repeats = len(set(repeat_of_each_fold(folds, self.ids.codes).values()))
        if repeats == len(folds.values) and names.SAVED_INDEX.matches(self.column):
            return False  # Each fold has numbered its own rows.
        # Two rows of a patient may lie in different folds by chance, but they fill no repeats.
        return times >= min(3, 0.9 * repeats)


def repeating_identifiers(evidence: Evidence, roles: Roles) -> list[Identifier]:
    """Return the identifiers that repeat among the rows of one model."""
    columns = [name for name in (roles.id, roles.clusters) if name is not None]
    if not roles.is_off("id"):
        # Once the case is named, only a person can be a larger unit.
        is_identifier = names.PERSON.matches if "id" in roles.named else names.is_identifier_name
        columns += filter(is_identifier, roles.spare(evidence.columns))
    candidates = [_if_repeating(evidence, name, roles.model) for name in dict.fromkeys(columns)]
    return [identifier for identifier in candidates if identifier is not None]


@cached(16)
def _if_repeating(evidence: Evidence, name: Any, model: Any, /) -> Identifier | None:
    if not evidence.sampled_values(name):
        return None
    identifier = Identifier(evidence.whole_cases(name), name)
    if not has_duplicates(identifier.table.series(name)):
        return None
    if model is not None:
        models = identifier.table.categories(model, as_categories).codes
        commonest = np.bincount(models + 1).argmax() - 1
        identifier = replace(identifier, rows=np.flatnonzero(models == commonest))
    # Two values are a flag, such as case or control.
    repeats = len(identifier.ids.values) > 2 and identifier.ids.sizes.max() > 1
    return identifier if repeats else None


def witness_of_recurrence(evidence: Evidence, roles: Roles, name: Any) -> Any:
    """Return the column which shows that the same cases stand under each value of column `name`.

    That is an identifier, or else the label. Without such evidence, return None.
    """
    identifiers = repeating_identifiers(evidence, roles)
    names_runs = names.RUN.matches(name)
    may_be_runs = names_runs or _is_stack_of_copies(evidence, roles.first_label)
    if not (identifiers or may_be_runs) or names.OCCASION.matches(name):
        return None
    for identifier in identifiers:
        # Models that disagree on a label are still models, and pairing them will say so.
        are_cases = names.MODEL.matches(name) or identifier.has_one_label(roles.first_label)
        if (
            are_cases
            and evidence.has_few_values(name, MAX_CLASSIFIERS)
            and identifier.recurs_under(name, most_missing=1 / 3 if names_runs else 0.1)
        ):
            return identifier.column
    has_identifier = roles.id is not None or names.PERSON.among(evidence.columns)
    if may_be_runs and not has_identifier and _labels_recur(evidence, roles, name):
        return roles.first_label
    return None


@cached(1)
def _is_stack_of_copies(evidence: Evidence, label: Any, /) -> bool:
    """Return whether a pandas index repeats, and its first entries come again with their labels."""
    table = evidence.table
    if not table.was_stacked:
        return False
    labels = table[label][table.index.isin(table.index[:SAMPLE_ROWS])]
    return len(set(zip(labels.index, labels.astype(str), strict=True))) == labels.index.nunique()


def _labels_recur(evidence: Evidence, roles: Roles, name: Any) -> bool:
    """Return whether each value of column `name` has each label equally often, but for a few."""
    if not evidence.has_few_values(name, MAX_CLASSIFIERS):
        return False
    tally = evidence.tally(name, roles.first_label)
    runs = {run for run, _ in tally}
    labels = {label for _, label in tally}
    if len(runs) < 2:
        return False
    if roles.model is not None and len(evidence.tally(roles.model, name)) == len(
        evidence.values(roles.model)
    ):
        return False  # The column only describes each model.
    sizes = np.array([[tally.get((run, label), 0) for label in labels] for run in runs])
    # Groups of different cases differ by about the square root of their size.
    lacking = (sizes.max(axis=0) - sizes).sum()
    return lacking <= max(1, math.sqrt(sizes.sum()) / 10) or names.are_model_names(runs)


def possible_clusters(evidence: Evidence, roles: Roles) -> dict[Any, GroupSizes]:
    """Return the identifiers that several cases share: those of people, if there are any."""
    possible = {}
    for identifier in repeating_identifiers(evidence, roles):
        name = identifier.column
        names_rows = names.ROW_NAME.matches(name) or names.SAVED_INDEX.matches(name)
        if names_rows and not identifier.has_one_label(roles.first_label):
            continue  # The rows of several tables were each numbered from the start.
        ids = identifier.ids
        if roles.cases_are_repeated:
            case_codes = identifier.table.identifiers(roles.id).codes
            ids = replace(identifier, rows=np.unique(case_codes, return_index=True)[1]).ids
        sizes = evidence.group_sizes(name, ids)
        # A few large groups are a category, such as sites or school subjects.
        if sizes.largest > 1 and (are_small(sizes) or sizes.groups >= 10):
            possible[name] = sizes
    return {name: possible[name] for name in names.PERSON.among(possible)} or possible


def are_small(sizes: GroupSizes) -> bool:
    """Return whether no group holds over 10 rows or 5% of them, whichever is more."""
    return sizes.largest <= max(10, 0.05 * sizes.cases)
