"""The folds of a table, and the repeats that they form."""

import re
from collections.abc import Hashable

import numpy as np

from rocwidgets.inputs.arrays.checks import as_folds
from rocwidgets.inputs.tabular.roles import Roles
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.rows import Splits
from rocwidgets.support.arrays import Ints


def fold_column(table: InputTable, roles: Roles) -> Categories:
    """Return each row's fold. Where folds start again in each repeat, both name it, as in "2/5"."""
    folds = table.categories(roles.fold, as_folds)
    if roles.repeat is None:
        return folds
    repeats = table.categories(roles.repeat, as_folds)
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
        folds, first_rows[cases], repeat_of_fold, test_size / train_size, passed=len(folds)
    )


def repeat_of_each_fold(folds: Categories, cases: Ints) -> dict[Hashable, int]:
    """Number the repeats. A repeat ends where a case would be tested again.

    "Fold1.Rep2" counts the repeat last and "Repeat2 Fold1" first, so the order of the folds is
    the one that gives the fewest repeats.
    """
    by_fold = np.split(cases[folds.codes.argsort(kind="stable")], folds.sizes.cumsum()[:-1])
    cases_of_fold = dict(zip(folds.values, by_fold, strict=True))
    numbers = {fold: [int(n) for n in re.findall(r"\d+", str(fold))] for fold in folds.values}
    orders = (
        list(folds.values),
        sorted(folds.values, key=lambda fold: numbers[fold]),
        sorted(folds.values, key=lambda fold: numbers[fold][::-1]),
    )
    numberings = []
    for order in orders:
        repeat = 0
        last_tested_in = np.full(cases.max() + 1, -1)
        repeat_of_fold = {}
        for fold in order:
            if (last_tested_in[cases_of_fold[fold]] == repeat).any():
                repeat += 1
            last_tested_in[cases_of_fold[fold]] = repeat
            repeat_of_fold[fold] = repeat
        numberings.append(repeat_of_fold)
    return min(numberings, key=lambda numbering: max(numbering.values()))
