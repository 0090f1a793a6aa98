"""How sure a profit is. A few large amounts often decide it, and a sample may lack the largest."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from rocwidgets.core.curves.point import Confusion, OperatingPoint
from rocwidgets.core.uncertainty.intervals import Interval, Limits, NoInterval
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import Evaluation
from rocwidgets.sources.values import case_amounts
from rocwidgets.support.arrays import Floats

# A case that carries more than this share of the profit is pointed out.
_LARGE_SHARE = 0.1
# Rows that chose a threshold flatter its profit, so the lower limit lies so many times as many
# standard deviations away. benchmarks/coverage_profit.py measures the coverage.
_STRETCH_BELOW = 1.25
# Any amount beyond the largest so many is too small to call for a continuity correction.
_LARGEST_AMOUNTS = 10_000


class ProfitSpread(NamedTuple):
    """How far chance moves the profit of as many new rows, at one threshold.

    Attributes
    ----------
    sd
        The standard deviation, where the number of positives varies too.
    units
        The number of independent rows or clusters.
    loss, gain
        By how much the largest loss, and the largest gain, of one unit exceed the largest that
        normal amounts with this `sd` would have.
    """

    sd: float
    units: float
    loss: float
    gain: float

    def limits(self, estimate: float, level: float, *, chosen_here: bool) -> Limits:
        """Return limits that leave room for large amounts which the sample happens to lack."""
        margin = self.sd * float(stdtrit(self.units - 1, (1 + level) / 2))
        # A sample may well have none of a kind of case that occurs so often on average (Poisson).
        unseen = -math.log((1 - level) / 2)
        below = margin * _STRETCH_BELOW if chosen_here else margin
        return estimate - below - unseen * self.loss, estimate + margin + unseen * self.gain


def profit_spread(case: Case, point: OperatingPoint, inflation: float) -> ProfitSpread:
    """Return the spread of the profit at a `point` of this case, in one pass over the rows."""
    source = case.source
    sampling.check_folds(source, case.target)
    values = source.rows.value
    assert values is not None
    assert point.profit is not None
    sample = sampling.sample_of(source, case.target)
    copies = sampling.unit_copies(sample)
    cases = sum(sampling.real_rows(source, case.target))
    deviations = values * case.flags(source.rows, point) - point.profit / max(cases, 1)
    of_classes = [members.by_unit(deviations[members.rows]) for members in sample.classes]
    of_units = sampling.join_classes(sample, *of_classes)
    units = float(np.broadcast_to(copies, of_units.shape).sum())
    if units < 2:
        raise NoInterval("An interval of the profit needs at least 2 rows or clusters.")
    of_units *= cases / (sample.positives.total + sample.negatives.total)
    unit_variance = float((copies * of_units**2).sum()) / (units - 1)
    largest_if_normal = math.sqrt(2 * math.log(units) * unit_variance)
    return ProfitSpread(
        sd=math.sqrt(inflation * units * unit_variance),
        units=units,
        loss=max(-float(of_units.min()) - largest_if_normal, 0.0),
        gain=max(float(of_units.max()) - largest_if_normal, 0.0),
    )


def profit_interval(
    case: Case, point: OperatingPoint, level: float, *, chosen_here: bool
) -> Interval:
    """Return the interval of what the threshold of `point` earns on as many rows, on average."""
    assert point.profit is not None
    inflation = sampling.inflation(case.source, retraining=True)
    spread = profit_spread(case, point, inflation)
    low, high = spread.limits(point.profit, level, chosen_here=chosen_here)
    method = sampling.method_name(case.source, "t, widened for large amounts", inflation)
    return Interval(point.profit, low, high, level, method, is_money=True)


def continuity_corrections(evaluations: Sequence[Evaluation]) -> Floats:
    """Return for each pair half the largest amount that only one of the two flags.

    A difference in profit moves in steps of such amounts, which a test of few cases must allow for.
    A large amount that both flag moves it too, if one must loosen its threshold to reach that case.
    So the correction is at least a quarter of the largest amount that either flags.
    """
    amounts = np.abs(case_amounts(evaluations[0].case.source.rows))
    count = min(_LARGEST_AMOUNTS, len(amounts))
    largest = amounts.argpartition(-count)[-count:]
    flags = [each.case.flags(each.case.source.rows, each.point)[largest] for each in evaluations]
    sizes = amounts[largest]
    corrections = []
    for first, second in combinations(flags, 2):
        flagged_by_one = sizes.max(where=first != second, initial=0)
        flagged_by_either = sizes.max(where=first | second, initial=0)
        corrections.append(max(flagged_by_one / 2, flagged_by_either / 4))
    return np.array(corrections)


def with_profit(outcome: Confusion, case: Case, profit: float) -> Confusion:
    """Return an outcome on all the rows of `case` with this profit, if they have values."""
    earnings = case.curve.earnings
    if earnings is None:
        return outcome
    return replace(outcome, profit=profit, profit_rows=earnings.scaled_to)


def scale_note(case: Case) -> str | None:
    """Return a sentence if weights put the profit on another scale than the counts."""
    earnings = case.curve.earnings
    if earnings is None or earnings.scaled_to is None:
        return None
    return f"The profit is per {earnings.scaled_to:,} rows, whatever the weights add up to."


def profit_notes(case: Case, point: OperatingPoint) -> list[str]:
    """Return all that a reader of the profit at `point` must know."""
    return list(filter(None, [scale_note(case), large_case_note(case, point)]))


def large_case_note(case: Case, point: OperatingPoint) -> str | None:
    """Return a sentence if one case carries more than a tenth of the profit at `point`."""
    earnings = case.curve.earnings
    if earnings is None or not point.profit:
        return None
    share = earnings.share_of_largest_case(point.threshold)
    # Ten equal amounts may each come to a tenth and a rounding error.
    if share <= _LARGE_SHARE * (1 + 1e-9):
        return None
    total = "profit" if point.profit > 0 else "loss"
    part = "more than the" if round(share, 2) > 1 else f"{share:.0%} of the"
    # It is short, since a second line would move the matrix in the middle of a drag.
    return f"One case carries {part} {total}."
