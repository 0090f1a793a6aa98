"""How far chance moves the difference between two classifiers' merits under a rule.

The bootstrap chooses the thresholds again in every resample, and so reads all rows many times. The
delta method reads them once. It takes each merit as a linear function of the TPR and the FPR at
the chosen threshold, whose covariances follow from the rows that two classifiers both flag.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.rules import random_splits
from rocwidgets.core.rules.limited import ErrorLimit, MinPrecision
from rocwidgets.core.rules.registry import EqualError, Rule
from rocwidgets.core.uncertainty.resampled import Cells, Resamples
from rocwidgets.inference import bootstrap, sampling
from rocwidgets.inference.measures import Evaluation
from rocwidgets.inference.sampling import NEGATIVES, POSITIVES
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Bools, Floats

# A limit that allows fewer errors than this hangs on a few rows, and is far from linear.
_FEWEST_ERRORS = 20
# A slope is measured over this many standard errors of a rate.
_STEP = 2.0
# So many flags are multiplied at a time. Sums of as many ones are exact in single precision.
_FLAGS_AT_A_TIME = 2**20
# A variance that is this share of its terms is their rounding error.
_ROUNDING = 1e-12


def merit_at(rule: Rule, fpr: float, tpr: float, prevalence: float) -> float:
    """Return the rule's merit for a decision with these rates."""
    negatives = 1 - prevalence
    outcome = Confusion(tpr * prevalence, fpr * negatives, prevalence, negatives, rule.costs)
    return rule.value_of(rule.merit, outcome)


def _resampled_merits(resamples: Resamples, evaluation: Evaluation) -> Floats:
    """Return the merit in each resample, at the threshold that the rule chooses there."""
    if isinstance(evaluation.rule, EqualError):
        return resamples.eer()
    if evaluation.rule.needs_values:
        return resamples.chosen_profit(evaluation.rule)
    fprs, tprs = resamples.chosen_rates(evaluation.rule)
    points = zip(fprs, tprs, resamples.prevalence.ravel(), strict=True)
    return np.array([merit_at(evaluation.rule, *point) for point in points])


def sds_by_bootstrap(
    evaluations: Sequence[Evaluation], n_resamples: int, progress: Progress | None
) -> Floats:
    """Return the SD of each pair's difference in merit, in the order of `combinations`."""
    merits = bootstrap.resampled(
        evaluations,
        [_resampled_merits],
        n_resamples,
        bootstrap.SEED,
        progress,
        choosing=True,
        with_values=evaluations[0].rule.needs_values,
    )[:, 0]
    return np.array([np.std(a - b, ddof=1) for a, b in combinations(merits, 2)])


def suits_delta_method(evaluation: Evaluation) -> bool:
    """Tell whether enough errors lie within the rule's limit, if it has one that they decide."""
    rule = evaluation.rule
    if rule.needs_values:  # A profit is no function of the two rates.
        return False
    if not isinstance(rule, ErrorLimit | MinPrecision):
        return True
    case = evaluation.case
    positives, negatives = sampling.real_rows(case.source, case.target)
    if isinstance(rule, ErrorLimit) and rule.side == POSITIVES:
        return evaluation.point.fnr * positives >= _FEWEST_ERRORS
    return evaluation.point.fpr * negatives >= _FEWEST_ERRORS


def sds_by_delta_method(evaluations: Sequence[Evaluation]) -> Floats:
    """Return the SD of each pair's difference in merit, in the order of `combinations`."""
    case = evaluations[0].case
    slopes = np.array([_slopes(evaluation) for evaluation in evaluations])
    flags = np.array([each.case.flags(case.source.rows, each.point) for each in evaluations])
    rows = sampling.single_rows(case.source)
    if sampling.is_independent(case.source) and rows.counts is None:
        covariance = _covariance_of_rows(flags, slopes, rows.is_class(case.target))
    else:
        covariance = _covariance_of_units(flags, slopes, evaluations)
    a, b = np.triu_indices(len(evaluations), 1)
    unpaired = covariance[a, a] + covariance[b, b]
    paired = unpaired - 2 * covariance[a, b]
    return np.sqrt(np.where(paired > _ROUNDING * unpaired, paired, 0))


