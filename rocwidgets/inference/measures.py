"""Every reported number, with its names, its computation and its format.

To add a measure or to reword one, edit its entry here. Tables elsewhere list only the keys of the
columns that they show.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, auto
from functools import partial
from operator import attrgetter
from typing import TypeAlias

from rocwidgets.core.calibration import likelihood_ratios
from rocwidgets.core.calibration.net_benefit import benefit_of, risk_of
from rocwidgets.core.curves.curve import RankedCurve, UndefinedCurve
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, Rule
from rocwidgets.core.uncertainty.intervals import Interval, NoInterval
from rocwidgets.core.uncertainty.resampled import Resamples
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.areas import average_auc
from rocwidgets.inference.classes.class_curves import area_of
from rocwidgets.inference.classes.targets import AVERAGES
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.decisions.threshold_text import threshold_words
from rocwidgets.inference.intervals import auc_interval_or_reason
from rocwidgets.inference.number_formats import (
    UNDEFINED,
    fraction_text,
    ratio_text,
    three_decimals,
    three_digits,
    two_decimals,
)
from rocwidgets.inference.probabilities import calibration_measures
from rocwidgets.inference.probabilities.score_kinds import unpooled_curve
from rocwidgets.inference.separation import gini_interval, ks_interval
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached_property
from rocwidgets.text.formatting import area_text, count_text, percent
from rocwidgets.text.limits import percent_beside
from rocwidgets.text.money import money_text
from rocwidgets.text.table import Cell


@dataclass(frozen=True)
class Evaluation:
    """A case under a rule, with its costs and prior. It is all that a measure may depend on.

    Attributes
    ----------
    case
        The classifier, the target and the rows.
    rule
        What chooses the threshold. A limit that is a count, or has a confidence, is fitted to
        the case's rows.
    partial
        The range of a partial AUC.
    applied
        The point of a threshold that the rule did not choose on these rows, if there is one.
    """

    case: Case
    rule: Rule = LowestCost()
    partial: PartialArea = PartialArea()
    applied: OperatingPoint | None = None

    def __post_init__(self) -> None:
        if self.applied is None:
            object.__setattr__(self, "rule", fitted(self.rule, self.case))

    @property
    def curve(self) -> RankedCurve:
        """The curve of all the case's rows."""
        return self.case.curve

    @cached_property
    def point(self) -> OperatingPoint:
        """The threshold in use, with its counts."""
        return self.applied or self.rule.point(self.curve)

    @cached_property
    def loss(self) -> float:
        """What ranks classifiers under the rule, where the lowest is best."""
        return self.rule.loss(self.curve)


# A function that gives a value for each of a batch of bootstrap resamples.
Statistic: TypeAlias = Callable[[Resamples, Evaluation], Floats]


class MeasureGroup(Enum):
    """What a measure describes, which decides where it can be asked for."""

    CURVE = auto()
    PART_OF_CURVE = auto()
    ALL_CLASSES = auto()
    THRESHOLD = auto()
    CALIBRATION = auto()
    BRIER_PARTS = auto()
    LIKELIHOOD_RATIOS = auto()


