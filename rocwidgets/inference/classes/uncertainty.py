"""Intervals of each class's AUC, and intervals and paired tests of their averages."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.core.uncertainty.intervals import (
    Interval,
    Limits,
    NoInterval,
    logit_limits,
    normal_quantile,
    stretched,
    wald_limits,
    wilson_limits,
)
from rocwidgets.inference import comparisons, intervals, sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.areas import average_auc, class_areas
from rocwidgets.inference.classes.class_curves import class_curves
from rocwidgets.inference.classes.influences import Units, average_influences
from rocwidgets.inference.classes.targets import (
    CURVE_AVERAGES,
    averaged_classes,
    check_average,
    class_weights,
)
from rocwidgets.inference.intervals import NO_DEVIATION
from rocwidgets.inference.memo import Memo
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import listing, plural

# Two classifiers may agree on a small class's few rows by luck. So a test counts one more of its
# units, whose two placements differ by this much: see benchmarks/coverage_classes.py.
_UNSEEN_GAP = 0.1
_ALL_ALIKE = "All rows rank alike, so the AUC has zero variance and there is no honest interval."


class _Spread(NamedTuple):
    """A standard deviation, and the degrees of freedom that it is known with."""

    sd: float
    freedom: float

    def widened(self, level: float) -> float:
        """Return the SD at which a normal interval is as wide as Student's."""
        return self.sd * float(stdtrit(self.freedom, (1 + level) / 2)) / normal_quantile(level)


class _Parts(NamedTuple):
    """For each class, its share of an average, its AUC, and the independent units behind that."""

    shares: Floats
    areas: Floats
    units: Floats

    def unseen(self, level: float) -> tuple[float, float]:
        """Return how far down, and how far up, the average could be for rows that were not drawn.

        Ten rows that are all ranked well have a small variance, and yet 3 in 10 of their class
        could be ranked by chance. Only the class in which that matters most is counted.
        """
        missed_share = 1 - ((1 - level) / 2) ** (1 / self.units)
        shifts = self.shares * missed_share * (self.areas - 0.5)
        return max(float(shifts.max()), 0.0), max(-float(shifts.min()), 0.0)


@cached(lambda source: len(source.outline.scores))
def class_intervals(source: Source, name: str, /) -> dict[Hashable, Interval | str]:
    """Return the default interval of the AUC of each target, or why it has none."""
    class_curves(source, name)  # It sorts the classes on all cores, for the intervals to share.
    return {
        target: intervals.auc_interval_or_reason(Case(source, name, target))
        for target in source.outline.targets
    }


def average_interval_or_reason(
    source: Source, name: str, average: str, progress: Progress | None = None
) -> Interval | str:
    """Return the default interval of an averaged AUC, or a sentence that says why there is none."""
    try:
        interval = average_interval(source, name, average, progress=progress)
    except (NoInterval, UndefinedCurve) as reason:
        return str(reason)
    return interval.no_width or interval


def average_interval(
    source: Source,
    name: str,
    average: str,
    level: float = LEVEL,
    retraining: bool = True,
    progress: Progress | None = None,
) -> Interval:
    """Return the interval of the macro, weighted or micro AUC."""
    check_average(average)
    source = source.all_targets
    if case := _only_case(source, name, average):
        interval = intervals.delong_interval(case, level, "delong", retraining)
        return replace(interval, notes=(*_left_out(source, name, average), *interval.notes))
    _check_enough(source, name, average)
    auc = average_auc(source, name, average)
    inflation = sampling.inflation(source, retraining)
    spread = _spread(source, _influences(source, name, average, progress))
    parts = _parts(source, name, average)
    notes = _notes(source, name, average)
    method = "DeLong (logit)"
    why_no_width = None
    if auc in (0, 1):
        method = "Wilson on disjoint pairs"
        pairs = 1 / float((parts.shares**2 / parts.units).sum())
        low, high = wilson_limits(auc, pairs / inflation, level)
        notes = (*notes, intervals.SEPARATED)
    elif not spread.sd:
        low = high = auc
        why_no_width = _ALL_ALIKE
        notes = (*notes, why_no_width)
    else:
        factor = math.sqrt(inflation)
        # As for one class, the logit scale must not stretch a limit by more than `factor`.
        widest = _limits(auc, spread._replace(sd=factor * spread.sd), parts, level)
        low, high = stretched(auc, _limits(auc, spread, parts, level), factor, widest)
    method = sampling.method_name(source, f"{method} of the {average} AUC", inflation)
    return Interval(auc, low, high, level, method, notes, why_no_width)


