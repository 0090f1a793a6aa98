"""The rules that take no limit, and choose the best point of the whole curve."""

import math
from abc import abstractmethod

import numpy as np

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.formulas import f_beta_of, mcc_of
from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.rules import search
from rocwidgets.core.rules.rule import Rule
from rocwidgets.support.arrays import FloatOrArray, Floats


class LowestCost(Rule):
    """The rule that chooses the lowest expected cost."""

    key = "cost"
    label = "Lowest cost"
    at_a_positive = True

    def choose(self, curve: RankedCurve) -> float:
        # Not through `losses`: 1 - TPR has too few digits to tell the ties of tiny costs.
        cost = self.costs.expected(curve.hull.fpr, curve.hull.fnr, curve.prevalence)
        return float(curve.hull.thresholds[search.among_lowest(cost).argmax()])

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        return np.asarray(self.costs.expected(fpr, 1 - tpr, prevalence))


class HighestProfit(Rule):
    """The rule that chooses the highest sum of the flagged rows' values."""

    key = "profit"
    label = "Highest profit"
    merit = "profit"
    more_is_better = True
    held_out_measure = "profit"
    best_words = "highest profit"
    needs_values = True

    def choose(self, curve: RankedCurve) -> float:
        self.check_usable(curve)
        assert curve.earnings is not None
        threshold = curve.earnings.best_threshold
        return curve.flag_nothing if math.isnan(threshold) else threshold

    def loss(self, curve: RankedCurve) -> float:
        return -self.value_of(self.merit, self.point(curve))


class EqualError(Rule):
    """The rule that chooses the threshold at which FPR and FNR are closest."""

    key = "eer"
    label = "Equal error"
    merit = "fpr"
    best_words = "lowest EER"

    def choose(self, curve: RankedCurve) -> float:
        segment = curve.equal_error_segment
        assert segment.thresholds is not None
        gaps = self.losses(segment.fpr, segment.tpr, curve.prevalence)
        return float(segment.thresholds[search.among_lowest(gaps, search.ROUNDING).argmax()])

    def loss(self, curve: RankedCurve) -> float:
        return curve.eer

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        return np.abs(fpr + tpr - 1)

    def floors(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        # FPR - FNR rises along the curve, so it is nearest to 0 at an end, unless it changes sign.
        fpr_minus_fnr = fpr + tpr - 1
        return np.maximum(fpr_minus_fnr[:, :-1], -fpr_minus_fnr[:, 1:]).clip(0)


class Highest(Rule):
    """The base of the rules that maximise a measure, by looking at the convex hull alone.

    A subclass writes `merits` in place of `choose`. The measure is at most 1 and rises with TPR,
    and the points that do no better than any given value must form a convex set in ROC space.
    Then no point beats the corners of the hull. That is so for any measure whose contours are
    straight lines, such as Youden's index. It is not so for the geometric mean of sensitivity and
    specificity, whose best point can lie under the hull. If in doubt, derive from `Rule`.
    """

    more_is_better = True
    at_a_positive = True

    @abstractmethod
    def merits(self, fpr: Floats, tpr: Floats, prior: FloatOrArray) -> Floats:
        """Return the measure at these rates."""

    def choose(self, curve: RankedCurve) -> float:
        hull = curve.convex
        assert hull.thresholds is not None
        merits = self.merits(hull.fpr, hull.tpr, self.costs.prior_or(curve.prevalence))
        is_best = merits >= merits.max() * (1 - search.TIE_TOLERANCE)
        return float(hull.thresholds[is_best.argmax()])

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats:
        return np.maximum(1 - self.merits(fpr, tpr, self.costs.prior_or(prevalence)), 0.0)


class Youden(Highest):
    """The rule that maximises sensitivity + specificity - 1, whose level lines are straight."""

    key = "youden"
    label = "Youden's index"
    merit = "youden"
    held_out_measure = "youden"
    best_words = "highest Youden's J"

    def merits(self, fpr: Floats, tpr: Floats, prior: FloatOrArray) -> Floats:
        return tpr - fpr


class FScore(Highest):
    """The rule that maximises F1 or F-beta at the prior, whose level lines are straight."""

    key = "f1"
    label = "Highest F-score"
    merit = "f_beta"
    held_out_measure = "f_beta"
    best_words = "highest F-score"
    options = ("beta",)

    def merits(self, fpr: Floats, tpr: Floats, prior: FloatOrArray) -> Floats:
        return f_beta_of(fpr, tpr, prior, self.beta)

    def value_of(self, measure: str, outcome: Confusion) -> float:
        if measure == self.merit:
            return outcome.f_beta(self.beta)
        return super().value_of(measure, outcome)


class MCC(Highest):
    """The rule that maximises Matthews' correlation, whose level lines are arcs of ellipses."""

    key = "mcc"
    label = "Highest MCC"
    merit = "mcc"
    held_out_measure = "mcc"
    best_words = "highest MCC"

    def merits(self, fpr: Floats, tpr: Floats, prior: FloatOrArray) -> Floats:
        return mcc_of(fpr, tpr, prior)