@dataclass(frozen=True)
class Measure:
    """A number that is reported.

    Attributes
    ----------
    key
        Its name in code. For a measure of a point, it is the point's attribute too.
    label
        Its name on screen.
    compute
        The function that gives its value.
    format
        The function that writes a value.
    help
        Its tooltip, in one line.
    explanation
        What the report says of it to a lay reader. It is formatted with the `Costs`.
    group
        What it describes.
    abbreviation
        Its name where room is scarce, if the label is too long for that.
    noun
        Its name inside a sentence, by default the label. "{fpr}" stands for an FPR in per cent.
    paper_label
        Its name in a table for print, by default the label.
    column
        Its column in `summary`, by default the key.
    follows_prior
        Whether a prior that the user sets changes it.
    has_rate_interval
        Whether it gets an interval beside the other rates at a threshold.
    compares_cohorts
        Whether cohorts can be compared on it. `cohorts/estimates.py` then needs its interval.
    resample
        The function that gives its value in bootstrap resamples. With one, the measure has
        bootstrap intervals, and classifiers can be compared on it.
    """

    key: str
    label: str
    compute: Callable[[Evaluation], float]
    format: Callable[[float], str] = fraction_text
    _: KW_ONLY
    help: str = ""
    explanation: str = ""
    group: MeasureGroup = MeasureGroup.CURVE
    abbreviation: str = ""
    noun: str = ""
    paper_label: str = ""
    column: str = ""
    follows_prior: bool = False
    has_rate_interval: bool = False
    compares_cohorts: bool = False
    resample: Statistic | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "noun", self.noun or self.label)
        object.__setattr__(self, "paper_label", self.paper_label or self.label)
        object.__setattr__(self, "column", self.column or self.key)

    def heading(self, *, short: bool = False) -> Cell:
        """Return the head of its column, with the abbreviation if it must be `short`."""
        text = self.abbreviation if short and self.abbreviation else self.label
        return Cell(self.key, text, hint=self.help)

    def text(self, value: float, evaluation: Evaluation) -> str:
        """Return one of its values as it is written."""
        return self.under(evaluation.rule, value)

    def under(self, rule: Rule, value: float) -> str:
        """Return a value in enough digits to tell it from any limit that `rule` puts on it."""
        limit = rule.limit_on(self.key)
        return self.format(value) if limit is None else percent_beside(value, limit)

    def value(self, evaluation: Evaluation) -> float:
        """Return its value for one case, or NaN if it needs a curve and the case has none."""
        try:
            return self.compute(evaluation)
        except UndefinedCurve:
            return math.nan

    def cell(self, evaluation: Evaluation) -> Cell:
        """Return its value for one case, as a cell of a table."""
        value = self.value(evaluation)
        if math.isnan(value) and evaluation.case.lacks:
            return Cell(value, UNDEFINED)
        return Cell(value, self.text(value, evaluation))

    def with_interval(self, interval: Interval, evaluation: Evaluation) -> Cell:
        """Return a cell with an estimate of it and the estimate's limits."""
        low = self.text(interval.low, evaluation)
        high = self.text(interval.high, evaluation)
        return Cell(
            interval.estimate,
            self.text(interval.estimate, evaluation),
            aside=f"({low} to {high})",
            hint=interval.method,
            more={"low": interval.low, "high": interval.high},
            notes=interval.notes,
        )


class _ThresholdMeasure(Measure):
    """The threshold, which is written in enough digits to flag the same rows."""

    def text(self, value: float, evaluation: Evaluation) -> str:
        return threshold_words(evaluation.curve, value)


class _AucMeasure(Measure):
    """The AUC, whose cell always has its interval or the reason why there is none."""

    def cell(self, evaluation: Evaluation) -> Cell:
        case = evaluation.case
        return auc_cell(self.value(evaluation), auc_interval_or_reason(case), case.lacks)


def auc_cell(auc: float, interval: Interval | str, lacks: str | None = None) -> Cell:
    """Return an AUC with its interval, or with the reason why it has none."""
    if isinstance(interval, str):
        return Cell(
            auc,
            UNDEFINED if lacks else area_text(auc),
            aside=f"({lacks or 'no interval'})",
            hint=interval,
            more={"low": math.nan, "high": math.nan, "method": None},
            notes=(interval,),
        )
    write = partial(area_text, spread=interval.high - interval.low)
    return Cell(
        auc,
        write(auc),
        aside=f"({write(interval.low)}–{write(interval.high)})",
        hint=interval.method,
        more={"low": interval.low, "high": interval.high, "method": interval.method},
        notes=interval.notes,
    )