def _slopes(evaluation: Evaluation) -> list[float]:
    """Return how fast the merit changes with the TPR, and with the FPR, at the chosen threshold.

    Each rate is moved down and up by reweighting the flagged rows, and the rule chooses again. Of
    the two slopes the steeper counts, since tied scores can make the merit jump on one side.
    """
    case = evaluation.case
    threshold = evaluation.point.threshold
    sizes = sampling.row_counts(case.source, case.target).effective
    cells = _cells_around_threshold(evaluation)
    slopes = []
    for side in (POSITIVES, NEGATIVES):
        ranking = cells.rankings[side]
        rate = float(ranking.rate(threshold))
        if rate in (0, 1):  # Such a rate is the same in every resample.
            slopes.append(0.0)
            continue
        log_odds_step = _STEP / math.sqrt(max(sizes[side] * rate * (1 - rate), 1))
        odds_factors = np.exp([[0.0], [-log_odds_step], [log_odds_step]])
        rescaling = 1 / (rate * odds_factors + 1 - rate)
        is_flagged = cells.ends[side] <= ranking.rows_flagged(threshold)
        weights = [np.tile(_cell_weights(cells, each), (3, 1)) for each in (POSITIVES, NEGATIVES)]
        weights[side] *= np.where(is_flagged, odds_factors, 1) * rescaling
        merits = _resampled_merits(Resamples(cells, weights[0], weights[1]), evaluation)
        rates = np.ravel(rate * odds_factors * rescaling)
        down_and_up = (merits[1:] - merits[0]) / (rates[1:] - rates[0])
        slopes.append(float(max(down_and_up, key=abs)))
    return slopes


def _cells_around_threshold(evaluation: Evaluation) -> Cells:
    """Return the curve in a few thousand cells, which are single rows near the threshold."""
    curve = evaluation.curve
    positives, negatives = sampling.real_rows(evaluation.case.source, evaluation.case.target)
    thresholds = random_splits.candidate_thresholds(
        curve, evaluation.rule, (positives, negatives), evaluation.point.threshold
    )
    coarse_curve = replace(
        curve,
        positives=Ranking.of_steps(thresholds, curve.positives.flagged(thresholds), curve.lower),
        negatives=Ranking.of_steps(thresholds, curve.negatives.flagged(thresholds), curve.lower),
    )
    return Cells(coarse_curve, evaluation.rule.at_a_positive)


def _cell_weights(cells: Cells, side: int) -> Floats:
    return np.diff(cells.rankings[side].weight(cells.ends[side]), prepend=0)


def _covariance_of_rows(flags: Bools, slopes: Floats, is_positive: Bools) -> Floats:
    """Return the covariances of the merits, for independent rows that weigh the same."""
    covariance = np.zeros((len(flags), len(flags)))
    block_size = max(_FLAGS_AT_A_TIME // len(flags), 1)
    for side, in_class in enumerate([is_positive, ~is_positive]):
        flagged_by_both = np.zeros_like(covariance)
        for start in range(0, len(in_class), block_size):
            rows = slice(start, start + block_size)
            block = (flags[:, rows] & in_class[rows]).astype(np.float32)
            flagged_by_both += block @ block.T
        size = np.count_nonzero(in_class)
        rates = flagged_by_both.diagonal() / size
        of_rates = (flagged_by_both / size - np.outer(rates, rates)) / (size - 1)
        covariance += of_rates * np.outer(slopes[:, side], slopes[:, side])
    return covariance


def _covariance_of_units(flags: Bools, slopes: Floats, evaluations: Sequence[Evaluation]) -> Floats:
    """Return the covariances of the merits, from the influence of each cluster or weighted row."""
    case = evaluations[0].case
    sample = sampling.sample_of(case.source, case.target)
    influences = []
    for evaluation, is_flagged, slope in zip(evaluations, flags, slopes, strict=True):
        rates = evaluation.point.tpr, evaluation.point.fpr
        of_classes = [
            members.by_unit(is_flagged[members.rows] - rates[side]) * (slope[side] / members.total)
            for side, members in enumerate(sample.classes)
        ]
        influences.append(sampling.join_classes(sample, *of_classes))
    by_unit = np.array(influences)
    by_unit *= np.sqrt(sampling.unit_copies(sample))
    return by_unit @ by_unit.T
