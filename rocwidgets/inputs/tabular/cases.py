"""What the identifiers show: cases that recur under another column, repeats, and clusters."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from rocwidgets.core.arrays import Ints
from rocwidgets.core.caching import cached, cached_property
from rocwidgets.inputs.columns import as_categories
from rocwidgets.inputs.labels import as_labels
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.duplicates import has_duplicates
from rocwidgets.inputs.tabular.evidence import Evidence, is_missing
from rocwidgets.inputs.tabular.folds import fold_column, repeat_of_each_fold
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import Table
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_CLASSIFIERS


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows of `table`, grouped by the identifier in `column`, or by a pandas index (None)."""

    table: Table
    column: Any
    # Only these rows, such as those of one model; None for all.
    rows: Ints | None = None

    def at_rows(self, column: Categories) -> Categories:
        """Return the entries of a whole column for these rows."""
        return column if self.rows is None else column.where(self.rows)

    @cached_property
    def ids(self) -> Categories:
        """The identifier of each row."""
        if self.column is not None:
            return self.at_rows(self.table.identifiers(self.column))
        codes, distinct = self.table.index.factorize()
        return self.at_rows(Categories(tuple(distinct.tolist()), codes))

    @cached(1)
    def have_one_label(self, label: Any, /) -> bool:
        """Return whether the rows of each identifier agree on the label."""
        labels = self.at_rows(self.table.categories(label, as_labels)).codes
        label_of_id = np.zeros(len(self.ids.values) + 1, dtype=labels.dtype)
        label_of_id[self.ids.codes] = labels
        return bool(((label_of_id[self.ids.codes] == labels) | (self.ids.codes < 0)).all())

    def recur_under(self, name: Any, most_missing: float) -> bool:
        """Return whether each case stands equally often under each value of column `name`.

        The share `most_missing` of those combinations may be lacking, and one in any case.
        """
        settings = self.at_rows(self.table.categories(name, as_categories))
        combinations = len(self.ids.values) * len(settings.values)
        allowed = max(1, most_missing * combinations)
        if len(settings.values) < 2 or len(self.ids) < combinations - allowed:
            return False
        known = (self.ids.codes >= 0) & (settings.codes >= 0)
        pairs = self.ids.codes[known].astype(np.int64) * len(settings.values)
        pairs += settings.codes[known]
        times = np.bincount(pairs, minlength=combinations).reshape(len(self.ids.values), -1)
        short = (times < times.max(axis=1, keepdims=True)) | (times == 0)
        return bool(np.count_nonzero(short) <= allowed)

    def are_repeats(self, roles: Roles) -> bool:
        """Return whether the same cases are scored again in other folds, and once in each."""
        folds = self.at_rows(fold_column(self.table, roles))
        ids = self.ids
        times = len(ids) / len(ids.values)
        if times < 1.5 or min(ids.codes.min(), folds.codes.min()) < 0:
            return False
        pairs = ids.codes.astype(np.int64) * len(folds.values) + folds.codes
        if len(np.unique(pairs)) < len(pairs) or not self.have_one_label(roles.first_label):
            return False
        repeats = len(set(repeat_of_each_fold(folds, ids.codes).values()))
        if repeats == len(folds.values) == times and names.SAVED_INDEX.matches(self.column):
            return False  # Each fold has numbered its own rows.
        # Two rows of a patient may lie in different folds by chance, but they fill no repeats.
        return times >= min(3, 0.9 * repeats)


def repeating_identifiers(evidence: Evidence, roles: Roles) -> list[Cases]:
    """Return the identifiers that repeat among the rows of one model."""
    columns = [name for name in (roles.id, roles.clusters) if name is not None]
    if roles.id is not None or "id" not in roles.named:
        spare = roles.spare(evidence.columns)
        # Once the case is named, only a person can be a larger unit.
        is_identifier = names.PERSON.matches if "id" in roles.named else names.is_identifier_name
        columns += filter(is_identifier, spare)
    candidates = [_if_repeating(evidence, name, roles.model) for name in dict.fromkeys(columns)]
    return [cases for cases in candidates if cases is not None]


@cached(16)
def _if_repeating(evidence: Evidence, name: Any, model: Any, /) -> Cases | None:
    if model is not None:
        cases = _if_repeating(evidence, name, None)
        return None if cases is None else _of_one_model(cases, model)
    if not evidence.sampled_values(name):
        return None
    table = evidence.whole_cases(name)
    if not has_duplicates(table.series(name)):
        return None
    cases = Cases(table, name)
    # Two values are a flag, such as case or control.
    return cases if len(cases.ids.values) > 2 and cases.ids.sizes.max() > 1 else None


def _of_one_model(cases: Cases, model: Any) -> Cases | None:
    models = cases.table.categories(model, as_categories)
    if not models.values:
        return None
    cases = replace(cases, rows=np.flatnonzero(models.codes == models.sizes.argmax()))
    return cases if cases.ids.sizes.max(initial=0) > 1 else None


