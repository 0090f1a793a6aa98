"""What a new classifier or threshold changes: the rows that move, and paired tests of the rates."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.paired_rates import PairedRates
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case, check_move
from rocwidgets.inference.decisions.threshold_text import threshold_words
from rocwidgets.inference.listing.cells import MatrixCell, MovedCell
from rocwidgets.inference.listing.frames import unused_name
from rocwidgets.inference.listing.ordering import CONFIDENT
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import NEGATIVES, POSITIVES
from rocwidgets.sources.cohort_rows import lineage
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.text.formatting import (
    FLAG_EVERYTHING,
    FLAG_NOTHING,
    count_text,
    difference_text,
    html_lines,
    p_value_text,
)

if TYPE_CHECKING:
    import pandas

Move = tuple[str, str]

# For each class, the move of a row that only the new decision flags, and then the reverse.
MOVES: dict[int, tuple[Move, Move]] = {
    POSITIVES: (("fn", "tp"), ("tp", "fn")),
    NEGATIVES: (("tn", "fp"), ("fp", "tn")),
}
_RATES = {POSITIVES: "tpr", NEGATIVES: "fpr"}
_CLASS_NAMES = {POSITIVES: "positive", NEGATIVES: "negative"}
# Under one rule, two equally good classifiers often get thresholds whose rates truly differ: see
# benchmarks/coverage_changes.py.
OF_THRESHOLDS = (
    "These tests do not say which classifier is better, as thresholds that a rule chose also "
    "differ by luck."
)
ONE_WAY = (
    "Between two thresholds rows move only one way, so any that moved show a real change. Read "
    "the intervals, which allow for that; the p-values do not."
)


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """What changes, on the same rows, from an old point to a new one.

    Attributes
    ----------
    old : OperatingPoint
        The old classifier and threshold, counted on these rows.
    new : OperatingPoint
        The new ones.
    counts : dict
        How many rows moved, by (old cell, new cell), such as `counts["fn", "tp"]`. As in the
        matrix, they are sums of any weights, and means over any repeats.
    tpr : Comparison
        The new sensitivity minus the old, with `difference`, `low`, `high` and `p_value`.
    fpr : Comparison
        The new false positive rate minus the old.

    Examples
    --------
    >>> results = rw.Results([1, 1, 1, 0, 0], {"v1": [9, 8, 2, 7, 1], "v2": [9, 3, 8, 2, 1]})
    >>> changes = results.changes(results.at(5, "v1"), results.at(5, "v2"))
    >>> changes.rows("fn", "tp"), changes.counts["tp", "fn"], changes.fpr.difference
    (array([2]), 1.0, -0.5)
    """

    old: OperatingPoint
    new: OperatingPoint
    counts: Mapping[Move, float]
    tpr: Comparison
    fpr: Comparison
    _cases: tuple[Case, Case] = field(kw_only=True)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the counts and the tests."""
        _, case = self._cases
        return tuple(dict.fromkeys([*_count_notes(case), *self.tpr.notes, *self.fpr.notes]))

    @property
    def in_words(self) -> str:
        """The counts and the tests as one sentence."""
        gained, lost = (count_text(self.counts[move]) for move in MOVES[POSITIVES])
        added, removed = (count_text(self.counts[move]) for move in MOVES[NEGATIVES])
        true_positives = "true positive" if gained == "1" else "true positives"
        false_positives = "false positive" if added == "1" else "false positives"
        return (
            f"Going from {self.tpr.b} to {self.tpr.a} gains {gained} {true_positives} and loses "
            f"{lost} ({_rate_words(self.tpr)}), and adds {added} {false_positives} and removes "
            f"{removed} ({_rate_words(self.fpr)})."
        )

    def rows(self, old_cell: str, new_cell: str) -> pandas.Index | Ints:
        """Return the rows that moved from one cell to another, as `Results.rows` names them.

        Parameters
        ----------
        old_cell, new_cell : {"tp", "fp", "fn", "tn"}
            The rows' cells at the old and the new point. Equal cells give the rows that stayed.
        """
        listing = self._moved(old_cell, new_cell).listing()
        has_moved = np.zeros(len(listing.rows), dtype=bool)
        has_moved[listing.numbers] = True
        return listing.rows.names_of(has_moved, on_a_tie=True)

    def cases(self, old_cell: str, new_cell: str, *, order: str = CONFIDENT) -> pandas.DataFrame:
        """Return the rows that moved from one cell to another, as the frame of `Results.cases`.

        Parameters
        ----------
        old_cell, new_cell : {"tp", "fp", "fn", "tn"}
            The rows' cells at the old and the new point. Equal cells give the rows that stayed.
        order : {"confident", "nearest"}, default "confident"
            Whether the rows farthest from the new threshold come first, or the nearest.
        """
        return self._moved(old_cell, new_cell).whole_frame(order)

    def to_frame(self) -> pandas.DataFrame:
        """Return the `cases` of all rows that moved, with their `old_cell` and `new_cell`."""
        import pandas as pd

        frames = []
        for old_cell, new_cell in self.counts:
            frame = self.cases(old_cell, new_cell)
            frame.insert(0, unused_name("old_cell", frame.columns), old_cell)
            frame.insert(1, unused_name("new_cell", frame.columns), new_cell)
            frames.append(frame)
        # An empty frame would turn the types of the others' columns to object.
        return pd.concat([frame for frame in frames if len(frame)] or frames[:1])

    def _moved(self, old_cell: str, new_cell: str) -> MovedCell:
        old_cell, new_cell = check_move(old_cell, new_cell)
        old_case, new_case = self._cases
        return MovedCell(new_case, self.new, new_cell, MatrixCell(old_case, self.old, old_cell))

    def _repr_html_(self) -> str:
        return html_lines(repr(self))

    def __repr__(self) -> str:
        return "\n".join([self.in_words, f"Method: {self.tpr.method}.", *self.notes])


