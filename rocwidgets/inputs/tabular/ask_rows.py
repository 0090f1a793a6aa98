"""Questions about which rows belong together, and how much each counts."""

import math
import re
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays import training_rows
from rocwidgets.inputs.tabular import cases, names
from rocwidgets.inputs.tabular.cells import fractional, within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing

_MOST_PARTS = 50
_REPEAT = re.compile(r"rep(?:eat)?\W?(\d+)", re.IGNORECASE)


def pooled_training_rows(reading: Reading) -> None:
    """Ask about a column that names training rows beside others."""
    evidence = reading.evidence
    columns = [name for name in reading.spare if _marks_training_rows(evidence, name)]
    fold = reading.roles.fold
    if fold not in (None, *reading.arguments.where, *reading.roles.by):
        values = evidence.values(fold)
        # Some tools give the fold -1 to rows that are outside the cross-validation.
        if training_rows.marks_training_rows("fold", values) or (-1 in values and len(values) > 1):
            columns.append(fold)
    for name in columns:
        values = evidence.values(name)
        cures = [
            Cure("where", "to choose the rows to keep", f"{{{name!r}: ...}}"),
            Cure("by", "to see them side by side", f"{name!r} (to read or Cohorts.from_frame)"),
        ]
        if fold is None and len(values) > 3:
            cures.append(Cure("fold", "if they are folds of a cross-validation", repr(name)))
        raise Question(
            f"Column {name!r} ({listing(values, 3)}) seems to mark training rows beside others, "
            "and training rows would flatter the result.",
            *cures,
            column=name,
            values=values,
        )


def _marks_training_rows(evidence: Evidence, name: Any) -> bool:
    if not (training_rows.is_split_name(name) or training_rows.is_part_name(name)):
        is_numeric = evidence.sample.series(name).dtype.is_numeric()
        if is_numeric or not any(
            map(training_rows.names_a_part, evidence.sampled_values(name)[:_MOST_PARTS])
        ):
            return False
    is_coarse = evidence.has_few_values(name, _MOST_PARTS)
    return is_coarse and training_rows.marks_training_rows(name, evidence.values(name))


def _refuse_unused(reading: Reading, role: str, columns: list[Any], cause: str) -> None:
    """Ask whether one of these columns has the `role`, unless that is settled."""
    if columns and role not in reading.roles.named and getattr(reading.roles, role) is None:
        raise Question(
            f"Nothing is taken from {listing(columns, 3)}, which {cause}.",
            Cure(role, "to name the column"),
            Cure(role, "if there is none", "False"),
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
    evidence = reading.evidence
    roles = reading.roles
    rows = len(evidence.sample)
    if "weight" in roles.named or not evidence.has_few_values(roles.scores[0], int(0.8 * rows)):
        return
    spare = [name for name in reading.spare if not names.is_identifier_name(name)]
    numbers = {name: evidence.sampled_numbers(name) for name in spare}
    columns = [n for n in spare if within(numbers[n], 0, np.inf) and not fractional(numbers[n])]
    strata = [n for n in spare if numbers[n] is None and evidence.has_few_values(n, rows // 2)]
    keys = [*(roles.taken - {roles.id, roles.clusters}), *strata]
    is_full = rows >= 0.6 * math.prod(len(evidence.sampled_values(name)) for name in keys)
    if columns and is_full and evidence.holds(lambda part: set(part.tally(*keys).values()) == {1}):
        _refuse_unused(reading, "counts", columns, "may say how many cases each row stands for")


def recurring_cases(reading: Reading) -> None:
    """Ask if the same cases stand under each value of a column: models, settings or seeds."""
    roles = reading.roles
    for name in [] if roles.is_off("model") else reading.spare:
        witness = cases.witness_of_recurrence(reading, name)
        may_be_measurements = witness != roles.first_label and not names.RUN.matches(name)
        if witness is None or (may_be_measurements and witness == reading.arguments.roles.clusters):
            continue
        cures = [Cure("where", "to keep one", f"{{{name!r}: ...}}")]
        if roles.model is None and not roles.multilabel:
            cures.insert(0, Cure("model", "to compare them", repr(name)))
        if roles.fold is not None and roles.repeat is None:
            cures.append(Cure("fold", "if they are repeats", repr([name, roles.fold])))
        if may_be_measurements:
            cures.append(Cure("clusters", "if they are measurements of one case", repr(witness)))
        elif roles.model is None:
            cures.append(Cure("model", "to count all rows together", "False"))
        values = reading.evidence.values(name)
        raise Question(
            f"Going by {witness!r}, the same cases stand under each value of column {name!r} "
            f"({listing(values, 4)}).",
            *cures,
            column=name,
            values=values,
        )


def unmatched_repeats(reading: Reading) -> None:
    """Ask if the folds belong to several repeats, and no column tells which cases they share."""
    roles = reading.roles
    if roles.fold is None or roles.is_off("id") or cases.repeating_identifiers(reading):
        return
    repeats = _REPEAT.findall(str(reading.evidence.values(roles.fold)))
    if len(set(repeats if roles.repeat is None else reading.evidence.values(roles.repeat))) > 1:
        raise Question(
            f"The folds in {roles.fold!r} belong to several repeats, so each case would count "
            "several times.",
            Cure("id", "to name the column that tells the cases apart"),
            Cure("id", "if all rows are different cases", "False"),
            column=roles.fold,
        )


def unclear_clusters(reading: Reading) -> None:
    """Ask if several identifiers repeat, or if one has a value that holds too many rows."""
    if "clusters" in reading.roles.named or reading.roles.clusters is not None:
        return
    columns = list(cases.possible_clusters(reading))
    cause = "repeat like the names of patients or groups"
    if len(columns) == 1:
        sizes = reading.evidence.grouped(columns[0]).lazy()
        commonest, rows = sizes.top_k(1, by="rows").collect().row(0)
        cause = (
            f"may name patients or groups. Its value {plain(commonest)!r} has {rows:,} rows: if "
            "that means that the patient is not known, empty those cells"
        )
    _refuse_unused(reading, "clusters", columns, cause)
