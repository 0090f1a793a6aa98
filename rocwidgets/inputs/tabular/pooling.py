"""Rows that must not be pooled: training beside test rows, and rows that stand for many."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.core.formatting import listing
from rocwidgets.inputs.name_matching import LabelNames, tidy, words
from rocwidgets.inputs.splits import is_held_out, is_training, mixes_training_and_test
from rocwidgets.inputs.tabular.cells import fractional, mostly_numbers, within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.guessing import Roles, find_column
from rocwidgets.sources.categories import plain, sorted_values
from rocwidgets.sources.problems import Cure, Question

# Whole names, without case, spaces or punctuation. A bare "test" is more often a test's result.
_SPLIT_FLAG = re.compile(
    r"(is|in|used(for|in))?train(ing)?(set|rows?|flag)?|(is|in)(test|val|valid|validation)(set)?"
    r"|(test|validation)(set|flag)|(is|in)?(holdout|heldout)"
)
_SPLIT = re.compile(r"(data)?(split|set|subset|partition|part|fold|phase|stage|usage|role)")
_COUNTS = re.compile(r"counts?|cnt|n|freq(uency)?|(n|num|numberof)(rows|cases|obs|patients)")
_FEW_VALUES = 50


def wanted_rows(evidence: Evidence, where: Any) -> list[nw.Expr]:
    """The conditions for `where`, which maps a column to the value or values to keep."""
    if not isinstance(where, Mapping):
        raise TypeError("where must map columns to the values to keep: {column: [value, ...]}.")
    conditions = []
    for name, wanted in where.items():
        name = find_column(evidence.sample.columns, name, "where")
        written = evidence.values(name)
        tidied = [tidy(value) if isinstance(value, str) else value for value in written]
        several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        find = LabelNames(tidied).find
        kept = [find(plain(value)) for value in (wanted if several else [wanted])]
        if None in kept or not kept:
            raise Question(
                f"Column {name!r} has {listing(sorted_values(written))}, and not {wanted!r}.",
                Cure("where", "with some of these values", f"{{{name!r}: ...}}"),
                column=name,
                values=sorted_values(written),
            )
        spellings = [value for value, same in zip(written, tidied, strict=True) if same in kept]
        conditions.append(evidence.column(name).is_in(spellings).fill_null(False))
    return conditions


def refuse_training_rows(evidence: Evidence, roles: Roles, chosen: Iterable[Any]) -> None:
    """Ask about a column that marks training and test rows, unless its rows were `chosen`."""
    settled = {*chosen, roles.label, *roles.scores, *roles.by}
    for name, dtype in evidence.sample.schema.items():
        flag = bool(_SPLIT_FLAG.fullmatch("".join(words(name))))
        if name in settled or (dtype.is_numeric() and not flag and name != roles.fold):
            continue
        sampled = evidence.sampled(name)
        if len(sampled) > (2 if flag else _FEW_VALUES):
            continue
        # Some tools give the fold -1 to rows that are outside the cross-validation.
        numbered = name == roles.fold and dtype.is_numeric()
        if numbered:
            least = evidence.frame.select(evidence.column(name).min())
            doubt = (least.collect() if isinstance(least, nw.LazyFrame) else least).item() == -1
        else:
            doubt = flag or any(is_training(value) or is_held_out(value) for value in sampled)
        values = sorted_values(evidence.values(name)) if doubt else []
        split = _SPLIT.fullmatch("".join(words(name))) and any(map(is_training, values))
        if mixes_training_and_test(values) or ((flag or numbered or split) and len(values) > 1):
            raise Question(
                f"Column {name!r} marks training and test rows ({listing(values, 6)}), and "
                "training rows would flatter the result.",
                Cure("where", "to choose the rows to keep", f"{{{name!r}: ...}}"),
                Cure("by", "to see them side by side", f"{name!r} (to read or Cohorts.from_frame)"),
                column=name,
                values=values,
            )


def refuse_unused_counts(evidence: Evidence, roles: Roles) -> None:
    """Ask about a column that, by its name or by the table's shape, may count the rows."""
    sample = evidence.sample
    spare = [n for n in sample.columns if n not in roles.taken and n not in roles.identifiers]
    found = [name for name in spare if _COUNTS.fullmatch("".join(words(name)))]
    if not found and spare and _is_cross_table(evidence, roles):
        found = spare
    found = [name for name in found if _could_count(sample.get_column(name))]
    found = [name for name in found if not _is_among_features(evidence, name, spare)]
    if found:
        raise Question(
            f"Column {found[0]!r} is not used, but may say how many cases each row stands for.",
            Cure("counts", "to name the column of counts"),
            Cure("counts", "if each row is one case", "False"),
            column=found[0],
        )


def _could_count(column: nw.Series[Any]) -> bool:
    numbers = mostly_numbers(column) if column.dtype.is_numeric() else None
    return numbers is not None and not fractional(numbers) and within(numbers, 0, np.inf)


def _is_among_features(evidence: Evidence, name: Any, spare: Sequence[Any]) -> bool:
    """Whether a measurement tells nearly all rows apart, so that each is a case of its own."""
    sample = evidence.sample
    # A share that was worked out from the counts has no more values than they have.
    enough = max(0.9 * len(sample), _FEW_VALUES, len(evidence.sampled(name)))
    numbers = (mostly_numbers(sample.get_column(other)) for other in spare)
    return any(v is not None and fractional(v) and len(np.unique(v)) > enough for v in numbers)


def _is_cross_table(evidence: Evidence, roles: Roles) -> bool:
    """Whether most scores stand under several labels, yet no pair of the two stands twice."""
    grades = len(evidence.sampled(roles.scores[0]))
    if len(roles.scores) > 1 or not 0 < grades <= 0.6 * len(evidence.sample):
        return False
    roles_in_keys = roles.label, *roles.scores, roles.fold, roles.model
    keys = [name for name in roles_in_keys if name is not None]
    of_sample = Evidence(evidence.sample.lazy(), evidence.sample)
    return all(max(rows.tally(*keys).values(), default=0) == 1 for rows in (of_sample, evidence))
