"""Questions about which rows belong together, and how much each counts."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays import training_rows as splits
from rocwidgets.inputs.tabular import cases, names
from rocwidgets.inputs.tabular.arguments import Arguments
from rocwidgets.inputs.tabular.cells import fractional, within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing

_MOST_PARTS = 50
_REPEAT = re.compile(r"rep(?:eat)?\W?(\d+)", re.IGNORECASE)


def _unchosen(evidence: Evidence, roles: Roles, arguments: Arguments) -> list[Any]:
    """Return the spare columns, but for those whose rows `where` chose."""
    return [name for name in roles.spare(evidence.columns) if name not in arguments.where]


def training_rows(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about a column that names training rows beside others."""
    columns = _unchosen(evidence, roles, arguments)
    if roles.fold is not None and roles.fold not in (*arguments.where, *roles.by):
        columns.append(roles.fold)
    for name in columns:
        if not (name == roles.fold or _may_mark_training(evidence, name)):
            continue
        values = evidence.values(name)
        # Some tools give the fold -1 to rows that are outside the cross-validation.
        outside_folds = name == roles.fold and -1 in values and len(values) > 1
        # A column called "split" may also number the folds.
        is_named_fold = name == roles.fold and "fold" in roles.named
        if outside_folds or splits.marks_training_rows("fold" if is_named_fold else name, values):
            cures = [
                Cure("where", "to choose the rows to keep", f"{{{name!r}: ...}}"),
                Cure("by", "to see them side by side", f"{name!r} (to read or Cohorts.from_frame)"),
            ]
            if roles.fold is None and len(values) > 2 and not any(map(splits.is_training, values)):
                cures.append(Cure("fold", "if they are folds of a cross-validation", repr(name)))
            yield Question(
                f"Column {name!r} ({listing(values, 6)}) seems to mark training rows beside "
                "others, and training rows would flatter the result.",
                *cures,
                column=name,
                values=values,
            )


def _may_mark_training(evidence: Evidence, name: Any) -> bool:
    is_numeric = evidence.sample.series(name).dtype.is_numeric()
    if is_numeric and not splits.is_split_name(name):
        return False
    if not evidence.has_few_values(name, _MOST_PARTS):
        return False
    if splits.is_split_name(name) or splits.is_part_name(name):
        return True
    sampled = evidence.sampled_values(name)
    return any(splits.is_training(value) or splits.is_held_out(value) for value in sampled)


