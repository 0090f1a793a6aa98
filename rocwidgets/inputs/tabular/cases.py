"""What the identifiers show: cases that recur under another column, repeats, and clusters."""

import math
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.evidence import Evidence, GroupSizes
from rocwidgets.inputs.tabular.folds import crossed, fold_column, repeat_of_each_fold
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import SAMPLE_ROWS, InputTable
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_CLASSIFIERS
from rocwidgets.support.caching import cached


@dataclass(frozen=True, eq=False)
class Identifier:
    """A `column` of `table` that names cases or people, and its `ids`."""

    table: InputTable
    column: Any
    ids: Categories

    @cached(1)
    def has_one_label(self, label: Any, /) -> bool:
        """Return whether the rows that share a value also share the label."""
        labels = self.table.categories(label, as_labels).codes
        codes = self.ids.codes
        label_of_id = np.zeros(len(self.ids.values) + 1, dtype=labels.dtype)
        label_of_id[codes] = labels
        return bool(((label_of_id[codes] == labels) | (codes < 0)).all())

    def recurs_under(self, name: Any, most_missing: float) -> bool:
        """Return whether each case stands equally often under each value of column `name`.

        The share `most_missing` of those combinations may be lacking, and one in any case.
        """
        settings = self.table.categories(name, as_categories)
        combinations = len(self.ids.values) * len(settings.values)
        allowed = max(1, most_missing * combinations)
        if len(settings.values) < 2 or len(self.ids) < combinations - allowed:
            return False
        pairs = crossed(self.ids, settings)
        times = np.bincount(pairs[pairs >= 0], minlength=combinations)
        times = times.reshape(-1, len(settings.values)).T.copy()
        return bool(np.count_nonzero(times < times.max(axis=0)) <= allowed)

    def is_repeated(self, roles: Roles) -> bool:
        """Return whether the same cases are scored again in other folds, and once in each."""
        times = len(self.ids) / len(self.ids.values)
        if times < 1.5 or not self.has_one_label(roles.first_label):
            return False
        folds = fold_column(self.table, roles)
        pairs = np.sort(crossed(self.ids, folds))
        if pairs[0] < 0 or not np.diff(pairs).all():
            return False
        repeats = len(set(repeat_of_each_fold(folds, self.ids.codes).values()))
        if repeats == len(folds.values) and names.SAVED_INDEX.matches(self.column):
            return False  # Each fold has numbered its own rows.
        # Two rows of a patient may lie in different folds by chance, but they fill no repeats.
        return times >= min(3, 0.9 * repeats)


@cached(1)
def _of_one_model(evidence: Evidence, model: Any, /) -> Evidence:
    if model is None:
        return evidence
    models = evidence.table.categories(model, as_categories).codes
    return Evidence.of(evidence.table.take(np.flatnonzero(models == models[0])))


@cached(1)
def repeating_identifiers(reading: Reading, /) -> list[Identifier]:
    """Return the identifiers that repeat among the rows of one model."""
    roles = reading.roles
    spare = [] if roles.is_off("id") else filter(names.is_identifier_name, reading.spare)
    columns = [
        name for name in dict.fromkeys([roles.id, roles.clusters, *spare]) if name is not None
    ]
    evidence = _of_one_model(reading.evidence, roles.model)
    return list(filter(None, (_if_repeating(evidence, name) for name in columns)))


@cached(16)
def _if_repeating(evidence: Evidence, name: Any, /) -> Identifier | None:
    if not evidence.sampled_values(name):
        return None
    table = evidence.whole_cases(name)
    cells = table.series(name)
    # Identifiers that repeat mostly show it early.
    if not any(map(_has_duplicates, (cells.head(10 * SAMPLE_ROWS), cells))):
        return None
    ids = table.identifiers(name)
    # Two values are a flag, such as case or control.
    return Identifier(table, name, ids) if len(ids.values) > 2 and ids.sizes.max() > 1 else None


def _has_duplicates(cells: nw.Series[Any]) -> bool:
    if cells.dtype.is_integer() and not cells.null_count():
        return not np.diff(np.sort(cells.to_numpy())).all()  # Sorting is quicker than hashing.
    return cells.n_unique() < len(cells)


def witness_of_recurrence(reading: Reading, name: Any) -> Any:
    """Return the column which shows that the same cases stand under each value of column `name`.

    That is an identifier, or else the label. Without such evidence, return None.
    """
    label = reading.roles.first_label
    evidence = _of_one_model(reading.evidence, reading.roles.model)
    names_runs = names.RUN.matches(name)
    for identifier in repeating_identifiers(reading):
        # Runs that disagree on a label, or lack many cases, must not be pooled either.
        if (
            (names_runs or identifier.has_one_label(label))
            and evidence.has_few_values(name, MAX_CLASSIFIERS)
            and identifier.recurs_under(name, most_missing=1 / 3 if names_runs else 0.1)
        ):
            return identifier.column
    if not (names_runs or _is_stack(evidence, label)):
        return None
    has_identifier = reading.roles.id is not None or names.PERSON.among(evidence.columns)
    return label if not has_identifier and _labels_recur(evidence, name, label) else None


@cached(1)
def _is_stack(evidence: Evidence, label: Any, /) -> bool:
    """Return whether the first entries of a pandas index come again, with the same labels."""
    table = evidence.table
    if not table.index_repeats:
        return False
    labels = table[label][table.index.isin(table.index[:SAMPLE_ROWS])]
    return len(set(labels.astype(str).items())) == len(set(labels.index))


def _labels_recur(evidence: Evidence, name: Any, label: Any) -> bool:
    """Return whether each value of column `name` has each label equally often, but for a few."""
    tally = evidence.tally(name, label) if evidence.has_few_values(name, MAX_CLASSIFIERS) else {}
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
    evidence = _of_one_model(reading.evidence, reading.roles.model)
    possible = {}
    for identifier in repeating_identifiers(reading):
        sizes = evidence.group_sizes(identifier.column, identifier.ids)
        # A few large groups are a category, such as sites or school subjects.
        if sizes.are_small or sizes.groups >= 10:
            possible[identifier.column] = sizes
    if reading.roles.cases_are_repeated:
        possible.pop(reading.roles.id, None)
    return {name: possible[name] for name in names.PERSON.among(possible)} or possible