@dataclass(frozen=True, kw_only=True)
class _MeasureWithInterval(Measure):
    """A measure whose cell has its `interval`, or else the reason why there is none."""

    interval: Callable[[Case], Interval]

    def cell(self, evaluation: Evaluation) -> Cell:
        if evaluation.case.lacks:
            return super().cell(evaluation)
        try:
            interval = self.interval(evaluation.case)
        except NoInterval as reason:
            no_limits = {"low": math.nan, "high": math.nan}
            return replace(super().cell(evaluation), more=no_limits, notes=(str(reason),))
        cell = self.with_interval(interval, evaluation)
        if math.isnan(interval.low):
            return replace(cell, aside="")
        return with_dash(cell)


def with_dash(cell: Cell) -> Cell:
    """Return a cell of `with_interval` with a dash between its limits, unless one is negative."""
    if cell.more["low"] < 0:  # The dash would look like a minus sign.
        return cell
    return replace(cell, aside=cell.aside.replace(" to ", "–"))


def _of_case(function: Callable[[Case], float]) -> Callable[[Evaluation], float]:
    return lambda evaluation: function(evaluation.case)


def _average_auc(average: str, evaluation: Evaluation) -> float:
    return average_auc(evaluation.case.source, evaluation.case.classifier, average)


def _actual_dcf(evaluation: Evaluation) -> float:
    return likelihood_ratios.actual_dcf(unpooled_curve(evaluation.case), evaluation.rule.costs)


def _profit(evaluation: Evaluation) -> float:
    profit = evaluation.point.profit
    return math.nan if profit is None else profit


def _net_benefit(evaluation: Evaluation) -> float:
    point = evaluation.point
    return benefit_of(point.tpr, point.fpr, risk_of(evaluation.rule.costs), point.prior)


_AVERAGE_HELP = {
    "macro": "The mean of the classes' AUCs",
    "weighted": "The mean of the classes' AUCs, weighted by their sizes",
    "micro": "The AUC of all classes' scores together",
    "hand-till": "The mean AUC over all pairs of classes",
}
_OF_CURVES = (
    _AucMeasure(
        "auc",
        "AUC",
        lambda evaluation: area_of(evaluation.case).auc,
        area_text,
        help="Area under the ROC curve: how often a positive is ranked above a negative",
        compares_cohorts=True,
        resample=lambda resamples, _: resamples.auc(),
    ),
    _MeasureWithInterval(
        "gini",
        "Gini",
        attrgetter("curve.gini"),
        three_decimals,
        help="The Gini coefficient, 2 AUC − 1: 0 is chance, and 1 is perfect",
        noun="Gini coefficient",
        resample=lambda resamples, _: 2 * resamples.auc() - 1,
        interval=gini_interval,
    ),
    _MeasureWithInterval(
        "ks",
        "KS",
        attrgetter("curve.ks"),
        three_decimals,
        help="The Kolmogorov-Smirnov distance: the largest gap between TPR and FPR",
        noun="KS distance",
        resample=lambda resamples, _: resamples.ks(),
        interval=ks_interval,
    ),
    Measure(
        "partial_auc",
        "Partial AUC",
        lambda evaluation: evaluation.partial.of(evaluation.curve),
        help="The area under one part of the ROC curve",
        group=MeasureGroup.PART_OF_CURVE,
        noun="partial AUC",
        resample=lambda resamples, evaluation: evaluation.partial.of_each(
            resamples.tpr_at, resamples.area_left
        ),
    ),
    Measure(
        "eer",
        "Equal error",
        attrgetter("curve.eer"),
        partial(percent, digits=3),
        help="The error rate where the false positive rate equals the miss rate (EER)",
        abbreviation="EER",
        noun="equal error rate",
        resample=lambda resamples, _: resamples.eer(),
    ),
    Measure(
        "average_precision",
        "Average precision",
        lambda evaluation: evaluation.curve.average_precision(evaluation.rule.costs.prior),
        help="The area under the precision-recall curve (AP)",
        abbreviation="AP",
        noun="average precision",
        follows_prior=True,
        resample=lambda resamples, evaluation: resamples.average_precision(
            evaluation.rule.costs.prior
        ),
    ),
    Measure(
        "min_dcf",
        "minDCF",
        lambda evaluation: LowestCost(evaluation.rule.costs).point(evaluation.curve).dcf,
        help="The normalised detection cost at the best threshold: 1 is no better than no test",
        group=MeasureGroup.LIKELIHOOD_RATIOS,
        follows_prior=True,
        resample=lambda resamples, evaluation: resamples.min_dcf(evaluation.rule.costs),
    ),
    Measure(
        "actual_dcf",
        "Actual DCF",
        _actual_dcf,
        help="The normalised detection cost at the threshold that the costs and the prior imply",
        group=MeasureGroup.LIKELIHOOD_RATIOS,
    ),
    Measure(
        "cllr",
        "Cllr",
        lambda evaluation: likelihood_ratios.cllr(unpooled_curve(evaluation.case)),
        help="The cost of the log-likelihood ratios: 0 is perfect, and 1 tells nothing",
        group=MeasureGroup.LIKELIHOOD_RATIOS,
    ),
    Measure(
        "min_cllr",
        "minCllr",
        lambda evaluation: likelihood_ratios.min_cllr(evaluation.curve),
        help="The Cllr that is left after perfect calibration",
        group=MeasureGroup.LIKELIHOOD_RATIOS,
    ),
    Measure(
        "tpr_at_fpr",
        "TPR at FPR",
        lambda evaluation: float(evaluation.curve.tpr_at(evaluation.partial.last_fpr)),
        help="The sensitivity at one false positive rate",
        group=MeasureGroup.PART_OF_CURVE,
        noun="TPR at an FPR of {fpr}%",
        resample=lambda resamples, evaluation: resamples.tpr_at(evaluation.partial.last_fpr),
    ),
    *(
        Measure(
            f"{average}_auc",
            f"{average.title()} AUC",
            partial(_average_auc, average),
            help=_AVERAGE_HELP[average],
            group=MeasureGroup.ALL_CLASSES,
        )
        for average in AVERAGES
    ),
)

