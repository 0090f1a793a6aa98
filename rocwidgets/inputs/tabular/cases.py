"""What the identifiers show: cases that recur under another column, repeats, and clusters."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.folds import crossed, fold_column, repeat_of_each_fold
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, GroupSizes, InputTable
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_CLASSIFIERS
from rocwidgets.support.caching import cached, cached_property


@dataclass(frozen=True, eq=False)
class Identifier:
    """A `column` of `table` that names cases or people, with its `ids` and the `label` column."""

    table: InputTable
    column: Any
    ids: Categories
    label: Any

    @cached_property
    def has_one_label(self) -> bool:
        """Whether the rows that share a value also share the label."""
        labels = self.table.categories(self.label, as_labels).codes
        codes = self.ids.codes
        label_of_id = np.zeros(len(self.ids.values) + 1, dtype=labels.dtype)
        label_of_id[codes] = labels
        return bool(((label_of_id[codes] == labels) | (codes < 0)).all())

    def recurs_under(self, name: Any) -> bool:
        """Return whether nearly each case stands equally often under each value of a column."""
        # Runs that disagree on a label, or lack many cases, must not be pooled either.
        names_runs = names.RUN.matches(name)
        if not (names_runs or self.has_one_label):
            return False
        settings = self.table.categories(name, as_categories)
        combinations = len(self.ids.values) * len(settings.values)
        may_lack = max(1, combinations / (3 if names_runs else 10))
        if len(settings.values) < 2 or len(self.ids) < combinations - may_lack:
            return False
        pairs = crossed(settings, self.ids)
        times = np.bincount(pairs[pairs >= 0], minlength=combinations)
        times = times.reshape(len(settings.values), -1)
        return bool(np.count_nonzero(times < times.max(axis=0)) <= may_lack)

    def is_in_several_folds(self, fold: tuple[Any, ...]) -> bool:
        """Return whether the values come again in other folds: once in each, with one label."""
        if len(self.ids) < 1.5 * len(self.ids.values) or not self.has_one_label:
            return False
        pairs = np.sort(crossed(self.ids, fold_column(self.table, fold)))
        return bool(pairs[0] >= 0 and np.diff(pairs).all())

    def fills_repeats(self, fold: tuple[Any, ...]) -> bool:
        """Return whether the folds form repeats, each of several folds and of nearly all cases."""
        folds = fold_column(self.table, fold)
        repeats = len(set(repeat_of_each_fold(folds, self.ids.codes).values()))
        is_full = len(self.ids) >= 0.9 * repeats * len(self.ids.values)
        return is_full and len(folds.values) >= 2 * repeats


def _of_one_model(reading: Reading) -> InputTable:
    model = reading.roles.model
    return reading.table if model is None else reading.table.like_first_row(model)


@cached(1)
def repeating_identifiers(reading: Reading, /) -> list[Identifier]:
    """Return the identifiers that repeat among the rows of one model."""
    roles = reading.roles
    table = _of_one_model(reading)
    spare = [] if roles.is_off("id") else filter(names.is_identifier_name, reading.spare)
    identifiers = []
    for name in dict.fromkeys([roles.id, roles.clusters, *spare]):
        if name is None or not table.sample.values(name):
            continue
        rows = table.whole_cases(name)
        if rows.has_duplicates(name):
            ids = rows.identifiers(name)
            # Two values are a flag, such as case or control.
            if len(ids.values) > 2 and ids.sizes.max() > 1:
                identifiers.append(Identifier(rows, name, ids, roles.columns["label"][0]))
    return identifiers


def across_folds(reading: Reading) -> list[Identifier]:
    """Return the identifiers that may name cases which are scored again in other folds."""
    roles = reading.roles
    if not roles.fold or roles.is_off("id"):
        return []
    return [
        identifier
        for identifier in repeating_identifiers(reading)
        if roles.id in (None, identifier.column) and identifier.is_in_several_folds(roles.fold)
    ]


def witness_of_recurrence(reading: Reading, name: Any) -> Any:
    """Return the column which shows that the same cases stand under each value of column `name`.

    That is an identifier, or else the label. Without such evidence, return None.
    """
    table = _of_one_model(reading)
    if not table.has_few_values(name, MAX_CLASSIFIERS):
        return None
    for identifier in repeating_identifiers(reading):
        if identifier.recurs_under(name):
            return identifier.column
    label = reading.roles.columns["label"][0]
    may_be_runs = names.RUN.matches(name) or _is_stack(table, label)
    if not may_be_runs or reading.roles.id is not None or names.PERSON.among(table.columns):
        return None
    return label if _labels_recur(table, name, label) else None


@cached(1)
def _is_stack(table: InputTable, label: Any, /) -> bool:
    """Return whether the first entries of a pandas index come again, with the same labels."""
    if not table.index_repeats:
        return False
    labels = table[label][table.index.isin(table.index[:SAMPLE_ROWS])]
    return len(set(labels.astype(str).items())) == len(set(labels.index))


def _labels_recur(table: InputTable, name: Any, label: Any) -> bool:
    """Return whether each value of column `name` has each label equally often, but for a few."""
    tally = table.tally(name, label)
    runs = {run for run, _ in tally}
    if len(runs) < 2:
        return False
    labels = {label for _, label in tally}
    sizes = np.array([[tally.get((run, label), 0) for label in labels] for run in runs])
    # Groups of different cases differ by about the square root of their size.
    is_even = (sizes.max(axis=0) - sizes).sum() <= max(1, math.sqrt(sizes.sum()) / 10)
    return is_even or len(names.SCORE.among(runs)) > 1  # Such as "svm" and "forest".


def possible_clusters(reading: Reading) -> dict[Any, GroupSizes]:
    """Return the identifiers that several cases share: those of people, if there are any."""
    possible = {}
    for identifier in repeating_identifiers(reading):
        sizes = _of_one_model(reading).group_sizes(identifier.column)
        # A few large groups are a category, such as sites or school subjects.
        is_category = not sizes.are_small and sizes.groups < 10
        if not (is_category or names.SAVED_INDEX.matches(identifier.column)):
            possible[identifier.column] = sizes
    if reading.roles.cases_are_repeated:
        possible.pop(reading.roles.id, None)
    return {name: possible[name] for name in names.PERSON.among(possible)} or possible