def changes_between(
    old_case: Case,
    old: OperatingPoint,
    new_case: Case,
    new: OperatingPoint,
    level: float,
    retraining: bool = True,
) -> Changes:
    """Return what changes from `old` to `new`, each with its classifier's case on the same rows."""
    _check_comparable(old_case, new_case)
    by_rule = old.origin.tuning is not None or new.origin.tuning is not None
    notes = () if new_case.lacks else sampling.notes_on(new_case.source, new_case.target)
    direction = None
    if old_case.classifier == new_case.classifier:
        direction = _loosening(old, new)
        notes = (*notes, ONE_WAY)
    elif by_rule:
        notes = (*notes, OF_THRESHOLDS)
    old = _on_all_rows(old_case, old)
    new = _on_all_rows(new_case, new)
    source = new_case.source
    rows = source.rows
    old_flags = old_case.flags(rows, old)
    new_flags = new_case.flags(rows, new)
    is_positive = rows.is_class(new_case.target)

    inflation = sampling.inflation(source, retraining)
    test_name = "McNemar's exact test" if sampling.is_independent(source) else "paired jackknife"
    method = sampling.method_name(source, test_name, inflation)
    old_name, new_name = _names(old_case, old, new_case, new)
    counts = {}
    tests = []
    for side, in_class in ((POSITIVES, is_positive), (NEGATIVES, ~is_positive)):
        gain, loss = MOVES[side]
        counts[gain] = _weight_of(new_case, in_class & (new_flags > old_flags))
        counts[loss] = _weight_of(new_case, in_class & (new_flags < old_flags))
        class_weight = new.tp + new.fn if side == POSITIVES else new.fp + new.tn
        difference = (counts[gain] - counts[loss]) / class_weight if class_weight else math.nan
        noun = MEASURES[_RATES[side]].noun
        pair = Comparison(
            new_name, old_name, difference, level, method, measure=noun, as_points=True
        )
        if reason := _why_untestable(new_case, side):
            tests.append(replace(pair, reason=reason))
            continue
        if sampling.is_independent(source):
            rates = PairedRates(counts[gain], counts[loss], class_weight)
        else:
            rates = _effective_rates(new_case, side, old_flags, new_flags, level)
        tests.append(_tested(pair, rates.shrunk(inflation), direction, notes))
    tpr, fpr = tests
    return Changes(old, new, counts, tpr, fpr, _cases=(old_case, new_case))


def _check_comparable(old: Case, new: Case) -> None:
    if old.target != new.target:
        raise ValueError(
            f"The old point flags {old.target!r} and the new one {new.target!r}. Choose both "
            "for the same target."
        )
    unpaired = new.source.rows.unpaired
    if unpaired and (reason := unpaired.between(old.classifier, new.classifier)):
        raise ValueError(f"It is not known which rows moved. {reason}")


