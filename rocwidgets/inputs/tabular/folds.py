"""The folds of a table, and the repeats that they form."""

import re
from collections.abc import Hashable
from functools import reduce
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.checks import as_folds
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.rows import Splits
from rocwidgets.support.arrays import Ints


def fold_column(table: InputTable, columns: tuple[Any, ...]) -> Categories:
    """Return each row's fold. Where several columns name it, its name is like "2/5"."""
    return reduce(_nested, [table.categories(name, as_folds) for name in columns])


def _nested(repeats: Categories, folds: Categories) -> Categories:
    pairs = crossed(repeats, folds)
    distinct = np.unique(pairs[pairs >= 0])
    names = tuple(
        f"{repeats.values[repeat]}/{folds.values[fold]}"
        for repeat, fold in zip(*np.divmod(distinct, len(folds.values)), strict=True)
    )
    return Categories(names, np.where(pairs < 0, -1, distinct.searchsorted(pairs)))


def crossed(first: Categories, second: Categories) -> Ints:
    """Return a number for each row's pair of values, or -1 where one of them is missing."""
    pairs = first.codes.astype(np.int64) * len(second.values) + second.codes
    return np.where((first.codes < 0) | (second.codes < 0), -1, pairs)


def repeated_splits(folds: Categories, cases: Ints) -> Splits:
    """Return the splits of rows whose `cases` recur. A case is known by its first row."""
    _, first_rows, cases = np.unique(cases, return_index=True, return_inverse=True)
    test_size = len(folds) / len(folds.values)
    # Folds that each hold nearly all cases were not trained on the rest.
    train_size = max(len(first_rows) - test_size, test_size)
    repeat_of_fold = repeat_of_each_fold(folds, cases)
    return Splits(
        folds, first_rows[cases], repeat_of_fold, test_size / train_size, input_size=len(folds)
    )


def repeat_of_each_fold(folds: Categories, cases: Ints) -> dict[Hashable, int]:
    """Number the repeats. A repeat ends where a case would be tested again.

    "Fold1.Rep2" counts the repeat last and "Repeat2 Fold1" first, so the order of the folds is
    the one that gives the fewest repeats.
    """
    rows_of_fold = dict(zip(folds.values, folds.rows_of_each(), strict=True))
    numbers = {fold: list(map(int, re.findall(r"\d+", str(fold)))) for fold in folds.values}

    def numbered(step: int) -> dict[Hashable, int]:
        repeat = 0
        last_tested_in = np.full(cases.max() + 1, -1)
        repeat_of_fold = {}
        for fold in sorted(numbers, key=lambda fold: numbers[fold][::step]):
            tested = cases[rows_of_fold[fold]]
            if repeat in last_tested_in[tested]:
                repeat += 1
            last_tested_in[tested] = repeat
            repeat_of_fold[fold] = repeat
        return repeat_of_fold

    return min(numbered(1), numbered(-1), key=lambda repeats: max(repeats.values()))
