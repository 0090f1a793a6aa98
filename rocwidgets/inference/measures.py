"""Every reported number: its key, label, computation and format. To add one, list it here."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

from rocwidgets.core.calibration import likelihood_ratios
from rocwidgets.core.calibration.net_benefit import benefit_of, risk_of
from rocwidgets.core.curves.curve import RankedCurve, UndefinedCurve
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.rules.registry import LowestCost, Rule
from rocwidgets.core.uncertainty.intervals import Interval
from rocwidgets.inference.case import CELLS, Case
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.decisions.threshold_text import threshold_words
from rocwidgets.inference.intervals import auc_interval_or_reason
from rocwidgets.inference.multiclass import AVERAGES, average_auc
from rocwidgets.inference.probabilities.calibration import Calibration
from rocwidgets.inference.probabilities.score_kinds import unpooled_curve
from rocwidgets.support.caching import cached_property
from rocwidgets.text.formatting import area_text, count_text, percent
from rocwidgets.text.limits import percent_beside
from rocwidgets.text.table import Cell

# The measures of a point that are ratios of its rates, and have intervals as those do.
RATIOS = ("lr_positive", "lr_negative", "odds_ratio")


@dataclass(frozen=True)
class Evaluation:
    """A case under a rule, with its costs and prior: all that a measure may depend on.

    `applied` is the point of a threshold that the rule did not choose on these rows.
    """

    case: Case
    rule: Rule = LowestCost()
    partial: PartialArea = PartialArea()
    applied: OperatingPoint | None = None

    def __post_init__(self) -> None:
        if self.applied is None:
            vars(self)["rule"] = fitted(self.rule, self.case)

    @property
    def curve(self) -> RankedCurve:
        return self.case.curve

    @cached_property
    def point(self) -> OperatingPoint:
        return self.applied or self.rule.point(self.curve)

    @cached_property
    def loss(self) -> float:
        """What ranks classifiers under the rule: the lowest wins."""
        return self.rule.loss(self.curve)


def _three_decimals(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3f}"


def _two_decimals(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.2f}".replace("-", "−")


def _ratio(value: float) -> str:
    if not math.isfinite(value):
        return "∞" if value > 0 else "–"
    return f"{value:,.0f}" if value >= 99.95 or not value else f"{value:#.3g}"


def _figure(value: float) -> str:
    return area_text(value) if 0.1 <= value <= 1 else f"{value:#.3g}"


@dataclass(frozen=True)
class Measure:
    """A number that is reported. `abbreviation` stands for the label where room is scarce."""

    key: str
    label: str
    compute: Callable[[Evaluation], float]
    format: Callable[[float], str] = _figure
    help: str = ""
    abbreviation: str = ""
    follows_prior: bool = False

    def heading(self, *, short: bool = False) -> Cell:
        """The head of its column."""
        return Cell(self.key, (short and self.abbreviation) or self.label, hint=self.help)

    def text(self, value: float, asked: Evaluation) -> str:
        """How one of its values is written."""
        return self.under(asked.rule, value)

    def under(self, rule: Rule, value: float) -> str:
        """A value in enough digits to tell it from any limit that `rule` puts on it."""
        limit = rule.limit_on(self.key)
        return self.format(value) if limit is None else percent_beside(value, limit)

    def value(self, asked: Evaluation) -> float:
        """Its value for one case; NaN if it needs a curve and a cohort has none."""
        try:
            return self.compute(asked)
        except UndefinedCurve:
            return math.nan

    def cell(self, asked: Evaluation) -> Cell:
        """Its value for one case, as it is written."""
        value = self.value(asked)
        undefined = math.isnan(value) and asked.case.lacks
        return Cell(value, "–" if undefined else self.text(value, asked))

    def with_interval(self, found: Interval, asked: Evaluation) -> Cell:
        """An estimate of it with its limits."""
        write, ends = partial(self.text, asked=asked), {"low": found.low, "high": found.high}
        aside = f"({write(found.low)} to {write(found.high)})"
        return Cell(
            found.estimate, write(found.estimate), aside, found.method, "", ends, found.notes
        )


class _Threshold(Measure):
    def text(self, value: float, asked: Evaluation) -> str:
        return threshold_words(asked.case.curve, value)


class _Area(Measure):
    def cell(self, asked: Evaluation) -> Cell:
        area, found = self.value(asked), auc_interval_or_reason(asked.case)
        if isinstance(found, str):
            more: dict[str, object] = {"low": math.nan, "high": math.nan, "method": None}
            lacks = asked.case.lacks
            text, aside = ("–", f"({lacks})") if lacks else (area_text(area), "(no interval)")
            return Cell(area, text, aside, found, more=more, notes=(found,))
        write = partial(area_text, spread=found.high - found.low)
        more = {"low": found.low, "high": found.high, "method": found.method}
        aside = f"({write(found.low)}–{write(found.high)})"
        return Cell(area, write(area), aside, found.method, more=more, notes=found.notes)


class _OfLine(Measure):
    def cell(self, asked: Evaluation) -> Cell:
        if asked.case.lacks:
            return super().cell(asked)
        found: Interval = getattr(Calibration(asked.case), self.key.split("_")[1] + "_interval")
        cell = self.with_interval(found, asked)
        if math.isnan(found.low):
            return replace(cell, aside="")
        return replace(cell, aside=cell.aside.replace(" to ", "–")) if found.low >= 0 else cell


def _of_risks(name: str, label: str, help: str) -> Measure:
    return Measure(name, label, lambda at: getattr(Calibration(at.case), name), _ratio, help)


def _of_line(name: str, help: str) -> Measure:
    compute = _of_risks(name, name, help).compute
    return _OfLine(f"calibration_{name}", name.title(), compute, _two_decimals, help, name)


def _of_point(
    key: str,
    label: str,
    help: str,
    format: Callable[[float], str] = percent,
    *,
    follows_prior: bool = False,
    abbreviation: str = "",
) -> Measure:
    return Measure(
        key, label, attrgetter(f"point.{key}"), format, help, abbreviation, follows_prior
    )


def _of_classes(average: str) -> Measure:
    def compute(asked: Evaluation) -> float:
        return average_auc(asked.case.source, asked.case.classifier, average)

    return Measure(f"{average}_auc", f"{average.title()} AUC", compute)


_at_prior = partial(_of_point, follows_prior=True)
_three_digits = "{:.3g}".format
_OF_PROBABILITIES = (
    _of_risks("brier", "Brier", "The mean squared error of the probabilities: 0 is perfect"),
    _of_risks("miscalibration", "Miscalibration", "The part of it that recalibration can remove"),
    _of_risks("log_loss", "Log loss", "The mean surprise at the outcomes, in nats"),
    _of_risks("observed_to_expected", "Observed ÷ expected", "Above 1, the risks are too low"),
    _of_line("intercept", "Calibration intercept: above 0, the risks are too low"),
    _of_line("slope", "Calibration slope: under 1, the risks are too extreme"),
)
OF_PROBABILITIES = tuple(measure.key for measure in _OF_PROBABILITIES)
OF_LLRS = ("min_dcf", "actual_dcf", "cllr", "min_cllr")
_ALL: Iterable[Measure] = (
    *_OF_PROBABILITIES,
    _of_risks("discrimination", "Discrimination", "What the ranking takes off the Brier score"),
    _of_risks("uncertainty", "Uncertainty", "The Brier score of always saying the prevalence"),
    Measure(
        "net_benefit",
        "Net benefit",
        lambda at: benefit_of(at.point.tpr, at.point.fpr, risk_of(at.rule.costs), at.point.prior),
        _three_digits,
        "Targets found a row, less false alarms at the ratio of the costs",
        follows_prior=True,
    ),
    _Area("auc", "AUC", attrgetter("curve.auc"), area_text, help="Area under the ROC curve"),
    Measure(
        "eer",
        "Equal error",
        attrgetter("curve.eer"),
        partial(percent, digits=3),
        "The rate at which false alarms and misses are equally common (EER)",
        "EER",
    ),
    Measure(
        "average_precision",
        "Average precision",
        lambda at: at.curve.average_precision(at.rule.costs.prior),
        abbreviation="AP",
        follows_prior=True,
    ),
    Measure("partial_auc", "Partial AUC", lambda at: at.partial.of(at.curve)),
    Measure("tpr_at_fpr", "TPR at FPR", lambda at: float(at.curve.tpr_at(at.partial.last_fpr))),
    Measure(
        "min_dcf",
        "minDCF",
        lambda at: LowestCost(at.rule.costs).point(at.curve).dcf,
        follows_prior=True,
    ),
    Measure(
        "actual_dcf",
        "Actual DCF",
        lambda at: likelihood_ratios.actual_dcf(unpooled_curve(at.case), at.rule.costs),
    ),
    Measure("cllr", "Cllr", lambda at: likelihood_ratios.cllr(unpooled_curve(at.case))),
    Measure("min_cllr", "minCllr", lambda at: likelihood_ratios.min_cllr(at.curve)),
    *map(_of_classes, AVERAGES),
    _Threshold(
        "threshold", "Threshold", attrgetter("point.threshold"), help="Chosen on the merged rows"
    ),
    *(_of_point(cell, cell.upper(), "", count_text) for cell in CELLS),
    _of_point("tpr", "Hits (TPR)", "The share of targets that are flagged", abbreviation="TPR"),
    _of_point("fnr", "Misses (FNR)", "The share of targets that are passed", abbreviation="FNR"),
    _of_point(
        "fpr", "False alarms (FPR)", "The share of the others that are flagged", abbreviation="FPR"
    ),
    _of_point("specificity", "Specificity", "The share of the others that are passed"),
    _at_prior("precision", "Precision", "The share of flagged rows that are targets (PPV)"),
    _at_prior("npv", "NPV", "The share of passed rows that are not targets"),
    _at_prior("accuracy", "Accuracy", "The share of rows that are decided rightly"),
    _at_prior("f1", "F1", "The harmonic mean of precision and TPR", _three_decimals),
    Measure(
        "f_beta",
        "F-score",
        lambda at: at.point.f_beta(at.rule.beta),
        _three_decimals,
        "The harmonic mean of precision and TPR, in which TPR matters β times as much",
        "F-score",
        follows_prior=True,
    ),
    _at_prior(
        "mcc",
        "MCC",
        "Matthews' correlation of decision and truth",
        _three_decimals,
        abbreviation="MCC",
    ),
    _of_point(
        "youden",
        "Youden's index",
        "Sensitivity + specificity − 1",
        _three_decimals,
        abbreviation="Youden",
    ),
    _of_point("hter", "HTER", "Half total error rate: the mean of FPR and FNR"),
    _at_prior("flagged", "Flagged", "The share of all rows that are flagged"),
    _of_point("lr_positive", "LR+", "What a flag multiplies the target's odds by", _ratio),
    _of_point("lr_negative", "LR−", "What a pass multiplies the target's odds by", _ratio),
    _of_point("odds_ratio", "Odds ratio", "The diagnostic odds ratio: LR+ over LR−", _ratio),
    _at_prior("expected_cost", "Cost", "The mean cost of a row", _three_digits),
    _at_prior("dcf", "DCF", "The cost over that of the cheaper trivial rule", _figure),
)
MEASURES = {measure.key: measure for measure in _ALL}
