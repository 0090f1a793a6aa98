"""Intervals of each class's AUC, and intervals and paired tests of their averages."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.core.uncertainty.intervals import (
    Interval,
    NoInterval,
    logit_limits,
    normal_quantile,
    wald_limits,
)
from rocwidgets.inference import comparisons, intervals, sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.areas import average_auc
from rocwidgets.inference.classes.class_curves import class_curves
from rocwidgets.inference.classes.influences import Units, average_influences
from rocwidgets.inference.classes.targets import CURVE_AVERAGES, averaged_classes, check_average
from rocwidgets.inference.intervals import NO_DEVIATION
from rocwidgets.inference.memo import Memo
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import listing


class _Spread(NamedTuple):
    """A standard deviation, and the degrees of freedom that it is known with."""

    sd: float
    freedom: float

    def widened(self, level: float) -> float:
        """Return the SD at which a normal interval is as wide as Student's."""
        return self.sd * float(stdtrit(self.freedom, (1 + level) / 2)) / normal_quantile(level)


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
    classes = averaged_classes(source, name, average)
    if len(classes) == 1:
        return intervals.delong_interval(
            Case(source, name, classes[0]), level, "delong", retraining
        )
    _check_enough(source, classes, average)
    auc = average_auc(source, name, average)
    inflation = sampling.inflation(source, retraining)
    spread = _spread(_influences(source, name, average, progress), _units(source))
    low, high = logit_limits(auc, spread.widened(level) * math.sqrt(inflation), level)
    method = sampling.method_name(source, f"DeLong (logit) of the {average} average", inflation)
    return Interval(auc, low, high, level, method)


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


def _tested(
    pair: Comparison, source: Source, average: str, inflation: float, progress: Progress | None
) -> Comparison:
    """Return the pair with its test, or raise `NoInterval`."""
    _check_enough(source, averaged_classes(source, pair.a, average), average)
    unpaired = source.rows.unpaired
    if unpaired is not None and (reason := unpaired.between(pair.a, pair.b)):
        raise NoInterval(reason)
    of_a = _influences(source, pair.a, average, progress)
    of_b = _influences(source, pair.b, average, progress)
    spread = _spread(of_a - of_b, _units(source))
    if spread.sd <= NO_DEVIATION:
        raise NoInterval(comparisons.NO_VARIANCE)
    spread = spread._replace(sd=spread.sd * math.sqrt(inflation))
    z = pair.difference / spread.sd
    low, high = wald_limits(pair.difference, spread.widened(pair.level), pair.level, lowest=-1)
    p_value = float(2 * stdtr(spread.freedom, -abs(z)))
    return replace(pair, low=low, high=high, z=z, p_value=p_value)


def _check_enough(source: Source, classes: Sequence[Hashable], average: str) -> None:
    sampling.single_rows(source)
    if average == "macro":
        for label in classes:
            sampling.check_enough(source, label)


def _spread(influences: Floats, units: Units) -> _Spread:
    sd = delong.deviation(influences)
    if sd <= NO_DEVIATION:
        return _Spread(0.0, math.inf)
    shares = (influences / sd) ** 2
    freedom = 2 / float((shares**2 / units.copies).sum())
    return _Spread(sd, min(freedom, units.copies.sum() - 1))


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