def _limits(auc: float, spread: _Spread, parts: _Parts, level: float) -> Limits:
    """Return limits on the logit scale, widened where a small class may hide poor rows."""
    low, high = logit_limits(auc, spread.widened(level), level)
    margin = normal_quantile(level) * spread.sd
    down, up = parts.unseen(level)
    if down:
        low = min(low, auc - math.hypot(margin, down))
    if up:
        high = max(high, auc + math.hypot(margin, up))
    return max(low, 0.0), min(high, 1.0)


def compare_averages(
    source: Source,
    names: Sequence[str],
    average: str,
    level: float = LEVEL,
    retraining: bool = True,
    progress: Progress | None = None,
) -> tuple[Comparison, ...]:
    """Compare the averaged AUC of each pair of classifiers, with Holm's adjusted p-values."""
    check_average(average)
    source = source.all_targets
    if len(set(names)) < len(names):
        raise ValueError(f"Name each classifier once, not {listing(names)}.")
    cases = [case for name in names if (case := _only_case(source, name, average))]
    if cases and len(cases) == len(names):
        cases = [replace(case, target=cases[0].target) for case in cases]
        return comparisons.compare_all(cases, "delong", level, 0, None, progress, retraining)
    inflation = sampling.inflation(source, retraining)
    method = sampling.method_name(source, "paired DeLong", inflation)
    pairs = []
    for a, b in combinations(names, 2):
        difference = average_auc(source, a, average) - average_auc(source, b, average)
        pair = Comparison(a, b, difference, level, method, measure=f"{average} AUC")
        try:
            pairs.append(_tested(pair, source, average, inflation, progress))
        except NoInterval as reason:
            pairs.append(replace(pair, reason=str(reason)))
    return with_holm(pairs)


def _only_case(source: Source, name: str, average: str) -> Case | None:
    """Return the one case whose AUC is the average, as with two classes, or else None."""
    classes = averaged_classes(source, name, average)
    if len(classes) == 1:
        return Case(source, name, classes[0])
    if average != "micro" and source.outline.other_than(classes[0]) is not None:
        first, second = (Case(source, name, label) for label in classes)
        if math.isclose(first.curve.auc, second.curve.auc, rel_tol=1e-12):
            return second
    return None


def _tested(
    pair: Comparison, source: Source, average: str, inflation: float, progress: Progress | None
) -> Comparison:
    """Return the pair with its test, or raise `NoInterval`."""
    _check_enough(source, pair.a, average)
    unpaired = source.rows.unpaired
    if unpaired is not None and (reason := unpaired.between(pair.a, pair.b)):
        raise NoInterval(reason)
    of_a = _influences(source, pair.a, average, progress)
    of_b = _influences(source, pair.b, average, progress)
    spread = _spread(source, of_a - of_b)
    if not spread.sd:
        raise NoInterval(comparisons.NO_VARIANCE)
    parts = _parts(source, pair.a, average)
    unseen = _UNSEEN_GAP * float((parts.shares / parts.units).max())
    spread = spread._replace(sd=math.hypot(spread.sd * math.sqrt(inflation), unseen))
    z = pair.difference / spread.sd
    low, high = wald_limits(pair.difference, spread.widened(pair.level), pair.level, lowest=-1)
    p_value = float(2 * stdtr(spread.freedom, -abs(z)))
    notes = _notes(source, pair.a, average)
    return replace(pair, low=low, high=high, z=z, p_value=p_value, notes=notes)


