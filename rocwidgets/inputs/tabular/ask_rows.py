"""Questions about which rows belong together, and how much each counts."""

import math
import re
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays import training_rows
from rocwidgets.inputs.tabular import cases, names
from rocwidgets.inputs.tabular.cells import fractional, within
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing

_MOST_PARTS = 50
_REPEAT = re.compile(r"rep(?:eat)?\W?(\d+)", re.IGNORECASE)


def pooled_training_rows(reading: Reading) -> None:
    """Ask about a column that names training rows beside others."""
    table = reading.table
    columns = [name for name in reading.spare if _marks_training_rows(table, name)]
    for fold in reading.roles.fold:
        values = table.folds(fold)
        # Some tools give the fold -1 to rows that are outside the cross-validation.
        has_others = training_rows.marks_training_rows("fold", values) or -1 in values
        if has_others and len(values) > 1 and fold not in (*reading.where, *reading.roles.by):
            columns.append(fold)
    for name in columns:
        values = table.values(name)
        remedies = [
            Remedy("where", "to choose the rows to keep", f"{{{name!r}: ...}}"),
            Remedy("by", "to see them side by side", f"{name!r} (to read or Cohorts.from_frame)"),
        ]
        if not reading.roles.fold and len(values) > 3:
            remedies.append(Remedy("fold", "if they are folds of a cross-validation", repr(name)))
        raise Question(
            f"Column {name!r} ({listing(values, 3)}) seems to mark training rows beside others, "
            "and training rows would flatter the result.",
            *remedies,
            column=name,
            values=values,
        )


def _marks_training_rows(table: InputTable, name: Any) -> bool:
    if not table.has_few_values(name, _MOST_PARTS):
        return False
    is_suspect = (
        training_rows.is_split_name(name)
        or training_rows.is_part_name(name)
        or any(map(training_rows.names_a_part, table.sample.values(name)))
    )
    return is_suspect and training_rows.marks_training_rows(name, table.values(name))


def _refuse_unused(reading: Reading, role: str, columns: list[Any], cause: str) -> None:
    """Ask whether one of these columns has the `role`, unless that is settled."""
    if columns and reading.roles.is_open(role):
        raise Question(
            f"Nothing is taken from {listing(columns, 3)}, which {cause}.",
            Remedy(role, "to name the column"),
            Remedy(role, "if there is none", "False"),
            column=columns[0],
            values=columns,
        )


def unused_fold(reading: Reading) -> None:
    """Ask about columns that are called like the fold, and are several or have gaps."""
    _refuse_unused(reading, "fold", names.FOLD.among(reading.spare), "may hold the folds")


def unused_weights(reading: Reading) -> None:
    """Ask about a column that is called like sampling weights."""
    columns = names.SAMPLING_WEIGHT.among(reading.spare)
    if not {"scores", "counts"} & reading.roles.named:
        columns += names.WEIGHT.among(reading.spare)
    _refuse_unused(reading, "weight", columns, "may weight the rows")


def unused_counts(reading: Reading) -> None:
    """Ask if each grade stands once for each label, beside a column of whole numbers."""
    table = reading.table
    roles = reading.roles
    rows = len(table.sample)
    if "weight" in roles.named or not table.has_few_values(roles.scores[0], int(0.8 * rows)):
        return
    spare = [name for name in reading.spare if not names.is_identifier_name(name)]
    numbers = {name: table.sample.numbers(name) for name in spare}
    columns = [n for n in spare if within(numbers[n], 0, np.inf) and not fractional(numbers[n])]
    strata = [n for n in spare if numbers[n] is None and table.has_few_values(n, rows // 2)]
    keys = [*(roles.taken - {roles.id, roles.clusters}), *strata]
    is_full = rows >= 0.6 * math.prod(len(table.sample.values(name)) for name in keys)
    each_once = (set(part.tally(*keys).values()) == {1} for part in (table.sample, table))
    if columns and is_full and all(each_once):
        _refuse_unused(reading, "counts", columns, "may say how many cases each row stands for")


def recurring_cases(reading: Reading) -> None:
    """Ask if the same cases stand under each value of a column: models, settings or seeds."""
    roles = reading.roles
    for name in [] if roles.is_off("model") else reading.spare:
        witness = cases.witness_of_recurrence(reading, name)
        may_be_measurements = witness not in roles.columns["label"] and not names.RUN.matches(name)
        is_settled = "clusters" in roles.named and witness == roles.clusters
        if witness is None or (may_be_measurements and is_settled):
            continue
        remedies = [Remedy("where", "to keep one", f"{{{name!r}: ...}}")]
        if roles.model is None and not roles.multilabel:
            remedies.insert(0, Remedy("model", "to compare them", repr(name)))
        if len(roles.fold) == 1:
            remedies.append(Remedy("fold", "if they are repeats", repr([name, *roles.fold])))
        if may_be_measurements:
            remedies.append(
                Remedy("clusters", "if they are measurements of one case", repr(witness))
            )
        elif roles.model is None:
            remedies.append(Remedy("model", "to count all rows together", "False"))
        values = reading.table.values(name)
        raise Question(
            f"Going by {witness!r}, the same cases stand under each value of column {name!r} "
            f"({listing(values, 4)}).",
            *remedies,
            column=name,
            values=values,
        )


def possible_repeats(reading: Reading) -> None:
    """Ask about an identifier that comes again in other folds, if that may not be for repeats."""
    roles = reading.roles
    for identifier in [] if roles.cases_are_repeated else cases.across_folds(reading):
        if "clusters" in roles.named and identifier.column == roles.clusters:
            continue
        name = repr(identifier.column)
        raise Question(
            f"The values of column {name} come again in other folds, with the same labels.",
            Remedy("id", "if each is one case that was scored again", name),
            Remedy("clusters", "if each has several cases, as a patient has images", name),
            Remedy("id", "if each fold numbers its own rows", "False"),
            column=identifier.column,
        )


def unmatched_repeats(reading: Reading) -> None:
    """Ask if the folds belong to several repeats, and no column tells which cases they share."""
    roles = reading.roles
    if not roles.fold or roles.is_off("id") or cases.repeating_identifiers(reading):
        return
    values = reading.table.folds(roles.fold[0])
    repeats = values if len(roles.fold) > 1 else _REPEAT.findall(str(values))
    if len(set(repeats)) > 1:
        raise Question(
            f"The folds in {roles.fold[-1]!r} belong to several repeats, so each case would count "
            "several times.",
            Remedy("id", "to name the column that tells the cases apart"),
            Remedy("id", "if all rows are different cases", "False"),
            column=roles.fold[-1],
        )


def unclear_clusters(reading: Reading) -> None:
    """Ask if several identifiers repeat, or if one has a value that holds too many rows."""
    if not reading.roles.is_open("clusters"):
        return
    columns = list(cases.possible_clusters(reading))
    cause = "repeat like the names of patients or groups"
    if len(columns) == 1:
        sizes = reading.table.grouped(columns[0]).lazy()
        commonest, rows = sizes.top_k(1, by="rows").collect().row(0)
        cause = (
            f"may name patients or groups. Its value {plain(commonest)!r} has {rows:,} rows: if "
            "that means that the patient is not known, empty those cells"
        )
    _refuse_unused(reading, "clusters", columns, cause)


OF_ROWS = (pooled_training_rows, unused_fold, unused_weights)
OF_CASES = (recurring_cases, possible_repeats, unmatched_repeats, unused_counts, unclear_clusters)