_at_threshold = partial(Measure, group=MeasureGroup.THRESHOLD)


def _count(key: str, help: str, explanation: str) -> Measure:
    """Return the measure of one cell of the confusion matrix."""
    count = attrgetter(f"point.{key}")
    return _at_threshold(key, key.upper(), count, count_text, help=help, explanation=explanation)


_AT_A_THRESHOLD = (
    _ThresholdMeasure(
        "threshold",
        "Threshold",
        attrgetter("point.threshold"),
        help="The score at which rows begin to be flagged",
        group=MeasureGroup.THRESHOLD,
        resample=lambda resamples, evaluation: resamples.thresholds(evaluation.rule),
    ),
    _count("tp", "True positives: positives that are flagged", "found"),
    _count("fp", "False positives: negatives that are flagged", "wrongly flagged"),
    _count("fn", "False negatives: positives that are not flagged", "missed"),
    _count("tn", "True negatives: negatives that are not flagged", "rightly not flagged"),
    _at_threshold(
        "tpr",
        "Sensitivity (TPR)",
        attrgetter("point.tpr"),
        percent,
        help="The share of positives that are flagged: true positive rate, or recall",
        explanation="The share of positives that are found",
        abbreviation="TPR",
        noun="sensitivity",
        paper_label="Sensitivity",
        column="sensitivity",
        has_rate_interval=True,
        compares_cohorts=True,
    ),
    _at_threshold(
        "fnr",
        "Miss rate (FNR)",
        attrgetter("point.fnr"),
        percent,
        help="The share of positives that are not flagged: false negative rate",
        abbreviation="FNR",
        noun="miss rate",
        has_rate_interval=True,
    ),
    _at_threshold(
        "fpr",
        "False positive rate",
        attrgetter("point.fpr"),
        percent,
        help="The share of negatives that are flagged (FPR): 1 − specificity",
        explanation="The share of negatives that are flagged",
        abbreviation="FPR",
        noun="false positive rate",
        has_rate_interval=True,
        compares_cohorts=True,
    ),
    _at_threshold(
        "specificity",
        "Specificity",
        attrgetter("point.specificity"),
        percent,
        help="The share of negatives that are not flagged: true negative rate",
        noun="specificity",
        has_rate_interval=True,
    ),
    _at_threshold(
        "precision",
        "Precision (PPV)",
        attrgetter("point.precision"),
        percent,
        help="The share of flagged rows that are positives: positive predictive value",
        explanation="The share of flagged cases that are positive",
        abbreviation="PPV",
        noun="precision",
        paper_label="PPV",
        column="ppv",
        follows_prior=True,
        has_rate_interval=True,
        compares_cohorts=True,
    ),
    _at_threshold(
        "npv",
        "NPV",
        attrgetter("point.npv"),
        percent,
        help="The share of rows not flagged that are negatives: negative predictive value",
        explanation="The share of cases not flagged that are negative",
        follows_prior=True,
        has_rate_interval=True,
    ),
    _at_threshold(
        "accuracy",
        "Accuracy",
        attrgetter("point.accuracy"),
        percent,
        help="The share of rows that are decided rightly",
        noun="accuracy",
        follows_prior=True,
    ),
    _at_threshold(
        "f1",
        "F1",
        attrgetter("point.f1"),
        three_decimals,
        help="The harmonic mean of precision and sensitivity",
        follows_prior=True,
    ),
    _at_threshold(
        "f_beta",
        "F-score",
        lambda evaluation: evaluation.point.f_beta(evaluation.rule.beta),
        three_decimals,
        help="The harmonic mean of precision and sensitivity, which matters β times as much",
        abbreviation="F-score",
        follows_prior=True,
    ),
    _at_threshold(
        "mcc",
        "MCC",
        attrgetter("point.mcc"),
        three_decimals,
        help="Matthews' correlation of decision and truth",
        abbreviation="MCC",
        follows_prior=True,
    ),
    _at_threshold(
        "youden",
        "Youden's index",
        attrgetter("point.youden"),
        three_decimals,
        help="Sensitivity + specificity − 1",
        abbreviation="Youden",
    ),
    _at_threshold(
        "hter",
        "HTER",
        attrgetter("point.hter"),
        percent,
        help="Half total error rate: the mean of FPR and FNR",
    ),
    _at_threshold(
        "flagged",
        "Flagged",
        attrgetter("point.flagged"),
        percent,
        help="The share of all rows that are flagged",
        noun="share flagged",
        follows_prior=True,
        has_rate_interval=True,
        compares_cohorts=True,
    ),
    _at_threshold(
        "lr_positive",
        "LR+",
        attrgetter("point.lr_positive"),
        ratio_text,
        help="Positive likelihood ratio: what a flag multiplies the odds of a positive by",
        has_rate_interval=True,
    ),
    _at_threshold(
        "lr_negative",
        "LR−",
        attrgetter("point.lr_negative"),
        ratio_text,
        help="Negative likelihood ratio: what no flag multiplies the odds of a positive by",
        has_rate_interval=True,
    ),
    _at_threshold(
        "odds_ratio",
        "Odds ratio",
        attrgetter("point.odds_ratio"),
        ratio_text,
        help="The diagnostic odds ratio: LR+ over LR−",
        noun="odds ratio",
        has_rate_interval=True,
    ),
    _at_threshold(
        "expected_cost",
        "Cost",
        attrgetter("point.expected_cost"),
        three_digits,
        help="The mean cost of the errors per row, from the FP cost and the FN cost",
        explanation="Per case: a false positive costs {0.fp_cost:g}, a miss {0.fn_cost:g}",
        noun="cost",
        follows_prior=True,
    ),
    _at_threshold(
        "profit",
        "Profit",
        _profit,
        money_text,
        help="The sum of the flagged rows' values. Costs and prevalence do not change it",
        explanation="What the flagged cases earn together",
        noun="profit",
        has_rate_interval=True,
        resample=lambda resamples, evaluation: resamples.chosen_profit(evaluation.rule),
    ),
    _at_threshold(
        "dcf",
        "DCF",
        attrgetter("point.dcf"),
        help="Detection cost: the cost over that of flagging all or none, whichever is cheaper",
        follows_prior=True,
    ),
    _at_threshold(
        "net_benefit",
        "Net benefit",
        _net_benefit,
        three_digits,
        help="True positives per row, less false positives weighted by the ratio of the costs",
        noun="net benefit",
        follows_prior=True,
    ),
)