def _on_all_rows(case: Case, point: OperatingPoint) -> OperatingPoint:
    """Return `point` counted on the merged rows, even if it is a point of one fold."""
    return case.recount(replace(point, origin=replace(point.origin, fold=None)))


def _names(
    old_case: Case, old: OperatingPoint, new_case: Case, new: OperatingPoint
) -> tuple[str, str]:
    """Return what sets the two points apart: their classifiers, or else their thresholds."""
    if old_case.classifier != new_case.classifier:
        return old_case.classifier, new_case.classifier
    return _with_threshold(old_case, old), _with_threshold(new_case, new)


def _with_threshold(case: Case, point: OperatingPoint) -> str:
    words = threshold_words(case.curve, point.threshold)
    if words in (FLAG_NOTHING, FLAG_EVERYTHING):
        return f"{case.classifier} {words.replace('flag', 'flagging')}"
    return f"{case.classifier} at {words}"


def _loosening(old: OperatingPoint, new: OperatingPoint) -> int:
    """Return 1 if a classifier's new threshold is looser than its old, -1 if stricter, else 0."""
    sign = -1 if new.direction == "lower" else 1
    # NaN flags nothing, and so is the strictest of all.
    old_rank, new_rank = (
        (1, 0.0) if math.isnan(point.threshold) else (0, sign * point.threshold)
        for point in (old, new)
    )
    return (new_rank < old_rank) - (new_rank > old_rank)


def _weight_of(case: Case, wanted: Bools) -> float:
    """Return what the `wanted` rows add to a cell of the matrix."""
    rows = case.source.rows
    weights = rows.merged_weights
    total = np.count_nonzero(wanted) if weights is None else weights[wanted].sum()
    return float(total / rows.repeats)


def _why_untestable(case: Case, side: int) -> str | None:
    """Return why the rate of one class has no test, or None. The other class may be absent."""
    source = case.source
    try:
        sampling.check_folds(source, case.target)
    except NoInterval as reason:
        return str(reason)
    if sampling.unit_counts(source, case.target).actual[side] >= 2:
        return None
    rows = f"{_CLASS_NAMES[side]} rows"
    units = f"clusters with {rows}" if source.outline.sampling == "clustered" else rows
    return f"A test needs at least 2 {units}."


def _effective_rates(
    case: Case, side: int, old_flags: Bools, new_flags: Bools, level: float
) -> PairedRates:
    """Return the moves in a class of weighted, clustered or repeated rows, as independent ones."""
    members = sampling.sample_of(case.source, case.target).classes[side]
    moves = np.subtract(new_flags[members.rows], old_flags[members.rows], dtype=np.float64)
    effective_rows = sampling.row_counts(case.source, case.target).effective[side]
    return PairedRates.of_units(members, moves, effective_rows, level)


def _count_notes(case: Case) -> list[str]:
    """Return how the counts differ from numbers of rows, if they do."""
    source = case.source
    follow_up = source.outline.follow_up
    notes = [] if follow_up is None else follow_up.caveats(case.target)
    whole = lineage(source)[-1].rows
    if whole.sample_weight is not None:
        notes.append("The counts are sums of weights.")
    if whole.times_scored is not None:
        notes.append("The counts are means over the repeats.")
    return notes


def _tested(
    pair: Comparison, rates: PairedRates, direction: int | None, notes: tuple[str, ...]
) -> Comparison:
    """Return the pair with its test. `direction` is the only way that rows can move, if any is."""
    if direction is None:
        low, high = rates.limits(pair.level)
    else:
        low, high = rates.one_way_limits(direction, pair.level)
    p_value = rates.p_value
    return replace(
        pair, low=low, high=high, z=rates.z(), p_value=p_value, p_adjusted=p_value, notes=notes
    )


def change_texts(pair: Comparison) -> tuple[str, str]:
    """Return a signed difference in percentage points, and its "low to high"."""
    size, limits = difference_text(pair.difference, pair.low, pair.high, as_points=True)
    return (f"+{size}" if pair.difference > 0 else size), limits


def _rate_words(pair: Comparison) -> str:
    if math.isnan(pair.difference):
        return f"there is no {pair.measure}"
    size, limits = change_texts(pair)
    change = f"{pair.measure} {size} percentage points"
    if pair.reason is not None:
        return f"{change}; no test: {pair.reason[0].lower()}{pair.reason[1:].rstrip('.')}"
    evidence = f"{100 * pair.level:g}% interval {limits}; {p_value_text(pair.p_value)}"
    return f"{change}, {evidence}"