@cached(2)
def _repeating_index(evidence: Evidence, model: Any, /) -> Cases | None:
    """Return the pandas index if it repeats, as it does in frames that were stacked."""
    table = evidence.whole
    if not isinstance(table, Table) or table.index is None or table.index.nlevels > 1:
        return None
    if table.index.is_monotonic_increasing and table.index.is_unique:
        return None
    if not has_duplicates(nw.from_native(table.index.to_series(), series_only=True)):
        return None
    cases = Cases(table, None)
    return cases if model is None else _of_one_model(cases, model)


class Recurrence(NamedTuple):
    """The same cases stand under each value of `column`, going by `cases` or else by the labels."""

    column: Any
    cases: Cases | None


def recurrence(evidence: Evidence, roles: Roles, name: Any) -> Recurrence | None:
    """Return the evidence that the same cases stand under each value of column `name`, if any."""
    identifiers = repeating_identifiers(evidence, roles)
    index = _repeating_index(evidence, roles.model)
    names_runs = names.RUN.matches(name)
    if not (identifiers or index or names_runs) or names.OCCASION.matches(name):
        return None
    if not evidence.has_few_values(name, MAX_CLASSIFIERS):
        return None
    for cases in filter(None, [*identifiers, index]):
        # Models that disagree on a label are still models, and pairing them will say so.
        are_models = names.MODEL.matches(name) and cases.column is not None
        if cases.column == name or not (are_models or cases.have_one_label(roles.first_label)):
            continue
        if cases.recur_under(name, most_missing=1 / 3 if names_runs else 0.1):
            return Recurrence(name, cases)
    names_people = roles.id is not None or names.PERSON.among(evidence.columns)
    if names_runs and not names_people and _labels_recur(evidence, roles, name):
        return Recurrence(name, None)
    return None


def _labels_recur(evidence: Evidence, roles: Roles, name: Any) -> bool:
    """Return whether each value of column `name` has each label equally often, but for a few."""
    tally = evidence.tally(name, roles.first_label)
    runs = {run for run, _ in tally}
    labels = {label for _, label in tally}
    if len(runs) < 2:
        return False
    if roles.model is not None and len(evidence.tally(roles.model, name)) <= max(
        len(runs), len(evidence.values(roles.model))
    ):
        return False  # The column only describes the models.
    if are_model_names(list(runs)):
        return True
    sizes = np.array([[tally.get((run, label), 0) for label in labels] for run in runs])
    # Groups of different cases differ by about the square root of their size.
    return bool((sizes.max(axis=0) - sizes).sum() <= max(1, math.sqrt(sizes.sum()) / 10))


def are_model_names(values: list[Hashable]) -> bool:
    """Return whether most of these values are names such as "svm" or "random forest"."""
    return 2 * len(names.SCORE.among(values)) > len(values)


class Grouping(NamedTuple):
    """How the identifier in `column` divides the cases."""

    column: Any
    groups: int
    cases: int
    largest: int

    @property
    def has_small_groups(self) -> bool:
        """Whether no value holds over 10 rows or 5% of them, whichever is more."""
        return self.largest <= max(10, 0.05 * self.cases)

    @property
    def is_category(self) -> bool:
        """Whether there are only a few large groups, as of sites or school subjects."""
        return self.groups < 10 and not self.has_small_groups


def possible_clusters(evidence: Evidence, roles: Roles) -> list[Grouping]:
    """Return the identifiers that several cases share: those of people, if there are any."""
    identifiers = repeating_identifiers(evidence, roles)
    if roles.cases_are_repeated:
        identifiers = _with_each_case_once(identifiers, roles)
    groupings = []
    for cases in identifiers:
        names_rows = names.ROW_NAME.matches(cases.column) or names.SAVED_INDEX.matches(cases.column)
        if names_rows and not cases.have_one_label(roles.first_label):
            continue  # The rows of several tables were each numbered from the start.
        grouping = _grouping(evidence, cases)
        if grouping.largest > 1 and not grouping.is_category:
            groupings.append(grouping)
    return [each for each in groupings if names.PERSON.matches(each.column)] or groupings


def _with_each_case_once(identifiers: list[Cases], roles: Roles) -> list[Cases]:
    others = [cases for cases in identifiers if cases.column != roles.id]
    if not others:
        return []
    case_codes = others[0].table.identifiers(roles.id).codes
    first_rows = np.unique(case_codes, return_index=True)[1]
    return [replace(cases, rows=first_rows) for cases in others]


def _grouping(evidence: Evidence, cases: Cases) -> Grouping:
    ids = cases.ids
    if isinstance(evidence.whole, Table):
        return Grouping(cases.column, len(ids.values), len(ids), int(ids.sizes.max()))
    missing = is_missing(nw.col("key0"), evidence.whole.collect_schema()[cases.column])
    sizes = evidence.grouped(cases.column).filter(~missing)
    totals = sizes.select(groups=nw.len(), cases=nw.sum("rows"), largest=nw.max("rows")).collect()
    return Grouping(cases.column, *map(int, totals.row(0)))
