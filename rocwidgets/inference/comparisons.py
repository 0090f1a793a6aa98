"""Paired tests of classifiers' measures on the same rows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import HighestProfit, LowestCost
from rocwidgets.core.uncertainty import delong, resampling
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.core.uncertainty.intervals import Limits, NoInterval, normal_quantile, wald_limits
from rocwidgets.core.uncertainty.units import widening
from rocwidgets.inference import bootstrap, sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import NO_DEVIATION
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.profits import continuity_corrections
from rocwidgets.sources.progress import Progress, with_progress
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import listing

METHODS = ("delong", "bootstrap")
NO_VARIANCE = (
    "The difference has zero variance, as when both rank the rows alike or both separate the "
    "classes."
)
# Thresholds are in each classifier's own units, so their difference means nothing.
_COMPARABLE = tuple(key for key in bootstrap.OF_RESAMPLES if key != "threshold")


class _Spread(NamedTuple):
    """The standard deviation of a difference, and its limits if they are not those of a normal."""

    sd: float
    limits: Limits | None = None
    # So much of the difference is no evidence, as it moves in steps.
    continuity_correction: float = 0.0


def compare_all(
    cases: Sequence[Case],
    method: str | None,
    level: float,
    n_resamples: int,
    rng: bootstrap.Seed,
    progress: Progress | None,
    retraining: bool = True,
    statistic: str = "auc",
    costs: Costs = Evaluation.rule.costs,
    part: PartialArea = Evaluation.partial,
) -> tuple[Comparison, ...]:
    """Compare each pair of `cases`, which share their rows, with Holm's adjusted p-values.

    `statistic` is the key of the measure, and `part` is the range of a partial AUC. The profit is
    that at each classifier's most profitable threshold.
    """
    bootstrap.check_measure("measure", statistic, _COMPARABLE)
    method = _check_method(method, statistic)
    names = [case.classifier for case in cases]
    if len(set(names)) < len(names):
        raise ValueError(f"Name each classifier once, not {listing(names)}.")
    if len(names) < 2:
        return ()
    source = cases[0].source
    of_profit = statistic == "profit"
    inflation = sampling.inflation(source, retraining)
    if method == "bootstrap":
        bootstrap.check_resamples(n_resamples, level)
        method_name = f"paired {bootstrap.method_name(source, retraining, with_values=of_profit)}"
    else:
        method_name = sampling.method_name(source, "paired DeLong", inflation)

    measure = MEASURES[statistic]
    noun = measure.noun
    if statistic == "tpr_at_fpr":
        noun = noun.format(fpr=f"{100 * part.last_fpr:g}")
    rule = HighestProfit(costs) if of_profit else LowestCost(costs)
    evaluations = [Evaluation(case, rule, part) for case in cases]
    values = dict(zip(names, map(measure.compute, evaluations), strict=True))
    name_pairs = list(combinations(names, 2))
    pairs = [
        Comparison(
            a,
            b,
            values[a] - values[b],
            level,
            method_name,
            reason=reason,
            measure=noun,
            is_money=of_profit,
        )
        for (a, b), reason in zip(name_pairs, why_untestable(name_pairs, cases[0]), strict=True)
    ]
    if all(pair.reason for pair in pairs):
        return tuple(pairs)

    if method == "bootstrap":
        statistics = [bootstrap.OF_RESAMPLES[statistic]]
        resampled = bootstrap.resampled(
            evaluations,
            statistics,
            n_resamples,
            rng,
            progress,
            choosing=of_profit,
            with_values=of_profit,
        )[:, 0]
        factor = bootstrap.widening_factor(cases[0], level, retraining)
        widest = 2.0 if statistic == "gini" else 1.0
        spreads = _spreads_by_bootstrap(resampled, level, factor, widest)
        if of_profit:
            spreads = _with_steps_of_amounts(pairs, spreads, evaluations)
    else:
        spreads = _spreads_by_delong(cases, math.sqrt(inflation), progress)
    notes = sampling.notes_on(source, cases[0].target)
    return with_holm(
        [_tested(pair, spread, notes) for pair, spread in zip(pairs, spreads, strict=True)]
    )


def _check_method(method: str | None, statistic: str) -> str:
    """Return the method that was named, or else the default for this measure."""
    if method is None:
        return "delong" if statistic == "auc" else "bootstrap"
    if method not in METHODS:
        raise ValueError(f"method must be one of {listing(METHODS)}, not {method!r}.")
    if method == "delong" and statistic != "auc":
        raise ValueError(f"DeLong's test is of the AUC. For {statistic!r}, leave method out.")
    return method


def why_untestable(pairs: Sequence[tuple[str, str]], case: Case) -> list[str | None]:
    """Return, for each pair of classifiers, why the case's rows cannot test it, or None."""
    try:
        sampling.check_enough(case.source, case.target)
        unpaired = sampling.single_rows(case.source).unpaired
    except NoInterval as reason:
        return [str(reason) for _ in pairs]
    return [None if unpaired is None else unpaired.between(a, b) for a, b in pairs]


def _tested(pair: Comparison, spread: _Spread, notes: tuple[str, ...]) -> Comparison:
    """Return the pair with a z-test, unless there is a reason why it has none."""
    if pair.reason is not None:
        return pair
    if spread.sd <= NO_DEVIATION:
        return replace(pair, reason=NO_VARIANCE)
    evidence = max(abs(pair.difference) - spread.continuity_correction, 0)
    z = math.copysign(evidence / spread.sd, pair.difference)
    low, high = spread.limits or wald_limits(pair.difference, spread.sd, pair.level, lowest=-1)
    return replace(pair, low=low, high=high, z=z, p_value=float(2 * ndtr(-abs(z))), notes=notes)


def _spreads_by_delong(
    cases: Sequence[Case], factor: float, progress: Progress | None
) -> Iterator[_Spread]:
    """Yield the spread of each pair's difference in AUC, widened by `factor`."""
    source = cases[0].source
    sample = sampling.sample_of(source, cases[0].target)
    if source.outline.sampling == "clustered":
        # With weights alone, the jackknife already errs on the safe side.
        factor *= widening(sample.freedom, sampling.LEVEL)

    @cache
    def influences(case: Case) -> Floats:
        scores = sampling.row_scores(case.source, case.classifier, case.target)
        return delong.influences(case.curve, scores, sample)

    pairs = list(combinations(cases, 2))
    for a, b in with_progress(pairs, len(pairs), "Comparing", progress):
        yield _Spread(factor * delong.deviation(influences(a) - influences(b)))


def _spreads_by_bootstrap(
    resampled: Floats, level: float, factor: float, widest: float
) -> Iterator[_Spread]:
    """Yield the spread of each pair's difference, from a row of values for each classifier."""
    for a, b in combinations(resampled, 2):
        sd = factor * float(np.std(a - b, ddof=1))
        yield _Spread(sd, resampling.percentile_limits(a - b, level, factor, -widest, widest))


def _with_steps_of_amounts(
    pairs: Sequence[Comparison], spreads: Iterable[_Spread], evaluations: Sequence[Evaluation]
) -> Iterator[_Spread]:
    """Yield the spreads of differences in profit, with a correction and the limits that match."""
    corrections = continuity_corrections(evaluations).tolist()
    for pair, spread, correction in zip(pairs, spreads, corrections, strict=True):
        margin = correction + normal_quantile(pair.level) * spread.sd
        yield _Spread(spread.sd, (pair.difference - margin, pair.difference + margin), correction)
