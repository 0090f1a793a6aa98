"""What the values show of predictions: a label that follows from the scores, or a confidence."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.roles import ScoreColumns
from rocwidgets.inputs.tabular.table import InputTable

# In fewer rows, a pattern may well be chance.
ENOUGH_ROWS = 8


def separates_labels(
    table: InputTable, label: Any, score: Any, labels: Collection[Hashable]
) -> bool:
    """Return whether the two `labels` lie on either side of some threshold of `score`."""

    def do_not_overlap(rows: InputTable) -> bool:
        ranges = [ends for value, ends in rows.ranges(label, score).items() if value in labels]
        if len(ranges) != 2:
            return rows is not table  # The sample may lack a class.
        (lowest, below), (above, highest) = sorted(ranges)
        # Rounded probabilities may meet at the threshold, but a grade that both have is an overlap.
        return below < above or (below == above and below % 1 > 0 and lowest < highest)

    return len(labels) == 2 and do_not_overlap(table.sample) and do_not_overlap(table)


def is_likeliest_class(table: InputTable, label: Any, scores: ScoreColumns) -> bool:
    """Return whether the label is, in every row in memory, the class with the highest score."""

    def has_no_mistake(rows: InputTable) -> bool:
        numbers = rows.number_table(scores.columns)
        codes = rows.categories(label, as_labels).arranged(scores.classes or ()).codes
        own_score = numbers[np.arange(len(codes)), codes]
        return not np.any((own_score < numbers.max(axis=1)) & (codes >= 0))

    return has_no_mistake(table.sample) and has_no_mistake(table)


def looks_like_confidence(table: InputTable, score: Any, predicted: Any, classes: int) -> bool:
    """Return whether `score` could be the probability of whichever class is in `predicted`.

    Of two classes, it is then never under one half. Under a tuned threshold t it starts at t for
    one class and at 1 - t for the other, so it is the mean of those lows that counts.
    """

    def starts_high(rows: InputTable) -> bool:
        ranges = np.array(list(rows.ranges(predicted, score).values())).reshape(-1, 2)
        # An age or a pulse may lie between 50 and 100 too.
        if ranges.max(initial=0) > 1 and names.SCORE.matches(score):
            ranges = ranges / 100
        if len(ranges) < classes and rows is not table:
            return True  # The sample lacks a class.
        if not len(ranges) or ranges.max() > 1:
            return False
        lows = ranges[:, 0]
        return bool((lows.mean() if classes == 2 else lows.min()) >= 0.99 / classes)

    has_classes = len(table) >= ENOUGH_ROWS and table.has_few_values(predicted, classes)
    return has_classes and starts_high(table.sample) and starts_high(table)
