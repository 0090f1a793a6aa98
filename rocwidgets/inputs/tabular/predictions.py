"""What the values show of predictions: a label that follows from the scores, or a confidence."""

from collections.abc import Collection, Hashable
from operator import or_
from typing import Any

import narwhals as nw

from rocwidgets.inputs.tabular import names
from rocwidgets.inputs.tabular.cells import within
from rocwidgets.inputs.tabular.evidence import Evidence, collected, combined
from rocwidgets.inputs.tabular.roles import ScoreColumns

# In fewer rows, a pattern may well be chance.
ENOUGH_ROWS = 8


def separates_labels(
    evidence: Evidence, label: Any, score: Any, ignored: Collection[Hashable] = ()
) -> bool:
    """Return whether two labels lie on either side of some threshold of `score`."""

    def ranges(rows: Evidence) -> list[tuple[float, float]]:
        return sorted(
            ends for value, ends in rows.ranges(label, score).items() if value not in ignored
        )

    def do_not_overlap(rows: Evidence) -> bool:
        if len(ranges(rows)) != 2:
            return rows is not evidence and len(ranges(rows)) == 1
        (lowest, below), (above, highest) = ranges(rows)
        # Rounded probabilities may meet at the threshold, but a grade that both have is an overlap.
        return below < above or (below == above and below % 1 > 0 and lowest < highest)

    return evidence.holds(do_not_overlap) and len(ranges(evidence)) == 2


def is_likeliest_class(evidence: Evidence, label: Any, scores: ScoreColumns) -> bool:
    """Return whether the label is, in every row, the class with the highest of these scores."""
    if not all(evidence.sample.series(name).dtype.is_numeric() for name in scores.columns):
        return False
    is_text = not evidence.sample.series(label).dtype.is_numeric()
    truth = evidence.column(label).cast(nw.String) if is_text else evidence.column(label)
    columns = {f"score{n}": evidence.column(name) for n, name in enumerate(scores.columns)}
    highest = combined(lambda a, b: a.clip(lower_bound=b), [nw.col(name) for name in columns])
    mistakes = [
        (nw.col("truth") == each) & (nw.col(name) < nw.col("highest"))
        for each, name in zip(scores.classes or (), columns, strict=True)
        if isinstance(each, str) == is_text
    ]

    def has_no_mistake(rows: Evidence) -> bool:
        frame = rows.frame.select(truth=truth, **columns).with_columns(highest=highest)
        return not len(collected(frame.filter(combined(or_, mistakes)).head(1)))

    return bool(mistakes) and evidence.holds(has_no_mistake)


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