_OF_CALIBRATION = (
    Measure(
        "brier",
        "Brier",
        _of_case(calibration_measures.brier),
        ratio_text,
        help="The mean squared error of the probabilities: 0 is perfect",
        group=MeasureGroup.CALIBRATION,
        noun="Brier score",
        paper_label="Brier score",
    ),
    Measure(
        "miscalibration",
        "Miscalibration",
        _of_case(calibration_measures.miscalibration),
        ratio_text,
        help="The part of the Brier score that recalibration can remove",
        group=MeasureGroup.CALIBRATION,
        noun="miscalibration",
    ),
    Measure(
        "log_loss",
        "Log loss",
        _of_case(calibration_measures.log_loss),
        ratio_text,
        help="The mean surprise at the outcomes, in nats",
        group=MeasureGroup.CALIBRATION,
        noun="log loss",
    ),
    Measure(
        "observed_to_expected",
        "Observed ÷ expected",
        _of_case(calibration_measures.observed_to_expected),
        ratio_text,
        help="Above 1, the risks are too low",
        group=MeasureGroup.CALIBRATION,
        paper_label="Observed to expected",
    ),
    _MeasureWithInterval(
        "calibration_intercept",
        "Intercept",
        _of_case(calibration_measures.intercept),
        two_decimals,
        help="Calibration intercept: above 0, the risks are too low",
        group=MeasureGroup.CALIBRATION,
        abbreviation="intercept",
        interval=calibration_measures.intercept_interval,
    ),
    _MeasureWithInterval(
        "calibration_slope",
        "Slope",
        _of_case(calibration_measures.slope),
        two_decimals,
        help="Calibration slope: under 1, the risks are too extreme",
        group=MeasureGroup.CALIBRATION,
        abbreviation="slope",
        interval=calibration_measures.slope_interval,
    ),
    Measure(
        "discrimination",
        "Discrimination",
        _of_case(calibration_measures.discrimination),
        ratio_text,
        help="What the ranking takes off the Brier score",
        group=MeasureGroup.BRIER_PARTS,
        noun="discrimination",
    ),
    Measure(
        "uncertainty",
        "Uncertainty",
        _of_case(calibration_measures.uncertainty),
        ratio_text,
        help="The Brier score of always saying the prevalence",
        group=MeasureGroup.BRIER_PARTS,
        noun="uncertainty",
    ),
)

MEASURES = {measure.key: measure for measure in (*_OF_CURVES, *_AT_A_THRESHOLD, *_OF_CALIBRATION)}


def keys_in(*groups: MeasureGroup) -> tuple[str, ...]:
    """Return the keys of the measures in any of `groups`, in the order of `MEASURES`."""
    return tuple(key for key, measure in MEASURES.items() if measure.group in groups)


OF_PROBABILITIES = keys_in(MeasureGroup.CALIBRATION)
OF_LLRS = keys_in(MeasureGroup.LIKELIHOOD_RATIOS)
# Tables show these ratios of a point's rates side by side.
RATIOS = ("lr_positive", "lr_negative", "odds_ratio")
# The key of the measure in each column of `summary`, as in {"sensitivity": "tpr"}.
KEY_OF_COLUMN = {measure.column: key for key, measure in MEASURES.items()}
