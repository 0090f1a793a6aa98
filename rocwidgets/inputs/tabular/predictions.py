"""What the values show of predictions: a label that follows from the scores, or a confidence."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np

from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.cells import mostly_numbers, within
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.roles import ScoreColumns

# In fewer rows, a pattern may well be chance.
ENOUGH_ROWS = 8


def separates_labels(
    evidence: Evidence, label: Any, score: Any, labels: Collection[Hashable]
) -> bool:
    """Return whether the two `labels` lie on either side of some threshold of `score`."""

    def do_not_overlap(rows: Evidence) -> bool:
        ranges = [ends for value, ends in rows.ranges(label, score).items() if value in labels]
        if len(ranges) != 2:
            return rows is not evidence  # The sample may lack a class.
        (lowest, below), (above, highest) = sorted(ranges)
        # Rounded probabilities may meet at the threshold, but a grade that both have is an overlap.
        return below < above or (below == above and below % 1 > 0 and lowest < highest)

    return len(labels) == 2 and evidence.holds(do_not_overlap)


def is_likeliest_class(evidence: Evidence, label: Any, scores: ScoreColumns) -> bool:
    """Return whether the label is, in every row in memory, the class with the highest score."""

    def has_no_mistake(rows: Evidence) -> bool:
        columns = [mostly_numbers(rows.table.series(name)) for name in scores.columns]
        if any(numbers is None for numbers in columns):
            return False
        table = np.array(columns)
        codes = rows.table.categories(label, as_labels).arranged(scores.classes or ()).codes
        own_score = table[codes, np.arange(len(codes))]
        return not np.any((own_score < table.max(axis=0)) & (codes >= 0))

    return evidence.holds(has_no_mistake)


def is_never_low(evidence: Evidence, label: Any, score: Any, classes: int = 2) -> bool:
    """Return whether `score` could be the probability of the likeliest of so many classes."""
    numbers = evidence.sampled_numbers(score)
    if numbers is None or len(numbers) < ENOUGH_ROWS:
        return False
    # An age or a pulse may lie between 50 and 100 too.
    in_per_cent = numbers.max() > 1 and names.CONFIDENCE.matches(score)
    top = 100 if in_per_cent else 1
    floor = 0.99 * top / classes
    if not within(numbers, floor, top):
        return False
    return all(floor <= low and high <= top for low, high in evidence.ranges(label, score).values())


def is_high_for_both(evidence: Evidence, predicted: Any, score: Any) -> bool:
    """Return whether `score` could be the confidence in two classes under a tuned threshold.

    For a threshold t, it then starts at t for one predicted class, and at 1 - t for the other.
    """

    def starts_high(rows: Evidence) -> bool:
        lows = [low for low, _ in rows.ranges(predicted, score).values()]
        return len(lows) < 2 or sum(lows) >= 0.99

    if len(evidence.sample) < ENOUGH_ROWS or not evidence.holds(starts_high):
        return False
    ranges = evidence.ranges(predicted, score).values()
    if len(ranges) != 2:
        return False
    lows, highs = zip(*ranges, strict=True)
    # A true score does not overlap between the classes that it predicts.
    return bool(max(lows) < min(highs) and max(highs) <= 1)


def holds_only_labels(evidence: Evidence, name: Any, labels: Collection[Hashable]) -> bool:
    """Return whether every value in a column is one of the `labels`."""
    if not evidence.has_few_values(name, len(labels)):
        return False
    return evidence.holds(lambda rows: set(rows.values(name)) <= set(labels))