def unclear_fold(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask if several columns could be the fold, or if taking one would cost rows."""
    if "fold" in roles.named:
        return
    no_folds = Cure("fold", "to take all rows as one test", "False")
    if roles.fold is None:
        rivals = names.FOLD.among(roles.spare(evidence.columns))
        if len(rivals) > 1:
            cause = f"It is not evident which column holds the fold, among {listing(rivals, 6)}."
            yield Question(cause, Cure("fold", "to say which"), no_folds, values=rivals)
    elif evidence.has_gaps(roles.fold):
        yield Question(
            f"Column {roles.fold!r} looks like the fold, but some rows have none.",
            Cure("fold", "to take it even so, and drop those as incomplete", repr(roles.fold)),
            no_folds,
            column=roles.fold,
        )


def unmatched_repeats(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask if the folds belong to several repeats, and no column tells which cases they share."""
    if roles.fold is None or roles.is_off("id") or cases.repeating_identifiers(evidence, roles):
        return
    if roles.repeat is None:
        repeats = {n for fold in evidence.values(roles.fold) for n in _REPEAT.findall(str(fold))}
    else:
        repeats = set(evidence.values(roles.repeat))
    if len(repeats) > 1:
        yield Question(
            f"The folds in {roles.fold!r} belong to {len(repeats)} repeats, so each case would "
            "count several times.",
            Cure("id", "to name the column that tells the cases apart"),
            Cure("id", "if all rows are different cases", "False"),
            column=roles.fold,
        )


def unused_weights(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask about a column that is called like sampling weights."""
    if "weight" in roles.named or roles.weight is not None:
        return
    spare = roles.spare(evidence.columns)
    columns = names.SAMPLING_WEIGHT.among(spare)
    if not {"scores", "counts"} & roles.named:
        columns += names.WEIGHT.among(spare)
    if columns:
        yield Question(
            f"Column {columns[0]!r} is not used, but may weight the rows.",
            Cure("weight", "to name the column of sampling weights"),
            Cure("weight", "if all rows count alike", "False"),
            column=columns[0],
        )


def recurring_cases(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask if the same cases stand under each value of a column: models, settings or seeds."""
    if roles.is_off("model"):
        return
    for name in _unchosen(evidence, roles, arguments):
        witness = cases.witness_of_recurrence(evidence, roles, name)
        by_identifier = witness != roles.first_label
        may_be_measurements = by_identifier and not names.RUN.matches(name)
        if witness is None or (may_be_measurements and witness == arguments.roles.clusters):
            continue
        cures = [Cure("where", "to keep one", f"{{{name!r}: ...}}")]
        if roles.model is None and not roles.multilabel:
            cures.insert(0, Cure("model", "to compare them", repr(name)))
        if by_identifier and roles.fold is not None and roles.repeat is None:
            cures.append(Cure("fold", "if they are repeats", repr([name, roles.fold])))
        if may_be_measurements:
            cures.append(Cure("clusters", "if they are measurements of one case", repr(witness)))
        elif roles.model is None:
            cures.append(Cure("model", "to count all rows together", "False"))
        yield Question(
            f"Going by {witness!r}, the same cases stand under each value of column {name!r} "
            f"({listing(evidence.values(name), 4)}).",
            *cures,
            column=name,
            values=evidence.values(name),
        )
        return  # The answer changes what the other columns show.


def unused_counts(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask if each grade stands once for each label, beside a column of whole numbers."""
    if {"counts", "weight"} & roles.named or len(roles.scores) > 1:
        return
    (score,) = roles.scores
    if not evidence.has_few_values(score, int(0.9 * len(evidence.sample))):
        return
    spare = [name for name in roles.spare(evidence.columns) if not names.is_identifier_name(name)]
    numbers = {name: evidence.sampled_numbers(name) for name in spare}
    columns = [
        name
        for name, values in numbers.items()
        if values is not None and not fractional(values) and within(values, 0, np.inf)
    ]
    keys = [n for n in (roles.label, score, roles.fold, roles.model, *roles.by) if n is not None]
    strata = [name for name in spare if numbers[name] is None and evidence.sampled_values(name)]
    if columns and any(_is_cross_table(evidence, each) for each in (keys, keys + strata)):
        yield Question(
            f"Each value of {score!r} stands once for each label, so column "
            f"{listing(columns, 3)} may say how many cases a row stands for.",
            Cure("counts", "to name the column of counts"),
            Cure("counts", "if each row is one case", "False"),
            column=columns[0],
            values=columns,
        )


def _is_cross_table(evidence: Evidence, keys: list[Any]) -> bool:
    """Return whether most combinations of the keys' values occur, and none does so twice."""
    if not evidence.holds(lambda rows: max(rows.tally(*keys).values(), default=0) == 1):
        return False
    combinations = math.prod(len(evidence.values(name)) for name in keys)
    return len(evidence.tally(*keys)) >= 0.75 * combinations


def unclear_clusters(evidence: Evidence, roles: Roles, arguments: Arguments) -> Iterator[Question]:
    """Ask if several identifiers repeat, or if one has a value that holds too many rows."""
    if "clusters" in roles.named or roles.clusters is not None:
        return
    columns = list(cases.possible_clusters(evidence, roles))
    independent = Cure("clusters", "if the rows are independent", "False")
    if len(columns) > 1:
        yield Question(
            f"The identifiers {listing(columns, 4)} all repeat, so the rows are not independent.",
            Cure("clusters", "to name the patient or group"),
            independent,
            values=columns,
        )
    elif columns:
        (name,) = columns
        commonest, rows = evidence.grouped(name).lazy().top_k(1, by="rows").collect().row(0)
        yield Question(
            f"Column {name!r} looks like an identifier, but {plain(commonest)!r} has "
            f"{rows:,} rows, which is many for one patient. If it means that the patient is not "
            "known, empty those cells.",
            Cure("clusters", "if each value is one patient or group", repr(name)),
            independent,
            column=name,
            values=columns,
        )