def _check_enough(source: Source, name: str, average: str) -> None:
    """Refuse counts in bins, leave-one-out, and classes whose spread cannot be known."""
    sampling.single_rows(source)
    classes = averaged_classes(source, name, "macro")
    sampling.check_folds(source, max(classes, key=lambda label: source.outline.weight_of[label]))
    sizes = _unit_counts(source)
    too_small = [label for label in classes if min(sizes[label].actual) < 2]
    # In the other averages a class of one row weighs no more than any row does.
    if too_small and (average == "macro" or too_small == classes):
        unit = _unit_name(source)
        advice = ""
        if too_small != classes:
            advice = " The weighted and the micro average do not need that."
        raise NoInterval(
            f"The {average} AUC needs at least 2 {unit}s of positives and 2 of negatives in each "
            f"class, and these classes have fewer: {listing(too_small)}.{advice}"
        )


def _left_out(source: Source, name: str, average: str) -> list[str]:
    """Return a note on the classes that have scores but no part in the average, if any have."""
    averaged = set(averaged_classes(source, name, average))
    left_out = [label for label in source.outline.scores[name].classes if label not in averaged]
    if not left_out:
        return []
    return [f"Left out of the average, for lack of a curve: {listing(left_out)}."]


def _notes(source: Source, name: str, average: str) -> tuple[str, ...]:
    """Return what a reader should know of the classes that the average is over."""
    classes = averaged_classes(source, name, average)
    notes = _left_out(source, name, average)
    parts = _parts(source, name, average)
    heaviest = int((parts.shares / parts.units).argmax())
    if average == "macro" and parts.units[heaviest] < sampling.FEW_UNITS:
        units = plural(round(parts.units[heaviest]), _unit_name(source))
        label = classes[heaviest]
        notes.append(f"The AUC of class {label!r} rests on only {units}, so the interval is rough.")
    elif (all_units := round(_units(source).copies.sum())) < sampling.FEW_UNITS:
        units = plural(all_units, _unit_name(source))
        notes.append(f"There are only {units}, so the interval is rough.")
    return tuple(notes)


def _unit_name(source: Source) -> str:
    return "cluster" if source.outline.sampling == "clustered" else "row"


def _parts(source: Source, name: str, average: str) -> _Parts:
    """Return the classes as they bear on an average. On "micro" they do so by their size."""
    classes = averaged_classes(source, name, "macro")
    weights = class_weights(source, classes, average)
    areas = class_areas(source, name)
    sizes = _unit_counts(source)
    return _Parts(
        shares=weights / weights.sum(),
        areas=np.array([areas[label] for label in classes]),
        units=np.array([min(sizes[label].effective) for label in classes]),
    )


def _spread(source: Source, influences: Floats) -> _Spread:
    """Return the spread that `influences` stand for."""
    sd = delong.deviation(influences)
    if sd <= NO_DEVIATION:
        return _Spread(0.0, math.inf)
    copies = _units(source).copies
    # Satterthwaite's rule: a variance that few units make up, as those of a small class do, is
    # known no better than that of so few.
    shares = (influences / sd) ** 2
    freedom = 2 / float((shares**2 / copies).sum())
    return _Spread(sd, min(freedom, copies.sum() - 1))


@cached(1)
def _unit_counts(source: Source, /) -> dict[Hashable, sampling.ClassSizes]:
    return {label: sampling.unit_counts(source, label) for label in source.outline.with_curves}


@cached(1)
def _units(source: Source, /) -> Units:
    return Units.of(source)


def _influences(source: Source, name: str, average: str, progress: Progress | None) -> Floats:
    classes = averaged_classes(source, name, average)
    return _kept_influences(source, name, average).get(
        lambda: average_influences(source, name, average, classes, _units(source), progress)
    )


@cached(lambda source: len(CURVE_AVERAGES) * len(source.outline.scores))
def _kept_influences(source: Source, name: str, average: str, /) -> Memo[Floats]:
    return Memo()
